//! Whether a correction can still be adopted. This is read from the case alone, so that an undo reopens it.

use super::Corrections;
use kriterion_core::case::{Case, Evidence, Line};
use kriterion_core::corrections::{Change, Priced, Reviewed};
use kriterion_core::fingerprint::fingerprint;
use serde::Serialize;

/// Where a correction stands in the case as it is now.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum InCase {
    Open,
    Adopted,
    /// The case has moved on from what was priced.
    Changed {
        why: String,
    },
}

impl std::fmt::Display for InCase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Open => f.write_str("Not adopted"),
            Self::Adopted => f.write_str("Adopted"),
            Self::Changed { why } => write!(f, "Cannot be adopted: {why}"),
        }
    }
}

impl Corrections {
    pub(super) fn standing(&self, chosen: &Reviewed<Priced>, now: &Case) -> InCase {
        if self.is_adopted(&chosen.proposal, now) {
            return InCase::Adopted;
        }
        let mut rivals = chosen.proposal.rivals.iter().filter_map(|id| self.adoptable.correction(id));
        let rival = rivals.find(|rival| self.is_adopted(&rival.proposal, now));
        let rival = rival.map(|rival| format!("the case has adopted {}, which corrects the same thing", rival.id));
        let why = rival
            .or_else(|| self.changed_target(&chosen.proposal, now))
            .or_else(|| self.changed_basis(&chosen.proposal, now));
        why.map_or(InCase::Open, |why| InCase::Changed { why })
    }

    fn is_adopted(&self, priced: &Priced, now: &Case) -> bool {
        match priced.correction.change(&self.judged) {
            Ok(Change::Assumption(new)) => {
                now.assumption(&new.id).is_some_and(|it| (it.value, &it.unit) == (new.value, &new.unit))
            }
            Ok(Change::Line(new)) => line(now, &new.id).is_some_and(|line| are_alike(line, &new)),
            Ok(Change::NewLine(_)) => line(now, &written_to(priced, &self.judged)).is_some(),
            Err(_) => false,
        }
    }

    fn changed_target(&self, priced: &Priced, now: &Case) -> Option<String> {
        let (judged, label) = (&self.judged, &priced.label);
        let gone = || Some(format!("the case no longer has {label}"));
        match priced.correction.change(judged) {
            Err(refusal) => Some(refusal.to_string()),
            Ok(Change::Assumption(new)) => {
                let Some((old, now)) = judged.assumption(&new.id).zip(now.assumption(&new.id)) else { return gone() };
                let [was, is] = [old, now].map(|each| judged.currency().quantity(each.value, each.unit.as_deref()));
                ((old.value, &old.unit) != (now.value, &now.unit))
                    .then(|| format!("{label} was {was} in the run, and is now {is}"))
            }
            Ok(Change::Line(new)) => {
                let Some((old, now)) = line(judged, &new.id).zip(line(now, &new.id)) else { return gone() };
                (!are_alike(old, now)).then(|| format!("the line {label} has changed since the run"))
            }
            // A line added since may be this very cost or benefit, typed by hand or adopted from another run.
            Ok(Change::NewLine(new)) => {
                let is_ours = |id: &String| {
                    self.adoptable.corrections.iter().any(|each| written_to(&each.proposal, judged) == *id)
                };
                let added = lines(now)
                    .iter()
                    .find(|each| each.kind == new.kind && line(judged, &each.id).is_none() && !is_ours(&each.id));
                added.map(|added| {
                    format!(
                        "the case has gained the {} “{}” since the run, which may be the same one",
                        new.kind,
                        added.title()
                    )
                })
            }
        }
    }

    /// The evidence that it cites, and the units that its figures are in.
    fn changed_basis(&self, priced: &Priced, now: &Case) -> Option<String> {
        let words = |item: &Evidence| (item.claim.clone(), item.quote.clone());
        let mut cited = priced.correction.evidence_refs.iter();
        if let Some(id) = cited.find(|id| self.judged.item(id).map(words) != now.item(id).map(words)) {
            return Some(format!("its evidence, {id}, has been changed or removed since the run"));
        }
        let units =
            |case: &Case| case.economics.as_ref().map(|economics| (economics.currency.clone(), economics.period));
        (units(&self.judged) != units(now))
            .then(|| "the case's currency or length of period has changed since the run".into())
    }
}

/// The id of the assumption or line. A new line's comes from what it says, so it is known again however it is edited.
pub(super) fn written_to(priced: &Priced, judged: &Case) -> String {
    match priced.correction.change(judged) {
        Ok(Change::NewLine(Line { kind, formula, at, from, to, options, .. })) => {
            let says = (formula, at, from, to, options, &priced.correction.evidence_refs);
            format!("added-{kind}-{:.6}", fingerprint(&says))
        }
        _ => priced.correction.target.clone(),
    }
}

fn lines(case: &Case) -> &[Line] {
    case.economics.as_ref().map_or(&[], |economics| &economics.lines)
}

fn line<'a>(case: &'a Case, id: &str) -> Option<&'a Line> {
    lines(case).iter().find(|line| line.id == id)
}

/// A new label changes no figure.
fn are_alike(a: &Line, b: &Line) -> bool {
    Line { label: b.label.clone(), ..a.clone() } == *b
}
