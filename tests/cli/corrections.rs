//! A person adopts a correction into the case.

use crate::common::{Sandbox, source};
use crate::server::Server;
use serde_json::{Value, json};

/// Its NPV is £500,000.
pub fn helpdesk() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("crates/engine/tests/committee/helpdesk"), "case");
    sandbox
}

pub fn lower_share() -> Value {
    json!({"target": "as-share", "formula": "420 / 4200", "evidence_refs": ["ev-002"], "reason": "The <b>logs</b> say so."})
}

fn cost(formula: &str, item: &str) -> Value {
    json!({"target": "new_cost", "formula": formula, "evidence_refs": [item], "reason": "Left out.", "timing": "once", "from": 0})
}

/// One seat proposes these in the run `a`, in the last round in which it can.
pub fn audit(sandbox: &Sandbox, corrections: Value, flags: &str) {
    let server = Server::start(move |turn| {
        let proposed = if turn.reply.get("objections").is_some() { corrections.clone() } else { json!([]) };
        for (name, value) in
            [("corrections", proposed), ("upheld", json!(["co:1"])), ("blockers", json!([])), ("duties", json!([]))]
        {
            turn.reply.get_mut(name).into_iter().for_each(|field| *field = value.clone());
        }
    });
    sandbox.ok(&format!("run case --run-id a --recipe audit --condition A {} {flags}", server.flags()));
}

/// The command that adopts the correction with this formula.
fn adopting(sandbox: &Sandbox, formula: &str) -> String {
    let all = sandbox.json("corrections a");
    let id = &all["corrections"].as_array().unwrap().iter().find(|each| each["formula"] == formula).unwrap()["id"];
    format!("corrections a --case case --accept {}", id.as_str().unwrap())
}

fn npv(sandbox: &Sandbox) -> f64 {
    sandbox.json("econ case")["npv"]["mid"].as_f64().unwrap().round()
}

fn edit(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(from), "{text}");
    sandbox.write(file, text.replacen(from, to, 1));
}

#[test]
fn an_assumption_is_adopted_once_with_its_evidence_and_can_be_undone() {
    let sandbox = helpdesk();
    let original = sandbox.read("case/case.toml");
    audit(&sandbox, json!([lower_share()]), "");
    assert!(sandbox.ok("corrections a").contains("£500,000 as submitted, and -£250,000 on the evidence"));

    let adopt = adopting(&sandbox, "420 / 4200");
    assert_eq!((&sandbox.json(&adopt)["changed"], npv(&sandbox)), (&json!(true), -250e3));
    let adopted = sandbox.read("case/case.toml");
    for words in
        ["# A fictional case", "# Adopted from correction co:1 of the run a, on ev-002. It was 60%.", "[\"ev-002\"]"]
    {
        assert!(adopted.contains(words), "{adopted}");
    }
    assert_eq!((&sandbox.json(&adopt)["changed"], sandbox.read("case/case.toml")), (&json!(false), adopted));
    assert_eq!(sandbox.json("corrections a --case case")["in_case"]["co:1"]["state"], "adopted");
    sandbox.ok("undo case");
    assert_eq!(sandbox.read("case/case.toml"), original);

    let changes = [
        ("value = 0.6", "value = 0.55", "was 60% in the run, and is now 55%"),
        ("420 could", "2,420 could", "ev-002"),
        ("\"helpdesk\"", "\"other\"", "not `other`"),
    ];
    for (from, to, why) in changes {
        edit(&sandbox, "case/case.toml", from, to);
        let edited = sandbox.read("case/case.toml");
        assert!(sandbox.fails(&adopt).contains(why), "{why}");
        assert_eq!(sandbox.read("case/case.toml"), edited);
        sandbox.write("case/case.toml", &original);
    }
    assert!(sandbox.fails("corrections a --case case --accept co:7").contains("its corrections are co:1"));
}

#[test]
fn a_new_line_is_never_added_twice_and_an_event_must_have_happened() {
    let (sandbox, mut pending) = (helpdesk(), cost("4200", "ev-002"));
    (pending["certainty"], pending["event"]) = (json!("depends_on_event"), json!("The sample is billed"));
    audit(&sandbox, json!([cost("50000", "ev-001"), pending]), "");
    let (certain, pending) = (adopting(&sandbox, "50000"), adopting(&sandbox, "4200"));
    assert!(sandbox.fails(&pending).contains("The sample is billed"));
    sandbox.ok(&certain);
    sandbox.ok(&format!("{pending} --event-happened"));
    assert_eq!(npv(&sandbox), 500e3 - 50e3 - 4200.0);

    edit(&sandbox, "case/economics.toml", "Cost left out (ev-001)", "Licence");
    assert_eq!(sandbox.json(&certain)["changed"], false);
    let by_hand = "\n[[lines]]\nid = \"licence\"\nkind = \"cost\"\nformula = 50000\nat = 0\n";
    sandbox.write("case/economics.toml", helpdesk().read("case/economics.toml") + by_hand);
    assert!(sandbox.fails(&certain).contains("may be the same one"));
}

