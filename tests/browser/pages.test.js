// The report's pages in Debian's Chromium and Firefox.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import puppeteer from "puppeteer-core";
import { HOSTILE, writeReports } from "./reports.js";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pages-"));
const which = (command) => execFileSync("which", [command]).toString().trim();
const url = (address) => `${pathToFileURL(folder).href}/${address}`;

before(() => writeReports(folder));
after(() => fs.rmSync(folder, { recursive: true }));

const results = () =>
  JSON.parse(fs.readFileSync(path.join(folder, "reports/results.json"), "utf8"));
const names = (page, table = "students") =>
  page.locator(`#${table} tbody tr:not([hidden]) th`).allTextContents();
const text = async (page, selector) =>
  (await page.locator(selector).first().innerText()).replace(/\s+/g, " ").trim();
const focused = (page) => page.evaluate(() => document.activeElement.textContent);
const link = (within, name) => within.getByRole("link", { name, exact: true });
const title = (page, name) => page.locator("h2.view", { hasText: name }).waitFor();

/** Runs in the page: the verdicts that have left their rows, and marked lines out of view. */
function strays() {
  const box = (it) => it.getBoundingClientRect();
  const verdicts = [...document.querySelectorAll(".failure > summary .count")];
  const lines = [...document.querySelectorAll(".suspect .listing")];
  return [
    ...verdicts.filter((it) => box(it).bottom > box(it.closest("details")).bottom + 1),
    ...lines.filter((it) => it.scrollWidth > it.clientWidth + 1),
  ].map((it) => it.textContent);
}

