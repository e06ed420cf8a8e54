//! One model, written in many layouts. An import that succeeds must give its figures, whatever the layout.

use crate::common::{answered, new_case, npv};
use kriterion_core::vocabulary::Period;
use kriterion_sheets::{Decimal, Hidden, Setting, Sign, Treatment};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use rust_xlsxwriter::{Format, Workbook};

const LAYOUTS: usize = 200;
const RATE: f64 = 0.06;
const COSTS: [(&str, [f64; 4]); 3] = [
    ("Build", [610_000.0, 140_000.0, 0.0, 0.0]),
    ("Licences", [0.0, 83_000.0, 86_000.0, 89_000.0]),
    ("Total care contract", [0.0, 31_000.0, 31_000.0, 37_000.0]),
];
const BENEFITS: [(&str, [f64; 4]); 3] = [
    ("Staff savings", [0.0, 205_000.0, 410_000.0, 430_000.0]),
    ("Old tool retired", [0.0, 0.0, 64_000.0, 67_000.0]),
    ("Net savings on rent", [0.0, 12_000.0, 19_000.0, 23_000.0]),
];

/// Each with what the figures under it are divided by.
const TITLES: [(&str, f64); 14] = [
    ("", 1.0),
    ("Depot scanners (draft)", 1.0),
    ("The £2m programme", 1.0),
    ("All figures in GBP", 1.0),
    ("Million Parcels project", 1.0),
    ("£000", 1e3),
    ("Plan, £'000s", 1e3),
    ("Units: thousands", 1e3),
    ("Values in kGBP", 1e3),
    ("Amounts in £ grand", 1e3),
    ("Depot (Tsd. GBP)", 1e3),
    ("Figures in £ lakhs", 1e5),
    ("Cash flow (£m)", 1e6),
    ("Depot, mio", 1e6),
];
const HEADINGS: [[&str; 4]; 6] = [
    ["Year 0", "Year 1", "Year 2", "Year 3"],
    ["FY27", "FY28", "FY29", "FY30"],
    ["0", "1", "2", "3"],
    ["Upfront", "Y1", "Y2", "Y3"],
    ["2027/28", "2028/29", "2029/30", "2030/31"],
    ["31/03/2027", "31/03/2028", "31/03/2029", "31/03/2030"],
];

