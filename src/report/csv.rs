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
        "measured",
        "late_days",
        "comment",
    ])?;
    let about_run =
        [results.complete.to_string(), super::answers_line(results), super::sandbox_line(results)];
    for submission in &results.submissions {
        let (totals, student) = (submission.totals, submission.student.as_ref());
        let if_scored = |cell: String| submission.measured.and(Some(cell)).unwrap_or_default();
        let counts =
            [totals.valid.passed, totals.valid.total, totals.invalid.passed, totals.invalid.total]
                .map(|count| if_scored(count.to_string()));
        let start = [
            submission.name.clone(),
            submission.score.map(|_| super::score_text(submission)).unwrap_or_default(),
            submission.status.id().into(),
        ];
        let rest = [
            if_scored(format!("{:.2}", totals.trust)),
            student.map(|student| student.id.clone()).unwrap_or_default(),
            student.map(|student| student.late.to_string()).unwrap_or_default(),
            submission.causes.first().map(|cause| cause.message.clone()).unwrap_or_default(),
            submission.notes.iter().map(|note| note.message.as_str()).collect::<Vec<_>>().join(" "),
        ];
        let steps = [
            submission.measured.map(|score| format!("{score:.2}")).unwrap_or_default(),
            submission.steps.late_days.map(|days| days.to_string()).unwrap_or_default(),
            submission.comment.clone().unwrap_or_default(),
        ];
        let cells = start.iter().chain(&counts).chain(&rest).chain(&about_run).chain(&steps);
        sheet.write_record(cells.map(|cell| inert(cell)))?;
    }
    sheet.flush()
}
