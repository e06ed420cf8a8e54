use super::{Desk, refusal};
use kriterion_service::ErrorKind::{Invalid, NeedsAnswer};
use kriterion_service::edit::{self, Answers, Changes, LaterAmounts, Part, PeriodChange, Refusal, Saved};

/// Every way in which a line can fall in time.
const AWKWARD: &str = r#"
[[lines]]
id = "refresh"
kind = "cost"
formula = 9_000
at = 2

[[lines]]
id = "rent"
kind = "cost"
formula = 1_000
from = 0
to = 2

[[lines]]
id = "support"
kind = "cost"
formula = "ask * 0.1 - 500"
from = 2

[[lines]]
id = "sales"
kind = "benefit"
formula = "take_up"
values = [0, 100, "saving / 10", 300]

[[stages]]
id = "trial"
action = "PILOT"
amount = "ask - 200_000"
"#;

const VARYING: &str =
    "\n[[lines]]\nid = 'fees'\nkind = 'cost'\nformula = 'users * 1.05 ^ t'\n[names]\nusers = [1, 10, 20, 40]\n";

impl Desk {
    fn set(&self, field: &str, to: &str, answers: Answers) -> Result<Saved, Refusal> {
        let from = self.files().shown(Part::Settings, field);
        edit::settings(&self.folder, &Changes::default().and(field, from, to), &answers)
    }

    fn convert(&self, period: &str) -> Result<Saved, Refusal> {
        self.set("period", period, Answers { period_change: Some(PeriodChange::Convert), ..Answers::default() })
    }

    /// Each line's amount today, and its total in each year.
    fn yearly(&self) -> Vec<f64> {
        let appraisal = self.appraisal();
        let years = |amounts: &[f64]| {
            let later = amounts[1..].chunks(appraisal.period.per_year()).map(|year| year.iter().sum());
            [amounts[0]].into_iter().chain(later).collect::<Vec<f64>>()
        };
        appraisal.lines.iter().flat_map(|line| years(&line.amounts)).collect()
    }
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{found:?}\n{expected:?}"
    );
}

#[test]
fn the_horizon_moves_both_ways_once_its_question_is_answered() {
    let desk = Desk::with(AWKWARD);
    assert_eq!(refusal(desk.set("periods", "5", Answers::default())), (NeedsAnswer, "later_amounts".into()));
    desk.set("periods", "4", Answers { later_amounts: Some(LaterAmounts::RepeatLast), ..Answers::default() }).unwrap();
    desk.set("periods", "6", Answers { later_amounts: Some(LaterAmounts::Zero), ..Answers::default() }).unwrap();
    assert_eq!(desk.appraisal().lines[2].amounts, [500.0, 1e3, 1.2e3, 2.4e3, 2.4e3, 0.0, 0.0]);
    desk.set("periods", "5", Answers::default()).unwrap();

    assert_eq!(refusal(desk.set("periods", "1", Answers::default())), (NeedsAnswer, "drop_amounts".into()));
    let saved = desk.set("periods", "1", Answers { drop_amounts: true, ..Answers::default() }).unwrap();
    assert_eq!(desk.appraisal().lines[2].amounts, [500.0, 1e3]);
    assert!(saved.notes.iter().any(|note| note.contains("“refresh” is deleted")), "{:?}", saved.notes);
}

#[test]
fn every_line_keeps_its_yearly_total_in_any_period() {
    let desk = Desk::with(AWKWARD);
    assert_eq!(refusal(desk.set("period", "month", Answers::default())), (NeedsAnswer, "period_change".into()));
    desk.by_hand("economics.toml", "from = 0\n", "");
    let before = desk.yearly();
    for period in ["month", "quarter", "year", "quarter", "month", "year"] {
        desk.convert(period).unwrap();
        assert_close(&desk.yearly(), &before);
    }
    assert_eq!(desk.files().economics.text("lines.1.formula"), Some("saving * (1 + take_up)"));

    let desk = Desk::with(&[AWKWARD, VARYING].concat());
    let before = desk.yearly();
    desk.convert("month").unwrap();
    assert_close(&desk.yearly(), &before);
    assert_eq!(refusal(desk.convert("year")), (Invalid, "period_change".into()));
}

#[test]
fn a_line_that_covers_part_of_a_year_keeps_its_total() {
    let desk = Desk::with("\n[[lines]]\nid = 'overlap'\nkind = 'cost'\nformula = 'saving / 10'\n");
    desk.convert("quarter").unwrap();
    desk.by_hand("economics.toml", "id = 'overlap'", "id = 'overlap'\nfrom = 3\nto = 9");
    let before = desk.yearly();
    desk.convert("year").unwrap();
    assert_close(&desk.yearly(), &before);
}

#[test]
fn a_formula_with_no_exact_equal_is_named_and_never_guessed_at() {
    let desk = Desk::with(&VARYING.replace("1.05 ^ t", "prev(users)"));
    assert!(desk.convert("month").unwrap_err().0[0].message.contains("the line “fees”"));
    desk.set("period", "month", Answers { period_change: Some(PeriodChange::Keep), ..Answers::default() }).unwrap();
    assert_eq!(desk.appraisal().lines[2].amounts, [500.0, 1e3, 1.2e3, 2.4e3]);
}

#[test]
fn a_new_currency_converts_every_amount_once_or_only_relabels() {
    let at = |rate: &str| Answers { exchange_rate: Some(rate.into()), ..Answers::default() };
    let desk = Desk::with(
        &[AWKWARD, VARYING, "half = 'ask / 2'\n[[lines]]\nid = 'h'\nkind = 'cost'\nformula = 'half'"].concat(),
    );
    let figures = |desk: &Desk| {
        let option = desk.appraisal().preferred;
        [desk.yearly(), vec![option.npv.low, option.npv.mid, option.ladder[0].amount]].concat()
    };
    let before = figures(&desk);
    assert_eq!(refusal(desk.set("currency", "usd", Answers::default())), (NeedsAnswer, "exchange_rate".into()));
    desk.set("currency", "usd", at("1.25")).unwrap();
    assert_close(&figures(&desk), &before.iter().map(|figure| figure * 1.25).collect::<Vec<_>>());
    assert_eq!(desk.files().shown(Part::Question, "ask.amount"), "$312,500");

    desk.folder.undo(None).unwrap();
    desk.set("currency", "EUR", at("1")).unwrap();
    assert_close(&figures(&desk), &before);
    assert_eq!(desk.folder.load().unwrap().case.assumptions[0].unit.as_deref(), Some("EUR"));
}
