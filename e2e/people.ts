// Four people sign in to one workbench, and take a case through views, a question, a decision above a limit and its
// countersignature.
//
//   node out/people.js KRITERION [--screenshots DIR]
//
// The people are test identities, the case is fictional, and every view and decision is a script's.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { startModel } from "./model.js";
import { email, startProvider } from "./provider.js";
import { startBrowser, Visitor } from "./visitor.js";

const PEOPLE = {
  sponsor: `roles = ["author"]`,
  member: `roles = ["member"]`,
  approver: `roles = ["member", "approver"]\nlimit = 100_000`,
  countersigner: `roles = ["approver", "admin"]\nlimit = 5_000_000`,
};
type Id = keyof typeof PEOPLE;
type Team = Record<Id, Visitor>;

const ids = Object.keys(PEOPLE) as Id[];
const named = (id: Id): string => `The ${id} (test identity)`;
const MEMBERS_REASON = "A script wrote this: the trial was too short to rely on.";

async function signIn(id: Id): Promise<Visitor> {
  const folder = values.screenshots && join(values.screenshots, id);
  if (folder) mkdirSync(folder, { recursive: true });
  // Each context is a profile of its own, with its own cookies.
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 } })).newPage();
  page.setDefaultTimeout(120_000);
  assert.equal((await page.goto(origin))?.status(), 401);
  await page.getByRole("link", { name: "Sign in" }).waitFor();
  const me = new Visitor(page, folder);
  await me.at("Sign in");
  await me.press("Sign in");
  await me.press(email(id));
  await me.sees(`Signed in as ${named(id)}`);
  return me;
}

/** Opens the home page, and follows one thing that waits there. */
async function takeUp(me: Visitor, task: string): Promise<void> {
  await me.page.goto(origin);
  await me.at("Portfolio");
  await me.page.getByRole("table", { name: "Waiting for you" }).getByRole("link", { name: task }).click();
}

async function isAbsent(me: Visitor, text: string): Promise<void> {
  assert.ok(!(await me.page.content()).includes(text), `${me.page.url()} shows: ${text}`);
}

async function submitCase({ sponsor }: Team): Promise<void> {
  await sponsor.press("Open an example");
  await sponsor.tick("Coding agent rollout");
  await sponsor.press("Open a copy");
  await sponsor.press("Committee");
  await sponsor.at("Ask the committee");
  await sponsor.press("Start the run");
  await sponsor.at("People's views");
}

async function giveViews({ sponsor, member, approver, countersigner }: Team): Promise<void> {
  await takeUp(member, "Give your view");
  await member.tick("Discovery");
  await member.type({ "Your reasons": MEMBERS_REASON });
  await member.at("Give your view");
  await member.press("Record my view");
  await member.sees(MEMBERS_REASON);
  await member.press("Put a question to the sponsor");
  await member.type({ "Your question": "A script asks: who pays for the licences?" });
  await member.press("Put the question");

  for (const other of [sponsor, approver, countersigner]) {
    for (const page of ["people", "paper"]) {
      await other.page.goto(member.page.url().replace(/people$/, page));
      await other.sees("who pays for the licences?");
      await isAbsent(other, MEMBERS_REASON);
    }
  }

  await takeUp(sponsor, "Answer a question");
  await sponsor.type({ "Your answer": "A script answers: the engineering budget does." });
  await sponsor.press("Record the answer");
  await sponsor.at("People's views");

  await takeUp(approver, "Give your view");
  await approver.tick("Pilot");
  await approver.type({ "Your reasons": "A script wrote this: a pilot would settle the uplift." });
  await approver.press("Record my view");
  await approver.sees(MEMBERS_REASON);
  await approver.at("People's views");
}

