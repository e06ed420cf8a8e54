//! Misses, trips and the latest NPV, as every view shows them.

use super::*;
use kriterion_engine::life::{KillVerdict, MeasureVerdict, NpvBasis, State};
use kriterion_engine::protocol::Recipe;

#[test]
fn a_miss_is_in_the_portfolio_and_on_page_one() {
    let it = Investment::piloted();
    it.review("one", use_of("35%")).unwrap();
    let case = &json!(it.portfolio())["cases"][0];
    assert_eq!((&case["state"], &case["missed"]), (&json!("target_missed"), &json!(["weekly use"])));
    for page in [it.portfolio_page(), it.page_one("one")] {
        assert_says(&page, &["Target missed", "weekly use was 35%, against a target of 60%"]);
    }
    assert_eq!(it.review("one", use_of("61%")).unwrap().account.state, State::Reviewed);
}

#[test]
fn a_trip_stands_until_a_person_decides_on_it() {
    let mut it = Investment::piloted();
    it.review("one", use_of("22%")).unwrap();
    it.sign("one", ContractForm { measures: vec![measure("use:0:1:Log")], reason: some("Softer."), ..terms() })
        .unwrap();
    it.review("one", finding("2020-07-31", &[("use", "1")])).unwrap();
    it.decide("one", DecisionForm { reason: some("Typo."), ..releasing(Action::Pilot, "420k") }).unwrap_err();
    let reworded = DecisionForm { rationale: "Clearer.".into(), reason: some("Unclear."), ..decision(Action::Pilot) };
    it.decide("one", reworded).unwrap();
    it.revisit("one", "two", Action::Defer);
    it.decide("two", decision(Action::Defer)).unwrap();
    for page in [it.portfolio_page(), it.page_one("one"), it.page_one("two")] {
        assert_says(&page, &["Kill criterion tripped", "weekly use below 30% (the actual is 22%)"]);
    }
    let unaware = CourseForm { owner: "cio".into(), rationale: "Fine.".into(), acts_seen: Some(2) };
    let answer = change_course(&it.folder("one"), Course::Continue, &unaware, &Actor::Typed, &ZonedDateTime::now());
    assert_refused(answer, ErrorKind::Conflict, None);
    assert_eq!(it.change("two", Course::Continue, "Use has recovered.").unwrap().account.trips, []);
}

#[test]
fn a_review_is_news_to_the_seats_and_the_paper_and_more_money_then_needs_a_reason() {
    let mut it = Investment::piloted();
    assert!(!it.news("one").is_new);
    it.review("one", finding("2020-06-30", &[("weekly use", "22%"), ("as-productivity-uplift", "6%")])).unwrap();
    assert!(it.news("one").is_new);
    it.revisit("one", "two", Action::Scale);
    assert!(!it.news("two").is_new);
    let first_call = std::fs::read_to_string(it.folder("two").path().join("tape.jsonl")).unwrap();
    let told = ["released £420k", "weekly use was 22%", "has tripped", "On what was measured, the NPV is -£2.44m"];
    assert_says(first_call.lines().next().unwrap(), &told);
    assert_says(&it.page_one("two"), &["A kill criterion has tripped", "Latest NPV -£2.44m"]);

    assert_refused(it.decide("two", decision(Action::Scale)), ErrorKind::NeedsAnswer, Some(Field::ReleaseReason));
    it.change("one", Course::Hold, "Wait.").unwrap();
    assert_refused(it.decide("two", decision(Action::Scale)), ErrorKind::NeedsAnswer, Some(Field::ReleaseReason));
    let explained = DecisionForm { release_reason: some("The log missed a site."), ..decision(Action::Scale) };
    assert_eq!(it.decide("two", explained).unwrap().account.released, 2_020_000.0);
    it.sign("two", terms()).unwrap();
    ["one", "two"].into_iter().for_each(|run| it.assert_valid(run));
}

