//! The parts that need no run.

use crate::runs::{EXAMPLE, example};
use kriterion_core::load::Loaded;
use kriterion_web::document::{Document, Part};
use kriterion_web::{Analysis, html};

#[test]
fn a_case_is_analysed_with_no_run() {
    let Loaded { case, appraisal } = example(EXAMPLE);
    let analysis = Analysis::new(&case, appraisal.as_ref());
    let tornado = html(&analysis.tornado(), 2);
    assert!(tornado.contains("<h2>What moves the value</h2>") && tornado.contains("9.886%"), "{tornado}");
    assert_eq!(tornado.matches("role=\"img\" aria-label=").count(), 5);
    assert!(html(&analysis.must_be_true(), 2).contains("above 9.886%"));

    let views = vec![Part::view("all", "All", [analysis.evidence_map(), analysis.numbers()].concat())];
    let page = Document {
        kicker: "Case",
        title: "T".into(),
        opening: analysis.headline(),
        second_page: Vec::new(),
        views,
        footer: "F".into(),
    };
    for text in [page.html(), page.markdown()] {
        assert!(["£5.09m", "-£5.35m", "£38.1m", "£6,028,000"].iter().all(|figure| text.contains(figure)), "{text}");
    }
}

#[test]
fn a_case_without_economics_has_no_figures() {
    let mut case = example(EXAMPLE).case;
    case.economics = None;
    let analysis = Analysis::new(&case, None);
    assert!(analysis.numbers().is_empty());
    assert_eq!(html(&analysis.headline(), 2).matches("not recorded").count(), 2);
    assert!(html(&analysis.findings(), 2).contains("has no economics"));
}
