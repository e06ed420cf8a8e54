//! What has to be true: the values beyond which another option is worth more than the proposal.

use super::Analysis;
use crate::document::{Block, Table, Text, Tone, text};
use crate::wording::{capital, name, stage, word};
use kriterion_core::appraisal::{Appraisal, Crossover};
use kriterion_core::case::Assumption;
use kriterion_core::corrections::{Audit, Status};
use kriterion_core::findings::{Finding, FindingKind};
use kriterion_core::vocabulary::DO_NOTHING;

/// As many as leave the opening on one sheet. The rest stay among the findings.
pub(super) const MOST_SHOWN: usize = 5;
const OVERRUN_SCOPE: &str = " That is on all of its costs together, running costs included.";
const COST_OF_A_DUTY: &str = "The NPV is measured against doing nothing, which the duty above rules out. So a negative \
                              NPV is what it costs to meet the duty in this way, and is no reason to do nothing.";

impl Analysis<'_> {
    pub fn must_be_true(&self) -> Vec<Block> {
        self.must_be_true_with("What has to be true", None, None)
    }

    /// The `caveat` is a sentence on what the figures leave out.
    pub(crate) fn must_be_true_with(&self, title: &str, caveat: Option<&str>, audit: Option<&Audit>) -> Vec<Block> {
        let warn = |text| Block::notice(Tone::Caution, ("figures", "in-doubt"), text);
        let mut blocks: Vec<Block> =
            self.findings_of(|finding| is_doubt(finding.kind)).into_iter().take(MOST_SHOWN).map(warn).collect();
        let in_doubt =
            (!blocks.is_empty()).then_some("That takes the figures as they stand, despite the doubts above.");
        let is_bound = audit.is_some_and(|audit| audit.duties.iter().any(|duty| duty.status == Status::Upheld));
        if is_bound && self.appraisal.is_some_and(|all| all.winner == DO_NOTHING && all.options.len() == 1) {
            blocks.push(Block::paragraph(COST_OF_A_DUTY));
        } else if let Some(appraisal) = self.appraisal {
            let table = audit.map_or_else(|| self.thresholds_table(appraisal), |audit| self.margins(appraisal, audit));
            blocks.push(Block::paragraph(text![
                lead(appraisal, self.thresholds().count(), table.rows.len()),
                caveat.or(in_doubt).map(|caveat| format!(" {caveat}"))
            ]));
            blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
            if self.thresholds().count() < appraisal.crossovers.iter().filter(|each| each.within_range).count() {
                blocks
                    .push(Block::note("Other assumptions can also change which option leads. The findings name them."));
            }
        }
        // A correction that strikes out a line leaves its assumptions unused, which is no fault of the case.
        let is_corrected = audit.is_some_and(|audit| audit.npv_on_evidence.is_some());
        let is_shown = |kind| is_condition(kind) && !(is_corrected && kind == FindingKind::UnusedAssumption);
        blocks.extend(self.findings.iter().filter(|finding| is_shown(finding.kind)).map(|finding| {
            let scope = (finding.kind == FindingKind::CostOverrun).then_some(OVERRUN_SCOPE);
            Block::paragraph(text![self.citations.prose(&finding.text), scope])
        }));
        vec![Block::part(title, blocks)]
    }

    /// True for the findings whose substance [`Self::must_be_true`] gives.
    pub(crate) fn must_be_true_covers(&self, finding: &Finding) -> bool {
        let is_row = || self.thresholds().any(|crossover| finding.refs.contains(&crossover.assumption));
        let doubts = self.findings.iter().filter(|each| is_doubt(each.kind));
        is_condition(finding.kind)
            || doubts.take(MOST_SHOWN).any(|each| each == finding)
            || finding.kind == FindingKind::DecisiveAssumption && is_row()
    }

    /// Where the proposal takes or loses the lead.
    pub(super) fn turning_points(&self) -> impl Iterator<Item = &Crossover> {
        self.appraisal.into_iter().flat_map(|appraisal| {
            let is_ours = |each: &&Crossover| [&appraisal.winner, &each.then_wins].contains(&&appraisal.preferred.id);
            appraisal.crossovers.iter().filter(is_ours)
        })
    }

    /// The first of those that lie inside a range.
    pub(super) fn thresholds(&self) -> impl Iterator<Item = &Crossover> {
        self.turning_points().filter(|crossover| crossover.within_range).take(MOST_SHOWN)
    }

    /// The assumption, and what it has to be for the proposal to lead.
    pub(super) fn condition(&self, appraisal: &Appraisal, assumption: &Assumption, crossover: &Crossover) -> [Text; 2] {
        let holds = appraisal.winner == appraisal.preferred.id;
        let side = if (crossover.value <= assumption.value) == holds { "above" } else { "below" };
        let otherwise = holds.then(|| Text::aside(format!("or “{}” wins", name(&crossover.then_wins))));
        [
            self.citations.cite_as(&assumption.id, &capital(&assumption.title())),
            text![Text::strong(format!("{side} {}", self.found(assumption, crossover.value))), otherwise],
        ]
    }

    fn thresholds_table(&self, appraisal: &Appraisal) -> Table {
        let head = ["Assumption", "Has to be", "The case assumes", "Evidence", "Tested by", ">Knowing saves"];
        let rows = self.thresholds().filter_map(|crossover| self.threshold(appraisal, crossover));
        Table::new("What has to be true", &head, rows)
    }

    fn threshold(&self, appraisal: &Appraisal, crossover: &Crossover) -> Option<Vec<Text>> {
        let assumption = self.case.assumption(&crossover.assumption)?;
        let [title, has_to_be] = self.condition(appraisal, assumption, crossover);
        let mut ahead = appraisal.preferred.ahead().iter();
        Some(vec![
            title,
            has_to_be,
            self.assumed(assumption),
            word(assumption.evidence_strength).into(),
            ahead.find(|rung| rung.resolves.contains(&assumption.id)).map_or(Text::absent("no stage"), |rung| {
                text![stage(rung), Text::aside(format!("costs {}", self.case.currency().short(rung.amount)))]
            }),
            text![self.money(crossover.loss_at_bad_end), Text::aside("at most")],
        ])
    }
}

