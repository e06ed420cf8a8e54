//! The results, and their ratios against the targets.

use crate::Contender;
use crate::gguf::Weights;
use crate::results::{Lap, Results};

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub fn heading(results: &Results) {
    println!("{}", results.terms);
    for (&contender, earlier) in &results.laps {
        lap(contender, earlier);
        println!("  measured earlier, at {:.0}", earlier.finished);
    }
}

pub fn lap(contender: Contender, lap: &Lap) {
    let Lap { seconds, computed, generated, .. } = lap;
    let memory = lap.peak_bytes.map(|bytes| format!(", peak memory {}", megabytes(bytes))).unwrap_or_default();
    println!("{contender}: {seconds:.1} s, {computed} prompt tokens computed, {generated} tokens generated{memory}");
    lap.notes.iter().for_each(|note| println!("  {note}"));
}

pub fn ratios(results: &Results, weights: &Weights) {
    let Some(ours) = results.laps.get(&Contender::Kriterion) else { return };
    println!();
    for (rival, name, least) in [(Contender::Ollama, "Ollama", 2.5), (Contender::LlamaServer, "llama-server", 1.5)] {
        let (Some(theirs), target) = (results.laps.get(&rival), Target::AtLeast(least)) else { continue };
        ratio(&format!("{name}'s time over Kriterion's"), theirs.seconds / ours.seconds, target);
        let (written, extra) = (theirs.generated as f64, theirs.generated as f64 - ours.generated as f64);
        let share = format!("  it generated {:.2} times the tokens", written / ours.generated as f64);
        match theirs.token_seconds {
            Some(each) => {
                let what = format!("{share}; with Kriterion's number, at {:.1} ms each", each * 1e3);
                ratio(&what, (theirs.seconds - extra * each) / ours.seconds, target);
            }
            None => println!("{share}; its calls were too alike or too noisy to price them"),
        }
    }
    for (other, name, most) in [(Contender::Floor, "the floor", 1.15), (Contender::ConditionA, "condition A's", 2.0)] {
        if let Some(theirs) = results.laps.get(&other) {
            ratio(&format!("Kriterion's time over {name}"), ours.seconds / theirs.seconds, Target::AtMost(most));
        }
    }
    if let Some(peak) = ours.peak_bytes {
        let (file, cache) = (megabytes(weights.bytes), megabytes(weights.cache_bytes));
        let what =
            format!("peak memory over the weights ({file}) and the cache of {} tokens ({cache})", weights.window);
        ratio(&what, peak as f64 / (weights.bytes + weights.cache_bytes) as f64, Target::AtMost(1.3));
    }
    if let Some(plain) = results.laps.get(&Contender::KernelsOff) {
        println!("time without Kriterion's kernels over time with them: {:.2}", plain.seconds / ours.seconds);
    }
}

fn ratio(what: &str, ratio: f64, target: Target) {
    let (side, limit, met) = match target {
        Target::AtLeast(limit) => ("least", limit, ratio >= limit),
        Target::AtMost(limit) => ("most", limit, ratio <= limit),
    };
    println!("{what}: {ratio:.2} (target at {side} {limit}: {})", if met { "met" } else { "MISSED" });
}

fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}
