//! The view model: what a page says, with no markup in it. Each writer escapes every string that it takes from here.

mod annexes;
mod curve;
mod text;
mod walk;

pub use crate::charts::{Columns, Ranges};
pub use crate::picture::Picture;
pub use crate::scatter::Scatter;
pub(crate) use annexes::annex_link;
pub use curve::Curve;
pub(crate) use text::text;
pub use text::{Span, Text, Tone};
pub(crate) use walk::Reviser;

use serde::Serialize;

/// A whole page.
#[derive(Clone, Debug, Serialize)]
pub struct Document {
    /// What kind of page it is.
    pub kicker: &'static str,
    pub title: String,
    /// What stands before the contents. In a paper, it is the first page.
    pub opening: Vec<Block>,
    /// Only a paper has one. It starts a fresh sheet, and so does what follows it.
    pub second_page: Vec<Block>,
    /// The numbered views. In a paper they are the annexes, and have letters.
    pub views: Vec<Part>,
    pub footer: Text,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "snake_case")]
pub enum Block {
    Question(Text),
    Paragraph(Text),
    /// Small print.
    Note(Text),
    Notice(Notice),
    Quote(Text),
    List(Vec<Text>),
    Facts(Vec<(Text, Text)>),
    Tiles(Vec<Tile>),
    Table(Table),
    Items(Vec<Item>),
    Ranges(Ranges),
    Columns(Columns),
    Scatter(Scatter),
    Curve(Curve),
    Part(Part),
    /// Detail that most readers skip.
    Fold(Fold),
    /// Anything that would give the recommendation away.
    Sealed(Sealed),
}

/// A `data-` attribute, for programs that check a page.
pub type Mark = (&'static str, String);

#[derive(Clone, Debug, Serialize)]
pub struct Notice {
    pub tone: Tone,
    pub mark: Mark,
    pub text: Text,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tile {
    pub label: &'static str,
    pub value: Text,
    pub note: Text,
}

/// The first cell of a row heads it.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub caption: String,
    pub head: Vec<String>,
    /// For each column, whether it holds figures.
    pub figures: Vec<bool>,
    pub rows: Vec<Vec<Text>>,
    pub totals: Vec<Vec<Text>>,
    /// On a narrow screen a grid scrolls, and any other table becomes a list.
    pub grid: bool,
}

/// Something that can be cited.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub id: String,
    /// `None` where the item is only repeated.
    pub anchor: Option<String>,
    pub marks: Vec<Mark>,
    pub text: Text,
    pub details: Vec<Text>,
}

/// A heading and what stands under it.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub title: Text,
    pub id: Option<&'static str>,
    /// The name of a boxed region that stands apart from its neighbours.
    pub region: Option<&'static str>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fold {
    pub summary: &'static str,
    pub open: bool,
    pub blocks: Vec<Block>,
}

/// It must stand directly in a view, so that print can move it to the annex.
#[derive(Clone, Debug, Serialize)]
pub struct Sealed {
    pub region: &'static str,
    pub title: &'static str,
    /// What may be read before the fold is opened.
    pub cover: Vec<Block>,
    pub fold: Fold,
}

impl Block {
    pub fn paragraph(text: impl Into<Text>) -> Self {
        Self::Paragraph(text.into())
    }

    pub fn note(text: impl Into<Text>) -> Self {
        Self::Note(text.into())
    }

    pub fn notice(tone: Tone, (name, value): (&'static str, impl ToString), text: impl Into<Text>) -> Self {
        Self::Notice(Notice { tone, mark: (name, value.to_string()), text: text.into() })
    }

    pub fn part(title: impl Into<Text>, blocks: Vec<Self>) -> Self {
        Self::Part(Part { title: title.into(), id: None, region: None, blocks })
    }

    pub fn region(region: &'static str, title: impl Into<Text>, blocks: Vec<Self>) -> Self {
        Self::Part(Part { title: title.into(), id: None, region: Some(region), blocks })
    }

    pub fn fold(summary: &'static str, blocks: Vec<Self>) -> Self {
        Self::Fold(Fold { summary, open: false, blocks })
    }

    /// Facts without a value are left out.
    pub fn facts<const N: usize>(facts: [(&str, Option<Text>); N]) -> Self {
        Self::Facts(facts.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
    }

    /// A list under a heading, or nothing when the list is empty.
    pub fn listed(title: &str, entries: impl IntoIterator<Item = Text>) -> Option<Self> {
        let entries: Vec<Text> = entries.into_iter().collect();
        (!entries.is_empty()).then(|| Self::part(title, vec![Self::List(entries)]))
    }

    /// A heading that starts with `>` marks a column of figures.
    pub fn table(caption: &str, head: &[&str], rows: impl IntoIterator<Item = Vec<Text>>) -> Self {
        Self::Table(Table::new(caption, head, rows))
    }
}

impl Table {
    pub fn new(caption: &str, head: &[&str], rows: impl IntoIterator<Item = Vec<Text>>) -> Self {
        Self {
            caption: caption.into(),
            head: head.iter().map(|name| name.strip_prefix('>').unwrap_or(name).into()).collect(),
            figures: head.iter().map(|name| name.starts_with('>')).collect(),
            rows: rows.into_iter().collect(),
            totals: Vec::new(),
            grid: false,
        }
    }
}

impl Part {
    pub fn view(id: &'static str, title: &str, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), id: Some(id), region: None, blocks }
    }
}
