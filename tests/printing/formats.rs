//! The four formats say the same things, and keep the same secrets.

use crate::common::{Sandbox, source};
use crate::reading::{ENDINGS, everything, lay_out, part, replace, tool, words};
use crate::server::Server;
use crate::{advise, decide, document, review_badly};
use kriterion_service::paper::{self, Format};
use kriterion_web::Advice;
use kriterion_web::document::{Block, Document};
use regex::Regex;
use serde_json::json;
use std::path::PathBuf;
use std::process::Command;

fn write_all(sandbox: &Sandbox, document: &Document, name: &str) -> [PathBuf; 4] {
    ENDINGS.map(|ending| {
        let path = sandbox.path(&format!("{name}.{ending}"));
        let paper = paper::write(document, Format::of_name(&path).unwrap(), name, &sandbox.path("")).unwrap();
        fs_err::write(&path, paper.bytes).unwrap();
        path
    })
}

fn report_all(sandbox: &Sandbox, flags: &str) -> [PathBuf; 4] {
    ENDINGS.map(|ending| sandbox.path(sandbox.ok(&format!("report r --out paper.{ending} {flags}")).trim()))
}

/// Amounts of money and percentages, with their signs, in the order of reading.
fn figures(text: &str) -> Vec<String> {
    let figure = Regex::new(r"[+-]?[£$€]\d+([,.]\d+)*(k|m|bn)?|[+-]?\d+(\.\d+)?%").unwrap();
    figure.find_iter(&text.replace(['−', '\u{2011}'], "-")).map(|found| found.as_str().into()).collect()
}

fn take_charts(blocks: &mut Vec<Block>, charts: &mut Vec<Block>) {
    charts.extend(blocks.extract_if(.., |block| !block.pictures("").is_empty()));
    for block in blocks {
        match block {
            Block::Part(part) => take_charts(&mut part.blocks, charts),
            Block::Fold(fold) => take_charts(&mut fold.blocks, charts),
            Block::Sealed(sealed) => take_charts(&mut sealed.fold.blocks, charts),
            _ => {}
        }
    }
}

#[test]
#[ignore = "needs poppler"]
fn every_format_has_the_same_figures_in_the_same_order() {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    advise(&sandbox);
    decide(&sandbox, "cio", "A test.");
    review_badly(&sandbox, &["weekly use".into()], "A test.");
    let (mut document, mut charts) = (document(&sandbox, Advice::Open), Vec::new());
    let views = document.views.iter_mut().map(|view| &mut view.blocks);
    views.chain([&mut document.opening, &mut document.second_page]).for_each(|blocks| take_charts(blocks, &mut charts));

    let [html, others @ ..] = write_all(&sandbox, &document, "words");
    let expected = figures(&words(&html));
    assert!(expected.len() > 100 && expected.contains(&"£4.2m".into()), "{expected:?}");
    for file in others {
        assert_eq!(figures(&words(&file)), expected, "{}", file.display());
    }

    // A chart is drawn in one format and said in another, so its figures are looked for among its alternatives too.
    let said: String = charts.iter().flat_map(|chart| chart.pictures("")).map(|picture| picture.alternative).collect();
    assert!(figures(&said).len() > 10, "{said}");
    let only_charts = Document { opening: charts, second_page: Vec::new(), views: Vec::new(), ..document };
    for file in write_all(&sandbox, &only_charts, "charts") {
        let found = figures(&everything(&file));
        assert_eq!(figures(&said).iter().find(|figure| !found.contains(figure)), None, "{}", file.display());
    }
}

/// HTML, Markdown, a template, Typst's markup and code, Word's XML, and a field as Word shows and stores it.
const CODE: [&str; 9] = [
    "<script>x()</script>&amp;",
    "**b** _i_ [l](//x) `c`",
    "{{ 7*7 }} {% raw %}",
    "#panic(\"typst\") #read(\"/etc/hostname\")",
    "$x^2$ @key <label> /* c */ // d",
    "\"]) #pagebreak() \\u{41}",
    "</w:t></w:r><w:fldSimple w:instr=\"DATE\"/>",
    "{ INCLUDETEXT \"c:\\\\x\" }",
    "]]><!-- &#x1;",
];

