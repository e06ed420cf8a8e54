//! Reads a seat's reply. Nothing that the seat wrote is dropped, padded or reordered. A proposal that fails its check
//! costs the seat nothing else, but an invented id or figure in its prose refuses the reply.

use super::schema::{CERTAINTIES, TIMINGS};
use crate::protocol::directives::contradicts;
use crate::protocol::reading::{Read, id, is_blank, items, optional_id, prose, string, word};
use crate::protocol::{Context, one_line};
use kriterion_core::chair::check_amount;
use kriterion_core::corrections::{Audit, Ballot, Constraint, Correction, Objection, Proposals, Quote, plain_formula};
use kriterion_core::drift::Account;
use kriterion_core::figures::Figures;
use kriterion_core::quantity;
use kriterion_core::records::{
    AuditPosition, Challenge, Effect, EvidenceRequest, Position, Proviso, Reason, Rejection, RequestStatus, Stance,
    distinct,
};
use kriterion_core::vocabulary::Action;
use serde_json::Value;
use strum::VariantArray;

pub struct Assessment {
    pub position: Position,
    pub proposals: Proposals,
    pub case_against: Option<Reason>,
}

pub struct CrossExamination {
    /// Each with the id of the proposal that it is against.
    pub objections: Vec<(String, Objection)>,
    pub case_for: Option<Reason>,
    pub proposals: Proposals,
}

/// What came before a seat's revision.
pub struct Earlier<'a> {
    pub position: &'a Position,
    pub proposals: &'a [&'a Proposals],
    pub points: &'a [Challenge],
}

/// Reads one reply, and gathers its prose so that every wrong figure is reported at once.
pub struct Reader<'a> {
    context: &'a Context,
    member: &'a str,
    /// The proposals that the seat was shown.
    audit: &'a Audit,
    texts: Vec<Text>,
    /// Every item that the reply cites.
    cited: Vec<String>,
}

