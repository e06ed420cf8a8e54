use crate::common::{case, proposed, text};
use kriterion_core::fingerprint::sha256;
use kriterion_core::vocabulary::{Attestation, Category, Level};
use kriterion_documents::{Choice, Place, Proposals, accept};

const REPORT: &str = "The desk closed 900 tickets.\nLicences cost £1,200 a year.\n";
const ITEMS: [(&str, &str); 2] =
    [("The desk closed 900 tickets.", "It closed 900."), ("Licences cost", "Licences are £1,200.")];

fn choice(item: usize) -> Choice {
    Choice { item, category: Category::Forecast, attestation: Attestation::Real, strength: Level::Medium, claim: None }
}

#[test]
fn an_accepted_item_has_the_persons_category_and_its_provenance_once() {
    let ((_folder, case), document) = (case(), text(REPORT));
    let mut proposals = proposed(&document, &ITEMS);
    proposals.items[1].place = Place::Page(9);
    accept(&case, &document, &proposals, &[choice(2)]).unwrap();
    let ledger = case.load().unwrap().case.evidence;
    let [item] = &ledger[..] else { panic!("{ledger:?}") };
    assert_eq!((item.category, item.source.as_str()), (Category::Forecast, "notes.txt, line 2"));
    assert_eq!(item.quote.as_deref(), Some("Licences cost £1,200 a year."));
    assert_eq!(item.sha256, Some(sha256(REPORT.as_bytes())));

    let again = accept(&case, &document, &proposals, &[choice(1), choice(2)]).unwrap();
    assert_eq!((again.added.len(), again.already), (1, vec![item.id.clone()]));
    assert!(case.sources().unwrap().case.starts_with("# A comment to keep."));
}

#[test]
fn nothing_is_added_when_any_choice_fails_its_checks() {
    let ((_folder, case), document) = (case(), text(REPORT));
    let proposals = proposed(&document, &ITEMS);
    let before = case.sources().unwrap().case;
    let refused = |proposals: &Proposals, second: Choice, cause: &str| {
        let error = accept(&case, &document, proposals, &[choice(1), second]).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(case.sources().unwrap().case, before);
    };
    refused(&proposals, choice(0), "no proposal 0");
    refused(&proposals, choice(3), "no proposal 3");
    refused(&proposals, choice(1), "twice");
    refused(&proposals, Choice { claim: Some("Licences are £12.".into()), ..choice(2) }, "£12");
    refused(&proposed(&text(&format!("{REPORT}More.")), &ITEMS), choice(2), "has changed");
    let mut edited = proposals.clone();
    edited.items[1].quote = "Licences cost £1,200 in all.".into();
    refused(&edited, choice(2), "its quote is not in notes.txt");
    assert!(edited.verify(&document).is_err());
}

#[test]
fn a_quote_that_was_stored_without_its_context_gains_it() {
    let ((_folder, case), document) = (case(), text("We could not confirm these:\n\n1. It saved £2m.\n"));
    let mut proposals = proposed(&document, &[("It saved £2m.", "It saved £2m.")]);
    let whole = std::mem::replace(&mut proposals.items[0].quote, "It saved £2m.".into());
    assert_eq!(whole, "We could not confirm these: … It saved £2m.");
    assert_eq!(proposals.verify(&document).unwrap().items[0].quote, whole);
    assert_eq!(accept(&case, &document, &proposals, &[choice(1)]).unwrap().added[0].quote, Some(whole));
}
