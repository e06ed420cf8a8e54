//! Every case in a folder of runs, each counted once.

use super::lineage::lineage;
use super::{Decision, Life, Placing, RangeResult, State};
use crate::Result;
use crate::store::{Manifest, Run, RunFolder, Status};
use jiff::Timestamp;
use jiff::civil::Date;
use kriterion_core::vocabulary::{Action, Realism};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Portfolio {
    pub cases: Vec<Holding>,
    /// One for each currency. They are never added together.
    pub totals: Vec<Total>,
    /// Soonest first.
    pub reviews: Vec<ReviewDue>,
    pub calibration: Vec<Calibration>,
    pub unreadable: Vec<Unreadable>,
}

/// A case, as told by the line of revisits that holds its latest decision.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Holding {
    pub case_id: String,
    pub title: String,
    pub realism: Realism,
    /// The newest run of the line.
    pub run: String,
    pub run_status: Status,
    /// Of the latest decision that funded or stopped the work, or else of the latest decision.
    pub state: State,
    /// Of the latest decision.
    pub action: Option<Action>,
    /// True when `run` is a revisit that no one has decided yet.
    pub revisit_undecided: bool,
    pub currency: String,
    /// What people have released, over the whole line.
    pub committed: f64,
    /// True when some funding has no amount, so that the sums are only lower bounds.
    pub amount_not_set: bool,
    /// Spent, plus committed, plus the cost of leaving, at the next gate. Zero once the work is stopped.
    pub at_risk: f64,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Total {
    pub currency: String,
    pub committed: f64,
    pub at_risk: f64,
    pub amount_not_set: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReviewDue {
    pub date: Date,
    pub overdue: bool,
    pub case_id: String,
    pub title: String,
    pub run: String,
    pub owner: String,
    pub next_decision: String,
}

/// Where actuals fell against one owner's ranges. An assumption counts once for each decision, by its latest actual.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Calibration {
    pub owner: String,
    pub measured: usize,
    pub inside: usize,
    pub below: usize,
    pub above: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unreadable {
    pub run: String,
    pub cause: String,
}

struct Entry {
    folder: RunFolder,
    manifest: Manifest,
    life: Life,
}

impl Portfolio {
    /// A run that cannot be read is listed as such, and stops nothing.
    pub fn load(runs_dir: &Path, today: Date) -> Result<Self> {
        let (mut portfolio, mut cases) = (Self::default(), BTreeMap::<String, Vec<RunFolder>>::new());
        for folder in RunFolder::list(runs_dir)? {
            if let Some(manifest) = portfolio.readable(&folder, folder.manifest()) {
                cases.entry(manifest.case_id).or_default().push(folder);
            }
        }
        // Only one case's runs are held at a time.
        for folders in cases.into_values() {
            let entry = |folder: RunFolder| {
                let read = folder.manifest().and_then(|manifest| Ok((manifest, Life::load(&folder)?)));
                portfolio.readable(&folder, read).map(|(manifest, life)| Entry { folder, manifest, life })
            };
            let entries: Vec<Entry> = folders.into_iter().filter_map(entry).collect();
            portfolio.add_case(&entries, runs_dir, today);
        }
        portfolio.reviews.sort_by_key(|review| review.date);
        portfolio.totals.sort_by(|a, b| a.currency.cmp(&b.currency));
        portfolio.calibration.sort_by_key(|each| each.owner.to_lowercase());
        Ok(portfolio)
    }

    fn readable<T>(&mut self, folder: &RunFolder, read: Result<T>) -> Option<T> {
        read.map_err(|error| self.unreadable.push(Unreadable { run: folder.id(), cause: error.message })).ok()
    }

    fn add_case(&mut self, entries: &[Entry], runs_dir: &Path, today: Date) {
        let by_id: BTreeMap<String, &Entry> = entries.iter().map(|entry| (entry.folder.id(), entry)).collect();
        let line_of = |entry: &Entry| {
            if entry.manifest.parent_run.is_none() {
                return (vec![by_id[&entry.folder.id()]], None);
            }
            let (line, gap) = lineage(&entry.folder, runs_dir);
            (line.iter().filter_map(|(folder, _)| by_id.get(&folder.id()).copied()).collect::<Vec<&Entry>>(), gap)
        };
        let mut lines: Vec<_> = entries.iter().map(line_of).filter(|(line, _)| !line.is_empty()).collect();
        lines.sort_by_key(|(line, _)| std::cmp::Reverse(claim(line)));
        let mut unread = Vec::new();
        let newest = lines.iter().find_map(|(line, gap)| {
            let run = Run::load(&line[0].folder)
                .map_err(|error| Unreadable { run: line[0].folder.id(), cause: error.message });
            run.map_err(|run| unread.push(run)).ok().map(|run| (run, line, gap))
        });
        self.unreadable.extend(unread);
        let Some((run, line, gap)) = newest else { return };

        let standing = standing(line);
        let mut holding = holding(&run, line, standing);
        holding.warnings.extend(gap.iter().map(|gap| format!("{}, so its funding is left out", gap.message)));
        for other in entries
            .iter()
            .filter(|entry| entry.funding().is_some() && line.iter().all(|each| each.folder != entry.folder))
        {
            holding.warnings.push(format!(
                "{} also records funding, outside this line of revisits, and is not counted",
                other.folder.id()
            ));
        }
        if let Some((entry, (contract, date))) =
            standing.and_then(|entry| Some(entry).zip(entry.life.contract.as_ref().zip(entry.life.review_due())))
        {
            self.reviews.push(ReviewDue {
                date,
                overdue: date < today,
                case_id: holding.case_id.clone(),
                title: holding.title.clone(),
                run: entry.folder.id(),
                owner: contract.owner.clone(),
                next_decision: contract.next_decision.clone(),
            });
        }
        line.iter().flat_map(|entry| entry.life.actuals(None)).for_each(|result| self.calibrate(result));
        let total = found(&mut self.totals, |total| total.currency == holding.currency);
        total.currency.clone_from(&holding.currency);
        total.committed += holding.committed;
        total.at_risk += holding.at_risk;
        total.amount_not_set |= holding.amount_not_set;
        self.cases.push(holding);
    }

    fn calibrate(&mut self, result: &RangeResult) {
        let tally = found(&mut self.calibration, |tally| super::typed::same_name(&tally.owner, &result.owner));
        tally.owner.clone_from(&result.owner);
        tally.measured += 1;
        *match result.placing {
            Placing::Below => &mut tally.below,
            Placing::Inside => &mut tally.inside,
            Placing::Above => &mut tally.above,
        } += 1;
    }
}

impl Entry {
    fn funding(&self) -> Option<&Decision> {
        self.life.decision.as_deref().filter(|decision| decision.funds())
    }
}

/// A line's claim to speak for its case: people's decisions first, so that no number of experiments outweighs one.
fn claim(line: &[&Entry]) -> (Option<Timestamp>, bool, bool, Timestamp) {
    let decided = line.iter().filter_map(|entry| entry.life.decision.as_ref()).map(|decision| decision.time).max();
    let newest = &line[0].manifest;
    (decided, newest.status == Status::Complete, newest.perturbation.is_none(), newest.started_at)
}

/// To hold, to wait or to turn down more money leaves earlier funding in force. Only STOP ends it.
fn standing<'a>(line: &[&'a Entry]) -> Option<&'a Entry> {
    let in_force = |entry: &&&Entry| entry.funding().is_some() || entry.life.state() == State::Stopped;
    line.iter().find(in_force).or_else(|| line.iter().find(|entry| entry.life.decision.is_some())).copied()
}

