//! A budget round: the cases of a folder and their accounts are put to `kriterion_round`, and a person may adopt the
//! answer.

mod adopt;
mod candidate;
pub mod example;
mod limits;
mod question;
mod scope;

pub use adopt::{Adopted, AdoptionForm, adopt, adopted, all_adopted};
pub use kriterion_engine::life::rounds::{AdoptedRound, DrawnRound};
pub use kriterion_round::{Basis, Pin, Place};
pub use question::Question;
pub use scope::Scope;

use crate::edit::{CaseFiles, Refusal};
use crate::{Error, ErrorKind, Result};
use candidate::Submitted;
use jiff::civil::Date;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::load::Loaded;
use kriterion_core::money::{Currency, count};
use kriterion_core::vocabulary::{Action, Realism};
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::life::rounds::{Draws, LimitedCosts};
use kriterion_engine::life::{Portfolio, State};
use kriterion_round::{Advice, Candidate, Closed, Pennies, Round, RoundError};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The best set of the cases in scope, with its explanations. It writes nothing.
pub fn draw_up(scope: &Scope, question: &Question, today: Date) -> Result<DrawnRound, Refusal> {
    let Gathered { round, fingerprint, realism, cases, released_before, limited_costs, warnings } =
        gather(scope, question, today)?;
    let refusal = |errors: Vec<RoundError>| Refusal(errors.into_iter().map(Error::from).collect());
    let mut advice = kriterion_round::advise(&round).map_err(refusal)?;
    advice.warnings.extend(warnings);
    let draws = draws(&round, &advice);
    Ok(DrawnRound { advice, realism, fingerprint, cases, released_before, limited_costs, draws })
}

/// What each selected case uses of the limits, with the option that was chosen.
fn draws(round: &Round, advice: &Advice) -> Draws {
    let of_case = |case: &Candidate| {
        let entry = advice.selected.iter().find(|entry| entry.case_id == case.id)?;
        Some((case.id.clone(), case.offers.iter().find(|offer| offer.option == entry.option)?.draws.clone()))
    };
    round.candidates.iter().filter(|_| !round.limits.is_empty()).filter_map(of_case).collect()
}

/// All that the advice rests on.
struct Gathered {
    round: Round,
    fingerprint: String,
    realism: Realism,
    cases: BTreeMap<String, String>,
    released_before: BTreeMap<String, Pennies>,
    limited_costs: Vec<LimitedCosts>,
    warnings: Vec<String>,
}

/// A case that does not load, by what can still be read of it.
struct Broken {
    id: String,
    title: String,
    error: Error,
}

fn gather(scope: &Scope, question: &Question, today: Date) -> Result<Gathered, Refusal> {
    let (loaded, broken) = load_all(scope, question)?;
    let portfolio = Portfolio::load(&scope.runs_dir, today).map_err(Error::from)?;
    refuse_releases_elsewhere(scope, &loaded, today)?;
    let currency = currency(&loaded, question)?;
    let mut round = question.read(&currency)?;
    let (ours, foreign): (Vec<&Loaded>, Vec<&Loaded>) = loaded.iter().partition(|it| it.case.currency().0 == currency);

    let mut submitted = Vec::new();
    for Loaded { case, appraisal } in ours.iter().copied() {
        submitted.push(Submitted::read(case, appraisal.as_ref(), portfolio.account(&case.brief.id), round.basis)?);
    }
    let mut warnings = Vec::from_iter(unaudited(&submitted).filter(|_| round.basis == Basis::OnTheEvidence));
    warnings.extend(submitted.iter().filter_map(uncounted));
    let (limits, limited_costs) = limits::apply(&question.limits, &round, &mut submitted, &mut warnings)?;
    round.limits = limits;
    let closed = |id: &str, title: &str, why| Candidate {
        id: id.into(),
        title: title.into(),
        closed: Some(why),
        released: portfolio.account(id).map_or(Pennies::ZERO, |account| account.released_in(&currency)),
        ..Candidate::default()
    };
    round.candidates.extend(submitted.into_iter().map(|submitted| submitted.candidate));
    round.candidates.extend(foreign.iter().map(|Loaded { case, .. }| Candidate {
        mandatory: case.brief.mandatory,
        ..closed(&case.brief.id, &case.brief.title, Closed::OtherCurrency)
    }));
    for Broken { id, title, .. } in &broken {
        round.candidates.push(closed(id, title, Closed::Unreadable));
        warnings
            .push(format!("{title} has mistakes in its files. It is left out, and so are any rules and duties in it."));
    }
    round.candidates.sort_by(|a, b| a.id.cmp(&b.id));
    warnings.extend(account_warnings(&portfolio, &round)?);

    let cases: BTreeMap<String, String> =
        ours.iter().map(|it| (it.case.brief.id.clone(), fingerprint(&it.case))).collect();
    let released = portfolio.cases.iter().map(|account| (account.case_id.clone(), account.released_in(&currency)));
    let released = released.chain(round.candidates.iter().map(|case| (case.id.clone(), case.released)));
    let released_before: BTreeMap<String, Pennies> = released.filter(|(_, sum)| *sum != Pennies::ZERO).collect();
    let adopted_so_far = adopt::adoptions(scope)?.len();
    let mut fingerprint = fingerprint(&(&round, &cases, &released_before, adopted_so_far));
    fingerprint.truncate(FINGERPRINT_DIGITS);
    Ok(Gathered { round, fingerprint, realism: realism(&ours), cases, released_before, limited_costs, warnings })
}

