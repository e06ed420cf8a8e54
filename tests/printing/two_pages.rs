//! The first two pages are two sheets, whatever the case, the size of paper and the format.

use crate::common::{Sandbox, source};
use crate::reading::{lay_out, pages};
use crate::{advise, decide, document, review_badly};
use kriterion_service::paper::{self, Format};
use kriterion_web::Advice;
use kriterion_web::document::Document;
use std::fmt::Write;

const LONG: &str = "Consolidation of the Worldwide Customer Relationship Management and Wholesale Warehouse Administration \
                    Platforms across Manufacturing, Distribution and Commercial Operations";

#[test]
#[ignore = "needs LibreOffice and poppler"]
fn the_first_two_pages_are_two_sheets() {
    let examples = fs_err::read_dir(source("examples")).unwrap().map(|entry| entry.unwrap());
    let examples = examples.filter(|entry| entry.path().join("case.toml").exists());
    let mut cases: Vec<(String, Sandbox, Vec<String>, String)> = examples
        .map(|entry| entry.file_name().into_string().unwrap())
        .map(|name| (name.clone(), Sandbox::with_example(&name), vec!["weekly use".into()], "A test.".into()))
        .collect();
    assert!(cases.len() >= 7);
    cases.push(("long".into(), long_case(), (1..=8).map(|n| format!("{LONG} {n}")).collect(), LONG.repeat(4)));

    let (out, mut names) = (Sandbox::new(), Vec::new());
    let mut print = |name: String, document: Document| {
        // The annexes start a fresh sheet and cannot move what is before them, and they take most of the time.
        let front = Document { views: Vec::new(), ..document };
        for size in ["A4", "Letter"] {
            out.write("kriterion.toml", format!("[organisation]\nname = 'A fictional company'\npaper_size = '{size}'"));
            for format in [Format::Pdf, Format::Docx] {
                let paper = paper::write(&front, format, &name, &out.path("")).unwrap();
                out.write(&format!("{name}-{size}.{}", format.ending()), paper.bytes);
            }
            names.push(format!("{name}-{size}"));
        }
    };
    for (name, sandbox, measures, words) in &cases {
        advise(sandbox);
        print(format!("{name}-advised"), document(sandbox, Advice::Open));
        decide(sandbox, &words[..words.len().min(LONG.len())], words);
        review_badly(sandbox, measures, words);
        print(format!("{name}-reviewed"), document(sandbox, Advice::Open));
    }

    let word_files: Vec<_> = names.iter().map(|name| out.path(&format!("{name}.docx"))).collect();
    lay_out(&word_files, &out.path("office"));
    let files = names.iter().flat_map(|name| [format!("{name}.pdf"), format!("office/{name}.pdf")]);
    let parted_sign = regex::Regex::new(r"\s[-−\u{2011}]\n[£$€]").unwrap();
    let is_two = |file: &String| {
        let pages = pages(&out.path(file));
        assert!(!parted_sign.is_match(&pages.concat()), "{file}: a line ends between a minus and its amount");
        pages.len() == 3 && pages[2].contains("Annexes")
    };
    assert_eq!(files.filter(|file| !is_two(file)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs poppler, and sets some fifty pages"]
fn the_annexes_of_a_long_case_start_on_page_three_and_hold_every_item() {
    let sandbox = long_case();
    advise(&sandbox);
    assert_eq!(sandbox.json("report r --out paper.pdf")["warnings"], serde_json::json!([]));
    let pages = pages(&sandbox.path("paper.pdf"));
    assert!(pages[2].contains("Annex A."), "{}", pages[2]);
    let all = pages.concat();
    assert_eq!((1..=300).find(|item| !all.contains(&format!("Finding {item}:"))), None);
}

/// Long names throughout, 300 items of evidence, and many options, assumptions, stages and risks.
fn long_case() -> Sandbox {
    let options: Vec<String> =
        (1..=7).map(|n| format!("replace_every_regional_platform_with_a_single_one_{n}")).collect();
    let mut case = format!(
        "[case]\nid = 'long'\ntitle = '{LONG}'\ndecision_requested = 'Should we fund the {LONG}, and the {LONG}?'\n\
         decision_owner = 'cio'\nsponsor = 'Director of the {LONG}'\ndeadline = '2027-03-01'\nalternatives = {:?}\n\
         ask = {{ type = 'capital_investment', amount = 123_456_789, duration = '36 months, for the {LONG}' }}\n",
        [&["do_nothing".to_owned()], options.as_slice()].concat(),
    );
    let mut economics = format!("discount_rate = 0.08\nperiods = 15\npreferred = '{}'\n", options[0]);
    for n in 1..=300 {
        let category = ["MEASURED", "FORECAST", "UNKNOWN"][n % 3];
        let kind = format!("category = '{category}'\nattestation = 'AUTHORED'\nstrength = 'LOW'");
        writeln!(case, "[[evidence]]\nid = 'ev-{n:03}'\n{kind}\nclaim = 'Finding {n}: {LONG}.'\nsource = 'A test'")
            .unwrap();
    }
    economics += "[[lines]]\nid = 'build'\nkind = 'cost'\nclass = 'capex'\nlife = 10\nformula = 'ask'\nat = 0\n";
    for n in 1..=14 {
        let range = "value = 1_200_000\nrange = [-9_000_000, 3_000_000]\nevidence_strength = 'LOW'\nowner = 'cfo'";
        writeln!(case, "[[assumptions]]\nid = 'as-saving-{n}'\nlabel = 'saving {n} from the {LONG}'\n{range}").unwrap();
        let rating = "likelihood = 'HIGH'\nimpact = 'HIGH'";
        writeln!(case, "[[risks]]\nid = 'r{n}'\nrisk = '{LONG}'\nowner = '{LONG}'\nmitigation = '{LONG}'\n{rating}")
            .unwrap();
        writeln!(economics, "[[lines]]\nid = 'saving-{n}'\nlabel = '{LONG}'\nkind = 'benefit'\nformula = 'saving_{n}'")
            .unwrap();
        let stage =
            format!("action = 'PILOT'\namount = 8_000_000\nduration = '12 weeks'\nresolves = ['as-saving-{n}']");
        writeln!(economics, "[[stages]]\nid = 'stage-{n}'\nlabel = '{LONG} {n}'\n{stage}").unwrap();
    }
    for (n, option) in options.iter().enumerate() {
        let line = format!("kind = 'cost'\nformula = '{n} * 100_000'\noptions = ['{option}']");
        writeln!(economics, "[[lines]]\nid = 'running-{n}'\n{line}").unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("case/case.toml", case);
    sandbox.write("case/economics.toml", economics);
    sandbox
}
