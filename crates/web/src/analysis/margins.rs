//! What has to be true after an audit: the nearest values at which the answer turns, and what each figure rests on.

use super::Analysis;
use super::thresholds::MOST_SHOWN;
use crate::document::{Table, Text, text};
use crate::wording::{lower, stage};
use kriterion_core::appraisal::{Appraisal, Crossover};
use kriterion_core::case::Assumption;
use kriterion_core::corrections::Audit;

/// Values outside their ranges fill the table up to this many rows.
const FEWEST_SHOWN: usize = 3;
const FURTHEST_SHOWN: f64 = 4.0;
const MOST_SOURCES: usize = 2;

impl Analysis<'_> {
    pub(super) fn margins(&self, appraisal: &Appraisal, audit: &Audit) -> Table {
        let beyond = self.turning_points().filter(|crossover| !crossover.within_range);
        let mut beyond: Vec<_> = beyond.filter_map(|crossover| Some((self.distance(crossover)?, crossover))).collect();
        beyond.sort_by(|a, b| a.0.total_cmp(&b.0));
        let beyond = beyond.into_iter().map(|(_, crossover)| crossover);
        let shown = self.thresholds().count().clamp(FEWEST_SHOWN, MOST_SHOWN);
        let crossovers = self.thresholds().chain(beyond).take(shown);
        let rows = crossovers.filter_map(|crossover| self.margin(appraisal, audit, crossover));
        let now = if audit.npv_on_evidence.is_some() { "On the evidence" } else { "The case assumes" };
        let head = ["Assumption", "Has to be", now, "Rests on"];
        Table::new("What has to be true", &head, rows)
    }

    /// How many times too large or too small the assumption would have to be. `None` if that is past belief, as a
    /// negative count of licences is.
    fn distance(&self, crossover: &Crossover) -> Option<f64> {
        let ratio = crossover.value / self.case.assumption(&crossover.assumption)?.value;
        Some(ratio.max(ratio.recip())).filter(|times| (1.0..=FURTHEST_SHOWN).contains(times))
    }

    fn margin(&self, appraisal: &Appraisal, audit: &Audit, crossover: &Crossover) -> Option<Vec<Text>> {
        let assumption = self.case.assumption(&crossover.assumption)?;
        let mut corrections = audit.applied().map(|each| &each.proposal.correction);
        let (value, basis) = match corrections.find(|correction| correction.target == assumption.id) {
            // Nobody has given a range for a corrected value.
            Some(correction) => (
                text![self.quantity(assumption, assumption.value), Text::aside("corrected")],
                self.sources(correction.quotes.iter().map(|quote| &quote.item)),
            ),
            None => (self.assumed(assumption), self.basis(appraisal, assumption, crossover)),
        };
        let [title, has_to_be] = self.condition(appraisal, assumption, crossover);
        Some(vec![title, has_to_be, value, basis])
    }

    fn basis(&self, appraisal: &Appraisal, assumption: &Assumption, crossover: &Crossover) -> Text {
        let sources = self.sources(self.case.evidence_for(assumption).into_iter().map(|item| &item.id));
        let mut remark = format!("The case rates this evidence {}.", lower(assumption.evidence_strength));
        if crossover.within_range {
            let saving = self.case.currency().short(crossover.loss_at_bad_end);
            remark += &format!(" Learning the truth could save up to {saving}.");
            if let Some(rung) = appraisal.preferred.ahead().iter().find(|rung| rung.resolves.contains(&assumption.id)) {
                remark += &format!(" “{}” would test it.", stage(rung));
            }
        }
        text![sources.or(Text::absent("no item")), Text::aside(remark)]
    }

    fn sources<'i>(&self, ids: impl Iterator<Item = &'i String>) -> Text {
        let items = ids.filter_map(|id| self.case.item(id)).take(MOST_SOURCES);
        Text::join(items.map(|item| self.citations.cite_as(&item.id, &item.source)), "; ")
    }
}
