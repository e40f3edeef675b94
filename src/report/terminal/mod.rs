//! The summary for a terminal. It has colour codes, which the printer drops where they do not belong.

mod evidence;

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::triage;
use crate::record::{Case, Status};
use crate::results::{Results, Submission};
use crate::text::{self, brief};
use evidence::one_case;
pub use evidence::{cause, difference, indented, marked_line, on_one_line, suspects};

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
            table(class, &results.cases, &mut out);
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
        _ if submission.score.is_some_and(|score| score < 50.0) => BAD,
        _ => BOLD,
    }
}

fn table(class: &[Submission], cases: &[Case], out: &mut String) {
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
        let why = brief(&format!("{tags}{}", submission.headline(cases)), WIDTH - width - 28);
        let row = format!(
            "{:width$}  {style}{:>6}{style:#}  {:>7}  {:>7}  {why}",
            brief(&submission.name, width),
            super::score_text(submission),
            totals.valid,
            totals.invalid
        );
        say!(out, "{}", row.trim_end());
    }
    let scores: Vec<f64> = scored.iter().filter_map(|submission| submission.score).collect();
    let mean = scores.iter().fold(0.0, |sum, score| sum + score) / scores.len().max(1) as f64;
    let mean = if scores.is_empty() { String::new() } else { format!(", mean {mean:.2}") };
    let scores = text::count(scores.len(), "score");
    say!(out, "\n{scores}{mean}; {} in need of review", review.len());
}

fn zeros(results: &Results, out: &mut String) {
    for group in triage::groups(results) {
        let is_zero = |&at: &usize| results.submissions[at].measured == Some(0.0);
        let kind = match group.needs_review {
            true => "needs review",
            false if group.members.iter().all(is_zero) => "zero",
            false => "zero for the cases",
        };
        say!(
            out,
            "\n{WARN}{kind}{WARN:#}, {}: {BOLD}{}{BOLD:#}",
            group.members.len(),
            group.reason
        );
        for &position in &group.members {
            let submission = &results.submissions[position];
            say!(
                out,
                "  {}: {}",
                brief(&submission.name, 80),
                brief(submission.headline(&results.cases), 500)
            );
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
    for part in super::words::marks::parts(results, submission) {
        say!(out, "  {}: {}. {}", brief(&part.score.name, 80), part.earned(), part.how);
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
        *out += &format!("\n{}", self::cause(cause, results.phase, true));
    }
    if submission.causes.len() > MAX_CAUSES {
        say!(out, "\n{} more causes are in index.html", submission.causes.len() - MAX_CAUSES);
    }
}
