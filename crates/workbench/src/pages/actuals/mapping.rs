//! A choice for each account: the line that it belongs to.

use super::{TAB, with_actuals};
use crate::App;
use crate::form::{Choice, Field, Form};
use crate::page_request::{Answer, PageRequest, Reply};
use jiff::Timestamp;
use kriterion_core::money::count;
use kriterion_core::vocabulary::Kind;
use kriterion_service::actuals::{AccountLine, Assignment, CaseActuals, Destination, Target};

const ABOUT: &str = "Set aside an account that is neither a cost nor a benefit, such as creditors, VAT or the bank. \
                     Until an account is mapped, a net debit on it counts as spend. Your choices hold for later extracts.";

/// Lists each account that a form showed, as `key=choice`.
const SHOWN: &str = "shown";

pub fn edit(app: &App, page_request: &PageRequest) -> Answer {
    with_actuals(app, page_request, |editor, actuals| {
        let back = editor.site.url(TAB);
        let Some(statement) = actuals.statement()?.filter(|all| !all.accounts.is_empty()) else {
            return Ok(Reply::to(back));
        };
        let form = Form::new(&page_request.path, "Save the mapping").back(&back);
        let mut form = with_choices(form, actuals, &statement.accounts, page_request);
        if page_request.posted {
            match actuals.map(&changes(page_request), page_request.actor(), Timestamp::now()) {
                Ok(changed) => {
                    let news = if changed.is_written { "The mapping is saved." } else { "Saved. Nothing had changed." };
                    return Ok(Reply::done(back, news, &changed.warnings));
                }
                Err(error) => form.refuse_for(error),
            }
        }
        editor.page(TAB, "Map the accounts").form(form).show()
    })
}

pub fn with_choices(
    mut form: Form,
    actuals: &CaseActuals,
    accounts: &[AccountLine],
    page_request: &PageRequest,
) -> Form {
    let lines =
        actuals.lines().map(|line| Choice::new(format!("line:{}", line.id), &line.label).hint(line.kind.to_string()));
    let others =
        [("cost", "Another cost, with no line"), ("benefit", "Another benefit, with no line"), ("aside", "Set aside")];
    let others = others.map(|(value, label)| Choice::new(value, label));
    let choices: Vec<Choice> = [Choice::new("", "Not mapped")].into_iter().chain(lines).chain(others).collect();
    let mut fields = Vec::new();
    for AccountLine { total, target } in accounts {
        let stored = match target {
            Some(Target::Line { id, .. }) => format!("line:{id}"),
            Some(Target::Other { kind }) => kind.to_string(),
            Some(Target::SetAside) => "aside".into(),
            None => String::new(),
        };
        let name = field_name(&total.key);
        let value = page_request.all(&name).last().filter(|_| page_request.posted).unwrap_or(&stored).to_owned();
        let hint = format!("{}, net {}", count(total.rows as f64, "row"), total.net.exact(actuals.case.currency()));
        fields.push(Field::select(name, &total.name, choices.clone()).hint(hint).value(value).one_of_several());
        form = form.hide(SHOWN, format!("{}={stored}", total.key));
    }
    form.group("Which line does each account belong to?", ABOUT, fields)
}

/// Only what the person changed, so that someone else's mapping of another account is kept.
pub fn changes(page_request: &PageRequest) -> Vec<Assignment> {
    let change = |(key, before): (&str, &str)| {
        let to = match page_request.all(&field_name(key)).last().filter(|chosen| *chosen != before)? {
            "" => Destination::Unmapped,
            "cost" => Destination::Other(Kind::Cost),
            "benefit" => Destination::Other(Kind::Benefit),
            "aside" => Destination::SetAside,
            line => Destination::Line(line.strip_prefix("line:").unwrap_or(line).into()),
        };
        Some(Assignment { account: key.into(), to })
    };
    page_request.all(SHOWN).filter_map(|shown| shown.split_once('=')).filter_map(change).collect()
}

fn field_name(key: &str) -> String {
    format!("account-{}", key.replace(' ', "-"))
}
