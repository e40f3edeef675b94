//! grades.csv: a row per submission.

use std::io::{self, Write};

use crate::results::Results;
use crate::text;

/// An apostrophe keeps a spreadsheet from taking text for a formula. Some split cells at `;`.
fn inert(cell: &str) -> String {
    let guard = |part: &str| {
        format!(
            "{}{part}",
            if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
                "'"
            } else {
                ""
            }
        )
    };
    text::brief(cell, 1000).split(';').map(guard).collect::<Vec<_>>().join(";")
}

pub fn write(results: &Results, out: impl Write) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record([
        "name",
        "score",
        "status",
        "valid_passed",
        "valid_total",
        "invalid_passed",
        "invalid_total",
        "trust",
        "id",
        "late",
        "top_cause",
        "notes",
        "complete",
        "answers",
        "sandbox",
    ])?;
    let about_run =
        [results.complete.to_string(), super::answers_line(results), super::sandbox_line(results)];
    for submission in &results.submissions {
        let (totals, student) = (submission.totals, submission.student.as_ref());
        let if_scored = |cell: String| submission.score.and(Some(cell)).unwrap_or_default();
        let counts =
            [totals.valid.passed, totals.valid.total, totals.invalid.passed, totals.invalid.total]
                .map(|count| if_scored(count.to_string()));
        let start = [
            submission.name.clone(),
            if_scored(super::score_text(submission)),
            submission.status.id().into(),
        ];
        let rest = [
            if_scored(format!("{:.2}", totals.trust)),
            student.map(|student| student.id.clone()).unwrap_or_default(),
            student.map(|student| student.late.to_string()).unwrap_or_default(),
            submission.causes.first().map(|cause| cause.message.clone()).unwrap_or_default(),
            submission.notes.iter().map(|note| note.message.as_str()).collect::<Vec<_>>().join(" "),
        ];
        sheet.write_record(
            start.iter().chain(&counts).chain(&rest).chain(&about_run).map(|cell| inert(cell)),
        )?;
    }
    sheet.flush()
}
