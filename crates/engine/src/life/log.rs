//! The chain of events on disk, and the files that derive from it.

use super::{Act, Event, Life, Place, files};
use crate::store::{self, Lock, Run, RunFolder, Status};
use crate::workspace::{Authority, Signer, signature_fault, signature_file, write_signature};
use crate::{Error, Result};
use jiff::Timestamp;
use kriterion_core::fingerprint::fingerprint;
use kriterion_core::records::Recommendation;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

const RESTORE: &str = "restore the file from a backup or from version control";

/// Vouches for the manifest of a run that has just ended, so that an edit to it shows before any event does.
pub fn seal(folder: &RunFolder, _lock: &Lock) -> Result<()> {
    folder.rewrite(files::HEAD, &Log::read(folder)?.head())
}

/// Writes the derived files again from the events, as is needed after a crash between the two. It first keeps a copy
/// of any file that may hold something which the events do not, and returns those copies.
pub fn rebuild(folder: &RunFolder) -> Result<Vec<PathBuf>> {
    let mut kept = Vec::new();
    {
        let (lock, log) = (folder.lock()?, Log::read(folder)?);
        // A run that died as it ended has no head. So has one that lost all its events, of which its paper still tells.
        let only_lacks_head = matches!(&log.breaks()[..], [(file, _)] if file == files::HEAD);
        if only_lacks_head && log.links.len() == 1 && !folder.path().join(files::HEAD).exists() {
            kept.extend(folder.keep_copy(store::files::REPORT)?);
            seal(folder, &lock)?;
        }
    }
    let Journal { log, life, lock: _lock, .. } = Journal::open(folder)?;
    for (name, json) in log.derived(&life).into_iter().filter(|(name, _)| *name != files::HEAD) {
        if !folder.read::<Value>(name).is_ok_and(|stored| stored.is_none_or(|stored| stored == json)) {
            kept.extend(folder.keep_copy(name)?);
        }
    }
    log.write_derived(&life).map(|()| kept)
}

/// The manifest and the events, as they are stored.
pub(super) struct Log<'a> {
    folder: &'a RunFolder,
    /// By number. The manifest is 0.
    links: BTreeMap<usize, Value>,
    stored_head: Result<Option<Head>>,
    /// Each derived file, with the event that made it.
    made_from: Vec<(&'static str, usize)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    pub events: usize,
    pub fingerprint: String,
}

/// The sole right to add to a sound, complete run.
pub(super) struct Journal<'a> {
    pub run: Run,
    /// `None` when no model was asked.
    pub advice: Option<Recommendation>,
    pub life: Life,
    log: Log<'a>,
    lock: Lock,
    /// Says which event this journal stored last, if it has stored one.
    last_stored: Option<String>,
}

/// What the events say, without reading the files that only vouch for them.
pub(super) fn read_life(folder: &RunFolder) -> Result<Life> {
    life_of(folder, &links_from(folder, folder.require(store::files::MANIFEST)?)?)
}

/// The manifest and the stored events, by number.
fn links_from(folder: &RunFolder, manifest: Value) -> Result<BTreeMap<usize, Value>> {
    let mut links = BTreeMap::from([(0, manifest)]);
    let entries = match fs_err::read_dir(folder.path().join(files::EVENTS)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(links),
        entries => entries?,
    };
    for entry in entries {
        let name = entry?.file_name().to_string_lossy().into_owned();
        // Anything else is a stray, such as an editor's backup.
        if let Some(number @ 1..) = name.strip_suffix(".json").and_then(|stem| stem.parse::<usize>().ok()) {
            links.insert(number, folder.require(&files::event(number))?);
        }
    }
    Ok(links)
}

fn life_of(folder: &RunFolder, links: &BTreeMap<usize, Value>) -> Result<Life> {
    let event = |(number, json): (&usize, &Value)| {
        Event::deserialize(json).map_err(|error| {
            let path = folder.path().join(files::event(*number));
            Error::new(format!("cannot read {}: {error}", path.display()), RESTORE)
        })
    };
    let events = links.range(1..).map(event).collect::<Result<Vec<_>>>()?;
    let advice: Option<Recommendation> = folder.read(store::files::RECOMMENDATION)?;
    Ok(Life::of(events, advice.map(|advice| advice.action)))
}

