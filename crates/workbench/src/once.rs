//! Makes every form safe to send twice.
//!
//! Each showing of a form carries a token of its own. A page that has done what it was asked answers with a redirect,
//! which is remembered. The same token with the same fields then waits for that answer and gets it too.

use crate::lock;
use crate::page_request::{Answer, PageRequest, Reply};
use kriterion_web::document::{Block, Tone};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// Past this many submissions, the oldest is forgotten.
const REMEMBERED: usize = 2_000;

/// Where a submission led and what was said there, once it is done.
type Outcome = Arc<Mutex<Option<(String, Vec<Block>)>>>;

#[derive(Default)]
pub struct Submissions(Mutex<VecDeque<(String, Outcome)>>);

impl Submissions {
    pub fn once(&self, page_request: &PageRequest, answer: impl FnOnce() -> Answer) -> Answer {
        if !page_request.posted || page_request.get("once").is_empty() {
            return answer();
        }
        let outcome = self.outcome_of(page_request.fingerprint());
        let mut outcome = lock(&outcome);
        if let Some((address, news)) = outcome.clone() {
            let notice = Block::notice(Tone::Neutral, ("news", "repeated"), "That was sent twice, and done once.");
            return Ok(Reply::Redirect(address, [news, vec![notice]].concat()));
        }
        let answer = answer();
        if let Ok(Reply::Redirect(address, news)) = &answer {
            *outcome = Some((address.clone(), news.clone()));
        }
        answer
    }

    fn outcome_of(&self, submission: String) -> Outcome {
        let mut known = lock(&self.0);
        if let Some((_, outcome)) = known.iter().find(|(each, _)| *each == submission) {
            return outcome.clone();
        }
        let outcome = Outcome::default();
        known.push_front((submission, outcome.clone()));
        known.truncate(REMEMBERED);
        outcome
    }
}
