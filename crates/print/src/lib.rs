//! A document as a PDF or a Word file. Nothing here knows what a paper says.
//!
//! `layout` turns a document into paragraphs, tables and pictures, each in one of the `styles`. `pdf` and `docx` write
//! that same layout, each through a template that takes all text as data.

mod colour;
mod docx;
mod fonts;
mod layout;
mod logo;
mod organisation;
mod pdf;
mod raster;
mod styles;
mod warning;

pub use colour::{Colour, NotAColour};
pub use logo::{Logo, LogoError};
pub use organisation::{Organisation, PaperSize};
pub use warning::Warning;

use fonts::Fonts;
use jiff::civil::Date;
use kriterion_web::document::Document;
use layout::Layout;

/// A finished file, and what its reader should be told.
#[derive(Clone, Debug)]
pub struct Printed {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Warning>,
}

/// A fault in Kriterion, since no text can make printing fail.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the paper could not be typeset: {0}")]
    Typesetting(String),
    #[error("a picture could not be drawn: {0}")]
    Picture(String),
    #[error("the Word file could not be packed: {0}")]
    Packing(#[from] std::io::Error),
}

/// A tagged PDF with its fonts embedded. `date` stands in the footer.
pub fn pdf(document: &Document, organisation: &Organisation, date: Date) -> Result<Printed, Error> {
    let layout = Layout::of(document, organisation, date);
    let fonts = Fonts::covering(&layout.characters);
    let pages = pdf::typeset(&layout, &fonts)?;
    let warnings = Warning::about(fonts.missing, pages.overfull(&layout));
    Ok(Printed { bytes: pages.export()?, warnings })
}

/// A Word file. Its reader's fonts and pages cannot be known here, so its warnings are those that a PDF would draw.
pub fn docx(document: &Document, organisation: &Organisation, date: Date) -> Result<Printed, Error> {
    let layout = Layout::of(document, organisation, date);
    let fonts = Fonts::covering(&layout.characters);
    let mut overfull = Vec::new();
    if document.is_paper() {
        let front = Layout::of(&Document { views: Vec::new(), ..document.clone() }, organisation, date);
        overfull = pdf::typeset(&front, &fonts)?.overfull(&front);
    }
    Ok(Printed { bytes: docx::write(&layout, &fonts)?, warnings: Warning::about(fonts.missing, overfull) })
}
