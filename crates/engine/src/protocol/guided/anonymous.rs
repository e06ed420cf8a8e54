//! Takes out of a seat's words whatever would tell another who wrote them, or how they voted.

use kriterion_core::case::Case;
use kriterion_core::vocabulary::Action;
use regex::Regex;
use std::sync::LazyLock;
use strum::VariantArray;

static SELF_PORTRAIT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(^|[.!?] )(?i:(?:speaking )?as (?:the|an?|your|head|chief)|in my role|from (?:the|an?|my) [^,.]{1,40}(?:perspective|view))\b[^,.]{0,60}, ";
    Regex::new(pattern).expect("the pattern is valid")
});

static VOTE: LazyLock<Regex> = LazyLock::new(|| {
    let actions: Vec<String> = Action::VARIANTS.iter().map(Action::to_string).collect();
    let stated = r"(?i:\b(?:(?:I|we)(?: \w+)? (?:recommend|vote|propose|advise)|(?:my|our) (?:recommendation|vote) is)\b[^,;.]*)";
    Regex::new(&format!(r"{stated}|\b(?:{})\b", actions.join("|"))).expect("the pattern is valid")
});

pub fn scrub(text: &str, case: &Case) -> String {
    VOTE.replace_all(&without_roles(text, case), "[…]").into_owned()
}

pub fn without_roles(text: &str, case: &Case) -> String {
    let mut text = SELF_PORTRAIT.replace_all(text, "$1").into_owned();
    for charter in &case.charters {
        // `cro_compliance` may sign itself in full, with a space, or as CRO.
        let seat = &charter.seat;
        let initials = seat.split(['_', '-']).next().filter(|first| first.len() <= 4 && first != seat);
        for name in [seat.clone(), seat.replace(['_', '-'], " ")].into_iter().chain(initials.map(str::to_owned)) {
            text = replace_word(&text, &name, "[a role]");
        }
    }
    text
}

fn replace_word(text: &str, word: &str, with: &str) -> String {
    let (mut result, mut done) = (String::new(), 0);
    // ASCII lower-casing keeps every offset.
    for (start, _) in text.to_ascii_lowercase().match_indices(&word.to_ascii_lowercase()) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            result += &text[done..start];
            result += with;
            done = end;
        }
    }
    result + &text[done..]
}
