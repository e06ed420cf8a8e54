//! What a run's seats would correct, each with a button that adopts it into the case.

use super::run::Record;
use crate::App;
use crate::editor::Editor;
use crate::form::{Field, Form};
use crate::page::{link, sentences};
use crate::page_request::{Answer, PageRequest, Reply};
use kriterion_core::money::Currency;
use kriterion_engine::Error;
use kriterion_service::corrections::{self, AdoptRequest, InCase};
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::{Advice, Analysis, CorrectionsView};

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    if record.disclosure() == Advice::Omitted {
        return Ok(Reply::to(record.url("")));
    }
    let (folder, mut page) = (&record.run.folder, record.page("/corrections", "Corrections"));
    let caution = |text: String| [Block::notice(Tone::Bad, ("corrections", "refused"), text)];
    let cases = app.workspace.cases().into_iter().filter_map(|site| Editor::at(app, site).ok());
    let cases: Vec<Editor> =
        cases.filter(|case| case.files.brief("id") == Some(&record.run.manifest.case_id)).collect();
    let case = match &cases[..] {
        [case] if case.folder.load().is_ok() => Ok(case),
        [] => Err("Its case is not in this workspace"),
        [_] => Err("Its case has problems that must be mended first"),
        _ => Err("Several cases in this workspace have its case's id"),
    };
    match case {
        Err(why) => page = page.blocks(caution(format!("{why}, so nothing can be adopted here."))),
        Ok(case) if page_request.posted => {
            let (correction, event_happened) =
                (page_request.get("correction").into(), !page_request.get("event_happened").is_empty());
            match corrections::adopt(
                folder,
                &case.folder.clone().acting_as(page_request.actor()),
                &AdoptRequest { correction, event_happened },
            ) {
                Ok(adopted) => return Ok(Reply::done(record.url("/corrections"), adopted.summary, &adopted.warnings)),
                Err(error) => {
                    page = page.blocks(caution(format!("Nothing was changed. {}", sentences(&Error::from(error)))))
                }
            }
        }
        Ok(_) => {}
    }

    let all = corrections::list(folder, case.ok().map(|case| &case.folder))?;
    let view = CorrectionsView { audit: &all.audit, currency: Currency(&all.currency) };
    page = page.blocks([Analysis::new(&record.run.case, None).realism()]).blocks(view.opening());
    if let Some(case) = case.ok().filter(|_| all.in_case.values().any(|each| *each == InCase::Adopted)) {
        let steps =
            [link("See the case", case.site.url("")), link("undo the latest change to it", case.site.url("/undo"))];
        page =
            page.say(Text::join(["This run and its paper stay as they were.".into(), Text::join(steps, ", or ")], " "));
    }
    let state = |id: &str| all.in_case.get(id).map(InCase::to_string);
    let seats = all.audit.corrections.iter().map(|it| (&it.id, &it.proposal, view.correction(it, state(&it.id))));
    let people = all.from_people.iter().map(|it| (&it.id, &it.priced, view.of_person(it, state(&it.id))));
    for (id, priced, block) in seats.chain(people) {
        page = page.blocks([block]);
        if all.in_case.get(id) == Some(&InCase::Open) {
            let event = priced.correction.event.iter();
            let happened =
                event.map(|event| Field::tick("event_happened", &format!("This has now happened: {event}"), false));
            let form = Form::new(&page_request.path, format!("Adopt {id} into the case"));
            page = page.form(form.hide("correction", id).fields(happened));
        }
    }
    page.blocks(view.others()).show()
}
