//! A case's account, as the paper, the case page, the portfolio and the terminal all show it.

use crate::actuals::{overspend, spent_tile};
use crate::document::{Block, Text, Tile, Tone, text};
use crate::wording::{capital, date, word};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::money::Currency;
use kriterion_engine::life::{Account, State};

/// The money, the value and whatever is wrong. Until someone has released money, only what is damaged or awaited.
pub fn summary(account: &Account) -> Vec<Block> {
    summary_with(account, true)
}

pub(crate) fn summary_with(account: &Account, shows_npv: bool) -> Vec<Block> {
    let mut blocks = faults(account);
    blocks.extend(crate::authority::awaiting(account));
    blocks.extend(
        account.spending.iter().filter(|_| !account.is_funded()).flat_map(|all| overspend(all, account.currency())),
    );
    if !account.is_funded() {
        return blocks;
    }
    blocks.extend(alarms(account));
    let stopped = account.state == State::Stopped;
    let mut tiles = vec![
        Tile {
            label: "Released",
            value: sum(&account.currency, account.released, account.amount_not_set),
            note: text!["Of ", Text::figure(account.currency().short(account.ask)), " asked for."],
        },
        Tile {
            label: "At risk now",
            value: sum(&account.currency, account.at_risk, account.amount_not_set && !stopped),
            note: if stopped { "Still owed after stopping." } else { "If the work stops at its next gate." }.into(),
        },
    ];
    tiles.splice(1..1, account.spending.iter().map(|spending| spent_tile(spending, account.currency())));
    if let Some((npv, basis)) = account.npv.zip(basis(account)).filter(|_| shows_npv) {
        let value = Text::figure(account.currency().short(npv));
        tiles.push(Tile { label: "Latest NPV", value, note: format!("{basis}.").into() });
    }
    let due = account.review_due.map_or("No review is due.".into(), |due| format!("Next review: {}.", date(due)));
    tiles.push(Tile { label: "Status", value: state(account), note: due.into() });
    blocks.push(Block::Tiles(tiles));
    blocks.extend(account.warnings.iter().map(|warning| caution(capital(warning) + ".")));
    vec![Block::region("account", "Where the investment stands", blocks)]
}

/// The headline of a case's files as they are now, saying so where the account has another NPV.
pub fn beside_draft(headline: Vec<Block>, account: &Account, draft: Option<&Appraisal>) -> Vec<Block> {
    let latest = account.npv.map(|npv| account.currency().short(npv));
    let differs = |latest: &String| draft.is_some_and(|all| all.currency().short(all.preferred.npv.mid) != *latest);
    let note = latest.filter(differs).zip(account.npv_basis).map(|(latest, basis)| {
        let text = text![
            "The figures below are those of the case as it is now written. The latest NPV on record is ",
            Text::figure(latest),
            format!(" ({basis})."),
        ];
        Block::notice(Tone::Caution, ("figures", "as-written"), text)
    });
    note.into_iter().chain(without_planned_risk(headline, account)).collect()
}

/// Once money is released or referred, the account says what is at risk. An appraisal only knows the plan.
pub(crate) fn without_planned_risk(headline: Vec<Block>, account: &Account) -> Vec<Block> {
    let is_planned_only = !account.is_funded() && account.awaiting.is_empty();
    if is_planned_only { headline } else { crate::analysis::without_risk(headline) }
}

pub fn state(account: &Account) -> Text {
    match account.faults.is_empty() {
        true if account.overspend().is_some() => text![badge(account.state), " ", Text::badge("Overspent", Tone::Bad)],
        true => badge(account.state),
        false => Text::badge("Record damaged", Tone::Bad),
    }
}

pub(crate) fn badge(state: State) -> Text {
    let tone = match state {
        State::Undecided | State::NotFunded | State::Stopped => Tone::Neutral,
        State::Funded | State::Reviewed => Tone::Good,
        State::AwaitingCountersignature | State::AwaitingContract | State::OnHold | State::TargetMissed => {
            Tone::Caution
        }
        State::KillTripped => Tone::Bad,
    };
    Text::badge(word(state), tone)
}

/// What the NPV rests on, and when: `Reforecast on actuals, 1 June 2027`.
pub(crate) fn basis(account: &Account) -> Option<String> {
    Some(format!("{}, {}", capital(&account.npv_basis?.to_string()), date(account.npv_date?)))
}

/// The part of what is released that rests on the case's own word.
pub(crate) fn marked_as_funded(account: &Account) -> Option<String> {
    let marked = account.currency().short(account.marked_as_funded);
    (account.marked_as_funded > 0.0).then(|| format!("{marked} is marked as funded, with no decision on record"))
}

/// A sum that is only a lower bound if some funding has no amount.
pub(crate) fn sum(currency: &str, amount: f64, is_bound: bool) -> Text {
    match is_bound {
        true if amount == 0.0 => Text::absent("not set"),
        true => Text::figure(format!("at least {}", Currency(currency).short(amount))),
        false => Text::figure(Currency(currency).short(amount)),
    }
}

/// Each trip that stands, any overspend, and each miss.
pub(crate) fn alarms(account: &Account) -> Vec<Block> {
    let trips = account.trips.iter().map(|trip| {
        let detail = format!(" {trip}, on {}. It stands until a person decides on it.", date(trip.date));
        let text = text![Text::strong("A kill criterion has tripped:"), detail];
        Block::notice(Tone::Bad, ("kill-criterion", "tripped"), text)
    });
    let misses = account.misses.iter().map(|miss| {
        let text = text![Text::strong("A target is missed:"), format!(" {miss}, on {}.", date(miss.date))];
        Block::notice(Tone::Caution, ("measure", "missed"), text)
    });
    let spend = account.spending.iter().flat_map(|spending| overspend(spending, account.currency()));
    trips.chain(spend).chain(misses).collect()
}

fn faults(account: &Account) -> Vec<Block> {
    let notice = |fault: &String| {
        let text = text![Text::strong("A record of this case is damaged, so its account may be wrong."), " ", fault];
        Block::notice(Tone::Bad, ("account", "damaged"), text)
    };
    account.faults.iter().map(notice).collect()
}

pub(crate) fn caution(text: String) -> Block {
    Block::notice(Tone::Caution, ("account", "warning"), text)
}
