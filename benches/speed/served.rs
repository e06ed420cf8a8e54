//! Puts a run's requests to a server through Kriterion's own HTTP back ends, one at a time, as suits both servers.

use crate::results::Lap;
use crate::waves::Wave;
use anyhow::{Context, Result};
use kriterion_models::{Cancel, Finish, Request, Settings, Usage};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A server that has its model loaded and nothing cached.
pub struct Rival<'a> {
    pub spec: &'a str,
    pub base_url: String,
    pub window: u64,
    /// The prompt tokens that the server computed for the call that it has just answered.
    pub computed: &'a dyn Fn(Usage) -> Result<u64>,
}

/// The work of one call.
struct Work {
    seconds: f64,
    computed: f64,
    generated: f64,
}

pub fn run(rival: &Rival<'_>, waves: &[Wave]) -> Result<Lap> {
    let settings = Settings {
        base_url: Some(rival.base_url.clone()),
        timeout: Some(Duration::from_secs(3600)),
        // A retry would pass for slowness.
        retries: Some(0),
        window: Some(rival.window),
        // The same words and the same limit on a reply as the embedded back end had.
        verbatim: true,
        thinking_tokens: Some(0),
        ..Settings::default()
    };
    let notify = Arc::new(|notice| eprintln!("  {notice:?}"));
    let mut model = kriterion_models::open_without_keys(&rival.spec.parse()?, &settings, notify)?;
    let (mut lap, mut calls, mut unfinished) = (Lap::default(), Vec::new(), 0);
    for (number, wave) in (1..).zip(waves) {
        for entry in wave {
            // Left to itself, each server would choose another temperature than the embedded back end did.
            let request =
                Request { temperature: entry.reply.settings["temperature"].as_f64(), ..entry.request.clone() };
            let (start, mut answer) = (Instant::now(), None);
            model
                .complete(&[request], &Cancel::default(), &mut |_, reply| answer = Some(reply))
                .with_context(|| format!("the call {} failed", entry.call))?;
            let seconds = start.elapsed().as_secs_f64();

            let reply = answer.expect("a batch that succeeds is answered");
            let usage = reply.usage.context("the server counts no tokens")?;
            let (computed, generated) = ((rival.computed)(usage)?, usage.output_tokens);
            unfinished += usize::from(reply.finish != Finish::Stop);
            calls.push(Work { seconds, computed: computed as f64, generated: generated as f64 });
            lap.seconds += seconds;
            lap.computed += computed;
            lap.generated += generated;
        }
        eprintln!("  wave {number} of {} ended at {:.0} s", waves.len(), lap.seconds);
    }
    let notes = vec![format!("calls: {}; replies cut off or empty: {unfinished}", calls.len())];
    Ok(Lap { token_seconds: token_seconds(&calls), notes, ..lap })
}

/// Fits each call's time to a price for a computed token and one for a generated token, by least squares.
/// Returns the second, unless the calls do not tell the two apart.
fn token_seconds(calls: &[Work]) -> Option<f64> {
    let sum = |term: fn(&Work) -> f64| calls.iter().map(term).sum::<f64>();
    let (cc, cg, gg) = (sum(|w| w.computed.powi(2)), sum(|w| w.computed * w.generated), sum(|w| w.generated.powi(2)));
    let (ct, gt) = (sum(|w| w.computed * w.seconds), sum(|w| w.generated * w.seconds));
    let [reading, writing] = [gg * ct - cg * gt, cc * gt - cg * ct].map(|part| part / (cc * gg - cg * cg));
    (reading > 0.0 && writing > 0.0 && writing.is_finite()).then_some(writing)
}
