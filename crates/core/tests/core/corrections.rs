//! Corrections are checked against their evidence, priced, merged and counted.

use crate::cases::{assert_close, sources};
use kriterion_core::appraisal::appraise;
use kriterion_core::case::Case;
use kriterion_core::corrections::*;
use kriterion_core::load::load;

const ECONOMICS: &str = r#"
discount_rate = 0
periods = 3
names = { tickets = 10_000, price = 10, ramp = "t / 3" }
lines = [
  { id = "build", kind = "cost", formula = 100_000, at = 0 },
  { id = "saving", kind = "benefit", formula = "tickets * share * price" },
  { id = "support", kind = "cost", values = [0, 0, 5_000, 5_000] },
]
"#;
const CLAIMS: [&str; 4] = [
    "Of 4,200 tickets in the logs, 420 could be automated.",
    "A grant of £70k is pending, and support costs £500 a month.",
    "The flaw was not fixed, and recurred on retest.",
    "The vendor says that 25% is typical.",
];

/// Its NPV is £70,000.
fn case() -> Case {
    let mut sources = sources(&[("share", 0.6, [0.5, 0.7])], ECONOMICS);
    for (index, claim) in CLAIMS.iter().enumerate() {
        let kind = "category = 'MEASURED'\nattestation = 'AUTHORED'\nsource = 'Logs'\nstrength = 'HIGH'";
        sources.case += &format!("[[evidence]]\nid = 'ev-{}'\nclaim = '{claim}'\n{kind}\n", index + 1);
    }
    load(&sources).unwrap().case
}

fn correction(target: &str, formula: &str, item: &str) -> Correction {
    let (target, formula) = (target.into(), plain_formula(&case(), formula));
    Correction { target, formula, evidence_refs: vec![item.into()], ..Correction::default() }
}

fn grant() -> Correction {
    Correction { periods: Some([1, 1]), ..correction(NEW_BENEFIT, "£70k", "ev-2") }
}

fn opened(by_seat: &[Vec<Correction>]) -> Audit {
    let proposals = |(seat, corrections): (usize, &Vec<Correction>)| Proposals {
        member: seat.to_string(),
        corrections: corrections.clone(),
        ..Proposals::default()
    };
    let (round, mut audit) = (by_seat.iter().enumerate().map(proposals).collect::<Vec<_>>(), Audit::open(&case(), 5));
    audit.propose(&case(), &round.iter().collect::<Vec<_>>());
    audit
}

fn settled(mut audit: Audit, upheld: &[&[&str]]) -> Audit {
    let lists: Vec<Vec<String>> = upheld.iter().map(|ids| ids.iter().map(|id| id.to_string()).collect()).collect();
    let ballots = lists.iter().zip(["0", "1", "2", "3", "4"]);
    let ballots: Vec<_> = ballots.map(|(ids, member)| Ballot { member, upheld: Some(ids), rejected: &[] }).collect();
    let corrected = audit.settle(&case(), &ballots);
    assert_eq!(corrected.map(|appraisal| appraisal.preferred.npv.mid), audit.npv_on_evidence);
    audit
}

#[test]
fn each_kind_of_target_is_priced_alone() {
    let later = Correction { periods: Some([2, 3]), ..correction("saving", "tickets * as-share * price", "ev-3") };
    for (correction, npv, after) in [
        (correction("as-share", "420 / 4,200", "ev-1"), -80e3, "0.1"),
        (correction("saving", "0", "ev-3"), -110e3, "nothing"),
        (
            correction("saving", "if(t >= 3, tickets * price * 25%, 0)", "ev-4"),
            -85e3,
            "£25,000 in all over years 1 to 3",
        ),
        (correction("support", "500 * 12", "ev-2"), 68e3, "£6,000 a year in years 2 to 3"),
        (later, 10e3, "£60,000 a year in years 2 to 3"),
        (grant(), 140e3, "£70,000 in year 1"),
    ] {
        let priced = correction.price(&case()).unwrap();
        assert_close(priced.npv, npv, 1e-6);
        assert_eq!(priced.after, after);
    }
}

