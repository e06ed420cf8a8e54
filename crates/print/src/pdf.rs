//! A layout as a PDF, typeset by Typst.
//!
//! The only source that Typst sees is the template. The layout reaches it as JSON, so no text is ever read as markup.

use crate::Error;
use crate::fonts::Fonts;
use crate::layout::Layout;
use std::sync::LazyLock;
use typst::diag::{FileError, FileResult, SourceDiagnostic};
use typst::ecow::EcoVec;
use typst::foundations::{Bytes, Datetime, Duration, Label, Smart};
use typst::introspection::Introspector;
use typst::syntax::{FileId, Source};
use typst::text::{Font, FontBook};
use typst::utils::{LazyHash, PicoStr};
use typst::{Feature, Library, LibraryExt, World};
use typst_layout::PagedDocument;
use typst_pdf::PdfOptions;

static TEMPLATE: LazyLock<Source> = LazyLock::new(|| Source::detached(include_str!("../templates/paper.typ")));

/// The extras let a table's first column be tagged as its rows' headings.
static LIBRARY: LazyLock<LazyHash<Library>> = LazyLock::new(|| {
    LazyHash::new(Library::builder().with_features([Feature::A11yExtras].into_iter().collect()).build())
});

pub struct Pages(PagedDocument);

pub fn typeset(layout: &Layout<'_>, fonts: &Fonts) -> Result<Pages, Error> {
    let json = |value: serde_json::Result<Vec<u8>>| Bytes::new(value.expect("a layout is plain data"));
    let mut files = vec![
        ("layout.json", json(serde_json::to_vec(layout))),
        ("families.json", json(serde_json::to_vec(&fonts.families()))),
    ];
    files.extend(layout.logo.map(|logo| ("logo.png", Bytes::new(logo.png().to_vec()))));
    let world =
        ClosedWorld { files, book: LazyHash::new(FontBook::from_fonts(&fonts.faces)), fonts: fonts.faces.clone() };
    // Typst remembers all that it lays out, which in a workbench would grow with every download. Forgetting the last
    // paper here, and not at its end, spares the command line the wait.
    typst::comemo::evict(0);
    typst::compile(&world).output.map(Pages).map_err(failure)
}

impl Pages {
    /// Which of the front pages, counted from 1, take more than one sheet.
    pub fn overfull(&self, layout: &Layout<'_>) -> Vec<usize> {
        let last_sheet = |section: usize| {
            let label = Label::new(PicoStr::intern(&format!("end-{section}")))?;
            let introspector = self.0.introspector();
            Some(introspector.page(introspector.query_label(label).ok()?.location()?)?.get())
        };
        let mut ends = vec![0];
        ends.extend((0..layout.front_pages).map(|section| last_sheet(section).expect("the template marks each end")));
        (1..ends.len()).filter(|page| ends[*page] - ends[page - 1] > 1).collect()
    }

    pub fn export(self) -> Result<Vec<u8>, Error> {
        let options = PdfOptions { creator: Smart::Custom(Some("Kriterion".into())), ..PdfOptions::default() };
        typst_pdf::pdf(&self.0, &options).map_err(failure)
    }
}

fn failure(faults: EcoVec<SourceDiagnostic>) -> Error {
    Error::Typesetting(faults.iter().map(|fault| fault.message.as_str()).collect::<Vec<_>>().join("; "))
}

/// All that the template can reach. It has no disk, packages or clock.
struct ClosedWorld {
    files: Vec<(&'static str, Bytes)>,
    book: LazyHash<FontBook>,
    fonts: Vec<Font>,
}

impl World for ClosedWorld {
    fn library(&self) -> &LazyHash<Library> {
        &LIBRARY
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &self.book
    }

    fn main(&self) -> FileId {
        TEMPLATE.id()
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        if id == TEMPLATE.id() { Ok(TEMPLATE.clone()) } else { Err(FileError::AccessDenied) }
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        let file = self.files.iter().find(|(name, _)| *name == id.get().vpath().get_without_slash());
        file.map(|(_, bytes)| bytes.clone()).ok_or(FileError::AccessDenied)
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.get(index).cloned()
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
