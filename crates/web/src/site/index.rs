//! A site's front page. It names no recommendation.

use super::MARKDOWN;
use crate::document::{Block, Document, Span, Text, Tone, text};
use crate::wording::{date, word};
use crate::{PortfolioPage, account};
use kriterion_core::vocabulary::Realism;
use kriterion_engine::life::{Life, Portfolio, State};
use kriterion_engine::store::{Run, Status, files};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub(super) fn index(title: &str, runs: &BTreeMap<String, (Run, Life)>, portfolio: &Portfolio) -> Document {
    let mut newest_first: Vec<_> = runs.iter().collect();
    newest_first.sort_by_key(|(_, (run, _))| Reverse(run.manifest.started_at));
    let mut cases: Vec<Vec<(&String, &Run, &Life)>> = Vec::new();
    for (id, (run, life)) in newest_first {
        match cases.iter_mut().find(|case| case[0].1.manifest.case_id == run.manifest.case_id) {
            Some(case) => case.push((id, run, life)),
            None => cases.push(vec![(id, run, life)]),
        }
    }
    let about = "Each paper sets out a case's evidence and figures, any advice of a committee of models, and what a \
                 person decided. The advice is not a decision, and stays folded until you open it.";
    let mut opening = vec![Block::paragraph(about)];
    opening.extend(PortfolioPage::new(portfolio).blocks());
    for case in cases {
        let brief = &case[0].1.case.brief;
        let head = ["Paper", "Evidence", "Its decision", ">Asked for", ">NPV that it was given"];
        let table = Block::table(&brief.title, &head, case.iter().map(|(id, run, life)| row(id, run, life)));
        opening.push(Block::part(&brief.title, vec![Block::paragraph(&brief.decision_requested), table]));
    }
    let footer = "Written by Kriterion. Each run passed validation when this site was made.".into();
    Document {
        kicker: "Board papers",
        title: title.into(),
        opening,
        second_page: Vec::new(),
        views: Vec::new(),
        footer,
    }
}

fn row(id: &str, run: &Run, life: &Life) -> Vec<Text> {
    let (manifest, realism) = (&run.manifest, run.case.realism());
    let link = |text: &str, file: &str| Span::Link { text: text.into(), href: format!("./{id}/{file}") };
    let method = if manifest.has_no_model() { "no model".into() } else { format!("condition {}", manifest.condition) };
    let about = format!("{}, {method}", date(manifest.started_at.strftime("%F")));
    let money = |amount| Text::figure(run.case.currency().short(amount));
    let decided = life.decision.as_ref().map(|decision| word(decision.action));
    let no_verdict = (manifest.status != Status::Complete).then(|| text![" ", Text::badge("No verdict", Tone::Bad)]);
    vec![
        text![link(id, files::REPORT), " (", link("Markdown", MARKDOWN), ")", Text::aside(about)],
        Text::badge(word(realism), if realism == Realism::Real { Tone::Good } else { Tone::Caution }),
        text![decided.map_or(account::badge(State::Undecided), Text::from), no_verdict],
        money(run.case.brief.ask.amount),
        run.latest_appraisal().map_or(Text::not_recorded(), |appraisal| money(appraisal.preferred.npv.mid)),
    ]
}
