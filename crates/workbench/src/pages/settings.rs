//! The forms for a case's question, and for its discount rate, horizon and currency.

use crate::App;
use crate::editor::{Editor, PartForm, kinds};
use crate::form::{Choice, Field, Form};
use crate::page_request::{Answer, PageRequest};
use kriterion_service::edit::{self, Answers, LaterAmounts, Part, PeriodChange};

pub fn question(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let form = Form::new(&page_request.path, "Save").back(editor.site.url(""));
    let questions = kinds::question().into_iter().chain(kinds::round_rules(&other_cases(app, &editor))).collect();
    let mut form = PartForm::new(form, questions, &editor.files, Part::Question, page_request);
    match form.submit(page_request, |changes| edit::question(&editor.folder, changes)) {
        Some(saved) => Ok(editor.done("", "Saved.", &saved)),
        None => editor.page("", "The question").form(form.form).show(),
    }
}

pub fn discounting(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let files = editor.files.clone().with_economics();
    let form = Form::new(&page_request.path, "Save").back(editor.site.url("/lines"));
    let mut form = PartForm::new(form, kinds::discounting(&files), &files, Part::Settings, page_request);
    form.form.may_ask(follow_ups(), page_request);
    let answers = Answers {
        exchange_rate: form.form.optional("exchange_rate"),
        period_change: page_request.get("period_change").parse().ok(),
        later_amounts: page_request.get("later_amounts").parse().ok(),
        drop_amounts: !page_request.get("drop_amounts").is_empty(),
    };
    if let Some(saved) = form.submit(page_request, |changes| edit::settings(&editor.folder, changes, &answers)) {
        return Ok(editor.done("/lines", "Saved.", &saved));
    }
    let mut page = editor.page("/lines", "Discount rate and horizon");
    if files.is_linked() {
        page = page
            .say("The workbook does its own discounting. A rate and horizon here serve the lines added on top of it.");
    }
    page.form(form.form).show()
}

fn other_cases(app: &App, editor: &Editor) -> Vec<Choice> {
    let others = app.workspace.cases().into_iter().filter_map(|site| Editor::at(app, site).ok());
    let choice = |other: Editor| {
        let id = other.files.brief("id").filter(|id| Some(*id) != editor.files.brief("id"))?;
        Some(Choice::new(id, other.title()))
    };
    others.filter_map(choice).collect()
}

/// The questions that the service may raise.
fn follow_ups() -> Vec<Field> {
    let period = vec![
        Choice::new(PeriodChange::Convert.to_string(), "Convert them").hint("Each year keeps its total"),
        Choice::new(PeriodChange::Keep.to_string(), "Keep the figures").hint("They were for the new period all along"),
    ];
    let later = vec![
        Choice::new(LaterAmounts::RepeatLast.to_string(), "The same as the last one"),
        Choice::new(LaterAmounts::Zero.to_string(), "Nothing"),
    ];
    vec![
        Field::text("exchange_rate", "Exchange rate"),
        Field::radios("period_change", "The amounts", period),
        Field::radios("later_amounts", "The added periods", later),
        Field::ticks("drop_amounts", "The later amounts", vec![Choice::new("yes", "Leave them out")]),
    ]
}
