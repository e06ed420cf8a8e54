//! The two pages that stand alone, and where ids may appear.

use crate::audit::audited;
use crate::runs::*;
use kriterion_core::case::{Evidence, Risk};
use kriterion_core::vocabulary::{Action, Level};
use kriterion_engine::life::{Account, Life, Miss, Trip};
use kriterion_engine::store::Run;
use kriterion_web::document::{Block, Document, Ranges};
use kriterion_web::{Advice, Report, html};
use tempfile::tempdir;

fn seen(blocks: &[Block]) -> String {
    words(&html(blocks, 2))
}

/// Ids of evidence, assumptions and points; names in formulas; hashes; commands and flags.
fn machine_words(text: &str) -> Vec<&str> {
    let pattern = r"(?-u)(\b(?:ev|as)-[a-z0-9]+|\b[a-z]{2}:[a-z0-9]+|\b[a-z]+_[a-z_]+|\b[0-9a-f]{12,}|\bkriterion [a-z]| --[a-z])";
    all(pattern, text)
}

#[track_caller]
pub fn assert_ids_are_last(mut paper: Document, run_id: &str) {
    let last = seen(&paper.views.pop().unwrap().blocks);
    assert_says(&last, &[run_id, "E1 is ev-001", "kriterion validate-run"]);
    assert!(machine_words(&last).len() > 5);
    let rest = words(&paper.html());
    assert_eq!(machine_words(&rest), [""; 0], "in {run_id}");
    assert!(!rest.contains(&format!("run {run_id}")));
}

#[test]
fn ids_hashes_and_commands_are_in_the_last_annex_alone() {
    let runs = tempdir().unwrap();
    assert_ids_are_last(document(&full(runs.path()), Advice::Open), "full");
    for (field, id) in [("corrections", "co:1"), ("blockers", "bl:1")] {
        assert_ids_are_last(Report::new(&audited(field, id, 3), &Life::default()).document(Advice::Open), "audit");
    }
}

#[test]
fn page_one_names_the_resolution_and_page_two_has_the_rest() {
    let runs = tempdir().unwrap();
    let sought =
        document(&run(runs.path(), "run", setup(example(EXAMPLE).case), choosing(Action::Pilot)), Advice::Folded);
    let first = [
        "Resolution sought",
        "To approve £4,200,000 for “Enterprise rollout”",
        "“Discovery”, would release £50,000.",
        "Released £0",
        "NPV on the evidence not checked",
        "What blocks it",
        "with all else held fixed",
    ];
    assert_says(&seen(&sought.opening), &first);
    let second = ["Payback Peak funding", "Lowest running total", "Net cash", "Planned cost", "Main risks"];
    assert_says(&seen(&sought.second_page), &second);
    assert_says(&seen(&sought.second_page), &["The effect on profit is not known: the case does not say which costs"]);

    assert_says(&words(&sought.html()), &["does not class as capital or operating is shown here as operating"]);

    let taken = document(&full(runs.path()), Advice::Folded);
    assert_says(
        &seen(&taken.second_page),
        &["Pilot, 12 weeks £415k released", "What was released differs from the plan"],
    );
    let taken = seen(&taken.opening);
    assert_says(
        &taken,
        &["Resolution taken", "Release £415,000 for a pilot.", "Targets met 0 of 1", "Latest NPV -£1.81m"],
    );
}

#[test]
fn the_cash_chart_names_its_trough_and_prints_no_other_amount_there() {
    let loaded = example("data-centre-exit");
    let blocks = kriterion_web::Analysis::new(&loaded.case, loaded.appraisal.as_ref()).cash_flow();
    let Block::Part(part) = &blocks[0] else { panic!("{blocks:?}") };
    let [picture] = &part.blocks.iter().flat_map(|block| block.pictures("serif")).collect::<Vec<_>>()[..] else {
        panic!()
    };
    let amounts = all(r">([^<]*£[^<]*)</text>", &picture.svg);
    assert_eq!(amounts.len(), 2, "{amounts:?}");
    let peak = loaded.case.currency().short(loaded.appraisal.unwrap().preferred.peak_funding.unwrap());
    assert_eq!(amounts[0], format!("Lowest running total: -{peak} (Quarter 5)"));
    assert!(amounts[1].starts_with("Final running total: "), "{amounts:?}");
}

