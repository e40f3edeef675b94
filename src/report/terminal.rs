//! The summary for a terminal. It has colour codes, which the printer drops where they do not belong.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::triage;
use crate::cminus::lexer::{Lexer, comments};
use crate::record::{Case, Status, Verdict};
use crate::results::{CaseResult, Cause, Evidence, Results, Submission};
use crate::text::{self, Span, brief};
use crate::tree::diff::{Difference, Level};
use crate::tree::excerpt::{Excerpt, Mark};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();
const WIDTH: usize = 110;
const MAX_LISTED: usize = 5;
const MAX_CAUSES: usize = 8;

/// Appends a line. Writing to a string cannot fail.
macro_rules! say {
    ($out:expr, $($format:tt)*) => {{ let _ = writeln!($out, $($format)*); }};
}

pub(super) use say;

pub fn summary(results: &Results) -> String {
    let mut out = String::new();
    for (number, dispute) in results.disputes.iter().take(MAX_LISTED).enumerate() {
        say!(
            out,
            "{WARN}disputed{WARN:#} {}: {}",
            brief(&dispute.case, 80),
            brief(&dispute.reason, 200)
        );
        match &dispute.difference {
            Some(found) if number == 0 => {
                out += &indented(&difference(found, ["answer", "reference"]), 2)
            }
            _ => {
                for (whose, answer) in
                    [("answer   ", &dispute.answer), ("reference", &dispute.reference)]
                {
                    let answer = answer.split_whitespace().collect::<Vec<_>>().join(" ");
                    say!(
                        out,
                        "  {whose} {}",
                        if answer.is_empty() {
                            "(nothing)".into()
                        } else {
                            brief(&answer, WIDTH - 12)
                        }
                    );
                }
            }
        }
    }
    if !results.disputes.is_empty() {
        say!(
            out,
            "{WARN}{} disputed{WARN:#}, and scored for nobody\n",
            text::count(results.disputes.len(), "case")
        );
    }
    say!(out, "{DIM}Suite  {DIM:#} {}: {}", brief(&results.suite, 60), super::suite_line(results));
    say!(out, "{DIM}Answers{DIM:#} {}", super::answers_line(results));
    if results.sandbox.is_some() {
        say!(out, "{DIM}Sandbox{DIM:#} {}", super::sandbox_line(results));
    }
    for note in results.notes.iter().take(2 * MAX_LISTED) {
        say!(out, "{DIM}Note   {DIM:#} {}", brief(&note.message, 500));
    }
    if results.notes.len() > 2 * MAX_LISTED {
        say!(
            out,
            "{DIM}Note   {DIM:#} {} more in index.html",
            results.notes.len() - 2 * MAX_LISTED
        );
    }
    out.push('\n');
    match &results.submissions[..] {
        [] => {}
        [only] => one_submission(results, only, &mut out),
        class => {
            table(class, &mut out);
            zeros(results, &mut out);
        }
    }
    for notice in super::words::marks::late_notices(results) {
        say!(out, "{WARN}Late{WARN:#}: {}", brief(&notice, 700));
    }
    if !results.similar.is_empty() {
        let pairs = text::count(results.similar.len(), "pair");
        say!(
            out,
            "{DIM}{pairs} of hand-ins may be worth a look side by side; see index.html{DIM:#}"
        );
    }
    for gap in results.gaps() {
        say!(out, "{WARN}Incomplete{WARN:#}: {}", brief(&gap, 200));
    }
    out
}

fn style_of(submission: &Submission) -> Style {
    match submission.status {
        Status::NeedsReview => WARN,
        _ if submission.passed_all() => GOOD,
        _ if submission.score < Some(50.0) => BAD,
        _ => BOLD,
    }
}

fn table(class: &[Submission], out: &mut String) {
    let (review, scored): (Vec<_>, Vec<_>) =
        class.iter().partition(|submission| submission.status == Status::NeedsReview);
    let width = class
        .iter()
        .map(|submission| submission.name.chars().count())
        .max()
        .unwrap_or(0)
        .clamp(4, 28);
    say!(
        out,
        "{DIM}{:width$}  {:>6}  {:>7}  {:>7}  top cause{DIM:#}",
        "name",
        "score",
        "valid",
        "invalid"
    );
    for submission in &scored {
        let (style, totals) = (style_of(submission), submission.totals);
        let tags = super::words::marks::tags(submission);
        let why = brief(&format!("{tags}{}", submission.headline()), WIDTH - width - 28);
        let row = format!(
            "{:width$}  {style}{:>6}{style:#}  {:>7}  {:>7}  {why}",
            brief(&submission.name, width),
            super::score_text(submission),
            totals.valid,
            totals.invalid
        );
        say!(out, "{}", row.trim_end());
    }
    let mean =
        scored.iter().filter_map(|submission| submission.score).fold(0.0, |sum, score| sum + score)
            / scored.len().max(1) as f64;
    say!(
        out,
        "\n{}, mean {mean:.2}; {} in need of review",
        text::count(scored.len(), "score"),
        review.len()
    );
}

