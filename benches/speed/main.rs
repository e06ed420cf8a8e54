//! `cargo bench --bench speed -- --help`. Races a whole run against two servers and llama.cpp's floor, on Linux.
//! docs/speed.md gives the method.

mod embedded;
mod floor;
mod gguf;
mod llama;
mod ollama;
mod report;
mod results;
mod served;
mod server;
mod waves;

use anyhow::{Context, Result};
use clap::Parser;
use results::{Lap, Results};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::ExitCode;

/// Time one committee run in Kriterion, in Ollama and in llama-server, against llama.cpp's floor
#[derive(Parser)]
struct Args {
    /// Who runs, in order. Without `kriterion`, they join the last sitting in --out [default: all that can]
    #[arg(value_delimiter = ',')]
    contenders: Vec<Contender>,
    /// A release build of Kriterion with the embedded back end
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_kriterion"), hide_default_value = true)]
    kriterion: PathBuf,
    /// The `ollama` program
    #[arg(long, value_name = "PATH")]
    ollama: Option<PathBuf>,
    /// The folder of a llama.cpp build that holds llama-server and llama-batched-bench
    #[arg(long, value_name = "DIR")]
    llama: Option<PathBuf>,
    /// A model that Kriterion has converted into its cache, or a GGUF file
    #[arg(long, default_value = "smollm2-360m")]
    model: String,
    /// A case folder
    #[arg(long, value_name = "DIR", default_value = "examples/coding-agent-rollout")]
    case: PathBuf,
    /// The prompts and steps of the run
    #[arg(long, default_value = "guided", value_parser = ["guided", "audit"])]
    recipe: String,
    /// B stops after the first positions, which makes a shorter race
    #[arg(long, default_value = "C", value_parser = ["B", "C"])]
    condition: String,
    /// Kriterion's instructions, such as avx2. The servers' are fixed when they are built [default: the fastest]
    #[arg(long, value_name = "NAME")]
    kernels: Option<String>,
    /// For every contender; no more than the machine has cores
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// The folder that gets the runs, the logs and the results
    #[arg(long, value_name = "DIR", default_value = "target/speed")]
    out: PathBuf,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
enum Contender {
    /// The committee, embedded. Its tape is what the servers and the floor are given
    Kriterion,
    /// Condition A, embedded
    ConditionA,
    Floor,
    LlamaServer,
    Ollama,
    /// The committee with KRITERION_KERNELS=off. It runs only when named
    KernelsOff,
}

/// What every contender shares.
struct Race {
    args: Args,
    weights: gguf::Weights,
}

/// A missed target is a result. Only a contender that could not run is a failure.
fn main() -> Result<ExitCode> {
    let args = Args::parse();
    let contenders = args.lineup()?;
    fs_err::create_dir_all(&args.out)?;
    let race = Race { weights: gguf::Weights::find(&args.model)?, args };
    let mut results = Results::open(&race, contenders[0] == Contender::Kriterion)?;
    report::heading(&results);
    let mut status = ExitCode::SUCCESS;
    for contender in contenders {
        eprintln!("running {contender}");
        match race.run(contender, &results) {
            Ok(lap) => {
                report::lap(contender, &lap);
                results.record(contender, lap, &race)?;
            }
            Err(error) if contender == Contender::Kriterion => return Err(error),
            Err(error) => {
                eprintln!("error: {contender}: {error:#}");
                status = ExitCode::FAILURE;
            }
        }
    }
    report::ratios(&results, &race.weights);
    Ok(status)
}

impl Args {
    /// Checks every program first, since a sitting is long.
    fn lineup(&self) -> Result<Vec<Contender>> {
        use Contender::*;
        let mut lineup = self.contenders.clone();
        if lineup.is_empty() {
            lineup = vec![Kriterion, ConditionA];
            lineup.extend(self.llama.iter().flat_map(|_| [Floor, LlamaServer]));
            lineup.extend(self.ollama.iter().map(|_| Ollama));
        }
        lineup.sort_by_key(|&contender| contender != Kriterion);
        for &contender in &lineup {
            fs_err::metadata(self.program(contender)?)?;
        }
        Ok(lineup)
    }

    fn program(&self, contender: Contender) -> Result<PathBuf> {
        let llama = || self.llama.as_ref().with_context(|| format!("{contender} needs --llama"));
        Ok(match contender {
            Contender::Kriterion | Contender::ConditionA | Contender::KernelsOff => self.kriterion.clone(),
            Contender::Floor => llama()?.join("llama-batched-bench"),
            Contender::LlamaServer => llama()?.join("llama-server"),
            Contender::Ollama => self.ollama.clone().context("ollama needs --ollama")?,
        })
    }
}

impl Race {
    fn run(&self, contender: Contender, results: &Results) -> Result<Lap> {
        match contender {
            Contender::Kriterion | Contender::ConditionA | Contender::KernelsOff => embedded::run(self, contender),
            Contender::Floor => floor::price(self, &results.waves()?),
            Contender::LlamaServer => llama::run(self, &results.waves()?),
            Contender::Ollama => ollama::run(self, &results.waves()?),
        }
    }

    fn log(&self, name: impl std::fmt::Display) -> PathBuf {
        self.args.out.join(format!("{name}.log"))
    }
}
