//! A journal extract, with a preview in which its accounts are mapped.

use super::{TAB, mapping, with_actuals};
use crate::App;
use crate::form::{Choice, Control, Field, Form};
use crate::page::warnings;
use crate::page_request::{Answer, File, PageRequest, Reply};
use crate::pages::import::{questions, read_lines, with_labels};
use jiff::Timestamp;
use kriterion_core::money::count;
use kriterion_service::ErrorKind;
use kriterion_service::actuals::{ImportRequest, JournalOptions};
use kriterion_service::import::{ImportError, Imported, Mode, Outcome, Question, Upload};
use kriterion_web::document::{Block, Tone};
use std::sync::Arc;

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    with_actuals(app, page_request, |editor, actuals| {
        let (page, back) = (editor.page(TAB, "Import an extract"), editor.site.url(TAB));
        let fresh = page_request.file.as_ref().map(|file| File { name: file.name.clone(), bytes: file.bytes.clone() });
        let held =
            fresh.map_or(page_request.get("upload").into(), |file| app.uploads.put(page_request, Arc::new(file)));
        let Some(file) = app.uploads.get(page_request, &held).filter(|_| page_request.posted) else {
            let field = Field::new(Control::File { accept: ".csv,.tsv,.txt,.xlsx" }, "file", "Journal extract")
                .hint("An Excel workbook or a CSV file, with a date, an account and an amount in each row.");
            let form = Form::new(&page_request.path, "Preview").fields([field]).back(back).filled(page_request);
            let about = "Rows that an earlier extract had are not counted again. Nothing changes until you have seen a preview.";
            return page.say(about).form(form).show();
        };
        let start = || Form::new(&page_request.path, "Preview again");
        let mut form = with_settings(start(), page_request, &[]);
        let mut request = read_request(&mut form);
        let (sheet, encoding) = (form.optional("sheet"), form.optional("encoding"));
        let upload =
            Upload { name: &file.name, bytes: &file.bytes, encoding: encoding.as_deref(), sheets: sheet.as_slice() };
        let mut mode = Mode::Preview;
        if page_request.get("intent") == "import" && form.is_sound() {
            (mode, request.mapping) =
                (Mode::WriteAsPreviewed(page_request.get("previewed")), mapping::changes(page_request));
        }

        let blocks = match actuals.import(&upload, &request, mode, page_request.actor(), Timestamp::now()) {
            Ok(Imported { report, outcome, version }) => {
                let cautions: Vec<String> = report.warnings.iter().map(|text| with_labels(text, &form)).collect();
                let state = match outcome {
                    Outcome::Written => {
                        let news =
                            format!("Imported {}: {}.", file.name, count(report.overlap.new_rows as f64, "new row"));
                        return Ok(Reply::done(back, news, &cautions));
                    }
                    Outcome::AlreadyThere => {
                        let news = format!("Every row of {} was already counted, so nothing changed.", file.name);
                        return Ok(Reply::done(back, news, &[]));
                    }
                    Outcome::Outdated => {
                        "Nothing was imported: the actuals or the settings changed after the preview. Here is a new one."
                    }
                    Outcome::Previewed => "This is a preview. Nothing has been imported yet.",
                };
                form = mapping::with_choices(start(), actuals, &report.accounts, page_request);
                form = with_settings(form, page_request, &[]).hide("previewed", version).lead("Import", "import");
                let state = Block::notice(Tone::Neutral, ("import", "preview"), state);
                [state].into_iter().chain(warnings(&cautions)).chain(report.reconciliation()).collect()
            }
            Err(ImportError::Refused(refusal)) => {
                form = with_settings(Form::new(&page_request.path, "Continue"), page_request, &refusal.questions);
                questions::blocks(&refusal.questions, &page_request.path)
            }
            Err(ImportError::Failed(error)) if error.kind == ErrorKind::Invalid => {
                form.refuse_for(error);
                Vec::new()
            }
            Err(ImportError::Failed(error)) => return Err(error.into()),
        };
        // Reading the settings again puts any mistake in them beside its field.
        read_request(&mut form);
        page.blocks(blocks).form(form.hide("upload", &held).back(&back)).show()
    })
}

/// Each is named as its flag is, which is how an answer finds it.
fn with_settings(form: Form, page_request: &PageRequest, open: &[Question]) -> Form {
    let select = |name: &str, label: &str, choices: &[(&str, &str)]| {
        Field::select(name, label, choices.iter().map(|(value, label)| Choice::new(*value, *label)).collect())
    };
    let rows = "One number on each line.";
    let settings = [
        Field::text("complete-to", "The extract is complete to").hint("Empty takes the day of its last posting."),
        Field::long("project", "The case's projects").hint("One on each line. They are remembered."),
        Field::tick("all-projects", "Every row is the case's, whatever its project", false),
        select("dates", "Order of dates", &[("dmy", "Day first"), ("mdy", "Month first"), ("ymd", "Year first")]),
        select("decimal", "Decimal mark", &[("point", "Point"), ("comma", "Comma")]),
        select(
            "costs",
            "In a single column of amounts, spend is",
            &[("positive", "Positive"), ("negative", "Negative")],
        ),
        select(
            "restated",
            "Rows that seem to restate earlier ones",
            &[("replace", "Take their place"), ("add", "Count as well")],
        ),
        Field::text("currency", "Every amount is in").hint("The case's currency, where the file names another."),
        Field::tick("skip-other-currencies", "Leave out rows in other currencies", false),
        Field::long("column", "Which column is which").hint("One on each line, such as date=Booked on."),
        Field::long("code", "What a status or a type means")
            .hint("One on each line, such as KG=credit, KR=debit, Approved=count or Pending=skip."),
        Field::tick("fill-down", "An empty date or account repeats the one above", false),
        Field::long("skip", "Rows to leave out").hint(rows),
        Field::long("keep", "Rows that are postings, whatever they look like").hint(rows),
        Field::long("accept", "Rows whose totals may differ").hint(rows),
        select("hidden", "Hidden rows", &[("keep", "They count"), ("skip", "They are left out")]),
        Field::text("sheet", "Sheet to read"),
        Field::text("encoding", "Text encoding").hint("For a CSV file that is not UTF-8, such as windows-1252."),
    ];
    let mut settings = questions::with_answers(settings.into_iter().map(Field::optional), page_request);
    let form = questions::ask(form, open, &mut settings);
    let (given, others): (Vec<Field>, Vec<Field>) = settings.into_iter().partition(|field| !field.values.is_empty());
    form.group("Your answers so far", "", given).fold("Change how the extract is read", others)
}

fn read_request(form: &mut Form) -> ImportRequest {
    let reading = JournalOptions {
        columns: read_lines(form, "column"),
        codes: read_lines(form, "code"),
        dates: form.word("dates"),
        decimal: form.word("decimal"),
        costs: form.word("costs"),
        hidden: form.word("hidden"),
        fill_down: form.optional("fill-down").is_some(),
        currency: form.optional("currency"),
        skip_other_currencies: form.optional("skip-other-currencies").is_some(),
        projects: form.lines("project"),
        all_projects: form.optional("all-projects").is_some(),
        skip: read_lines(form, "skip"),
        keep: read_lines(form, "keep"),
        accept: read_lines(form, "accept"),
    };
    ImportRequest {
        reading,
        restated: form.word("restated"),
        mapping: Vec::new(),
        complete_to: form.optional("complete-to"),
    }
}
