//! The people of a workspace, with their roles and limits.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use unicode_normalization::UnicodeNormalization;

/// Half of the smallest coin.
const ROUNDING: f64 = 0.005;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct People {
    /// The currency of the limits. With none, a limit is read in each case's own currency.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    pub people: Vec<Person>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub id: String,
    pub name: String,
    pub roles: Vec<Role>,
    /// The most that this person may have released on one case. `None` is no limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<f64>,
    /// An OpenSSH public key, without its comment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
}

/// Anyone who has a role may read. Apart from that, no role brings another with it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Reader,
    Author,
    Member,
    Approver,
    Admin,
}

impl People {
    pub fn find(&self, id: &str) -> Option<&Person> {
        self.people.iter().find(|person| person.id.eq_ignore_ascii_case(id.trim()))
    }

    pub fn with_email(&self, email: &str) -> Option<&Person> {
        self.people.iter().find(|person| person.email.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(email)))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(move |person| person.has(role))
    }

    /// True when the person's limit allows this total on one case. `None` is a total that is not known.
    pub fn covers(&self, person: &Person, total: Option<f64>, currency: &str) -> bool {
        covers(person.limit, self.currency.as_deref(), total, currency)
    }

    /// What this list and the other both grant. So an edit that no one has signed can take away, and cannot give.
    pub fn narrowed_by(&self, other: &Self) -> Self {
        let narrowed = |person: &Person| {
            let edited =
                other.find(&person.id).filter(|edited| edited.has(Role::Reader) && person.has(Role::Reader))?;
            let roles: Vec<Role> = person.roles.iter().copied().filter(|role| edited.has(*role)).collect();
            let is_same_email = |own: &String| edited.email.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(own));
            Some(Person {
                roles: if roles.is_empty() { vec![Role::Reader] } else { roles },
                limit: person.limit.into_iter().chain(edited.limit).reduce(f64::min),
                key: person.key.clone().filter(|_| edited.key == person.key),
                email: person.email.clone().filter(is_same_email),
                ..person.clone()
            })
        };
        Self { currency: self.currency.clone(), people: self.people.iter().filter_map(narrowed).collect() }
    }
}

impl Person {
    pub fn has(&self, role: Role) -> bool {
        has(&self.roles, role)
    }

    pub fn has_any(&self, roles: &[Role]) -> bool {
        roles.iter().any(|role| self.has(*role))
    }

    /// True when typed text is this person's id, name or email, whatever its capitals, accents, spaces and punctuation.
    pub fn is_named(&self, text: &str) -> bool {
        let plain = |text: &str| text.nfkd().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
        let text = plain(text);
        !text.is_empty() && [&self.id, &self.name].into_iter().chain(&self.email).any(|own| plain(own) == text)
    }
}

impl Role {
    /// Such as `author, approver`.
    pub fn all_of(roles: &[Self]) -> String {
        roles.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }

    /// Such as `author or approver`.
    pub fn any_of(roles: &[Self]) -> String {
        roles.iter().map(Self::to_string).collect::<Vec<_>>().join(" or ")
    }
}

pub(crate) fn has(roles: &[Role], role: Role) -> bool {
    roles.contains(&role) || (role == Role::Reader && !roles.is_empty())
}

/// A limit says nothing of a total that is unknown or in another currency, so it does not cover one.
pub(crate) fn covers(limit: Option<f64>, limit_currency: Option<&str>, total: Option<f64>, currency: &str) -> bool {
    let Some(limit) = limit else { return true };
    limit_currency.is_none_or(|own| own == currency) && total.is_some_and(|total| total < limit + ROUNDING)
}
