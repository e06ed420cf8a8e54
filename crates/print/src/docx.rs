//! A layout as a Word file: a zip of XML parts, each from a template that escapes every string.
//!
//! Word refuses or repairs a file whose elements are out of the schema's order, so the templates keep to it.

use crate::fonts::Fonts;
use crate::layout::Layout;
use crate::{Error, raster};
use minijinja::value::{Serde, Value};
use minijinja::{Environment, UndefinedBehavior};
use resvg::tiny_skia::Color;
use std::io::{self, Cursor, Write};
use std::sync::LazyLock;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The width of a chart, which at the width of the text is about 240 to the inch.
const CHART_PIXELS: f32 = 1640.0;

/// Each part's name in the file, and its template.
const PARTS: [(&str, &str); 11] = [
    ("[Content_Types].xml", include_str!("../templates/docx/content-types.xml")),
    ("_rels/.rels", include_str!("../templates/docx/package.rels.xml")),
    ("docProps/core.xml", include_str!("../templates/docx/core.xml")),
    ("word/document.xml", include_str!("../templates/docx/document.xml")),
    ("word/_rels/document.xml.rels", include_str!("../templates/docx/document.rels.xml")),
    ("word/styles.xml", include_str!("../templates/docx/styles.xml")),
    ("word/numbering.xml", include_str!("../templates/docx/numbering.xml")),
    ("word/settings.xml", include_str!("../templates/docx/settings.xml")),
    ("word/header1.xml", include_str!("../templates/docx/header.xml")),
    ("word/_rels/header1.xml.rels", include_str!("../templates/docx/header.rels.xml")),
    ("word/footer1.xml", include_str!("../templates/docx/footer.xml")),
];

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.set_auto_escape_callback(|_| minijinja::AutoEscape::Html);
    // Word takes whole numbers, in a different unit for letters, for spaces and for pictures.
    for (unit, in_a_point) in [("half_points", 2.0), ("twips", 20.0), ("emus", 12_700.0)] {
        templates.add_filter(unit, move |points: f64| (points * in_a_point).round() as i64);
    }
    for (name, text) in PARTS.into_iter().chain([("picture.xml", include_str!("../templates/docx/picture.xml"))]) {
        templates.add_template(name, text).expect("the built-in templates parse");
    }
    templates
});

pub fn write(layout: &Layout<'_>, fonts: &Fonts) -> Result<Vec<u8>, Error> {
    let mut file = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, method, bytes: &[u8]| -> io::Result<()> {
        // A fixed time makes the same paper the same bytes.
        let options = SimpleFileOptions::default().compression_method(method).last_modified_time(Default::default());
        file.start_file(name, options)?;
        file.write_all(bytes)
    };
    let context = Value::from(Serde(layout));
    for (name, _) in PARTS {
        let part = TEMPLATES.get_template(name).and_then(|template| template.render(context.clone()));
        add(name, CompressionMethod::Deflated, part.expect("the built-in templates fit the layout").as_bytes())?;
    }
    let fonts = fonts.database();
    for (number, svg) in layout.drawings.iter().enumerate() {
        let drawing = raster::parse(svg.as_bytes(), fonts.clone()).map_err(Error::Picture)?;
        let png = raster::png(&drawing, CHART_PIXELS / drawing.size().width(), Some(Color::WHITE));
        add(&format!("word/media/chart{number}.png"), CompressionMethod::Stored, &png.map_err(Error::Picture)?)?;
    }
    if let Some(logo) = layout.logo {
        add("word/media/logo.png", CompressionMethod::Stored, logo.png())?;
    }
    Ok(file.finish().map_err(io::Error::from)?.into_inner())
}