#[test]
fn a_line_is_corrected_in_place_and_its_rival_is_then_refused() {
    let (sandbox, mut shorter) = (helpdesk(), cost("420 * 10", "ev-002"));
    (shorter["target"], shorter["timing"], shorter["from"], shorter["to"]) =
        (json!("saving"), json!("every_period"), json!(1), json!(2));
    let mut rival = shorter.clone();
    rival["formula"] = json!("4200 * 10");
    audit(&sandbox, json!([shorter, rival]), "");
    sandbox.ok(&adopting(&sandbox, "420 * 10"));
    assert_eq!(npv(&sandbox), 2.0 * 4200.0 - 400e3);
    assert!(sandbox.fails(&adopting(&sandbox, "4200 * 10")).contains("corrects the same thing"));
}

#[test]
fn a_correction_from_late_evidence_becomes_a_late_update() {
    let (sandbox, mut late) = (helpdesk(), lower_share());
    let item =
        "[[evidence]]\nid = \"ev-009\"\ncategory = \"MEASURED\"\nattestation = \"AUTHORED\"\nstrength = \"HIGH\"\n";
    sandbox
        .write("case/injection.toml", format!("{item}source = \"Logs\"\nclaim = \"420 of 4,200 were automated.\"\n"));
    late["evidence_refs"] = json!(["ev-009"]);
    audit(&sandbox, json!([late]), "");
    let adopt = adopting(&sandbox, "420 / 4200");
    assert_eq!(sandbox.json(&adopt)["npv"].as_f64().unwrap().round(), -250e3);
    assert!(sandbox.read("case/injection.toml").contains("because = \"ev-009\""));
    assert_eq!(sandbox.json(&adopt)["changed"], false);
}

#[test]
fn sealed_advice_shows_no_correction_and_adopts_none() {
    let sandbox = helpdesk();
    audit(&sandbox, json!([lower_share()]), "--sealed");
    for command in ["corrections a", "corrections a --json", "corrections a --case case --accept co:1"] {
        assert!(sandbox.fails(command).contains("sealed"));
    }
    assert_eq!(npv(&sandbox), 500e3);
}

#[test]
fn ledger_add_declares_a_measurement() {
    let sandbox = helpdesk();
    let add = "ledger add case --category MEASURED --attestation AUTHORED --strength HIGH --source Logs \
               --claim '840 of 4,200 were automated.' --measures as-share --measured-value";
    assert!(sandbox.fails(&format!("{add} '850 / 4200'")).contains("850 does not stand"));
    sandbox.ok(&format!("{add} '840 / 4,200'"));
    let leading = &sandbox.json("econ case")["findings"][0];
    assert!(leading["text"].as_str().unwrap().ends_with("would be -£100k, not £500k."), "{leading}");
}

#[test]
fn a_linked_workbook_takes_corrections_and_measurements_and_its_file_is_untouched() {
    let sandbox = Sandbox::with_example("trade-portal");
    let workbook = fs_err::read(sandbox.path("case/model.xlsx")).unwrap();
    let at_a_tenth = sandbox.json("econ case --set as-online-share=0.1")["npv"]["mid"].as_f64().unwrap().round();
    sandbox.ok("ledger add case --id ev-900 --category MEASURED --attestation AUTHORED --strength HIGH --source Logs \
                --claim '420 of 4,200 orders moved online. Set-up costs £7,300.' \
                --measures as-online-share --measured-value '420 / 4200'");
    let leading = &sandbox.json("econ case")["findings"][0]["text"];
    assert!(leading.as_str().unwrap().contains(&kriterion_core::money::Currency("GBP").short(at_a_tenth)), "{leading}");

    let mut share = lower_share();
    (share["target"], share["evidence_refs"]) = (json!("as-online-share"), json!(["ev-900"]));
    audit(&sandbox, json!([share, cost("7300", "ev-900")]), "");
    sandbox.ok(&adopting(&sandbox, "420 / 4200"));
    assert_eq!(npv(&sandbox), at_a_tenth);
    sandbox.ok(&adopting(&sandbox, "7300"));
    assert_eq!(npv(&sandbox), at_a_tenth - 7300.0);
    assert_eq!(fs_err::read(sandbox.path("case/model.xlsx")).unwrap(), workbook);
}
