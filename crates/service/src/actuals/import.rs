//! Brings in a journal extract: all of it or none, and nothing that is already counted.

use super::{AccountLine, Assignment, CaseActuals, JournalOptions, Why, totals, unsound};
use crate::import::{Answer, Cause, ImportError, Imported, Mode, Outcome, Question, Setting, Upload};
use crate::{AtField, Error};
use jiff::Timestamp;
use kriterion_core::actuals::{Booked, Overlap, Pennies, Posting, Restated, Restatement, Spending};
use kriterion_core::fingerprint::{fingerprint, sha256};
use kriterion_core::money::{Currency, count};
use kriterion_engine::actuals::{Change, Import, Log};
use kriterion_engine::life::typed;
use kriterion_engine::workspace::Actor;
use kriterion_sheets::journal::{Journal, JournalSetting, Wanted, read_journal};
use serde::Serialize;
use std::path::Path;

/// Each is a field of a form and a row of a table, and a portfolio reads them all.
const MAX_ACCOUNTS: usize = 2_000;

#[derive(Clone, Debug, Default)]
pub struct ImportRequest {
    pub reading: JournalOptions,
    pub restated: Option<Restated>,
    pub mapping: Vec<Assignment>,
    /// The day to which the extract is complete, as typed. The default is that of its last posting.
    pub complete_to: Option<String>,
}

/// The extract's debits less its credits are `new_net`, `repeated_net` and other projects' rows, to the penny.
#[derive(Clone, Debug, Serialize)]
pub struct ImportReport {
    pub file: String,
    pub currency: String,
    pub extract: Journal,
    #[serde(flatten)]
    pub overlap: Overlap,
    pub restated: Restated,
    /// The case's rows in this extract, new or not.
    pub accounts: Vec<AccountLine>,
    pub warnings: Vec<String>,
}

/// What an import would write.
struct Prepared {
    report: ImportReport,
    import: Import,
    postings: Vec<u8>,
    booked: Booked,
    version: String,
}

impl CaseActuals {
    pub fn import(
        &self,
        upload: &Upload<'_>,
        request: &ImportRequest,
        mode: Mode<'_>,
        actor: &Actor,
        now: Timestamp,
    ) -> Result<Imported<ImportReport>, ImportError> {
        if mode != Mode::Preview {
            self.require_author(actor)?;
        }
        let seen = self.log()?;
        let mut prepared = self.prepare(&seen, upload, request)?;
        if mode == Mode::Preview {
            return Ok(Imported { report: prepared.report, outcome: Outcome::Previewed, version: prepared.version });
        }
        // The lock comes late, so that a file which is refused leaves nothing behind.
        let (lock, mut log) = self.open_to_change(actor, false)?;
        if log.head != seen.head {
            prepared = self.prepare(&log, upload, request)?;
        }
        let Prepared { mut report, import, postings, booked, version } = prepared;
        let before = log.booked().cloned().unwrap_or_default();
        let is_news = import.new_rows > 0
            || booked.complete_to != before.complete_to
            || booked.other_currencies != before.other_currencies;
        let change = match mode {
            _ if !is_news && booked.mapping == before.mapping => Err(Outcome::AlreadyThere),
            _ if !is_news => Ok((Change::Mapping, Booked { mapping: booked.mapping, ..before })),
            Mode::WriteAsPreviewed(previewed) if previewed != version => Err(Outcome::Outdated),
            _ => Ok((Change::Import(import), booked)),
        };
        let (change, booked) = match change {
            Ok(change) => change,
            Err(outcome) => return Ok(Imported { report, outcome, version }),
        };
        let signer = self.signer(actor)?;
        if is_news {
            log.keep_postings(&postings).map_err(Error::from)?;
        }
        log.append(&self.case.brief, change, booked, signer.as_ref(), now).map_err(Error::from)?;
        drop((signer, lock));
        report.warnings.extend(self.refresh_papers());
        Ok(Imported { report, outcome: Outcome::Written, version })
    }