describe("Chromium", () => {
  let browser;
  before(
    async () =>
      (browser = await chromium.launch({
        executablePath: which("chromium"),
        args: ["--disable-background-networking"],
      })),
  );
  after(() => browser?.close());

  /** Runs `steps` on a page, which must log no error, open no dialog and fetch nothing. */
  async function visit(address, steps, options = {}) {
    const page = await browser.newPage(options);
    const problems = [];
    page.on("console", (message) => problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("dialog", (dialog) => problems.push("a dialog") && dialog.dismiss());
    page.on(
      "request",
      (request) => /^(file|data):/.test(request.url()) || problems.push(request.url()),
    );
    await page.goto(url(address));
    await steps(page);
    assert.deepEqual(problems, []);
    await page.close();
  }

  test("who needs a decision, why, and the cure come first", () =>
    visit("reports/index.html", async (page) => {
      const headings = await page.locator("main h2").allTextContents();
      assert.deepEqual(headings, [
        "For you to decide",
        "How the class did",
        "Worth teaching again",
        "Students",
        "Cases",
      ]);
      assert.equal(
        await text(page, ".lead"),
        "Of 12 hand-ins, 1 has no score yet, and 3 scored 0, of which 1 did not build or start.",
      );
      assert.match(
        await text(page, ".decision"),
        /^Several projects 1 hand-in, no score yet Zoë .* equally near .* --fixes/,
      );
      assert.match(
        await text(page, ".decision:has-text('june')"),
        /^Does not build .* error: .* Read the build log/,
      );
    }));

  test("a failing rule of the grammar leads to its cause", () =>
    visit("reports/students/ben.html", async (page) => {
      const failing = page.locator("#grammar dd .failing");
      assert.deepEqual(await failing.allTextContents(), ["✗ additive-expression addop term"]);
      await failing.click();
      assert.match(await text(page, ":target .source"), /-.*-/);
    }));

  test("a common cause has its witness and all its students", () =>
    visit("enriched/index.html", async (page) => {
      assert.match(await text(page, ".lesson"), /^3 students aaron, ben, gus Chains of /);
      assert.match(await text(page, ".lesson .source pre"), /-.*-/);
    }));

  test("hand-ins that are alike are listed for the instructor only", async () => {
    await visit("alike/index.html", async (page) =>
      assert.match(await text(page, "#similar li"), /^kai and lee .*parser\.py/),
    );
    await visit("alike/students/kai.html", async (page) =>
      assert.doesNotMatch(await page.content(), /\blee\b/),
    );
  });

  test("a pair's sources stand side by side, and each student's view leads there", () =>
    visit("alike/index.html#student=lee", async (page) => {
      await link(page, "side by side with kai").click();
      await title(page, "kai and lee");
      assert.match(await text(page, "#shares"), /100% of the source of kai, and 100% of that of lee/);
      const [left, right] = await page.locator(".shared pre").all();
      assert.ok((await left.boundingBox()).x < (await right.boundingBox()).x);
      assert.match(await right.innerText(), /read_tokens/);
    }));

  test("a wrong answer file and a slip in run.sh are decisions, and nothing to teach", async () => {
    await visit("doubted/index.html", async (page) => {
      assert.doesNotMatch(await text(page, "#reteach"), /elif|\bada\b/);
      assert.match(await text(page, ".decision:has-text('elif')"), /would score/);
      await page.locator("#doubts a").click();
      assert.match(await text(page, "#detail .answers"), /Answer .* Bundled parser /);
    });
    await visit("doubted/students/ada.html", async (page) =>
      assert.match(await text(page, ".cause"), /The expected answer may be wrong/),
    );
  });

  test("a case is found at the top, by its kind, its file or part of its name, also if disputed", async () => {
    await visit("reports/index.html", async (page) => {
      assert.ok((await page.locator("#finder input").boundingBox()).y < 300);
      const found = async (query) => {
        await page.locator("#finder input").fill(query);
        return page.locator("#finder li").count();
      };
      assert.equal(await found("valid"), results().cases.filter((it) => it.valid).length);
      assert.deepEqual([await found("minus.in"), await found("MINU")], [1, 1]);
      for (const query of ["minus.in", "MINUS", "inus"]) {
        await page.locator("#filter").fill(query);
        assert.ok((await names(page)).includes("ben"), query);
      }
      await page.locator("#filter").fill("no run.sh");
      assert.deepEqual(await names(page), []);
    });
    await visit("disputed/index.html#find=odd", async (page) => {
      await link(page.locator("#finder"), "odd").click();
      assert.match(await text(page, "#detail"), /scored for nobody.* Reference other/);
    });
  });

  test("a passed case says that it matched, and one that was not run says why", async () => {
    for (const [name, words] of [["ada", /matched/], ["june", /The build ended/]]) {
      await visit(`reports/index.html#student=${name}&case=minus`, async (page) =>
        assert.match(await text(page, "#remark"), words),
      );
    }
  });

  test("the link to the class keeps the search, and a section is a step in the history", () =>
    visit("reports/index.html", async (page) => {
      await page.locator("#finder input").fill("minus");
      await link(page.locator("#finder"), "minus").click();
      await link(page, "Class").click();
      assert.equal(await page.locator("#finder input").inputValue(), "minus");
      await link(page.locator("#contents"), "Cases").click();
      await page.waitForFunction(() => scrollY > 500);
      await page.evaluate(() => history.back());
      await page.waitForFunction(() => scrollY === 0 && location.hash === "#find=minus");
    }));

  test("what to fix comes before the log, and a link opens a folded cause", () =>
    visit("folded/students/ben.html#cause-7", async (page) => {
      await page.locator("#cause-7 .source").waitFor();
      const top = async (selector) => (await page.locator(selector).boundingBox()).y;
      assert.ok((await top("#causes")) < (await top("#log")));
    }));

  test("on a phone each verdict stays in its row, and a suspect's line is in view", () =>
    visit(
      "folded/students/ben.html",
      async (page) => assert.deepEqual(await page.evaluate(strays), []),
      { viewport: { width: 390, height: 700 } },
    ));

  test("on paper the heading is text, folds say so, and trees and assembly are whole", async () => {
    await visit("reports/index.html", async (page) => {
      await page.emulateMedia({ media: "print" });
      assert.match(await text(page, "#students thead"), /^Name Score/);
      assert.equal(await page.locator("#students button:visible").count(), 0);
      const after = (it) => getComputedStyle(it, "::after").content;
      assert.match(await page.locator("#topics summary").evaluate(after), /not printed/);
    });
    await visit("enriched/students/ben.html", async (page) => {
      await page.setViewportSize({ width: 400, height: 700 });
      await page.emulateMedia({ media: "print" });
      const isCut = (all) => all.some((it) => it.scrollWidth > it.clientWidth + 1);
      assert.equal(await page.locator(".tree").evaluateAll(isCut), false);
      assert.ok(await page.locator(".assembly pre").evaluate((it) => it.checkVisibility()));
    });
  });

  test("the table sorts, by the alphabet at first, and the heat map follows", () =>
    visit("reports/index.html", async (page) => {
      assert.deepEqual((await names(page)).slice(1, 3).concat((await names(page)).at(-1)), [
        "ada",
        "ben",
        "Zoë",
      ]);
      await page.getByRole("button", { name: "Score" }).click();
      await page.getByRole("button", { name: "Score" }).click();
      const scores = (await page.locator("#students .score").allTextContents()).map(
        (score) => Number(score) || 0,
      );
      assert.deepEqual(
        scores,
        scores.toSorted((a, b) => b - a),
      );
      assert.deepEqual(
        await names(page, "heat"),
        (await names(page)).filter((it) => !["june", "Zoë"].includes(it)),
      );
    }));

  test("the filter searches names, ids, notes, every cause and cases", () =>
    visit("enriched/index.html", async (page) => {
      const expected = {
        zoe: ["Zoë"],
        40417: ["ben"],
        okafor: ["ben"],
        "not build": ["june"],
        fputs: ["june"],
        associativity: ["aaron", "ben", "gus"],
        "<img": [HOSTILE],
        minus: [HOSTILE, "aaron", "ben", "cleo", "ivan"],
      };
      for (const [query, found] of Object.entries(expected)) {
        await page.locator("#filter").fill(query);
        assert.deepEqual(await names(page), found, query);
      }
    }));

  test("Back, a reload and the link to the class keep the order, filter, focus and scroll", () =>
    visit("reports/index.html", async (page) => {
      await page.getByRole("button", { name: "Score" }).click();
      await page.locator("#filter").fill("n");
      await page.locator("#topics summary").click();
      const gus = link(page.locator("#students"), "gus");
      await gus.focus();
      const place = async () => [
        await names(page),
        await focused(page),
        await page.evaluate(() => Math.round(scrollY)),
      ];
      const [start, address] = [await place(), page.url()];
      assert.match(address, /#sort=score&q=n$/);
      await page.keyboard.press("Enter");
      await title(page, "gus");
      await page.reload();
      await title(page, "gus");
      await page.evaluate(() => history.back());
      await gus.waitFor();
      assert.deepEqual(await place(), start);
      await page.reload();
      assert.deepEqual(await place(), start);
      assert.ok(await page.locator("#heat").isVisible());
      await gus.click();
      await link(page, "Class").click();
      assert.deepEqual((await place()).slice(0, 2), start.slice(0, 2));
    }));

  test("a saved link opens the same student in a changed class, or nobody", async () => {
    await visit("reports/index.html#student=gus", (page) => title(page, "gus"));
    await visit("enriched/index.html#student=gus", (page) => title(page, "gus"));
    await visit("reports/index.html#student=aaron", (page) => title(page, "Not in this report"));
  });

  test("a case is found from the class and from a student, also where it passed", () =>
    visit("reports/index.html", async (page) => {
      await page.getByRole("searchbox", { name: "Find a case" }).fill("minus");
      await link(page.locator("#finder"), "minus").click();
      assert.match(await text(page, "#detail section:has-text('Failed by 4')"), /ben wrong output/);
      await link(page.locator("#detail section:has-text('Passed by 6')"), "ada").click();
      await link(page, "Everyone on this case").waitFor();
      assert.match(await text(page, "#detail"), /ada: ✓ passed.* 10-3-2; .* \[program/);
      await link(page.locator(".trail"), "ada").click();
      await page.locator("#own-finder input").fill("minus");
      assert.equal(await text(page, "#own-finder ul"), "minus ✓ passed");
    }));

  test("a failure shows its source, both trees side by side, and both texts", () =>
    visit("reports/index.html#student=cleo&case=minus", async (page) => {
      assert.equal(await text(page, "#detail .expected mark"), "fun-declaration");
      assert.equal(await text(page, "#detail .actual mark"), "func-declaration");
      const [left, right] = [
        await page.locator("#detail .expected").boundingBox(),
        await page.locator("#detail .actual").boundingBox(),
      ];
      assert.ok(left.y === right.y && left.x < right.x);
      assert.match(await text(page, "#detail .source"), /10-3-2/);
      assert.match(
        await text(page, "#detail .texts"),
        /Expected output .*\[fun-declaration.* Actual output .*\[func-declaration/,
      );
    }));

  test("with no scores there is no median, and notes are in words", () =>
    visit("unscored/index.html", async (page) => {
      assert.equal(await text(page, "#class"), "How the class did Nobody has a score yet.");
      assert.deepEqual(
        await page.locator("#students tbody tr:first-child .tag").allTextContents(),
        ["needs review", "several projects", "scripts in a subfolder"],
      );
    }));

  test("the keyboard alone sorts and drills down", () =>
    visit("reports/index.html", async (page) => {
      const tabTo = async (wanted) => {
        for (let presses = 0; presses < 30; presses++) {
          await page.keyboard.press("Tab");
          if ((await focused(page)) === wanted) return page.keyboard.press("Enter");
        }
        assert.fail(`Tab never reaches ${wanted}`);
      };
      await tabTo("Students");
      await tabTo("Name");
      assert.equal((await names(page))[0], "Zoë");
      await tabTo("gus");
      await title(page, "gus");
      await tabTo("Next student");
      await title(page, "finn");
    }));

  test("a student's markup is shown, not run", () =>
    visit("reports/index.html", async (page) => {
      await link(page.locator("#students"), HOSTILE).click();
      await page.locator("#own-cases a").first().click();
      assert.match(await text(page, "#detail .failure"), /<script>alert/);
      await link(page.locator(".trail"), HOSTILE).click();
      await link(page, "Page to hand back").click();
      await page.locator("h1", { hasText: HOSTILE }).waitFor();
    }));

  test("a student's page has the arithmetic, the witness and the places to look", () =>
    visit("enriched/students/ben.html", async (page) => {
      const { measured, score, valid, invalid } = results().submissions.find(
        (it) => it.name === "ben",
      );
      const sum = `100 × (${valid.passed} + ${invalid.passed}) ÷ 61 = ${measured.toFixed(2)}.`;
      const steps =
        `${measured.toFixed(2)} measured − 5.00 from the instructor = ` + `${score.toFixed(2)}.`;
      assert.ok(
        (await text(page, "#score")).endsWith(
          `${sum} ${steps} From the instructor Handed in by mail.`,
        ),
      );
      assert.match(
        await text(page, ".cause"),
        /It fails on this program .* It passes this one .* The assembly, at line 2/,
      );
      assert.match(await text(page, ".suspect"), /^A place to look: parser.y, line 88/);
      assert.equal(await text(page, ".suspect mark"), ": term '-' sum");
      await page.getByText("The assembly that was run").click();
      assert.equal(await text(page, ".assembly pre"), "main: li $t0 syntax error jr $ra");
      assert.equal(await page.locator("script").count(), 0);
    }));

  test("every failure on a student's page is folded, and has its three texts", () =>
    visit("reports/students/cleo.html", async (page) => {
      const { valid } = results().submissions.find((it) => it.name === "cleo");
      const whole = page.locator(
        ".failure:not([open]):has(.source pre):has(.texts figure + figure pre)",
      );
      assert.equal(await whole.count(), valid.total - valid.passed);
      assert.equal(await page.locator(".texts pre i").count(), 0);
      await page.locator(".cause a.name").first().click();
      await page.locator(".failure[open] .texts").waitFor();
    }));

  test("on a phone, in the dark, nothing is wider than the screen", async () => {
    const addresses = [
      "enriched/index.html",
      "enriched/index.html#student=ben",
      "enriched/index.html#case=minus",
      "enriched/students/ben.html",
    ];
    for (const address of addresses) {
      const steps = async (page) => {
        await page.evaluate(() =>
          document.querySelectorAll("details").forEach((it) => (it.open = true)),
        );
        assert.ok(
          await page.evaluate(
            () => document.documentElement.scrollWidth <= innerWidth && innerWidth === 360,
          ),
          address,
        );
        assert.equal(
          await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
          "rgb(17, 21, 27)",
        );
      };
      await visit(address, steps, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
    }
  });

  test("on paper nothing is cut off by a box that scrolls, and the colours are light", async () => {
    for (const address of ["large/index.html", "reports/students/cleo.html"]) {
      await visit(address, async (page) => {
        await page.emulateMedia({ media: "print", colorScheme: "dark" });
        const clipped = () =>
          [...document.querySelectorAll("main *")].filter(
            (it) =>
              it.checkVisibility() &&
              getComputedStyle(it).overflowY === "auto" &&
              it.scrollHeight > it.clientHeight + 1,
          );
        assert.deepEqual(await page.evaluate(clipped), []);
        assert.equal(
          await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
          "rgb(255, 255, 255)",
        );
        const printed = await page
          .locator("#students tbody tr, .failure .texts")
          .evaluateAll((all) => all.filter((it) => it.checkVisibility()).length);
        assert.equal(printed, address.startsWith("large") ? 300 : 10);
      });
    }
  });

  test("300 students who fail 500 cases load in under 5 MB, and each failure can be opened", () =>
    visit("large/index.html", async (page) => {
      assert.ok(fs.statSync(path.join(folder, "large/index.html")).size < 5e6);
      assert.ok(fs.existsSync(path.join(folder, "large/details/student-1299.js")));
      await page.locator("#finder input").fill("1499");
      await link(page.locator("#finder"), "case-1499").click();
      await link(page.locator("#detail"), "student-1299").click();
      assert.match(await text(page, "#detail .texts"), /\[fun-declaration.* \[299 case-1499\]/);
    }));

  test("without a class, the page is that submission's", () =>
    visit("single/index.html", async (page) => {
      assert.equal(await page.locator("#students, #heat, #distribution").count(), 0);
      await page.locator("#detail .cause a").first().click();
      await page.locator(".failure .actual mark").first().waitFor();
    }));
});

// Playwright drives only its own build of Firefox. Puppeteer drives a stock one, by WebDriver BiDi.
describe("Firefox, in the dark", () => {
  let browser, page;
  const problems = [];
  before(async () => {
    const extraPrefsFirefox = { "layout.css.prefers-color-scheme.content-override": 0 };
    browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: which("firefox-esr"),
      extraPrefsFirefox,
    });
    page = await browser.newPage();
    page.on("pageerror", (error) => problems.push(error.message));
  });
  after(async () => {
    await browser?.close();
    assert.deepEqual(problems, []);
  });
  /** Firefox may answer before a page has loaded. */
  async function open(address) {
    await page.goto(url(address));
    await page.waitForFunction(
      (file) => location.href.startsWith(file) && document.readyState === "complete",
      {},
      url(address).split("#")[0],
    );
  }
  const shows = (words) =>
    page.waitForFunction(
      (it) => document.querySelector("#detail").textContent.includes(it),
      {},
      words,
    );

  test("Back and a reload keep the place", async () => {
    await open("reports/index.html");
    await page.click("[data-sort=score] button");
    await page.type("#filter", "n");
    await page.focus("#students [data-student=gus] a");
    const place = () =>
      page.evaluate(() => [
        document.querySelector("#students").innerText,
        document.activeElement.textContent,
        Math.round(scrollY),
      ]);
    const start = await place();
    await page.keyboard.press("Enter");
    await shows("Page to hand back");
    await page.evaluate(() => history.back());
    await page.waitForSelector("#overview:not([hidden])");
    assert.deepEqual(await place(), start);
    await page.reload();
    // Firefox may answer before the reloaded page has run its script.
    await page.waitForFunction(() => document.activeElement !== document.body);
    assert.deepEqual(await place(), start);
  });

  test("a large class's failures load from details/", async () => {
    await open("large/index.html#student=student-1299&case=case-1499");
    await shows("[299 case-1499]");
  });

  test("a link opens a folded cause, and on a phone nothing strays", async () => {
    await page.setViewport({ width: 390, height: 700 });
    await open("folded/students/ben.html#cause-7");
    await page.waitForFunction(() => document.querySelector("#cause-7 .source").checkVisibility());
    assert.deepEqual(await page.evaluate(strays), []);
  });

  test("a pair and a doubted case open", async () => {
    await open("alike/index.html#pair=kai&with=lee");
    await shows("read_tokens");
    const { doubts } = JSON.parse(fs.readFileSync(path.join(folder, "doubted/results.json"), "utf8"));
    await open(`doubted/index.html#case=${doubts[0].case}`);
    await shows("Bundled parser");
  });

  test("both pages are dark, and fit a phone", async () => {
    await page.setViewport({ width: 360, height: 700 });
    for (const address of ["enriched/index.html", "enriched/students/ben.html"]) {
      await open(address);
      const look = () => [
        document.documentElement.scrollWidth <= innerWidth,
        getComputedStyle(document.body).backgroundColor,
      ];
      assert.deepEqual(await page.evaluate(look), [true, "rgb(17, 21, 27)"]);
    }
  });
});
