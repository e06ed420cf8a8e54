use kriterion_core::money::Currency;
use kriterion_core::quantity::{self, Decimal, Mistake, Quantity, amount, figure, in_unit, share_of, shown};

const POUNDS: Currency<'_> = Currency("GBP");

#[test]
fn figures_are_read_as_people_write_them() {
    let forms = [
        ("£1.2m", 1.2e6),
        ("£5b", 5e9),
        ("£2MM", 2e6),
        ("£1.5 mil", 1.5e6),
        ("GBP 0.42 Million", 420e3),
        ("420 000 gbp", 420e3),
        ("40k pounds", 40e3),
        ("420_000", 420e3),
        ("12,34,567", 1_234_567.0),
        ("1'200'000", 1.2e6),
        ("4.2e5", 420e3),
        ("9.5%", 0.095),
        ("9.5 per cent", 0.095),
        (".5", 0.5),
        ("−3", -3.0),
        ("500-", -500.0),
        ("(500)", -500.0),
        ("(£1.5k)", -1_500.0),
        ("£(1,200)", -1_200.0),
        ("(1.2)m", -1.2e6),
        ("-£5.35M", -5.35e6),
    ];
    for (text, value) in forms {
        assert_eq!(figure(text, POUNDS), Ok(value), "{text}");
    }
    assert_eq!(Quantity::read_with("1.234,5 €", Decimal::Comma).unwrap().value, 1_234.5);
    assert_eq!(amount("$5k CAD", Currency("CAD")), Ok(5e3));
    assert_eq!(amount("KES 5k", Currency("KES")), Ok(5e3));
}

#[test]
fn no_part_of_the_text_is_dropped() {
    let unreadable = ["", "nan", "inf", "1e999", "1,5", "0,125", "1.200,50", "(-5)", "(5", "5-10", "£5$", "£5%", "000"];
    for text in unreadable {
        assert_eq!(Quantity::read(text).unwrap_err().kind, Mistake::NotANumber, "{text}");
    }
    for text in ["£40k a month", "£40k/year", "$5", "USD 5", "5 lakh", "5 thousand million", "5+", "5-year", "2% of it"]
    {
        assert!(matches!(figure(text, POUNDS).unwrap_err().kind, Mistake::WrongUnit { .. }), "{text}");
    }
    assert!(matches!(amount("50%", POUNDS).unwrap_err().kind, Mistake::WrongUnit { .. }));
    assert!(amount("USD 5", Currency("CAD")).is_err());
    assert_eq!(amount("-5", POUNDS).unwrap_err().kind, Mistake::OutOfBounds);
    assert_eq!(quantity::rate("8").unwrap_err().kind, Mistake::UnclearPercentage { value: 8.0 });
    assert_eq!(quantity::whole("2.5").unwrap_err().kind, Mistake::NotWhole);
}

#[test]
fn a_value_is_read_on_the_scale_of_its_unit() {
    let invoices = share_of("% of invoices").unwrap();
    let cases = [
        ("2%", &*invoices, [0.01, 0.03], Some(0.02)),
        ("2% of invoices", &invoices, [0.01, 0.03], Some(0.02)),
        ("2% of staff", &invoices, [0.01, 0.03], None),
        ("8", "share", [0.05, 0.3], None),
        ("8%", "share", [0.05, 0.3], Some(0.08)),
        ("1", "share", [0.05, 0.3], Some(1.0)),
        ("1.2", "share", [0.8, 1.5], Some(1.2)),
        ("7.5%", "%", [5.0, 10.0], Some(7.5)),
        ("20%", "GBP", [0.0, 100.0], None),
        ("£400", "GBP a seat", [0.0, 500.0], Some(400.0)),
        ("£400/seat", "GBP a seat", [0.0, 500.0], Some(400.0)),
        ("£400 a month", "GBP a seat", [0.0, 500.0], None),
        ("£400k", "£k", [0.0, 500.0], None),
        ("400", "£k", [0.0, 500.0], Some(400.0)),
        ("3m", "months", [1.0, 9.0], None),
        ("1 Month", "months", [1.0, 9.0], Some(1.0)),
        ("2k", "people", [1.0, 9.0], Some(2e3)),
        ("20%", "", [10.0, 30.0], None),
        ("20%", "", [0.1, 0.3], Some(0.2)),
    ];
    for (text, unit, range, value) in cases {
        let unit = Some(unit).filter(|unit| !unit.is_empty());
        assert_eq!(in_unit(text, unit, range, POUNDS).ok(), value, "{text} in {unit:?}");
    }
}

#[test]
fn figures_compare_only_on_one_scale() {
    let scaled = |a, b| Quantity::read(a).unwrap().on_scale_of(&Quantity::read(b).unwrap());
    assert_eq!(scaled("7%", "0.1"), Some(0.07));
    assert_eq!(scaled("45", "60%"), Some(45.0));
    assert_eq!(scaled("1 day", "3 Days"), Some(1.0));
    assert_eq!(scaled("12 minutes", "9"), Some(12.0));
    assert_eq!(scaled("£30k", "£40k a month"), Some(3e4));
    assert_eq!(scaled("£30k a month", "£400k"), None);
    assert_eq!(scaled("0.45", "60%"), None);
    assert_eq!(scaled("2 weeks", "3 days"), None);
}

#[test]
fn what_is_shown_reads_back_exactly() {
    for (unit, currency) in
        [(None, POUNDS), (Some("share"), POUNDS), (Some("GBP"), POUNDS), (Some("CHF"), Currency("CHF"))]
    {
        for value in [0.0, 0.07, -0.123_456_789, 1_234_567.891, 1e-7] {
            assert_eq!(in_unit(&shown(value, unit, currency), unit, [0.0, 1.0], currency), Ok(value));
        }
    }
}
