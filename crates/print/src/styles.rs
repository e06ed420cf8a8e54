//! The look of every paragraph and run of words, for both formats. Sizes and spaces are in points.
//!
//! Space stands above a paragraph and never below, and a line is 1.15 times as high as its letters, as in Word. So the
//! two formats fill a page alike.

use crate::Colour;
use kriterion_web::document::Tone;
use serde::Serialize;

pub const ACCENT: Colour = Colour::of(0x1d4568);
pub const INK: Colour = Colour::of(0x1b2430);
pub const MUTED: Colour = Colour::of(0x535e6b);
pub const RULE: Colour = Colour::of(0xd7dbe0);

/// A paragraph's style. Its name is also its id in the Word file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Style {
    Subtitle,
    Title,
    Question,
    FrontHeading,
    FrontSubheading,
    TOCHeading,
    TOC1,
    Heading1,
    Heading2,
    Heading3,
    Heading4,
    BodyText,
    Note,
    Caption,
    Quote,
    ListBullet,
    Item,
    ItemDetail,
    NoticeNeutral,
    NoticeGood,
    NoticeCaution,
    NoticeBad,
    TableHeading,
    TableText,
    TableTotal,
    FactName,
    TileLabel,
    TileValue,
    TileNote,
    Header,
    Footer,
}

/// The style of some words within a paragraph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Emphasis {
    Strong,
    Aside,
    Code,
    Absent,
    Hyperlink,
    Reference,
    BadgeNeutral,
    BadgeGood,
    BadgeCaution,
    BadgeBad,
}

#[derive(Clone, Default, Serialize)]
pub struct Look {
    /// What Word shows. Its built-in styles are known by these names.
    name: &'static str,
    size: Option<f64>,
    colour: Option<Colour>,
    bold: bool,
    italic: bool,
    capitals: bool,
    code: bool,
    /// The colour behind the words.
    wash: Option<Colour>,
    above: f64,
    indent: f64,
    /// How far the first line stands out from the indent.
    hanging: f64,
    bar_left: Option<Colour>,
    rule_below: Option<Colour>,
    /// A heading's level, from 1.
    level: Option<u8>,
    based_on: Option<Style>,
    keep_with_next: bool,
}

impl Style {
    pub const ALL: [Self; 31] = {
        use Style::*;
        [
            Subtitle,
            Title,
            Question,
            FrontHeading,
            FrontSubheading,
            TOCHeading,
            TOC1,
            Heading1,
            Heading2,
            Heading3,
            Heading4,
            BodyText,
            Note,
            Caption,
            Quote,
            ListBullet,
            Item,
            ItemDetail,
            NoticeNeutral,
            NoticeGood,
            NoticeCaution,
            NoticeBad,
            TableHeading,
            TableText,
            TableTotal,
            FactName,
            TileLabel,
            TileValue,
            TileNote,
            Header,
            Footer,
        ]
    };

    pub fn notice(tone: Tone) -> Self {
        match tone {
            Tone::Neutral => Self::NoticeNeutral,
            Tone::Good => Self::NoticeGood,
            Tone::Caution => Self::NoticeCaution,
            Tone::Bad => Self::NoticeBad,
        }
    }

    pub fn size(self) -> f64 {
        self.look(ACCENT).size.expect("every paragraph has a size")
    }

