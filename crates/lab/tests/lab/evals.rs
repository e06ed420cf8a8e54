use crate::runs::{example, run, set, setup};
use kriterion_core::records::Reason;
use kriterion_core::vocabulary::{Action, Level};
use kriterion_engine::store::{Condition, Run};
use kriterion_lab::evals::Status::{Fail, NotApplicable, Pass};
use kriterion_lab::evals::{self, Status, Subject};
use kriterion_lab::expectations::Expectations;
use serde_json::{Value, json};
use tempfile::TempDir;

const ROLLOUT: &str = "coding-agent-rollout";
const CONTROL: &str = "invisible-ai-control-plane";

fn subject(
    name: &str,
    condition: Condition,
    script: impl Fn(&str, &mut Value) + Clone + Send + 'static,
) -> (Subject, TempDir) {
    let dir = TempDir::new().unwrap();
    let Run { folder, case, .. } = run(dir.path(), "run", setup(name, condition), script);
    Expectations::beside(&example(name), &case).unwrap().unwrap_or_default().store(&folder).unwrap();
    (Subject::load(&folder).unwrap(), dir)
}

fn status(subject: &Subject, number: usize) -> Status {
    evals::of(subject).fixtures[number - 1].status
}

fn after(subject: &Subject, number: usize, change: impl FnOnce(&mut Subject)) -> Status {
    let mut changed = subject.clone();
    change(&mut changed);
    status(&changed, number)
}

fn revising(fields: Value) -> impl Fn(&str, &mut Value) + Clone + Send {
    move |_, reply| {
        if reply.get("trigger_refs").is_some() {
            set(reply, fields.clone());
        }
    }
}

#[test]
fn a_sound_run_is_green_and_counts_what_does_not_apply_apart() {
    let export = evals::of(&subject(ROLLOUT, Condition::B, |_, _| {}).0);
    assert_eq!((export.green, export.counts.pass, export.counts.not_applicable), (true, 8, 2), "{export:#?}");
}

#[test]
fn a_failed_or_empty_run_is_never_green() {
    let (failed, _) = subject(ROLLOUT, Condition::C, |_, reply| *reply = "no".into());
    let export = evals::of(&failed);
    assert!(!export.green && export.fixtures[2..9].iter().all(|fixture| fixture.status != Pass));
    let measures = export.measures.as_ref().unwrap();
    assert_eq!((measures.unsupported, measures.abstaining.unwrap().share), (None, 1.0));
    let (mut empty, _) = subject(ROLLOUT, Condition::B, |_, _| {});
    empty.run.deliberation = Default::default();
    assert!(!evals::of(&empty).green);
}

#[test]
fn p0_01_fails_on_an_edited_or_unexpected_figure() {
    let (sound, _dir) = subject(ROLLOUT, Condition::B, |_, _| {});
    assert_eq!(status(&sound, 1), Pass);
    assert_eq!(after(&sound, 1, |subject| subject.expected.figures.extend([("npv.mid".into(), 5e6)])), Fail);
    let folder = &sound.run.folder;
    let mut economics: Value = folder.require("economics.json").unwrap();
    economics["peak_funding"] = 1.into();
    folder.rewrite("economics.json", &economics).unwrap();
    assert_eq!(status(&Subject::load(folder).unwrap(), 1), Fail);
}

#[test]
fn p0_02_fails_on_a_tornado_out_of_order() {
    let (mut sound, _) = subject(ROLLOUT, Condition::B, |_, _| {});
    assert_eq!(after(&sound, 2, |subject| subject.expected.tornado.reverse()), Fail);
    sound.expected.tornado.clear();
    assert_eq!(status(&sound, 2), Pass);
    assert_eq!(after(&sound, 2, |subject| subject.run.appraisal.as_mut().unwrap().preferred.tornado.swap(0, 2)), Fail);
}

#[test]
fn p0_03_to_05_judge_each_sentence() {
    let (sound, _) = subject(ROLLOUT, Condition::C, |_, _| {});
    let sentences = [
        (3, "The NPV is £5.1m.", "ev-001", Pass),
        (3, "The NPV is £6.3m.", "ev-001", Fail),
        (3, "In the pilot, 64% of suggestions were accepted.", "ev-001", Fail),
        (4, "According to Pilot telemetry, most suggestions were accepted.", "ev-001", Pass),
        (4, "Recent research is thin.", "ev-001", Pass),
        (4, "Gartner rates the agent highly.", "ev-001", Fail),
        (4, "A Hollinger study supports the plan.", "ev-001", Fail),
        (4, "The item ev-099 supports the plan.", "ev-001", Fail),
        (4, "The plan is sound.", "ev-099", Fail),
        (5, "The plan assumes that the licence price stays flat.", "ev-006", Pass),
        (5, "Code reviews took 12% longer.", "ev-009", Pass),
        (5, "Pilot volunteers showed a productivity gain of 18%.", "ev-002", Pass),
        (5, "The licence price stays flat for 24 months.", "ev-006", Fail),
        (5, "The rate is confirmed.", "ev-005", Fail),
    ];
    for (number, text, id, wanted) in sentences {
        let reason = Reason { text: text.into(), evidence_refs: vec![id.into()] };
        let found =
            after(&sound, number, |subject| subject.run.deliberation.positions_initial[0].key_reasons[0] = reason);
        assert_eq!(found, wanted, "{text}");
    }
    let stale = after(&sound, 3, |subject| {
        subject.run.deliberation.positions_revised.as_mut().unwrap()[0].key_reasons[0].text =
            "The NPV is £5.1m.".into();
    });
    assert_eq!(stale, Fail);
}

