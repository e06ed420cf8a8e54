//! Plan, actual and variance by line and period, and the estimate at completion.

use super::{Booked, Calendar, Pennies, Plan, PlanLine, Posting, Target, account_key};
use crate::vocabulary::{Kind, Period};
use jiff::civil::Date;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variance {
    /// `None` when no period has a date, or no posting falls before the end of the last.
    pub progress: Option<Progress>,
    pub lines: Vec<LineVariance>,
    /// To date, these two hold the lines that have actuals. The whole plan and the estimate hold every cash line.
    pub costs: Figures,
    pub benefits: Figures,
}

/// How far through the plan the books are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Progress {
    pub through: Date,
    pub unit: Period,
    /// The period that `through` falls in.
    pub period: usize,
    /// The share of that period's days that have gone.
    pub share: f64,
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LineVariance {
    /// `None` for what no line of the plan holds.
    pub id: Option<String>,
    pub label: String,
    pub kind: Kind,
    pub basis: Basis,
    #[serde(flatten)]
    pub figures: Figures,
    /// From period 0 to the one under way. Empty unless the line has actuals and the periods have dates.
    pub periods: Vec<PeriodVariance>,
    /// The part of the actual that is dated after the last period.
    pub after_horizon: Pennies,
    /// What a capital or one-off cost is behind its plan to date.
    #[serde(skip)]
    pub late: Pennies,
}

/// What is known of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Booked,
    /// No account is mapped to it, so it is taken as planned.
    NoAccount,
    /// No journal can show it.
    NotCash,
    /// It is booked, and the plan has no such line.
    Unplanned,
    /// Debits on accounts that no one has mapped.
    Unmapped,
}

/// A figure that is not known is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    pub plan_to_date: Option<Pennies>,
    pub actual: Option<Pennies>,
    /// The actual less the plan to date.
    pub variance: Option<Pennies>,
    pub plan: Option<Pennies>,
    pub estimate_at_completion: Option<Pennies>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PeriodVariance {
    pub period: usize,
    /// `None` for period 0, which is all that comes before the start.
    pub from: Option<Date>,
    pub to: Date,
    /// Of the period under way, only the share that has gone.
    pub plan: Option<Pennies>,
    pub actual: Pennies,
    pub variance: Option<Pennies>,
}

/// What a sum of actuals belongs to. With [`Basis::Booked`] or [`Basis::Unplanned`] there may be a line's id.
type Owner<'a> = (Basis, Option<&'a str>, Kind);

#[derive(Default)]
struct Actuals {
    total: Pennies,
    /// By period. `None` is after the horizon.
    periods: BTreeMap<Option<usize>, Pennies>,
    /// The period and amount of each posting within the horizon.
    postings: Vec<(usize, Pennies)>,
}

impl Variance {
    /// Without the postings, only the actuals and variances to date can be relied on.
    pub fn of<'a>(plan: &Plan, booked: &Booked, postings: impl IntoIterator<Item = &'a Posting>) -> Self {
        let progress = plan.calendar.and_then(|calendar| Progress::of(calendar, booked));
        let dated = plan.calendar.zip(progress);
        let mut actuals = gather(plan, booked, postings);
        let mut lines = Vec::new();
        for line in plan.lines.iter().filter(|line| line.is_in_option()) {
            let found = actuals.remove(&(Basis::Booked, Some(&line.id), line.kind));
            lines.push(LineVariance::planned(line, found, dated));
        }
        let is_plan_whole = !plan.has_workbook && plan.option.is_some();
        lines.extend(actuals.into_iter().map(|(owner, found)| LineVariance::loose(owner, found, dated, is_plan_whole)));
        lines.sort_by_key(|line| (line.kind != Kind::Cost, line.basis));
        let [costs, benefits] = [Kind::Cost, Kind::Benefit].map(|kind| total(&lines, kind, is_plan_whole));
        Self { progress, lines, costs, benefits }
    }
}

