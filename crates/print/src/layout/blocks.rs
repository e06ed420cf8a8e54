//! What each block of a document becomes on paper.

use super::columns::{self, Cell, Line};
use super::runs::{self, clean, one_line};
use super::{Element, Paragraph, Picture, RowRole, TableKind};
use crate::fonts::TEXT_FAMILY;
use crate::styles::{ITEM_INDENT, Style};
use kriterion_web::document::{Block, Document, Item, Part, Table, Text, Tile};
use std::collections::{BTreeSet, HashMap};

/// What a region's border and padding take from the width of the text.
const REGION_PADDING: f64 = 16.0;
/// More facts than this do not fit side by side, and no more tiles do.
const IN_A_ROW: usize = 6;

/// Sets blocks, and gathers what they refer to.
pub struct Setter {
    width: f64,
    /// The number of each anchor in the document, by its name.
    pub anchors: HashMap<String, usize>,
    placed: BTreeSet<usize>,
    pub addresses: Vec<String>,
    pub drawings: Vec<String>,
    pub characters: BTreeSet<char>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    /// 1 or 2 on those pages, and `None` in the annexes.
    page: Option<u8>,
    /// How many headings stand over it.
    depth: u8,
}

impl Place {
    pub const OPENING: Self = Self { page: Some(1), depth: 0 };
    pub const SECOND_PAGE: Self = Self { page: Some(2), depth: 0 };
    pub const ANNEX: Self = Self { page: None, depth: 0 };

    fn heading(self) -> Style {
        match (self.page, self.depth) {
            (Some(_), 0) => Style::FrontHeading,
            (Some(_), _) => Style::FrontSubheading,
            (None, 0) => Style::Heading1,
            (None, 1) => Style::Heading2,
            (None, 2) => Style::Heading3,
            (None, _) => Style::Heading4,
        }
    }
}

impl Setter {
    pub fn new(width: f64, document: &Document, views: &[Part]) -> Self {
        let mut names: Vec<&str> =
            document.opening.iter().chain(&document.second_page).flat_map(Block::anchors).collect();
        for view in views {
            names.extend(view.id);
            names.extend(view.blocks.iter().flat_map(Block::anchors));
        }
        Self {
            width,
            anchors: names.into_iter().map(String::from).zip(1..).collect(),
            placed: BTreeSet::new(),
            addresses: Vec::new(),
            drawings: Vec::new(),
            characters: BTreeSet::new(),
        }
    }

    pub fn title(&mut self, document: &Document) -> Vec<Element> {
        let lines = [(Style::Subtitle, document.kicker.to_owned()), (Style::Title, one_line(&document.title))];
        lines.map(|(style, text)| Element::Paragraph(self.paragraph(style, &text.into()))).into()
    }

    pub fn contents(&mut self, views: &[Part]) -> Vec<Element> {
        let heading = self.paragraph(Style::TOCHeading, &"Annexes".into());
        let entry = |view: &Part| {
            let mut entry = self.paragraph(Style::TOC1, &view.title);
            entry.runs.iter_mut().for_each(|run| run.target = view.id.and_then(|id| self.anchors.get(id).copied()));
            entry
        };
        vec![Element::Paragraph(heading), Element::Contents(views.iter().map(entry).collect())]
    }

    pub fn blocks(&mut self, blocks: &[Block], place: Place) -> Vec<Element> {
        blocks.iter().flat_map(|block| self.block(block, place)).collect()
    }

    pub fn part(&mut self, part: &Part, place: Place) -> Vec<Element> {
        // The first two pages have no room for boxes.
        let region = part.region.filter(|_| place.page.is_none());
        let padding = if region.is_some() { REGION_PADDING } else { 0.0 };
        self.width -= padding;
        let heading = Paragraph { anchor: self.place(part.id), ..self.paragraph(place.heading(), &part.title) };
        let mut elements = vec![Element::Paragraph(heading)];
        elements.extend(self.blocks(&part.blocks, Place { depth: place.depth + 1, ..place }));
        self.width += padding;
        if let [_, Element::Paragraph(introduction), next, ..] = &mut elements[..] {
            introduction.keep_with_next |=
                introduction.style == Style::Note || matches!(next, Element::Table(_) | Element::Picture(_));
        }
        match region {
            Some(region) => vec![Element::Region { broken: region == "recommendation", elements }],
            None => elements,
        }
    }

    pub fn paragraph(&mut self, style: Style, text: &Text) -> Paragraph {
        self.paragraph_within(self.width - ITEM_INDENT, style, text)
    }

    pub fn paragraph_within(&mut self, room: f64, style: Style, text: &Text) -> Paragraph {
        Paragraph { style, runs: runs::of(text, room / style.size(), self), anchor: None, keep_with_next: false }
    }

