//! grades.csv and the blank sheet of adjustments, each with a row per submission.

use std::io::{self, Write};

use crate::marks::Adjustment;
use crate::results::Results;
use crate::text;

const COLUMNS: [&str; 18] = [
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
];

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

fn points(points: Option<f64>) -> String {
    points.map(|points| format!("{points:.2}")).unwrap_or_default()
}

pub fn write(results: &Results, out: impl Write) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    let parts = results.rubric.parts.iter().map(|part| match COLUMNS.contains(&&*part.name) {
        true => format!("{} (part)", part.name),
        false => inert(&part.name),
    });
    sheet.write_record(COLUMNS.map(String::from).into_iter().chain(parts))?;
    let about_run =
        [results.complete.to_string(), super::answers_line(results), super::sandbox_line(results)];
    for submission in &results.submissions {
        let (totals, student) = (submission.totals, submission.student.as_ref());
        let if_scored = |cell: String| submission.measured.and(Some(cell)).unwrap_or_default();
        let counts =
            [totals.valid.passed, totals.valid.total, totals.invalid.passed, totals.invalid.total]
                .map(|count| if_scored(count.to_string()));
        let start =
            [submission.name.clone(), points(submission.score), submission.status.id().into()];
        let rest = [
            if_scored(format!("{:.2}", totals.trust)),
            student.map(|student| student.id.clone()).unwrap_or_default(),
            student.map(|student| student.late.to_string()).unwrap_or_default(),
            submission.causes.first().map(|cause| cause.message.clone()).unwrap_or_default(),
            submission.notes.iter().map(|note| note.message.as_str()).collect::<Vec<_>>().join(" "),
        ];
        let steps = [
            points(submission.measured),
            submission.steps.late_days.map(|days| days.to_string()).unwrap_or_default(),
            submission.comment.clone().unwrap_or_default(),
        ];
        let cells = start.iter().chain(&counts).chain(&rest).chain(&about_run).chain(&steps);
        let parts = submission.parts.iter().map(|part| points(part.earned));
        sheet.write_record(cells.map(|cell| inert(cell)).chain(parts))?;
    }
    sheet.flush()
}

pub fn write_blank(results: &Results, out: impl Write) -> io::Result<()> {
    let mut sheet = csv::Writer::from_writer(out);
    let columns: Vec<&str> = Adjustment::columns(&results.rubric).collect();
    sheet.write_record(&columns)?;
    for submission in &results.submissions {
        let blanks = columns[1..].iter().map(|_| String::new());
        sheet.write_record([inert(&submission.name)].into_iter().chain(blanks))?;
    }
    sheet.flush()
}
