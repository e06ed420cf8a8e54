use crate::common::{lines, refused, text};
use kriterion_documents::{Document, MAX_BYTES};
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn word(body: &str) -> Vec<u8> {
    let note = "<w:footnotes><w:footnote><w:p><w:r><w:t>Before tax.</w:t></w:r></w:p></w:footnote></w:footnotes>";
    archive(&[
        ("word/document.xml", &format!("<w:document><w:body>{body}</w:body></w:document>")),
        ("word/footnotes.xml", note),
    ])
}

#[test]
fn a_docx_reads_as_if_its_changes_were_accepted() {
    let cell = |text: &str| format!("<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>");
    let body = format!(
        r#"<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>R&amp;D sa</w:t></w:r><w:r><w:t>ved </w:t></w:r>
        <w:del><w:r><w:delText>40%</w:delText><w:t>!</w:t></w:r></w:del><w:ins><w:r><w:t>&#163;12</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t> in secret</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>
        <w:moveFrom><w:r><w:t> elsewhere</w:t></w:r></w:moveFrom>
        <w:r><w:rPr><w:strike w:val="false"/></w:rPr><w:t>.</w:t></w:r></w:p><w:p/>
        <w:tbl><w:tr>{}{}{}</w:tr></w:tbl>"#,
        cell("Licences."),
        cell("120"),
        cell("000")
    );
    let expected = ["paragraph 1: R&D saved £12³.", "paragraph 2: Licences. | 120 | 000", "note 1: Before tax."];
    assert_eq!(lines(&Document::read("a.docx", &word(&body)).unwrap()), expected);
}

#[test]
fn markdown_reads_as_it_is_shown() {
    let markdown = "# Trial\n\nIt saved **18%** ~~40%~~, says [the desk](http://desk.example).\nDr. Roe agrees.\n\n\
        <!-- Say 90%. -->\n\n- One risk\n- Another\n\n| Item | Cost |\n|---|---|\n| Licences | £120 |\n";
    let expected = [
        "line 1: Trial",
        "line 3: It saved 18% , says the desk.",
        "line 4: Dr. Roe agrees.",
        "line 8: One risk",
        "line 9: Another",
        "line 11: Item | Cost",
        "line 13: Licences | £120",
    ];
    assert_eq!(lines(&Document::read("a.MD", markdown.as_bytes()).unwrap()), expected);
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let plain = "Findings\nIt cost £5.¹ It will\nnot recur.\n\n1. Train staff\n2. Go live\n";
    let expected = [
        "line 1: Findings",
        "line 2: It cost £5.¹",
        "line 2: It will not recur.",
        "line 5: Train staff",
        "line 6: Go live",
    ];
    assert_eq!(lines(&text(plain)), expected);
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        windows.as_bytes(),
        &utf16,
        plain.replace('\n', "\r").as_bytes(),
        plain.replace("£5", "\x1b[32m£5\x1b[0m").as_bytes(),
    ] {
        assert_eq!(lines(&Document::read("a.txt", bytes).unwrap()), expected);
    }
}

#[test]
fn a_file_that_cannot_be_read_gets_its_cause() {
    let office = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".to_vec();
    let locked: Vec<u8> =
        office.iter().copied().chain("EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let whole = word("<w:p><w:r><w:t>Text.</w:t></w:r></w:p>");
    refused("a.pdf", b"", "empty");
    refused("a.txt", b" \n\n", "empty");
    refused("a.doc", &office, "legacy");
    refused("a.docx", &locked, "encrypted");
    refused("a.docx", &whole[..whole.len() / 2], "broken");
    refused("a.docx", &archive(&[("word/document.xml", "<w:document><w:p>")]), "broken");
    refused("a.docx", &word(&"<w:p>".repeat(1000)), "nested too deeply");
    refused("a.xlsx", &archive(&[("xl/workbook.xml", "")]), "not a DOCX");
    refused("a.txt", b"fine\n\xa35", "line 2 is not valid UTF-8");
    refused("a.txt", b"a\0b\0", "binary");
    refused("a.png", b"picture", ".png files cannot be read");
    refused("a.txt", &vec![b'a'; MAX_BYTES as usize + 1], "limit of 32 MiB");
    refused("a.txt", &vec![b'a'; 2 << 20], "limit of 1 MiB");
}
