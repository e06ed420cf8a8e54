use crate::example;
use kriterion_core::appraisal::appraise;
use kriterion_core::case::Case;
use kriterion_core::chair::{ChairRules, chair};
use kriterion_core::records::{Position, Reason, Recommendation};
use kriterion_core::vocabulary::Action::{self, *};
use kriterion_core::vocabulary::Level;
use strum::VariantArray;

const RULES: ChairRules = ChairRules::PricedByOption;

fn positions(actions: &[Action]) -> Vec<Position> {
    let position = |(index, action): (usize, &Action)| Position {
        member: format!("seat{index}"),
        key_reasons: vec![Reason { text: format!("Reason {index}."), evidence_refs: vec!["ev-001".into()] }],
        blocking_unknowns: vec![],
        distrusted_assumption: None,
        evidence_requests: vec![],
        option: None,
        confidence_band: Level::High,
        recommendation: *action,
        edits: vec![],
        audit: None,
    };
    actions.iter().enumerate().map(position).collect()
}

fn advise(case: &Case, positions: &[Position]) -> Recommendation {
    chair(case, appraise(case).unwrap().as_ref(), positions, &[], positions.len(), RULES).unwrap()
}

#[test]
fn the_action_follows_the_mode_the_tie_and_the_median() {
    let case = example("coding-agent-rollout");
    for (votes, action) in [
        (&[Pilot, Pilot, Pilot, Reject, Scale][..], Pilot),
        (&[Defer, Defer, Pilot, Pilot, Scale], Defer),
        (&[Stop, Reject, Defer, Pilot, Scale], Defer),
        (&[Stop, Reject, Defer, Scale, Scale], Defer),
        (&[Reject, Defer, Pilot, Scale], Defer),
        (&[Stop, Reject, Reduce, Defer, Defer], Defer),
        (&[Reject, Reject, Discovery, Pilot, Scale], Reject),
    ] {
        assert_eq!(advise(&case, &positions(votes)).action, action, "{votes:?}");
    }
    assert_eq!(chair(&case, None, &positions(&[Scale, Scale]), &[], 5, RULES), None);
    assert_eq!(chair(&case, None, &positions(&[Scale, Scale]), &[], 4, RULES), None);
}

#[test]
fn the_action_never_outranks_what_a_majority_would_grant() {
    let (case, all) = (example("coding-agent-rollout"), Action::VARIANTS);
    for code in (0..100_000).step_by(37) {
        let votes: Vec<Action> = (0..5).map(|seat| all[code / 10usize.pow(seat) % 10]).collect();
        let action = chair(&case, None, &positions(&votes), &[], 5, RULES).unwrap().action;
        assert!(
            votes.contains(&action) && (!action.pays() || votes.iter().filter(|vote| **vote >= action).count() >= 3)
        );
        assert!(!action.pays() || votes.iter().filter(|vote| vote.pays()).count() >= 3, "{votes:?}");
        // Whichever two seats are lost, any verdict that is still given releases the same.
        let without_two = chair(&case, None, &positions(&votes[2..]), &[], 5, RULES).map(|advice| advice.action);
        assert!(without_two.is_none_or(|other| other == action || !other.pays() && !action.pays()), "{votes:?}");
    }
}

#[test]
fn the_amount_is_that_of_the_first_unfunded_stage_with_the_action() {
    let mut case = example("coding-agent-rollout");
    let amount = |case: &Case, action| advise(case, &positions(&[action; 5])).amount;
    let amounts = [Discovery, Pilot, Scale, FundExperiment, Defer].map(|action| amount(&case, action));
    assert_eq!(amounts, [Some(50e3), Some(420e3), Some(1.6e6), None, Some(0.0)]);
    case.economics.as_mut().unwrap().stages[2].funded = true;
    assert_eq!(amount(&case, Scale), Some(2.13e6));
    case.economics = None;
    assert_eq!(amount(&case, Scale), Some(4.2e6));
}

#[test]
fn scale_with_no_stage_of_its_own_is_not_priced_at_the_whole_ask() {
    let mut case = example("international-platform");
    let stages = &mut case.economics.as_mut().unwrap().stages;
    stages.retain(|stage| stage.action != Scale);
    stages[0].funded = true;
    let appraisal = appraise(&case).unwrap();
    let amounts = |rules| {
        ["buy", "optimise"].map(|option| {
            let mut seats = positions(&[Scale; 5]);
            seats.iter_mut().for_each(|seat| seat.option = Some(option.into()));
            chair(&case, appraisal.as_ref(), &seats, &[], 5, rules).unwrap().amount
        })
    };
    assert_eq!(amounts(RULES), [Some(4.48e6), None]);
    // Stored runs were advised so, and must still validate.
    assert_eq!(amounts(ChairRules::AllSeats), [Some(4.6e6); 2]);
}

#[test]
fn a_dissenter_keeps_its_words_and_its_unknown_caps_confidence() {
    let (case, mut seats) = (example("coding-agent-rollout"), positions(&[Pilot, Pilot, Pilot, Scale, Reject]));
    seats[3].confidence_band = Level::Low;
    assert_eq!(advise(&case, &seats).confidence_band, Level::High);
    seats[4].blocking_unknowns.push("Can it leak code?".into());
    let advice = advise(&case, &seats);
    assert_eq!((advice.confidence_band, advice.unresolved_unknowns), (Level::Medium, vec!["Can it leak code?".into()]));
    assert_eq!(advice.strongest_dissent.unwrap().verbatim, "Reason 4.");
    assert!(advice.stop_conditions[0].contains("proves to be below 9.886%"), "{:?}", advice.stop_conditions);
    assert!(
        advise(&case.after_late_evidence(), &seats)
            .stop_conditions
            .iter()
            .any(|each| each.contains("stays below 10.41%"))
    );
    seats[0].confidence_band = Level::Low;
    assert_eq!(advise(&case, &seats).confidence_band, Level::Low);
}
