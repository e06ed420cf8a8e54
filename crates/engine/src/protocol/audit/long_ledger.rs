//! A ledger that does not fit the window is first read in parts. Every item is read by some call, and each reader
//! carries forward what matters. If that is still too much, what was carried is read again in the same way.

use super::{ASSESS_TOKENS, REVISE_TOKENS, STANCE_TOKENS, schema};
use crate::protocol::reading::{Read, id, items};
use crate::protocol::session::{Answer, Pending, Question, Session};
use crate::protocol::{Context, Protocol, Seat, answered};
use kriterion_core::case::Evidence;
use kriterion_core::corrections::{Quote, Reading};
use kriterion_models::estimate_text_tokens as tokens;
use serde_json::{Value, json};

const PHASE: u8 = 2;
/// Tokens are estimated, so this share of the window is left spare.
const SPARE_PERCENT: u64 = 8;
/// The longest that each part of a prompt is taken to be, in tokens.
const ASSESS_QUESTION: u64 = 950;
const REVISE_QUESTION: u64 = 1_050;
const READ_QUESTION: u64 = 200;
/// Kept for the proposals and the points, however long the ledger.
const LEAST_DOCKET: u64 = 1_000;
/// With less room than this for evidence, reading in parts cannot help, and the run is refused for its size.
const LEAST_LEDGER: u64 = 250;
const MOST_CARRIED: usize = 12;
const TOKENS_FOR_EACH_CARRIED: u32 = 100;
/// An item that is longer than this many characters is carried as its quote.
const LONG_CLAIM: usize = 600;

/// The case as the seats see it, before and after any late evidence, with only the items that were carried forward.
pub struct Digest {
    pub first: Context,
    pub latest: Context,
    pub readings: Vec<Reading>,
}

pub enum Ledger {
    Fits,
    Digested(Box<Digest>),
    /// Some part got no valid reply, so nobody can say what the ledger holds.
    Unread,
}

pub fn read(protocol: &Protocol, session: &mut Session<'_>) -> Result<Ledger, Pending> {
    let (setup, first) = (&protocol.setup, &protocol.first);
    let Some(window) = setup.window.map(usable) else { return Ok(Ledger::Fits) };
    let (at_first, at_last) = (without_ledger(first), without_ledger(protocol.latest()));
    let charter = protocol.seats.iter().map(|seat| tokens(&seat.own[0])).max().unwrap_or(0);
    let assess = at_first + charter + ASSESS_QUESTION + u64::from(ASSESS_TOKENS);
    let revise = at_last + charter + LEAST_DOCKET + revision(session);
    let room = window.saturating_sub(if setup.condition.revises() { assess.max(revise) } else { assess });
    if tokens(&first.segments[1]) <= room || room < LEAST_LEDGER {
        return Ok(Ledger::Fits);
    }

    let reply = u64::from(TOKENS_FOR_EACH_CARRIED) * MOST_CARRIED as u64;
    let part_room = window.saturating_sub(at_first + READ_QUESTION + reply);
    let (mut kept, mut readings) = (first.items_in_order(), Vec::new());
    for level in 1.. {
        let parts = split(first, &kept, part_room);
        let readers = protocol.seats.iter().cycle().skip(readings.len()).zip(&parts).enumerate();
        let asked = readers.map(|(index, (seat, part))| {
            let step = format!("read-{level}-{}", index + 1);
            ((seat, part), session.insist(|session| read_part(session, first, seat, &step, part)))
        });
        let carried = answered(asked)?;
        session.end_step();
        if carried.len() < parts.len() {
            return Ok(Ledger::Unread);
        }
        let ids = |items: &[Evidence]| items.iter().map(|item| item.id.clone()).collect();
        readings.extend(carried.iter().map(|((seat, part), carried)| Reading {
            member: seat.id().into(),
            items: ids(part),
            carried: ids(carried),
        }));
        // Each part's first choice comes before any part's second.
        let ranked = (0..MOST_CARRIED).flat_map(|place| carried.iter().filter_map(move |(_, items)| items.get(place)));
        let (ranked, was) = (ranked.cloned().collect::<Vec<_>>(), kept.len());
        let is_last = parts.len() == 1 || ranked.len() == was || size(first, &ranked) <= room;
        kept = ranked;
        if is_last {
            break;
        }
    }
    let shown = chosen(protocol, kept, room);
    let first = first.showing(shown);
    let latest = protocol.revised.as_ref().map_or_else(|| first.clone(), |revised| revised.after(&first));
    Ok(Ledger::Digested(Box::new(Digest { first, latest, readings })))
}

