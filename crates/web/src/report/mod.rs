//! The board paper: one run and what people have recorded on it, in an opening and five views.

mod advice;
mod audit;
mod contributed;
mod decision;
mod minds;
mod opening;
mod outcome;
mod positions;
mod provenance;
mod since;
mod standing;
mod summary;

use crate::analysis::{Analysis, Citations};
use crate::document::{Block, Document, Part, Text, Tone, text};
use kriterion_core::case::Case;
use kriterion_core::findings::{Finding, FindingKind};
use kriterion_engine::Result;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::store::{Run, RunFolder, files, write_atomically};
use std::path::PathBuf;

/// Rewrites a run's `report.html` from its records and events. If they were edited, the last true paper is kept.
pub fn write_report(folder: &RunFolder) -> Result<PathBuf> {
    kriterion_engine::life::require_sound(folder)?;
    let (run, life) = (Run::load(folder)?, Life::load(folder)?);
    let path = folder.path().join(files::REPORT);
    let is_beside = |id: &str| RunFolder::named(&folder.path().join(".."), id).is_ok_and(|other| other.exists());
    let report = Report::new(&run, &life).with_account(&Account::of_run(folder)?).link_runs(is_beside);
    write_atomically(&path, report.document(Advice::Folded).html().as_bytes())?;
    Ok(path)
}

/// What becomes of the recommendation, and of everything that would give it away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    Folded,
    Open,
    /// It is nowhere in the page, not even in the source.
    Omitted,
}

pub struct Report<'a> {
    run: &'a Run,
    life: &'a Life,
    account: Account,
    analysis: Analysis<'a>,
    /// The case with the upheld corrections applied.
    corrected_case: Option<Case>,
    /// The analysis's citations, and the challenges too. Only sealed blocks may use these.
    sealed_citations: Citations,
    is_beside: Box<dyn Fn(&str) -> bool + 'a>,
}

impl<'a> Report<'a> {
    pub fn new(run: &'a Run, life: &'a Life) -> Self {
        let mut analysis = Analysis::recorded(run.latest_case(), run.latest_appraisal(), run.latest_findings().into());
        if run.revised_case.is_some() {
            analysis = analysis.after(&run.case, run.appraisal.as_ref());
        }
        let withdrawn = run.since.iter().flat_map(|since| &since.withdrawn);
        withdrawn.chain(&run.case.injection.evidence).for_each(|item| analysis.citations.add_evidence(item));
        let mut sealed_citations = analysis.citations.clone();
        for point in run.deliberation.challenges.iter().flatten().chain(minds::cited_points(&run.deliberation)) {
            sealed_citations.add(&point.id, &point.content);
        }
        for id in run.deliberation.audit.iter().flat_map(|audit| audit.ids()) {
            sealed_citations.add(&id, "A proposal of the audit");
        }
        Self {
            run,
            life,
            account: Account::alone(run, life),
            analysis,
            corrected_case: run.corrected_case(),
            sealed_citations,
            is_beside: Box::new(|_| false),
        }
    }

    /// Without this, the paper knows only what was recorded under its own run.
    pub fn with_account(self, account: &Account) -> Self {
        Self { account: account.clone(), ..self }
    }

    /// Says, by id, which other runs have a report in a folder beside this one's. Only those are linked.
    pub fn link_runs(self, is_beside: impl Fn(&str) -> bool + 'a) -> Self {
        Self { is_beside: Box::new(is_beside), ..self }
    }

    fn is_sealed(&self) -> bool {
        kriterion_engine::life::is_sealed(&self.run.manifest, self.life)
    }

    /// Sealed advice is omitted, whatever is asked for.
    pub fn document(&self, advice: Advice) -> Document {
        let advice = if self.is_sealed() { Advice::Omitted } else { advice };
        let on_evidence = self.on_evidence();
        let analysis = on_evidence.as_ref().unwrap_or(&self.analysis);
        // The other findings stand in the opening and the evidence map.
        let left = |finding: &Finding| {
            !analysis.must_be_true_covers(finding)
                && !Analysis::is_gap(finding)
                && finding.kind != FindingKind::Contradiction
        };
        let findings = Block::listed("What a reviewer would point out", analysis.findings_of(left));
        let mut numbers = analysis.numbers();
        if numbers.is_empty() {
            numbers.push(Block::part("Numbers", vec![not_recorded("The case has no economics.")]));
        }
        numbers.splice(..0, self.basis());
        let findings = self.basis().filter(|_| findings.is_some()).into_iter().chain(findings);
        let evidence = self.open_points().into_iter().chain(self.analysis.evidence_map());
        let mut views = vec![
            Part::view("decision", "Decision", findings.chain([self.decision(), self.advice()]).collect()),
            Part::view("evidence", "Evidence map", evidence.collect()),
            Part::view("numbers", "Positions and numbers", [vec![self.positions()], numbers].concat()),
            Part::view("minds", "What changed minds", [self.since(), self.late_evidence(), self.minds()].concat()),
            Part::view("record", "Decision record", [self.history(), self.outcome(), self.provenance()].concat()),
        ];
        let mut opening = self.opening(advice);
        for view in &mut views {
            view.blocks.retain_mut(|block| {
                let Block::Sealed(sealed) = block else { return true };
                sealed.fold.open = advice == Advice::Open;
                advice != Advice::Omitted
            });
        }
        if advice == Advice::Omitted {
            let until = self.is_sealed().then_some(" They are sealed until a person has recorded a view of their own.");
            let omitted = text!["This copy leaves out the recommendation and the seats' positions.", until];
            opening.insert(1, Block::notice(Tone::Neutral, ("advice", "omitted"), omitted));
        }
        let footer = text![
            "Kriterion wrote this paper from the records of run ",
            Text::code(&self.run.manifest.run_id),
            ". Its economics are computed by rule, not by a model. ",
            self.run.case.realism().meaning(),
        ];
        Document {
            kicker: "Board paper",
            title: self.run.case.brief.title.clone(),
            opening,
            second_page: Vec::new(),
            views,
            footer,
        }
    }
}

fn not_recorded(why: impl Into<Text>) -> Block {
    Block::paragraph(text!["This is ", Text::not_recorded(), ". ", why.into()])
}
