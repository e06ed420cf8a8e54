// What people do to forms in a real browser: reload, go Back, open two tabs, and click twice.
//
//   node out/forms.js KRITERION [--screenshots DIR]
//
// The cases are the fictional examples.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import type { Page } from "playwright-core";
import { startModel } from "./model.js";
import { startBrowser, Visitor } from "./visitor.js";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { model: { type: "string" }, screenshots: { type: "string" } },
});
const kriterion = positionals[0] ?? assert.fail("give the path of the kriterion binary");
const workspace = mkdtempSync(join(tmpdir(), "kriterion-"));
const screenshots = values.screenshots && join(values.screenshots, "forms");
const CONFLICT = "Nothing was saved";
const REPEATED = "That was sent twice, and done once";

const read = (file: string): string => readFileSync(join(workspace, "agents", file), "utf8");
const occurrences = (file: string, text: string): number => read(file).split(text).length - 1;
const open = (page: Page, path: string): Promise<unknown> => page.goto(new URL(path, link).href);
const box = (page: Page, label: string) => page.getByRole("textbox", { name: new RegExp(`^${label}`) });

function changeByHand(file: string, old: string | RegExp, replacement: string): void {
  const changed = read(file).replace(old, replacement);
  assert.notEqual(changed, read(file));
  writeFileSync(join(workspace, "agents", file), changed);
}

/** The workbench has acted on the first click when the second is sent, as on a slow day. */
async function pressTwice(me: Visitor, name: string): Promise<void> {
  await me.page.getByRole("button", { name, exact: true }).evaluate(async (button: HTMLButtonElement) => {
    const fields = new FormData(button.form!, button);
    const isMultipart = button.form!.enctype === "multipart/form-data";
    const body = isMultipart ? fields : new URLSearchParams([...fields] as [string, string][]);
    await fetch(button.form!.getAttribute("action")!, { method: "POST", body, redirect: "manual" });
  });
  await me.press(name);
  await me.sees(REPEATED);
}

async function reloadAWhatIf(me: Visitor): Promise<void> {
  await open(me.page, "/cases/agents/what-if");
  await box(me.page, "Productivity uplift").fill("10%");
  await me.page.waitForURL(/set\.as-productivity-uplift=10/);
  changeByHand("case.toml", "value = 1_350_000", "value = 1_351_000");
  await me.page.reload();
  assert.equal(await box(me.page, "Productivity uplift").inputValue(), "10%");
  await me.press("Save to the case");
  await me.sees("Saved to the case");
  assert.equal(occurrences("case.toml", "value = 1_351_000"), 1);

  await open(me.page, "/cases/agents/what-if");
  await box(me.page, "Productivity uplift").fill("90%");
  await me.press("Save to the case");
  await me.sees("Please answer this first");
  await me.at("What if");
  assert.equal(occurrences("case.toml", "value = 0.9\n"), 0);
  await me.tick("Widen the range");
  await me.press("Save to the case");
  await me.sees("Saved to the case");
  assert.equal(occurrences("case.toml", "value = 0.9\n"), 1);
}

async function dragUntilAnotherOptionWins(me: Visitor): Promise<void> {
  await open(me.page, "/cases/platform/what-if");
  const tile = me.page.locator(".tiles > div", { hasText: "Best option" });
  const asWritten = await tile.locator(".value").innerText();
  for (const slider of await me.page.getByRole("slider").all()) {
    const address = me.page.url();
    await slider.press("Home");
    await me.page.waitForURL((url) => url.href !== address);
    if ((await tile.locator(".value").innerText()) !== asWritten) break;
  }
  await tile.getByText(`As written, the best is “${asWritten}”`).waitFor();
  await me.at("What if");
}

async function goBack(me: Visitor): Promise<void> {
  await open(me.page, "/cases/agents/question");
  await me.type({ "The question to decide": "Mine?" });
  await me.press("Evidence");
  changeByHand("case.toml", /decision_requested = .*/, 'decision_requested = "Theirs?"');
  changeByHand("case.toml", /title = .*/, 'title = "Their title"');
  await me.page.goBack();
  await me.at("The question");
  assert.equal(await box(me.page, "The question to decide").inputValue(), "Mine?");
  await me.press("Save");
  await me.sees(CONFLICT);
  await me.sees("“Theirs?”");
  await me.at("The question");
  assert.equal(occurrences("case.toml", "Mine?"), 0);
  await me.press("Save mine over it");
  assert.deepEqual([occurrences("case.toml", "Mine?"), occurrences("case.toml", "Their title")], [1, 1]);

  await open(me.page, "/cases/agents/text?file=economics.toml");
  await me.type({ "The file's text": `${read("economics.toml")}# Mine\n` });
  await me.press("Evidence");
  changeByHand("economics.toml", "# Fictional", "# Theirs. Fictional");
  await me.page.goBack();
  await me.at("economics.toml");
  await me.press("Save");
  await me.sees(CONFLICT);
  assert.deepEqual([occurrences("economics.toml", "# Mine"), occurrences("economics.toml", "# Theirs")], [0, 1]);
}