async function decideAndCountersign({ member, approver, countersigner }: Team): Promise<void> {
  await takeUp(approver, "Decide");
  await approver.press("Reveal the recommendation");
  await approver.sees("Your limit is £100,000");
  await approver.sees("which needs a countersignature");
  await approver.tick("Pilot", "Modify");
  await approver.type({ "Money to release now": "£420,000", "Your reasons": "A script decided this, as a test." });
  await approver.at("Decide");
  await approver.press("Record the decision");
  await approver.sees("until it is countersigned");
  await approver.at("Awaiting a countersignature");
  assert.equal(released(), 0);

  await member.page.goto(approver.page.url());
  await member.at("Awaiting a countersignature");
  await isAbsent(member, "Countersign or decline");

  await takeUp(countersigner, "Countersign");
  await countersigner.at("Countersign");
  await countersigner.press("Countersign");
  await countersigner.sees("The decision is countersigned");
  await countersigner.at("The decision");
  assert.equal(released(), 420_000);

  await takeUp(approver, "Write the outcome contract");
  await approver.type({
    "What is measured": "Weekly use",
    Today: "0%",
    Target: "60%",
    "Where it is read": "The usage log",
    "Stop if it is worse than": "30%",
    "Review date": `1 June ${new Date().getFullYear() + 2}`,
    "The decision to take then": "Roll out, or stop",
  });
  await approver.page.getByLabel("Who answers for the outcome").selectOption(named("sponsor"));
  await approver.press("Sign the contract");
  await approver.sees("The outcome contract is signed");
}

async function leave({ member, sponsor, countersigner }: Team): Promise<void> {
  await member.press("Back to the case");
  await member.at("Coding agent rollout");
  await member.press("Evidence");
  await member.at("Evidence");
  await countersigner.page.goto(`${origin}/people`);
  await countersigner.press(named("member"));
  await countersigner.at("Change");
  await countersigner.press("Remove from the list");
  await countersigner.type({ Why: "A test of removal." });
  await countersigner.press("Remove from the list");
  await countersigner.at("People");
  assert.equal((await member.page.request.get(origin)).status(), 403);

  await sponsor.press("Sign out");
  await sponsor.at("You are signed out");
  assert.equal((await sponsor.page.request.get(origin)).status(), 401);
  await sponsor.press("Sign in as someone else");
  await sponsor.sees("Test identities");
}

function released(): number {
  return JSON.parse(execFileSync(kriterion, ["portfolio", "--json"], { cwd: workspace, encoding: "utf8" })).cases[0].committed;
}

/** The provider must be told the workbench's address before the workbench starts. */
async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const { positionals, values } = parseArgs({ allowPositionals: true, options: { screenshots: { type: "string" } } });
const kriterion = positionals[0] ?? assert.fail("give the path of the kriterion binary");
const workspace = mkdtempSync(join(tmpdir(), "kriterion-"));
const entry = (id: Id): string => `[[people]]\nid = "${id}"\nname = "${named(id)}"\nemail = "${email(id)}"\n${PEOPLE[id]}\n`;
writeFileSync(join(workspace, "people.toml"), ids.map(entry).join("\n"));
const port = await freePort();
const origin = `http://127.0.0.1:${port}`;
const [browser, model, provider] = await Promise.all([startBrowser(), startModel(), startProvider(origin, ids)]);
const flags = ["--port", `${port}`, "--oidc-issuer", provider.issuer, "--oidc-client-id", provider.clientId];
// No key of the tester's goes to the scripted server.
const env = { ...process.env, OPENAI_API_KEY: "", KRITERION_OIDC_CLIENT_SECRET: provider.clientSecret };
const workbench = spawn(kriterion, ["serve", workspace, ...flags, "--model", "openai:scripted", "--base-url", model.url], {
  env,
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  await once(createInterface(workbench.stdout), "line");
  const team = {} as Team;
  for (const id of ids) team[id] = await signIn(id);
  await submitCase(team);
  await giveViews(team);
  await decideAndCountersign(team);
  await leave(team);

  const runs = join(workspace, "runs");
  const run = readdirSync(runs).find((name) => !name.startsWith(".")) ?? assert.fail("there is no run");
  execFileSync(kriterion, ["validate-run", join(runs, run)], { stdio: "inherit" });
  const visitors = Object.values(team);
  assert.deepEqual(visitors.flatMap((me) => me.faults), []);
  console.log(`${visitors.reduce((sum, me) => sum + me.pages, 0)} pages as four people: no console error, and no serious axe finding.`);
} finally {
  workbench.kill();
  model.close();
  provider.close();
  await browser.close();
  rmSync(workspace, { recursive: true });
}
