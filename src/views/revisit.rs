//! What is new in a revisited case.

use kriterion_core::case::Assumption;
use kriterion_engine::life::Revisit;
use kriterion_web::document::Block;

pub fn changes(revisit: &Revisit) -> Vec<Block> {
    let Revisit { case, since, .. } = revisit;
    let advice = since.action_before.map_or(String::new(), |action| format!(", which advised {action}"));
    if !revisit.is_new {
        let ids: Vec<&str> = since.withdrawn.iter().map(|item| item.id.as_str()).collect();
        let withdrawn = if ids.is_empty() {
            String::new()
        } else {
            format!(" No seat cited what was withdrawn ({}).", ids.join(", "))
        };
        let run = &since.run;
        let nothing =
            format!("Nothing is new since {run}{advice}.{withdrawn} No model was called, and no run was made.");
        let afresh = "To make a run of the case as it stands, use `kriterion run`.";
        let afresh = (since.action_before.is_none() || !since.values.is_empty()).then(|| Block::note(afresh));
        let table = kriterion_web::changes::table(&since.values);
        return [Block::paragraph(nothing)].into_iter().chain(table).chain(afresh).collect();
    }
    let figures = |assumption: &Assumption| {
        let show = |value| case.currency().quantity(value, assumption.unit.as_deref());
        format!("{} ({} to {})", show(assumption.value), show(assumption.range[0]), show(assumption.range[1]))
    };
    let claim = |verb: &str, id: &str| case.item(id).map(|item| format!("{verb} {id}: {}", item.claim));
    let mut lines: Vec<String> = since.added.iter().filter_map(|id| claim("Added", id)).collect();
    lines.extend(since.changed.iter().filter_map(|old| claim("Changed", &old.id)));
    lines.extend(since.withdrawn.iter().map(|old| format!("Withdrew {}: {}", old.id, old.claim)));
    lines.extend(since.assumptions.iter().map(|change| {
        match (change.before.as_ref().map(figures), change.after.as_ref().map(figures)) {
            (Some(before), Some(after)) if before != after => {
                format!("{} was {before}, and is now {after}.", change.id)
            }
            (Some(_), Some(after)) => format!("{} is still {after}, but its details have changed.", change.id),
            (None, Some(after)) => format!("{} is new, at {after}.", change.id),
            (_, None) => format!("{} was removed.", change.id),
        }
    }));
    lines.extend(since.other.iter().chain(&since.reviews).cloned());
    let news = Block::listed(&format!("New since {}{advice}", since.run), lines.into_iter().map(Into::into));
    news.into_iter().chain(kriterion_web::changes::table(&since.values)).collect()
}
