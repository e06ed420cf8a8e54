//! A plan becomes an [`Experiment`], which is a list of self-contained [`Job`]s. [`execute`] makes one into a run
//! folder, and [`PendingRuns`] does that for all that are still to do.

mod job;
mod pending;
mod plan;
mod queue;
mod record;

pub use job::{Ended, Job, Runner, execute};
pub use pending::{PendingRuns, Step, Summary};
pub use plan::{DEFAULT_TEMPERATURE, Plan, PlannedCase, PlannedPairs, PlannedTraps, Thresholds};
pub use record::{Design, DesignedCase, Record};

use crate::expectations::{Expectations, plain};
use crate::pairs::{self, Pair};
use crate::traps::{self, Trap};
use kriterion_core::case::Case;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::vocabulary::Perturbation;
use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Prices, estimate};
use kriterion_engine::protocol::{Edition, Protocol, Setup};
use kriterion_engine::store::Condition;
use kriterion_engine::{Error, Result};
use plan::{repeats, slug};
use std::path::Path;

pub const MAX_RUNS: usize = 1_000_000;
/// The most runs whose calls go to a model as one batch.
const MOST_TOGETHER: usize = 9;

/// A plan with its cases loaded and checked. It needs no file from here on.
pub struct Experiment {
    design: Design,
    edition: Edition,
    /// In step with the design's.
    cases: Vec<Held>,
}

/// A plan may have thousands of traps, so each is made again when it is needed.
enum Held {
    Case(Box<Case>),
    Trap { seed: u64, index: usize },
}

/// One run's place in the design.
#[derive(Clone, Copy)]
struct Cell {
    model: usize,
    case: usize,
    perturbation: Option<Perturbation>,
    seed: u64,
    condition: Condition,
}

impl Experiment {
    /// Refuses a plan with any run that could not start.
    pub fn new(plan: Plan) -> Result<Self> {
        let edition = plan.chosen_recipe().latest();
        Self::under(plan, edition)
    }

    /// As `new`, but an experiment that was begun in `runs_dir` keeps the edition that it began with.
    pub fn continuing(plan: Plan, runs_dir: &Path) -> Result<Self> {
        let begun =
            Record::names(runs_dir).contains(&plan.name).then(|| Record::load(runs_dir, &plan.name)).transpose()?;
        match begun.and_then(|record| Edition::of_rules(record.design.rules)) {
            Some(edition) if plan.recipe.is_some_and(|recipe| recipe != edition.recipe()) => Err(Error::new(
                format!("the experiment `{}` was started under the recipe {}", plan.name, edition.recipe()),
                "go on with that recipe, or start another experiment with --name or --runs-dir",
            )),
            Some(edition) => Self::under(plan, edition),
            None => Self::new(plan),
        }
    }

    pub fn edition(&self) -> Edition {
        self.edition
    }

