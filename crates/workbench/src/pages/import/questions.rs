//! An import's questions as choices. A choice fills in the settings that it stands for, where it can be changed later.

use crate::form::{Choice, Field, Form};
use crate::page::{link, sentence, with_aside};
use crate::page_request::PageRequest;
use kriterion_core::problem::MAX_PROBLEMS;
use kriterion_service::import::{Answer, Question};
use kriterion_web::document::{Block, Tone};

/// The settings that take one entry on each line, to which an answer adds.
const LISTS: [&str; 11] =
    ["skip", "keep", "treat", "accept", "drop", "retain", "corrects", "sheet", "project", "column", "code"];

/// What stands above the form: the state of the import, and the mistakes that no answer can settle.
pub fn blocks(questions: &[Question], start_again: &str) -> Vec<Block> {
    let mistakes: Vec<_> = questions.iter().filter(|question| !can_be_answered(question)).collect();
    let (tone, state) = match mistakes.is_empty() {
        true => {
            (Tone::Caution, "Nothing was imported yet. The sheet leaves something open, which only you can settle.")
        }
        false => (Tone::Bad, "Nothing was imported."),
    };
    let rows = mistakes
        .iter()
        .map(|each| vec![(&each.place).into(), with_aside(sentence(&each.message), sentence(&each.mend))]);
    let table = (!mistakes.is_empty()).then(|| Block::table("Problems", &["Where", "What is wrong"], rows));
    let again = Block::paragraph(link("Upload a corrected file", start_again));
    [Block::notice(tone, ("import", "refused"), state)].into_iter().chain(table).chain([again]).collect()
}

/// Adds a group for each question. A setting that a question needs typed moves out of `settings`, to stand beside it.
pub fn ask(mut form: Form, questions: &[Question], settings: &mut Vec<Field>) -> Form {
    for (index, question) in questions.iter().enumerate().filter(|(_, question)| can_be_answered(question)) {
        let mend = if question.mend.is_empty() {
            String::new()
        } else {
            sentence(&format!("or {}, and upload it again", question.mend))
        };
        let blank = question.blank.and_then(|blank| settings.iter().position(|field| field.name == blank.to_string()));
        let blank = blank.map(|at| settings.remove(at));
        let message = sentence(&question.message);
        let fields = match &question.answers[..] {
            [] => Vec::from_iter(blank.map(|field| field.hint(format!("{message} {mend}")))),
            answers => {
                let choices = Field::radios(&format!("answer-{index}"), &message, answers.iter().map(choice).collect());
                [choices.hint(mend).optional()].into_iter().chain(blank).collect()
            }
        };
        form = form.group(&question.place, "", fields);
    }
    form
}

/// Fills in each setting with what was sent for it, and then with what the chosen answers say.
pub fn with_answers(settings: impl Iterator<Item = Field>, page_request: &PageRequest) -> Vec<Field> {
    let chosen = (0..MAX_PROBLEMS).map(|index| page_request.get(&format!("answer-{index}")).as_bytes());
    let answers: Vec<(String, String)> =
        chosen.flat_map(|answer| form_urlencoded::parse(answer).into_owned()).collect();
    let fill = |field: Field| {
        let answered = answers.iter().filter(|(name, _)| *name == field.name).map(|(_, value)| value.as_str());
        let mut values: Vec<&str> = [page_request.get(&field.name).trim()]
            .into_iter()
            .chain(answered)
            .filter(|value| !value.is_empty())
            .collect();
        let value = if LISTS.contains(&field.name.as_str()) {
            values.join("\n")
        } else {
            values.pop().unwrap_or_default().into()
        };
        field.values(Some(value).filter(|value| !value.is_empty()))
    };
    settings.map(fill).collect()
}

fn can_be_answered(question: &Question) -> bool {
    !question.answers.is_empty() || question.blank.is_some()
}

fn choice(answer: &Answer) -> Choice {
    let mut value = form_urlencoded::Serializer::new(String::new());
    for (name, text) in answer.settings.iter().map(|setting| setting.parts()) {
        value.append_pair(name, text.as_deref().unwrap_or("yes"));
    }
    Choice::new(value.finish(), sentence(&answer.when).trim_end_matches('.'))
}
