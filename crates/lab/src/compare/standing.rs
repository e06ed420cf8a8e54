//! Whether the committee is right more often than a constant answer, and than one agent.

use super::metric::{Arm, group};
use super::page::points;
use super::{Baselines, Contest, Metric, Scores};
use crate::measures::Share;
use crate::statistics::{Interval, mean, paired};
use kriterion_core::money::count;
use kriterion_core::vocabulary::Action;
use kriterion_engine::store::Condition;
use serde::Serialize;

/// C's acceptable actions, on unperturbed traps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    pub acceptable: Share,
    /// The best on the traps that C ran.
    pub best_constant: Action,
    pub over_constant: Lead,
    /// `None` without paired runs of A.
    pub over_single_agent: Option<Lead>,
    pub clear_cases_funded: Option<Share>,
}

/// A difference of shares, with each trap weighing the same however many seeds ran it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lead {
    pub lead: f64,
    pub interval: Option<Interval>,
    pub cases: usize,
}

impl Standing {
    /// `None` without traps.
    pub(super) fn new(committee: &Arm<'_>, scores: &Scores, contests: &[Contest]) -> Option<Self> {
        let plain = || committee.values().copied().filter(|row| row.perturbation.is_none());
        let best_constant = Baselines::new(plain())?.best_constant;
        let gains = plain().filter_map(|row| {
            let trap = row.trap.as_ref()?;
            Some((
                &row.inputs,
                f64::from(trap.acceptable) - f64::from(trap.acceptable_actions.contains(&best_constant)),
            ))
        });
        let by_case: Vec<f64> = group(gains).values().filter_map(|seeds| mean(seeds)).collect();
        let single = contests.iter().find(|each| (each.metric, each.rival) == (Metric::AcceptableAction, Condition::A));
        Some(Self {
            acceptable: scores.metrics.get(&Metric::AcceptableAction)?.pooled,
            best_constant,
            over_constant: Lead { lead: mean(&by_case)?, interval: paired(&by_case), cases: by_case.len() },
            over_single_agent: single.map(|each| Lead {
                lead: each.lead_by_case,
                interval: each.interval,
                cases: each.cases,
            }),
            clear_cases_funded: scores.clear_cases_funded,
        })
    }

    pub fn finding(&self) -> String {
        let sentences = [
            Some(format!("C's action is acceptable on {} of its trap runs.", self.acceptable)),
            Some(format!("Its lead over always answering {} is {}.", self.best_constant, self.over_constant)),
            self.over_single_agent.as_ref().map(|lead| format!("Its lead over A is {lead}.")),
            self.clear_cases_funded.map(|funded| format!("It funded {funded} of the clear cases.")),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl std::fmt::Display for Lead {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let interval = self.interval.map_or("no interval, as every lead is the same".into(), |all| {
            format!("95% interval {} to {}", points(all.low), points(all.high))
        });
        write!(f, "{} points ({interval}, over {})", points(self.lead), count(self.cases as f64, "trap"))
    }
}
