//! The figures that any sentence may use without citing evidence: the brief's, the assumptions' and the engine's.

use super::written::{Unit, Written, figures, in_digits};
use crate::appraisal::{Appraisal, OptionAppraisal};
use crate::case::{Case, Definition, Evidence, Term};
use crate::findings::FindingKind;
use crate::money::threshold_as_shown;
use crate::records::words;
use crate::vocabulary::Kind;

#[derive(Clone, Debug)]
pub struct Known {
    pub value: f64,
    pub unit: Unit,
}

pub fn in_text(text: &str) -> Vec<Known> {
    of_written(figures(&in_digits(text, true)))
}

pub fn of_written(figures: Vec<Written>) -> Vec<Known> {
    let mut known = Vec::new();
    for written in figures {
        known.extend(written.borrowed.map(|(factor, unit)| Known { value: written.value * factor, unit }));
        known.push(Known { value: written.value, unit: written.unit });
    }
    known
}

/// Words that state a figure, and the numbers that a formula could write for each.
const FRACTIONS: [(&str, &[f64]); 9] = [
    ("half", &[0.5, 2.0]),
    ("halved", &[0.5, 2.0]),
    ("twice", &[2.0]),
    ("double", &[2.0]),
    ("doubled", &[2.0]),
    ("third", &[3.0]),
    ("thirds", &[3.0]),
    ("fifth", &[0.2, 5.0]),
    ("tenth", &[0.1, 10.0]),
];

/// The numbers that a formula may take from a text. 20% gives 0.2 and 20, and 1.2 and 0.8 for a rise or a fall by it.
pub fn numbers_in(text: &str) -> Vec<f64> {
    let mut numbers = Vec::new();
    for Known { value, unit } in in_text(text) {
        numbers.push(value);
        if unit == Unit::Percent {
            numbers.extend([value * 100.0, 1.0 + value, 1.0 - value]);
        }
    }
    for word in words(text) {
        numbers.extend(FRACTIONS.iter().filter(|(name, _)| *name == word).flat_map(|(_, values)| *values));
    }
    numbers
}

/// The figures behind the NPV: constants, each line's amounts, the net flows, what is left of the ask, and
/// switching values as they are shown.
pub fn in_workings(case: &Case, appraisal: Option<&Appraisal>) -> Vec<Known> {
    let (Some(economics), Some(appraisal)) = (&case.economics, appraisal) else { return Vec::new() };
    let money = Unit::Money(case.currency().0.into());
    let mut amounts = vec![0.0, crate::chair::left_of_ask(case, appraisal.ladder(None))];
    for line in &appraisal.lines {
        amounts.extend(line.amounts.iter().copied().chain([line.present_value, line.amounts.iter().sum()]));
    }
    let of_kind =
        |kind| appraisal.lines.iter().filter(|line| line.kind == kind).map(|line| line.present_value).sum::<f64>();
    amounts.extend([Kind::Cost, Kind::Benefit].map(of_kind));
    amounts.extend(appraisal.options.iter().flat_map(|option| &option.ladder).map(|rung| rung.spent));
    amounts.extend(appraisal.options.iter().flat_map(|option| &option.net_flows));
    amounts.dedup();
    let signed = amounts.into_iter().flat_map(|amount| [amount, -amount]);
    let mut known: Vec<Known> = signed.map(|value| Known { value, unit: money.clone() }).collect();

    let defined = economics.names.values().flat_map(|definition| match definition {
        Definition::Single(term) => std::slice::from_ref(term),
        Definition::Series(terms) => terms,
    });
    let in_lines = economics.lines.iter().flat_map(|line| line.formula.iter().chain(line.values.iter().flatten()));
    for term in defined.chain(in_lines) {
        let values = match term {
            Term::Number(value) => vec![*value],
            Term::Formula(text) => in_text(&text.replace('_', "")).iter().map(|each| each.value.abs()).collect(),
        };
        // A constant has no unit.
        let readings = |value| [money.clone(), Unit::Percent].map(|unit| Known { value, unit });
        known.extend(values.into_iter().flat_map(readings));
    }
    known.extend(appraisal.lines.iter().flat_map(|line| in_text(&line.label)));
    known.extend(thresholds(appraisal).flat_map(|(id, value)| of_assumption(case, id, threshold_as_shown(value))));
    known.extend([0.0, 1.0].map(|value| Known { value, unit: Unit::Percent }));
    known
}

pub fn in_case(case: &Case, appraisal: Option<&Appraisal>) -> Vec<Known> {
    [in_economics(case, appraisal), in_request(case)].concat()
}

