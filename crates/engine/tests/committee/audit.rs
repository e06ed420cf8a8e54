//! The audit recipe, played on a small case with one planted flaw.

use crate::{is, play, prompt};
use kriterion_core::case::Case;
use kriterion_core::corrections::Status;
use kriterion_core::load::{Sources, load};
use kriterion_core::vocabulary::Action;
use kriterion_engine::protocol::{Call, Recipe, Setup};
use kriterion_engine::store::{Condition, Deliberation};
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub const SEATS: [&str; 5] = ["cfo", "cto", "ciso", "cro_compliance", "business_executive"];

/// Its NPV is £500,000, and -£250,000 at the share that the logs measure.
pub fn case() -> Case {
    let (case, economics) = (include_str!("helpdesk/case.toml"), include_str!("helpdesk/economics.toml"));
    load(&Sources { case: case.into(), economics: Some(economics.into()), ..Sources::default() }).unwrap().case
}

pub fn setup(condition: Condition) -> Setup {
    Setup { condition, edition: Recipe::Audit.latest(), ..Setup::new(case(), "openai:scripted") }
}

fn correction(formula: &str) -> Value {
    json!([{
        "target": "as-share", "formula": formula, "evidence_refs": ["ev-002"], "quote": "420 could be automated",
        "reason": "The logs measure 10%, where the case assumes 60%.",
    }])
}

/// Seats that propose nothing, uphold nothing, and recommend one action.
pub fn quiet(reply: &mut Value, action: &str) {
    for list in ["corrections", "blockers", "duties", "objections", "rejected", "upheld"] {
        reply.get_mut(list).into_iter().for_each(|field| *field = json!([]));
    }
    reply.get_mut("recommendation").into_iter().for_each(|field| *field = action.into());
}

/// The first seat finds the flaw, and every seat upholds it.
pub fn finds_the_flaw(call: &Call, reply: &mut Value) {
    quiet(reply, if call.id.step == "assess" { "SCALE" } else { "REJECT" });
    match (call.id.step.as_str(), call.id.seat.as_str()) {
        ("assess", "cfo" | "single_agent") => reply["corrections"] = correction("420 / 4,200"),
        ("revise", _) => (reply["upheld"], reply["trigger_refs"]) = (json!(["co:1"]), json!(["co:1"])),
        _ => {}
    }
}

fn record(condition: Condition, script: impl Fn(&Call, &mut Value)) -> Deliberation {
    play(setup(condition), script).1.deliberation
}

#[test]
fn one_seats_correction_is_priced_for_all_and_applied_in_sixteen_calls() {
    let (calls, outcome) = play(setup(Condition::C), finds_the_flaw);
    assert_eq!(calls.len(), 16);
    for call in calls.iter().filter(|call| call.id.phase < 8) {
        let text = prompt(call);
        assert_eq!(text.contains("moves the NPV by -£750k to -£250k"), call.id.phase > 3, "{}", call.id);
        assert!(SEATS.iter().all(|seat| *seat == call.id.seat || !text.contains(&format!("{seat} "))), "{}", call.id);
    }
    let record = outcome.deliberation;
    let (audit, advice) = (record.audit.unwrap(), record.recommendation.unwrap());
    assert_eq!(record.corrected.unwrap().preferred.npv.mid.round(), -250e3);
    assert_eq!(audit.corrections[0].proposal.correction.quotes[0].text, "420 could be automated");
    assert_eq!((advice.action, advice.amount, advice.strongest_dissent), (Action::Reject, Some(0.0), None));
    assert!(advice.narrative.unwrap().contains("-£250k on the evidence"));
    assert_eq!(record.belief_updates.unwrap()[0].change_type.to_string(), "argument_driven");
}

#[test]
fn the_single_agent_gets_all_that_the_committee_does() {
    let steps = |condition| -> BTreeSet<_> {
        let (calls, outcome) = play(setup(condition), finds_the_flaw);
        assert!(outcome.deliberation.corrected.is_some());
        let step = |Call { id, request, .. }: Call| {
            (
                id.step,
                request.system,
                request.segments[..3].concat(),
                request.schema["required"].to_string(),
                request.max_tokens,
            )
        };
        calls.into_iter().map(step).collect()
    };
    assert_eq!(steps(Condition::A), steps(Condition::C));
}

