//! The one allocator of ids.

use super::{Document, Item, text};
use crate::load::Sources;
use std::collections::HashSet;

/// Names that formulas keep for themselves. `x` is read as "times" where a formula is typed.
const RESERVED: [&str; 3] = ["ask", "t", "x"];

/// The ids that a case has. Each method that returns an id also reserves it.
#[derive(Clone, Debug, Default)]
pub struct Ids {
    taken: HashSet<String>,
    formula_names: HashSet<String>,
    last_evidence: u64,
}

impl Ids {
    /// The case need not load. Late evidence counts too.
    pub fn of(sources: &Sources) -> Self {
        let mut ids = Self::default();
        let texts = [Some(&sources.case), sources.economics.as_ref(), sources.injection.as_ref()];
        for document in texts.into_iter().flatten().filter_map(|text| text.parse().ok()).map(|toml| Document { toml }) {
            let entries = ["evidence", "lines", "stages", "risks"].into_iter().flat_map(|list| document.entries(list));
            entries.filter_map(|entry| text(entry, "id")).for_each(|id| ids.reserve(id));
            for id in document.entries("assumptions").into_iter().filter_map(|entry| text(entry, "id")) {
                ids.reserve(id);
                ids.formula_names.insert(formula_name(id));
            }
            let names = document.get("names").and_then(Item::as_table_like);
            ids.formula_names.extend(names.iter().flat_map(|names| names.iter()).map(|(name, _)| name.to_owned()));
        }
        ids
    }

    pub fn reserve(&mut self, id: &str) {
        let number = id.strip_prefix("ev-").and_then(|number| number.parse::<u32>().ok());
        self.last_evidence = self.last_evidence.max(number.map_or(0, u64::from));
        self.taken.insert(id.into());
    }

    /// One past the highest: `ev-007`.
    pub fn evidence(&mut self) -> String {
        loop {
            self.last_evidence += 1;
            let id = format!("ev-{:03}", self.last_evidence);
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }

    /// An id whose name in formulas is free and starts with a letter: `as-yearly-saving`.
    pub fn assumption(&mut self, label: &str) -> String {
        let stem = slug(label.split(" (").next().unwrap_or(label), "-");
        let stem = stem.strip_prefix("as-").unwrap_or(&stem);
        let is_usable = stem.starts_with(char::is_alphabetic) && !RESERVED.contains(&stem);
        let stem = if is_usable { stem.into() } else { format!("input-{stem}") };
        let is_taken =
            |name: &str| self.taken.contains(&format!("as-{name}")) || self.formula_names.contains(&formula_name(name));
        let id = format!("as-{}", free_name(&stem, is_taken));
        self.formula_names.insert(formula_name(&id));
        self.reserve(&id);
        id
    }

    pub fn line(&mut self, label: &str) -> String {
        self.named(label, "line")
    }

    pub fn stage(&mut self, label: &str) -> String {
        self.named(label, "stage")
    }

    /// The first few words: `risk-the-supplier-is-late`.
    pub fn risk(&mut self, text: &str) -> String {
        let words: Vec<&str> = text.split_whitespace().take(4).collect();
        self.named(&format!("risk {}", words.join(" ")), "risk")
    }

    fn named(&mut self, label: &str, otherwise: &str) -> String {
        let label = if slug(label, "").is_empty() { otherwise } else { label };
        let id = free_name(label, |id| self.taken.contains(id));
        self.reserve(&id);
        id
    }
}

/// The name by which formulas know the assumption with this id.
pub fn formula_name(id: &str) -> String {
    id.strip_prefix("as-").unwrap_or(id).replace(['-', '.'], "_")
}

/// Lower-case words joined by hyphens, with a number after them if that name is taken.
pub fn free_name(text: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = Some(slug(text, "-")).filter(|stem| !stem.is_empty()).unwrap_or("unnamed".into());
    let mut names = [stem.clone()].into_iter().chain((2..).map(|copy| format!("{stem}-{copy}")));
    names.find(|name| !is_taken(name)).expect("the names never run out")
}

/// The words alone, in lower case and joined by `between`, to at most 60 bytes.
pub fn slug(text: &str, between: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join(between);
    slug.truncate(slug.floor_char_boundary(60));
    slug.trim_end_matches(between).into()
}