#[test]
fn the_zero_line_has_a_gap_where_it_would_strike_through_an_amount() {
    let has_gap = |low: f64, high: f64| {
        let rows = [[-100.0, 0.0, 100.0], [low, low, high]].map(|amounts| ("Row".into(), String::new(), amounts));
        let chart = Block::Ranges(Ranges::intervals("Ranges", rows.into(), |amount| amount.to_string()));
        all(r#"<line class="axis"[^>]*(stroke-dasharray)"#, &chart.pictures("serif")[0].svg).len() == 1
    };
    assert!(has_gap(10.0, 50.0) && has_gap(-50.0, -10.0));
    assert!(!has_gap(-10.0, 50.0) && !has_gap(90.0, 100.0));
}

#[test]
fn the_annexes_say_what_each_figure_and_table_is() {
    let runs = tempdir().unwrap();
    let folder = run(runs.path(), "run", setup(example("data-centre-exit").case), choosing(Action::Pilot));
    let paper = document(&folder, Advice::Folded).html();
    assert_says(&words(&paper), &["Present benefit £0\nResidual value, against doing nothing -£567k"]);
    let headings = all(r"<h\d[^>]*>([^<]*)</h", &paper);
    assert!(headings.contains(&"Risk register"), "{headings:?}");
    assert!(headings.iter().any(|heading| heading.ends_with("five cases")), "{headings:?}");
}

#[test]
fn the_sources_of_the_npv_add_up_to_it_with_the_residual_value() {
    let runs = tempdir().unwrap();
    let folder = run(runs.path(), "run", setup(example("data-centre-exit").case), choosing(Action::Pilot));
    let paper = document(&folder, Advice::Folded).html();
    let table = all(r"(?s)>What each line rests on</h(.*?)</table>", &paper)[0];
    let pounds = |amount: &str| amount.replace(['£', ','], "").parse::<i64>().unwrap();
    let amounts: Vec<i64> = all(r"(?m)(-?£[\d,]+)$", &words(table)).into_iter().map(pounds).collect();
    let npv = pounds(all(r"(?m)^Net .* (-?£[\d,]+)$", &words(&paper))[0]);
    assert_eq!(amounts.len(), 8, "{amounts:?}");
    assert!((amounts.iter().sum::<i64>() - npv).abs() <= 4, "{amounts:?} against {npv}");
    assert!(!paper.contains("not the plain sum"));
}

#[test]
fn the_sources_of_the_npv_say_so_when_the_cost_of_stopping_is_not_among_them() {
    let runs = tempdir().unwrap();
    let mut case = example("data-centre-exit").case;
    let economics = case.economics.as_mut().unwrap();
    economics.as_of = Some("2027-07-01".into());
    let trial = &mut economics.stages[0];
    (trial.funded, trial.exit_cost) = (true, Some(trial.amount.clone()));
    let folder = run(runs.path(), "run", setup(case), choosing(Action::Pilot));
    let paper = words(&document(&folder, Advice::Folded).html());
    assert_says(&paper, &["The NPV is not the plain sum of these lines.", "the cost of stopping, which is £250k"]);
}

#[test]
fn a_crowded_page_keeps_the_worst_of_each_kind_and_the_annexes_keep_all() {
    let runs = tempdir().unwrap();
    let folder = full(runs.path());
    let (mut run, life) = (Run::load(&folder).unwrap(), Life::load(&folder).unwrap());
    let long = |what: &str, number: usize| format!("{what} number {number} {}ends here", "goes on and on ".repeat(40));
    let case = run.revised_case.as_mut().unwrap();
    let open = case.evidence.iter().find(|item| item.category.to_string() == "UNKNOWN").unwrap().clone();
    case.evidence.extend((0..300).map(|at| Evidence {
        id: format!("ev-x{at}"),
        claim: long("Claim", at),
        ..open.clone()
    }));
    case.risks.extend((0..300).map(|at| {
        let level = if at == 250 { Level::High } else { Level::Low };
        let (id, risk, owner) = (format!("r{at}"), long("Risk", at), long("Owner", at));
        Risk { id, risk, owner, likelihood: level, impact: level, mitigation: Some(long("Response", at)) }
    }));
    (run.case.brief.title, run.case.brief.decision_requested) = (long("Title", 1), long("Question", 1));
    let mut account = Account::alone(&run, &life);
    let (trip, miss) = (account.trips[0].clone(), account.misses[0].clone());
    account.trips = (0..40).map(|at| Trip { criterion: long("Trip", at), ..trip.clone() }).collect();
    account.misses = (0..40).map(|at| Miss { measure: long("Miss", at), ..miss.clone() }).collect();

    let paper = Report::new(&run, &life).with_account(&account).document(Advice::Open);
    let (first, second) = (seen(&paper.opening), seen(&paper.second_page));
    assert_says(
        &first,
        &["Fictional case", "Release £415,000", "Trip number 0", "Miss number 0", "more are in Annex A"],
    );
    assert_says(
        &second,
        &["Risk number 250", "Risk, in the sponsor's words", "more are in Annex A, Annex B and Annex F"],
    );
    assert!(first.len() < 3_500 && second.len() < 4_500 && paper.title.len() < 120, "{first}\n{second}");
    let annexes = seen(&paper.views.into_iter().map(Block::Part).collect::<Vec<_>>());
    let whole = [("Title", 1), ("Question", 1), ("Trip", 39), ("Miss", 39), ("Risk", 299), ("Claim", 299)];
    whole.into_iter().for_each(|(what, number)| assert!(annexes.contains(&long(what, number)), "{what}"));
}

#[test]
fn folded_advice_is_printed_apart_and_before_the_last_annex() {
    let runs = tempdir().unwrap();
    let printed = document(&full(runs.path()), Advice::Folded).printed_views();
    let has_advice = |view: &kriterion_web::document::Part| html(&view.blocks, 2).contains("data-action=");
    let ids: Vec<_> = printed.iter().map(|view| (view.id.unwrap(), has_advice(view))).collect();
    assert!(ids.ends_with(&[("advice", true), ("references", false)]), "{ids:?}");
    assert_eq!(ids.iter().filter(|(_, has_advice)| *has_advice).count(), 1);
}
