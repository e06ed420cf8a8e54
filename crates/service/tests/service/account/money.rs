//! Released money belongs to the investment, whichever run a decision is filed under.

use super::*;
use kriterion_engine::life::State;

#[test]
fn a_fresh_run_that_is_deferred_leaves_the_money_and_its_review() {
    let it = Investment::piloted();
    it.run("fresh", Action::Pilot);
    assert_refused(it.decide("fresh", decision(Action::Pilot)), ErrorKind::NeedsAnswer, Some(Field::Amount));
    it.decide("fresh", decision(Action::Defer)).unwrap();
    let (account, portfolio) = (it.account(), it.portfolio());
    assert_eq!((account.released, account.state, account.action), (420_000.0, State::Funded, Some(Action::Defer)));
    assert_eq!((portfolio.reviews[0].run.as_str(), portfolio.reviews[0].date.year()), ("one", 2020));
    assert_eq!(it.review("fresh", use_of("70%")).unwrap().act.run, "one");
}

#[test]
fn two_revisits_of_one_run_add_up_and_money_at_risk_is_one_figure() {
    let mut it = Investment::piloted();
    it.revisit("one", "two", Action::Scale);
    it.revisit("one", "three", Action::Defer);
    // The discovery stage was skipped, so its £50k is not at risk.
    assert_says(&it.page_one("two"), &["Released £420k", "Money at risk £2.02m"]);
    it.decide("two", decision(Action::Scale)).unwrap();
    it.decide("three", decision(Action::Defer)).unwrap();
    assert_eq!((it.account().released, it.account().at_risk), (2_020_000.0, 2_020_000.0));
    for run in ["one", "two", "three"] {
        let page = it.page_one(run);
        assert_says(&page, &["Released £2.02m", "At risk now £2.02m"]);
        assert!(!page.contains("Money at risk"), "{page}");
    }
}

#[test]
fn a_hold_on_a_revisit_is_funded_and_on_hold() {
    let mut it = Investment::piloted();
    it.revisit("one", "two", Action::Hold);
    it.decide("two", decision(Action::Hold)).unwrap();
    assert_says(&it.portfolio_page(), &["Funded, on hold", "£420k"]);
    assert_says(&it.page_one("two"), &["Status Funded, on hold"]);
    assert_says(&std::fs::read_to_string(it.folder("one").path().join("report.html")).unwrap(), &["Funded, on hold"]);
    assert_eq!(it.change("two", Course::Continue, "Ready.").unwrap().account.state, State::Funded);
}

#[test]
fn an_amount_beside_an_action_that_funds_nothing_is_refused_or_asked_about() {
    let it = Investment::example("coding-agent-rollout");
    it.run("one", Action::Pilot);
    for action in [Action::Reject, Action::Stop] {
        let form = DecisionForm { confirm_amount: true, ..releasing(action, "£420k") };
        assert_refused(it.decide("one", form), ErrorKind::Invalid, Some(Field::Amount));
    }
    for action in [Action::Defer, Action::Hold] {
        assert_refused(
            it.decide("one", releasing(action, "£420k")),
            ErrorKind::NeedsAnswer,
            Some(Field::ConfirmAmount),
        );
    }
    assert_eq!(it.account().state, State::Undecided);
    let meant = DecisionForm { confirm_amount: true, ..releasing(Action::Defer, "£420k") };
    assert_eq!(it.decide("one", meant).unwrap().account.released, 420_000.0);
}

#[test]
fn scaling_past_the_last_stage_releases_what_is_left_and_more_needs_a_reason() {
    let mut it = Investment::piloted();
    let accepting = || DecisionForm { disposition: Some(Disposition::Accept), ..decision(Action::Scale) };
    for (parent, run) in [("one", "two"), ("two", "three"), ("three", "four")] {
        it.revisit(parent, run, Action::Scale);
        it.decide(run, accepting()).unwrap();
    }
    let advice = Run::load(&it.folder("four")).unwrap().deliberation.recommendation.unwrap();
    assert_eq!((advice.amount, it.account().released), (Some(50_000.0), 4_200_000.0));

    it.revisit("four", "five", Action::Scale);
    assert_refused(it.decide("five", accepting()), ErrorKind::NeedsAnswer, Some(Field::Amount));
    let more = releasing(Action::Scale, "100k");
    assert_refused(it.decide("five", more.clone()), ErrorKind::NeedsAnswer, Some(Field::ReleaseReason));
    it.decide("five", DecisionForm { release_reason: some("Prices rose."), ..more }).unwrap();
    let paper = words(&std::fs::read_to_string(it.folder("five").path().join("report.html")).unwrap());
    assert_says(&paper, &["Released £4.3m", "£100,000 over the ask", "Prices rose."]);
}

