//! The options side by side, the scenarios and the funding ladder.

use super::{Analysis, not_known};
use crate::document::{Block, Text, Tone, text};
use crate::wording::{capital, name, stage};
use kriterion_core::appraisal::{Appraisal, Figure, OptionAppraisal, Rung};
use kriterion_core::money::years;
use kriterion_core::vocabulary::DO_NOTHING;

pub(crate) const NO_STAGES: &str = "The case sets out no stages, so the proposal has no gate at which to stop.";

impl Analysis<'_> {
    /// The proposal, and then the others from the highest NPV down.
    pub(crate) fn side_by_side(&self, appraisal: &Appraisal) -> Block {
        let costed = |option: &OptionAppraisal| {
            let cells = vec![
                title(appraisal, &option.id),
                self.money(option.npv.mid),
                text![self.money(option.npv.low), " to ", self.money(option.npv.high)],
                payback(option),
                self.money_if_known(option.peak_funding),
            ];
            (option.id == appraisal.preferred.id, option.npv.mid, cells)
        };
        let idle = vec![title(appraisal, DO_NOTHING), self.money(0.0), "–".into(), "–".into(), "–".into()];
        let mut rows: Vec<_> = appraisal.options.iter().map(costed).chain([(false, 0.0, idle)]).collect();
        rows.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let head = ["Against doing nothing", ">NPV", ">NPV, worst to best", ">Payback", ">Peak funding"];
        Block::table("The options side by side", &head, rows.into_iter().map(|(_, _, cells)| cells))
    }

    pub(crate) fn uncosted(&self, appraisal: &Appraisal) -> Option<Block> {
        let uncosted =
            self.case.brief.alternatives.iter().filter(|id| *id != DO_NOTHING && appraisal.option(id).is_none());
        let uncosted: Vec<String> = uncosted.map(|id| name(id)).collect();
        (!uncosted.is_empty())
            .then(|| Block::note(format!("Named in the case, but not costed: {}.", uncosted.join(", "))))
    }

    /// The assumptions that a stage would settle, by name, and the items of evidence.
    pub(crate) fn settled_by(&self, rung: &Rung) -> Text {
        let cite = |id: &String| match self.case.assumption(id) {
            Some(assumption) => self.citations.cite_as(id, &assumption.title()),
            None => self.citations.cite(id),
        };
        Text::join(rung.resolves.iter().map(cite), ", ")
    }

    pub fn options(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let title = |id: &str| title(appraisal, id);
        let costed = |option: &OptionAppraisal| {
            vec![
                title(&option.id),
                self.money(option.npv.mid),
                self.money_if_known(option.npv_cash),
                self.money_if_known(option.present_cost),
                payback(option),
                match option.benefit_cost_ratio {
                    _ if !option.knows(Figure::BenefitCostRatio) => not_known(),
                    None => Text::absent("no costs"),
                    Some(ratio) => format!("{ratio:.2}").into(),
                },
            ]
        };
        let (zero, none) = (self.money(0.0), Text::from("–"));
        let idle_cost = self.money_if_known(appraisal.do_nothing.present_cost);
        let idle = vec![title(DO_NOTHING), zero.clone(), zero, idle_cost, none.clone(), none];
        let head = ["Option", ">NPV", ">NPV, cash only", ">Present cost", ">Payback", ">Benefit to cost"];
        let mut blocks = vec![Block::table("Options", &head, appraisal.options.iter().map(costed).chain([idle]))];
        blocks.extend(self.uncosted(appraisal));
        [Block::part("Options", blocks)].into_iter().chain(self.scenarios(appraisal)).collect()
    }

    /// The proposal's ladder, with those of the other options folded beneath it.
    pub fn ladder(&self) -> Vec<Block> {
        let Some(appraisal) = self.appraisal else { return Vec::new() };
        let preferred = &appraisal.preferred;
        let mut blocks = if preferred.ladder.is_empty() {
            vec![Block::paragraph(NO_STAGES)]
        } else {
            let meaning = "Money at risk is what has been spent by the gate at the end of a stage, plus what is \
                           committed, plus the cost of leaving.";
            vec![self.rungs(&preferred.id, &preferred.ladder), Block::note(meaning)]
        };
        let others = appraisal.options.iter().map(|option| (option.id.as_str(), &option.ladder));
        let others = others.chain([(DO_NOTHING, &appraisal.do_nothing.ladder)]);
        let others = others.filter(|(_, ladder)| !ladder.is_empty() && **ladder != preferred.ladder);
        let others: Vec<Block> = others
            .map(|(id, ladder)| Block::part(format!("Stages of “{}”", name(id)), vec![self.rungs(id, ladder)]))
            .collect();
        if !others.is_empty() {
            blocks.push(Block::fold("Show the other options' stages", others));
        }
        vec![Block::part("Funding ladder", blocks)]
    }

    fn rungs(&self, option: &str, ladder: &[Rung]) -> Block {
        let row = |rung: &Rung| {
            let items = rung.resolves.iter().filter_map(|id| self.case.item(id));
            let claims = items.map(|item| Text::aside(format!("{}: {}", item.id, item.claim)));
            let funded = rung.funded.then(|| text![" ", Text::badge("Funded", Tone::Good)]);
            let extras = [(rung.commitment, "committed"), (rung.exit_cost, "to leave")];
            let extras = extras.into_iter().filter(|(amount, _)| *amount != 0.0);
            let extras = extras
                .map(|(amount, why)| Text::aside(format!("includes {} {why}", self.case.currency().short(amount))));
            vec![
                text![stage(rung), funded, rung.duration.as_ref().map(Text::aside)],
                text![self.settled_by(rung), Text::join(claims, "")].or(Text::absent("nothing named")),
                self.money(rung.amount),
                text![self.money(rung.at_risk), Text::join(extras, "")],
            ]
        };
        let head = ["Stage", "What it would settle", ">Costs", ">At risk by its gate"];
        Block::table(&format!("Stages of {}", name(option)), &head, ladder.iter().map(row))
    }

    fn scenarios(&self, appraisal: &Appraisal) -> Option<Block> {
        let names: Vec<String> = appraisal.options.iter().map(|option| format!(">{}", name(&option.id))).collect();
        let head: Vec<&str> =
            ["Scenario"].into_iter().chain(names.iter().map(String::as_str)).chain([">Highest NPV"]).collect();
        let rows = appraisal.scenarios.iter().map(|scenario| {
            let title = scenario.label.as_deref().map_or_else(|| name(&scenario.id), capital);
            let npvs =
                appraisal.options.iter().map(|option| scenario.npv.get(&option.id).map(|npv| self.money(*npv)).into());
            [title.into()].into_iter().chain(npvs).chain([name(&scenario.winner).into()]).collect()
        });
        (!appraisal.scenarios.is_empty())
            .then(|| Block::part("NPV in each scenario", vec![Block::table("Scenarios", &head, rows)]))
    }
}

fn title(appraisal: &Appraisal, id: &str) -> Text {
    let badge = |shown: bool, text, tone| shown.then(|| text![" ", Text::badge(text, tone)]);
    let proposed = badge(id == appraisal.preferred.id && id != "proposal", "Proposed", Tone::Neutral);
    text![name(id), proposed, badge(id == appraisal.winner, "Highest NPV", Tone::Good)]
}

fn payback(option: &OptionAppraisal) -> Text {
    match option.payback_years {
        _ if !option.knows(Figure::Payback) => not_known(),
        None => Text::absent("not reached"),
        Some(0.0) => text!["at once", Text::aside("net of benefits")],
        time => {
            text![Text::figure(years(time)), option.payback_needs_residual.then(|| Text::aside("on residual value"))]
        }
    }
}
