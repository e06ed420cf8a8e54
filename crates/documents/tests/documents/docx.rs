use crate::common::{lines, quotes};
use kriterion_documents::Document;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const STYLES: &str = r#"<w:styles>
    <w:style w:styleId="Draft"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Draft2"><w:basedOn w:val="Draft"/></w:style>
    <w:style w:styleId="Old"><w:basedOn w:val="Old"/><w:rPr><w:strike/></w:rPr></w:style>
    <w:style w:styleId="Kop1"><w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>
    <w:style w:styleId="Punt"><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr></w:style></w:styles>"#;

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn word(body: &str) -> Vec<u8> {
    let notes =
        format!(r#"<w:footnotes><w:footnote w:id="7">{}</w:footnote></w:footnotes>"#, styled("", "Before tax."));
    archive(&[
        ("word/document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
        ("word/styles.xml", STYLES),
        ("word/footnotes.xml", &notes),
    ])
}

fn read(body: &str) -> Document {
    Document::read("a.docx", &word(body)).unwrap()
}

fn run(properties: &str, text: &str) -> String {
    format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>")
}

fn styled(style: &str, text: &str) -> String {
    format!(r#"<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{}</w:p>"#, run("", text))
}

#[test]
fn a_docx_reads_as_if_its_changes_were_accepted() {
    let body = r#"<w:p><w:pPr><w:tabs><w:tab/></w:tabs><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>R&amp;D sa</w:t></w:r></w:p>
        <w:p><w:r><w:t>ved </w:t></w:r>
        <w:del><w:r><w:delText>40%</w:delText><w:t>!</w:t></w:r></w:del><w:ins><w:r><w:t>&#163;12</w:t></w:r></w:ins>
        <w:r><w:footnoteReference w:id="7"/></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>
        <w:moveFrom><w:r><w:t> elsewhere</w:t></w:r></w:moveFrom>
        <w:r><w:rPr><w:strike w:val="false"/></w:rPr><w:t>.</w:t></w:r></w:p><w:p/>"#;
    assert_eq!(lines(&read(body)), ["paragraph 1: R&D saved £12¹. … Before tax.", "note 1: Before tax."]);
}

#[test]
fn text_that_cannot_be_seen_is_left_out_with_a_warning() {
    let properties = [
        "<w:vanish/>",
        "<w:dstrike/>",
        r#"<w:rStyle w:val="Draft2"/>"#,
        r#"<w:rStyle w:val="Old"/>"#,
        r#"<w:color w:val="FFFFFE"/>"#,
        r#"<w:color w:val="000000"/><w:highlight w:val="black"/>"#,
        r#"<w:sz w:val="2"/>"#,
    ];
    let ways = properties.map(|properties| format!("<w:p>{}</w:p>", run(properties, "It saved 40%.")));
    for way in ways.into_iter().chain([styled("Draft", "It saved 40%.")]) {
        let document = read(&(way.clone() + &styled("", "It saved 9%.")));
        assert_eq!(quotes(&document), ["It saved 9%."], "{way}");
        assert_eq!(document.warnings, ["text that is hidden or struck out was left out: paragraph 1"]);
    }
    let shown = [
        r#"<w:rStyle w:val="Draft"/><w:vanish w:val="0"/>"#,
        r#"<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="1F3864"/>"#,
    ];
    for properties in shown {
        assert_eq!(quotes(&read(&format!("<w:p>{}</w:p>", run(properties, "It saved 9%.")))), ["It saved 9%."]);
    }
}

#[test]
fn symbols_and_fractions_read_as_they_look() {
    let symbol = |font: &str, code: &str| format!(r#"<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>"#);
    let aligned = |how: &str, text: &str| run(&format!(r#"<w:vertAlign w:val="{how}"/>"#), text);
    let between = |middle: &str| read(&format!("<w:p>{}{middle}{}</w:p>", run("", "Go. By "), run("", " now.")));
    let cases = [
        (symbol("Symbol", "F02D") + &run("", "4%"), "−4%"),
        (symbol("Wingdings", "F0FB"), "✗"),
        (run(r#"<w:rFonts w:ascii="Symbol"/>"#, "\u{f0a3}£12"), "≤≤12"),
        (run("", "2") + &aligned("superscript", "1") + &run("", "/") + &aligned("subscript", "2"), "2¹/₂"),
        (run("", "10") + &aligned("superscript", "-3"), "10⁻³"),
        (
            format!(
                "<m:oMath>{}<m:f><m:num>{}</m:num><m:den>{}</m:den></m:f></m:oMath>",
                run("", "2"),
                run("", "1"),
                run("", "4")
            ),
            "2 1/4",
        ),
    ];
    for (middle, seen) in cases {
        assert_eq!(quotes(&between(&middle))[1], format!("By {seen} now."));
    }
    let unknown = between(&symbol("House Signs", "F041"));
    assert_eq!(quotes(&unknown), ["Go."]);
    assert_eq!(unknown.warnings, ["sentences with unreadable characters are not quoted: paragraph 1"]);
}

#[test]
fn an_item_and_a_row_bring_what_governs_them() {
    let cell = |properties: &str, text: &str| format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", styled("", text));
    let row =
        |first: String, rest: [&str; 2]| format!("<w:tr>{first}{}</w:tr>", rest.map(|text| cell("", text)).concat());
    let body = [
        styled("Kop1", "Review"),
        styled("", "None of these is confirmed."),
        styled("Punt", "Savings of £2m."),
        styled("", "Table 1 (£000)"),
        "<w:tbl>".into(),
        row(cell("", ""), ["FY26", "FY27"]),
        row(cell("", "Costs"), ["", ""]),
        row(cell(r#"<w:vMerge w:val="restart"/>"#, "Licences"), ["", "80"]),
        row("<w:trPr><w:del/></w:trPr>".to_owned() + &cell("", "Gone"), ["1", "2"]),
        row(cell("<w:vMerge/>", ""), ["5", ""]),
        "</w:tbl>".into(),
    ];
    let quotes = quotes(&read(&body.concat()));
    assert_eq!(quotes[2], "Review … None of these is confirmed. … Savings of £2m.");
    let headers = "Review … Table 1 (£000) … | FY26 | FY27 … Costs";
    assert_eq!(quotes[6..], [format!("{headers} … Licences | | 80"), format!("{headers} … Licences | 5")]);
}
