//! A decision above its maker's limit, for a second approver to sign or decline.

use crate::App;
use crate::form::{Field, Form};
use crate::page::{Link, link, sentences};
use crate::page_request::{Answer, PageRequest, Reply};
use crate::pages::run::{self, Record};
use jiff::ZonedDateTime;
use kriterion_engine::life::Awaiting;
use kriterion_service::account::{self, CountersignForm};
use kriterion_web::document::{Block, Text, Tone};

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
    let page = record.page("", "Awaiting a countersignature");
    let page = page.buttons(step(record, page_request).into_iter().chain(another));
    page.blocks([terms(awaiting)].into_iter().chain(signers.map(Block::paragraph)).chain(grounds(record))).show()
}

pub fn sign(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let Some(awaiting) = record.awaiting() else {
        let text = "Nothing on this run awaits a countersignature now, so nothing was recorded.";
        return Ok(Reply::Redirect(record.url(""), vec![Block::notice(Tone::Neutral, ("news", "settled"), text)]));
    };
    let (actor, is_own) = (page_request.actor(), is_own(awaiting, page_request));
    let page = record.page("", if is_own { "Withdraw your decision" } else { "Countersign" });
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
    // A form that comes back goes first, so that its errors are in sight.
    match page_request.posted {
        true => page.blocks([terms(awaiting)]).form(form).blocks(grounds(&record)).show(),
        false => page.blocks(grounds(&record).into_iter().chain([terms(awaiting)])).form(form).show(),
    }
}

/// The paper's first page, and what people said.
fn grounds(record: &Record) -> Vec<Block> {
    let paper = Text::join([link("The board paper", record.url("/paper")), "has the full analysis.".into()], " ");
    let said = record.people().before_deciding().into_iter().filter(|block| matches!(block, Block::Fold(_)));
    record.document(record.disclosure()).opening.into_iter().chain(said).chain([Block::note(paper)]).collect()
}

/// All that a countersignature would agree to. A decision unseals the advice, so nothing need be held back.
pub fn terms(awaiting: &Awaiting) -> Block {
    kriterion_web::authority::referral(awaiting, true)
}

fn is_own(awaiting: &Awaiting, page_request: &PageRequest) -> bool {
    page_request.person_id() == awaiting.person
}

impl Record {
    pub fn awaiting(&self) -> Option<&Awaiting> {
        self.account.awaiting.iter().find(|awaiting| awaiting.run == self.run.folder.id())
    }
}
