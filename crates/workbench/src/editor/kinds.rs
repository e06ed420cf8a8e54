//! What each form asks, in the words of the people who fill it in.

use super::Question;
use crate::form::{Choice, Field};
use kriterion_core::editor::{Item, formula_name, text, texts};
use kriterion_core::vocabulary::{Action, Attestation, Basis, Category, Class, Kind, Level, Period, Timing};
use kriterion_service::edit::{self, CaseFiles, List};
use kriterion_web::wording::{capital, name};

/// An entry that is yet to be added.
pub fn noun(list: List) -> &'static str {
    match list {
        List::Evidence => "evidence",
        List::Assumptions => "an assumption",
        List::Lines => "a cost or benefit",
        List::Stages => "a stage",
        List::Risks => "a risk",
    }
}

/// `index` is the entry's, or the length of the list for a new one.
pub fn entry(files: &CaseFiles, list: List, index: usize) -> Vec<Question> {
    let entry = files.entries(list).get(index).copied();
    let questions = match list {
        List::Evidence => evidence(files, entry),
        List::Assumptions => assumption(files),
        List::Lines => line(files),
        List::Stages => stage(files, index),
        List::Risks => risk(),
    };
    // An entry that was written without a label goes by its id.
    let relaxed = |question: Question| match question.field.name == "label" && entry.is_some() {
        true => Question::of(question.field.optional()),
        false => question,
    };
    questions.into_iter().map(relaxed).collect()
}

/// What an entry is called.
pub fn title(entry: &Item) -> String {
    match text(entry, "claim").or(text(entry, "risk")).or(text(entry, "label")) {
        Some(title) => capital(title),
        None => name(&edit::title(entry)),
    }
}

pub fn question() -> Vec<Question> {
    let amount = Field::text("ask.amount", "Amount asked for");
    vec![
        Question::of(Field::text("title", "Title").hint("Such as “Helpdesk automation”.")),
        Question::of(Field::long("decision_requested", "The question to decide").hint("One sentence.")),
        Question::of(Field::text("decision_owner", "Who decides").hint("A role, such as CFO.")),
        Question::of(amount.hint("Such as £1.2m.").narrow()),
        Question::of(Field::text("ask.duration", "Over how long").hint("Such as 12 months.").narrow()),
        Question::folded(Field::text("sponsor", "Sponsor")),
        Question::folded(Field::text("deadline", "Decide by").hint("Such as 1 March 2027.")),
        Question::folded(Field::long("strategic_objectives", "What it is for").hint("One objective on each line.")),
    ]
}

/// What a budget round must honour. `others` are the workspace's other cases.
pub fn round_rules(others: &[Choice]) -> Vec<Question> {
    let mandatory = Field::tick("mandatory", "It must be funded", false);
    vec![
        Question::folded(Field::ticks("requires", "It cannot go ahead without", others.into())),
        Question::folded(Field::ticks("excludes", "It cannot be funded together with", others.into())),
        Question::folded(mandatory.hint("A budget round then includes it whatever its value, as for a legal duty.")),
    ]
}

pub fn sponsor_words() -> Vec<Question> {
    let passage = |name: &str, label: &str, hint: &str| Question::of(Field::long(name, label).hint(hint).optional());
    vec![
        passage("need", "Need", "What is wrong today, and what happens if nothing is done."),
        passage("strategic_fit", "Strategic fit", "How this serves the organisation's plans."),
        passage("commercial_terms", "Commercial terms", "What is bought, from whom, and on what terms."),
        passage("delivery_plan", "Delivery plan", "Who delivers it, in what steps, and by when."),
    ]
}

pub fn discounting(files: &CaseFiles) -> Vec<Question> {
    let period = files.period();
    let basis = Choice::words(|basis: Basis| if basis == Basis::Real { "without inflation" } else { "with inflation" });
    let timing = Choice::words(|timing: Timing| if timing == Timing::End { "the usual" } else { "the middle of it" });
    let avoided = Field::select("avoided_loss", "Loss avoided", cited(files, &[List::Assumptions], None));
    let mut keys = vec![
        Question::of(Field::text("discount_rate", "Discount rate").hint("A year, such as 7.5%.").value("8%").narrow()),
        Question::of(
            Field::text("periods", format!("{}s to count", capital(&period.to_string())))
                .hint("After today.")
                .value("5")
                .narrow(),
        ),
        Question::of(
            Field::text("currency", "Currency").hint("Such as GBP, USD or EUR.").value("GBP").optional().narrow(),
        ),
        Question::folded(
            Field::select("period", "Count in", Choice::words(|_: Period| "")).hint("Years, unless you choose."),
        ),
        Question::folded(Field::select("timing", "When in a period money moves", timing)),
        Question::folded(Field::select("basis", "Prices", basis)),
        Question::folded(Field::text("start_date", "Start date").hint("Such as 1 April 2027. It labels the tables.")),
        Question::folded(Field::text("optimism_uplift", "Uplift for optimism").hint("Added to costs, such as 20%.")),
        Question::folded(avoided.hint("An assumption to show beside the value, and never add to it.")),
    ];
    if files.is_linked() {
        // The workbook does its own discounting. These serve only the lines that are added on top of it.
        keys[..2].iter_mut().for_each(|question| question.field = question.field.clone().one_of_several());
    }
    keys.extend(files.names().into_iter().map(|(id, value)| {
        let (path, hint) = (format!("names.{id}"), format!("Formulas call it {id}."));
        let field = match value.is_array() {
            true => Field::long(path, name(id)).hint(format!("{hint} One line for each {period}, from 0.")),
            false => Field::text(path, name(id)).hint(hint),
        };
        Question::of(field.one_of_several())
    }));
    keys
}

