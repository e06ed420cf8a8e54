//! A case as a whole: its appraisal, or what stands in the way of one.

use super::appraise;
use crate::App;
use crate::access::Who;
use crate::editor::{Editor, address, kinds};
use crate::form::Form;
use crate::page::{Link, Page, link, sentences, with_aside};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use crate::workspace::Site;
use kriterion_core::case::Case;
use kriterion_core::load::{Loaded, load};
use kriterion_core::problem::Problem;
use kriterion_core::vocabulary::Kind;
use kriterion_engine::Error;
use kriterion_engine::life::Account;
use kriterion_service::actuals::track_record;
use kriterion_service::edit::Part;
use kriterion_web::document::{Block, Text, Tone};
use kriterion_web::wording::{date, name};
use kriterion_web::{Analysis, account};

pub fn overview(app: &App, page_request: &PageRequest) -> Answer {
    let site = app.workspace.find(page_request.part("case"))?;
    app.workspace.folder(&site)?;
    let editor = match Editor::at(app, site.clone()) {
        Ok(editor) => editor,
        Err(failure) => return unreadable(&site, &failure),
    };
    let Ok(Loaded { case, appraisal }) = load(&editor.sources) else { return problems(&editor, "") };
    let (analysis, brief, site) = (Analysis::new(&case, appraisal.as_ref()), &case.brief, &editor.site);
    let facts = Block::facts([
        ("Who decides", Some(name(&brief.decision_owner).into())),
        ("Sponsor", brief.sponsor.as_deref().map(|sponsor| name(sponsor).into())),
        ("Decide by", brief.deadline.as_ref().map(|deadline| date(deadline).into())),
    ]);
    let realism = (!case.evidence.is_empty()).then(|| analysis.realism());
    let mut buttons = vec![Link::new("Edit the question", site.url("/question"))];
    let (linking, download) = match case.link() {
        Some(_) => ("The linked workbook", "Download the results"),
        None => ("Link your Excel model", "Download the workbook"),
    };
    buttons.push(Link::new(linking, site.url("/link")));
    buttons.extend(appraisal.as_ref().map(|_| Link::new(download, site.url("/workbook.xlsx"))));
    let is_author = page_request.is(Who::Authors);
    let (to_do, latest) = (to_do(&editor, &case).filter(|_| is_author), super::run::table(app, &brief.id, 1));
    if !case.evidence.is_empty() {
        let marked = to_do.is_none() && latest.is_none();
        buttons.insert(0, Link { marked, ..Link::new("Ask the committee", site.url("/committee")) });
    }
    buttons.extend(appraisal.as_ref().map(|_| Link::new(appraise::TITLE, site.url(appraise::PAGE))));
    let mut page = editor.page("", &brief.title);
    page = page.blocks(realism.into_iter().chain([Block::Question((&brief.decision_requested).into()), facts]));
    let mut headline = analysis.headline();
    let found = app.workspace.runs_dir().and_then(|runs| Ok(Account::load(runs, &brief.id)?));
    if let Err(failure) = &found {
        let text = format!("Funding cannot be added up. {}", sentences(&failure.error));
        page = page.blocks([Block::notice(Tone::Caution, ("account", "unread"), text)]);
    }
    if let Ok(Some(account)) = found {
        page = page.blocks(account::summary(&account));
        buttons.splice(0..0, super::decided::steps(&account));
        headline = account::beside_draft(headline, &account, appraisal.as_ref());
    }
    page = page.buttons(buttons).blocks(latest.into_iter().chain(to_do));
    if appraisal.is_some() {
        let record =
            app.workspace.runs_dir().ok().and_then(|runs| track_record(runs, &brief.id).ok()).unwrap_or_default();
        page = page.blocks(headline).blocks(kriterion_web::track_record::beside(&record, appraisal.as_ref()));
    }
    // A case with costs alone so far would only be told that it loses money.
    if appraisal.is_some() && has_gain(&case) {
        page = page.blocks([analysis.must_be_true(), analysis.numbers(), analysis.findings()].concat());
    }
    if !case.evidence.is_empty() || !case.assumptions.is_empty() {
        page = page.blocks([Block::part("Evidence map", analysis.evidence_map())]);
    }
    let sponsors = Block::paragraph(link("The sponsor's words and risks", site.url(super::sponsor::TAB)));
    let five_cases = kriterion_web::sponsor::five_cases(&case).into_iter().chain([sponsors]).collect();
    page = page.blocks([Block::part("The Green Book's five cases", five_cases)]);
    page.blocks(is_author.then(|| footer(&editor))).show()
}

