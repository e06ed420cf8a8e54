//! Spreadsheets, with a preview. What is imported is exactly what was previewed.

mod evidence;
mod figures;
mod own_workbook;
pub(super) mod questions;

pub use evidence::show as evidence;
pub use figures::show as figures;

use crate::App;
use crate::editor::Editor;
use crate::form::{Choice, Control, Field, Form};
use crate::page::{link, sentence, warnings};
use crate::page_request::{Answer, File, PageRequest, Reply};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_service::import::{Hidden, ImportError, Imported, Mode, Outcome, Question, Upload, is_own_workbook};
use kriterion_web::document::{Block, Text, Tone};
use regex::{Captures, Regex};
use std::sync::{Arc, LazyLock};

type Import<Options, Report> =
    fn(&CaseFolder, &Upload<'_>, &Options, Mode<'_>) -> Result<Imported<Report>, ImportError>;

/// What differs between the import of figures and that of evidence.
struct ImportPage<Options, Report> {
    tab: &'static str,
    title: &'static str,
    about: &'static str,
    /// Each is named as its flag is, which is how an answer finds it.
    settings: Vec<Field>,
    read_options: fn(&mut Form) -> Options,
    import: Import<Options, Report>,
    preview: fn(&Report, &Form) -> Preview,
}

struct Preview {
    blocks: Vec<Block>,
    warnings: Vec<String>,
    /// How many formulas the import would leave behind.
    formulas: usize,
}

impl<Options, Report> ImportPage<Options, Report> {
    fn answer(self, app: &App, page_request: &PageRequest) -> Answer {
        let editor = Editor::open(app, page_request)?;
        let (page, back) = (editor.page(self.tab, self.title), editor.site.url(self.tab));
        let fresh = page_request.file.as_ref().map(|file| File { name: file.name.clone(), bytes: file.bytes.clone() });
        let held =
            fresh.map_or(page_request.get("upload").into(), |file| app.uploads.put(page_request, Arc::new(file)));
        let Some(file) = app.uploads.get(page_request, &held).filter(|_| page_request.posted) else {
            let field = Field::new(Control::File { accept: ".csv,.tsv,.xlsx" }, "file", "Spreadsheet");
            let form =
                Form::new(&page_request.path, "Preview").fields([field.hint("An Excel workbook or a CSV file.")]);
            return page
                .say(self.about)
                .say("Nothing changes until you have seen a preview.")
                .form(form.back(back).filled(page_request))
                .show();
        };
        let mut form = self.form(page_request, &[]);
        let options = (self.read_options)(&mut form);
        let (sheets, encoding) = (form.lines("sheet"), form.optional("encoding"));
        let upload = Upload { name: &file.name, bytes: &file.bytes, encoding: encoding.as_deref(), sheets: &sheets };
        let is_asked = page_request.get("intent") == "import" && form.is_sound();
        let mode = if is_asked { Mode::WriteAsPreviewed(page_request.get("previewed")) } else { Mode::Preview };

        let (formulas, blocks): (usize, Vec<Block>) = match (self.import)(&editor.folder, &upload, &options, mode) {
            Ok(Imported { report, outcome, version }) => {
                let Preview { blocks, warnings: cautions, formulas } = (self.preview)(&report, &form);
                let state = match outcome {
                    Outcome::Written => {
                        return Ok(Reply::done(back, format!("Imported {}. “Undo” takes it back.", file.name), &[]));
                    }
                    Outcome::AlreadyThere => {
                        return Ok(Reply::done(
                            back,
                            format!("The case already has all of {}, so nothing changed.", file.name),
                            &[],
                        ));
                    }
                    Outcome::Outdated => {
                        "Nothing was imported: the case or the settings changed after the preview. Here is a new one."
                    }
                    Outcome::Previewed => "This is a preview. Nothing has been imported yet.",
                };
                let cautions: Vec<String> = cautions.iter().map(|text| with_labels(text, &form)).collect();
                form = form.hide("previewed", version).lead("Import", "import");
                let state = Block::notice(Tone::Neutral, ("import", "preview"), state);
                (formulas, [state].into_iter().chain(warnings(&cautions)).chain(blocks).collect())
            }
            Err(ImportError::Refused(refusal)) if is_own_workbook(&refusal) && self.tab == figures::TAB => {
                let form =
                    Form::new(&page_request.path, "Import").hide("intent", "import").hide("upload", &held).back(&back);
                return own_workbook::answer(&editor, page, form, &upload, mode);
            }
            Err(ImportError::Refused(refusal)) => {
                form = self.form(page_request, &refusal.questions);
                // Reading the settings again puts any mistake in them beside its field.
                (self.read_options)(&mut form);
                (refusal.formulas, questions::blocks(&refusal.questions, &page_request.path))
            }
            Err(ImportError::Failed(error)) => return Err(error.into()),
        };
        let offer = (formulas > 0).then(|| offer_to_link(editor.site.url("/link")));
        page.blocks(offer).blocks(blocks).form(form.hide("upload", &held).back(&back)).show()
    }

    /// The open questions, and under them every setting, with the answers so far filled in.
    fn form(&self, page_request: &PageRequest, open: &[Question]) -> Form {
        let hidden =
            Choice::words(|choice: Hidden| if choice == Hidden::Keep { "they count" } else { "they are left out" });
        let reading = [
            Field::select("hidden", "Hidden rows and columns", hidden),
            Field::long("sheet", "Sheets to read").hint("One name on each line. Empty reads every visible sheet."),
            Field::text("encoding", "Text encoding").hint("For a CSV file that is not UTF-8, such as windows-1252."),
        ];
        let settings = self.settings.iter().cloned().chain(reading).map(Field::optional);
        let mut settings = questions::with_answers(settings, page_request);
        let form = Form::new(&page_request.path, if open.is_empty() { "Preview again" } else { "Continue" });
        let form = questions::ask(form, open, &mut settings);
        // A fold opens if it holds a value, and all the settings together would bury the buttons.
        let (given, others): (Vec<Field>, Vec<Field>) =
            settings.into_iter().partition(|field| !field.values.is_empty());
        form.group("Your answers so far", "", given).fold("Change how the sheet is read", others)
    }
}

fn offer_to_link(address: String) -> Block {
    let before = Text::from("This workbook has formulas, and an import takes only their results.");
    let after = Text::from("to keep them live, so that you can see which of its inputs matter.");
    Block::paragraph(Text::join([before, link("Link the workbook instead", address), after], " "))
}

/// Reads a field that has one entry on each line.
pub(super) fn read_lines<T: std::str::FromStr<Err: ToString>>(form: &mut Form, name: &str) -> Vec<T> {
    let entries: Result<Vec<T>, T::Err> = form.lines(name).iter().map(|line| line.parse()).collect();
    let refuse =
        |hint: T::Err| form.refuse(name, &kriterion_engine::Error::new("a line cannot be read", hint.to_string()));
    entries.map_err(refuse).unwrap_or_default()
}

/// Puts a setting's label where a remark names its flag.
pub(super) fn with_labels(text: &str, form: &Form) -> String {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("--([a-z]+(-[a-z]+)?)").expect("valid"));
    let label =
        |flag: &Captures<'_>| form.field(&flag[1]).map_or(flag[0].into(), |field| format!("“{}”", field.title()));
    sentence(&FLAG.replace_all(text, label))
}