fn zeros(results: &Results, out: &mut String) {
    for group in triage::groups(results) {
        let kind = if group.needs_review { "needs review" } else { "zero" };
        say!(
            out,
            "\n{WARN}{kind}{WARN:#}, {}: {BOLD}{}{BOLD:#}",
            group.members.len(),
            group.reason
        );
        for &position in &group.members {
            let submission = &results.submissions[position];
            say!(out, "  {}: {}", brief(&submission.name, 80), brief(submission.headline(), 500));
        }
        for line in group.cures.iter().take(MAX_LISTED).flat_map(|cure| cure.lines()) {
            say!(out, "  {DIM}{}{DIM:#}", brief(line, 700));
        }
    }
}

fn one_submission(results: &Results, submission: &Submission, out: &mut String) {
    let (style, totals, name) =
        (style_of(submission), submission.totals, brief(&submission.name, 80));
    if submission.status == Status::NeedsReview {
        say!(out, "{name}: {style}needs review{style:#}");
    } else {
        let passed = totals.valid.passed + totals.invalid.passed;
        let score = super::score_text(submission);
        say!(
            out,
            "{name}: {style}{passed}/{} passed{style:#} (valid {}, invalid {}), score {score}",
            submission.cases.len(),
            totals.valid,
            totals.invalid
        );
    }
    for line in super::words::marks::arithmetic(submission).iter().chain(&submission.comment) {
        say!(out, "  {}", brief(line, 700));
    }
    for note in &submission.notes {
        say!(out, "  {}", brief(&note.message, 700));
        for line in note.cure.iter().flat_map(|cure| cure.lines()) {
            say!(out, "  {DIM}{}{DIM:#}", brief(line, 700));
        }
    }
    if let ([case], [result]) = (&results.cases[..], &submission.cases[..]) {
        *out += &one_case(case, result);
    }
    for cause in submission.causes.iter().take(MAX_CAUSES) {
        *out += &format!("\n{}", self::cause(cause, true));
    }
    if submission.causes.len() > MAX_CAUSES {
        say!(out, "\n{} more causes are in index.html", submission.causes.len() - MAX_CAUSES);
    }
}

/// A titled text, on the title's line if it fits.
fn block(title: &str, text: &str, max_lines: usize) -> String {
    let lines: Vec<String> = text.trim_end().lines().map(|line| brief(line, 400)).collect();
    let width = if lines.len() > 1 { 0 } else { 9 };
    let title = format!("  {DIM}{:width$}{DIM:#}", format!("{title}:"));
    match &lines[..] {
        [] => format!("{title} (nothing)\n"),
        [only] => format!("{title} {only}\n"),
        _ => {
            let more = if lines.len() > max_lines { "\n…" } else { "" };
            let shown = lines[..lines.len().min(max_lines)].join("\n") + more;
            format!("{title}\n{}", indented(&shown, 4))
        }
    }
}

fn one_case(case: &Case, result: &CaseResult) -> String {
    const LINES: usize = 200;
    let evidence = result.evidence.as_deref().cloned().unwrap_or_default();
    let mut out = format!("\n{BOLD}{}{BOLD:#}: {}", brief(&case.name, 80), result.verdict.id());
    say!(out, "{}", format!(". {}", brief(&evidence.detail, 400)).trim_end_matches([' ', '.']));
    out += &block("source", &case.source, LINES);
    if !case.stdin.is_empty() {
        out += &block("stdin", &case.stdin, LINES);
    }
    out += &block("expected", &case.answer, LINES);
    if result.verdict != Verdict::Pass {
        out += &block("actual", &evidence.output, LINES);
        out += &block("stderr", &evidence.stderr, LINES);
    }
    out
}

