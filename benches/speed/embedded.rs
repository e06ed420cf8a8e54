//! Kriterion as a user runs it: one process, from loading the model to writing the report.

use crate::results::Lap;
use crate::server::log_to;
use crate::waves::usage;
use crate::{Contender, Race};
use anyhow::{Result, ensure};
use jiff::Timestamp;
use kriterion_engine::store::{Run, RunFolder};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Instant;

pub fn run(race: &Race, contender: Contender) -> Result<Lap> {
    let (args, log) = (&race.args, race.log(contender));
    let (runs, id) = (args.out.join("runs"), format!("{contender}-{}", Timestamp::now().as_second()));
    // An empty cache and empty settings, so that no run gains from an earlier one.
    let (cache, settings) = (tempfile::tempdir_in(&args.out)?, tempfile::NamedTempFile::new()?);
    let kernels = if contender == Contender::KernelsOff { Some("off") } else { args.kernels.as_deref() };
    let mut command = Command::new(args.program(contender)?);
    command
        .arg("run")
        .arg(&args.case)
        .args(["--condition", if contender == Contender::ConditionA { "A" } else { &args.condition }])
        .args(["--model", &format!("embedded:{}", race.weights.path.display())])
        .args(["--recipe", &args.recipe])
        .args(["--threads", &args.threads.to_string(), "--run-id", &id, "--runs-dir"])
        .arg(&runs)
        .env("KRITERION_CACHE", cache.path())
        .env("KRITERION_CONFIG", settings.path())
        .env_remove("KRITERION_KERNELS")
        .envs(kernels.map(|name| ("KRITERION_KERNELS", name)));

    let start = Instant::now();
    let (status, peak_bytes) = wait(log_to(&mut command, &log)?.spawn()?)?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(status.success(), "the run ended with {status}; see {}", log.display());

    let run = Run::load(&RunFolder::named(&runs, &id)?)?;
    let tape = run.tape()?;
    let (abstentions, kernels) = (run.manifest.abstentions.len(), run.manifest.models[0].kernels.join(", "));
    Ok(Lap {
        seconds,
        computed: tape.iter().map(usage).map(|usage| usage.input_tokens - usage.cache_read_tokens).sum(),
        generated: tape.iter().map(|entry| usage(entry).output_tokens).sum(),
        peak_bytes: Some(peak_bytes),
        run: Some(fs_err::canonicalize(run.folder.path())?),
        notes: vec![format!("calls: {}; abstentions: {abstentions}; kernels: {kernels}", tape.len())],
        ..Lap::default()
    })
}

/// Also gives the child's peak resident memory in bytes, mapped weights included.
fn wait(child: Child) -> Result<(ExitStatus, u64)> {
    // SAFETY: `rusage` is plain integers.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers outlive the call.
    let waited = unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) };
    ensure!(waited > 0, std::io::Error::last_os_error());
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * 1024))
}
