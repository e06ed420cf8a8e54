//! `new`, `check`, `schema` and `completions`.

mod undo;

use crate::common::{Outcome, Sandbox, source};
use std::path::Path;

/// Each file under a folder, with its bytes.
fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for path in fs_err::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().display().to_string();
        if path.is_dir() { files.extend(contents(&path)) } else { files.push((name, fs_err::read(path).unwrap())) }
    }
    files.sort();
    files
}

#[test]
fn every_example_is_built_in_whole() {
    let sandbox = Sandbox::new();
    for entry in fs_err::read_dir(source("examples")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().display().to_string();
        sandbox.ok(&format!("new {name} --example {name}"));
        assert_eq!(contents(&sandbox.path(&name)), contents(&entry.path()));
        assert_eq!(sandbox.json(&format!("check {name}/case.toml"))["case_realism"], "fictional");
    }
}

#[test]
fn a_blank_case_passes_and_so_do_its_samples() {
    let sandbox = Sandbox::new();
    sandbox.ok("new 'Q3 \"CRM\" bid'");
    assert_eq!(sandbox.json("check 'Q3 \"CRM\" bid'")["case_id"], "Q3-CRM-bid");
    sandbox.ok("new case");
    assert!(sandbox.fails("econ case").contains("hint: add [[lines]]"));
    let sample = regex::Regex::new(r"(?m)^#(\S)").unwrap();
    for file in ["case/case.toml", "case/economics.toml"] {
        sandbox.write(file, &*sample.replace_all(&sandbox.read(file), "$1"));
    }
    assert_eq!(sandbox.json("econ case")["findings"][0]["stage"], "trial");
}

#[test]
fn new_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("case/economics.toml", "mine");
    assert!(sandbox.fails("new case").contains("never overwritten"));
    assert_eq!(contents(&sandbox.path("case")), [("economics.toml".into(), "mine".into())]);
}

#[test]
fn problems_in_every_file_come_at_once_with_their_paths() {
    let sandbox = Sandbox::with_example("international-platform");
    for (file, right, wrong) in
        [("case", "title", "titel"), ("economics", "gap *", "gaps *"), ("charters/cfo", "seat", "sead")]
    {
        let file = format!("case/{file}.toml");
        sandbox.write(&file, sandbox.read(&file).replacen(right, wrong, 1));
    }
    let outcome = sandbox.run("check case --json");
    assert_eq!(outcome.code, Some(1));
    for place in ["error: case/case.toml:6:", "error: case/charters/cfo.toml:1:", "error: case/economics.toml:"] {
        assert!(outcome.stderr.contains(place), "{}", outcome.stderr);
    }
    assert_eq!(outcome.stdout.parse::<serde_json::Value>().unwrap()["problems"].as_array().unwrap().len(), 3);
}

#[test]
fn a_file_is_decoded_or_the_cause_is_named() {
    let sandbox = Sandbox::with_example("saas-renewal");
    let (text, clean) = (sandbox.read("case/case.toml"), sandbox.ok("check case"));
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for bytes in [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into_bytes()] {
        sandbox.write("case/case.toml", bytes);
        assert_eq!(sandbox.ok("check case"), clean);
    }
    sandbox.write("case/case.toml", text.chars().map(|c| c as u8).collect::<Vec<u8>>());
    assert!(sandbox.fails("check case").contains("case/case.toml: line 7 is not valid UTF-8"));
    fs_err::File::create(sandbox.path("case/case.toml")).unwrap().set_len(17 << 20).unwrap();
    assert!(sandbox.fails("check case").contains("over the limit of 16 MiB"));
}

#[test]
fn the_published_schemas_are_current() {
    let sandbox = Sandbox::new();
    sandbox.ok("schema --out schemas");
    assert!(contents(&sandbox.path("schemas")) == contents(&source("schemas")), "run `kriterion schema --out schemas`");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("completions bash").contains("--example"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(sandbox.command("completions bash").stdout(writer));
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}

#[test]
fn a_file_that_is_passed_over_for_its_name_is_named() {
    for name in ["Economics.toml", "economics.toml.txt", "economic.toml"] {
        let sandbox = Sandbox::new();
        sandbox.ok("new case");
        fs_err::rename(sandbox.path("case/economics.toml"), sandbox.path("case").join(name)).unwrap();
        // A disk that ignores letter case reads the first as it is.
        if !sandbox.path("case/economics.toml").exists() {
            let error = sandbox.fails("check case");
            assert!(error.contains(name) && error.contains("name it economics.toml"), "{error}");
        }
    }
}
