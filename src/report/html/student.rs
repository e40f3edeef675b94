//! The page that goes back to a student. It runs no script, so any LMS can show it.

use std::io::{self, Write};

use askama::Template;

use super::parts::{self, Summary};
use crate::marks::Tally;
use crate::record::Verdict;
use crate::record::{Case, Status};
use crate::results::{CaseResult, Results, Submission};

/// Further failures are listed by name only.
const MAX_SHOWN: usize = 40;

#[derive(Template)]
#[template(path = "student.html")]
struct Page<'a> {
    results: &'a Results,
    submission: &'a Submission,
    summary: Summary<'a>,
    shown: Vec<(&'a Case, &'a CaseResult)>,
    listed: Vec<(&'a Case, &'a CaseResult)>,
    hidden: Tally,
}

pub fn write_student(
    results: &Results,
    submission: &Submission,
    out: &mut impl Write,
) -> io::Result<()> {
    // From here on the template sees no hidden case, only this count.
    let (hidden_cases, visible): (Vec<_>, Vec<_>) =
        results.cases.iter().zip(&submission.cases).partition(|(case, _)| case.hidden);
    let mut hidden = Tally::default();
    hidden_cases.into_iter().for_each(|(_, result)| hidden.add(result.verdict));

    let causes = submission.causes_for_student();
    let mut failures: Vec<_> = visible
        .into_iter()
        .filter(|(_, result)| {
            result.verdict != Verdict::Pass && submission.status == Status::Graded
        })
        .collect();
    failures.sort_by_cached_key(|(case, _)| {
        causes.iter().position(|cause| cause.example.case == case.name).unwrap_or(usize::MAX)
    });
    let listed = failures.split_off(failures.len().min(MAX_SHOWN.max(causes.len())));
    let number_of = |position: usize| {
        failures.iter().position(|(case, _)| case.name == results.cases[position].name)
    };
    // Notes on a review are addressed to the instructor, and name the instructor's folders.
    let shows_notes = submission.status != Status::NeedsReview;
    let summary = Summary {
        results,
        submission,
        causes,
        shows_notes,
        link: "#failure-".into(),
        number_of: &number_of,
    };
    Page { results, submission, summary, shown: failures.clone(), listed, hidden }.write_into(out)
}
