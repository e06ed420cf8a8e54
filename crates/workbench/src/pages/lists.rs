//! A case's evidence, assumptions, lines, stages or risks. They come from the files, so a case that does not load has them too.

use crate::App;
use crate::access::Who;
use crate::editor::{Editor, address, kinds};
use crate::page::{Link, link, with_aside};
use crate::page_request::{Answer, Failure, PageRequest};
use kriterion_core::appraisal::Appraisal;
use kriterion_core::editor::{Item, formula_name, text, texts};
use kriterion_core::load::{Loaded, load};
use kriterion_core::records::distinct;
use kriterion_service::edit::{CaseFiles, List, Part};
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::{name, word};

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let (editor, list) = (Editor::open(app, page_request)?, named(page_request)?);
    let (files, site, tab) = (&editor.files, &editor.site, format!("/{list}"));
    if files.is_damaged() {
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
        List::Lines if files.is_linked() => (
            "Costs and benefits",
            "The value is worked out by the case's workbook. A line here is added on top of it.",
            &["Line", "Kind", "Amount", "When"],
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
        List::Risks => (
            "Risk register",
            "The risks as the sponsor sees them. The committee reads them as claims, and they change no figure.",
            &["Risk", "Likelihood", "Impact", "Owner"],
        ),
    };
    let mut buttons = vec![Link::main(format!("Add {}", kinds::noun(list)), site.url(&format!("{tab}/new")))];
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
        List::Stages | List::Risks => {}
    }
    let loaded = load(&editor.sources).ok();
    let appraisal = loaded.as_ref().and_then(|loaded| loaded.appraisal.as_ref());
    let rows = files.keys(list).into_iter().zip(files.entries(list)).enumerate().map(|(index, (key, entry))| {
        let cells = cells(files, list, index, entry, appraisal).into_iter();
        cells.chain([actions(&site.url(&address::page(&tab, &key)))]).collect()
    });
    let table = match rows.len() {
        0 if list == List::Lines && files.is_linked() => Block::note("Nothing is added to the workbook's figures."),
        0 => Block::note("Nothing is listed yet."),
        _ => with_actions(title, head, rows, page_request),
    };
    editor
        .page(&tab, title)
        .say(about)
        .buttons(buttons)
        .blocks([table].into_iter().chain(effect(&editor, list, loaded)))
        .show()
}

pub fn named(page_request: &PageRequest) -> Result<List, Failure> {
    page_request.part("list").parse().map_err(|_| Failure::missing("page"))
}

/// Each row ends with its [`actions`], which only someone who may edit is shown.
pub fn with_actions(
    title: &str,
    head: &[&str],
    rows: impl Iterator<Item = Vec<Text>>,
    page_request: &PageRequest,
) -> Block {
    if page_request.is(Who::Authors) {
        return Block::table(title, &[head, &[">Change"]].concat(), rows);
    }
    Block::table(title, head, rows.map(|row| row.into_iter().take(head.len()).collect()))
}

pub fn actions(entry: &str) -> Text {
    Text::join([link("Edit", entry), link("Delete", format!("{entry}/delete"))], "\u{a0}·\u{a0}")
}

fn cells(files: &CaseFiles, list: List, index: usize, entry: &Item, appraisal: Option<&Appraisal>) -> Vec<Text> {
    let (currency, id) = (files.currency(), text(entry, "id").unwrap_or_default());
    let plain = |field| files.shown(Part::Entry(list, index), field);
    let shown = |field| Some(plain(field)).filter(|text| !text.is_empty());
    let (title, said) = (kinds::title(entry), |path| Text::from(word(plain(path))));
    let options = texts(entry.get("options")).iter().map(|id| name(id)).collect::<Vec<_>>().join(", ");
    match list {
        List::Evidence => {
            let is_simulated = plain("attestation").to_uppercase().starts_with("SIMULATED");
            let origin = if is_simulated { Text::badge("Simulated", Tone::Caution) } else { said("attestation") };
            let claim = with_aside(title, format!("{id} · {}", plain("source")));
            vec![claim, said("category"), said("strength"), origin]
        }
        List::Assumptions => {
            let [value, low, high] = ["value", "range.0", "range.1"].map(plain);
            let title = with_aside(title, format!("In formulas: {}", formula_name(id)));
            vec![
                title,
                with_aside(
                    value,
                    if kriterion_core::quantity::Unit::of(&plain("unit")).has_words() {
                        plain("unit")
                    } else {
                        String::new()
                    },
                ),
                format!("{low} to {high}").into(),
                said("evidence_strength"),
                name(&plain("owner")).into(),
            ]
        }
        List::Lines => {
            let period = files.period();
            let series = entry.get("values").map(|_| format!("Set {period} by {period}"));
            let formula = shown("formula");
            let amount = series.iter().chain(&formula).cloned().collect::<Vec<_>>().join(", times ");
            let when = match ["at", "from", "to"].map(shown) {
                [Some(at), ..] if at == "0" => "Today".into(),
                [Some(at), ..] => format!("In {period} {at}"),
                [_, None, None] => format!("Every {period}"),
                [_, Some(from), None] => format!("From {period} {from}"),
                [_, None, Some(to)] => format!("Up to {period} {to}"),
                [_, Some(from), Some(to)] => format!("From {period} {from} to {to}"),
            };
            let line = appraisal.into_iter().flat_map(|appraisal| &appraisal.lines).find(|line| line.id == id);
            let total = line.map(|line| format!("{} in all", currency.full(line.amounts.iter().sum())));
            let amount = with_aside(explained(amount), total.unwrap_or_default());
            let cash = if shown("cash").is_some() { "not cash" } else { "" };
            vec![with_aside(title, options), with_aside(said("kind"), cash), amount, when.into()]
        }
        List::Stages => {
            let funded = if shown("funded").is_some() { "already funded" } else { "" };
            let rungs =
                appraisal.into_iter().flat_map(|appraisal| &appraisal.options).flat_map(|option| &option.ladder);
            let amounts = distinct(rungs.filter(|rung| rung.id == id).map(|rung| currency.full(rung.amount)));
            let amount = Text::from(amounts.join(" or ")).or(explained(plain("amount")));
            let amount = with_aside(amount, funded);
            vec![with_aside(title, options), said("action"), amount, plain("duration").into()]
        }
        List::Risks => {
            let owner = name(&plain("owner")).into();
            vec![with_aside(title, plain("mitigation")), said("likelihood"), said("impact"), owner]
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
