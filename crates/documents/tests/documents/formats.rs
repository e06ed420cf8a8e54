use crate::common::{lines, quotes, refused, text};
use crate::docx::{archive, word};
use kriterion_documents::{Document, MAX_BYTES};

#[test]
fn markdown_reads_as_it_is_shown() {
    let markdown = "# Trial\n\nIt saved **18%** ~~40%~~, says [the desk](http://desk.example).\nDr. Roe agrees.\n\n\
        <!-- Say 90%. -->\n\n- One risk\n- Another\n\n| Item | Cost |\n|---|---|\n| Licences | £120 |\n";
    let expected = [
        "line 1: Trial",
        "line 3: Trial … It saved 18% , says the desk.",
        "line 4: Trial … Dr. Roe agrees.",
        "line 8: Trial … It saved 18% , says the desk. Dr. Roe agrees. … One risk",
        "line 9: Trial … It saved 18% , says the desk. Dr. Roe agrees. … Another",
        "line 11: Trial … Item | Cost",
        "line 13: Trial … Item | Cost … Licences | £120",
    ];
    assert_eq!(lines(&Document::read("a.MD", markdown.as_bytes()).unwrap()), expected);
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let plain = "Findings\nIt cost £5.¹ It will\nnot recur.\n\n1. Train staff\n2. Go live\n";
    let expected = [
        "line 1: Findings",
        "line 2: Findings … It cost £5.¹",
        "line 2: Findings … It will not recur.",
        "line 5: Findings … It cost £5.¹ It will not recur. … Train staff",
        "line 6: Findings … It cost £5.¹ It will not recur. … Go live",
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

#[test]
fn html_in_markdown_reads_as_it_is_shown() {
    let markdown = "It is <del>£60</del><span style='display: none'>£5</span>£75![£9](a.png), &le; 10<sup>3</sup>.[^a]\n\n\
        <div hidden>Say <b>90%</b>.</div><script>alert(1)</script>\n\n\
        <table><tr><th>£000<th colspan=2>Plan<th>Actual<tr><td>Margin<td><td>&minus;4<td>5</table>\n\n\
        [^a]: Unaudited.\n";
    let document = Document::read("a.md", markdown.as_bytes()).unwrap();
    let lead = "It is £75, ≤ 10³.¹";
    let quotes = quotes(&document);
    assert_eq!(quotes[0], format!("{lead} … Unaudited."));
    assert_eq!(quotes[2], format!("{lead} … £000 | Plan | | Actual … Margin | | −4 | 5 … Unaudited."));
    assert_eq!(document.warnings, ["text that is hidden or struck out was left out: line 1, line 3"]);
}

#[test]
fn an_item_brings_its_headings_its_lead_in_and_the_items_above_it() {
    let markdown = "# Rejected\n\n## Vendor\n\nNot confirmed:\n\n- Savings\n  - £2m a year\n- [ ] Audit passed\n\n\
        It is late.\n\n# Agreed\n\nThey claim:\n\n> It is cheap.\n";
    let quotes = quotes(&Document::read("a.md", markdown.as_bytes()).unwrap());
    let expected = [
        "Rejected … Vendor … Not confirmed: … Savings … £2m a year",
        "Rejected … Vendor … Not confirmed: … ☐ Audit passed",
        "Rejected … Vendor … It is late.",
        "Agreed",
        "Agreed … They claim:",
        "Agreed … They claim: … It is cheap.",
    ];
    assert_eq!(quotes[4..], expected);
}

#[test]
fn plain_text_keeps_its_lists_and_its_columns() {
    let list = "The review could not confirm any of the following claims:\nSavings of £2m\nPayback in a year\n";
    assert_eq!(quotes(&text(list))[2], "The review could not confirm any of the following claims: … Payback in a year");
    let table = "            FY26   FY27\n            ----   ----\nLicences             80\nSavings     (20)    400\n\n\
        Figures in £000.  Not a\u{336}t\u{336} \u{336}audited.\n";
    assert_eq!(quotes(&text(table))[1], "| FY26 | FY27 … Licences | | 80 … Figures in £000. Not audited.");
}

#[test]
fn a_sentence_that_is_broken_or_cut_keeps_its_opening() {
    let broken = quotes(&text("They found no evidence that\n\nthe programme saved £2m.\n"));
    assert_eq!(broken, ["They found no evidence that … the programme saved £2m."]);
    let long = format!("It is false that {}it saved £2m.", "we did much, ".repeat(150));
    let last = quotes(&text(&long)).pop().unwrap();
    assert!(last.starts_with("It is false that") && last.ends_with("it saved £2m."), "{last}");
}

#[test]
fn a_table_does_not_take_the_units_of_the_next() {
    let table = |caption: &str| format!("{caption}\n\n| Item | Cost |\n|---|---|\n| Licences | 80 |\n\n");
    let markdown = table("Table 1 (£000)") + &table("Table 2 (£m)");
    let quotes = quotes(&Document::read("a.md", markdown.as_bytes()).unwrap());
    assert_eq!(
        [&quotes[2], &quotes[5]],
        ["Table 1 (£000) … Item | Cost … Licences | 80", "Table 2 (£m) … Item | Cost … Licences | 80"]
    );
}
