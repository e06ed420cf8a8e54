//! A case's link, answered by its workbook.

use crate::{Live, Located, Refusal, Role, Wanted};
use kriterion_core::case::{self, Case, Link, Opened, Opener, Outputs, Remark};
use kriterion_core::fingerprint::sha256;
use kriterion_core::load::ECONOMICS_FILE;
use kriterion_core::money::{Currency, number};
use kriterion_core::problem::{Place, Problem};
use kriterion_core::vocabulary::DO_NOTHING;
use std::sync::Arc;

/// An NPV this many times the ask is more often a slip of units than a fact.
const NPV_TO_ASK: f64 = 50.0;
/// So is an ask this many times every number in the model.
const ASK_TO_MODEL: f64 = 20.0;

/// A workbook that is not on disk yet: an upload, or an example's.
#[derive(Clone)]
pub struct InMemory(pub Arc<[u8]>);

impl Opener for InMemory {
    fn open(&self, case: &mut Case) -> Result<(), Problem> {
        attach(case, &self.0)
    }
}

/// Reads the file for the case's link. Cells that have moved since they were linked are followed, and so are inputs
/// that have changed. The link keeps a note of each.
pub fn attach(case: &mut Case, bytes: &[u8]) -> Result<(), Problem> {
    let Some(economics) = &mut case.economics else { return Ok(()) };
    let Some(link) = &mut economics.workbook else { return Ok(()) };
    let live = Live::new(bytes, &wanted(link)).map_err(|refusal| problem(link, &refusal))?;
    let outputs =
        link.options.iter_mut().flat_map(|option| [Some(&mut option.npv), option.cash_flows.as_mut()]).flatten();
    let cells = outputs.chain(link.inputs.iter_mut().map(|input| &mut input.cell));
    let mut moves = Vec::new();
    for (cell, now) in cells.zip(live.cells()).filter(|(_, now)| now.has_moved) {
        moves.push(format!("\u{201c}{}\u{201d} from {cell} to {}", now.label, now.address));
        cell.clone_from(&now.address);
    }
    if !moves.is_empty() {
        link.changes.push(format!("Linked cells have moved in the workbook, and were followed: {}.", moves.join("; ")));
    }
    for (input, now) in link.inputs.iter_mut().zip(of_role(&live, Role::Input)) {
        let (was, is) = (input.value.replace(now.values[0]), now.values[0]);
        let assumption = case.assumptions.iter_mut().find(|each| each.id == input.assumption);
        // A value that a person has set in the case since linking stands.
        let Some(assumption) = assumption.filter(|each| was == Some(each.value) && each.value != is) else { continue };
        let [low, high] = assumption.range;
        let shown = |value| Currency(&economics.currency).quantity(value, assumption.unit.as_deref());
        let widened =
            if low < high && !(low..=high).contains(&is) { ", with its range widened to hold it" } else { "" };
        link.changes.push(format!(
            "{} ({}) has changed in the workbook from {} to {}, and the new value is used{widened}. To write it into \
             the case, link the workbook again and name the same NPV cell.",
            now.address,
            assumption.title(),
            shown(assumption.value),
            shown(is),
        ));
        (assumption.value, assumption.range) = (is, if low == high { [is, is] } else { [low.min(is), high.max(is)] });
    }
    link.sha256 = Some(sha256(bytes));
    link.opened = Opened(Some(Arc::new(Linked::of(live, link, &economics.currency, bytes))));
    Ok(())
}

/// For a link that `attach` has settled already, as a run's has.
pub fn reopen(link: &Link, currency: &str, bytes: &[u8]) -> Result<Arc<dyn case::Workbook>, Refusal> {
    Ok(Arc::new(Linked::of(Live::new(bytes, &wanted(link))?, link, currency, bytes)))
}

/// Each option's NPV and cash flows, then the inputs.
pub fn wanted(link: &Link) -> Vec<Wanted> {
    let one = |cell: &String, label: &Option<String>, role| Wanted { cell: cell.clone(), label: label.clone(), role };
    let outputs = link.options.iter().flat_map(|option| {
        let flows = option.cash_flows.as_ref().map(|cells| one(cells, &option.cash_flows_label, Role::CashFlows));
        [Some(one(&option.npv, &option.label, Role::Npv)), flows]
    });
    outputs.flatten().chain(link.inputs.iter().map(|input| one(&input.cell, &input.label, Role::Input))).collect()
}

fn problem(link: &Link, refusal: &Refusal) -> Problem {
    let place = Place::file(ECONOMICS_FILE).at("workbook").at("file");
    place.problem(format!("{}: {refusal}", link.file_name()), refusal.hint())
}

fn of_role(live: &Live, role: Role) -> impl Iterator<Item = &Located> {
    live.cells().iter().filter(move |cell| cell.role == role)
}