fn program(title: &str, source: &str, stdin: Option<&str>, span: Option<Span>) -> String {
    let is_short = Lexer::new(source).count() <= 40 && source.len() < 400;
    let mut out = match is_short {
        true => block(title, &on_one_line(source), 1),
        false => block(title, source, 12),
    };
    if let Some(span) = span.filter(|_| !is_short) {
        out += &format!("  {DIM}at:{DIM:#}\n{}", indented(&marked_line(source, span), 4));
    }
    out + &stdin
        .filter(|text| !text.is_empty())
        .map(|text| block("stdin", &one_line(text), 1))
        .unwrap_or_default()
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn outputs(answer: &str, evidence: &Evidence) -> String {
    let [expected, actual] = [answer, &evidence.output]
        .map(|text| one_line(text).replace("] ]", "]]").replace("] ]", "]]"));
    let mut out = match &evidence.difference {
        Some(found) if expected.len().max(actual.len()) > 2 * WIDTH => {
            indented(&difference(found, ["expected", "actual"]), 2)
        }
        _ => block("expected", &expected, 1) + &block("actual", &actual, 1),
    };
    if !evidence.stderr.trim().is_empty() {
        out += &block("stderr", &evidence.stderr, 4);
    }
    out
}

/// `has_cases` is false for a bug that no case of a suite shows.
pub fn cause(cause: &Cause, has_cases: bool) -> String {
    let mut out = String::new();
    let count = if has_cases {
        format!(", {}", text::count(cause.cases.len(), "case"))
    } else {
        String::new()
    };
    say!(out, "{BAD}{}{BAD:#}{count}: {BOLD}{}{BOLD:#}", cause.id.id(), brief(&cause.message, 400));
    if let Some(witness) = &cause.witness {
        out +=
            &program("witness", &witness.source, witness.stdin.as_deref(), witness.evidence.span);
        if !witness.evidence.detail.is_empty() {
            out += &block("note", &witness.evidence.detail, 3);
        }
        out += &outputs(&witness.answer, &witness.evidence);
    }
    if let Some(twin) = &cause.twin {
        out += &program("passes", &twin.source, twin.stdin.as_deref(), None);
    }
    if has_cases {
        out += &block("smallest", &cause.example.case, 1);
    }
    out + &indented(&suspects(cause), 2) + &block("hint", &cause.hint, 3)
}

pub fn suspects(cause: &Cause) -> String {
    let mut out = String::new();
    for suspect in &cause.suspects {
        let (file, evidence) = (brief(&suspect.file, 100), brief(&suspect.evidence, 200));
        say!(out, "{DIM}look here:{DIM:#} {file}:{} {DIM}({evidence}){DIM:#}", suspect.line);
        for (_, line) in suspect.context.iter().filter(|(number, _)| *number == suspect.line) {
            say!(out, "    {}", brief(line.trim(), WIDTH));
        }
    }
    out
}

/// The line where a span starts, with carets under the span.
pub fn marked_line(source: &str, span: Span) -> String {
    let Some((before, rest)) = source.split_at_checked(span.start as usize) else {
        return String::new();
    };
    let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let before = before.char_indices().nth_back(40).map_or(before, |(start, _)| &before[start..]);
    let show =
        |text: &str| brief(&text.split('\n').next().unwrap_or_default().replace('\t', " "), 60);
    let (before, marked) = (show(before), show(span.of(source)));
    format!(
        "{before}{}\n{}{BAD}{}{BAD:#}\n",
        show(rest),
        " ".repeat(before.chars().count()),
        "^".repeat(marked.chars().count().max(1))
    )
}

pub fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{:spaces$}{line}\n", "")).collect()
}

pub fn difference(difference: &Difference, titles: [&str; 2]) -> String {
    let mut out = format!("{}\n", brief(&difference.heading, 400));
    for (title, excerpt, sign, style) in
        [(titles[0], &difference.expected, '-', GOOD), (titles[1], &difference.actual, '+', BAD)]
    {
        say!(out, "{DIM}{title}:{DIM:#}");
        let lines = if difference.level == Level::Trees {
            excerpt.bracket_lines()
        } else {
            token_lines(excerpt)
        };
        for (differs, line) in lines {
            if differs { say!(out, "{style}{sign} {line}{style:#}") } else { say!(out, "  {line}") }
        }
    }
    out
}

/// A line for each stretch of tokens that differs or does not.
fn token_lines(excerpt: &Excerpt) -> Vec<(bool, String)> {
    let items = excerpt.items();
    let stretches =
        items.chunk_by(|left, right| (left.mark == Mark::Differs) == (right.mark == Mark::Differs));
    stretches
        .map(|stretch| {
            (
                stretch[0].mark == Mark::Differs,
                stretch.iter().map(|item| item.label).collect::<Vec<_>>().join(" "),
            )
        })
        .collect()
}

/// Drops the layout, but spells out a tab or a line break in a comment: either may be the bug.
pub fn on_one_line(source: &str) -> String {
    let (mut line, mut code_start) = (String::new(), 0);
    for comment in comments(source, Span::new(0, source.len())) {
        line += &source[code_start..comment.start as usize].replace('\n', " ");
        line += comment.of(source);
        code_start = comment.end as usize;
    }
    let rest = &source[code_start..];
    let (code, unclosed_comment) = rest.split_at(rest.find("/*").unwrap_or(rest.len()));
    line += &code.replace('\n', " ");
    line += unclosed_comment;
    let words: Vec<&str> =
        line.trim_end_matches('\n').split(' ').filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "(an empty file)".into() } else { brief(&words.join(" "), 400) }
}

#[cfg(test)]
mod tests {
    use super::on_one_line;

    #[test]
    fn a_finding_on_one_line_keeps_what_may_be_the_bug() {
        assert_eq!(on_one_line("void f(void) {\n    1;\n}\n"), "void f(void) { 1; }");
        assert_eq!(on_one_line("int\ta;/*/\n*/\nint b;\n"), r"int\ta;/*/\n*/ int b;");
        assert_eq!(on_one_line("int a; /* open\n"), "int a; /* open");
        assert_eq!(on_one_line("{\n/* open\n}\n"), r"{ /* open\n}");
        assert_eq!(on_one_line("\n"), "(an empty file)");
    }
}
