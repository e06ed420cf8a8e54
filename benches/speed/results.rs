//! The results so far. They are kept on disk, so that one contender can run again without the others.

use crate::waves::{self, Wave};
use crate::{Args, Contender, Race};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use kriterion_engine::store::write_atomically;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Serialize, Deserialize)]
pub struct Results {
    /// The case, the weights and the threads, in words.
    pub terms: String,
    pub laps: BTreeMap<Contender, Lap>,
}

/// One contender's result.
#[derive(Default, Serialize, Deserialize)]
pub struct Lap {
    pub seconds: f64,
    /// Prompt tokens that no cache supplied.
    pub computed: u64,
    pub generated: u64,
    pub peak_bytes: Option<u64>,
    /// What one more generated token would have cost a server.
    pub token_seconds: Option<f64>,
    pub run: Option<PathBuf>,
    pub notes: Vec<String>,
    pub finished: Timestamp,
}

const FILE: &str = "results.json";

impl Results {
    pub fn open(race: &Race, afresh: bool) -> Result<Self> {
        let (case, weights) = (fs_err::canonicalize(&race.args.case)?, race.weights.path.display());
        let Args { recipe, condition, threads, .. } = &race.args;
        let terms = format!("{} on {weights}, {recipe} under {condition}, threads: {threads}", case.display());
        if afresh {
            return Ok(Self { terms, laps: BTreeMap::new() });
        }
        let saved = fs_err::read(race.args.out.join(FILE)).context("no results to join; name `kriterion` too")?;
        let saved: Self = serde_json::from_slice(&saved)?;
        ensure!(saved.terms == terms, "the last results were of {}; name `kriterion` to start another", saved.terms);
        Ok(saved)
    }

    pub fn record(&mut self, contender: Contender, lap: Lap, race: &Race) -> Result<()> {
        self.laps.insert(contender, Lap { finished: Timestamp::now(), ..lap });
        Ok(write_atomically(&race.args.out.join(FILE), &serde_json::to_vec_pretty(self)?)?)
    }

    pub fn waves(&self) -> Result<Vec<Wave>> {
        let run = self.laps.get(&Contender::Kriterion).and_then(|lap| lap.run.as_ref());
        waves::of(run.context("the results have no run by `kriterion`")?)
    }
}
