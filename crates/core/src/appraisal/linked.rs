//! The evaluator for a linked workbook. Any lines in the case are added to what the workbook gives.

use super::evaluator::{Corners, Curve, Evaluator, moved};
use super::flows::{payback, peak_funding, sum};
use super::formulas::Formulas;
use super::{Appraisal, Figure, OptionAppraisal};
use crate::case::{Link, Outputs, Workbook};
use crate::load::ECONOMICS_FILE;
use crate::model::Model;
use crate::money::number;
use crate::problem::{Place, Problem};
use crate::vocabulary::DO_NOTHING;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

/// With more assumptions than this, not every corner is tried.
const MOST_TRIED: usize = 8;

/// What no workbook tells, since its costs cannot be told from its benefits.
const NEVER_KNOWN: [Figure; 9] = [
    Figure::NpvCash,
    Figure::BenefitCostRatio,
    Figure::PresentCost,
    Figure::PresentBenefit,
    Figure::ResidualValue,
    Figure::GrossOutlay,
    Figure::CostsAvoided,
    Figure::OverrunToErase,
    Figure::Budget,
];

pub(super) struct Linked<'a> {
    model: &'a Model<'a>,
    link: &'a Link,
    workbook: &'a dyn Workbook,
    lines: Formulas<'a>,
    /// For each of the link's inputs, its place among the case's assumptions.
    inputs: Vec<usize>,
    /// For each costed option, its place among the link's.
    options: Vec<usize>,
    baseline: Option<usize>,
    seen: RefCell<HashMap<Vec<u64>, Vec<f64>>>,
}

impl<'a> Linked<'a> {
    pub fn new(model: &'a Model<'a>, link: &'a Link) -> Result<Self, Problem> {
        let workbook = link.opened.0.as_deref().ok_or_else(|| {
            problem(format!("the workbook {} has not been read", link.file), "put it back, or link it again")
        })?;
        let inputs = link.inputs.iter().map(|input| {
            let index = model.case.assumptions.iter().position(|assumption| assumption.id == input.assumption);
            index.ok_or_else(|| problem(format!("unknown assumption id `{}`", input.assumption), "link it again"))
        });
        let place = |id: &str| link.options.iter().position(|option| option.id == id);
        Ok(Self {
            model,
            link,
            workbook,
            lines: Formulas::new(model),
            inputs: inputs.collect::<Result<_, _>>()?,
            options: model.options.iter().filter_map(|id| place(id)).collect(),
            baseline: place(DO_NOTHING),
            seen: RefCell::default(),
        })
    }

    fn recalculate(&self, point: &[f64]) -> Result<Vec<Outputs>, String> {
        self.workbook.recalculate(&self.inputs.iter().map(|index| point[*index]).collect::<Vec<f64>>())
    }

    fn workbook_npvs(&self, point: &[f64]) -> Vec<f64> {
        let Ok(outputs) = self.recalculate(point) else { return vec![f64::NAN; self.options.len()] };
        let baseline = self.baseline.map_or(0.0, |index| outputs[index].npv);
        self.options.iter().map(|index| (outputs[*index].npv - baseline) * self.link.scale).collect()
    }

    /// An option's row less do-nothing's, from period 0. `None` unless each that is linked names one.
    fn workbook_flows(&self, outputs: &[Outputs], option: usize) -> Option<Vec<f64>> {
        let row = |index: usize, sign: f64| {
            let before = vec![0.0; self.link.options[index].first_period.unwrap_or(0)];
            let flows = outputs[index].cash_flows.iter().map(|flow| sign * flow * self.link.scale);
            (!outputs[index].cash_flows.is_empty()).then(|| before.into_iter().chain(flows).collect::<Vec<f64>>())
        };
        let own = row(self.options[option], 1.0)?;
        Some(match self.baseline {
            Some(baseline) => added(&own, &row(baseline, -1.0)?),
            None => own,
        })
    }