/// Rows that are no part of the model. Each is put after a line, or before the first.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Blank,
    Empty(&'static str),
    Count(&'static str, f64),
    Part(&'static str),
    HiddenDraft,
    Pending,
}
const EXTRAS: [Extra; 12] = [
    Extra::Blank,
    Extra::Empty("Training"),
    Extra::Empty("Lower hiring costs"),
    Extra::Empty("Grant income"),
    Extra::Count("FTE saved", 3.0),
    Extra::Count("Calls handled", 41_000.0),
    Extra::Count("Scanners in use", 40.0),
    Extra::Part("of which agency"),
    Extra::Part("incl. travel"),
    Extra::Part("Memo: first site"),
    Extra::HiddenDraft,
    Extra::Pending,
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kinds {
    Signs,
    Subheadings,
    SubheadingsAndSigns,
    Column,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum File {
    Commas,
    SemicolonsAndDecimalCommas,
    TabsAndBrackets,
    Workbook,
    /// Whole amounts, which a number format shows in the title's scale.
    WorkbookScaledByFormat,
}

#[derive(Clone, Debug)]
struct Layout {
    title: (&'static str, f64),
    title_is_a_footnote: bool,
    headings: [&'static str; 4],
    kinds: Kinds,
    file: File,
    benefits_first: bool,
    /// Whether the last cost and the last benefit have names like a total's.
    awkward_names: bool,
    extras: Vec<(Extra, usize)>,
    subtotals: bool,
    bottom_line: Option<&'static str>,
    total_column: bool,
    rate_label: &'static str,
    states_npv: bool,
}

fn layouts() -> impl Strategy<Value = Layout> {
    let kinds = select(vec![Kinds::Signs, Kinds::Subheadings, Kinds::SubheadingsAndSigns, Kinds::Column]);
    let files = select(vec![
        File::Commas,
        File::SemicolonsAndDecimalCommas,
        File::TabsAndBrackets,
        File::Workbook,
        File::WorkbookScaledByFormat,
    ]);
    let extras = (subsequence(EXTRAS.to_vec(), 0..=2), [0..6usize, 0..6usize]);
    let bottom_lines = select(vec![None, None, Some("Net cash flow"), Some("Net benefit"), Some("Result"), Some("")]);
    let rates =
        select(vec!["Discount rate", "Discount rate", "WACC", "Cost of capital", "Hurdle rate", "Required return"]);
    let flags = (any::<[bool; 5]>(), prop::bool::weighted(0.15));
    (select(TITLES.to_vec()), select(HEADINGS.to_vec()), kinds, files, extras, bottom_lines, rates, flags).prop_map(
        |(title, headings, kinds, file, (extras, places), bottom_line, rate_label, (flags, awkward_names))| {
            let [title_is_a_footnote, benefits_first, subtotals, total_column, states_npv] = flags;
            let extras = extras.into_iter().zip(places).collect();
            Layout {
                title,
                title_is_a_footnote,
                headings,
                kinds,
                file,
                benefits_first,
                awkward_names,
                extras,
                subtotals,
                bottom_line,
                total_column,
                rate_label,
                states_npv,
            }
        },
    )
}

#[derive(Clone)]
enum Cell {
    Text(String),
    Money(f64),
    Count(f64),
}

/// What a person who knows the sheet would say of a row.
#[derive(Clone, Copy, PartialEq)]
enum Truth {
    Cost,
    Benefit,
    NoLine,
}

struct Row {
    cells: Vec<Cell>,
    truth: Truth,
    is_hidden: bool,
}

fn net_flows() -> [f64; 4] {
    let sum = |lines: &[(&str, [f64; 4])], period: usize| lines.iter().map(|(_, values)| values[period]).sum::<f64>();
    std::array::from_fn(|period| sum(&BENEFITS, period) - sum(&COSTS, period))
}

fn true_npv() -> f64 {
    net_flows().iter().zip(0..).map(|(flow, period)| flow / (1.0 + RATE).powi(period)).sum()
}

impl Layout {
    fn rows(&self) -> Vec<Row> {
        let text = |text: &str| Cell::Text(text.into());
        let plain = |cells: Vec<Cell>| Row { cells, truth: Truth::NoLine, is_hidden: false };
        let named = |name: &str, kind: &str, cells: Vec<Cell>| {
            plain(
                [text(name)]
                    .into_iter()
                    .chain((self.kinds == Kinds::Column).then(|| text(kind)))
                    .chain(cells)
                    .collect(),
            )
        };
        let money = |values: [f64; 4], by: f64| -> Vec<Cell> {
            let total = self.total_column.then(|| values.iter().sum());
            values.into_iter().chain(total).map(|value| Cell::Money(value * by)).collect()
        };
        let mut rows = vec![plain(vec![text(if self.title_is_a_footnote { "" } else { self.title.0 })])];
        rows.push(named(
            "Line",
            "Kind",
            self.headings.into_iter().chain(self.total_column.then_some("Total")).map(text).collect(),
        ));

        let mut blocks = [("Costs", "cost", Truth::Cost, COSTS), ("Benefits", "benefit", Truth::Benefit, BENEFITS)];
        blocks.rotate_left(usize::from(self.benefits_first));
        for (block, (heading, kind, truth, lines)) in blocks.into_iter().enumerate() {
            let sign = if truth == Truth::Cost && matches!(self.kinds, Kinds::Signs | Kinds::SubheadingsAndSigns) {
                -1.0
            } else {
                1.0
            };
            if matches!(self.kinds, Kinds::Subheadings | Kinds::SubheadingsAndSigns) {
                rows.push(plain(vec![text(heading)]));
            }
            for (index, (name, values)) in lines.into_iter().enumerate() {
                let name = if self.awkward_names {
                    name
                } else {
                    name.trim_start_matches("Total ").trim_start_matches("Net ")
                };
                rows.push(Row { truth, ..named(name, kind, money(values, sign)) });
                for (extra, _) in self.extras.iter().filter(|(_, place)| *place == block * 3 + index) {
                    rows.push(match *extra {
                        Extra::Blank => plain(Vec::new()),
                        Extra::Empty(name) => plain(vec![text(name)]),
                        Extra::Count(name, size) => {
                            named(name, "", [0.0, 1.0, 2.0, 2.0].map(|by| Cell::Count(size * by)).into())
                        }
                        Extra::Part(name) => named(name, kind, money(values, sign / 4.0)),
                        Extra::HiddenDraft if self.is_workbook() => {
                            Row { is_hidden: true, ..named("First draft", kind, money(values, sign * 1.5)) }
                        }
                        Extra::HiddenDraft => plain(Vec::new()),
                        Extra::Pending => named("Data clean-up", kind, vec![text("(tbc)"); 4]),
                    });
                }
            }
            if self.subtotals {
                let sums = std::array::from_fn(|period| lines.iter().map(|(_, values)| values[period]).sum());
                rows.push(named(&format!("Total {kind}s"), "", money(sums, sign)));
            }
        }
        rows.extend(self.bottom_line.map(|name| named(name, "", money(net_flows(), 1.0))));
        rows.push(plain(Vec::new()));
        rows.push(plain(vec![text(self.rate_label), text("6%")]));
        rows.extend(self.states_npv.then(|| plain(vec![text("NPV"), Cell::Money(true_npv().round())])));
        rows.extend(self.title_is_a_footnote.then(|| plain(vec![text(self.title.0)])));
        rows
    }

    fn is_workbook(&self) -> bool {
        matches!(self.file, File::Workbook | File::WorkbookScaledByFormat)
    }

    fn bytes(&self, rows: &[Row]) -> Vec<u8> {
        let scale = self.title.1;
        if self.is_workbook() {
            let by_format = self.file == File::WorkbookScaledByFormat && scale != 1e5;
            let commas = if by_format { ",".repeat(scale.log10().round() as usize / 3) } else { String::new() };
            let (format, mut book) =
                (Format::new().set_num_format(format!("#,##0.0{commas};(#,##0.0{commas})")), Workbook::new());
            let sheet = book.add_worksheet();
            for (row, number) in rows.iter().zip(0..) {
                for (cell, column) in row.cells.iter().zip(0..) {
                    match cell {
                        Cell::Text(text) => sheet.write(number, column, text),
                        Cell::Money(value) => sheet.write_with_format(
                            number,
                            column,
                            if by_format { *value } else { value / scale },
                            &format,
                        ),
                        Cell::Count(value) => sheet.write(number, column, *value),
                    }
                    .unwrap();
                }
                if row.is_hidden {
                    sheet.set_row_hidden(number).unwrap();
                }
            }
            return book.save_to_buffer().unwrap();
        }
        let figure = |value: f64| match self.file {
            File::SemicolonsAndDecimalCommas => (value + 0.0).to_string().replace('.', ","),
            File::TabsAndBrackets if value == 0.0 => "-".into(),
            File::TabsAndBrackets if value < 0.0 => format!("({})", -value),
            _ => (value + 0.0).to_string(),
        };
        let field = |cell: &Cell| match cell {
            Cell::Text(text) => format!("\"{text}\""),
            Cell::Money(value) => figure(value / scale),
            Cell::Count(value) => figure(*value),
        };
        let separator = match self.file {
            File::SemicolonsAndDecimalCommas => ";",
            File::TabsAndBrackets => "\t",
            _ => ",",
        };
        rows.iter()
            .map(|row| row.cells.iter().map(field).collect::<Vec<_>>().join(separator) + "\n")
            .collect::<String>()
            .into()
    }

    /// Whether a person who knows the sheet would agree with this setting.
    fn is_true(&self, setting: &Setting, rows: &[Row]) -> bool {
        let truth = |name: &str| {
            let number =
                name.rsplit('!').next().unwrap().strip_prefix(['A', 'B']).and_then(|row| row.parse::<usize>().ok());
            let by_name =
                || rows.iter().find(|row| matches!(row.cells.first(), Some(Cell::Text(text)) if text == name));
            number.map(|number| &rows[number - 1]).or_else(by_name).map(|row| row.truth)
        };
        let has_signs = matches!(self.kinds, Kinds::Signs | Kinds::SubheadingsAndSigns);
        match setting {
            Setting::Skip(name) => truth(name) == Some(Truth::NoLine),
            Setting::Keep(name) => truth(name) != Some(Truth::NoLine),
            Setting::Treat(name, Treatment::Cost) => truth(name) == Some(Truth::Cost),
            Setting::Treat(name, Treatment::Benefit) => truth(name) == Some(Truth::Benefit),
            Setting::Hidden(choice) => *choice == Hidden::Skip,
            Setting::Decimal(mark) => (*mark == Decimal::Comma) == (self.file == File::SemicolonsAndDecimalCommas),
            Setting::Costs(sign) => (*sign == Sign::Negative) == has_signs,
            Setting::Scale(scale) => *scale == self.title.1,
            Setting::Currency(code) => code == "GBP",
            Setting::Period(period) => *period == Period::Year,
            Setting::Rate(rate) => *rate == RATE,
            _ => false,
        }
    }
}

/// Imports one layout with true answers, and says whether any were needed.
fn import_truthfully(layout: &Layout) -> Result<bool, String> {
    let rows = layout.rows();
    let (bytes, mut settings) = (layout.bytes(&rows), Vec::new());
    let done = loop {
        let refusal = match answered(&new_case(), &bytes, &settings) {
            Ok(done) => break done,
            Err(refusal) => refusal,
        };
        let is_new_and_true = |setting: &Setting| layout.is_true(setting, &rows) && !settings.contains(setting);
        let answer = refusal.questions[0].answers.iter().find(|answer| answer.settings.iter().all(is_new_and_true));
        let Some(answer) = answer else {
            return Err(format!("no answer is true after {settings:?}: {}", refusal.questions[0]));
        };
        settings.extend(answer.settings.clone());
    };
    let found = (done.loaded.case.currency().0, npv(&done).round());
    if found != ("GBP", true_npv().round()) {
        return Err(format!("{found:?} after {settings:?}, and not {}", true_npv().round()));
    }
    Ok(!settings.is_empty())
}

#[test]
fn no_layout_gives_a_wrong_figure_and_true_answers_always_lead_to_the_right_one() {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[12; 32]);
    let mut runner = TestRunner::new_with_rng(ProptestConfig::default(), random);
    let (mut unasked, mut failures) = (0, Vec::new());
    for _ in 0..LAYOUTS {
        let layout = layouts().new_tree(&mut runner).unwrap().current();
        match import_truthfully(&layout) {
            Ok(was_asked) => unasked += usize::from(!was_asked),
            Err(failure) => failures.push(format!("{layout:?}\n{failure}")),
        }
    }
    let share = format!("{unasked} of {LAYOUTS} layouts were imported with no question");
    println!("{share}");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    // About four layouts in five hold something put there to be asked about, such as a count or an odd scale.
    assert!(unasked * 6 > LAYOUTS, "only {share}");
}
