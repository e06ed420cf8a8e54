// From a person's own workbook to its findings and a what-if, in Chromium, with no cell address typed.
//
//   node out/workbook.js KRITERION [--screenshots DIR]
//
// It uses the fictional example's workbook and, if KRITERION_SHARED is set, a public one too. No model is needed,
// and --model is taken only so that every journey can be given the same arguments.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startBrowser, Visitor } from "./visitor.js";

interface Trial {
  title: string;
  file: string;
  /** The label of an input, and its range. */
  input: [label: string, low: string, high: string];
  currency?: string;
  npv: string;
  /** With the input's slider at its lowest. */
  npvAtLow: string;
}

async function linkWorkbook(me: Visitor, trial: Trial): Promise<void> {
  await me.press("Start a case");
  await me.type({
    Title: trial.title,
    "The question to decide": "Should we invest?",
    "Who decides": "CFO",
    "Amount asked for": "1,100,000",
    "Over how long": "12 months",
    "Discount rate": "8%",
  });
  await me.press("Start the case");
  await me.press("Link your Excel model");
  await me.at("Link a workbook");
  await me.upload("notes.xlsx", "This is no workbook.");
  await me.press("Read the workbook");
  await me.sees("cannot be read as a workbook");
  await me.page.locator("[type=file]").setInputFiles(trial.file);
  await me.press("Read the workbook");
  await me.at("Which cell is the NPV?");
  await me.press("Next");
  await me.at("Which numbers are uncertain?");

  const [label, low, high] = trial.input;
  const input = me.page.getByRole("group", { name: new RegExp(`^${label}:`) });
  await input.getByLabel("Lowest").fill(high);
  await input.getByLabel("Highest").fill(low);
  if (trial.currency) await me.type({ "The workbook's currency": trial.currency });
  await me.press("Link the workbook");
  await me.sees("does not hold its value");
  await input.getByLabel("Lowest").fill(low);
  await input.getByLabel("Highest").fill(high);
  await me.press("Link the workbook");
  await me.at(trial.title);
  await me.sees(trial.npv);
  await me.sees("doing nothing wins");

  await me.press("What if");
  await me.page.getByRole("slider").press("Home");
  await me.sees("This is not the case as written");
  await me.sees(trial.npvAtLow);
  await me.at("What if");

  await me.press("Overview");
  await me.press("The linked workbook");
  await me.at("The linked workbook");
  await me.press("Change the cells, or add an option");
  await me.press("Next");
  assert.equal(await input.getByLabel("Lowest").inputValue(), low);
  await me.press("Link the workbook");
  await me.sees(trial.npv);
}

const { values, positionals } = parseArgs({ options: { model: { type: "string" }, screenshots: { type: "string" } }, allowPositionals: true });
const [kriterion] = positionals;
assert.ok(kriterion, "give the path of the kriterion binary");

const trials: Trial[] = [
  {
    title: "Trade portal",
    file: fileURLToPath(new URL("../../examples/trade-portal/model.xlsx", import.meta.url)),
    input: ["Extra spend by online customers", "3%", "8%"],
    npv: "£255k",
    npvAtLow: "-£308k",
  },
];
if (process.env.KRITERION_SHARED) {
  trials.push({
    title: "New product",
    file: join(process.env.KRITERION_SHARED, "workbooks", "karan.xlsx"),
    input: ["Number of units sold", "844,300", "1,100,000"],
    currency: "USD",
    npv: "$583k",
    npvAtLow: "-$51.90",
  });
}

const [workspace, browser] = [mkdtempSync(join(tmpdir(), "kriterion-")), await startBrowser()];
const workbench = spawn(kriterion, ["serve", workspace, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
try {
  const me = new Visitor(await browser.newPage({ viewport: { width: 1280, height: 800 } }), values.screenshots);
  const [link] = (await once(createInterface(workbench.stdout), "line")) as [string];
  for (const trial of trials) {
    await me.page.goto(link);
    await linkWorkbook(me, trial);
  }
  assert.deepEqual(me.faults, []);
  console.log(`${trials.length} workbooks, ${me.pages} pages: no console error, and no serious axe finding.`);
} finally {
  workbench.kill();
  await browser.close();
  rmSync(workspace, { recursive: true });
}
