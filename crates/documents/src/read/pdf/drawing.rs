//! Records what one page draws: its letters, and the shapes and pictures that may lie under or over them.

use crate::characters::{UNREADABLE, in_symbol_font};
use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RectExt, SoftMask, interpret_page,
};

#[derive(Default)]
pub struct Drawing {
    pub page: Rect,
    pub letters: Vec<Letter>,
    /// In the order in which they are painted.
    pub marks: Vec<Mark>,
    /// The areas that a reviewer has struck out.
    pub struck: Vec<Rect>,
    clips: Vec<Rect>,
    /// The opacity of each open group, and whether it hides what is beneath it.
    groups: Vec<(f32, bool)>,
    /// For each open span of marked content, its first letter and any text that stands for its letters.
    spans: Vec<(usize, Option<String>)>,
}

/// Distances are along and across the direction of writing, so a turned page reads the same.
#[derive(Clone)]
pub struct Letter {
    pub text: String,
    pub direction: Vec2,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    pub is_bold: bool,
    /// False in a font that draws its own letters, whose size may be in any unit.
    pub is_size_known: bool,
    pub ink: Ink,
    pub clip: Rect,
    /// How many marks were painted before it.
    pub marks_beneath: usize,
}

#[derive(Clone, Copy)]
pub struct Ink {
    /// `None` for a pattern or a picture.
    pub colour: Option<[f32; 3]>,
    pub opacity: f32,
    /// False when a mask or a blend may let what is beneath show through.
    pub is_solid: bool,
}

pub struct Mark {
    pub bounds: Rect,
    pub ink: Ink,
    pub is_picture: bool,
    /// `None` when it fills its bounds.
    outline: Option<(BezPath, FillRule)>,
}

impl Letter {
    /// An area of the page, measured as this letter is.
    pub fn measure(&self, area: Rect) -> Rect {
        self.axes().inverse().transform_rect_bbox(area)
    }

    pub fn centre(&self) -> Point {
        self.axes() * Point::new(self.left.midpoint(self.right), self.baseline + 0.3 * self.size)
    }

    fn axes(&self) -> Affine {
        let Vec2 { x, y } = self.direction;
        Affine::new([x, y, -y, x, 0.0, 0.0])
    }
}

impl Mark {
    pub fn covers(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && self.outline.as_ref().is_none_or(|(outline, rule)| match rule {
                FillRule::NonZero => outline.winding(point) != 0,
                FillRule::EvenOdd => outline.winding(point) % 2 != 0,
            })
    }
}

impl Drawing {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let area = page.intersected_crop_box().to_kurbo();
        let mut drawing = Self { page: area, struck: struck_areas(page), ..Self::default() };
        let mut context = Context::new(Affine::IDENTITY, area, cache, page.xref(), InterpreterSettings::default());
        interpret_page(page, &mut context, &mut drawing);
        drawing
    }

    pub fn has_picture(&self) -> bool {
        self.marks.iter().any(|mark| mark.is_picture)
    }

    fn clip(&self) -> Rect {
        self.clips.last().copied().unwrap_or(self.page)
    }

    fn ink(&self, paint: Option<&Paint<'_>>, is_solid: bool) -> Ink {
        let (colour, alpha) = match paint {
            Some(Paint::Color(colour)) => {
                let [red, green, blue, alpha] = colour.to_rgba().components();
                (Some([red, green, blue]), alpha)
            }
            _ => (None, 1.0),
        };
        let opacity = self.groups.iter().map(|(opacity, _)| opacity).product::<f32>() * alpha;
        let is_solid = is_solid && !matches!(paint, Some(Paint::Pattern(_))) && self.groups.iter().all(|group| group.1);
        Ink { colour, opacity, is_solid }
    }

    fn mark(&mut self, bounds: Rect, ink: Ink, outline: Option<(BezPath, FillRule)>) {
        if bounds.overlaps(self.clip()) {
            self.marks.push(Mark { bounds: bounds.intersect(self.clip()), ink, is_picture: false, outline });
        }
    }
}

