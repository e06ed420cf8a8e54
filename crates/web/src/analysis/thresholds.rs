//! What has to be true: the values beyond which another option is worth more than the proposal.

use super::Analysis;
use crate::document::{Block, Text, Tone, text};
use crate::wording::{capital, name, stage, word};
use kriterion_core::appraisal::{Appraisal, Crossover};
use kriterion_core::findings::{Finding, FindingKind};

/// As many as leave the opening on one sheet. The rest stay among the findings.
const MOST_SHOWN: usize = 5;

impl Analysis<'_> {
    pub fn must_be_true(&self) -> Vec<Block> {
        self.must_be_true_with("What has to be true", None)
    }

    /// The `caveat` is a sentence on what the figures leave out.
    pub(crate) fn must_be_true_with(&self, title: &str, caveat: Option<&str>) -> Vec<Block> {
        let warn = |text| Block::notice(Tone::Caution, ("figures", "in-doubt"), text);
        let mut blocks: Vec<Block> =
            self.findings_of(|finding| is_doubt(finding.kind)).into_iter().take(MOST_SHOWN).map(warn).collect();
        let in_doubt =
            (!blocks.is_empty()).then_some("That takes the figures as they stand, despite the doubts above.");
        if let Some(appraisal) = self.appraisal {
            let rows: Vec<_> = self.thresholds().filter_map(|crossover| self.threshold(appraisal, crossover)).collect();
            blocks.push(Block::paragraph(text![
                lead(appraisal, rows.len()),
                caveat.or(in_doubt).map(|caveat| format!(" {caveat}"))
            ]));
            if !rows.is_empty() {
                let head = ["Assumption", "Has to be", "The case assumes", "Evidence", "Tested by", ">Knowing saves"];
                blocks.push(Block::table("What has to be true", &head, rows));
            }
            if self.thresholds().count() < appraisal.crossovers.iter().filter(|each| each.within_range).count() {
                blocks
                    .push(Block::note("Other assumptions can also change which option leads. The findings name them."));
            }
        }
        blocks.extend(self.findings_of(|finding| is_condition(finding.kind)).into_iter().map(Block::Paragraph));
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

    /// The crossovers inside a range at which the proposal takes or loses the lead.
    fn thresholds(&self) -> impl Iterator<Item = &Crossover> {
        let concerning = self.appraisal.into_iter().flat_map(|appraisal| {
            let is_ours = |each: &&Crossover| [&appraisal.winner, &each.then_wins].contains(&&appraisal.preferred.id);
            appraisal.crossovers.iter().filter(is_ours)
        });
        concerning.filter(|crossover| crossover.within_range).take(MOST_SHOWN)
    }

    fn threshold(&self, appraisal: &Appraisal, crossover: &Crossover) -> Option<Vec<Text>> {
        let assumption = self.case.assumption(&crossover.assumption)?;
        let holds = appraisal.winner == appraisal.preferred.id;
        let side = if (crossover.value <= assumption.value) == holds { "above" } else { "below" };
        let otherwise = holds.then(|| Text::aside(format!("or “{}” wins", name(&crossover.then_wins))));
        let mut ahead = appraisal.preferred.ahead().iter();
        Some(vec![
            self.citations.cite_as(&assumption.id, &capital(&assumption.title())),
            text![Text::strong(format!("{side} {}", self.found(assumption, crossover.value))), otherwise],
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

fn lead(appraisal: &Appraisal, thresholds: usize) -> String {
    let steady = if appraisal.options.iter().flat_map(|option| &option.tornado).any(|bar| bar.swing != 0.0) {
        "No one assumption in the NPV changes that, anywhere in its range."
    } else {
        "That has not been tested, since no assumption with a range moves the NPV."
    };
    let these = if thresholds == 1 { "this" } else { "any one of these" };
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
