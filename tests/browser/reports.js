// The reports that the browser tests open. Build first (`cargo build --release`), or name a binary
// in CMINUS_GRADE.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const repo = path.resolve(import.meta.dirname, "../..");
const release = path.resolve(
  repo,
  process.env.CARGO_TARGET_DIR ?? "target",
  "release/cminus-grade",
);
const binary = process.env.CMINUS_GRADE ?? release;

export const HOSTILE = "<img src=x onerror=alert(1)> #%&+";

/** Writes each report to a folder of its own in `folder`. @param {string} folder */
export function writeReports(folder) {
  /** @param {...string} words */
  const grader = (...words) => {
    const { status, stderr } = spawnSync(binary, words, { cwd: folder });
    assert.ok(status === 0 || status === 1, String(stderr));
  };
  /** @type {(name: string, text: string) => void} */
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  };
  /** Renders the class's results after `edit`, as the only shard of a merge. */
  const edited = (/** @type {string} */ out, /** @type {(results: any) => void} */ edit) => {
    const results = JSON.parse(fs.readFileSync(path.join(folder, "reports/results.json"), "utf8"));
    edit(results);
    write(
      `${out}-shard/results.json`,
      JSON.stringify({ ...results, shard: { index: 1, total: 1, class: "" } }),
    );
    grader("merge", `${out}-shard`, "--out", out);
  };
  const of = (results, name) => results.submissions.find((submission) => submission.name === name);

  fs.cpSync(path.join(repo, "examples/class"), path.join(folder, "class"), {
    recursive: true,
    dereference: true,
  });
  write(`class/${HOSTILE}/run.sh`, "echo '[program [</script><script>alert(1)</script>]]' > $2");
  write("class/Zoë/one/run.sh", "");
  write("class/Zoë/two/run.sh", "");
  write("adjust.csv", "student,add,comment\nben,-5,Handed in by mail.\n");
  grader("generate", "suite", "--count", "60", "--seed", "1");
  write("suite/minus.in", "void main(void) { 10-3-2; }\n");
  grader("suite", "--class", "class", "--time-limit", "0.3", "--adjust", "adjust.csv");
  grader("suite", "--submission", "class/ben", "--out", "single");
  for (const name of ["kai", "lee"])
    write(`copies/${name}/parser.py`, "tokens = read_tokens(source)\n".repeat(20));
  grader("suite", "--class", "copies", "--out", "alike");

  grader(path.join(repo, "examples/suite"), "--class", "class", "--out", "doubted");

  edited("disputed", (results) => {
    const reason = "The reference contradicts the stored answer.";
    results.disputed = ["odd"];
    results.disputes = [{ case: "odd", reason, source: "int a;", answer: "one", reference: "other" }];
  });

  edited("folded", (results) => {
    const ben = of(results, "ben");
    const context = [[1, `${" ".repeat(60)}return fold(left, operator, right) + more(of, the, same);`]];
    const suspects = [{ file: "parser.c", line: 1, evidence: "it runs", context }];
    ben.causes = Array(7).fill({ ...ben.causes[0], suspects });
    ben.build_log = "a warning";
    const longer = (name) => `a-folder-with-a-rather-long-name/${name}`;
    for (const it of [results.cases, ...results.submissions.map(({ cases }) => cases)].flat())
      it.name = longer(it.name);
  });

  edited("unscored", (results) => {
    results.submissions = ["kai", "lee"].map((name) => ({ ...of(results, "Zoë"), name }));
  });
  edited("enriched", (results) => {
    const ben = of(results, "ben");
    const [cause] = ben.causes;
    cause.suspects = [
      {
        file: "parser.y",
        line: 88,
        evidence: "only the witness runs it",
        context: [
          [87, "sum"],
          [88, ": term '-' sum"],
        ],
      },
    ];
    cause.twin = { source: "void main(void) { 2 - 3; }" };
    cause.witness.assembly = {
      text: "main:\n  li $t0\n  jr $ra\n",
      line: 2,
      complaint: "syntax error",
    };
    ben.student = { lms: "canvas", id: "40417", name: "Benjamin Okafor", late: false, members: [] };
    of(results, "gus").causes.push({ ...cause, suspects: [] });
    results.submissions.push({ ...ben, name: "aaron", student: null });
  });
  edited("large", (results) => {
    const cleo = of(results, "cleo");
    const at = cleo.cases.findIndex(({ name }) => name === "minus");
    results.cases = Array.from({ length: 500 }, (_, number) => ({
      ...results.cases[at],
      name: `case-${1000 + number}`,
    }));
    results.submissions = Array.from({ length: 300 }, (_, number) => ({
      ...cleo,
      name: `student-${1000 + number}`,
      cases: results.cases.map(({ name }) => ({
        name,
        verdict: "wrong-output",
        evidence: { output: `[${number} ${name}]` },
      })),
    }));
  });
}