impl Device<'_> for Drawing {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        let mut ink = self.ink(Some(&props.paint), props.blend_mode == BlendMode::Normal);
        if matches!(mode, DrawMode::Invisible) {
            ink.opacity = 0.0;
        }
        let font = match run.glyphs().first().map(|glyph| &**glyph) {
            Some(Glyph::Outline(glyph)) => glyph.font_data(),
            _ => None,
        };
        let (font, weight) =
            font.map(|font| (font.postscript_name.unwrap_or_default(), font.weight)).unwrap_or_default();
        let is_bold = font.contains("Bold") || weight.is_some_and(|weight| weight >= 700);
        for glyph in run.glyphs() {
            let text = match glyph.as_unicode() {
                Some(BfString::Char(c @ '\u{f020}'..='\u{f0ff}')) => in_symbol_font(&font, c).unwrap_or(c).into(),
                Some(BfString::Char(c)) => c.into(),
                Some(BfString::String(text)) => text,
                None => UNREADABLE.into(),
            };
            let (advance, is_size_known) = match &**glyph {
                Glyph::Outline(glyph) => (glyph.advance_width(), true),
                Glyph::Type3(glyph) => (glyph.advance_width(), false),
            };
            // Glyphs are measured in thousandths of an em.
            let transform = props.transform * glyph.transform();
            let [a, b, c, d, ..] = transform.as_coeffs().map(|each| each * 1000.0);
            let (along, origin) = (Vec2::new(a, b), (transform * Point::ZERO).to_vec2());
            let direction = along.normalize();
            let (left, baseline, size) = (origin.dot(direction), direction.cross(origin), c.hypot(d));
            let right = left + along.length() * advance.map_or(500.0, f64::from) / 1000.0;
            let (clip, marks_beneath) = (self.clip(), self.marks.len());
            self.letters.push(Letter {
                text,
                direction,
                left,
                right,
                baseline,
                size,
                is_bold,
                is_size_known,
                ink,
                clip,
                marks_beneath,
            });
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|properties| properties.get::<object::String<'_>>(b"ActualText"));
        // A text string is UTF-16 with a byte order mark, or else close to this encoding.
        let actual = actual.map(|text| encoding_rs::WINDOWS_1252.decode(text.as_bytes()).0.into_owned());
        self.spans.push((self.letters.len(), actual));
    }

    /// Stand-in text spells out a ligature or a symbol. It is never seen, so it cannot overrule a figure or a phrase.
    fn end_marked_content(&mut self) {
        let Some((first, Some(actual))) = self.spans.pop() else { return };
        let drawn: String = self.letters[first..].iter().map(|letter| letter.text.as_str()).collect();
        let is_legible = !drawn.contains(|c: char| matches!(c, UNREADABLE | '\u{e000}'..='\u{f8ff}') || c.is_control());
        let is_phrase = |text: &str| text.is_ascii() && text.len() > 3 || text.contains(|c: char| c.is_ascii_digit());
        if !(is_legible && (is_phrase(&drawn) || is_phrase(&actual))) {
            let mut actual = Some(actual);
            self.letters[first..].iter_mut().for_each(|letter| letter.text = actual.take().unwrap_or_default());
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let has_holes = match &image {
            Image::Raster(image) => {
                ["SMask", "Mask"].iter().any(|key| image.stream().dict().contains_key(key.as_bytes()))
            }
            Image::Stencil(_) => true,
        };
        let ink = self.ink(None, !has_holes && props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal);
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let bounds = props.transform.transform_rect_bbox(pixels).intersect(self.clip());
        self.marks.push(Mark { bounds, ink, is_picture: true, outline: None });
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        const RULE_POINTS: f64 = 3.0;
        let ink = self.ink(Some(&props.paint), props.soft_mask.is_none() && props.blend_mode == BlendMode::Normal);
        let path = props.transform * path;
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            // One path may hold many rules, and each is a mark of its own.
            let parts = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
            let parts: Vec<Rect> = parts.filter(|part| part.len() > 2).map(|part| part.bounding_box()).collect();
            if parts.iter().all(|part| part.size().min_side() < RULE_POINTS) {
                parts.into_iter().for_each(|part| self.mark(part, ink, None));
            } else {
                let mut closed = path.clone();
                closed.close_path();
                self.mark(path.bounding_box(), ink, Some((closed, *rule)));
            }
        }
        if let DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) = mode {
            let half = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt() / 2.0;
            for segment in path.segments() {
                match (segment, segment.bounding_box()) {
                    (PathSeg::Line(_), line) if line.height() < 0.5 => self.mark(line.inflate(0.0, half), ink, None),
                    (PathSeg::Line(_), line) if line.width() < 0.5 => self.mark(line.inflate(half, 0.0), ink, None),
                    _ => {}
                }
            }
            // A hollow bullet hides nothing, but shows where an item starts.
            if path.bounding_box().size().max_side() < 3.0 * RULE_POINTS && path.segments().count() > 2 {
                self.mark(path.bounding_box(), Ink { opacity: 0.0, ..ink }, None);
            }
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push(self.clip().intersect(clip.path.bounding_box()));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'_>>, blend: BlendMode) {
        self.groups.push((opacity, mask.is_none() && blend == BlendMode::Normal));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}

/// Viewers draw a strike-out annotation themselves, so it may have no appearance in the file (ISO 32000 §12.5.6.10).
fn struck_areas(page: &Page<'_>) -> Vec<Rect> {
    let annotations = page.raw().get::<Array<'_>>(b"Annots");
    let strikes = annotations.iter().flat_map(|all| all.iter::<Dict<'_>>());
    let strikes = strikes.filter(|each| each.get::<Name<'_>>(b"Subtype").is_some_and(|kind| &*kind == b"StrikeOut"));
    let areas = |strike: Dict<'_>| -> Vec<Rect> {
        let corners = strike.get::<Vec<f64>>(b"QuadPoints").or_else(|| strike.get(b"Rect")).unwrap_or_default();
        let around = |corners: &[f64]| {
            let points = corners.chunks_exact(2).map(|xy| Rect::new(xy[0], xy[1], xy[0], xy[1]));
            points.reduce(|all, point| all.union(point))
        };
        corners.chunks(8).filter_map(around).collect()
    };
    strikes.flat_map(areas).collect()
}
