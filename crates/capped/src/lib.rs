//! Reads an untrusted file in a child process, under a cap on memory and time.
//!
//! A small file can unpack to gigabytes, loop for ever or crash its parser, and no look at it beforehand can tell. So
//! the program starts a copy of itself to do the reading, and only the answer comes back.
//!
//! A crate declares a [`Reader`], and the program lists it in a call to [`serve`]. A program that never calls `serve`,
//! such as a test or a user of the Rust facade, reads on a thread instead. There a panic is still caught and the wait
//! is still limited, but memory is not capped.

mod allocator;
mod child;
mod limits;

pub use allocator::Allocator;
pub use child::{AnyReader, serve};

use limits::{Limits, MEMORY_VARIABLE, TIME_VARIABLE};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// A function from a question and a file's bytes to an answer. Its own errors travel inside the answer.
pub struct Reader<Question, Answer> {
    name: &'static str,
    function: fn(Question, &[u8]) -> Answer,
}

/// Why a reader gave no answer. The message reads well after the file's name and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("reading it takes more than the limit of {mib} MiB of memory")]
    Memory { mib: u32 },
    #[error("reading it takes longer than the limit of {seconds} s")]
    Time { seconds: u32 },
    #[error("the file is broken, or its reader was stopped: the reading ended with no result")]
    Crashed,
    #[error("its reader could not be started: {0}")]
    NotStarted(String),
}

impl<Question, Answer> Reader<Question, Answer>
where
    Question: Serialize + DeserializeOwned,
    Answer: Serialize + DeserializeOwned,
{
    /// The child process finds the reader by its name, so no two may share one.
    pub const fn new(name: &'static str, function: fn(Question, &[u8]) -> Answer) -> Self {
        Self { name, function }
    }

    pub fn read(&'static self, question: &Question, file: &[u8]) -> Result<Answer, Stopped> {
        let limits = Limits::from_environment()?;
        let mut input = rmp_serde::to_vec_named(question).map_err(Stopped::not_started)?;
        input.extend(file);
        let answer = match child::program() {
            Some(program) => child::ask(program?, self.name, &input, limits),
            None => answer_on_thread(self, input, limits),
        };
        rmp_serde::from_slice(&answer?).map_err(|_| Stopped::Crashed)
    }
}

impl<Question: DeserializeOwned, Answer: Serialize> AnyReader for Reader<Question, Answer> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn answer(&self, mut input: &[u8]) -> Option<Vec<u8>> {
        let question = rmp_serde::from_read(&mut input).ok()?;
        rmp_serde::to_vec_named(&(self.function)(question, input)).ok()
    }
}

impl Stopped {
    /// What the user can do about it.
    pub fn hint(&self) -> String {
        let smaller = "save the part that you need as a new file or, if you trust this one, raise";
        match self {
            Self::Memory { .. } => format!("{smaller} {MEMORY_VARIABLE}"),
            Self::Time { .. } => format!("{smaller} {TIME_VARIABLE}"),
            Self::Crashed => "get a new copy, or open it and save it again".into(),
            Self::NotStarted(_) => "put that right, then start Kriterion again".into(),
        }
    }

    fn not_started(cause: impl ToString) -> Self {
        Self::NotStarted(cause.to_string())
    }
}

/// A thread cannot be stopped, so one that runs out of time is left to end with its process.
fn answer_on_thread(reader: &'static dyn AnyReader, input: Vec<u8>, limits: Limits) -> Result<Vec<u8>, Stopped> {
    // Parsers recurse as deeply as a file is nested.
    const STACK_BYTES: usize = 128 << 20;
    let (sender, receiver) = mpsc::channel();
    let work = move || drop(sender.send(reader.answer(&input)));
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(Stopped::not_started)?;
    match receiver.recv_timeout(Duration::from_secs(limits.seconds.into())) {
        Ok(answer) => answer.ok_or(Stopped::Crashed),
        Err(RecvTimeoutError::Timeout) => Err(Stopped::Time { seconds: limits.seconds }),
        Err(RecvTimeoutError::Disconnected) => Err(Stopped::Crashed),
    }
}
