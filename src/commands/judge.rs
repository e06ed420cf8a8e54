use crate::launch::ModelArgs;
use crate::terminal::{self, fail};
use crate::views::judged;
use jiff::Timestamp;
use kriterion_engine::Error;
use kriterion_engine::store::write_atomically;
use kriterion_lab::judge::Outputs;
use kriterion_lab::judge::sheet::Kind;
use kriterion_lab::stored;
use kriterion_models::Spec;
use kriterion_sheets::{MAX_UPLOAD_BYTES, Upload};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Have models score blinded advice, and calibrate them against a person
#[derive(clap::Args)]
pub struct Args {
    /// Runs, experiments or folders of runs [default: every run]
    runs: Vec<String>,
    /// A judge; up to three. With no judge and no --model, the stored judgments are reported
    #[arg(long = "judge", value_name = "SPEC")]
    judges: Vec<String>,
    /// Write a blind sheet (.xlsx or .csv) for a person to rate, and do nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["judges", "model", "import_sheet"])]
    export_sheet: Option<PathBuf>,
    /// The most outputs on the sheet; at least 12
    #[arg(long, value_name = "N", default_value_t = 24, requires = "export_sheet")]
    outputs: usize,
    /// Read a sheet that a person has rated
    #[arg(long, value_name = "FILE", requires = "rater")]
    import_sheet: Option<PathBuf>,
    /// The person who rated it
    #[arg(long, value_name = "NAME", requires = "import_sheet")]
    rater: Option<String>,
    /// Of a CSV file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", requires = "import_sheet")]
    encoding: Option<String>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    models: ModelArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let outputs = Outputs::load(&stored::find(&args.runs_dir, &args.runs)?)?;
    outputs.left_out.iter().for_each(|why| terminal::warn(format_args!("left out {}", terminal::one_line(why))));
    if let Some(path) = &args.export_sheet {
        return export(&outputs, path, &args);
    }
    if let Some((path, rater)) = args.import_sheet.as_ref().zip(args.rater.as_ref()) {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        fs_err::File::open(path)?.take(MAX_UPLOAD_BYTES + 1).read_to_end(&mut bytes)?;
        let upload = Upload { name: &name, bytes: &bytes, encoding: args.encoding.as_deref(), sheets: &[] };
        terminal::note(format_args!("Rated outputs imported: {}.", outputs.import(&upload, rater, Timestamp::now())?));
    }
    let mut judges = Vec::new();
    for spec in args.models.model.iter().chain(&args.judges) {
        let spec = spec.parse::<Spec>().map_err(Error::from)?.to_string();
        judges.extend((!judges.contains(&spec)).then_some(spec));
    }
    if !judges.is_empty() {
        // Named as seats, so that --base-url finds the judge that has a server.
        let seat_model = judges.iter().map(|spec| (spec.clone(), spec.clone())).collect();
        let models = ModelArgs { model: judges.first().cloned(), seat_model, ..args.models.clone() }.resolve()?;
        models.asking(|asker| outputs.judge(&judges, asker))?;
    }
    let panel = outputs.panel(&judges)?;
    if panel.judges.is_empty() && args.import_sheet.is_none() {
        return Err(fail("these runs have no stored judgments", "name a judge with --judge SPEC"));
    }
    if args.json {
        return terminal::print_json(&panel);
    }
    terminal::show(&judged::panel(&panel));
    Ok(())
}

fn export(outputs: &Outputs, path: &Path, args: &Args) -> anyhow::Result<()> {
    let kind = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "csv" => Kind::Csv,
        "xlsx" => Kind::Xlsx,
        _ => {
            return Err(fail(format_args!("{} is not the name of a sheet", path.display()), "end it in .xlsx or .csv"));
        }
    };
    if path.exists() {
        return Err(fail(
            format_args!("{} already exists, and may hold ratings", path.display()),
            "choose another name",
        ));
    }
    let (bytes, count) = outputs.sheet(args.outputs, kind)?;
    write_atomically(path, &bytes)?;
    if args.json {
        return terminal::print_json(&serde_json::json!({"path": path.to_string_lossy(), "outputs": count}));
    }
    let next = "Have a person score each row, then name the same runs with --import-sheet FILE --rater NAME.";
    terminal::print(format_args!("{} holds {count} blinded outputs.\n{next}", path.display()));
    Ok(())
}
