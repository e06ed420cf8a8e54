//! Walks a Word document's paragraphs, tables and notes, and keeps what a reader sees.

use super::styles::{Ground, Styles, colour, shaded};
use super::xml::Element;
use crate::block::{Block, CELL, Role};
use crate::characters::{UNREADABLE, in_symbol_font, push_fraction, push_lowered, raised};
use crate::document::Place;
use crate::read::{Content, left_out};
use crate::sentences::{could_be_heading, is_marker, starts_item};
use std::collections::HashMap;

/// Deleted and moved text, and the second copy of a drawing.
const NOT_TEXT: [&str; 3] = ["del", "moveFrom", "Fallback"];
/// Word's own limit.
const MAX_COLUMNS: usize = 63;

pub fn read<'a>(document: &'a Element, styles: &'a Styles<'a>, notes: &'a [Element]) -> Content {
    let page = document.child("background").and_then(|page| colour(page.attribute("color")?));
    let setting = Setting { ground: Some(page.unwrap_or([1.0; 3])), table_style: None };
    let mut walk = Walk { styles, cited: Vec::new(), is_all_bold: true, has_left_out: false };
    let mut pieces = walk.pieces(document, setting);
    tabs_to_rows(&mut pieces);

    // A note is seen only if its mark is.
    let notes = notes.iter().flat_map(|part| &part.children);
    let notes: HashMap<_, _> = notes.map(|note| ((note.name.as_str(), note.attribute("id")), note)).collect();
    for (key, number) in std::mem::take(&mut walk.cited).into_iter().zip(1..) {
        let note = notes.get(&key).map(|note| walk.pieces(note, setting)).unwrap_or_default();
        let (role, has_left_out) = (Role::Note { number }, note.iter().any(|piece| piece.has_left_out));
        pieces.push(Piece { role, text: joined(&note), has_left_out });
    }

    let (mut blocks, mut unseen) = (Vec::new(), Vec::new());
    for Piece { role, text, has_left_out } in pieces {
        let place =
            if let Role::Note { number } = role { Place::Note(number) } else { Place::Paragraph(blocks.len() + 1) };
        unseen.extend(has_left_out.then_some(place));
        blocks.extend((!text.trim().is_empty()).then(|| Block::new(place, role, text)));
    }
    Content { blocks, warnings: left_out(unseen).into_iter().collect() }
}

/// A block that has no number yet. It may be empty.
struct Piece {
    role: Role,
    text: String,
    has_left_out: bool,
}

/// What a paragraph stands in.
#[derive(Clone, Copy)]
struct Setting<'a> {
    ground: Ground,
    table_style: Option<&'a str>,
}

struct Walk<'a> {
    styles: &'a Styles<'a>,
    /// The kind and the id of each note whose mark has been seen.
    cited: Vec<(&'a str, Option<&'a str>)>,
    // Of the paragraph that is being read.
    is_all_bold: bool,
    has_left_out: bool,
}

impl<'a> Walk<'a> {
    fn pieces(&mut self, parent: &'a Element, setting: Setting<'a>) -> Vec<Piece> {
        let (mut pieces, mut runs_on): (Vec<Piece>, bool) = (Vec::new(), false);
        for child in &parent.children {
            match child.name.as_str() {
                "p" => {
                    let mut boxes = Vec::new();
                    let piece = self.paragraph(child, setting, &mut boxes);
                    match pieces.last_mut().filter(|last| runs_on && !last.text.is_empty()) {
                        Some(last) => {
                            last.text += &piece.text;
                            last.has_left_out |= piece.has_left_out;
                        }
                        None => pieces.push(piece),
                    }
                    // Deleting a paragraph's mark joins it to the next.
                    runs_on = boxes.is_empty() && child.at(&["pPr", "rPr", "del"]).is_some();
                    for text_box in boxes {
                        pieces.extend(self.pieces(text_box, Setting { ground: None, table_style: None }));
                    }
                }
                "tbl" => {
                    pieces.extend(self.table(child, setting));
                    runs_on = false;
                }
                name if NOT_TEXT.contains(&name) => {}
                _ => pieces.extend(self.pieces(child, setting)),
            }
        }
        pieces
    }

