//! The scores on minimal pairs, as tables.

use super::page::{figure, percent, share};
use super::{Found, ModelComparison, PairScores, TwinRun};
use kriterion_core::money::number;
use kriterion_web::document::{Block, Text};
use std::collections::BTreeSet;

type Cell = fn(&PairScores) -> Text;

const ROWS: [(&str, Cell); 12] = [
    ("Whole pairs right", |all| share(all.whole_pairs_right)),
    ("Acceptable actions", |all| share(all.acceptable_actions)),
    ("Flaw on page one", |all| share(all.flaws_on_page_one)),
    ("… and upheld", |all| share(all.flaws_upheld)),
    ("Corrected NPV within 5%", |all| share(all.npv_within_5_per_cent)),
    ("… median error", |all| figure(all.median_npv_error.map(percent))),
    ("… mean error", |all| figure(all.mean_npv_error.map(percent))),
    ("Clean twins falsely corrected", |all| share(all.false_corrections)),
    ("… given a false blocker or duty", |all| share(all.false_blockers_or_duties)),
    ("Calls a run (most)", |all| {
        Text::figure(format!("{:.1} ({})", all.calls as f64 / all.runs as f64, all.most_calls_in_a_run))
    }),
    ("Input tokens a run", |all| tokens_a_run(all.input_tokens, all.runs)),
    ("Output tokens a run", |all| tokens_a_run(all.output_tokens, all.runs)),
];

impl ModelComparison {
    pub(super) fn has_pairs(&self) -> bool {
        self.conditions.iter().any(|scores| scores.pairs.is_some())
    }

    pub(super) fn pair_scores(&self) -> Option<Block> {
        let rows = ROWS.map(|(label, cell)| self.row(label, |scores| scores.pairs.as_ref().map_or(figure(None), cell)));
        self.has_pairs().then(|| self.table("Minimal pairs", "Minimal pairs", rows.into()))
    }

    /// The scores, and what each condition made of each twin.
    pub(super) fn pairs(&self) -> Vec<Block> {
        let all = self.conditions.iter().filter_map(|scores| scores.pairs.as_ref()).flat_map(|pairs| &pairs.twins);
        let twins: BTreeSet<_> = all.map(|twin| (&twin.case_id, twin.seed, twin.result.flaw.is_some())).collect();
        let rows = twins.into_iter().map(|(case, seed, flawed)| {
            let seed_named = if self.seeds.len() > 1 { format!(", seed {seed}") } else { String::new() };
            self.row(&format!("{case} ({}{seed_named})", if flawed { "flawed" } else { "clean" }), |scores| {
                let mut twins = scores.pairs.iter().flat_map(|pairs| &pairs.twins);
                twins.find(|twin| twin.case_id == *case && twin.seed == seed).map_or(Text::absent("not run"), outcome)
            })
        });
        let note = "The twins of a pair differ in one item, so a rule that reads only the NPV gets no whole pair right. \
                    The answers to Kriterion's own pairs are model-labelled.";
        let by_twin = self.has_pairs().then(|| self.table("Twin by twin", "Twin", rows.collect()));
        self.pair_scores().into_iter().chain([Block::note(note)]).chain(by_twin).collect()
    }
}

fn tokens_a_run(tokens: Option<u64>, runs: usize) -> Text {
    figure(tokens.map(|tokens| number((tokens as f64 / runs as f64).round())))
}

fn outcome(twin: &TwinRun) -> Text {
    let action = twin.action.map_or("No recommendation".into(), |action| action.to_string());
    let mut parts = vec![format!("{action}, {}", if twin.acceptable { "right" } else { "wrong" })];
    if let Some(flaw) = &twin.result.flaw {
        parts.push(match flaw.found {
            Found::Missed => "flaw missed".into(),
            Found::Minority => format!("a minority's {}", flaw.kind),
            Found::Upheld => format!("{} upheld", flaw.kind),
        });
        parts.extend(flaw.npv_error.map(|error| format!("NPV out by {}", percent(error))));
    } else {
        parts.extend((twin.result.corrections_upheld > 0).then(|| "false correction".into()));
        parts.extend((twin.result.blockers_and_duties_upheld > 0).then(|| "false blocker or duty".into()));
    }
    parts.join("; ").into()
}
