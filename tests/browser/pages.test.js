// The report's pages in real Chromium. Build first: `cargo build --release`.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const repo = path.resolve(import.meta.dirname, "../..");
const binary = path.resolve(repo, process.env.CARGO_TARGET_DIR ?? "target", "release/cminus-grade");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pages-"));
const hostile = "<img src=x onerror=alert(1)> #%";
let browser;

function grader(...words) {
  const { status, stderr } = spawnSync(binary, words, { cwd: folder });
  assert.ok(status === 0 || status === 1, String(stderr));
}

before(async () => {
  execFileSync("cp", ["-r", path.join(repo, "examples/class"), folder]);
  fs.mkdirSync(path.join(folder, "class", hostile));
  fs.writeFileSync(path.join(folder, "class", hostile, "run.sh"), "echo '[program [</script><script>alert(1)</script>]]' > $2");
  grader("generate", "suite", "--count", "60", "--seed", "1");
  grader("suite", "--class", "class", "--time-limit", "0.3");
  grader("suite", "--submission", "class/ben", "--out", "single");
  const executablePath = execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
});

after(async () => {
  await browser?.close();
  fs.rmSync(folder, { recursive: true });
});

/** Runs `steps` on a page, which must log no error, open no dialog and fetch nothing. */
async function visit(file, options, steps) {
  const page = await browser.newPage(options);
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith("file:") || problems.push(request.url()));
  await page.goto(pathToFileURL(path.join(folder, file)).href);
  await steps(page);
  assert.deepEqual(problems, []);
  await page.close();
}

const names = (page, table) => page.locator(`#${table} tbody tr:visible th`).allTextContents();

test("the table sorts and filters, and the heat map follows", () =>
  visit("reports/index.html", {}, async (page) => {
    const scores = async () => (await page.locator("#students .score").allTextContents()).map(Number);
    await page.getByRole("button", { name: "Score" }).click();
    assert.deepEqual(await scores(), (await scores()).toSorted((a, b) => a - b));
    await page.getByRole("button", { name: "Score" }).click();
    assert.equal((await scores())[0], 100);
    assert.deepEqual(await names(page, "heat"), await names(page, "students"));
    await page.getByRole("searchbox").fill("associativity");
    assert.deepEqual([await names(page, "students"), await names(page, "heat")], [["ben"], ["ben"]]);
  }));

test("one click leads to a student and one more to both trees", () =>
  visit("reports/index.html", {}, async (page) => {
    await page.locator("#students").getByRole("link", { name: "cleo" }).click();
    await page.locator("#detail .cause a").click();
    assert.equal(await page.locator(".expected mark").first().textContent(), "fun-declaration");
    assert.equal(await page.locator(".actual mark").first().textContent(), "func-declaration");
    const [left, right] = [await page.locator(".expected").boundingBox(), await page.locator(".actual").boundingBox()];
    assert.ok(left.y === right.y && left.x < right.x);
    await page.getByRole("link", { name: "Whole case" }).click();
    await page.getByText(/^Failed by/).waitFor();
    await page.getByRole("link", { name: "Class", exact: true }).click();
    await page.locator("#students").waitFor();
  }));

test("the keyboard alone sorts and drills down", () =>
  visit("reports/index.html", {}, async (page) => {
    const tabTo = async (text) => {
      for (let presses = 0; presses < 40; presses++) {
        await page.keyboard.press("Tab");
        if ((await page.evaluate(() => document.activeElement.textContent)) === text) return page.keyboard.press("Enter");
      }
      assert.fail(`Tab never reaches ${text}`);
    };
    await tabTo("Name");
    assert.equal((await names(page, "students"))[0], "june");
    await tabTo("gus");
    await page.getByRole("heading", { name: "It prints arguments in the wrong order." }).waitFor();
  }));

test("a student's markup is shown, not run", () =>
  visit("reports/index.html", {}, async (page) => {
    await page.locator("#students").getByRole("link", { name: hostile }).click();
    await page.getByRole("link", { name: "Page to hand back" }).click();
    assert.equal(await page.locator("h1").textContent(), hostile);
    await page.goBack();
    await page.locator("#detail .cases a").first().click();
    assert.match(await page.locator("#detail .failure").textContent(), /<script>alert/);
  }));

test("on a phone, in the dark, nothing is wider than the screen", async () => {
  for (const file of ["reports/index.html", "reports/students/ben.html", "single/index.html"]) {
    await visit(file, { viewport: { width: 360, height: 700 }, colorScheme: "dark" }, async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, file);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 21, 27)");
    });
  }
});

test("without a class, the page is that submission's", () =>
  visit("single/index.html", {}, async (page) => {
    assert.equal(await page.locator("#students, #heat, #distribution").count(), 0);
    await page.locator("#detail .cause a").click();
    await page.locator(".actual mark").first().waitFor();
  }));
