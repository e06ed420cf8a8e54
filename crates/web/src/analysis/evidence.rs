//! The evidence map: what is supported, what is assumed and what nobody knows.

use super::{Analysis, anchor};
use crate::document::{Block, Item, Span, Text, Tile, Tone, text};
use crate::wording::{capital, lower, name, word};
use kriterion_core::case::{Assumption, Evidence};
use kriterion_core::findings::{Finding, FindingKind};
use kriterion_core::vocabulary::{Attestation, Standing};

const STANDINGS: [(Standing, &str, &str); 3] = [
    (Standing::Supported, "Supported", "Measured, published or judged by an expert."),
    (Standing::Assumed, "Assumed", "Forecast, assumed or inferred."),
    (Standing::Unknown, "Unknown", "Questions that are still open."),
];

impl Analysis<'_> {
    /// Every item and assumption. Citations link here.
    pub fn evidence_map(&self) -> Vec<Block> {
        let items = |standing| self.case.evidence.iter().filter(move |item| item.category.standing() == standing);
        let tiles = STANDINGS.map(|(standing, label, note)| Tile {
            label,
            value: items(standing).count().to_string().into(),
            note: note.into(),
        });
        let key = "A badge says where an item comes from. Authored: written for this case. Simulated: it imitates an \
                   outside source. Real: attested as genuine by the case's author.";
        let mut blocks = vec![Block::Tiles(tiles.into()), Block::note(key)];
        blocks.extend(self.contradictions());
        blocks.extend(Block::listed("Gaps", self.findings_of(Self::is_gap)));
        for (standing, title, _) in STANDINGS {
            let items: Vec<Item> = items(standing).map(|item| self.item(item)).collect();
            let body = if items.is_empty() { Block::note("The case lists none.") } else { Block::Items(items) };
            blocks.push(Block::part(title, vec![body]));
        }
        if !self.case.assumptions.is_empty() {
            let items = self.case.assumptions.iter().map(|assumption| self.assumption(assumption)).collect();
            blocks.push(Block::part("The numbers that are assumed", vec![Block::Items(items)]));
        }
        blocks
    }

    pub(crate) fn is_in_evidence_map(finding: &Finding) -> bool {
        Self::is_gap(finding) || finding.kind == FindingKind::Contradiction
    }

    fn is_gap(finding: &Finding) -> bool {
        matches!(finding.kind, FindingKind::UnsupportedAssumption | FindingKind::MissingTopic)
    }

    pub(crate) fn item(&self, item: &Evidence) -> Item {
        let (text, tone, name) = match item.attestation {
            Attestation::Authored => ("Authored", Tone::Neutral, "authored"),
            Attestation::SimulatedThirdParty => ("Simulated", Tone::Caution, "simulated"),
            Attestation::Real => ("Real", Tone::Good, "real"),
        };
        let late = self.earlier.is_some_and(|(case, _)| case.injection.evidence.iter().any(|late| late.id == item.id));
        let badges = text![
            Span::Badge { text: text.into(), tone, name: Some(name) },
            late.then(|| text![" ", Text::badge("Late evidence", Tone::Neutral)]),
        ];
        let relation =
            |verb: &str, ids: &[String]| text![(!ids.is_empty()).then(|| text![verb, self.citations.list(ids)])];
        let about = [
            text![badges, " ", word(item.category)],
            format!("{} strength", lower(item.strength)).into(),
            Text::from(&item.source),
            item.period.as_ref().into(),
            item.url.as_deref().map(Text::url).into(),
            relation("supports ", &item.supports),
            relation("contradicts ", &item.contradicts),
        ];
        let quote = item.quote.as_ref().map(|quote| format!("In the source's words: “{quote}”").into());
        Item {
            id: item.id.clone(),
            anchor: Some(anchor(&item.id)),
            marks: vec![("evidence", item.id.clone()), ("attestation", item.attestation.to_string())],
            text: self.citations.prose(&item.claim),
            details: quote.into_iter().chain([Text::join(about, " · ")]).collect(),
        }
    }

    fn assumption(&self, assumption: &Assumption) -> Item {
        let stated = |assumption: &Assumption| {
            format!("{} (range {})", self.quantity(assumption, assumption.value), self.range(assumption))
        };
        let earlier = self.earlier.and_then(|(case, _)| case.assumption(&assumption.id)).map(stated);
        let earlier = earlier.filter(|earlier| *earlier != stated(assumption));
        let backing = self.citations.list(self.case.evidence_for(assumption).into_iter().map(|item| &item.id));
        let about = [
            format!("Owner: {}", name(&assumption.owner)).into(),
            format!("{} strength", lower(assumption.evidence_strength)).into(),
            text!["rests on ", backing.or(Text::badge("no evidence", Tone::Bad))],
        ];
        Item {
            id: assumption.id.clone(),
            anchor: Some(anchor(&assumption.id)),
            marks: vec![("assumption", assumption.id.clone())],
            text: text![
                format!("{}: {}.", capital(&assumption.title()), stated(assumption)),
                earlier.map(|earlier| format!(" Before late evidence: {earlier}.")),
            ],
            details: vec![Text::join(about, " · ")],
        }
    }

    fn contradictions(&self) -> Option<Block> {
        let side = |id: &String| {
            let claim = self.case.item(id).map(|item| item.claim.clone());
            let assumed = self.case.assumption(id).map(|assumption| {
                format!(
                    "The case assumes {} for the {}.",
                    self.quantity(assumption, assumption.value),
                    assumption.title()
                )
            });
            text![self.citations.cite(id), " ", claim.or(assumed)]
        };
        let found = self.findings.iter().filter(|finding| finding.kind == FindingKind::Contradiction);
        let pairs = found.filter_map(|finding| Some(vec![side(finding.refs.first()?), side(finding.refs.get(1)?)]));
        let rows: Vec<Vec<Text>> = pairs.collect();
        (!rows.is_empty()).then(|| {
            Block::part("Contradictions", vec![Block::table("Contradictions", &["Item", "Contradicts"], rows)])
        })
    }
}
