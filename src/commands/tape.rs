use crate::terminal::{self, fail, table};
use jiff::Timestamp;
use kriterion_engine::store::{Recording, Run, RunFolder, TapeEntry, Usage};
use serde_json::json;
use std::path::{Path, PathBuf};

/// List a run's calls, show one whole, or keep its tape as a fixture for --replay
#[derive(clap::Args)]
pub struct Args {
    /// A run's id or folder, a fixture folder, or a tape
    run: String,
    /// Copy the tape, with its lineage, into this folder
    #[arg(long, value_name = "DIR", visible_alias = "promote")]
    out: Option<PathBuf>,
    /// Show this call's prompt and reply, such as 3/cfo/position/1
    #[arg(long, value_name = "ID", conflicts_with = "out")]
    call: Option<String>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (found, now) = (RunFolder::find(&args.runs_dir, &args.run), Timestamp::now());
    // A run that is still going has no advice yet, but its tape has the positions.
    found.iter().try_for_each(kriterion_service::advice::require_unsealed)?;
    let recording = match (&args.out, found) {
        (Some(out), found) => Recording::promote(&Run::load(&found?)?, out, now)?,
        (None, Err(_)) if Path::new(&args.run).exists() => Recording::open(args.run.as_ref())?,
        (None, found) => Recording::open(found?.path())?,
    };
    recording.warning(now).into_iter().for_each(terminal::warn);
    let entries = &recording.entries;
    if let Some(id) = &args.call {
        let entry = entries.iter().find(|entry| entry.call.to_string() == *id);
        let entry = entry.ok_or_else(|| fail(format!("the tape has no call {id}"), "drop --call to list them"))?;
        if args.json {
            return terminal::print_json(entry);
        }
        let (system, prompt) = (&entry.request.system, entry.request.segments.concat());
        terminal::print(format_args!("SYSTEM\n{system}\n\nPROMPT\n{prompt}\n\nREPLY\n{}", entry.reply.text));
    } else if args.json {
        let call = |entry: &TapeEntry| json!({"id": entry.call.to_string(), "model": entry.model, "usage": Usage::of([entry])});
        let calls: Vec<_> = entries.iter().map(call).collect();
        terminal::print_json(&json!({"calls": calls, "usage": Usage::of(entries), "lineage": recording.lineage}))?;
    } else if let Some(out) = &args.out {
        terminal::print(format_args!("Kept {} calls. Replay them with `--replay {}`.", entries.len(), out.display()));
    } else {
        if let Some(run) = recording.lineage.as_ref().map(|lineage| &lineage.run) {
            let day = run.started_at.strftime("%F");
            terminal::print(format_args!(
                "From the run {} on {day}: condition {}, seed {}.\n",
                run.run_id, run.condition, run.seed
            ));
        }
        terminal::print(table(
            ["Call", "Model", "Tokens in", "Tokens out", "Seconds", "Cost (USD)"],
            entries.iter().map(row),
        ));
    }
    Ok(())
}

fn row(entry: &TapeEntry) -> [String; 6] {
    let (usage, known) = (entry.reply.usage, |figure: Option<String>| figure.unwrap_or_else(|| "unknown".into()));
    [
        entry.call.to_string(),
        entry.model.clone(),
        known(usage.map(|usage| usage.input_tokens.to_string())),
        known(usage.map(|usage| usage.output_tokens.to_string())),
        format!("{:.1}", entry.reply.latency_ms as f64 / 1e3),
        known(entry.cost_usd.map(|cost| format!("{cost:.4}"))),
    ]
}
