//! Whether a round is adopted, and how decisions have kept to it since.

use super::RoundView;
use crate::document::{Block, Part, Table, Text, Tone, text};
use crate::wording::{capital, name, time, word};
use kriterion_core::money::Currency;
use kriterion_engine::life::rounds::AdoptedRound;
use kriterion_round::Pennies;

impl RoundView<'_> {
    pub(super) fn standing(&self) -> Vec<Block> {
        let Some(adopted) = self.adopted else {
            let words = text![Text::strong("This is advice."), " It binds no one until a person adopts it."];
            return vec![Block::notice(Tone::Neutral, ("round", "advice"), words)];
        };
        let (adoption, signed) = (&adopted.adoption, if adopted.signed { "signed" } else { "unsigned" });
        let who = format!("Adopted by {} on {} ({signed}).", name(&adoption.owner), time(adopted.adopted_at));
        let replaces = (adoption.number > 1).then(|| format!(" It supersedes round {}.", adoption.number - 1));
        let state = match adopted.superseded_at {
            Some(at) => {
                let words = format!("Superseded by round {} on {}.", adoption.number + 1, time(at));
                Block::notice(Tone::Caution, ("round", "superseded"), text![Text::strong(words), " ", who])
            }
            None => {
                let force =
                    " It releases no money. A decision that breaks its budget or a rule needs a recorded reason.";
                Block::notice(Tone::Good, ("round", "adopted"), text![Text::strong(who), replaces, force])
            }
        };
        let damaged = adopted.faults.iter().map(|fault| {
            let words = format!("A record is damaged, so what was released since may be wrong. {fault}");
            Block::notice(Tone::Bad, ("account", "damaged"), words)
        });
        let over = adopted.released_since.values().copied().sum::<Pennies>() - self.advice.room();
        let over = match (over, over + self.still_to_release(adopted)) {
            _ if adopted.superseded_at.is_some() => None,
            (over, _) if over.units() >= 0.5 => Some(format!("Releases are {} over the budget.", self.exact(over))),
            (_, ahead) if ahead.units() >= 0.5 => Some(format!(
                "If all that is allocated is released, releases will be {} over the budget.",
                self.exact(ahead)
            )),
            _ => None,
        };
        let over = over.map(|words| Block::notice(Tone::Bad, ("round", "over-budget"), words));
        [state].into_iter().chain(damaged).chain(over).chain([Block::Quote(text![&adoption.rationale])]).collect()
    }

    pub(super) fn since_adoption(&self) -> Option<Part> {
        let adopted = self.adopted?;
        let departures = adopted.departures.iter().map(|it| {
            let amount = it.amount.map(|amount| format!(", {}", Currency(&it.currency).full(amount)));
            let decision =
                text![word(it.action), amount, Text::aside(format!("{}, {}", name(&it.owner), time(it.time)))];
            vec![text![&it.title], decision, text![capital(&it.grounds), "."], text![&it.reason]]
        });
        let head = ["Case", "Decision", "What it broke", "The reason given"];
        let mut blocks = Vec::from_iter((!adopted.released_since.is_empty()).then(|| self.releases(adopted)));
        blocks.extend(
            (!adopted.departures.is_empty()).then(|| Block::table("Decisions against the round", &head, departures)),
        );
        (!blocks.is_empty()).then(|| Part::view("since", "Since it was adopted", blocks))
    }

    fn releases(&self, adopted: &AdoptedRound) -> Block {
        let advice = self.advice;
        let cells = |title: Text, amounts: [Pennies; 3]| {
            [title].into_iter().chain(amounts.map(|amount| self.figure(Some(amount)))).collect::<Vec<Text>>()
        };
        let row = |title: Text, allocated: Pennies, released: Pennies| {
            let over = (released > allocated)
                .then(|| Text::aside(format!("{} beyond the round", self.exact(released - allocated))));
            cells(text![title, over], [allocated, released, (allocated - released).max(Pennies::ZERO)])
        };
        let since = |id: &String| adopted.released_since.get(id).copied().unwrap_or_default();
        let selected =
            advice.selected.iter().map(|it| row(text![&it.title], it.amount.unwrap_or_default(), since(&it.case_id)));
        let others = adopted.released_since.iter().filter(|(id, _)| !advice.selects(id)).map(|(id, released)| {
            let departure = adopted.departures.iter().find(|it| it.case_id == *id);
            let title = departure.map_or(advice.title(id), |it| &it.title);
            row(title.into(), Pennies::ZERO, *released)
        });
        let head = ["Case", ">Allocated", ">Released since", ">Still to release"];
        let mut table = Table::new("Releases against the round", &head, selected.chain(others));
        let released = adopted.released_since.values().copied().sum();
        table.totals.push(cells(Text::strong("Total"), [advice.allocated, released, self.still_to_release(adopted)]));
        Block::Table(table)
    }

    /// What one case has had beyond its allocation takes nothing from another's.
    fn still_to_release(&self, adopted: &AdoptedRound) -> Pennies {
        let rest = self.advice.selected.iter().map(|entry| {
            entry.amount.unwrap_or_default() - adopted.released_since.get(&entry.case_id).copied().unwrap_or_default()
        });
        rest.map(|rest| rest.max(Pennies::ZERO)).sum()
    }
}