struct Text {
    text: String,
    /// `None` for a text that has no field for citations, and so may use any item's figures.
    refs: Option<Vec<String>>,
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Context, member: &'a str, audit: &'a Audit) -> Self {
        Self { context, member, audit, texts: Vec::new(), cited: Vec::new() }
    }

    pub fn assessment(mut self, reply: &Value) -> Read<Assessment> {
        let proposals = self.proposals(reply)?;
        let case_against = self.optional_point(&reply["case_against"])?;
        let stands = |each: &Constraint| Quote::find(&self.context.case, &each.quote.item, &each.quote.text).is_ok();
        let is_blocked = proposals.blockers.iter().any(stands);
        let position = self.position(reply, proposed(&[&proposals]), is_blocked)?;
        self.check_figures(&proposals, &[])?;
        Ok(Assessment { position, proposals, case_against })
    }

    pub fn cross_examination(mut self, reply: &Value, points: &[Challenge]) -> Read<CrossExamination> {
        // An objection to a point has no place in the record but the tape, and is no fault.
        let known = [self.audit.ids(), points.iter().map(|point| point.id.clone()).collect()].concat();
        let mut objections = Vec::new();
        for each in items(reply, "objections")? {
            if let Some(id) = optional_id(&each["id"], &known)? {
                let Reason { text, evidence_refs } = self.point(each)?;
                objections.push((id, Objection { member: self.member.into(), text, evidence_refs }));
            }
        }
        let (case_for, proposals) = (self.optional_point(&reply["case_for"])?, self.proposals(reply)?);
        self.check_figures(&proposals, &[])?;
        Ok(CrossExamination { objections, case_for, proposals })
    }

    pub fn revision(mut self, reply: &Value, earlier: &Earlier<'_>, new_items: &[String]) -> Read<(Position, Account)> {
        let ids = self.audit.ids();
        let upheld = optional_ids(reply, "upheld", &ids)?;
        let mut rejected = Vec::new();
        for each in items(reply, "rejected")? {
            // `upheld` is the ruling, and a reason to reject is only its explanation.
            if let Some(id) = optional_id(&each["id"], &ids)?.filter(|id| !upheld.contains(id)) {
                rejected.push(Rejection { id, reason: self.text(each, "reason", None)? });
            }
        }
        let stances = items(reply, "stances")?.iter().map(|each| self.stance(each)).collect::<Read<Vec<_>>>()?;
        let stances = stances.into_iter().filter(|stance| new_items.contains(&stance.item)).collect();
        let points = earlier.points.iter().map(|point| point.id.clone());
        let triggers: Vec<String> = ids.into_iter().chain(points).chain(self.context.item_ids()).collect();
        let trigger_refs = self.known_refs(reply, "trigger_refs", &triggers)?;
        let stated_reason = self.text(reply, "stated_reason", None)?;

        let is_blocked = self.audit.blockers.iter().any(|blocker| upheld.contains(&blocker.id));
        let extra = AuditPosition { upheld: Some(upheld.clone()), rejected, ..proposed(earlier.proposals) };
        let position = self.position(reply, extra, is_blocked)?;
        self.cited.extend(earlier.position.refs().into_iter().chain(trigger_refs.clone()));
        self.check_figures(&Proposals::default(), &upheld)?;
        Ok((position, Account { trigger_refs, stated_reason, stances }))
    }

    fn position(&mut self, reply: &Value, mut extra: AuditPosition, is_blocked: bool) -> Read<Position> {
        let context = self.context;
        let key_reasons = items(reply, "key_reasons")?.iter().map(|each| self.point(each)).collect::<Read<Vec<_>>>()?;
        if key_reasons.is_empty() {
            return Err("\"key_reasons\" is empty".into());
        }
        let action: Action = word(reply, "recommendation")?;
        extra.conclusion =
            (!is_blank(&reply["conclusion"])).then(|| self.text(reply, "conclusion", None)).transpose()?;
        if extra.conclusion.as_ref().is_some_and(|conclusion| contradicts(conclusion, action)) {
            return Err(format!("the recommendation {action} contradicts its own conclusion"));
        }
        if is_blocked && action == Action::Scale {
            return Err("it holds a blocker, which says that money must wait, and yet recommends SCALE".into());
        }
        extra.conditions = self.provisos(reply, "conditions")?;
        extra.stop_conditions = self.provisos(reply, "stop_conditions")?;
        extra.watch = self.provisos(reply, "watch")?;

        let mut blocking_unknowns = Vec::new();
        for unknown in items(reply, "blocking_unknowns")?.iter().filter(|unknown| !is_blank(unknown)) {
            let text = unknown.as_str().ok_or("\"blocking_unknowns\" must be a list of sentences")?;
            blocking_unknowns.push(self.keep(prose(text, "blocking_unknowns")?, None));
        }
        let assumptions: Vec<String> = context.case.assumptions.iter().map(|each| each.id.clone()).collect();
        let mut evidence_requests = Vec::new();
        for each in items(reply, "evidence_requests")? {
            evidence_requests.push(EvidenceRequest {
                find_out: self.text(each, "find_out", None)?,
                assumption: id(&each["assumption"], &assumptions).ok(),
                would_change_if: self.text(each, "would_change_if", None)?,
                status: RequestStatus::Open,
            });
        }
        let options = context.option_ids();
        let option = if options.is_empty() { None } else { optional_id(&reply["option"], &options)? };
        match self.amount(&reply["amount"], action, option.as_deref()) {
            Ok(amount) => extra.amount = amount,
            Err(why) => extra.amount_refused = Some(why),
        }
        Ok(Position {
            member: self.member.into(),
            key_reasons,
            blocking_unknowns,
            distrusted_assumption: optional_id(&reply["distrusted_assumption"], &assumptions)?,
            evidence_requests,
            option,
            confidence_band: word(reply, "confidence_band")?,
            recommendation: action,
            edits: Vec::new(),
            audit: Some(extra),
        })
    }

    fn amount(&self, named: &Value, action: Action, option: Option<&str>) -> Read<Option<f64>> {
        let amount = match named {
            _ if is_blank(named) => 0.0,
            Value::String(text) => {
                quantity::amount(text, self.context.case.currency()).map_err(|why| why.to_string())?
            }
            _ => named.as_f64().ok_or("the amount is not a number")?,
        };
        if amount == 0.0 {
            return Ok(None);
        }
        let ladder = self.context.appraisal.as_ref().map_or(&[][..], |appraisal| appraisal.ladder(option));
        check_amount(&self.context.case, ladder, action, amount, &self.cited).map_err(|why| why.to_string())
    }

    fn proposals(&mut self, reply: &Value) -> Read<Proposals> {
        let corrections = items(reply, "corrections")?.iter().map(|each| self.correction(each)).collect();
        let mut constraints = |field| Read::Ok(items(reply, field)?.iter().map(|each| self.constraint(each)).collect());
        let (blockers, duties) = (constraints("blockers")?, constraints("duties")?);
        Ok(Proposals { member: self.member.into(), corrections, blockers, duties })
    }

    /// Takes a correction as it comes. Its check is the audit's, and only one that passes has its words checked here.
    fn correction(&mut self, each: &Value) -> Correction {
        let case = &self.context.case;
        let text = |field: &str| match &each[field] {
            Value::Number(number) => number.to_string(),
            other => one_line(other.as_str().unwrap_or_default()),
        };
        let refs = items(each, "evidence_refs").unwrap_or_default().iter().map(|each| self.item_or_as_written(each));
        let evidence_refs = distinct(refs.filter(|id| !self.is_another_id(id)));
        let (from, to) = (text("from").parse().ok(), text("to").parse().ok());
        let [unchanged, once, _] = TIMINGS;
        let target = text("target");
        let is_line = case.economics.iter().flat_map(|economics| &economics.lines).any(|line| line.id == target);
        let assumption = case.assumptions.iter().find(|each| !is_line && each.answers_to(&target));
        let periods = match text("timing").to_lowercase() {
            timing if timing == unchanged || assumption.is_some() => None,
            timing if timing == once => from.map(|at| [at, at]),
            _ => from.zip(to).map(<[usize; 2]>::from),
        };
        let depends = text("certainty").eq_ignore_ascii_case(CERTAINTIES[1]);
        let event = if is_blank(&each["event"]) { "an event that was not named".into() } else { text("event") };
        let correction = Correction {
            formula: plain_formula(case, &text("formula")),
            quotes: Quote::from_each(case, &evidence_refs, &text("quote")),
            reason: text("reason"),
            option: id(&each["option"], &self.context.option_ids()).ok().filter(|_| assumption.is_none() && !is_line),
            event: depends.then_some(event),
            target: assumption.map_or(target, |assumption| assumption.id.clone()),
            evidence_refs,
            periods,
        };
        if correction.price(case).is_ok() {
            for text in [&correction.reason].into_iter().chain(&correction.event) {
                self.keep(text.clone(), Some(correction.evidence_refs.clone()));
            }
        }
        correction
    }

    fn constraint(&mut self, each: &Value) -> Constraint {
        let text = |field: &str| one_line(each[field].as_str().unwrap_or_default());
        let quote = Quote { item: self.item_or_as_written(&each["item"]), text: text("quote") };
        if Quote::find(&self.context.case, &quote.item, &quote.text).is_ok() {
            self.cited.push(quote.item.clone());
            self.keep(text("text"), None);
        }
        Constraint { text: text("text"), quote }
    }

    fn stance(&mut self, each: &Value) -> Read<Stance> {
        let item = id(&each["item"], &self.context.item_ids())?;
        let effect = each["effect"].as_str().unwrap_or_default().trim();
        let effect = Effect::VARIANTS.iter().find(|known| known.to_string().eq_ignore_ascii_case(effect));
        let effect = *effect.ok_or("\"effect\" is not one of the words offered")?;
        Ok(Stance { text: self.text(each, "text", Some(vec![item.clone()]))?, item, effect })
    }

    fn provisos(&mut self, reply: &Value, field: &str) -> Read<Vec<Proviso>> {
        let assumptions = self.context.case.assumptions.iter().map(|each| each.id.clone());
        let subjects: Vec<String> = self.context.item_ids().into_iter().chain(assumptions).collect();
        let proviso = |each: &Value| {
            let text = prose(each.as_str().map_or_else(|| string(each, "text"), Ok)?, field)?;
            Ok(Proviso { about: id(&each["about"], &subjects).ok(), text: self.keep(text, None) })
        };
        items(reply, field)?.iter().filter(|each| !is_blank(each) && each["text"] != "").map(proviso).collect()
    }

    fn optional_point(&mut self, point: &Value) -> Read<Option<Reason>> {
        (!is_blank(&point["text"])).then(|| self.point(point)).transpose()
    }

    /// A text with its citations, which include any item that it names.
    fn point(&mut self, point: &Value) -> Read<Reason> {
        let refs = self.known_refs(point, "evidence_refs", &self.context.item_ids())?;
        let text = prose(string(point, "text")?, "text")?;
        let evidence_refs = distinct(refs.into_iter().chain(self.context.figures.cited_in(&text)));
        Ok(Reason { text: self.keep(text, Some(evidence_refs.clone())), evidence_refs })
    }

    /// Ids from `known`. A real id of another kind is passed over, and an invented one is refused.
    fn known_refs(&self, reply: &Value, field: &str, known: &[String]) -> Read<Vec<String>> {
        let is_misplaced =
            |each: &Value| id(each, known).is_err() && each.as_str().is_some_and(|id| self.is_another_id(id));
        let listed = items(reply, field)?.iter().filter(|each| !is_blank(each) && !is_misplaced(each));
        listed.map(|each| id(each, known)).collect::<Read<Vec<_>>>().map(distinct)
    }

    fn is_another_id(&self, id: &str) -> bool {
        let case = &self.context.case;
        let mut lines = case.economics.iter().flat_map(|economics| &economics.lines);
        let is_in_economics = lines.any(|line| line.id == id) || case.stages().iter().any(|stage| stage.id == id);
        let is_proposal = id.starts_with("ch:") || self.audit.ids().iter().any(|known| known == id);
        case.item(id).is_none() && (case.assumption(id).is_some() || is_in_economics || is_proposal)
    }

    fn item_or_as_written(&self, value: &Value) -> String {
        id(value, &self.context.item_ids()).unwrap_or_else(|_| one_line(value.as_str().unwrap_or_default()))
    }

    fn text(&mut self, reply: &Value, field: &str, refs: Option<Vec<String>>) -> Read<String> {
        Ok(self.keep(prose(string(reply, field)?, field)?, refs))
    }

    fn keep(&mut self, text: String, refs: Option<Vec<String>>) -> String {
        self.cited.extend(refs.iter().flatten().cloned());
        self.texts.push(Text { text: text.clone(), refs });
        text
    }

    /// A text may also use the figures that the engine gives for the seat's own proposals, and for what it upholds.
    fn check_figures(&self, proposals: &Proposals, upheld: &[String]) -> Read<()> {
        let context = self.context;
        let (nearby, all) = ([self.cited.clone(), self.audit.refs()].concat(), context.item_ids());
        let faults = |figures: &Figures| -> Vec<String> {
            let of = |Text { text, refs }: &Text| match refs {
                Some(refs) => figures.faults(text, refs, &nearby),
                None => figures.faults(text, &[], &all),
            };
            distinct(self.texts.iter().flat_map(of))
        };
        let mut figures = context.figures.clone();
        self.audit.allow_prices(&mut figures);
        // Appraising each corrected case is slow, and most replies need none of it.
        if faults(&figures).is_empty() {
            return Ok(());
        }
        let mut own =
            Audit { seats: 1, npv_submitted: Audit::open(&context.case, 1).npv_submitted, ..self.audit.clone() };
        own.propose(&context.case, &[proposals]);
        let ballot =
            Ballot { member: self.member, upheld: Some(upheld).filter(|upheld| !upheld.is_empty()), rejected: &[] };
        own.settle(&context.case, &[ballot]);
        let figures = own.figures(&context.case, context.appraisal.as_ref()).recalling(&figures);
        match faults(&figures) {
            faults if faults.is_empty() => Ok(()),
            faults => Err(faults.join("; ")),
        }
    }
}

fn proposed(rounds: &[&Proposals]) -> AuditPosition {
    AuditPosition {
        corrections: rounds.iter().flat_map(|round| round.corrections.clone()).collect(),
        blockers: rounds.iter().flat_map(|round| round.blockers.clone()).collect(),
        duties: rounds.iter().flat_map(|round| round.duties.clone()).collect(),
        ..AuditPosition::default()
    }
}

fn optional_ids(reply: &Value, field: &str, known: &[String]) -> Read<Vec<String>> {
    let ids = items(reply, field)?.iter().map(|each| optional_id(each, known)).collect::<Read<Vec<_>>>()?;
    Ok(distinct(ids.into_iter().flatten()))
}
