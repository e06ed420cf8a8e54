// From an empty workspace to a signed contract and its first review, in Chromium, with no file touched by hand.
//
//   node out/journey.js KRITERION [--model SPEC] [--screenshots DIR]
//
// The case is fictional, and the view and decision are a script's.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { startModel, type Model } from "./model.js";
import { startBrowser, Visitor } from "./visitor.js";

async function startCase(me: Visitor): Promise<void> {
  await me.at("Welcome to Kriterion");
  await me.press("Start a case");
  await me.type({
    Title: "Helpdesk automation",
    "The question to decide": "Should we automate first-line support?",
    "Who decides": "CFO",
    "Amount asked for": "£1.2m",
    "Over how long": "12 months",
    "Discount rate": "7.5",
  });
  await me.press("Start the case");
  await me.sees("could be 7.5% or 750%");
  await me.at("Start a case");
  await me.type({ "Discount rate": "7.5%" });
  await me.press("Start the case");
  await me.at("Helpdesk automation");
}

async function addEvidence(me: Visitor, isScripted: boolean): Promise<void> {
  await me.press("Evidence");
  await me.press("Add evidence");
  await me.type({ Claim: "The desk closed 41,000 tickets last year.", Source: "Ticket export" });
  await me.tick("Measured", "Authored", "High", "Benefit");
  await me.at("Add evidence");
  await me.press("Save");

  await me.press("Import a spreadsheet");
  await me.at("Import evidence");
  await me.upload("facts.csv", "Claim,Source,Category,Attestation,Strength\nNobody knows how staff will take to it.,HR,Unknown,Authored,Low\n");
  await me.press("Preview");
  await me.sees("Nothing has been imported yet");
  await me.at("Import evidence");
  await me.press("Import");

  await me.press("Read a document");
  await me.at("Read a document");
  await me.upload("trial.md", "# Trial report\n\nIn the trial, the assistant closed 38% of tickets unaided. Waiting time fell from 9 hours to 2.\n");
  await me.press("Read the document");
  const accept = me.page.getByLabel("Accept it as").first();
  await accept.or(me.page.getByText("proposed nothing")).waitFor();
  await me.at("Proposals from trial.md");
  if (isScripted || (await accept.isVisible())) {
    await accept.selectOption("MEASURED");
    await me.page.getByLabel("Strength").first().selectOption("MEDIUM");
    await me.tick("Authored");
    await me.press("Add the accepted items");
    await me.sees("Added 1 item");
  }
  await me.press("Evidence");
  await me.at("Evidence");
}

async function addFigures(me: Visitor): Promise<void> {
  await me.press("Assumptions");
  await me.press("Add an assumption");
  await me.type({
    "What is uncertain": "yearly saving",
    "Best estimate": "£450k",
    "Lowest plausible": "£200k",
    "Highest plausible": "£600k",
    "Who stands behind it": "COO",
  });
  await me.tick("Low", "The desk closed");
  await me.at("Add an assumption");
  await me.press("Save");
  await me.at("Assumptions");

  await me.press("Options");
  await me.press("Edit");
  await me.type({ Name: "Automate" });
  await me.at("Edit an option");
  await me.press("Save");
  await me.at("Options");

  await me.press("Costs and benefits");
  await me.press("Add a cost or benefit");
  await me.type({ Name: "Staff time saved", "Amount each year": "Yearly saving" });
  await me.tick("Benefit");
  await me.at("Add a cost or benefit");
  await me.press("Save");
  // Five years of £450k at 7.5%, less £1.2m today.
  await me.sees(`£${Math.round((450_000 * (1 - 1.075 ** -5)) / 0.075 - 1_200_000).toLocaleString("en-GB")}`);
  await me.press("Import a spreadsheet");
  await me.upload("licences.csv", "Line,Kind,Year 1,Year 2,Year 3,Year 4,Year 5\nLicences,cost,40000,40000,40000,40000,40000\n");
  await me.press("Preview");
  await me.sees("Nothing has been imported yet");
  await me.at("Import costs");
  await me.press("Import");
  await me.at("Costs and benefits");
  await me.press("Discount rate and horizon");
  await me.at("Discount rate and horizon");

  await me.press("Stages");
  await me.press("Add a stage");
  await me.type({ Name: "Trial in one office", Amount: "£80k", "How long": "12 weeks" });
  await me.tick("Pilot", "Yearly saving");
  await me.at("Add a stage");
  await me.press("Save and add another");
  await me.sees("Saved.");
  await me.type({ Name: "Rollout", Amount: "ask - £80k" });
  await me.tick("Scale");
  await me.press("Save");
  await me.at("Funding stages");
}

async function explore(me: Visitor): Promise<void> {
  await me.press("What if");
  await me.sees("£459k");
  await me.page.getByRole("slider").press("Home");
  await me.sees("This is not the case as written");
  await me.sees("-£553k");
  await me.at("What if");
  await me.press("Overview");
  await me.sees("£459k");
  await me.at("Helpdesk automation");
}

