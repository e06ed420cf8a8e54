//! A history as blocks, for the terminal and the workbench.

use super::{Entry, EntryKind, History, Signature};
use kriterion_core::money::count;
use kriterion_engine::case_folder::EditKind;
use kriterion_web::changes;
use kriterion_web::document::{Block, Item, Span, Text, Tone};
use kriterion_web::wording::{capital, time};

/// An import can change thousands of values.
const MOST_CHANGES: usize = 20;

impl History {
    /// `run_address` gives the page of a run, where there is one to link to.
    pub fn blocks(&self, run_address: impl Fn(&str) -> Option<String>) -> Vec<Block> {
        let warning =
            |text: &String| Block::notice(Tone::Caution, ("history", "warning"), format!("{}.", capital(text)));
        let list = match self.entries.is_empty() {
            true => Block::paragraph("Nothing is on record yet: no edit made through Kriterion, no run and no act."),
            false => Block::Items(self.entries.iter().map(|entry| entry.item(&run_address)).collect()),
        };
        self.warnings.iter().map(warning).chain([list]).collect()
    }
}

impl Entry {
    fn item(&self, run_address: impl Fn(&str) -> Option<String>) -> Item {
        let is_outside = self.kind == EntryKind::OutsideEdit;
        let when = format!("{}{}", if is_outside { "By " } else { "" }, time(self.time));
        let heading = (self.kind == EntryKind::Act).then(|| Text::strong(format!("{}.", capital(&self.event))));
        let who = match (self.signature, &self.name) {
            (Signature::Broken, name) => {
                let claim = name.as_ref().map(|name| format!("It names {name}."));
                Text::join([Text::badge("Record fails its checks", Tone::Bad), claim.into()], " ")
            }
            (Signature::Signed, Some(name)) => Text::badge(format!("Signed: {name}"), Tone::Good),
            (_, Some(name)) => Text::badge(format!("Unsigned: {name}"), Tone::Neutral),
            _ if is_outside => Text::badge("No author", Tone::Caution),
            _ if self.kind == EntryKind::Run => Text::default(),
            _ => Text::badge("Unsigned", Tone::Neutral),
        };
        let run = self.run.as_ref().map(|id| {
            let named = run_address(id).map_or(Text::code(id), |href| Span::Link { text: id.clone(), href }.into());
            Text::join(["Run ".into(), named], "")
        });
        let faults = self.faults.iter().map(|fault| format!("Fault: {fault}.").into());
        let mut details: Vec<Text> = faults.chain(run).collect();
        let all = self.changes.len();
        if self.event == EditKind::Creation.to_string() {
            details.push(format!("The CSV has the {} that it began with.", count(all as f64, "value")).into());
        } else {
            details.extend(self.changes.iter().take(MOST_CHANGES).map(changes::sentence));
            let more = all.checked_sub(MOST_CHANGES).filter(|more| *more > 0);
            details.extend(more.map(|more| format!("The CSV has {}.", count(more as f64, "more change")).into()));
        }
        if self.changes.is_empty() && self.event == EditKind::Edit.to_string() {
            details.push("No value changed, only comments or layout.".into());
        }
        let text = Text::join([heading.into(), (&self.summary).into(), who], " ");
        Item { id: when, anchor: None, marks: vec![("entry", self.kind.to_string())], text, details }
    }
}

/// The words alone.
pub(super) fn plain(text: &Text) -> String {
    let words = text.0.iter().map(|span| match span {
        Span::Aside { text } => format!(" ({text})"),
        other => other.words().into(),
    });
    words.collect::<String>().trim().into()
}
