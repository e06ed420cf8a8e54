use crate::paper_file::{FormatFlag, PaperFile};
use crate::terminal;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::store::{RunFolder, files};
use kriterion_service::paper::{self, Format, Paper};
use kriterion_web::{Advice, Report};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Write a run's board paper as a PDF, a Word file, one self-contained page or Markdown
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("copy").args(["out", "format"]).multiple(true))]
pub struct Args {
    /// A run's id or its folder
    run: String,
    /// A file ending in .pdf, .docx, .html or .md; a folder, in which the file is named for the case and the date; or -
    /// for stdout. By default HTML and Markdown go in the run's folder, and PDF and Word in the working folder
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The default follows the name given to --out, and is otherwise html
    #[arg(long, value_enum)]
    format: Option<FormatFlag>,
    /// What to do with the recommendation and the seats' positions. The default is folded, which in PDF and Word puts
    /// them in an annex on sheets of their own
    #[arg(long, value_enum, requires = "copy")]
    advice: Option<Shown>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shown {
    Folded,
    Open,
    Omitted,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = RunFolder::find(&args.runs_dir, &args.run)?;
    if kriterion_service::advice::is_sealed(&folder)? {
        let how = kriterion_service::advice::how_to_unseal(&folder);
        terminal::note(format_args!("The advice is sealed, and is left out. To see it, first {how}."));
    }
    let format = args.format.map(Format::from);
    let out = match (&args.out, format, args.advice) {
        (Some(out), ..) if out == Path::new("-") => return print(&args, &folder, format.unwrap_or(Format::Html)),
        (Some(out), ..) => out.clone(),
        (None, None | Some(Format::Html), None) => {
            return written(&args, &folder, Format::Html, &kriterion_web::write_report(&folder)?, &[]);
        }
        (None, Some(Format::Markdown), None) => folder.path().join(files::REPORT).with_extension("md"),
        (None, ..) => PathBuf::new(),
    };
    let file = PaperFile::at(&out, format)?;
    let paper = paper(&folder, &file.folder, file.format, args.advice)?;
    written(&args, &folder, file.format, &file.save(&paper)?, &paper.warnings)
}

fn written(args: &Args, folder: &RunFolder, format: Format, path: &Path, warnings: &[String]) -> anyhow::Result<()> {
    if !args.json {
        terminal::print(path.display());
        return Ok(());
    }
    let mut result = json!({ "run": folder.id(), "format": format, "path": path.to_string_lossy() });
    if matches!(format, Format::Pdf | Format::Docx) {
        result["warnings"] = json!(warnings);
    }
    terminal::print_json(&result)
}

fn print(args: &Args, folder: &RunFolder, format: Format) -> anyhow::Result<()> {
    if matches!(format, Format::Pdf | Format::Docx) {
        let hint = format!("name a file, as in --out paper.{}", format.ending());
        return Err(terminal::fail("only HTML and Markdown can go to stdout", hint));
    }
    let page = String::from_utf8(paper(folder, Path::new(""), format, args.advice)?.bytes)?;
    if args.json {
        return terminal::print_json(&json!({ "run": folder.id(), "format": format, "text": page }));
    }
    terminal::print(page.trim_end());
    Ok(())
}

/// `destination` is the folder that the paper will lie in.
fn paper(folder: &RunFolder, destination: &Path, format: Format, shown: Option<Shown>) -> anyhow::Result<Paper> {
    let (run, life) = (kriterion_service::record::open(folder)?, Life::load(folder)?);
    let report = Report::new(&run, &life).with_account(&Account::of_run(folder)?);
    let report = report.link_runs(|id| destination.join("..").join(id).join(files::REPORT).is_file());
    let document = report.document(match shown {
        None | Some(Shown::Folded) => Advice::Folded,
        Some(Shown::Open) => Advice::Open,
        Some(Shown::Omitted) => Advice::Omitted,
    });
    // The folder that holds the folder of runs, so that the paper looks as the workbench's does.
    let workspace = folder.path().ancestors().nth(2).unwrap_or(Path::new(""));
    Ok(paper::write(&document, format, &run.manifest.case_id, workspace)?)
}
