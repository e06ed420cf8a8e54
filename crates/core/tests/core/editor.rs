use kriterion_core::editor::{Document, Ids, number, numbers};
use kriterion_core::load::Sources;

#[test]
fn comments_and_layout_outlast_every_kind_of_change() {
    let text =
        "rate = 0.08  # ours\n\n# The costs\n[[lines]]\nid = 'a'\n\n[[lines]]\nid = 'b'\nrange = [1, # low\n  2]\n";
    let mut document = Document::open("economics.toml", text).unwrap();
    assert_eq!(document.to_string(), text);
    document.set("rate", number(0.1));
    document.set("lines.1.range.1", number(2_000.0));
    document.set(&["names", "a.b"][..], numbers(&[1.0, 2.5]));
    document.unset("absent.key");
    document.remove("lines", document.position("lines", "a").unwrap());
    let expected = "rate = 0.1  # ours\n\n# The costs\n\n[[lines]]\nid = 'b'\nrange = [1, # low\n  2_000]\n\n[names]\n\"a.b\" = [1, 2.5]\n";
    assert_eq!(document.to_string(), expected);
}

#[test]
fn a_first_entry_goes_below_the_closing_comments() {
    let mut document = Document::open("economics.toml", "periods = 5\n#period = \"year\"\n").unwrap();
    let index = document.push("lines");
    document.set(format!("lines.{index}.id"), "build");
    assert_eq!(document.to_string(), "periods = 5\n#period = \"year\"\n\n[[lines]]\nid = \"build\"\n");
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_refused() {
    let problem = Document::open("economics.toml", "periods = 5\nrate = ").unwrap_err();
    assert_eq!((&*problem.file, problem.position.unwrap().line), ("economics.toml", 2));
    assert_eq!(Document::open("economics.toml", "lines = [1]").unwrap_err().keys, ["lines"]);
}

#[test]
fn new_ids_are_free_in_every_file() {
    let mut ids = Ids::of(&Sources {
        case: "[[evidence]]\nid = 'ev-002'\n[[assumptions]]\nid = 'as-take_up'".into(),
        economics: Some("[names]\nsalary = 1\n[[lines]]\nid = 'build'".into()),
        injection: Some("[[evidence]]\nid = 'ev-009'".into()),
        ..Sources::default()
    });
    assert_eq!([ids.evidence(), ids.evidence()], ["ev-010", "ev-011"]);
    let assumptions = ["Take up", "Salary (£)", "2027 price", "Ask"].map(|label| ids.assumption(label));
    assert_eq!(assumptions, ["as-take-up-2", "as-salary-2", "as-input-2027-price", "as-input-ask"]);
    assert_eq!([ids.line("Build"), ids.line("Build"), ids.stage("!")], ["build-2", "build-3", "stage"]);
}