#[test]
fn every_field_is_named_in_its_prompt_and_every_list_and_text_is_bounded() {
    fn check(schema: &Value, prompt: &str) {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            assert!(prompt.contains(&format!("\"{name}\"")), "{name}");
            let field = field.get("items").inspect(|_| assert!(field["maxItems"].is_u64())).unwrap_or(field);
            assert!(field["type"] != "string" || field["enum"].is_array() || field["maxLength"].is_u64(), "{name}");
            check(field, prompt);
        }
    }
    let renewal = Setup { case: crate::example("saas-renewal"), ..setup(Condition::A) };
    for call in [setup(Condition::A), renewal].into_iter().flat_map(|setup| play(setup, |_, _| {}).0) {
        check(&call.request.schema, call.request.segments.last().unwrap());
    }
}

#[test]
fn what_a_seat_reads_does_not_depend_on_the_votes_or_on_how_many_proposed() {
    let seen = |others: &'static str, all_propose: bool| -> Vec<String> {
        let (calls, _) = play(setup(Condition::C), |call, reply| {
            quiet(reply, if call.id.seat == "cfo" { "DEFER" } else { others });
            if call.id.step == "assess" && (all_propose || call.id.seat == "cfo") {
                reply["corrections"] = correction("420 / 4200");
            }
        });
        calls.iter().filter(|call| call.id.seat == "cfo").map(prompt).collect()
    };
    assert_eq!(seen("SCALE", false), seen("REJECT", true));
}

#[test]
fn without_revision_a_majority_must_propose_a_correction() {
    let status = |proposers: usize| {
        let record = record(Condition::B, |call, reply| {
            quiet(reply, "REJECT");
            if SEATS[..proposers].contains(&&*call.id.seat) {
                reply["corrections"] = correction("420 / 4200");
            }
        });
        (record.audit.unwrap().corrections[0].status, record.corrected.is_some())
    };
    assert_eq!([status(2), status(3)], [(Status::Minority, false), (Status::Upheld, true)]);
}

#[test]
fn a_refused_proposal_costs_its_seat_nothing_and_can_be_mended() {
    let (calls, outcome) = play(setup(Condition::C), |call, reply| {
        finds_the_flaw(call, reply);
        if is(call, "cfo", "assess") {
            reply["corrections"] = correction("0.11");
            reply["blockers"] = json!([{"item": "ev-003", "quote": "The flaw is critical", "text": "It must wait."}]);
        } else if is(call, "cto", "challenge") {
            assert!(prompt(call).contains("the figure 0.11 is not in the evidence"));
            reply["corrections"] = correction("420 / 4200");
        }
    });
    let audit = outcome.deliberation.audit.unwrap();
    assert_eq!((calls.len(), audit.refused.len(), audit.bridge.len(), audit.blockers.len()), (16, 2, 1, 0));
}

#[test]
fn scale_releases_the_whole_ask_and_a_named_sum_is_checked() {
    let amount = |action: &'static str, named: u32| {
        let record = record(Condition::B, |_, reply| {
            quiet(reply, action);
            reply.get_mut("amount").into_iter().for_each(|field| *field = named.into());
        });
        let refused = record.positions_initial[0].audit.as_ref().unwrap().amount_refused.is_some();
        (record.recommendation.unwrap().amount.unwrap(), refused)
    };
    assert_eq!([amount("SCALE", 0), amount("SCALE", 375_000)], [(400e3, false); 2]);
    assert_eq!(
        [amount("PILOT", 0), amount("PILOT", 31_000), amount("PILOT", 900_000)],
        [(25e3, false), (25e3, true), (25e3, true)]
    );
    assert_eq!(amount("REDUCE", 375_000), (375e3, false));
}

