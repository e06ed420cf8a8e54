//! Who signed an act, and what they were allowed to do at the time.

use crate::{People, Person, Role, SignatureError, key, list};
use serde::{Deserialize, Serialize};

/// It is part of what is signed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Authority {
    /// The person's id.
    pub person: String,
    pub name: String,
    pub roles: Vec<Role>,
    /// `None` is no limit.
    pub limit: Option<f64>,
    /// Of the limit, where the list names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// The public key that signed: the person's own, or the workspace's.
    pub key: String,
    /// The address with which the person was signed in, when the workspace's key signed for them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed_in: Option<String>,
    /// `None` only in the act that puts the first list on record.
    pub list: Option<ListRef>,
}

/// The workspace's act that holds a list of people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListRef {
    pub event: usize,
    pub fingerprint: String,
}

impl Authority {
    pub fn new(
        people: &People,
        person: &Person,
        key: String,
        signed_in: Option<String>,
        list: Option<ListRef>,
    ) -> Self {
        let Person { id, name, roles, limit, .. } = person.clone();
        Self { person: id, name, roles, limit, currency: people.currency.clone(), key, signed_in, list }
    }

    pub fn has_any(&self, roles: &[Role]) -> bool {
        roles.iter().any(|role| list::has(&self.roles, *role))
    }

    /// As [`People::covers`].
    pub fn covers(&self, total: Option<f64>, currency: &str) -> bool {
        list::covers(self.limit, self.currency.as_deref(), total, currency)
    }

    /// As [`People::limit_in_words`].
    pub fn limit_in_words(&self) -> String {
        crate::edit::limit_in_words(self.limit, self.currency.as_deref())
    }

    /// Checks that the key named here signed these bytes. It does not say whose key that is.
    pub fn verify(&self, bytes: &[u8], signature: &str) -> Result<(), SignatureError> {
        key::verify(&self.key, bytes, signature)
    }

    /// What this claims that the list does not grant, as the end of a sentence that begins with the person.
    pub fn beyond(&self, people: &People) -> Option<&'static str> {
        let Some(person) = people.find(&self.person) else { return Some("is not on the list") };
        let is_own_key = person.key.as_ref() == Some(&self.key);
        let is_a_persons_key = people.people.iter().any(|each| each.key.as_ref() == Some(&self.key));
        let is_within = |limit: f64| self.limit.is_some_and(|claimed| claimed <= limit);
        let faults = [
            (self.name != person.name, "has another name on the list"),
            (!self.roles.iter().all(|role| person.has(*role)), "has fewer roles on the list"),
            (!person.limit.is_none_or(is_within), "has a lower limit on the list"),
            (self.currency != people.currency, "has a limit in another currency on the list"),
            (self.signed_in.is_none() && !is_own_key, "has another key on the list"),
            (self.signed_in.is_some() && is_a_persons_key, "was signed for by a person's key, not the workspace's"),
            (
                self.signed_in.as_ref().is_some_and(|email| people.with_email(email) != Some(person)),
                "has another email on the list",
            ),
        ];
        faults.into_iter().find(|(applies, _)| *applies).map(|(_, fault)| fault)
    }
}
