//! Formulas as people type them: `£40k x Seats sold` is stored as `40000 * seats_sold`.

use super::{CaseFiles, List};
use crate::{Error, ErrorKind, Result};
use kriterion_core::editor::{formula_name, slug, text};
use kriterion_core::quantity::{self, Quantity};
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let figure = r"(?:[£$€¥₹] ?)?(?:[0-9][0-9_]*(?:,[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?";
    Regex::new(&format!(r"(?<figure>{figure})|(?<word>[\p{{L}}_]\w*)|(?s:\s+|.)")).expect("a valid pattern")
});

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Figure(&'a str),
    Word(&'a str),
    Space(&'a str),
    Mark(&'a str),
}

/// Only the spelling is changed here. The loader finds the mistakes of syntax, and unknown names.
pub(super) fn read(typed: &str, files: &CaseFiles) -> Result<String> {
    let (names, tokens) = (names(files), tokens(typed));
    let (mut rest, mut written) = (&tokens[..], String::new());
    // For each open bracket, whether it holds a function's arguments.
    let (mut brackets, mut last) = (Vec::new(), None::<Token<'_>>);
    while let [token, after @ ..] = rest {
        let follows_value = matches!(last, Some(Token::Figure(_) | Token::Word(_) | Token::Mark(")")));
        let mut current = *token;
        rest = after;
        match current {
            Token::Word("x" | "X") | Token::Mark("×") if follows_value => {
                current = Token::Mark("*");
                written.push('*');
            }
            Token::Word(_) if matches!(last, Some(Token::Figure(_))) => {
                let hint = "give the figure alone, or put an operator before each name, as in 400 x seats";
                return Err(Error::new(ErrorKind::Invalid, format!("`{typed}` has words after a figure"), hint));
            }
            Token::Word(first) => written += &name(first, &mut rest, &names),
            // Between arguments `1,200` could be one number or two, and the loader asks which.
            Token::Figure(figure) if brackets.last() == Some(&true) && is_bare(figure) && figure.contains(',') => {
                written += figure
            }
            Token::Figure(figure) => {
                let is_scale = |word: &str| Quantity::read(&format!("1{word}")).is_ok_and(|one| one.scale.is_some());
                let mut figure = figure.to_owned();
                if let [Token::Word(word), after @ ..] | [Token::Space(_), Token::Word(word), after @ ..] = rest
                    && is_scale(word)
                    && !names.contains_key(*word)
                {
                    (figure, rest) = (figure + word, after);
                }
                let is_plain = figure.chars().all(|c| c.is_ascii_digit() || "._".contains(c));
                written += &if is_plain { figure } else { quantity::figure(&figure, files.currency())?.to_string() };
            }
            Token::Space(space) => {
                written += space;
                continue;
            }
            Token::Mark(mark) => {
                match mark {
                    "(" => brackets.push(matches!(last, Some(Token::Word(_)))),
                    ")" => drop(brackets.pop()),
                    _ => {}
                }
                written += if mark == "÷" { "/" } else { mark };
            }
        }
        last = Some(current);
    }
    Ok(written)
}

/// The names and functions in a stored formula.
pub(super) fn words(formula: &str) -> impl Iterator<Item = &str> {
    TOKEN.captures_iter(formula).filter_map(|token| Some(token.name("word")?.as_str()))
}

/// A stored formula with something else wherever it has this name.
pub(super) fn substitute(formula: &str, name: &str, with: &str) -> String {
    let replace = |token: &Captures<'_>| if token[0] == *name { with.to_owned() } else { token[0].to_owned() };
    TOKEN.replace_all(formula, replace).into()
}

fn tokens(formula: &str) -> Vec<Token<'_>> {
    let tokens = TOKEN.captures_iter(formula).map(|found| match found.get(0).map_or("", |whole| whole.as_str()) {
        text if found.name("figure").is_some() => Token::Figure(text),
        text if found.name("word").is_some() => Token::Word(text),
        text if text.trim().is_empty() => Token::Space(text),
        text => Token::Mark(text),
    });
    tokens.collect()
}

/// Takes the words of one name. An `x` among them means "times", unless they spell a name with it.
fn name(first: &str, rest: &mut &[Token<'_>], names: &HashMap<String, String>) -> String {
    let (mut words, mut ahead) = (vec![first], *rest);
    while let [Token::Space(_), Token::Word(word), after @ ..] = ahead {
        words.push(word);
        ahead = after;
    }
    let before_times = 1 + words[1..].iter().take_while(|word| !word.eq_ignore_ascii_case("x")).count();
    let spelt = |count: usize| words[..count].join("_");
    let known = |count: usize| names.get(&spelt(count)).or(names.get(&spelt(count).to_lowercase()));
    let count =
        (before_times..=words.len().min(12)).rev().find(|count| known(*count).is_some()).unwrap_or(before_times);
    *rest = &rest[2 * (count - 1)..];
    known(count).cloned().unwrap_or_else(|| if count == 1 { first.into() } else { spelt(count).to_lowercase() })
}

/// Each way of calling something, with the name that formulas have for it. A name outranks another's label.
fn names(files: &CaseFiles) -> HashMap<String, String> {
    let assumptions = files.entries(List::Assumptions).into_iter();
    let assumptions: Vec<_> = assumptions.filter_map(|entry| Some((formula_name(text(entry, "id")?), entry))).collect();
    let labels: Vec<_> =
        assumptions.iter().filter_map(|(name, entry)| Some((slug(text(entry, "label")?, "_"), name))).collect();
    let is_unique = |label: &String| labels.iter().filter(|(other, _)| other == label).count() == 1;
    let labels =
        labels.iter().filter(|(label, _)| is_unique(label)).map(|(label, name)| (label.clone(), (*name).clone()));
    let own = files.names().into_iter().map(|(name, _)| name).chain(["ask", "t"]).map(String::from);
    labels.chain(assumptions.iter().map(|(name, _)| name.clone()).chain(own).map(|name| (name.clone(), name))).collect()
}

fn is_bare(figure: &str) -> bool {
    figure.starts_with(|c: char| c.is_ascii_digit())
}
