//! Puts a case to the committee, afresh or as a revisit of the last decision.

use super::appraise;
use super::run::{self, Listed};
use crate::App;
use crate::editor::Editor;
use crate::form::{Choice, Field, Form};
use crate::jobs::Liveness;
use crate::page::{Link, link};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_core::case::Case;
use kriterion_core::load::{Loaded, load};
use kriterion_core::records::distinct;
use kriterion_engine::protocol::Recipe;
use kriterion_engine::store::Condition;
use kriterion_engine::{Error, life};
use kriterion_service::launch::{RunRequest, prepare_with};
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::name;

pub const TAB: &str = "/committee";

pub fn start(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Ok(Loaded { case, .. }) = load(&editor.sources) else { return super::case::problems(&editor, TAB) };
    let runs: Vec<Listed> = run::list(app).into_iter().filter(|run| run.manifest.case_id == case.brief.id).collect();
    let seats: Vec<String> = case.charters.iter().map(|charter| name(&charter.seat)).collect();
    let about = format!(
        "A model plays each seat ({}). The seats judge the case alone, challenge it, and think again. \
         Their advice stays hidden until you have recorded your own view, and it is never a decision.",
        seats.join(", ")
    );
    let alone = Link::new(appraise::TITLE, editor.site.url(appraise::PAGE));
    let (page, earlier) =
        (editor.page(TAB, "Ask the committee").say(about), run::table(app, &case.brief.id, usize::MAX));
    if case.evidence.is_empty() {
        let add = Link::main("Add evidence", editor.site.url("/evidence"));
        return page.say("The committee needs some evidence to weigh.").buttons([add, alone]).blocks(earlier).show();
    }
    if let Some(live) = runs.iter().find(|run| run.liveness == Liveness::Here) {
        let watch = Text::join(
            ["The committee is at work on this case. ".into(), link("Watch it", run::url(&live.id, ""))],
            "",
        );
        return match page_request.posted {
            true => Ok(Reply::to(run::url(&live.id, ""))),
            false => page.blocks([Block::notice(Tone::Neutral, ("run", "live"), watch)]).blocks(earlier).show(),
        };
    }
    let decided = last_decided(app, &case);
    let revisit = decided.as_ref().map(|_| {
        let hint = "This carries the funding forward. Untick it to judge the case as if for the first time.";
        Field::tick("revisit", "Ask what is new since the last decision", true).hint(hint)
    });
    let form = Form::new(&page_request.path, "Start the run").fields(revisit);
    let form = app.models.ask(form, page_request).fold("Another method", [methods(app), recipes()]);
    let mut form = editor.form(form, page_request);
    if let Some((spec, route)) = page_request.posted.then(|| app.models.chosen(&mut form)).flatten() {
        let (condition, recipe) = (form.word("condition"), form.word("recipe"));
        if condition == Some(Condition::D) && form.optional("address").is_some() {
            form.refuse("address", &Error::new("one address cannot serve a model for each seat", "leave it empty"));
        }
        let (request, mut warnings) = request(app, &editor, case, decided.as_ref(), &mut form)?;
        let start = || {
            let request = RunRequest { condition, recipe, sealed: true, ..request };
            let prepared = prepare_with(request, route.models.with_model(&spec))?;
            warnings.extend(prepared.warnings.clone());
            app.runs.start(page_request, prepared)
        };
        match form.is_sound().then(start) {
            Some(Ok(id)) => return Ok(Reply::Redirect(run::url(&id, ""), crate::page::warnings(&warnings).collect())),
            Some(Err(error)) => form.refuse("", &error.into()),
            None => {}
        }
    }
    let without = "A case can also go to the board on its figures, with no model and no recommendation.";
    page.form(form).say(without).buttons([alone]).blocks(earlier).show()
}

fn methods(app: &App) -> Field {
    let choice = |condition: Condition, label: String| Choice::new(condition.to_string(), label);
    let mut choices = vec![
        Choice::new("", "The full committee"),
        choice(Condition::B, "Seats alone, with no challenge (quicker)".into()),
        choice(Condition::A, "One adviser that holds every seat's brief".into()),
    ];
    let seats = app.models.configured.seat_models.values().filter_map(|spec| spec.parse().ok());
    let hosts = distinct(seats.filter_map(|spec| app.models.route(None).host(&spec)));
    if !app.models.configured.seat_models.is_empty() {
        let sent =
            if hosts.is_empty() { String::new() } else { format!(", sending the case to {}", hosts.join(" and ")) };
        choices.push(choice(Condition::D, format!("A model for each seat, as configured{sent}")));
    }
    Field::select("condition", "Method", choices).optional()
}

fn recipes() -> Field {
    let choice = |recipe: Recipe| {
        Choice::new(recipe.to_string(), format!("{}: {}", name(&recipe.to_string()), recipe.meaning()))
    };
    let choices = vec![Choice::new("", "The usual one for the model"), choice(Recipe::Audit), choice(Recipe::Guided)];
    Field::select("recipe", "Recipe", choices).optional()
}

/// The case's latest run that has a decision.
pub fn last_decided(app: &App, case: &Case) -> Option<Listed> {
    run::list(app).into_iter().find(|run| run.manifest.case_id == case.brief.id && run.life.decision.is_some())
}

/// The request for a run, or for a revisit if the form asks for one, and what the person should know.
pub fn request(
    app: &App,
    editor: &Editor,
    case: Case,
    decided: Option<&Listed>,
    form: &mut Form,
) -> Result<(RunRequest, Vec<String>), Failure> {
    let (runs_dir, folder) = (app.workspace.runs_dir()?, &editor.folder);
    let Some(parent) = decided.filter(|_| form.optional("revisit").is_some()) else {
        // A link could lead out of the workspace.
        let case_path = Some(folder.path().to_owned()).filter(|path| !path.join("expected.toml").is_symlink());
        return Ok((RunRequest { case_path, ..RunRequest::new(case, runs_dir).of_folder(folder) }, Vec::new()));
    };
    let revisit = life::revisit(&app.workspace.run(&parent.id)?, runs_dir, &case)?.traced(folder);
    if !revisit.is_new {
        let hint = "add the new evidence or change the assumptions first";
        form.refuse("revisit", &Error::new("nothing is new since the last decision", hint));
    }
    let warnings = revisit.warnings.clone();
    Ok((RunRequest::revisiting(revisit, runs_dir).of_folder(folder), warnings))
}