#[test]
fn a_correction_that_fails_its_check_says_why() {
    for (correction, why) in [
        (correction("as-share", "0.12", "ev-1"), Refusal::UnsupportedFigure(0.12)),
        (correction("as-share", "420 / 4200", "ev-2"), Refusal::UnsupportedFigure(420.0)),
        (correction("build", "52 * 1000", "ev-3"), Refusal::UnsupportedFigure(52.0)),
        (correction("as-share", "ramp", "ev-1"), Refusal::VariesByPeriod),
        (correction("as-share", "share", "ev-1"), Refusal::NoChange),
        (correction("as-share", "0", "ev-9"), Refusal::UnknownItem("ev-9".into())),
        (correction("tickets", "0", "ev-1"), Refusal::UnknownTarget("tickets".into())),
        (correction(NEW_COST, "500", "ev-2"), Refusal::NoPeriods),
        (correction("build", "1 / 0", "ev-1"), Refusal::CannotPrice("division by zero in period 0".into())),
    ] {
        assert_eq!(correction.price(&case()), Err(why));
    }
}

#[test]
fn a_quote_is_the_items_own_words() {
    let find = |words| Quote::find(&case(), "ev-3", words).map(|quote| quote.text);
    assert_eq!(find("\"Recurred on  retest\"").unwrap(), "recurred on retest");
    assert_eq!(find("The flaw was ... fixed").unwrap(), "The flaw was not fixed");
    for words in ["The flaw was fixed", "flaw", ""] {
        assert_eq!(find(words), Err(Refusal::NotQuoted("ev-3".into())));
    }
}

#[test]
fn equal_corrections_merge_and_rivals_are_never_stacked() {
    let audit = opened(&[
        vec![correction("as-share", "25%", "ev-4")],
        vec![correction("as-share", "420 / 4200", "ev-1"), correction("support", "500 * 12", "ev-2")],
        vec![correction("saving", "tickets * price * 420 / 4200", "ev-1"), correction("build", "9", "ev-1")],
    ]);
    let summary: Vec<_> =
        audit.corrections.iter().map(|each| (each.proposed_by.len(), &each.proposal.rivals[..])).collect();
    assert_eq!(summary, [(2, &["co:2".to_owned()][..]), (1, &["co:1".to_owned()]), (1, &[])]);
    assert_eq!(audit.refused[0].proposal, "build = 9");

    let all = &["co:1", "co:2", "co:3"][..];
    let audit = settled(audit, &[all, all, all, &[], &[]]);
    assert_eq!(audit.correction("co:2").unwrap().status, Status::SetAside);
    assert_eq!(audit.bridge.iter().map(|step| step.change.round()).collect::<Vec<_>>(), [-150e3, -2e3]);
    let corrected = appraise(&audit.corrected_case(&case()).unwrap()).unwrap().unwrap();
    assert_close(corrected.preferred.npv.mid, -82e3, 1e-6);
}

#[test]
fn only_a_majority_of_all_seats_applies_a_correction_and_an_event_makes_it_a_scenario() {
    let pending = Correction { event: Some("The grant is awarded".into()), ..grant() };
    let audit = opened(&[vec![correction("as-share", "420 / 4200", "ev-1"), pending]]);
    let two_of_three = settled(audit.clone(), &[&["co:1"], &["co:1"], &[]]);
    let statuses: Vec<Status> = two_of_three.corrections.iter().map(|each| each.status).collect();
    assert_eq!((statuses, two_of_three.npv_on_evidence), (vec![Status::Minority, Status::Rejected], None));

    let audit = settled(audit, &[&["co:1", "co:2"][..]; 3]);
    assert_close(audit.npv_on_evidence.unwrap(), -80e3, 1e-6);
    assert_close(audit.scenarios[0].npv, -10e3, 1e-6);
    assert_eq!(serde_json::from_value::<Audit>(serde_json::json!(audit)).unwrap(), audit);
}

#[test]
fn correct_sums_and_priced_figures_may_be_written_and_others_may_not() {
    let (case, audit) = (case(), opened(&[vec![correction("as-share", "420 / 4200", "ev-1")]]));
    let figures = audit.figures(&case, appraise(&case).unwrap().as_ref());
    let check = |text: &str| figures.check(text, &["ev-1".into(), "ev-2".into()]);
    for text in [
        "That leaves 3,780 tickets, or 90%, by hand in years 1 to 3.",
        "Support is £6,000 a year, and co:1 takes £150k off.",
        "The NPV is -£80k, since the saving is £10,000 a year.",
        "It is worth about £72k.",
    ] {
        assert_eq!(check(text), Ok(()), "{text}");
    }
    for text in ["That leaves 3,300 tickets.", "The NPV is £80k.", "The NPV is £100k.", "Only 43% qualify."] {
        assert!(check(text).is_err(), "{text}");
    }
}
