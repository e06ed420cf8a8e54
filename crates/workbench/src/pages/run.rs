//! A run, and the one step that a person can take next.
//!
//! Blind first: until a view or a decision is on record, the advice is in no page and no download.

use super::{decide, decided, download, panel, progress};
use crate::App;
use crate::access::Who;
use crate::editor::Editor;
use crate::jobs::Liveness;
use crate::page::{Link, Page, link, segment, with_aside};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use kriterion_engine::life::{Account, Act, Life, Recorded};
use kriterion_engine::store::{Manifest, Run, RunFolder, Status};
use kriterion_engine::workspace::{People, Role};
use kriterion_web::document::{Block, Document, Text};
use kriterion_web::wording::{date, time, word};
use kriterion_web::{Advice, Report};

/// A run with all that people have recorded on it.
pub struct Record {
    pub run: Run,
    pub life: Life,
    pub account: Account,
    pub liveness: Liveness,
    /// The people of the workspace, if it has any.
    pub list: Option<People>,
    case_url: Option<String>,
}

/// A run as a list shows it.
pub struct Listed {
    pub id: String,
    pub manifest: Manifest,
    pub life: Life,
    pub liveness: Liveness,
    audience: Audience,
    awaits_countersignature: bool,
}

/// Who gives views and decides in this workspace.
#[derive(Clone, Copy, PartialEq)]
enum Audience {
    OnePerson,
    Approvers,
    MembersAndApprovers,
}

pub fn show(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let with_downloads = |reply| match reply {
        Reply::Page(page) => page.buttons(download::buttons(&record.url("/paper"))).show(),
        other => Ok(other),
    };
    if let Some(awaiting) = record.awaiting().filter(|_| record.life.decision.is_none()) {
        return decide::countersign::pending(&record, awaiting, page_request);
    }
    match record.disclosure() {
        _ if !record.has_advice() => progress::show(app, page_request, &record),
        _ if record.awaits_people() => panel::overview(&record, page_request),
        Advice::Omitted => decide::ask_first_view(&record, decide::first_view_form(&record)).and_then(with_downloads),
        Advice::Folded => analysis(&record, page_request),
        Advice::Open => decided::show(&record, page_request).and_then(with_downloads),
    }
}

pub fn paper(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let page = record.page("/paper", "Board paper").buttons(download::buttons(&record.url("/paper")));
    page.blocks(record.document(record.disclosure()).blocks()).show()
}

pub fn download(app: &App, page_request: &PageRequest) -> Answer {
    let record = Record::open(app, page_request)?;
    let (document, page) = (record.document(record.disclosure()), record.page("/paper", "Before you download"));
    download::reply(app, page_request, &document, &record.run.manifest.case_id, page)
}

/// The question, the figures and the evidence, with nothing that a model wrote.
fn analysis(record: &Record, page_request: &PageRequest) -> Answer {
    let mut document = record.document(Advice::Omitted);
    document.opening.retain(|block| !matches!(block, Block::Notice(notice) if notice.mark.0 == "advice"));
    let (about, next) = match record.run.manifest.has_no_model() {
        true => {
            ("No model was asked, so there is no recommendation. Read the analysis, and decide.", "Record a decision")
        }
        false => ("Read the analysis below, and then see what the committee advises.", "Reveal the recommendation"),
    };
    let may_decide = record.account.may_decide(page_request.actor()).is_ok() && page_request.is(Who::Approvers);
    let about = if may_decide { about } else { "This waits for an approver's decision." };
    let reveal = || may_decide.then(|| Link::main(next, record.url("/decide")));
    let buttons = reveal().into_iter().chain(download::buttons(&record.url("/paper")));
    let page = record.page("", "Read the analysis").say(about).buttons(buttons);
    page.blocks(document.blocks()).buttons(reveal()).show()
}

pub fn url(id: &str, page: &str) -> String {
    format!("/runs/{}{page}", segment(id))
}

/// Newest first. The portfolio names any run that cannot be read.
pub fn list(app: &App) -> Vec<Listed> {
    let audience = match kriterion_service::panel::people(app.workspace.root()) {
        Ok(None) => Audience::OnePerson,
        Ok(Some(people)) if people.with_role(Role::Member).next().is_some() => Audience::MembersAndApprovers,
        _ => Audience::Approvers,
    };
    let listed = |folder: RunFolder| {
        let (manifest, liveness) = app.runs.look(&folder).ok()?;
        let (id, life) = (folder.id(), Life::load(&folder).ok()?);
        // An act under another run may have made a referral lapse, and only the account knows that.
        let is_referred = life.decision.is_none() && life.events.iter().any(|it| matches!(it.act, Act::Referral(_)));
        let awaits_countersignature = is_referred
            && app.workspace.runs_dir().is_ok()
            && Account::of_run(&folder).is_ok_and(|account| account.history.awaiting_on(&id).is_some());
        Some(Listed { id, manifest, life, liveness, audience, awaits_countersignature })
    };
    let mut runs: Vec<Listed> = app.workspace.runs().unwrap_or_default().into_iter().filter_map(listed).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.manifest.started_at));
    runs
}