fn holding(run: &Run, line: &[&Entry], standing: Option<&Entry>) -> Holding {
    let case = run.latest_case();
    let (funding, foreign): (Vec<&Decision>, Vec<&Decision>) =
        line.iter().filter_map(|entry| entry.funding()).partition(|decision| decision.currency == case.currency().0);
    let committed = funding.iter().filter_map(|decision| decision.amount).fold(0.0, |sum, amount| sum + amount);
    let option = funding.first().and_then(|decision| decision.option.as_deref());
    let ladder = run.latest_appraisal().map_or(&[][..], |appraisal| appraisal.ladder(option));
    // The case may mark stages that were funded before it had any run.
    let unrecorded = || {
        ladder
            .iter()
            .filter(|rung| rung.funded && funding.iter().all(|decision| decision.stage.as_ref() != Some(&rung.id)))
    };
    let released = committed + unrecorded().map(|rung| rung.amount).sum::<f64>();
    let spent = run.latest_appraisal().and_then(|appraisal| appraisal.sunk.as_ref()).map_or(0.0, |sunk| sunk.spent);
    // Money released at this very gate comes on top of any overrun before it.
    let just_released = line[0].funding().and_then(|decision| decision.amount).unwrap_or(0.0);
    let gate = funding.iter().filter(|decision| decision.stage.is_some()).find_map(|decision| decision.gate.as_ref());
    let leaving = gate.map(|gate| gate.commitment + gate.exit_cost);
    let leaving = leaving.or(unrecorded().next_back().map(|rung| rung.commitment + rung.exit_cost)).unwrap_or(0.0);
    let state = standing.map_or(State::Undecided, |entry| entry.life.state());
    Holding {
        case_id: run.manifest.case_id.clone(),
        title: case.brief.title.clone(),
        realism: run.manifest.case_realism,
        run: run.folder.id(),
        run_status: run.manifest.status,
        state,
        action: line.iter().find_map(|entry| entry.life.decision.as_ref()).map(|decision| decision.action),
        revisit_undecided: standing.is_some() && line[0].life.decision.is_none(),
        currency: case.currency().0.into(),
        committed,
        amount_not_set: funding.iter().any(|decision| decision.amount.is_none()),
        at_risk: if state == State::Stopped { 0.0 } else { released.max(spent + just_released) + leaving },
        warnings: (foreign.iter())
            .map(|decision| {
                format!("funding in {} is left out, since the case has changed its currency", decision.currency)
            })
            .collect(),
    }
}

fn found<T: Default>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool) -> &mut T {
    let index = list.iter().position(is_it).unwrap_or(list.len());
    if index == list.len() {
        list.push(T::default());
    }
    &mut list[index]
}