    /// `option` holds the lines' figures, and `row` is the workbook's cash flows.
    fn complete_option(&self, option: &mut OptionAppraisal, row: Option<Vec<f64>>, factors: &[f64]) {
        let economics = self.model.economics;
        option.not_known = NEVER_KNOWN.into();
        (option.npv_cash, option.present_cost, option.present_benefit) = (None, None, None);
        (option.gross_outlay, option.gross_outlay_high, option.overrun_to_erase) = (None, None, None);
        (option.benefit_cost_ratio, option.budget, option.payback_needs_residual) = (None, Vec::new(), false);
        (option.residual_value, option.costs_avoided) = (0.0, 0.0);
        (option.payback_years, option.discounted_payback_years, option.peak_funding) = (None, None, None);
        let Some(row) = row else {
            (option.cash_flows, option.net_flows) = (Vec::new(), Vec::new());
            let unknown = [Figure::CashFlows, Figure::Payback, Figure::DiscountedPayback, Figure::PeakFunding];
            return option.not_known.extend(unknown);
        };
        (option.cash_flows, option.net_flows) = (added(&row, &option.cash_flows), added(&row, &option.net_flows));
        let in_years = |flows: &[f64]| payback(flows).map(|periods| periods / economics.period.per_year() as f64);
        let discounted =
            |flows: &[f64]| flows.iter().zip(factors).map(|(flow, factor)| flow * factor).collect::<Vec<_>>();
        let peak = peak_funding(&option.cash_flows);
        (option.payback_years, option.peak_funding) = (in_years(&option.cash_flows), Some(peak));
        if option.ahead().is_empty() {
            option.money_at_risk = option.money_at_risk.max(peak);
        }
        // A stated rate is believed only if it takes the row to the workbook's own NPV.
        let difference = sum(discounted(&option.net_flows).into_iter()) - option.npv.mid;
        if economics.discount_rate.is_some() && difference.abs() <= 1e-6 * sum(row.iter().map(|flow| flow.abs())) {
            option.discounted_payback_years = in_years(&discounted(&option.cash_flows));
        } else {
            option.not_known.push(Figure::DiscountedPayback);
        }
    }

    fn convention(&self, has_flows: bool) -> String {
        let (link, period) = (self.link, self.model.economics.period);
        let cell = &link.options[self.options[self.model.preferred]].npv;
        let mut text = format!("The NPV is {cell} in {}", link.file_name());
        if let Some(baseline) = self.baseline {
            text += &format!(", less {} for doing nothing", link.options[baseline].npv);
        }
        text += ", worked out by the workbook's own formulas, rate and horizon.";
        text += &match link.scale {
            1.0 => format!(" Its figures are taken as whole {}.", self.model.economics.currency),
            scale => format!(" Its figures are multiplied by {}.", number(scale)),
        };
        if has_flows {
            text += &format!(" Each cell of its cash flow is taken as a {period}.");
        }
        if !self.model.lines.is_empty() {
            text += " The case's own lines are added to it.";
        }
        text
    }
}

