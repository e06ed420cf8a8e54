//! The actuals of a run's case, which its paper shows: whether they are as stored, and who signed them.

use super::{Check, Validation};
use crate::actuals::{ActualsFolder, Entry};
use crate::life::runs_dir_of;
use crate::store::Run;
use crate::workspace::{Authority, Chain, Role, Workspace};
use kriterion_people::TrustedKeys;

pub(super) fn check(
    run: &Run,
    workspace: Option<&Workspace>,
    chain: &Chain,
    keys: Option<&TrustedKeys>,
    report: &mut Validation,
) {
    let log = ActualsFolder::of(&runs_dir_of(&run.folder), &run.manifest.case_id).read();
    let log = match log.and_then(|log| log.books().map(|_| log)) {
        Ok(log) => log,
        Err(error) => {
            return report
                .add(Check::Fingerprints, vec![("actuals".into(), format!("are damaged: {}", error.message))]);
        }
    };
    // The auditor's keys say which is the workspace's. Without them, only its own folder does.
    let own_keys: Vec<_> = workspace.into_iter().filter(|_| keys.is_none()).flat_map(Workspace::public_keys).collect();
    let email = |by: &Authority| {
        let mut named = chain.lists.iter().filter(|(place, _)| by.list.as_ref().is_none_or(|list| list == place));
        named.next().and_then(|(_, people)| people.find(&by.person)?.email.as_deref())
    };
    let first_list = chain.lists.first().map(|(place, _)| chain.events[place.event - 1].time);
    for Entry { number, time, by, .. } in &log.entries {
        let mut add = |check, fault: Option<String>| {
            fault
                .into_iter()
                .for_each(|fault| report.add(check, vec![(format!("step {number} of the actuals"), fault)]));
        };
        let Some(by) = by else {
            let is_late = first_list.is_some_and(|since| *time >= since);
            add(
                Check::Signatures,
                is_late.then(|| "is not signed, although the workspace had a list of people".into()),
            );
            continue;
        };
        if !chain.lists.is_empty() {
            let lacks_role = !by.has_any(&[Role::Author]);
            let role = lacks_role.then(|| format!("was signed by `{}`, who is no author", by.person));
            add(Check::Authority, chain.authority_fault(by, &own_keys).or(role));
        }
        add(Check::Keys, keys.and_then(|keys| keys.fault(by, email(by), *time)));
    }
}