    fn under(plan: Plan, edition: Edition) -> Result<Self> {
        plan.check()?;
        let (mut cases, mut designed) = (Vec::new(), Vec::new());
        let mut design = |case: &Case, expected, perturbations: &[Perturbation]| -> Result<()> {
            let voters = plan.conditions.contains(&Condition::AVote).then(|| voters(case, edition)).transpose()?;
            let (id, perturbations) = (case.brief.id.clone(), perturbations.to_vec());
            designed.push(DesignedCase { id, fingerprint: fingerprint(case), perturbations, expected, voters });
            Ok(())
        };
        for planned in &plan.cases {
            let folder = CaseFolder::open(&planned.path).map_err(plain)?;
            let case = folder.load().map_err(plain)?.case;
            design(&case, Expectations::beside(folder.path(), &case)?, &planned.perturbations)?;
            cases.push(Held::Case(case.into()));
        }
        if let Some(planned) = &plan.traps {
            for (index, trap) in traps::stream(planned.seed, planned.count)?.enumerate() {
                design(&trap.case()?, Some(trap.expected), &planned.perturbations)?;
                cases.push(Held::Trap { seed: planned.seed, index });
            }
        }
        if let Some(planned) = &plan.pairs {
            for twin in pairs::after(planned.skip, planned.count)?.iter().flat_map(Pair::twins) {
                let case = twin.case()?;
                design(&case, Some(twin.expected), &[])?;
                cases.push(Held::Case(case.into()));
            }
        }
        if repeats(&designed.iter().map(|case| slug(&case.id).to_lowercase()).collect::<Vec<_>>()) {
            return Err(Error::new("two cases in the plan have the same id", "list each once, with an id of its own"));
        }
        if plan.conditions.contains(&Condition::CForeign) && cases.len() < 2 {
            return Err(Error::new("C-foreign needs challenges from another case", "add a second case"));
        }
        let design = Design {
            name: plan.name,
            conditions: plan.conditions,
            seeds: plan.seeds,
            models: plan.models,
            seat_models: plan.seat_models,
            temperature: plan.temperature.unwrap_or(DEFAULT_TEMPERATURE),
            thresholds: plan.thresholds,
            rules: edition.rules(),
            prompts: fingerprint(&edition.templates()),
            cases: designed,
        };
        let experiment = Self { design, edition, cases };
        if experiment.cells().nth(MAX_RUNS).is_some() {
            return Err(Error::new(format!("the plan has over {MAX_RUNS} runs"), "split it into several plans"));
        }
        for cell in experiment.cells().filter(|cell| cell.seed == experiment.design.seeds[0] && cell.model == 0) {
            let job = experiment.job(cell);
            let placed = |error: Error| Error { message: format!("{}: {}", job.run_id, error.message), ..error };
            job.protocol(Vec::new()).map_err(placed)?;
        }
        Ok(experiment)
    }

    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Made one at a time, case by case, so that a back end keeps a case's prefix cached.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.cells().map(|cell| self.job(cell))
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        let design = &self.design;
        let of_case = move |model, case: usize| {
            let variants = [None].into_iter().chain(design.cases[case].perturbations.iter().copied().map(Some));
            variants.flat_map(move |perturbation| {
                design.seeds.iter().flat_map(move |&seed| {
                    design.conditions.iter().map(move |&condition| Cell { model, case, perturbation, seed, condition })
                })
            })
        };
        // The first case borrows from the last, so those runs wait for it.
        let waits = |cell: &Cell| cell.case == 0 && cell.condition == Condition::CForeign;
        (0..design.models.len()).flat_map(move |model| {
            let all = (0..design.cases.len()).flat_map(move |case| of_case(model, case));
            all.filter(move |cell| !waits(cell)).chain(of_case(model, 0).filter(waits))
        })
    }

    /// Whether two runs may share batches. A seed's conditions stay together, since they make many of the same calls.
    fn are_together(&self, a: Cell, b: Cell) -> bool {
        let seeds = (MOST_TOGETHER / self.design.conditions.len()).max(1);
        let part = |cell: Cell| self.design.seeds.iter().position(|seed| *seed == cell.seed).map(|at| at / seeds);
        (a.model, a.case, a.perturbation) == (b.model, b.case, b.perturbation) && part(a) == part(b)
    }

    fn run_id(&self, cell: Cell) -> String {
        let Cell { model, case, perturbation, seed, condition } = cell;
        let perturbation = perturbation.map_or(String::new(), |each| format!("-{each}"));
        let model = if self.design.models.len() > 1 { format!("-m{}", model + 1) } else { String::new() };
        format!("{}-{}-{condition}-s{seed}{perturbation}{model}", self.design.name, slug(&self.design.cases[case].id))
    }

    fn case(&self, at: usize) -> Case {
        match &self.cases[at] {
            Held::Case(case) => (**case).clone(),
            Held::Trap { seed, index } => Trap::nth(*seed, *index).case().expect("it loaded when the plan was checked"),
        }
    }

    fn job(&self, cell: Cell) -> Job {
        let (design, designed) = (&self.design, &self.design.cases[cell.case]);
        let previous = cell.case.checked_sub(1).unwrap_or(self.cases.len() - 1);
        let donor = Cell { case: previous, perturbation: None, condition: Condition::C, ..cell };
        Job {
            run_id: self.run_id(cell),
            case: self.case(cell.case),
            expected: designed.expected.clone(),
            edition: self.edition,
            condition: cell.condition,
            seed: cell.seed,
            perturbation: cell.perturbation,
            model: design.models[cell.model].clone(),
            seat_models: if cell.condition == Condition::D { design.seat_models.clone() } else { Default::default() },
            temperature: design.temperature,
            voters: designed.voters.filter(|_| cell.condition == Condition::AVote),
            donor: (cell.condition == Condition::CForeign).then(|| Box::new(self.job(donor))),
        }
    }
}

/// How many voters come nearest to C's tokens, by a rehearsal of each.
fn voters(case: &Case, edition: Edition) -> Result<usize> {
    let tokens = |condition, voters| -> Result<f64> {
        let protocol = Protocol::new(Setup { edition, condition, voters, ..Setup::new(case.clone(), "") })?;
        let estimate = estimate(&protocol, &Prices::default());
        Ok((estimate.input_tokens + estimate.output_tokens) as f64)
    };
    let (one, two) = (tokens(Condition::AVote, Some(1))?, tokens(Condition::AVote, Some(2))?);
    Ok((1.0 + (tokens(Condition::C, None)? - one) / (two - one)).round().max(1.0) as usize)
}
