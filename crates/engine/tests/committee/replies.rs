use crate::{is, play, prompt, setup};
use kriterion_core::records::{ChangeType, DriftFlag, Position};
use kriterion_engine::store::Condition;
use kriterion_models::FailureClass;
use serde_json::json;

#[test]
fn an_invalid_reply_is_retried_once_with_its_fault_and_then_the_seat_abstains() {
    let (calls, outcome) = play(setup(Condition::C), |call, reply| {
        crate::audit::quiet(reply, "PILOT");
        if is(call, "cfo", "position") || is(call, "cto", "position") && call.id.attempt == 1 {
            reply["key_reasons"][0]["text"] = "This will save £9.3m a year.".into();
        }
        if is(call, "ciso", "revise") {
            reply["key_reasons"][0]["evidence_refs"] = json!(["ev-999"]);
        }
    });
    let retry = calls.iter().find(|call| is(call, "cto", "position") && call.id.attempt == 2).unwrap();
    assert!(prompt(retry).contains("the figure £9.3m is neither"));
    let abstained: Vec<_> = outcome.abstentions.iter().map(|each| (&*each.member, each.phase, &*each.status)).collect();
    assert_eq!(abstained, [("cfo", 3, "abstained_error"), ("ciso", 7, "abstained_error")]);
    let record = outcome.deliberation;
    assert_eq!((record.positions_initial.len(), record.final_positions().len()), (4, 3));
    assert!(record.recommendation.is_some() && !json!(record.positions_initial).to_string().contains("9.3m"));
}

#[test]
fn without_a_majority_there_is_no_recommendation() {
    for step in ["position", "revise"] {
        let (_, outcome) = play(setup(Condition::C), |call, reply| {
            if ["cfo", "cto", "ciso"].iter().any(|seat| is(call, seat, step)) {
                reply["recommendation"] = "APPROVE".into();
            }
        });
        assert_eq!((outcome.abstentions.len(), outcome.deliberation.recommendation), (3, None));
    }
}

#[test]
fn slips_of_form_are_forgiven_and_recorded() {
    let (_, outcome) = play(setup(Condition::A), |call, reply| match call.id.step.as_str() {
        "pick" => *reply = json!({"first": "EV-004", "second": "ev-004", "deciding": "ev-004"}),
        "position" => {
            kriterion_engine::scripted::change(reply, |reply| reply["recommendation"] = "fund experiment".into());
            reply["blocking_unknowns"] = json!(["None."]);
            *reply = format!("<think>Hmm.</think>```json\n{reply}\n```").into();
        }
        _ => {}
    });
    let record = outcome.deliberation;
    let position = &record.positions_initial[0];
    assert_eq!((position.recommendation.to_string(), position.blocking_unknowns.len()), ("FUND_EXPERIMENT".into(), 0));
    let comments = record.replies.iter().filter(|audit| audit.call.step.starts_with("comment"));
    let examined: Vec<&str> = comments.map(|audit| audit.reasons[0].evidence_refs[0].as_str()).collect();
    assert_eq!(examined, ["ev-004", "ev-001", "ev-002"]);
    let audit = record.replies.iter().find(|audit| audit.call.step == "position").unwrap();
    assert_eq!((audit.class, &audit.rejected), (Some(FailureClass::ThinkingLeakage), &None));
    assert!(audit.rules.contains(&"code_fence".into()) && audit.share_removed > 0.0);
}

#[test]
fn a_narrative_that_quotes_the_stale_npv_is_dropped_and_changes_nothing() {
    let advice = |text: &str| {
        let script = |call: &_, reply: &mut serde_json::Value| {
            if is(call, "chair", "narrative") {
                *reply = json!({"narrative": text, "action": "SCALE"});
            }
        };
        play(setup(Condition::C), script).1.deliberation.recommendation.unwrap()
    };
    let (stale, mut current) = (advice("The NPV is £5.09m."), advice("The NPV is -£242k, down from £5.09m."));
    assert!(current.narrative.take().is_some());
    assert_eq!(stale, current);
}

#[test]
fn code_names_the_cause_of_each_change_and_flags_drift() {
    let (_, outcome) = play(setup(Condition::C), |call, reply| {
        let (action, confidence, triggers, reason) = match (call.id.step.as_str(), call.id.seat.as_str()) {
            ("position", _) => ("SCALE", "LOW", json!([]), ""),
            ("revise", "cfo") => ("PILOT", "LOW", json!(["ev-027"]), "The study halves the benefit."),
            ("revise", "cto") => ("SCALE", "HIGH", json!(["ch:1"]), "That point settles my doubt."),
            ("revise", "ciso") => ("DEFER", "LOW", json!([]), "It seems wiser on the whole to wait."),
            ("revise", "cro_compliance") => ("DEFER", "LOW", json!(["ev-001"]), "Usage alone proves very little."),
            ("revise", _) => ("SCALE", "LOW", json!(["ev-027"]), "It seems wiser on the whole to go."),
            _ => return,
        };
        (reply["recommendation"], reply["confidence_band"]) = (action.into(), confidence.into());
        (reply["trigger_refs"], reply["stated_reason"]) = (triggers, reason.into());
    });
    let updates = outcome.deliberation.belief_updates.unwrap();
    assert!(updates.iter().all(|update| update.stances[0].item == "ev-027"));
    assert_eq!(
        updates.into_iter().map(|update| (update.change_type, update.drift_flags)).collect::<Vec<_>>(),
        [
            (ChangeType::EvidenceDriven, vec![]),
            (ChangeType::ArgumentDriven, vec![DriftFlag::ConfidenceJump]),
            (ChangeType::Unexplained, vec![DriftFlag::Unexplained, DriftFlag::Echo]),
            (ChangeType::Unexplained, vec![DriftFlag::Retrofit]),
            (ChangeType::NoChange, vec![DriftFlag::Echo]),
        ]
    );
}

#[test]
fn a_restated_note_keeps_its_own_item_and_another_seats_words_are_not_a_reason() {
    const NOTE: &str = "Hostile files could make the agent leak our code.";
    let (_, outcome) = play(setup(Condition::C), |call, reply| match (call.id.seat.as_str(), call.id.step.as_str()) {
        ("ciso", "pick") => *reply = json!({"first": "ev-013", "second": "ev-014", "deciding": "ev-012"}),
        ("ciso", "comment-2") => reply["text"] = NOTE.into(),
        ("ciso", "position") => reply["key_reasons"] = json!([{"text": NOTE, "evidence_refs": ["ev-012"]}]),
        ("cfo", "revise") => reply["key_reasons"] = json!([{"text": NOTE, "evidence_refs": ["ev-027"]}]),
        _ => {}
    });
    let record = outcome.deliberation;
    assert_eq!(record.positions_initial[2].refs(), ["ev-013", "ev-012", "ev-014"]);
    let cfo = &record.final_positions()[0].key_reasons;
    assert!(!cfo.is_empty() && cfo.iter().all(|reason| reason.text != NOTE));
    let edits = |position: &Position| position.edits.iter().map(|edit| edit.meaning()).collect::<String>();
    assert!(edits(&record.positions_initial[2]).starts_with("Reason 1 restates a note"));
    assert!(["carried over", "left out"].iter().all(|words| edits(&record.final_positions()[0]).contains(words)));
}
