//! SVG to PNG, for Word.

use crate::fonts::TEXT_FAMILY;
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{ImageHrefResolver, Options, Tree};
use std::sync::Arc;

/// A drawing may hold pictures, but cannot name a file.
pub fn parse(svg: &[u8], fonts: Arc<Database>) -> Result<Tree, String> {
    let image_href_resolver = ImageHrefResolver {
        resolve_data: ImageHrefResolver::default_data_resolver(),
        resolve_string: Box::new(|_, _| None),
    };
    let options = Options { font_family: TEXT_FAMILY.into(), fontdb: fonts, image_href_resolver, ..Options::default() };
    Tree::from_data(svg, &options).map_err(|error| error.to_string())
}

pub fn png(drawing: &Tree, scale: f32, ground: Option<Color>) -> Result<Vec<u8>, String> {
    let pixels = |length: f32| (length * scale).ceil() as u32;
    let mut canvas =
        Pixmap::new(pixels(drawing.size().width()), pixels(drawing.size().height())).ok_or("it is empty")?;
    if let Some(ground) = ground {
        canvas.fill(ground);
    }
    resvg::render(drawing, Transform::from_scale(scale, scale), &mut canvas.as_mut());
    canvas.encode_png().map_err(|error| error.to_string())
}
