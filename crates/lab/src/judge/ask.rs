//! Asks a model about stored runs. Each reply is kept in its run's folder, so none is paid for twice.

use kriterion_engine::driver::{Budget, Pool, Prices};
use kriterion_engine::store::{CallId, RunFolder, TapeEntry, Usage, tape_key};
use kriterion_engine::{Error, Result};
use kriterion_models::{Cancel, Finish, Request, normalise};
use serde::de::DeserializeOwned;
use serde_json::Value;

const FOLDER: &str = "judgments";
/// After the last phase of a run.
const PHASE: u8 = 11;

/// The means to make calls. No model is opened until a reply is missing.
pub struct Asker<'a, 'p> {
    pub pool: &'a mut Pool<'p>,
    pub prices: &'a Prices,
    pub budget: Budget,
    pub cancel: &'a Cancel,
    /// The default is 0, since a score should not be a matter of chance.
    pub temperature: Option<f64>,
    /// The calls made so far.
    pub made: Vec<TapeEntry>,
    /// Told the model, and how many of how many calls are done.
    pub progress: &'a mut dyn FnMut(&str, usize, usize),
}

#[derive(Clone)]
pub struct Question<'a> {
    pub run: &'a RunFolder,
    /// `judge` or `critic`.
    pub role: &'static str,
    pub attempt: u8,
    pub system: String,
    pub segments: Vec<String>,
    pub schema: Value,
}

impl Asker<'_, '_> {
    /// Afterwards each question has a stored reply from this model.
    pub(crate) fn ask(&mut self, spec: &str, questions: &[Question<'_>]) -> Result<()> {
        let mut missing = Vec::new();
        for question in questions {
            if !question.replies()?.iter().any(|entry| entry.model == spec) {
                missing.push((question, question.request(self.temperature.or(Some(0.0)))));
            }
        }
        let (total, price) = (missing.len(), self.prices.of(spec));
        if total > 0 && self.budget.usd.is_some() && price.is_none() {
            let hint = format!("add [prices.\"{spec}\"] to kriterion.toml, or use --token-budget");
            return Err(Error::new(format!("a budget cannot be kept: {spec} has no price"), hint));
        }
        let mut done = 0;
        while done < total {
            let model = self.pool.get(spec)?;
            let mut batch: Vec<Request> = missing[done..].iter().map(|(_, request)| request.clone()).collect();
            if self.budget != Budget::default() {
                let sizes: Vec<_> = batch.iter().map(|request| model.measure(request)).collect();
                batch.truncate(self.budget.affords(&Usage::of(&self.made), price, &sizes));
            }
            if batch.is_empty() {
                let message =
                    format!("stopped after {} calls, because the next could exceed the budget", self.made.len());
                return Err(Error::new(message, "raise the budget; the replies so far are kept"));
            }
            let (start, mut stored) = (done, Ok(()));
            let answered = model.complete(&batch, self.cancel, &mut |index, reply| {
                let (question, request) = missing[start + index].clone();
                let entry = TapeEntry {
                    recipe: None,
                    window: None,
                    call: question.call(),
                    key: tape_key(spec, &request, question.attempt),
                    model: spec.into(),
                    cost_usd: self.prices.cost(spec, reply.usage),
                    request,
                    reply,
                };
                if let Err(error) = question.run.rewrite(&format!("{FOLDER}/{}.json", entry.key), &entry) {
                    // Replies that cannot be kept would be paid for twice.
                    self.cancel.set();
                    stored = Err(error);
                }
                self.made.push(entry);
                done += 1;
                (self.progress)(spec, done, total);
            });
            stored?;
            answered?;
        }
        Ok(())
    }
}

impl Question<'_> {
    /// What any model has answered to these very words.
    pub fn replies(&self) -> Result<Vec<TapeEntry>> {
        let mut entries: Vec<TapeEntry> = read_all(self.run, FOLDER)?;
        entries.retain(|TapeEntry { call, request, .. }| {
            *call == self.call() && request.system == self.system && request.segments == self.segments
        });
        Ok(entries)
    }

    fn call(&self) -> CallId {
        CallId { phase: PHASE, seat: self.role.into(), step: self.role.into(), attempt: self.attempt }
    }

    fn request(&self, temperature: Option<f64>) -> Request {
        let Self { system, segments, schema, attempt, .. } = self.clone();
        Request { system, segments, schema, max_tokens: 400 * u32::from(attempt), temperature, seed: attempt.into() }
    }
}

/// A reply's JSON, or null when it has none or was cut short.
pub fn json(entry: &TapeEntry) -> Value {
    let whole = Some(&entry.reply).filter(|reply| reply.finish == Finish::Stop);
    whole.and_then(|reply| serde_json::from_str(&normalise(&reply.text).text).ok()).unwrap_or_default()
}

/// The records in one of a run's own folders, by name.
pub fn read_all<T: DeserializeOwned>(run: &RunFolder, folder: &str) -> Result<Vec<T>> {
    let path = run.path().join(folder);
    if !path.is_dir() {
        return Ok(Vec::new());
    }
    let name = |entry: fs_err::DirEntry| format!("{folder}/{}", entry.file_name().display());
    let mut names = fs_err::read_dir(path)?.map(|entry| entry.map(name)).collect::<Result<Vec<_>, _>>()?;
    names.sort();
    names.iter().filter(|name| name.ends_with(".json")).map(|name| run.require(name)).collect()
}