impl Evaluator for Linked<'_> {
    fn npvs(&self, point: &[f64]) -> Vec<f64> {
        let key = self.inputs.iter().map(|index| point[*index].to_bits()).collect();
        added(self.seen.borrow_mut().entry(key).or_insert_with(|| self.workbook_npvs(point)), &self.lines.npvs(point))
    }

    fn explain(&self, point: &[f64]) -> Problem {
        match self.recalculate(point) {
            Ok(_) => self.lines.explain(point),
            Err(cause) => self.model.at_point(problem(cause, "mend the workbook"), point),
        }
    }

    fn used_by(&self, option: usize) -> BTreeSet<usize> {
        let cells = || [self.options[option]].into_iter().chain(self.baseline);
        let driving =
            self.inputs.iter().enumerate().filter(|(input, _)| cells().any(|cell| self.workbook.drives(*input, cell)));
        let mut used: BTreeSet<usize> = driving.map(|(_, assumption)| *assumption).collect();
        if !self.model.lines.is_empty() {
            used.extend(self.lines.used_by(option));
        }
        used
    }

    fn curved(&self, option: usize) -> BTreeSet<usize> {
        self.used_by(option)
    }

    fn curves(&self, point: &[f64], assumptions: &BTreeSet<usize>, _: Option<usize>) -> Vec<Curve<'_>> {
        let curve = |&assumption: &usize| {
            let point = point.to_vec();
            Curve { npvs: Box::new(move |value| self.npvs(&moved(&point, assumption, value))), work: None }
        };
        assumptions.iter().map(curve).collect()
    }

    fn corners(&self, option: usize) -> Result<Corners, Problem> {
        let (range, mid) = (|index: usize| self.model.case.assumptions[index].range, self.model.mid_point());
        let varied: Vec<usize> = self.used_by(option).into_iter().filter(|at| range(*at)[0] < range(*at)[1]).collect();
        let npv = |point: &[f64]| {
            Some(self.npvs(point)[option]).filter(|npv| npv.is_finite()).ok_or_else(|| self.explain(point))
        };
        let corner = |is_top: &dyn Fn(usize) -> bool| {
            let mut point = mid.clone();
            varied.iter().enumerate().for_each(|(place, at)| point[*at] = range(*at)[usize::from(is_top(place))]);
            point
        };
        if varied.len() > MOST_TRIED {
            // The search inside the ranges goes on from the ends that are worst and best one at a time.
            let rises =
                |at: &usize| Ok(npv(&moved(&mid, *at, range(*at)[1]))? > npv(&moved(&mid, *at, range(*at)[0]))?);
            let rises: Vec<bool> = varied.iter().map(rises).collect::<Result<_, Problem>>()?;
            let (lowest, highest) = (corner(&|place| !rises[place]), corner(&|place| rises[place]));
            return Ok(Corners { lowest, highest, exact: false });
        }
        let mut tried = Vec::new();
        for tops in 0..1_usize << varied.len() {
            let point = corner(&|place| tops >> place & 1 == 1);
            tried.push((npv(&point)?, point));
        }
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Corners { lowest: tried[0].1.clone(), highest: tried[tried.len() - 1].1.clone(), exact: true })
    }

    fn complete(&self, appraisal: &mut Appraisal) -> Result<(), Problem> {
        let (model, point) = (self.model, self.model.mid_point());
        let outputs = self.recalculate(&point).map_err(|_| self.explain(&point))?;
        let factors = model.evaluate(&model.whole_plan(), &point).factors;
        for (index, option) in appraisal.options.iter_mut().enumerate() {
            self.complete_option(option, self.workbook_flows(&outputs, index), &factors);
        }
        let periods = appraisal.options.iter().map(|option| option.cash_flows.len()).max().unwrap_or(0);
        appraisal.financial_years = (0..periods).map(|period| model.financial_year(period)).collect();
        appraisal.preferred = appraisal.options[model.preferred].clone();
        appraisal.convention = self.convention(periods > 0);
        appraisal.workbook = Some(self.link.file_name().into());
        appraisal.shorter_horizon = None;
        appraisal.winner_on_cash.clone_from(&appraisal.winner);
        appraisal.winner_before_residual.clone_from(&appraisal.winner);
        let baseline = &mut appraisal.do_nothing;
        (baseline.present_cost, baseline.present_benefit, baseline.budget) = (None, None, Vec::new());
        Ok(())
    }
}

fn problem(message: String, hint: &str) -> Problem {
    Place::file(ECONOMICS_FILE).at("workbook").at("file").problem(message, hint)
}

/// Entry by entry, for as long as the longer runs.
fn added(a: &[f64], b: &[f64]) -> Vec<f64> {
    let entry = |values: &[f64], index: usize| values.get(index).copied().unwrap_or(0.0);
    (0..a.len().max(b.len())).map(|index| entry(a, index) + entry(b, index) + 0.0).collect()
}