struct Linked {
    live: Arc<Live>,
    bytes: Vec<u8>,
    changes: Vec<String>,
    currency: String,
    scale: f64,
    /// The place of doing nothing among the options.
    baseline: Option<usize>,
}

impl Linked {
    fn of(live: Arc<Live>, link: &Link, currency: &str, bytes: &[u8]) -> Self {
        let baseline = link.options.iter().position(|option| option.id == DO_NOTHING);
        Self {
            live,
            bytes: bytes.into(),
            changes: link.changes.clone(),
            currency: currency.into(),
            scale: link.scale,
            baseline,
        }
    }

    /// Such a cell may add to the baseline, and be right, so this is a question.
    fn baseline_read_twice(&self) -> Option<Remark> {
        let baseline = of_role(&self.live, Role::Npv).nth(self.baseline?)?;
        let npv = of_role(&self.live, Role::Npv).find(|npv| self.live.follows_from(npv, baseline))?;
        let text = format!(
            "{} is worked out from {}, the NPV of doing nothing, which Kriterion takes off it as well. If that cell is \
             already measured against doing nothing, this NPV is wrong: link the option's own NPV, or drop do_nothing.",
            npv.address, baseline.address,
        );
        Some(Remark { text, cells: vec![npv.address.clone(), baseline.address.clone()] })
    }

    fn out_of_proportion(&self, ask: f64) -> Option<Remark> {
        let npv = of_role(&self.live, Role::Npv).max_by(|a, b| a.values[0].abs().total_cmp(&b.values[0].abs()))?;
        let money = |amount: f64| Currency(&self.currency).short(amount * self.scale);
        let (cell, value, largest) = (&npv.address, npv.values[0], self.live.largest_number());
        let text = if ask > 0.0 && value.abs() > NPV_TO_ASK * ask {
            format!(
                "{cell} is {}, out of all proportion to the ask of {}: {} times as much. Check the ask, and the \
                 workbook's scale.",
                money(value),
                money(ask),
                number((value.abs() / ask).round()),
            )
        } else if ask > ASK_TO_MODEL * largest {
            format!(
                "{cell} is {}, out of all proportion to the ask of {}: no amount behind it is above {}. If the \
                 workbook is in thousands or millions, link it with that scale.",
                money(value),
                money(ask),
                money(largest),
            )
        } else {
            return None;
        };
        Some(Remark { text, cells: vec![cell.clone()] })
    }

    fn other_currency(&self) -> Option<Remark> {
        let ours = Currency(&self.currency).symbol();
        // `$` and `¥` also stand for currencies that the case knows only by a code.
        let differs = |symbol: &&String| **symbol != ours && !(ours.ends_with(' ') && "$¥".contains(*symbol));
        of_role(&self.live, Role::Npv).find_map(|npv| {
            let symbol = npv.currency.as_ref().filter(differs)?;
            let text = format!(
                "{} is shown in {symbol}, but the case is in {}. Nothing is converted, so change the case's currency \
                 if the workbook is right.",
                npv.address, self.currency,
            );
            Some(Remark { text, cells: vec![npv.address.clone()] })
        })
    }
}

impl case::Workbook for Linked {
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn input_values(&self) -> Vec<f64> {
        of_role(&self.live, Role::Input).map(|input| input.values[0]).collect()
    }

    fn recalculate(&self, inputs: &[f64]) -> Result<Vec<Outputs>, String> {
        let values = self.live.recalculate(inputs).map_err(|cell| format!("{cell} gives no number"))?;
        let (mut values, mut outputs) = (values.into_iter(), Vec::<Outputs>::new());
        for cell in self.live.cells() {
            match (cell.role, outputs.last_mut()) {
                (Role::Npv, _) => outputs.extend(values.next().map(|npv| Outputs { npv, cash_flows: Vec::new() })),
                (Role::CashFlows, Some(option)) => option.cash_flows.extend(values.by_ref().take(cell.values.len())),
                _ => {}
            }
        }
        Ok(outputs)
    }

    fn drives(&self, input: usize, option: usize) -> bool {
        let cells = of_role(&self.live, Role::Input).nth(input).zip(of_role(&self.live, Role::Npv).nth(option));
        cells.is_some_and(|(input, npv)| self.live.drives(input, npv))
    }

    fn review(&self, ask: f64) -> Vec<Remark> {
        let changes = self.changes.iter().map(|text| Remark { text: text.clone(), cells: Vec::new() });
        let of_the_model =
            self.live.review().iter().map(|each| Remark { text: each.text.clone(), cells: each.cells.clone() });
        self.out_of_proportion(ask)
            .into_iter()
            .chain(self.other_currency())
            .chain(self.baseline_read_twice())
            .chain(changes)
            .chain(of_the_model)
            .collect()
    }
}

impl std::fmt::Debug for Linked {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.live.cells()).finish()
    }
}

impl std::fmt::Debug for InMemory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a workbook of {} bytes", self.0.len())
    }
}
