use super::{Desk, id, refusal};
use kriterion_engine::case_folder::Author;
use kriterion_service::ErrorKind::{Conflict, Invalid, NeedsAnswer, NotFound};
use kriterion_service::edit::{self, Changes, List, Part};

fn assumption<'a>(label: &'a str, [value, low, high]: [&'a str; 3], unit: &'a str) -> Changes {
    let fields = [("label", label), ("value", value), ("range.0", low), ("range.1", high), ("unit", unit)];
    Changes::filling(fields.into_iter().chain([("owner", "CFO"), ("evidence_strength", "LOW")]))
}

#[test]
fn edits_conflict_only_over_the_same_field() {
    let desk = Desk::with("");
    let update = |changes: Changes| edit::update(&desk.folder, List::Assumptions, &id("as-saving"), &changes);
    update(Changes::default().and("value", "£100,000", "£90k")).unwrap();
    update(Changes::default().and("owner", "cfo", "COO")).unwrap();
    assert_eq!(refusal(update(Changes::default().and("value", "£100,000", "£80k"))), (Conflict, "value".into()));
    assert!(!update(Changes::default().and("owner", "cfo", "COO")).unwrap().changed);
    assert!(desk.folder.sources().unwrap().case.contains("value = 90_000    # from the trial"));
    assert_eq!(desk.folder.history().unwrap().undo.len(), 2);
}

#[test]
fn an_amount_typed_for_a_year_is_not_saved_for_a_month() {
    let desk = Desk::with("");
    let basis = Some(desk.files().basis(Part::Entry(List::Lines, 3)));
    desk.by_hand("economics.toml", "periods = 3", "periods = 3\nperiod = 'month'");
    let line = Changes { basis, ..Changes::filling([("label", "Rent"), ("kind", "cost"), ("formula", "£12k")]) };
    assert_eq!(refusal(edit::add(&desk.folder, List::Lines, &line)).0, Conflict);
}

#[test]
fn an_entry_is_found_by_its_id_whatever_has_happened_to_its_neighbours() {
    let desk = Desk::with("");
    let seen = desk.files().fingerprint(List::Lines, 1);
    edit::delete(&desk.folder, List::Lines, &id("outlay"), None).unwrap();
    assert_eq!(refusal(edit::delete(&desk.folder, List::Lines, &id("outlay"), None)).0, NotFound);
    edit::update(&desk.folder, List::Lines, &id("staff"), &Changes::filling([("from", "2")])).unwrap();
    assert_eq!(desk.appraisal().lines[0].amounts, [0.0, 0.0, 150e3, 150e3]);
    assert_eq!(refusal(edit::delete(&desk.folder, List::Lines, &id("staff"), Some(&seen))).0, Conflict);
}

#[test]
fn a_percentage_is_a_fraction_whatever_it_is_a_percentage_of() {
    let desk = Desk::with("");
    let add = |figures| edit::add(&desk.folder, List::Assumptions, &assumption("Errors", figures, "% of invoices"));
    assert_eq!(refusal(add(["0.5", "0.2", "0.9"])), (Invalid, "value".into()));
    add(["2%", "1%", "3%"]).unwrap();
    let case = desk.folder.load().unwrap().case;
    let errors = case.assumption("as-errors").unwrap();
    assert_eq!((errors.value, errors.range), (0.02, [0.01, 0.03]));
    assert_eq!(case.currency().quantity(errors.value, errors.unit.as_deref()), "2% of invoices");
    let shown = ["value", "unit"].map(|field| desk.files().shown(Part::Entry(List::Assumptions, 2), field));
    assert_eq!(shown, ["2%", "% of invoices"]);
}

#[test]
fn figures_are_right_or_refused_in_every_kind_of_field() {
    let desk = Desk::with("");
    let ask = |text: &str| {
        let from = desk.files().shown(Part::Question, "ask.amount");
        edit::question(&desk.folder, &Changes::default().and("ask.amount", from, text))
    };
    for (text, value) in [("£5b", 5e9), ("£2MM", 2e6), ("£1.5 mil", 1.5e6)] {
        ask(text).unwrap();
        assert_eq!(desk.folder.load().unwrap().case.brief.ask.amount, value);
    }
    for text in ["£40k a month", "50%", "$5"] {
        assert_eq!(refusal(ask(text)), (Invalid, "ask.amount".into()));
        let line = Changes::filling([("label", "Rent"), ("kind", "cost"), ("formula", text)]);
        assert_eq!(refusal(edit::add(&desk.folder, List::Lines, &line)), (Invalid, "formula".into()));
    }
    let rent = assumption("Rent", ["£40k a month", "£30k", "£50k"], "");
    assert_eq!(refusal(edit::add(&desk.folder, List::Assumptions, &rent)), (Invalid, "value".into()));
    let set = |text| kriterion_service::appraisal::appraise(&desk.folder, &[("take_up", text)]);
    assert_eq!(set("8").err().and_then(|error| error.field).as_deref(), Some("take_up"));
    assert_eq!(set("8%").unwrap().case.assumptions[1].value, 0.08);
}

