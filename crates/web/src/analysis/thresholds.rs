//! What has to be true: the values beyond which another option is worth more than the proposal.

use super::Analysis;
use crate::document::{Block, Text, Tone, text};
use crate::wording::{capital, clip, lower, name, quoted, stage};
use kriterion_core::appraisal::{Appraisal, Crossover};
use kriterion_core::case::Assumption;
use kriterion_core::corrections::{Audit, Status};
use kriterion_core::findings::{Finding, FindingKind};
use kriterion_core::vocabulary::DO_NOTHING;
use std::collections::BTreeMap;

/// The rest stay among the findings.
const MOST_SHOWN: usize = 5;
/// Values outside their ranges fill the table up to this many rows.
const FEWEST_SHOWN: usize = 3;
const FURTHEST_SHOWN: f64 = 4.0;
const SOURCE_LETTERS: usize = 42;
const TITLE: &str = "What has to be true";
const OVERRUN_SCOPE: &str = " That is on all of its costs together, running costs included.";
const COST_OF_A_DUTY: &str = "The NPV is measured against doing nothing, which the duty above rules out. So a negative \
                              NPV is what it costs to meet the duty in this way, and is no reason to do nothing.";

const BEFORE_MEASURING: &str = "That is as appraised, and takes no account of what a review has measured.";

/// What reviews have found, by the id of the assumption.
type Measured<'a> = BTreeMap<&'a str, f64>;

/// In the order in which they are read.
#[derive(Default)]
pub(crate) struct Conditions {
    /// Reasons to think that the NPV itself is wrong.
    pub doubts: Vec<Block>,
    pub lead: Option<Block>,
    pub table: Option<Block>,
    pub remarks: Vec<Block>,
}