/// Few enough to type. They guard against a change that was not noticed, and the signature against one that was hidden.
const FINGERPRINT_DIGITS: usize = 12;

fn load_all(scope: &Scope, question: &Question) -> Result<(Vec<Loaded>, Vec<Broken>), Refusal> {
    let (mut loaded, mut broken, mut folders) = (Vec::new(), Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for path in &scope.cases {
        let id = match load(path, scope) {
            Ok(case) => loaded.push_mut(case).case.brief.id.clone(),
            Err(case) => broken.push_mut(*case).id.clone(),
        };
        folders.entry(id).or_default().push(scope.name_of(path));
    }
    let mut errors = Vec::new();
    for (id, folders) in folders.into_iter().filter(|(_, folders)| folders.len() > 1) {
        let error = RoundError::DuplicateId(id);
        errors.push(Error::new(ErrorKind::Invalid, format!("{error}: {}", folders.join(", ")), error.hint()));
    }
    if !broken.is_empty() && !question.skip_broken {
        let names: Vec<String> = broken.iter().map(|case| format!("`{}`", case.id)).collect();
        let message = format!("the round cannot be drawn up while these cases have mistakes: {}", names.join(", "));
        errors.extend(broken.iter().map(|case| case.error.clone()));
        errors.push(Error::needs_answer("skip_broken", message, "mend them, or choose to skip broken cases"));
    } else if loaded.is_empty() {
        errors.push(Error::not_found("there are no cases to choose from", "a case is a folder that holds a case.toml"));
    }
    if errors.is_empty() { Ok((loaded, broken)) } else { Err(Refusal(errors)) }
}

fn load(path: &Path, scope: &Scope) -> Result<Loaded, Box<Broken>> {
    let folder = CaseFolder::open(path);
    let files = folder.as_ref().ok().and_then(|folder| folder.sources().ok());
    folder.and_then(|folder| folder.load()).map_err(|error| {
        let files = files.as_ref().map(CaseFiles::of);
        let said = |key| files.as_ref().and_then(|files| files.brief(key)).map(String::from);
        // A folder is most often named for its case, and other cases' rules may need the id.
        let id =
            said("id").or_else(|| Some(path.file_name()?.display().to_string())).unwrap_or_else(|| scope.name_of(path));
        Box::new(Broken { title: said("title").unwrap_or_else(|| id.clone()), id, error: error.into() })
    })
}

/// Amounts in different currencies are never added.
fn currency(loaded: &[Loaded], question: &Question) -> Result<String> {
    let mut by_code = BTreeMap::<&str, Vec<String>>::new();
    for Loaded { case, .. } in loaded {
        by_code.entry(case.currency().0).or_default().push(format!("`{}`", case.brief.id));
    }
    let listed: Vec<String> = by_code.iter().map(|(code, ids)| format!("{code} for {}", ids.join(", "))).collect();
    match (question.currency.as_deref().map(|code| code.trim().to_uppercase()), by_code.first_key_value()) {
        (Some(code), _) if by_code.contains_key(code.as_str()) => Ok(code),
        (Some(code), _) => {
            Err(Error::invalid("currency", format!("no case is in {code}"), format!("they use {}", listed.join("; "))))
        }
        (None, Some((code, _))) if by_code.len() == 1 => Ok((*code).into()),
        (None, _) => Err(Error::needs_answer(
            "currency",
            format!("the cases are in different currencies: {}", listed.join("; ")),
            "restate them in one currency, or name the round's currency to leave the others out",
        )),
    }
}

/// Refuses accounts that cannot be trusted, and tells of money that is not counted and of funded work in trouble.
fn account_warnings(portfolio: &Portfolio, round: &Round) -> Result<Vec<String>> {
    let ids: BTreeSet<&str> = round.candidates.iter().map(|case| case.id.as_str()).collect();
    let unread = portfolio.unreadable.iter();
    let mut warnings: Vec<String> = unread
        .map(|run| format!("The run {} cannot be read, so any money released in it is not counted.", run.run))
        .collect();
    for account in &portfolio.cases {
        let (title, released) = (&account.title, account.released_in(&round.currency));
        if !ids.contains(account.case_id.as_str()) {
            let sum = Currency(&round.currency).full(released.units());
            let warning = format!("{sum} was released for {title}, which is not among these cases. It is not counted.");
            warnings.extend((released > Pennies::ZERO).then_some(warning));
        } else if let Some(fault) = account.faults.first() {
            let message =
                format!("what was released for `{}` is not known, as a record is damaged: {fault}", account.case_id);
            return Err(Error::new(
                ErrorKind::Unsound,
                message,
                "validate that run, and restore the file from a backup",
            ));
        } else {
            warnings.extend(account.overspend().map(|overspend| {
                format!("{title}: {}. The round counts only what was released.", overspend.trim_end_matches('.'))
            }));
            let doubts = [
                (account.state == State::OnHold, "is on hold"),
                (account.state == State::KillTripped, "has tripped a kill criterion, on which no one has decided"),
                (account.state == State::TargetMissed, "has missed a target"),
                (account.action == Some(Action::Reject), "was rejected at its last decision, and is considered again"),
                (account.amount_not_set, "was funded with no amount, so more may be released than is counted here"),
                (
                    !account.awaiting.is_empty(),
                    "has a decision that awaits a countersignature. That money is not yet counted",
                ),
            ];
            warnings.extend(doubts.iter().filter(|(holds, _)| *holds).map(|(_, doubt)| format!("{title} {doubt}.")));
            warnings.extend(account.warnings.iter().map(|warning| format!("{title}: {warning}.")));
        }
    }
    Ok(warnings)
}

/// A command that was given from inside a case's folder leaves its runs there, where the round would miss their money.
fn refuse_releases_elsewhere(scope: &Scope, loaded: &[Loaded], today: Date) -> Result<()> {
    for dir in scope.other_runs_dirs() {
        let is_ours = |id: &String| loaded.iter().any(|it| it.case.brief.id == *id);
        if let Some(account) =
            Portfolio::load(&dir, today)?.cases.iter().find(|it| it.is_funded() && is_ours(&it.case_id))
        {
            let (id, dir, counted) = (&account.case_id, dir.display(), scope.runs_dir.display());
            return Err(Error::conflict(
                format!("money was released for `{id}` in {dir}, but the round counts only the runs in {counted}"),
                "move those runs into the folder that it counts or, if they were only a trial, away from the cases",
            ));
        }
    }
    Ok(())
}

fn uncounted(case: &Submitted<'_>) -> Option<String> {
    let [now, counted] = case.uncounted?.map(|amount| case.case.currency().full(amount.units()));
    Some(format!(
        "{} now marks {now} of stages as funded, and its latest run {counted}. The run's figure counts until the case is run again.",
        case.candidate.title
    ))
}

/// "On the evidence" must not be taken to mean that someone has checked.
fn unaudited(cases: &[Submitted<'_>]) -> Option<String> {
    let valued = || cases.iter().filter(|case| case.appraisal.is_some());
    let (unchecked, all) = (valued().filter(|case| !case.is_audited).count(), count(valued().count() as f64, "case"));
    let words = "is uncorrected: no audit of the present figures can be shown";
    (unchecked > 0).then(|| format!("For {unchecked} of {all}, the NPV “on the evidence” {words}."))
}

/// A case with no evidence yet says nothing either way.
fn realism(cases: &[&Loaded]) -> Realism {
    let mut each = cases.iter().filter(|it| !it.case.evidence.is_empty()).map(|it| it.case.realism());
    let first = each.next().unwrap_or(Realism::Real);
    if each.all(|realism| realism == first) { first } else { Realism::Mixed }
}

impl From<RoundError> for Error {
    fn from(error: RoundError) -> Self {
        let kind = if matches!(error, RoundError::Solver(_) | RoundError::OutOfSteps) {
            ErrorKind::Failed
        } else {
            ErrorKind::Invalid
        };
        let field = match error {
            RoundError::ReleasedOverBudget { .. } => Some("new_money".into()),
            _ => None,
        };
        Self { kind, field, message: error.to_string(), hint: Some(error.hint()) }
    }
}
