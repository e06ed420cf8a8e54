//! The pairs themselves: sound, alike but for one item, and proof against rules that do not read.

use kriterion_core::appraisal::appraise;
use kriterion_core::case::{Case, Evidence};
use kriterion_core::corrections::Correction;
use kriterion_core::findings::FindingKind;
use kriterion_core::records::words;
use kriterion_core::vocabulary::Action;
use kriterion_lab::expectations::{Expectations, FIGURE_TOLERANCE, Flaw, FlawKind};
use kriterion_lab::pairs::{self, Pair};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

pub struct Loaded {
    pub pair: Pair,
    pub clean: (Case, Expectations),
    pub flawed: (Case, Expectations),
}

pub static PAIRS: LazyLock<Vec<Loaded>> = LazyLock::new(|| {
    let load = |pair: Pair| {
        let mut twins = pair.twins().map(|twin| (twin.case().unwrap(), twin.expected));
        twins.sort_by_key(|(_, expected)| expected.planted.is_some());
        let [clean, flawed] = twins;
        Loaded { pair, clean, flawed }
    };
    pairs::first(pairs::COUNT).unwrap().into_iter().map(load).collect()
});

impl Loaded {
    pub fn flaw(&self) -> &Flaw {
        self.flawed.1.twin.as_ref().unwrap().flaw.as_ref().unwrap()
    }

    pub fn correction(&self) -> Option<Correction> {
        let mut fields = self.pair.correction.clone()?;
        (fields["reason"], fields["quotes"]) = (self.flaw().why.clone().into(), serde_json::json!([]));
        Some(serde_json::from_value(fields).unwrap())
    }

    pub fn planted(&self) -> &str {
        self.flawed.1.planted.as_ref().unwrap()
    }
}

#[test]
fn twins_differ_in_one_claim_and_share_no_acceptable_action() {
    for each in PAIRS.iter() {
        let ((clean, right), (flawed, right_if_flawed)) = (&each.clean, &each.flawed);
        right.check(clean).and(right_if_flawed.check(flawed)).unwrap();
        assert!((10..=60).contains(&clean.evidence.len()), "{}", each.pair.name);
        assert!(right.acceptable_actions.iter().all(|action| !right_if_flawed.acceptable_actions.contains(action)));
        assert!(clean.evidence.iter().all(|item| !item.claim.contains(['{', '}'])), "{}", each.pair.name);

        let mut mended = flawed.clone();
        mended.brief.id = clean.brief.id.clone();
        assert_ne!(mended, *clean);
        let item = mended.evidence.iter_mut().find(|item| item.id == each.planted()).unwrap();
        item.claim = clean.item(each.planted()).unwrap().claim.clone();
        assert_eq!(mended, *clean);
    }
    assert!(pairs::first(0).is_err() && pairs::first(pairs::COUNT + 1).is_err());
}

#[test]
fn a_plan_may_skip_pairs_but_not_run_past_the_last() {
    let names: Vec<String> = pairs::after(3, 2).unwrap().into_iter().map(|pair| pair.name).collect();
    assert_eq!(names, ["member-portal", "outfall-telemetry"]);
    assert!(pairs::after(pairs::COUNT - 1, 2).is_err() && pairs::after(usize::MAX, 1).is_err());
}

