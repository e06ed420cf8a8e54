use super::browser::Browser;
use super::{at, example};
use crate::common::Sandbox;
use crate::server::Server;
use serde_json::json;

#[test]
fn a_spreadsheet_is_imported_only_as_it_was_previewed() {
    let (sandbox, _server, browser) = example();
    let before = sandbox.read("case/case.toml");
    let refused = browser
        .upload(&at("/import/evidence"), "facts.csv", "Claim,Source\nChurn fell.,CRM\n")
        .says("Nothing was imported");
    let preview = browser
        .send(&refused, &[("category", "MEASURED"), ("attestation", "REAL"), ("strength", "HIGH")])
        .says("Churn fell.");
    let preview =
        browser.send(&preview, &[("strength", "LOW"), ("intent", "import")]).says("changed after the preview");
    assert_eq!(sandbox.read("case/case.toml"), before);
    browser.send(&preview, &[("intent", "import")]).says("Imported facts.csv").says("Churn fell.");

    let sheet = "Line,Kind,Year 0,Year 1,Year 2\nAudit,cost,\"£1,000\",0,0\n";
    let preview = browser.upload(&at("/import/figures"), "flows.csv", sheet).says("Audit").says("£1,000");
    assert!(!preview.text().contains("--"), "{}", preview.text());
    browser.send(&preview, &[("intent", "import")]).says("Imported flows.csv");
    assert!(sandbox.read("case/economics.toml").contains("Audit"));
}

#[test]
fn a_question_is_answered_by_a_choice_and_earlier_answers_are_kept() {
    let (sandbox, _server, browser) = example();
    let sheet = "Amounts in £ grand\nLine,Year 0,Year 1,Year 2\nSeats,0,3,4\nAudit,-7,0,0\n";
    let scale = browser.upload(&at("/import/figures"), "flows.csv", sheet).says("They are thousands");
    assert!(scale.html.contains(r#"name="answer-0" value="scale=1000""#) && !scale.text().contains("--"));
    let count = browser.send(&scale, &[("answer-0", "scale=1000")]).says("may be a count");
    let preview = browser.send(&count, &[("answer-0", "skip=Seats")]).says("£7,000");
    browser.send(&preview, &[("intent", "import")]).says("Imported flows.csv");
    let economics = sandbox.read("case/economics.toml");
    assert!(economics.contains("[7_000, 0, 0]") && !economics.contains("label = \"Seats\""), "{economics}");
}

#[test]
fn only_a_quote_that_is_in_the_document_is_offered_and_only_a_person_accepts_it() {
    let sandbox = Sandbox::with_example("coding-agent-rollout");
    let server = Server::start(|turn| {
        let item = |quote: &str| json!({"quote": quote, "claim": quote, "category": "FORECAST"});
        let quotes = [
            "The trial closed 410 tickets a week.",
            "Every customer adored the product.",
            "Nobody has tested it at night.",
        ];
        turn.reply = json!({ "items": quotes.map(item) });
    });
    let (browser, before) = (Browser::open(&sandbox, &server), sandbox.read("case/case.toml"));
    browser
        .upload(&at("/documents"), "broken.docx", "PK\u{3}\u{4} cut short")
        .says("broken.docx")
        .says("Please look at this again");
    let document = "# Trial\n\nThe trial closed 410 tickets a week. Nobody has tested it at night.\n";
    let offered =
        browser.wait_for(&browser.upload(&at("/documents"), "trial.md", document).path, "Proposal 2").says("dropped");
    assert!(!offered.html.contains("adored") && !offered.html.contains("Proposal 3"));

    browser.send(&offered, &[("category-1", "MEASURED")]).says("needs a strength");
    assert_eq!(sandbox.read("case/case.toml"), before);
    browser
        .send(&offered, &[("attestation", "REAL"), ("category-1", "MEASURED"), ("strength-1", "HIGH")])
        .says("Added 1 item");
    let ledger = sandbox.json("ledger list case");
    let added = ledger["items"].as_array().unwrap().last().unwrap();
    assert_eq!(
        (&added["quote"], &added["category"]),
        (&json!("Trial … The trial closed 410 tickets a week."), &json!("MEASURED"))
    );
    assert!(!sandbox.read("case/case.toml").contains("at night"));

    let item = at(&format!("/evidence/{}", ledger["items"].as_array().unwrap().len() - 1));
    for (field, keeps_hash) in [("claim", true), ("quote", false)] {
        browser.submit(&item, &[(field, "Reworded.")]).says("Saved.");
        assert_eq!(sandbox.read("case/case.toml").contains("sha256"), keeps_hash);
    }
}