impl<'a> Log<'a> {
    pub fn read(folder: &'a RunFolder) -> Result<Self> {
        let manifest = folder.require(store::files::MANIFEST)?;
        // A reader holds no lock, and a writer stores an event before the files that name it. So those are read first,
        // and an act that is recorded meanwhile cannot look like one that is missing.
        let stored_head = folder.read(files::HEAD);
        let origin = |name| Some((name, folder.read::<Value>(name).ok()??["event"].as_u64()? as usize));
        let made_from = [files::DECISION, files::CONTRACT].into_iter().filter_map(origin).collect();
        Ok(Self { folder, links: links_from(folder, manifest)?, stored_head, made_from })
    }

    pub fn life(&self) -> Result<Life> {
        life_of(self.folder, &self.links)
    }

    /// Each broken link, as a file's name and what is wrong with it.
    pub fn breaks(&self) -> Vec<(String, String)> {
        let name = |number| if number == 0 { store::files::MANIFEST.into() } else { files::event(number) };
        let events = self.links.range(1..);
        let mut vouched: Vec<(usize, Value, String)> =
            events.map(|(number, json)| (number - 1, json["previous"].clone(), name(*number))).collect();
        let mut breaks = self.lost_events();
        match &self.stored_head {
            Ok(Some(head)) => vouched.push((head.events, head.fingerprint.clone().into(), files::HEAD.into())),
            Ok(None) if self.links.len() == 1 && self.links[&0]["status"] != json!(Status::Complete) => {}
            Ok(None) => breaks.push((files::HEAD.into(), "is missing, so nothing vouches for the last event".into())),
            Err(error) => breaks.push((files::HEAD.into(), error.message.clone())),
        }
        for (number, hash, by) in vouched {
            match self.links.get(&number) {
                None => breaks.push((name(number), format!("is missing, although {by} names it"))),
                Some(json) if hash != fingerprint(json) => {
                    breaks.push((name(number), format!("does not have the fingerprint that {by} holds for it")))
                }
                Some(_) => {}
            }
        }
        breaks.extend(self.bad_signatures());
        breaks
    }

    /// Each event that the key which it names did not sign, and each that should be signed and is not.
    pub fn bad_signatures(&self) -> Vec<(String, String)> {
        let (mut faults, mut follows_signed) = (Vec::new(), false);
        for (name, json) in self.links.range(1..).map(|(number, json)| (files::event(*number), json)) {
            let file = self.folder.path().join(&name);
            let by = Authority::deserialize(&json["by"]).ok();
            let fault = match &by {
                Some(by) => signature_fault(&file, by),
                None if follows_signed => Some("is not signed, although it follows a signed act".into()),
                None => signature_file(&file).exists().then(|| "was changed after it was signed".into()),
            };
            faults.extend(fault.map(|fault| (name, fault)));
            follows_signed |= by.is_some();
        }
        faults
    }

    /// A derived file names the event that made it. If that event is gone, the file is the last copy of it.
    fn lost_events(&self) -> Vec<(String, String)> {
        let lost = self.made_from.iter().filter(|(_, number)| !self.links.contains_key(number));
        lost.map(|(name, number)| (files::event(*number), format!("is missing, although {name} was made from it")))
            .collect()
    }

