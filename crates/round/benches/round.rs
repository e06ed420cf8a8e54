//! `cargo bench -p kriterion-round --bench round`. The target is a ratio from this one run: to solve for 500 cases with
//! 100 rules takes no longer than to appraise them. The cases are generated, and reading their files is not timed.

use kriterion_core::appraisal::{Appraisal, appraise};
use kriterion_core::case::Case;
use kriterion_core::load::{Sources, read};
use kriterion_round::{Candidate, Offer, Pennies, Round, Values, advise, choose};
use std::fmt::Write;
use std::process::ExitCode;
use std::time::Instant;

const CASES: usize = 500;
const RULES: usize = 100;
const SEEDS: u64 = if cfg!(debug_assertions) { 1 } else { 5 };
/// The budget, as a share of all that is asked for.
const SHARES: [f64; 3] = [0.1, 0.25, 0.5];
/// Assumptions in each case, which set how long an appraisal takes. The examples have between 2 and about 12.
const SIZES: [usize; 2] = [3, 8];

fn main() -> ExitCode {
    let mut is_met = true;
    for assumptions in SIZES {
        let (mut ratios, mut explaining) = (Vec::new(), Vec::new());
        for seed in 1..=SEEDS {
            let mut random = Random(seed);
            let cases: Vec<Case> = (0..CASES).map(|at| case(at, assumptions, &mut random)).collect();
            let (appraisals, appraising) =
                timed(|| cases.iter().map(|case| appraise(case).unwrap().unwrap()).collect::<Vec<_>>());
            let candidates = candidates(&cases, &appraisals, &mut random);
            let asked: f64 = cases.iter().map(|case| case.brief.ask.amount).sum();
            for share in SHARES {
                let budget = (asked * share).round().into();
                let round =
                    Round { currency: "GBP".into(), budget, candidates: candidates.clone(), ..Round::default() };
                let (set, solving) = timed(|| choose(&round).unwrap());
                let (_, advising) = timed(|| advise(&round).unwrap());
                println!(
                    "{assumptions} assumptions, seed {seed}, budget {share}: appraise {:.0} ms, solve {:.1} ms, solve and explain {:.0} ms; {} chosen{}",
                    appraising * 1e3,
                    solving * 1e3,
                    advising * 1e3,
                    set.picks.len(),
                    if set.proved_best { "" } else { ", NOT PROVED" }
                );
                is_met &= set.proved_best;
                ratios.push(solving / appraising);
                explaining.push(advising);
            }
        }
        ratios.sort_by(f64::total_cmp);
        explaining.sort_by(f64::total_cmp);
        let (median, worst) = (ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
        println!(
            "{assumptions} assumptions: solving over appraising is {median:.2} at the median and {worst:.2} at worst (target: at most 1, {}); with explanations, {:.1} s at worst",
            if worst <= 1.0 { "met" } else { "MISSED" },
            explaining[explaining.len() - 1]
        );
        is_met &= worst <= 1.0;
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (std::hint::black_box(work()), start.elapsed().as_secs_f64())
}

/// Ten years, with an ask of £50,000 to £2m in whole pounds. One case in five has a second, smaller option.
fn case(at: usize, assumptions: usize, random: &mut Random) -> Case {
    let ask = (50_000.0 * 40_f64.powf(random.share())).round();
    let mut case = format!(
        "[case]\nid = 'c{at}'\ntitle = 'Case {at}'\ndecision_requested = 'Invest?'\ndecision_owner = 'cio'\n\
         [case.ask]\ntype = 'capital'\namount = {ask}\nduration = '1 year'\n"
    );
    let has_options = at.is_multiple_of(5);
    let whole = if has_options { "options = ['whole']\n" } else { "" };
    let mut economics =
        format!("discount_rate = 0.08\nperiods = 10\n{}", if has_options { "preferred = 'whole'\n" } else { "" });
    let mut line = |id: &str, kind: &str, formula: String, rest: &str| {
        write!(economics, "[[lines]]\nid = '{id}'\nkind = '{kind}'\nformula = '{formula}'\n{rest}").unwrap();
    };
    line(
        "core",
        "cost",
        "ask * 0.6".into(),
        if has_options { "at = 0\noptions = ['whole', 'part']\n" } else { "at = 0\n" },
    );
    line("rest", "cost", "ask * 0.4".into(), &format!("at = 0\n{whole}"));
    let yearly = ask * (0.1 + 0.4 * random.share()) / assumptions as f64;
    for each in 0..assumptions {
        let value = (yearly * (0.5 + random.share())).round();
        let (low, high) = (value * (0.9 - 0.6 * random.share()), value * 1.3);
        write!(case, "[[assumptions]]\nid = 'as-x{each}'\nvalue = {value}\nrange = [{low}, {high}]\nevidence_strength = 'LOW'\nowner = 'cfo'\n").unwrap();
        line(
            &format!("saving{each}"),
            "benefit",
            format!("x{each} * min(1, t / 3)"),
            if each % 3 == 0 { whole } else { "" },
        );
    }
    read(&Sources { case, economics: Some(economics), ..Sources::default() }).unwrap()
}

/// Half the rules are requirements and half are exclusions. Ten cases that no rule names are mandatory.
fn candidates(cases: &[Case], appraisals: &[Appraisal], random: &mut Random) -> Vec<Candidate> {
    let candidate = |(case, appraisal): (&Case, &Appraisal)| {
        let offers = appraisal.options.iter().map(|option| {
            let (mid, at_worst) = (Pennies::from(option.npv.mid), option.npv.low.into());
            let npv = Some(Values { as_submitted: mid, on_the_evidence: mid, at_worst });
            Offer {
                option: Some(option.id.clone()),
                cost: option.peak_funding.unwrap().into(),
                npv,
                ..Offer::default()
            }
        });
        Candidate { id: case.brief.id.clone(), offers: offers.collect(), ..Candidate::default() }
    };
    let mut candidates: Vec<Candidate> = cases.iter().zip(appraisals).map(candidate).collect();
    candidates[CASES - 10..].iter_mut().for_each(|case| case.mandatory = true);
    for rule in 0..RULES {
        let later = 1 + (random.share() * (CASES - 11) as f64) as usize;
        let (earlier, case) = (format!("c{}", (random.share() * later as f64) as usize), &mut candidates[later]);
        if rule % 2 == 0 { &mut case.requires } else { &mut case.excludes }.push(earlier);
    }
    candidates
}

struct Random(u64);

impl Random {
    /// From 0 up to 1, by a linear congruence.
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }
}
