//! Links a person's own workbook: upload it, pick its NPV, then pick its inputs. No address need be typed.

use crate::App;
use crate::editor::Editor;
use crate::form::{Choice, Control, Field, Form};
use crate::page::{Link, Page};
use crate::page_request::{Answer, Failure, File, PageRequest, Reply};
use kriterion_core::case;
use kriterion_core::load::load;
use kriterion_core::money::{Currency, number};
use kriterion_core::quantity;
use kriterion_core::vocabulary::DO_NOTHING;
use kriterion_service::link::{
    self, Behind, InputCandidate, InputRequest, LinkRequest, RangeRequest, WorkbookFile, view,
};
use kriterion_web::document::{Block, Tone};
use kriterion_web::wording::name;
use std::sync::Arc;

const TAB: &str = "/lines";
/// The inputs with most effect are offered at once, and more of them in a fold.
const OFFERED: usize = 10;
const OFFERED_IN_ALL: usize = 60;
const NONE: &str = "none";

struct Steps<'a> {
    app: &'a App,
    page_request: &'a PageRequest,
    editor: Editor,
    stored: Option<case::Link>,
    /// The key of the upload. It is empty when the linked file itself is used.
    upload: String,
}

pub fn workbook(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let fresh = page_request.file.as_ref().map(|file| File { name: file.name.clone(), bytes: file.bytes.clone() });
    let upload = fresh.map_or(page_request.get("upload").into(), |file| app.uploads.put(page_request, Arc::new(file)));
    let step = page_request.get("step");
    let file = match app.uploads.get(page_request, &upload) {
        Some(file) => Ok(Some(WorkbookFile::uploaded(&editor.folder, &file.name, file.bytes.to_vec()))),
        None if upload.is_empty() && !step.is_empty() => WorkbookFile::of_case(&editor.folder, &editor.sources),
        None => Ok(None),
    };
    let steps = Steps { app, page_request, stored: link::stored_link(&editor.sources), editor, upload };
    match file {
        Ok(Some(file)) if step == "inputs" || step == "link" => steps.pick_inputs(&file),
        Ok(Some(file)) => steps.pick_npv(&file, None),
        Ok(None) => steps.ask_for_file(None),
        Err(error) => steps.ask_for_file(Some(error)),
    }
}