#[test]
#[ignore = "needs LibreOffice and poppler"]
fn code_in_any_text_stays_text() {
    let code = format!("{} \u{13}DATE\u{14}\u{15}\u{b}\u{1b}\u{ffff}", CODE.join(" "));
    let sandbox = Sandbox::with_example("saas-renewal");
    let free_text = "title|decision_requested|sponsor|label|claim|source|duration|need|risk|mitigation|delivery_plan";
    for name in ["case/case.toml", "case/economics.toml"] {
        let added = toml::Value::from(code.as_str()).to_string();
        let line = Regex::new(&format!(r#"(?m)^({free_text}) = "[^"].*$"#)).unwrap();
        sandbox.write(
            name,
            &*line.replace_all(&sandbox.read(name), |found: &regex::Captures| format!("{} = {added}", &found[1])),
        );
    }
    sandbox.write("kriterion.toml", format!("organisation.name = '{}'", CODE[6]));
    advise(&sandbox);
    decide(&sandbox, CODE[3], &CODE.join(" "));
    let files = report_all(&sandbox, "--advice open");
    lay_out(&files[3..], &sandbox.path("office"));

    let squeezed = |text: &str| text.replace(' ', "");
    let in_html = squeezed(&words(&files[0]));
    for file in files.iter().chain([&sandbox.path("office/paper.pdf")]) {
        let shown = squeezed(&words(file));
        for code in CODE.map(squeezed) {
            // A page may end within the code, and page one may cut it short.
            let (times, expected) = (shown.matches(&code).count(), in_html.matches(&code).count());
            assert!(times >= 20 && times * 4 >= expected * 3, "{}: {code} {times} times of {expected}", file.display());
        }
        assert!(!shown.contains(['\u{13}', '\u{14}', '\u{15}', '\u{1b}']), "{}", file.display());
    }
    let word = part(&files[3], "word/document.xml") + &part(&files[3], "word/header1.xml");
    assert!(!["<w:fld", "<w:instrText", "<script", "\u{ffff}"].iter().any(|markup| word.contains(markup)));
    assert!(!sandbox.read("paper.html").contains("<script>x"));
    assert!(tool(Command::new("pdfinfo").arg(&files[2])).contains(CODE[0]));
}

#[test]
#[ignore = "needs poppler"]
fn sealed_advice_is_in_no_format() {
    let sealed = |advice: &'static str, corrects: bool| {
        let server = Server::start(move |turn| {
            let correction = json!({
                "target": "as-share", "formula": "420 / 4200", "evidence_refs": ["ev-002"], "reason": "The logs say so.",
            });
            let (corrections, upheld) = if corrects { (vec![correction], vec!["co:1"]) } else { (vec![], vec![]) };
            let script = json!({ "corrections": corrections, "upheld": upheld, "recommendation": advice });
            for (name, value) in script.as_object().unwrap() {
                turn.reply.get_mut(name).into_iter().for_each(|field| *field = value.clone());
            }
        });
        let sandbox = Sandbox::new();
        sandbox.copy(&source("crates/engine/tests/committee/helpdesk"), "case");
        sandbox.ok(&format!("run case --run-id r --recipe audit --sealed {}", server.flags()));
        sandbox
    };
    let (refusing, funding) = (sealed("REJECT", true), sealed("PILOT", false));
    let secrets = ["The logs say", "£250k", "Reject"];
    let incidental = r"\d\d:\d\d|[0-9a-f]{12,}|[\d,]+ (tokens|in|out)|[\d.]+ s\b";
    for (file, other) in report_all(&refusing, "--advice open").iter().zip(report_all(&funding, "--advice open")) {
        let all = everything(file);
        assert_eq!(secrets.iter().find(|secret| all.contains(**secret)), None, "{}", file.display());
        assert_eq!(replace(&words(file), incidental, ""), replace(&words(&other), incidental, ""));
    }

    // The same search finds each secret once a first view has unsealed it.
    refusing.ok("decide r --first-view DEFER --owner cio");
    for file in report_all(&refusing, "") {
        let all = everything(&file);
        assert_eq!(secrets.iter().find(|secret| !all.contains(**secret)), None, "{}", file.display());
    }
}
