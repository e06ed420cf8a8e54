//! Who signed each act and on what authority, what awaits a countersignature, and the list of people.

use crate::document::{Block, Text, Tone, text};
use crate::wording::{capital, clip, date, lower, name, time, word};
use kriterion_core::money::Currency;
use kriterion_engine::life::{Account, Awaiting, Dated, Decision, Fallen};
use kriterion_engine::workspace::{Authority, Role, Roster};
use kriterion_people::key_fingerprint;
use std::collections::BTreeSet;

/// A short notice for each decision that awaits a countersignature.
pub fn awaiting(account: &Account) -> Vec<Block> {
    account.awaiting.iter().map(|awaiting| awaiting_notice(awaiting, false)).collect()
}

pub(crate) fn awaiting_notice(awaiting: &Awaiting, is_on_another_paper: bool) -> Block {
    let (terms, owner) = (terms(&awaiting.decision), clip(&awaiting.decision.owner, 60));
    let rest = match awaiting.correction_reason {
        None => format!(" {terms}, by {owner}. This money is not released."),
        Some(_) => format!(" a correction to {terms}, by {owner}. Until then the earlier decision stands."),
    };
    let place = if is_on_another_paper { ", on another paper" } else { "" };
    let text = text![Text::strong(format!("Awaits a countersignature{place}:")), rest];
    Block::notice(Tone::Caution, ("countersignature", "awaited"), text)
}

/// What became of a referral, for a reader who knows that it was made.
pub(crate) fn fallen(Fallen { decision, refused }: Fallen<'_>) -> Block {
    let (how, ending) = match refused {
        Some((made, time)) => {
            let (who, day) = (clip(&made.owner, 60), date(time.strftime("%F")));
            (made.verb(), format!("by {who} on {day}: {}", made.reason))
        }
        None => ("lapsed", "because the case changed before it was countersigned.".into()),
    };
    let heading = format!("{}, with nothing released: {}.", capital(how), terms(decision));
    let was = if refused.is_some() { "was " } else { "" };
    let rest = format!(" {} referred it, and it {was}{how} {ending}", clip(&decision.owner, 60));
    Block::notice(Tone::Caution, ("countersignature", how), text![Text::strong(heading), rest])
}

/// All that a countersignature would agree to. How it stands to the advice gives that away, so it can be left out.
pub fn referral(awaiting: &Awaiting, with_advice: bool) -> Block {
    let decision = &awaiting.decision;
    let money = |amount: Option<f64>| amount.map(|amount| Text::figure(Currency(&decision.currency).full(amount)));
    let lines = |lines: Vec<String>| (!lines.is_empty()).then(|| lines.join("; ").into());
    let facts = Block::facts([
        ("Decision", Some(word(decision.action).into())),
        ("Option", decision.option.as_deref().map(|id| name(id).into())),
        ("Stage", decision.stage.as_deref().map(|id| name(id).into())),
        ("Money to release", money(decision.amount)),
        ("The case's total would be", Some(money(awaiting.total).unwrap_or(Text::absent("not known")))),
        ("Decided by", Some(format!("{}, {}", decision.owner, time(awaiting.time)).into())),
        ("On the advice", decision.disposition.filter(|_| with_advice).map(|disposition| word(disposition).into())),
        ("Reasons", Some((&decision.rationale).into())),
        ("Advice set aside", lines(decision.overrides.clone()).filter(|_| with_advice)),
        ("To be known before more is released", lines(decision.own_gate())),
        ("Why it corrects the earlier decision", awaiting.correction_reason.as_ref().map(Into::into)),
        ("Why it is released even so", decision.exception.as_ref().map(|exception| (&exception.reason).into())),
        (
            "Why it goes ahead despite objections",
            decision.despite.as_ref().and_then(|it| it.reason.as_ref()).map(Into::into),
        ),
    ]);
    Block::part("The decision that awaits a countersignature", vec![facts])
}

/// A few words on how a decision is signed.
pub fn signing(decision: &Dated<Decision>) -> Text {
    match (&decision.by, decision.countersigned_by.as_ref().zip(decision.countersigned_at)) {
        (Some(_), Some((second, at))) => {
            format!("Signed, and countersigned by {} on {}.", clip(&second.name, 60), date(at.strftime("%F"))).into()
        }
        (Some(_), None) => "Signed.".into(),
        (None, _) => "Unsigned.".into(),
    }
}

