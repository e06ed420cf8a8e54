//! Who signed each act, whether they had the authority, and whether an act that was vouched for has gone.

use super::{Check, Faults, Validation};
use crate::case_folder::CaseFolder;
use crate::life::log::Log;
use crate::life::{Account, Act, Event, Filed, History, Life, State, authority, files, signed};
use crate::store::{Run, RunFolder};
use crate::workspace::{Authority, Chain, EVENTS, People, RunHead, Workspace, event_name, signature_file};
use kriterion_core::money::Currency;
use kriterion_people::TrustedKeys;
use serde::Serialize;

/// What an auditor brings to a run from outside it.
#[derive(Clone, Debug, Default)]
pub struct Auditor {
    pub keys: Option<TrustedKeys>,
    /// The fingerprint of a checkpoint, as it was noted at the time.
    pub checkpoint: Option<String>,
    /// Where to look for the list of people when the run lies in no workspace.
    pub workspace: Option<Workspace>,
    /// The run's case. A run does not hold the history of its edits, so without this they are not checked.
    pub case: Option<CaseFolder>,
}

/// How many of the run's acts are signed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Signing {
    pub signed: usize,
    pub unsigned: usize,
}

/// A run, with what its acts are checked against.
struct Subject<'a> {
    run: &'a Run,
    events: &'a [Event],
    account: Account,
    workspace: Option<Workspace>,
    chain: Chain,
    keys: Option<&'a TrustedKeys>,
}

pub(super) fn check(run: &Run, life: &Life, log: &Log<'_>, auditor: &Auditor, report: &mut Validation) {
    let (folder, events) = (&run.folder, &life.events[..]);
    let signed = events.iter().filter(|event| event.by.is_some()).count();
    report.signing = Signing { signed, unsigned: events.len() - signed };
    let wanted = signed > 0 || auditor.checkpoint.is_some();
    let workspace = Workspace::around(folder.path()).ok().flatten().or(auditor.workspace.clone().filter(|_| wanted));
    let chain = match workspace.as_ref().map(Workspace::read_chain).transpose() {
        Ok(chain) => chain.unwrap_or_default(),
        Err(fault) => return report.add(Check::Signatures, [log.bad_signatures(), vec![fault]].concat()),
    };
    super::actuals::check(run, workspace.as_ref(), &chain, auditor.keys.as_ref(), report);
    if let Some(case) = &auditor.case {
        super::edits::check(run, case, &chain, auditor.keys.as_ref(), report);
    }
    if events.is_empty() && chain.events.is_empty() && !wanted {
        return;
    }
    let whole = Account::of_run(folder).ok().filter(|account| account.folder(&folder.id()).is_some());
    let account = whole.unwrap_or_else(|| Account::alone(run, life));
    // An act under another run may have made the referral lapse.
    if life.decision.is_none() && account.history.awaiting_on(&folder.id()).is_none() {
        report.state =
            report.state.map(|state| if state == State::AwaitingCountersignature { State::Undecided } else { state });
    }
    let subject = Subject { run, events, account, workspace, chain, keys: auditor.keys.as_ref() };

    let faults =
        [log.bad_signatures(), subject.losses(), subject.stripped(), subject.lost_checkpoint(auditor)].concat();
    if signed > 0 || !faults.is_empty() {
        report.add(Check::Signatures, faults);
    }
    if signed > 0 && !subject.chain.lists.is_empty() {
        report.add(Check::Authority, subject.beyond_authority());
    } else if signed > 0 && (subject.keys.is_some() || subject.workspace.is_some()) {
        let fault = "is not in or above the run's folder, so no one's authority can be checked";
        report.add(Check::Authority, vec![(EVENTS.into(), fault.into())]);
    }
    if let Some(keys) = subject.keys.filter(|_| !events.is_empty()) {
        report.add(Check::Keys, subject.untrusted(keys));
    }
    report.notes.extend(subject.notes(report.signing));
}