    fn table(&mut self, table: &'a Element, outer: Setting<'a>) -> Vec<Piece> {
        let (ground, table_style) =
            (self.styles.table_ground(table, outer.ground), table.value(&["tblPr", "tblStyle"]));
        let count =
            |element: &Element, path: &[&str]| element.value(path)?.parse::<usize>().ok().map(|n| n.min(MAX_COLUMNS));
        let rows = table.nearest("tr").into_iter().filter(|row| row.at(&["trPr", "del"]).is_none());
        let rows: Vec<(&Element, Vec<&Element>)> = rows.map(|row| (row, row.nearest("tc"))).collect();
        let is_frame = rows.len() == 1 && rows[0].1.len() == 1;
        let (mut pieces, mut nested, mut above, mut is_first) = (Vec::new(), Vec::new(), Vec::<String>::new(), true);
        for (row, cells) in rows {
            let mut texts = vec![String::new(); count(row, &["trPr", "gridBefore"]).unwrap_or(0)];
            let mut has_left_out = false;
            for cell in cells {
                let mut inside =
                    self.pieces(cell, Setting { ground: shaded(cell.at(&["tcPr", "shd"]), ground), table_style });
                if is_frame {
                    return inside;
                }
                nested.extend(inside.extract_if(.., |piece| matches!(piece.role, Role::Row { .. })));
                has_left_out |= inside.iter().any(|piece| piece.has_left_out);
                // A cell that is merged with the one above it speaks for this row too.
                let is_merged = cell.at(&["tcPr", "vMerge"]).is_some_and(|merge| merge.value(&[]) != Some("restart"));
                texts.push(above.get(texts.len()).filter(|_| is_merged).cloned().unwrap_or_else(|| joined(&inside)));
                texts.extend((1..count(cell, &["tcPr", "gridSpan"]).unwrap_or(1)).map(|_| String::new()));
            }
            let text = texts.join(&CELL.to_string());
            let role = Role::Row { is_first: !text.trim().is_empty() && std::mem::take(&mut is_first) };
            pieces.push(Piece { role, text, has_left_out });
            above = texts;
        }
        pieces.extend(nested);
        pieces
    }

    fn paragraph(&mut self, paragraph: &'a Element, outer: Setting<'a>, boxes: &mut Vec<&'a Element>) -> Piece {
        let setting = Setting { ground: self.styles.paragraph_ground(paragraph, outer.ground), ..outer };
        let mut text = String::new();
        (self.is_all_bold, self.has_left_out) = (true, false);
        self.inline(paragraph, &mut Line { paragraph, setting, boxes }, &mut text);
        let role = match self.styles.role(paragraph) {
            Role::Prose if starts_item(&text) => {
                let indent = paragraph.at(&["pPr", "ind"]).and_then(|indent| indent.attribute("left")?.parse().ok());
                Role::Item { depth: indent.unwrap_or(0) }
            }
            Role::Prose if self.is_all_bold && could_be_heading(&text) => Role::MINOR_HEADING,
            role => role,
        };
        Piece { role, text, has_left_out: self.has_left_out }
    }

