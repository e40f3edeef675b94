//! The summary for a terminal. It has colour codes, which the printer drops where they do not belong.

use std::collections::HashMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::results::{BUNDLED, Cause, Results, Status, Submission};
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
        class => table(class, &mut out),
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
    for submission in &review {
        say!(
            out,
            "{WARN}needs review{WARN:#} {}: {}",
            brief(&submission.name, 80),
            brief(submission.headline(), 500)
        );
    }
    let width = class
        .iter()
        .map(|submission| submission.name.chars().count())
        .max()
        .unwrap_or(0)
        .clamp(4, 28);
    say!(
        out,
        "{}{DIM}{:width$}  {:>6}  {:>7}  {:>7}  top cause{DIM:#}",
        if review.is_empty() { "" } else { "\n" },
        "name",
        "score",
        "valid",
        "invalid"
    );
    for submission in &scored {
        let (style, totals) = (style_of(submission), submission.totals);
        let late = if submission.student.as_ref().is_some_and(|student| student.late) {
            "(late) "
        } else {
            ""
        };
        let why = brief(&format!("{late}{}", submission.headline()), WIDTH - width - 28);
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
    for note in &submission.notes {
        say!(out, "  {}", brief(&note.message, 700));
        for line in note.cure.iter().flat_map(|cure| cure.lines()) {
            say!(out, "  {DIM}{}{DIM:#}", brief(line, 700));
        }
    }
    let positions = results.case_positions();
    for (number, cause) in submission.causes.iter().take(MAX_LISTED).enumerate() {
        let Some(&position) = positions.get(&*cause.example.case) else { continue };
        *out += &format!("\n{}", self::cause(cause, &results.cases[position].source));
        let evidence = submission.cases.get(position).and_then(|case| case.evidence.as_ref());
        if let Some(found) =
            evidence.and_then(|evidence| evidence.difference.as_ref()).filter(|_| number == 0)
        {
            *out += &indented(&difference(found, ["expected", "actual"]), 2);
        }
    }
    if submission.causes.len() > MAX_LISTED {
        say!(out, "\n{} more causes are in index.html", submission.causes.len() - MAX_LISTED);
    }
}

pub fn cause(cause: &Cause, source: &str) -> String {
    let mut out = String::new();
    say!(
        out,
        "{BAD}{}{BAD:#}, {}: {BOLD}{}{BOLD:#}",
        cause.id.id(),
        text::count(cause.cases.len(), "case"),
        brief(&cause.message, 400)
    );
    say!(
        out,
        "{}",
        format!(
            "  {DIM}smallest:{DIM:#} {}. {}",
            brief(&cause.example.case, 80),
            brief(&cause.example.detail, 400)
        )
        .trim_end()
    );
    out +=
        &indented(&cause.example.span.map(|span| marked_line(source, span)).unwrap_or_default(), 4);
    say!(out, "  {DIM}hint:{DIM:#} {}", brief(&cause.hint, 400));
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

/// Each submission's score, by its name.
pub fn scores(results: Option<&Results>) -> HashMap<String, String> {
    let submissions = results.iter().flat_map(|results| &results.submissions);
    submissions.map(|submission| (submission.name.clone(), super::score_text(submission))).collect()
}

/// The scores that differ from those of an earlier run.
pub fn changes(earlier: &HashMap<String, String>, results: &Results) -> String {
    let mut out = String::new();
    for submission in &results.submissions {
        let now = super::score_text(submission);
        if let Some(before) = earlier.get(&submission.name).filter(|before| **before != now) {
            say!(out, "{BOLD}Changed{BOLD:#} {}: {before} → {now}", brief(&submission.name, 80));
        }
    }
    let is_gone = |name: &&String| {
        *name != BUNDLED
            && !results.pending.contains(name)
            && !results.submissions.iter().any(|submission| submission.name == **name)
    };
    let mut gone: Vec<_> = earlier.keys().filter(is_gone).collect();
    gone.sort();
    if !gone.is_empty() {
        say!(
            out,
            "{WARN}No longer in the results{WARN:#}: {}. To add to a class instead, use --only NAME.",
            brief(&text::list(gone, 8), 400)
        );
    }
    out
}