pub fn categories() -> Vec<Choice> {
    Choice::words(|category: Category| match category {
        Category::Measured => "you counted or observed it",
        Category::ExternalReference => "published by someone else",
        Category::ExpertJudgment => "an expert's opinion",
        Category::Forecast => "a prediction",
        Category::Assumption => "taken as true, without proof",
        Category::Inference => "reasoned from other facts",
        Category::Unknown => "an open question",
    })
}

pub fn attestations() -> Vec<Choice> {
    let choice = |word: Attestation, label, hint| Choice::new(word.to_string(), label).hint(hint);
    vec![
        choice(Attestation::Real, "Real", "It comes from the source that is named"),
        choice(Attestation::Authored, "Authored", "Made up for an exercise"),
        choice(Attestation::SimulatedThirdParty, "Simulated", "Made up in the name of an outside source"),
    ]
}

pub fn levels() -> Vec<Choice> {
    Choice::words(|_: Level| "")
}

pub fn options(files: &CaseFiles) -> Vec<Choice> {
    files.options().iter().map(|id| Choice::new(id, name(id))).collect()
}

fn evidence(files: &CaseFiles, entry: Option<&Item>) -> Vec<Question> {
    let others = cited(files, &[List::Assumptions, List::Evidence], entry.and_then(|entry| text(entry, "id")));
    let topics =
        ["cost", "benefit", "technology", "delivery", "security", "data", "compliance", "risk", "adoption", "strategy"];
    let stored = files.entries(List::Evidence).into_iter().flat_map(|item| texts(item.get("tags")));
    let topics = kriterion_core::records::distinct(topics.map(String::from).into_iter().chain(stored));
    let topics = topics.iter().map(|topic| Choice::new(topic, name(topic))).collect();
    vec![
        Question::of(Field::long("claim", "Claim").hint("One fact, forecast or open question, in a sentence.")),
        Question::of(Field::text("source", "Source").hint("Where a reader could check it.")),
        Question::of(Field::radios("category", "What kind of claim is it?", categories())),
        Question::of(Field::radios("attestation", "Is it real?", attestations())),
        Question::of(Field::radios("strength", "How strong is it?", levels())),
        Question::of(
            Field::ticks("tags", "Topics", topics).hint("The committee is told which topics have no evidence."),
        ),
        Question::folded(Field::text("period", "The time that it is about")),
        Question::folded(Field::long("quote", "The source's own words")),
        Question::folded(Field::text("url", "Link")),
        Question::folded(Field::ticks("supports", "It supports", others.clone())),
        Question::folded(Field::ticks("contradicts", "It contradicts", others)),
        Question::folded(Field::select("measures", "It measures", cited(files, &[List::Assumptions], None))),
        Question::folded(
            Field::text("measured_value", "What it measured").hint("Figures from the claim, such as 9% or 380 / 4200."),
        ),
    ]
}

fn assumption(files: &CaseFiles) -> Vec<Question> {
    let example = format!("Such as {}400k, 18% or 12.", files.currency().symbol());
    let unit = Field::text("unit", "Unit")
        .hint("Such as people, or % of invoices. Money and percentages are recognised as you type them.");
    vec![
        Question::of(Field::text("label", "What is uncertain").hint("A short name, such as “yearly saving”.")),
        Question::of(Field::text("value", "Best estimate").hint(example).narrow()),
        Question::of(Field::text("range.0", "Lowest plausible").narrow()),
        Question::of(Field::text("range.1", "Highest plausible").narrow()),
        Question::of(Field::radios("evidence_strength", "How strong is the evidence for it?", levels())),
        Question::of(Field::text("owner", "Who stands behind it").hint("A role, such as CFO.")),
        Question::of(Field::ticks("evidence", "The evidence behind it", cited(files, &[List::Evidence], None))),
        Question::folded(unit),
    ]
}

