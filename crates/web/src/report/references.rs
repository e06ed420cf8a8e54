//! A reader's references in place of ids: `E3` for an item of evidence, and its label for an assumption.

use super::{Report, minds};
use crate::analysis::anchor;
use crate::document::{Block, Item, Reviser, Span, Text, text};
use crate::wording::{capital, name};
use kriterion_core::vocabulary::spoken;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct References {
    by_id: BTreeMap<String, Reference>,
    ids_by_anchor: BTreeMap<String, String>,
}

#[derive(Clone)]
struct Reference {
    short: String,
    /// What a sentence says, where the short form would tell the reader too little.
    label: Option<String>,
}

impl References {
    pub(super) fn of(report: &Report<'_>) -> Self {
        let (run, mut references) = (report.run, Self::default());
        let case = run.latest_case();
        references.number("E", report.evidence().map(|item| (&item.id, None)));
        let earlier = run.since.iter().flat_map(|since| &since.assumptions).filter_map(|each| each.before.as_ref());
        references.number("A", case.assumptions.iter().chain(earlier).map(|each| (&each.id, Some(each.title()))));
        if let Some(audit) = &run.deliberation.audit {
            references.number("Correction ", audit.corrections.iter().map(|each| (&each.id, None)));
            references.number("Blocker ", audit.blockers.iter().map(|each| (&each.id, None)));
            references.number("Duty ", audit.duties.iter().map(|each| (&each.id, None)));
        }
        // They are numbered in the order in which the annex lists them.
        let mut challenges = Vec::from_iter(run.deliberation.challenges.iter().flatten());
        challenges.sort_by_key(|challenge| challenge.kind as u8);
        let points = challenges.into_iter().chain(minds::cited_points(&run.deliberation));
        let points = points.chain(run.deliberation.pooled.iter().flatten());
        references.number("Point ", points.map(|point| (&point.id, None)));
        // Findings and models also use these. One with a hyphen may be an ordinary word, and is left alone.
        let lines = case.economics.iter().flat_map(|economics| &economics.lines);
        let names = (case.assumptions.iter().map(|each| (each.name(), each.title())))
            .chain(lines.map(|line| (line.id.clone(), spoken(line.title()))))
            .chain(case.stages().iter().map(|it| (it.id.clone(), it.label.clone().unwrap_or_else(|| spoken(&it.id)))))
            .chain(case.brief.alternatives.iter().chain(&run.manifest.seats).map(|id| (id.clone(), spoken(id))));
        for (id, short) in names.filter(|(id, _)| id.contains('_')) {
            references.by_id.entry(id).or_insert(Reference { short, label: None });
        }
        references
    }

    fn number<'i>(&mut self, prefix: &str, all: impl Iterator<Item = (&'i String, Option<String>)>) {
        let mut count = 0;
        for (id, label) in all {
            self.by_id.entry(id.clone()).or_insert_with(|| {
                count += 1;
                Reference { short: format!("{prefix}{count}"), label }
            });
            self.ids_by_anchor.insert(anchor(id), id.clone());
        }
    }

    /// The ids behind the references and names that the rest of the paper uses.
    pub(super) fn key(&self, report: &Report<'_>) -> Vec<Block> {
        let case = report.run.latest_case();
        let short = |id: &String| self.by_id.get(id).map_or(id.clone(), |reference| reference.short.clone());
        let entry = |words: String, id: &String| text![words, " is ", Text::code(id)];
        let listed = |entries: Vec<Text>| (!entries.is_empty()).then(|| Text::join(entries, "; "));
        let assumptions =
            case.assumptions.iter().map(|it| entry(format!("{}, {},", short(&it.id), it.title()), &it.id));
        let proposals = report.audit().map(|audit| audit.ids()).unwrap_or_default();
        let options = report.run.latest_appraisal().into_iter().flat_map(|appraisal| &appraisal.options);
        let stages = case.stages().iter().map(|it| entry(it.label.clone().unwrap_or_else(|| name(&it.id)), &it.id));
        let lines = case.economics.iter().flat_map(|economics| &economics.lines);
        let ids = Block::facts([
            ("Case", Some(Text::code(&case.brief.id))),
            ("Evidence", listed(report.evidence().map(|item| entry(short(&item.id), &item.id)).collect())),
            ("Assumptions", listed(assumptions.collect())),
            ("Options", listed(options.map(|option| entry(name(&option.id), &option.id)).collect())),
            ("Stages", listed(stages.collect())),
            ("Lines", listed(lines.map(|line| entry(capital(&spoken(line.title())), &line.id)).collect())),
            ("Raised by the seats", listed(proposals.iter().map(|id| entry(short(id), id)).collect())),
        ]);
        let note = "The paper has these references and names wherever the records have an id, inside quotations too.";
        vec![Block::part("Ids in the records", vec![ids, Block::note(note)])]
    }

    /// A label that the passage already has is not said twice.
    fn words(&self, id: &str, passage: &str) -> Option<String> {
        let Reference { short, label } = self.by_id.get(id)?;
        let is_new = |label: &&String| !passage.to_lowercase().contains(&label.to_lowercase());
        Some(label.as_ref().filter(is_new).unwrap_or(short).clone())
    }

    fn renamed(&self, words: &str, passage: &str) -> String {
        let in_id = |letter: char| letter.is_alphanumeric() || "-_:.".contains(letter);
        let rename = |piece: &str| {
            let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            let reference = crate::analysis::looks_like_an_id(word).then(|| self.words(word, passage)).flatten();
            reference.map_or_else(|| piece.to_owned(), |reference| reference + &piece[word.len()..])
        };
        words.split_inclusive(|letter| !in_id(letter)).map(rename).collect()
    }

    /// For a page that keeps the ids, and links to the paper.
    pub(super) fn point_at_the_paper(&self, span: &mut Span) {
        if let Span::Cite { anchor, .. } = span
            && let Some(id) = self.ids_by_anchor.get(anchor)
        {
            *anchor = self.anchor(id);
        }
    }

    fn anchor(&self, id: &str) -> String {
        self.by_id.get(id).map_or(anchor(id), |reference| anchor(&reference.short.replace(' ', "-")))
    }
}

impl Reviser for References {
    fn text(&self, text: &mut Text) {
        let is_bare = |span: &&Span| !matches!(span, Span::Cite { text, .. } if self.by_id.contains_key(text));
        let passage = Vec::from_iter(text.0.iter().filter(is_bare).map(Span::words)).concat();
        for span in &mut text.0 {
            match span {
                Span::Cite { text, anchor, title } if let Some(id) = self.ids_by_anchor.get(anchor) => {
                    let rest = text.strip_prefix(id.as_str()).filter(|rest| matches!(*rest, "" | " (simulated)"));
                    let whole = rest.and_then(|rest| Some(self.words(id, &passage)? + rest));
                    *text = whole.unwrap_or_else(|| self.renamed(text, &passage));
                    (*anchor, *title) = (self.anchor(id), self.renamed(title, title));
                }
                Span::Plain { text } | Span::Strong { text } | Span::Aside { text } => {
                    *text = self.renamed(text, &passage)
                }
                _ => {}
            }
        }
    }

    fn item(&self, item: &mut Item) {
        if let Some(reference) = self.by_id.get(&item.id) {
            item.anchor = item.anchor.as_ref().map(|_| self.anchor(&item.id));
            item.id = reference.short.clone();
        }
    }
}
