//! Is a model there, does it keep to a schema, and does it repeat itself?

use kriterion_models::{Cancel, FailureClass, Fault, Finish, Model, Reply, Request, normalise};
use serde::Serialize;
use serde_json::{Value, json};
use strum::Display;

pub const REPEATS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnosis {
    pub model: String,
    pub digest: Option<String>,
    pub window: Option<u64>,
    pub calls: usize,
    /// How many replies kept to the schema, after normalising.
    pub valid: usize,
    pub distinct_replies: usize,
    pub stability: Stability,
    /// The worst thing that normalising had to mend.
    pub class: Option<FailureClass>,
    pub median_latency_ms: u64,
    pub sample: String,
    /// What to do about a reply that was refused or cut off.
    #[serde(skip)]
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stability {
    Stable,
    Flaky,
}

/// Makes one call five times over, with one seed.
pub fn probe(model: &mut dyn Model, temperature: Option<f64>, cancel: &Cancel) -> Result<Diagnosis, Fault> {
    let schema = json!({
        "type": "object",
        "properties": {"reason": {"type": "string", "maxLength": 200}, "answer": {"type": "string", "enum": ["yes", "no"]}},
        "required": ["reason", "answer"],
        "additionalProperties": false,
    });
    let question =
        "Is a measurement better evidence than a vendor's claim? Give a short \"reason\", then your \"answer\".";
    let request = Request {
        system: "Answer in JSON.".into(),
        segments: vec![question.into()],
        schema,
        max_tokens: 300,
        temperature,
        seed: 1,
    };
    let mut replies: Vec<Reply> = Vec::new();
    for _ in 0..REPEATS {
        model.complete(std::slice::from_ref(&request), cancel, &mut |_, reply| replies.push(reply))?;
    }
    replies.sort_by_key(|reply| reply.latency_ms);
    let cleaned: Vec<_> = replies.iter().map(|reply| normalise(&reply.text)).collect();
    let keeps_to_schema = |text: &str| {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        json["reason"].is_string()
            && json["answer"].as_str().is_some_and(|word| ["yes", "no"].contains(&&*word.to_lowercase()))
    };
    let valid = replies
        .iter()
        .zip(&cleaned)
        .filter(|(reply, clean)| reply.finish == Finish::Stop && keeps_to_schema(&clean.text));
    let distinct_replies = cleaned.iter().map(|each| &each.text).collect::<std::collections::BTreeSet<_>>().len();
    let info = model.info();
    Ok(Diagnosis {
        remedy: replies.iter().find_map(|reply| crate::unusable::remedy(&info.spec, reply)),
        model: info.spec,
        digest: info.digest,
        window: model.measure(&request).window,
        calls: replies.len(),
        valid: valid.count(),
        distinct_replies,
        stability: if distinct_replies == 1 { Stability::Stable } else { Stability::Flaky },
        class: cleaned.iter().filter_map(|each| each.class()).min(),
        median_latency_ms: replies[REPEATS / 2].latency_ms,
        sample: replies[0].text.clone(),
    })
}
