//! A document as paragraphs, tables and pictures: all that the two templates are given.

mod blocks;
mod columns;
mod runs;

use crate::styles::{self, Emphasis, Look, Style};
use crate::{Colour, Logo, Organisation};
use blocks::{Place, Setter};
use jiff::civil::Date;
use kriterion_web::document::Document;
use kriterion_web::wording;
use runs::one_line;
use serde::Serialize;
use std::collections::BTreeSet;

const MILLIMETRE: f64 = 72.0 / 25.4;
/// The most room that a logo takes, across and down.
const LOGO: (f64, f64) = (50.0 * MILLIMETRE, 8.0 * MILLIMETRE);
const TITLE_IN_FOOTER: usize = 70;

/// Lengths are in points.
#[derive(Serialize)]
pub struct Layout<'a> {
    pub title: String,
    pub organisation: Option<String>,
    pub footer: String,
    pub date: Date,
    pub page: Page,
    #[serde(skip)]
    pub logo: Option<&'a Logo>,
    pub logo_size: Option<(f64, f64)>,
    pub colours: Colours,
    pub styles: Vec<(Style, Look)>,
    pub emphases: Vec<(Emphasis, Look)>,
    /// Each starts on a fresh sheet.
    pub sections: Vec<Vec<Element>>,
    /// How many of the first sections must each keep to one sheet.
    pub front_pages: usize,
    /// The web addresses that runs link to.
    pub addresses: Vec<String>,
    /// The SVG of each picture.
    pub drawings: Vec<String>,
    /// Every character beyond ASCII that is printed is among these.
    #[serde(skip)]
    pub characters: BTreeSet<char>,
}

#[derive(Serialize)]
pub struct Page {
    width: f64,
    height: f64,
    top: f64,
    bottom: f64,
    side: f64,
    text_width: f64,
    /// Above and below the text of a table's cell.
    cell_padding: f64,
    /// Between the texts of two columns.
    gutter: f64,
}

#[derive(Serialize)]
pub struct Colours {
    accent: Colour,
    ink: Colour,
    muted: Colour,
    rule: Colour,
}

#[derive(Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub enum Element {
    Paragraph(Paragraph),
    List(Vec<Paragraph>),
    /// A link to each annex.
    Contents(Vec<Paragraph>),
    Table(Table),
    Picture(Picture),
    /// What stands apart from its neighbours. As on screen, a broken border marks what a model wrote.
    Region {
        broken: bool,
        elements: Vec<Element>,
    },
}

#[derive(Clone, Serialize)]
pub struct Paragraph {
    style: Style,
    runs: Vec<Run>,
    /// The number by which links find it.
    anchor: Option<usize>,
    /// It introduces what follows, and must not end a sheet.
    keep_with_next: bool,
}

/// Words in one style.
#[derive(Clone, Default, Serialize)]
pub struct Run {
    /// It holds no line break.
    text: String,
    emphasis: Option<Emphasis>,
    starts_line: bool,
    /// It fills the paragraph's hanging indent.
    hangs: bool,
    right_to_left: bool,
    /// The anchor that it links to.
    target: Option<usize>,
    /// The address that it links to, by its place in the list.
    address: Option<usize>,
    /// The text again, where Typst would break it badly: each piece, and whether it stays whole on a line.
    pieces: Vec<(String, bool)>,
    /// The text again, where Word might end a line between a hyphen and the amount that it makes negative.
    with_bound_signs: Option<String>,
}

#[derive(Serialize)]
pub struct Table {
    kind: TableKind,
    title: String,
    columns: Vec<Column>,
    rows: Vec<Row>,
    /// It is short enough to be kept on one sheet.
    whole: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TableKind {
    /// Ruled, with a row of headings that is repeated on each sheet.
    Data,
    /// Names and values, with no rules.
    Facts,
    Tiles,
}

#[derive(Serialize)]
pub struct Column {
    width: f64,
    figures: bool,
}

#[derive(Serialize)]
pub struct Row {
    role: RowRole,
    cells: Vec<Vec<Paragraph>>,
    /// A row that might be taller than a sheet must be free to break, or its end would be lost.
    whole: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowRole {
    Head,
    Body,
    Total,
}

#[derive(Serialize)]
pub struct Picture {
    /// Its place among the drawings.
    drawing: usize,
    width: f64,
    height: f64,
    alternative: String,
    captioned: bool,
}

impl<'a> Layout<'a> {
    pub fn of(document: &Document, organisation: &'a Organisation, date: Date) -> Self {
        let page = Page::of(organisation);
        let views = document.printed_views();
        let mut setter = Setter::new(page.text_width, document, &views);
        let mut sections = vec![setter.title(document)];
        sections[0].extend(setter.blocks(&document.opening, Place::OPENING));
        if document.is_paper() {
            sections.push(setter.blocks(&document.second_page, Place::SECOND_PAGE));
            sections.push(setter.contents(&views));
        }
        let mut follows_advice = false;
        for view in &views {
            // The advice has sheets of its own, so that a reader can form a view before turning to it.
            let is_advice = view.id == Some("advice");
            if is_advice || follows_advice {
                sections.push(Vec::new());
            }
            follows_advice = is_advice;
            sections.last_mut().expect("there is a first section").extend(setter.part(view, Place::ANNEX));
        }
        let closing = setter.paragraph(Style::Note, &document.footer);
        sections.last_mut().expect("there is a first section").push(Element::Paragraph(closing));

        let (title, name) = (one_line(&document.title), organisation.name.as_deref().map(one_line));
        let footer = format!("{} · {} · {}", clipped(&title), document.kicker, wording::date(date));
        let Setter { addresses, drawings, mut characters, .. } = setter;
        characters.extend(footer.chars().chain(name.iter().flat_map(|name| name.chars())));
        characters.extend(drawings.iter().flat_map(|svg| svg.chars()).filter(|c| !c.is_ascii()));
        let accent = organisation.colour.unwrap_or(styles::ACCENT);
        let fitted = |logo: &Logo| (LOGO.0.min(LOGO.1 * logo.shape), LOGO.1.min(LOGO.0 / logo.shape));
        Self {
            title,
            organisation: name,
            footer,
            date,
            page,
            logo: organisation.logo.as_ref(),
            logo_size: organisation.logo.as_ref().map(fitted),
            colours: Colours { accent: accent.for_lines(), ink: styles::INK, muted: styles::MUTED, rule: styles::RULE },
            styles: Style::ALL.map(|style| (style, style.look(accent))).into(),
            emphases: Emphasis::ALL.map(|emphasis| (emphasis, emphasis.look(accent))).into(),
            sections,
            front_pages: if document.is_paper() { 2 } else { 0 },
            addresses,
            drawings,
            characters,
        }
    }
}

impl Page {
    fn of(organisation: &Organisation) -> Self {
        let ((width, height), side) = (organisation.paper_size.points(), 18.0 * MILLIMETRE);
        Self {
            width,
            height,
            top: 18.0 * MILLIMETRE,
            bottom: 16.0 * MILLIMETRE,
            side,
            text_width: width - 2.0 * side,
            cell_padding: 2.0,
            gutter: columns::GUTTER,
        }
    }
}

fn clipped(title: &str) -> String {
    match title.char_indices().nth(TITLE_IN_FOOTER) {
        Some((end, _)) => format!("{}…", title[..end].trim_end()),
        None => title.into(),
    }
}
