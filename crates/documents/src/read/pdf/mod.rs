//! PDFs. A place is a page, counted from the file's first whatever number is printed on it.
//!
//! A PDF holds only placed letters and shapes. `drawing` records them, `seen` keeps the letters that show, `lines`
//! joins those into lines, `margins` sets headers and notes aside, `rows` finds the tables, and `flow` makes
//! paragraphs that run from page to page.

mod drawing;
mod flow;
mod lines;
mod margins;
mod rows;
mod seen;

use super::{Content, broken, encrypted, left_out, too_large, within_limit};
use crate::characters::UNREADABLE;
use crate::document::Place;
use drawing::Drawing;
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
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
    let (mut pages, mut length, mut has_pictures, mut is_garbled) = (Vec::new(), 0, false, false);
    let (mut textless, mut scanned, mut unseen) = (Vec::new(), Vec::new(), Vec::new());
    for (page, number) in pdf.pages().iter().zip(1..) {
        let (drawing, place) = (Drawing::of(page, &cache), Place::Page(number));
        let seen = seen::letters(&drawing);
        let lines = lines::join(&seen.letters, &drawing, number);
        let text: String = lines.iter().map(|line| line.text.as_str()).collect();
        length += text.len();
        within_limit(length)?;
        let letters = text.chars().filter(|c| c.is_alphanumeric()).count();
        let is_stamp = drawing.has_picture() && letters < STAMP_CHARACTERS && !text.trim_end().ends_with('.');
        has_pictures |= drawing.has_picture();
        is_garbled |= text.contains(UNREADABLE);
        unseen.extend(seen.has_left_out.then_some(place));
        if letters == 0 || is_stamp {
            textless.push(place);
        } else {
            scanned.extend(seen.has_scanned_text.then_some(place));
            pages.push(lines);
        }
    }
    if pages.is_empty() {
        let ocr = "run OCR on it (with ocrmypdf, say), or ask for the original";
        let reprint = "open it to see; if it shows text, print it to a new PDF or run OCR on it";
        return Err(match () {
            () if is_garbled => {
                Error::new("the PDF's fonts do not say which letters they draw, so it has no text", ocr)
            }
            () if has_pictures => Error::new("the PDF is scanned: its pages are pictures, with no text", ocr),
            () if !unseen.is_empty() => Error::new("all of the PDF's text is hidden or struck out", reprint),
            () => Error::new("the PDF has no text: its pages are empty, broken or drawn as shapes", reprint),
        });
    }
    let textless = Place::list(textless)
        .map(|pages| format!("no text was found on {pages} (scanned, blank or broken), so nothing there was read"));
    let scanned = Place::list(scanned).map(|pages| {
        format!(
            "there is invisible text on {pages} (from OCR, or hidden), so check its quotes against what you can see"
        )
    });
    Ok(Content {
        blocks: flow::blocks(pages),
        warnings: [textless, scanned, left_out(unseen)].into_iter().flatten().collect(),
    })
}
