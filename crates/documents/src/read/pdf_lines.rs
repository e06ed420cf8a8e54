//! A PDF holds placed letters. This puts one page's letters back into words, lines and paragraphs, in the order in
//! which they are drawn.

use crate::document::{CELL, raised};
use crate::sentences::starts_item;
use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use std::collections::HashSet;

#[derive(Default)]
pub struct Lines {
    pub has_picture: bool,
    pub has_invisible_text: bool,
    lines: Vec<Line>,
    /// For each open span of marked content, any text that stands for its letters.
    marked: Vec<Option<String>>,
    drawn: HashSet<(String, i64, i64)>,
    /// Browsers draw a list's bullets as shapes.
    last_shape: Option<Rect>,
}

/// Distances are along and across the direction of writing, so a turned page reads the same.
struct Line {
    text: String,
    end: f64,
    baseline: f64,
    size: f64,
}

// In ems.
const WORD_GAP: f64 = 0.15;
const WIDE_GAP: f64 = 0.55;
const CELL_GAP: f64 = 1.2;
const PARAGRAPH_GAP: f64 = 1.7;

/// A gap that parts cells in a row, and words anywhere else.
const WIDE: char = '\u{2003}';

impl Lines {
    pub fn paragraphs(&self) -> Vec<String> {
        let lines: Vec<&Line> = self.lines.iter().filter(|line| !line.text.trim().is_empty()).collect();
        let mut steps: Vec<f64> =
            lines.windows(2).map(|pair| pair[0].step_to(pair[1])).filter(|step| *step > 0.0).collect();
        steps.sort_by(f64::total_cmp);
        let widest = steps.get(steps.len() / 3).map_or(0.0, |usual| (usual * 1.15).min(2.6)).max(PARAGRAPH_GAP);
        let paragraphs = lines.chunk_by(|line, next| line.runs_into(next, widest));
        paragraphs.map(|lines| lines.iter().map(|line| line.words()).collect::<Vec<_>>().join("\n")).collect()
    }

    fn place(&mut self, text: &str, transform: Affine, advance: f64) {
        // Glyphs are measured in thousandths of an em.
        let [a, b, c, d, ..] = transform.as_coeffs().map(|each| each * 1000.0);
        let (along, origin) = (Vec2::new(a, b), (transform * Point::ZERO).to_vec2());
        let (start, baseline) = (origin.dot(along.normalize()), along.normalize().cross(origin));
        let (end, size) = (start + along.length() * advance / 1000.0, c.hypot(d));
        let same_line = |line: &&mut Line| {
            (baseline - line.baseline).abs() < 0.6 * size.max(line.size) && start > line.end - 1.5 * line.size
        };
        let Some(line) = self.lines.last_mut().filter(same_line) else {
            let is_bullet = |dot: Rect| {
                let offset = (dot.center().to_vec2() - origin) / size;
                dot.size().max_side() < 0.6 * size && (-2.5..0.0).contains(&offset.x) && (0.0..0.7).contains(&offset.y)
            };
            let bullet = if self.last_shape.take().is_some_and(is_bullet) { "• " } else { "" };
            return self.lines.push(Line { text: format!("{bullet}{text}"), end, baseline, size });
        };
        let gap = (start - line.end) / line.size;
        if gap > CELL_GAP {
            line.text.push(CELL);
        } else if gap > WIDE_GAP {
            line.text.push(WIDE);
        } else if gap > WORD_GAP && !line.text.ends_with(' ') {
            line.text.push(' ');
        }
        let is_raised = size < 0.9 * line.size && baseline - line.baseline > 0.15 * line.size;
        line.text.extend(text.chars().map(|c| if is_raised { raised(c) } else { c }));
        if size > line.size {
            (line.size, line.baseline) = (size, baseline);
        }
        line.end = end;
    }
}

impl Line {
    fn words(&self) -> String {
        self.text.trim().replace(WIDE, if self.is_row() { "\t" } else { " " })
    }

    fn is_row(&self) -> bool {
        let mut cells = self.text.trim().split(CELL);
        let after_marker =
            cells.next().is_some_and(|first| starts_item(&format!("{first} ")) && first.chars().count() < 5);
        cells.count() > usize::from(after_marker)
    }

    /// In ems, down the page.
    fn step_to(&self, next: &Self) -> f64 {
        (self.baseline - next.baseline) / self.size
    }

    fn runs_into(&self, next: &Self, widest: f64) -> bool {
        if self.is_row() || next.is_row() || starts_item(&next.text) || (self.size / next.size - 1.0).abs() > 0.1 {
            return false;
        }
        let first_word = next.text.split_whitespace().next().unwrap_or_default();
        let had_room = self.end + 0.6 * self.size * (first_word.chars().count() + 2) as f64 <= next.end;
        first_word.starts_with(char::is_lowercase) || !had_room && (0.0..=widest).contains(&self.step_to(next))
    }
}

impl Device<'_> for Lines {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        self.has_invisible_text |= matches!(mode, DrawMode::Invisible);
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let actual = self.marked.iter_mut().flatten().next().map(std::mem::take);
            let text = actual.unwrap_or_else(|| match glyph.as_unicode() {
                Some(BfString::Char(c)) => c.into(),
                Some(BfString::String(text)) => text,
                None => char::REPLACEMENT_CHARACTER.into(),
            });
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            // Letters with both a fill and an outline are drawn twice.
            let origin = transform * Point::ZERO;
            if self.drawn.insert((text.clone(), (origin.x * 4.0) as i64, (origin.y * 4.0) as i64)) {
                self.place(&text, transform, advance.map_or(500.0, f64::from));
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|properties| properties.get::<object::String<'_>>(b"ActualText"));
        // A text string is UTF-16 with a byte order mark, or else close to this encoding.
        self.marked.push(actual.map(|text| encoding_rs::WINDOWS_1252.decode(text.as_bytes()).0.into_owned()));
    }

    fn end_marked_content(&mut self) {
        self.marked.pop();
    }

    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_picture = true;
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, _: &DrawMode) {
        self.last_shape = Some(props.transform.transform_rect_bbox(path.bounding_box()));
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
