use calamine::{Data, Range, Reader, Xlsx};
use kriterion_core::load::{Loaded, Sources, load};
use kriterion_sheets::{EconomicsImport, EconomicsOptions, Refusal, Setting, Treat, Upload, import_economics};
use std::fs::read_to_string;
use std::io::Cursor;
use std::path::{Path, PathBuf};

pub const CASE: &str = r#"# Kept by finance.
[case]
id = "test"
title = "Test"
decision_requested = "Should we?"
decision_owner = "cio"

[case.ask]
type = "test"
amount = 1_000 # as first asked
duration = "1 year"
"#;

pub fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn load_folder(folder: &Path) -> Loaded {
    let case = read_to_string(folder.join("case.toml")).unwrap();
    let economics = read_to_string(folder.join("economics.toml")).ok();
    load(&Sources { case, economics, ..Sources::default() }).unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn open(bytes: &[u8]) -> Xlsx<Cursor<&[u8]>> {
    Xlsx::new(Cursor::new(bytes)).unwrap()
}

pub fn sheet(bytes: &[u8], name: &str) -> Range<Data> {
    open(bytes).worksheet_range(name).unwrap()
}

/// The first row that starts with this label.
pub fn row<'a>(sheet: &'a Range<Data>, label: &str) -> &'a [Data] {
    sheet.rows().find(|row| row[0] == *label).unwrap_or_else(|| panic!("no row `{label}`"))
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, what: &str) {
    assert!((actual - expected).abs() <= 1e-6 + 1e-9 * expected.abs(), "{what}: {actual}, not {expected}");
}

/// A case with no economics yet.
pub fn bare() -> Sources {
    Sources { case: CASE.into(), ..Sources::default() }
}

pub fn at_ten_percent() -> EconomicsOptions {
    EconomicsOptions { rate: Some(0.1), ..EconomicsOptions::default() }
}

pub fn try_import(
    sources: &Sources,
    bytes: impl AsRef<[u8]>,
    options: &EconomicsOptions,
) -> Result<EconomicsImport, String> {
    let upload = Upload { name: "plan", bytes: bytes.as_ref(), ..Upload::default() };
    import_economics(sources, &upload, options).map_err(|problems| problems.to_string())
}

#[track_caller]
pub fn import(bytes: impl AsRef<[u8]>) -> EconomicsImport {
    match try_import(&bare(), &bytes, &at_ten_percent()) {
        Ok(done) => done,
        Err(problems) => panic!("{}\n{problems}", String::from_utf8_lossy(bytes.as_ref())),
    }
}

/// A case as `kriterion new` leaves it.
pub fn new_case() -> Sources {
    let case = CASE.replace("[case.ask]", "alternatives = ['do_nothing', 'proposal']\n[case.ask]");
    Sources { case, economics: Some("currency = 'GBP'\ndiscount_rate = 0.08\nperiods = 5\n".into()), ..bare() }
}

/// Imports a file with the settings that answers gave.
pub fn answered(sources: &Sources, bytes: impl AsRef<[u8]>, settings: &[Setting]) -> Result<EconomicsImport, Refusal> {
    let (mut options, mut sheets, mut encoding) = (EconomicsOptions::default(), Vec::new(), None);
    for setting in settings.iter().cloned() {
        match setting {
            Setting::Skip(name) => options.skip.push(name),
            Setting::Keep(name) => options.keep.push(name),
            Setting::Treat(row, treatment) => options.treat.push(Treat { row, treatment }),
            Setting::Accept(name) => options.accept.push(name),
            Setting::Hidden(choice) => options.hidden = Some(choice),
            Setting::Decimal(mark) => options.decimal = Some(mark),
            Setting::Costs(sign) => options.costs = Some(sign),
            Setting::Benefits(sign) => options.benefits = Some(sign),
            Setting::Kind(kind) => options.kind = Some(kind),
            Setting::FillDown => options.fill_down = true,
            Setting::Scale(scale) => options.scale = Some(scale),
            Setting::Currency(code) => options.currency = Some(code),
            Setting::Period(period) => options.period = Some(period),
            Setting::FirstPeriod(first) => options.first_period = Some(first),
            Setting::Rate(rate) => options.rate = Some(rate),
            Setting::Sheet(name) => sheets.push(name),
            Setting::Encoding(name) => encoding = Some(name),
            Setting::Replace => options.replace = true,
            Setting::Drop(id) => options.drop.push(id),
            Setting::Retain(id) => options.retain.push(id),
            Setting::Journal(_) => panic!("a forecast is no journal"),
            Setting::Corrects(..) => panic!("only evidence is corrected"),
        }
    }
    let upload = Upload { name: "plan", bytes: bytes.as_ref(), encoding: encoding.as_deref(), sheets: &sheets };
    import_economics(sources, &upload, &options)
}

/// Answers each question that the import raises, in turn, by the answer whose words hold the next of `choices`.
#[track_caller]
pub fn follow(sources: &Sources, bytes: impl AsRef<[u8]>, choices: &[&str]) -> EconomicsImport {
    let (mut settings, shown) =
        (Vec::new(), String::from_utf8_lossy(&bytes.as_ref()[..bytes.as_ref().len().min(400)]).into_owned());
    for choice in choices {
        let Err(refusal) = answered(sources, &bytes, &settings) else {
            panic!("{shown}\nnothing was asked that `{choice}` answers")
        };
        let answer = refusal.questions[0].answers.iter().find(|answer| answer.when.contains(choice));
        settings
            .extend(answer.unwrap_or_else(|| panic!("{shown}\nno answer has `{choice}`: {refusal}")).settings.clone());
    }
    answered(sources, &bytes, &settings).unwrap_or_else(|refusal| panic!("{shown}\n{refusal}"))
}

pub fn npv(done: &EconomicsImport) -> f64 {
    done.loaded.appraisal.as_ref().unwrap().preferred.npv.mid
}

pub fn flows(done: &EconomicsImport) -> &[f64] {
    &done.loaded.appraisal.as_ref().unwrap().preferred.net_flows
}
