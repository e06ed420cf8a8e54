//! `kriterion.toml`: defaults for the model flags, prices, and the organisation's look.

use crate::paper::organisation;
use crate::{Error, ErrorKind, Result};
use kriterion_engine::case_folder::read_text;
use kriterion_engine::driver::Prices;
use kriterion_engine::protocol::Recipe;
use kriterion_models::{Backend, Spec};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: Option<String>,
    /// The server of `model`.
    pub base_url: Option<String>,
    /// By back end, for runs that mix them.
    pub base_urls: BaseUrls,
    /// Used under condition D.
    pub seat_models: BTreeMap<String, String>,
    pub recipe: Option<Recipe>,
    pub temperature: Option<f64>,
    pub concurrency: Option<usize>,
    pub timeout: Option<f64>,
    pub retries: Option<u32>,
    pub window: Option<u64>,
    pub thinking_tokens: Option<u64>,
    pub threads: Option<usize>,
    pub budget: Option<f64>,
    pub token_budget: Option<u64>,
    pub prices: Prices,
    pub organisation: organisation::Settings,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BaseUrls {
    pub ollama: Option<String>,
    pub openai: Option<String>,
    pub anthropic: Option<String>,
}

impl Config {
    /// The file that `KRITERION_CONFIG` names, or else `kriterion.toml` in `folder` or in the working folder.
    pub fn find(folder: &Path) -> Option<PathBuf> {
        let named = std::env::var_os("KRITERION_CONFIG").map(PathBuf::from);
        named.or([folder.join("kriterion.toml"), "kriterion.toml".into()].into_iter().find(|path| path.exists()))
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let Some(path) = Self::find(folder) else { return Ok(Self::default()) };
        let text = read_text(&path)?;
        // The parser's own report quotes the line, which might hold a key.
        let config: Self = toml::from_str(&text).map_err(|error| {
            let line =
                error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().matches('\n').count() + 1;
            let hint = "docs/runs.md lists the settings; keys belong in the provider's environment variable";
            Error::new(ErrorKind::Invalid, format!("{}:{line}: {}", path.display(), error.message()), hint)
        })?;
        for (spec, price) in &config.prices.0 {
            let rates = [Some(price.input), Some(price.output), price.cache_read, price.cache_write];
            if !rates.into_iter().flatten().all(|rate| rate.is_finite() && rate >= 0.0) {
                let message = format!("{}: a price of {spec} is negative or not a number", path.display());
                return Err(Error::new(ErrorKind::Invalid, message, "give US dollars for a million tokens"));
            }
        }
        Ok(config)
    }
}

impl BaseUrls {
    pub fn of(&self, backend: Backend) -> Option<String> {
        self.clone().place(backend)?.take()
    }

    /// Gives the URL to the first of these models that has a server.
    pub fn give<'a>(&mut self, specs: impl Iterator<Item = &'a String>, url: Option<String>) {
        let mut backends = specs.filter_map(|spec| Some(spec.parse::<Spec>().ok()?.backend()));
        let served = backends.find(|backend| *backend != Backend::Embedded);
        if let Some(place) = served.and_then(|backend| self.place(backend)) {
            *place = url.or(place.take());
        }
    }

    fn place(&mut self, backend: Backend) -> Option<&mut Option<String>> {
        match backend {
            Backend::Embedded => None,
            Backend::Ollama => Some(&mut self.ollama),
            Backend::OpenAi => Some(&mut self.openai),
            Backend::Anthropic => Some(&mut self.anthropic),
        }
    }
}
