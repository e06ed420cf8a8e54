//! Figures that were worked out elsewhere.

use crate::cases::{assert_close, folder};
use kriterion_core::appraisal::{Appraisal, appraise};
use kriterion_core::findings::FindingKind;
use serde_json::Value;
use std::path::Path;

/// Before and after the late evidence.
fn example(name: &str) -> (Appraisal, Appraisal) {
    let loaded = folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name));
    (loaded.appraisal.unwrap(), appraise(&loaded.case.after_late_evidence()).unwrap().unwrap())
}

#[track_caller]
fn assert_npv(appraisal: &Appraisal, expected: [f64; 3]) {
    let npv = &appraisal.preferred.npv;
    [npv.low, npv.mid, npv.high]
        .into_iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_close(found, expected, 1e-6));
}

#[test]
fn coding_agent_rollout() {
    let (before, after) = example("coding-agent-rollout");
    assert_npv(&before, [-5_351_239.669_421, 5_085_454.545_455, 38_138_347.107_438]);
    let option = &before.preferred;
    assert_close(option.cash_flows[1], 114_000.0, 1e-6);
    assert_close(option.cash_flows[2], 6_028_000.0, 1e-6);
    for (index, swing) in [16_922_975.21, 15_669_421.49, 3_760_661.16, -507_768.60, -413_223.14].into_iter().enumerate()
    {
        assert_close(option.tornado[index].swing, swing, 0.005);
    }
    assert_close(option.tornado[1].switching_value.unwrap(), 0.098_86, 5e-6);
    assert_eq!(
        (option.payback_years, option.peak_funding, option.gross_outlay),
        (Some(0.0), Some(0.0), Some(7_250_000.0))
    );
    assert_close(after.preferred.npv.mid, -242_148.76, 0.005);
}

#[test]
fn invisible_ai_control_plane() {
    let (before, after) = example("invisible-ai-control-plane");
    assert_npv(&before, [-2_719_008.264_463, -2_578_512.396_694, -2_471_074.380_165]);
    let option = &before.preferred;
    assert_eq!((option.payback_years, option.peak_funding), (None, Some(2_880_000.0)));
    assert_eq!(option.avoided_loss.map(|loss| [loss.low, loss.high]), Some([0.0, 8e6]));
    assert_eq!(after.preferred, before.preferred);
}

#[test]
fn international_platform_turns_on_one_weak_assumption() {
    let (before, after) = example("international-platform");
    let decisive: Vec<&str> =
        before.crossovers.iter().filter(|each| each.within_range).map(|each| &*each.assumption).collect();
    assert_eq!(decisive, ["as-standard-fit"]);
    assert_eq!((before.options.len(), &*before.winner, &*after.winner), (3, "buy", "optimise"));
}

#[test]
fn a_data_centre_exit_shows_its_slip_and_its_commitment() {
    let (appraisal, _) = example("data-centre-exit");
    let dual = appraisal.lines.iter().find(|line| line.id == "dual-running").unwrap();
    assert_eq!(dual.amounts[..7], [0.0, 6e5, 6e5, 6e5, 6e5, 6.18e5, 0.0]);
    assert_close(appraisal.preferred.later_peak().unwrap().at_risk, 2.6e6 + 4.5e6 / 1.27, 1e-6);
    assert!(appraisal.crossovers.iter().any(|each| each.assumption == "as-slip" && each.within_range));
}

#[test]
fn a_renewal_shows_its_commitment_and_wins_on_cash() {
    let (before, after) = example("saas-renewal");
    assert_close(before.preferred.money_at_risk, 1_350_000.0 * (1.0 + 1.07 + 1.07 * 1.07), 1e-6);
    assert_eq!((&*before.winner, &*before.winner_on_cash, &*after.winner), ("switch", "renew", "renew"));
    assert_eq!(before.findings[1].kind, FindingKind::CashChangesWinner);
}

#[test]
#[ignore = "needs KRITERION_APPRAISALS: a folder of cases, each with an expected.json"]
fn published_appraisals() {
    let mut checked = 0;
    for entry in std::fs::read_dir(std::env::var("KRITERION_APPRAISALS").unwrap()).unwrap() {
        let path = entry.unwrap().path();
        let appraisal = serde_json::to_value(folder(&path).appraisal).unwrap();
        let expected: Value = std::fs::read_to_string(path.join("expected.json")).unwrap().parse().unwrap();
        for (key, figure) in expected["figures"].as_object().unwrap() {
            let found = key.split('.').fold(&appraisal, |value, step| match value.as_array() {
                Some(list) => list.iter().find(|each| each["id"] == step || each["assumption"] == step).unwrap(),
                None => value.get(step).unwrap(),
            });
            println!("{} {key}: {found}", path.display());
            match figure["value"].as_f64() {
                Some(value) => assert_close(found.as_f64().unwrap(), value, figure["within"].as_f64().unwrap()),
                None => assert!(found.is_null()),
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
}
