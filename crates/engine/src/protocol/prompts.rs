//! The prompt templates, and the fence around whatever is put into them.

use super::{audit, guided};
use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

/// The path and text of each named template in one folder of `prompts`.
macro_rules! templates {
    ($folder:literal: $($name:literal),+) => {
        &[$((
            concat!($folder, "/", $name),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $folder, "/", $name, ".txt")),
        )),+]
    };
}
pub(super) use templates;

/// These stand apart from their recipes' lists, since only a case with words of the sponsor's uses them.
const SPONSOR: [&[(&str, &str)]; 2] = [templates!("audit": "sponsor"), templates!("guided": "sponsor")];

const ALL: [&[(&str, &str)]; 5] = [audit::TEMPLATES, guided::TEMPLATES, guided::SUPERSEDED, SPONSOR[0], SPONSOR[1]];

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment
        .set_syntax(SyntaxConfig::builder().trim_blocks(true).build().expect("the delimiters are the usual ones"));
    for (name, text) in ALL.concat() {
        environment.add_template(name, text).expect("the prompts are valid templates");
    }
    environment
});

pub fn text(path: &str) -> &'static str {
    ALL.concat().into_iter().find(|(each, _)| *each == path).expect("each recipe lists its templates").1
}

/// One part of a prompt, with a blank line after it.
pub fn render(name: &str, mut data: Value) -> String {
    fence(&mut data);
    let text = ENVIRONMENT.get_template(name).and_then(|template| template.render(Serde(&data)));
    text.expect("each prompt is given the data that it needs").trim().to_owned() + "\n\n"
}

/// Keeps each text on one line and stops it from writing a tag, so that it cannot leave its fence or forge an item.
pub fn fence(data: &mut Value) {
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(\s*[/|]|[A-Za-z])").expect("the pattern is valid"));
    match data {
        Value::String(text) => *text = TAG.replace_all(&one_line(text), "‹$1").into_owned(),
        Value::Array(items) => items.iter_mut().for_each(fence),
        Value::Object(fields) => fields.values_mut().for_each(fence),
        _ => {}
    }
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
