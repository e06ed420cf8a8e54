use crate::common::{lines, quotes, refused};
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
        "page 1: Trial report … The trial saved the first-line desk £12³.",
        "page 1: Trial report … The trial saved the first-line desk £12³. … Licences | 120",
        "page 1: Trial report … The trial saved the first-line desk £12³. … Licences | 120 … Support | 30",
        "page 4: Trial report … It runs up the page.",
    ];
    assert_eq!(lines(&document), expected);
    assert_eq!(
        document.warnings,
        ["no text was found on pages 2–3, page 5 (scanned, blank or broken), so nothing there was read"]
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
fn invisible_text_on_a_scan_is_pointed_out() {
    let document =
        Document::read("a.pdf", &plain(&[&format!("{PICTURE} {}", at(50, 600, "3 Tr (It saved money.)"))])).unwrap();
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

/// Some text, which may start with settings of its own.
fn at(x: u32, y: u32, text: &str) -> String {
    format!("q BT /F 10 Tf {x} {y} Td {text} Tj ET Q\n")
}

fn read(pages: &[String]) -> Document {
    Document::read("a.pdf", &plain(&pages.iter().map(String::as_str).collect::<Vec<_>>())).unwrap()
}

#[test]
fn text_that_cannot_be_seen_is_left_out_with_a_warning() {
    let secret = at(50, 500, "(It saved 40%.)");
    let ways = [
        at(700, 500, "(It saved 40%.)"),
        format!("1 g {secret}"),
        format!("0.2 g 40 490 200 30 re f {secret}"),
        format!("{secret} 1 g 40 490 200 30 re f"),
        format!("{secret} q 200 0 0 30 40 490 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x\nEI Q"),
        format!("0 0 10 10 re W n {secret}"),
        format!("{secret} 50 503 m 150 503 l S"),
        format!("50 502.5 100 0.6 re f {secret}"),
        at(50, 500, "3 Tr (It saved 40%.)"),
        at(50, 500, "/F 1 Tf (It saved 40%.)"),
    ];
    for way in ways {
        let document = read(&[at(50, 700, "(It saved 9%.)") + &way]);
        assert_eq!(quotes(&document), ["It saved 9%."], "{way}");
        assert_eq!(document.warnings, ["text that is hidden or struck out was left out: page 1"], "{way}");
    }
}

#[test]
fn text_that_is_underlined_framed_or_light_on_dark_is_kept() {
    let text = at(50, 500, "(It saved 9%.)");
    let ways = [
        format!("{text} 50 498.5 m 150 498.5 l S"),
        format!("{text} 45 495 100 18 re S"),
        format!("{text} 40 490 200 30 re 42 492 196 26 re f*"),
        format!("40 490 200 30 re f 1 g {text}"),
        format!("{PICTURE} 1 g {text}"),
        format!("/Span << /ActualText (It saved 40%.) >> BDC {text} EMC"),
        format!("{text} 1 0 0 1 0.4 -0.3 cm {text}"),
    ];
    for way in ways {
        let document = read(std::slice::from_ref(&way));
        assert_eq!((quotes(&document), document.warnings), (vec!["It saved 9%.".into()], vec![]), "{way}");
    }
}

#[test]
fn overprinted_signs_and_stacked_fractions_read_as_they_look() {
    let sign = at(50, 700, "[(Cost =) 430 (/) -150 ( price.)]").replace("Tj", "TJ");
    let fraction =
        [at(50, 600, "(It takes 2)"), at(93, 607, "(1)"), at(93, 593, "(2)"), at(102, 600, "(years.)")].concat();
    let muddle = at(50, 500, "(It costs 60.)") + &at(50, 500, "(It costs 75.)");
    let document = read(&[format!("{sign} 92.5 602.5 6.5 0.4 re f {fraction} {muddle}")]);
    assert_eq!(quotes(&document), ["Cost ≠ price.", "It takes 2 1/2 years."]);
    assert_eq!(document.warnings, ["sentences with unreadable characters are not quoted: page 1"]);
}

#[test]
fn a_sentence_runs_over_a_page_past_its_margins_and_its_footnotes() {
    let margins = |page| at(50, 790, "(Audit report)") + &at(300, 40, &format!("(Page {page})"));
    let cited = "(It is late.) Tj /F 6 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts ( They found no evidence that)";
    let first = margins(1) + &at(50, 130, cited) + &at(50, 90, "/F 8 Tf (1 Or so we hear.)");
    let second = margins(2) + &at(50, 750, r"(Finance saved \2432m. Costs rose.)");
    let expected = [
        "page 1: It is late.¹ … Or so we hear.",
        "page 1: They found no evidence that Finance saved £2m.",
        "page 2: Costs rose.",
        "page 1: Or so we hear.",
        "page 1: Audit report",
    ];
    assert_eq!(lines(&read(&[first, second])), expected);
}

#[test]
fn a_row_keeps_its_headers_and_its_columns_over_a_page() {
    let cells =
        |cells: &[(u32, u32, &str)]| cells.iter().map(|(x, y, text)| at(*x, *y, &format!("({text})"))).collect();
    let first = cells(&[
        (50, 200, r"\243000"),
        (200, 200, "FY26"),
        (300, 200, "FY27"),
        (50, 180, "Licences and"),
        (50, 168, "support"),
        (370, 180, "80"),
    ]);
    let second = cells(&[(50, 700, "Savings"), (265, 700, "400")]);
    let expected = ["£000 | FY26 | FY27 … Licences and support | | 80", "£000 | FY26 | FY27 … Savings | 400"];
    assert_eq!(quotes(&read(&[first, second]))[1..], expected);
}

#[test]
fn a_figure_that_is_struck_out_or_patched_over_leaves_its_sentence_whole() {
    let struck = at(50, 700, "(It is 60,000 75,000 a year.)") + "68 703 m 99 703 l S";
    assert_eq!(quotes(&read(&[struck])), ["It is 75,000 a year."]);
    let patched = at(50, 700, "(It is 60,000 a year.)") + "1 g 68 697 31 12 re f 0 g " + &at(68, 700, "(75,000)");
    assert_eq!(quotes(&read(&[patched])), ["It is 75,000 a year."]);
}

#[test]
fn a_figure_in_a_pages_last_row_is_no_page_number() {
    let page = [at(50, 700, "(Tickets by site.)"), at(50, 60, "(Depot)"), at(300, 60, "(70)"), at(300, 30, "(1)")];
    assert_eq!(quotes(&read(&[page.concat()])), ["Tickets by site.", "Tickets by site. … Depot | 70"]);
}

#[test]
fn cells_that_nearly_touch_stay_apart() {
    let row = at(50, 700, "[(Cost of the desk) -3000 (120) -300 (000)]").replace("Tj", "TJ");
    assert_eq!(quotes(&read(&[row])), ["Cost of the desk | 120 | 000"]);
}
