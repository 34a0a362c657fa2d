// Drives the built playground in Chromium. Run by `./dev web-test`, from the top of the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium, type Browser, type Locator, type Page } from "playwright-core";

const ADDRESS = pathToFileURL(resolve("build/web/index.html")).href;
const folder = mkdtempSync(join(tmpdir(), "fray-web-"));
const fray = (...words: string[]): string =>
  execFileSync(resolve("build/fray"), words, { cwd: folder, encoding: "utf8", input: "" });
let browser: Browser;

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Each visit is a new visitor's, and fails if the page throws or asks for anything but its own files. */
function visit(name: string, body: (page: Page) => Promise<void>, width = 1280): void {
  test(name, async () => {
    const context = await browser.newContext({ viewport: { width, height: 760 }, offline: true });
    context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 60_000));
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("request", (request) => /^(file|blob|data):/.test(request.url()) || faults.push(request.url()));
    const page = await context.newPage();
    await page.goto(ADDRESS);
    await body(page);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

const report = (page: Page): Locator => page.frameLocator("#report").locator("main");
const shows = (place: Locator, text: string | RegExp): Promise<void> => place.filter({ hasText: text }).first().waitFor();
const press = (page: Page, name: string): Promise<void> => page.getByRole("button", { name, exact: true }).click();
// CodeMirror can undo a selection made behind its back, so the old script is cleared with its own keys.
async function write(page: Page, script: string): Promise<void> {
  await page.locator(".cm-content").press("Control+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText(script);
  await shows(page.locator(".cm-line"), script.split("\n")[0] ?? "");
}

async function more(page: Page, name: string): Promise<void> {
  await page.locator("summary").click();
  await press(page, name);
}

async function downloaded(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), more(page, name)]);
  return readFileSync(await download.path(), "utf8");
}

async function typeAt(page: Page, prompt: RegExp, line: string): Promise<void> {
  await shows(page.locator("#prompt"), prompt);
  await page.locator("#line").fill(line);
  await page.keyboard.press("Enter");
}

