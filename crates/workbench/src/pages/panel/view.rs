//! A member's view, with any correction or blocker.

use super::{TAB, open, recorded};
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page::link;
use crate::page_request::{Answer, PageRequest, Reply};
use crate::pages::run::Record;
use jiff::ZonedDateTime;
use kriterion_core::case::Case;
use kriterion_core::corrections::{NEW_BENEFIT, NEW_COST};
use kriterion_core::vocabulary::{Action, Level};
use kriterion_engine::life;
use kriterion_service::Error;
use kriterion_service::panel::{self, BlockerForm, CorrectionForm, View, ViewForm};
use kriterion_web::Analysis;
use kriterion_web::document::{Block, Text};
use kriterion_web::wording::{capital, name};

/// Enough of a claim to know it by, in a list to choose from.
const CLAIM_CHARS: usize = 110;

pub fn give(app: &App, page_request: &PageRequest) -> Answer {
    let (record, actor) = (open(app, page_request)?, page_request.actor());
    let (run, folder) = (&record.run, &record.run.folder);
    panel::may_give_view(&record.account, actor).map_err(Error::from)?;
    if record.life.decision.is_some() && !page_request.posted {
        return Ok(Reply::to(record.url(TAB)));
    }
    let committee = panel::committee(folder, actor)?;
    let earlier = committee.own_view.as_ref();
    let mut form = view_form(&record, page_request, earlier).filled(page_request);
    form.may_ask(vec![Field::tick("own_figures", "Let my figures stand, marked as my own", false)], page_request);
    if let Some(view) = page_request.posted.then(|| entered(&mut form)).flatten() {
        match panel::give_view(folder, &view, actor, &ZonedDateTime::now()) {
            Ok(done) => return recorded(&record, "Your view is recorded.", &done),
            Err(error) if error.field.as_deref() == Some("own_figures") => form.reject(&error),
            Err(error) => form.refuse_for(error),
        }
    }
    let about = match (committee.panel.unsealed, earlier) {
        (false, _) => "No one sees your view until every member has given one, or an approver closes the views.",
        (true, Some(_)) => "Your earlier view stays on record, and the paper shows whether you moved.",
        (true, None) => "The other views can already be read, so yours is recorded as not blind.",
    };
    let analysis = Analysis::new(run.latest_case(), run.latest_appraisal());
    let paper = Text::join([link("The board paper", record.url("/paper")), "has the full analysis.".into()], " ");
    let question = [analysis.realism(), Block::Question((&run.case.brief.decision_requested).into())];
    let blocks = (question.into_iter().chain(record.report().figures_without_advice()))
        .chain(record.people().questions())
        .chain([Block::note(paper)]);
    let page = record.page(TAB, if earlier.is_some() { "Revise your view" } else { "Give your view" }).say(about);
    // A form that comes back goes first, so that its errors are in sight.
    if page_request.posted { page.form(form).blocks(blocks).show() } else { page.blocks(blocks).form(form).show() }
}

fn entered(form: &mut Form) -> Option<ViewForm> {
    let (action, confidence) = (form.word("action")?, form.word("confidence"));
    let has_any = |names: &[&str]| names.iter().any(|name| form.optional(name).is_some());
    let correction = has_any(&["correct", "formula", "correct_because", "correct_cite"]).then(|| CorrectionForm {
        target: form.text("correct"),
        formula: form.text("formula"),
        reason: form.text("correct_because"),
        evidence: form.values("correct_cite").to_vec(),
        periods: form.optional("periods"),
        event: form.optional("only_if"),
    });
    let blocker = has_any(&["blocker", "blocker_cite", "quote"]).then(|| BlockerForm {
        text: form.text("blocker"),
        item: form.text("blocker_cite"),
        quote: form.optional("quote"),
    });
    form.is_sound().then(|| ViewForm {
        action,
        option: form.optional("option"),
        confidence,
        reasons: form.lines("because"),
        cites: form.values("cite").to_vec(),
        correction,
        blocker,
        withdraw_corrections: has_any(&["withdraw_corrections"]),
        lift_blockers: has_any(&["lift_blockers"]),
        revised_because: form.optional("reason"),
        own_figures: has_any(&["own_figures"]),
    })
}