async function saveTwice(me: Visitor): Promise<void> {
  const add = async (name: string): Promise<void> => {
    await open(me.page, "/cases/agents/lines/new");
    await me.type({ Name: name, "Amount each year": "1,200 x engineers" });
    await me.tick("Cost");
  };
  await add("iPad leases");
  await me.page.getByRole("button", { name: "Save", exact: true }).dblclick();
  await me.at("Costs and benefits");
  assert.match(await me.page.locator("table").innerText(), /iPad leases/);
  await me.page.reload();
  await me.page.goBack();
  await me.at("Add a cost or benefit");
  await me.press("Save");
  await me.sees(REPEATED);
  assert.equal(occurrences("economics.toml", '"iPad leases"'), 1);

  await add("Cables");
  await pressTwice(me, "Save");
  await me.at("Costs and benefits");
  assert.equal(occurrences("economics.toml", '"Cables"'), 1);
}

async function deleteInAnotherTab(me: Visitor): Promise<void> {
  const other = await me.page.context().newPage();
  const follow = (page: Page, line: string, name: string) => page.getByRole("row", { name: line }).getByRole("link", { name }).click();
  await open(other, "/cases/agents/lines");
  await follow(other, "Training", "Delete");
  await other.getByRole("button", { name: "Delete" }).click();
  await other.getByText("Deleted.").waitFor();
  await other.close();
  await follow(me.page, "Support team", "Edit");
  await me.at("Edit a cost or benefit");
  assert.equal(await box(me.page, "Name").inputValue(), "Support team");
}

async function convertAndUndo(me: Visitor): Promise<void> {
  const before = read("economics.toml");
  await open(me.page, "/cases/agents/discounting");
  await me.type({ "Years to count": "4", Currency: "USD" });
  await me.press("Save");
  await me.sees("Please answer this first");
  await me.at("Discount rate and horizon");
  await me.type({ "Exchange rate": "1.25" });
  await me.tick("The same as the last");
  await me.press("Save");
  await me.sees("and is now $");
  await me.at("Costs and benefits");
  await me.press("Undo…");
  await me.at("Undo a change");
  await pressTwice(me, "Undo the change to the discount rate and horizon");
  assert.equal(read("economics.toml"), before);

  await open(me.page, "/cases/agents/options/new");
  await me.at("Add an option");
  await open(me.page, "/cases/agents/assumptions/as-support-cost/delete");
  await me.sees("The line “Support team”");
  await me.at("Delete this?");
}

async function otherFormsTwice(me: Visitor): Promise<void> {
  await open(me.page, "/new");
  await me.type({ Title: "Twice", "The question": "Once?", "Who decides": "CFO", "Amount asked": "£1m", "Over how long": "a year" });
  await pressTwice(me, "Start the case");
  assert.deepEqual(readdirSync(join(workspace, "cases")), ["twice"]);

  await open(me.page, "/cases/agents/import/evidence");
  await me.upload("facts.csv", "Claim,Source,Category,Attestation,Strength\nImported once.,HR,Unknown,Authored,Low\n");
  await me.press("Preview");
  await pressTwice(me, "Import");
  assert.equal(occurrences("case.toml", "Imported once."), 1);

  await open(me.page, "/cases/agents/committee");
  await pressTwice(me, "Start the run");
  await me.at("Your own view first");
  assert.equal(readdirSync(join(workspace, "runs")).filter((name) => !name.startsWith(".")).length, 1);
  await me.tick("Defer");
  await pressTwice(me, "Record my view");
  assert.deepEqual(readdirSync(join(workspace, "runs", me.page.url().split("/").at(-1)!, "events")), ["0001.json"]);
}

for (const [name, example] of [["agents", "coding-agent-rollout"], ["platform", "international-platform"]] as const) {
  execFileSync(kriterion, ["new", join(workspace, name), "--example", example], { stdio: "ignore" });
}
if (screenshots) mkdirSync(screenshots, { recursive: true });
const [browser, model] = await Promise.all([startBrowser(), startModel()]);
const flags = ["--port", "0", "--model", "openai:scripted", "--base-url", model.url];
// No key of the tester's goes to the scripted server.
const env = { ...process.env, OPENAI_API_KEY: "" };
const workbench = spawn(kriterion, ["serve", workspace, ...flags], { env, stdio: ["ignore", "pipe", "inherit"] });
const [link] = (await once(createInterface(workbench.stdout), "line")) as [string];
try {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
  const me = new Visitor(await context.newPage(), screenshots);
  context.setDefaultTimeout(30_000);
  await me.page.goto(link);
  const steps = [reloadAWhatIf, dragUntilAnotherOptionWins, goBack, saveTwice, deleteInAnotherTab, convertAndUndo, otherFormsTwice];
  for (const step of steps) await step(me);
  // A browser logs the status of each conflict.
  assert.deepEqual(me.faults.filter((fault) => !fault.includes("409")), []);
  console.log(`${steps.length} ways of misusing a form: nothing was lost, and nothing was done twice.`);
} finally {
  workbench.kill();
  model.close();
  await browser.close();
  rmSync(workspace, { recursive: true });
}
