//! A person's own view, and then the advice and their decision.

pub mod countersign;

use super::run::Record;
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page::link;
use crate::page_request::{Answer, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_core::vocabulary::{Action, DO_NOTHING, Disposition};
use kriterion_engine::life::{self, Act, Decision, Funding};
use kriterion_service::account::{self, DecisionForm, Field as Asked, FirstViewForm};
use kriterion_service::panel::Objections;
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::{lower, name, stage};
use kriterion_web::{Advice, Analysis};
use strum::VariantArray;

/// Fields that stay out of sight until the service asks for them.
const QUESTIONS: [Asked; 3] = [Asked::ConfirmAmount, Asked::ReleaseReason, Asked::NeverReleased];

pub fn first_view(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    // Listed people give their views as members do.
    let is_asked = record.has_advice() && record.disclosure() == Advice::Omitted && record.list.is_none();
    if !page_request.posted || !is_asked {
        return Ok(Reply::to(record.url("")));
    }
    let mut form = first_view_form(&record).filled(page_request);
    if let (Some(action), true) = (form.word("action"), form.is_sound()) {
        let view = FirstViewForm { action, owner: form.text("owner"), note: form.optional("note") };
        match account::first_view(&record.run.folder, &view, page_request.actor(), &ZonedDateTime::now()) {
            Ok(recorded) => return record.recorded("Your view is recorded.", recorded),
            Err(error) => form.refuse_for(error),
        }
    }
    ask_first_view(&record, form)
}

pub fn first_view_form(record: &Record) -> Form {
    Form::new(record.url("/view"), "Record my view").fields([
        Field::radios("action", "What would you do?", Choice::words(Action::meaning)),
        Field::long("note", "Why").optional(),
        Field::text("owner", "Whose view is it?").value(usual_owner(record)),
    ])
}

pub fn ask_first_view(record: &Record, form: Form) -> Answer {
    let about = "The committee has finished, and its advice is hidden until you answer. Say first what you would do. \
                 It commits you to nothing, and the record will show whether the advice moved you.";
    let run = &record.run;
    let analysis = Analysis::new(run.latest_case(), run.latest_appraisal());
    let question = [analysis.realism(), Block::Question((&run.case.brief.decision_requested).into())];
    let paper = [link("The board paper", record.url("/paper")), "has the full analysis, without the advice.".into()];
    let page = record.page("", "Your own view first").say(about);
    let standing = record.report().figures_without_advice();
    page.blocks(question.into_iter().chain(standing).chain([Block::note(Text::join(paper, " "))])).form(form).show()
}

pub fn decide(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    if !record.has_advice() || record.disclosure() == Advice::Omitted || record.awaits_people() {
        return Ok(Reply::to(record.url("")));
    }
    record.account.may_decide(page_request.actor()).map_err(kriterion_service::Error::from)?;
    let mut asked: Vec<Asked> =
        QUESTIONS.into_iter().filter(|it| page_request.all("asked").any(|on| on == it.to_string())).collect();
    let mut form = decision_form(&record, page_request, &asked).filled(page_request);
    let entered = page_request.posted.then(|| entered(&mut form, page_request)).flatten();
    match entered
        .map(|decision| account::decide(&record.run.folder, &decision, page_request.actor(), &ZonedDateTime::now()))
    {
        Some(Ok(recorded)) if matches!(*recorded.act, Act::Referral(_)) => {
            return record
                .recorded("The decision is recorded, and releases nothing until it is countersigned.", recorded);
        }
        Some(Ok(recorded)) => return record.recorded("The decision is recorded.", recorded),
        Some(Err(error)) => {
            let is_new = |question: &Asked| error.field == Some(question.to_string()) && !asked.contains(question);
            let question = QUESTIONS.into_iter().find(is_new);
            asked.extend(question);
            form = decision_form(&record, page_request, &asked).filled(page_request);
            form.refuse_for(error);
        }
        None => {}
    }
    let awaiting = record.awaiting().map(countersign::terms);
    let page = record.page("", "Decide").blocks(record.report().account_alone().into_iter().chain(awaiting));
    let page = page.blocks(record.people().before_deciding());
    let grounds = if is_advised(&record) { advice(&record) } else { appraisal(&record) };
    let blocks = grounds.into_iter().chain(limit(&record, page_request));
    // A form that comes back goes first, so that its errors are in sight.
    if page_request.posted { page.form(form).blocks(blocks).show() } else { page.blocks(blocks).form(form).show() }
}

/// False for a run that no model took part in.
fn is_advised(record: &Record) -> bool {
    record.run.deliberation.recommendation.is_some()
}

fn advice(record: &Record) -> Vec<Block> {
    let document = record.document(Advice::Open);
    let is_advice = |block: &&Block| matches!(block, Block::Sealed(sealed) if sealed.region == "recommendation");
    let advice = document.views.iter().flat_map(|view| &view.blocks).filter(is_advice).cloned();
    let grounds = document.views.iter().filter(|view| !matches!(view.id, Some("decision" | "record")));
    let grounds = Block::fold(
        "Each seat's position, what changed minds, and the evidence",
        grounds.cloned().map(Block::Part).collect(),
    );
    let view = record.life.first_view.as_ref().map(|view| {
        Block::notice(Tone::Neutral, ("first-view", view.action), format!("Your own view was: {}.", lower(view.action)))
    });
    view.into_iter().chain(advice).chain([grounds]).collect()
}

fn appraisal(record: &Record) -> Vec<Block> {
    let paper = [link("The board paper", record.url("/paper")), "has the full analysis. No model has advised.".into()];
    let question = Block::Question((&record.run.case.brief.decision_requested).into());
    let realism = Analysis::new(&record.run.case, None).realism();
    let figures = record.report().figures_without_advice();
    [realism, question].into_iter().chain(figures).chain([Block::note(Text::join(paper, " "))]).collect()
}

/// Says beforehand when a countersignature will be needed.
fn limit(record: &Record, page_request: &PageRequest) -> Option<Block> {
    let (limit, people) = (page_request.person()?.limit?, page_request.actor().people()?);
    let currency = record.run.case.currency();
    let limit = people.currency.as_deref().map_or(currency, Currency).full(limit);
    let released = Funding::before(&record.run, &record.account.history, None).released;
    let earlier = match released > 0.0 {
        true => format!(", including the {} already released on this one", currency.full(released)),
        false => String::new(),
    };
    let text = match people.currency.as_deref() {
        Some(own) if own != currency.0 => format!(
            "Your limit is {limit}, and this case is in {}, so any money that you release needs a countersignature.",
            currency.0
        ),
        _ => format!(
            "Your limit is {limit} for all that is released on one case{earlier}. A decision that goes above it releases \
             nothing until another approver countersigns it."
        ),
    };
    Some(Block::notice(Tone::Neutral, ("limit", limit), text))
}

/// The decision that a new one would replace: the one that stands, or else one that awaits a countersignature.
fn earlier(record: &Record) -> Option<&Decision> {
    record.life.decision.as_deref().or(record.awaiting().map(|awaiting| &awaiting.decision))
}

fn entered(form: &mut Form, page_request: &PageRequest) -> Option<DecisionForm> {
    let disposition = form.word::<Disposition>("disposition");
    let action = form.word("action").filter(|_| form.is_sound())?;
    Some(DecisionForm {
        option: form.optional("option"),
        stage: form.optional("stage"),
        amount: form.optional("amount"),
        gate: Some(form.lines("gate")),
        overrides: Some(form.lines("overrides")),
        reason: form.optional("reason"),
        release_reason: form.optional("release_reason"),
        confirm_amount: form.optional("confirm_amount").is_some(),
        never_released: form.optional("never_released").is_some(),
        acts_seen: page_request.get("seen").parse().ok(),
        ..DecisionForm::new(action, disposition, &form.text("owner"), &form.text("rationale"))
    })
}

/// A correction starts from the decision as it stands.
fn decision_form(record: &Record, page_request: &PageRequest, asked: &[Asked]) -> Form {
    let (earlier, currency) = (earlier(record), record.run.case.currency());
    let dispositions = Choice::words(|disposition: Disposition| match disposition {
        Disposition::Accept => "I decide just as it advises",
        Disposition::Modify => "I take some of it",
        Disposition::Reject => "I set it aside",
    });
    let released = earlier.and_then(|decision| decision.amount).filter(|amount| *amount > 0.0);
    let amount = Field::text("amount", "Money to release now")
        .optional()
        .hint("Leave it empty for the amount of the stage, or for what is left of the ask if you scale without one.")
        .values(released.map(|amount| quantity::shown(amount, Some(currency.0), currency)));
    let mut fields = vec![
        Field::radios("action", "What do you decide?", priced_actions(record, page_request))
            .values(earlier.map(|decision| decision.action.to_string())),
        amount,
    ];
    if asked.contains(&Asked::ConfirmAmount) {
        fields.push(Field::tick("confirm_amount", "Yes, release this money now", false));
    }
    if !Objections::of(&record.account.history).sentences().is_empty() {
        let reason = Field::long("release_reason", "Why money is released all the same").one_of_several();
        fields.push(reason.hint(
            "Needed to release money past a blocker or an open question, beyond the ask, or against a budget round.",
        ));
    } else if asked.contains(&Asked::ReleaseReason) || !record.account.history.trips_since_funding().is_empty() {
        let reason = Field::long("release_reason", "Why this is an exception").one_of_several();
        fields.push(
            reason.hint(
                "Needed for money beyond the ask, after a kill criterion has tripped, or against a budget round.",
            ),
        );
    }
    let disposition = Field::radios("disposition", "How does that stand to the advice?", dispositions)
        .values(earlier.and_then(|decision| decision.disposition).map(|disposition| disposition.to_string()));
    fields.extend(is_advised(record).then_some(disposition));
    let rationale = Field::long("rationale", "Your reasons").hint("For someone who reads this in two years.");
    fields.push(rationale.values(earlier.map(|decision| decision.rationale.clone())));
    fields.extend(owner(page_request, record, "Who decides"));
    if earlier.is_some() {
        // A form that was opened before the decision was made is no correction, and is refused as out of date.
        let reason =
            Field::long("reason", "Why the decision is corrected").hint("The earlier decision stays on record.");
        fields.push(if page_request.posted && page_request.get("corrects") == "no" {
            reason.one_of_several()
        } else {
            reason
        });
    }
    if earlier.is_some() && record.account.history.release_of(&record.run.folder.id()).is_some() {
        fields.push(Field::tick("never_released", "The money on record for this decision never went out", false));
    }
    let form = Form::new(record.url("/decide"), "Record the decision").group("Your decision", "", fields);
    let form = asked.iter().fold(form, |form, question| form.hide("asked", question.to_string()));
    form.fold("More detail", details(record).into_iter().map(Field::optional))
        .hide("seen", record.account.history.acts.len().to_string())
        .hide("corrects", if earlier.is_some() { "yes" } else { "no" })
        .back(record.url(""))
}

fn details(record: &Record) -> Vec<Field> {
    let (earlier, currency) = (earlier(record), record.run.case.currency());
    let (usual_option, usual_stage) = match earlier {
        Some(_) => ("As before", "As before, or the next one for a new action"),
        None if is_advised(record) => ("As advised", "The next one for this action"),
        None => ("The one proposed", "The next one for this action"),
    };
    let options = life::options(&record.run).into_iter().map(|id| Choice::new(&id, name(&id)));
    let mut stages = vec![Choice::new("", usual_stage)];
    for rung in record.run.latest_appraisal().iter().flat_map(|all| &all.options).flat_map(|option| &option.ladder) {
        if stages.iter().all(|choice| choice.value != rung.id) {
            let label = format!("{}: {}, {}", stage(rung), lower(rung.action), currency.full(rung.amount));
            stages.push(Choice::new(&rung.id, label));
        }
    }
    let lines = |lines: Option<Vec<String>>| lines.filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    let mut fields = vec![
        Field::select("option", "Option", [Choice::new("", usual_option)].into_iter().chain(options).collect()),
        Field::select("stage", "Stage", stages),
        Field::long("gate", "What else must be known before more money is released")
            .hint("One on each line.")
            .values(lines(earlier.map(|decision| decision.own_gate()))),
    ];
    let overrides = Field::long("overrides", "Parts of the advice that you set aside").hint("One on each line.");
    fields.extend(is_advised(record).then(|| overrides.values(lines(earlier.map(|it| it.overrides.clone())))));
    fields
}

/// Each action, with what it would release for the option that is advised.
fn priced_actions(record: &Record, page_request: &PageRequest) -> Vec<Choice> {
    let advice = record.run.deliberation.recommendation.as_ref();
    let option = advice.and_then(|advice| advice.option.as_deref());
    let funding = Funding::before(&record.run, &record.account.history, option.filter(|id| *id != DO_NOTHING));
    let (currency, listed) = (record.run.case.currency(), page_request.person().zip(page_request.actor().people()));
    let price = |amount: f64, what: &str| {
        let total = Some(funding.released + amount);
        let is_beyond =
            amount > 0.0 && listed.is_some_and(|(person, people)| !people.covers(person, total, currency.0));
        format!("{} {what}{}", currency.full(amount), if is_beyond { ", which needs a countersignature" } else { "" })
    };
    let priced = |(choice, action): (Choice, &Action)| {
        let usual = match funding.next(*action) {
            Some(rung) => Some(price(rung.amount, &format!("for “{}”", stage(rung)))),
            None => funding.rest().filter(|_| *action == Action::Scale).map(|rest| price(rest, "is left of the ask")),
        };
        let advised = advice.filter(|advice| advice.action == *action).and_then(|advice| funding.advised(advice));
        let advised = advised.map(|amount| price(amount, "if you accept the advice"));
        let prices: Vec<String> = usual.into_iter().chain(advised).collect();
        if prices.is_empty() { choice } else { choice.hint(prices.join("; ")) }
    };
    Choice::words(Action::meaning).into_iter().zip(Action::VARIANTS).map(priced).collect()
}

/// The field for a typed name. A listed person has none, since the act is theirs.
pub fn owner(page_request: &PageRequest, record: &Record, label: &str) -> Option<Field> {
    page_request.person().is_none().then(|| Field::text("owner", label).value(usual_owner(record)))
}

pub fn usual_owner(record: &Record) -> String {
    let earlier = record.life.decision.as_ref().map(|decision| &decision.owner);
    let earlier = earlier.or(record.life.first_view.as_ref().map(|view| &view.owner));
    earlier.cloned().unwrap_or_else(|| name(&record.run.case.brief.decision_owner))
}
