//! The recommendation, sealed, under a cover that says who gave it and gives nothing away.

use super::front::resolved;
use super::{Report, not_recorded};
use crate::analysis::Citations;
use crate::document::{Block, Fold, Sealed, Text, Tone, text};
use crate::wording::{capital, lower, name, stage, word};
use kriterion_core::money::Currency;
use kriterion_core::records::{Recommendation, distinct};
use kriterion_core::vocabulary::{Action, NOT_A_DECISION};
use kriterion_engine::qualification;
use kriterion_engine::store::Status;

const TITLE: &str = "The recommendation";
const CONFIDENCE: &str = "The lowest among the seats that chose it. A pilot or a rollout cannot be high while a blocking \
                          unknown stands.";

impl Report<'_> {
    pub(super) fn advice(&self) -> Block {
        let Some(advice) = self.recommendation() else {
            let none = "The run did not reach a recommendation. That is not advice to wait or to refuse.";
            let none = Block::paragraph(text![Text::strong("No verdict."), " ", none]);
            let failure = self.run.manifest.failure.as_ref();
            let failure = failure.map(|_| Block::note("The last annex says why it failed."));
            let causes = Block::listed("Seats that gave no valid answer", self.abstentions());
            return Block::region("recommendation", TITLE, [none].into_iter().chain(failure).chain(causes).collect());
        };
        let label = Block::notice(Tone::Caution, ("label", "not-a-decision"), NOT_A_DECISION);
        let mut cover = vec![label];
        cover.extend(self.standing());
        cover.extend(self.abstained());
        let fold = Fold { summary: "Show the recommendation", open: false, blocks: self.recommended(advice) };
        Block::Sealed(Sealed { region: "recommendation", title: TITLE, cover, fold })
    }

    /// The advice in one line, with its label.
    pub(super) fn verdict(advice: &Recommendation) -> Block {
        Block::paragraph(text![
            Text::strong(resolved(advice.action, advice.amount, &advice.currency)),
            format!(" {} confidence. ", word(advice.confidence_band)),
            Text::badge(NOT_A_DECISION, Tone::Caution)
        ])
    }

    /// Conditions and reasons to stop, in turn. When no money is released, the memo says what would bring the case back.
    pub(super) fn terms(&self, advice: &Recommendation) -> Vec<Text> {
        let lists = [("Condition:", &advice.conditions), ("Reason to stop:", &advice.stop_conditions)];
        let most = advice.conditions.len().max(advice.stop_conditions.len());
        let terms =
            (0..most).flat_map(|at| lists.into_iter().filter_map(move |(kind, list)| Some((kind, list.get(at)?))));
        let terms = terms.filter(|_| advice.action.funds(advice.amount));
        terms.map(|(kind, term)| text![Text::strong(kind), " ", self.seat_citations.prose(term)]).collect()
    }

    /// Only an audit's memo has more than one.
    pub(super) fn paragraphs(&self, citations: &Citations, memo: &str) -> Vec<Block> {
        let most = if self.run.deliberation.audit.is_some() { usize::MAX } else { 1 };
        memo.splitn(most, "\n\n").map(|paragraph| Block::paragraph(citations.prose(paragraph))).collect()
    }

    /// A run that did not complete has none, whatever its folder holds.
    pub(super) fn recommendation(&self) -> Option<&Recommendation> {
        self.run.deliberation.recommendation.as_ref().filter(|_| self.run.manifest.status == Status::Complete)
    }

    /// Which models spoke, and how far they can be trusted.
    fn standing(&self) -> Vec<Block> {
        let manifest = &self.run.manifest;
        let models = Text::join(manifest.models.iter().map(|model| Text::from(&model.spec)), ", ");
        let seats: Vec<String> = manifest.seats.iter().map(|seat| name(seat)).collect();
        let who = match &seats[..] {
            [_] => "one seat, played by a model".into(),
            seats => format!("a committee of seats ({}), each played by a model", seats.join(", ")),
        };
        let origin = Block::paragraph(text![
            format!("It comes from {who}: "),
            models,
            ". No person gave it. Form your own view before you read it.",
        ]);
        let trust = manifest.models.iter().map(|model| {
            let result = model.qualification.as_ref();
            let tone = result.map_or(Tone::Caution, |result| if result.qualified { Tone::Good } else { Tone::Bad });
            Block::notice(
                tone,
                ("qualification", qualification::state(result)),
                qualification::sentence(&model.spec, result),
            )
        });
        [origin].into_iter().chain(trust).collect()
    }

    fn abstained(&self) -> Option<Block> {
        let manifest = &self.run.manifest;
        let seats = distinct(manifest.abstentions.iter().map(|abstention| name(&abstention.member)));
        let text = format!("Abstained: {}. A seat that gives no valid answer counts for no action.", seats.join(", "));
        (!seats.is_empty()).then(|| Block::notice(Tone::Caution, ("abstentions", seats.len()), text))
    }

    pub(super) fn abstentions(&self) -> Vec<Text> {
        let abstentions = self.run.manifest.abstentions.iter();
        abstentions
            .map(|each| {
                text![Text::strong(name(&each.member)), " abstained. What was wrong with its reply: ", &each.cause]
            })
            .collect()
    }

    fn recommended(&self, advice: &Recommendation) -> Vec<Block> {
        let cited =
            |passages: &[String]| passages.iter().map(|each| self.sealed_citations.prose(each)).collect::<Vec<_>>();
        let funds = advice.action.funds(advice.amount);
        let before = self.run.since.as_ref().and_then(|since| since.action_before);
        let mut blocks = vec![
            Block::notice(Tone::Neutral, ("action", advice.action), action(advice.action)),
            Block::facts([
                ("Amount", Some(amount(&advice.currency, advice.amount, funds))),
                ("Option", advice.option.as_deref().map(|option| name(option).into())),
                ("Stage", advice.stage.as_deref().map(|id| self.stage(advice.option.as_deref(), id).into())),
                ("Duration", advice.duration.as_ref().map(Text::from)),
                ("Confidence", Some(text![word(advice.confidence_band), Text::aside(CONFIDENCE)])),
                ("How it was reached", Some(text![&advice.basis])),
                ("Earlier recommendation", before.map(|before| word(before).into())),
            ]),
            Block::part(
                "In the model's words",
                match &advice.narrative {
                    Some(narrative) => self.paragraphs(&self.sealed_citations, narrative),
                    None => vec![not_recorded("The model gave no valid summary.")],
                },
            ),
        ];
        blocks.extend(self.dissent(advice));
        blocks.extend(Block::listed("Conditions", cited(&advice.conditions)));
        let stops = Block::listed("Stop if", cited(&advice.stop_conditions));
        let no_stops = || Block::part("Stop if", vec![not_recorded("The run set no stop conditions.")]);
        blocks.extend(stops.or_else(|| funds.then(no_stops)));
        blocks.extend(Block::listed("Things to watch", cited(&advice.watch)));
        blocks.extend(Block::listed("Still unknown", cited(&advice.unresolved_unknowns)));
        blocks
    }

    /// Where no seat disagreed, a case against that one was assigned to argue is called just that.
    pub(super) fn dissent(&self, advice: &Recommendation) -> Option<Block> {
        let dissent = advice.strongest_dissent.as_ref()?;
        let who = dissent.member.as_deref().map_or("A seat".into(), name);
        let (title, source) = match dissent.action {
            Some(action) => ("Strongest dissent", format!("{who}, which chose “{}”.", lower(action))),
            None if self.run.manifest.seats.len() == 1 => {
                ("The case against", "The one seat argued this against itself.".into())
            }
            None => ("The case against", format!("No seat disagreed. One ({who}) was assigned to argue this.")),
        };
        let quote = Block::Quote(self.sealed_citations.passage(&dissent.verbatim, &dissent.refs));
        Some(Block::part(title, vec![quote, Block::note(source)]))
    }

    pub(super) fn stage(&self, option: Option<&str>, id: &str) -> String {
        let ladder = self.run.latest_appraisal().map_or(&[][..], |appraisal| appraisal.ladder(option));
        ladder.iter().find(|rung| rung.id == id).map_or_else(|| name(id), stage)
    }
}

pub(super) fn action(action: Action) -> Text {
    text![Text::strong(word(action)), Text::aside(capital(action.meaning()))]
}

pub(super) fn amount(currency: &str, amount: Option<f64>, funds: bool) -> Text {
    match amount {
        _ if !funds => "No money is released".into(),
        Some(amount) => Text::figure(Currency(currency).full(amount)),
        None => Text::absent("not set"),
    }
}
