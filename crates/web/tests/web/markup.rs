//! Markup in any field stays text.

use crate::runs::*;
use kriterion_engine::life::Life;
use kriterion_engine::store::{Run, RunFolder};
use kriterion_web::document::{Block, Text};
use kriterion_web::{Advice, html};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;
use std::collections::BTreeSet;

const MARKUP: &str = "\"'><script>x()</script><img src=x onerror=y()>&amp; {{ x }} | **b** _i_ `c` ~~s~~ [l](//x) ![i](//x)\
                      \n\n# h\n- i\n> q\n```\n</details>\u{1b}[2J\u{202e}\\";

/// Adds the markup to every string that can hold it, ids included. Only closed words and dates refuse it.
fn mark_up(folder: &RunFolder, markup: &str) {
    fn visit(key: &str, value: &mut Value, each: &mut dyn FnMut(&str, &mut String)) {
        match value {
            Value::String(text) => each(key, text),
            Value::Array(values) => values.iter_mut().for_each(|value| visit(key, value, each)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| visit(key, value, each)),
            _ => {}
        }
    }
    for name in records(folder) {
        let mut stored: Value = folder.require(&name).unwrap();
        let mut keys = BTreeSet::new();
        visit("", &mut stored, &mut |key, _| keys.extend([key.to_owned()]));
        for wanted in keys {
            let mut marked = stored.clone();
            visit("", &mut marked, &mut |key, text| {
                if key == wanted && text != "do_nothing" {
                    text.push_str(markup);
                }
            });
            std::fs::write(folder.path().join(&name), marked.to_string()).unwrap();
            if if name.starts_with("events") { Life::load(folder).is_ok() } else { Run::load(folder).is_ok() } {
                stored = marked;
            }
        }
        folder.rewrite(&name, &stored).unwrap();
    }
}

/// The tags in use, each with the names of its attributes.
fn tags(html: &str) -> BTreeSet<String> {
    without(r#" class="figure"|="[^"]*""#, &all("(<[^>]*>)", html).join("\n")).lines().map(String::from).collect()
}

/// What a Markdown reader takes to be structure.
fn structure(markdown: &str) -> Vec<String> {
    let describe = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => {
            let ours = dest_url.starts_with('#') || dest_url.starts_with("https://example.org/");
            (!ours).then(|| format!("link to {dest_url}"))
        }
        Event::Start(tag) => Some(format!("{tag:?}")),
        Event::Html(html) | Event::InlineHtml(html) => Some(without(r#"="[^"]*""#, &html)),
        Event::Rule => Some("rule".into()),
        _ => None,
    };
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).filter_map(describe).collect()
}

#[test]
fn markup_in_every_field_stays_text() {
    let runs = tempfile::tempdir().unwrap();
    let folder = full(runs.path());
    // The first two pages are cut to fit, so the page to compare with has harmless text that takes the same room.
    let other_runs = tempfile::tempdir().unwrap();
    let twin = full(other_runs.path());
    mark_up(&twin, &MARKUP.replace(|c| "<>&{}|*`~[]#!\\/=".contains(c), "§"));
    let clean = document(&twin, Advice::Folded);
    mark_up(&folder, MARKUP);
    let marked = document(&folder, Advice::Folded);

    let (page, markdown) = (marked.html(), marked.markdown());
    assert_eq!(tags(&page), tags(&clean.html()));
    assert_eq!(structure(&markdown), structure(&clean.markdown()));
    for text in [words(&page), markdown.replace('\\', "")] {
        let shown = text.matches("<script>x()</script><img src=x onerror=y()>&amp; {{ x }} | **b**").count();
        assert!(shown > 300, "the markup is shown only {shown} times");
        assert!(!text.contains(['\u{1b}', '\u{202e}']));
    }
}

#[test]
fn text_cannot_start_a_markdown_block() {
    let runs = tempfile::tempdir().unwrap();
    let mut page = document(&run(runs.path(), "run", setup(example(EXAMPLE).case), |_, _| {}), Advice::Folded);
    page.second_page.clear();
    page.views.clear();
    let mut with = |text: &str| {
        page.opening = vec![Block::paragraph(text), Block::List(vec![text.into()]), Block::Quote(text.into())];
        structure(&page.markdown())
    };
    let plain = with("words");
    for text in ["# a", "- a", " + a", "---", "- - -", "1. a", "12) a", "     a", "> a", "~~~", "[a]: b", "<div>"] {
        assert_eq!(with(text), plain, "{text}");
    }
}

#[test]
fn only_web_addresses_become_links() {
    let is_link = |address| html(&[Block::paragraph(Text::url(address))], 2).contains("<a ");
    assert!(["https://example.org/a?b=c", " HTTP://example.org"].into_iter().all(is_link));
    let others =
        ["javascript:x()", "javascript://https://x", "data:text/html,x", "file:///x", "//example.org", "a.html"];
    assert!(!others.into_iter().any(is_link));
}
