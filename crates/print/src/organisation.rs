//! Whose paper it is.

use crate::{Colour, Logo};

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

impl PaperSize {
    /// Width and height.
    pub(crate) fn points(self) -> (f64, f64) {
        match self {
            Self::A4 => (595.28, 841.89),
            Self::Letter => (612.0, 792.0),
        }
    }
}
