//! Markdown as it is shown, with the HTML that it may hold. A place is a line of the file.

use super::{Content, left_out};
use crate::block::{Block, CELL, Role};
use crate::characters::{push_lowered, raised};
use crate::document::Place;
use crate::sentences::could_be_heading;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::{Captures, Regex};
use std::collections::HashMap;
use std::sync::LazyLock;

/// Markdown's own structure is taken as the HTML that it stands for, so that one set of rules serves both.
pub fn read(text: &str) -> Content {
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    let (mut page, mut html, mut notes) = (Page::default(), String::new(), HashMap::new());
    let mut note_number = |label: &str| {
        let next = notes.len() + 1;
        *notes.entry(label.to_lowercase()).or_insert(next)
    };
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        page.line = breaks.partition_point(|at| *at < span.start) + 1;
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) => page.note = Some(note_number(&label)),
            Event::End(TagEnd::FootnoteDefinition) => page.note = None,
            Event::FootnoteReference(label) => page.write(&raised(&note_number(&label).to_string())),
            Event::End(TagEnd::HtmlBlock) => {
                page.html(&std::mem::take(&mut html));
                page.end_block();
            }
            Event::Start(tag) => page.enter(&element(tag.to_end()), ""),
            Event::End(tag) => page.leave(&element(tag)),
            Event::Html(markup) => html += &markup,
            Event::InlineHtml(markup) => page.html(&markup),
            Event::Text(words) | Event::Code(words) => page.write(&words),
            Event::SoftBreak | Event::HardBreak => page.write("\n"),
            Event::TaskListMarker(is_ticked) => page.write(if is_ticked { "☑ " } else { "☐ " }),
            _ => {}
        }
    }
    Content { warnings: left_out(page.left_out).into_iter().collect(), blocks: page.blocks }
}

fn element(tag: TagEnd) -> String {
    let name = match tag {
        TagEnd::Heading(level) => return level.to_string(),
        TagEnd::Paragraph | TagEnd::CodeBlock => "p",
        TagEnd::Item => "li",
        TagEnd::Table => "table",
        TagEnd::TableHead | TagEnd::TableRow => "tr",
        TagEnd::TableCell => "td",
        TagEnd::Strikethrough => "del",
        TagEnd::Strong => "strong",
        // A picture's description is not shown.
        TagEnd::Image => "alt",
        _ => "",
    };
    name.into()
}

#[derive(Default)]
struct Page {
    line: usize,
    note: Option<usize>,
    open: Vec<Element>,
    blocks: Vec<Block>,
    is_in_block: bool,
    is_all_bold: bool,
    is_new_table: bool,
    is_new_item: bool,
    left_out: Vec<Place>,
}

struct Element {
    name: String,
    is_hidden: bool,
    columns: usize,
}

