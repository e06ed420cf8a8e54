//! llama-server from a build for this CPU, at the best settings that trials found.

use crate::results::Lap;
use crate::served::{self, Rival};
use crate::server::{Server, free_address};
use crate::waves::Wave;
use crate::{Contender, Race};
use anyhow::Result;
use kriterion_engine::store::TapeEntry;
use serde_json::json;
use std::process::Command;

const SERVING: [(&str, &str); 2] = [
    // With five slots and a wave's calls together, the same calls took a quarter longer. Slots do not share a prefix, and on
    // few cores a batch of replies gains too little to pay for that.
    ("--parallel", "1"),
    // Every call then searches the prompt cache, and finds its own seat's prefix. A quarter fewer tokens were computed.
    ("--slot-prompt-similarity", "0"),
];
/// Flash attention read prompts a sixth faster, but took twice as long to write. Smaller micro-batches and an f32
/// cache gained nothing.
const COMPUTING: [&str; 2] = ["--flash-attn", "off"];

pub fn run(race: &Race, waves: &[Wave]) -> Result<Lap> {
    let server = start(race, "llama-server")?;
    let rival = Rival {
        spec: "openai:race",
        base_url: format!("{}/v1", server.url),
        window: race.weights.window,
        computed: &|usage| Ok(usage.input_tokens - usage.cache_read_tokens),
    };
    let mut lap = served::run(&rival, waves)?;
    let version = Command::new(race.args.program(Contender::LlamaServer)?).arg("--version").output()?;
    lap.notes.extend(String::from_utf8_lossy(&[version.stdout, version.stderr].concat()).lines().map(Into::into));
    Ok(lap)
}

/// Each call's prompt in the model's own tokens, with its chat template.
pub fn tokenise(race: &Race, waves: &[Wave]) -> Result<Vec<Vec<u32>>> {
    let server = start(race, "tokeniser")?;
    let tokens = |TapeEntry { request, .. }: &TapeEntry| {
        let messages = json!([
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.segments.concat()},
        ]);
        let chat = server.post("apply-template", &json!({"messages": messages}))?;
        let mut answer = server.post("tokenize", &json!({"content": chat["prompt"], "add_special": true}))?;
        Ok(serde_json::from_value(answer["tokens"].take())?)
    };
    waves.iter().flatten().map(tokens).collect()
}

/// The flags that the server and the floor share.
pub fn compute_flags<'a>(command: &'a mut Command, race: &Race) -> &'a mut Command {
    command.arg("--model").arg(&race.weights.path).args(["--threads", &race.args.threads.to_string()]).args(COMPUTING)
}

fn start(race: &Race, name: &str) -> Result<Server> {
    let address = free_address()?;
    let mut command = Command::new(race.args.program(Contender::LlamaServer)?);
    compute_flags(&mut command, race)
        .args(["--offline", "--host", &address.ip().to_string(), "--port", &address.port().to_string()])
        .args(["--ctx-size", &race.weights.window.to_string()])
        .args(SERVING.into_iter().flat_map(<[_; 2]>::from));
    Server::start(&mut command, address, "health", race.log(name))
}
