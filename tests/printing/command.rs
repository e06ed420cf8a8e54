//! `report`, for PDF and Word.

use crate::common::Sandbox;
use crate::reading::{part, tool};
use crate::{advise, reading};
use std::process::Command;

const LOGO: &str =
    "<svg xmlns='http://www.w3.org/2000/svg' width='40' height='10'><rect width='40' height='10'/></svg>";

fn advised() -> Sandbox {
    let sandbox = Sandbox::with_example("saas-renewal");
    advise(&sandbox);
    sandbox
}

#[test]
fn a_mistake_in_the_look_or_the_name_is_explained_and_nothing_is_written() {
    let sandbox = advised();
    sandbox.write("notes.png", "These are words.");
    sandbox.write("cut.png", b"\x89PNG\r\n\x1a\n\0\0");
    sandbox.write("large.png", vec![0; 6 << 20]);
    for (setting, words) in [
        ("colour = 'navy'", "kriterion.toml: [organisation] colour: `navy` is not a colour"),
        ("logo = 'lost.png'", "[organisation] logo: there is no file lost.png"),
        ("logo = 'notes.png'", "notes.png: it is not a PNG, JPEG or SVG picture"),
        ("logo = 'cut.png'", "cut.png: the picture is damaged"),
        ("logo = 'large.png'", "over the limit of 5 MB"),
        ("paper_size = 'A5'", "write \"A4\" or \"Letter\""),
        ("nme = 'A company'", "kriterion.toml:2: unknown field `nme`"),
    ] {
        sandbox.write("kriterion.toml", format!("[organisation]\n{setting}"));
        let error = sandbox.fails("report r --out paper.pdf");
        assert!(error.contains(words) && error.contains("hint: "), "{error}");
    }
    assert!(sandbox.fails("report r --out - --format pdf").contains("only HTML and Markdown"));
    assert!(sandbox.fails("report r --out paper.pdf --format docx").contains("does not match"));
    assert!(sandbox.fails("report r --out paper.doc").contains(".docx"));
    assert!(!sandbox.path("paper.pdf").exists());
}

#[test]
#[ignore = "needs poppler"]
fn files_are_named_for_the_case_and_the_date_and_carry_the_look() {
    let sandbox = advised();
    sandbox.write("look/logo.svg", LOGO);
    let look = "name = 'Example & Co (fictional)'\nlogo = 'look/logo.svg'\ncolor = '#FF0'\npaper_size = 'letter'";
    sandbox.write("kriterion.toml", format!("[organisation]\n{look}"));
    let named = |arguments: &str, pattern: &str| {
        let path = sandbox.ok(arguments);
        assert!(regex::Regex::new(pattern).unwrap().is_match(path.trim()), "{path}");
        sandbox.path(path.trim())
    };
    let pdf = named("report r --format pdf", r"^saas-renewal-\d{4}-\d\d-\d\d\.pdf$");
    let docx = named("report r --format docx --out board/", r"^board/saas-renewal-\d{4}-\d\d-\d\d\.docx$");

    let facts = reading::replace(&tool(Command::new("pdfinfo").arg(&pdf)), " +", " ");
    for fact in ["Tagged: yes", "612 x 792", "Author: Example & Co (fictional)", "Title: "] {
        assert!(facts.contains(fact), "{facts}");
    }
    let fonts = tool(Command::new("pdffonts").arg(&pdf));
    assert!(fonts.lines().count() > 2 && fonts.lines().skip(2).all(|font| font.contains("yes yes yes")), "{fonts}");
    // The charts are drawn with lines, so the only picture is the logo.
    let pictures = tool(Command::new("pdfimages").args(["-list", "-f", "2", "-l", "2"]).arg(&pdf));
    assert_eq!(
        pictures.lines().filter(|line| line.split_whitespace().nth(2) == Some("image")).count(),
        1,
        "{pictures}"
    );
    let tags = tool(Command::new("pdfinfo").arg("-struct").arg(&pdf));
    assert!(["H1", "TH", "Figure", "Link"].iter().all(|tag| tags.contains(tag)), "{tags}");
    let outline = tool(Command::new("pdftohtml").args(["-xml", "-i", "-stdout"]).arg(&pdf));
    assert!(outline.contains("<item page=\"3\">Annex A."), "{outline}");
    let pages = reading::pages(&pdf);
    assert!(pages[1].contains(&format!("Page 2 of {}", pages.len())) && pages[1].contains("Example & Co"));
    // Folded advice has sheets of its own, after all but the last annex.
    let advice = pages.iter().rposition(|page| page.contains("Annex of advice")).unwrap();
    assert!(!pages[..advice].concat().contains("NOT A DECISION") && pages[advice].contains("NOT A DECISION"));

    let html = sandbox.ok("report r --out -");
    assert!(["Example &amp; Co", "--accent: #7A7A00", "data:image/png;base64,"].iter().all(|each| html.contains(each)));
    assert!(part(&docx, "word/header1.xml").contains("Example &amp; Co"));
    assert!(part(&docx, "word/styles.xml").contains("<w:color w:val=\"7A7A00\"/>"));
    assert!(part(&docx, "word/document.xml").contains("<w:pgSz w:w=\"12240\" w:h=\"15840\"/>"));
}
