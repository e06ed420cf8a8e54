//! Actuals against the plan, for the terminal, the workbench and the paper.

use crate::document::{Block, Table, Text, Tile, Tone, text};
use crate::wording::{capital, date, name, time};
use kriterion_core::actuals::{Basis, Figures, LineVariance, Pennies, PeriodVariance, Plan, Spending, Target};
use kriterion_core::money::{Currency, count, number};
use kriterion_core::vocabulary::Kind;
use kriterion_engine::actuals::{AccountLine, PlanBasis, Statement};
use kriterion_engine::life::Account;

const START: &str =
    "What is planned for the start is usually booked just after it, so read period 0 and the first period together.";

/// The finding. `None` unless more is booked than was released.
pub fn overspend(spending: &Spending, currency: Currency<'_>) -> Option<Block> {
    let finding =
        text![Text::strong("Spend is beyond what was released:"), format!(" {}.", spending.overspend(currency)?)];
    Some(Block::notice(Tone::Bad, ("spend", "beyond-release"), finding))
}

pub fn spent_tile(spending: &Spending, currency: Currency<'_>) -> Tile {
    let note = spending.through.map(|day| format!("Booked to {}.", date(day)));
    Tile { label: "Spent", value: Text::figure(currency.short(spending.spent.units())), note: note.into() }
}

/// All that is known, the answer first.
pub fn statement(statement: &Statement) -> Vec<Block> {
    if statement.accounts.is_empty() {
        return vec![Block::paragraph("Nothing is booked: every import has been undone."), history(statement)];
    }
    let mut blocks = Vec::from_iter(overspend(&statement.spending, statement.currency()));
    blocks.extend([Block::Tiles(tiles(statement))].into_iter().chain(cautions(statement)));
    blocks.push(Block::part("By line", by_line(statement)));
    blocks.extend(by_period(statement).map(|table| Block::part("By period", vec![table, Block::note(START)])));
    let accounts = accounts(&statement.accounts, &statement.plan, statement.currency());
    blocks.extend([Block::part("By account", vec![accounts]), history(statement)]);
    blocks
}

/// For a paper, which has the finding on its first page. It has no ids.
pub(crate) fn annex(account: &Account) -> Vec<Block> {
    let statement = &match Statement::of_account(account) {
        Ok(Some(statement)) => statement,
        Ok(None) => return Vec::new(),
        Err(_) => {
            let text = "A record of this case's actuals is damaged, so they cannot be shown.";
            return vec![Block::notice(Tone::Bad, ("actuals", "damaged"), text)];
        }
    };
    let accounts = accounts(&statement.accounts, &statement.plan, statement.currency());
    let extracts = statement.history.iter().filter(|step| step.is_standing_import).count();
    let source = format!("These figures come from {} of the accounts.", count(extracts as f64, "extract"));
    let opening = overspend(&statement.spending, statement.currency()).into_iter().chain(cautions(statement));
    opening.chain(by_line(statement)).chain([accounts, Block::note(source)]).collect()
}

/// Every account, to the penny, with what it is mapped to.
pub fn accounts(accounts: &[AccountLine], plan: &Plan, currency: Currency<'_>) -> Block {
    let row = |name: Text, target: Text, rows: usize, net: Pennies| {
        vec![name, target, Text::figure(number(rows as f64)), Text::figure(net.exact(currency))]
    };
    let rows = accounts.iter().map(|AccountLine { total, target }| {
        let target = match target {
            Some(Target::Line { id, .. }) => {
                plan.bookable(id).map_or_else(|| name(id), |line| line.label.clone()).into()
            }
            Some(Target::Other { kind }) => format!("Other {kind}s").into(),
            Some(Target::SetAside) => "Set aside".into(),
            None if total.net > Pennies::ZERO => {
                text![Text::badge("Not mapped", Tone::Caution), Text::aside("Counted as spend")]
            }
            None => text![Text::badge("Not mapped", Tone::Caution), Text::aside("Not counted")],
        };
        row((&total.name).into(), target, total.rows, total.net)
    });
    let mut table = Table::new("Accounts", &["Account", "Mapped to", ">Rows", ">Debits less credits"], rows);
    let totals = || accounts.iter().map(|account| &account.total);
    let (rows, net) = (totals().map(|each| each.rows).sum(), totals().map(|each| each.net).sum());
    table.totals.push(row("Total".into(), Text::default(), rows, net));
    Block::Table(table)
}

