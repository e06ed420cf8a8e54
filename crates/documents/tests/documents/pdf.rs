use crate::common::{lines, refused};
use kriterion_documents::Document;

const PICTURE: &str = "q 500 0 0 700 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI Q";

/// A page for each stream of drawing orders.
fn pdf(pages: &[&[u8]], stream_keys: &str, trailer_keys: &str) -> Vec<u8> {
    let kids: Vec<String> = (0..pages.len()).map(|index| format!("{} 0 R", 3 + 2 * index)).collect();
    let font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >>";
    let tree = format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids.join(" "), pages.len());
    let mut objects = vec![b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(), tree.into_bytes()];
    for orders in pages {
        let keys = format!("/MediaBox [0 0 595 842] /Resources << {font} >> /Contents {} 0 R", objects.len() + 2);
        objects.push(format!("<< /Type /Page /Parent 2 0 R {keys} >>").into_bytes());
        let head = format!("<< /Length {} {stream_keys} >>\nstream\n", orders.len());
        objects.push([head.as_bytes(), orders, b"\nendstream"].concat());
    }
    let (mut file, mut table) = (b"%PDF-1.4\n".to_vec(), String::from("0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let (size, at) = (objects.len() + 1, file.len());
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R {trailer_keys} >>\nstartxref\n{at}\n%%EOF\n");
    file.extend(format!("xref\n0 {size}\n{table}{trailer}").bytes());
    file
}

fn plain(pages: &[&str]) -> Vec<u8> {
    pdf(&pages.iter().map(|page| page.as_bytes()).collect::<Vec<_>>(), "", "")
}

const PROSE: &str = r"BT /F 18 Tf 50 800 Td (Trial report) Tj /F 10 Tf 0 -30 Td
    [(The)-280(tr)20(ial saved the first-)] TJ 0 -12 Td (line desk \24312) Tj /F 6 Tf 4 Ts (3) Tj /F 10 Tf 0 Ts (.) Tj
    0 -30 Td (Licences) Tj 200 0 Td (120) Tj -200 -12 Td (Support) Tj 200 0 Td (30) Tj ET";

#[test]
fn letters_become_sentences_and_rows_with_their_pages() {
    let turned = "BT /F 10 Tf 0 1 -1 0 300 100 Tm 2 Tr (It runs up the page.) Tj ET";
    let document = Document::read("a.pdf", &plain(&[PROSE, PICTURE, PICTURE, turned, ""])).unwrap();
    let expected = [
        "page 1: Trial report",
        "page 1: The trial saved the first-line desk £12³.",
        "page 1: Licences | 120",
        "page 1: Support | 30",
        "page 4: It runs up the page.",
    ];
    assert_eq!(lines(&document), expected);
    assert_eq!(
        document.warnings,
        ["no text was found on pages 2–3, 5 (scanned, blank or broken), so nothing there was read"]
    );
}

#[test]
fn drawn_bullets_and_narrow_cells_keep_things_apart() {
    let page = "40 702 3 3 re f BT /F 10 Tf 50 700 Td (One risk is cost) Tj ET 40 690 3 3 re f
        BT 50 688 Td (Staff may go) Tj 0 -40 Td [(Seats)-3000(120)-700(000)] TJ ET";
    let expected = ["page 1: One risk is cost", "page 1: Staff may go", "page 1: Seats | 120 | 000"];
    assert_eq!(lines(&Document::read("a.pdf", &plain(&[page])).unwrap()), expected);
}

#[test]
fn invisible_text_is_pointed_out() {
    let document = Document::read("a.pdf", &plain(&["BT /F 10 Tf 3 Tr (It saved money.) Tj ET"])).unwrap();
    assert!(document.warnings[0].starts_with("there is invisible text on page 1 "));
}

#[test]
fn a_pdf_that_cannot_be_read_gets_its_cause() {
    let key = "ab".repeat(32);
    let lock = format!("/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<ab> <ab>]");
    let whole = plain(&[PROSE, PROSE]);
    refused("a.pdf", &plain(&[PICTURE, &format!("{PICTURE} BT /F 10 Tf (Page 2) Tj ET")]), "scanned");
    refused("a.pdf", &pdf(&[PROSE.as_bytes()], "", &lock), "encrypted");
    refused("a.pdf", &whole[..whole.len() * 2 / 3], "broken");
    refused("a.pdf", b"%PDF-1.7\nrubbish\n%%EOF", "broken");
    refused("a.pdf", &plain(&[""]), "empty");
    refused("a.pdf", &plain(&[""; 1001]), "1001 pages");
}
