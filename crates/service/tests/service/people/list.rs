//! The list of people, and changes to it.

use super::*;
use ErrorKind::{Conflict, Failed, Forbidden, Invalid};
use kriterion_service::people::{People, Person, Role};

fn listed(it: &Office, id: &str) -> Person {
    it.workspace().people().unwrap().unwrap().find(id).unwrap().clone()
}

#[test]
fn every_mistake_in_a_list_is_named_with_its_line() {
    let key = Key::generate().public();
    let text = format!(
        "[[people]]\nid = 'a'\nname = 'A'\nroles = ['aprover']\nlimt = 5\nkey = '{key}'\n\
         [[people]]\nid = 'b'\nroles = []\nlimit = -1\nkey = '{key} a comment'\n"
    );
    let mistakes = People::parse(&text).unwrap_err();
    let found: Vec<(usize, &str)> = mistakes.iter().map(|it| (it.line, it.message.as_str())).collect();
    let expected = [
        (1, "`a`: there is no key `limt`"),
        (1, "`a`: there is no role `aprover`"),
        (7, "`b`: `name` is missing"),
        (7, "`b`: the limit -1 is not an amount"),
        (7, "`b`: `a` has the same key"),
    ];
    assert_eq!(found, expected);
    assert_eq!(mistakes[0].hint, "did you mean `limit`?");
}

#[test]
fn an_edit_by_hand_takes_away_at_once_and_gives_nothing_until_it_is_signed() {
    let it = Office::new();
    it.decide("one", "cfo", pilot("900k")).unwrap();
    it.contract("one", "cfo").unwrap();
    let signed_in = Actor::signed_in(&it.workspace(), "CFO@example.com").unwrap();
    it.edit("people.toml", "limit = 250_000", "limit = 9_000_000");
    it.edit("people.toml", "id = 'cfo'", "id = 'newcomer'");
    assert_eq!(listed(&it, "cio").limit, Some(250_000.0));
    assert_refused(it.actor("newcomer"), Forbidden, "until an admin signs them");
    assert_refused(
        decide(&it.folder("one"), &corrected(pilot("1k")), &signed_in, &now()),
        Forbidden,
        "not on the list",
    );
    assert_refused(it.change("cio", Change::SignFile), Forbidden, "needs the role admin");

    // A change to someone else does not carry the edits in with it.
    assert_eq!(it.change("admin", Change::Remove("reader".into())).unwrap().unsigned_edits.len(), 3);
    assert_eq!(listed(&it, "cio").limit, Some(250_000.0));
    let roster = it.change("admin", Change::SignFile).unwrap();
    assert_eq!(roster.history[2].changes[0], "Test cio (cio): limit from 250,000 to 9,000,000.");
    assert_eq!((listed(&it, "cio").limit, roster.unsigned_edits.len()), (Some(9_000_000.0), 0));
    // What the removed person did stands on the authority that they had then.
    assert_eq!(it.validate("one", &it.auditor()).breaches, []);
}

#[test]
fn deleting_the_list_does_not_switch_the_rules_off() {
    let it = Office::new();
    it.change("admin", Change::SignFile).unwrap();
    let before = it.workspace().people().unwrap();
    fs_err::remove_file(it.path("people.toml")).unwrap();
    let typed = DecisionForm { owner: "cfo".into(), ..pilot("9m") };
    assert_refused(decide(&it.folder("one"), &typed, &Actor::Typed, &now()), Forbidden, "who is listed");
    assert_refused(it.actor("cfo"), Failed, "people restore");
    assert_eq!(Some(people::restore(&it.workspace()).unwrap().in_force), before);
}

#[test]
fn a_signed_change_keeps_the_files_comments_and_an_admin() {
    let it = Office::new();
    let person = Person { id: "cto".into(), name: "Test cto".into(), roles: vec![Role::Member], ..Person::default() };
    let seen = Some(people::roster(&it.workspace()).unwrap().version);
    it.change("admin", Change::Add(person.clone())).unwrap();
    it.change("admin", Change::Replace(Person { roles: vec![Role::Member, Role::Approver], ..listed(&it, "cfo") }))
        .unwrap();
    let text = fs_err::read_to_string(it.path("people.toml")).unwrap();
    assert!(text.starts_with("# Test identities.\n") && text.contains("limit = 1_000_000"), "{text}");
    assert_eq!(listed(&it, "cto"), person);

    let before = it.files();
    let stale = ChangeForm { change: Change::Remove("cto".into()), reason: None, seen };
    let admin = it.actor("admin").unwrap();
    assert_refused(people::change(&it.workspace(), &stale, &admin, &now()), Conflict, "after you began");
    let twin = Person { id: "twin".into(), ..listed(&it, "cfo") };
    assert_refused(it.change("admin", Change::Add(twin)), Invalid, "has the same key");
    assert_refused(it.change("admin", Change::Remove("admin".into())), Conflict, "leaves no admin");
    assert_eq!(it.files(), before);
}

#[test]
fn a_list_with_no_admin_can_be_changed_only_to_name_one() {
    let it = Office::new();
    it.edit("people.toml", "['admin']", "['reader']");
    let promoted =
        |id| Change::Replace(Person { roles: [listed(&it, id).roles, vec![Role::Admin]].concat(), ..listed(&it, id) });
    assert_refused(it.change("cio", promoted("cio")), Forbidden, "someone else");
    assert_refused(
        it.change("cio", Change::Replace(Person { limit: None, ..listed(&it, "cio") })),
        Forbidden,
        "someone else",
    );
    it.change("cio", promoted("admin")).unwrap();
    assert_refused(it.change("cio", promoted("reader")), Forbidden, "needs the role admin");
}
