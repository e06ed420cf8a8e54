//! The floor: the tokens that a run cannot avoid, priced at the rates that `llama-batched-bench` measures.
//!
//! Each distinct prompt prefix is read once, at its own depth. A wave's replies are written together, a token of each
//! at a step, so the batch narrows as replies end. Nothing is paid for loading, grammar, sampling or HTTP.

use crate::results::Lap;
use crate::server::log_to;
use crate::waves::{Wave, usage};
use crate::{Contender, Race, llama};
use anyhow::{Result, ensure};
use serde::Deserialize;
use std::process::Command;

/// A line from `llama-batched-bench`: a prompt was read from its start, then `pl` replies were written from its end.
#[derive(Deserialize)]
struct Sample {
    pp: usize,
    pl: usize,
    t_pp: f64,
    t_tg: f64,
}

/// Samples at two depths, for each of a few widths. A token's cost rises in a straight line with its depth.
struct Rates {
    samples: Vec<Sample>,
    depths: [usize; 2],
    widths: Vec<usize>,
}

/// The steps timed in each sample.
const STEPS: usize = 24;

pub fn price(race: &Race, waves: &[Wave]) -> Result<Lap> {
    let prompts = llama::tokenise(race, waves)?;
    let deepest = prompts.iter().map(Vec::len).max().unwrap_or_default();
    let mut sizes: Vec<_> = waves.iter().map(Vec::len).collect();
    sizes.sort_unstable();
    let mut widths = vec![1, sizes[sizes.len() / 2], sizes[sizes.len() - 1]];
    widths.dedup();
    let rates = Rates::measure(race, [(deepest / 2).min(512), deepest], widths)?;

    let (mut computed, mut prefill) = (0, 0.0);
    for (index, prompt) in prompts.iter().enumerate() {
        let common = |earlier: &Vec<u32>| earlier.iter().zip(prompt).take_while(|(a, b)| a == b).count();
        let shared = prompts[..index].iter().map(common).max().unwrap_or(0);
        computed += (prompt.len() - shared) as u64;
        prefill += rates.prefill(prompt.len()) - rates.prefill(shared);
    }
    let decode: f64 = waves.iter().map(|wave| rates.decode(wave)).sum();
    let generated = waves.iter().flatten().map(|entry| usage(entry).output_tokens).sum();
    let notes = vec![format!("prefill {prefill:.1} s, decode {decode:.1} s"), rates.at(0), rates.at(1)];
    Ok(Lap { seconds: prefill + decode, computed, generated, notes, ..Lap::default() })
}

impl Rates {
    fn measure(race: &Race, depths: [usize; 2], widths: Vec<usize>) -> Result<Self> {
        let list = |numbers: &[usize]| numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let (log, cells) = (race.log(Contender::Floor), depths[1] + STEPS * widths[widths.len() - 1]);
        let mut command = Command::new(race.args.program(Contender::Floor)?);
        llama::compute_flags(&mut command, race)
            .args(["-npp", &list(&depths), "-npl", &list(&widths), "-ntg", &STEPS.to_string()])
            .args(["--ctx-size", &cells.to_string(), "-pps", "--kv-unified", "--output-format", "jsonl"]);
        let status = log_to(&mut command, &log)?.status()?;
        let lines = fs_err::read_to_string(&log)?;
        let samples: Vec<Sample> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        ensure!(status.success() && samples.len() == 2 * widths.len(), "samples are missing; see {}", log.display());
        Ok(Self { samples, depths, widths })
    }

    /// Seconds to read a prompt from its start.
    fn prefill(&self, tokens: usize) -> f64 {
        // Each width reads the prompt again, and a floor takes the quickest.
        let each = |depth: usize| {
            let times = self.samples.iter().filter(|sample| sample.pp == depth).map(|sample| sample.t_pp);
            times.fold(f64::INFINITY, f64::min) / depth as f64
        };
        tokens as f64 * on_line(self.depths, each, tokens)
    }

    fn decode(&self, wave: &Wave) -> f64 {
        let steps = (0..).map_while(|written| {
            let unfinished = wave.iter().map(usage).filter(|usage| usage.output_tokens > written);
            let depths: Vec<_> = unfinished.map(|usage| (usage.input_tokens + written) as usize).collect();
            Some(self.step(depths.len(), depths.iter().sum::<usize>().checked_div(depths.len())?))
        });
        steps.sum()
    }

    /// Seconds to write one token in each of `width` replies.
    fn step(&self, width: usize, depth: usize) -> f64 {
        let measured = |width: usize| {
            let seconds = |depth| self.samples.iter().find(|s| (s.pp, s.pl) == (depth, width)).expect("measured").t_tg;
            on_line(self.depths, seconds, depth) / STEPS as f64
        };
        match self.widths.windows(2).find(|pair| width <= pair[1]) {
            Some(pair) => on_line([pair[0], pair[1]], measured, width),
            None => measured(width),
        }
    }

    fn at(&self, which: usize) -> String {
        let depth = self.depths[which];
        let decode =
            self.widths.iter().map(|&width| format!("{:.0} ({width} wide)", width as f64 / self.step(width, depth)));
        let (prefill, decode) = (depth as f64 / self.prefill(depth), decode.collect::<Vec<_>>().join(", "));
        format!("tokens a second for a prompt of {depth}: prefill {prefill:.0}; decode {decode}")
    }
}

/// The value at `x` of the straight line through two known values.
fn on_line([low, high]: [usize; 2], known: impl Fn(usize) -> f64, x: usize) -> f64 {
    known(low) + (known(high) - known(low)) * (x as f64 - low as f64) / (high - low) as f64
}