/// A case's newest runs, if it has any.
pub fn table(app: &App, case_id: &str, most: usize) -> Option<Block> {
    let runs = list(app).into_iter().filter(|run| run.manifest.case_id == case_id).take(most);
    let row = |run: Listed| {
        let models: Vec<&str> = run.manifest.models.iter().map(|model| model.spec.as_str()).collect();
        vec![time(run.manifest.started_at).into(), Text::from(models.join(", ")).or("No model".into()), run.summary()]
    };
    let (rows, title): (Vec<_>, _) = (runs.map(row).collect(), if most == 1 { "Latest run" } else { "Runs" });
    (!rows.is_empty())
        .then(|| Block::part(title, vec![Block::table(title, &["Started", "Model", "Where it stands"], rows)]))
}

impl Listed {
    /// Where it stands, as a link to it. It says nothing of the advice.
    pub fn summary(&self) -> Text {
        let state = match (self.liveness, self.manifest.status, &self.life.decision) {
            (Liveness::Here | Liveness::Elsewhere, ..) => "The committee is at work",
            (_, Status::Complete, None) => self.next_step(),
            (_, Status::Complete, Some(_)) => "Decided",
            _ if self.manifest.is_final() => "No verdict",
            _ => "Stopped; can be resumed",
        };
        let decided = self
            .life
            .decision
            .as_ref()
            .map(|made| format!("{}, decided {}", word(made.action), date(made.time.strftime("%F"))));
        with_aside(link(state, url(&self.id, "")), decided.unwrap_or_default())
    }

    /// For a run that is complete and has no decision.
    fn next_step(&self) -> &'static str {
        let takes_views = !self.manifest.has_no_model() || self.audience == Audience::MembersAndApprovers;
        match (self.audience, takes_views && self.life.awaits_first_view()) {
            _ if self.awaits_countersignature => "Referred for countersignature",
            _ if !self.life.panel().sealed.is_empty() => "Members are giving their views",
            (Audience::OnePerson, true) => "Ready for your view",
            (Audience::OnePerson, false) => "Ready for your decision",
            (_, true) => "Ready for people's views",
            (_, false) => "Ready for a decision",
        }
    }
}

impl Record {
    pub fn open(app: &App, page_request: &PageRequest) -> Result<Self, Failure> {
        let folder = Some(app.workspace.run(page_request.part("run"))?).filter(|folder| folder.exists());
        let folder = folder.ok_or_else(|| Failure::missing("run"))?;
        let (manifest, liveness) = app.runs.look(&folder)?;
        if liveness == Liveness::Still {
            kriterion_service::record::require_sound(&folder)?;
        }
        let mut cases = app.workspace.cases().into_iter().filter_map(|site| Editor::at(app, site).ok());
        let case_url =
            cases.find(|case| case.files.brief("id") == Some(&manifest.case_id)).map(|case| case.site.url(""));
        // The account reads the runs beside this one, so none of them may lead outside.
        let account = app.workspace.runs_dir().and_then(|_| Ok(Account::of_run(&folder)?))?;
        let list = match page_request.actor().people() {
            Some(people) => Some(people.clone()),
            None => kriterion_service::panel::people(folder.path())?,
        };
        Ok(Self { run: Run::load(&folder)?, life: Life::load(&folder)?, account, liveness, list, case_url })
    }

    pub fn url(&self, page: &str) -> String {
        url(&self.run.folder.id(), page)
    }

    pub fn case_url(&self, page: &str) -> Option<String> {
        self.case_url.as_ref().map(|case| format!("{case}{page}"))
    }

    pub fn page(&self, tab: &str, title: &str) -> Page {
        let tabs = [("This run", ""), ("Board paper", "/paper")];
        let mut tabs =
            tabs.map(|(text, page)| Link { marked: page == tab, ..Link::new(text, self.url(page)) }).to_vec();
        if self.list.is_some() && self.has_advice() {
            tabs.push(Link { marked: tab == panel::TAB, ..Link::new(panel::TITLE, self.url(panel::TAB)) });
        }
        let has_corrections = self.run.deliberation.audit.is_some() || !self.life.panel().corrections().is_empty();
        // Even that there are corrections would give the advice away, so every audit has the tab once it is unsealed.
        if has_corrections && self.disclosure() != Advice::Omitted {
            tabs.push(Link { marked: tab == "/corrections", ..Link::new("Corrections", self.url("/corrections")) });
        }
        tabs.extend(self.case_url("").map(|case| Link::new("Back to the case", case)));
        let owner = Link::new(&self.run.case.brief.title, self.case_url("").unwrap_or(self.url("")));
        Page::new(title).within(owner, tabs).drawing_on(self.url("/paper"))
    }

    pub fn has_advice(&self) -> bool {
        self.liveness == Liveness::Still && self.run.manifest.status == Status::Complete
    }

    /// How much of the advice may be shown.
    pub fn disclosure(&self) -> Advice {
        match &self.life.decision {
            _ if self.life.awaits_first_view() && !self.run.manifest.has_no_model() => Advice::Omitted,
            None => Advice::Folded,
            Some(_) => Advice::Open,
        }
    }

    pub fn document(&self, advice: Advice) -> Document {
        self.report().document(advice)
    }

    pub fn report(&self) -> Report<'_> {
        Report::new(&self.run, &self.life).with_account(&self.account)
    }

    /// Goes back to the run, once an event is on record.
    pub fn recorded(&self, news: &str, recorded: Recorded) -> Answer {
        let news = if recorded.repeated { "That was already on record, so nothing was added." } else { news };
        Ok(Reply::done(self.url(""), news, &recorded.warnings))
    }
}