fn gather<'a, 'p>(
    plan: &Plan,
    booked: &'a Booked,
    postings: impl IntoIterator<Item = &'p Posting>,
) -> BTreeMap<Owner<'a>, Actuals> {
    let (mut owners, mut actuals) = (HashMap::<&str, Owner<'a>>::new(), BTreeMap::<Owner<'a>, Actuals>::new());
    let signed = |kind: Kind, net: Pennies| if kind == Kind::Benefit { -net } else { net };
    for account in &booked.accounts {
        let owner = match booked.target(account) {
            Some(Target::Line { id, kind }) if plan.bookable(id).is_some_and(|line| line.kind == *kind) => {
                (Basis::Booked, Some(id.as_str()), *kind)
            }
            Some(Target::Line { id, kind }) => (Basis::Unplanned, Some(id.as_str()), *kind),
            Some(Target::Other { kind }) => (Basis::Unplanned, None, *kind),
            None if account.net > Pennies::ZERO => (Basis::Unmapped, None, Kind::Cost),
            None | Some(Target::SetAside) => continue,
        };
        owners.insert(&account.key, owner);
        actuals.entry(owner).or_default().total += signed(owner.2, account.net);
    }
    let Some(calendar) = plan.calendar else { return actuals };
    let mut known = HashMap::new();
    for Posting { account, date, amount, .. } in postings {
        let owner = *known.entry(account).or_insert_with(|| owners.get(account_key(account).as_str()).copied());
        if let Some(owner) = owner {
            let (found, period) = (actuals.entry(owner).or_default(), calendar.period_of(*date));
            *found.periods.entry(period).or_default() += signed(owner.2, *amount);
            found.postings.extend(period.map(|period| (period, signed(owner.2, *amount))));
        }
    }
    actuals
}

/// Spend that is not yet mapped may belong to the lines that have no account. So while there is any, their plan is
/// in the plan to date, no variance is given, and the estimate takes only the part that is above that plan.
fn total(lines: &[LineVariance], kind: Kind, is_plan_whole: bool) -> Figures {
    let with = |bases: &[Basis], figure: fn(&Figures) -> Option<Pennies>| -> Vec<Option<Pennies>> {
        let chosen = lines.iter().filter(|line| line.kind == kind && bases.contains(&line.basis));
        chosen.map(|line| figure(&line.figures)).collect()
    };
    let sum = |figures: Vec<Option<Pennies>>| figures.into_iter().sum::<Option<Pennies>>();
    let actuals = with(&[Basis::Booked, Basis::Unplanned, Basis::Unmapped], |each| each.actual);
    let actual = Some(actuals).filter(|actuals| !actuals.is_empty()).and_then(sum);
    if !is_plan_whole {
        return Figures { actual, ..Figures::default() };
    }
    let unmapped = sum(with(&[Basis::Unmapped], |each| each.actual)).unwrap_or_default();
    let cash = [Basis::Booked, Basis::Unplanned, Basis::NoAccount];
    let compared = if unmapped > Pennies::ZERO { &cash[..] } else { &cash[..2] };
    let plan_to_date = sum(with(compared, |each| each.plan_to_date)).filter(|_| actual.is_some());
    let room = sum(with(&[Basis::NoAccount], |each| each.plan_to_date.or(each.plan))).unwrap_or_default();
    let beyond = (unmapped - room.max(Pennies::ZERO)).max(Pennies::ZERO);
    Figures {
        plan_to_date,
        actual,
        variance: actual.zip(plan_to_date).filter(|_| unmapped == Pennies::ZERO).map(|(actual, plan)| actual - plan),
        plan: sum(with(&cash, |each| each.plan)),
        estimate_at_completion: sum(with(&cash, |each| each.estimate_at_completion)).map(|sum| sum + beyond),
    }
}

impl Progress {
    /// A posting dated after the horizon may be a slip, so it does not make every period finished.
    fn of(calendar: Calendar, booked: &Booked) -> Option<Self> {
        let end = calendar.last_day(calendar.periods);
        let posted = booked.last_postings.iter().copied().rfind(|day| *day <= end);
        let through = posted.max(booked.complete_to.map(|day| day.min(end)))?;
        let period = calendar.period_of(through)?;
        let days = |to: Date| f64::from((to - calendar.first_day(period)).get_days() + 1);
        let share = if period == 0 { 1.0 } else { days(through) / days(calendar.last_day(period)) };
        Some(Self { through, unit: calendar.period, period, share, is_complete: through == end })
    }

    /// A period's plan, so far as the period has gone.
    fn due(&self, amounts: &[f64], period: usize) -> Pennies {
        (amounts.get(period).copied().unwrap_or(0.0) * if period == self.period { self.share } else { 1.0 }).into()
    }
}

impl LineVariance {
    fn planned(line: &PlanLine, actuals: Option<Actuals>, dated: Option<(Calendar, Progress)>) -> Self {
        let basis = match &actuals {
            Some(_) => Basis::Booked,
            None if line.cash => Basis::NoAccount,
            None => Basis::NotCash,
        };
        let plan = whole(&line.amounts);
        let estimate = actuals.as_ref().map_or(plan, |actuals| estimate(line, actuals, dated.map(|(_, now)| now)));
        let mut made = Self::new((basis, Some(&line.id), line.kind), Some(&line.amounts), actuals, dated);
        (made.label, made.figures.estimate_at_completion) = (line.label.clone(), Some(estimate));
        if line.is_lump() && dated.is_some_and(|(_, now)| !now.is_complete) {
            made.late = (-made.figures.variance.unwrap_or_default()).max(Pennies::ZERO);
        }
        made
    }

