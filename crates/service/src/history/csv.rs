//! A history as a table: a row for each value that changed, and one for each entry that changed none.

use super::History;
use kriterion_core::quantity;
use kriterion_web::wording::printable;

const HEAD: [&str; 12] =
    ["time", "kind", "event", "run", "person", "name", "signature", "summary", "what", "old", "new", "faults"];

impl History {
    pub fn csv(&self) -> String {
        let mut table = csv::Writer::from_writer(Vec::new());
        let mut write = |row: [&str; 12]| table.write_record(row.map(cell)).expect("every row has the same length");
        write(HEAD);
        for entry in &self.entries {
            let time = entry.time.strftime("%Y-%m-%d %H:%M:%S").to_string();
            let (kind, signature, faults) =
                (entry.kind.to_string(), entry.signature.to_string(), entry.faults.join("; "));
            let [run, person, name] = [&entry.run, &entry.person, &entry.name].map(or_empty);
            let changes =
                entry.changes.iter().map(|change| [&change.what, or_empty(&change.old), or_empty(&change.new)]);
            for [what, old, new] in changes.chain(entry.changes.is_empty().then_some([""; 3])) {
                write([
                    &time,
                    &kind,
                    &entry.event,
                    run,
                    person,
                    name,
                    &signature,
                    &entry.summary,
                    what,
                    old,
                    new,
                    &faults,
                ]);
            }
        }
        String::from_utf8(table.into_inner().expect("it is written to memory")).expect("every cell is text")
    }
}

fn or_empty(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or_default()
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe. A negative number does not.
fn cell(text: &str) -> String {
    let text = printable(text);
    let is_negative_number = text.starts_with('-') && quantity::plain(&text).is_ok();
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number { format!("'{text}") } else { text }
}
