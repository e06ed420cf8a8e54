//! A budget round, for the terminal, the workbench and its paper.

mod adopted;
mod alternatives;
mod cases;

use crate::document::{Block, Document, Part, Text, Tile, Tone, text};
use crate::wording::{capital, name, time};
use kriterion_core::money::count;
use kriterion_core::vocabulary::Realism;
use kriterion_engine::life::rounds::{AdoptedRound, DrawnRound};
use kriterion_round::{Advice, Change, Entry, Pennies};

pub struct RoundView<'a> {
    drawn: &'a DrawnRound,
    advice: &'a Advice,
    adopted: Option<&'a AdoptedRound>,
    controls: Option<&'a dyn Fn(&Entry) -> Text>,
}

impl<'a> RoundView<'a> {
    pub fn advised(drawn: &'a DrawnRound) -> Self {
        Self { drawn, advice: &drawn.advice, adopted: None, controls: None }
    }

    pub fn adopted(adopted: &'a AdoptedRound) -> Self {
        Self { adopted: Some(adopted), ..Self::advised(&adopted.adoption.round) }
    }

    /// Adds a column with what can be done to each case.
    pub fn with_controls(self, controls: &'a dyn Fn(&Entry) -> Text) -> Self {
        Self { controls: Some(controls), ..self }
    }

    pub fn title(&self) -> String {
        self.adopted.map_or("Budget round".into(), |adopted| format!("Budget round {}", adopted.adoption.number))
    }

    pub fn blocks(&self) -> Vec<Block> {
        self.opening().into_iter().chain(self.parts().into_iter().map(Block::Part)).collect()
    }

    /// What a person must see to adopt it.
    pub fn summary(&self) -> Vec<Block> {
        self.opening().into_iter().chain(self.selected()).chain(self.pins().map(Block::Part)).collect()
    }

    pub fn document(&self) -> Document {
        let (kicker, footer) = match self.adopted {
            Some(adopted) => ("Adopted round", format!("Adopted on {}.", time(adopted.adopted_at))),
            None => ("Advice on a round", "This round has not been adopted.".into()),
        };
        Document {
            kicker,
            title: self.title(),
            opening: self.opening(),
            second_page: Vec::new(),
            views: self.parts(),
            footer: text![footer, " Its fingerprint is ", Text::code(&self.drawn.fingerprint), "."],
        }
    }

    fn parts(&self) -> Vec<Part> {
        let parts = [
            self.since_adoption(),
            Some(Part::view("selected", "In the round", self.selected())),
            self.left_out(),
            self.pins(),
            self.limits(),
            Some(self.bases()),
            self.more_budget(),
            self.lessons(),
            Some(self.workings()),
        ];
        parts.into_iter().flatten().collect()
    }

    fn opening(&self) -> Vec<Block> {
        let advice = self.advice;
        let mut blocks = self.standing();
        let invented = match self.drawn.realism {
            Realism::Fictional => Some("The evidence in these cases is fictional."),
            Realism::Mixed => Some("Some of the evidence in these cases is fictional."),
            Realism::Real => None,
        };
        blocks.extend(invented.map(|words| Block::notice(Tone::Caution, ("realism", self.drawn.realism), words)));
        if !advice.proved_best {
            let words = format!(
                "This set keeps every rule, but is not proved to be the best: the search stopped at its limit. Another could be worth up to {} more. Pin some cases to make the choice smaller.",
                self.exact(advice.doubt)
            );
            blocks.push(Block::notice(Tone::Bad, ("round", "not-proved"), words));
        }
        for entry in advice.selected.iter().filter(|entry| !entry.blockers.is_empty()) {
            let words = text![
                Text::strong(format!("{} is in, but has a blocker.", entry.title)),
                " ",
                entry.blockers.join(" ")
            ];
            blocks.push(Block::notice(Tone::Bad, ("round", "blocker"), words));
        }
        blocks.extend(advice.warnings.iter().map(|words| Block::notice(Tone::Caution, ("round", "warning"), words)));
        blocks.push(self.tiles());
        blocks.extend(advice.cost_of_pins.map(|cost| {
            let cost = if cost == Pennies::ZERO { "no".into() } else { format!("{} of", self.exact(cost)) };
            Block::notice(Tone::Neutral, ("round", "pinned"), format!("Pinning gives up {cost} NPV."))
        }));
        blocks
    }

    fn tiles(&self) -> Block {
        let advice = self.advice;
        let tile =
            |label, amount, note: String| Tile { label, value: Text::figure(self.short(amount)), note: note.into() };
        let released = match (self.short(advice.released), advice.new_money) {
            _ if advice.released == Pennies::ZERO => "Nothing was released before it.".into(),
            (released, true) => format!("New money. The {released} released before it does not count."),
            (released, false) => format!("The {released} released before it counts against it."),
        };
        let chosen = format!("For {} of {}.", advice.selected.len(), count(advice.entries().count() as f64, "case"));
        let unvalued = advice.selected.iter().filter(|entry| entry.npv.is_none()).count() as f64;
        let without = if unvalued > 0.0 {
            format!(", without {} with no economics", count(unvalued, "case"))
        } else {
            String::new()
        };
        Block::Tiles(vec![
            tile("Budget", advice.budget, released),
            tile("New money allocated", advice.allocated, chosen),
            tile("Left over", advice.unallocated, "Neither released before nor allocated.".into()),
            tile("Net present value", advice.npv, format!("{}{without}.", capital(advice.basis.words()))),
        ])
    }

    fn short(&self, amount: Pennies) -> String {
        self.advice.currency().short(amount.units())
    }

    fn exact(&self, amount: Pennies) -> String {
        self.advice.currency().full(amount.units())
    }

    /// Such as "brings in A and displaces B". `None` when nothing changes.
    fn change(&self, change: &Change) -> Option<String> {
        const MOST_NAMED: usize = 6;
        let title = |id: &String| match option_in(change, id) {
            Some(option) => format!("{} (as “{}”)", self.advice.title(id), name(option)),
            None => self.advice.title(id).into(),
        };
        let titles = |ids: &[String]| {
            let mut named: Vec<String> = ids.iter().take(MOST_NAMED).map(title).collect();
            named.extend((ids.len() > MOST_NAMED).then(|| count((ids.len() - MOST_NAMED) as f64, "other case")));
            listed(named, " and ")
        };
        let switches = change.switches.iter().map(|pick| {
            format!(
                "moves {} to its option “{}”",
                self.advice.title(&pick.case_id),
                name(pick.option.as_deref().unwrap_or_default())
            )
        });
        let sides = [("brings in", &change.brings_in), ("displaces", &change.displaces)];
        let sides =
            sides.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(verb, ids)| format!("{verb} {}", titles(ids)));
        Some(listed(sides.chain(switches).collect(), ", and ")).filter(|words| !words.is_empty())
    }
}

/// The option with which a case would come in, if it has several.
fn option_in<'a>(change: &'a Change, case_id: &str) -> Option<&'a str> {
    change.with_options.iter().find(|pick| pick.case_id == case_id)?.option.as_deref()
}

fn listed(mut parts: Vec<String>, before_last: &str) -> String {
    match parts.pop() {
        Some(last) if !parts.is_empty() => format!("{}{before_last}{last}", parts.join(", ")),
        only => only.unwrap_or_default(),
    }
}
