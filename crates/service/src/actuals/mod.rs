//! Spend and benefits from the accounts: imported, mapped to lines, shown against the plan, and undone.
//!
//! Nothing here writes to a case's folder. Each change also brings every paper of the case up to date.

mod import;
mod mapping;
mod review;
mod view;

pub use import::{ImportReport, ImportRequest};
pub use kriterion_core::actuals::{Restated, Target};
pub use kriterion_engine::actuals::{AccountLine, Statement};
pub use kriterion_engine::life::TrackRecord;
pub use kriterion_sheets::journal::{CodeChoice, ColumnChoice, DateOrder, JournalOptions, MAX_JOURNAL_BYTES, Why};
pub use mapping::{Assignment, Destination};
pub use review::{ReviewFigures, figures_for_review};

use crate::{Error, ErrorKind, Result, launch};
use jiff::Timestamp;
use kriterion_core::actuals::{Booked, Books, Plan, PlanLine, Spending};
use kriterion_core::appraisal::Rung;
use kriterion_core::case::Case;
use kriterion_core::load::Loaded;
use kriterion_engine::actuals::{ActualsFolder, Change, Import, Log, PlanBasis};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::life::Account;
use kriterion_engine::store::files;
use kriterion_engine::workspace::{Actor, Role, Signer};
use std::path::{Path, PathBuf};

const DOING: &str = "change a case's actuals";

/// One case, with the plan that its actuals are set against.
pub struct CaseActuals {
    /// As it is now written.
    pub case: Case,
    pub plan: Plan,
    basis: PlanBasis,
    /// The stages that a case with no run marks as funded.
    funded_in_draft: f64,
    case_path: PathBuf,
    runs_dir: PathBuf,
    folder: ActualsFolder,
}

/// What a change to the mapping, or an undo, came to.
#[derive(Debug)]
pub struct Changed {
    /// False when it was already so.
    pub is_written: bool,
    pub warnings: Vec<String>,
}

/// How reviewed cases have turned out, apart from this one.
pub fn track_record(runs_dir: &Path, case_id: &str) -> Result<TrackRecord> {
    Ok(TrackRecord::load(runs_dir, case_id)?)
}

impl CaseActuals {
    pub fn open(case_folder: &CaseFolder, runs_dir: &Path) -> Result<Self> {
        let Loaded { case, appraisal } = case_folder.load()?;
        let (plan, basis) = match Account::load(runs_dir, &case.brief.id)? {
            Some(account) => {
                let (mut plan, basis, planned) = account.plan_and_case()?;
                plan.date_from(&planned, &case);
                (plan, basis)
            }
            None => (Plan::of(&case, None)?, PlanBasis::Draft),
        };
        let ladder: &[Rung] = appraisal.as_ref().map_or(&[], |appraisal| appraisal.ladder(None));
        Ok(Self {
            funded_in_draft: ladder.iter().filter(|rung| rung.funded).map(|rung| rung.amount).sum(),
            folder: ActualsFolder::of(runs_dir, &case.brief.id),
            case_path: case_folder.path().into(),
            runs_dir: runs_dir.into(),
            case,
            plan,
            basis,
        })
    }

    /// `None` before the first import.
    pub fn statement(&self) -> Result<Option<Statement>> {
        let log = self.log()?;
        let Some(booked) = log.booked() else { return Ok(None) };
        let account = Account::load(&self.runs_dir, &self.case.brief.id)?;
        self.check_currency(booked, account.as_ref().map_or(self.case.currency().0, |account| &account.currency))?;
        // The account's figures are the portfolio's and the paper's, so they are never worked out again here.
        let spending = match account {
            Some(account) => account.spending.unwrap_or_else(|| Spending::of(booked, &self.plan, None)),
            None => Spending::of(booked, &self.plan, Some(self.funded_in_draft)),
        };
        Statement::new(&log, self.plan.clone(), self.basis.clone(), spending).map_err(unsound)
    }

    /// The lines that an account can be mapped to.
    pub fn lines(&self) -> impl Iterator<Item = &PlanLine> {
        self.plan.lines.iter().filter(|line| line.is_bookable())
    }

    /// Maps accounts that an import has brought. It holds for the postings so far, and for every later one.
    pub fn map(&self, assignments: &[Assignment], actor: &Actor, now: Timestamp) -> Result<Changed> {
        let (_lock, mut log) = self.open_to_change(actor, true)?;
        let before = log.booked().cloned().unwrap_or_default();
        let booked = self.assign(before.clone(), assignments)?;
        if booked == before {
            return Ok(Changed { is_written: false, warnings: Vec::new() });
        }
        log.append(&self.case.brief, Change::Mapping, booked, self.signer(actor)?.as_ref(), now)?;
        Ok(Changed { is_written: true, warnings: self.refresh_papers() })
    }

