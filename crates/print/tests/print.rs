//! Small documents, printed and read back.

use kriterion_print::{Organisation, Printed, Warning};
use kriterion_web::document::{Block, Document, Item, Part, Ranges, Span, Text};
use std::io::{Cursor, Read};

/// No font has this, as Unicode has given it no meaning.
const UNASSIGNED: char = '\u{40000}';

fn page(opening: Vec<Block>) -> Document {
    let (title, footer) = ("A test".into(), Text::default());
    Document { kicker: "Paper", title, opening, second_page: Vec::new(), views: Vec::new(), footer }
}

fn pdf(document: &Document) -> Printed {
    kriterion_print::pdf(document, &Organisation::default(), jiff::civil::date(2027, 1, 15)).unwrap()
}

fn docx(document: &Document) -> Printed {
    kriterion_print::docx(document, &Organisation::default(), jiff::civil::date(2027, 1, 15)).unwrap()
}

fn part(docx: &Printed, name: &str) -> String {
    let (mut file, mut text) = (zip::ZipArchive::new(Cursor::new(&docx.bytes)).unwrap(), String::new());
    file.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

fn chart(label: &str) -> Block {
    let rows = vec![(label.into(), String::new(), [-1.0, 2.0, 3.0])];
    Block::Ranges(Ranges::intervals("A chart", rows, |value| value.to_string()))
}

fn cite(anchor: &str) -> Text {
    Span::Cite { text: "E1".into(), anchor: anchor.into(), title: String::new() }.into()
}

#[test]
fn a_character_that_no_font_has_is_named() {
    let words = format!("Ελλάδα Київ {UNASSIGNED}");
    let missing = [Warning::MissingCharacters(vec![UNASSIGNED])];
    assert_eq!(pdf(&page(vec![Block::paragraph(&words)])).warnings, missing);
    assert!(missing[0].to_string().contains(&format!("U+{:04X}", UNASSIGNED as u32)));
    assert_eq!(docx(&page(vec![Block::paragraph(&words)])).warnings, missing);
    assert_eq!(docx(&page(vec![chart(&words)])).warnings, missing);
}

#[test]
fn a_page_that_runs_on_is_reported() {
    let lines = |count| vec![Block::paragraph("a\n".repeat(count))];
    let paper = |first, second| Document { second_page: lines(second), ..page(lines(first)) };
    assert_eq!(pdf(&paper(1, 1)).warnings, []);
    assert_eq!(pdf(&paper(70, 1)).warnings, [Warning::Overfull { page: 1 }]);
    assert_eq!(docx(&paper(1, 70)).warnings, [Warning::Overfull { page: 2 }]);
}

#[test]
fn a_word_file_is_sound_xml_with_real_structure() {
    let odd = "<w:fldSimple w:instr=\"DATE\"/> & \u{0}\u{13}\u{ffff}";
    let item = Item { id: "E1".into(), anchor: Some(odd.into()), marks: Vec::new(), text: odd.into(), details: vec![] };
    let blocks = vec![
        Block::table(odd, &["Name", ">Cost"], [vec![cite(odd), cite("nowhere")], vec![]]),
        Block::List(vec![Text::url("https://example.org/?a=1&b=2"), Text::default()]),
        Block::Items(vec![item.clone(), item]),
        Block::Facts(Vec::new()),
        chart(odd),
    ];
    let document = Document { title: odd.into(), views: vec![Part::view("view", odd, blocks)], ..page(Vec::new()) };
    let file = docx(&document);
    for name in ["docProps/core.xml", "word/document.xml", "word/footer1.xml", "word/_rels/document.xml.rels"] {
        resvg::usvg::roxmltree::Document::parse(&part(&file, name)).unwrap();
    }
    let (body, styles) = (part(&file, "word/document.xml"), part(&file, "word/styles.xml"));
    for once in ["<w:tblHeader/>", "<w:hyperlink w:anchor=", "central value of 2"] {
        assert_eq!(body.matches(once).count(), 1, "{once}");
    }
    assert_eq!([body.matches("<w:bookmarkStart").count(), body.matches("<w:fld").count()], [2, 0]);
    for used in body.split("Style w:val=").skip(1).map(|rest| rest.split('/').next().unwrap()) {
        assert!(styles.contains(&format!("w:styleId={used}")), "{used}");
    }
    assert!(["Heading1", "ListBullet", "Caption"].iter().all(|style| body.contains(style)));
    assert_eq!(docx(&document).bytes, file.bytes);
    // Typst refuses a link to nowhere, and an anchor that is there twice.
    assert!(pdf(&document).bytes.starts_with(b"%PDF-"));
}

#[test]
fn a_table_too_wide_for_the_sheet_is_printed_in_parts() {
    let row = ["Line".into()].into_iter().chain((0..30).map(|year| Text::figure(format!("£1,000,0{year:02}"))));
    let head = [&["Year"][..], &[">Cost"; 30]].concat();
    let body = part(&docx(&page(vec![Block::table("Wide", &head, [row.collect()])])), "word/document.xml");
    assert_eq!([">Line<", "<w:tbl>", "£1,000,0"].map(|each| body.matches(each).count()), [4, 4, 30]);
}
