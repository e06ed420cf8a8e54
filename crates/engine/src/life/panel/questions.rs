//! A question to the sponsor, and the answer on the record.

use super::duties::{self, listed};
use super::{Answer, PanelAct, Question};
use crate::life::log::Journal;
use crate::life::recorder::{Recorded, Recorder};
use crate::life::{Act, Field, Refusal, typed};
use crate::store::RunFolder;
use crate::workspace::Actor;
use jiff::Timestamp;

pub fn question(folder: &RunFolder, text: &str, actor: &Actor, now: Timestamp) -> Result<Recorded, Refusal> {
    duties::may_question(actor)?;
    let (recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    if journal.life.decision.is_some() {
        return Err(duties::already_decided(folder, "a question"));
    }
    let (person, text) = (listed(&recorder.actor)?.0.into(), Field::Text.read(typed::text("question", text))?);
    record_once(recorder, journal, PanelAct::Question(Question { person, text }))
}

/// Answers the question with this number or, given none, the only one that is open. A second answer adds to the first.
pub fn answer(
    folder: &RunFolder,
    number: Option<usize>,
    text: &str,
    actor: &Actor,
    now: Timestamp,
) -> Result<Recorded, Refusal> {
    listed(actor)?;
    let (recorder, journal) = (Recorder::open(folder, actor, now)?, Journal::open(folder)?);
    duties::may_answer(&recorder.account, &recorder.actor)?;
    let questions = journal.life.panel().questions;
    let open: Vec<usize> = questions.iter().filter(|it| it.answers.is_empty()).map(|it| it.number).collect();
    let numbers = format!("give its number, from 1 to {}", questions.len());
    let question = match (number, &open[..]) {
        _ if questions.is_empty() => {
            return Err(Refusal::conflict(format!("no one has put a question on {}", folder.id()), "check the run"));
        }
        (Some(number), _) if (1..=questions.len()).contains(&number) => number,
        (Some(number), _) => return Err(Field::Question.invalid(format!("there is no question {number}"), numbers)),
        (None, &[only]) => only,
        (None, []) => return Err(Field::Question.ask("every question has an answer; to which do you add?", numbers)),
        (None, _) => return Err(Field::Question.ask("several questions are open; which do you answer?", numbers)),
    };
    let (person, text) = (listed(&recorder.actor)?.0.into(), Field::Text.read(typed::text("answer", text))?);
    record_once(recorder, journal, PanelAct::Answer(Answer { person, question, text }))
}

fn record_once(recorder: Recorder, journal: Journal<'_>, act: PanelAct) -> Result<Recorded, Refusal> {
    let (run, act) = (journal.run.folder.id(), Act::Panel(act));
    match recorder.account.history.acts.iter().find(|filed| filed.run == run && filed.record == act).cloned() {
        Some(filed) => Ok(recorder.repeated(filed)),
        None => recorder.record(journal, vec![act]),
    }
}