#[test]
fn lowering_an_amount_that_passed_the_ask_answers_no_later_trip() {
    let mut it = Investment::piloted();
    it.review("one", use_of("22%")).unwrap();
    it.revisit("one", "two", Action::Scale);
    let explained = |amount| DecisionForm { release_reason: some("A test."), ..releasing(Action::Scale, amount) };
    it.decide("two", explained("5m")).unwrap();
    it.sign("two", terms()).unwrap();
    it.review("two", finding("2020-09-30", &[("weekly use", "10%")])).unwrap();
    let lower =
        DecisionForm { reason: some("Typo."), never_released: true, release_reason: some("New."), ..explained("4.5m") };
    let recorded = it.decide("two", lower).unwrap();
    assert_eq!((recorded.account.released, recorded.account.trips.len()), (4_920_000.0, 1));
    assert_says(&recorded.warnings.join("; "), &["the reason for releasing is not recorded"]);
}

#[test]
fn page_one_sets_what_was_measured_against_what_has_to_be_true() {
    for (actual, verdict) in [("6%", "Fails"), ("15%", "Holds")] {
        let it = Investment::piloted();
        it.review("one", finding("2020-06-30", &[("as-productivity-uplift", actual)])).unwrap();
        let measured = format!("{verdict} A review measured {actual}.");
        assert_says(&it.page_one("one"), &["takes no account of what a review has measured", &measured]);
    }
}

#[test]
fn the_npv_is_the_latest_and_says_what_it_rests_on() {
    let it = Investment::piloted();
    assert_says(&it.portfolio_page(), &["-£242k After late evidence"]);
    it.review("one", finding("2020-06-30", &[("as-productivity-uplift", "6%")])).unwrap();
    assert_eq!(it.account().npv_basis, Some(NpvBasis::Reforecast));
    for page in [it.portfolio_page(), it.page_one("one")] {
        assert_says(&page, &["-£2.44m Reforecast on actuals, 30 June 2020"]);
    }
}

#[test]
fn after_an_upheld_correction_the_npv_is_on_the_evidence_and_a_review_starts_from_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../engine/tests/committee/helpdesk");
    let it = Investment::new(CaseFolder::open(folder).unwrap().load().unwrap().case);
    let setup = Setup { edition: Recipe::Audit.latest(), ..Setup::new(it.case.clone(), "scripted:model") };
    it.play("one", setup, |reply| {
        let correction = json!([{
            "target": "as-share", "formula": "420 / 4,200", "evidence_refs": ["ev-002"],
            "quote": "420 could be automated", "reason": "The logs measure 10%, where the case assumes 60%.",
        }]);
        let lists = ["blockers", "duties", "objections", "rejected"].map(|list| (list, json!([])));
        let verdict = [("corrections", correction), ("upheld", json!(["co:1"])), ("recommendation", json!("REJECT"))];
        for (key, value) in lists.into_iter().chain(verdict) {
            if let Some(field) = reply.get_mut(key) {
                *field = value;
            }
        }
    });
    assert_says(&it.portfolio_page(), &["-£250k On the evidence"]);
    it.decide("one", releasing(Action::Pilot, "10k")).unwrap();
    it.sign("one", terms()).unwrap();
    let bridge = it.review("one", finding("2020-06-30", &[("as-share", "20%")])).unwrap().account.reforecast.unwrap();
    assert_eq!((bridge.approved_npv.round(), bridge.reforecast_npv.round()), (-250_000.0, -100_000.0));
    it.assert_valid("one");
}

#[test]
fn a_trip_can_be_answered_by_stopping_with_no_new_run() {
    let by_course = |it: &Investment| it.change("one", Course::Stop, "It failed.");
    let by_decision = |it: &Investment| it.decide("one", decision(Action::Stop));
    for stop in [by_course, by_decision] {
        let it = Investment::piloted();
        it.review("one", use_of("22%")).unwrap();
        let account = stop(&it).unwrap().account;
        assert_eq!((account.state, account.released, account.review_due), (State::Stopped, 420_000.0, None));
        assert_eq!((account.trips, account.runs.len()), (vec![], 1));
        it.assert_valid("one");
    }
}

