//! A run's corrections one by one, with all that a person needs in order to adopt or leave each.

use crate::document::{Block, Text};
use crate::wording::{capital, name};
use kriterion_core::corrections::{Audit, Constraint, Priced, Quote, Reviewed, Status};
use kriterion_core::money::{Currency, count};
use kriterion_engine::life::panel::HeldCorrection;

pub struct CorrectionsView<'a> {
    pub audit: &'a Audit,
    pub currency: Currency<'a>,
}

impl CorrectionsView<'_> {
    pub fn opening(&self) -> Vec<Block> {
        let money = |npv| self.currency.full(npv);
        let npv = match (self.audit.npv_submitted, self.audit.npv_on_evidence) {
            (Some(before), Some(after)) => {
                format!("The NPV is {} as submitted, and {} on the evidence.", money(before), money(after))
            }
            (Some(before), None) => {
                format!("The NPV is {} as submitted. No correction was applied to it.", money(before))
            }
            (None, _) => "The case has no economics to correct.".into(),
        };
        let about = match self.audit.corrections.len() {
            0 if self.audit.seats == 0 => "No model has audited this case.".into(),
            0 => "No seat proposed a correction that passed its check.".into(),
            number => format!(
                "Models proposed {}, and Kriterion checked each figure against the evidence and priced it. The case \
                 changes only if a person adopts one.",
                count(number as f64, "correction")
            ),
        };
        vec![Block::paragraph(Text::strong(npv)), Block::paragraph(about)]
    }

    /// `in_case` says where it stands in the case today, if that is known.
    pub fn correction(&self, each: &Reviewed<Priced>, in_case: Option<String>) -> Block {
        self.priced(&each.id, &each.proposal, ("The seats", self.support(each)), in_case, objections(each))
    }

    pub fn of_person(&self, held: &HeldCorrection, in_case: Option<String>) -> Block {
        let who = format!("{}, a person on the committee. No seat has judged it", held.person.name);
        self.priced(&held.id, &held.priced, ("Raised by", who), in_case, None)
    }

    fn priced(
        &self,
        id: &str,
        Priced { correction, label, before, after, npv, rivals, .. }: &Priced,
        (held_by, support): (&str, String),
        in_case: Option<String>,
        against: Option<Block>,
    ) -> Block {
        let change = before.as_ref().map_or(format!("Add {after}"), |before| format!("From {before} to {after}"));
        let facts = Block::facts([
            ("Change", Some(change.into())),
            ("Worked out as", Some(Text::code(&correction.formula))),
            ("Only if", correction.event.as_ref().map(Into::into)),
            ("NPV with this alone", Some(Text::figure(self.currency.full(*npv)))),
            (held_by, Some(support.into())),
            ("Cannot be combined with", (!rivals.is_empty()).then(|| rivals.join(", ").into())),
            ("The reason given", Some((&correction.reason).into())),
            ("In the case", in_case.map(Into::into)),
        ]);
        let blocks = [facts].into_iter().chain(correction.quotes.iter().map(quote)).chain(against);
        Block::part(format!("{id}: {}", capital(label)), blocks.collect())
    }

    /// What cannot be adopted: blockers, duties, and proposals that failed their check.
    pub fn others(&self) -> Vec<Block> {
        let constraints = |kind: &str, all: &[Reviewed<Constraint>]| -> Vec<Block> {
            let part = |each: &Reviewed<Constraint>| {
                let said = [
                    Block::paragraph(&each.proposal.text),
                    quote(&each.proposal.quote),
                    Block::paragraph(self.support(each)),
                ];
                Block::part(format!("{}: {kind}", each.id), said.into_iter().chain(objections(each)).collect())
            };
            all.iter().map(part).collect()
        };
        let refused =
            self.audit.refused.iter().map(|each| format!("A {}, “{}”: {}.", each.kind, each.proposal, each.why).into());
        let refused = Block::listed("Refused, and not verified", refused);
        let blockers = constraints("Money must wait", &self.audit.blockers);
        blockers
            .into_iter()
            .chain(constraints("Doing nothing is not open to us", &self.audit.duties))
            .chain(refused)
            .collect()
    }

    fn support<T>(&self, each: &Reviewed<T>) -> String {
        let seats = format!("{} of {}", each.upheld_by.len(), count(self.audit.seats as f64, "seat"));
        match each.status {
            Status::Upheld => format!("Upheld by {seats}"),
            Status::SetAside => format!("Held by {seats}, but set aside for another correction"),
            Status::Minority => format!("Held by {seats}, which is no majority"),
            Status::Rejected => "Rejected: no seat holds it".into(),
        }
    }
}

fn quote(quote: &Quote) -> Block {
    Block::Quote(format!("“{}” ({})", quote.text, quote.item).into())
}

fn objections<T>(each: &Reviewed<T>) -> Option<Block> {
    let all = each.rejections.iter().chain(&each.objections);
    Block::listed(
        "Said against it",
        all.map(|objection| format!("{}: {}", name(&objection.member), objection.text).into()),
    )
}