/// The figures in the title, the question and the objectives.
pub fn in_request(case: &Case) -> Vec<Known> {
    let brief = &case.brief;
    [&brief.title, &brief.decision_requested]
        .into_iter()
        .chain(&brief.strategic_objectives)
        .flat_map(|text| in_text(text))
        .collect()
}

pub fn in_item(item: &Evidence) -> Vec<Known> {
    let texts = [&item.claim, &item.source].into_iter().chain(&item.period).chain(&item.quote);
    texts.flat_map(|text| in_text(text)).collect()
}

/// The ask comes first.
pub fn in_economics(case: &Case, appraisal: Option<&Appraisal>) -> Vec<Known> {
    let (brief, money) = (&case.brief, Unit::Money(case.currency().0.into()));
    let mut known = vec![Known { value: brief.ask.amount, unit: money.clone() }];
    let mut texts = vec![&brief.ask.duration];
    texts.extend(brief.deadline.iter().chain(&brief.alternatives));
    texts.extend(case.stages().iter().flat_map(|stage| stage.duration.iter().chain(&stage.label)));
    texts.extend(case.assumptions.iter().flat_map(|assumption| &assumption.label));

    let mut quantities: Vec<(&str, f64)> = Vec::new();
    for each in &case.assumptions {
        quantities.extend([each.value, each.range[0], each.range[1]].map(|value| (each.id.as_str(), value)));
    }
    if let Some(appraisal) = appraisal {
        texts.push(&appraisal.convention);
        // A contradiction quotes evidence, whose figures need a citation.
        let computed = appraisal.findings.iter().filter(|finding| finding.kind != FindingKind::Contradiction);
        texts.extend(computed.map(|finding| &finding.text));
        let losses = appraisal.crossovers.iter().map(|crossover| crossover.loss_at_bad_end);
        let amounts = appraisal.options.iter().flat_map(amounts).chain(losses);
        known.extend(amounts.map(|value| Known { value, unit: money.clone() }));
        quantities.extend(thresholds(appraisal));
        for option in &appraisal.options {
            let plain = [option.payback_years, option.discounted_payback_years, option.benefit_cost_ratio];
            known.extend(plain.into_iter().flatten().map(|value| Known { value, unit: Unit::Plain }));
        }
    }
    known.extend(quantities.into_iter().flat_map(|(id, value)| of_assumption(case, id, value)));
    known.extend(texts.into_iter().flat_map(|text| in_text(text)));
    known
}

/// The figures in the sponsor's own words, which nobody has checked.
pub fn in_sponsor_words(case: &Case) -> Vec<Known> {
    let passages = case.sponsor_words.passages().into_iter().map(|(_, text)| text);
    let risks = case.risks.iter().flat_map(|risk| [&risk.risk, &risk.owner].into_iter().chain(&risk.mitigation));
    passages.chain(risks.map(String::as_str)).flat_map(in_text).collect()
}

/// The values of assumptions at which an NPV is zero or another option wins.
fn thresholds(appraisal: &Appraisal) -> impl Iterator<Item = (&str, f64)> {
    let bars = appraisal.options.iter().flat_map(|option| &option.tornado);
    let crossovers = appraisal.crossovers.iter().map(|each| (each.assumption.as_str(), each.value));
    crossovers.chain(bars.filter_map(|bar| Some((bar.assumption.as_str(), bar.switching_value?))))
}

/// The ways of writing one value of an assumption.
fn of_assumption(case: &Case, id: &str, value: f64) -> Vec<Known> {
    let unit = case.assumption(id).and_then(|assumption| assumption.unit.as_deref());
    let mut known = in_text(&case.currency().quantity(value, unit));
    // With no unit stated, it may fairly be written as money or as a percentage.
    let readings = match unit {
        None => vec![Unit::Money(case.currency().0.into()), Unit::Percent],
        Some(_) => vec![Unit::Plain],
    };
    known.extend(readings.into_iter().map(|unit| Known { value, unit }));
    known
}

fn amounts(option: &OptionAppraisal) -> Vec<f64> {
    let npv = &option.npv;
    let mut amounts = vec![npv.low, npv.mid, npv.high, option.money_at_risk];
    amounts.extend([option.npv_cash, option.peak_funding, option.gross_outlay, option.present_cost].iter().flatten());
    amounts.extend(option.avoided_loss.iter().flat_map(|loss| [loss.low, loss.high]));
    amounts.extend(option.tornado.iter().flat_map(|bar| [bar.npv_at_min, bar.npv_at_max, bar.swing]));
    amounts.extend(option.ladder.iter().flat_map(|rung| [rung.amount, rung.at_risk]));
    amounts
}
