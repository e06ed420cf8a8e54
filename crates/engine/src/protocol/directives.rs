//! Reads what a text tells its reader to do, so that words which contradict an action can be refused. It catches a plain
//! contradiction, and lets pass whatever is conditional, reported or unclear.

use kriterion_core::records::words;
use kriterion_core::vocabulary::Action;
use regex::Regex;
use std::sync::LazyLock;

/// How a seat's conclusion opens, and the actions that go with it.
pub const CONCLUSIONS: [(&str, &[Action]); 4] = [
    ("Fund it in full", &[Action::Scale]),
    ("Fund a smaller step", &[Action::Pilot, Action::FundExperiment, Action::Discovery, Action::Reduce]),
    ("Release nothing yet", &[Action::RequestEvidence, Action::Defer, Action::Hold]),
    ("Turn it down", &[Action::Reject, Action::Stop]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Directive {
    Fund,
    Wait,
    TurnDown,
}

/// An order or a piece of advice about the proposal. A verb needs its object, or `Wait times fell` would be one.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let object = r"(?:\s(?:with\s)?(?:it\b|this\b|in\sfull|now\b|[£$€0-9]
        |(?:the|an?|all|any)\s(?:\w+\s)?(?:proposal|case|project|programme|rollout|investment|ask|request|pilot|trial|fund(?:s|ing)|money)\b)
        |\s*(?:[,;:.]|$))";
    let spend = r"(?:fund|approve?|release?|scale?|proceed|go(?:ing)?\sahead)(?:ing|al)?";
    let pattern = format!(
        r"(?ix)
        (?: ^ | [;:]\s | \bso\s | \bshould\s | \b(?:recommend\w*|advi[cs]e\w*):?\s(?:is\s)?(?:that\swe\s|to\s)? )
        (?: (?<wait> (?:release|fund)\sno(?:thing|\smoney) | (?:do\s)?not\s(?:{spend}{object}|be\s(?:funded|approved))
                   | defer{object} | be\sdeferred | wait(?:\sfor\b|{object}) )
          | (?<down> reject{object} | rejecti(?:ng|on)\s*(?:it\s*)?(?:\.|$) | be\srejected | turn\s(?:\w+\s){{0,2}}down\b )
          | (?<fund> {spend}{object} | be\s(?:funded|approved) )
        )"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)\b(?:if|once|unless|until|when|after|before|only|then|would|instead|dissent\w*|seats?|members?|minority|sponsor)\b";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    static END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[.!?]\s+").expect("the pattern is valid"));
    END.split(text)
}

pub fn opens_with(text: &str, opening: &str) -> bool {
    words(text).starts_with(&words(opening))
}

/// The sentences that state something outright.
pub fn unhedged(text: &str) -> impl Iterator<Item = &str> {
    sentences(text).filter(|sentence| !HEDGE.is_match(sentence))
}

/// Whether a seat's conclusion is at odds with its action.
pub fn contradicts(conclusion: &str, action: Action) -> bool {
    if let Some((_, actions)) = CONCLUSIONS.iter().find(|(opening, _)| opens_with(conclusion, opening)) {
        return !actions.contains(&action);
    }
    let given = directives(conclusion);
    !given.is_empty() && given.iter().all(|directive| (*directive == Directive::Fund) != action.pays())
}

/// Whether any sentence of a memo advises the opposite of its action. A memo for a small step may well say to wait
/// with the rest.
pub fn advises_against(memo: &str, action: Action) -> bool {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|(?i:recommend\w*|advi[cs]e\w*)(?::| is(?: to)?)? )([A-Z_]{4,})\b")
            .expect("the pattern is valid")
    });
    let mut named = unhedged(memo).filter_map(|sentence| NAMED.captures(sentence)?[1].parse::<Action>().ok());
    named.any(|other| other != action)
        || directives(memo).into_iter().any(|directive| match directive {
            Directive::Fund => !action.pays(),
            Directive::Wait => action == Action::Scale,
            Directive::TurnDown => !matches!(action, Action::Reject | Action::Stop),
        })
}

fn directives(text: &str) -> Vec<Directive> {
    let found = unhedged(text).flat_map(|sentence| DIRECTIVE.captures_iter(sentence));
    let kinds = [("wait", Directive::Wait), ("down", Directive::TurnDown), ("fund", Directive::Fund)];
    found
        .filter_map(|parts| kinds.into_iter().find(|(name, _)| parts.name(name).is_some()))
        .map(|(_, kind)| kind)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_contradiction_counts() {
        for (text, action, expected) in [
            ("Turn it down: it loses money.", Action::Scale, true),
            ("Fund it in full, since it pays.", Action::Pilot, true),
            ("The proposal is unprofitable, so turn it down", Action::Pilot, true),
            ("The proposal is profitable, so fund it", Action::Reject, true),
            ("It should not be funded.", Action::Scale, true),
            ("Release nothing yet, because the flaw recurred.", Action::Defer, false),
            ("Do not fund the rollout; fund the trial.", Action::Pilot, false),
            ("Fund it once the retest passes.", Action::RequestEvidence, false),
            ("Wait times fall by half.", Action::Scale, false),
            ("The innovation fund has not decided.", Action::Defer, false),
        ] {
            assert_eq!(contradicts(text, action), expected, "{text}");
        }
    }
}
