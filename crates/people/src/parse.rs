//! Reads `people.toml`, and names every mistake in it.

use crate::{People, Person, Role, WORKSPACE, public_key};
use kriterion_core::problem::suggest;
use serde::Deserialize;
use toml::{Spanned, Table, Value};

const MAX_PEOPLE: usize = 2_000;
const KEYS: [&str; 6] = ["id", "name", "roles", "limit", "key", "email"];
const ROLES: [&str; 5] = ["reader", "author", "member", "approver", "admin"];

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// For a mistake in an entry, the line on which that entry begins.
    pub line: usize,
    pub message: String,
    pub hint: String,
}

/// Never empty.
pub type Mistakes = Vec<Mistake>;

/// A message and its remedy.
type Fault = (String, String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    currency: Option<Spanned<String>>,
    #[serde(default)]
    people: Vec<Spanned<Table>>,
}

impl People {
    pub fn parse(text: &str) -> Result<Self, Mistakes> {
        let mistake = |byte: usize, (message, hint): Fault| Mistake {
            line: text.bytes().take(byte).filter(|byte| *byte == b'\n').count() + 1,
            message,
            hint,
        };
        let file: File = toml::from_str(text).map_err(|error| {
            let hint = "begin each person with [[people]], put text in straight quotes, and write a limit like 250_000";
            vec![mistake(error.span().map_or(0, |span| span.start), fault(error.message(), hint))]
        })?;
        if !(1..=MAX_PEOPLE).contains(&file.people.len()) {
            let message = format!("it lists {} people, and must list from 1 to {MAX_PEOPLE}", file.people.len());
            return Err(vec![mistake(0, fault(message, "begin each person with [[people]]; see docs/people.md"))]);
        }
        let (mut list, mut mistakes) = (Self::default(), Vec::new());
        if let Some(currency) = file.currency {
            let code = currency.get_ref().trim().to_uppercase();
            if code.len() != 3 || !code.chars().all(|c| c.is_ascii_alphabetic()) {
                let message = format!("`{code}` is not a currency code");
                mistakes.push(mistake(currency.span().start, fault(message, "write three letters, such as \"GBP\"")));
            }
            list.currency = Some(code);
        }
        for entry in file.people {
            let mut faults = Vec::new();
            let person = person(entry.get_ref(), &mut faults);
            faults.extend(list.people.iter().find_map(|earlier| clash(earlier, &person)));
            let whose = if person.id.is_empty() { String::new() } else { format!("`{}`: ", person.id) };
            let faults = faults.into_iter().map(|(message, hint)| (format!("{whose}{message}"), hint));
            mistakes.extend(faults.map(|fault| mistake(entry.span().start, fault)));
            list.people.push(person);
        }
        if mistakes.is_empty() { Ok(list) } else { Err(mistakes) }
    }
}

fn fault(message: impl Into<String>, hint: impl Into<String>) -> Fault {
    (message.into(), hint.into())
}

fn person(entry: &Table, faults: &mut Vec<Fault>) -> Person {
    for key in entry.keys().filter(|key| !KEYS.contains(&key.as_str())) {
        let hint = suggest(key, KEYS, &format!("the keys are {}", KEYS.join(", ")));
        faults.push(fault(format!("there is no key `{key}`"), hint));
    }
    for key in ["id", "name", "roles"].into_iter().filter(|key| !entry.contains_key(*key)) {
        faults.push(fault(format!("`{key}` is missing"), "each person needs an id, a name and roles"));
    }
    Person {
        id: read(entry.get("id"), id, faults).unwrap_or_default(),
        name: read(entry.get("name"), |value| text("name", value), faults).unwrap_or_default(),
        roles: read(entry.get("roles"), roles, faults).unwrap_or_default(),
        limit: read(entry.get("limit"), limit, faults),
        key: read(entry.get("key"), key, faults),
        email: read(entry.get("email"), email, faults),
    }
}

fn read<T>(value: Option<&Value>, reader: fn(&Value) -> Result<T, Fault>, faults: &mut Vec<Fault>) -> Option<T> {
    reader(value?).map_err(|fault| faults.push(fault)).ok()
}

fn text(key: &str, value: &Value) -> Result<String, Fault> {
    let is_line = |text: &&str| !text.is_empty() && !text.contains(char::is_control);
    let line = value.as_str().map(str::trim).filter(is_line).map(String::from);
    line.ok_or_else(|| fault(format!("`{key}` is not a line of text"), "write it in quotes, and do not leave it empty"))
}

/// An id is also a name in an allowed-signers file, where spaces, commas and wildcards have meanings.
fn id(value: &Value) -> Result<String, Fault> {
    match text("id", value)? {
        id if id.eq_ignore_ascii_case(WORKSPACE) => {
            Err(fault(format!("the id `{id}` is kept for the workspace's own key"), "choose another"))
        }
        id if id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c)) => Ok(id),
        id => Err(fault(format!("`{id}` cannot be an id"), "use the letters a to z, digits, `-`, `_` and `.`")),
    }
}

fn roles(value: &Value) -> Result<Vec<Role>, Fault> {
    let listed = value.as_array().ok_or_else(|| fault("`roles` is not a list", "write it like [\"approver\"]"))?;
    let role = |value: &Value| {
        let word = text("roles", value)?;
        let hint = || suggest(&word, ROLES, &format!("the roles are {}", ROLES.join(", ")));
        word.parse().map_err(|_| fault(format!("there is no role `{word}`"), hint()))
    };
    let mut roles = listed.iter().map(role).collect::<Result<Vec<Role>, _>>()?;
    roles.sort();
    roles.dedup();
    Ok(roles)
}

fn limit(value: &Value) -> Result<f64, Fault> {
    let amount = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    amount.filter(|amount| (0.0..=1e15).contains(amount)).ok_or_else(|| {
        let hint = "write a number from 0 with no quotes, such as 250_000, or leave it out for no limit";
        fault(format!("the limit {value} is not an amount"), hint)
    })
}

fn key(value: &Value) -> Result<String, Fault> {
    let hint = "paste the one line of the person's .pub file, which begins like `ssh-ed25519 AAAA`";
    public_key(value.as_str().unwrap_or_default()).map_err(|_| fault("`key` is not an SSH public key", hint))
}

fn email(value: &Value) -> Result<String, Fault> {
    let email = text("email", value)?;
    let is_part = |part: &str| !part.is_empty() && !part.contains([' ', '@', ',', '<', '>']);
    match email.split_once('@').is_some_and(|(user, host)| is_part(user) && is_part(host)) {
        true => Ok(email),
        false => {
            Err(fault(format!("`{email}` is not an email address"), "give the one address that they sign in with"))
        }
    }
}

/// One person under two entries could countersign their own decision.
fn clash(earlier: &Person, person: &Person) -> Option<Fault> {
    let emails = earlier.email.as_ref().zip(person.email.as_ref());
    let shared = [
        ("id", !person.id.is_empty() && earlier.id.eq_ignore_ascii_case(&person.id)),
        ("key", person.key.is_some() && earlier.key == person.key),
        ("email", emails.is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))),
    ];
    let (what, _) = shared.into_iter().find(|(_, is_shared)| *is_shared)?;
    Some(fault(
        format!("`{}` has the same {what}", earlier.id),
        format!("give each person one entry and their own {what}"),
    ))
}
