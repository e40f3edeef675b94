//! What the pages say of phases, verdicts and the measured score.

use crate::marks::Weights;
use crate::phase::Phase;
use crate::record::{Status, Verdict};
use crate::results::{Results, Submission};
use crate::text;

pub const DOUBTED: &str = "The expected answer may be wrong here: the grader's own parser gives \
    another. The instructor's report says so too.";

/// What the student wrote.
pub fn subject(phase: Phase) -> &'static str {
    match phase {
        Phase::Lex => "scanner",
        Phase::Parse | Phase::Check => "parser",
        Phase::Codegen => "compiler",
    }
}

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "passed",
        Verdict::WrongOutput => "wrong output",
        Verdict::RejectedValid => "valid, but rejected",
        Verdict::AcceptedInvalid => "invalid, but accepted",
        Verdict::Crash => "crashed",
        Verdict::Timeout => "timed out",
        Verdict::MemoryLimit => "out of memory",
        Verdict::OutputLimit => "too much output",
        Verdict::NotRun => "not run",
    }
}

pub fn meaning(verdict: Verdict, phase: Phase) -> &'static str {
    match verdict {
        Verdict::Pass => "The output is right.",
        Verdict::WrongOutput if phase.runs_programs() => {
            "The compiled program does not print the expected lines."
        }
        Verdict::WrongOutput => "The output differs from the answer.",
        Verdict::RejectedValid => "The program is valid, but it was rejected.",
        Verdict::AcceptedInvalid => "The program is invalid, so it must be rejected.",
        Verdict::NotRun => "It was not run.",
        _ => "The run did not end normally.",
    }
}

/// Older results do not hold these sums.
fn weights(results: &Results, submission: &Submission) -> Weights {
    let mut weights = Weights::default();
    for (case, result) in results.cases.iter().zip(&submission.cases) {
        weights.all += case.weight;
        if result.verdict == Verdict::Pass {
            *(if case.valid { &mut weights.valid } else { &mut weights.invalid }) += case.weight;
        }
    }
    weights
}

/// How the cases give the measured score: what passed, and then the sum.
pub fn formula(results: &Results, submission: &Submission) -> Vec<String> {
    let (Some(measured), totals) = (submission.measured, submission.totals) else {
        return Vec::new();
    };
    if submission.status != Status::Graded {
        return vec![format!("No case could be run, so the cases give {measured:.2}.")];
    }
    if submission.passed_all() {
        return vec![format!("Every case passed, which gives {measured:.2}.")];
    }
    let sums = submission.weights.unwrap_or_else(|| weights(results, submission));
    let Weights { valid, invalid, all, .. } = sums;
    let (in_full, on_trust) = sums.split();
    let short = |number: f64| (number * 1e5).round() / 1e5;
    let of_valid = format!("{} of {}", totals.valid.passed, totals.valid.total);
    let mut line = match totals.invalid.total {
        0 => format!("It passed {of_valid} cases."),
        total => format!(
            "It passed {of_valid} valid cases and {} of {}.",
            totals.invalid.passed,
            text::count(total, "invalid one")
        ),
    };
    let earned = if totals.trust < 1.0 && on_trust > 0.0 {
        let trust = short(totals.trust);
        let (which, others) = match on_trust != invalid {
            true => ("Cases whose answer could be given without reading the program", "others"),
            false => ("Invalid ones", "valid ones"),
        };
        line += &format!(
            " {which} count in full once half of the {others} get a recognisable answer, \
             right or wrong; here they count for {trust} of their weight."
        );
        format!("({} + {trust} × {})", short(in_full), short(on_trust))
    } else if totals.invalid.total == 0 {
        short(valid).to_string()
    } else {
        format!("({} + {})", short(valid), short(invalid))
    };
    let is_weighted = results.cases.iter().any(|case| case.weight != 1.0);
    let start = if is_weighted { "By the cases' weights, that gives" } else { "That gives" };
    let exact = 100.0 * (in_full + totals.trust * on_trust) / all;
    let end = match exact - measured > 0.005 + 1e-9 {
        true => format!("just under 100, which counts as {measured:.2}"),
        false => format!("{measured:.2}"),
    };
    vec![line, format!("{start} 100 × {earned} ÷ {} = {end}.", short(all))]
}