    fn write_derived(&self, life: &Life) -> Result<()> {
        for (name, json) in self.derived(life) {
            let path = self.folder.path().join(name);
            if !json.is_null() {
                self.folder.rewrite(name, &json)?;
            } else if path.exists() {
                fs_err::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// What each derived file should hold. `Null` means that there should be none.
    pub fn derived(&self, life: &Life) -> [(&'static str, Value); 3] {
        [
            (files::HEAD, json!(self.head())),
            (files::DECISION, json!(life.decision)),
            (files::CONTRACT, json!(life.contract)),
        ]
    }

    pub fn head(&self) -> Head {
        let (events, last) = self.links.last_key_value().expect("the manifest is always there");
        Head { events: *events, fingerprint: fingerprint(last) }
    }
}

impl<'a> Journal<'a> {
    /// Refuses a run whose records were edited: a new event would seem to vouch for them.
    pub fn open(folder: &'a RunFolder) -> Result<Self> {
        let lock = folder.lock()?;
        let run = Run::load(folder)?;
        require_complete(&run)?;
        let advice = run.deliberation.recommendation.clone();
        let log = Log::read(folder)?;
        if let Some((file, fault)) =
            super::validate::edits(folder, &run.manifest).into_iter().chain(log.breaks()).next()
        {
            let hint = format!("see `kriterion validate-run {}`, and {RESTORE}", folder.id());
            return Err(Error::new(format!("nothing can be added to {}: {file} {fault}", folder.id()), hint));
        }
        Ok(Self { life: log.life()?, run, advice, log, lock, last_stored: None })
    }

    pub fn append(&mut self, act: Act, time: Timestamp, signing: Option<&(Signer, Place)>) -> Result<()> {
        let (head, folder) = (self.log.head(), self.log.folder);
        let (signer, place) = signing.map(|(signer, place)| (signer, place.clone())).unzip();
        let by = signer.map(|signer| signer.authority.clone());
        let event = Event { number: head.events + 1, time, previous: head.fingerprint.clone(), act, by, place };
        let name = files::event(event.number);
        // The head is written first, so that a crash leaves one that is behind, which can be mended, and never none.
        let written = folder.rewrite(files::HEAD, &head);
        let written = written.and_then(|()| write_signature(&folder.path().join(&name), &event, signer));
        if let Err(error) = written.and_then(|()| folder.write_once(&self.lock, &name, &event)) {
            let but = self.last_stored.as_ref().map_or(String::new(), |stored| format!("{stored}, but "));
            let message = format!("{but}the {} was not recorded: {}", event.act.name(), error.message);
            return Err(Error { message, ..error });
        }
        self.last_stored = Some(format!("the {} is recorded, as {name}", event.act.name()));
        self.log.links.insert(event.number, json!(event));
        Ok(())
    }

    /// The events are safe by now. An error would invite the person to record them twice, so a derived file that
    /// cannot be written is a warning.
    pub fn close(self, mut warnings: Vec<String>) -> Result<Vec<String>> {
        let life = self.log.life()?;
        if let Some(stored) = &self.last_stored
            && let Err(error) = self.log.write_derived(&life)
        {
            let mend = format!("mend that with `kriterion validate-run {} --rebuild`", self.log.folder.id());
            warnings
                .push(format!("{stored}, but a file that derives from it is out of date ({}); {mend}", error.message));
        }
        Ok(warnings)
    }
}

/// Refuses a run that failed or has not finished.
pub(super) fn require_complete(run: &Run) -> Result<()> {
    let (id, manifest) = (run.folder.id(), &run.manifest);
    match (manifest.status, &manifest.failure) {
        (Status::Complete, _) => Ok(()),
        (_, Some(failure)) => Err(Error::new(
            format!("the run {id} failed, so it gave no advice: {}", failure.message),
            "resume it with `kriterion run --resume`, or make a new run",
        )),
        _ => Err(Error::new(
            format!("the run {id} has not finished, so it has given no advice"),
            "wait for it, or go on with it with `kriterion run --resume`",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_act_that_is_recorded_during_a_reading_is_not_taken_for_a_lost_one() {
        let place = tempfile::tempdir().unwrap();
        let (folder, manifest) = (RunFolder::at(place.path()), json!({"status": "complete"}));
        fs_err::create_dir(place.path().join(files::EVENTS)).unwrap();
        folder.rewrite(store::files::MANIFEST, &manifest).unwrap();
        folder.rewrite(files::HEAD, &Head { events: 0, fingerprint: fingerprint(&manifest) }).unwrap();
        let reading = Log::read(&folder).unwrap();

        let event = json!({"previous": fingerprint(&manifest)});
        folder.rewrite(&files::event(1), &event).unwrap();
        folder.rewrite(files::HEAD, &Head { events: 1, fingerprint: fingerprint(&event) }).unwrap();
        folder.rewrite(files::DECISION, &json!({"event": 1})).unwrap();
        assert_eq!(reading.breaks(), []);

        fs_err::remove_file(place.path().join(files::event(1))).unwrap();
        assert_eq!(Log::read(&folder).unwrap().breaks().len(), 2);
    }
}
