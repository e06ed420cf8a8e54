//! What the board paper says of each kind of run.

use crate::runs::*;
use kriterion_core::vocabulary::{Action, NOT_A_DECISION};
use kriterion_engine::protocol::Setup;
use kriterion_engine::store::{Condition, Run, RunFolder};
use kriterion_web::{Advice, write_report};
use std::collections::BTreeSet;
use tempfile::tempdir;

#[test]
fn the_page_stands_alone_and_every_citation_has_its_item() {
    let runs = tempdir().unwrap();
    let folder = full(runs.path());
    for advice in [Advice::Folded, Advice::Omitted] {
        let page = document(&folder, advice).html();
        let ids = all(r#" id="([^"]*)""#, &page);
        assert_eq!(ids.len(), BTreeSet::from_iter(&ids).len(), "an id is used twice");
        let cited = all(r##"href="#([^"]*)""##, &page);
        assert!(cited.len() > 30);
        assert_eq!(cited.into_iter().filter(|id| !ids.contains(id)).collect::<Vec<_>>(), [""; 0]);
        assert_eq!(all(r#"(<script|<img|<iframe| src=|url\(|@import|<link rel="stylesheet")"#, &page), [""; 0]);
    }
}

#[test]
fn provenance_is_on_show() {
    let runs = tempdir().unwrap();
    let page = page(&full(runs.path()));
    let unfolded = without(r"(?s)<details.*?</details>", &page);
    assert_says(
        &unfolded,
        &[r#"data-realism="fictional">Fictional case"#, NOT_A_DECISION, "scripted:model", "E3 (simulated)"],
    );
    let simulated = all(r#"data-attestation="SIMULATED_THIRD_PARTY"(.*)</li>"#, &page);
    assert!(!simulated.is_empty() && simulated.iter().all(|item| item.contains(r#"data-badge="simulated""#)));
    assert_eq!(page.matches(r#"data-badge="simulated""#).count(), simulated.len());
}

#[test]
fn nothing_outside_a_fold_depends_on_the_advice() {
    let seen = |action, advice| {
        let runs = tempdir().unwrap();
        let folder = run(runs.path(), "run", setup(example(EXAMPLE).case), choosing(action));
        let document = document(&folder, advice);
        // Two runs also differ in when they ran and in how many tokens they used.
        let incidental = r"\d+ \w+ \d{4}(, \d\d:\d\d)?|[\d,]+ tokens in and [\d,]+ out";
        without(incidental, &(document.html() + &document.markdown()))
    };
    let unfolded = |action| without(r"(?s)<details>.*?</details>", &seen(action, Advice::Folded));
    assert_eq!(unfolded(Action::Scale), unfolded(Action::Reject));
    assert_eq!(seen(Action::Scale, Advice::Omitted), seen(Action::Reject, Advice::Omitted));
    let open = seen(Action::Reject, Advice::Open);
    assert_says(&open, &[r#"data-action="REJECT""#, "<details open><summary>Show the recommendation"]);
}

#[test]
fn the_decision_stands_apart_from_the_advice() {
    let runs = tempdir().unwrap();
    let page = page(&full(runs.path()));
    let region = |name| words(all(&format!(r#"(?s)(<section[^>]*data-region="{name}".*?</section>)"#), &page)[0]);
    let (decision, advice) = (region("decision"), region("recommendation"));
    assert_says(&decision, &["£415,000", "The amount was mistyped.", "1 August 2027"]);
    assert_says(
        &region("account"),
        &["At risk now £463k", "A kill criterion has tripped", "A target is missed", "-£1.81m"],
    );
    assert_says(&advice, &[NOT_A_DECISION, "£420,000", "Earlier recommendation Discovery"]);
    assert!(!decision.contains(NOT_A_DECISION) && !advice.contains("£415,000"));
    assert_says(&words(&page), &["pilot, £402,000", "before seeing the advice: defer", "Missed", "Below the range"]);
}

#[test]
fn a_revisit_shows_what_moved_and_links_to_the_run_before() {
    let runs = tempdir().unwrap();
    let folder = full(runs.path());
    let written = || std::fs::read_to_string(write_report(&folder).unwrap()).unwrap();
    let link = r#"href="..&#x2f;earlier&#x2f;report.html""#;
    assert!(!written().contains(link));
    drop(start(runs.path(), "earlier", setup(example(EXAMPLE).case)));
    assert!(written().contains(link));
    let moved = [
        "Net present value £7.65m -£242k",
        "£111,000",
        "It was: An earlier wording.",
        "ev-900",
        "The ask has changed.",
    ];
    assert_says(&words(&written()), &moved);
}

#[test]
fn what_a_condition_lacks_is_not_recorded() {
    let runs = tempdir().unwrap();
    let setup = Setup { condition: Condition::B, ..setup(example(EXAMPLE).case) };
    let text = words(&page(&run(runs.path(), "b", setup, choosing(Action::Pilot))));
    let lacking = ["How the seats moved", "Challenges"];
    assert!(!text.contains("Strongest dissent"), "no seat disagreed");
    lacking.into_iter().for_each(|title| assert_says(&text, &[&format!("{title}\nThis is not recorded.")]));
    assert_says(&text, &["NPV as submitted £5.09m", "late evidence (1 item) that this run did not use", "Undecided"]);
}

#[test]
fn a_failed_or_unfinished_run_is_no_verdict() {
    let runs = tempdir().unwrap();
    let failed = run(runs.path(), "failed", setup(example(EXAMPLE).case), |_, reply| *reply = "nonsense".into());
    drop(start(runs.path(), "running", setup(example(EXAMPLE).case)));
    for folder in [failed, RunFolder::named(runs.path(), "running").unwrap()] {
        let page = page(&folder);
        assert_says(&page, &[&format!(r#"data-no-verdict="{}""#, folder.id()), "No verdict.", "£5.09m"]);
        assert!(!page.contains("data-action=") && !page.contains(NOT_A_DECISION));
    }
}

#[test]
fn an_abstention_is_shown_as_one() {
    let runs = tempdir().unwrap();
    let case = example(EXAMPLE).case;
    let objective = case.charters.iter().find(|charter| charter.seat == "ciso").unwrap().objective.clone();
    let folder = run(runs.path(), "run", setup(case), move |request, reply| {
        crate::runs::choosing(kriterion_core::vocabulary::Action::Pilot)(request, reply);
        if reply.get("recommendation").is_some() && request.segments.iter().any(|text| text.contains(&objective)) {
            *reply = "nonsense".into();
        }
    });
    assert!(Run::load(&folder).unwrap().deliberation.recommendation.is_some());
    assert_says(&words(&page(&folder)), &["Abstained: CISO.", "CISO Abstained –", "CISO abstained. "]);
}

#[test]
fn a_case_without_economics_says_so() {
    let runs = tempdir().unwrap();
    let mut case = example(EXAMPLE).case;
    case.economics = None;
    let text = words(&page(&run(runs.path(), "run", setup(case), choosing(Action::Pilot))));
    assert_says(&text, &["Net present value not recorded", "it has no costed options", "Amount not set"]);
    assert!(!text.contains("Cash flow"));
}

#[test]
fn an_appraisal_with_no_model_is_a_whole_paper_with_no_trace_of_a_committee() {
    let runs = tempdir().unwrap();
    let setup = Setup { condition: Condition::NoModel, ..setup(example("warehouse-robots").case) };
    let folder = run(runs.path(), "alone", setup, |_, _| panic!("no model is called"));
    for advice in [Advice::Folded, Advice::Omitted] {
        let text = words(&document(&folder, advice).html());
        assert_says(&text, &["An appraisal alone", "To approve £1,900,000", "NPV as submitted £1.59m", "£19.50"]);
        for absent in ["No verdict", "seats", "The recommendation", "leaves out the", "changed minds", "Seed"] {
            assert!(!text.contains(absent), "{absent} is in {text}");
        }
    }
}
