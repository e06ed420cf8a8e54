//! The back end on real weights, and in the modules below on mocks.

mod default_model;
mod downloads;
mod mirror;
mod stand_in;

use super::*;
use crate::Finish;
use serde_json::json;

const MODEL: &str = "smollm2-135m";

fn quiet() -> Notify {
    Arc::new(|_| {})
}

/// The logits after two branches of one prefix, computed in one pass.
fn logits(mut context: Context, weights: &Weights) -> Vec<Vec<f32>> {
    let prefix = weights.tokenise_text(&"The committee met on Monday to weigh a proposal for new software. ".repeat(8));
    let feed = |slot, start, tokens: &[llama::Token]| -> Vec<Feed> {
        let last = tokens.len() - 1;
        let item = |(at, &token)| Feed { token, slot, position: start + at, wants_logits: at == last };
        tokens.iter().enumerate().map(item).collect()
    };
    context.decode(&feed(0, 0, &prefix), 2).unwrap();
    slots::Memory::share(&mut context, 0, 1, prefix.len());
    let [first, second] = [(0, "The capital of France is"), (1, "One, two, three,")]
        .map(|(slot, text)| feed(slot, prefix.len(), &weights.tokenise_text(text)));
    context.decode(&[&first[..], &second].concat(), 2).unwrap();
    [first.len() - 1, first.len() + second.len() - 1].map(|row| context.logits(row).unwrap().to_vec()).into()
}

fn chances(context: Context, weights: &Weights) -> Vec<Vec<f32>> {
    let softmax = |logits: Vec<f32>| {
        let powers: Vec<f32> = logits.iter().map(|logit| logit.exp()).collect();
        let total: f32 = powers.iter().sum();
        powers.iter().map(|power| power / total).collect()
    };
    logits(context, weights).into_iter().map(softmax).collect()
}

#[test]
#[ignore = "downloads a model"]
#[cfg(target_arch = "x86_64")]
fn the_kernels_agree_with_llama_cpp() {
    use kriterion_kernels::Path;
    llama::start().unwrap();
    let weights = Arc::new(
        Weights::load(
            &Store::new(&|name| std::env::var_os(name), &Settings::default(), &quiet()).locate(MODEL).unwrap(),
        )
        .unwrap(),
    );
    let shape = Shape { cells: 512, slots: 2, chunk: 128 };
    let theirs = chances(Context::new(weights.clone(), shape, None).unwrap(), &weights);
    let distance = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0;
    for path in [Path::fastest(), Path::named("avx2")].map(|path| path.expect("this test needs AVX2")) {
        let ours = chances(Context::new(weights.clone(), shape, Some(Kernels::on(path))).unwrap(), &weights);
        for (ours, theirs) in ours.iter().zip(&theirs) {
            // No difference at all would mean that the kernels had not been called.
            let distance = distance(ours, theirs);
            assert!(distance > 0.0 && distance < 0.06, "{}: {distance}", path.name());
        }
        assert!(distance(&ours[0], &ours[1]) > 0.5);
    }
}

#[test]
#[ignore = "downloads a model"]
fn replies_that_outgrow_the_cache_all_finish_and_keep_to_their_cases() {
    let settings = Settings { window: Some(256), ..Settings::default() };
    let mut model = open(&format!("embedded:{MODEL}").parse().unwrap(), &settings, quiet()).unwrap();
    let words = |words: &[&str]| json!({"enum": words});
    let schema = json!({
        "type": "object",
        "properties": {"animal": words(&["cat", "dog"]), "text": {"const": "on and ".repeat(70)}, "cry": words(&["moo", "purr", "woof"])},
        "required": ["animal", "text", "cry"],
        "additionalProperties": false,
        "x-cases": [{"animal": words(&["cat"]), "cry": words(&["moo"])}, {"animal": words(&["dog"]), "cry": words(&["purr"])}],
    });
    let request = |seed| Request {
        system: "Answer in JSON.".into(),
        segments: vec!["Name an animal and its cry.".into()],
        schema: schema.clone(),
        max_tokens: 200,
        temperature: Some(1.0),
        seed,
    };
    // Twelve replies of 160 tokens need half as much again as the cache's 1,280 cells.
    let mut answered = Vec::new();
    let mut check = |index, reply: Reply| {
        assert_eq!(reply.finish, Finish::Stop);
        assert_eq!(reply.text.contains("cat"), reply.text.contains("moo"), "{}", reply.text);
        assert_eq!(reply.text.contains("dog"), reply.text.contains("purr"), "{}", reply.text);
        answered.push(index);
    };
    model.complete(&(0..12).map(request).collect::<Vec<_>>(), &Cancel::default(), &mut check).unwrap();
    answered.sort_unstable();
    assert_eq!(answered, (0..12).collect::<Vec<_>>());
}
