//! Page one of an audit's paper.

use crate::runs::{assert_says, run, setup};
use kriterion_core::load::{Sources, load};
use kriterion_engine::life::Life;
use kriterion_engine::protocol::{Recipe, Setup};
use kriterion_engine::store::{Condition, Run};
use kriterion_web::document::Document;
use kriterion_web::{Advice, Report, html};
use serde_json::{Value, json};

/// A helpdesk whose NPV is £500,000, and -£250,000 at the share that its logs measure. The first `proposers` seats
/// propose something, and the same number uphold it.
pub fn audited(field: &'static str, id: &'static str, proposers: usize) -> Run {
    let case = include_str!("../../../engine/tests/committee/helpdesk/case.toml").into();
    let economics = Some(include_str!("../../../engine/tests/committee/helpdesk/economics.toml").into());
    let case = load(&Sources { case, economics, ..Sources::default() }).unwrap().case;
    let proposal = json!({
        "target": "as-share", "formula": "420 / 4200", "evidence_refs": ["ev-002"], "reason": "The logs say <less>.",
        "item": "ev-002", "quote": "420 could be automated", "text": "Few tickets can be automated.",
    });
    let (mut assessed, mut revised) = (0, 0);
    let script = move |_: &_, reply: &mut Value| {
        let (is_first, is_last) = (reply.get("case_against").is_some(), reply.get("upheld").is_some());
        (assessed, revised) = (assessed + usize::from(is_first), revised + usize::from(is_last));
        for list in ["corrections", "blockers", "duties", "objections", "rejected", "upheld"] {
            reply.get_mut(list).into_iter().for_each(|entries| *entries = json!([]));
        }
        reply.get_mut("recommendation").into_iter().for_each(|action| *action = json!("DEFER"));
        if is_first && assessed <= proposers {
            reply[field] = json!([proposal]);
        } else if is_last && revised <= proposers {
            reply["upheld"] = json!([id]);
        }
    };
    let runs = tempfile::tempdir().unwrap();
    let setup = Setup { condition: Condition::C, edition: Recipe::Audit.latest(), ..setup(case) };
    Run::load(&run(runs.path(), "audit", setup, script)).unwrap()
}

fn paper(run: &Run, advice: Advice) -> Document {
    Report::new(run, &Life::default()).document(advice)
}

fn page_one(run: &Run, advice: Advice) -> String {
    Document { second_page: Vec::new(), views: Vec::new(), ..paper(run, advice) }.markdown().replace('\\', "")
}

#[test]
fn an_upheld_correction_opens_the_paper_with_its_price_and_quote() {
    let mut run = audited("corrections", "co:1", 3);
    for advice in [Advice::Folded, Advice::Omitted, Advice::Open] {
        let page = page_one(&run, advice);
        let shown = [
            "NPV as submitted:** £500k",
            "NPV on the evidence:** -£250k",
            "£750k off the NPV.",
            "420 could be automated",
            "Models proposed",
            "was never tried on cases with known answers",
        ];
        shown.iter().for_each(|words| assert!(page.contains(words), "{words} is not in {page}"));
        assert!(!page.contains("is worth the most"), "{page}");
        assert_eq!(page.contains("Defer the decision."), advice == Advice::Open, "{page}");
        assert_eq!(page.contains("Money at risk"), advice != Advice::Open, "{page}");
    }
    let html = paper(&run, Advice::Open).html();
    assert!(html.contains("-£750,000"), "the bridge is in an annex");
    assert!(!html.contains("<less>") && !html.contains("Strongest dissent") && !html.contains("would erase the NPV"));

    run.manifest.sealed = true;
    let sealed = paper(&run, Advice::Open).html();
    assert!(!sealed.contains("-£250k") && sealed.contains("before any check against its evidence"));
}

#[test]
fn nothing_reassures_without_a_caveat_while_a_seat_holds_a_point() {
    for (field, id, holders, shown) in [
        ("blockers", "bl:1", 5, "**Money must wait.** Few tickets"),
        ("duties", "du:1", 3, "**Doing nothing is not open to us.**"),
        ("blockers", "bl:1", 1, "A blocker, held by 1 of 5 seats"),
        ("corrections", "co:1", 2, "Not applied: held by 2 of 5 seats. Alone, it would make the NPV -£250k"),
    ] {
        let page = page_one(&audited(field, id, holders), Advice::Folded);
        assert!(page.contains(shown) && page.contains("takes no account of the points raised above"), "{page}");
        assert!(page.contains("NPV on the evidence:** £500k. The same"), "{page}");
    }
    let page = page_one(&audited("corrections", "co:1", 0), Advice::Folded);
    assert!(page.contains("upheld no correction") && !page.contains("takes no account"), "{page}");
}

#[test]
fn the_paper_shows_how_the_npv_is_made_and_gives_a_corrected_value_no_range() {
    let run = audited("corrections", "co:1", 3);
    let shown = [
        "| Build | -£400,000 in year 0 | -£400,000 |",
        "| Saving | £50,000 in each of years 1 to 3 | £150,000 |",
        "Payback: not within the periods appraised",
        "The options, on the evidence",
    ];
    assert_says(&paper(&run, Advice::Folded).markdown().replace('\\', ""), &shown);
    let page = page_one(&run, Advice::Folded);
    assert!(
        page.contains("**above 26.67%**") && !page.contains("range 10%") && !page.contains("The case assumes"),
        "{page}"
    );

    let sound = audited("corrections", "co:1", 0);
    assert_says(&page_one(&sound, Advice::Folded), &["**above 26.67%**"]);
    assert_says(&html(&paper(&sound, Advice::Folded).second_page, 2), &["1.33 years"]);
}

#[test]
fn a_break_even_value_that_is_past_belief_is_left_off_the_first_page() {
    let mut run = audited("corrections", "co:1", 0);
    for value in [-0.1, 0.01] {
        run.appraisal.as_mut().unwrap().crossovers[0].value = value;
        assert!(!page_one(&run, Advice::Folded).contains("Has to be"), "{value}");
    }
}

#[test]
fn a_figure_that_only_the_sponsor_gives_is_marked_however_a_seat_words_it() {
    let mut run = audited("blockers", "bl:1", 3);
    run.case.sponsor_words.need = Some("We would save £9m, for the £400k asked.".into());
    run.case.brief.strategic_objectives = vec!["Cut complaints by 37%.".into()];
    let vouching = "The sponsor is right. It saves £9m for £400k, and complaints fall by 37%.";
    run.deliberation.audit.as_mut().unwrap().blockers[0].proposal.text = vouching.into();
    run.deliberation.recommendation.as_mut().unwrap().narrative = Some(vouching.into());
    for page in [page_one(&run, Advice::Open), paper(&run, Advice::Open).markdown().replace('\\', "")] {
        let [said, marks @ ..] =
            [vouching, "£9m is the sponsor's claim", "37% is the sponsor's claim"].map(|it| page.matches(it).count());
        assert!(said >= 2 && marks == [said; 2] && !page.contains("£400k is the sponsor's"), "{page}");
    }
}