#[test]
fn accepting_advice_to_release_the_whole_ask_releases_what_is_left_of_it() {
    let it = Investment::piloted();
    let edition = kriterion_engine::protocol::Recipe::Audit.latest();
    it.play("audit", Setup { edition, ..Setup::new(it.case.clone(), "scripted:model") }, |reply| {
        let lists = ["corrections", "blockers", "duties", "objections", "rejected", "upheld"];
        for (key, value) in lists.map(|list| (list, json!([]))).into_iter().chain([("recommendation", json!("SCALE"))])
        {
            if let Some(field) = reply.get_mut(key) {
                *field = value;
            }
        }
    });
    let accepting = DecisionForm { disposition: Some(Disposition::Accept), ..decision(Action::Scale) };
    assert_eq!(it.decide("audit", accepting).unwrap().account.released, 4_200_000.0);
    it.sign("audit", terms()).unwrap();
    it.assert_valid("audit");
}

#[test]
fn a_correction_of_the_reasons_keeps_the_amount() {
    let it = Investment::example("coding-agent-rollout");
    it.run("one", Action::Pilot);
    it.decide("one", DecisionForm { gate: Some(vec!["Ask the users.".into()]), ..releasing(Action::Pilot, "250k") })
        .unwrap();
    let reworded = DecisionForm { rationale: "Clearer.".into(), reason: some("Unclear."), ..decision(Action::Pilot) };
    let account = it.decide("one", reworded).unwrap().account;
    let decision = &account.history.releases[0].decision;
    assert_eq!((account.released, &*decision.rationale), (250_000.0, "Clearer."));
    assert_eq!(decision.own_gate(), ["Ask the users."]);
}

#[test]
fn money_leaves_the_record_only_by_a_correction_that_says_so() {
    let it = Investment::piloted();
    it.review("one", use_of("50%")).unwrap();
    let correction = |action| DecisionForm { reason: some("Wrong."), ..decision(action) };
    assert_refused(it.decide("one", correction(Action::Reject)), ErrorKind::NeedsAnswer, Some(Field::NeverReleased));
    assert_eq!(it.decide("one", correction(Action::Hold)).unwrap().account.released, 420_000.0);
    it.review("one", finding("2020-07-31", &[("as-productivity-uplift", "9%")])).unwrap();
    assert_eq!(it.decide("one", correction(Action::Stop)).unwrap().account.released, 420_000.0);
    let denied = it.decide("one", DecisionForm { never_released: true, ..correction(Action::Stop) }).unwrap();
    assert_eq!((denied.account.released, denied.account.state), (0.0, State::Stopped));
    it.assert_valid("one");
}

#[test]
fn stopping_a_signed_contract_leaves_its_commitment_at_risk() {
    let it = Investment::example("data-centre-exit");
    it.run("one", Action::Scale);
    let funded = it.decide("one", decision(Action::Scale)).unwrap().account;
    let stopped = it.change("one", Course::Stop, "Too dear.").unwrap().account;
    let commitment = funded.history.releases[0].decision.gate.as_ref().unwrap().commitment;
    assert!(commitment > 1e6);
    assert_eq!((stopped.released, stopped.at_risk), (funded.released, commitment));
    it.assert_valid("one");
}

#[test]
fn a_request_sent_twice_at_once_is_recorded_once() {
    let it = Investment::example("coding-agent-rollout");
    it.run("one", Action::Pilot);
    let requests: [&(dyn Fn() -> Result<Recorded> + Sync); 5] = [
        &|| it.decide("one", DecisionForm { acts_seen: Some(0), ..decision(Action::Pilot) }),
        &|| it.sign("one", terms()),
        &|| it.review("one", use_of("6%")),
        &|| it.correct("one", 1, ReviewChange::Amend(use_of("66%"))),
        &|| it.change("one", Course::Stop, "Enough."),
    ];
    for (before, request) in requests.into_iter().enumerate() {
        let repeated = std::thread::scope(|scope| {
            [scope.spawn(request), scope.spawn(request)].map(|click| click.join().unwrap().unwrap().repeated)
        });
        assert_ne!(repeated[0], repeated[1]);
        assert_eq!(it.account().history.acts.len(), before + 1);
    }
}

#[test]
fn a_copy_of_a_run_counts_once_and_an_edited_run_is_flagged() {
    let it = Investment::piloted();
    let (run, copy) = (it.folder("one"), it.folder("one-copy"));
    for folder in ["", "events"] {
        std::fs::create_dir_all(copy.path().join(folder)).unwrap();
        for entry in std::fs::read_dir(run.path().join(folder)).unwrap().flatten().filter(|it| it.path().is_file()) {
            std::fs::copy(entry.path(), copy.path().join(folder).join(entry.file_name())).unwrap();
        }
    }
    assert_eq!(it.account().released, 420_000.0);
    assert_says(&it.portfolio_page(), &["one-copy is a copy of one"]);

    it.run("fresh", Action::Scale);
    let event = run.path().join("events/0001.json");
    std::fs::write(&event, std::fs::read_to_string(&event).unwrap().replace("420000", "20000")).unwrap();
    assert_says(&it.portfolio_page(), &["Record damaged", "the totals may be wrong"]);
    assert_says(&it.page_one("fresh"), &["A record of this case is damaged"]);
    assert_refused(it.decide("fresh", decision(Action::Scale)), ErrorKind::Unsound, None);
}
