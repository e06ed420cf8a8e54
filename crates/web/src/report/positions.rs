//! Where each seat ended, and why.

use super::{Report, not_recorded};
use crate::document::{Block, Fold, Sealed, Text, Tone, text};
use crate::wording::{lower, name, word};
use kriterion_core::records::{EvidenceRequest, Position, RequestStatus};

const TITLE: &str = "The seats' positions";

impl Report<'_> {
    pub(super) fn positions(&self) -> Block {
        let positions = self.run.deliberation.final_positions();
        if positions.is_empty() {
            return Block::part(TITLE, vec![not_recorded("The run ended before any position was stored.")]);
        }
        let row = |seat: &String| {
            let position = positions.iter().find(|position| position.member == *seat);
            match position {
                Some(position) => vec![
                    name(seat).into(),
                    text![
                        Text::strong(word(position.recommendation)),
                        position.option.as_deref().map(name).map(Text::aside)
                    ],
                    word(position.confidence_band).into(),
                ],
                None => vec![name(seat).into(), self.silent(seat), "–".into()],
            }
        };
        let seats = &self.run.manifest.seats;
        let mut blocks = vec![Block::table(TITLE, &["Seat", "Position", "Confidence"], seats.iter().map(row))];
        blocks.extend(positions.iter().map(|position| self.position(position)));
        blocks.extend(Block::listed("Why seats abstained", self.abstentions()));
        let cover = match (self.recommendation(), &self.run.deliberation.positions_revised) {
            (None, _) => "The run gave no verdict, and these positions do not add up to one.",
            (_, Some(_)) => "Each seat's last position, after the challenges and any late evidence.",
            (_, None) => "Each seat's one position. Nothing challenged it, and it was not revised.",
        };
        let fold = Fold { summary: "Show the positions", open: false, blocks };
        Block::Sealed(Sealed { region: "positions", title: TITLE, cover: vec![Block::paragraph(cover)], fold })
    }

    /// What stands for a seat that has no position.
    pub(super) fn silent(&self, seat: &str) -> Text {
        let abstained = self.run.manifest.abstentions.iter().any(|abstention| abstention.member == seat);
        if abstained { Text::badge("Abstained", Tone::Caution) } else { Text::not_recorded() }
    }

    fn position(&self, position: &Position) -> Block {
        let citations = &self.sealed_citations;
        let reasons = position.key_reasons.iter().map(|reason| citations.passage(&reason.text, &reason.evidence_refs));
        let doubted = position.distrusted_assumption.as_deref().map(|id| match self.run.latest_case().assumption(id) {
            Some(assumption) => text!["The assumed ", citations.cite_as(id, &assumption.title())],
            None => citations.prose(id),
        });
        let request = |request: &EvidenceRequest| {
            let answered = request.status == RequestStatus::Answered;
            text![
                citations.prose(&request.find_out),
                answered.then(|| text![" ", Text::badge("Answered", Tone::Good)]),
                Text::aside(format!("What would change its position: {}", request.would_change_if)),
            ]
        };
        let facts = doubted.map(|doubted| ("Distrusts", doubted)).into_iter();
        let facts = facts
            .chain(position.blocking_unknowns.iter().map(|unknown| ("Blocking unknown", citations.prose(unknown))));
        let facts = facts.chain(position.evidence_requests.iter().map(|each| ("Wants to know", request(each))));
        let facts: Vec<(Text, Text)> = facts.map(|(name, value)| (name.into(), value)).collect();
        let mut blocks = vec![Block::List(reasons.collect())];
        blocks.extend((!facts.is_empty()).then_some(Block::Facts(facts)));
        let edits: Vec<String> = position.edits.iter().map(|edit| edit.meaning()).collect();
        blocks.extend((!edits.is_empty()).then(|| Block::paragraph(Text::aside(edits.join(" ")))));
        Block::part(format!("{}: {}", name(&position.member), lower(position.recommendation)), blocks)
    }
}