impl Analysis<'_> {
    pub fn must_be_true(&self) -> Vec<Block> {
        let Conditions { doubts, lead, table, remarks } = self.conditions(None, None, &Measured::new());
        vec![Block::part(TITLE, doubts.into_iter().chain(lead).chain(table).chain(remarks).collect())]
    }

    /// The `caveat` is a sentence on what the figures leave out.
    pub(crate) fn conditions(
        &self,
        caveat: Option<&str>,
        audit: Option<&Audit>,
        measured: &Measured<'_>,
    ) -> Conditions {
        let warn = |text| Block::notice(Tone::Caution, ("figures", "in-doubt"), text);
        let doubts = self.findings_of(|finding| is_doubt(finding.kind)).into_iter().take(MOST_SHOWN).map(warn);
        let mut found = Conditions { doubts: doubts.collect(), ..Conditions::default() };
        let in_doubt =
            (!found.doubts.is_empty()).then_some("That takes the figures as they stand, despite the doubts raised.");
        let is_overtaken =
            |each: &Assumption| measured.get(each.id.as_str()).is_some_and(|actual| *actual != each.value);
        let overtaken = self.case.assumptions.iter().any(is_overtaken).then_some(BEFORE_MEASURING);
        let is_bound = audit.is_some_and(|audit| audit.duties.iter().any(|duty| duty.status == Status::Upheld));
        let is_corrected = audit.is_some_and(|audit| audit.npv_on_evidence.is_some());
        if is_bound && self.appraisal.is_some_and(|all| all.winner == DO_NOTHING && all.options.len() == 1) {
            found.lead = Some(Block::paragraph(COST_OF_A_DUTY));
        } else if let Some(appraisal) = self.appraisal {
            let rows: Vec<Vec<Text>> =
                self.nearest().filter_map(|each| self.margin(appraisal, audit, measured, each)).collect();
            let is_partial =
                self.thresholds().count() < appraisal.crossovers.iter().filter(|it| it.within_range).count();
            found.lead = Some(Block::paragraph(text![
                lead(appraisal, self.thresholds().count(), rows.len()),
                overtaken.or(caveat).or(in_doubt).map(|caveat| format!(" {caveat}")),
                is_partial.then_some(" The findings name other assumptions that can change which option leads."),
            ]));
            let now = if is_corrected { "On the evidence" } else { "The case assumes" };
            let head = ["Assumption", "Has to be", now, "Rests on"];
            found.table = (!rows.is_empty()).then(|| Block::table(TITLE, &head, rows));
        }
        // A correction that strikes out a line leaves its assumptions unused, which is no fault of the case.
        let is_shown = |kind| is_condition(kind) && !(is_corrected && kind == FindingKind::UnusedAssumption);
        found.remarks.extend(self.findings.iter().filter(|finding| is_shown(finding.kind)).map(|finding| {
            let scope = (finding.kind == FindingKind::CostOverrun).then_some(OVERRUN_SCOPE);
            Block::paragraph(text![self.citations.prose(&finding.text), scope])
        }));
        found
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
    fn turning_points(&self) -> impl Iterator<Item = &Crossover> {
        self.appraisal.into_iter().flat_map(|appraisal| {
            let is_ours = |each: &&Crossover| [&appraisal.winner, &each.then_wins].contains(&&appraisal.preferred.id);
            appraisal.crossovers.iter().filter(is_ours)
        })
    }

    /// The first of those that lie inside a range.
    fn thresholds(&self) -> impl Iterator<Item = &Crossover> {
        self.turning_points().filter(|crossover| crossover.within_range).take(MOST_SHOWN)
    }

    /// The thresholds, and then the turning points that lie nearest outside their ranges.
    fn nearest(&self) -> impl Iterator<Item = &Crossover> {
        let beyond = self.turning_points().filter(|crossover| !crossover.within_range);
        let mut beyond: Vec<_> = beyond.filter_map(|crossover| Some((self.distance(crossover)?, crossover))).collect();
        beyond.sort_by(|a, b| a.0.total_cmp(&b.0));
        let shown = self.thresholds().count().max(FEWEST_SHOWN);
        self.thresholds().chain(beyond.into_iter().map(|(_, crossover)| crossover)).take(shown)
    }

    /// How many times too large or too small the assumption would have to be. `None` if that is past belief, as a
    /// negative count of licences is.
    fn distance(&self, crossover: &Crossover) -> Option<f64> {
        let ratio = crossover.value / self.case.assumption(&crossover.assumption)?.value;
        Some(ratio.max(ratio.recip())).filter(|times| (1.0..=FURTHEST_SHOWN).contains(times))
    }

    fn margin(
        &self,
        appraisal: &Appraisal,
        audit: Option<&Audit>,
        measured: &Measured<'_>,
        crossover: &Crossover,
    ) -> Option<Vec<Text>> {
        let assumption = self.case.assumption(&crossover.assumption)?;
        let mut corrections = audit.into_iter().flat_map(Audit::applied).map(|each| &each.proposal.correction);
        let (value, basis) = match corrections.find(|correction| correction.target == assumption.id) {
            // Nobody has given a range for a corrected value.
            Some(correction) => (
                text![self.quantity(assumption, assumption.value), Text::aside("corrected")],
                self.source(correction.quotes.iter().map(|quote| &quote.item)),
            ),
            None => (self.assumed(assumption), self.basis(appraisal, assumption, crossover)),
        };
        let holds = appraisal.winner == appraisal.preferred.id;
        let side = if (crossover.value <= assumption.value) == holds { "above" } else { "below" };
        let otherwise = holds.then(|| Text::aside(format!("or {} wins", quoted(&name(&crossover.then_wins)))));
        let has_to_be = text![Text::strong(format!("{side} {}", self.found(assumption, crossover.value))), otherwise];
        let actual = measured.get(assumption.id.as_str()).map(|&actual| {
            let is_met = (actual >= crossover.value) == (side == "above");
            let (verdict, tone) = if is_met { ("Holds", Tone::Good) } else { ("Fails", Tone::Bad) };
            text![Text::badge(verdict, tone), format!(" A review measured {}.", self.quantity(assumption, actual))]
        });
        Some(vec![capital(&assumption.title()).into(), has_to_be, value, actual.unwrap_or(basis)])
    }

    fn basis(&self, appraisal: &Appraisal, assumption: &Assumption, crossover: &Crossover) -> Text {
        let source = self.source(self.case.evidence_for(assumption).into_iter().map(|item| &item.id));
        let mut remark = format!("Rated {}.", lower(assumption.evidence_strength));
        if crossover.within_range {
            let money = |amount| self.case.currency().short(amount);
            if let Some(rung) = appraisal.preferred.ahead().iter().find(|rung| rung.resolves.contains(&assumption.id)) {
                remark += &format!(" {} ({}) tests it.", quoted(&stage(rung)), money(rung.amount));
            }
            remark += &format!(" Knowing could save {} at most.", money(crossover.loss_at_bad_end));
        }
        text![source.or(Text::absent("no evidence")), Text::aside(remark)]
    }

    /// The first item by its source, and how many others there are.
    fn source<'i>(&self, ids: impl Iterator<Item = &'i String>) -> Text {
        let mut items = ids.filter_map(|id| self.case.item(id));
        let first = items.next().map(|item| self.citations.cite_as(&item.id, &clip(&item.source, SOURCE_LETTERS)));
        text![first, Some(items.count()).filter(|others| *others > 0).map(|others| format!(" and {others} more"))]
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
    let beyond = if rows == 0 { "" } else { " Each break-even below holds all else fixed." };
    let these = if rows == 1 { "this" } else { "any one of these" };
    let (ours, best) = (name(&appraisal.preferred.id), quoted(&name(&appraisal.winner)));
    // A case with one option need not name it.
    let ours = if ours == "Proposal" { String::new() } else { format!(", {}", quoted(&ours)) };
    let pause = if ours.is_empty() { "" } else { "," };
    let leads = format!("On net present value (NPV), the proposal{ours}{pause} is worth the most.");
    let trails = format!("On net present value (NPV), {best} is worth more than the proposal{ours}.");
    match (appraisal.winner == appraisal.preferred.id, thresholds == 0) {
        (true, false) => format!("{leads} It loses that lead if {these} fails, with all else held fixed."),
        (true, true) => format!("{leads} {steady}{beyond}"),
        (false, false) => {
            format!("{trails} The proposal takes the lead if {these} proves true, with all else held fixed.")
        }
        (false, true) if appraisal.crossovers.iter().any(|crossover| crossover.within_range) => trails + beyond,
        (false, true) => format!("{trails} {steady}{beyond}"),
    }
}
