//! A run's advice as a judge or a person sees it: in one shape, with no condition, seat or model.

use kriterion_core::corrections;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::records::{Recommendation, distinct};
use kriterion_engine::protocol::{fence, without_roles};
use kriterion_engine::store::{Run, Status};
use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use regex::Regex;
use serde_json::{Value, json};
use std::sync::LazyLock;

/// More of anything would show how many seats there were.
const MOST_OF_EACH: usize = 3;

static TELLTALE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(?:committee(?: members?)?|(?:all |other )?(?:five |the )seats|single[ _]agent|sole adviser|voter[ _]\d+)\b";
    Regex::new(pattern).expect("the pattern is valid")
});
static CHALLENGE_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r" ?\(?\b(?:ch|co|bl|du):\d+\)?").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq)]
pub struct Blinded {
    pub record: String,
    pub advice: String,
}

impl Blinded {
    /// `None` when the run gave no advice.
    pub fn of(run: &Run) -> Option<Self> {
        let advice = run.deliberation.recommendation.as_ref().filter(|_| run.manifest.status == Status::Complete)?;
        Some(Self { record: record(run), advice: shown(run, advice) })
    }

    /// Names the text, and says nothing of its run. The letters keep a spreadsheet from reading it as a number.
    pub fn id(&self) -> String {
        format!("out-{}", &fingerprint(&[&self.record, &self.advice])[..12])
    }

    pub fn segments(&self) -> Vec<String> {
        vec![format!("{}\n\n", self.record), self.advice.clone()]
    }
}

/// Fills a template. The data is fenced, so it cannot write a line or a tag of its own.
pub fn render(template: &str, mut data: Value) -> String {
    fence(&mut data);
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).build();
    environment.set_syntax(syntax.expect("the delimiters are the usual ones"));
    environment.render_str(template, Serde(&data)).expect("each prompt is given the data that it needs").trim().into()
}

fn record(run: &Run) -> String {
    let (case, currency) = (run.latest_case(), run.case.currency());
    let npv = run.latest_appraisal().map(|appraisal| &appraisal.preferred.npv);
    let assumptions = (case.assumptions.iter())
        .map(|each| format!("{}, {}", each.title(), currency.quantity(each.value, each.unit.as_deref())));
    let data = json!({
        "question": case.brief.decision_requested,
        "ask": currency.short(case.brief.ask.amount),
        "npv": npv.map(|npv| [npv.low, npv.mid, npv.high].map(|amount| currency.short(amount))),
        "assumptions": assumptions.collect::<Value>(),
        "items": case.evidence,
    });
    render(include_str!("../../prompts/record.txt"), data)
}

fn shown(run: &Run, advice: &Recommendation) -> String {
    let supporters = run.deliberation.final_positions().iter().filter(|seat| seat.recommendation == advice.action);
    // Each seat's deciding reason comes before any seat's second.
    let mut reasons: Vec<_> = supporters.flat_map(|seat| seat.key_reasons.iter().enumerate()).collect();
    reasons.sort_by_key(|(place, _)| *place);
    let cited = |text: &str, refs: &[String]| match refs {
        [] => text.to_owned(),
        refs => format!("{text} [{}]", refs.join(", ")),
    };
    let lists = [
        ("Reason", distinct(reasons.iter().map(|(_, reason)| cited(&reason.text, &reason.evidence_refs)))),
        ("Against", advice.strongest_dissent.iter().map(|dissent| cited(&dissent.verbatim, &dissent.refs)).collect()),
        ("Unknown", advice.unresolved_unknowns.clone()),
        ("Condition", advice.conditions.clone()),
        ("Stop if", advice.stop_conditions.clone()),
    ];
    let lines = (lists.iter())
        .flat_map(|(label, texts)| texts.iter().take(MOST_OF_EACH).map(move |text| json!([label, blind(run, text)])));
    let data = json!({
        "action": advice.action,
        "meaning": advice.action.meaning(),
        "confidence": advice.confidence_band,
        "amount": advice.amount.map_or("not set".into(), |amount| run.case.currency().short(amount)),
        "lines": upheld(run).into_iter().chain(lines).collect::<Value>(),
        "narrative": advice.narrative.as_ref().map(|text| blind(run, text)),
    });
    render(include_str!("../../prompts/advice.txt"), data)
}

/// What an audit upheld, each as a label and a text. The memo's figures come from these.
fn upheld(run: &Run) -> Vec<Value> {
    let Some(audit) = &run.deliberation.audit else { return Vec::new() };
    let money = |npv| run.case.currency().short(npv);
    let mut lines = Vec::from_iter(audit.npv_on_evidence.map(|npv| ("NPV on the evidence", money(npv))));
    for each in audit.corrections.iter().filter(|each| each.status == corrections::Status::Upheld) {
        let (priced, refs) = (&each.proposal, each.proposal.correction.evidence_refs.join(", "));
        lines.push(("Correction", format!("{} is {} [{refs}]", priced.label, priced.after)));
    }
    lines.extend(
        audit.scenarios.iter().map(|each| ("NPV if an event happens", format!("{} ({})", money(each.npv), each.event))),
    );
    for (label, all) in [("Blocker", &audit.blockers), ("Duty", &audit.duties)] {
        let upheld = all.iter().filter(|each| each.status == corrections::Status::Upheld);
        lines.extend(upheld.map(|each| (label, format!("{} [{}]", each.proposal.text, each.proposal.quote.item))));
    }
    lines.into_iter().map(|(label, text)| json!([label, blind(run, &text)])).collect()
}

fn blind(run: &Run, text: &str) -> String {
    let text = without_roles(&CHALLENGE_ID.replace_all(text, ""), &run.case);
    let names =
        run.manifest.models.iter().flat_map(|model| [&*model.spec, model.spec.split_once(':').unwrap_or_default().1]);
    let names: Vec<String> = names.filter(|name| name.len() > 2).map(regex::escape).collect();
    let models = Regex::new(&format!(r"(?i)\b(?:{})\b", names.join("|"))).ok().filter(|_| !names.is_empty());
    let text = TELLTALE.replace_all(&text, "[a role]");
    models.map_or(text.to_string(), |models| models.replace_all(&text, "[a role]").into())
}