#[test]
fn formulas_are_read_as_typed() {
    let desk = Desk::with("\n[names]\na = 2\nb = 3\nseats = 10\nx = 5\nplan_x_fee = 7\n");
    let typed = [
        ("a x 2 x b", "a * 2 * b"),
        ("1,200 x seats", "1200 * seats"),
        ("£1.5 mil X Seats", "1500000 * seats"),
        ("2x(seats + 1,000)", "2*(seats + 1000)"),
        ("£40k × Take up - x", "40000 * take_up - x"),
        ("Plan x fee x x", "plan_x_fee * x"),
        ("max(£1,200, 7.5% x ask)", "max(1200, 0.075 * ask)"),
    ];
    let save = |text: &str| {
        let from = desk.files().shown(Part::Entry(List::Lines, 1), "formula");
        edit::update(&desk.folder, List::Lines, &id("staff"), &Changes::default().and("formula", from, text))
    };
    for (text, stored) in typed {
        save(text).unwrap();
        assert_eq!(desk.files().economics.text("lines.1.formula"), Some(stored));
    }
    for text in ["max(seats, 1,200)", "$5 x seats", "1,20 x seats", "5 seats"] {
        assert_eq!(refusal(save(text)).1, "formula", "{text}");
    }
}

#[test]
fn one_fault_can_be_mended_while_it_hides_another() {
    let desk = Desk::with("");
    desk.by_hand("economics.toml", "(1 + take_up)", "(1 + takeup)");
    desk.by_hand("economics.toml", "\"ask\"", "\"ask / 0\"");
    let mend = |line, from, to| {
        edit::update(&desk.folder, List::Lines, &id(line), &Changes::default().and("formula", from, to))
    };
    assert_eq!(refusal(mend("staff", "saving * (1 + takeup)", "savng")).1, "formula");
    mend("staff", "saving * (1 + takeup)", "saving").unwrap();
    assert!(desk.folder.load().is_err());
    mend("outlay", "ask / 0", "ask").unwrap();
    desk.folder.load().unwrap();
}

#[test]
fn what_stands_in_the_way_is_named_in_the_screens_words() {
    let desk = Desk::with("\n[[scenarios]]\nid = 'low'\nset = { as-saving = 60_000 }\n");
    let error = edit::delete(&desk.folder, List::Assumptions, &id("as-saving"), None).unwrap_err().0.remove(0);
    assert_eq!(error.message, "this assumption is needed by the line “Staff saved”, the scenario “low”");

    let blank = edit::start(&desk.folder.path().with_file_name("blank"), None, &[], Author::default()).unwrap();
    let stage = Changes::filling([("label", "Trial"), ("action", "PILOT"), ("amount", "£5k")]);
    assert_eq!(
        edit::add(&blank, List::Stages, &stage).unwrap_err().0[0].hint.as_deref(),
        Some("add a cost or benefit first")
    );
}

#[test]
fn a_what_if_saves_only_what_was_moved_and_asks_before_it_widens_a_range() {
    let desk = Desk::with("");
    let save = |from, to, widen| {
        edit::save_what_if(&desk.folder, &Changes::default().and("as-take-up", from, to).fields, widen)
    };
    assert_eq!(refusal(save("50%", "90%", false)), (NeedsAnswer, "widen".into()));
    desk.by_hand("case.toml", "value = 100_000", "value = 70_000");
    save("50%", "90%", true).unwrap();
    let assumptions = desk.folder.load().unwrap().case.assumptions;
    assert_eq!((assumptions[0].value, assumptions[1].value, assumptions[1].range), (70e3, 0.9, [0.2, 0.9]));
    assert_eq!(refusal(save("50%", "30%", false)), (Conflict, "as-take-up".into()));
}

#[test]
fn two_cases_from_one_example_have_two_ids() {
    let desk = Desk::with("");
    let copy = edit::start(
        &desk.folder.path().with_file_name("Second desk"),
        desk.folder.sources().ok(),
        &[],
        Author::default(),
    )
    .unwrap();
    assert_eq!(copy.load().unwrap().case.brief.id, "second-desk");
}
