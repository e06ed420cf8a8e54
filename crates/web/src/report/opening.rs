//! What a reader meets first: the question, the money, and anything that limits how far to trust the paper.

use super::{Advice, Report};
use crate::document::{Block, Text, Tone, text};
use crate::wording::{date, lower, name};
use kriterion_engine::store::Status;

impl Report<'_> {
    pub(super) fn opening(&self, advice: Advice) -> Vec<Block> {
        let (brief, manifest) = (&self.run.case.brief, &self.run.manifest);
        let mut blocks = vec![self.analysis.realism()];
        blocks.extend(self.no_verdict());
        blocks.extend(manifest.replayed.then(|| {
            Block::notice(
                Tone::Neutral,
                ("replayed", true),
                "A recording: the seats' replies were replayed from a tape.",
            )
        }));
        blocks.extend(manifest.perturbation.map(|perturbation| {
            let text = format!(
                "This run is a test of the committee. The seats saw the case with its presentation changed ({}).",
                lower(perturbation)
            );
            Block::notice(Tone::Caution, ("perturbation", perturbation), text)
        }));
        blocks.push(Block::Question(text![&brief.decision_requested]));
        blocks.push(Block::facts([
            ("Status", Some(self.status())),
            (
                "Proposal",
                self.run
                    .latest_appraisal()
                    .filter(|all| all.options.len() > 1)
                    .map(|all| name(&all.preferred.id).into()),
            ),
            ("Decision owner", Some(name(&brief.decision_owner).into())),
            ("Sponsor", brief.sponsor.as_deref().map(|sponsor| name(sponsor).into())),
            ("Decide by", brief.deadline.as_ref().map(|deadline| date(deadline).into())),
            ("Prepared", Some(date(manifest.started_at.strftime("%F")).into())),
        ]));
        blocks.extend(self.advice_in_short().filter(|_| advice == Advice::Open));
        blocks.extend(self.account_and(self.figures(advice)));
        blocks.extend(self.revisit_notice());
        if self.run.revised_case.is_none() && !self.run.case.injection.evidence.is_empty() {
            let items = self.analysis.citations.list(self.run.case.injection.evidence.iter().map(|item| &item.id));
            let text = text![
                "The case has late evidence (",
                items,
                ") that this run did not use. Neither these figures nor any advice takes account of it.",
            ];
            blocks.push(Block::notice(Tone::Caution, ("late-evidence", "unused"), text));
        }
        blocks.extend(self.must_be_true());
        blocks.extend(Block::listed("What it is for", brief.strategic_objectives.iter().map(Text::from)));
        blocks
    }

    fn no_verdict(&self) -> Option<Block> {
        let manifest = &self.run.manifest;
        let why = match manifest.status {
            Status::Complete if self.recommendation().is_some() => return None,
            Status::Complete => "The run gave no recommendation.",
            Status::Running => "The run has not finished.",
            Status::Failed => "The run failed before it reached a recommendation.",
        };
        let text = text![Text::strong("No verdict."), " ", why, " This says nothing for or against the proposal."];
        Some(Block::notice(Tone::Bad, ("no-verdict", manifest.status), text))
    }
}
