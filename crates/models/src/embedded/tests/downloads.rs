//! Downloads from a mock of the hub.

use super::mirror::{Answer, COMMIT, Flaws, Mirror, Server, User, sha256};
use crate::embedded::hub::{HubFile, fetch};
use crate::{Fault, FaultKind, Notice};

const FILE: HubFile = HubFile { owner: "owner", repository: "repo", path: "q4/model.gguf" };
const FOLDER: &str = "hf/hub/models--owner--repo";

fn weights() -> Vec<u8> {
    (0..10_000u32).flat_map(u32::to_le_bytes).collect()
}

fn mirror(flaws: Flaws) -> Mirror {
    Mirror::of(FILE, &weights(), flaws)
}

fn get(user: &User) -> Result<Vec<u8>, Fault> {
    fetch(FILE, &|name| user.variable(name), 0, &user.notify()).map(|path| fs_err::read(path).unwrap())
}

fn partial() -> String {
    format!("{FOLDER}/blobs/{}.incomplete", sha256(&weights()))
}

#[test]
fn a_mirror_without_xet_gives_a_plain_download_into_the_shared_cache() {
    let mirror = mirror(Flaws::default());
    let user = User::of(&mirror.hub).with("HF_ENDPOINT", format!("{}/", mirror.hub.url));
    assert_eq!(get(&user), Ok(weights()));
    assert_eq!(fs_err::read_to_string(user.path(FOLDER).join("refs/main")).unwrap(), COMMIT);
    let snapshot = user.path(FOLDER).join("snapshots").join(COMMIT).join(FILE.path);
    assert_eq!(fs_err::read(&snapshot).unwrap(), weights());
    #[cfg(unix)]
    assert_eq!(
        fs_err::read_link(snapshot).unwrap().to_str().unwrap(),
        format!("../../../blobs/{}", sha256(&weights()))
    );
    assert!(user.saw_status("downloading q4/model.gguf: 0% of 40 kB"));
    assert_eq!(user.notices().last(), Some(&Notice::Status(None)));

    assert_eq!(get(&user), Ok(weights()));
    assert_eq!(Vec::from_iter(mirror.hub.seen().into_iter().map(|request| request.method)), ["HEAD", "GET"]);
}

#[test]
fn a_file_that_another_tool_cached_is_found_offline() {
    let mirror = mirror(Flaws::default());
    for (variable, cache) in
        [("HF_HOME", "there/hub"), ("HF_HUB_CACHE", "there"), ("XDG_CACHE_HOME", "there/huggingface/hub")]
    {
        let user = User::of(&mirror.hub).with("HF_HUB_OFFLINE", "1").with("HF_HOME", "");
        let there = user.path("there");
        let user = user.with(variable, there);
        assert!(get(&user).unwrap_err().message.contains("HF_HUB_OFFLINE is set"));
        user.write(&format!("{cache}/models--owner--repo/refs/main"), "abc123");
        user.write(&format!("{cache}/models--owner--repo/snapshots/abc123/q4/model.gguf"), "theirs");
        assert_eq!(get(&user).unwrap(), b"theirs", "{variable}");
    }
    assert!(mirror.hub.seen().is_empty());
}

#[test]
fn a_small_file_is_described_at_the_end_of_its_redirects() {
    let hub = Server::start(|request| match &*request.path {
        "/api/resolve-cache/file" => Answer::new(200, b"{}").with("ETag", format!("W/\"{COMMIT}\"")),
        _ => Answer::new(307, b"Moved").with("Location", "/api/resolve-cache/file").with("X-Repo-Commit", COMMIT),
    });
    assert_eq!(get(&User::of(&hub)).unwrap(), b"{}");
}

#[test]
fn a_broken_connection_goes_on_from_where_it_stopped() {
    let mirror = mirror(Flaws { hangs_up_after: Some(15_000), ..Flaws::default() });
    assert_eq!(get(&User::of(&mirror.hub)), Ok(weights()));
    assert_eq!(mirror.storage.values_of("range"), ["", "bytes=15000-", "bytes=30000-"]);
}

