//! A logo, which is turned into one small PNG for every format.

use crate::fonts::Fonts;
use crate::raster;
use image::codecs::png::PngEncoder;
use image::{ImageError, ImageFormat, ImageReader};
use std::io::Cursor;

/// The most pixels that are kept, across and down. A logo prints at 9 mm high, so this is over 500 to the inch.
const PIXELS: (u32, u32) = (1200, 200);

#[derive(Clone, Debug)]
pub struct Logo {
    png: Vec<u8>,
    /// Width over height.
    pub(crate) shape: f64,
}

#[derive(Debug, thiserror::Error)]
pub enum LogoError {
    #[error("it is not a PNG, JPEG or SVG picture")]
    OtherFormat,
    #[error("the picture is damaged: {0}")]
    Damaged(String),
    #[error("the picture has too many pixels")]
    TooLarge,
}

impl Logo {
    /// The format is known by the file's first bytes, whatever its name.
    pub fn read(bytes: &[u8]) -> Result<Self, LogoError> {
        match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Self::from_pixels(bytes, format),
            _ if bytes.windows(4).any(|part| part == b"<svg") => Self::from_drawing(bytes),
            _ => Err(LogoError::OtherFormat),
        }
    }

    pub fn png(&self) -> &[u8] {
        &self.png
    }

    fn from_pixels(bytes: &[u8], format: ImageFormat) -> Result<Self, LogoError> {
        let refuse = |error| match error {
            ImageError::Limits(_) => LogoError::TooLarge,
            other => LogoError::Damaged(other.to_string()),
        };
        let mut picture = ImageReader::with_format(Cursor::new(bytes), format).decode().map_err(refuse)?;
        let shape = f64::from(picture.width()) / f64::from(picture.height());
        if picture.width() > PIXELS.0 || picture.height() > PIXELS.1 {
            picture = picture.thumbnail(PIXELS.0, PIXELS.1);
        }
        let mut png = Vec::new();
        picture.write_with_encoder(PngEncoder::new(&mut png)).map_err(refuse)?;
        Ok(Self { png, shape })
    }

    fn from_drawing(bytes: &[u8]) -> Result<Self, LogoError> {
        let has_lettering = bytes.windows(5).any(|part| part == b"<text");
        let fonts = if has_lettering { Fonts::all_installed() } else { Default::default() };
        let drawing = raster::parse(bytes, fonts).map_err(LogoError::Damaged)?;
        let (width, height) = (drawing.size().width(), drawing.size().height());
        let scale = (PIXELS.0 as f32 / width).min(PIXELS.1 as f32 / height);
        let png = raster::png(&drawing, scale, None).map_err(LogoError::Damaged)?;
        Ok(Self { png, shape: f64::from(width / height) })
    }
}
