//! Gathers the seats' proposals. Equal ones become one, and rivals are marked.

use super::apply::npv;
use super::{
    Audit, Constraint, Correction, NEW_BENEFIT, NEW_COST, Objection, Priced, ProposalKind, Quote, Refusal, Refused,
    Reviewed, Status,
};
use crate::case::Case;

/// Two corrections are equal when their effects on the NPV differ by no more than this share.
const EQUAL_WITHIN: f64 = 1e-3;

/// What one seat proposed in one reply, not yet checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proposals {
    pub member: String,
    pub corrections: Vec<Correction>,
    pub blockers: Vec<Constraint>,
    pub duties: Vec<Constraint>,
}

impl Audit {
    pub fn open(case: &Case, seats: usize) -> Self {
        Self { seats, npv_submitted: npv(case, None).ok(), ..Self::default() }
    }

    /// Checks, prices and merges a round of proposals. Those of earlier rounds keep their ids. New ones are numbered by
    /// what they say, because an order by seat would show their authors.
    pub fn propose(&mut self, case: &Case, round: &[&Proposals]) {
        let known = [self.corrections.len(), self.blockers.len(), self.duties.len()];
        for Proposals { member, corrections, blockers, duties } in round {
            for correction in corrections {
                match correction.price(case) {
                    Ok(priced) => merge(&mut self.corrections, priced, member, is_equal),
                    Err(why) => {
                        let proposal = format!("{} = {}", correction.target, correction.formula);
                        self.refuse(member, ProposalKind::Correction, proposal, &correction.evidence_refs, &why);
                    }
                }
            }
            blockers.iter().for_each(|blocker| self.add_constraint(case, member, ProposalKind::Blocker, blocker));
            duties.iter().for_each(|duty| self.add_constraint(case, member, ProposalKind::Duty, duty));
        }
        self.corrections[known[0]..].sort_by(|a, b| b.proposal.change.abs().total_cmp(&a.proposal.change.abs()));
        self.blockers[known[1]..].sort_by_key(|each| each.proposal.quote.item.clone());
        self.duties[known[2]..].sort_by_key(|each| each.proposal.quote.item.clone());
        number(&mut self.corrections, "co");
        number(&mut self.blockers, "bl");
        number(&mut self.duties, "du");
        self.mark_rivals();
    }

    /// Notes on each correction the others that put the same thing right.
    pub fn mark_rivals(&mut self) {
        for index in 0..self.corrections.len() {
            let one = &self.corrections[index];
            let rivals = self.corrections.iter().filter(|other| other.id != one.id && are_rivals(one, other));
            self.corrections[index].proposal.rivals = rivals.map(|other| other.id.clone()).collect();
        }
    }

    /// Files an objection under the proposal with this id, if there is one.
    pub fn object(&mut self, id: &str, objection: Objection) {
        let corrections = self.corrections.iter_mut().map(|each| (&each.id, &mut each.objections));
        let constraints = self.blockers.iter_mut().chain(&mut self.duties);
        let mut all = corrections.chain(constraints.map(|each| (&each.id, &mut each.objections)));
        if let Some((_, objections)) = all.find(|(each, _)| *each == id) {
            objections.push(objection);
        }
    }

    fn add_constraint(&mut self, case: &Case, member: &str, kind: ProposalKind, constraint: &Constraint) {
        let Quote { item, text } = &constraint.quote;
        match Quote::find(case, item, text) {
            Ok(quote) => {
                let list = if kind == ProposalKind::Blocker { &mut self.blockers } else { &mut self.duties };
                let checked = Constraint { text: constraint.text.clone(), quote };
                merge(list, checked, member, |old, new, _| old.proposal.quote.item == new.quote.item);
            }
            Err(why) => self.refuse(member, kind, text.clone(), std::slice::from_ref(item), &why),
        }
    }

    fn refuse(&mut self, member: &str, kind: ProposalKind, proposal: String, refs: &[String], why: &Refusal) {
        let (member, evidence_refs, why) = (member.into(), refs.to_vec(), why.to_string());
        self.refused.push(Refused { member, kind, proposal, evidence_refs, why });
    }
}

fn merge<T>(list: &mut Vec<Reviewed<T>>, proposal: T, member: &str, same: fn(&Reviewed<T>, &T, &str) -> bool) {
    match list.iter_mut().find(|old| same(old, &proposal, member)) {
        Some(old) if old.proposed_by.iter().any(|each| each == member) => {}
        Some(old) => old.proposed_by.push(member.into()),
        None => list.push(Reviewed {
            id: String::new(),
            proposal,
            status: Status::Minority,
            proposed_by: vec![member.into()],
            upheld_by: Vec::new(),
            objections: Vec::new(),
            rejections: Vec::new(),
        }),
    }
}

fn number<T>(list: &mut [Reviewed<T>], prefix: &str) {
    list.iter_mut().enumerate().for_each(|(index, each)| each.id = format!("{prefix}:{}", index + 1));
}

/// The same effect, on the same target or from the same item. What one seat proposes twice under two targets is two
/// corrections.
fn is_equal(old: &Reviewed<Priced>, new: &Priced, member: &str) -> bool {
    let (ours, theirs) = (&old.proposal.correction, &new.correction);
    let same_effect = match (old.proposal.change, new.change) {
        // Only another option moves.
        (0.0, 0.0) => old.proposal.after == new.after && ours.option == theirs.option,
        (a, b) => (a - b).abs() <= EQUAL_WITHIN * a.abs().max(b.abs()),
    };
    let same_words = (&ours.target, &ours.formula) == (&theirs.target, &theirs.formula);
    let is_another_seats = old.proposed_by.iter().all(|each| each != member);
    let same_subject = share_a_target(ours, theirs) || share_an_item(ours, theirs) && (same_words || is_another_seats);
    same_effect && same_subject && ours.event.is_some() == theirs.event.is_some()
}

/// Corrections of one target, or different seats' ways of drawing one item's consequence.
fn are_rivals(a: &Reviewed<Priced>, b: &Reviewed<Priced>) -> bool {
    let (ours, theirs) = (&a.proposal.correction, &b.proposal.correction);
    let same_way = a.proposal.change * b.proposal.change > 0.0;
    let one_seat_has_both = a.proposed_by.iter().any(|member| b.proposed_by.contains(member));
    let same_line = (&ours.target, &a.proposal.after) == (&theirs.target, &b.proposal.after) && same_way;
    share_a_target(ours, theirs) || share_an_item(ours, theirs) && same_way && (same_line || !one_seat_has_both)
}

fn share_a_target(a: &Correction, b: &Correction) -> bool {
    a.target == b.target && ![NEW_COST, NEW_BENEFIT].contains(&a.target.as_str())
}

/// Whether the item that decides each is the same.
fn share_an_item(a: &Correction, b: &Correction) -> bool {
    let deciding =
        |each: &Correction| each.quotes.first().map(|quote| &quote.item).or(each.evidence_refs.first()).cloned();
    deciding(a) == deciding(b)
}
