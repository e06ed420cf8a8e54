//! One case as a round sees it: what each option costs and is worth, and what it has had already.

use crate::{Result, advice};
use kriterion_core::appraisal::{Appraisal, OptionAppraisal, Rung};
use kriterion_core::case::{Case, Stage as StageOfCase};
use kriterion_core::corrections::Status;
use kriterion_core::vocabulary::{Action, spoken};
use kriterion_engine::life::panel::Objections;
use kriterion_engine::life::{Account, NpvBasis, State, cost_of_option};
use kriterion_engine::store::{Run, Status as RunStatus};
use kriterion_round::{Basis, Candidate, Closed, CostBasis, Offer, Outcome, Pennies, Stage, Values};

pub(super) struct Submitted<'a> {
    pub case: &'a Case,
    pub appraisal: Option<&'a Appraisal>,
    /// One for each of the candidate's offers. Empty when the case has no economics.
    pub options: Vec<&'a OptionAppraisal>,
    pub candidate: Candidate,
    /// True when a committee has checked these very figures against the evidence, and what it found may be shown.
    pub is_audited: bool,
    /// What its files mark as funded and what its latest run did, where they differ.
    pub uncounted: Option<[Pennies; 2]>,
}

impl<'a> Submitted<'a> {
    pub fn read(
        case: &'a Case,
        appraisal: Option<&'a Appraisal>,
        account: Option<&Account>,
        basis: Basis,
    ) -> Result<Self> {
        let brief = &case.brief;
        let candidate = Candidate {
            id: brief.id.clone(),
            title: brief.title.clone(),
            requires: brief.requires.clone(),
            excludes: brief.excludes.clone(),
            mandatory: brief.mandatory,
            released: account.map_or(Pennies::ZERO, |account| account.released_in(case.currency().0)),
            closed: account.filter(|account| account.state == State::Stopped).map(|_| Closed::Stopped),
            ..Candidate::default()
        };
        let mut submitted =
            Self { case, appraisal, options: Vec::new(), candidate, is_audited: false, uncounted: None };
        let judged = submitted.read_run(account)?;
        match appraisal {
            Some(appraisal) => submitted.offer_options(appraisal, judged.as_ref(), account, basis),
            None => submitted.candidate.offers.push(Offer { cost: brief.ask.amount.into(), ..Offer::default() }),
        }
        Ok(submitted)
    }

    /// Notes the latest run's blockers, and returns its appraisal on the evidence if that still speaks for the case.
    fn read_run(&mut self, account: Option<&Account>) -> Result<Option<Appraisal>> {
        let Candidate { notes, blockers, .. } = &mut self.candidate;
        blockers
            .extend(account.into_iter().flat_map(|it| Objections::of(&it.history).blockers).map(|it| it.sentence()));
        let complete = account.filter(|account| account.run_status == RunStatus::Complete);
        let Some(folder) = complete.and_then(|account| account.folder(&account.run)) else {
            notes.push("No run has tested its figures.".into());
            return Ok(None);
        };
        let (run, is_sealed) = (Run::load(folder)?, advice::is_sealed(folder)?);
        let is_current = has_same_figures(&run.case, self.case);
        let upheld = run.deliberation.audit.iter().filter(|_| !is_sealed).flat_map(|audit| &audit.blockers);
        blockers.extend(upheld.filter(|blocker| blocker.status == Status::Upheld).map(|it| it.proposal.text.clone()));
        // Whether there are corrections is part of the advice, so a sealed run is worded the same either way.
        let (note, judged) = match () {
            () if !is_current => ("It has changed since its latest run, whose corrections are not applied.", None),
            () if is_sealed => {
                ("Its advice is sealed, so no correction or blocker from it is shown.", run.latest_appraisal())
            }
            () if run.deliberation.corrected.is_some() => {
                ("The corrections upheld in its latest run are applied.", run.appraisal_on_evidence())
            }
            () if run.deliberation.audit.is_none() => ("No committee has audited its figures.", run.latest_appraisal()),
            () => ("Its latest run upheld no correction.", run.latest_appraisal()),
        };
        notes.push(note.into());
        self.is_audited = is_current && !is_sealed && run.deliberation.audit.is_some();
        notes.extend((is_current && run.revised_appraisal.is_some()).then(|| "Its late evidence is applied.".into()));
        Ok(judged.cloned())
    }

