//! junit.xml: a suite per submission. A template streams it; a class has 150,000 test cases.

use std::io::{self, Write};

use askama::Template;

use crate::record::Verdict;
use crate::results::{CaseResult, Results, Submission};
use crate::text;

#[derive(Template)]
#[template(path = "junit.xml")]
struct Junit<'a> {
    results: &'a Results,
}

fn line(text: &str) -> String {
    text::brief(text, 1000)
}

fn failures(submission: &Submission) -> usize {
    submission.totals.valid.failed() + submission.totals.invalid.failed()
}

/// Some readers show only the message, and others only the body, so both get this.
fn reason(submission: &Submission, case: &CaseResult) -> String {
    let cause =
        submission.causes.iter().find(|cause| cause.cases.binary_search(&case.name).is_ok());
    let why = cause.map_or(submission.headline(), |cause| &cause.message);
    text::brief(&format!("{}: {why}", case.verdict.id()), 200)
}

impl Junit<'_> {
    fn counts(&self, submissions: &[Submission]) -> String {
        let sum = |count: fn(&Submission) -> usize| submissions.iter().map(count).sum::<usize>();
        let (errors, skipped) = (
            sum(|submission| submission.score.is_none().into()),
            submissions.len() * self.results.disputes.len(),
        );
        format!(
            r#"tests="{}" failures="{}" errors="{errors}" skipped="{skipped}""#,
            sum(|submission| submission.cases.len()) + errors + skipped,
            sum(failures)
        )
    }
}

pub fn write(results: &Results, out: &mut impl Write) -> io::Result<()> {
    Junit { results }.write_into(out)
}