/// True for the findings that say the NPV itself may be wrong.
fn is_doubt(kind: FindingKind) -> bool {
    matches!(kind, FindingKind::MeasurementDiffers | FindingKind::WorkbookReview)
}

fn is_condition(kind: FindingKind) -> bool {
    use FindingKind::{AvoidedLoss, CostOverrun, NegativeCorner, NoEconomics, UnusedAssumption};
    matches!(kind, NoEconomics | UnusedAssumption | AvoidedLoss | NegativeCorner | CostOverrun)
}

/// Of the `rows` that follow it, `thresholds` lie inside their ranges.
fn lead(appraisal: &Appraisal, thresholds: usize, rows: usize) -> String {
    let steady = if appraisal.options.iter().flat_map(|option| &option.tornado).any(|bar| bar.swing != 0.0) {
        "No one assumption in the NPV changes that, anywhere in its range."
    } else {
        "That has not been tested, since no assumption with a range moves the NPV."
    };
    let these = if rows == 1 { "this" } else { "any one of these" };
    let (ours, best) = (name(&appraisal.preferred.id), name(&appraisal.winner));
    // A case with one option need not name it.
    let ours = if ours == "Proposal" { String::new() } else { format!(", “{ours}”") };
    let pause = if ours.is_empty() { "" } else { "," };
    let leads = format!("On net present value (NPV), the proposal{ours}{pause} is worth the most.");
    let trails = format!("On net present value (NPV), “{best}” is worth more than the proposal{ours}.");
    match (appraisal.winner == appraisal.preferred.id, thresholds == 0) {
        (true, false) => format!("{leads} It loses that lead if {these} fails."),
        (true, true) => format!("{leads} {steady}"),
        (false, false) => format!("{trails} The proposal takes the lead if {these} proves true."),
        (false, true) if appraisal.crossovers.iter().any(|crossover| crossover.within_range) => trails,
        (false, true) => format!("{trails} {steady}"),
    }
}
