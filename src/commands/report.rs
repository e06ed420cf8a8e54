use crate::terminal;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::store::{RunFolder, files, write_atomically};
use kriterion_web::{Advice, Report};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Write a run's board paper, as one self-contained page or as Markdown
#[derive(clap::Args)]
pub struct Args {
    /// A run's id or its folder
    run: String,
    /// A file ending in .html or .md, or - for stdout. The default is report.html, or report.md, in the run's folder
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The default follows the name given to --out, and is otherwise html
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// What to do with the recommendation and the seats' positions. The default is folded
    #[arg(long, value_enum, requires = "out")]
    advice: Option<Shown>,
    /// The folder that holds the runs
    #[arg(long, value_name = "DIR", default_value = "runs")]
    runs_dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Html,
    #[value(alias = "md")]
    Markdown,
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
    let (path, format) = match (args.out, args.format) {
        (None, None | Some(Format::Html)) => (kriterion_web::write_report(&folder)?, Format::Html),
        (out, format) => {
            let path = out.unwrap_or_else(|| folder.path().join(files::REPORT).with_extension("md"));
            let to_stdout = path == Path::new("-");
            let format = if to_stdout { format.unwrap_or(Format::Html) } else { format_of(&path, format)? };
            let page = page(&folder, &path, format, args.advice)?;
            if to_stdout && args.json {
                return terminal::print_json(&json!({ "run": folder.id(), "format": format, "text": page }));
            } else if to_stdout {
                terminal::print(page.trim_end());
                return Ok(());
            }
            write_atomically(&path, page.as_bytes())?;
            (path, format)
        }
    };
    if args.json {
        return terminal::print_json(&json!({ "run": folder.id(), "format": format, "path": path.to_string_lossy() }));
    }
    terminal::print(path.display());
    Ok(())
}

/// Only a page's name is accepted, so a slip cannot overwrite a record or a case.
fn format_of(path: &Path, asked: Option<Format>) -> anyhow::Result<Format> {
    let named = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "html" | "htm" => Format::Html,
        "md" | "markdown" => Format::Markdown,
        _ => {
            let hint = "end the name in .html or .md; for a PDF, print the page from a browser";
            return Err(terminal::fail(format_args!("{} is not the name of a page", path.display()), hint));
        }
    };
    if asked.is_some_and(|asked| asked != named) {
        let message = format!("--format does not match the name {}", path.display());
        return Err(terminal::fail(message, "drop --format, or change the name's ending"));
    }
    Ok(named)
}

fn page(folder: &RunFolder, path: &Path, format: Format, shown: Option<Shown>) -> anyhow::Result<String> {
    let (run, life) = (kriterion_service::record::open(folder)?, Life::load(folder)?);
    let above = path.parent().unwrap_or(path).join("..");
    let report = Report::new(&run, &life).with_account(&Account::of_run(folder)?);
    let report = report.link_runs(|id| above.join(id).join(files::REPORT).is_file());
    let document = report.document(match shown {
        None | Some(Shown::Folded) => Advice::Folded,
        Some(Shown::Open) => Advice::Open,
        Some(Shown::Omitted) => Advice::Omitted,
    });
    Ok(if format == Format::Html { document.html() } else { document.markdown() })
}
