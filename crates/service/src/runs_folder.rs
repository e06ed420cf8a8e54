//! Notices when a case is about to get a second folder of runs, and with it a second account.

use crate::Result;
use kriterion_engine::actuals::ActualsFolder;
use kriterion_engine::life::Account;
use kriterion_engine::life::rounds::Adoption;
use kriterion_engine::workspace::Workspace;
use std::fmt;
use std::path::{Path, PathBuf};

/// How many folders are looked in, from the case's own upwards.
const LEVELS: usize = 4;

/// Another folder of runs, to which a case belongs.
#[derive(Clone, Debug, PartialEq)]
pub struct Elsewhere {
    pub runs_dir: PathBuf,
    pub claim: Claim,
}

/// Why a case belongs to a folder of runs, the weakest reason first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It lies beside the folder `cases` that holds the case.
    BesideCases,
    Runs,
    Actuals,
    Acts,
    Round,
}

/// `None` unless a folder of runs at or above the case has a better claim to it than `runs_dir` has.
pub fn elsewhere(case_dir: &Path, case_id: &str, runs_dir: &Path) -> Result<Option<Elsewhere>> {
    if let Some(workspace) = Workspace::with_acts_around(case_dir)
        && let Some(latest) = workspace.acts::<Adoption>()?.pop()
    {
        let counted = latest.record.counts_other_than(&workspace, runs_dir);
        return Ok(counted.map(|runs_dir| Elsewhere { runs_dir, claim: Claim::Round }));
    }
    let (case, own) = (Workspace::at(case_dir), Workspace::at(runs_dir));
    let claim = |dir: &Path| match Account::load(dir, case_id).ok().flatten() {
        Some(account) if !account.history.acts.is_empty() => Some(Claim::Acts),
        _ if ActualsFolder::of(dir, case_id).entry(1).exists() => Some(Claim::Actuals),
        Some(_) => Some(Claim::Runs),
        None => case.root().starts_with(dir.with_file_name("cases")).then_some(Claim::BesideCases),
    };
    let above = case.root().ancestors().take(LEVELS).map(|folder| folder.join("runs"));
    let others = above.filter(|dir| dir.is_dir() && Workspace::at(dir) != own);
    let others = others.filter_map(|runs_dir| Some(Elsewhere { claim: claim(&runs_dir)?, runs_dir }));
    Ok(others.max_by_key(|other| other.claim).filter(|other| Some(other.claim) > claim(own.root())))
}

impl fmt::Display for Elsewhere {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.claim {
            Claim::BesideCases => "this case's workspace keeps its runs in",
            Claim::Runs => "this case's runs are in",
            Claim::Actuals => "this case's actuals are in",
            Claim::Acts => "this case's decisions are in",
            Claim::Round => "the budget round in force counts the runs in",
        };
        write!(f, "{what} {}", self.runs_dir.display())
    }
}