/// Stands in for any page that needs a case that loads.
pub fn problems(editor: &Editor, tab: &str) -> Answer {
    let row = |problem: &Problem| {
        let (place, address) = place(editor, problem);
        let line = problem.position.as_ref().map(|at| format!("{}, line {}: {}", problem.file, at.line, at.excerpt));
        let what = sentences(&Error::new(&problem.message, &problem.hint));
        vec![link(place, address), with_aside(what, line.unwrap_or_default())]
    };
    let notice = "This case cannot be appraised until these problems are mended. You can mend them one at a time.";
    let table = Block::table("Problems", &["Mend it in", "What is wrong"], editor.problems().iter().map(row));
    editor
        .page(tab, editor.title())
        .blocks([Block::notice(Tone::Bad, ("case", "broken"), notice), table, footer(editor)])
        .show()
}

/// For a case with a file that cannot even be read as text.
fn unreadable(site: &Site, failure: &Failure) -> Answer {
    let notice = Block::notice(Tone::Bad, ("case", "unreadable"), sentences(&failure.error));
    let buttons = [Link::main("Try again", site.url("")), Link::new("Remove this case", site.url("/remove"))];
    Page::new("This case cannot be read")
        .within(Link::new(&site.name, site.url("")), Vec::new())
        .blocks([notice])
        .buttons(buttons)
        .show()
}

pub fn workbook(app: &App, page_request: &PageRequest) -> Answer {
    let editor = Editor::open(app, page_request)?;
    let Loaded { case, appraisal } = editor.folder.check(&editor.sources)?;
    let appraisal = appraisal.ok_or_else(|| Failure::missing("workbook"))?;
    let bytes = kriterion_sheets::workbook(&case, &appraisal).map_err(Error::from)?;
    let kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
    Ok(Reply::Download { name: format!("{}.xlsx", case.brief.id), kind, bytes })
}

pub fn remove(app: &App, page_request: &PageRequest) -> Answer {
    let site = app.workspace.find(page_request.part("case"))?;
    if page_request.posted {
        let place = app.workspace.remove(&site, page_request.actor())?;
        let place =
            if app.is_shared() { "the workspace's folder .removed".into() } else { place.display().to_string() };
        return Ok(Reply::done("/", format!("The case is removed. Its files are now in {place}."), &[]));
    }
    let page = match Editor::at(app, site.clone()) {
        Ok(editor) => editor.page("", format!("Remove “{}”?", editor.title())),
        Err(_) => Page::new(format!("Remove “{}”?", site.name)),
    };
    let about = "Its files are set aside, not erased. Its runs and any decisions on them stay on record.";
    page.say(about).form(Form::new(&page_request.path, "Remove the case").back(site.url(""))).show()
}

fn has_gain(case: &Case) -> bool {
    case.economics.as_ref().is_some_and(|economics| {
        let gains = economics.lines.iter().any(|line| line.kind == Kind::Benefit || !line.options.is_empty());
        gains || economics.workbook.is_some() || economics.avoided_loss.is_some() || economics.lines.len() > 1
    })
}

fn to_do(editor: &Editor, case: &Case) -> Option<Block> {
    let steps = [
        (!case.evidence.is_empty(), "Add evidence", "/evidence", "What you know, and how. The committee needs some."),
        (
            !case.assumptions.is_empty(),
            "Add an assumption",
            "/assumptions",
            "A figure that you are unsure of, with its range.",
        ),
        (has_gain(case), "Add the costs and benefits", "/lines", "Type them in, or import a spreadsheet."),
        (!case.stages().is_empty(), "Add funding stages", "/stages", "Optional: release the money in steps."),
    ];
    let steps = steps.into_iter().filter(|step| !step.0);
    Block::listed("Still to do", steps.map(|(_, text, page, why)| with_aside(link(text, editor.site.url(page)), why)))
}

/// The form that holds a problem, or else the file's text.
fn place(editor: &Editor, problem: &Problem) -> (String, String) {
    let files = &editor.files;
    if problem.keys == ["workbook", "file"] {
        return ("The linked workbook".into(), editor.site.url("/link"));
    }
    let form = files.locate(problem).filter(|_| !files.is_damaged()).map(|(part, _)| match part {
        Part::Question => ("The question".into(), "/question".into()),
        Part::SponsorWords => ("The sponsor's words".into(), "/sponsor/edit".into()),
        Part::Settings => ("Discount rate and horizon".into(), "/discounting".into()),
        Part::Entry(list, index) => {
            (kinds::title(files.entries(list)[index]), address::page(&format!("/{list}"), &files.keys(list)[index]))
        }
    });
    let (place, page) = form.unwrap_or_else(|| (problem.file.clone(), super::text::page(&problem.file)));
    (place, editor.site.url(&page))
}

fn footer(editor: &Editor) -> Block {
    let files =
        editor.sources.files().into_iter().map(|(name, _)| link(&name, editor.site.url(&super::text::page(&name))));
    let files = Text::join(["For experts, the files as text: ".into(), Text::join(files, ", "), ".".into()], "");
    let remove = link("Remove this case", editor.site.url("/remove"));
    Block::part("Housekeeping", vec![Block::note(files), Block::note(remove)])
}
