//! A chart as SVG files that need no page around them. The shapes are those that the page draws.

use crate::document::{Block, Ranges};
use crate::html::{html, render};
use crate::wording::clip;
use serde_json::{Value, json};

pub struct Picture {
    pub svg: String,
    /// In points.
    pub width: f64,
    pub height: f64,
    pub alternative: String,
    /// Only the last picture of a chart has one.
    pub caption: Option<String>,
}

/// In pixels, as the charts are drawn.
const WIDTH: f64 = 760.0;
const ROW_HEIGHT: f64 = 48.0;
/// The pictures are 490 points wide, which makes their lettering as large as a note's.
pub(crate) const POINTS_PER_PIXEL: f64 = 490.0 / WIDTH;
const ROWS_PER_PICTURE: usize = 12;
/// The letters that fit beside a bar.
const LABEL_LETTERS: usize = 46;

impl Block {
    /// Empty unless this is a chart. A long one comes in several pictures, so that none is taller than a page.
    pub fn pictures(&self, font_family: &str) -> Vec<Picture> {
        match self {
            Self::Ranges(chart) => ranges(chart, font_family),
            Self::Columns(chart) => vec![self.as_drawn(&chart.alternative, &chart.caption, font_family)],
            Self::Scatter(chart) => vec![self.as_drawn(&chart.alternative, &chart.caption, font_family)],
            Self::Curve(chart) => vec![self.as_drawn(&chart.alternative, &chart.caption, font_family)],
            _ => Vec::new(),
        }
    }

    /// For a chart that the page draws as one `<svg>`.
    fn as_drawn(&self, alternative: &str, caption: &str, font_family: &str) -> Picture {
        let page = html(std::slice::from_ref(self), 2);
        let parts = || {
            let (height, rest) = page.split_once("<svg width=\"100%\" height=\"")?.1.split_once('"')?;
            Some((height.parse().ok()?, rest.split_once('>')?.1.split_once("</svg>")?.0))
        };
        let (height, shapes) = parts().expect("a chart's template draws one svg of a fixed height");
        picture(json!({ "shapes": shapes }), height, alternative.into(), Some(caption), font_family)
    }
}

fn ranges(chart: &Ranges, font_family: &str) -> Vec<Picture> {
    let last = chart.rows.len().saturating_sub(1) / ROWS_PER_PICTURE;
    let part = chart.rows.chunks(ROWS_PER_PICTURE).enumerate().map(|(index, rows)| {
        let labels: Vec<_> = rows.iter().map(|row| [&row.label, &row.note].map(|it| clip(it, LABEL_LETTERS))).collect();
        let said: Vec<String> = rows.iter().map(|row| format!("{}: {}.", row.label, row.alternative)).collect();
        let content = json!({ "chart": chart, "rows": rows, "labels": labels, "row_height": ROW_HEIGHT });
        let caption = (index == last).then_some(chart.caption.as_str());
        picture(content, rows.len() as f64 * ROW_HEIGHT + 16.0, said.join(" "), caption, font_family)
    });
    part.collect()
}

fn picture(content: Value, height: f64, alternative: String, caption: Option<&str>, font_family: &str) -> Picture {
    let context = json!({ "content": content, "width": WIDTH, "height": height, "font": font_family });
    Picture {
        // XML has no place for these two.
        svg: render("picture.html", context).replace(['\u{fffe}', '\u{ffff}'], ""),
        width: WIDTH * POINTS_PER_PIXEL,
        height: height * POINTS_PER_PIXEL,
        alternative,
        caption: caption.map(String::from),
    }
}
