//! Each "must not know" of docs/architecture.md.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each crate, and the only crates of the workspace that it may depend on.
const MAY_USE: [(&str, &str); 19] = [
    ("features", ""),
    ("core", ""),
    ("kernels", ""),
    ("capped", ""),
    ("signin", ""),
    ("people", "core"),
    ("round", "core"),
    ("models", "kernels"),
    ("workbook", "core capped"),
    ("sheets", "core capped workbook"),
    ("engine", "core models people round workbook"),
    ("documents", "core capped engine models"),
    ("web", "core engine people round"),
    ("print", "core web"),
    ("evals", "core engine models web"),
    ("service", "core documents engine evals models people print round sheets web workbook"),
    ("lab", "core engine evals models service sheets web"),
    ("cluster", "core engine lab models"),
    ("workbench", "core documents engine models people round service sheets signin web workbook"),
];

/// Libraries, and the only crates that may depend on them. The root package is `.`.
const KEPT_TO: [(&str, &str); 9] = [
    ("llama-cpp-sys-2", "models"),
    ("reqwest", "models signin"),
    ("openidconnect", "signin"),
    ("ssh-key", "people"),
    ("microlp", "round"),
    ("typst", "print"),
    ("clap comfy-table indicatif ctrlc", "."),
    ("axum", "workbench"),
    ("temporalio-sdk object_store", "cluster"),
];

/// What dependencies cannot hold: crates, and what their code must not name. `…` stands for any part of a line.
const MUST_NOT_NAME: [(&str, &[&str]); 6] = [
    // Files, the clock and the network.
    ("core", &["std::fs", "fs_err", "std::env", "std::net", "std::process", "::now()"]),
    // Which back end answers.
    ("engine documents evals lab cluster", &["Backend::", "kriterion_models::open"]),
    // The terminal.
    ("core engine evals sheets web service lab workbench", &["println!", "io::stdout", "io::stderr"]),
    // How a figure is computed.
    ("web workbench .", &["Model::compile", "kriterion_core::appraisal…appraise", "appraise_under(", "mid_npv("]),
    // How a run is made.
    ("lab cluster workbench .", &["Driver::start", "evals::export("]),
    // How an act is recorded.
    ("workbench .", &["life::decide(", "life::first_view(", "life::contract(", "life::review(", "life::rebuild("]),
];

fn folder(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    if name == "." { root } else { root.join("crates").join(name) }
}

fn dependencies(name: &str) -> Vec<String> {
    let manifest: toml::Table = fs_err::read_to_string(folder(name).join("Cargo.toml")).unwrap().parse().unwrap();
    let listed = manifest.get("dependencies").and_then(toml::Value::as_table);
    listed.into_iter().flat_map(|table| table.keys().cloned()).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs_err::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { entries(&path).into_iter().flat_map(sources).collect() } else { vec![path] }
}

#[test]
fn every_crate_has_its_rule_here_and_its_row_in_the_docs() {
    let names =
        entries(&folder(".").join("crates")).into_iter().map(|path| path.file_name().unwrap().display().to_string());
    assert_eq!(BTreeSet::from_iter(names), BTreeSet::from(MAY_USE.map(|(name, _)| name.to_owned())));
    let page = fs_err::read_to_string(folder(".").join("docs/architecture.md")).unwrap();
    for (name, _) in MAY_USE {
        assert!(page.contains(&format!("| `crates/{name}` |")), "docs/architecture.md has no row for {name}");
    }
}

#[test]
fn each_crate_depends_only_on_what_it_may_know() {
    let has = |list: &str, name: &str| list.split(' ').any(|each| each == name);
    for (name, allowed) in MAY_USE {
        for used in dependencies(name) {
            let ours = used.strip_prefix("kriterion-");
            assert!(ours.is_none_or(|ours| has(allowed, ours)), "{name} must not depend on {used}");
        }
    }
    for name in MAY_USE.map(|(name, _)| name).into_iter().chain(["."]) {
        for used in dependencies(name) {
            let is_barred = KEPT_TO.iter().any(|(libraries, users)| has(libraries, &used) && !has(users, name));
            assert!(!is_barred, "{name} must not depend on {used}");
        }
    }
}

#[test]
fn no_code_names_what_its_crate_must_not_know() {
    let mut found = Vec::new();
    for (names, words) in MUST_NOT_NAME {
        for path in names.split(' ').flat_map(|name| sources(folder(name).join("src"))) {
            let text = fs_err::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap();
            let is_named = |word: &str| code.lines().any(|line| word.split('…').all(|part| line.contains(part)));
            found.extend(words.iter().filter(|word| is_named(word)).map(|word| format!("{}: {word}", path.display())));
        }
    }
    assert_eq!(found, [""; 0]);
}
