//! The import of evidence.

use super::{ImportPage, Preview, read_lines};
use crate::App;
use crate::editor::kinds;
use crate::form::{Field, Form};
use crate::page::{sentence, with_aside};
use crate::page_request::{Answer, PageRequest};
use kriterion_service::import::{self, EvidenceImport, EvidenceOptions};
use kriterion_web::document::{Block, Text};
use kriterion_web::wording::word;

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let settings = vec![
        Field::select("category", "Kind of claim, where a row gives none", kinds::categories()),
        Field::select("attestation", "Origin, where a row gives none", kinds::attestations()),
        Field::select("strength", "Strength, where a row gives none", kinds::levels()),
        Field::long("skip", "Rows to leave out").hint("The cell of each one's claim, one on each line."),
        Field::long("keep", "Rows that are new items").hint("The cell of each one's claim, one on each line."),
        Field::long("corrects", "Rows that correct an item").hint("One on each line, such as A5=ev-002."),
    ];
    let about = "Use a row for each claim, under the headings Claim, Source, Kind, Strength and Origin. \
                 You can set the last three for all rows on the next page.";
    let (tab, title) = ("/evidence", "Import evidence");
    ImportPage { tab, title, about, settings, read_options, import: import::evidence, preview }
        .answer(app, page_request)
}

fn read_options(form: &mut Form) -> EvidenceOptions {
    EvidenceOptions {
        category: form.word("category"),
        attestation: form.word("attestation"),
        strength: form.word("strength"),
        hidden: form.word("hidden"),
        skip: form.lines("skip"),
        keep: form.lines("keep"),
        corrects: read_lines(form, "corrects"),
    }
}

fn preview(done: &EvidenceImport, _: &Form) -> Preview {
    let new = done.items.iter().map(|item| {
        let words = [word(item.category), word(item.strength), word(item.attestation)].map(Text::from);
        [with_aside(&item.claim, &item.source)].into_iter().chain(words).collect()
    });
    let updated = done
        .updated
        .iter()
        .map(|each| vec![with_aside(&each.item.claim, &each.item.source), sentence(&each.changes.join("; ")).into()]);
    let blocks = [
        (new.len() > 0).then(|| Block::table("Evidence to add", &["Claim", "Kind", "Strength", "Origin"], new)),
        (updated.len() > 0).then(|| Block::table("Evidence to update", &["Claim", "What changes"], updated)),
        (!done.already_there.is_empty()).then(|| {
            Block::note(format!("Already in the case, and left as they are: {}.", done.already_there.join(", ")))
        }),
    ];
    Preview { blocks: blocks.into_iter().flatten().collect(), warnings: done.warnings.clone(), formulas: 0 }
}
