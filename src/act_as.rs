//! `--as PERSON [--key FILE]`, which every command that records an act or edits a case takes.

use crate::terminal;
use anyhow::Result;
use kriterion_engine::case_folder::{Author, CaseFolder};
use kriterion_people::{Key, KeyError, public_key};
use kriterion_service::people::{Actor, Workspace};
use std::path::{Path, PathBuf};

const KEY: &str = "KRITERION_KEY";
const PASSPHRASE: &str = "KRITERION_KEY_PASSPHRASE";

#[derive(Clone, Default, clap::Args)]
pub struct ActAs {
    /// Who is acting: an id in the workspace's people.toml or, where there is none, a name
    #[arg(long = "as", value_name = "PERSON")]
    as_person: Option<String>,
    /// That person's private SSH key [default: $KRITERION_KEY, or else the one in ~/.ssh that is listed for them]
    #[arg(long = "key", value_name = "FILE", requires = "as_person")]
    key_file: Option<PathBuf>,
}

impl ActAs {
    /// Who acts on the run, case or workspace at this path.
    pub fn actor(&self, path: impl AsRef<Path>) -> Result<Actor> {
        match Workspace::find(path)? {
            Some(workspace) => self.actor_in(&workspace),
            None if self.key_file.is_some() => Err(terminal::fail(
                "there is no people.toml here or in any folder above, so nothing can be signed",
                "give the command from the workspace, or leave out --key to record a typed name",
            )),
            None => Ok(Actor::Typed),
        }
    }

    pub fn actor_in(&self, workspace: &Workspace) -> Result<Actor> {
        let lists = workspace.require_lists()?;
        let Some(id) = self.name() else {
            let refusal = workspace.needs_a_person("act here");
            return Err(terminal::fail(refusal.error.message, "say who you are, with --as PERSON --key FILE"));
        };
        let listed = lists.key_of(id)?;
        let named = self.key_file.clone().or(std::env::var_os(KEY).map(PathBuf::from));
        let Some(file) = named.or_else(|| in_ssh_folder(&listed)) else {
            let message = format!("the key that is listed for `{id}` is not in ~/.ssh");
            return Err(terminal::fail(message, format_args!("give its file with --key, or set {KEY}")));
        };
        let key = Key::parse(&fs_err::read_to_string(&file)?).map_err(|error| unusable(&file, error))?;
        // No one is asked for the passphrase of a key that would be refused anyway.
        let key = if key.is_locked() && key.public() == listed { unlock(&key, &file)? } else { key };
        Ok(Actor::with_key(workspace, id, key)?)
    }

    /// Who makes or edits the case at this path.
    pub fn author(&self, path: impl AsRef<Path>) -> Result<Author> {
        Ok(Author::new(self.actor(path)?, self.name()))
    }

    /// The case, for this person to change. It refuses someone who may not.
    pub fn editing(&self, case: CaseFolder) -> Result<CaseFolder> {
        let author = self.author(case.path())?;
        let case = case.acting_as(author);
        case.require_author()?;
        Ok(case)
    }

    pub fn name(&self) -> Option<&str> {
        self.as_person.as_deref()
    }

    /// `--as` stands in for `--owner`.
    pub fn owner(&self, typed: Option<String>) -> String {
        typed.or(self.as_person.clone()).unwrap_or_default()
    }
}

/// The private key beside the `.pub` file that holds this public key.
fn in_ssh_folder(listed: &str) -> Option<PathBuf> {
    let files = fs_err::read_dir(std::env::home_dir()?.join(".ssh")).ok()?.flatten().map(|entry| entry.path());
    let holds_it = |file: &PathBuf| {
        fs_err::read_to_string(file).is_ok_and(|text| public_key(&text).is_ok_and(|key| key == listed))
    };
    let mut public = files.filter(|file| file.extension().is_some_and(|ending| ending == "pub"));
    public.find(holds_it).map(|file| file.with_extension(""))
}

fn unlock(key: &Key, file: &Path) -> Result<Key> {
    let terminal = console::Term::stderr();
    let passphrase = match std::env::var(PASSPHRASE) {
        Ok(passphrase) => passphrase,
        Err(_) if terminal.is_term() => {
            terminal::note(format_args!("Passphrase for {}:", file.display()));
            terminal.read_secure_line()?
        }
        Err(_) => return Err(unusable(file, KeyError::Locked)),
    };
    key.unlock(&passphrase).map_err(|error| unusable(file, error))
}

fn unusable(file: &Path, error: KeyError) -> anyhow::Error {
    let hint = match error {
        KeyError::Public => "give the private key, which is the file without .pub".into(),
        KeyError::Locked => format!("give the command in a terminal, to be asked for it, or set {PASSPHRASE}"),
        KeyError::WrongPassphrase => "try again".into(),
        KeyError::Unreadable | KeyError::Unsupported => {
            "make a key with `ssh-keygen -t ed25519`, or convert an older one with `ssh-keygen -p -f FILE`".into()
        }
    };
    terminal::fail(format_args!("{} {error}", file.display()), hint)
}
