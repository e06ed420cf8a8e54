//! What else could have been chosen: on another basis, with more money, or knowing more.

use super::RoundView;

use crate::document::{Block, Curve, Part, Text, text};
use crate::wording::capital;
use kriterion_round::{Basis, Extra};

impl RoundView<'_> {
    pub(super) fn limits(&self) -> Option<Part> {
        let rows = self.advice.limits.iter().map(|limit| {
            let amounts = [limit.amount, limit.used, limit.amount - limit.used].map(|amount| self.figure(Some(amount)));
            [capital(&limit.name).into()].into_iter().chain(amounts).collect()
        });
        let blocks = vec![
            Block::table("Limits", &["Limit on", ">Limit", ">Used", ">Left"], rows),
            Block::note(
                "Each counts the planned cash costs of the cases that are in, less those of doing nothing. Benefits are not set against them.",
            ),
        ];
        (!self.advice.limits.is_empty()).then(|| Part::view("limits", "Limits", blocks))
    }

    pub(super) fn bases(&self) -> Part {
        let advice = self.advice;
        let ours = advice.sets.iter().find(|set| set.basis == advice.basis).map(|set| set.npvs);
        let rows = advice.sets.iter().map(|set| {
            let change = self.change(&set.change).map_or("It is this set.".into(), |change| format!("It {change}."));
            let doubt = (!set.proved_best).then(|| Text::aside("Not proved to be the best"));
            let npvs = [ours.map(|npvs| npvs.on(set.basis)), Some(set.npvs.on(set.basis))].map(|npv| self.figure(npv));
            [capital(set.basis.words()).into(), text![change, doubt]].into_iter().chain(npvs).collect()
        });
        let blocks = vec![
            Block::table(
                "The round on each basis",
                &["Basis", "The best set on that basis", ">NPV of this set", ">NPV of the best set"],
                rows,
            ),
            Block::note("At worst puts every case at the bottom of its own range at once. It gives no odds."),
        ];
        Part::view("bases", "As submitted, on the evidence and at worst", blocks)
    }

    pub(super) fn more_budget(&self) -> Option<Part> {
        let (advice, curve) = (self.advice, &self.advice.curve);
        let slice = |extra: &Extra| {
            let more = self.exact(extra.extra_budget);
            let least = if extra.is_least { ", the least that buys anything," } else { "" };
            match self.change(&extra.change) {
                Some(change) => {
                    format!("{more} more{least} adds {} of NPV. It {change}.", self.short(extra.npv_gained))
                }
                None => format!("{more} more buys nothing."),
            }
        };
        let mut said: Vec<Text> = advice.next_slices.iter().map(|extra| slice(extra).into()).collect();
        if curve.points.last()?.npv <= advice.npv {
            said = vec!["The budget already buys all that adds value within the rules.".into()];
        }
        let points: Vec<(f64, f64)> =
            curve.points.iter().map(|point| (point.budget.units(), point.npv.units())).collect();
        let caption = format!(
            "The greatest NPV {} (up) that each budget buys (across), with the same rules and pins.{}",
            advice.basis.words(),
            if curve.every_step { "" } else { " Only the budgets with a dot were worked out." }
        );
        let mark = (advice.budget.units(), advice.npv.units());
        let chart = Block::Curve(Curve::new(&caption, advice.currency(), &points, curve.every_step, mark));
        let blocks = (!said.is_empty()).then_some(Block::List(said)).into_iter().chain([chart]).collect();
        Some(Part::view("more-budget", "What more budget would buy", blocks))
    }

    pub(super) fn lessons(&self) -> Option<Part> {
        let advice = self.advice;
        let rows = advice.stages.iter().map(|lesson| {
            let change = self.change(&lesson.change).unwrap_or_default();
            let dear = (lesson.npv_at_stake <= lesson.amount).then(|| Text::aside("It costs more than is at stake."));
            vec![
                text![&lesson.title, Text::aside(advice.title(&lesson.case_id))],
                text![format!("If it finds {}, the round {change}.", lesson.finding), dear],
                self.figure(Some(lesson.amount)),
                self.figure(Some(lesson.npv_at_stake)),
            ]
        });
        let blocks = if advice.stages.is_empty() {
            let tried = if advice.explains_all { "No stage" } else { "Among the cases that were tried, no stage" };
            vec![Block::paragraph(format!("{tried} settles an assumption that could change the choice by itself."))]
        } else {
            vec![
                Block::table(
                    "Stages that could change the choice",
                    &["Stage", "What it could change", ">Cost", ">NPV at stake"],
                    rows,
                ),
                Block::note(
                    "The stage with most at stake for its cost is first. At stake is what choosing again would gain over keeping this set, if one assumption proved to be at an end of its range. It gives no odds, and is before the stage's own cost.",
                ),
            ]
        };
        (advice.basis != Basis::AtWorst && advice.proved_best)
            .then(|| Part::view("learn-first", "What to learn first", blocks))
    }
}
