//! People on the command line. Each is a test identity, and no decision is anyone's.

use crate::common::{Outcome, Sandbox, source};
use kriterion_people::Key;

/// `cio` has a limit of £250,000 and `cfo` and `cto` have none. Each has a key in `keys`.
fn list_people(sandbox: &Sandbox) {
    let entry = |(id, rest): (&str, &str)| {
        let key = Key::generate();
        sandbox.write(&format!("keys/{id}"), key.to_openssh());
        format!("[[people]]\nid = '{id}'\nname = 'Test {id}'\nkey = '{}'\n{rest}\n", key.public())
    };
    let people = [
        ("cio", "roles = ['approver']\nlimit = 250_000"),
        ("cfo", "roles = ['approver', 'admin']"),
        ("cto", "roles = ['author', 'approver']"),
    ];
    sandbox.write("people.toml", people.map(entry).concat());
}

#[test]
fn a_decision_above_a_limit_is_countersigned_and_audited() {
    let sandbox = Sandbox::new();
    sandbox.ok("new case");
    list_people(&sandbox);
    let kind = "--category MEASURED --attestation AUTHORED --strength HIGH";
    sandbox.ok(&format!("ledger add case {kind} --claim 'A test.' --source Test --as cto --key keys/cto"));
    sandbox.ok("run case --no-model --run-id one");
    let decide = "decide one --action PILOT --amount 9m --release-reason 'A test.' --rationale 'A test.'";
    assert!(sandbox.fails(&format!("{decide} --owner cfo")).contains("--as PERSON"));
    assert!(sandbox.fails(&format!("{decide} --as cfo --key keys/cio")).contains("not the one that is listed"));
    assert!(sandbox.fails(&format!("{decide} --as cto --key keys/cto")).contains("`cto` wrote"));

    let referred = sandbox.run(&format!("{decide} --as cio --key keys/cio"));
    assert!(referred.stderr.contains("can be countersigned by `cfo` ("), "{referred:?}");
    assert!(sandbox.read("runs/one/report.html").contains("data-countersignature=\"awaited\""));
    let case = &sandbox.json("portfolio")["cases"][0];
    assert_eq!((&case["state"], &case["committed"]), (&"awaiting_countersignature".into(), &0.0.into()));
    assert_eq!(sandbox.json("countersign one --as cfo --key keys/cfo")["account"]["committed"], 9e6);
    assert!(sandbox.read("runs/one/report.html").contains("countersigned by Test cfo"));

    sandbox.ok("stop one --rationale 'A test.' --as cio --key keys/cio");
    assert_eq!(sandbox.json("people set cio --limit 10k --as cfo --key keys/cfo")["people"][0]["limit"], 1e4);
    sandbox.write("allowed", sandbox.ok("people keys"));
    let checkpoint = sandbox.json("checkpoint --as cfo --key keys/cfo")["fingerprint"].as_str().unwrap().to_owned();
    assert_eq!(
        sandbox.json(&format!("validate-run one --keys allowed --checkpoint {checkpoint}"))["acts"]["signed"],
        3
    );
}

#[test]
fn a_run_from_before_signatures_opens_as_before_and_is_shown_as_unsigned() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/fixtures/unsigned"), "runs/old");
    list_people(&sandbox);
    assert_eq!(sandbox.json("portfolio")["cases"][0]["committed"], 50_000.0);
    assert!(sandbox.ok("validate-run old").contains("acts are unsigned"));
    sandbox.ok("report old --out page.html");
    assert!(sandbox.read("page.html").contains("data-signatures=\"unsigned\""));

    // An auditor's keys say nothing of it until someone has signed a checkpoint.
    sandbox.write("allowed", sandbox.ok("people keys"));
    sandbox.fails("validate-run old --keys allowed");
    sandbox.ok("checkpoint --as cfo --key keys/cfo");
    sandbox.ok("validate-run old --keys allowed");
    sandbox.ok("hold old --rationale 'A test.' --as cio --key keys/cio");
    assert_eq!(
        sandbox.json("validate-run old --keys allowed")["acts"],
        serde_json::json!({"signed": 1, "unsigned": 2})
    );
}

#[test]
#[ignore = "needs ssh-keygen"]
fn the_guide_works_and_ssh_keygen_checks_an_act() {
    let sandbox = Sandbox::new();
    sandbox.follow_guide("docs/people.md");
    sandbox.follow_guide("docs/audit-trail.md");
    let verify = || {
        let mut command = std::process::Command::new("ssh-keygen");
        command.args("-Y verify -f allowed-signers -I cio -n kriterion -s runs/one/events/0001.json.sig".split(' '));
        let act = std::fs::File::open(sandbox.path("runs/one/events/0001.json")).unwrap();
        Outcome::of(command.current_dir(sandbox.path("")).stdin(act)).code
    };
    assert_eq!(verify(), Some(0));
    sandbox.write("runs/one/events/0001.json", sandbox.read("runs/one/events/0001.json").replace("420000", "920000"));
    assert_ne!(verify(), Some(0));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn each_kind_of_key_signs_and_a_passphrase_is_asked_for() {
    for kind in ["ed25519", "ecdsa", "rsa"] {
        let sandbox = Sandbox::new();
        sandbox.write(".ssh/config", "");
        let mut keygen = std::process::Command::new("ssh-keygen");
        keygen.args(["-q", "-a", "1", "-t", kind, "-N", "a test", "-f"]).arg(sandbox.path(".ssh/id"));
        assert_eq!(Outcome::of(&mut keygen).code, Some(0));
        let key = sandbox.read(".ssh/id.pub");
        sandbox.write(
            "people.toml",
            format!("[[people]]\nid = 'a'\nname = 'A'\nroles = ['admin']\nkey = '{}'", key.trim()),
        );
        assert!(sandbox.fails("checkpoint --as a").contains("is protected by a passphrase"));
        assert!(sandbox.fails("checkpoint --as a --key .ssh/id.pub").contains("is a public key"));
        let with = |phrase| Outcome::of(sandbox.command("checkpoint --as a").env("KRITERION_KEY_PASSPHRASE", phrase));
        assert!(with("another").stderr.contains("does not open with that passphrase"));
        assert_eq!(with("a test").code, Some(0), "{kind}");
        sandbox.ok("people");
    }
}