async function askCommittee(me: Visitor, model: Model | undefined): Promise<void> {
  await me.press("Ask the committee");
  await me.at("Ask the committee");
  model?.allow(0);
  await me.press("Start the run");
  await me.sees("Thinking");
  model?.allow(2);
  await me.sees("Answered");
  await me.at("The committee is at work");
  await me.press("Cancel the run");
  model?.allow(Infinity);
  await me.at("The run has stopped");
  await me.press("Resume the run");
  await me.press("Portfolio");
  while (!(await me.page.getByText("Ready for your view").isVisible())) {
    assert.ok(await me.page.getByText("The committee is at work").isVisible(), "the run ended without advice");
    await me.page.waitForTimeout(1000);
    await me.page.reload();
  }
  await me.press("Ready for your view");
}

async function decide(me: Visitor): Promise<void> {
  const advice = me.page.locator("[data-action]");
  await me.at("Your own view first");
  assert.equal(await advice.count(), 0);
  await me.tick("Defer");
  await me.press("Record my view");
  await me.at("Read the analysis");
  assert.equal(await advice.count(), 0);
  await me.press("Reveal the recommendation");
  await me.sees("NOT A DECISION");
  await me.tick("Pilot", (await advice.getAttribute("data-action")) === "PILOT" ? "Accept" : "Modify");
  await me.type({ "Your reasons": "The trial is cheap, and it tests the one figure that matters." });
  await me.at("Decide");
  await me.press("Record the decision");
  await me.sees("first view");
  await me.at("The decision");

  await me.press("Write the outcome contract");
  await me.type({
    "What is measured": "tickets closed unaided",
    Today: "0%",
    Target: "35%",
    "Where it is read": "Ticket export",
    "Stop if it is worse than": "20%",
    "Review date": "1 June 2099",
    "The decision to take then": "Roll out, or stop",
  });
  await me.tick("The yearly saving");
  await me.at("The outcome contract");
  await me.press("Sign the contract");
  await me.sees("The outcome contract is signed");
  await me.press("Enter a review");
  await me.type({ "Tickets closed unaided": "14%", "Yearly saving": "£400k", "Where the figures come from": "Ticket export" });
  await me.at("Enter a review");
  await me.page.getByRole("button", { name: "Record the review" }).dblclick();
  await me.at("The decision");
  assert.equal(await me.page.getByRole("link", { name: /^Correct review/ }).count(), 1);
}

async function answerTrip(me: Visitor): Promise<void> {
  await me.sees("A kill criterion has tripped");
  await me.page.getByRole("link", { name: /^Correct review 1/ }).click();
  await me.type({ "Tickets closed unaided": "16%", "Why it is corrected": "A team was left out." });
  await me.at("Correct review 1");
  await me.press("Record the correction");
  await me.sees("the actual is 16%");
  await me.press("Back to the case");
  await me.at("Helpdesk automation");
  await me.press("Decide on the trip");
  await me.tick("Hold");
  await me.type({ "Your reasons": "Wait for the next release." });
  await me.at("Stop, hold or go on");
  await me.press("Record the decision");
  await me.sees("Funded, on hold");
}

async function lookAround(me: Visitor): Promise<void> {
  await me.press("Board paper");
  await me.at("Board paper");
  await me.press("Portfolio");
  await me.press("Open an example");
  await me.at("Open an example");
  await me.page.getByRole("radio").first().check();
  await me.press("Open a copy");
  await me.sees("This is your own copy");
  await me.press("What if");
  await me.at("What if");
  await me.press("Evidence");
  await me.press("Delete");
  await me.at("Delete this?");
  await me.press("Portfolio");
  await me.sees("£80k");
  await me.at("Portfolio");
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { model: { type: "string" }, screenshots: { type: "string" } },
});
const kriterion = positionals[0] ?? assert.fail("give the path of the kriterion binary");
const workspace = mkdtempSync(join(tmpdir(), "kriterion-"));
const [browser, model] = await Promise.all([startBrowser(), values.model ? undefined : startModel()]);
const flags = model ? ["--model", "openai:scripted", "--base-url", model.url] : ["--model", values.model!];
// No key of the tester's goes to the scripted server.
const env = { ...process.env, ...(model && { OPENAI_API_KEY: "" }) };
const workbench = spawn(kriterion, ["serve", workspace, "--port", "0", ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
try {
  const me = new Visitor(await browser.newPage({ viewport: { width: 1280, height: 800 } }), values.screenshots);
  me.page.setDefaultTimeout(model ? 60_000 : 600_000);
  const [link] = (await once(createInterface(workbench.stdout), "line")) as [string];
  await me.page.goto(link);
  await startCase(me);
  await addEvidence(me, model !== undefined);
  await addFigures(me);
  await explore(me);
  await askCommittee(me, model);
  await decide(me);
  await answerTrip(me);
  const run = join(workspace, "runs", basename(me.page.url()));
  await lookAround(me);

  execFileSync(kriterion, ["validate-run", run], { stdio: "inherit" });
  assert.deepEqual(me.faults, []);
  console.log(`${me.pages} pages: no console error, and no serious axe finding.`);
} finally {
  workbench.kill();
  model?.close();
  await browser.close();
  rmSync(workspace, { recursive: true });
}