/// Who signed each act on the case, and the authority that they had then. Empty while there are no acts.
pub fn signatures(account: &Account) -> Vec<Block> {
    let acts = &account.history.acts;
    if acts.iter().all(|act| act.by.is_none()) {
        let note = "These acts are unsigned. Each name is only what was typed, and no one's authority was checked.";
        return Vec::from_iter(acts.first().map(|_| Block::notice(Tone::Neutral, ("signatures", "unsigned"), note)));
    }
    let rows = acts.iter().map(|act| {
        let [who, authority] = act.by.as_ref().map_or([Text::absent("unsigned"), Text::not_recorded()], |by| {
            let how = if by.signed_in.is_some() { "Signed in; the workspace's key" } else { "Their own key" };
            [text![&by.name, Text::aside(how)], authority(by).into()]
        });
        vec![word(act.name()).into(), time(act.time).into(), who, authority]
    });
    let title = "Signatures and authority";
    let note = "Each signature fits its act. Whether each key is really its holder's is for an auditor to check.";
    let damaged = "A record of this case is damaged, so these signatures may not hold.";
    let blocks = vec![
        Block::table(title, &["Act", "When", "Signed by", "Authority at the time"], rows),
        match account.faults.is_empty() {
            true => Block::notice(Tone::Neutral, ("signatures", "signed"), note),
            false => Block::notice(Tone::Bad, ("signatures", "damaged"), damaged),
        },
    ];
    vec![Block::part(title, blocks)]
}

/// The fingerprint of each key that signed an act on the case.
pub fn keys(account: &Account) -> Vec<Block> {
    let holder = |by: &Authority| if by.signed_in.is_some() { "The workspace".into() } else { by.name.clone() };
    let signers = account.history.acts.iter().filter_map(|act| act.by.as_ref());
    let keys: BTreeSet<(String, &String)> = signers.map(|by| (holder(by), &by.key)).collect();
    let keys = keys.into_iter().map(|(holder, key)| text![format!("{holder}: "), Text::code(key_fingerprint(key))]);
    Vec::from_iter(Block::listed("Keys that signed", keys))
}

/// Who is listed, what has been edited by hand, and each signed change.
pub fn roster(roster: &Roster) -> Vec<Block> {
    let list = &roster.in_force;
    let rows = list.people.iter().map(|person| {
        let limit = person.has(Role::Approver).then(|| Text::figure(list.limit_in_words(person)));
        let ways = [person.key.as_ref().map(|_| "A key".into()), person.email.as_ref().map(Text::from)];
        let ways = Text::join(ways.into_iter().flatten(), ", ").or(Text::absent("no key or email"));
        vec![text![&person.id], text![&person.name], Role::all_of(&person.roles).into(), limit.into(), ways]
    });
    let mut blocks = vec![Block::table("People", &["Id", "Name", "Roles", ">Limit", "Known by"], rows)];
    if list.currency.is_none() && list.people.iter().any(|person| person.limit.is_some()) {
        blocks.push(Block::note("The list names no currency, so a limit is read in each case's own."));
    }
    if list.with_role(Role::Admin).next().is_none() {
        let text = "No one is an admin. Once the list is signed, it can be changed only to name one.";
        blocks.push(Block::notice(Tone::Caution, ("people", "no-admin"), text));
    }
    if !roster.unsigned_edits.is_empty() {
        let text = "people.toml was edited by hand. What the edits take away is gone already, and what they give \
                    waits until an admin signs them.";
        let edits = Block::List(roster.unsigned_edits.iter().map(Text::from).collect());
        blocks.push(Block::part(
            "Edits that are not signed",
            vec![Block::notice(Tone::Caution, ("people", "edited"), text), edits],
        ));
    }
    let changes = roster.history.iter().enumerate().map(|(place, entry)| {
        let what = match place {
            0 => "The first list, as it was written by hand.".into(),
            _ => entry.changes.join(" "),
        };
        vec![time(entry.time).into(), text![&entry.by.name], text![what, entry.reason.as_ref().map(Text::aside)]]
    });
    blocks.push(match roster.history.is_empty() {
        true => Block::note("The first act will put this list on record. After that, a change needs an admin."),
        false => {
            Block::part("Signed changes", vec![Block::table("Signed changes", &["When", "Signed by", "What"], changes)])
        }
    });
    blocks
}

/// Such as `pilot, £420,000`.
pub(crate) fn terms(decision: &Decision) -> String {
    let amount = decision.amount.map_or("amount not set".into(), |amount| Currency(&decision.currency).full(amount));
    format!("{}, {amount}", lower(decision.action))
}

fn authority(by: &Authority) -> String {
    let limit = match by.limit {
        _ if !by.has_any(&[Role::Approver]) => String::new(),
        Some(_) => format!("; limit {}", by.limit_in_words()),
        None => "; no limit".into(),
    };
    capital(&Role::all_of(&by.roles)) + &limit
}