impl Steps<'_> {
    fn ask_for_file(&self, refusal: Option<kriterion_service::Error>) -> Answer {
        let label = if self.stored.is_some() { "A new version of the workbook" } else { "Workbook" };
        let field = Field::new(Control::File { accept: ".xlsx,.xlsm" }, "file", label);
        let field = field.hint("An Excel workbook. The case keeps a copy, and your own file is never changed.");
        let mut form = Form::new(&self.page_request.path, "Read the workbook")
            .fields([field])
            .back(self.editor.site.url(""))
            .filled(self.page_request);
        if let Some(error) = refusal {
            form.forget_errors();
            form.refuse("file", &error.into());
        }
        let page = match (&self.stored, load(&self.editor.sources)) {
            (None, _) => self.page("Link a workbook").say(
                "Kriterion runs your own model, with its tax, working capital and everything else. You pick the cell \
                 that holds the net present value, and the numbers that you are unsure of.",
            ),
            (Some(_), loaded) => {
                let state = loaded.as_ref().map(view::link).unwrap_or_else(|problems| {
                    problems.0.iter().map(|each| Block::notice(Tone::Bad, ("link", "broken"), &each.message)).collect()
                });
                let change =
                    Link::main("Change the cells, or add an option", format!("{}?step=npv", self.page_request.path));
                self.page("The linked workbook").blocks(state).buttons([change])
            }
        };
        page.form(form).show()
    }

    fn pick_npv(&self, file: &WorkbookFile, refusal: Option<kriterion_service::Error>) -> Answer {
        let candidates = match link::npv_candidates(file) {
            Ok(candidates) => candidates,
            Err(error) => return self.ask_for_file(Some(error)),
        };
        let usable = candidates.iter().filter(|each| each.refusal.is_none());
        let choices: Vec<Choice> = usable
            .map(|each| Choice::new(&each.cell, format!("{}: {}", each.label, number(each.value))).hint(&each.cell))
            .collect();
        let options = self.options();
        let option = Some(self.page_request.get("option")).filter(|id| !id.is_empty()).unwrap_or(&options[0]);
        let linked = self.linked_option(option).map(|option| option.npv.clone());
        let ticked = linked
            .into_iter()
            .chain(choices.first().map(|choice| choice.value.clone()))
            .find(|cell| choices.iter().any(|choice| choice.value == *cell));
        let radios =
            (!choices.is_empty()).then(|| Field::radios("npv", "The net present value", choices).values(ticked));
        let of_option =
            Field::select("option", "It is the value of", options.iter().map(|id| Choice::new(id, name(id))).collect());
        let other = Field::text("other", "Its defined name or address").hint("Such as Model!B7.").optional();
        let form =
            Form::new(&self.page_request.path, "Next").fields(radios.into_iter().chain([of_option.value(option)]));
        let form = form.fold(
            "The cell is not listed",
            [other.values(Some(self.page_request.get("other").into()).filter(|text: &String| !text.is_empty()))],
        );
        let mut form = form.hide("upload", &self.upload).hide("step", "inputs").back(self.editor.site.url(""));
        if let Some(error) = refusal {
            form.refuse(if self.page_request.get("other").trim().is_empty() { "npv" } else { "other" }, &error.into());
        }
        let refused = candidates.iter().filter_map(|each| each.refusal.as_ref());
        let refused = refused.map(|refusal| format!("{refusal}. To mend it, {}.", refusal.hint()).into());
        let about = format!("These cells of {} may hold it, the likeliest first. Nothing is changed yet.", file.name());
        self.page("Which cell is the NPV?")
            .say(about)
            .blocks(Block::listed("These cannot be linked", refused))
            .form(form)
            .show()
    }

    fn pick_inputs(&self, file: &WorkbookFile) -> Answer {
        let page_request = self.page_request;
        let npv =
            Some(page_request.get("other").trim()).filter(|cell| !cell.is_empty()).unwrap_or(page_request.get("npv"));
        let behind = match link::behind(file, npv) {
            Ok(behind) => behind,
            Err(error) => return self.pick_npv(file, Some(error)),
        };
        let inputs = &behind.inputs[..behind.inputs.len().min(OFFERED_IN_ALL)];
        let mut form = self.inputs_form(&behind, inputs).hide("npv", npv).hide("option", page_request.get("option"));
        if page_request.posted && page_request.get("step") == "link" {
            form = form.filled(page_request);
            if let Some(reply) = self.link(file, npv, inputs, &mut form)? {
                return Ok(reply);
            }
        }
        let about = format!(
            "Every formula behind {npv} was recalculated, and agrees with the result that the file stores. These typed \
             numbers move it most. Give the lowest and highest plausible values of those that you are unsure of, and \
             leave the rest empty."
        );
        self.page("Which numbers are uncertain?").say(about).form(form).show()
    }

    fn inputs_form(&self, behind: &Behind, inputs: &[InputCandidate]) -> Form {
        let case = load(&self.editor.sources).ok().map(|loaded| loaded.case);
        let range_of = |input: &InputCandidate| {
            let assumption = case.as_ref()?.assumption(&self.linked_input(input)?.assumption)?;
            Some(assumption.range.map(|end| quantity::shown(end, input.percentage.then_some("share"), Currency(""))))
        };
        let ends = |index: usize, names: [String; 2]| {
            let (keys, range) = (["low", "high"], range_of(&inputs[index]));
            let field = move |(end, label): (usize, String)| {
                Field::text(format!("{}.{index}", keys[end]), label)
                    .one_of_several()
                    .narrow()
                    .values(range.as_ref().map(|range| range[end].clone()))
            };
            names.into_iter().enumerate().map(field).collect::<Vec<_>>()
        };
        let mut form = Form::new(&self.page_request.path, "Link the workbook");
        for (index, input) in inputs.iter().enumerate().take(OFFERED) {
            let effect = input.effect.map(|_| format!(". A tenth larger moves the NPV by {}", view::effect(input)));
            let title =
                format!("{}: {} ({}){}", input.label, view::value(input), input.cell, effect.unwrap_or_default());
            form = form.group(&title, "", ends(index, ["Lowest".into(), "Highest".into()]));
        }
        let rest = inputs.iter().enumerate().skip(OFFERED).flat_map(|(index, input)| {
            ends(index, ["lowest", "highest"].map(|end| format!("{} ({}), {end}", input.label, view::value(input))))
        });
        let form = form.fold("Numbers that move it less", rest).fields(self.settings(behind));
        form.hide("upload", &self.upload).hide("step", "link").back(self.editor.site.url(""))
    }

    fn settings(&self, behind: &Behind) -> Vec<Field> {
        let rows = behind.cash_flows.iter().map(|each| {
            Choice::new(&each.cells, &each.label).hint(format!(
                "{}{}",
                each.cells,
                view::reconciles(each.reconciles_at)
            ))
        });
        let rows = rows.chain([Choice::new(NONE, "None of these")]).collect();
        let proved =
            behind.cash_flows.first().filter(|each| each.reconciles_at.is_some()).map(|each| each.cells.clone());
        let linked = self.linked_option(self.page_request.get("option")).filter(|_| self.upload.is_empty());
        let row = linked.map_or(proved, |option| option.cash_flows.clone()).unwrap_or(NONE.into());
        let flows = Field::radios("cash_flows", "The net cash flows", rows).value(row);

        let scales = [("1", "Whole units"), ("1000", "Thousands"), ("1000000", "Millions")];
        let scale =
            Field::radios("scale", "The NPV is in", scales.map(|(value, label)| Choice::new(value, label)).into());
        let scale = match (&self.stored, &behind.scale_mentioned) {
            (Some(link), _) => scale.value(link.scale.to_string()),
            // The sheet raises a doubt, so nothing is ticked.
            (None, Some((cell, words))) => scale.hint(format!("{cell} says “{words}”.")),
            (None, None) => scale.value("1"),
        };

        let ours = self.editor.files.currency();
        let currency = Field::text("currency", "The workbook's currency").narrow();
        let currency =
            match behind.currency.as_ref().filter(|symbol| **symbol != ours.symbol() && self.stored.is_none()) {
                Some(symbol) => currency
                    .hint(format!("It shows {symbol}, and the case is in {}. Type its code, such as USD.", ours.0)),
                None => currency.value(ours.0),
            };
        vec![flows.hint("They add payback, peak funding and the chart."), scale, currency]
    }

    /// `None` if the form now says what is wrong.
    fn link(
        &self,
        file: &WorkbookFile,
        npv: &str,
        inputs: &[InputCandidate],
        form: &mut Form,
    ) -> Result<Option<Reply>, Failure> {
        let mut request = LinkRequest {
            option: Some(self.page_request.get("option").into()).filter(|id: &String| !id.is_empty()),
            npv: Some(npv.into()),
            cash_flows: form.optional("cash_flows").map(|cells| if cells == NONE { String::new() } else { cells }),
            scale: form.optional("scale"),
            currency: form.optional("currency"),
            ..LinkRequest::default()
        };
        for (index, input) in inputs.iter().enumerate() {
            let id = self.linked_input(input).map(|linked| linked.assumption.clone());
            match ["low", "high"].map(|end| form.optional(&format!("{end}.{index}"))) {
                [None, None] => request.drop.extend(id),
                [Some(low), Some(high)] => {
                    request.inputs.push(InputRequest { id, cell: input.cell.clone() });
                    request.ranges.push(RangeRequest { input: input.cell.clone(), low, high });
                }
                [low, _] => {
                    let empty = format!("{}.{index}", if low.is_none() { "low" } else { "high" });
                    form.refuse(
                        &empty,
                        &kriterion_engine::Error::new("a range needs both ends", "fill this in, or empty the other"),
                    );
                }
            }
        }
        if !form.is_sound() {
            return Ok(None);
        }
        match link::link(&self.editor.folder, file, &request) {
            Ok(linked) => {
                self.app.uploads.remove(self.page_request, &self.upload);
                Ok(Some(Reply::done(self.editor.site.url(""), format!("Linked {}.", file.name()), &linked.warnings)))
            }
            Err(error) => {
                let field = error.field.clone().unwrap_or_default();
                let range = inputs.iter().position(|input| field.strip_prefix("range.") == Some(&input.cell));
                form.refuse(&range.map_or(field, |index| format!("low.{index}")), &error.into());
                Ok(None)
            }
        }
    }

    fn page(&self, title: &str) -> Page {
        self.editor.page(TAB, title)
    }

    /// The case's options, with doing nothing last.
    fn options(&self) -> Vec<String> {
        let mut options = self.editor.files.options();
        options.retain(|id| id != DO_NOTHING);
        if options.is_empty() {
            options.push(
                self.stored
                    .iter()
                    .flat_map(|link| &link.options)
                    .next()
                    .map_or("proposal".into(), |option| option.id.clone()),
            );
        }
        options.extend(self.stored.as_ref().map(|_| DO_NOTHING.into()));
        options
    }

    fn linked_option(&self, id: &str) -> Option<&case::LinkedOption> {
        self.stored.as_ref()?.options.iter().find(|option| option.id == id)
    }

    /// In a new version of the file a cell may have moved, so its label is trusted before its address.
    fn linked_input(&self, candidate: &InputCandidate) -> Option<&case::LinkedInput> {
        let inputs = || self.stored.iter().flat_map(|link| &link.inputs);
        let labelled = || inputs().filter(|input| input.label.as_ref().is_none_or(|label| *label == candidate.label));
        let same_cell = labelled().find(|input| input.cell == candidate.cell || input.cell == candidate.address);
        same_cell.or_else(|| labelled().find(|input| input.label.is_some() && candidate.has_own_label))
    }
}
