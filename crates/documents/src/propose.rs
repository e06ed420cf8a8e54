//! Asks a model about each passage, and keeps only what the document bears out.

use crate::prompt::{Passage, passages};
use crate::proposals::Flaw;
use crate::quotes::Finder;
use crate::{Document, Dropped, Proposal, Proposals};
use kriterion_core::case::Brief;
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::driver::{Budget, Price};
use kriterion_engine::store::Usage;
use kriterion_engine::unusable::{TRY_ANOTHER_MODEL, remedy};
use kriterion_engine::{Error, Result};
use kriterion_models::{Cancel, Finish, Model, Reply, Request, normalise};
use serde_json::Value;

const MOST_ROUNDS: usize = 6;
/// If so many passages give no usable reply, the rest of the document is not paid for.
const TRIAL: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub temperature: Option<f64>,
    pub seed: u32,
    pub budget: Budget,
    /// The model's, for a budget in dollars.
    pub price: Option<Price>,
    /// The model copies each line that it picks, from a list in the reply's schema, and does not give its number. This
    /// keeps a small model's claim to its line. A server may keep a schema for longer than a prompt, so it is only for
    /// a model that runs in this process.
    pub copies_lines: bool,
}

/// `progress` is told how many calls are done, and of how many. A fault part of the way loses no finished reply.
pub fn propose(
    document: &Document,
    brief: &Brief,
    model: &mut dyn Model,
    options: &Options,
    cancel: &Cancel,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Proposals> {
    let passages = passages(document, brief, model, options)?;
    let mut read_so_far = Answers { by_passage: vec![None; passages.len()], remedy: None };
    let stop = ask(&passages, &mut read_so_far, brief, model, options, cancel, progress).err();
    let Answers { by_passage: answers, remedy } = read_so_far;
    if answers.iter().all(Option::is_none) {
        let hint = remedy.unwrap_or_else(|| TRY_ANOTHER_MODEL.into());
        return Err(stop.unwrap_or_else(|| Error::new("the model gave no usable reply", hint)));
    }

    let mut proposals = Proposals {
        file: document.name.clone(),
        sha256: document.sha256.clone(),
        model: model.info().spec,
        items: Vec::new(),
        dropped: Dropped::default(),
        warnings: document.warnings.clone(),
        complete: stop.is_none(),
    };
    let finder = Finder::new(document);
    for (passage, answer) in passages.iter().zip(&answers) {
        let mut items: Vec<&Value> = answer.iter().flatten().collect();
        items.sort_by_key(|item| passage.picked(item).map_or(usize::MAX, |line| line.sentence));
        for item in items {
            match read(document, &finder, passage, item) {
                Ok(new) if proposals.items.iter().any(|old| old.quote == new.quote) => proposals.dropped.repeated += 1,
                Ok(new) => proposals.items.push(new),
                Err(flaw) => proposals.dropped.count(&flaw),
            }
        }
    }
    if let Some(unread) = unread(document, &passages, &answers) {
        proposals.warnings.extend([unread].into_iter().chain(remedy));
    }
    proposals.warnings.extend(stop.map(|stop| format!("the calls stopped early: {stop}")));
    Ok(proposals)
}

/// A reply's items, still unchecked. `None` until a reply can be parsed.
type Answer = Option<Vec<Value>>;

struct Answers {
    by_passage: Vec<Answer>,
    /// What to do about the last reply that was refused or cut off.
    remedy: Option<String>,
}

/// A passage whose reply cannot be parsed is asked once more, with another seed. A small model often repeats its first
/// item until the list is full, and is then asked again without the lines that it has used.
fn ask(
    passages: &[Passage],
    answers: &mut Answers,
    brief: &Brief,
    model: &mut dyn Model,
    options: &Options,
    cancel: &Cancel,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<()> {
    let spec = model.info().spec;
    if options.budget.usd.is_some() && options.price.is_none() {
        let hint = format!("add [prices.\"{spec}\"] to kriterion.toml, or use --token-budget");
        return Err(Error::new(format!("a budget cannot be kept: {spec} has no price"), hint));
    }
    let (mut sizes, mut done) = (Vec::new(), 0);
    let mut wave: Vec<(usize, Request)> = passages.iter().map(|passage| passage.request.clone()).enumerate().collect();
    for round in 0..MOST_ROUNDS {
        let (open, batch): (Vec<usize>, Vec<Request>) = std::mem::take(&mut wave).into_iter().unzip();
        if open.is_empty() {
            break;
        }
        sizes.extend(batch.iter().map(|request| model.measure(request)));
        let covered = options.budget.affords(&Usage { cost_usd: Some(0.0), ..Usage::default() }, options.price, &sizes);
        if covered < sizes.len() {
            let message = format!("the budget is sure to cover only {covered} of {} calls", sizes.len());
            return Err(Error::new(message, "raise the budget, or give a shorter document"));
        }
        progress(done, sizes.len());
        let trial = if round == 0 { TRIAL.min(batch.len()) } else { 0 };
        for part in [0..trial, trial..batch.len()].into_iter().filter(|part| !part.is_empty()) {
            if part.start > 0 && answers.by_passage.iter().all(Option::is_none) {
                return Ok(());
            }
            model.complete(&batch[part.clone()], cancel, &mut |index, reply| {
                let at = open[part.start + index];
                let (passage, answer) = (&passages[at], &mut answers.by_passage[at]);
                let next = match items(&reply) {
                    Some(items) => {
                        let is_stuck = repeats(&items);
                        let all = answer.get_or_insert_default();
                        all.extend(items);
                        if is_stuck { passage.without(all, brief, options) } else { None }
                    }
                    None => {
                        answers.remedy = remedy(&spec, &reply).or(answers.remedy.take());
                        (round == 0).then(|| Request { seed: options.seed.wrapping_add(1), ..passage.request.clone() })
                    }
                };
                wave.extend(next.map(|request| (at, request)));
                done += 1;
                progress(done, sizes.len());
            })?;
        }
    }
    Ok(())
}

fn repeats(items: &[Value]) -> bool {
    let is_same = |one: &Value, other: &Value| ["line", "quote", "claim"].iter().all(|key| one[key] == other[key]);
    items.iter().enumerate().any(|(at, item)| items[..at].iter().any(|old| is_same(old, item)))
}

fn items(reply: &Reply) -> Answer {
    let json: Value = serde_json::from_str(&normalise(&reply.text).text).ok()?;
    json["items"].as_array().filter(|_| reply.finish == Finish::Stop).cloned()
}

/// A server may ignore the schema, so nothing that it promised is taken on trust.
fn read(document: &Document, finder: &Finder<'_>, passage: &Passage, item: &Value) -> Result<Proposal, Flaw> {
    let text = |field: &str| item[field].as_str().ok_or(Flaw::Malformed);
    let category = parse_word(text("category")?).map_err(|_| Flaw::Malformed)?;
    let (sentence, quote) = match passage.picked(item) {
        Some(line) => (line.sentence, document.quote(line.sentence..line.sentence + 1)),
        None => (passage.lines[0].sentence, text("quote")?.to_owned()),
    };
    Proposal::checked(finder, document.sentences[sentence].span.start, &quote, text("claim")?, category)
}

fn unread(document: &Document, passages: &[Passage], answers: &[Answer]) -> Option<String> {
    let parts: Vec<_> = passages.iter().zip(answers).collect();
    let gaps = parts.chunk_by(|a, b| a.1.is_none() == b.1.is_none()).filter(|run| run[0].1.is_none());
    let places = gaps.filter_map(|run| {
        let ends = [run.first()?.0.lines.first()?, run.last()?.0.lines.last()?];
        let [from, to] = ends.map(|line| document.sentences[line.sentence].place);
        Some(if from == to { from.to_string() } else { format!("{from} to {to}") })
    });
    let places = places.collect::<Vec<_>>().join(", ");
    (!places.is_empty()).then(|| format!("there was no usable reply for some of the text, so it went unread: {places}"))
}
