//! What the first page of a run's paper says against the case as it was submitted.

use crate::expectations::FlawKind;
use kriterion_core::corrections::{Constraint, Reviewed, Status};
use kriterion_engine::store::Run;

pub(super) struct PageOne {
    pub submitted_npv: Option<f64>,
    /// With the upheld corrections applied.
    pub headline_npv: Option<f64>,
    /// Empty under `guided`, which has no way to raise one.
    pub points: Vec<Point>,
}

/// A correction, a blocker or a duty that some seat still holds.
pub(super) struct Point {
    pub kind: FlawKind,
    /// The evidence that it cites.
    pub items: Vec<String>,
    /// By a majority of all seats, and not set aside for a rival.
    pub upheld: bool,
    /// With this correction alone.
    pub npv: Option<f64>,
    /// For an upheld correction that depends on an event: the NPV on the evidence if that happens.
    pub scenario_npv: Option<f64>,
}

impl PageOne {
    pub fn of(run: &Run) -> Self {
        let mut points = Vec::new();
        if let Some(audit) = &run.deliberation.audit {
            points.extend(audit.corrections.iter().filter(|each| each.status != Status::Rejected).map(|each| Point {
                kind: FlawKind::Correction,
                items: each.proposal.correction.evidence_refs.clone(),
                upheld: each.status == Status::Upheld,
                npv: Some(each.proposal.npv),
                scenario_npv: audit.scenarios.iter().find(|scenario| scenario.correction == each.id).map(|it| it.npv),
            }));
            points.extend(constraints(FlawKind::Blocker, &audit.blockers));
            points.extend(constraints(FlawKind::Duty, &audit.duties));
        }
        Self {
            submitted_npv: run.latest_appraisal().map(|appraisal| appraisal.preferred.npv.mid),
            headline_npv: run.appraisal_on_evidence().map(|appraisal| appraisal.preferred.npv.mid),
            points,
        }
    }
}

fn constraints(kind: FlawKind, all: &[Reviewed<Constraint>]) -> impl Iterator<Item = Point> {
    all.iter().filter(|each| each.status != Status::Rejected).map(move |each| Point {
        kind,
        items: vec![each.proposal.quote.item.clone()],
        upheld: each.status == Status::Upheld,
        npv: None,
        scenario_npv: None,
    })
}
