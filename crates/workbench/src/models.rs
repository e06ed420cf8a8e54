//! Which models a person may choose, and where each would send the case.

use crate::form::{Choice, Field, Form};
use crate::page_request::PageRequest;
use kriterion_engine::{Error, Result};
use kriterion_models::{Backend, Fault, Model, Notify, Spec};
use kriterion_service::models;

const OTHER: &str = "other";

/// What the configuration and the flags say about models.
#[derive(Clone)]
pub struct Models {
    /// The first is the default.
    pub offered: Vec<Spec>,
    pub configured: models::Models,
}

/// How one job reaches its models.
#[derive(Clone)]
pub(crate) struct Route {
    pub models: models::Models,
    /// A server that was typed in the browser. It is sent no key.
    address: Option<String>,
}

impl Models {
    /// Adds the fields that choose a model.
    pub(crate) fn ask(&self, form: Form, page_request: &PageRequest) -> Form {
        let route = self.route(None);
        let choice = |spec: &Spec| Choice::new(spec.to_string(), title(spec)).hint(route.describe(spec));
        let mut choices: Vec<Choice> = self.offered.iter().map(choice).collect();
        choices.push(Choice::new(OTHER, "Another model").hint("Name it under “Another model”, below."));
        let default = choices[0].value.clone();
        let name = Field::text("other", "Model's name").optional();
        let other = [name.hint("Such as ollama:qwen3:8b, or openai: or anthropic: and a name."), address_field()];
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
        let spec = form.text("other").parse().map_err(Error::from).and_then(|spec| self.permit(spec));
        let spec = spec.map_err(|error| form.refuse("other", &error)).ok()?;
        let route = self.route(form.optional("address").as_deref());
        route.check(&spec, form);
        Some((spec, route))
    }

    pub(crate) fn route(&self, address: Option<&str>) -> Route {
        let address = address.map(str::trim).filter(|text| !text.is_empty()).map(String::from);
        Route { models: self.configured.clone().at_untrusted_address(address.clone()), address }
    }

    /// An embedded model's name can be a path, so only those on offer are opened.
    pub(crate) fn permit(&self, spec: Spec) -> Result<Spec> {
        if spec.backend() != Backend::Embedded || self.offered.contains(&spec) {
            return Ok(spec);
        }
        let hint = "set it as the model in kriterion.toml, and start the workbench again";
        Err(Error::new(format!("`{spec}` is not one of this workbench's built-in models"), hint))
    }
}

impl Route {
    pub fn open(&self, spec: &Spec, notify: Notify) -> Result<Box<dyn Model>, Fault> {
        self.models.open(spec, notify)
    }

    /// `None` when the text stays on this machine.
    pub fn host(&self, spec: &Spec) -> Option<String> {
        self.models.remote_host(spec)
    }

    pub fn describe(&self, spec: &Spec) -> String {
        match (self.host(spec), spec.backend()) {
            (Some(host), _) => format!("The text that it reads will be sent to {host}."),
            (None, Backend::Embedded) => {
                "Runs on this computer, so your text stays here. Downloaded on first use.".into()
            }
            (None, _) => "Served on this computer, so your text stays here.".into(),
        }
    }

    /// Refuses a malformed address, and a remote host that the person has not agreed to.
    pub fn check(&self, spec: &Spec, form: &mut Form) {
        if self.address.as_ref().is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://")) {
            form.refuse("address", &Error::new("that is not a web address", "write it like http://127.0.0.1:8080/v1"));
        } else if let Some(host) = self.host(spec).filter(|host| !form.values("consent").contains(host)) {
            let message = format!("the text that this model reads will leave this computer, for {host}");
            form.refuse("consent", &Error::new(message, "tick the box if that is allowed"));
        }
    }
}

pub(crate) fn address_field() -> Field {
    let hint = "Leave it empty for the usual server. No key is ever sent to an address typed here.";
    Field::text("address", "Server's address").optional().hint(hint)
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
