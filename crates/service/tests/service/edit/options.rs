use super::{Desk, id, refusal};
use kriterion_service::ErrorKind::Invalid;
use kriterion_service::edit::{self, List, NewOption};

#[test]
fn a_second_option_is_charged_only_its_own_outlay_and_what_it_shares() {
    let desk = Desk::with("\n[[stages]]\nid = 'trial'\naction = 'PILOT'\namount = 5_000\n");
    let before = desk.appraisal().preferred;
    let option = NewOption {
        name: "iPad kiosks".into(),
        outlay: Some("£80k".into()),
        shares: vec!["staff".into()],
        preferred: false,
    };
    edit::add_option(&desk.folder, &option).unwrap();
    let appraisal = desk.appraisal();
    assert_eq!((appraisal.preferred.id, appraisal.preferred.npv.mid), (before.id, before.npv.mid));
    let kiosks = &appraisal.options[1];
    assert_eq!(
        (&*kiosks.id, &kiosks.cash_flows[..], kiosks.ladder.len()),
        ("iPad_kiosks", &[-80e3, 150e3, 150e3, 150e3][..], 0)
    );

    assert_eq!(refusal(edit::delete_option(&desk.folder, "iPad_kiosks")).0, Invalid);
    edit::delete(&desk.folder, List::Lines, &id("up-front-cost-of-ipad-kiosks"), None).unwrap();
    edit::delete_option(&desk.folder, "iPad_kiosks").unwrap();
    assert_eq!(desk.appraisal().preferred.npv.mid, before.npv.mid);
}

#[test]
fn an_option_with_no_figures_cannot_take_over_anothers() {
    let desk = Desk::with("");
    let option = |preferred| NewOption { name: "Buy".into(), preferred, ..NewOption::default() };
    assert_eq!(refusal(edit::add_option(&desk.folder, &option(true))), (Invalid, "preferred".into()));
    edit::add_option(&desk.folder, &option(false)).unwrap();
    assert_eq!(desk.appraisal().options.len(), 1);
    edit::update_option(&desk.folder, "build", Some("Make it"), false).unwrap();
    assert_eq!(desk.appraisal().preferred.id, "Make_it");
}