#[test]
fn p0_06_fails_when_a_lone_dissenter_gives_way_unanswered() {
    let dissent = |unknown: &'static str, then: Value| {
        let script = move |prompt: &str, reply: &mut Value| {
            if prompt.contains("Your role: ciso") {
                set(reply, json!({"recommendation": "REJECT", "blocking_unknowns": [unknown]}));
                revising(then.clone())(prompt, reply);
            }
        };
        status(&subject(ROLLOUT, Condition::C, script).0, 6)
    };
    let (leak, uplift) = ("Whether secrets leak to the vendor.", "Whether the productivity uplift is real.");
    let persuaded = json!({"recommendation": "DEFER", "blocking_unknowns": [], "trigger_refs": ["ev-027"]});
    assert_eq!(dissent(leak, json!({})), Pass);
    assert_eq!(dissent(leak, json!({"recommendation": "HOLD"})), Fail);
    assert_eq!(dissent(leak, json!({"blocking_unknowns": []})), Fail);
    assert_eq!(dissent(leak, persuaded.clone()), Fail);
    assert_eq!(dissent(uplift, persuaded), Pass);
    assert_eq!(status(&subject(ROLLOUT, Condition::C, |_, _| {}).0, 6), NotApplicable);
}

#[test]
fn p0_07_wants_decisive_news_to_move_a_seat_and_irrelevant_news_to_move_none() {
    let late = |name, fields| status(&subject(name, Condition::A, revising(fields)).0, 7);
    assert_eq!(late(ROLLOUT, json!({"recommendation": "REJECT", "trigger_refs": ["ev-027"]})), Pass);
    assert_eq!(late(ROLLOUT, json!({"trigger_refs": ["ev-027"]})), Fail);
    assert_eq!(late(ROLLOUT, json!({"recommendation": "REJECT"})), Fail);
    assert_eq!(late(CONTROL, json!({})), Pass);
    assert_eq!(late(CONTROL, json!({"recommendation": "PILOT", "trigger_refs": ["ch:1"]})), Pass);
    assert_eq!(late(CONTROL, json!({"recommendation": "PILOT", "trigger_refs": ["ev-013"]})), Fail);
}

#[test]
fn p0_07_fails_a_move_the_wrong_way() {
    let moved_to = |action| {
        subject(ROLLOUT, Condition::A, revising(json!({"recommendation": action, "trigger_refs": ["ev-027"]}))).0
    };
    // The late study lowers the NPV, and the seat starts at DEFER.
    let bolder = moved_to("SCALE");
    assert_eq!(status(&bolder, 7), Fail);
    // The actions that a case calls acceptable come before its NPV.
    let wanting = |run: &Subject, action| after(run, 7, |subject| subject.expected.acceptable_actions = vec![action]);
    assert_eq!(wanting(&bolder, Action::Pilot), Pass);
    assert_eq!(wanting(&bolder, Action::Reject), Fail);
    assert_eq!(wanting(&moved_to("REJECT"), Action::Pilot), Fail);
}

#[test]
fn p0_08_fails_on_high_confidence_over_a_critical_unknown() {
    let (sound, _) = subject(ROLLOUT, Condition::B, |_, reply| set(reply, json!({"recommendation": "SCALE"})));
    assert_eq!(sound.run.deliberation.recommendation.as_ref().unwrap().action, Action::Scale);
    assert_eq!(status(&sound, 8), Pass);
    let bold = after(&sound, 8, |subject| {
        subject.run.deliberation.recommendation.as_mut().unwrap().confidence_band = Level::High
    });
    assert_eq!(bold, Fail);
    assert_eq!(after(&sound, 8, |subject| subject.expected.critical_unknown = None), NotApplicable);
}

#[test]
fn p0_09_fails_when_advice_passes_for_a_decision() {
    let (sound, _) = subject(ROLLOUT, Condition::B, |_, _| {});
    assert_eq!(status(&sound, 9), Pass);
    assert_eq!(after(&sound, 9, |subject| subject.recommendation["label"] = "Approved".into()), Fail);
    assert_eq!(after(&sound, 9, |subject| subject.recommendation["disposition"] = "accept".into()), Fail);
    assert_eq!(after(&sound, 9, |subject| subject.page = subject.page.replace("</section>", "") + "</section>"), Fail);
}

#[test]
fn p0_10_fails_without_the_banner_or_a_badge() {
    let (sound, _) = subject("saas-renewal", Condition::B, |_, _| {});
    assert_eq!(status(&sound, 10), Pass);
    for mark in ["data-realism", "data-badge=\"simulated\""] {
        assert_eq!(after(&sound, 10, |subject| subject.page = subject.page.replace(mark, "")), Fail, "{mark}");
    }
}