    fn block(&mut self, block: &Block, place: Place) -> Vec<Element> {
        let mut paragraph = |style, text: &Text| vec![Element::Paragraph(self.paragraph(style, text))];
        match block {
            Block::Question(text) => paragraph(Style::Question, text),
            Block::Paragraph(text) => paragraph(Style::BodyText, text),
            Block::Note(text) => paragraph(Style::Note, text),
            Block::Notice(notice) => paragraph(Style::notice(notice.tone), &notice.text),
            Block::Quote(text) => paragraph(Style::Quote, text),
            Block::List(entries) => {
                vec![Element::List(entries.iter().map(|entry| self.paragraph(Style::ListBullet, entry)).collect())]
            }
            Block::Facts(facts) if place == Place::OPENING => {
                facts.chunks(IN_A_ROW).flat_map(|row| self.facts_in_a_row(row)).collect()
            }
            Block::Facts(facts) => self.facts(facts),
            Block::Tiles(tiles) => tiles.chunks(IN_A_ROW).flat_map(|row| self.tiles(row)).collect(),
            Block::Table(table) => self.table(table),
            Block::Items(items) => items.iter().flat_map(|item| self.item(item)).map(Element::Paragraph).collect(),
            Block::Part(part) => self.part(part, place),
            // Paper cannot fold.
            Block::Fold(fold) => self.blocks(&fold.blocks, place),
            Block::Sealed(sealed) => {
                let blocks = [sealed.cover.as_slice(), &sealed.fold.blocks].concat();
                self.part(&Part { title: sealed.title.into(), id: None, region: None, blocks }, place)
            }
            chart => self.chart(chart),
        }
    }

    fn item(&mut self, item: &Item) -> Vec<Paragraph> {
        let mut first = self.paragraph(Style::Item, &Text::strong(one_line(&item.id) + " "));
        if let [reference] = first.runs.as_mut_slice() {
            reference.hangs = runs::width(&reference.text) * Style::Item.size() < ITEM_INDENT;
        }
        first.runs.extend(self.paragraph(Style::Item, &item.text).runs);
        first.keep_with_next = !item.details.is_empty();
        first.anchor = self.place(item.anchor.as_deref());
        [first].into_iter().chain(item.details.iter().map(|detail| self.paragraph(Style::ItemDetail, detail))).collect()
    }

    fn facts(&mut self, facts: &[(Text, Text)]) -> Vec<Element> {
        let line = |(name, value): &(Text, Text)| Line {
            role: RowRole::Body,
            cells: vec![vec![(Style::FactName, name.clone())], vec![(Style::TableText, value.clone())]],
        };
        columns::tables(self, self.width, TableKind::Facts, "", &[false; 2], facts.iter().map(line).collect())
    }

    fn facts_in_a_row(&mut self, facts: &[(Text, Text)]) -> Vec<Element> {
        let cells =
            facts.iter().map(|(name, value)| vec![(Style::FactName, name.clone()), (Style::TableText, value.clone())]);
        self.row(TableKind::Facts, cells.collect())
    }

    fn tiles(&mut self, tiles: &[Tile]) -> Vec<Element> {
        let cell = |tile: &Tile| {
            let parts = [
                (Style::TileLabel, Text::from(tile.label.to_string())),
                (Style::TileValue, tile.value.clone()),
                (Style::TileNote, tile.note.clone()),
            ];
            parts.into_iter().filter(|(_, text)| !text.0.is_empty()).collect()
        };
        self.row(TableKind::Tiles, tiles.iter().map(cell).collect())
    }

    fn row(&mut self, kind: TableKind, cells: Vec<Cell>) -> Vec<Element> {
        let figures = vec![false; cells.len()];
        columns::tables(self, self.width, kind, "", &figures, vec![Line { role: RowRole::Body, cells }])
    }

    fn table(&mut self, table: &Table) -> Vec<Element> {
        let line = |role, style, cells: &[Text]| Line {
            role,
            cells: cells.iter().map(|text| vec![(style, text.clone())]).collect(),
        };
        let head: Vec<Text> = table.head.iter().map(Text::from).collect();
        let mut lines = vec![line(RowRole::Head, Style::TableHeading, &head)];
        lines.extend(table.rows.iter().map(|row| line(RowRole::Body, Style::TableText, row)));
        lines.extend(table.totals.iter().map(|row| line(RowRole::Total, Style::TableTotal, row)));
        columns::tables(self, self.width, TableKind::Data, &one_line(&table.caption), &table.figures, lines)
    }

    fn chart(&mut self, chart: &Block) -> Vec<Element> {
        let mut elements = Vec::new();
        for picture in chart.pictures(TEXT_FAMILY) {
            let width = picture.width.min(self.width);
            elements.push(Element::Picture(Picture {
                drawing: self.drawings.len(),
                width,
                height: picture.height * width / picture.width,
                alternative: one_line(&picture.alternative),
                captioned: picture.caption.is_some(),
            }));
            self.drawings.push(clean(&picture.svg));
            let caption = picture.caption.map(|caption| self.paragraph(Style::Caption, &caption.into()));
            elements.extend(caption.map(Element::Paragraph));
        }
        elements
    }

    /// An anchor's number, the first time that the anchor is met.
    fn place(&mut self, name: Option<&str>) -> Option<usize> {
        let number = *self.anchors.get(name?)?;
        self.placed.insert(number).then_some(number)
    }
}
