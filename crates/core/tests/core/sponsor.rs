//! The sponsor's words, the risk register and the rules for a round.

use crate::cases::{BRIEF, sources};
use kriterion_core::case::Case;
use kriterion_core::figures::Figures;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::load::{Sources, load};

const LINE: &str = "discount_rate = 0\nperiods = 1\nlines = [{ id = 'a', kind = 'cost', formula = 1 }]";

fn with(text: &str) -> Result<Case, String> {
    let sources = Sources { case: format!("{BRIEF}{text}"), ..Sources::default() };
    load(&sources).map(|loaded| loaded.case).map_err(|problems| problems.to_string())
}

fn risk(id: &str, likelihood: &str, impact: &str) -> String {
    format!("[[risks]]\nid = '{id}'\nrisk = 'R'\nowner = 'cio'\nlikelihood = '{likelihood}'\nimpact = '{impact}'\n")
}

#[test]
fn words_that_are_left_blank_change_no_fingerprint() {
    let blank = with("requires = []\nmandatory = false\n[sponsor_words]\nneed = '  '\n").unwrap();
    assert_eq!(fingerprint(&blank), fingerprint(&with("").unwrap()));
    let stored = serde_json::to_string(&blank).unwrap();
    assert!(
        ["sponsor_words", "risks", "requires", "excludes", "mandatory"]
            .iter()
            .all(|key| !stored.contains(&format!("\"{key}\":")))
    );
}

#[test]
fn mistakes_are_named() {
    let mistakes = [
        ("requires = ['test']".into(), "`test` requires itself"),
        ("requires = 'crm'\nexcludes = ['crm']".into(), "both requires and excludes `crm`"),
        ("excludes = ['The CRM case']".into(), "`The CRM case` cannot be an id"),
        ("[sponsor_words]\nneeds = 'More'".into(), "did you mean `need`?"),
        (format!("[sponsor_words]\nneed = '{}'", "a".repeat(10_001)), "over the limit of 10,000 characters"),
        (risk("a", "often", "high"), "use one of LOW, MEDIUM, HIGH"),
        (risk("a", "low", "high").repeat(2), "duplicate id `a`"),
        (risk("a", "low", "high").replace("'cio'", "''"), "`owner` is empty"),
    ];
    for (text, message) in mistakes {
        let problems = with(&text).unwrap_err();
        assert!(problems.contains(message), "{message}: {problems}");
    }
}

#[test]
fn the_worst_risk_comes_first() {
    let risks = [("a", "low", "medium"), ("b", "high", "low"), ("c", "low", "high"), ("d", "medium", "medium")];
    let case = with(&risks.map(|(id, likelihood, impact)| risk(id, likelihood, impact)).concat()).unwrap();
    assert_eq!(case.risks_by_severity().iter().map(|risk| &risk.id[..]).collect::<String>(), "dcba");
}

#[test]
fn each_of_the_five_cases_is_empty_until_a_part_of_it_is_written() {
    let empty = |case: &Case| Vec::from_iter(case.five_cases().iter().filter(|each| each.empty).map(|each| each.name));
    assert_eq!(empty(&with("").unwrap()), ["strategic", "economic", "commercial", "financial", "management"]);
    let mut sources = sources(&[], &LINE.replace("formula", "cash = false, formula"));
    assert_eq!(empty(&load(&sources).unwrap().case), ["strategic", "commercial", "financial", "management"]);
    sources.economics = Some(LINE.into());
    sources.case += &format!("[sponsor_words]\nneed = 'N'\n{}", risk("a", "low", "low"));
    let case = load(&sources).unwrap().case;
    assert_eq!(empty(&case), ["commercial"]);
    assert_eq!(case.five_cases()[4].missing, ["delivery plan"]);
}

#[test]
fn a_figure_of_the_sponsor_may_be_repeated_only_as_the_sponsors() {
    let case = with("[sponsor_words]\nneed = 'We lose £730k a year.'\n").unwrap();
    for figures in [Figures::new(&case, None), Figures::with_sums(&case, None)] {
        assert_eq!(figures.check("The sponsor's loss of £730k a year has no evidence.", &[]), Ok(()));
        let as_fact = figures.check("We lose £730k a year.", &[]).unwrap_err();
        assert!(as_fact.contains("only the sponsor's claim"), "{as_fact}");
        assert!(figures.check("The sponsor says that we lose £910k.", &[]).is_err());
    }
}

#[test]
fn nothing_is_worked_out_from_a_figure_of_the_sponsor_and_repeating_it_does_not_make_it_known() {
    let case = with("[sponsor_words]\nneed = 'We lose £730k a year, and £90k in fines.'\n").unwrap();
    let mut figures = Figures::with_sums(&case, None);
    let sum = figures.check("The sponsor's £730k and £90k make £820k.", &[]).unwrap_err();
    assert!(sum.contains("£820k is neither"), "{sum}");
    figures.allow_repeated("The sponsor's £730k is doubtful, and £55k is not.");
    assert_eq!(figures.check("It is £55k.", &[]), Ok(()));
    assert!(figures.check("We lose £730k.", &[]).unwrap_err().contains("only the sponsor's claim"));
}
