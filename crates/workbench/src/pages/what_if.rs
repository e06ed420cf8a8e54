//! Other values for the assumptions, put through the same engine. Nothing is saved unless a person asks.
//!
//! The address holds `set.ID` and `was.ID` for each assumption that was moved. Any other follows the case.

use crate::App;
use crate::editor::Editor;
use crate::form::{Choice, Control, Field, Form};
use crate::page::{self, link, sentences};
use crate::page_request::{Answer, PageRequest};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::case::{Assumption, Case};
use kriterion_core::load::load;
use kriterion_core::quantity::{Affixes, shift, shown};
use kriterion_service::appraisal::{Appraised, appraise};
use kriterion_service::edit::{self, FieldChange};
use kriterion_service::{Error, ErrorKind};
use kriterion_web::Analysis;
use kriterion_web::document::{Block, Text, Tile, Tone};
use kriterion_web::wording::{capital, name};

const TAB: &str = "/what-if";
const OVERWRITE: &str = "overwrite";

pub fn explore(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Ok(loaded) = load(&editor.sources) else { return super::case::problems(&editor, TAB) };
    let (case, page) = (&loaded.case, editor.page(TAB, "What if"));
    let Some(written) = loaded.appraisal.as_ref().filter(|_| !case.assumptions.is_empty()) else {
        return page.say(nothing_to_move(&editor)).show();
    };
    let moved: Vec<FieldChange> = case.assumptions.iter().filter_map(|each| moved(case, each, page_request)).collect();
    let mut form = form(case, &moved, page_request);
    if page_request.posted && !page_request.get("intent").is_empty() {
        let seen = |change: &FieldChange| match page_request.get("intent") {
            OVERWRITE => {
                FieldChange { from: page_request.get(&format!("now.{}", change.field)).into(), ..change.clone() }
            }
            _ => change.clone(),
        };
        let changes: Vec<FieldChange> = moved.iter().map(seen).collect();
        match edit::save_what_if(&editor.folder, &changes, !page_request.get("widen").is_empty()) {
            Ok(saved) => return Ok(editor.done("/assumptions", "Saved to the case.", &saved)),
            Err(refusal) => form = refused(form, case, refusal.0),
        }
    }
    let inputs: Vec<(&str, &str)> = moved.iter().map(|change| (&*change.field, &*change.to)).collect();
    // With nothing moved, the case has just been appraised.
    let as_written = || Appraised { case: case.clone(), appraisal: Some(written.clone()), warnings: Vec::new() };
    let results = match if inputs.is_empty() { Ok(as_written()) } else { appraise(&editor.folder, &inputs) } {
        Ok(explored) => results(&explored, written, &page_request.path),
        Err(error) => mistakes(error),
    };
    let about = "Move an assumption, or type a value. The case does not change unless you save.";
    page.split().say(about).form(form).live(results).show()
}

fn nothing_to_move(editor: &Editor) -> Text {
    if editor.files.is_linked() {
        return "There is nothing to move yet. Link some of the workbook's inputs first.".into();
    }
    let steps = [
        link("add an assumption", editor.site.url("/assumptions")),
        link("use it in a cost or benefit", editor.site.url("/lines")),
    ];
    Text::join(["There is nothing to move yet. First ".into(), Text::join(steps, ", and "), ".".into()], "")
}

/// `None` unless the request gives this assumption a value other than the one that it was shown with.
fn moved(case: &Case, assumption: &Assumption, page_request: &PageRequest) -> Option<FieldChange> {
    let given =
        |prefix| Some(page_request.get(&format!("{prefix}.{}", assumption.id)).trim()).filter(|text| !text.is_empty());
    let (to, from) = (given("set")?, given("was").map_or_else(|| stated(case, assumption), Into::into));
    let read = |text: &str| assumption.read_value(text, case.currency()).ok();
    let is_unmoved = to == from || (read(to).is_some() && [read(&from), Some(assumption.value)].contains(&read(to)));
    (!is_unmoved).then(|| FieldChange { field: assumption.id.clone(), from, to: to.into() })
}

