//! PDFs. A place is a page, counted from the file's first whatever number is printed on it.

use super::pdf_lines::Lines;
use super::{Content, broken, encrypted, too_large, within_limit};
use crate::document::{Block, Place};
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, Rect};
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, interpret_page};
use kriterion_engine::{Error, Result};

const MAX_PAGES: usize = 1000;
/// A scanner may stamp a page's number or a date on its picture.
const STAMP_CHARACTERS: usize = 40;

pub fn read(bytes: &[u8]) -> Result<Content> {
    // The library would salvage a cut file, and its lost pages would go unnoticed.
    let written = &bytes[..bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
    if !written[written.len().saturating_sub(4096)..].windows(5).any(|part| part == b"%%EOF") {
        return Err(broken("PDF", "its end is missing"));
    }
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => encrypted(),
        LoadPdfError::Invalid => broken("PDF", "its pages cannot be found"),
    })?;
    if pdf.pages().len() > MAX_PAGES {
        return Err(too_large(format!("it has {} pages, and the limit is {MAX_PAGES}", pdf.pages().len())));
    }
    let cache = InterpreterCache::new();
    let (mut blocks, mut length, mut pictures) = (Vec::new(), 0, false);
    let (mut textless, mut unseen, mut garbled) = (Vec::new(), Vec::new(), Vec::new());
    for (page, number) in pdf.pages().iter().zip(1..) {
        let (area, settings) = (Rect::new(0.0, 0.0, 1.0, 1.0), InterpreterSettings::default());
        let mut lines = Lines::default();
        interpret_page(page, &mut Context::new(Affine::IDENTITY, area, &cache, pdf.xref(), settings), &mut lines);
        let paragraphs = lines.paragraphs();
        let text = paragraphs.concat();
        length += text.len();
        within_limit(length)?;
        let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
        let is_stamp = lines.has_picture && letters < STAMP_CHARACTERS && !text.trim_end().ends_with('.');
        pictures |= lines.has_picture;
        garbled.extend(text.contains(char::REPLACEMENT_CHARACTER).then_some(number));
        if letters == 0 || is_stamp {
            textless.push(number);
            continue;
        }
        unseen.extend(lines.has_invisible_text.then_some(number));
        blocks.extend(paragraphs.into_iter().map(|text| Block { place: Place::Page(number), text }));
    }
    let ocr = "run OCR on it (with ocrmypdf, say), or ask for the original";
    if blocks.is_empty() && !garbled.is_empty() {
        return Err(Error::new("the PDF's fonts do not say which letters they draw, so it has no text", ocr));
    }
    if blocks.is_empty() && pictures {
        return Err(Error::new("the PDF is scanned: its pages are pictures, with no text", ocr));
    }
    if blocks.is_empty() {
        let hint = "open it to see; if it shows text, print it to a new PDF or run OCR on it";
        return Err(Error::new("the PDF has no text: its pages are empty, broken or drawn as shapes", hint));
    }
    let warnings = [
        (textless, "no text was found on", "(scanned, blank or broken), so nothing there was read"),
        (unseen, "there is invisible text on", "(from OCR, or hidden), so check its quotes against what you can see"),
        (garbled, "some letters could not be read on", "so the sentences that hold them cannot be quoted"),
    ];
    let warnings = warnings.into_iter().filter(|(pages, ..)| !pages.is_empty());
    let warnings = warnings.map(|(pages, before, after)| format!("{before} {} {after}", listed(&pages))).collect();
    Ok(Content { blocks, warnings })
}

/// `pages 2, 4–6`.
fn listed(pages: &[usize]) -> String {
    let runs = pages.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    });
    format!("page{} {}", if pages.len() == 1 { "" } else { "s" }, runs.collect::<Vec<_>>().join(", "))
}
