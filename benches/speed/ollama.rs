//! Ollama, at the best settings that trials found.

use crate::results::Lap;
use crate::served::{self, Rival};
use crate::server::{Server, free_address, log_to};
use crate::waves::Wave;
use crate::{Contender, Race};
use anyhow::{Context, Result, ensure};
use serde_json::json;
use std::process::Command;

const SETTINGS: [(&str, &str); 2] = [
    // Slots share a prefix only with OLLAMA_MULTIUSER_CACHE, which crashes the default runner. With OLLAMA_NEW_ENGINE
    // too, five slots saved a tenth on the early waves, but took twice as long to read the revisions, which are half of
    // a run's prompt tokens. With one slot, that engine was the slower.
    ("OLLAMA_NUM_PARALLEL", "1"),
    // It is on by default, and read prompts more slowly, the more so the longer they were.
    ("OLLAMA_FLASH_ATTENTION", "0"),
];
/// This read prompts a tenth faster than the default of 512.
const BATCH: usize = 128;

pub fn run(race: &Race, waves: &[Wave]) -> Result<Lap> {
    let (program, address) = (race.args.program(Contender::Ollama)?, free_address()?);
    // It keeps a key pair and a copy of the weights in its home.
    let home = tempfile::tempdir_in(fs_err::canonicalize(&race.args.out)?)?;
    let ollama = |verb: &str| {
        let mut command = Command::new(&program);
        command.arg(verb).env_clear().env("HOME", home.path()).env("OLLAMA_HOST", address.to_string());
        command.envs(SETTINGS);
        // Only the debug log, at a few lines a call, says how much of a prompt was cached.
        command.envs([("OLLAMA_DEBUG", "1"), ("OLLAMA_NO_CLOUD", "1"), ("OLLAMA_KEEP_ALIVE", "-1")]);
        command
    };
    let server = Server::start(&mut ollama("serve"), address, "api/version", race.log(Contender::Ollama))?;

    let (recipe, log, window) = (home.path().join("Modelfile"), race.log("ollama-create"), race.weights.window);
    let (weights, threads) = (race.weights.path.display(), race.args.threads);
    fs_err::write(
        &recipe,
        format!("FROM \"{weights}\"\nPARAMETER num_thread {threads}\nPARAMETER num_batch {BATCH}\n"),
    )?;
    let created = log_to(ollama("create").args(["race", "--file"]).arg(&recipe), &log)?.status()?;
    ensure!(created.success(), "Ollama could not import the weights; see {}", log.display());
    // A call with no prompt loads the model.
    server.post("api/generate", &json!({"model": "race", "stream": false, "options": {"num_ctx": window}}))?;

    let computed = |_| {
        let latest = server.last_logged(r"loading cache slot.* remaining=(\d+)")?;
        Ok(latest.context("this Ollama does not log the cached tokens of a call")?.parse()?)
    };
    let rival = Rival { spec: "ollama:race", base_url: server.url.clone(), window, computed: &computed };
    let mut lap = served::run(&rival, waves)?;
    let variant = server.last_logged(r"loaded CPU backend from .*/(\S+)")?.unwrap_or("its built-in CPU code".into());
    lap.notes.push(format!("version {} with {variant}", server.get("api/version")?["version"].as_str().unwrap_or("?")));
    Ok(lap)
}