/// The tokens that the window leaves for the proposals and the points. `None` when there is no known limit.
pub fn room_for_docket(protocol: &Protocol, session: &Session<'_>, context: &Context) -> Option<u64> {
    let charter = protocol.seats.iter().map(|seat| tokens(&seat.own[0])).max().unwrap_or(0);
    let rest = without_ledger(context) + tokens(&context.segments[1]) + charter + revision(session);
    protocol.setup.window.map(|window| usable(window).saturating_sub(rest))
}

fn usable(window: u64) -> u64 {
    window - window * SPARE_PERCENT / 100
}

fn without_ledger(context: &Context) -> u64 {
    tokens(&context.system) + tokens(&context.segments[0]) + tokens(&context.segments[2])
}

/// The question and the reply of a revision, which are longer than those of a challenge.
fn revision(session: &Session<'_>) -> u64 {
    REVISE_QUESTION + u64::from(REVISE_TOKENS + STANCE_TOKENS * super::new_items(session.setup).len() as u32)
}

fn size(context: &Context, items: &[Evidence]) -> u64 {
    tokens(&context.ledger(items, false))
}

/// Parts of about equal size, each within the room unless one item alone is over it.
fn split(context: &Context, items: &[Evidence], room: u64) -> Vec<Vec<Evidence>> {
    let sizes: Vec<u64> = items.chunks(1).map(|item| size(context, item)).collect();
    let total: u64 = sizes.iter().sum();
    let even = total.div_ceil(total.div_ceil(room.max(1)).max(1));
    let (mut parts, mut used) = (Vec::<Vec<Evidence>>::new(), 0);
    for (item, size) in items.iter().zip(sizes) {
        match parts.last_mut().filter(|_| used < even && used + size <= room) {
            Some(part) => part.push(item.clone()),
            None => {
                parts.push(vec![item.clone()]);
                used = 0;
            }
        }
        used += size;
    }
    parts
}

fn read_part(
    session: &mut Session<'_>,
    whole: &Context,
    seat: &Seat,
    step: &str,
    part: &[Evidence],
) -> Answer<Vec<Evidence>> {
    let (context, most) = (whole.showing(part.to_vec()), MOST_CARRIED.min(part.len()));
    let question = seat.question(PHASE, step, &context, "read", json!({"most": most}), schema::read(&context, most));
    let question = Question { own: &[], reply_tokens: Some(TOKENS_FOR_EACH_CARRIED * MOST_CARRIED as u32), ..question };
    session.ask(&question, |reply: &Value| -> Read<Vec<Evidence>> {
        reply["carried"].as_array().ok_or("\"carried\" is missing or is not a list")?;
        let mut carried: Vec<Evidence> = Vec::new();
        for each in items(reply, "carried")? {
            let id = id(&each["item"], &context.item_ids())?;
            let Some(mut item) = part.iter().find(|item| item.id == id).cloned() else { continue };
            let quote = Quote::find(&whole.case, &id, each["quote"].as_str().unwrap_or_default());
            let length = item.claim.chars().count() + item.quote.iter().flat_map(|quote| quote.chars()).count();
            if let Some(quote) = quote.ok().filter(|_| length > LONG_CLAIM) {
                (item.claim, item.quote, item.optimistic_wording) = (format!("… {} …", quote.text), None, None);
            }
            if carried.iter().all(|earlier| earlier.id != id) {
                carried.push(item);
            }
        }
        Ok(carried)
    })
}

/// As many as fit of what was carried, then of what is new in a revisit, then of what the assumptions rest on.
fn chosen(protocol: &Protocol, carried: Vec<Evidence>, room: u64) -> Vec<Evidence> {
    let (context, case) = (&protocol.first, &protocol.first.case);
    let revisited = protocol.setup.revisited_items();
    let cited = case.assumptions.iter().flat_map(|assumption| case.evidence_for(assumption));
    let others = revisited.iter().filter_map(|id| case.item(id)).chain(cited).cloned();
    let mut shown: Vec<Evidence> = Vec::new();
    for item in carried.into_iter().chain(others) {
        if shown.iter().all(|earlier| earlier.id != item.id) {
            shown.push(item);
            if size(context, &shown) > room {
                shown.pop();
            }
        }
    }
    // A schema cannot offer an empty choice of ids.
    if shown.is_empty() {
        shown.extend(case.evidence.iter().min_by_key(|item| item.claim.len()).cloned());
    }
    shown.sort_by_cached_key(|item| case.evidence.iter().position(|each| each.id == item.id));
    shown
}
