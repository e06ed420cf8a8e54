//! The first things to know: how real the case is, and the money.

use super::Analysis;
use crate::document::{Block, Text, Tile, Tone, text};
use crate::wording::{quoted, stage};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::vocabulary::Realism;

const MONEY_AT_RISK: &str = "Money at risk";

pub(crate) fn without_risk(mut headline: Vec<Block>) -> Vec<Block> {
    for block in &mut headline {
        if let Block::Tiles(tiles) = block {
            tiles.retain(|tile| tile.label != MONEY_AT_RISK);
        }
    }
    headline
}

impl Analysis<'_> {
    pub fn realism(&self) -> Block {
        let realism = self.case.realism();
        let tone = if realism == Realism::Real { Tone::Neutral } else { Tone::Caution };
        Block::notice(tone, ("realism", realism), realism.meaning())
    }

    /// The ask, the value and the money at risk.
    pub fn headline(&self) -> Vec<Block> {
        let ask = &self.case.brief.ask;
        let asked =
            Tile { label: "Asked for", value: self.money(ask.amount), note: text!["Over ", &ask.duration, "."] };
        let Some(appraisal) = self.appraisal else {
            let missing =
                |label| Tile { label, value: Text::not_recorded(), note: "The case has no economics.".into() };
            return vec![Block::Tiles(vec![asked, missing("Net present value"), missing(MONEY_AT_RISK)])];
        };
        let changes = appraisal.what_if.iter().map(|change| match self.case.assumption(&change.id) {
            Some(assumption) => format!("{} at {}", assumption.title(), self.quantity(assumption, change.value)).into(),
            None => format!("{} at {}", change.id, kriterion_core::money::number(change.value)).into(),
        });
        let what_if = (!appraisal.what_if.is_empty()).then(|| {
            let text =
                text![Text::strong("What if:"), " ", Text::join(changes, ", "), ". This is not the case as written."];
            Block::notice(Tone::Caution, ("what-if", true), text)
        });
        let tiles = vec![asked, self.value_tile(appraisal), self.risk_tile(appraisal), self.outlay_tile(appraisal)];
        what_if.into_iter().chain([Block::Tiles(tiles)]).collect()
    }

    /// What the case's own latest figures are called.
    pub(crate) fn basis_name(&self) -> &'static str {
        if self.superseded().is_some() { "NPV after late evidence" } else { "NPV as submitted" }
    }

    /// Without `is_final`, corrections follow, and the range would not hold for them.
    pub(crate) fn submitted_tile(&self, is_final: bool) -> Option<Tile> {
        let appraisal = self.appraisal?;
        let npv = &appraisal.preferred.npv;
        let earlier = self.superseded().map(|earlier| {
            text!["It was ", Text::strong(earlier.currency().short(earlier.preferred.npv.mid)), " as submitted."]
        });
        let range = is_final.then(|| text![self.npv_bounds(appraisal), self.avoided_loss(appraisal)]);
        let note = Text::join(earlier.into_iter().chain(range), " ").or("The sponsor's figure.".into());
        Some(Tile { label: self.basis_name(), value: self.money(npv.mid), note })
    }

    fn npv_bounds(&self, appraisal: &Appraisal) -> Text {
        let npv = &appraisal.preferred.npv;
        text!["Range: ", self.money(npv.low), " to ", self.money(npv.high), "."]
    }

    fn value_tile(&self, appraisal: &Appraisal) -> Tile {
        let earlier = self.superseded().map(|earlier| {
            text![
                "It was ",
                Text::strong(earlier.currency().short(earlier.preferred.npv.mid)),
                " before late evidence. "
            ]
        });
        let note = text![earlier, self.npv_bounds(appraisal), self.avoided_loss(appraisal)];
        Tile { label: "Net present value", value: self.money(appraisal.preferred.npv.mid), note }
    }

    pub(crate) fn avoided_loss(&self, appraisal: &Appraisal) -> Option<Text> {
        let loss = appraisal.preferred.avoided_loss?;
        Some(text![" Leaves out an avoided loss of ", self.money(loss.low), " to ", self.money(loss.high), "."])
    }

    pub(crate) fn risk_tile(&self, appraisal: &Appraisal) -> Tile {
        let option = &appraisal.preferred;
        let note = match option.ahead().first() {
            Some(next) => text![
                format!("If we fund the next stage, {}, and then stop.", quoted(&stage(next))),
                option.later_peak().map(|peak| text![" It later rises to ", self.money(peak.at_risk), "."]),
            ],
            None => "There is no gate ahead at which to stop.".into(),
        };
        Tile { label: MONEY_AT_RISK, value: self.money(option.money_at_risk), note }
    }

    fn outlay_tile(&self, appraisal: &Appraisal) -> Tile {
        let option = &appraisal.preferred;
        let Some((outlay, highest)) = option.gross_outlay.zip(option.gross_outlay_high) else {
            let note = match option.peak_funding {
                Some(_) => "The deepest that the workbook's cash flow runs, net of what comes in.",
                None => "No row of the workbook is linked as its cash flow.",
            };
            return Tile { label: "Peak funding", value: self.money_if_known(option.peak_funding), note: note.into() };
        };
        let (outlay, highest) = (self.money(outlay), self.money(highest));
        let reach = (highest != outlay).then(|| text![" Could reach ", highest, "."]);
        let sunk = appraisal.sunk.as_ref().map(|sunk| text![" Another ", self.money(sunk.spent), " is already spent."]);
        let avoided = appraisal.preferred.costs_avoided;
        let avoided = (avoided != 0.0).then(|| text![", in place of ", self.money(avoided), " for doing nothing"]);
        Tile {
            label: "Cash to be spent",
            value: outlay,
            note: text!["All costs over the appraisal", avoided, ".", reach, sunk],
        }
    }
}