/// A revision starts from the view as it stands.
fn view_form(record: &Record, page_request: &PageRequest, earlier: Option<&View>) -> Form {
    let case = record.run.latest_case();
    let because = Field::long("because", "Your reasons").hint("One on each line. You can name evidence by its id.");
    let mut fields = vec![
        Field::radios("action", "What would you do?", Choice::words(Action::meaning))
            .values(earlier.map(|view| view.action.to_string())),
        because.values(earlier.map(|view| view.reasons.join("\n"))),
    ];
    fields.extend(earlier.map(revision).unwrap_or_default());
    let options = life::options(&record.run).into_iter().map(|id| Choice::new(&id, name(&id)));
    let details = [
        Field::ticks("cite", "The evidence that you rest on", evidence(case))
            .values(earlier.map(|view| view.evidence_refs.clone()).unwrap_or_default()),
        select("option", "The option that you would choose", options)
            .values(earlier.and_then(|view| view.option.clone())),
        select("confidence", "Your confidence", Choice::words(|_: Level| ""))
            .values(earlier.and_then(|view| view.confidence).map(|level| level.to_string())),
    ];
    let blocker = [
        Field::long("blocker", "Why money must wait").one_of_several(),
        select("blocker_cite", "The evidence that shows it", evidence(case)).one_of_several(),
        Field::text("quote", "Its words that show it").optional().hint("Leave this empty to quote the whole item."),
    ];
    Form::new(&page_request.path, if earlier.is_some() { "Record the revision" } else { "Record my view" })
        .fields(fields)
        .fold("Evidence, option and confidence", details)
        .fold("Raise a blocker", blocker)
        .fold("Correct a figure", correction(case))
        .back(record.url(TAB))
}

fn revision(earlier: &View) -> Vec<Field> {
    let blockers: Vec<&str> = earlier.blockers.iter().map(|blocker| blocker.text.as_str()).collect();
    let corrections: Vec<&str> = earlier.corrections.iter().map(|priced| priced.label.as_str()).collect();
    let give_up = |name, label, held: Vec<&str>| {
        (!held.is_empty()).then(|| Field::tick(name, label, false).hint(held.join("; ")))
    };
    [
        give_up("lift_blockers", "Lift my blockers", blockers),
        give_up("withdraw_corrections", "Withdraw my corrections", corrections),
        Some(Field::long("reason", "Why you revise your view")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn correction(case: &Case) -> Vec<Field> {
    let Some(economics) = &case.economics else { return Vec::new() };
    let assumptions = case.assumptions.iter().map(|each| {
        let value = case.currency().quantity(each.value, each.unit.as_deref());
        Choice::new(&each.id, format!("{} (now {value})", capital(&each.title())))
    });
    let lines = economics.lines.iter().map(|line| Choice::new(&line.id, format!("{} (a line)", capital(line.title()))));
    let new =
        [Choice::new(NEW_COST, "A cost that is left out"), Choice::new(NEW_BENEFIT, "A benefit that is left out")];
    vec![
        select("correct", "What the evidence puts at another figure", assumptions.chain(lines).chain(new))
            .one_of_several(),
        Field::text("formula", "That figure, as a sum")
            .one_of_several()
            .hint("Use figures from the evidence, such as 420 / 4200. Kriterion checks them, and works out the NPV."),
        select("correct_cite", "The evidence that holds those figures", evidence(case))
            .hint("Leave this empty to use all the evidence that you rest on."),
        Field::long("correct_because", "Why the evidence implies it").one_of_several(),
        Field::text("periods", "The periods of a line").optional().hint("Such as 0, or 1 to 5. A new line needs them."),
        Field::text("only_if", "What must happen for it to hold").optional(),
    ]
}

fn select(name: &str, label: &str, choices: impl IntoIterator<Item = Choice>) -> Field {
    Field::select(name, label, choices.into_iter().collect()).optional()
}

fn evidence(case: &Case) -> Vec<Choice> {
    let choice = |id: &str, claim: &str| match claim.char_indices().nth(CLAIM_CHARS) {
        Some((end, _)) => Choice::new(id, format!("{id}: {}…", &claim[..end])),
        None => Choice::new(id, format!("{id}: {claim}")),
    };
    case.evidence.iter().map(|item| choice(&item.id, &item.claim)).collect()
}