#[test]
fn what_an_earlier_process_left_is_kept_only_if_it_is_sound() {
    let sound = &weights()[..9];
    for (left, ignores_ranges, ranges) in [
        (sound, false, &["bytes=9-"][..]),
        (sound, true, &["bytes=9-"]),
        (&b"not sound"[..], false, &["bytes=9-", ""]),
        (&weights()[..], false, &[]),
        (&[7; 50_000][..], false, &[""]),
    ] {
        let mirror = mirror(Flaws { ignores_ranges, ..Flaws::default() });
        let user = User::of(&mirror.hub);
        user.write(&partial(), left);
        assert_eq!(get(&user), Ok(weights()));
        assert_eq!(mirror.storage.values_of("range"), ranges);
    }
}

#[test]
fn a_download_that_gets_no_further_ends_and_is_kept() {
    let mirror = mirror(Flaws { hangs_up_after: Some(15_000), ignores_ranges: true, ..Flaws::default() });
    let user = User::of(&mirror.hub);
    let fault = get(&user).unwrap_err();
    assert!(!fault.message.contains("secret") && fault.hint.unwrap().contains("check the connection"));
    assert_eq!(fs_err::read(user.path(&partial())).unwrap(), weights()[..15_000]);
    assert_eq!(user.notices().last(), Some(&Notice::Status(None)));
}

#[test]
fn other_bytes_than_those_promised_are_never_cached() {
    let page = Server::start(|_| Answer::new(200, b"<h1>Sign in to the guest network</h1>"));
    let location = page.url.clone();
    let diverted = Server::start(move |_| {
        let described = Answer::new(302, b"").with("X-Repo-Commit", COMMIT).with("X-Linked-Etag", COMMIT);
        described.with("X-Linked-Size", 40_000).with("Location", &location)
    });
    let altered = mirror(Flaws { alters_a_byte: true, ..Flaws::default() }).hub;
    for (hub, cause) in [(altered, "its SHA-256 is"), (diverted, "37 bytes are offered"), (page, "names no commit")] {
        let user = User::of(&hub);
        let fault = get(&user).unwrap_err();
        assert!(fault.message.contains(cause), "{fault}");
        assert!(!user.path(FOLDER).join("snapshots").exists() && !user.path(&partial()).exists());
    }
}

#[test]
fn an_etag_that_is_no_checksum_is_neither_checked_nor_used_as_a_path() {
    for etag in ["ab".repeat(32), "../../outside".into()] {
        let hub = Server::start(move |_| {
            Answer::new(200, b"bytes")
                .with("X-Repo-Commit", COMMIT)
                .with("X-Xet-Hash", "ab".repeat(32))
                .with("ETag", &etag)
        });
        let user = User::of(&hub);
        assert_eq!(get(&user).unwrap(), b"bytes");
        assert_eq!(fs_err::read_dir(user.path("hf/hub")).unwrap().count(), 2, "only the repository and its locks");
    }
}

#[test]
fn the_token_goes_to_the_hub_alone() {
    let mirror = mirror(Flaws::default());
    let (given, saved) = (User::of(&mirror.hub).with("HF_TOKEN", "hf_given"), User::of(&mirror.hub));
    saved.write("hf/token", "hf_saved\n");
    assert_eq!((get(&given), get(&saved)), (Ok(weights()), Ok(weights())));
    assert_eq!(
        mirror.hub.values_of("authorization"),
        ["Bearer hf_given", "Bearer hf_given", "Bearer hf_saved", "Bearer hf_saved"]
    );
    assert_eq!(mirror.storage.values_of("authorization"), ["", ""]);
}

#[test]
fn a_refusal_gives_the_hubs_reason_without_the_token() {
    for (status, code, kind, hint) in [
        (401, "RepoNotFound", FaultKind::MissingModel, "check the repository"),
        (404, "EntryNotFound", FaultKind::MissingModel, "check the repository"),
        (403, "GatedRepo", FaultKind::Setup, "set HF_TOKEN"),
        (503, "", FaultKind::Setup, "try again later"),
    ] {
        let hub = Server::start(move |_| {
            Answer::new(status, b"").with("X-Error-Code", code).with("X-Error-Message", "no use for hf_given_token")
        });
        let fault = get(&User::of(&hub).with("HF_TOKEN", "hf_given_token")).unwrap_err();
        assert!(fault.message.contains(&hub.url) && fault.message.ends_with("no use for [redacted]"), "{fault}");
        assert_eq!(fault.kind, kind);
        assert!(fault.hint.unwrap().contains(hint));
    }
}