    fn prepare(&self, log: &Log, upload: &Upload<'_>, request: &ImportRequest) -> Result<Prepared, ImportError> {
        let (currency, before) = (self.case.currency(), log.booked().cloned().unwrap_or_default());
        self.check_currency(&before, currency.0)?;
        let complete_to = request.complete_to.as_deref().map(typed::date).transpose().at_field("complete-to")?;
        let wanted = Wanted { case_id: &self.case.brief.id, currency: currency.0, projects: &before.projects };
        let mut extract = read_journal(upload, wanted, &request.reading).map_err(ImportError::Refused)?;
        let (postings, postings_sha256) = Log::encode(&extract.postings);
        let own = Booked::default().with_postings(&extract.postings);

        let (mut books, restated) = (log.books().map_err(unsound)?, request.restated.unwrap_or(Restated::Replace));
        let overlap = books.add(log.entries.len() + 1, std::mem::take(&mut extract.postings), restated);
        if request.restated.is_none() && !overlap.restatements.is_empty() {
            return Err(ImportError::Refused(ask_about(upload, &overlap.restatements, currency).into()));
        }
        let file = Path::new(upload.name).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let foreign = extract.left_out.iter().filter(|group| group.why == Why::OtherCurrency);
        let import = Import {
            file: file.clone(),
            file_sha256: sha256(upload.bytes),
            postings_sha256,
            rows: overlap.new_rows + overlap.repeated_rows,
            net: overlap.new_net + overlap.repeated_net,
            new_rows: overlap.new_rows,
            restated,
            complete_to,
            projects: extract.projects.clone(),
            other_currencies: foreign.map(|group| group.name.clone()).collect(),
        };
        let before = Booked { currency: currency.0.into(), ..before };
        let booked = totals(before, &books, log.imports().map(|(_, import)| import).chain([&import]));
        if booked.accounts.len() > MAX_ACCOUNTS {
            let message = format!("{} accounts is over the limit of {MAX_ACCOUNTS}", booked.accounts.len());
            return Err(Error::invalid(
                "file",
                message,
                "export only the case's rows, or check which column is the account",
            )
            .into());
        }
        let booked = self.assign(booked, &request.mapping)?;

        let mut warnings = std::mem::take(&mut extract.warnings);
        warnings.extend((overlap.absent_rows > 0).then(|| absent(overlap.absent_rows, overlap.absent_net, currency)));
        warnings.extend(Spending::of(&booked, &self.plan, None).below_nothing(currency));
        let elsewhere = crate::runs_folder::elsewhere(&self.case_path, &self.case.brief.id, &self.runs_dir)?;
        warnings.extend(elsewhere.map(|other| format!("{other}, where these actuals will not be seen")));
        let line = |total| AccountLine { target: booked.target(&total).cloned(), total };
        let accounts = own.accounts.into_iter().map(line).collect();
        let report = ImportReport { file, currency: currency.0.into(), extract, overlap, restated, accounts, warnings };
        Ok(Prepared { version: fingerprint(&(&log.head, &import)), report, import, postings, booked })
    }
}

fn absent(rows: usize, net: Pennies, currency: Currency<'_>) -> String {
    format!(
        "this extract lacks {} (net {}) that an earlier one had for the same dates and accounts, and nothing was taken \
         away; if this one replaces it, undo the earlier import",
        count(rows as f64, "row"),
        net.exact(currency)
    )
}

/// To count both would double the spend, and to replace one would lose a posting, so only a person can choose.
fn ask_about(upload: &Upload<'_>, restatements: &[Restatement], currency: Currency<'_>) -> Question {
    const SHOWN: usize = 5;
    let brief = |row: &Posting| format!("{} on {} to {}", row.amount.exact(currency), row.date, row.account);
    let one = |Restatement { earlier, later, .. }: &Restatement| {
        let name = if later.reference.is_empty() { &later.description } else { &later.reference };
        format!("row {} (`{name}`) is {}, and was {}", later.row, brief(later), brief(earlier))
    };
    let mut listed: Vec<String> = restatements.iter().take(SHOWN).map(one).collect();
    listed.extend((restatements.len() > SHOWN).then(|| format!("and {} more", restatements.len() - SHOWN)));
    let answer = |when: &str, choice| Answer {
        when: when.into(),
        settings: vec![Setting::Journal(JournalSetting::Restated(choice))],
    };
    Question {
        cause: Cause::Restated,
        place: upload.name.into(),
        message: format!("this extract seems to restate what an earlier one had: {}", listed.join("; ")),
        answers: vec![
            answer("they take the place of the earlier rows", Restated::Replace),
            answer("they are further postings, and both count", Restated::Add),
        ],
        blank: None,
        mend: String::new(),
    }
}

impl From<Error> for ImportError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
