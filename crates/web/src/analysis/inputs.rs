//! What each line rests on, as far back as the evidence.

use super::Analysis;
use super::cash::side;
use super::makeup::{lines_make_npv, residual};
use crate::document::{Block, Text, text};
use crate::wording::{capital, name};
use kriterion_core::case::Assumption;

impl Analysis<'_> {
    /// The proposal's lines, and the cells of a linked workbook.
    pub(crate) fn inputs(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let lines = appraisal.lines.iter().filter_map(|line| {
            let (sign, remark) = side(line, &appraisal.preferred.id)?;
            let ids = self.tracing().inputs.get(&line.id).into_iter().flatten();
            let inputs = Text::join(ids.filter_map(|id| self.case.assumption(id)).map(|each| self.input(each)), "; ");
            let inputs = inputs.or("Figures written into the line, with no range or linked evidence".into());
            Some(vec![text![name(&line.label), remark], inputs, self.cell(sign * line.present_value)])
        });
        let residual = residual(appraisal).map(|(label, value)| {
            vec![label, "The assets left at the end, against doing nothing".into(), self.cell(value)]
        });
        let lines: Vec<Vec<Text>> = lines.chain(residual).collect();
        let gap = (!lines_make_npv(appraisal)).then(|| Block::note("The NPV is not the plain sum of these lines."));
        let cells = self.case.link().into_iter().flat_map(|link| &link.inputs);
        let cells =
            cells.filter_map(|it| Some(vec![text![&it.cell], self.input(self.case.assumption(&it.assumption)?)]));
        let tables = [
            ("What each line rests on", &["Line", "Rests on", ">Present value"][..], lines, gap),
            ("What the workbook is given", &["Cell", "Assumption"], cells.collect(), None),
        ];
        let tables = tables.into_iter().filter(|(_, _, rows, _)| !rows.is_empty());
        let parts = tables.map(|(title, head, rows, note)| {
            Block::part(title, [Block::table(title, head, rows)].into_iter().chain(note).collect())
        });
        parts.collect()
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
