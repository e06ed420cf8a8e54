//! A form that keeps what was typed, and says beside each field what is wrong with it.

use crate::page::{Link, sentences};
use crate::page_request::PageRequest;
use kriterion_engine::{Error, Result};
use kriterion_service::ErrorKind;
use kriterion_web::wording::{capital, word};
use serde::Serialize;
use strum::VariantArray;

#[derive(Default, Serialize)]
pub struct Form {
    action: String,
    /// True when sending it changes nothing, so that it is sent as a query, and as it is typed.
    explores: bool,
    groups: Vec<Group>,
    hidden: Vec<(String, String)>,
    /// Each button's label, and the `intent` that it sends. The first is the one that Enter presses.
    buttons: Vec<(String, &'static str)>,
    /// True when no button should draw the eye.
    quiet: bool,
    back: Option<Link>,
    /// What is wrong with no one field.
    problems: Vec<String>,
    stale: bool,
    /// True when nothing is wrong, but a question must be answered first.
    asks: bool,
    /// Fields that are shown only once their question has been raised.
    #[serde(skip)]
    follow_ups: Vec<Field>,
}

#[derive(Default, Serialize)]
struct Group {
    title: String,
    /// Words from elsewhere that the fields are about.
    quote: String,
    folded: bool,
    fields: Vec<Field>,
}

#[derive(Clone, Serialize)]
pub struct Field {
    pub name: String,
    pub label: String,
    pub values: Vec<String>,
    hint: String,
    control: Control,
    choices: Vec<Choice>,
    required: bool,
    /// Whether its label says that it may be left empty.
    says_optional: bool,
    /// Narrow fields share a line.
    narrow: bool,
    error: Option<String>,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Control {
    Text,
    Long,
    /// The text of a file, in which every space counts.
    Source,
    Select,
    Radio,
    Checkbox,
    File {
        accept: &'static str,
    },
    /// A text field with a slider, which writes its position between `prefix` and `suffix`.
    Slider {
        low: f64,
        high: f64,
        step: f64,
        at: f64,
        prefix: String,
        suffix: &'static str,
    },
}

#[derive(Clone, Serialize)]
pub struct Choice {
    pub value: String,
    label: String,
    hint: String,
}

impl Form {
    pub fn new(action: impl Into<String>, button: impl Into<String>) -> Self {
        Self { action: action.into(), buttons: vec![(button.into(), "")], ..Self::default() }
    }

    pub fn exploring(self) -> Self {
        Self { explores: true, ..self }
    }

    pub fn action(&self) -> &str {
        &self.action
    }

    pub fn explores(&self) -> bool {
        self.explores
    }

    pub fn main_button(&self) -> &str {
        &self.buttons[0].0
    }

    /// Of an exploring form, keeps the one button that changes nothing.
    pub fn without_saving(mut self) -> Self {
        self.buttons.retain(|(_, intent)| intent.is_empty());
        self
    }

    pub fn fields(self, fields: impl IntoIterator<Item = Field>) -> Self {
        self.group("", "", fields)
    }

    pub fn group(mut self, title: &str, quote: &str, fields: impl IntoIterator<Item = Field>) -> Self {
        let (title, quote, fields) = (title.into(), quote.into(), Vec::from_iter(fields));
        self.groups.extend((!fields.is_empty()).then_some(Group { title, quote, folded: false, fields }));
        self
    }

    /// Fields that most people leave alone. They open when one has an error.
    pub fn fold(mut self, title: &str, fields: impl IntoIterator<Item = Field>) -> Self {
        let group = Group { title: title.into(), folded: true, fields: Vec::from_iter(fields), ..Group::default() };
        self.groups.extend((!group.fields.is_empty()).then_some(group));
        self
    }

    pub fn hide(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.hidden.push((name.into(), value.into()));
        self
    }

    pub fn button(mut self, label: impl Into<String>, intent: &'static str) -> Self {
        self.buttons.push((label.into(), intent));
        self
    }

    pub fn lead(mut self, label: impl Into<String>, intent: &'static str) -> Self {
        self.buttons.insert(0, (label.into(), intent));
        self
    }

    pub fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    pub fn back(self, href: impl Into<String>) -> Self {
        Self { back: Some(Link::new("Cancel", href)), ..self }
    }

