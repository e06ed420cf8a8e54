//! The resolution that is sought or was taken, in plain words and with its amount.

use super::section::Section;
use crate::authority;
use crate::document::{Block, Text, Tone, text};
use crate::report::Report;
use crate::wording::{clip, date, name, quoted, stage};
use jiff::Timestamp;
use kriterion_core::appraisal::Rung;
use kriterion_core::money::Currency;
use kriterion_core::vocabulary::Action;
use kriterion_engine::life::Decision;

impl Report<'_> {
    pub(super) fn resolution(&self) -> Section {
        let question = [Block::Question(text![&self.run.case.brief.decision_requested])];
        let section = |title: &str| Section::new(title, 1).keeping(1).found_in("decision").clipped(question);
        let Some(decision) = &self.life.decision else {
            let Some(awaiting) = self.account.history.awaiting_on(&self.run.folder.id()) else {
                let section = section("Resolution sought").whole([Block::paragraph(self.sought())]);
                return section.clipped(self.fallen_referral());
            };
            let pending = " It releases nothing until it is countersigned.";
            let referred = text![self.taken(&awaiting.decision, "Referred", awaiting.time), pending];
            let referred = Block::notice(Tone::Caution, ("countersignature", "awaited"), referred);
            let section = section("Resolution awaiting countersignature").whole([referred]);
            return section.clipped([self.reasons(&awaiting.decision)]);
        };
        let since = self.decided_since(decision).pop().map(|latest| {
            Block::notice(Tone::Caution, ("decided", "since"), text![Text::strong("Decided since:"), " ", latest])
        });
        let taken = text![self.taken(decision, "Decided", decision.time), self.signing().map(|it| text![" ", it])];
        let qualifiers = [self.reasons(decision)].into_iter().chain(Self::exception(decision)).chain(since);
        let qualifiers = qualifiers.chain(self.fallen_referral());
        section("Resolution taken").whole([Block::paragraph(taken)]).clipped(qualifiers)
    }

    /// What awaits a countersignature on the case, apart from the resolution itself.
    pub(super) fn other_referrals(&self) -> Vec<Block> {
        let own = self.run.folder.id();
        let others = self.account.awaiting.iter().filter(|it| it.run != own || self.life.decision.is_some());
        others.map(|it| authority::awaiting_notice(it, it.run != own)).collect()
    }

    fn reasons(&self, decision: &Decision) -> Block {
        Block::paragraph(text!["Reasons: ", self.analysis.citations.prose(&decision.rationale)])
    }

    fn sought(&self) -> Text {
        let (case, released) = (self.run.latest_case(), self.account.released);
        let (ask, currency) = (&case.brief.ask, case.currency());
        let appraisal = self.latest().appraisal();
        let subject = appraisal.and_then(|all| option_name(&all.preferred.id)).unwrap_or("the proposal".into());
        let (asked, duration) = (currency.full(ask.amount), clip(&ask.duration, 40));
        let left = (self.account.is_funded() && !self.account.amount_not_set).then_some(ask.amount - released);
        let rest = left.map_or("the rest".into(), |left| format!("the remaining {}", currency.full(left)));
        let resolution = match self.account.is_funded() {
            false => format!("To approve {asked} for {subject}, over {duration}."),
            true if released < ask.amount => format!("To approve {rest} of the {asked} asked for {subject}."),
            true => format!("To go on with {subject}, for which all the {asked} asked for is released."),
        };
        let ladder = appraisal.map_or(&[][..], |all| &all.preferred.ladder);
        let cost = |rung: &Rung| format!("{}, would release {}", quoted(&stage(rung)), currency.full(rung.amount));
        let ahead = &ladder[self.stages_behind(ladder)..];
        let excess = left.map(|left| ahead.iter().map(|rung| rung.amount).sum::<f64>() - left.max(0.0));
        let excess = excess
            .filter(|excess| *excess >= 0.5)
            .map(|excess| format!(" What lies ahead costs {} more than is left of the ask.", currency.full(excess)));
        let stages = match ahead {
            [] if ladder.is_empty() => " The case sets out no stages at which to stop.".into(),
            [] => String::new(),
            [only] => format!(" The one stage ahead, {}.", cost(only)),
            [next, ..] => format!(" The next of {} stages ahead, {}.", ahead.len(), cost(next)),
        };
        text![Text::strong(resolution), stages, excess]
    }

    fn taken(&self, decision: &Decision, verb: &str, time: Timestamp) -> Text {
        let stage = decision.stage.as_deref().map(|id| self.stage(decision.option.as_deref(), id));
        let option = decision.option.as_deref().and_then(option_name);
        let scope = match (stage.map(|stage| quoted(&stage)), option) {
            (Some(stage), Some(option)) => format!(" It is the stage {stage} of {option}."),
            (Some(stage), None) => format!(" It is the stage {stage}."),
            (None, Some(option)) => format!(" The option is {option}."),
            (None, None) => String::new(),
        };
        text![
            Text::strong(resolved(decision.action, decision.amount, &decision.currency)),
            scope,
            format!(" {verb} by {} on {}.", clip(&name(&decision.owner), 60), date(time.strftime("%F"))),
        ]
    }

    /// True if the case marks the stage as funded, or a decision on record paid for it.
    pub(super) fn is_funded(&self, rung: &Rung) -> bool {
        rung.funded || self.is_released(rung)
    }

    pub(super) fn is_released(&self, rung: &Rung) -> bool {
        self.account.history.releases.iter().any(|release| release.decision.stage.as_ref() == Some(&rung.id))
    }

    /// The stages up to the last funded one.
    pub(super) fn stages_behind(&self, ladder: &[Rung]) -> usize {
        ladder.iter().rposition(|rung| self.is_funded(rung)).map_or(0, |last| last + 1)
    }
}

/// A case with one option need not name it.
fn option_name(id: &str) -> Option<String> {
    (id != "proposal").then(|| quoted(&name(id)))
}

/// A whole sentence, such as `Release £420,000 for a pilot.`
pub(in crate::report) fn resolved(action: Action, amount: Option<f64>, currency: &str) -> String {
    let course = in_plain_words(action);
    let sum = amount.filter(|_| action.funds(amount)).map(|amount| Currency(currency).full(amount));
    match (sum, purpose(action)) {
        (Some(sum), Some(purpose)) => format!("Release {sum} for {purpose}."),
        (Some(sum), None) => format!("{course}, and release {sum}."),
        (None, _) if action.funds(amount) => format!("{course}. The amount is not set."),
        (None, _) => format!("{course}. No money is released."),
    }
}

fn in_plain_words(action: Action) -> &'static str {
    match action {
        Action::Stop => "Stop the funded work",
        Action::Reject => "Reject the proposal",
        Action::Hold => "Hold the funded work as it is",
        Action::Reduce => "Go on with less money or scope",
        Action::Defer => "Defer the decision",
        Action::RequestEvidence => "Ask for more evidence first",
        Action::Discovery => "Carry out a short study",
        Action::FundExperiment => "Fund a test of one assumption",
        Action::Pilot => "Fund a pilot",
        Action::Scale => "Fund the rollout",
    }
}

fn purpose(action: Action) -> Option<&'static str> {
    match action {
        Action::Discovery => Some("a short study"),
        Action::FundExperiment => Some("a test of one assumption"),
        Action::Pilot => Some("a pilot"),
        Action::Scale => Some("the rollout"),
        _ => None,
    }
}