fn tiles(statement: &Statement) -> Vec<Tile> {
    let (spending, costs) = (&statement.spending, &statement.variance.costs);
    let money = |amount: Pennies| statement.currency().short(amount.units());
    let left = |released: Pennies| match spending.beyond_release {
        Some(over) => format!("Exceeded by {}.", money(over)),
        None => format!("{} is left.", money(released - spending.against_release.max(Pennies::ZERO))),
    };
    let mut tiles = vec![spent_tile(spending, statement.currency())];
    tiles.push(Tile {
        label: "Released",
        value: spending.released.map_or(Text::absent("not set"), |released| Text::figure(money(released))),
        note: spending.released.map_or("Some funding has no amount, so no overspend can be found.".into(), left).into(),
    });
    tiles.extend(costs.estimate_at_completion.zip(costs.plan).map(|(estimate, plan)| Tile {
        label: "Costs at completion",
        value: Text::figure(money(estimate)),
        note: format!("An estimate. The plan was {}.", money(plan)).into(),
    }));
    tiles.extend(statement.variance.benefits.actual.map(|booked| Tile {
        label: "Benefits booked",
        value: Text::figure(money(booked)),
        note:
            statement.variance.benefits.plan_to_date.map(|plan| format!("The plan to date is {}.", money(plan))).into(),
    }));
    tiles
}

fn cautions(statement: &Statement) -> Vec<Block> {
    let unmapped = statement.accounts.iter().filter(|account| account.target.is_none()).count();
    let unmapped = (unmapped > 0).then(|| {
        let text = format!(
            "Not yet mapped to a line: {}. Until an account is mapped, a net debit on it counts as spend and a net credit counts as nothing.",
            count(unmapped as f64, "account")
        );
        Block::notice(Tone::Caution, ("actuals", "unmapped"), text)
    });
    let warning = |text: &String| Block::notice(Tone::Caution, ("actuals", "warning"), capital(text) + ".");
    unmapped.into_iter().chain(statement.warnings.iter().map(warning)).collect()
}

fn by_line(statement: &Statement) -> Vec<Block> {
    let (variance, currency) = (&statement.variance, statement.currency());
    let row = |label: Text, kind: Kind, figures: &Figures| {
        let [to_date, actual, plan, estimate] =
            [figures.plan_to_date, figures.actual, figures.plan, figures.estimate_at_completion];
        let shown = |amount| money(amount, currency);
        vec![
            label,
            shown(to_date),
            shown(actual),
            difference(figures.variance, kind, currency),
            shown(plan),
            shown(estimate),
        ]
    };
    let mut blocks = vec![Block::paragraph(which_plan(statement))];
    for (kind, title, total) in
        [(Kind::Cost, "Costs", &variance.costs), (Kind::Benefit, "Benefits", &variance.benefits)]
    {
        let lines: Vec<&LineVariance> = variance.lines.iter().filter(|line| line.kind == kind).collect();
        let rows =
            lines.iter().map(|line| row(text![&line.label, remark(line.basis, &statement.plan)], kind, &line.figures));
        let head = [title, ">Plan to date", ">Actual", ">Variance", ">Whole plan", ">Estimate at completion"];
        let mut table = Table::new(title, &head, rows);
        let has = |basis| lines.iter().any(|line| line.basis == basis);
        let scope = (has(Basis::NoAccount) && !has(Basis::Unmapped) && total.plan_to_date.is_some())
            .then(|| Text::aside("To date, only the lines with actuals"));
        table.totals.push(row(text![format!("Cash {kind}s"), scope], kind, total));
        blocks.extend((!lines.is_empty()).then_some(Block::Table(table)));
    }
    blocks.extend(method(statement).into_iter().map(Block::note));
    blocks
}

fn remark(basis: Basis, plan: &Plan) -> Option<Text> {
    Some(Text::aside(match basis {
        Basis::Booked | Basis::Unmapped => return None,
        Basis::NoAccount => "No account is mapped to it",
        Basis::NotCash => "Not cash, and in no total",
        Basis::Unplanned if plan.has_workbook || plan.option.is_none() => return None,
        Basis::Unplanned => "Not in the plan",
    }))
}

fn which_plan(statement: &Statement) -> String {
    let option = statement.option.as_deref().filter(|id| *id != "proposal");
    let option = option.map(|id| format!(", for “{}”", name(id))).unwrap_or_default();
    let plan = match &statement.plan_basis {
        _ if statement.option.is_none() => return "The case has no costs or benefits to set these against.".into(),
        PlanBasis::Funded { decided, is_corrected, .. } => {
            let corrected = if *is_corrected { ", with the corrections that the committee upheld" } else { "" };
            format!("The plan is the one that was funded on {}{option}{corrected}.", date(decided))
        }
        PlanBasis::Run { .. } => {
            format!("No decision has released money, so the plan is that of the latest run{option}.")
        }
        PlanBasis::Draft => format!("The case has no run, so the plan is the case as it is now written{option}."),
    };
    let progress = match statement.variance.progress {
        _ if statement.plan.has_workbook => {
            "Its linked workbook has no lines that Kriterion can see, so the totals have no plan or estimate.".into()
        }
        None if statement.plan.calendar.is_none() => {
            "The case has no start date, so its periods have no dates and there is no plan to date.".into()
        }
        None => "No posting falls within its periods, so there is no plan to date.".into(),
        Some(now) if now.period == 0 => format!("The books run to {}, which is before it starts.", date(now.through)),
        Some(now) if now.share == 1.0 => {
            format!("The books run to {}, the end of {} {}.", date(now.through), now.unit, now.period)
        }
        Some(now) => format!(
            "The books run to {}, {:.0}% of the way through {} {}, and that share of its plan counts to date.",
            date(now.through),
            (100.0 * now.share).clamp(1.0, 99.0),
            now.unit,
            now.period
        ),
    };
    format!("{plan} {progress}")
}

