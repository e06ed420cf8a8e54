//! A case's old and new values, and who changed them.

use crate::document::{Block, Text, text};
use crate::wording::time;
use kriterion_core::records::{EditedBy, TracedChange, ValueChange};

pub const OUTSIDE: &str = "Changed outside Kriterion, by no known person";

/// A longer value is cut short on a page. JSON and CSV have it whole.
const LONGEST_VALUE: usize = 300;
const MOST_ROWS: usize = 100;

pub fn sentence(change: &ValueChange) -> Text {
    let ValueChange { what, old, new, .. } = change;
    let (was, now) = (value(change, old), value(change, new));
    match (old, new) {
        (None, _) => text![what, " was added: ", now],
        (_, None) => text![what, " was removed. It was: ", was],
        _ => text![what, " went from ", was, " to ", now],
    }
}

/// What differs from an earlier run, or nothing if no value does.
pub fn table(changes: &[TracedChange]) -> Option<Block> {
    let row = |TracedChange { change, edits }: &TracedChange| {
        let who = Text::join(edits.iter().map(editor), "; then ").or(Text::absent("not known"));
        vec![(&change.what).into(), value(change, &change.old), value(change, &change.new), who]
    };
    let title = "What was changed, and by whom";
    let mut blocks =
        vec![Block::table(title, &["What", "Then", "Now", "Changed by"], changes.iter().take(MOST_ROWS).map(row))];
    if changes.len() > MOST_ROWS {
        blocks.push(Block::note(format!(
            "These are the first {MOST_ROWS} of {}. The run's record has all.",
            changes.len()
        )));
    }
    (!changes.is_empty()).then(|| Block::part(title, blocks))
}

fn editor(edit: &EditedBy) -> Text {
    match edit {
        EditedBy::Person { name, time: at, .. } => text![name, Text::aside(time(*at))],
        EditedBy::Unsigned { name, time: at } => {
            text![name.as_deref().unwrap_or("No name recorded"), Text::aside(format!("Unsigned, {}", time(*at)))]
        }
        EditedBy::Outside => OUTSIDE.into(),
    }
}

fn value(change: &ValueChange, side: &Option<String>) -> Text {
    let Some(text) = side else { return Text::absent("not in the case") };
    // A workbook's hash tells a reader nothing.
    if change.path.last().is_some_and(|key| key == "sha256") {
        return if *side == change.old { "the earlier file" } else { "another file" }.into();
    }
    let end = text.floor_char_boundary(LONGEST_VALUE);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" }).into()
}