    /// Takes the values that were posted, if any were, and notes each required field that is empty.
    pub fn filled(mut self, page_request: &PageRequest) -> Self {
        for field in self.fields_mut().filter(|_| page_request.posted) {
            let typed = page_request.all(&field.name).filter(|value| !value.trim().is_empty());
            let keeps_space = matches!(field.control, Control::Source);
            field.values = typed.map(|value| if keeps_space { value } else { value.trim() }.into()).collect();
            field.error = match field.control {
                Control::File { .. } => page_request.file.is_none().then(|| "Choose a file.".into()),
                _ if !field.required || !field.values.is_empty() => None,
                Control::Select | Control::Radio => Some("Choose one.".into()),
                _ => Some("Fill this in.".into()),
            };
        }
        self
    }

    pub fn values(&self, name: &str) -> &[String] {
        self.field(name).map_or(&[], |field| &field.values)
    }

    pub fn text(&self, name: &str) -> String {
        self.optional(name).unwrap_or_default()
    }

    pub fn optional(&self, name: &str) -> Option<String> {
        self.values(name).last().cloned()
    }

    /// A field that takes one entry on each line.
    pub fn lines(&self, name: &str) -> Vec<String> {
        self.text(name).lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
    }

    /// `None` when the field is empty, or cannot be read and now says so.
    pub fn read<T>(&mut self, name: &str, read: impl FnOnce(&str) -> Result<T>) -> Option<T> {
        read(&self.optional(name)?).map_err(|error| self.refuse(name, &error)).ok()
    }

    pub fn word<T: std::str::FromStr>(&mut self, name: &str) -> Option<T> {
        self.read(name, |text| text.parse().map_err(|_| Error::new("that is not in the list", "choose one")))
    }

    /// Puts the error beside a field, or at the top if there is no such field.
    pub fn refuse(&mut self, name: &str, error: &Error) {
        let text = sentences(error);
        match self.groups.iter_mut().flat_map(|group| &mut group.fields).find(|field| field.name == name) {
            Some(field) => field.error = field.error.take().or(Some(text)),
            None => self.problems.push(text),
        }
    }

    /// Puts the service's error beside the field that it names.
    pub fn refuse_for(&mut self, error: kriterion_service::Error) {
        self.refuse_renamed(error, []);
    }

    /// The same, where the form has names of its own. Each pair is the service's name, and then the form's.
    pub fn refuse_renamed(
        &mut self,
        error: kriterion_service::Error,
        names: impl IntoIterator<Item = (String, String)>,
    ) {
        let field = error.field.clone().unwrap_or_default();
        let own = names.into_iter().find(|(theirs, _)| *theirs == field).map_or(field, |(_, own)| own);
        self.refuse(&own, &error.into());
    }

    /// Shows why the service refused: beside the field that it names, as a question, or as a conflict.
    pub fn reject(&mut self, error: &kriterion_service::Error) {
        let name = error.field.as_deref().unwrap_or_default();
        self.asks = error.kind == ErrorKind::NeedsAnswer && (self.asks || self.is_sound());
        self.stale |= error.kind == ErrorKind::Conflict;
        self.raise(|field| field.name == name);
        self.refuse(name, &error.clone().into());
    }

    /// Keeps fields for questions that the service may raise. One that has been answered stays on the form.
    pub fn may_ask(&mut self, mut fields: Vec<Field>, page_request: &PageRequest) {
        for field in fields.iter_mut().filter(|_| page_request.posted) {
            field.values = Vec::from_iter(
                Some(page_request.get(&field.name).trim().into()).filter(|text: &String| !text.is_empty()),
            );
        }
        self.follow_ups = fields;
        self.raise(|field| !field.values.is_empty());
    }

    fn raise(&mut self, is_raised: impl Fn(&Field) -> bool) {
        let fields: Vec<Field> = self.follow_ups.extract_if(.., |field| is_raised(field)).collect();
        if !fields.is_empty() {
            self.groups.insert(0, Group { fields, ..Group::default() });
        }
    }

    pub fn is_sound(&self) -> bool {
        let mut fields = self.groups.iter().flat_map(|group| &group.fields);
        !self.stale && self.problems.is_empty() && fields.all(|field| field.error.is_none())
    }

    /// Says that the case changed after the form was opened.
    pub fn outdate(&mut self) {
        self.stale = true;
    }

    pub fn is_stale(&self) -> bool {
        self.stale
    }

