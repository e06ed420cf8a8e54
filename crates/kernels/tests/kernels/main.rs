//! Runs every check on every path. One that this processor cannot run is reported as ignored, and never as passed.

#[cfg(target_arch = "x86_64")]
mod checks;

use libtest_mimic::{Arguments, Completion, Trial};
use std::process::ExitCode;

fn main() -> ExitCode {
    libtest_mimic::run(&Arguments::from_args(), trials()).exit_code()
}

#[cfg(target_arch = "x86_64")]
fn trials() -> Vec<Trial> {
    use kriterion_kernels::Path;
    macro_rules! named {
        ($($check:ident),*) => { [$((stringify!($check), checks::$check as fn(Path))),*] };
    }
    let checks = named![
        products_match_plain_arithmetic_for_any_batch_and_any_number_of_threads,
        the_largest_weights_and_activations_do_not_overflow,
        a_matrix_of_an_awkward_shape_is_not_packed,
        attention_matches_plain_arithmetic_over_a_shared_prefix_and_its_branches,
        nothing_of_one_seats_branch_reaches_another_seat
    ];
    let trial = |name: &'static str, (title, check): (&str, fn(Path))| {
        let path = Path::named(name);
        let run = move || {
            let Some(path) = path else { return Ok(Completion::ignored_with("this processor lacks the instructions")) };
            check(path);
            Ok(Completion::Completed)
        };
        // The flag is for runners that list the tests first, and take any that exits well as passed.
        Trial::ignorable_test(format!("{name}::{title}"), run).with_ignored_flag(path.is_none())
    };
    Path::NAMES.into_iter().flat_map(|name| checks.map(|check| trial(name, check))).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn trials() -> Vec<Trial> {
    let skip = || Ok(Completion::ignored_with("the kernels are for x86-64"));
    vec![Trial::ignorable_test("every_path", skip).with_ignored_flag(true)]
}
