//! One module for each command. The doc comment on its `Args` is its help.

mod actuals;
mod answer;
mod check;
mod checkpoint;
mod close_views;
mod committee;
mod compare;
mod completions;
mod contract;
mod corrections;
mod countersign;
mod course;
mod critic;
mod decide;
mod doctor;
mod econ;
mod evals;
mod experiment;
mod history;
mod judge;
mod ledger;
mod lift_blockers;
mod new;
mod people;
mod perturbation_diff;
mod portfolio;
mod question;
mod report;
mod rescore;
mod review;
mod revisit;
mod round;
mod run;
mod schema;
mod serve;
mod site;
mod suite;
mod tape;
mod traps;
mod undo;
mod upload;
mod validate_run;
mod view;
mod worker;

use course::{go_on, hold, stop};

macro_rules! commands {
    ($($(#[$attribute:meta])* $name:ident => $module:ident,)+) => {
        // One is made in the life of the process, so its size does not matter.
        #[allow(clippy::large_enum_variant)]
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($(#[$attribute])* $name($module::Args),)+
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Self::$name(args) => $module::run(args),)+
                }
            }
        }
    };
}

// In the order of the help, which is the order of the work.
commands! {
    New => new,
    Check => check,
    Ledger => ledger,
    Econ => econ,
    Undo => undo,
    Run => run,
    Report => report,
    Site => site,
    View => view,
    Question => question,
    Answer => answer,
    CloseViews => close_views,
    LiftBlockers => lift_blockers,
    Committee => committee,
    Corrections => corrections,
    Decide => decide,
    Countersign => countersign,
    Contract => contract,
    ValidateRun => validate_run,
    Revisit => revisit,
    Actuals => actuals,
    Review => review,
    Stop => stop,
    Hold => hold,
    Continue => go_on,
    History => history,
    Portfolio => portfolio,
    Round => round,
    People => people,
    Checkpoint => checkpoint,
    Serve => serve,
    Doctor => doctor,
    Evals => evals,
    PerturbationDiff => perturbation_diff,
    Rescore => rescore,
    Judge => judge,
    Critic => critic,
    Suite => suite,
    Traps => traps,
    Experiment => experiment,
    Worker => worker,
    Compare => compare,
    Tape => tape,
    Schema => schema,
    Completions => completions,
}
