//! How reviewed cases have turned out, for the commands that appraise a new one.

use crate::terminal;
use kriterion_core::case::Case;
use kriterion_service::actuals::{self, TrackRecord};
use serde::Serialize;
use std::path::Path;

/// An appraisal does not depend on the runs, so a folder that cannot be read is only a warning.
pub fn track_record(runs_dir: &Path, case: &Case) -> TrackRecord {
    actuals::track_record(runs_dir, &case.brief.id).unwrap_or_else(|error| {
        terminal::warn(format_args!("reviewed cases are left out: {}", error.message));
        TrackRecord::default()
    })
}

/// The same JSON, with a `track_record` once a case has been reviewed.
pub fn with_track_record(value: &impl Serialize, record: &TrackRecord) -> serde_json::Value {
    let mut json = serde_json::json!(value);
    if record.reviewed > 0 {
        json["track_record"] = serde_json::json!(record);
    }
    json
}
