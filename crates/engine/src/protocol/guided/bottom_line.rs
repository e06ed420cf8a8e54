//! The economics in a few sentences, put just before a verdict is asked for.

use super::{Context, Edition};

impl Context {
    pub(super) fn bottom_line(&self) -> String {
        let Some(appraisal) = &self.appraisal else { return "The case has no economics.".into() };
        let (money, proposal) = (|amount| appraisal.currency().short(amount), &appraisal.preferred);
        let (mut sentences, mut offered) = (Vec::new(), Vec::new());
        for rung in proposal.ahead() {
            if !offered.contains(&rung.action) {
                offered.push(rung.action);
                sentences.push(format!("{} costs {}.", rung.action, money(rung.amount)));
            }
        }
        // The outlook comes last, and in the words of the conclusions, or a small model gives one answer to every case.
        let (outlooks, place) = match self.edition {
            Edition::Guided1 => (FIRST_OUTLOOKS, 0),
            _ => (OUTLOOKS, sentences.len()),
        };
        let npv = &proposal.npv;
        let outlook = match proposal.avoided_loss {
            Some(loss) => format!(", but that leaves out losses of up to {} that it would avoid", money(loss.high)),
            None => outlooks[[npv.low, npv.mid, npv.high].iter().take_while(|npv| **npv <= 0.0).count()].into(),
        };
        sentences.insert(place, format!("The proposal's NPV is {}{outlook}.", money(npv.mid)));
        sentences.join(" ")
    }
}

/// By how many of the worst, planned and best cases fail to pay.
const OUTLOOKS: [&str; 4] = [
    ". The proposal is profitable even in the worst case, if its assumptions hold",
    ". The proposal is uncertain: it pays as planned, but could lose money",
    ". The proposal is uncertain: it loses money as things stand, and pays if they improve",
    ". The proposal is unprofitable even in the best case, on these figures alone",
];

const FIRST_OUTLOOKS: [&str; 4] = [
    ": it pays even in the worst case",
    ": it pays as planned, but could lose money",
    ": it loses money as things stand, and pays only if they improve",
    ": it loses money even in the best case",
];
