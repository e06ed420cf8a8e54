use crate::launch::{ModelArgs, experiment_progress, interruptible, register};
use crate::terminal::{self, fail, one_line};
use kriterion_core::vocabulary::parse_word;
use kriterion_engine::Error;
use kriterion_engine::probe::{Diagnosis, probe};
use kriterion_engine::protocol::Recipe;
use kriterion_engine::qualification::{sentence, state};
use kriterion_lab::experiment::Runner;
use kriterion_lab::qualify::{cases, qualify};
use serde_json::json;
use std::collections::BTreeSet;

/// Check that a model is there, keeps to a schema and repeats itself
#[derive(clap::Args)]
pub struct Args {
    /// Also score the model on a few cases with known answers, and remember the result for its runs
    #[arg(long)]
    qualify: bool,
    /// The recipe to qualify for: audit or guided [default: the one that a run would use]
    #[arg(long, value_parser = parse_word::<Recipe>)]
    recipe: Option<Recipe>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let models = args.models.resolve()?;
    let (mut pool, cancel) = (models.pool(), interruptible());
    let others: BTreeSet<&String> = models.seat_models.values().filter(|spec| **spec != models.model).collect();
    let (mut diagnoses, mut reports, mut unqualified) = (Vec::new(), Vec::new(), None);
    for spec in [&models.model].into_iter().chain(others) {
        let busy = terminal::Busy::with(format_args!("checking {spec}"));
        let diagnosis =
            pool.get(spec).and_then(|model| probe(model, models.temperature, &cancel)).map_err(Error::from)?;
        drop(busy);
        if !args.json {
            terminal::print(describe(&diagnosis));
        }
        let digest = diagnosis.digest.as_deref();
        let recipe = args.recipe.or(models.recipe).unwrap_or(Recipe::for_model(spec));
        let stored = |recipe| register().and_then(|register| register.get(spec, digest, recipe));
        let mut standing = stored(recipe);
        if args.qualify {
            let register = register().ok_or_else(|| fail("the result has nowhere to go", "set KRITERION_CACHE"))?;
            let runs = tempfile::tempdir()?;
            let mut runner = Runner { runs_dir: runs.path(), pool: &mut pool, prices: &models.prices, cancel: &cancel };
            let result = qualify(
                spec,
                recipe,
                models.temperature,
                &mut runner,
                models.budget,
                &mut experiment_progress(cases(recipe)),
            )?;
            register.put(spec, digest, &result)?;
            unqualified = unqualified.or((!result.qualified).then_some(spec));
            standing = Some(result);
        }
        let as_auditor = stored(Recipe::Audit);
        if !args.json {
            let mut said = sentence(spec, standing.as_ref());
            if recipe == Recipe::Guided {
                let untried = "Nothing shows that it can audit: `--qualify --recipe audit` finds out.".into();
                said += " That is under the guided recipe. ";
                said += &as_auditor.as_ref().map_or(untried, |result| sentence(spec, Some(result)));
            }
            terminal::print(terminal::wrap(said, ""));
        }
        let mut report = json!(diagnosis);
        (report["qualification"], report["trap_score"]) = (json!(state(standing.as_ref())), json!(standing));
        (report["recipe"], report["can_audit"]) = (json!(recipe), json!(as_auditor.map(|result| result.qualified)));
        reports.push(report);
        diagnoses.push(diagnosis);
    }
    if args.json {
        let mut json = reports.remove(0);
        json["seat_models"] = reports.into();
        terminal::print_json(&json)?;
    }
    if let Some(spec) = unqualified {
        return Err(fail(format!("{spec} did not qualify"), "choose a stronger model for decisions that matter"));
    }
    match diagnoses.iter().find(|diagnosis| diagnosis.valid < diagnosis.calls) {
        Some(Diagnosis { model, remedy: Some(remedy), .. }) => {
            Err(fail(format!("{model} left a call unanswered"), remedy))
        }
        Some(bad) => Err(fail(
            format!("{} does not keep to a schema; it answered: {:.200}", bad.model, one_line(&bad.sample)),
            "choose a model or a server that supports structured output",
        )),
        None => Ok(()),
    }
}

fn describe(diagnosis: &Diagnosis) -> String {
    let Diagnosis { model, calls, valid, distinct_replies, stability, .. } = diagnosis;
    let window = diagnosis.window.map_or("not stated".into(), |tokens| format!("{tokens} tokens"));
    let mended =
        diagnosis.class.map_or(String::new(), |class| format!(", after mending ({})", serde_json::json!(class)));
    format!(
        "{model} answers.\n  Digest:  {}\n  Window:  {window}\n  Schema:  kept in {valid} of {calls} replies{mended}\n  \
         Repeats: {stability} ({distinct_replies} distinct in {calls} identical calls)\n  Latency: {:.1} s, the median",
        diagnosis.digest.as_deref().unwrap_or("not stated"),
        diagnosis.median_latency_ms as f64 / 1e3,
    )
}
