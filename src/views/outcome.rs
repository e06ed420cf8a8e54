//! How a run ended, and what one would cost.

use kriterion_core::money::{count, number};
use kriterion_engine::driver::{Budget, Estimate};
use kriterion_engine::life::{self, Account, Life};
use kriterion_engine::qualification;
use kriterion_engine::store::Run;
use kriterion_service::advice::how_to_unseal;
use kriterion_web::Report;
use kriterion_web::document::Block;
use serde_json::{Value, json};
use std::path::Path;

/// The paper's own summary, and what to do next.
pub fn outcome(run: &Run, life: &Life, account: &Account, report: &Path) -> Vec<Block> {
    let (manifest, id) = (&run.manifest, run.folder.id());
    let usage = &manifest.usage;
    let uncounted = match usage.calls_without_counts {
        0 => String::new(),
        calls => format!(" ({} gave no counts)", count(calls as f64, "call")),
    };
    let used = format!(
        "{}{}, {} tokens in and {} out{uncounted}, cost {}.",
        count(usage.calls as f64, "call"),
        if manifest.replayed { ", replayed" } else { "" },
        number(usage.input_tokens as f64),
        number(usage.output_tokens as f64),
        dollars(usage.cost_usd),
    );
    let used = (!manifest.has_no_model()).then_some(used);
    let undecided = format!("The run {id} is undecided until a person records a decision with `kriterion decide`.");
    let next = match &run.deliberation.recommendation {
        _ if life::is_sealed(manifest, life) => format!("To unseal the advice, {}.", how_to_unseal(&run.folder)),
        None => undecided,
        Some(advice) => {
            let amount = advice.amount.filter(|amount| *amount > 0.0);
            let amount = amount.map_or(String::new(), |amount| format!(", {}", run.case.currency().short(amount)));
            format!("The advice is {}{amount}. {undecided}", advice.action)
        }
    };
    let last = used.into_iter().chain([next, format!("Report: {}", report.display())]).map(Block::paragraph);
    Report::new(run, life).with_account(account).summary().into_iter().chain(last).collect()
}

pub fn outcome_json(run: &Run, life: &Life, report: &Path) -> Value {
    let is_sealed = life::is_sealed(&run.manifest, life);
    json!({
        "run_id": run.folder.id(),
        "path": run.folder.path().display().to_string(),
        "report": report.display().to_string(),
        "status": run.manifest.status,
        "case_realism": run.manifest.case_realism,
        "recipe": run.manifest.recipe,
        "no_model": run.manifest.has_no_model(),
        "sealed": is_sealed,
        "audit": run.deliberation.audit.as_ref().filter(|_| !is_sealed),
        "recommendation": run.deliberation.recommendation.as_ref().filter(|_| !is_sealed),
        "qualification": (run.manifest.models.iter())
            .map(|model| (model.spec.clone(), qualification::state(model.qualification.as_ref())))
            .collect::<Value>(),
        "abstentions": (!is_sealed).then_some(&run.manifest.abstentions),
        "usage": run.manifest.usage,
    })
}

pub fn estimate(estimate: &Estimate, budget: &Budget) -> Vec<Block> {
    let mut text = format!(
        "Dry run: nothing was sent or written. With no retry and no cache hit, expect {}, about {} tokens in and {} out, \
         and a longest prompt of about {} tokens. Estimated cost: {}.",
        count(estimate.calls as f64, "call"),
        number(estimate.input_tokens as f64),
        number(estimate.output_tokens as f64),
        number(estimate.longest_prompt_tokens as f64),
        dollars(estimate.cost_usd),
    );
    if estimate.cost_usd.is_none() {
        text += " A price goes in kriterion.toml.";
    }
    let tokens = estimate.input_tokens + estimate.output_tokens;
    if budget.usd.zip(estimate.cost_usd).is_some_and(|(most, cost)| cost > most)
        || budget.tokens.is_some_and(|most| tokens > most)
    {
        text += " That is over the budget.";
    }
    vec![Block::paragraph(text)]
}

fn dollars(cost: Option<f64>) -> String {
    match cost {
        None => "unknown".into(),
        Some(cost) if cost > 0.0 && cost < 0.1 => format!("${cost:.4}"),
        Some(cost) => format!("${cost:.2}"),
    }
}