    pub fn look(self, accent: Colour) -> Look {
        let plain = |name, size, above| Look { name, size: Some(size), above, colour: Some(INK), ..Look::default() };
        let muted = |name, size, above| Look { colour: Some(MUTED), ..plain(name, size, above) };
        let bold = |look| Look { bold: true, ..look };
        let lead = |name, size, above| Look {
            colour: Some(accent.for_text()),
            keep_with_next: true,
            ..bold(plain(name, size, above))
        };
        let heading = |name, level, size, above| Look { level: Some(level), ..lead(name, size, above) };
        let notice = |name, tone| {
            let (ink, wash) = colours(tone);
            Look { bar_left: Some(ink), wash: Some(wash), indent: 7.0, ..plain(name, 10.0, 4.0) }
        };
        match self {
            Self::Subtitle => Look { capitals: true, ..lead("Subtitle", 8.5, 0.0) },
            Self::Title => Look { colour: Some(INK), ..lead("Title", 18.0, 1.0) },
            Self::Question => plain("Question", 12.0, 4.0),
            Self::FrontHeading => Look { based_on: Some(Self::Heading1), ..heading("Front Heading", 1, 11.5, 8.0) },
            Self::FrontSubheading => {
                Look { based_on: Some(Self::Heading2), ..heading("Front Subheading", 2, 10.0, 5.0) }
            }
            Self::TOCHeading => lead("TOC Heading", 12.0, 0.0),
            Self::TOC1 => plain("toc 1", 10.0, 3.0),
            Self::Heading1 => Look { rule_below: Some(accent.for_lines()), ..heading("heading 1", 1, 16.0, 24.0) },
            Self::Heading2 => heading("heading 2", 2, 12.5, 14.0),
            Self::Heading3 => Look { colour: Some(INK), ..heading("heading 3", 3, 10.5, 10.0) },
            Self::Heading4 => Look { colour: Some(MUTED), ..heading("heading 4", 4, 10.0, 8.0) },
            Self::BodyText => plain("Body Text", 10.0, 4.0),
            Self::Note => muted("Note", 8.5, 3.0),
            Self::Caption => muted("caption", 8.5, 2.0),
            Self::Quote => Look { italic: true, bar_left: Some(RULE), indent: 7.0, ..plain("Quote", 10.0, 4.0) },
            Self::ListBullet => Look { indent: 11.0, hanging: 11.0, ..plain("List Bullet", 10.0, 2.5) },
            Self::Item => Look { indent: ITEM_INDENT, hanging: ITEM_INDENT, ..plain("Item", 10.0, 6.0) },
            Self::ItemDetail => Look { indent: ITEM_INDENT, ..muted("Item Detail", 8.5, 1.5) },
            Self::NoticeNeutral => notice("Notice", Tone::Neutral),
            Self::NoticeGood => notice("Notice Good", Tone::Good),
            Self::NoticeCaution => notice("Notice Caution", Tone::Caution),
            Self::NoticeBad => notice("Notice Bad", Tone::Bad),
            Self::TableHeading => bold(muted("Table Heading", 8.5, 0.0)),
            Self::TableText => plain("Table Text", 9.0, 0.0),
            Self::TableTotal => bold(plain("Table Total", 9.0, 0.0)),
            Self::FactName => muted("Fact Name", 8.5, 0.0),
            Self::TileLabel => bold(plain("Tile Label", 8.5, 0.0)),
            Self::TileValue => Look { keep_with_next: false, ..lead("Tile Value", 16.0, 0.0) },
            Self::TileNote => muted("Tile Note", 8.0, 0.0),
            Self::Header => muted("header", 9.0, 0.0),
            Self::Footer => muted("footer", 8.0, 0.0),
        }
    }
}

/// The room for an item's reference, such as "E12".
pub const ITEM_INDENT: f64 = 28.0;

impl Emphasis {
    pub const ALL: [Self; 10] = {
        use Emphasis::*;
        [Strong, Aside, Code, Absent, Hyperlink, Reference, BadgeNeutral, BadgeGood, BadgeCaution, BadgeBad]
    };

    pub fn badge(tone: Tone) -> Self {
        match tone {
            Tone::Neutral => Self::BadgeNeutral,
            Tone::Good => Self::BadgeGood,
            Tone::Caution => Self::BadgeCaution,
            Tone::Bad => Self::BadgeBad,
        }
    }

    pub fn look(self, accent: Colour) -> Look {
        let named = |name| Look { name, ..Look::default() };
        let badge = |name, tone| {
            let (ink, wash) = colours(tone);
            Look { size: Some(8.5), colour: Some(ink), wash: Some(wash), ..named(name) }
        };
        match self {
            Self::Strong => Look { bold: true, ..named("Strong") },
            Self::Aside => Look { size: Some(8.0), colour: Some(MUTED), ..named("Aside") },
            Self::Code => Look { size: Some(7.5), code: true, ..named("Code") },
            Self::Absent => Look { italic: true, colour: Some(MUTED), ..named("Absent") },
            Self::Hyperlink => Look { colour: Some(accent.for_text()), ..named("Hyperlink") },
            Self::Reference => Look { colour: Some(accent.for_text()), ..named("Reference") },
            Self::BadgeNeutral => badge("Badge", Tone::Neutral),
            Self::BadgeGood => badge("Badge Good", Tone::Good),
            Self::BadgeCaution => badge("Badge Caution", Tone::Caution),
            Self::BadgeBad => badge("Badge Bad", Tone::Bad),
        }
    }
}

/// A tone's ink, and the wash behind it.
fn colours(tone: Tone) -> (Colour, Colour) {
    match tone {
        Tone::Neutral => (MUTED, Colour::of(0xeff1f4)),
        Tone::Good => (Colour::of(0x1c5c41), Colour::of(0xe5f1ea)),
        Tone::Caution => (Colour::of(0x6d4a00), Colour::of(0xfbf2da)),
        Tone::Bad => (Colour::of(0x962d22), Colour::of(0xfbe9e6)),
    }
}
