//! `KRITERION_SHARED=… cargo bench -p kriterion-workbook --bench linked`. Needs LibreOffice and the public workbooks.
//! Each target is a ratio from this one run.

#[path = "../tests/workbook/libreoffice.rs"]
mod libreoffice;
#[path = "../tests/workbook/shared.rs"]
mod shared;

use kriterion_core::appraisal::appraise;
use kriterion_core::case::{Opened, Outputs, Remark, Workbook};
use std::hint::black_box;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A reply within a tenth of a second feels immediate.
const SLIDER_SECONDS: f64 = 0.1;
const REPEATS: usize = if cfg!(debug_assertions) { 1 } else { 5 };

const KARAN: [(&str, f64); 5] = [
    ("Capital Budgeting!D7", 3.0),
    ("Capital Budgeting!D9", 1e6),
    ("Capital Budgeting!H9", 1.25),
    ("Capital Budgeting!D13", 5e5),
    ("Capital Budgeting!S13", 0.1),
];
const UCKERT: [(&str, f64); 5] = [
    ("Input Data!B7", 750.0),
    ("Input Data!B6", 7_500.0),
    ("Input Data!B8", 0.08),
    ("Input Data!B2", -500.0),
    ("Input Data!B12", 0.05),
];

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let mut met = Vec::new();
    for (name, npv, inputs) in
        [("karan.xlsx", "Capital Budgeting!B72", KARAN), ("uckert.xlsx", "Amortization!Q17", UCKERT)]
    {
        let bytes = std::fs::read(shared::public(name)).unwrap();
        let started = Instant::now();
        let case = shared::with_inputs(&bytes, npv, &inputs).case;
        println!("{name}: read, proved, reviewed and appraised in {:.0} ms", started.elapsed().as_secs_f64() * 1e3);

        let mut watched = case.clone();
        let link = watched.economics.as_mut().and_then(|economics| economics.workbook.as_mut()).unwrap();
        let recorder = Arc::new(Recorder { workbook: link.opened.0.take().unwrap(), asked: Mutex::default() });
        link.opened = Opened(Some(recorder.clone()));
        appraise(&watched).unwrap();
        let (points, npvs): (Vec<Vec<f64>>, Vec<Option<f64>>) = recorder.asked.lock().unwrap().iter().cloned().unzip();

        let ours = median(|| seconds(|| appraise(&case).unwrap()));
        let theirs = median(|| {
            let (results, seconds) =
                libreoffice::recalculate(scratch.path(), &bytes, npv, &inputs.map(|(cell, _)| cell), &points);
            let agree = |(ours, theirs): &(&Option<f64>, f64)| {
                ours.is_none_or(|ours| (ours - theirs).abs() <= 1e-6 * ours.abs().max(1.0))
            };
            let agreed = npvs.iter().zip(results).filter(agree).count();
            // A search closes in on a step, where the last digit of a rounding decides the side.
            assert!(
                agreed * 100 >= points.len() * 95,
                "LibreOffice agrees at only {agreed} of {} points",
                points.len()
            );
            seconds
        });
        println!(
            "  {} recalculations: Kriterion {:.1} ms, an open LibreOffice {:.0} ms",
            points.len(),
            ours * 1e3,
            theirs * 1e3
        );
        met.push(report("  LibreOffice's time over Kriterion's", theirs / ours, "at least 2", |ratio| ratio >= 2.0));

        // As the workbench does for each move: it loads the case, and then appraises the changed one.
        let slider = median(|| {
            seconds(|| {
                let case = shared::with_inputs(&bytes, npv, &inputs).case;
                appraise(&case.what_if(&[("as-x0".into(), inputs[0].1 * 0.9)]).unwrap()).unwrap()
            })
        });
        println!("  one move of a slider: {:.1} ms", slider * 1e3);
        if name == "karan.xlsx" {
            met.push(report("  that over a slider's 100 ms", slider / SLIDER_SECONDS, "under 1", |ratio| ratio < 1.0));
        }
    }
    if met.contains(&false) && !cfg!(debug_assertions) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Notes each point that an appraisal asks for, with its NPV.
#[derive(Debug)]
struct Recorder {
    workbook: Arc<dyn Workbook>,
    asked: Mutex<Vec<(Vec<f64>, Option<f64>)>>,
}

impl Workbook for Recorder {
    fn bytes(&self) -> &[u8] {
        self.workbook.bytes()
    }

    fn input_values(&self) -> Vec<f64> {
        self.workbook.input_values()
    }

    fn recalculate(&self, inputs: &[f64]) -> Result<Vec<Outputs>, String> {
        let outputs = self.workbook.recalculate(inputs);
        self.asked.lock().unwrap().push((inputs.to_vec(), outputs.as_ref().ok().map(|outputs| outputs[0].npv)));
        outputs
    }

    fn drives(&self, input: usize, option: usize) -> bool {
        self.workbook.drives(input, option)
    }

    fn review(&self, ask: f64) -> Vec<Remark> {
        self.workbook.review(ask)
    }
}

fn report(what: &str, ratio: f64, target: &str, meets: fn(f64) -> bool) -> bool {
    println!("{what}: {ratio:.2} (target {target}: {})", if meets(ratio) { "met" } else { "MISSED" });
    meets(ratio)
}

fn seconds<T>(work: impl Fn() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn median(measure: impl Fn() -> f64) -> f64 {
    let mut times: Vec<f64> = (0..REPEATS).map(|_| measure()).collect();
    times.sort_by(f64::total_cmp);
    times[REPEATS / 2]
}
