//! Which models answer, and how they are reached. A choice beats the environment, which beats `kriterion.toml`.

pub(crate) mod config;

use crate::{AtField, Error, Result};
use config::{BaseUrls, Config};
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::driver::{Budget, Pool, Prices};
use kriterion_engine::protocol::Recipe;
use kriterion_engine::qualification::Register;
use kriterion_models::{DEFAULT_MODEL, Fault, Model, Notice, Notify, Settings, Spec};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

const LONGEST_TIMEOUT_SECONDS: f64 = 86_400.0;
const MOST_THINKING_TOKENS: u64 = 1_000_000;

/// What a person said about models. All of it may be left out.
#[derive(Clone, Debug, Default)]
pub struct ModelChoice {
    /// A `kriterion.toml` in this folder takes the place of the working folder's.
    pub settings_folder: PathBuf,
    pub model: Option<String>,
    pub seat_models: BTreeMap<String, String>,
    pub base_url: Option<String>,
    pub temperature: Option<f64>,
    pub concurrency: Option<usize>,
    /// In seconds.
    pub timeout: Option<f64>,
    pub retries: Option<u32>,
    pub window: Option<u64>,
    pub thinking_tokens: Option<u64>,
    pub threads: Option<usize>,
    /// In US dollars.
    pub budget: Option<f64>,
    pub token_budget: Option<u64>,
}

/// A choice with its defaults filled in.
#[derive(Clone)]
pub struct Models {
    pub model: String,
    /// Used under condition D.
    pub seat_models: BTreeMap<String, String>,
    pub temperature: Option<f64>,
    /// For a run that names none. `None` leaves it to the model.
    pub recipe: Option<Recipe>,
    pub prices: Prices,
    pub budget: Budget,
    settings: Settings,
    base_urls: BaseUrls,
    /// A server for every model, which is sent no key.
    untrusted_address: Option<String>,
}

impl ModelChoice {
    pub fn resolve(&self) -> Result<Models> {
        let config = Config::load(&self.settings_folder)?;
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let named = self.model.clone().or(variable("KRITERION_MODEL")).or(config.model.clone());
        let model = canonical_spec(named.as_deref().unwrap_or(DEFAULT_MODEL))?;
        let mut seat_models = BTreeMap::new();
        for (seat, spec) in config.seat_models.iter().chain(&self.seat_models) {
            seat_models.insert(seat.clone(), canonical_spec(spec).at_field("seat_models")?);
        }
        // A URL belongs to one back end, so that no provider's key is ever sent to another's server.
        let mut base_urls = config.base_urls;
        base_urls.give(config.model.iter().chain([&model]), config.base_url);
        base_urls.give(
            [&model].into_iter().chain(seat_models.values()),
            self.base_url.clone().or(variable("KRITERION_BASE_URL")),
        );

        let timeout = self.timeout.or(config.timeout);
        if timeout.is_some_and(|seconds| !(seconds > 0.0 && seconds <= LONGEST_TIMEOUT_SECONDS)) {
            let hint = "give a number of seconds above 0, up to a day";
            return Err(Error::invalid("timeout", "the timeout is out of range", hint));
        }
        let budget = Budget { usd: self.budget.or(config.budget), tokens: self.token_budget.or(config.token_budget) };
        if budget.usd.is_some_and(|usd| !(usd.is_finite() && usd >= 0.0)) {
            let hint = "give an amount in US dollars";
            return Err(Error::invalid("budget", "the budget is negative or not a number", hint));
        }
        let thinking_tokens = self.thinking_tokens.or(config.thinking_tokens);
        if thinking_tokens.is_some_and(|tokens| tokens > MOST_THINKING_TOKENS) {
            let hint = "give a number of tokens up to a million, such as 25000";
            return Err(Error::invalid("thinking_tokens", "the room for thinking is out of range", hint));
        }
        let settings = Settings {
            concurrency: self.concurrency.or(config.concurrency),
            timeout: timeout.map(Duration::from_secs_f64),
            retries: self.retries.or(config.retries),
            window: self.window.or(config.window),
            thinking_tokens,
            threads: self.threads.or(config.threads),
            ..Settings::default()
        };
        let recipe = variable("KRITERION_RECIPE").map(|name| parse_word(&name)).transpose();
        let recipe = recipe.map_err(|why| Error::invalid("recipe", why, "correct KRITERION_RECIPE"))?.or(config.recipe);
        let (temperature, prices) = (self.temperature.or(config.temperature), config.prices);
        Ok(Models {
            model,
            seat_models,
            temperature,
            recipe,
            prices,
            budget,
            settings,
            base_urls,
            untrusted_address: None,
        })
    }
}

impl Models {
    /// For a run that asks no model. No settings are read, so none can stand in its way.
    pub fn none() -> Self {
        Self {
            model: String::new(),
            seat_models: BTreeMap::new(),
            temperature: None,
            recipe: None,
            prices: Prices::default(),
            budget: Budget::default(),
            settings: Settings::default(),
            base_urls: BaseUrls::default(),
            untrusted_address: None,
        }
    }

    /// The same settings with another model. Each back end keeps its own server.
    pub fn with_model(mut self, spec: &Spec) -> Self {
        self.model = spec.to_string();
        self
    }

    /// Sends every call to this server, with no key. It is for an address that was typed in a browser.
    pub fn at_untrusted_address(self, address: Option<String>) -> Self {
        Self { untrusted_address: address, ..self }
    }

    /// Opens each model on its first use, and says so before the first call to each host that is not this machine.
    pub fn pool(&self, notify: Notify) -> Pool<'static> {
        let (models, mut told) = (self.clone(), BTreeSet::new());
        let open = move |text: &str| {
            let spec: Spec = text.parse()?;
            if let Some(host) = models.remote_host(&spec).filter(|host| told.insert(host.clone())) {
                notify(Notice::Message(format!("note: the text of the case and its evidence will be sent to {host}")));
            }
            models.open(&spec, notify.clone())
        };
        Pool::new(open).with_register(register())
    }

    pub fn open(&self, spec: &Spec, notify: Notify) -> Result<Box<dyn Model>, Fault> {
        match self.untrusted_address {
            Some(_) => kriterion_models::open_without_keys(spec, &self.settings(spec), notify),
            None => kriterion_models::open(spec, &self.settings(spec), notify),
        }
    }

    /// In tokens, if a person stated it.
    pub fn window(&self) -> Option<u64> {
        self.settings.window
    }

    /// Whether the text is known to stay on this machine.
    pub fn stays_here(&self, spec: &Spec) -> bool {
        kriterion_models::stays_here(spec, &self.settings(spec))
    }

    /// The other machine that the text is known to go to.
    pub fn remote_host(&self, spec: &Spec) -> Option<String> {
        kriterion_models::remote_host(spec, &self.settings(spec))
    }

    fn settings(&self, spec: &Spec) -> Settings {
        let base_url = self.untrusted_address.clone().or_else(|| self.base_urls.of(spec.backend()));
        Settings { base_url, ..self.settings.clone() }
    }
}

/// A model's spec, written as a manifest holds it.
pub fn canonical_spec(text: &str) -> Result<String> {
    text.parse::<Spec>().map(|spec| spec.to_string()).at_field("model")
}

/// Where `doctor --qualify` keeps its results. `None` for a user with no home.
pub fn register() -> Option<Register> {
    let chosen = std::env::var_os("KRITERION_CACHE").filter(|path| !path.is_empty()).map(Into::into);
    Some(Register(chosen.or_else(|| Some(dirs::cache_dir()?.join("kriterion")))?.join("qualifications")))
}