fn line(files: &CaseFiles) -> Vec<Question> {
    let period = files.period();
    let kinds = Choice::words(|kind: Kind| if kind == Kind::Cost { "money out" } else { "money in, or saved" });
    let series = format!("In place of one amount: a line for each {period} from 0. With both, they are multiplied.");
    let options = Field::ticks("options", "It belongs to", options(files));
    vec![
        Question::of(Field::text("label", "Name").hint("Such as “Licences”.")),
        Question::of(Field::radios("kind", "Cost or benefit", kinds)),
        Question::of(Field::text("formula", format!("Amount each {period}")).hint(amount_hint(files)).one_of_several()),
        Question::of(
            Field::text("at", format!("Only in {period}")).hint("For a one-off. 0 is today.").optional().narrow(),
        ),
        Question::of(Field::text("from", format!("Or from {period}")).hint("Empty means 1.").optional().narrow()),
        Question::of(Field::text("to", format!("To {period}")).hint("Empty means the last.").optional().narrow()),
        Question::of(Field::tick("cash", "It never reaches the bank (freed time, say)", false)),
        Question::of(options.hint("Tick none for every option but doing nothing.")),
        Question::folded(Field::long("values", format!("Amounts {period} by {period}")).hint(series)),
        Question::folded(Field::select("class", "Budget", Choice::words(|_: Class| ""))),
        Question::folded(Field::text("life", "Useful life of capex, in years")),
    ]
}

fn stage(files: &CaseFiles, index: usize) -> Vec<Question> {
    let mut actions = Choice::words(Action::meaning);
    actions.drain(..usize::from(Action::Discovery.rank()));
    let open = cited(files, &[List::Assumptions, List::Evidence], None);
    let options = Field::ticks("options", "It belongs to", options(files));
    vec![
        Question::of(Field::text("label", "Name").hint("Such as “Trial in one office”.")),
        Question::of(Field::radios("action", "What kind of step is it?", actions)),
        Question::of(Field::text("amount", "Amount").hint("Such as £80k, or ask - £80k.").narrow()),
        Question::of(Field::text("duration", "How long").hint("Such as 12 weeks.").optional().narrow()),
        Question::of(Field::ticks("resolves", "What it would settle", open)),
        Question::folded(Field::text("commitment", "Also owed at its end")),
        Question::folded(Field::text("exit_cost", "Cost of leaving at its end")),
        Question::folded(options.hint("Tick none for every option but doing nothing.")),
        Question::folded(Field::tick("funded", "It was funded before this case was written", false)),
    ]
    .into_iter()
    .chain(place(files, index).map(Question::of))
    .collect()
}

fn risk() -> Vec<Question> {
    vec![
        Question::of(Field::long("risk", "What could go wrong").hint("One risk, in a sentence.")),
        Question::of(Field::text("owner", "Who answers for it").hint("A role, such as CIO.")),
        Question::of(Field::radios("likelihood", "How likely is it?", levels())),
        Question::of(Field::radios("impact", "How much harm would it do?", levels())),
        Question::of(Field::long("mitigation", "What is being done about it").optional()),
    ]
}

fn place(files: &CaseFiles, index: usize) -> Option<Field> {
    let others = files.entries(List::Stages).into_iter().enumerate().filter(|(at, _)| *at != index);
    let after = others.map(|(at, stage)| Choice::new(files.stage_place(at + 1), format!("After “{}”", title(stage))));
    let choices: Vec<Choice> = [Choice::new(files.stage_place(0), "First")].into_iter().chain(after).collect();
    (choices.len() > 1).then(|| Field::select("place", "It comes", choices).value(files.stage_place(index)))
}

fn amount_hint(files: &CaseFiles) -> String {
    let constants = files.names().into_iter().map(|(name, _)| name.to_owned());
    let assumptions =
        files.entries(List::Assumptions).into_iter().filter_map(|entry| text(entry, "id")).map(formula_name);
    let names: Vec<String> = assumptions.chain(constants).chain(["ask (the amount asked for)".into()]).collect();
    let symbol = files.currency().symbol();
    format!("A figure such as {symbol}40k, or a formula such as 15% * ask. It can use: {}.", names.join(", "))
}

fn cited(files: &CaseFiles, lists: &[List], except: Option<&str>) -> Vec<Choice> {
    let entries = lists.iter().flat_map(|list| files.entries(*list));
    let choice = |entry| Some(Choice::new(text(entry, "id").filter(|id| Some(*id) != except)?, title(entry)));
    entries.filter_map(choice).collect()
}
