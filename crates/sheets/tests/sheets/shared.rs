//! Every sheet that has been reported as misread. They are outside the project, in the folder KRITERION_SHARED.

use crate::common::{answered, bare, follow, new_case, npv};
use kriterion_core::load::Sources;
use kriterion_core::vocabulary::Level;
use kriterion_sheets::{Cause, EvidenceOptions, Setting, Upload, import_evidence};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each file, the true answers to what it is asked, and its NPV.
const IMPORTED: [(&str, &[&str], f64); 29] = [
    ("model.xlsx", &[], 485_720.0),
    ("model-blank-row3.xlsx", &[], 485_720.0),
    ("model-tbc.xlsx", &["whole row"], 485_720.0),
    ("model-usd.xlsx", &["whole case is in USD"], 485_720.0),
    ("model-3sheets.xlsx", &[], 221_587.0),
    ("placeholder-no-totals.xlsx", &["changes nothing"], 136_786.0),
    ("opt-sub.xlsx", &["an option"], 189_869.0),
    ("headcount.xlsx", &["a count", "a count"], 291_373.0),
    ("net-savings-no-totals.xlsx", &["of its own", "of its own"], 85_244.0),
    ("opts-v1.csv", &[], 186_900.0),
    ("opts-v3.csv", &[], 186_900.0),
    ("currency-becomes-pounds/dollars.csv", &["whole case is in USD"], 130_839.0),
    ("currency-becomes-pounds/euros.csv", &["whole case is in EUR"], 130_839.0),
    ("currency-becomes-pounds/reais.xlsx", &["whole case is in BRL"], 130_839.0),
    ("format-scaled-thousands/plan.xlsx", &[], 130_839.0),
    ("format-scaled-thousands/with-checks.xlsx", &[], 130_839.0),
    ("hidden-row/plan.xlsx", &["only what can be seen"], 130_839.0),
    ("monthly-rate/plan.csv", &["1% a month"], -56_990.0),
    ("monthly-rate/beside.csv", &["1% a month"], -56_990.0),
    ("unknown-scale-words/bare.csv", &[], 130_839.0),
    ("unknown-scale-words/crore.csv", &["whole case is in INR"], 1_308_387_949.0),
    ("unknown-scale-words/lakhs.csv", &["whole case is in INR"], 13_083_879.0),
    ("unknown-scale-words/eur1000.csv", &["whole case is in EUR"], 130_839.0),
    ("unknown-scale-words/kusd.csv", &["whole case is in USD"], 130_839.0),
    ("unknown-scale-words/mmusd.csv", &["whole case is in USD"], 130_838_795.0),
    ("unknown-scale-words/msek.csv", &["whole case is in SEK"], 130_838_795.0),
    ("revenue.csv", &[], -400.0),
    ("thousands.csv", &[], 100_000.0),
    ("ofwhich.csv", &[], 300.0),
];
const UNDISCOUNTED: [&str; 3] = ["revenue.csv", "thousands.csv", "ofwhich.csv"];

const REFUSED: [(&str, Cause, &str); 7] = [
    ("actuals.csv", Cause::Actuals, "these are actuals"),
    ("journal.csv", Cause::Actuals, "a journal"),
    ("model.ods", Cause::Unreadable, "OpenDocument"),
    ("roundtrip-helpdesk.xlsx", Cause::OwnWorkbook, "Kriterion exported"),
    ("currency-becomes-pounds/kroner.xlsx", Cause::Currency, "`kr` may be a currency"),
    ("placeholder-zero-results/no-total.xlsx", Cause::Value, "never calculated"),
    ("placeholder-zero-results/plan.xlsx", Cause::Value, "never calculated"),
];

#[test]
#[ignore = "reads the folder KRITERION_SHARED"]
fn every_reported_sheet_gives_the_right_value_or_names_the_cause() {
    let folder =
        PathBuf::from(std::env::var_os("KRITERION_SHARED").expect("KRITERION_SHARED is set")).join("faults/sheets");
    let mut unread = files_in(&folder);
    let mut read = |name: &str| {
        unread.remove(&folder.join(name));
        std::fs::read(folder.join(name)).unwrap()
    };
    for (name, choices, expected) in IMPORTED {
        let rate = if UNDISCOUNTED.contains(&name) { "0.0" } else { "0.08" };
        let case = Sources { economics: new_case().economics.map(|text| text.replace("0.08", rate)), ..new_case() };
        let done = follow(&case, read(name), choices);
        assert_eq!(npv(&done).round(), expected, "{name}");
        assert!(done.reconciliation.iter().all(|check| check.agrees), "{name}: {:?}", done.reconciliation);
    }
    for (name, cause, words) in REFUSED {
        let refusal = answered(&new_case(), read(name), &[]).map(|done| done.lines).unwrap_err();
        assert!(refusal.questions[0].cause == cause && refusal.to_string().contains(words), "{name}: {refusal}");
    }
    let kroner =
        answered(&new_case(), read("currency-becomes-pounds/kroner.xlsx"), &[Setting::Currency("NOK".into())]).unwrap();
    assert_eq!((kroner.loaded.case.currency().0, npv(&kroner).round()), ("NOK", 130_839.0));
    for (name, words) in
        [("implausible-value/plan.csv", "implausible"), ("model-3sheets.xlsx", "These assumptions drive nothing")]
    {
        assert!(follow(&new_case(), read(name), &[]).warnings.iter().any(|warning| warning.contains(words)), "{name}");
    }
    let first = follow(&new_case(), read("opts-v1.csv"), &[]);
    assert_eq!(npv(&follow(&first.sources, read("opts-v3.csv"), &[])).round(), 186_900.0);

    let mut evidence = |sources: &Sources, name: &str| {
        import_evidence(sources, &Upload { name, bytes: &read(name), ..Upload::default() }, &EvidenceOptions::default())
            .unwrap()
    };
    let first = evidence(&bare(), "evidence.xlsx");
    let corrected = evidence(&first.sources, "evidence-corrected.xlsx");
    assert_eq!(
        (corrected.loaded.case.evidence.len(), corrected.updated.len(), corrected.updated[0].item.strength),
        (3, 1, Level::Medium)
    );
    assert_eq!(evidence(&bare(), "evidence-screen-words.xlsx").items.len(), 2);
    assert_eq!(unread, BTreeSet::new(), "these files have no expected result");
}

fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { [path].into() });
    files.filter(|path| path.extension().is_some_and(|ending| ending != "md")).collect()
}
