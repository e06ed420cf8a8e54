//! The model flags that `run`, `revisit` and `doctor` share.

use super::progress;
use crate::terminal;
use kriterion_engine::driver::Pool;
use kriterion_lab::judge::Asker;
use kriterion_service::models::{self, ModelChoice, canonical_spec};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// embedded:NAME, ollama:NAME, openai:NAME or anthropic:NAME [default: embedded:qwen3-4b]
    #[arg(long, value_name = "SPEC", value_parser = spec)]
    pub model: Option<String>,
    /// One seat's own model (condition D)
    #[arg(long, value_name = "SEAT=SPEC", value_parser = seat_model)]
    pub seat_model: Vec<(String, String)>,
    /// The model's server; for openai: it ends in /v1
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// From 0 to 2 [default: the back end's]
    #[arg(long, value_name = "T")]
    pub temperature: Option<f64>,
    /// The most calls under way at once
    #[arg(long, value_name = "N")]
    pub concurrency: Option<usize>,
    /// The limit on one call to a server
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// How often a passing fault is retried
    #[arg(long, value_name = "N")]
    pub retries: Option<u32>,
    /// The model's context window
    #[arg(long, value_name = "TOKENS")]
    pub window: Option<u64>,
    /// What a served model may write for thinking, on top of each reply [default: up to 8192]
    #[arg(long, value_name = "TOKENS")]
    pub thinking_tokens: Option<u64>,
    /// CPU threads for an embedded model
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Stop before the run could cost more than this; needs a price in kriterion.toml
    #[arg(long, value_name = "USD")]
    pub budget: Option<f64>,
    /// Stop before the run could use more tokens than this
    #[arg(long, value_name = "TOKENS")]
    pub token_budget: Option<u64>,
}

/// The flags with their defaults filled in. What its models say of themselves goes to the terminal.
pub struct Models(models::Models);

impl ModelArgs {
    pub fn resolve(&self) -> anyhow::Result<Models> {
        Ok(Models(self.choice().resolve()?))
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice {
            settings_folder: Default::default(),
            model: self.model.clone(),
            seat_models: self.seat_model.iter().cloned().collect(),
            base_url: self.base_url.clone(),
            temperature: self.temperature,
            concurrency: self.concurrency,
            timeout: self.timeout,
            retries: self.retries,
            window: self.window,
            thinking_tokens: self.thinking_tokens,
            threads: self.threads,
            budget: self.budget,
            token_budget: self.token_budget,
        }
    }
}

impl std::ops::Deref for Models {
    type Target = models::Models;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Models {
    pub fn pool(&self) -> Pool<'static> {
        self.0.pool(progress::notices())
    }

    /// Lends the means to ask these models about stored runs.
    pub fn asking<T>(&self, work: impl FnOnce(&mut Asker<'_, '_>) -> T) -> T {
        let _busy = terminal::Busy::with("asking the model");
        work(&mut Asker {
            pool: &mut self.pool(),
            prices: &self.prices,
            budget: self.budget,
            cancel: &super::interruptible(),
            temperature: self.temperature,
            made: Vec::new(),
            progress: &mut |model, done, of| terminal::note(format_args!("{model}: {done} of {of} answered")),
        })
    }
}

pub(super) fn spec(text: &str) -> Result<String, String> {
    canonical_spec(text).map_err(|error| error.to_string())
}

fn seat_model(text: &str) -> Result<(String, String), String> {
    let (seat, model) = text.split_once('=').ok_or("write SEAT=SPEC, such as ciso=ollama:qwen3:8b")?;
    Ok((seat.trim().into(), spec(model)?))
}
