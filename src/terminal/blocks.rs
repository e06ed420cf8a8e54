//! The document model as plain text. The terminal shows the same blocks as the pages, so the two cannot differ.

use super::{one_line, table, wrap};
use kriterion_web::document::{Block, Item, Ranges, Span, Table, Text, Tone};

/// The characters across a chart's bars.
const BAR_WIDTH: usize = 30;

/// Blocks as paragraphs. A fold is open, since a terminal has nothing to click.
pub fn text(blocks: &[Block]) -> String {
    let paragraphs = blocks.iter().map(block).filter(|paragraph| !paragraph.is_empty());
    paragraphs.collect::<Vec<_>>().join("\n\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Question(words) | Block::Paragraph(words) | Block::Note(words) => wrap(inline(words), ""),
        Block::Notice(notice) => {
            wrap(inline(&notice.text), if matches!(notice.tone, Tone::Caution | Tone::Bad) { "! " } else { "" })
        }
        Block::Quote(words) => wrap(inline(words), "> "),
        Block::List(entries) => lines(entries.iter().map(|entry| wrap(inline(entry), "- "))),
        Block::Facts(facts) => labelled(facts.iter().map(|(name, value)| (inline(name), inline(value))).collect()),
        Block::Tiles(tiles) => {
            let said = |value: &Text, note: &Text| inline(&Text::join([value.clone(), note.clone()], ". "));
            labelled(tiles.iter().map(|tile| (tile.label.to_string(), said(&tile.value, &tile.note))).collect())
        }
        Block::Table(Table { head, rows, totals, .. }) => {
            table(head, rows.iter().chain(totals).map(|row| row.iter().map(inline)))
        }
        Block::Items(items) => lines(items.iter().map(item)),
        Block::Ranges(chart) => ranges(chart),
        Block::Columns(chart) => wrap(&chart.alternative, ""),
        Block::Scatter(chart) => wrap(&chart.alternative, ""),
        Block::Curve(chart) => wrap(&chart.alternative, ""),
        Block::Part(part) => titled(&inline(&part.title), text(&part.blocks)),
        Block::Fold(fold) => text(&fold.blocks),
        Block::Sealed(sealed) => titled(sealed.title, text(&[&sealed.cover[..], &sealed.fold.blocks[..]].concat())),
    }
}

fn titled(title: &str, body: String) -> String {
    format!("{}\n{body}", wrap(title, "== "))
}

fn labelled(facts: Vec<(String, String)>) -> String {
    let width = facts.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40);
    lines(facts.iter().map(|(name, value)| wrap(value, &format!("  {:<width$}  ", one_line(name)))))
}

fn item(item: &Item) -> String {
    let first = wrap(format_args!("{}: {}", item.id, inline(&item.text)), "- ");
    lines([first].into_iter().chain(item.details.iter().map(|detail| wrap(inline(detail), "    "))))
}

fn ranges(chart: &Ranges) -> String {
    let column = |percent: f64| (percent / 100.0 * BAR_WIDTH as f64).round() as usize;
    let rows = chart.rows.iter().map(|row| {
        let [(low, from), (mid, centre), (high, to)] = row.points().map(|(x, words)| (column(x), words));
        let mark = |at: usize| match at {
            _ if at == mid => '●',
            _ if at == column(chart.zero()) => '│',
            _ if (low..=high).contains(&at) => '━',
            _ => '·',
        };
        [row.label.clone(), from.into(), centre.into(), to.into(), (0..=BAR_WIDTH).map(mark).collect()]
    });
    format!("{}\n{}", table(["", "Low", "Central", "High", ""], rows), wrap(&chart.caption, ""))
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

fn inline(text: &Text) -> String {
    let span = |span: &Span| match span {
        Span::Aside { text } => format!(" ({text})"),
        Span::Badge { text, .. } => format!("[{text}]"),
        Span::Code { text } => format!("`{text}`"),
        Span::Plain { text }
        | Span::Strong { text }
        | Span::Figure { text }
        | Span::Absent { text }
        | Span::Link { text, .. }
        | Span::Cite { text, .. } => text.clone(),
    };
    text.0.iter().map(span).collect::<String>().trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_a_block_can_neither_drive_the_terminal_nor_start_a_line() {
        let typed = || Text::from("a\x1b[2J\n== Decision");
        let inside = vec![
            Block::paragraph(typed()),
            Block::List(vec![typed()]),
            Block::Facts(vec![(typed(), typed())]),
            Block::table("", &["Head"], [vec![typed()]]),
        ];
        let shown = text(&[Block::part(typed(), inside)]);
        assert_eq!(shown.matches("a[2J == Decision").count(), 6, "{shown}");
    }
}
