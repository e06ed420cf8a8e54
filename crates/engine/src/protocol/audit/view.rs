//! What the seats are shown: the workings of the economics, and the priced proposals. No finding or verdict is shown,
//! and no author, count or vote.

use crate::protocol::Context;
use crate::protocol::session::Session;
use kriterion_core::appraisal::{LineResult, OptionAppraisal};
use kriterion_core::case::{Assumption, Definition, Line, Term};
use kriterion_core::chair::left_of_ask;
use kriterion_core::corrections::{Audit, Constraint, Objection, Priced, ProposalKind, Reviewed};
use kriterion_core::money::Currency;
use kriterion_core::records::{Challenge, distinct};
use kriterion_core::vocabulary::spoken;
use kriterion_models::estimate_text_tokens;
use serde_json::{Value, json};

/// Past this many, a series is cut short.
const MOST_ENTRIES: usize = 13;

pub enum Round {
    /// Refused proposals are shown, so that a seat can mend one.
    Challenge,
    /// Only condition C-tally has a tally.
    Revise { tally: Vec<String> },
}

pub fn economics(context: &Context, since: &[String]) -> String {
    let (case, currency, appraisal) = (&context.case, context.case.currency(), context.appraisal.as_ref());
    let economics = case.economics.as_ref().filter(|_| appraisal.is_some());
    let assumption = |each: &Assumption| {
        let unit = each.unit.as_deref();
        let bar = appraisal.and_then(|all| all.preferred.tornado.iter().find(|bar| bar.assumption == each.id));
        json!({
            "id": each.id, "name": each.name(), "number": each.value.to_string(), "title": each.title(),
            "value": currency.quantity(each.value, unit), "range": currency.range(each.range, unit),
            "evidence": case.evidence_for(each).into_iter().map(|item| &item.id).collect::<Vec<_>>(),
            "switching": bar.and_then(|bar| bar.switching_value).map(|value| currency.threshold(value, unit)),
        })
    };
    let name = |(name, definition): (&String, &Definition)| match definition {
        Definition::Single(single) => format!("{name} = {}", term(single)),
        Definition::Series(terms) => format!("{name} = {}", series(terms)),
    };
    let names = economics.into_iter().flat_map(|economics| &economics.names).map(name);
    let lines = economics
        .into_iter()
        .flat_map(|economics| &economics.lines)
        .filter_map(|each| Some(line(each, appraisal?.lines.iter().find(|result| result.id == each.id)?, currency)));
    let options =
        appraisal.into_iter().flat_map(|all| all.options.iter().map(|each| option(each, &all.preferred, currency)));
    let data = json!({
        "convention": appraisal.map(|all| &all.convention),
        "workbook": case.link().is_some(),
        "period": economics.map(|economics| economics.period),
        "assumptions": case.assumptions.iter().map(assumption).collect::<Value>(),
        "names": names.chain(economics.map(|_| format!("ask = {}", case.brief.ask.amount))).collect::<Value>(),
        "lines": lines.collect::<Value>(),
        "options": options.collect::<Value>(),
        "sunk": appraisal.and_then(|all| all.sunk.as_ref()).map(|sunk| currency.short(sunk.spent)),
        "left": currency.full(left_of_ask(case, appraisal.map_or(&[], |all| all.ladder(None)))),
        "since": since,
    });
    context.render("economics", data)
}

fn term(term: &Term) -> String {
    match term {
        Term::Number(value) => value.to_string(),
        Term::Formula(text) => text.clone(),
    }
}

fn series(terms: &[Term]) -> String {
    let shown = terms.iter().take(MOST_ENTRIES).map(term).chain((terms.len() > MOST_ENTRIES).then(|| "…".into()));
    format!("[{}] from period 0", shown.collect::<Vec<_>>().join(", "))
}

fn line(line: &Line, result: &LineResult, currency: Currency<'_>) -> Value {
    let values = line.values.as_deref().map(series);
    json!({
        "id": line.id, "kind": line.kind, "label": line.label, "cash": line.cash, "options": line.options,
        "formula": line.formula.as_ref().map(term).or(values.clone()),
        "profile": values.filter(|_| line.formula.is_some()),
        "amounts": currency.by_period(&result.amounts, "period"),
        "present": currency.short(result.present_value),
    })
}

fn option(option: &OptionAppraisal, preferred: &OptionAppraisal, currency: Currency<'_>) -> Value {
    let money = |amount| currency.short(amount);
    let ladder = option.ladder.iter().map(|rung| {
        json!({
            "id": rung.id, "action": rung.action, "funded": rung.funded, "resolves": rung.resolves,
            "duration": rung.duration, "amount": currency.full(rung.amount), "at_risk": currency.full(rung.at_risk),
        })
    });
    json!({
        "id": option.id,
        "preferred": option.id == preferred.id,
        "mid": money(option.npv.mid),
        "low": money(option.npv.low),
        "high": money(option.npv.high),
        "cash": option.npv_cash.map(money).filter(|cash| *cash != money(option.npv.mid)),
        "avoided": option.avoided_loss.map(|loss| format!("{} to {}", money(loss.low), money(loss.high))),
        "ladder": ladder.collect::<Value>(),
    })
}

