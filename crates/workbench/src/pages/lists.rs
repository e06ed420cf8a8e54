//! A case's evidence, assumptions, lines or stages. They come from the files, so a case that does not load has them too.

use crate::Bench;
use crate::editor::document::{get, text, texts};
use crate::editor::key::{Shape, Units};
use crate::editor::kinds::{self, List};
use crate::editor::{Editor, Files};
use crate::page::{Link, link, with_aside};
use crate::visit::{Answer, Failure, Visit};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::load::{Loaded, load};
use kriterion_core::records::distinct;
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::{name, word};
use toml_edit::Item;

pub fn show(bench: &Bench, visit: &Visit) -> Answer {
    let (editor, list) = (Editor::open(bench, visit)?, named(visit)?);
    let (files, site, tab) = (&editor.files, &editor.site, format!("/{list}"));
    if !editor.takes_forms() {
        return super::case::problems(&editor, &tab);
    }
    let (title, about, head): (_, _, &[&str]) = match list {
        List::Evidence => (
            "Evidence",
            "What you know, one claim at a time, with where it comes from. List the open questions too.",
            &["Claim", "Kind", "Strength", "Origin"],
        ),
        List::Assumptions => (
            "Assumptions",
            "Figures that you are unsure of. Use them in costs and benefits to learn which could change the answer.",
            &["Assumption", ">Best estimate", ">Range", "Evidence", "Owner"],
        ),
        List::Lines => (
            "Costs and benefits",
            "The money out and in, from which the value is worked out.",
            &["Line", "Kind", "Amount", "When"],
        ),
        List::Stages => (
            "Funding stages",
            "The steps in which the money could be released. Each ends at a gate, where you can stop. They add no cost.",
            &["Stage", "Kind", "Amount", "How long"],
        ),
    };
    let mut buttons = vec![Link::main(format!("Add {}", list.noun()), site.url(&format!("{tab}/new")))];
    match list {
        List::Evidence => buttons.extend([
            Link::new("Import a spreadsheet", site.url("/import/evidence")),
            Link::new("Read a document", site.url("/documents")),
        ]),
        List::Assumptions => buttons.push(Link::new("Import a spreadsheet", site.url("/import/figures"))),
        List::Lines => buttons.extend([
            Link::new("Link your Excel model", site.url("/link")),
            Link::new("Import a spreadsheet", site.url("/import/figures")),
            Link::new("Discount rate and horizon", site.url("/discounting")),
        ]),
        List::Stages => {}
    }
    let loaded = load(&editor.sources).ok();
    let appraisal = loaded.as_ref().and_then(|loaded| loaded.appraisal.as_ref());
    let rows = list.entries(files).into_iter().enumerate().map(|(index, entry)| {
        cells(list, entry, files, appraisal)
            .into_iter()
            .chain([actions(&site.url(&format!("{tab}/{index}")))])
            .collect()
    });
    let table = match rows.len() {
        0 => Block::note("Nothing is listed yet."),
        _ => Block::table(title, &[head, &[">Change"]].concat(), rows),
    };
    editor
        .page(&tab, title)
        .say(about)
        .buttons(buttons)
        .blocks([table].into_iter().chain(effect(&editor, list, loaded)))
        .show()
}

pub fn named(visit: &Visit) -> Result<List, Failure> {
    visit.part("list").parse().map_err(|_| Failure::missing("page"))
}

pub fn actions(entry: &str) -> Text {
    Text::join([link("Edit", entry), link("Delete", format!("{entry}/delete"))], "\u{a0}·\u{a0}")
}

