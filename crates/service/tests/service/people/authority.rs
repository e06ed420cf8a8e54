//! Roles, limits, countersignatures and one's own case.

use super::*;
use ErrorKind::{Conflict, Forbidden, Invalid, NeedsAnswer};
use kriterion_core::vocabulary::Disposition;
use kriterion_engine::life::{Life, State};

#[test]
fn whoever_lacks_the_authority_is_refused_and_nothing_is_written() {
    let it = Office::new();
    let before = it.files();
    let typed = DecisionForm { owner: "cfo".into(), ..pilot("1k") };
    assert_refused(decide(&it.folder("one"), &typed, &Actor::Typed, &now()), Forbidden, "only a person who is listed");
    assert_refused(it.decide("one", "stranger", pilot("1k")), Forbidden, "not on the list");
    for who in ["analyst", "reader", "admin"] {
        assert_refused(it.decide("one", who, pilot("1k")), Forbidden, "needs the role approver");
    }
    assert_refused(it.decide("one", "sponsor", pilot("1k")), Forbidden, "no one may approve their own case");
    assert_refused(it.decide("one", "cio", typed), Invalid, "cannot act in the name of `cfo`");
    assert_refused(it.decide("one", "cio", decision(Action::Pilot)), NeedsAnswer, "give the amount");
    let accepting = DecisionForm { disposition: Some(Disposition::Accept), ..pilot("1k") };
    assert_refused(it.decide("one", "cio", accepting), Invalid, "gave no advice");
    let borrowed = Actor::with_key(&it.workspace(), "cfo", it.keys["cio"].clone());
    assert_refused(borrowed.map_err(Into::into), Forbidden, "not the one that is listed");
    assert_refused(it.contract("one", "reader"), Forbidden, "author or approver");
    assert_eq!(it.files(), before);
}

#[test]
fn money_above_a_limit_is_released_only_by_another_approver_who_covers_it() {
    let it = Office::new();
    let referred = decide(&it.folder("one"), &pilot("900k"), &it.actor("cio").unwrap(), &now()).unwrap().account;
    assert_eq!((referred.state, referred.released, referred.at_risk), (State::AwaitingCountersignature, 0.0, 0.0));
    assert_eq!(portfolio(&it.path("runs"), now().date()).unwrap().totals[0].released, 0.0);
    assert!(!it.path("runs/one/human_decision.json").exists());
    assert!(it.decide("one", "cio", pilot("900k")).unwrap().repeated);
    assert_refused(it.contract("one", "cio"), Conflict, "awaits its countersignature");
    let waits_for = |who| awaiting(&it.path("runs"), &it.actor(who).unwrap()).unwrap().len();
    assert_eq!(["cio", "cfo", "sponsor", "analyst"].map(waits_for), [0, 1, 0, 0]);

    assert_refused(it.countersign("one", "cio", agree()), Forbidden, "cannot also countersign");
    assert_refused(it.countersign("one", "sponsor", agree()), Forbidden, "their own case");
    assert_refused(it.countersign("one", "admin", agree()), Forbidden, "needs the role approver");
    assert_eq!(it.countersign("one", "cfo", agree()).unwrap().account.released, 900_000.0);
    assert!(it.countersign("one", "cfo", agree()).unwrap().repeated);
    assert_refused(it.countersign("one", "board", agree()), Conflict, "countersigned it already");
    let decision = Life::load(&it.folder("one")).unwrap().decision.unwrap();
    assert_eq!(decision.time, referred.awaiting[0].time);
    assert!(decision.countersigned_at > Some(decision.time));
    assert_eq!([decision.by, decision.countersigned_by].map(|by| by.unwrap().person), ["cio", "cfo"]);
    it.contract("one", "analyst").unwrap();
    assert_eq!(it.validate("one", &it.auditor()).breaches, []);
}

