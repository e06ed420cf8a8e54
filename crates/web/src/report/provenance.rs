//! How the run was made, and the fingerprints by which to check it. They stand in the last annex.

use super::Report;
use crate::document::{Block, Text, text};
use crate::wording::{capital, lower, name, time, word};
use kriterion_core::money::{Currency, count, number};
use kriterion_core::records::distinct;
use kriterion_engine::protocol::Edition;

impl Report<'_> {
    pub(super) fn provenance(&self) -> Vec<Block> {
        let manifest = &self.run.manifest;
        let (usage, rules) = (&manifest.usage, manifest.rules);
        let models = manifest.models.iter().map(|model| {
            let seats: Vec<String> = model.seats.iter().map(|seat| name(seat)).collect();
            text![Text::code(&model.spec), Text::aside(seats.join(", "))]
        });
        let tokens = if usage.calls_without_counts > 0 {
            text!["; tokens ", Text::not_recorded(), " for some"]
        } else {
            format!("; {} tokens in and {} out", number(usage.input_tokens as f64), number(usage.output_tokens as f64))
                .into()
        };
        let skipped =
            manifest.skipped_steps.iter().map(|step| format!("{}: {}", name(&step.member), lower(&step.step)).into());
        let version = format!(
            "Kriterion {}; rules for economics {}, chair {}, protocol {}{}",
            manifest.kriterion_version,
            rules.economics,
            rules.chair,
            rules.protocol,
            if Edition::of_rules(rules).is_some_and(|edition| edition == edition.recipe().latest()) {
                ""
            } else {
                " (older rules)"
            },
        );
        let finished = manifest.finished_at;
        let others = self.account.history.acts.iter().map(|act| act.run.clone());
        let others = distinct(others.filter(|run| *run != self.run.folder.id()));
        let run = Block::facts([
            ("Run", Some(text![Text::code(&manifest.run_id), format!(" ({})", manifest.status)])),
            ("Why it failed", manifest.failure.as_ref().map(|failure| text![&failure.message])),
            ("Follows run", manifest.parent_run.as_deref().map(Text::code)),
            ("Other runs with acts", (!others.is_empty()).then(|| Text::join(others.iter().map(Text::code), ", "))),
            ("Started", Some(time(manifest.started_at).into())),
            ("Ended", Some(finished.map_or(Text::not_recorded(), |at| time(at).into()))),
            ("Made by", Some(version.into())),
        ]);
        let committee = Block::facts([
            (
                "Method",
                Some(format!("{} (condition {})", capital(manifest.condition.meaning()), manifest.condition).into()),
            ),
            (
                if manifest.models.len() > 1 { "Models" } else { "Model" },
                Some(Text::join(models, " ").or(Text::not_recorded())),
            ),
            ("Replies", manifest.replayed.then(|| "Replayed from a tape; no model was called".into())),
            ("Presentation test", manifest.perturbation.map(|perturbation| word(perturbation).into())),
            // Which seat was to argue which side follows from the positions.
            (
                "Steps with no valid reply",
                (!manifest.skipped_steps.is_empty() && !self.is_sealed()).then(|| Text::join(skipped, "; ")),
            ),
            ("Seed", Some(manifest.seed.to_string().into())),
            ("Temperature", manifest.temperature.map(|temperature| number(temperature).into())),
            (
                "Model use",
                Some(finished.map_or(Text::not_recorded(), |_| text![count(usage.calls as f64, "call"), tokens])),
            ),
            (
                "Cost of the run",
                Some(
                    finished
                        .and(usage.cost_usd)
                        .map_or(Text::absent("unknown"), |cost| Currency("USD").full(cost).into()),
                ),
            ),
        ]);
        let fingerprints = &manifest.fingerprints;
        let hashes =
            [("Case".into(), Some(&fingerprints.case)), ("Evidence ledger".into(), Some(&fingerprints.ledger))]
                .into_iter();
        let hashes = hashes.chain([(Text::from("Economics"), fingerprints.economics.as_ref())]);
        let hashes = hashes
            .chain(manifest.models.iter().map(|model| (text!["Weights of ", &model.spec], model.digest.as_ref())));
        let files =
            self.evidence().filter_map(|item| Some((text!["The file behind ", &item.id], Some(item.sha256.as_ref()?))));
        let hashes = hashes.chain(files).map(|(what, hash)| (what, hash.map_or(Text::not_recorded(), Text::code)));
        let check = text![
            "These are copied from the run's records. To check every record against them and to recompute its results, run ",
            Text::code("kriterion validate-run"),
            " on the run's folder.",
        ];
        vec![
            Block::part("Provenance", [run].into_iter().chain(self.has_committee().then_some(committee)).collect()),
            Block::part("Fingerprints", vec![Block::Facts(hashes.collect()), Block::note(check)]),
        ]
    }
}