    /// Adds the text of a paragraph's children, which may be the parts of an equation.
    fn inline(&mut self, parent: &'a Element, line: &mut Line<'a, '_>, text: &mut String) {
        for child in &parent.children {
            let mut part = |name: &str| {
                let mut text = String::new();
                child.child(name).into_iter().for_each(|part| self.inline(part, line, &mut text));
                text
            };
            match child.name.as_str() {
                "f" => push_fraction(text, &part("num"), &part("den")),
                "sSup" => text.extend([part("e"), raised(&part("sup"))]),
                "sSub" => {
                    *text += &part("e");
                    push_lowered(text, &part("sub"));
                }
                "rad" => *text += &format!("{}√({})", raised(&part("deg")), part("e")),
                "d" if child.children.iter().filter(|each| each.name == "e").count() == 1 => {
                    let bracket = |name, usual| child.value(&["dPr", name]).unwrap_or(usual);
                    text.extend([bracket("begChr", "("), &part("e"), bracket("endChr", ")")]);
                }
                "d" | "nary" | "m" | "sSubSup" | "sPre" | "eqArr" | "limLow" | "limUpp" => text.push(UNREADABLE),
                "r" => self.run(child, line, text),
                name if name == "pPr" || NOT_TEXT.contains(&name) => {}
                _ => self.inline(child, line, text),
            }
        }
    }

    fn run(&mut self, run: &'a Element, line: &mut Line<'a, '_>, text: &mut String) {
        let look = self.styles.look(run, line.paragraph, line.setting.table_style);
        if look.is_unseen(line.setting.ground) {
            self.has_left_out |= run.nearest("t").iter().any(|words| !words.text.trim().is_empty());
            // A space has no colour, and still parts two words.
            let is_space = |words: &&Element| words.text == " ";
            text.extend(run.child("t").filter(is_space).map(|_| ' '));
            return;
        }
        let mut words = String::new();
        for child in &run.children {
            match child.name.as_str() {
                "t" => words.extend(child.text.chars().map(|c| in_symbol_font(look.font(), c).unwrap_or(c))),
                "sym" => {
                    let code =
                        child.attribute("char").and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
                    let font = child.attribute("font").unwrap_or_default();
                    words.push(code.map_or(UNREADABLE, |code| in_symbol_font(font, code).unwrap_or(code)));
                }
                "tab" | "ptab" => words.push(CELL),
                "br" | "cr" => words.push('\n'),
                "noBreakHyphen" => words.push('-'),
                // This field draws a fraction or overprints, and stores no result.
                "instrText" if child.text.trim_start().to_uppercase().starts_with("EQ ") => words.push(UNREADABLE),
                "footnoteReference" | "endnoteReference" => {
                    self.cited.push((child.name.trim_end_matches("Reference"), child.attribute("id")));
                    words += &raised(&self.cited.len().to_string());
                }
                "AlternateContent" => {
                    line.boxes.extend(child.child("Choice").into_iter().flat_map(|one| one.nearest("txbxContent")))
                }
                _ => line.boxes.extend(child.nearest("txbxContent")),
            }
        }
        self.is_all_bold &= words.trim().is_empty() || look.is_bold();
        if look.is_lowered() {
            push_lowered(text, &words);
        } else {
            *text += &if look.is_raised() { raised(&words) } else { words };
        }
    }
}

/// The paragraph that is being read, and the text boxes found in it.
struct Line<'a, 'b> {
    paragraph: &'a Element,
    setting: Setting<'a>,
    boxes: &'b mut Vec<&'a Element>,
}

/// The paragraphs of a cell or a note, as one.
fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.text.replace(CELL, " ")).collect::<Vec<_>>().join(" ").trim().into()
}

/// Paragraphs in a run, each divided by tabs, are a table that was typed. Any other tab is a space.
fn tabs_to_rows(pieces: &mut [Piece]) {
    let is_divided = |piece: &Piece| {
        piece.role == Role::Prose && piece.text.trim().split_once(CELL).is_some_and(|(first, _)| !is_marker(first))
    };
    for run in pieces.chunk_by_mut(|one, next| is_divided(one) && is_divided(next)) {
        let is_table = run.len() > 1;
        for (index, piece) in run.iter_mut().enumerate() {
            if is_table {
                piece.role = Role::Row { is_first: index == 0 };
            } else if !matches!(piece.role, Role::Row { .. }) {
                piece.text = piece.text.replace(CELL, " ");
            }
        }
    }
}