#[test]
fn spending_is_asked_which_way_is_good() {
    let it = Investment::piloted();
    let with = |measure| ContractForm { measures: vec![measure], reason: some("Watch the money."), ..terms() };
    for text in ["spend:£0:£420k:Ledger", "money used:£0:£420k:Ledger", "total cost:0:420000:Ledger"] {
        assert_refused(it.sign("one", with(measure(text))), ErrorKind::NeedsAnswer, Some(Field::Direction(0)));
    }
    let spend = MeasureForm { direction: Some(Direction::Lower), ..measure("spend:£0:£420k:Ledger") };
    let too_strict = MeasureForm { kill_threshold: some("£300k"), ..spend.clone() };
    assert_refused(it.sign("one", with(too_strict)), ErrorKind::Invalid, Some(Field::KillThreshold(0)));
    it.sign("one", with(MeasureForm { kill_threshold: some("£600k"), ..spend })).unwrap();
    let recorded = it.review("one", finding("2020-06-30", &[("spend", "£900k")])).unwrap();
    assert_eq!(recorded.act.review().unwrap().measures[0].verdict, MeasureVerdict::Missed);
    assert_eq!(recorded.account.trips[0].criterion, "spend above £600k");
}

#[test]
fn a_criterion_trips_whether_it_is_built_from_fields_or_written_out() {
    let it = Investment::piloted();
    let written = vec!["Stop if weekly use is below 30%".into()];
    it.sign("one", ContractForm { kill_criteria: written, reason: some("Both."), ..terms() }).unwrap();
    let recorded = it.review("one", use_of("5%")).unwrap();
    let verdicts: Vec<_> = recorded.act.review().unwrap().kill_criteria.iter().map(|each| each.verdict).collect();
    assert_eq!(verdicts, [KillVerdict::Tripped; 2]);
}

#[test]
fn a_mistyped_review_can_be_corrected_and_hides_no_later_trip() {
    let it = Investment::piloted();
    it.review("one", finding("2062-06-30", &[("weekly use", "70%"), ("as-productivity-uplift", "11%")])).unwrap();
    assert_says(&it.portfolio_page(), &["review 1 is dated 2062-06-30"]);
    assert_eq!(it.review("one", finding("2020-09-30", &[("weekly use", "6%")])).unwrap().account.trips.len(), 1);

    let redated = ReviewForm { date: some("2020-06-30"), ..ReviewForm::default() };
    let account = it.correct("one", 1, ReviewChange::Amend(redated)).unwrap().account;
    assert_eq!((account.missed.len(), account.review_due.map(|due| due.year())), (1, Some(2020)));
    assert_eq!(account.reforecast.unwrap().steps[0].actual, 0.11);
    let retyped = ReviewForm { date: None, ..use_of("66%") };
    assert_eq!(it.correct("one", 2, ReviewChange::Amend(retyped)).unwrap().account.state, State::Reviewed);
    assert_eq!(
        it.correct("one", 1, ReviewChange::Withdraw).unwrap().account.npv_basis,
        Some(NpvBasis::AfterLateEvidence)
    );
    assert_refused(it.correct("one", 3, ReviewChange::Withdraw), ErrorKind::Invalid, Some(Field::Review));
    it.assert_valid("one");
}

#[test]
fn a_review_that_is_moved_has_a_higher_sequence_in_the_calendar() {
    let it = Investment::piloted();
    let entry = || {
        let calendar = it.portfolio().calendar(jiff::Timestamp::now());
        ["UID:", "DTSTART;VALUE=DATE:", "SEQUENCE:"]
            .map(|key| calendar.lines().find_map(|line| line.strip_prefix(key)).unwrap().to_owned())
    };
    let [id, _, before] = entry();
    it.review("one", ReviewForm { next_review: some("2021-03-01"), ..use_of("70%") }).unwrap();
    let [same, day, after] = entry();
    assert_eq!((same, day.as_str()), (id, "20210301"));
    assert!(after.parse::<u32>().unwrap() > before.parse().unwrap());
}