fn cells(list: List, entry: &Item, files: &Files, appraisal: Option<&Appraisal>) -> Vec<Text> {
    let units = Units { currency: files.currency(), unit: text(entry, "unit") };
    let shown =
        |shape: Shape, path| get(entry, path).and_then(Item::as_value).map(|value| shape.show(value, units).concat());
    let plain = |path| shown(Shape::Text, path).unwrap_or_default();
    let (title, said) = (kinds::title(entry), |path| Text::from(word(plain(path))));
    let options = texts(entry.get("options")).iter().map(|id| name(id)).collect::<Vec<_>>().join(", ");
    match list {
        List::Evidence => {
            let is_simulated = plain("attestation").to_uppercase().starts_with("SIMULATED");
            let origin = if is_simulated { Text::badge("Simulated", Tone::Caution) } else { said("attestation") };
            let claim = with_aside(title, format!("{} · {}", plain("id"), plain("source")));
            vec![claim, said("category"), said("strength"), origin]
        }
        List::Assumptions => {
            let [value, low, high] =
                ["value", "range.0", "range.1"].map(|path| shown(Shape::Quantity, path).unwrap_or_default());
            let title = with_aside(title, format!("In formulas: {}", kinds::formula_name(entry)));
            vec![
                title,
                value.into(),
                format!("{low} to {high}").into(),
                said("evidence_strength"),
                name(&plain("owner")).into(),
            ]
        }
        List::Lines => {
            let period = kinds::period(files);
            let series = entry.get("values").map(|_| format!("Set {period} by {period}"));
            let formula = shown(if series.is_some() { Shape::Term } else { Shape::Money }, "formula");
            let amount = series.iter().chain(&formula).cloned().collect::<Vec<_>>().join(", times ");
            let when = match ["at", "from", "to"].map(|path| shown(Shape::Whole, path)) {
                [Some(at), ..] if at == "0" => "Today".into(),
                [Some(at), ..] => format!("In {period} {at}"),
                [_, None, None] => format!("Every {period}"),
                [_, Some(from), None] => format!("From {period} {from}"),
                [_, None, Some(to)] => format!("Up to {period} {to}"),
                [_, Some(from), Some(to)] => format!("From {period} {from} to {to}"),
            };
            let line = appraisal.into_iter().flat_map(|appraisal| &appraisal.lines).find(|line| line.id == plain("id"));
            let total = line.map(|line| format!("{} in all", units.currency.full(line.amounts.iter().sum())));
            let amount = with_aside(explained(amount), total.unwrap_or_default());
            let cash = if plain("cash") == "false" { "not cash" } else { "" };
            vec![with_aside(title, options), with_aside(said("kind"), cash), amount, when.into()]
        }
        List::Stages => {
            let funded = if plain("funded") == "true" { "already funded" } else { "" };
            let rungs =
                appraisal.into_iter().flat_map(|appraisal| &appraisal.options).flat_map(|option| &option.ladder);
            let amounts =
                distinct(rungs.filter(|rung| rung.id == plain("id")).map(|rung| units.currency.full(rung.amount)));
            let amount =
                Text::from(amounts.join(" or ")).or(explained(shown(Shape::Money, "amount").unwrap_or_default()));
            let amount = with_aside(amount, funded);
            vec![with_aside(title, options), said("action"), amount, plain("duration").into()]
        }
    }
}

fn explained(amount: String) -> Text {
    if amount == "ask" { "The amount asked for".into() } else { amount.into() }
}

/// What the list comes to, or what it leaves out.
fn effect(editor: &Editor, list: List, loaded: Option<Loaded>) -> Option<Block> {
    let Some(loaded) = loaded else {
        let text = Text::join(["The case has problems. ".into(), link("See what to mend", editor.site.url(""))], "");
        return Some(Block::notice(Tone::Bad, ("case", "broken"), text));
    };
    match list {
        List::Lines => {
            let appraisal = loaded.appraisal?;
            let value = appraisal.currency().full(appraisal.preferred.npv.mid);
            let text = [Text::strong(format!("Net present value: {value}.")), appraisal.convention.into()];
            Some(Block::notice(Tone::Neutral, ("npv", appraisal.preferred.npv.mid), Text::join(text, " ")))
        }
        List::Evidence => {
            let late = loaded.case.injection.evidence.iter().map(|item| with_aside(&item.claim, &item.source));
            Block::listed("Held back until the committee has given its first views", late)
        }
        _ => None,
    }
}
