//! Both ends of the pipe to a child process.
//!
//! The child is started as `PROGRAM --capped-reader NAME`. Its input is the question in MessagePack, then the file.
//! Its output ends with the answer and the answer's length, so whatever a parser prints does no harm. It keeps to the
//! limits by itself, so it ends in time even if its parent is killed.

use crate::limits::Limits;
use crate::{Allocator, Stopped, answer_on_thread};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

const FLAG: &str = "--capped-reader";

// The child's exit statuses.
const FAILED: i32 = 70;
pub const OUT_OF_MEMORY: i32 = 71;
const OUT_OF_TIME: i32 = 72;
const UNKNOWN_READER: i32 = 73;

static PROGRAM: OnceLock<io::Result<PathBuf>> = OnceLock::new();

/// A [`Reader`](crate::Reader), whatever its question and answer.
pub trait AnyReader: Sync {
    fn name(&self) -> &'static str;
    /// From the encoded question and the file to the encoded answer.
    fn answer(&self, input: &[u8]) -> Option<Vec<u8>>;
}

/// Call it first in `main`, with the program's `#[global_allocator]`. In a child process it does the reading and
/// exits. Otherwise it returns, and from then on each reading starts a child.
pub fn serve(allocator: &'static Allocator, readers: &[&'static dyn AnyReader]) {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != FLAG) {
        PROGRAM.get_or_init(std::env::current_exe);
        return;
    }
    let name = arguments.next().unwrap_or_default();
    let status = match readers.iter().find(|reader| name == reader.name()).map(|reader| reply(allocator, *reader)) {
        Some(Ok(())) => 0,
        Some(Err(Stopped::Time { .. })) => OUT_OF_TIME,
        Some(Err(_)) => FAILED,
        None => UNKNOWN_READER,
    };
    std::process::exit(status);
}

fn reply(allocator: &Allocator, reader: &'static dyn AnyReader) -> Result<(), Stopped> {
    let (limits, mut input) = (Limits::from_environment()?, Vec::new());
    io::stdin().read_to_end(&mut input).map_err(Stopped::not_started)?;
    allocator.cap(limits.mib);
    let answer = answer_on_thread(reader, input, limits)?;
    let (mut out, length) = (io::stdout().lock(), answer.len().to_le_bytes());
    out.write_all(&answer).and_then(|()| out.write_all(&length)).and_then(|()| out.flush()).or(Err(Stopped::Crashed))
}

/// `None` unless this program serves readers.
pub fn program() -> Option<Result<&'static Path, Stopped>> {
    PROGRAM.get().map(|path| path.as_deref().map_err(Stopped::not_started))
}

pub fn ask(program: &Path, name: &str, input: &[u8], limits: Limits) -> Result<Vec<u8>, Stopped> {
    let mut command = Command::new(program);
    command.args([FLAG, name]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(Stopped::not_started)?;
    // The write fails only if the child has ended, and then its status says why.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input));
    let output = child.wait_with_output().map_err(Stopped::not_started)?;
    match output.status.code() {
        Some(0) => last_answer(output.stdout).ok_or(Stopped::Crashed),
        Some(OUT_OF_MEMORY) => Err(Stopped::Memory { mib: limits.mib }),
        Some(OUT_OF_TIME) => Err(Stopped::Time { seconds: limits.seconds }),
        Some(UNKNOWN_READER) => Err(Stopped::NotStarted(format!("this program has no reader named {name}"))),
        _ => Err(Stopped::Crashed),
    }
}

fn last_answer(mut output: Vec<u8>) -> Option<Vec<u8>> {
    let (before, length) = output.split_last_chunk()?;
    let (start, end) = (before.len().checked_sub(usize::from_le_bytes(*length))?, before.len());
    output.truncate(end);
    output.drain(..start);
    Some(output)
}