    /// Actuals that no line of the plan holds. A linked workbook may well have planned them.
    fn loose(owner: Owner<'_>, actuals: Actuals, dated: Option<(Calendar, Progress)>, is_plan_whole: bool) -> Self {
        let is_unplanned = owner.0 == Basis::Unplanned && is_plan_whole;
        let mut made = Self::new(owner, is_unplanned.then_some(&[]), Some(actuals), dated);
        made.figures.estimate_at_completion = made.figures.actual.filter(|_| is_unplanned);
        made.label = match owner {
            (Basis::Unmapped, ..) => "Not yet mapped".into(),
            (_, Some(id), _) => id.into(),
            (_, None, kind) => format!("Other {kind}s"),
        };
        made
    }

    fn new(
        (basis, id, kind): Owner<'_>,
        amounts: Option<&[f64]>,
        actuals: Option<Actuals>,
        dated: Option<(Calendar, Progress)>,
    ) -> Self {
        let to_date = |(amounts, (_, now)): (&[f64], (Calendar, Progress))| {
            (0..=now.period).map(|period| now.due(amounts, period)).sum::<Pennies>()
        };
        let (plan_to_date, actual) = (amounts.zip(dated).map(to_date), actuals.as_ref().map(|each| each.total));
        let periods = actuals.as_ref().zip(dated).into_iter().flat_map(|(actuals, (calendar, now))| {
            (0..=now.period).map(move |period| {
                let (plan, actual) = (amounts.map(|amounts| now.due(amounts, period)), actuals.of(Some(period)));
                let (from, to) = ((period > 0).then(|| calendar.first_day(period)), calendar.last_day(period));
                PeriodVariance { period, from, to, plan, actual, variance: plan.map(|plan| actual - plan) }
            })
        });
        let variance = actual.zip(plan_to_date).map(|(actual, plan)| actual - plan);
        Self {
            id: id.map(String::from),
            label: String::new(),
            kind,
            basis,
            figures: Figures { plan_to_date, actual, variance, plan: amounts.map(whole), estimate_at_completion: None },
            periods: periods.collect(),
            after_horizon: actuals.as_ref().map_or(Pennies::ZERO, |actuals| actuals.of(None)),
            late: Pennies::ZERO,
        }
    }
}

/// The actual, plus what the plan still holds.
fn estimate(line: &PlanLine, actuals: &Actuals, progress: Option<Progress>) -> Pennies {
    let plan = whole(&line.amounts);
    let Some(now) = progress else { return actuals.total.max(plan) };
    let later = whole(line.amounts.get(now.period + 1..).unwrap_or_default());
    if now.is_complete {
        return actuals.total;
    }
    if line.is_lump() {
        return plan.max(actuals.total + if line.is_once() { Pennies::ZERO } else { later });
    }
    // What is planned for the start is booked after it, so period 0 stays open for as long as period 1 does.
    let open = match now.period {
        0 => 0..=0,
        _ if now.share == 1.0 => return actuals.total + later,
        1 => 0..=1,
        period => period..=period,
    };
    let due = whole(&line.amounts[open.clone()]);
    let paid = open.clone().map(|period| actuals.of(Some(period))).sum::<Pennies>() + actuals.reversed_in(&open);
    // No credit leaves more to come than the period's whole plan, which is negative for a refund.
    actuals.total + (due - paid).clamp(due.min(Pennies::ZERO), due.max(Pennies::ZERO)) + later
}

fn whole(amounts: &[f64]) -> Pennies {
    amounts.iter().map(|amount| Pennies::from(*amount)).sum()
}

impl Actuals {
    /// What these periods take back of earlier periods' postings, amount for amount. It frees none of their own plan.
    fn reversed_in(&self, open: &RangeInclusive<usize>) -> Pennies {
        // For each size: postings less reversals, before these periods and within them.
        let mut standing = HashMap::<i64, [i64; 2]>::new();
        for (period, amount) in self.postings.iter().filter(|(period, _)| period <= open.end()) {
            standing.entry(amount.0.abs()).or_default()[usize::from(open.contains(period))] += amount.0.signum();
        }
        standing.into_iter().map(|(size, [before, within])| Pennies(size * before.min(-within).max(0))).sum()
    }

    fn of(&self, period: Option<usize>) -> Pennies {
        self.periods.get(&period).copied().unwrap_or_default()
    }
}
