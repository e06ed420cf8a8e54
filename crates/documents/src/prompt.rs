//! Divides a document into passages that a small model can hold, and writes the request for each.

use crate::document::Document;
use crate::propose::Options;
use kriterion_core::case::Brief;
use kriterion_core::vocabulary::Category;
use kriterion_engine::protocol::{fence, schema};
use kriterion_engine::{Error, Result};
use kriterion_models::{Model, Request};
use minijinja::Environment;
use minijinja::value::Serde;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use strum::VariantArray;

const SYSTEM: &str = include_str!("../prompts/system.txt");
const PASSAGE: &str = include_str!("../prompts/passage.txt");

const MOST_SENTENCES: usize = 12;
const MOST_BYTES: usize = 2400;
const MOST_ITEMS: usize = 6;
const CLAIM_WORDS: usize = 40;

/// Some sentences, and the question put about them.
pub struct Passage {
    pub lines: Vec<Line>,
    pub request: Request,
}

/// A sentence with its context, as the model is shown it.
#[derive(Clone, serde::Serialize)]
pub struct Line {
    /// Its index in the document.
    pub sentence: usize,
    /// From 1 in its passage. It keeps the number when the passage is asked about again.
    number: usize,
    text: String,
}

pub fn passages(document: &Document, brief: &Brief, model: &dyn Model, options: &Options) -> Result<Vec<Passage>> {
    let quotable: Vec<usize> = document.quotable().collect();
    let (mut rest, mut passages) = (&quotable[..], Vec::new());
    while !rest.is_empty() {
        // Passages of even length leave no last one of a single line, where a small model must pick whatever is there.
        let even = rest.len().div_ceil(rest.len().div_ceil(MOST_SENTENCES));
        let mut lines: Vec<Line> =
            rest[..even].iter().zip(1..).map(|(at, number)| Line::new(document, *at, number)).collect();
        while lines.len() > 1 && lines.iter().map(|line| line.text.len()).sum::<usize>() > MOST_BYTES {
            lines.pop();
        }
        let request = loop {
            let request = request(&lines, MOST_ITEMS, brief, options);
            let size = model.measure(&request);
            let needed = size.prompt_tokens + size.reply_tokens;
            match size.window.filter(|window| needed > *window) {
                None => break request,
                Some(_) if lines.len() > 1 => lines.truncate(lines.len() * 2 / 3),
                Some(window) => {
                    let message =
                        format!("one sentence and its reply need {needed} tokens, but the window is {window}");
                    return Err(Error::new(message, "raise --window, or choose a model with a longer window"));
                }
            }
        };
        rest = &rest[lines.len()..];
        passages.push(Passage { lines, request });
    }
    Ok(passages)
}

impl Passage {
    /// The line that an item of a reply picks, by its number or by an exact copy.
    pub fn picked(&self, item: &Value) -> Option<&Line> {
        let number =
            item["line"].as_u64().or_else(|| item["line"].as_str()?.trim_matches(['[', ']', ' ']).parse().ok());
        self.lines.iter().find(|line| number.map_or(item["quote"] == line.text.as_str(), |n| n == line.number as u64))
    }

    /// The question again, without the lines that these items pick. `None` when no line is left.
    pub fn without(&self, items: &[Value], brief: &Brief, options: &Options) -> Option<Request> {
        let used: Vec<&String> = items.iter().filter_map(|item| Some(&self.picked(item)?.text)).collect();
        let lines: Vec<Line> = self.lines.iter().filter(|line| !used.contains(&&line.text)).cloned().collect();
        (!lines.is_empty()).then(|| request(&lines, MOST_ITEMS / 2, brief, options))
    }
}

impl Line {
    fn new(document: &Document, sentence: usize, number: usize) -> Self {
        let mut text = Value::from(curled(&document.quote(sentence..sentence + 1)));
        fence(&mut text);
        Self { sentence, number, text: text.as_str().unwrap_or_default().to_owned() }
    }
}

fn request(lines: &[Line], most: usize, brief: &Brief, options: &Options) -> Request {
    let (most, copies) = (most.min(lines.len()), options.copies_lines);
    let mut data = json!({"question": brief.decision_requested, "lines": lines, "most": most, "copies": copies});
    fence(&mut data);
    let render = |template| Environment::new().render_str(template, Serde(&data)).expect("the template is valid");
    let (pick, pick_tokens) = if copies {
        let texts: BTreeSet<&str> = lines.iter().map(|line| line.text.as_str()).collect();
        // Figures cost a token for each digit, and a model may quote the longest line every time.
        (("quote", schema::one_of(&texts)), texts.iter().map(|text| text.len() / 2).max().unwrap_or(0))
    } else {
        (("line", schema::one_of(lines.iter().map(|line| line.number))), 0)
    };
    let item = schema::object([
        pick,
        ("claim", schema::sentence("", CLAIM_WORDS)),
        ("category", schema::one_of(Category::VARIANTS)),
    ]);
    Request {
        system: render(SYSTEM),
        segments: vec![render(PASSAGE)],
        schema: schema::object([("items", schema::list(item, 0, most))]),
        max_tokens: (16 + most * (pick_tokens + 3 * CLAIM_WORDS + 30)) as u32,
        temperature: options.temperature,
        seed: options.seed,
    }
}

/// A straight quotation mark would have to be escaped in a reply, and small models get that wrong.
fn curled(line: &str) -> String {
    let curl = |(at, c): (usize, char)| match c {
        '"' if at == 0 || line[..at].ends_with([' ', '(']) => '“',
        '"' => '”',
        other => other,
    };
    line.char_indices().map(curl).collect()
}