    /// Takes back an import by its step, or else the latest. Rows that another extract also holds stay counted.
    pub fn undo(&self, step: Option<usize>, actor: &Actor, now: Timestamp) -> Result<(Import, Changed)> {
        let (_lock, mut log) = self.open_to_change(actor, true)?;
        let Some((number, import)) = log.imports().rfind(|(number, _)| step.is_none_or(|step| step == *number)) else {
            let standing: Vec<String> =
                log.imports().map(|(step, import)| format!("{step} ({})", import.file)).collect();
            let hint = match standing.is_empty() {
                true => "every import has been undone".into(),
                false => format!("the imports that count are steps {}", standing.join(", ")),
            };
            return Err(Error::invalid("step", "there is no such import to undo", hint));
        };
        let (import, books) = (import.clone(), log.books_without(Some(number)).map_err(unsound)?);
        let others = log.imports().filter(|(other, _)| *other != number).map(|(_, import)| import);
        let booked = totals(log.booked().cloned().unwrap_or_default(), &books, others);
        log.append(&self.case.brief, Change::Undo { import: number }, booked, self.signer(actor)?.as_ref(), now)?;
        let mut warnings = self.refresh_papers();
        let account = Account::load(&self.runs_dir, &self.case.brief.id).ok().flatten();
        warnings.extend(account.iter().flat_map(|account| &account.history.reviews).filter_map(|entry| entry.doubt()));
        Ok((import, Changed { is_written: true, warnings }))
    }

    fn log(&self) -> Result<Log> {
        self.folder.read().map_err(unsound)
    }

    /// The lock, and the log as it stands under it. A refusal leaves not even a folder behind.
    fn open_to_change(&self, actor: &Actor, needs_an_import: bool) -> Result<(fs_err::File, Log)> {
        self.require_author(actor)?;
        if needs_an_import && self.log()?.entries.is_empty() {
            let message = format!("`{}` has no actuals in {}", self.case.brief.id, self.runs_dir.display());
            return Err(Error::not_found(message, "import an extract first, or set --runs-dir"));
        }
        Ok((self.folder.lock()?, self.log()?))
    }

    /// The case and its runs may lie in different places, and the rules of both hold.
    fn require_author(&self, actor: &Actor) -> Result<()> {
        actor.require(&self.case_path, &[Role::Author], DOING)?;
        if actor.person().is_none() {
            actor.require(&self.runs_dir, &[Role::Author], DOING)?;
        }
        Ok(())
    }

    fn signer(&self, actor: &Actor) -> Result<Option<Signer>> {
        Ok(actor.signer(&self.case_path, &[Role::Author], DOING)?)
    }

    fn check_currency(&self, booked: &Booked, currency: &str) -> Result<()> {
        if booked.is_empty() || booked.currency == currency {
            return Ok(());
        }
        let message = format!("the actuals are in {}, but the case is now in {currency}", booked.currency);
        Err(Error::conflict(message, format!("undo the imports, and import extracts in {currency}")))
    }

    /// The change is safe by now, so a paper that cannot be written is only a warning.
    fn refresh_papers(&self) -> Vec<String> {
        match Account::load(&self.runs_dir, &self.case.brief.id) {
            Ok(account) => {
                let runs = account.iter().flat_map(|account| &account.runs);
                runs.filter(|run| run.path().join(files::REPORT).exists()).flat_map(launch::refresh).collect()
            }
            Err(error) => vec![format!("this is recorded, but the papers are out of date: {}", error.message)],
        }
    }
}

/// The mapping of `before`, with the totals of these books and what the imports behind them said.
fn totals<'a>(before: Booked, books: &Books, imports: impl Iterator<Item = &'a Import>) -> Booked {
    let mut booked = Booked { currency: before.currency, mapping: before.mapping, ..Booked::default() };
    for import in imports {
        booked.complete_to = booked.complete_to.max(import.complete_to);
        booked.projects.extend_from_slice(&import.projects);
        booked.other_currencies.extend_from_slice(&import.other_currencies);
    }
    for names in [&mut booked.projects, &mut booked.other_currencies] {
        names.sort_by_key(|name| name.to_lowercase());
        names.dedup_by_key(|name| kriterion_core::actuals::comparable(name));
    }
    booked.with_postings(books.postings())
}

fn unsound(error: kriterion_engine::Error) -> Error {
    Error::from(error).of_kind(ErrorKind::Unsound)
}
