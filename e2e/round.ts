// The example workspace in Chromium: a round, a pin, its adoption, two decisions, a journal extract and an overspend.
// Every act is a test's, in a folder that is thrown away.
//
//   node out/round.js KRITERION [--screenshots DIR]
//
// No model is needed, and --model is taken only so that every journey can be given the same arguments.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { startBrowser, Visitor } from "./visitor.js";

const TESTER = "Test identity";

function row(me: Visitor, part: string, title: string) {
  const heading = me.page.getByRole("rowheader", { name: new RegExp(`^${title}`) });
  return me.page.locator(`#${part}`).getByRole("row").filter({ has: heading });
}

async function drawUp(me: Visitor): Promise<void> {
  await me.press("Open an example");
  await me.tick("A budget round");
  await me.press("Open a copy");
  await me.at("Budget round");
  assert.match(await row(me, "selected", "Total").innerText(), /£1,850,000\s+£672,526/);
  assert.match(await row(me, "left-out", "Bought CRM suite").innerText(), /cannot go with In-house CRM/);

  await me.type({ Budget: "100k" });
  await me.press("Find the best set");
  await me.at("Budget round");
  await me.sees("“payment-security” (mandatory) £250,000");
  await me.page.goBack();

  await row(me, "left-out", "Bought CRM suite").getByRole("link", { name: /Pin.in/ }).click();
  await me.sees("Pinning gives up £30,219 of NPV");
  await me.at("Budget round");
  assert.equal(await row(me, "left-out", "In-house CRM").count(), 1);
}

async function adopt(me: Visitor): Promise<void> {
  await me.press("Adopt this round");
  await me.type({ "Who adopts it": TESTER, "Your reasons": "A test: the bought suite has been tried, and the build has not." });
  await me.at("Adopt the round");
  await me.page.getByRole("button", { name: "Adopt the round" }).dblclick();
  await me.at("Budget round 1");
  await me.sees("It releases no money");
  const download = me.page.waitForEvent("download");
  await me.press("Download PDF");
  assert.equal(readFileSync(await (await download).path()).subarray(0, 5).toString(), "%PDF-");
}

/** Tables a case with no model, and sends a decision on it. */
async function decide(me: Visitor, title: string, action: string): Promise<void> {
  await me.press("Portfolio");
  await me.press(title);
  await me.press("Table the appraisal alone");
  await me.press("Make the paper");
  await me.press("Record a decision");
  await me.tick(action);
  await me.type({ "Who decides": TESTER, "Your reasons": "A test." });
  await me.press("Record the decision");
}

async function overspend(me: Visitor, workspace: string): Promise<void> {
  await me.press("Portfolio");
  await me.press("Data platform");
  await me.press("Actuals");
  await me.press("Import an extract");
  await me.page.getByLabel("Journal extract").setInputFiles(join(workspace, "journal.csv"));
  await me.press("Preview");
  const lines = { "1710 Software": "build", "6210 Contractors": "migration", "6420 Cloud": "hosting_bill" };
  for (const [account, line] of Object.entries(lines)) await me.page.getByLabel(account).selectOption(`line:${line}`);
  await me.at("Import an extract");
  await me.press("Import");
  await me.at("Actuals");
  // The extract comes to £414,000, of which £32,400 is hosting, which the ask does not cover.
  const finding = await me.page.locator("[data-spend=beyond-release]").innerText();
  assert.match(finding, /£382k is booked against £250k released.*£414k is spent/);
  await me.press("Portfolio");
  await me.at("Portfolio");
  await me.sees("Overspent");
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { screenshots: { type: "string" }, model: { type: "string" } },
});
const [kriterion] = positionals;
assert.ok(kriterion, "give the path of the kriterion binary");

const workspace = mkdtempSync(join(tmpdir(), "kriterion-round-"));
const browser = await startBrowser();
const workbench = spawn(kriterion, ["serve", workspace, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
try {
  const me = new Visitor(await browser.newPage({ viewport: { width: 1280, height: 800 } }), values.screenshots);
  const [link] = (await once(createInterface(workbench.stdout), "line")) as [string];
  await me.page.goto(link);
  await drawUp(me);
  await adopt(me);

  await decide(me, "Data platform", "Pilot");
  await me.sees("£250,000");
  await decide(me, "In-house CRM", "Fund experiment");
  await me.sees("the round left this case out; its rival, Bought CRM suite, is going ahead");
  await me.at("Decide");
  await me.page.locator("[name=release_reason]").fill("A test: the prototype is cheap, and could change the choice.");
  await me.press("Record the decision");
  await me.at("The decision");

  await overspend(me, workspace);
  await me.press("Budget round");
  await me.type({ Budget: "2m" });
  await me.press("Find the best set");
  await me.sees("The £295k released before it counts against it");
  await me.sees("Data platform: £382k is booked");
  await me.at("Budget round");
  await me.press("Round 1");
  await me.at("Budget round 1");
  assert.match(await row(me, "since", "Total").innerText(), /£2,000,000\s+£295,000/);
  await me.sees("the prototype is cheap");

  assert.deepEqual(me.faults, []);
  console.log(`A round, ${me.pages} pages: no console error, and no serious axe finding.`);
} finally {
  workbench.kill();
  await browser.close();
  rmSync(workspace, { recursive: true });
}
