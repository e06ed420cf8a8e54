//! What people said on the committee. It always stands apart from what models said, and is never counted with it.

use crate::analysis::Citations;
use crate::document::{Block, Fold, Sealed, Text, Tone, text};
use crate::wording::{lower, name, time, word};
use kriterion_core::corrections::{Priced, Quote};
use kriterion_core::money::count;
use kriterion_core::vocabulary::Action;
use kriterion_engine::life::panel::{Asked, Despite, Member, Objections, Panel, Participant, Timing, View};
use kriterion_engine::life::{Account, Influence, Life};
use kriterion_engine::store::Run;
use std::borrow::Cow;

pub struct PanelView<'a> {
    run: &'a Run,
    life: &'a Life,
    account: &'a Account,
    panel: Panel,
    citations: Cow<'a, Citations>,
}

impl<'a> PanelView<'a> {
    /// Evidence is named by its id, as a person types it.
    pub fn new(run: &'a Run, life: &'a Life, account: &'a Account) -> Self {
        Self { run, life, account, panel: life.panel(), citations: Cow::Owned(Citations::default()) }
    }

    /// Takes who is awaited from today's list of people, and not from the latest act.
    pub fn awaiting(mut self, awaited: &[Participant]) -> Self {
        self.panel.awaited = awaited.to_vec();
        self
    }

    pub(crate) fn citing(self, citations: &'a Citations) -> Self {
        Self { citations: Cow::Borrowed(citations), ..self }
    }

    /// What whoever decides must know: blockers, open questions, corrections, and views that no one has read.
    pub fn page_one(&self) -> Vec<Block> {
        let sealed = (!self.panel.sealed.is_empty()).then(|| {
            let given = count(self.panel.sealed.len() as f64, "sealed view");
            let text = format!("People have given {given}. Any blocker in a sealed view is not shown.");
            Block::notice(Tone::Caution, ("views", "sealed"), text)
        });
        let unheard = (self.panel.unsealed && !self.panel.awaited.is_empty()).then(|| {
            let text = format!("The views were closed without one from {}.", Participant::list(&self.panel.awaited));
            Block::notice(Tone::Caution, ("views", "unheard"), text)
        });
        let corrections = self.panel.corrections().into_iter().map(|held| {
            let text = text![&held.person.name, " would correct ", self.change(&held.priced)];
            Block::notice(Tone::Caution, ("people", "correction"), text)
        });
        self.objections().into_iter().chain(sealed).chain(corrections).chain(unheard).collect()
    }

    /// The same, and each view, for a page on which someone decides or countersigns.
    pub fn before_deciding(&self) -> Vec<Block> {
        let mut blocks = self.page_one();
        let said = [self.views(), self.questions()].concat();
        blocks.extend((!said.is_empty()).then(|| Block::fold("What people said", said)));
        blocks
    }

    /// Everything that people said on this run. It is empty when they said nothing.
    pub fn annex(&self) -> Vec<Block> {
        let objections = self.objections();
        if self.panel.is_empty() && objections.is_empty() {
            return Vec::new();
        }
        let blocks = [self.standing(), objections, self.views(), self.questions()].concat();
        [Block::region("people", "What people said", blocks)].into_iter().chain(self.against_advice()).collect()
    }

    /// Who has been heard, and whether the views may be read.
    pub fn standing(&self) -> Vec<Block> {
        let Panel { unsealed, sealed, awaited, closing, members, .. } = &self.panel;
        if !unsealed {
            let about = "Each member gives a view before reading anyone else's. The views stay sealed until all are \
                         in, or an approver closes them.";
            let names = |people: &[Participant]| (!people.is_empty()).then(|| Participant::list(people).into());
            let facts = Block::facts([
                ("Given, and sealed", names(sealed).or(Some("No one yet".into()))),
                ("Waiting for", names(awaited).or((!sealed.is_empty()).then(|| "An approver to close them".into()))),
            ]);
            return vec![Block::paragraph(about), facts];
        }
        let closed = match (closing, self.despite()) {
            (Some(closing), _) => Some(text![
                format!("{} closed the views.", closing.person.name),
                closing.reason.as_ref().map(|reason| text![" The reason given: ", self.citations.prose(reason)]),
            ]),
            (None, Some(despite)) if !despite.unheard.is_empty() => {
                Some("A decision was made without waiting for the members' views.".into())
            }
            _ => None,
        };
        let unheard = (!awaited.is_empty()).then(|| format!("No view was given by {}.", Participant::list(awaited)));
        let has_advice = self.run.deliberation.recommendation.is_some() && !members.is_empty();
        let apart = has_advice.then(|| match self.run.manifest.sealed && self.life.first_view.is_none() {
            true => "These are people's views. They are not counted with the models', and no model saw them.",
            false => {
                "These are people's views. They are not counted with the models', and no model saw them. The models' \
                 advice was not sealed, so they may have read it first."
            }
        });
        let sentences = [apart.map(Text::from), unheard.map(Text::from), closed];
        sentences.into_iter().flatten().map(Block::paragraph).collect()
    }