#[test]
fn a_correction_above_a_limit_displaces_nothing_until_that_very_one_is_countersigned() {
    let it = Office::new();
    assert_eq!(it.decide("one", "cio", pilot("250k")).unwrap().account.released, 250_000.0);
    it.contract("one", "cio").unwrap();
    let first = it.decide("one", "cio", corrected(pilot("9m"))).unwrap();
    assert_eq!((first.account.released, first.account.state), (250_000.0, State::Funded));
    assert_refused(it.countersign("one", "cfo", agree()), Forbidden, "has a limit of £1,000,000");

    it.decide("one", "cio", corrected(pilot("8m"))).unwrap();
    let stale = CountersignForm { event: Some(first.act.event), ..agree() };
    assert_refused(it.countersign("one", "board", stale), Conflict, "replaced by another");
    let decline = CountersignForm { decline: Some("A test of declining.".into()), ..agree() };
    let declined = it.countersign("one", "board", decline).unwrap().account;
    assert_eq!((declined.released, declined.awaiting.len()), (250_000.0, 0));
    assert_refused(it.countersign("one", "board", agree()), Conflict, "was declined");

    it.decide("one", "cio", corrected(pilot("300k"))).unwrap();
    let agreed = it.countersign("one", "cfo", agree()).unwrap().account;
    assert_eq!((agreed.released, agreed.state), (300_000.0, State::Funded));
    assert_eq!(it.validate("one", &it.auditor()).breaches, []);
}

#[test]
fn a_limit_is_on_the_total_over_every_run_of_the_case() {
    let it = Office::new();
    it.decide("one", "cio", pilot("200k")).unwrap();
    it.run("runs/two");
    assert_eq!(it.decide("two", "cio", pilot("50001")).unwrap().account.awaiting[0].total, Some(250_001.0));

    // Other money moves first, so the total that was referred no longer holds.
    it.run("runs/three");
    assert!(it.decide("three", "cfo", pilot("790k")).unwrap().warnings.iter().any(|it| it.contains("lapses")));
    assert_refused(it.countersign("two", "cfo", agree()), Conflict, "lapsed");
    assert_eq!((it.account().released, it.validate("two", &it.auditor()).state), (990_000.0, Some(State::Undecided)));

    it.run("elsewhere/four");
    assert_refused(it.decide("../elsewhere/four", "cio", pilot("1k")), Conflict, "another folder of runs");
}

#[test]
fn no_limit_covers_a_total_that_cannot_be_added_up() {
    let it = Office::new();
    it.decide("one", "board", decision(Action::Pilot)).unwrap();
    it.run("runs/two");
    assert_eq!(it.decide("two", "cio", pilot("1k")).unwrap().account.awaiting[0].total, None);
    assert_refused(it.countersign("two", "cfo", agree()), Forbidden, "has no amount");

    let it = Office::new();
    it.edit("people.toml", "# Test identities.", "currency = 'EUR'");
    assert_eq!(it.decide("one", "cio", pilot("£1k")).unwrap().account.released, 0.0);
    assert_eq!(it.countersign("one", "board", agree()).unwrap().account.released, 1_000.0);
}

#[test]
fn a_sponsor_is_known_however_the_name_is_typed_and_an_unknown_one_draws_a_warning() {
    let mut it = Office::new();
    it.edit("people.toml", "Test cfo", "Test r\u{f4}le");
    it.case.brief.sponsor = Some("Someone else".into());
    it.run("runs/two");
    assert!(
        it.decide("two", "cio", pilot("1k")).unwrap().warnings[0].contains("`Someone else`, is no one on the list")
    );
    it.case.brief.sponsor = Some("TEST\u{a0}ro\u{302}le.".into());
    it.run("runs/three");
    assert_refused(it.decide("one", "cfo", pilot("1k")), Forbidden, "`cfo` sponsors `desk`");
}

#[test]
fn a_sponsor_may_stop_their_own_case_but_not_start_it_again() {
    let it = Office::new();
    it.decide("one", "cio", pilot("100k")).unwrap();
    let form = CourseForm { rationale: "A test.".into(), ..CourseForm::default() };
    let change = |course| change_course(&it.folder("one"), course, &form, &it.actor("sponsor").unwrap(), &now());
    change(Course::Stop).unwrap();
    assert_refused(change(Course::Continue), Forbidden, "their own case");
}

#[test]
fn a_folder_of_runs_outside_the_workspace_keeps_its_rules() {
    let (it, outside) = (Office::new(), TempDir::new().unwrap());
    let path = |run: &str| outside.path().join(run).display().to_string();
    it.run(&path("one"));
    it.decide(&path("one"), "cio", decision(Action::Defer)).unwrap();
    it.run(&path("two"));
    let typed = DecisionForm { owner: "cfo".into(), ..pilot("9m") };
    assert_refused(decide(&it.folder(&path("two")), &typed, &Actor::Typed, &now()), Forbidden, "who is listed");

    fs_err::remove_file(path(".kriterion-workspace")).unwrap();
    assert_refused(decide(&it.folder(&path("two")), &typed, &Actor::Typed, &now()), Forbidden, "are signed");
}
