//! Scripted runs for the scorers to read.

use kriterion_engine::case_folder::CaseFolder;
use kriterion_engine::driver::{Budget, Driver, Pool, Prices, Source};
use kriterion_engine::protocol::{Protocol, Setup};
use kriterion_engine::scripted::Scripted;
use kriterion_engine::store::{Condition, Run, RunFolder};
use kriterion_models::{Cancel, Request};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub const MODEL: &str = "openai:writer";

pub fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

pub fn setup(name: &str, condition: Condition) -> Setup {
    let case = CaseFolder::open(example(name)).unwrap().load().unwrap().case;
    Setup { condition, ..Setup::new(case, MODEL) }
}

pub fn pool(script: impl Fn(&str, &Request, &mut Value) + Clone + Send + 'static) -> Pool<'static> {
    Pool::new(move |spec| {
        let (script, name) = (script.clone(), spec.to_owned());
        Ok(Box::new(Scripted::new(spec, move |request, reply| script(&name, request, reply))))
    })
}

/// Each seat says DEFER at LOW, with no unknown and no trigger, unless the script changes that.
pub fn run(dir: &Path, id: &str, setup: Setup, script: impl Fn(&str, &mut Value) + Clone + Send + 'static) -> Run {
    let mut pool = pool(move |_, request, reply| {
        let usual =
            json!({"recommendation": "DEFER", "confidence_band": "LOW", "blocking_unknowns": [], "trigger_refs": []});
        kriterion_engine::scripted::change(reply, |reply| set(reply, usual));
        kriterion_engine::scripted::change(reply, |reply| script(&request.segments.concat(), reply));
    });
    let folder = RunFolder::named(dir, id).unwrap();
    let driver = Driver::start(Protocol::new(setup).unwrap(), folder.clone(), false, &[]).unwrap();
    let source = Source::Live { pool: &mut pool, prices: &Prices::default(), budget: Budget::default() };
    // Some tests want a failed run.
    let _ = driver.finish(source, &Cancel::default(), &mut |_| {});
    Run::load(&folder).unwrap()
}

/// Sets those of the fields that the reply has.
pub fn set(reply: &mut Value, fields: Value) {
    for (name, value) in fields.as_object().unwrap() {
        if let Some(field) = reply.get_mut(name) {
            *field = value.clone();
        }
    }
}
