//! Which models a person may choose, and where each would send the case.

use crate::form::{Choice, Field, Form};
use crate::page_request::PageRequest;
use kriterion_engine::{Error, Result};
use kriterion_models::{Backend, Fault, Model, Notify, Spec};
use kriterion_service::models;
use regex::Regex;
use std::sync::LazyLock;

const OTHER: &str = "other";

/// What the configuration and the flags say about models.
#[derive(Clone)]
pub struct Models {
    /// The first is the default.
    pub(crate) offered: Vec<Spec>,
    pub(crate) configured: models::Models,
    /// People who share a server must not aim it at a host, or spend its keys on a model, of their own choosing.
    is_shared: bool,
}

/// How one job reaches its models.
#[derive(Clone)]
pub(crate) struct Route {
    pub models: models::Models,
    /// A server that was typed in the browser. It is sent no key.
    address: Option<String>,
    /// The machine that the workbench runs on, as its user would say it.
    here: &'static str,
}

impl Models {
    pub fn new(offered: Vec<Spec>, configured: models::Models) -> Self {
        Self { offered, configured, is_shared: false }
    }

    pub(crate) fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    /// Adds the fields that choose a model.
    pub(crate) fn ask(&self, form: Form, page_request: &PageRequest) -> Form {
        let route = self.route(None);
        let choice = |spec: &Spec| Choice::new(spec.to_string(), title(spec)).hint(route.describe(spec));
        let mut choices: Vec<Choice> = self.offered.iter().map(choice).collect();
        let default = choices[0].value.clone();
        if self.is_shared {
            return form.fields([Field::radios("model", "Model", choices).value(default)]);
        }
        choices.push(Choice::new(OTHER, "Another model").hint("Name it under “Another model”, below."));
        let name = Field::text("other", "Model's name").optional();
        let name = name.hint("Such as ollama:qwen3:8b, or openai: or anthropic: and a name.");
        let other = [name].into_iter().chain(self.address_field());
        let typed = self.route(Some(page_request.get("address")));
        let host = page_request.get("other").parse().ok().and_then(|spec| typed.host(&spec));
        let form = form.fields([Field::radios("model", "Model", choices).value(default)]).fold("Another model", other);
        form.fields(consent_field(host.filter(|_| page_request.get("model") == OTHER)))
    }

    /// `None` when the form now says what is missing.
    pub(crate) fn chosen(&self, form: &mut Form) -> Option<(Spec, Route)> {
        let choice = form.optional("model")?;
        if let Some(spec) = self.offered.iter().find(|spec| spec.to_string() == choice) {
            if form.optional("other").or(form.optional("address")).is_some() {
                let hint = "choose `Another model` here, or clear its name and address";
                form.refuse("model", &Error::new("another model is filled in below, but not chosen", hint));
            }
            return Some((spec.clone(), self.route(None)));
        }
        if self.is_shared {
            form.refuse("model", &Error::new("that model is not offered here", "choose one from the list"));
            return None;
        }
        let spec = form.text("other").parse().map_err(Error::from).and_then(|spec| self.permit(spec));
        let spec = spec.map_err(|error| form.refuse("other", &error)).ok()?;
        let route = self.route(form.optional("address").as_deref());
        route.check(&spec, form);
        Some((spec, route))
    }

    pub(crate) fn route(&self, address: Option<&str>) -> Route {
        let address = address.map(str::trim).filter(|text| !text.is_empty() && !self.is_shared).map(String::from);
        let here = if self.is_shared { "the workbench's server" } else { "this computer" };
        Route { models: self.configured.clone().at_untrusted_address(address.clone()), address, here }
    }

    pub(crate) fn address_field(&self) -> Option<Field> {
        let hint = "Leave it empty for the usual server. No key is ever sent to an address typed here.";
        (!self.is_shared).then(|| Field::text("address", "Server's address").optional().hint(hint))
    }

    /// An embedded model's name can be a path, so only those on offer are opened.
    pub(crate) fn permit(&self, spec: Spec) -> Result<Spec> {
        let has_a_seat = self.configured.seat_models.values().any(|seat_model| *seat_model == spec.to_string());
        if self.offered.contains(&spec) || (spec.backend() != Backend::Embedded && (has_a_seat || !self.is_shared)) {
            return Ok(spec);
        }
        let hint = "set it as the model in kriterion.toml, and start the workbench again";
        let kind = if self.is_shared { "models" } else { "built-in models" };
        Err(Error::new(format!("`{spec}` is not one of this workbench's {kind}"), hint))
    }
}

impl Route {
    pub fn open(&self, spec: &Spec, notify: Notify) -> Result<Box<dyn Model>, Fault> {
        self.models.open(spec, notify)
    }

    /// The other machine that the text is known to go to.
    pub fn host(&self, spec: &Spec) -> Option<String> {
        self.models.remote_host(spec)
    }

    pub fn describe(&self, spec: &Spec) -> String {
        match (self.host(spec), spec.backend()) {
            (Some(host), _) => format!("The text that it reads will be sent to {host}."),
            (None, Backend::Embedded) => {
                format!("Runs on {}, so your text stays here. Downloaded on first use.", self.here)
            }
            (None, _) if self.models.stays_here(spec) => format!("Served on {}, so your text stays here.", self.here),
            (None, _) => format!("Sent to a server on {}, which has not said whether it passes text on.", self.here),
        }
    }

    /// Refuses a malformed address, and a remote host that the person has not agreed to.
    pub fn check(&self, spec: &Spec, form: &mut Form) {
        if self.address.as_ref().is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://")) {
            form.refuse("address", &Error::new("that is not a web address", "write it like http://127.0.0.1:8080/v1"));
        } else if let Some(host) = self.host(spec).filter(|host| !form.values("consent").contains(host)) {
            let message = format!("the text that this model reads will leave {}, for {host}", self.here);
            form.refuse("consent", &Error::new(message, "tick the box if that is allowed"));
        }
    }
}

/// A hint about a model's flags, reworded for someone who can change only `kriterion.toml`.
pub(crate) fn as_settings(hint: &str) -> String {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`?--(concurrency|retries|thinking-tokens|timeout|token-budget|window)\b(?: (\d+))?`?")
            .expect("valid")
    });
    let reworded = FLAG.replace_all(hint, |flag: &regex::Captures| {
        let value = flag.get(2).map(|value| format!(" = {}", value.as_str())).unwrap_or_default();
        format!("`{}{value}`", flag[1].replace('-', "_"))
    });
    if reworded == hint {
        return hint.into();
    }
    format!("{reworded}. Settings go in the workspace's kriterion.toml, which is read when the workbench starts")
}

pub(crate) fn consent_field(hosts: impl IntoIterator<Item = String>) -> Option<Field> {
    let choices = hosts.into_iter().map(|host| Choice::new(&host, format!("Send the text to {host}"))).collect();
    Some(Field::ticks("consent", "", choices)).filter(|field| !field.has_nothing_to_tick())
}

fn title(spec: &Spec) -> String {
    match spec.backend() {
        Backend::Embedded if spec.name().starts_with("smollm2") => {
            format!("{} (built in; quick, but too small to give sound advice)", spec.name())
        }
        Backend::Embedded => format!("{} (built in)", spec.name()),
        _ => spec.to_string(),
    }
}
