//! A section of a front page, and what is left of it after each cut.

use crate::document::{Block, Part, Reviser, Span, Text, Tone, annex_link, text};
use crate::wording::{breadth, clip};
use std::cell::Cell;
use std::collections::BTreeMap;

/// After each number of cuts: the entries that a group keeps, and the letters that a passage keeps.
const KEPT: [(usize, usize); 6] = [(8, 620), (4, 340), (3, 230), (2, 170), (1, 108), (0, 108)];
const CUTS_THAT_KEEP_AN_ENTRY: usize = 4;
const SHORTEST_STUB: f64 = 24.0;

pub(super) struct Section {
    title: Option<String>,
    region: Option<&'static str>,
    pieces: Vec<Piece>,
    /// The ids of the annexes that have all of it. With none, the first annex repeats it whenever it is cut.
    annexes: Vec<&'static str>,
    /// How many rounds of cuts pass it by.
    priority: usize,
    /// The entries that each group keeps, however deep the cut. With none, the section can shrink to a pointer.
    fewest: usize,
    /// Its entries are paragraphs of one text, so a count of those left out would mislead.
    is_prose: bool,
}

enum Piece {
    /// The paper's own words, whose length has a bound.
    Whole(Block),
    Clipped(Block),
    /// Worst first. Each row of a table and each entry of a list counts as one.
    Entries(Vec<Block>),
}

pub(super) struct Shown {
    pub blocks: Vec<Block>,
    pub is_clipped: bool,
    pub is_cut: bool,
}

impl Section {
    pub fn new(title: impl Into<String>, priority: usize) -> Self {
        Self { title: Some(title.into()), priority, fewest: 0, ..Self::untitled() }
    }

    pub fn untitled() -> Self {
        Self {
            title: None,
            region: None,
            pieces: Vec::new(),
            annexes: Vec::new(),
            priority: 2,
            fewest: 1,
            is_prose: false,
        }
    }

    pub fn keeping(self, fewest: usize) -> Self {
        Self { fewest, ..self }
    }

    pub fn prose(self) -> Self {
        Self { is_prose: true, ..self }
    }

    pub fn region(self, region: &'static str) -> Self {
        Self { region: Some(region), ..self }
    }

    pub fn found_in(mut self, annex: &'static str) -> Self {
        self.annexes.push(annex);
        self
    }

    pub fn whole(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.pieces.extend(blocks.into_iter().map(Piece::Whole));
        self
    }

    pub fn clipped(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.pieces.extend(blocks.into_iter().map(Piece::Clipped));
        self
    }

    pub fn entries(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        let blocks: Vec<Block> = blocks.into_iter().filter(|block| entries_in(block) > 0).collect();
        self.pieces.extend((!blocks.is_empty()).then_some(Piece::Entries(blocks)));
        self
    }

    /// The worst come first, and each kind is a group, so that many of one kind cannot crowd out another.
    pub fn notices(self, notices: Vec<Block>) -> Self {
        let kind = |block: &Block| match block {
            Block::Notice(notice) => (notice.tone != Tone::Bad, notice.tone != Tone::Caution, notice.mark.0),
            _ => (true, true, ""),
        };
        let mut kinds: BTreeMap<_, Vec<Block>> = BTreeMap::new();
        notices.into_iter().for_each(|notice| kinds.entry(kind(&notice)).or_default().push(notice));
        kinds.into_values().fold(self, Self::entries)
    }

    pub fn revise(&mut self, reviser: &impl Reviser) {
        for piece in &mut self.pieces {
            match piece {
                Piece::Whole(block) | Piece::Clipped(block) => block.revise(reviser),
                Piece::Entries(blocks) => blocks.iter_mut().for_each(|block| block.revise(reviser)),
            }
        }
    }

    /// The round in which each cut is made. It loses its last entries only when nothing else is left to cut, unless
    /// it has no priority at all.
    pub fn turns(&self) -> impl Iterator<Item = usize> {
        let cuts = if self.fewest > 0 { CUTS_THAT_KEEP_AN_ENTRY } else { KEPT.len() };
        let delay = |cut| if cut >= CUTS_THAT_KEEP_AN_ENTRY && self.priority > 0 { KEPT.len() } else { 0 };
        (0..cuts).map(move |cut| self.priority + cut + delay(cut))
    }

    /// `None` if an annex has it already.
    pub fn in_full(&self) -> Option<Block> {
        let blocks = self.pieces.iter().flat_map(|piece| match piece {
            Piece::Whole(block) | Piece::Clipped(block) => std::slice::from_ref(block),
            Piece::Entries(blocks) => blocks,
        });
        let title = self.title.as_deref().unwrap_or("The figures");
        self.annexes.is_empty().then(|| Block::part(format!("{title}, in full"), blocks.cloned().collect()))
    }