    pub fn errors_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let fields = self.groups.iter_mut().flat_map(|group| &mut group.fields);
        self.problems.iter_mut().chain(fields.filter_map(|field| field.error.as_mut()))
    }

    pub fn forget_errors(&mut self) {
        self.fields_mut().for_each(|field| field.error = None);
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.groups.iter().flat_map(|group| &group.fields).find(|field| field.name == name)
    }

    fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.groups.iter_mut().flat_map(|group| &mut group.fields)
    }
}

impl Field {
    pub fn new(control: Control, name: impl Into<String>, label: impl Into<String>) -> Self {
        let (name, label, hint, values, choices) = (name.into(), label.into(), String::new(), Vec::new(), Vec::new());
        Self {
            name,
            label,
            values,
            hint,
            control,
            choices,
            required: true,
            says_optional: false,
            narrow: false,
            error: None,
        }
    }

    pub fn text(name: impl Into<String>, label: impl Into<String>) -> Self {
        Self::new(Control::Text, name, label)
    }

    pub fn long(name: impl Into<String>, label: impl Into<String>) -> Self {
        Self::new(Control::Long, name, label)
    }

    pub fn select(name: impl Into<String>, label: impl Into<String>, choices: Vec<Choice>) -> Self {
        Self { choices, ..Self::new(Control::Select, name, label) }
    }

    pub fn radios(name: &str, label: &str, choices: Vec<Choice>) -> Self {
        Self { choices, ..Self::new(Control::Radio, name, label) }
    }

    pub fn ticks(name: &str, label: &str, choices: Vec<Choice>) -> Self {
        Self { choices, required: false, ..Self::new(Control::Checkbox, name, label) }
    }

    /// One box, whose value is `yes`.
    pub fn tick(name: &str, label: &str, ticked: bool) -> Self {
        Self::ticks(name, "", vec![Choice::new("yes", label)]).values(ticked.then(|| "yes".into()))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        match self.choices.first_mut().filter(|_| self.label.is_empty()) {
            Some(lone) => lone.hint = hint.into(),
            None => self.hint = hint.into(),
        }
        self
    }

    pub fn optional(self) -> Self {
        Self { required: false, says_optional: true, ..self }
    }

    /// One of several fields, of which some must be filled in.
    pub fn one_of_several(self) -> Self {
        Self { required: false, ..self }
    }

    pub fn narrow(self) -> Self {
        Self { narrow: true, ..self }
    }

    pub fn value(self, value: impl Into<String>) -> Self {
        self.values([value.into()])
    }

    /// Takes a stored value as the service shows it: several ticks are one on each line.
    pub fn showing(self, text: &str) -> Self {
        match self.control {
            Control::Checkbox => self.values(text.lines().map(Into::into)),
            _ => self.values((!text.is_empty()).then(|| text.into())),
        }
    }

    /// A value that is not among the choices joins them, so that it is neither hidden nor lost.
    pub fn values(mut self, values: impl IntoIterator<Item = String>) -> Self {
        let has_choices = matches!(self.control, Control::Select | Control::Radio | Control::Checkbox);
        self.values = values.into_iter().collect();
        for value in self.values.iter_mut().filter(|_| has_choices) {
            let same = |choice: &&Choice| choice.value.eq_ignore_ascii_case(&value.replace([' ', '-'], "_"));
            let exact = self.choices.iter().find(|choice| choice.value == *value);
            match exact.or(self.choices.iter().find(same)) {
                Some(choice) => value.clone_from(&choice.value),
                None => self.choices.push(Choice::new(&*value, &*value)),
            }
        }
        self
    }

    /// A lone box has its label on its choice.
    pub fn title(&self) -> &str {
        self.choices.first().filter(|_| self.label.is_empty()).map_or(&self.label, |choice| &choice.label)
    }

    pub fn has_nothing_to_tick(&self) -> bool {
        matches!(self.control, Control::Checkbox) && self.choices.is_empty()
    }
}

impl Choice {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into(), hint: String::new() }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Every word of a vocabulary, each with its meaning.
    pub fn words<T: VariantArray + ToString + Copy>(meaning: impl Fn(T) -> &'static str) -> Vec<Self> {
        T::VARIANTS.iter().map(|each| Self::new(each.to_string(), word(*each)).hint(capital(meaning(*each)))).collect()
    }
}
