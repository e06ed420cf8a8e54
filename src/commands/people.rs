use crate::act_as::ActAs;
use crate::terminal;
use anyhow::Result;
use jiff::ZonedDateTime;
use kriterion_core::money::Currency;
use kriterion_core::quantity;
use kriterion_core::vocabulary::parse_word;
use kriterion_people::public_key;
use kriterion_service::people::{self, Change, ChangeForm, People, Person, Role, Roster, Workspace};
use std::path::{Path, PathBuf};

/// List the workspace's people, or change the list by a signed act
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Args)]
pub struct WorkspaceArg {
    /// The workspace, or any folder in it
    #[arg(long, value_name = "DIR", default_value = ".", global = true)]
    workspace: PathBuf,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show who is listed, any edits that are not signed, and each signed change. This is the default
    List,
    /// Add a person
    #[command(mut_arg("name", |name| name.required(true)), mut_arg("roles", |roles| roles.required(true)))]
    Add(Entry),
    /// Change a person's entry. What you leave out stays
    Set(Entry),
    /// Remove a person. Their earlier acts stay valid
    Remove {
        /// The person's id
        id: String,
        #[command(flatten)]
        admin: Admin,
    },
    /// Sign people.toml as it has been edited by hand
    Sign(Admin),
    /// Write a lost people.toml again, from the list that was last signed
    Restore,
    /// Print every key that has been listed, as an allowed-signers file for an auditor to confirm
    Keys,
}

#[derive(clap::Args)]
struct Entry {
    /// The person's id, such as cfo
    id: String,
    /// As papers show it
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// reader, author, member, approver or admin; may be repeated. Give all that they are to have
    #[arg(long = "role", visible_alias = "roles", value_name = "ROLE", value_delimiter = ',', value_parser = parse_word::<Role>)]
    roles: Vec<Role>,
    /// The most that they may have released on one case, such as 250k; or none
    #[arg(long, value_name = "AMOUNT")]
    limit: Option<String>,
    /// Their .pub file, or the line in it; or none
    #[arg(long, value_name = "FILE")]
    public_key: Option<String>,
    /// The address with which they sign in; or none
    #[arg(long, value_name = "ADDRESS")]
    email: Option<String>,
    #[command(flatten)]
    admin: Admin,
}

#[derive(clap::Args)]
struct Admin {
    #[command(flatten)]
    who: ActAs,
    /// Why. It goes on record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let workspace = args.workspace.find()?;
    let signed = || workspace.require_lists().map(|lists| lists.latest());
    let (change, admin) = match args.command.unwrap_or(Command::List) {
        Command::List => return show(&people::roster(&workspace)?, args.json),
        Command::Restore => {
            let roster = people::restore(&workspace)?;
            terminal::warn("anyone who had been removed only by hand is listed again");
            return show(&roster, args.json);
        }
        Command::Keys if args.json => {
            return terminal::print_json(&serde_json::json!({ "allowed_signers": workspace.allowed_signers()? }));
        }
        Command::Keys => {
            terminal::print(workspace.allowed_signers()?.trim_end());
            terminal::note("These come from the workspace itself. Confirm each with its holder before you rely on it.");
            return Ok(());
        }
        Command::Add(entry) => (Change::Add(entry.over(Person::default(), &signed()?)?), entry.admin),
        Command::Set(entry) => {
            // An entry that was cut down by hand is not built up again by a change to something else in it.
            let (signed, in_force) = (signed()?, workspace.require_lists()?.in_force());
            let Some(listed) = signed.find(&entry.id) else {
                return Err(terminal::fail(
                    format_args!("`{}` is not on the signed list", entry.id),
                    "use `people add`",
                ));
            };
            let standing = in_force.find(&entry.id).cloned().unwrap_or(Person { roles: Vec::new(), ..listed.clone() });
            (Change::Replace(entry.over(standing, &signed)?), entry.admin)
        }
        Command::Remove { id, admin } => (Change::Remove(id), admin),
        Command::Sign(admin) => (Change::SignFile, admin),
    };
    let actor = admin.who.actor_in(&workspace)?;
    let form = ChangeForm { change, reason: admin.reason, seen: None };
    show(&people::change(&workspace, &form, &actor, &ZonedDateTime::now())?, args.json)
}

fn show(roster: &Roster, json: bool) -> Result<()> {
    if json {
        return terminal::print_json(roster);
    }
    terminal::show(&kriterion_web::authority::roster(roster));
    Ok(())
}

impl WorkspaceArg {
    pub fn find(&self) -> Result<Workspace> {
        Workspace::around(&self.workspace)?.ok_or_else(|| {
            let message = format!("there is no people.toml in {} or in any folder above", self.workspace.display());
            terminal::fail(message, "the first list is written by hand: see docs/people.md")
        })
    }
}

impl Entry {
    /// The person, with whatever was given in place of what they had.
    fn over(&self, person: Person, list: &People) -> Result<Person> {
        let limit = |text: &str| {
            quantity::amount(text, Currency(list.currency.as_deref().unwrap_or("GBP")))
                .map_err(|error| terminal::fail(error, "write the --limit like 250000 or 250k"))
        };
        Ok(Person {
            id: if person.id.is_empty() { self.id.clone() } else { person.id },
            name: self.name.clone().unwrap_or(person.name),
            roles: if self.roles.is_empty() { person.roles } else { self.roles.clone() },
            limit: changed(&self.limit, person.limit, limit)?,
            key: changed(&self.public_key, person.key, read_public_key)?,
            email: changed(&self.email, person.email, |email| Ok(email.into()))?,
        })
    }
}

fn changed<T>(given: &Option<String>, before: Option<T>, read: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
    match given.as_deref() {
        None => Ok(before),
        Some(text) if text.eq_ignore_ascii_case("none") => Ok(None),
        Some(text) => read(text).map(Some),
    }
}

fn read_public_key(given: &str) -> Result<String> {
    let line = if Path::new(given).is_file() { fs_err::read_to_string(given)? } else { given.into() };
    public_key(&line).map_err(|_| {
        terminal::fail(
            "--public-key is neither an SSH public key nor a file that holds one",
            "give the person's .pub file",
        )
    })
}
