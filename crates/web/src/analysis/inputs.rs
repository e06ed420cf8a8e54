//! What each line rests on, as far back as the evidence.

use super::Analysis;
use super::makeup::{Term, add_up, terms};
use crate::document::{Block, Text, text};
use crate::wording::capital;
use kriterion_core::case::Assumption;

impl Analysis<'_> {
    /// The proposal's lines, and the cells of a linked workbook.
    pub(crate) fn inputs(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let terms = terms(appraisal);
        let gap = (!add_up(&terms, appraisal)).then(|| Block::note("The NPV is not the plain sum of these lines."));
        let lines =
            terms.iter().map(|term| vec![term.label.clone(), self.rests_on(term), self.cell(term.present_value)]);
        let cells = self.case.link().into_iter().flat_map(|link| &link.inputs);
        let cells =
            cells.filter_map(|it| Some(vec![text![&it.cell], self.input(self.case.assumption(&it.assumption)?)]));
        let parts = [
            listing("What each line rests on", &["Line", "Rests on", ">Present value"], lines.collect(), gap),
            listing("What the workbook is given", &["Cell", "Assumption"], cells.collect(), None),
        ];
        parts.into_iter().flatten().collect()
    }

    fn rests_on(&self, term: &Term<'_>) -> Text {
        let Some((line, _)) = term.line else { return "The assets left at the end, against doing nothing".into() };
        let ids = self.tracing().inputs.get(&line.id).into_iter().flatten();
        let inputs = Text::join(ids.filter_map(|id| self.case.assumption(id)).map(|each| self.input(each)), "; ");
        inputs.or("Figures written into the line, with no range or linked evidence".into())
    }

    fn input(&self, assumption: &Assumption) -> Text {
        let evidence = self.citations.list(self.case.evidence_for(assumption).into_iter().map(|item| &item.id));
        text![
            self.citations.cite_as(&assumption.id, &capital(&assumption.title())),
            format!(" at {}, from ", self.quantity(assumption, assumption.value)),
            evidence.or(Text::absent("no evidence")),
        ]
    }
}

/// A table under its title, unless it has no rows.
fn listing(title: &str, head: &[&str], rows: Vec<Vec<Text>>, note: Option<Block>) -> Option<Block> {
    (!rows.is_empty()).then(|| Block::part(title, [Block::table(title, head, rows)].into_iter().chain(note).collect()))
}
