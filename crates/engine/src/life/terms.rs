//! A decision's terms: what the person entered, with the rest from the advice and the funding ladder.

use super::funding::{Funding, ROUNDING};
use super::{Decision, DecisionForm, Field, History, Refusal, typed};
use crate::store::Run;
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_core::records::{Recommendation, distinct};
use kriterion_core::vocabulary::{Action, DO_NOTHING, Disposition};

/// In a correction, `corrected` gives whatever the form leaves out.
pub(super) fn decision(
    run: &Run,
    owner: String,
    history: &History,
    form: &DecisionForm,
    corrected: Option<&Decision>,
) -> Result<Decision, Refusal> {
    let (currency, action) = (run.latest_case().currency(), form.action);
    let advice = run.deliberation.recommendation.as_ref();
    let typed_amount = typed_amount(form, currency)?;
    let kept = corrected.filter(|earlier| earlier.action == action);
    let option = match (&form.option, kept) {
        (None, Some(kept)) => kept.option.clone(),
        _ => option(run, advice, history, form)?,
    };
    let is_same_stage =
        |kept: &Decision| form.stage.as_ref().is_none_or(|id| kept.stage.iter().any(|own| typed::same_name(own, id)));
    let same_work = kept.filter(|kept| kept.option == option && is_same_stage(kept));
    let given = typed_amount.or(same_work.and_then(|kept| kept.amount));

    let funding = Funding::before(run, history, option.as_deref());
    let followed = advice.filter(|advice| advice.action == action && advice.option == option);
    let accepts = form.disposition == Some(Disposition::Accept);
    // The advised stage may have been funded through another run since. It is never passed over in silence.
    let is_funded = |id: &String| funding.ladder.iter().any(|rung| rung.id == *id && rung.funded);
    let advised = followed.and_then(|advice| advice.stage.as_ref()).filter(|id| accepts || is_funded(id));
    let stage = same_work.map_or(form.stage.as_ref().or(advised), |kept| kept.stage.as_ref());
    let rung = match stage {
        None if same_work.is_some() => None,
        _ if form.stage.is_none() && given == Some(0.0) && !action.is_funding() => None,
        Some(id) => Some(funding.named(id, action, given)?),
        None => funding.next(action),
    };
    let accepted = followed.filter(|advice| accepts && rung.map(|rung| &rung.id) == advice.stage.as_ref());
    let accepted = accepted.and_then(|advice| funding.advised(advice));
    if action == Action::Scale && given.is_none() && form.stage.is_none() {
        funding.check_scale(rung, accepted.or(rung.map(|rung| rung.amount)))?;
    }
    let amount = match given.or(accepted).or(rung.map(|rung| rung.amount)) {
        None if action == Action::Scale && funding.left_of_ask() < ROUNDING && funding.released > 0.0 => {
            let message = format!("nothing is left of the ask: {} has been released", currency.full(funding.released));
            return Err(Field::Amount.ask(message, "to release more, give the amount and the reason for it"));
        }
        None if action == Action::Scale => Some(funding.left_of_ask()),
        None => (!action.is_funding()).then_some(0.0),
        amount => amount,
    };
    let extra = match &form.gate {
        Some(gate) => Field::Gate.read(typed::texts("gate", gate))?,
        None => kept.map_or(Vec::new(), Decision::own_gate),
    };
    Ok(Decision {
        action,
        option,
        stage: rung.map(|rung| rung.id.clone()),
        amount,
        currency: currency.0.into(),
        gate: funding.gate(rung, extra),
        disposition: form.disposition,
        overrides: match &form.overrides {
            Some(overrides) => Field::Overrides.read(typed::texts("override", overrides))?,
            None => kept.map_or(Vec::new(), |kept| kept.overrides.clone()),
        },
        rationale: Field::Rationale.read(typed::text("rationale", &form.rationale))?,
        owner,
        released_before: (funding.released > 0.0).then_some(funding.released),
        adds_to_marked_stage: rung.is_some_and(|rung| rung.funded && !history.ever_funded(&rung.id)),
        exception: None,
        despite: None,
    })
}

/// `600` for a stage of £600,000 has most likely lost its `k`.
pub(super) fn far_below_its_stage(decision: &Decision, run: &Run) -> Option<String> {
    let ladder = run.latest_appraisal()?.ladder(decision.option.as_deref());
    let rung = ladder.iter().find(|rung| Some(&rung.id) == decision.stage.as_ref())?;
    let amount = decision.amount.filter(|amount| *amount > 0.0 && amount * quantity::OTHER_SCALE <= rung.amount)?;
    let [amount, cost] = [amount, rung.amount].map(|each| Currency(&decision.currency).full(each));
    Some(format!("{amount} is released for a stage that costs {cost}; if that is a slip, correct the decision"))
}

