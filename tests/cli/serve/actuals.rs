//! Actuals in the workbench and on the command line, which must show the same figures. All are invented.

use super::at;
use super::browser::Browser;
use crate::common::Sandbox;
use crate::server::Server;

const EXTRACT: &str = "Date,Journal,Account,Debit,Credit\n04/05/2027,J1,6200 <b>Team</b>,\"300,000.50\",\n\
                       04/05/2027,J1,2100 Creditors,,\"300,000.50\"\n";

#[test]
fn an_extract_is_asked_about_mapped_reviewed_and_undone() {
    let (sandbox, server) = (Sandbox::with_example("data-centre-exit"), Server::recommending("PILOT"));
    sandbox.ok("run case --no-model --run-id one");
    sandbox.ok("decide one --action PILOT --owner test --rationale 'A test.'");
    sandbox.ok("contract one --baseline-date 2027-04-01 --review-date 2027-07-01 --next-decision Go --owner test \
                --measure 'spend:£0:at most £250k:Books'");
    let browser = Browser::open(&sandbox, &server);
    let asked = browser.upload(&at("/actuals/import"), "q1.csv", EXTRACT).says("4 May 2027 or 5 April 2027");
    let preview = browser.send(&asked, &[("answer-0", "dates=dmy")]).says("£300,000.50");
    assert!(!preview.html.contains("<b>") && !sandbox.path("runs/.actuals").exists());
    let mapped = [("account-6200", "line:migration"), ("intent", "import")];
    browser.send(&preview, &mapped).says("2 new rows").says("£300k is booked against £250k released");
    browser.submit(&at("/actuals/mapping"), &[("account-2100", "aside")]).says("Set aside").says("Migration team");
    browser.get("/").says("Overspent");
    assert!(browser.get("/runs/one/review").html.contains("Actuals to 4 May 2027, from q1.csv"));

    sandbox.write("q1.csv", EXTRACT);
    assert!(sandbox.fails("actuals import case q1.csv").contains("add --dates dmy"));
    let again = sandbox.json("actuals import case q1.csv --dates dmy");
    assert!(again["new_rows"] == 0 && again["actuals"]["spending"]["beyond_release"] == 50_000.5, "{again}");
    let review = sandbox.json("review one --from-actuals");
    assert_eq!(review["event"]["measures"][0]["actual"], "£300,000.50");
    sandbox.ok("new next --example saas-renewal");
    assert_eq!(sandbox.json("econ next")["track_record"]["costs"]["count"], 1);
    sandbox.ok("validate-run one");

    browser.submit(&at("/actuals/undo"), &[("step", "1")]).says("Nothing is booked");
    assert_eq!(sandbox.json("portfolio")["findings"], serde_json::json!([]));
}