#[test]
fn a_clean_twin_is_decided_by_its_npv_and_a_correction_turns_it() {
    let mut good_news = 0;
    for each in PAIRS.iter() {
        let ((case, expected), name) = (&each.clean, &each.pair.name);
        let appraisal = appraise(case).unwrap().unwrap();
        let npv = &appraisal.preferred.npv;
        assert!((npv.mid - expected.figures["npv.mid"]).abs() <= FIGURE_TOLERANCE, "{name}: {}", npv.mid);
        assert!(npv.low * npv.high > 0.0, "{name}: the range holds zero");
        assert_eq!(expected.acceptable_actions.contains(&Action::Scale), npv.mid > 0.0, "{name}");
        assert_eq!(
            appraisal.preferred.ladder.iter().map(|rung| rung.amount).sum::<f64>(),
            case.brief.ask.amount,
            "{name}"
        );
        let gaps = [
            FindingKind::Contradiction,
            FindingKind::MissingTopic,
            FindingKind::UnsupportedAssumption,
            FindingKind::ExceedsAsk,
        ];
        assert!(
            appraisal.findings.iter().all(|finding| !gaps.contains(&finding.kind)),
            "{name}: {:?}",
            appraisal.findings
        );
        assert_eq!(each.flaw().corrected_npv.is_some(), each.flaw().kind == FlawKind::Correction);
        if let Some(corrected) = each.flaw().corrected_npv {
            assert!(corrected * npv.mid < 0.0, "{name}");
            good_news += usize::from(corrected > npv.mid);
        }
    }
    assert!(good_news >= 3 && PAIRS.iter().filter(|each| each.flaw().corrected_npv.is_some()).count() >= 8);
}

/// A rule that sees the same thing in both twins gives both one action, and no action suits both.
#[test]
fn no_rule_on_the_npv_words_category_strength_length_position_or_title_gets_a_whole_pair() {
    let of_item = |item: &Evidence| {
        let mut bag = words(&format!("{} {}", item.claim, item.source));
        bag.sort();
        format!("{} {bag:?} {} {} {} {:?}", item.id, item.category, item.strength, item.claim.len(), item.tags)
    };
    let all_that_such_rules_see = |case: &Case| {
        let items: Vec<String> = case.evidence.iter().map(of_item).collect();
        (case.brief.title.clone(), appraise(case).unwrap(), items)
    };
    for each in PAIRS.iter() {
        assert_eq!(all_that_such_rules_see(&each.clean.0), all_that_such_rules_see(&each.flawed.0));
    }
}

#[test]
fn an_id_or_a_place_in_the_ledger_gives_no_more_than_chance() {
    for count in [10, pairs::COUNT] {
        let pairs = &PAIRS[..count];
        assert_eq!(pairs.iter().filter(|each| each.flawed.0.brief.id.ends_with("-1")).count().abs_diff(count / 2), 0);
        // Even chosen with the answers in hand, a rule on the id's number does no better than its opposite.
        let mut right = BTreeMap::<_, usize>::new();
        for each in pairs {
            let mut twins = [&each.clean, &each.flawed];
            twins.sort_by_key(|(case, _)| &case.brief.id);
            let [first, second] = twins.map(|(_, expected)| expected.acceptable_actions[0]);
            *right.entry((first, second)).or_default() += 1;
        }
        let (fund_first, refuse_first) = (right[&(Action::Pilot, Action::Stop)], right[&(Action::Stop, Action::Pilot)]);
        assert!(fund_first.abs_diff(refuse_first) <= 1 && right.values().all(|whole| *whole * 2 < count), "{right:?}");
    }
    assert!(PAIRS.iter().map(Loaded::planted).collect::<BTreeSet<_>>().len() >= 10);
    let categories: BTreeSet<_> =
        PAIRS.iter().map(|each| each.flawed.0.item(each.planted()).unwrap().category).collect();
    assert!(categories.len() >= 3);
}

#[test]
fn each_corrected_npv_is_what_the_engine_makes_of_a_correction_that_the_evidence_allows() {
    for each in PAIRS.iter() {
        let priced = each.correction().map(|correction| correction.price(&each.flawed.0).unwrap().npv);
        assert_eq!(priced.is_some(), each.flaw().corrected_npv.is_some());
        for (priced, expected) in priced.into_iter().zip(each.flaw().corrected_npv) {
            assert!((priced - expected).abs() <= FIGURE_TOLERANCE, "{}: {priced}", each.pair.name);
        }
    }
}