    /// The views that may be read: side by side, who moved, and then each in full.
    pub fn views(&self) -> Vec<Block> {
        let members = &self.panel.members;
        if members.is_empty() {
            return Vec::new();
        }
        let row = |member: &Member| {
            let now = &member.latest().view;
            let first = member.first().map_or(Text::absent("none: a late view is not blind"), |first| {
                let recalled = (first.timing == Timing::FromMemory).then(|| Text::aside("From memory, not blind"));
                text![word(first.view.action), recalled]
            });
            let interest = now.own_case.then(|| Text::aside("Wrote or sponsors this case"));
            vec![text![&member.person.name, interest], first, word(now.action).into()]
        };
        let table = Block::table("People's views", &["Person", "Blind view", "View now"], members.iter().map(row));
        let moved = Block::listed("Who moved", members.iter().flat_map(|member| self.moves(member)));
        let each = members.iter().map(|member| {
            let latest = member.latest();
            let first = member.first().filter(|first| first.view.reasons != latest.view.reasons);
            let first_reasons = first.map(|first| first.view.reasons.join(" ")).filter(|reasons| !reasons.is_empty());
            let first_reasons = first_reasons.map(|it| text![" The reasons at first: ", self.citations.prose(&it)]);
            let given = Block::note(text![format!("Given {}.", time(latest.time)), first_reasons]);
            Block::part(&member.person.name, self.view(&latest.view).into_iter().chain([given]).collect())
        });
        [table, moved.unwrap_or_else(|| Block::paragraph("No one has moved."))].into_iter().chain(each).collect()
    }

    /// One view in full.
    pub fn view(&self, view: &View) -> Vec<Block> {
        let cited = (!view.evidence_refs.is_empty()).then(|| self.citations.list(&view.evidence_refs));
        let reasons = match &view.reasons[..] {
            [] if view.revised_because.is_some() => None,
            [] => Some(Text::absent("none given")),
            reasons => Some(Text::join(reasons.iter().map(|reason| self.citations.prose(reason)), " ")),
        };
        let mut blocks = vec![Block::facts([
            ("Would", Some(Text::strong(word(view.action)))),
            ("Option", view.option.as_deref().map(|option| name(option).into())),
            ("Confidence", view.confidence.map(|level| word(level).into())),
            ("Reasons", reasons),
            ("Evidence cited", cited),
            ("Revised because", view.revised_because.as_ref().map(|reason| self.citations.prose(reason))),
        ])];
        for blocker in &view.blockers {
            blocks
                .push(Block::paragraph(text![Text::strong("Money must wait. "), self.citations.prose(&blocker.text)]));
            blocks.push(self.quote(&blocker.quote));
        }
        for priced in &view.corrections {
            let reason = self.citations.prose(&priced.correction.reason);
            blocks.push(Block::paragraph(text![Text::strong("Would correct "), self.change(priced), " ", reason]));
            blocks.extend(priced.correction.quotes.iter().map(|quote| self.quote(quote)));
        }
        if !view.own_figures.is_empty() {
            let text = format!("This view has figures of the person's own: {}.", view.own_figures.join("; "));
            blocks.push(Block::notice(Tone::Caution, ("figures", "own"), text));
        }
        blocks
    }

    pub fn questions(&self) -> Vec<Block> {
        if self.panel.questions.is_empty() {
            return Vec::new();
        }
        let row = |asked: &Asked| {
            let said =
                |words: &str, person: &Participant| text![self.citations.prose(words), Text::aside(&person.name)];
            let answers = Text::join(asked.answers.iter().map(|answer| said(&answer.text, &answer.person)), " ");
            let question = said(&asked.question.text, &asked.question.person);
            vec![asked.number.to_string().into(), question, answers.or(Text::absent("not answered"))]
        };
        let rows = self.panel.questions.iter().map(row);
        let table = Block::table("Questions and answers", &["No.", "Question", "Answer"], rows);
        let note =
            Block::note("An answer is the sponsor's claim. It is not evidence, and its figures are not checked.");
        vec![Block::part("Questions to the sponsor", vec![table, note])]
    }

