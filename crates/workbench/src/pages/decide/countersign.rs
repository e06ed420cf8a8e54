//! A decision above its maker's limit, for a second approver to sign or decline.

use crate::App;
use crate::form::{Field, Form};
use crate::page::{Link, link, sentences};
use crate::page_request::{Answer, PageRequest, Reply};
use crate::pages::run::{self, Record};
use jiff::ZonedDateTime;
use kriterion_core::money::Currency;
use kriterion_engine::life::Awaiting;
use kriterion_service::account::{self, CountersignForm};
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::{name, time, word};

const DECLINE: &str = "decline";

pub fn address(awaiting: &Awaiting) -> String {
    run::url(&awaiting.run, "/countersign")
}

/// The button for a person who can do something about a decision that awaits.
pub fn step(record: &Record, page_request: &PageRequest) -> Option<Link> {
    let awaiting = record.awaiting()?;
    match record.account.may_countersign(awaiting, page_request.actor()) {
        Ok(()) => Some(Link::main("Countersign or decline", address(awaiting))),
        Err(_) => is_own(awaiting, page_request).then(|| Link::new("Withdraw the decision", address(awaiting))),
    }
}

/// The page of a run whose only decision awaits.
pub fn pending(record: &Record, awaiting: &Awaiting, page_request: &PageRequest) -> Answer {
    let signers = page_request.actor().people().map(|people| record.account.countersigners(awaiting, people));
    let signers = signers.map(|signers| match signers.iter().map(|person| &*person.name).collect::<Vec<_>>() {
        names if names.is_empty() => {
            "No one on the list can countersign this. An admin must list someone who can.".into()
        }
        names => format!("It can be countersigned by {}.", names.join(" or ")),
    });
    let may_decide = record.account.may_decide(page_request.actor()).is_ok();
    let another = may_decide.then(|| Link::new("Decide otherwise", record.url("/decide")));
    let question = Block::Question((&record.run.case.brief.decision_requested).into());
    let page =
        record.page("", "Awaiting a countersignature").blocks([question]).blocks(record.report().account_alone());
    let page = page.buttons(step(record, page_request).into_iter().chain(another));
    page.blocks(
        record.people().before_deciding().into_iter().chain([terms(awaiting)]).chain(signers.map(Block::paragraph)),
    )
    .show()
}

pub fn sign(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let Some(awaiting) = record.awaiting() else {
        let text = "Nothing on this run awaits a countersignature now, so nothing was recorded.";
        return Ok(Reply::Redirect(record.url(""), vec![Block::notice(Tone::Neutral, ("news", "settled"), text)]));
    };
    let (actor, is_own) = (page_request.actor(), is_own(awaiting, page_request));
    let paper = Text::join([link("The board paper", record.url("/paper")), "has the full analysis.".into()], " ");
    let page = record.page("", if is_own { "Withdraw your decision" } else { "Countersign" });
    let mut page = page.blocks([Block::Question((&record.run.case.brief.decision_requested).into())]);
    page = page
        .blocks(record.report().account_alone())
        .blocks(record.people().before_deciding())
        .blocks([terms(awaiting), Block::note(paper)]);
    let form = match record.account.may_countersign(awaiting, actor) {
        _ if is_own => Form::new(&page_request.path, "Withdraw the decision")
            .hide("intent", DECLINE)
            .fields([Field::long("note", "Why you withdraw it")]),
        Ok(()) => Form::new(&page_request.path, "Countersign").button("Decline", DECLINE).fields([Field::long(
            "note",
            "Your reasons",
        )
        .one_of_several()
        .hint("Needed if you decline.")]),
        Err(refusal) => {
            let error = kriterion_service::Error::from(refusal);
            if page_request.posted {
                return Err(error.into());
            }
            return page
                .blocks([Block::notice(Tone::Caution, ("countersign", "barred"), sentences(&error.into()))])
                .show();
        }
    };
    let mut form = form.hide("referral", awaiting.event.to_string()).back(record.url("")).filled(page_request);
    let declines = page_request.get("intent") == DECLINE;
    if page_request.posted && declines && form.optional("note").is_none() {
        form.refuse("note", &kriterion_engine::Error::new("the record needs a reason", "say why"));
    }
    if page_request.posted && form.is_sound() {
        // A form that names no decision is for none.
        let (event, words) = (Some(page_request.get("referral").parse().unwrap_or(0)), form.optional("note"));
        let (signing, news) = match declines {
            true => {
                (CountersignForm { event, note: None, decline: words }, "The decision falls, and releases nothing.")
            }
            false => (CountersignForm { event, note: words, decline: None }, "The decision is countersigned."),
        };
        match account::countersign(&record.run.folder, &signing, actor, &ZonedDateTime::now()) {
            Ok(recorded) => return record.recorded(news, recorded),
            Err(error) => form.refuse_renamed(error, [(DECLINE.into(), "note".into())]),
        }
    }
    page.form(form).show()
}

/// All that a countersignature would agree to.
pub fn terms(awaiting: &Awaiting) -> Block {
    let decision = &awaiting.decision;
    let money = |amount: Option<f64>| amount.map(|amount| Text::figure(Currency(&decision.currency).full(amount)));
    let lines = |lines: Vec<String>| (!lines.is_empty()).then(|| lines.join("; ").into());
    let facts = Block::facts([
        ("Decision", Some(word(decision.action).into())),
        ("Option", decision.option.as_deref().map(|id| name(id).into())),
        ("Stage", decision.stage.as_deref().map(|id| name(id).into())),
        ("Money to release", money(decision.amount)),
        ("The case's total would be", Some(money(awaiting.total).unwrap_or(Text::absent("not known")))),
        ("Decided by", Some(format!("{}, {}", decision.owner, time(awaiting.time)).into())),
        ("On the advice", decision.disposition.map(|disposition| word(disposition).into())),
        ("Reasons", Some((&decision.rationale).into())),
        ("Advice set aside", lines(decision.overrides.clone())),
        ("To be known before more is released", lines(decision.own_gate())),
        ("Why it corrects the earlier decision", awaiting.correction_reason.as_ref().map(Into::into)),
        ("Why it is released even so", decision.exception.as_ref().map(|exception| (&exception.reason).into())),
        (
            "Why it goes ahead despite objections",
            decision.despite.as_ref().and_then(|it| it.reason.as_ref()).map(Into::into),
        ),
    ]);
    Block::part("The decision that awaits a countersignature", vec![facts])
}

fn is_own(awaiting: &Awaiting, page_request: &PageRequest) -> bool {
    page_request.person_id() == awaiting.person
}

impl Record {
    pub fn awaiting(&self) -> Option<&Awaiting> {
        self.account.awaiting.iter().find(|awaiting| awaiting.run == self.run.folder.id())
    }
}