test("it is under 1 MB compressed", () => {
  const sizes = readdirSync("build/web").map((name) => gzipSync(readFileSync(join("build/web", name))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 1_000_000);
});

visit("a game takes amounts, and orders before days pass", async (page) => {
  await write(page, 'army guard { troops: 5 }\nsay allot("Which?", 2, ["oats": 3, "tents": 3])\nwait 3 days\nreport "Men": guard.troops');
  await press(page, "Play");
  await page.getByLabel("oats (of 3)").fill("1");
  await page.getByLabel("tents (of 3)").fill("1");
  await press(page, "Take these 2");
  await shows(report(page), "oats: 1, tents: 1");
  await typeAt(page, /Day 1/, "guard.troops += 37");
  await shows(report(page), "Order:");
  await press(page, "Go on to day 4");
  await shows(report(page), "42");
});

visit("each example gives the same report as the command", async (page) => {
  const names = readdirSync("examples").flatMap((file) => /^(?!post_turn)(.*)\.fray$/.exec(file)?.[1] ?? []);
  assert.ok(names.length > 5);
  for (const name of names) {
    await page.selectOption("#menu", `example:${name}`);
    await page.fill("#seed", "1977");
    await press(page, "Run");
    await shows(page.locator("#status"), "Seed 1977");
    const expected = fray("run", resolve(`examples/${name}.fray`), "--seed", "1977", "--format", "html");
    assert.equal(await downloaded(page, "Download the report"), expected, name);
  }
});

visit("odds are charted, follow the params and match the command's, exact or sampled", async (page) => {
  const script = 'param throws = 3\nlet n = 0\nfor i in 1..throws { n = (n * 101 + d100) mod 100000007 }\nreport "Last": n mod 30\n';
  writeFileSync(join(folder, "draganos_valley.fray"), script);
  await write(page, script);
  await page.fill("#seed", "5");
  for (const [throws, method] of [["1", /exact/i], ["9", /100,000/]] as const) {
    await page.fill("input[name=throws]", throws);
    await press(page, "Odds");
    await shows(report(page), method);
    await report(page).locator("figure svg").first().waitFor();
    const expected = fray("odds", "draganos_valley.fray", "--set", `throws=${throws}`, "--seed", "5", "--format", "markdown");
    assert.equal(await downloaded(page, "Download it as Markdown"), expected);
  }
});

visit("an error is marked as it is typed, and a roster is explained", async (page) => {
  await write(page, 'say "🐉🐉" + nobody');
  await shows(page.locator(".cm-lintRange-error"), /^nobody$/);
  await page.selectOption("#menu", "example:post_turn");
  await shows(page.locator("#problems"), "cannot open rosters");
});

const SKIRMISH = `use ogre_gate
army sect "<b>Sect</b>" { troops: 2000 }
army bandits { troops: 2000 }
battle "Gate": bandits attacks sect { phases { sect uses ask("Stay?", [stand, flee]); clash } }`;

visit(
  "a game on a phone takes dice, a ruling and an undo, survives a reload and opens in the command",
  async (page) => {
    await write(page, SKIRMISH);
    await press(page, "Play");
    await press(page, "Odds now");
    await shows(report(page), "Flee");
    await press(page, "Stand");
    await typeAt(page, /Before the clash/, 'sect has "Rain" +1');
    await shows(report(page), "Rain");
    await press(page, "Go on to the clash");
    await typeAt(page, /bandits, combat roll/, "55");
    await shows(page.locator("#failures"), "55");
    await typeAt(page, /bandits, combat roll/, "9");
    await shows(page.locator("#prompt"), "<b>Sect</b>, combat roll");
    await press(page, "Undo");
    await shows(page.locator("#prompt"), "bandits, combat roll");
    await press(page, "4");
    await press(page, "Enter");
    await shows(page.locator("#prompt"), "<b>Sect</b>, combat roll");
    await page.reload();
    await shows(page.locator("#prompt"), "<b>Sect</b>, combat roll");
    assert.equal((await report(page).locator("b").count()) + (await page.locator("b").count()), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);

    const [script, journal] = [join(folder, "game.fray"), join(folder, "game.journal")];
    writeFileSync(script, await downloaded(page, "Download the script"));
    writeFileSync(journal, await downloaded(page, "Download the journal"));
    assert.match(fray("play", script, "--journal", journal), /bandits, combat roll.*: 4 [^]*Sect<\/b>, combat roll/);
  },
  375,
);

visit("an edit that changes the past leaves the game whole", async (page) => {
  await write(page, SKIRMISH);
  await press(page, "Play");
  await press(page, "Stand");
  await shows(page.locator("#prompt"), "Before the clash");
  await write(page, SKIRMISH.replace("[stand, flee]", "[flee, surrender]"));
  await press(page, "Play");
  await shows(page.locator("#prompt"), "no longer matches");
  assert.match(await downloaded(page, "Download the journal"), /Stand/);
  await press(page, "Keep a copy, and go on from there");
  await shows(page.locator("#prompt"), "Stay?");
  await page.selectOption("#menu", "own:draganos_valley-2");
  assert.match(await downloaded(page, "Download the journal"), /Stand/);
});

visit("a link brings its script and seed, and leaves the visitor's own work", async (page) => {
  await write(page, 'report "Größe": 100d100');
  await page.keyboard.press("Control+Enter");
  await shows(report(page), "Größe");
  const sent = await report(page).locator("table").innerText();
  await more(page, "Share as a link");
  const link = await page.locator("#link").inputValue();
  await write(page, "# my own work");
  await page.goto("about:blank");
  await page.goto(link);
  await shows(page.locator("#notice"), "still in the menu");
  await press(page, "Run");
  await shows(report(page), "Größe");
  assert.equal(await report(page).locator("table").innerText(), sent);
  await page.selectOption("#menu", "own:draganos_valley");
  await shows(page.locator(".cm-content"), "# my own work");
  await page.goto(link.slice(0, -9));
  await shows(page.locator("#notice"), "damaged");
});

visit("an endless script can be stopped, and others still run", async (page) => {
  // It rolls nothing, or a full log would end it before Stop could.
  await write(page, "let n = 1\nwhile n > 0 { n = n mod 7 + 1 }");
  await press(page, "Run");
  await press(page, "Stop");
  await shows(page.locator("#status"), "Stopped");
  await write(page, 'while true { say "A line of the log that goes on for ever, {d6}" }');
  await press(page, "Run");
  await shows(page.locator("#failures"), "cut short");
  await write(page, 'say "Still here"');
  await press(page, "Run");
  await shows(report(page), "Still here");
});