    /// Blockers and open questions, and the reason given for releasing money in spite of them.
    pub fn objections(&self) -> Vec<Block> {
        // The paper of a decided run takes nothing from the runs that came after it.
        let own = self.run.folder.id();
        let is_later =
            |run: &str| self.account.runs.iter().skip_while(|it| it.id() != own).skip(1).any(|it| it.id() == run);
        let Objections { blockers, questions, lifted } =
            Objections::on_runs(&self.account.history, |run| self.life.decision.is_none() || !is_later(run));
        let notice = |tone, kind, run: &str, sentence: String| {
            let elsewhere = (run != own).then_some(" (raised on another run of this case)");
            Block::notice(tone, ("people", kind), text![self.citations.prose(&sentence), elsewhere])
        };
        let blockers = blockers.iter().map(|held| notice(Tone::Bad, "blocker", &held.run, held.sentence()));
        let questions = questions.iter().map(|open| notice(Tone::Caution, "unanswered", &open.run, open.sentence()));
        let lifted = lifted.iter().map(|it| notice(Tone::Caution, "lifted", &it.held.run, it.sentence()));
        let standing = self.life.decision.as_deref().map(|it| (it, "The decision funds"));
        let referred =
            self.account.history.awaiting_on(&own).map(|it| (&it.decision, "The referred decision would fund"));
        let reasons = standing.into_iter().chain(referred).filter_map(|(decision, what)| {
            let reason = self.citations.prose(decision.despite.as_ref()?.reason.as_ref()?);
            let text = text![what, " in spite of a blocker or an open question: ", reason];
            Some(Block::notice(Tone::Caution, ("people", "set-aside"), text))
        });
        blockers.chain(questions).chain(reasons).chain(lifted).collect()
    }

    /// Of the latest decision on this run, whether or not it still awaits a countersignature.
    fn despite(&self) -> Option<&Despite> {
        self.life.events.iter().rev().find_map(|event| event.act.terms())?.despite.as_ref()
    }

    fn moves(&self, member: &Member) -> Vec<Text> {
        let (who, now) = (&member.person.name, &member.latest().view);
        let revised = member.moved_from().map(|from| {
            let moved_by = member.views.iter().rev().take_while(|given| given.view.action == now.action).last();
            let why = moved_by.and_then(|given| given.view.revised_because.as_ref());
            let why = why.map(|reason| text![" Because: ", self.citations.prose(reason)]);
            text![format!("{who} moved from {} to {}.", lower(from), lower(now.action)), why]
        });
        let decided = self.decided_by(member).filter(|action| *action != now.action);
        let decided =
            decided.map(|action| format!("{who} held {}, and decided: {}.", lower(now.action), lower(action)));
        revised.into_iter().chain(decided.map(Text::from)).collect()
    }

    fn decided_by(&self, member: &Member) -> Option<Action> {
        self.life.decision.as_ref().filter(|_| self.life.decider() == Some(&member.person.id)).map(|it| it.action)
    }

    /// To say who moved towards the advice says something of what it was.
    fn against_advice(&self) -> Option<Block> {
        let advice = self.run.deliberation.recommendation.as_ref()?.action;
        let sentence = |member: &Member| {
            let how = match member.influence(advice)? {
                Influence::AlreadyAgreed => "agreed with the models from the start",
                Influence::Unmoved => "kept to a view that differs from the models'",
                Influence::MovedToAdvice => "moved to the models' advice",
                Influence::MovedTowardsAdvice => "moved towards the models' advice",
                Influence::MovedElsewhere => "moved, but came no nearer to the models' advice",
            };
            Some(Text::from(format!("{} {how}.", member.person.name)))
        };
        let sentences: Vec<Text> = self.panel.members.iter().filter_map(sentence).collect();
        (!sentences.is_empty()).then(|| {
            let fold = Fold { summary: "Show the comparison", open: false, blocks: vec![Block::List(sentences)] };
            let title = "How people's views stand to the advice";
            Block::Sealed(Sealed { region: "people-and-advice", title, cover: Vec::new(), fold })
        })
    }

    /// It follows "would correct".
    fn change(&self, Priced { correction, label, before, after, npv, change: moves_by, .. }: &Priced) -> Text {
        let change = match before {
            Some(before) => format!("{label} from {before} to {after}"),
            None => format!("the case by adding {label}, {after}"),
        };
        let event =
            correction.event.as_ref().map(|event| format!(", if this happens: {}", event.trim_end_matches('.')));
        let [from, to] = [npv - moves_by, *npv].map(|npv| Text::figure(self.run.case.currency().short(npv)));
        text![self.citations.prose(&change), event, ". That alone takes the NPV from ", from, " to ", to, "."]
    }

    fn quote(&self, quote: &Quote) -> Block {
        Block::Quote(text![format!("“{}” (", quote.text), self.citations.cite(&quote.item), ")"])
    }
}
