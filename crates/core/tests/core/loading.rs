//! Mistakes, limits, and files as people type them.

use crate::cases::{BRIEF, sources};
use kriterion_core::load::{Sources, load};
use std::path::Path;

/// A file in `mistakes` stands in for the case file that its name starts with.
#[test]
fn each_mistake_has_its_message() {
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/core/mistakes")).unwrap() {
        let path = entry.unwrap().path();
        let (name, text) = (path.file_stem().unwrap().to_str().unwrap(), std::fs::read_to_string(&path).unwrap());
        let mut sources = Sources { economics: None, ..sources(&[("saving", 2.0, [0.0, 3.0])], "") };
        match name.split('-').next() {
            Some("case") => sources.case = text,
            Some("economics") => sources.economics = Some(text),
            Some("injection") => sources.injection = Some(text),
            _ => sources.charters = vec![("seat.toml".into(), text)],
        }
        let problems = load(&sources).expect_err(name);
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, problems);
        });
    }
}

#[test]
fn past_a_limit_a_case_is_refused() {
    let lines = |count: usize, formula: &str| -> String {
        (0..count).map(|id| format!("[[lines]]\nid = 'a{id}'\nkind = 'cost'\nformula = '{formula}'\n")).collect()
    };
    let names: Vec<String> = (0..60).map(|number| format!("a{number}")).collect();
    let inputs: Vec<_> = names.iter().map(|name| (name.as_str(), 1.0, [0.0, 2.0])).collect();
    let too_much = [
        (1_201, lines(1, "1"), "over the limit of 1200"),
        (1, lines(1_001, "1"), "over the limit of 1000"),
        (1, lines(1, &"1+".repeat(1_001)), "over the limit of 2000 characters"),
        (1, lines(1, &"(".repeat(65)), "past the limit of 64 levels"),
        (1_200, lines(10, &names.join("+")), "steps, which is the limit"),
    ];
    for (periods, lines, message) in too_much {
        let economics = format!("discount_rate = 0\nperiods = {periods}\n{lines}");
        let problems = load(&sources(&inputs, &economics)).unwrap_err();
        assert!(problems.0.len() == 1 && problems.to_string().contains(message), "{message}: {problems}");
    }
}

#[test]
fn at_the_limits_of_length_nothing_overflows() {
    let chain: String = (1..1_000).map(|step| format!("n{} = 'n{step}'\n", step - 1)).collect();
    let longest = "1+".repeat(999) + "1";
    let line = "lines = [{ id = 'a', kind = 'benefit', formula = 'n0' }]";
    let economics = format!("discount_rate = 0\nperiods = 1\n{line}\n[names]\n{chain}n999 = '{longest}'");
    assert_eq!(load(&sources(&[], &economics)).unwrap().appraisal.unwrap().preferred.npv.mid, 1_000.0);
}

#[test]
fn loose_typing_gives_the_same_case() {
    let case = |text: String| load(&Sources { case: text, ..Sources::default() }).unwrap().case;
    let item = "[[evidence]]\nid = 'e'\nattestation = 'REAL'\nsource = 'S'\nstrength = 'LOW'\n";
    let clean = format!("{BRIEF}{item}category = 'EXPERT_JUDGMENT'\nclaim = 'C'\nperiod = '2026'\ntags = ['cost']");
    let loose = format!("{item}category = 'Expert judgement'\nclaim = ' C '\nperiod = 2026\ntags = 'cost'\n{BRIEF}");
    assert_eq!(case(loose.replace("amount = 100", "amount_gbp = '100'").replace('\n', "\r\n")), case(clean));
}
