//! The list of people, and an admin's changes to it. Each change is a signed act.

use crate::App;
use crate::access::{Route, Who};
use crate::form::{Choice, Field, Form};
use crate::page::{Link, Page, link, segment};
use crate::page_request::{Answer, Failure, PageRequest, Reply};
use jiff::ZonedDateTime;
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_engine::Error;
use kriterion_service::ErrorKind;
use kriterion_service::people::{self, Change, ChangeForm, Person, Role, Roster, Workspace};
use kriterion_web::authority;
use kriterion_web::document::Block;

const LIST: &str = "/people";

pub fn routes() -> Vec<Route> {
    vec![
        Route::page(LIST, show, Who::Everyone, Who::Nobody),
        Route::page("/people/new", add, Who::Admins, Who::Admins),
        Route::page("/people/sign", sign_edits, Who::Admins, Who::Admins),
        Route::page("/people/{person}/edit", edit, Who::Admins, Who::Admins),
        Route::page("/people/{person}/remove", remove, Who::Admins, Who::Admins),
    ]
}

struct List {
    workspace: Workspace,
    roster: Roster,
}

fn show(app: &App, page_request: &PageRequest) -> Answer {
    let List { roster, .. } = List::open(app)?;
    let unsigned = roster.unsigned_edits.first().map(|_| Link::new("Sign the edits", "/people/sign"));
    let entries = roster.in_force.people.iter().filter(|_| page_request.is(Who::Admins));
    let entries = entries.map(|person| link(&person.name, address(person, "edit")));
    let mut blocks = authority::roster(&roster);
    // Under the table of people, and above the history.
    blocks.splice(1..1, Block::listed("Change or remove someone", entries));
    Page::new("People")
        .buttons([Link::main("Add a person", "/people/new")].into_iter().chain(unsigned))
        .blocks(blocks)
        .show()
}

fn add(app: &App, page_request: &PageRequest) -> Answer {
    let list = List::open(app)?;
    let id = Field::text("id", "Id").hint("Such as cfo. It stays on their acts for good.");
    let form = Form::new(&page_request.path, "Add to the list").fields([id]).fields(list.fields(&Person::default()));
    list.ask(Page::new("Add a person"), form, page_request, |form| {
        let person = list.entered(form.text("id"), form);
        (format!("{} is on the list.", person.name), Change::Add(person))
    })
}

fn edit(app: &App, page_request: &PageRequest) -> Answer {
    let list = List::open(app)?;
    let person = list.person(page_request)?;
    let page = Page::new(format!("Change {}", person.name));
    let page = page.buttons([Link::new("Remove from the list", address(person, "remove"))]);
    let form = Form::new(&page_request.path, "Sign the change").fields(list.fields(person));
    list.ask(page, form, page_request, |form| {
        (format!("The entry of {} is changed.", person.name), Change::Replace(list.entered(person.id.clone(), form)))
    })
}

fn remove(app: &App, page_request: &PageRequest) -> Answer {
    let list = List::open(app)?;
    let person = list.person(page_request)?;
    let page =
        Page::new(format!("Remove {}?", person.name)).say("They are out at once. What they signed stays on record.");
    list.ask(page, Form::new(&page_request.path, "Remove from the list"), page_request, |_| {
        (format!("{} is off the list.", person.name), Change::Remove(person.id.clone()))
    })
}

fn sign_edits(app: &App, page_request: &PageRequest) -> Answer {
    let list = List::open(app)?;
    let Some(edits) = Block::listed("What was edited by hand", list.roster.unsigned_edits.iter().map(Into::into))
    else {
        return Ok(Reply::to(LIST));
    };
    let page =
        Page::new("Sign the edits to people.toml").say("Sign only if you agree with each of them.").blocks([edits]);
    list.ask(page, Form::new(&page_request.path, "Sign the edits"), page_request, |_| {
        ("The edits are signed.".into(), Change::SignFile)
    })
}

fn address(person: &Person, page: &str) -> String {
    format!("{LIST}/{}/{page}", segment(&person.id))
}

impl List {
    fn open(app: &App) -> Result<Self, Failure> {
        let workspace = Workspace::around(app.workspace.root())?.ok_or_else(|| Failure::missing("list of people"))?;
        Ok(Self { roster: people::roster(&workspace)?, workspace })
    }

    fn person(&self, page_request: &PageRequest) -> Result<&Person, Failure> {
        self.roster.in_force.find(page_request.part("person")).ok_or_else(|| Failure::missing("person"))
    }

    fn fields(&self, person: &Person) -> [Field; 5] {
        let roles = Choice::words(|role| match role {
            Role::Reader => "reads everything that is not sealed, as every role does",
            Role::Author => "writes cases, and reports on them",
            Role::Member => "gives views",
            Role::Approver => "decides and countersigns",
            Role::Admin => "changes this list",
        });
        let unit = self.roster.in_force.currency.as_deref().unwrap_or("each case's own currency");
        [
            Field::text("name", "Name").showing(&person.name),
            Field::ticks("roles", "Roles", roles).values(person.roles.iter().map(Role::to_string)),
            Field::text("limit", "Limit")
                .optional()
                .hint(format!("The most that an approver may have released on one case, in {unit}. Empty is no limit."))
                .values(person.limit.map(|limit| quantity::grouped(limit, ','))),
            Field::text("email", "Email")
                .optional()
                .hint("The address that they sign in with.")
                .values(person.email.clone()),
            Field::text("key", "SSH public key").optional().hint("For the command line.").values(person.key.clone()),
        ]
    }

    fn entered(&self, id: String, form: &mut Form) -> Person {
        let currency = Currency(self.roster.in_force.currency.as_deref().unwrap_or("GBP"));
        Person {
            id,
            name: form.text("name"),
            roles: form.values("roles").iter().filter_map(|role| role.parse().ok()).collect(),
            limit: form.read("limit", |text| Ok(quantity::amount(text, currency)?)),
            key: form.optional("key"),
            email: form.optional("email"),
        }
    }

    /// Shows a form, and signs the change that comes back on it. `change` also gives what to say once that is done.
    fn ask(
        &self,
        page: Page,
        form: Form,
        page_request: &PageRequest,
        change: impl FnOnce(&mut Form) -> (String, Change),
    ) -> Answer {
        let reason = Field::long("reason", "Why").optional().hint("It goes on record with the change.");
        let mut form = form.fields([reason]).back(LIST).filled(page_request);
        let seen =
            if page_request.posted { page_request.get("seen").parse().unwrap_or(0) } else { self.roster.version };
        if let Some((news, change)) = page_request.posted.then(|| change(&mut form)).filter(|_| form.is_sound()) {
            let request = ChangeForm { change, reason: form.optional("reason"), seen: Some(seen) };
            match people::change(&self.workspace, &request, page_request.actor(), &ZonedDateTime::now()) {
                Ok(_) => return Ok(Reply::done(LIST, news, &[])),
                // The form holds a whole entry, so to send it again would undo the other change unseen.
                Err(error) if error.kind == ErrorKind::Conflict && seen != self.roster.version => {
                    form.refuse("", &Error::new(error.message, "open this page again from the list"))
                }
                Err(error) => form.refuse_for(error),
            }
        }
        page.form(form.hide("seen", seen.to_string())).show()
    }
}
