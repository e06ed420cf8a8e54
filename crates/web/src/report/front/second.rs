//! Page two: the options, the cash, the budget and profit, the stages and the risks.

use super::section::Section;
use crate::analysis::{Analysis, NO_STAGES};
use crate::document::{Block, Text, Tone, text};
use crate::report::Report;
use crate::wording::{capital, lower, name, quoted, stage};
use kriterion_core::appraisal::{Appraisal, Rung};
use kriterion_core::findings::{Finding, FindingKind};
use kriterion_core::vocabulary::Standing;
use std::collections::BTreeMap;

/// A longer ladder starts at the next stage.
const STAGES_SHOWN_WHOLE: usize = 4;

impl Report<'_> {
    pub(super) fn second_page(&self) -> Vec<Section> {
        let (analysis, basis) = (self.latest(), self.on_what_basis());
        let titled = |title: &str| Section::new(format!("{title}{basis}"), 1).found_in("numbers");
        let Some(appraisal) = analysis.appraisal() else {
            let none = "The case has no economics, so it has no costed options, cash flow, budget or stages.";
            return vec![titled("Options and cash").keeping(1).whole([Block::paragraph(none)]), self.main_risks()];
        };
        vec![
            titled("The options")
                .keeping(3)
                .entries([analysis.side_by_side(appraisal)])
                .clipped(analysis.uncosted(appraisal))
                .whole(self.stretched().map(Block::note)),
            titled("Cash").keeping(1).whole([analysis.cash_chart(appraisal)]),
            titled("Effect on budget and profit").keeping(1).whole(analysis.effects_in_short(appraisal)),
            self.stages(appraisal),
            self.main_risks(),
        ]
    }

    fn stages(&self, appraisal: &Appraisal) -> Section {
        let (section, ladder) = (Section::new("Stages", 0).keeping(2).found_in("numbers"), &appraisal.preferred.ladder);
        let money = |amount| Text::figure(appraisal.currency().short(amount));
        let Some(peak) = ladder.iter().max_by(|a, b| a.at_risk.total_cmp(&b.at_risk)) else {
            return section.whole([Block::paragraph(NO_STAGES)]);
        };
        let behind = self.stages_behind(ladder).min(ladder.len() - 1);
        let skipped = if ladder.len() > STAGES_SHOWN_WHOLE { behind } else { 0 };
        let has_tests = ladder.iter().any(|rung| !rung.resolves.is_empty());
        let row = |rung: &Rung| {
            let funded = self.is_funded(rung).then(|| text![" ", self.funding_of(rung)]);
            let (length, second) = match has_tests {
                true => (rung.duration.as_ref().map(|it| format!(", {it}")), self.tested_by(rung)),
                false => (None, rung.duration.as_ref().into()),
            };
            vec![text![stage(rung), length, funded], second.or("–".into()), money(rung.amount), money(rung.at_risk)]
        };
        let head = [
            "Stage",
            if has_tests { "What it would settle" } else { "Length" },
            ">Planned cost",
            if self.account.is_funded() { ">At risk, as planned" } else { ">At risk by its gate" },
        ];
        let planned: f64 = ladder.iter().filter(|rung| self.is_funded(rung)).map(|rung| rung.amount).sum();
        let is_off_plan = self.account.is_funded() && (self.account.released - planned).abs() >= 0.5;
        let off_plan = " What was released differs from the plan, so page one has what is at risk now.";
        let note = text![
            "At risk is all that is spent or committed by then, plus the cost of leaving. As planned, the most is ",
            money(peak.at_risk),
            format!(", after {}.", quoted(&stage(peak))),
            is_off_plan.then_some(off_plan),
            (skipped > 0).then(|| format!(" The table starts at stage {}.", skipped + 1)),
        ];
        section.entries([Block::table("Stages", &head, ladder[skipped..].iter().map(row))]).whole([Block::note(note)])
    }

    /// A decision may release more or less than its stage was planned to cost.
    fn funding_of(&self, rung: &Rung) -> Text {
        let decisions = self.account.history.releases.iter().map(|release| &release.decision);
        let own = decisions.filter(|it| it.stage.as_ref() == Some(&rung.id) && it.currency == self.account.currency);
        let released = own.filter_map(|decision| decision.amount).reduce(|sum, amount| sum + amount);
        let short = |amount| self.account.currency().short(amount);
        match released.map(short).filter(|released| *released != short(rung.amount)) {
            Some(released) => Text::badge(format!("{released} released"), Tone::Caution),
            None => Text::badge("Funded", Tone::Good),
        }
    }

    /// A reference alone would not tell the reader what a stage is for.
    fn tested_by(&self, rung: &Rung) -> Text {
        let items: Option<Vec<_>> = rung.resolves.iter().map(|id| self.run.latest_case().item(id)).collect();
        let claim = items.and_then(|items| Some(Text::aside(&items.first()?.claim)));
        text![self.latest().settled_by(rung), claim]
    }

    fn main_risks(&self) -> Section {
        let (analysis, case) = (self.latest(), self.run.latest_case());
        // An item that contradicts several others is quoted once.
        let mut first_of = BTreeMap::new();
        for finding in analysis.all_findings().iter().filter(|it| it.kind == FindingKind::Contradiction) {
            first_of.entry(finding.refs.first().cloned()).or_insert(&finding.text);
        }
        let is_repeat = |finding: &Finding| {
            finding.kind == FindingKind::Contradiction
                && first_of.get(&finding.refs.first().cloned()) != Some(&&finding.text)
        };
        let is_risk = |finding: &Finding| {
            use FindingKind::{MeasurementAgrees, MissingTopic, PreferredLoses, Sunk};
            !is_repeat(finding)
                && !matches!(finding.kind, PreferredLoses | Sunk | MissingTopic | MeasurementAgrees)
                && !analysis.must_be_true_covers(finding)
        };
        let unknowns = case.evidence.iter().filter(|item| item.category.standing() == Standing::Unknown);
        let citations = &self.analysis.citations;
        let unknowns =
            unknowns.map(|item| text!["Still open in ", citations.cite(&item.id), ": ", citations.prose(&item.claim)]);
        let mut found: Vec<Text> = analysis.findings_of(is_risk).into_iter().chain(unknowns).collect();
        let registered = case.risks_by_severity().into_iter().map(|risk| {
            let rating = format!("{} impact, {} likelihood", lower(risk.impact), lower(risk.likelihood));
            vec![
                text![&risk.risk],
                text![name(&risk.owner), Text::aside(capital(&rating))],
                risk.mitigation.as_ref().map_or(Text::absent("none given"), Text::from),
            ]
        });
        let head = ["Risk, in the sponsor's words", "Owner and the sponsor's rating", "Response"];
        let lacking = case.risks.is_empty().then_some("The sponsor has given no risk register.");
        let mut section = Section::new("Main risks", 1).keeping(1).found_in("decision");
        if found.len() > analysis.findings_of(|it| is_risk(it) && !Analysis::is_in_evidence_map(it)).len() {
            section = section.found_in("evidence");
        }
        if !case.risks.is_empty() {
            section = section.found_in("sponsor");
        }
        if let Some((swing, npv)) = analysis.worst_swing() {
            found.insert(if npv < 0.0 { 0 } else { found.len() }, swing);
        }
        let section = section.entries([Block::table("The sponsor's risks", &head, registered)]);
        section.entries([Block::List(found)]).whole(lacking.map(Block::note))
    }
}
