//! Counts who upholds what, and applies together what a majority of all seats upholds.

use super::apply::npv;
use super::{Audit, BridgeStep, Objection, Priced, Refusal, Reviewed, Scenario, Status};
use crate::appraisal::{Appraisal, appraise};
use crate::case::Case;
use crate::chair::is_majority;
use crate::records::Rejection;
use std::cmp::Reverse;

/// One seat's last word on the proposals.
#[derive(Clone, Copy, Debug)]
pub struct Ballot<'a> {
    pub member: &'a str,
    /// Among rivals, the one that the seat prefers comes first. `None` where the seats did not revise: each then
    /// upholds what it proposed.
    pub upheld: Option<&'a [String]>,
    pub rejected: &'a [Rejection],
}

impl Audit {
    /// Sets each status, the bridge and the scenarios. Returns the appraisal on the evidence, if anything was applied.
    pub fn settle(&mut self, case: &Case, ballots: &[Ballot<'_>]) -> Option<Appraisal> {
        let seats = self.seats;
        self.corrections.iter_mut().for_each(|each| count(each, ballots, seats));
        self.blockers.iter_mut().chain(&mut self.duties).for_each(|each| count(each, ballots, seats));
        self.set_rivals_aside(ballots);

        let (mut corrected, mut appraisal, mut bridge) = (case.clone(), None, Vec::new());
        let mut running = self.npv_submitted.unwrap_or_default();
        for each in self.corrections.iter_mut().filter(|each| is_upheld(each, false)) {
            let next = each.proposal.correction.apply_over(case, corrected.clone()).ok();
            let Some((next, result)) = next.and_then(|next| appraise(&next).ok()?.map(|result| (next, result))) else {
                each.status = Status::SetAside;
                continue;
            };
            let npv = result.preferred.npv.mid;
            bridge.push(BridgeStep { correction: each.id.clone(), change: npv - running, npv });
            (corrected, appraisal, running) = (next, Some(result), npv);
        }
        (self.npv_on_evidence, self.bridge) = (bridge.last().map(|step| step.npv), bridge);

        self.scenarios.clear();
        for index in 0..self.corrections.len() {
            if is_upheld(&self.corrections[index], true) {
                match self.scenario(case, &self.corrections[index]) {
                    Ok(scenario) => self.scenarios.push(scenario),
                    Err(_) => self.corrections[index].status = Status::SetAside,
                }
            }
        }
        appraisal
    }

    /// Among rivals, the one with the most seats stands. A tie goes to the one that they put first, and then to the
    /// smaller change. A scenario may stand beside a certain correction, which it replaces if its event happens.
    fn set_rivals_aside(&mut self, ballots: &[Ballot<'_>]) {
        let places = |id: &String| -> usize {
            ballots.iter().filter_map(|ballot| ballot.upheld?.iter().position(|each| each == id)).sum()
        };
        let mut order: Vec<&mut Reviewed<Priced>> =
            self.corrections.iter_mut().filter(|each| each.status == Status::Upheld).collect();
        order.sort_by(|a, b| a.proposal.change.abs().total_cmp(&b.proposal.change.abs()));
        order.sort_by_key(|each| (Reverse(each.upheld_by.len()), places(&each.id)));
        let mut standing: Vec<&Reviewed<Priced>> = Vec::new();
        for each in order {
            let is_scenario = each.proposal.correction.event.is_some();
            let mut rivals = standing.iter().filter(|other| each.proposal.rivals.contains(&other.id));
            // The same sum cannot be both certain and a scenario.
            let clashes = |other: &&Reviewed<Priced>| {
                other.proposal.correction.event.is_some() == is_scenario || other.proposal.after == each.proposal.after
            };
            if rivals.any(clashes) {
                each.status = Status::SetAside;
            } else {
                standing.push(each);
            }
        }
    }

    fn scenario(&self, case: &Case, conditional: &Reviewed<Priced>) -> Result<Scenario, Refusal> {
        let others = self.applied().filter(|each| !conditional.proposal.rivals.contains(&each.id));
        let mut all = others.chain([conditional]).map(|each| &each.proposal.correction);
        let corrected = all.try_fold(case.clone(), |corrected, each| each.apply_over(case, corrected))?;
        let event = conditional.proposal.correction.event.clone().unwrap_or_default();
        Ok(Scenario { correction: conditional.id.clone(), event, npv: npv(&corrected, None)? })
    }
}

fn is_upheld(correction: &Reviewed<Priced>, depends_on_event: bool) -> bool {
    correction.status == Status::Upheld && correction.proposal.correction.event.is_some() == depends_on_event
}

fn count<T>(proposal: &mut Reviewed<T>, ballots: &[Ballot<'_>], seats: usize) {
    let proposed = |member: &str| proposal.proposed_by.iter().any(|each| each == member);
    let upholds =
        |ballot: &&Ballot<'_>| ballot.upheld.map_or(proposed(ballot.member), |ids| ids.contains(&proposal.id));
    let upheld_by: Vec<String> = ballots.iter().filter(upholds).map(|ballot| ballot.member.into()).collect();
    // A seat that was lost before its last word has not withdrawn what it proposed.
    let is_unanswered = proposal.proposed_by.iter().any(|member| ballots.iter().all(|ballot| ballot.member != member));
    proposal.status = match upheld_by.len() {
        count if is_majority(count, seats) => Status::Upheld,
        0 if !is_unanswered => Status::Rejected,
        _ => Status::Minority,
    };
    proposal.upheld_by = upheld_by;
    proposal.rejections.clear();
    for ballot in ballots {
        for rejection in ballot.rejected.iter().filter(|rejection| rejection.id == proposal.id) {
            let (member, text) = (ballot.member.into(), rejection.reason.clone());
            proposal.rejections.push(Objection { member, text, evidence_refs: Vec::new() });
        }
    }
}
