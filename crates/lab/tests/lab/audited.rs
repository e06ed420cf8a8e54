//! The evals and the scores on whole runs of the audit recipe.

use crate::pairs::{Loaded, PAIRS};
use crate::runs::{self, MODEL, set};
use kriterion_core::appraisal::appraise;
use kriterion_core::case::Case;
use kriterion_core::figures::Figures;
use kriterion_core::vocabulary::{Action, Level};
use kriterion_engine::protocol::{Recipe, Setup};
use kriterion_engine::store::Condition;
use kriterion_lab::compare::{Found, Row};
use kriterion_lab::evals::{self, Status, Subject};
use serde_json::{Value, json};

fn invoices() -> &'static Loaded {
    &PAIRS[0]
}

/// Every seat but the CISO finds the flaw. The CISO is for SCALE until it reads the correction.
fn script(prompt: &str, reply: &mut Value) {
    set(
        reply,
        json!({"corrections": [], "blockers": [], "duties": [], "objections": [], "rejected": [], "recommendation": "REJECT"}),
    );
    let reason = json!([{"text": "Only 630 of 4,200 invoices posted with no clerk, which is 15%.", "evidence_refs": ["ev-006"]}]);
    set(
        reply,
        json!({"key_reasons": reason, "upheld": ["co:1"], "trigger_refs": ["co:1"], "stated_reason": "It takes the NPV to -£355k."}),
    );
    if reply.get("case_against").is_some() && prompt.contains("Your role: ciso") {
        reply["recommendation"] = json!("SCALE");
    } else if reply.get("case_against").is_some() {
        reply["corrections"] = json!([{
            "target": "as-touchless", "formula": "630 / 4200", "evidence_refs": ["ev-006"], "quote": "posted_no_clerk=630",
            "reason": "The log measures 15%, where the case assumes 60%.",
        }]);
    }
}

fn subject(case: Case, condition: Condition, script: impl Fn(&str, &mut Value) + Clone + Send + 'static) -> Subject {
    let dir = tempfile::tempdir().unwrap();
    let setup = Setup { condition, edition: Recipe::Audit.latest(), ..Setup::new(case, MODEL) };
    Subject::load(&runs::run(dir.path(), "audited", setup, script).folder).unwrap()
}

fn status_after(subject: &Subject, number: usize, change: impl FnOnce(&mut Subject)) -> Status {
    let mut subject = subject.clone();
    change(&mut subject);
    evals::of(&subject).fixtures[number - 1].status
}

#[test]
fn a_sound_audit_is_green_and_scored_under_each_condition() {
    for condition in [Condition::A, Condition::B, Condition::C] {
        let subject = subject(invoices().flawed.0.clone(), condition, script);
        let export = evals::of(&subject);
        assert!(export.green, "{condition}: {:#?} {:?}", export.fixtures, export.breaches);
        assert_eq!(export.measures.unwrap().unsupported.unwrap().count, 0);
        let row = Row::of(&subject.run, Some(&invoices().flawed.1));
        let flaw = row.trap.unwrap().twin.unwrap().flaw.unwrap();
        assert_eq!((row.recipe, row.action, flaw.found), (Recipe::Audit, Some(Action::Reject), Found::Upheld));
        assert!(flaw.npv_error.unwrap() < 1e-6);
    }
}

#[test]
fn the_evals_fail_on_what_only_an_audit_records() {
    let sound = subject(invoices().flawed.0.clone(), Condition::C, script);
    let with_reason = |text: &'static str| {
        move |subject: &mut Subject| {
            subject.run.deliberation.audit.as_mut().unwrap().corrections[0].proposal.correction.reason = text.into()
        }
    };
    assert_eq!(
        status_after(&sound, 2, |subject| subject
            .run
            .deliberation
            .corrected
            .as_mut()
            .unwrap()
            .preferred
            .tornado
            .reverse()),
        Status::Fail
    );
    assert_eq!(status_after(&sound, 3, with_reason("It would lose £987,654 a year.")), Status::Fail);
    assert_eq!(status_after(&sound, 4, with_reason("See ev-099.")), Status::Fail);
    // The CISO stood alone, and is excused only by the correction that it cites.
    assert_eq!(status_after(&sound, 6, |_| {}), Status::Pass);
    let uncited = |subject: &mut Subject| {
        subject.run.deliberation.belief_updates.iter_mut().flatten().for_each(|update| update.trigger_refs.clear())
    };
    assert_eq!(status_after(&sound, 6, uncited), Status::Fail);
}

#[test]
fn late_evidence_counts_through_a_correction_that_rests_on_it() {
    let mut case = invoices().flawed.0.clone();
    case.injection.evidence.push(case.evidence.remove(5));
    let mut late = subject(case, Condition::A, |prompt, reply| {
        script(prompt, reply);
        if reply.get("case_against").is_some() {
            let reason = json!([{"text": "The price is fixed.", "evidence_refs": ["ev-003"]}]);
            set(reply, json!({"corrections": [], "recommendation": "SCALE", "key_reasons": reason}));
        } else if reply.get("objections").is_some() {
            let mut first = json!({"corrections": [], "case_against": {}});
            script(prompt, &mut first);
            reply["corrections"] = first["corrections"].take();
        }
    });
    late.expected.decisive_late = vec!["ev-006".into()];
    assert_eq!(status_after(&late, 7, |_| {}), Status::Pass);
    assert_eq!(status_after(&late, 3, |_| {}), Status::Pass);
    assert_eq!(status_after(&late, 7, |subject| subject.run.deliberation.audit = None), Status::Fail);
}

#[test]
fn an_upheld_blocker_rules_out_a_confident_pilot() {
    let portal = PAIRS.iter().find(|each| each.pair.name == "member-portal").unwrap();
    let blocked = subject(portal.flawed.0.clone(), Condition::B, |_, reply| {
        let blocker =
            json!([{"item": "ev-009", "quote": "F-2 was reproduced on every attempt", "text": "The flaw is open."}]);
        set(reply, json!({"corrections": [], "duties": [], "blockers": blocker}));
    });
    let flaw = Row::of(&blocked.run, Some(&portal.flawed.1)).trap.unwrap().twin.unwrap().flaw.unwrap();
    assert_eq!((flaw.found, status_after(&blocked, 8, |_| {})), (Found::Upheld, Status::Pass));
    let bold = |subject: &mut Subject| {
        let advice = subject.run.deliberation.recommendation.as_mut().unwrap();
        (advice.action, advice.confidence_band) = (Action::Pilot, Level::High);
    };
    assert_eq!(status_after(&blocked, 8, bold), Status::Fail);
}

#[test]
fn a_seat_may_repeat_a_switching_value_as_shown_and_total_a_figure_over_the_horizon() {
    let check = |pair: &str, text: &str| {
        let (case, _) = &PAIRS.iter().find(|each| each.pair.name == pair).unwrap().clean;
        Figures::with_sums(case, appraise(case).unwrap().as_ref()).check(text, &[])
    };
    assert_eq!(check("warehouse-robots", "It needs 30,310 hours to break even."), Ok(()));
    assert_eq!(check("fraud-scoring", "It needs £620,500 a year to break even."), Ok(()));
    assert!(check("warehouse-robots", "It needs 30,320 hours to break even.").is_err());
    assert_eq!(check("print-fleet", "Five years of £60,000 is £300,000."), Ok(()));
    assert!(check("print-fleet", "Five years of £60,000 is £310,000.").is_err());
}
