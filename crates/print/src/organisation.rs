//! Whose paper it is.

use crate::{Colour, Logo};
use base64::prelude::{BASE64_STANDARD, Engine};
use kriterion_web::Letterhead;

#[derive(Clone, Debug, Default)]
pub struct Organisation {
    pub name: Option<String>,
    pub logo: Option<Logo>,
    pub colour: Option<Colour>,
    pub paper_size: PaperSize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PaperSize {
    #[default]
    A4,
    Letter,
}

impl Organisation {
    /// The same look, for a page of HTML.
    pub fn letterhead(&self) -> Letterhead {
        Letterhead {
            name: self.name.clone(),
            logo: self.logo.as_ref().map(|logo| BASE64_STANDARD.encode(logo.png())),
            colour: self.colour.map(|colour| colour.for_text().to_string()),
        }
    }
}

impl PaperSize {
    /// Width and height.
    pub(crate) fn points(self) -> (f64, f64) {
        match self {
            Self::A4 => (595.28, 841.89),
            Self::Letter => (612.0, 792.0),
        }
    }
}
