//! The keys that an auditor trusts: an allowed-signers file, as `ssh-keygen` reads it, or plain public keys.

use crate::{Authority, Mistake, NAMESPACE, People, WORKSPACE, key_fingerprint, public_key};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use std::fmt::Write;

#[derive(Clone, Debug, Default)]
pub struct TrustedKeys(Vec<Trusted>);

#[derive(Clone, Debug, Default)]
struct Trusted {
    key: String,
    /// Whose it is. Empty for a plain public key, which names no one.
    names: Vec<String>,
    after: Option<Timestamp>,
    before: Option<Timestamp>,
}

impl TrustedKeys {
    /// Adds the keys in a file's text, one to a line.
    pub fn add(&mut self, text: &str) -> Result<(), Mistake> {
        let lines = text
            .split(['\n', '\r'])
            .map(str::trim)
            .zip(1..)
            .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let lines: Vec<(&str, usize)> = lines.collect();
        let hint = "give an allowed-signers file, with lines like `cfo ssh-ed25519 AAAA…`, or a .pub file";
        let mistake = |line, message| Mistake { line, message, hint: hint.into() };
        if lines.is_empty() {
            return Err(mistake(1, "it holds no keys".into()));
        }
        for (line, number) in lines {
            self.0.extend(Trusted::parse(line).map_err(|message| mistake(number, message))?);
        }
        Ok(())
    }

    /// Why these keys do not vouch for a signature, to follow the signed file's name. `email` is the person's, as listed.
    pub fn fault(&self, by: &Authority, email: Option<&str>, time: Timestamp) -> Option<String> {
        let (whose, names) = match by.signed_in {
            Some(_) => (WORKSPACE, vec![WORKSPACE]),
            None => (by.person.as_str(), [by.person.as_str()].into_iter().chain(email).collect()),
        };
        // The workspace's key can sign for anyone, so it must be supplied under that name.
        let is_theirs = |it: &&Trusted| {
            (it.names.is_empty() && by.signed_in.is_none())
                || it.names.iter().any(|name| names.iter().any(|own| own.eq_ignore_ascii_case(name)))
        };
        let supplied: Vec<&Trusted> = self.0.iter().filter(|it| it.key == by.key).collect();
        let theirs: Vec<&Trusted> = supplied.iter().copied().filter(is_theirs).collect();
        let is_valid =
            |it: &&Trusted| it.after.is_none_or(|from| from <= time) && it.before.is_none_or(|to| time <= to);
        let fault = match () {
            () if supplied.is_empty() => "is not among the keys supplied".into(),
            () if theirs.is_empty() => format!("was not supplied under the name `{whose}`"),
            () if !theirs.iter().any(is_valid) => "was not valid at the time of the act".into(),
            () => return None,
        };
        Some(format!("was signed as `{whose}` with a key that {fault} ({})", key_fingerprint(&by.key)))
    }

    /// True when some key came without the name of its holder.
    pub fn has_nameless(&self) -> bool {
        self.0.iter().any(|it| it.names.is_empty())
    }
}

impl Trusted {
    /// `None` for a key that is trusted only for other things than Kriterion's acts.
    fn parse(line: &str) -> Result<Option<Self>, String> {
        if let Ok(key) = public_key(line) {
            let is_the_workspaces = line.split_whitespace().nth(2) == Some(WORKSPACE);
            return Ok(Some(Self {
                key,
                names: Vec::from_iter(is_the_workspaces.then(|| WORKSPACE.into())),
                ..Self::default()
            }));
        }
        let words: Vec<&str> = line.split_whitespace().collect();
        let key_at = |place: usize| Some((place, public_key(&words.get(place..)?.join(" ")).ok()?));
        let (place, key) = key_at(1).or_else(|| key_at(2)).ok_or("there is no SSH public key on this line")?;
        let names: Vec<String> = words[0].trim_matches('"').split(',').map(String::from).collect();
        if names.iter().any(|name| name.contains(['*', '?', '!'])) {
            return Err("a pattern does not say whose key this is; write the person's id".into());
        }
        let mut trusted = Self { key, names, ..Self::default() };
        let mut is_quoted = false;
        let ends_option = |c: char| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        };
        let options: Vec<&str> = if place == 2 { words[1].split(ends_option).collect() } else { Vec::new() };
        for option in options {
            match option.split_once('=').map(|(name, value)| (name, value.trim_matches('"'))) {
                Some(("namespaces", names)) if names.split(',').any(|name| [NAMESPACE, "*"].contains(&name)) => {}
                Some(("namespaces", _)) => return Ok(None),
                Some(("valid-after", time)) => trusted.after = Some(moment(time)?),
                Some(("valid-before", time)) => trusted.before = Some(moment(time)?),
                _ => return Err(format!("the option `{option}` is not supported")),
            }
        }
        Ok(Some(trusted))
    }
}

/// `YYYYMMDD`, with or without a time of day. It is read as UTC.
fn moment(text: &str) -> Result<Timestamp, String> {
    let digits = text.trim_end_matches('Z');
    let civil = DateTime::strptime("%Y%m%d%H%M%S", format!("{digits:0<14}")).ok().filter(|_| digits.len() >= 8);
    let moment = civil.and_then(|civil| TimeZone::UTC.to_timestamp(civil).ok());
    moment.ok_or_else(|| format!("`{text}` is not a date like 20270401"))
}

/// An allowed-signers file that has every key on any of these lists, and the workspace's own.
pub fn allowed_signers<'a>(lists: impl IntoIterator<Item = &'a People>, workspace_keys: &[String]) -> String {
    let people = lists.into_iter().flat_map(|list| &list.people);
    let own = people.filter_map(|person| Some((person.id.as_str(), person.key.as_ref()?)));
    let keys = std::collections::BTreeSet::from_iter(own.chain(workspace_keys.iter().map(|key| (WORKSPACE, key))));
    keys.into_iter().fold(String::new(), |mut text, (name, key)| {
        writeln!(text, "{name} namespaces=\"{NAMESPACE}\" {key}").expect("a string can be written to");
        text
    })
}
