//! A document as GitHub-flavoured Markdown. A chart becomes its words, and a fold becomes `<details>`.

use crate::document::{Block, Document, Fold, Item, Part, Span, Table, Text, text};
use crate::wording::printable;

impl Document {
    pub fn markdown(&self) -> String {
        let mut out = vec![format!("# {}", escape(&self.title))];
        write(&mut out, &self.opening, 2);
        write(&mut out, &self.second_page, 2);
        for view in self.titled_views() {
            // The first two pages link to the annexes.
            out.extend(view.id.filter(|_| self.is_paper()).map(|id| format!("<a id=\"{id}\"></a>")));
            part(&mut out, &view, 2);
        }
        out.extend(["---".into(), inline(&self.footer)]);
        out.join("\n\n") + "\n"
    }
}

fn write(out: &mut Vec<String>, blocks: &[Block], level: usize) {
    for block in blocks {
        match block {
            Block::Question(text) | Block::Paragraph(text) | Block::Note(text) => out.push(inline(text)),
            Block::Notice(notice) => out.push(format!("> {}", inline(&notice.text))),
            Block::Quote(text) => out.push(format!("> {}", inline(text))),
            Block::List(entries) => out.push(list(entries.iter().map(inline))),
            Block::Facts(facts) => {
                // Another bullet keeps these apart from a list next to them.
                let facts: Vec<String> =
                    facts.iter().map(|(name, value)| format!("* {}: {}", inline(name), inline(value))).collect();
                out.push(facts.join("\n"));
            }
            Block::Tiles(tiles) => out.push(list(
                tiles.iter().map(|tile| format!("**{}:** {}. {}", tile.label, inline(&tile.value), inline(&tile.note))),
            )),
            Block::Table(each) => out.push(table(each)),
            Block::Items(items) => out.push(list(items.iter().map(item))),
            Block::Ranges(chart) => out.push(list(
                chart.rows.iter().map(|row| format!("{}: {}", escape(&row.label), escape(&row.alternative))),
            )),
            Block::Columns(chart) => out.push(escape(&chart.alternative)),
            Block::Scatter(chart) => out.push(escape(&chart.alternative)),
            Block::Curve(chart) => out.push(escape(&chart.alternative)),
            Block::Part(each) => part(out, each, level),
            Block::Fold(each) => fold(out, each, level),
            Block::Sealed(sealed) => {
                out.push(heading(&sealed.title.into(), level));
                write(out, &sealed.cover, level + 1);
                fold(out, &sealed.fold, level + 1);
            }
        }
    }
}

fn part(out: &mut Vec<String>, part: &Part, level: usize) {
    out.push(heading(&part.title, level));
    write(out, &part.blocks, level + 1);
}

fn heading(title: &Text, level: usize) -> String {
    format!("{} {}", "#".repeat(level.min(6)), inline(title))
}

fn fold(out: &mut Vec<String>, fold: &Fold, level: usize) {
    out.push(format!("<details{}><summary>{}</summary>", if fold.open { " open" } else { "" }, fold.summary));
    write(out, &fold.blocks, level);
    out.push("</details>".into());
}

fn list(entries: impl Iterator<Item = String>) -> String {
    entries.map(|entry| format!("- {entry}")).collect::<Vec<_>>().join("\n")
}

fn item(item: &Item) -> String {
    let anchor = item.anchor.as_ref().map_or(String::new(), |anchor| format!("<a id=\"{anchor}\"></a>"));
    let details: String = item.details.iter().map(|detail| format!("\n  - {}", inline(detail))).collect();
    format!("{anchor}{}{details}", inline(&text![Text::strong(&item.id), " ", item.text.clone()]))
}

fn table(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let head = line(table.head.iter().map(|name| escape(name)).collect());
    let rule = line(table.figures.iter().map(|figures| if *figures { "--:" } else { "---" }.into()).collect());
    let rows = table.rows.iter().chain(&table.totals).map(|row| line(row.iter().map(inline).collect()));
    [head, rule].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

fn inline(text: &Text) -> String {
    let span = |span: &Span| match span {
        Span::Plain { text } | Span::Figure { text } => escape(text),
        Span::Strong { text } if text.trim().is_empty() => String::new(),
        Span::Strong { text } => format!("**{}**", escape(text.trim())),
        Span::Aside { text } => format!(" ({})", escape(text)),
        Span::Absent { text } => format!("*{}*", escape(text)),
        // Nothing can be escaped inside a code span.
        Span::Code { text } if text.chars().all(|c| c.is_alphanumeric() || " -_.:/".contains(c)) => format!("`{text}`"),
        Span::Code { text } => escape(text),
        Span::Link { text, href } => format!("[{}]({})", escape(text), address(href)),
        Span::Cite { text, anchor, .. } => format!("[{}](#{anchor})", escape(text)),
        Span::Badge { text, .. } => format!("\\[{}\\]", escape(text)),
    };
    text.0.iter().map(span).collect::<String>().trim().into()
}

/// One line in which no character acts as markup, wherever the line is put.
fn escape(text: &str) -> String {
    let text = printable(text).replace('\n', " ");
    let mut out = String::new();
    for (at, c) in text.char_indices() {
        let (before, after) = (text[..at].trim_start(), &text[at + c.len_utf8()..]);
        let ends_word = after.is_empty() || after.starts_with(' ');
        let special = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '~' | '&' | '$' => true,
            // These would start a list or a rule.
            '-' | '+' => before.is_empty() && (ends_word || after.starts_with('-')),
            '.' | ')' if ends_word => !before.is_empty() && before.bytes().all(|byte| byte.is_ascii_digit()),
            // These would make a link, or an image of the link that follows.
            '.' => before.len() >= 3 && before.as_bytes()[before.len() - 3..].eq_ignore_ascii_case(b"www"),
            ':' => after.starts_with("//"),
            '!' => after.is_empty(),
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

fn address(href: &str) -> String {
    let kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&+,;=%".contains(&byte);
    href.bytes().map(|byte| if kept(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}