impl Subject<'_> {
    fn folder(&self) -> &RunFolder {
        &self.run.folder
    }

    /// The acts on the case that a later act or a checkpoint vouches for, and that are gone.
    fn losses(&self) -> Faults {
        let runs = &self.account.runs;
        let lives: Vec<(String, Life)> =
            runs.iter().filter_map(|run| Some((run.id(), Life::load(run).ok()?))).collect();
        let across = signed::losses(lives.iter().map(|(run, life)| (run.as_str(), life)), runs);
        let heads = self.chain.heads().into_iter().filter(|(head, _)| head.case_id == self.account.case_id);
        let is_elsewhere = |head: &RunHead| {
            self.workspace.iter().any(|workspace| head.is_among(&workspace.runs().unwrap_or_default()))
        };
        let lost = heads.filter(|(head, _)| !head.is_among(runs) && !is_elsewhere(head));
        across.into_iter().chain(lost.map(|(head, event)| head.loss(&event_name(event)))).collect()
    }

    /// The unsigned acts that date from a time when every act was signed.
    fn stripped(&self) -> Faults {
        let acts = &self.account.history.acts;
        let first_list = self.chain.lists.first().map(|(place, _)| self.chain.events[place.event - 1].time);
        let first_signed = acts.iter().find(|act| act.by.is_some()).map(|act| act.time);
        let since = first_list.into_iter().chain(first_signed).min();
        let own = self.events.iter().take_while(|event| event.by.is_none());
        let fault = "is not signed, although the workspace had a list of people by then";
        own.filter(|event| since.is_some_and(|since| event.time >= since))
            .map(|event| (files::event(event.number), fault.into()))
            .collect()
    }

    fn lost_checkpoint(&self, auditor: &Auditor) -> Faults {
        let lost = auditor.checkpoint.iter().filter(|noted| !self.chain.fingerprints.contains(noted));
        lost.map(|noted| (EVENTS.into(), format!("has no act with the fingerprint {noted}"))).collect()
    }

    /// Each act is held against the case as it stood just before.
    fn beyond_authority(&self) -> Faults {
        let (mut faults, mut before) = (Faults::new(), History::default());
        for act in &self.account.history.acts {
            if let Some(by) = act.by.as_ref().filter(|_| act.run == self.folder().id()) {
                faults.extend(self.authority_fault(act, by, &before).map(|fault| (files::event(act.event), fault)));
            }
            before.apply(act.clone());
        }
        faults
    }

    fn authority_fault(&self, act: &Filed<Act>, by: &Authority, before: &History) -> Option<String> {
        // The auditor's keys say which is the workspace's. Without them, only its own folder does.
        let own_keys = self.workspace.iter().filter(|_| self.keys.is_none()).flat_map(Workspace::public_keys);
        if let Some(fault) = self.chain.authority_fault(by, &own_keys.collect::<Vec<_>>()) {
            return Some(fault);
        }
        let person = self.list_of(by)?.find(&by.person)?;
        let tie = authority::tie(self.run, person).filter(|_| act.approves());
        let decision = act.decision().filter(|decision| decision.releases_money());
        let total = decision.map(|decision| (authority::total_after(decision, self.run, before), &decision.currency));
        let is_own_decision = matches!(act.record, Act::Countersignature(_))
            && before.awaiting_on(&act.run).is_some_and(|awaiting| awaiting.person == by.person);
        let fault = if !by.has_any(act.roles()) {
            format!("lacks the role for a {}", act.name())
        } else if let Some(tie) = tie {
            format!("{tie} the case")
        } else if is_own_decision {
            "also made the decision".into()
        } else if let Some((total, currency)) = total.filter(|(total, currency)| !by.covers(*total, currency)) {
            let total = total.map_or("a total that is not known".into(), |total| Currency(currency).full(total));
            format!("has a limit that does not cover {total}")
        } else if act.decision().is_some_and(|it| it.owner != by.name) && act.in_effect() == &act.record {
            "is not the person that it names".into()
        } else {
            self.superseded(act.event, by)?
        };
        Some(format!("was signed by `{}`, who {fault}", by.person))
    }

    /// An act that names an old list was made before the next one, and then that one vouches for it.
    fn superseded(&self, event: usize, by: &Authority) -> Option<String> {
        let vouched_at = self.vouchers(event).min();
        let later =
            self.chain.lists.iter().filter(|(place, _)| Some(place.event) > by.list.as_ref().map(|it| it.event));
        let mut earlier_than_it = later.filter(|(place, _)| vouched_at.is_none_or(|at| at > place.event));
        earlier_than_it.find_map(|(place, people)| {
            Some(format!(
                "{} of {}, which was signed before this act was there",
                by.beyond(people)?,
                event_name(place.event)
            ))
        })
    }

    /// The numbers of the workspace's acts that vouch for one of the run's.
    fn vouchers(&self, event: usize) -> impl Iterator<Item = usize> {
        self.chain.heads().into_iter().filter(move |(head, _)| self.covers(head, event)).map(|(_, number)| number)
    }

    fn covers(&self, head: &RunHead, event: usize) -> bool {
        head.run == self.run.manifest.run_id && head.events >= event && head.is_in(self.folder())
    }

    fn list_of(&self, by: &Authority) -> Option<&People> {
        // The first list vouches for whoever signed it.
        let is_it = |(place, _): &&(_, People)| by.list.as_ref().is_none_or(|named| named == place);
        self.chain.lists.iter().find(is_it).map(|(_, people)| people)
    }

    /// The run's acts, and the lists of people on which their authority rests.
    fn untrusted(&self, keys: &TrustedKeys) -> Faults {
        let fault = |by: &Authority, time| {
            let email = self.list_of(by).and_then(|people| people.find(&by.person)?.email.as_deref());
            keys.fault(by, email, time)
        };
        let in_workspace = |number: usize| {
            let event = &self.chain.events[number - 1];
            event.by.as_ref().and_then(|by| fault(by, event.time))
        };
        let mut faults = Faults::new();
        for event in self.events {
            let found = match &event.by {
                Some(by) => fault(by, event.time),
                None if self.events.iter().any(|later| later.number > event.number && later.by.is_some()) => None,
                None if self.vouchers(event.number).any(|number| in_workspace(number).is_none()) => None,
                None => Some("is not signed, and nothing that these keys signed vouches for it".into()),
            };
            faults.extend(found.map(|fault| (files::event(event.number), fault)));
        }
        let last_named = self.events.iter().filter_map(|event| Some(event.by.as_ref()?.list.as_ref()?.event)).max();
        let lists = self.chain.lists.iter().map(|(place, _)| place.event).filter(|number| Some(*number) <= last_named);
        faults.extend(lists.filter_map(|number| Some((event_name(number), in_workspace(number)?))));
        faults
    }

    fn notes(&self, Signing { signed, unsigned }: Signing) -> Vec<String> {
        let next = self.folder().path().join(files::event(self.events.len() + 1));
        let notes = [
            (signed == 0 && unsigned > 0, "The run's acts are unsigned: each name in them is only what was typed."),
            (
                signed > 0 && unsigned > 0,
                "The run's first acts are unsigned: each name in them is only what was typed.",
            ),
            (
                signed > 0 && self.keys.is_none(),
                "No keys were supplied, so each signature was checked only against the key that the record itself \
                 names. Whoever can write to the folder could have signed it all again with other keys.",
            ),
            (
                signed > 0 && self.workspace.is_none(),
                "The run's workspace was not found, so its list of people and its checkpoints were not checked.",
            ),
            (
                signed > 0 && self.keys.is_some_and(TrustedKeys::has_nameless),
                "Some keys were supplied without names, so which person holds each rests on the workspace's own list.",
            ),
            (
                signature_file(&next).exists(),
                "There is a signature for a further act, which is not there: it was removed, or was never written.",
            ),
        ];
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
    }
}