fn method(statement: &Statement) -> Vec<String> {
    let mut estimate = String::from(match statement.variance.progress {
        Some(_) => {
            "The estimate at completion is the actual, plus what the plan still holds for the period under way and those \
             after it. It does not project an overrun forward. A capital or one-off cost that is under its plan is taken \
             as late, and a line with no account as planned."
        }
        None => "Without dates, a line's estimate at completion is the larger of its plan and its actual.",
    });
    if statement.spending.unmapped > Pennies::ZERO {
        estimate += " Spend that is not yet mapped is taken to be part of those lines' plan to date, and adds only what is above it, so the estimate may be low.";
    }
    let has_estimate = statement.variance.lines.iter().any(|line| line.figures.estimate_at_completion.is_some());
    let outside = statement
        .plan
        .lines
        .iter()
        .filter(|line| line.is_bookable() && line.kind == Kind::Cost && !line.draws_on_release);
    let outside: Vec<&str> = outside.map(|line| line.label.as_str()).collect();
    let release = (!outside.is_empty()).then(|| {
        format!(
            "The ask does not cover these costs, so they do not count against what was released: {}.",
            outside.join("; ")
        )
    });
    has_estimate.then_some(estimate).into_iter().chain(release).collect()
}

fn by_period(statement: &Statement) -> Option<Block> {
    let (now, currency) = (statement.variance.progress?, statement.currency());
    let lines = &statement.variance.lines;
    let mut entries: Vec<(&PeriodVariance, &LineVariance)> =
        lines.iter().flat_map(|line| line.periods.iter().map(move |period| (period, line))).collect();
    entries.retain(|(period, _)| period.actual != Pennies::ZERO || period.plan.unwrap_or_default() != Pennies::ZERO);
    entries.sort_by_key(|(period, _)| period.period);
    let rows = entries.into_iter().map(|(period, line)| {
        let when = match period.from {
            None => text!["The start", Text::aside("Period 0")],
            Some(from) => {
                let (part, to) = if period.to > now.through { (", so far", now.through) } else { ("", period.to) };
                let days = format!("{} to {}", from.strftime("%-d %b %Y"), to.strftime("%-d %b %Y"));
                text![capital(&format!("{} {}{part}", now.unit, period.period)), Text::aside(days)]
            }
        };
        let [plan, actual] = [period.plan, Some(period.actual)].map(|amount| money(amount, currency));
        vec![when, text![&line.label], plan, actual, difference(period.variance, line.kind, currency)]
    });
    let late = lines.iter().filter(|line| line.after_horizon != Pennies::ZERO).map(|line| {
        let [none, actual] = [None, Some(line.after_horizon)].map(|amount| money(amount, currency));
        vec!["After the plan ends".into(), text![&line.label], none.clone(), actual, none]
    });
    let rows: Vec<_> = rows.chain(late).collect();
    (!rows.is_empty()).then(|| Block::table("By period", &["Period", "Line", ">Plan", ">Actual", ">Variance"], rows))
}

fn history(statement: &Statement) -> Block {
    let rows = statement.history.iter().map(|step| {
        let when = text![time(step.time), step.by.as_ref().map(|name| Text::aside(format!("Signed for {name}")))];
        vec![step.number.to_string().into(), capital(&step.what).into(), when]
    });
    Block::part("Imports and mappings", vec![Block::table("Imports and mappings", &["Step", "What", "When"], rows)])
}

fn money(amount: Option<Pennies>, currency: Currency<'_>) -> Text {
    Text::figure(amount.map_or("–".into(), |amount| currency.full(amount.units())))
}

/// In words, since a plus is bad for a cost and good for a benefit.
fn difference(variance: Option<Pennies>, kind: Kind, currency: Currency<'_>) -> Text {
    let Some(variance) = variance.filter(|amount| *amount != Pennies::ZERO) else { return money(variance, currency) };
    let word = match (kind, variance > Pennies::ZERO) {
        (Kind::Cost, true) => "over",
        (Kind::Cost, false) => "under",
        (Kind::Benefit, true) => "ahead",
        (Kind::Benefit, false) => "short",
    };
    Text::figure(format!("{} {word}", currency.full(variance.units().abs())))
}
