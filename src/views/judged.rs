//! A panel's scores, under the warnings that they need.

use super::scores::{group_name, share};
use super::table;
use kriterion_lab::judge::sheet::LEAST_OUTPUTS;
use kriterion_lab::judge::{Calibration, Panel};
use kriterion_web::document::Block;

pub fn panel(panel: &Panel) -> Vec<Block> {
    let list = |specs: &std::collections::BTreeSet<String>| specs.iter().cloned().collect::<Vec<_>>().join(", ");
    let rated = panel.calibration.map_or(0, |calibration| calibration.outputs);
    let mut parts = vec![Block::paragraph(match panel.calibration.filter(|_| !panel.provisional) {
        Some(Calibration { outputs, agreement, bias }) => format!(
            "Calibrated on {outputs} outputs that a person rated blind. The panel is within one point of the person \
                 on {} of scores, and differs by {bias:+.2} on average.",
            agreement.within_one
        ),
        None => format!(
            "PROVISIONAL: these are models' scores. A person has rated {rated} of the outputs scored, and \
                 calibration needs {LEAST_OUTPUTS} (see --export-sheet)."
        ),
    })];
    if panel.judges.is_empty() {
        parts.push(Block::paragraph("No judge has scored them yet: name one with --judge SPEC."));
        return parts;
    }
    let name = group_name(panel.conditions.iter().map(|each| &each.model));
    let rows = panel.conditions.iter().map(|each| {
        let mean = each.mean.map_or("unscored".into(), |mean| format!("{mean:.2}"));
        [
            name(each.condition, &each.model),
            each.outputs.to_string(),
            mean,
            share(each.strict_pass),
            share(each.critical_fail),
        ]
    });
    parts.push(table(&["Condition", "Outputs", "Panel mean, 1 to 5", "Strict pass", "Critical fail"], rows));
    let deltas = panel.deltas.iter().map(|each| {
        let [first, second] = each.between.each_ref().map(|(condition, model)| name(*condition, model));
        [each.case_id.clone(), format!("{second} less {first}"), each.pairs.to_string(), format!("{:+.2}", each.delta)]
    });
    parts.extend((!panel.deltas.is_empty()).then(|| table(&["Case", "Conditions", "Pairs", "Delta"], deltas)));
    let mut notes = vec![
        format!("Judges: {}.", list(&panel.judges)),
        panel.agreement.map_or("Agreement is not measured: no output has two judges' scores.".into(), |each| {
            format!("Judges agree exactly on {} of scores, and within one point on {}.", each.exact, each.within_one)
        }),
    ];
    if !panel.judges_that_generated.is_empty() {
        notes.push(format!(
            "The judge is also the generator, and may favour its own words: {}.",
            list(&panel.judges_that_generated)
        ));
    }
    if panel.unscored_judgments > 0 {
        notes.push(format!("Unreadable judgments, left unscored: {}.", panel.unscored_judgments));
    }
    parts.into_iter().chain(notes.into_iter().map(Block::note)).collect()
}
