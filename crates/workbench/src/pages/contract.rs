//! The outcome contract: how we will know whether the funding was right.

use super::decide::usual_owner;
use super::run::{self, Record};
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page_request::{Answer, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_service::account::{self, ContractForm, Direction, Field as Asked, MeasureForm};
use kriterion_web::wording::{capital, date};

const MAX_MEASURES: usize = 30;

pub fn sign(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let id = record.run.folder.id();
    let old = match record.account.release_to_contract(&id) {
        None => return Ok(Reply::to(record.url(""))),
        Some(release) if release.decision.run != id => {
            return Ok(Reply::to(run::url(&release.decision.run, "/contract")));
        }
        Some(release) => release.contract.as_deref().map(ContractForm::of),
    };
    let wants_more = page_request.get("intent") == "more";
    let standing = old.as_ref().map_or(1, |contract| contract.measures.len());
    let rows =
        page_request.get("rows").parse().unwrap_or(standing).clamp(1, MAX_MEASURES - 1) + usize::from(wants_more);
    let mut form = form(&record, page_request, old.as_ref(), rows).filled(page_request);
    if wants_more {
        form.forget_errors();
    } else if page_request.posted && form.is_sound() {
        // An empty row is no measure.
        let (rows, measures): (Vec<usize>, Vec<MeasureForm>) =
            (0..rows).map(|row| (row, measure(&mut form, row))).filter(|(_, it)| *it != MeasureForm::default()).unzip();
        let contract = ContractForm {
            baseline_date: form.text("baseline_date"),
            review_date: form.text("review_date"),
            next_decision: form.text("next_decision"),
            owner: form.text("owner"),
            measures,
            kill_criteria: form.lines("kill").into_iter().chain(form.values("advised").to_vec()).collect(),
            prefill: false,
            reason: form.optional("reason"),
        };
        match form
            .is_sound()
            .then(|| account::contract(&record.run.folder, &contract, page_request.actor(), &ZonedDateTime::now()))
        {
            Some(Ok(recorded)) => return record.recorded("The outcome contract is signed.", recorded),
            Some(Err(error)) => {
                let renamed = rows.into_iter().enumerate().flat_map(|(at, row)| names(at).into_iter().zip(names(row)));
                form.refuse_renamed(error, renamed);
            }
            None => {}
        }
    }
    let about = "Funding comes with a promise to check. Say what will be measured, what would make you stop, and when you will look.";
    record.page("", "The outcome contract").say(about).form(form).show()
}

fn names(row: usize) -> [String; 6] {
    [Asked::MeasureName, Asked::Baseline, Asked::Target, Asked::MeasureSource, Asked::Direction, Asked::KillThreshold]
        .map(|field| field(row).to_string())
}

fn measure(form: &mut Form, row: usize) -> MeasureForm {
    let [name, baseline, target, source, direction, threshold] = names(row);
    let [name, baseline, target, source] = [name, baseline, target, source].map(|field| form.text(&field));
    let (direction, kill_threshold) = (form.word(&direction), form.optional(&threshold));
    MeasureForm { name, baseline, target, source, direction, kill_threshold }
}

fn measure_fields(row: usize, old: MeasureForm) -> impl Iterator<Item = Field> {
    let [name, baseline, target, source, direction, threshold] = names(row);
    let ways = [Direction::Higher, Direction::Lower].map(|way| Choice::new(way.to_string(), capital(&way.to_string())));
    let ways = [Choice::new("", "From today towards the target")].into_iter().chain(ways).collect();
    let text = |name: String, label: &str, value: String| {
        Field::text(name, label).values(Some(value).filter(|value| !value.is_empty()))
    };
    let direction = Field::select(direction, "Which way is good?", ways).values(old.direction.map(|it| it.to_string()));
    let threshold = text(threshold, "Stop if it is worse than", old.kill_threshold.unwrap_or_default());
    let fields = [
        (text(name, "What is measured", old.name), "Such as weekly use."),
        (text(baseline, "Today", old.baseline).narrow(), "Such as 0%."),
        (text(target, "Target", old.target).narrow(), "Such as 60%."),
        (text(source, "Where it is read", old.source).narrow(), "Such as the usage log."),
        (direction.one_of_several().narrow(), "For spending, lower is better."),
        (threshold.optional().narrow(), "Optional. Such as 30%."),
    ];
    fields.into_iter().map(move |(field, hint)| if row == 0 { field.hint(hint) } else { field.one_of_several() })
}

fn form(record: &Record, page_request: &PageRequest, old: Option<&ContractForm>, rows: usize) -> Form {
    let mut form = Form::new(record.url("/contract"), "Sign the contract").button("Add another measure", "more");
    for row in 0..rows {
        let stored = old.and_then(|contract| contract.measures.get(row)).cloned().unwrap_or_default();
        form = form.group(&format!("Measure {}", row + 1), "", measure_fields(row, stored));
    }
    let advised = record.run.deliberation.recommendation.as_ref().map_or(&[][..], |advice| &advice.stop_conditions);
    // A model's words enter a signed contract only when a person picks them.
    let (kept, written): (Vec<String>, Vec<String>) =
        old.iter().flat_map(|contract| contract.kill_criteria.clone()).partition(|text| advised.contains(text));
    let choices = advised.iter().map(|text| Choice::new(text, text)).collect();
    let ticks = Field::ticks("advised", "Suggested by the committee", choices);
    let ticks = Some(ticks.hint("Tick any that you want in the contract.").values(kept));
    let own = Field::long("kill", "Your own").hint("One on each line, such as: a serious security incident.");
    let own = own.optional().value(written.join("\n"));
    let reasons = ticks.filter(|field| !field.has_nothing_to_tick()).into_iter().chain([own]);
    let started = old.map_or(date(ZonedDateTime::now().date()), |contract| date(&contract.baseline_date));
    let label = "Who answers for the outcome";
    let owner = match page_request.person().zip(page_request.actor().people()) {
        Some((person, people)) => {
            let names = people.people.iter().map(|each| Choice::new(&each.name, &each.name));
            Field::select("owner", label, names.collect()).value(&person.name)
        }
        None => Field::text("owner", label).value(usual_owner(record)),
    };
    let owner = if let Some(old) = old { owner.value(&old.owner) } else { owner };
    let review = [
        Field::text("baseline_date", "Baseline date").hint("When today's figures were read.").value(started).narrow(),
        Field::text("review_date", "Review date")
            .hint("Such as 1 June 2027.")
            .values(old.map(|old| date(&old.review_date)))
            .narrow(),
        Field::text("next_decision", "The decision to take then")
            .hint("Such as: roll out, or stop.")
            .values(old.map(|old| old.next_decision.clone())),
        owner,
    ];
    let reason =
        old.map(|_| Field::long("reason", "Why the contract is replaced").hint("The old one stays on record."));
    form.group("What else would make you stop", "", reasons)
        .group("The review", "", review.into_iter().chain(reason))
        .hide("rows", rows.to_string())
        .back(record.url(""))
}