/// The proposals and the points. To fit in `room` tokens it leaves out, in this order, the refused proposals, the
/// points, the later objections to each proposal, and then the last proposals, which move the NPV least.
pub fn docket(
    session: &Session<'_>,
    context: &Context,
    audit: &Audit,
    points: &[Challenge],
    round: &Round,
    room: Option<u64>,
) -> String {
    let mut data = whole_docket(session, context, audit, points, round);
    loop {
        let text = context.render("docket", data.clone());
        if room.is_none_or(|room| estimate_text_tokens(&text) <= room) || !shorten(&mut data) {
            return text;
        }
    }
}

/// False when there is nothing more to leave out.
fn shorten(docket: &mut Value) -> bool {
    fn pop(list: &mut Value, keep: usize) -> bool {
        list.as_array_mut().filter(|list| list.len() > keep).and_then(Vec::pop).is_some()
    }
    fn pop_objection(docket: &mut Value, keep: usize) -> bool {
        let mut from = |list: &str| {
            docket[list].as_array_mut().into_iter().flatten().any(|each| pop(&mut each["objections"], keep))
        };
        from("corrections") || from("constraints")
    }
    pop(&mut docket["refused"], 0)
        || pop(&mut docket["points"], 0)
        || pop_objection(docket, 1)
        || pop_objection(docket, 0)
        || pop(&mut docket["corrections"], 3)
        || pop(&mut docket["constraints"], 3)
}

fn whole_docket(session: &Session<'_>, context: &Context, audit: &Audit, points: &[Challenge], round: &Round) -> Value {
    // By lot, because seat order would name the authors.
    let by_lot = |texts: Vec<String>| {
        let mut texts = distinct(texts);
        texts.sort_by_cached_key(|text| session.draw(text));
        texts
    };
    let with_objections = |mut shown: Value, objections: &[Objection]| {
        shown["objections"] =
            by_lot(objections.iter().map(|each| citing(&each.text, &each.evidence_refs)).collect()).into();
        shown
    };
    let corrections = audit.corrections.iter().map(|each| with_objections(correction(context, each), &each.objections));
    let constraints = constraints(audit).map(|(each, shown)| with_objections(shown, &each.objections));
    let (refused, tally) = match round {
        Round::Challenge => (&audit.refused[..], Vec::new()),
        Round::Revise { tally } => (&[][..], tally.clone()),
    };
    let refused = refused.iter().map(|each| {
        format!(
            "the {} {}, because {}.",
            each.kind,
            citing(&format!("\"{}\"", each.proposal), &each.evidence_refs),
            each.why
        )
    });
    let point = |point: &Challenge| json!({"id": point.id, "kind": spoken(&point.kind.to_string()), "content": point.content, "refs": point.refs});
    json!({
        "corrections": corrections.collect::<Value>(),
        "constraints": constraints.collect::<Value>(),
        "refused": by_lot(refused.collect()),
        "points": points.iter().map(point).collect::<Value>(),
        "tally": tally,
    })
}

pub fn correction(context: &Context, Reviewed { id, proposal, .. }: &Reviewed<Priced>) -> Value {
    let (currency, correction) = (context.case.currency(), &proposal.correction);
    json!({
        "id": id, "target": correction.target, "formula": correction.formula, "reason": correction.reason,
        "event": correction.event.as_deref().map(|event| event.trim_end_matches('.')), "refs": correction.evidence_refs,
        "label": proposal.label, "before": proposal.before, "after": proposal.after, "rivals": proposal.rivals,
        "other_options": proposal.other_options.iter().map(|(id, npv)| (id, currency.short(*npv))).collect::<Vec<_>>(),
        "npv": currency.short(proposal.npv), "change": currency.short(proposal.change),
    })
}

/// Each blocker and duty, with what is shown of it.
pub fn constraints(audit: &Audit) -> impl Iterator<Item = (&Reviewed<Constraint>, Value)> {
    let kinds = [(ProposalKind::Blocker, &audit.blockers), (ProposalKind::Duty, &audit.duties)];
    kinds.into_iter().flat_map(|(kind, list)| {
        list.iter().map(move |each| {
            let Constraint { text, quote } = &each.proposal;
            (each, json!({"id": each.id, "kind": kind, "text": text, "item": quote.item, "quote": quote.text}))
        })
    })
}

pub fn citing(text: &str, refs: &[String]) -> String {
    if refs.is_empty() { text.into() } else { format!("{text} ({})", refs.join(", ")) }
}