#[test]
fn a_position_is_refused_for_a_contradiction_or_an_invented_figure_but_not_for_a_correct_sum() {
    let blocker = json!([{"item": "ev-003", "quote": "recurred on retest", "text": "It must be fixed first."}]);
    let reason = |text: &str| json!([{"text": text, "evidence_refs": ["ev-002"]}]);
    for (field, value, fault) in [
        ("conclusion", json!("Turn it down, as it loses money."), Some("contradicts its own conclusion")),
        ("blockers", blocker, Some("holds a blocker")),
        (
            "key_reasons",
            reason("It will save £9.3m, or 77%."),
            Some("£9.3m is neither in the economics nor in the evidence cited; the figure 77%"),
        ),
        ("key_reasons", reason("That leaves 3,780 tickets, or 90%, against £300,000 a year."), None),
    ] {
        let (_, outcome) = play(setup(Condition::B), |call, reply| {
            quiet(reply, "SCALE");
            if is(call, "cfo", "assess") {
                reply[field] = value.clone();
            }
        });
        let cause = outcome.abstentions.first().map(|abstention| &abstention.cause);
        assert_eq!(
            cause.map(|cause| fault.is_some_and(|fault| cause.contains(fault))),
            fault.map(|_| true),
            "{cause:?}"
        );
    }
}

#[test]
fn a_memo_that_misstates_the_result_is_refused() {
    let kept = |memo: &str| {
        let record = record(Condition::A, |call, reply| {
            finds_the_flaw(call, reply);
            reply.get_mut("narrative").into_iter().for_each(|field| *field = memo.into());
        });
        record.recommendation.unwrap().narrative.is_some()
    };
    let right = "Reject it: the logs show 10%, not 60%. The NPV is £500k as submitted, and -£250k on the evidence.";
    assert!(kept(right) && kept(&format!("{right} Release nothing. Fund it only if the share reaches 26.67%.")));
    assert!(kept(&format!("{} Waiting gains nothing. The PILOT is needless.", right.replace("£250k", "£250,000"))));
    for wrong in [
        right.replace("Reject", "Approve"),
        right.replace("-£250k", "£250k"),
        right.replace("-£250k", "-£310k"),
        format!("{right} We recommend funding it."),
        format!("{right} The NPV on the evidence is £500k."),
        format!("{right} {}", "And so on. ".repeat(70)),
    ] {
        assert!(!kept(&wrong), "{wrong}");
    }
}

#[test]
fn conditions_are_merged_and_things_to_watch_stand_apart() {
    let record = record(Condition::B, |call, reply| {
        quiet(reply, if call.id.seat == "ciso" { "DEFER" } else { "SCALE" });
        if call.id.step == "assess" {
            let own =
                |about: &str, text: &str| json!([{"about": about, "text": format!("{text}, says {}.", call.id.seat)}]);
            (reply["conditions"], reply["watch"]) =
                (own("ev-003", "Retest the flaw"), own("ev-001", "Volumes may fall"));
            reply["stop_conditions"] = own("as-share", "Few are automated");
        }
    });
    let advice = record.recommendation.unwrap();
    assert_eq!([advice.conditions.len(), advice.stop_conditions.len(), advice.watch.len()], [1; 3]);
    assert_eq!(advice.strongest_dissent.unwrap().member.unwrap(), "ciso");
}

#[test]
fn late_evidence_arrives_at_the_challenge_and_a_case_without_economics_runs() {
    let late = Setup { case: crate::example("coding-agent-rollout"), ..setup(Condition::A) };
    let (calls, outcome) = play(late, |_, reply| quiet(reply, "PILOT"));
    assert!(calls.iter().all(|call| prompt(call).contains("ev-027") == (call.id.phase > 3)));
    assert_eq!(outcome.deliberation.belief_updates.unwrap()[0].stances[0].item, "ev-027");

    let bare = Setup { case: Case { economics: None, ..case() }, ..setup(Condition::C) };
    assert_eq!(play(bare, |_, reply| quiet(reply, "SCALE")).1.deliberation.recommendation.unwrap().amount, Some(400e3));
}