fn form(case: &Case, moved: &[FieldChange], page_request: &PageRequest) -> Form {
    let mut form = Form::new(&page_request.path, "Recalculate").exploring().quiet().button("Save to the case", "save");
    let mut sliders = Vec::new();
    for assumption in &case.assumptions {
        let (now, change) = (stated(case, assumption), moved.iter().find(|change| change.field == assumption.id));
        form = form.hide(format!("was.{}", assumption.id), change.map_or(&now, |change| &change.from));
        sliders.push(slider(case, assumption, change.map_or(&now, |change| &change.to)));
    }
    form = form.fields(sliders);
    form.may_ask(vec![Field::ticks("widen", "The range", vec![Choice::new("yes", "Widen the range")])], page_request);
    form
}

fn refused(mut form: Form, case: &Case, errors: Vec<Error>) -> Form {
    if errors.iter().any(|error| error.kind == ErrorKind::Conflict) {
        let now = |form: Form, each: &Assumption| form.hide(format!("now.{}", each.id), stated(case, each));
        form = case.assumptions.iter().fold(form.button("Save mine over it", OVERWRITE), now);
    }
    for error in errors {
        let slider =
            error.field.as_ref().filter(|_| error.kind != ErrorKind::NeedsAnswer).map(|id| format!("set.{id}"));
        form.reject(&Error { field: slider.or(error.field.clone()), ..error });
    }
    form
}

fn results(explored: &Appraised, written: &Appraisal, path: &str) -> Vec<Block> {
    let Some(appraisal) = &explored.appraisal else { return Vec::new() };
    let analysis = Analysis::new(&explored.case, Some(appraisal));
    let mut top = analysis.headline();
    if let Some(Block::Tiles(tiles)) = top.iter_mut().find(|block| matches!(block, Block::Tiles(_))) {
        // What is asked for does not move, and its place goes to what does.
        tiles[0] = winner(appraisal, written);
    }
    if appraisal.what_if.is_empty() {
        top.insert(0, Block::notice(Tone::Neutral, ("as-written", true), "This is the case as written."));
    } else {
        let before =
            format!("As written, the net present value is {}.", written.currency().short(written.preferred.npv.mid));
        top.push(Block::note(Text::join([before.into(), link("Go back to those values", path)], " ")));
    }
    top.extend(page::warnings(&explored.warnings));
    let map = Block::fold("The evidence that the findings cite", analysis.evidence_map());
    [top, analysis.tornado(), analysis.npv_range(), analysis.findings(), vec![map]].concat()
}

fn winner(appraisal: &Appraisal, written: &Appraisal) -> Tile {
    let (best, proposed) = (&appraisal.winner, &appraisal.preferred.id);
    let worth = appraisal.options.iter().find(|option| option.id == *best && best != proposed);
    let notes = [
        worth.map(|option| format!("Worth {}.", appraisal.currency().short(option.npv.mid))),
        (*best != written.winner).then(|| format!("As written, the best is “{}”.", name(&written.winner))),
        Some(match best == proposed {
            true => "It is the one proposed.".into(),
            false => format!("The other tiles are for “{}”, the one proposed.", name(proposed)),
        }),
    ];
    Tile {
        label: "Best option",
        value: name(best).into(),
        note: notes.into_iter().flatten().collect::<Vec<_>>().join(" ").into(),
    }
}

fn mistakes(error: Error) -> Vec<Block> {
    let texts = match &error.kind {
        ErrorKind::Case(problems) => problems.0.iter().map(|problem| page::sentence(&problem.message)).collect(),
        _ => vec![sentences(&error.into())],
    };
    texts.into_iter().map(|text| Block::notice(Tone::Bad, ("what-if", "refused"), text)).collect()
}

fn stated(case: &Case, assumption: &Assumption) -> String {
    shown(assumption.value, assumption.unit.as_deref(), case.currency())
}

fn slider(case: &Case, assumption: &Assumption, text: &str) -> Field {
    let (unit, currency) = (assumption.unit.as_deref(), case.currency());
    let Affixes { prefix, places, suffix } = Affixes::of(unit, currency);
    let value = assumption.read_value(text, currency).unwrap_or(assumption.value);
    let [low, high, at] = [assumption.range[0], assumption.range[1], value].map(|value| shift(value, places));
    // A round step that gives a hundred positions or more.
    let step = shift(1.0, if high > low { (high - low).log10().floor() as i32 - 2 } else { 0 });
    let [from, to] = assumption.range.map(|end| shown(end, unit, currency));
    let control = Control::Slider { low, high, step, at, prefix, suffix };
    Field::new(control, format!("set.{}", assumption.id), capital(&assumption.title()))
        .hint(format!("{} in the case; {from} to {to}", stated(case, assumption)))
        .value(text)
}