    fn offer_options(
        &mut self,
        appraisal: &'a Appraisal,
        judged: Option<&Appraisal>,
        account: Option<&Account>,
        basis: Basis,
    ) {
        let releases = || account.into_iter().flat_map(|account| &account.history.releases).map(|it| &it.decision);
        let is_paid = |rung: &Rung| releases().any(|decision| decision.stage.as_ref() == Some(&rung.id));
        let funded = releases().rev().find_map(|decision| appraisal.option(decision.option.as_deref()?));
        let first = funded.unwrap_or(&appraisal.preferred);
        let outside = first
            .ladder
            .iter()
            .filter(|rung| rung.funded && account.is_none_or(|account| !account.history.ever_funded(&rung.id)));
        let marked: Pennies = outside.map(|rung| Pennies::from(rung.amount)).sum();
        // Once a case has a run, its account says what is released, here as on every other page.
        match account.map(|account| Pennies::from(account.marked_as_funded)) {
            None => self.candidate.released = marked,
            Some(on_record) if on_record != marked => self.uncounted = Some([marked, on_record]),
            Some(_) => {}
        }

        let (has_several, is_started) = (appraisal.options.len() > 1, self.candidate.released > Pennies::ZERO);
        if has_several && is_started {
            self.note(format!("Money is released for {}, so its other options are not offered.", spoken(&first.id)));
        }
        let others = appraisal.options.iter().filter(|option| option.id != first.id && !is_started);
        let reforecast =
            account.filter(|it| judged.is_some() && it.npv_basis == Some(NpvBasis::Reforecast)).and_then(|it| it.npv);
        for option in [first].into_iter().chain(others) {
            let Some((cost, cost_basis)) = self.cost(appraisal, option) else {
                self.note(format!("Nothing says what {} would cost, so it is not offered.", spoken(&option.id)));
                continue;
            };
            let tested = judged.and_then(|judged| judged.option(&option.id)).unwrap_or(option);
            let on_the_evidence = reforecast.filter(|_| option.id == first.id).unwrap_or(tested.npv.mid);
            let npv = Values {
                as_submitted: option.npv.mid.into(),
                on_the_evidence: on_the_evidence.into(),
                at_worst: tested.npv.low.min(on_the_evidence).into(),
            };
            let id = has_several.then(|| option.id.clone());
            self.candidate.offers.push(Offer { option: id, cost, cost_basis, npv: Some(npv), draws: Vec::new() });
            self.options.push(option);
        }
        if reforecast.is_some() {
            self.note("On the evidence, it is reforecast on the actuals of its reviews.".into());
        }
        if self.options.iter().any(|option| !option.npv.exact) {
            self.note("Its worst NPV is the worst that a search found.".into());
        }
        let ask = self.case.brief.ask.amount;
        if let Some(peak) = appraisal.preferred.peak_funding.filter(|peak| *peak > ask + 0.5) {
            let [peak, ask] = [peak, ask].map(|amount| self.case.currency().short(amount));
            self.note(format!("Its proposal's peak funding is {peak}, which is more than its ask of {ask}."));
        }
        self.candidate.stages =
            self.stages(judged.filter(|_| basis != Basis::AsSubmitted).unwrap_or(appraisal), is_paid);
    }

    /// The ask is for the proposal. Any other option costs the most that the case gives ground for.
    fn cost(&self, appraisal: &Appraisal, option: &OptionAppraisal) -> Option<(Pennies, CostBasis)> {
        let ask = Some((self.case.brief.ask.amount.into(), CostBasis::Ask));
        if option.id == appraisal.preferred.id {
            return ask;
        }
        // Work that is under way must stay in the round, at the only figure that there is for it.
        cost_of_option(self.case, appraisal, option).or(ask.filter(|_| self.candidate.released > Pennies::ZERO))
    }

    /// The stages still ahead that would settle an assumption, each with what the NPVs would be at its two ends.
    fn stages(&self, appraisal: &Appraisal, is_paid: impl Fn(&Rung) -> bool) -> Vec<Stage> {
        let options: Vec<&OptionAppraisal> =
            self.options.iter().map(|it| appraisal.option(&it.id).unwrap_or(it)).collect();
        let outcome = |id: &str, is_top: bool| {
            let shift = |option: &&OptionAppraisal| {
                let bar = option.tornado.iter().find(|bar| bar.assumption == id);
                Pennies::from(
                    bar.map_or(0.0, |bar| if is_top { bar.npv_at_max } else { bar.npv_at_min } - option.npv.mid),
                )
            };
            let finding = format!(
                "{} at the {} of its range",
                self.case.assumption(id)?.title(),
                if is_top { "top" } else { "bottom" }
            );
            Some(Outcome { finding, shifts: options.iter().map(shift).collect() })
        };
        let mut stages = Vec::<Stage>::new();
        for ladder in options.iter().map(|option| &option.ladder) {
            let ahead =
                &ladder[ladder.iter().rposition(|rung| rung.funded || is_paid(rung)).map_or(0, |last| last + 1)..];
            let mut amount = Pennies::ZERO;
            for rung in ahead.iter().take_while(|rung| rung.action != Action::Scale) {
                amount += rung.amount.into();
                let outcomes =
                    rung.resolves.iter().flat_map(|id| [false, true].map(|is_top| outcome(id, is_top))).flatten();
                if stages.iter().all(|stage| stage.id != rung.id) {
                    stages.push(Stage {
                        id: rung.id.clone(),
                        title: rung.title(),
                        amount,
                        outcomes: outcomes.collect(),
                    });
                }
            }
        }
        stages
    }

    fn note(&mut self, note: String) {
        self.candidate.notes.push(note);
    }
}

/// True when nothing that a correction rests on or changes has moved. A new title or rule changes no figure.
fn has_same_figures(frozen: &Case, now: &Case) -> bool {
    let figures = |case: &Case| {
        let mut case = case.after_late_evidence();
        // A revisit marks in its frozen case what people had funded.
        for stage in case.economics.iter_mut().flat_map(|economics| &mut economics.stages) {
            *stage = StageOfCase { funded: false, released: None, ..stage.clone() };
        }
        (case.brief.ask.amount, case.brief.alternatives, case.evidence, case.assumptions, case.economics)
    };
    figures(frozen) == figures(now)
}