/// An amount beside an action that pays for nothing is most often left over from another choice.
fn typed_amount(form: &DecisionForm, currency: Currency<'_>) -> Result<Option<f64>, Refusal> {
    let Some(text) = &form.amount else { return Ok(None) };
    let amount = Field::Amount.read(quantity::amount(text, currency))?;
    let (action, money) = (form.action, currency.full(amount));
    match action {
        Action::Stop | Action::Reject if amount > 0.0 => Err(Field::Amount.invalid(
            format!("{action} releases no money, but the amount is {money}"),
            "leave the amount out, or choose an action that funds",
        )),
        Action::Defer | Action::Hold if amount > 0.0 && !form.confirm_amount => Err(Field::ConfirmAmount.ask(
            format!("{action} does not usually release money. Do you mean to release {money} now?"),
            "say that you do, or leave the amount out",
        )),
        _ => Ok(Some(amount)),
    }
}

fn option(
    run: &Run,
    advice: Option<&Recommendation>,
    history: &History,
    form: &DecisionForm,
) -> Result<Option<String>, Refusal> {
    let Some(given) = &form.option else {
        // Funding against the advice is never funding for doing nothing.
        let (follows, funds) = (advice.is_some_and(|advice| advice.action == form.action), form.action.is_funding());
        let advised =
            advice.and_then(|advice| advice.option.clone()).filter(|id| follows || (funds && id != DO_NOTHING));
        let several = run.latest_appraisal().filter(|appraisal| appraisal.options.len() > 1 && funds);
        let funded = history.releases.iter().rev().find_map(|release| release.decision.option.as_deref());
        let usual = several.map(|all| funded.and_then(|id| all.option(id)).unwrap_or(&all.preferred).id.clone());
        return Ok(advised.or(usual));
    };
    let known = options(run);
    let found = known.iter().find(|id| typed::same_name(id, given)).cloned().map(Some);
    found.ok_or_else(|| {
        Field::Option
            .invalid(format!("the case has no option `{given}`"), format!("its options are {}", known.join(", ")))
    })
}

/// Every option that a decision on this run may name.
pub fn options(run: &Run) -> Vec<String> {
    let costed = run.latest_appraisal().into_iter().flat_map(|all| &all.options).map(|each| each.id.clone());
    distinct(costed.chain(run.case.brief.alternatives.clone()).chain([DO_NOTHING.into()]))
}

pub(super) fn check_disposition(decision: &Decision, run: &Run) -> Result<(), Refusal> {
    let (advice, disposition) = match (&run.deliberation.recommendation, decision.disposition) {
        (Some(advice), Some(disposition)) => (advice, disposition),
        (Some(_), None) => {
            let message = "the run gave advice, so the decision must say how it stands to it";
            return Err(Field::Disposition.invalid(message, "choose accept, modify or reject"));
        }
        (None, None) if decision.overrides.is_empty() => return Ok(()),
        (None, disposition) => {
            let field = if disposition.is_some() { Field::Disposition } else { Field::Overrides };
            return Err(field.invalid("the run gave no advice to accept, modify or set aside", "leave this out"));
        }
    };
    // Advice to scale may not know of all that was released before, and is then followed as far as the ask allows.
    let is_the_rest = |before: f64| {
        let left = run.latest_case().brief.ask.amount - before;
        decision.amount.is_some_and(|amount| (amount - left).abs() < ROUNDING)
    };
    let is_rest = advice.action == Action::Scale
        && decision.amount < advice.amount
        && disposition == Disposition::Accept
        && decision.released_before.is_some_and(is_the_rest);
    match (disposition, departure(decision, advice, advice.amount.filter(|_| !is_rest))) {
        (Disposition::Accept, Some((advised, decided))) => Err(Field::Disposition.invalid(
            format!("the advice was {advised} and the decision is {decided}, so it does not accept the advice"),
            "choose modify or reject, or decide as advised",
        )),
        (Disposition::Reject, None) => Err(Field::Disposition.invalid(
            format!("{} is what was advised, so this does not reject the advice", decision.action),
            "this answer is about the advice, not the proposal: choose accept or modify",
        )),
        _ => Ok(()),
    }
}

/// The first term in which a decision leaves the advice. To fill in what the advice left open is no departure.
fn departure(decision: &Decision, advice: &Recommendation, advised_amount: Option<f64>) -> Option<(String, String)> {
    let terms = |action: Action, option: &Option<String>, stage: &Option<String>, amount: Option<f64>| {
        [
            Some(action.to_string()),
            option.as_ref().map(|id| format!("the option {id}")),
            stage.as_ref().map(|id| format!("the stage {id}")),
            amount.map(|amount| Currency(&advice.currency).full(amount)),
        ]
    };
    let advised = terms(advice.action, &advice.option, &advice.stage, advised_amount);
    let decided = terms(decision.action, &decision.option, &decision.stage, decision.amount);
    advised.into_iter().zip(decided).filter_map(|(a, b)| a.zip(b)).find(|(advised, decided)| advised != decided)
}
