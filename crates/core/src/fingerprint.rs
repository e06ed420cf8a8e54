//! A fingerprint is the SHA-256, in hex, of the RFC 8785 form of a JSON value.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// To check a stored record, pass the JSON as it was read, never a struct rebuilt from it.
pub fn fingerprint(value: &impl Serialize) -> String {
    of_json(&serde_json::to_value(value).expect("records have string keys"))
}

/// It is not generic, so it is compiled once, here, where even a debug build is optimised.
fn of_json(json: &serde_json::Value) -> String {
    sha256(&serde_json_canonicalizer::to_vec(json).expect("a JSON value holds only finite numbers"))
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fingerprint_is_pinned_and_ignores_layout() {
        let stored: serde_json::Value = serde_json::from_str(r#"{ "b": 2.0, "a": 1e0 }"#).unwrap();
        // printf '{"a":1,"b":2}' | sha256sum
        assert_eq!(fingerprint(&stored), "43258cff783fe7036d8a43033f830adfc60ec037382473548ac742b888292777");
    }
}
