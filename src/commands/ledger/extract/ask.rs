//! Puts each proposal to the person at the terminal. Enter alone accepts nothing.

use super::show;
use crate::terminal;
use kriterion_core::vocabulary::{Attestation, Category, Level, parse_word};
use kriterion_service::extract::{Choice, Proposal};
use std::io::BufRead;
use std::str::FromStr;
use strum::VariantArray;

const ACCEPT: &str = "   Accept? y: as suggested; a category: as that; e: reword the claim; n or Enter: no; q: stop";
const ATTEST: &str =
    "   Is this document REAL, AUTHORED (made up) or SIMULATED_THIRD_PARTY (made up in another's name)?";

/// The end of the input stops the questions, as `q` does.
pub fn each(
    items: &[Proposal],
    mut attestation: Option<Attestation>,
    strength: Level,
    input: &mut dyn BufRead,
    add: &mut dyn FnMut(Choice) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for (proposal, item) in items.iter().zip(1..) {
        show(item, proposal);
        let mut claim = None;
        loop {
            let Some(answer) = line(input, ACCEPT) else { return Ok(()) };
            let category = match answer.to_lowercase().as_str() {
                "q" | "quit" => return Ok(()),
                "" | "n" | "no" => break,
                "y" | "yes" => Ok(proposal.category),
                "e" => {
                    claim = line(input, "   Your claim:").filter(|claim| !claim.is_empty());
                    continue;
                }
                other => word::<Category>(other),
            };
            let Ok(category) = category.map_err(terminal::warn) else { continue };
            attestation = attestation.or_else(|| choose(input, ATTEST, None));
            let question = format!("   Strength of this {category} item: LOW, MEDIUM or HIGH? (Enter: {strength})");
            let chosen =
                attestation.and_then(|attestation| Some((attestation, choose(input, &question, Some(strength))?)));
            let Some((attestation, strength)) = chosen else { return Ok(()) };
            match add(Choice { item, category, attestation, strength, claim: claim.clone() }) {
                Err(error) if claim.is_some() => terminal::report(&error),
                result => {
                    result?;
                    break;
                }
            }
        }
    }
    Ok(())
}

fn choose<T: FromStr + VariantArray + ToString + Copy>(
    input: &mut dyn BufRead,
    question: &str,
    default: Option<T>,
) -> Option<T> {
    loop {
        let answer = line(input, question).filter(|answer| answer != "q")?;
        match default.filter(|_| answer.is_empty()).map_or_else(|| word(&answer), Ok) {
            Ok(word) => return Some(word),
            Err(mistake) => terminal::warn(mistake),
        }
    }
}

/// A word, or a start that only one word has.
fn word<T: FromStr + VariantArray + ToString + Copy>(text: &str) -> Result<T, String> {
    let starts: Vec<&T> =
        T::VARIANTS.iter().filter(|word| word.to_string().starts_with(&text.to_uppercase())).collect();
    if let [only] = starts[..] { Ok(*only) } else { parse_word(text) }
}

fn line(input: &mut dyn BufRead, question: &str) -> Option<String> {
    terminal::print(question);
    let mut answer = String::new();
    input.read_line(&mut answer).ok().filter(|length| *length > 0).map(|_| answer.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use kriterion_service::extract::Place;

    fn choices(mut typed: &[u8]) -> Vec<Choice> {
        let item =
            Proposal { quote: "Q".into(), place: Place::Page(1), claim: "C".into(), category: Category::Measured };
        let mut choices = Vec::new();
        let mut add = |choice| {
            choices.push(choice);
            Ok(())
        };
        each(&vec![item; 4], None, Level::Low, &mut typed, &mut add).unwrap();
        choices
    }

    #[test]
    fn only_a_whole_answer_accepts() {
        for typed in ["", "\n\n\n\n", "y\n", "y\n\n\n", "y\nreal\n", "q\ny\nreal\n\n", "maybe\n"] {
            assert_eq!(choices(typed.as_bytes()), [], "{typed:?}");
        }
    }

    #[test]
    fn the_person_sets_category_strength_and_wording() {
        let first = Choice {
            item: 2,
            category: Category::Forecast,
            attestation: Attestation::Real,
            strength: Level::High,
            claim: None,
        };
        let second = Choice {
            item: 3,
            category: Category::Measured,
            strength: Level::Low,
            claim: Some("Mine.".into()),
            ..first.clone()
        };
        assert_eq!(choices(b"n\nex\nfore\nr\nh\ne\nMine.\ny\n\nq\n"), [first, second]);
    }
}