    pub fn after(&self, cuts: usize, annexes: &[Part]) -> Shown {
        if self.pieces.is_empty() {
            return Shown { blocks: Vec::new(), is_clipped: false, is_cut: false };
        }
        let ids = if self.annexes.is_empty() { &["decision"] } else { &self.annexes[..] };
        let mut links: Vec<Text> = ids.iter().map(|id| annex_link(annexes, id)).collect();
        let last = links.pop();
        let place = Text::join([Text::join(links, ", "), last.into()], " and ");
        let Some(&(entries, letters)) = KEPT.get(cuts) else {
            let pointer =
                text![self.title.as_ref().map(|title| Text::strong(format!("{title}:"))), " see ", place, "."];
            return Shown { blocks: vec![Block::paragraph(pointer)], is_clipped: false, is_cut: true };
        };
        let (mut blocks, mut left_out, mut last_cut, is_clipped) = (Vec::new(), 0, 0, Cell::new(false));
        let clipped = |mut block: Block| {
            let letters = if matches!(block, Block::Table(_)) { letters / 2 } else { letters };
            block.revise(&Clipper { letters, is_clipped: &is_clipped });
            block
        };
        for piece in &self.pieces {
            match piece {
                Piece::Whole(block) => blocks.push(block.clone()),
                Piece::Clipped(block) => blocks.push(clipped(block.clone())),
                Piece::Entries(all) => {
                    let most = entries.max(self.fewest);
                    blocks.extend(first_entries(all, most).into_iter().map(clipped));
                    let over = all.iter().map(entries_in).sum::<usize>().saturating_sub(most);
                    if over > 0 {
                        (left_out, last_cut) = (left_out + over, blocks.len());
                    }
                }
            }
        }
        let more = match left_out {
            _ if entries.max(self.fewest) == 0 => "The details are in ".into(),
            _ if self.is_prose => "The rest is in ".into(),
            1 => "1 more is in ".into(),
            _ => format!("{left_out} more are in "),
        };
        blocks.splice(last_cut..last_cut, (left_out > 0).then(|| Block::note(text![more, place, "."])));
        if let Some(title) = &self.title {
            blocks = vec![Block::Part(Part { title: title.into(), id: None, region: self.region, blocks })];
        }
        Shown { blocks, is_clipped: is_clipped.get(), is_cut: is_clipped.get() || left_out > 0 }
    }
}

fn entries_in(block: &Block) -> usize {
    match block {
        Block::List(entries) => entries.len(),
        Block::Table(table) => table.rows.len(),
        _ => 1,
    }
}

fn first_entries(blocks: &[Block], mut most: usize) -> Vec<Block> {
    let shorten = |block: &Block| {
        let mut block = (most > 0).then(|| block.clone())?;
        match &mut block {
            Block::List(entries) => entries.truncate(most),
            Block::Table(table) => table.rows.truncate(most),
            _ => {}
        }
        most -= entries_in(&block);
        Some(block)
    };
    blocks.iter().map_while(shorten).collect()
}

/// A passage keeps its first letters, and so do its asides between them. Badges always stay.
struct Clipper<'a> {
    letters: usize,
    is_clipped: &'a Cell<bool>,
}

impl Reviser for Clipper<'_> {
    fn text(&self, text: &mut Text) {
        // `None` once the ellipsis is written.
        let mut rooms = [Some(self.letters as f64); 2];
        text.0.retain_mut(|span| {
            let room = match span {
                Span::Badge { .. } => return true,
                Span::Aside { .. } => &mut rooms[1],
                _ => &mut rooms[0],
            };
            let Some(left) = *room else { return false };
            *room = Some(left - breadth(span.words())).filter(|left| *left >= 0.0);
            if room.is_none() {
                self.is_clipped.set(true);
                match span {
                    // Half a citation could lose the word "simulated".
                    Span::Cite { .. } | Span::Figure { .. } => *span = Span::Plain { text: "…".into() },
                    _ => *span.words_mut() = clip_to_sentence(span.words(), left),
                }
            }
            true
        });
    }
}

/// A passage reads better cut at the end of a sentence, and with no stub of the next.
fn clip_to_sentence(words: &str, room: f64) -> String {
    let kept = clip(words, if room < SHORTEST_STUB { 0 } else { room as usize });
    match kept.rfind(". ") {
        Some(stop) if stop > kept.len() / 2 => format!("{}…", &kept[..stop]),
        _ if kept == "…" => " …".into(),
        _ => kept,
    }
}
