//! Runs the binary as a user would, in an empty folder and with a clean environment.

use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_kriterion");

/// A temporary folder that is both the working directory and the home.
pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A path in the source tree.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Holds a copy of an example, in a folder named `case`.
    pub fn with_example(name: &str) -> Self {
        let sandbox = Self::new();
        sandbox.copy(&source("examples").join(name), "case");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs_err::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs_err::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs_err::write(self.path(name), contents).unwrap();
    }

    /// Copies a file or a folder in.
    pub fn copy(&self, from: &Path, to: &str) {
        if !from.is_dir() {
            return self.write(to, fs_err::read(from).unwrap());
        }
        for entry in fs_err::read_dir(from).unwrap().map(Result::unwrap) {
            self.copy(&entry.path(), &format!("{to}/{}", entry.file_name().display()));
        }
    }

    /// A copy of what `make` leaves in a sandbox. It is called once for each name, however many tests ask.
    pub fn prepared(name: &str, make: impl FnOnce() -> Self) -> Self {
        type Files = Vec<(String, Vec<u8>)>;
        static MADE: Mutex<BTreeMap<String, Arc<OnceLock<Files>>>> = Mutex::new(BTreeMap::new());
        let (files, copy) = (MADE.lock().unwrap().entry(name.into()).or_default().clone(), Self::new());
        for (name, bytes) in files.get_or_init(|| make().files_in(".")) {
            copy.write(name, bytes);
        }
        copy
    }

    fn files_in(&self, name: &str) -> Vec<(String, Vec<u8>)> {
        let Ok(entries) = fs_err::read_dir(self.path(name)) else {
            return vec![(name.into(), fs_err::read(self.path(name)).unwrap())];
        };
        entries.flat_map(|entry| self.files_in(&format!("{name}/{}", entry.unwrap().file_name().display()))).collect()
    }

    /// The binary with its arguments, split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).expect("balanced quotes"));
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Expects success, and gives stdout.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(0), "kriterion {arguments}\n{}{}", outcome.stdout, outcome.stderr);
        outcome.stdout
    }

    /// Expects a handled failure, and gives stderr.
    #[track_caller]
    pub fn fails(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, Some(1), "kriterion {arguments}\n{}{}", outcome.stdout, outcome.stderr);
        outcome.stderr
    }

    /// Adds `--json`, and expects success.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Runs each `sh` block of a page. The lines of a `text` block straight after one must appear in its output.
    /// Spacing is ignored, and `…` stands for anything. A block marked `sh untested` is passed over.
    pub fn follow_guide(&self, page: &str) {
        let text = fs_err::read_to_string(source(page)).unwrap();
        let blocks = regex::Regex::new(r"(?ms)^```([^\n]*)\n(.*?)^```").unwrap();
        let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (mut output, mut scripts) = (None, 0);
        for (_, [language, body]) in blocks.captures_iter(&text).map(|block| block.extract()) {
            match (language.trim(), output.take()) {
                ("sh", _) => {
                    let script = format!("exec 2>&1\n{body}");
                    let outcome = Outcome::of(self.program("bash").args(["-euo", "pipefail", "-c", &script]));
                    assert_eq!(outcome.code, Some(0), "{page}:\n{body}\n{}", outcome.stdout);
                    (output, scripts) = (Some(outcome.stdout), scripts + 1);
                }
                ("text", Some(output)) => {
                    let squeezed = squeeze(&output);
                    for part in body.lines().flat_map(|line| line.split('…')) {
                        assert!(squeezed.contains(&squeeze(part)), "{page} shows `{part}`, but got:\n{output}");
                    }
                }
                _ => {}
            }
        }
        assert!(scripts > 0, "{page} has no commands");
    }

    fn program(&self, program: &str) -> Command {
        let system = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(BINARY).parent().unwrap().to_path_buf();
        let path = std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&system))).unwrap();
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_clear().env("PATH", path).env("HOME", self.0.path()).env("TZ", "UTC");
        // Most tests count on this recipe's calls. One about the other names it, or removes this.
        command.env("KRITERION_RECIPE", "guided");
        command
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}
