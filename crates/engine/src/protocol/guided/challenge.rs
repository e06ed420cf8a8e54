//! Phase 5: the case for, the case against, premortems, and the points that code adds.

use super::{Context, Seat, anonymous, reading, schema};
use crate::protocol::session::{Answer, Pending, Session};
use kriterion_core::findings::FindingKind;
use kriterion_core::records::{Challenge, ChallengeKind as Kind, Position};
use serde_json::{Value, json};

const PHASE: u8 = 5;

/// Returns the challenges, and the seats' own reasons and unknowns pooled. `seated` is never empty.
pub fn challenges(
    session: &mut Session<'_>,
    context: &Context,
    seated: &[(&Seat, Position)],
) -> Result<(Vec<Challenge>, Vec<Challenge>), Pending> {
    // Ties go by lot, so that a role says nothing about who wrote what.
    let mut by_favour: Vec<&(&Seat, Position)> = seated.iter().collect();
    by_favour.sort_by_key(|(seat, position)| (position.recommendation, session.draw(seat.id())));
    let mut answers = vec![
        side(session, context, by_favour[0].0, Kind::CaseFor),
        side(session, context, by_favour[by_favour.len() - 1].0, Kind::CaseAgainst),
    ];
    for (seat, position) in seated {
        // Its last reason is on its own topic, so the premortems differ.
        let item = position.refs().pop().unwrap_or_else(|| context.agenda(&seat.charter).remove(0));
        answers.push(argue(session, context, seat, Kind::Premortem, item));
    }
    let mut challenges: Vec<Challenge> =
        answers.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    for finding in &context.findings {
        let kind = match finding.kind {
            FindingKind::Contradiction => Kind::Contradiction,
            FindingKind::UnsupportedAssumption | FindingKind::MissingTopic => Kind::Gap,
            _ => continue,
        };
        challenges.push(point(kind, finding.text.clone(), finding.refs.clone(), None));
    }

    let mut pooled = pool(context, seated);
    // Numbered by lot, because an id in seat order would name its author.
    let mut all: Vec<&mut Challenge> = challenges.iter_mut().chain(&mut pooled).collect();
    all.sort_by_cached_key(|challenge| session.draw(&format!("{}/{}", challenge.kind, challenge.content)));
    for (index, challenge) in all.into_iter().enumerate() {
        challenge.id = format!("ch:{}", index + 1);
    }
    Ok((challenges, pooled))
}

fn side(session: &mut Session<'_>, context: &Context, seat: &Seat, kind: Kind) -> Answer<Challenge> {
    let items = context.item_ids();
    let shape = schema::object([("item", schema::one_of(&items))]);
    let question = seat.question(PHASE, &format!("{kind}-pick"), context, "pick_side", json!({"kind": kind}), shape);
    let item = session.ask(&question, |reply| reading::id(&reply["item"], &items))?;
    argue(session, context, seat, kind, item.unwrap_or_else(|| items[0].clone()))
}

fn argue(session: &mut Session<'_>, context: &Context, seat: &Seat, kind: Kind, item: String) -> Answer<Challenge> {
    let has_sign = kind == Kind::Premortem;
    let opening = match kind {
        Kind::CaseFor => "We should go ahead because ",
        Kind::CaseAgainst => "We should not go ahead because ",
        _ => "It failed because ",
    };
    let sign = has_sign.then(|| ("warning_sign", schema::sentence("Stop if ", 30)));
    let fields = [("text", schema::sentence(opening, 44))].into_iter().chain(sign);
    let data = json!({"kind": kind, "item": context.quote(&item)});
    let question = seat.question(PHASE, &kind.to_string(), context, "argue", data, schema::object(fields));
    session.ask(&question, |reply: &Value| {
        let reason = context.reason(reply, vec![item.clone()])?;
        let warning_sign = has_sign.then(|| context.prose(reply, "warning_sign", &reason.evidence_refs)).transpose()?;
        Ok(Challenge { warning_sign, ..point(kind, reason.text, reason.evidence_refs, Some(seat.id())) })
    })
}

/// Without repeats, which would show how many seats share a view.
fn pool(context: &Context, seated: &[(&Seat, Position)]) -> Vec<Challenge> {
    let mut pooled = Vec::new();
    for (seat, position) in seated {
        let reasons = position.key_reasons.iter().map(|each| (Kind::Reason, &each.text, each.evidence_refs.clone()));
        let unknowns = position.blocking_unknowns.iter().map(|text| (Kind::BlockingUnknown, text, Vec::new()));
        for (kind, text, refs) in reasons.chain(unknowns) {
            pooled.push(point(kind, anonymous::scrub(text, &context.case), refs, Some(seat.id())));
        }
    }
    let mut kept: Vec<Challenge> = Vec::new();
    for point in pooled {
        // Every reader has the ledger, so a point that only repeats its item adds nothing.
        let claims = point.refs.iter().filter_map(|id| context.case.item(id)).map(|item| &item.claim);
        let mut said = claims.chain(kept.iter().map(|earlier| &earlier.content));
        if !said.any(|text| reading::repeats(&point.content, text)) {
            kept.push(point);
        }
    }
    kept
}

fn point(kind: Kind, content: String, refs: Vec<String>, author: Option<&str>) -> Challenge {
    Challenge { id: String::new(), kind, content, refs, warning_sign: None, author: author.map(str::to_owned) }
}
