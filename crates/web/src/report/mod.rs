//! The board paper: one run and what people have recorded on it, in two pages and their annexes.

mod advice;
mod audit;
mod contributed;
mod decision;
mod front;
mod minds;
mod opening;
mod outcome;
mod positions;
mod provenance;
mod references;
mod since;
mod sources;
mod standing;
mod summary;

pub use decision::act_in_words;

use crate::analysis::{Analysis, Citations};
use crate::document::{Block, Document, Part, Text, text};
use crate::sponsor;
use crate::wording::clip;
use kriterion_core::case::Evidence;
use kriterion_core::figures::Claims;
use kriterion_core::findings::Finding;
use kriterion_engine::Result;
use kriterion_engine::life::{Account, Life};
use kriterion_engine::store::{Run, RunFolder, files, write_atomically};
use references::References;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Two lines of the first page.
const TITLE_LETTERS: usize = 100;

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
    corrected: Option<Analysis<'a>>,
    /// For what a model wrote: the analysis's citations, and a mark on any figure that is only the sponsor's.
    seat_citations: Citations,
    /// Those, and the challenges too. Only sealed blocks may use these.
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
        let corrected = run.corrected_case().zip(run.deliberation.corrected.as_ref());
        let mut states = vec![(&run.case, run.appraisal.as_ref())];
        states.extend(run.revised_case.as_ref().map(|case| (case, run.latest_appraisal())));
        states.extend(corrected.as_ref().map(|(case, appraisal)| (case, Some(*appraisal))));
        let seat_citations = analysis.citations.clone().marking(Claims::new(&states));
        let mut sealed_citations = seat_citations.clone();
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
            corrected: corrected.map(|(case, appraisal)| analysis.corrected(case, appraisal)),
            analysis,
            seat_citations,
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

    /// False for an appraisal that was tabled with no model.
    fn has_committee(&self) -> bool {
        !self.run.manifest.has_no_model()
    }

    fn permitted(&self, advice: Advice) -> Advice {
        if self.is_sealed() { Advice::Omitted } else { advice }
    }

    /// Every item that the paper can cite, once: the ledger's, then late ones, then withdrawn ones.
    fn evidence(&self) -> impl Iterator<Item = &Evidence> {
        let withdrawn = self.run.since.iter().flat_map(|since| &since.withdrawn);
        let all = self.run.latest_case().evidence.iter().chain(&self.run.case.injection.evidence).chain(withdrawn);
        let mut seen = BTreeSet::new();
        all.filter(move |item| seen.insert(item.id.as_str()))
    }

    /// Sealed advice is omitted, whatever is asked for.
    pub fn document(&self, advice: Advice) -> Document {
        let (advice, references) = (self.permitted(advice), References::of(self));
        let title = clip(&self.run.case.brief.title, TITLE_LETTERS);
        let mut views = self.annexes(advice);
        views.push(Part::view("sources", "Where each figure comes from", self.sources(&views)));
        views.iter_mut().flat_map(|view| &mut view.blocks).for_each(|block| block.revise(&references));
        let front = self.front(advice, &title, &references, &views);
        views[0].blocks.extend(front.overflow);
        let last = [self.provenance(), references.key(self), self.references()].concat();
        views.push(Part::view("references", "References for an auditor", last));
        let footer = text![
            "Kriterion wrote this paper from its records. Its economics are computed by rule, not by a model. ",
            self.run.case.realism().meaning(),
        ];
        Document { kicker: "Board paper", title, opening: front.first, second_page: front.second, views, footer }
    }

    /// The five views, then the sponsor's case and the actuals. One with nothing in it is left out.
    fn annexes(&self, advice: Advice) -> Vec<Part> {
        let (case, has_committee) = (self.run.latest_case(), self.has_committee());
        let evidence = self.open_points().into_iter().chain(self.analysis.evidence_map());
        let mut positions = self.people_views();
        positions.extend(has_committee.then(|| self.positions()));
        let numbers = if positions.is_empty() { "Numbers" } else { "Positions and numbers" };
        let minds = [self.since(), self.late_evidence(), if has_committee { self.minds() } else { Vec::new() }];
        let mut views = vec![
            Part::view("decision", "Decision", self.decision_view()),
            Part::view("evidence", "Evidence map", evidence.collect()),
            Part::view("numbers", numbers, [positions, self.numbers()].concat()),
            Part::view("minds", if has_committee { "What changed minds" } else { "What has changed" }, minds.concat()),
            Part::view("record", "Decision record", [self.history(), self.signatures(), self.outcome()].concat()),
            Part::view("sponsor", "The sponsor's case", sponsor::annex(case)),
            Part::view("actuals", "Actuals against the plan", self.actuals_annex()),
        ];
        for view in &mut views {
            view.blocks.retain_mut(|block| {
                let Block::Sealed(sealed) = block else { return true };
                sealed.fold.open = advice == Advice::Open;
                advice != Advice::Omitted
            });
        }
        views.retain(|view| !view.blocks.is_empty());
        views
    }

    fn decision_view(&self) -> Vec<Block> {
        let analysis = self.latest();
        // The other findings stand on the first page and in the evidence map.
        let left = |finding: &Finding| !analysis.must_be_true_covers(finding) && !Analysis::is_in_evidence_map(finding);
        let findings = format!("What a reviewer would point out{}", self.on_what_basis());
        let mut blocks = vec![self.request(), self.decision()];
        blocks.extend(self.has_committee().then(|| self.advice()));
        blocks.extend(self.corrections());
        blocks.extend(Block::listed(&findings, analysis.findings_of(left)));
        blocks
    }

    fn numbers(&self) -> Vec<Block> {
        let mut numbers = self.latest().numbers_in_full();
        if numbers.is_empty() {
            numbers.push(Block::part("Numbers", vec![not_recorded("The case has no economics.")]));
        }
        self.basis().into_iter().chain(numbers).collect()
    }
}

fn not_recorded(why: impl Into<Text>) -> Block {
    Block::paragraph(text!["This is ", Text::not_recorded(), ". ", why.into()])
}
