//! The command line. It owns the terminal, the clock and the settings, and knows no rule of the domain.

mod act_as;
mod cluster;
mod commands;
mod examples;
mod launch;
mod paper_file;
mod runs_folder;
mod stored_run;
mod terminal;
mod views;

use clap::Parser;
use std::process::ExitCode;

/// Decide on an uncertain technology investment, and defend the decision later
#[derive(Parser)]
#[command(name = "kriterion", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

#[global_allocator]
static ALLOCATOR: kriterion_capped::Allocator = kriterion_capped::Allocator::new();

fn main() -> ExitCode {
    kriterion_capped::serve(
        &ALLOCATOR,
        &[&kriterion_documents::READER, &kriterion_sheets::READER, &kriterion_workbook::READER],
    );
    match Cli::parse().command.run().and_then(|()| terminal::finish()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::report(&error);
            ExitCode::FAILURE
        }
    }
}