impl Page {
    fn html(&mut self, html: &str) {
        static PIECE: LazyLock<Regex> = LazyLock::new(|| {
            let tag = r#"<(?<end>/)?(?<name>[A-Za-z][\w-]*)(?<attributes>(?:"[^"]*"|'[^']*'|[^'">])*)>"#;
            Regex::new(&format!(r"(?s)<!--.*?(?:-->|$)|<[!?][^>]*>|{tag}|(?<text>[^<]+|<)"))
                .expect("the pattern is valid")
        });
        static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"&#?\w+;").expect("the pattern is valid"));
        let decode = |entity: &Captures<'_>| -> String {
            let text = |event| if let Event::Text(text) = event { Some(text.to_string()) } else { None };
            Parser::new(&entity[0]).filter_map(text).collect()
        };
        for piece in PIECE.captures_iter(html) {
            match (piece.name("name").map(|name| name.as_str().to_lowercase()), piece.name("text")) {
                (Some(name), _) if piece.name("end").is_some() => self.leave(&name),
                (Some(name), _) => self.enter(&name, &piece["attributes"]),
                (_, Some(text)) => self.write(&ENTITY.replace_all(text.as_str(), decode).replace(CELL, " ")),
                _ => {}
            }
            self.line += piece[0].matches('\n').count();
        }
    }

    fn enter(&mut self, name: &str, attributes: &str) {
        static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
            let styles = r#"display\s*:\s*none|visibility\s*:\s*hidden|line-through|(?:font-size|opacity)\s*:\s*0[a-z%]*\s*[;"']"#;
            Regex::new(&format!(r"(?i)\shidden(?:[\s=]|$)|{styles}")).expect("the pattern is valid")
        });
        static WHITE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i)[\s;"']color\s*[:=]["'\s]*(?:white|transparent|#fff|#ffffff)\b"#)
                .expect("the pattern is valid")
        });
        static SPAN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)colspan\W+([0-9]{1,2})").expect("the pattern is valid"));
        // HTML lets these go unclosed.
        if matches!(name, "td" | "th" | "tr" | "li" | "p") {
            let ends = |open: &str| open == name || matches!(open, "td" | "th") && name.starts_with('t');
            while let Some(last) =
                self.open.last().map(|last| last.name.clone()).filter(|last| ends(last) && last != "li")
            {
                self.leave(&last);
            }
        }
        match name {
            "br" => return self.write(" "),
            "" | "img" | "hr" | "input" | "meta" | "link" | "col" | "source" | "wbr" => return,
            "table" => self.is_new_table = true,
            "li" => self.is_new_item = true,
            _ => {}
        }
        self.edge(name);
        let is_hidden = matches!(name, "del" | "s" | "strike" | "script" | "style" | "template" | "alt")
            || HIDDEN.is_match(attributes)
            || WHITE.is_match(attributes) && !attributes.contains("background") && !self.is_in("tr");
        let columns = SPAN.captures(attributes).and_then(|span| span[1].parse().ok()).unwrap_or(1);
        self.open.push(Element { name: name.into(), is_hidden, columns });
    }

    fn leave(&mut self, name: &str) {
        let Some(at) = self.open.iter().rposition(|open| open.name == name) else { return };
        if matches!(name, "td" | "th") {
            let edges = CELL.to_string().repeat(self.open[at].columns);
            self.open.truncate(at);
            return self.write(&edges);
        }
        self.open.truncate(at);
        self.edge(name);
    }

    /// A paragraph in a cell is part of its row.
    fn edge(&mut self, name: &str) {
        let is_block =
            matches!(name, "p" | "div" | "li" | "caption" | "summary" | "dt" | "dd") || heading(name).is_some();
        if name == "tr" || is_block && !self.is_in("tr") {
            self.end_block();
        } else if is_block {
            self.write(" ");
        }
    }

    fn is_in(&self, name: &str) -> bool {
        self.open.iter().any(|open| open.name == name)
    }

    fn end_block(&mut self) {
        if let Some(block) = self.blocks.last_mut().filter(|block| block.role == Role::Prose && self.is_in_block) {
            block.role =
                if self.is_all_bold && could_be_heading(&block.text) { Role::MINOR_HEADING } else { Role::Prose };
        }
        self.is_in_block = false;
    }

    fn write(&mut self, words: &str) {
        let is_blank = words.trim_matches([' ', '\n']).is_empty();
        if let Some(hidden) = self.open.iter().find(|open| open.is_hidden) {
            self.left_out.extend((!is_blank && hidden.name != "alt").then_some(Place::Line(self.line)));
            return;
        }
        if !self.is_in_block && is_blank {
            return;
        }
        if !self.is_in_block {
            let role = self.role();
            self.blocks.push(Block::new(Place::Line(self.line), role, ""));
            (self.is_in_block, self.is_all_bold) = (true, true);
        }
        self.is_all_bold &= is_blank || self.is_in("strong") || self.is_in("b");
        let (is_raised, is_lowered, is_row) = (self.is_in("sup"), self.is_in("sub"), self.is_in("tr"));
        let Some(Block { text, .. }) = self.blocks.last_mut() else { return };
        match () {
            () if is_raised => *text += &raised(words),
            () if is_lowered => push_lowered(text, words),
            () if is_row => *text += &words.replace('\n', " "),
            () => *text += &words.replace(CELL, " "),
        }
    }

    fn role(&mut self) -> Role {
        let depth = self.open.iter().filter(|open| open.name == "li").count();
        if let Some(number) = self.note {
            Role::Note { number }
        } else if self.is_in("tr") {
            Role::Row { is_first: std::mem::take(&mut self.is_new_table) }
        } else if let Some(level) = self.open.iter().find_map(|open| heading(&open.name)) {
            Role::Heading { level }
        } else if depth > 0 {
            // An item's later paragraphs stand under its first.
            Role::Item { depth: 2 * depth + usize::from(!std::mem::take(&mut self.is_new_item)) }
        } else {
            Role::Prose
        }
    }
}

fn heading(element: &str) -> Option<usize> {
    element.strip_prefix('h')?.parse().ok()
}
