//! The instructor's page.
//!
//! The overview is plain HTML. Students, failures and cases are ready-made pieces in a JSON block,
//! which the browser turns into elements only when one is opened. A failure is cut into several,
//! so that students share those that are the same for them, such as the source.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;

use super::class::{self, Statistics};
use super::parts::{self, Summary};
use crate::record::Status;
use crate::record::Verdict;
use crate::results::{Results, Submission};

const SCRIPT: &str = include_str!("../../../templates/index.js");

#[derive(Template)]
#[template(path = "index.html")]
struct Overview<'a> {
    results: &'a Results,
    statistics: Statistics<'a>,
    /// With their positions.
    in_review: Vec<(usize, &'a Submission)>,
}

#[derive(serde::Serialize)]
struct StudentData {
    name: String,
    page: String,
    summary: String,
    /// The case's position, the verdict, and the positions of its pieces.
    failures: Vec<(usize, Verdict, Vec<usize>)>,
}

pub fn write_index(results: &Results, pages: &[String], out: &mut impl Write) -> io::Result<()> {
    let in_review = results
        .submissions
        .iter()
        .enumerate()
        .filter(|(_, submission)| submission.status == Status::NeedsReview)
        .collect();
    Overview { results, statistics: Statistics::of(results), in_review }.write_into(out)?;

    // Every string in the block is HTML with users' text escaped, so none can hold `</script`.
    out.write_all(br#"<script type="application/json" id="data">{"pieces":["""#)?;
    let mut pieces: HashMap<blake3::Hash, usize> = HashMap::new();
    let mut students = Vec::new();
    for (number, (submission, page)) in results.submissions.iter().zip(pages).enumerate() {
        let mut failures = Vec::new();
        let cases = results.cases.iter().zip(&submission.cases).enumerate();
        for (position, (case, result)) in cases.filter(|(_, (_, result))| {
            result.verdict != Verdict::Pass && submission.status == Status::Graded
        }) {
            let mut places = Vec::new();
            for piece in parts::failure(case, result, 1500)
                .split_inclusive("</pre>")
                .flat_map(|part| part.split_inclusive("</p>"))
                .flat_map(|part| part.split_inclusive("</figure>"))
            {
                let next = pieces.len() + 1;
                places.push(*pieces.entry(blake3::hash(piece.as_bytes())).or_insert(next));
                if pieces.len() == next {
                    out.write_all(b",\n")?;
                    serde_json::to_writer(&mut *out, piece)?;
                }
            }
            failures.push((position, result.verdict, places));
        }
        let summary = Summary {
            results,
            submission,
            causes: &submission.causes,
            shows_notes: true,
            link: format!("#student/{number}/"),
            number_of: &Some,
        };
        let Ok(page) = askama::filters::urlencode(page);
        students.push(StudentData {
            name: parts::plain(&submission.name),
            page: page.0.to_string(),
            summary: summary.to_string(),
            failures,
        });
    }
    let case_data = |case: &crate::record::Case| {
        [
            parts::plain(&case.name),
            parts::source(&case.source, None, 30_000),
            parts::output(&case.answer, 10_000),
        ]
    };
    out.write_all(br#"],"cases":"#)?;
    serde_json::to_writer(&mut *out, &results.cases.iter().map(case_data).collect::<Vec<_>>())?;
    out.write_all(br#","students":"#)?;
    serde_json::to_writer(&mut *out, &students)?;
    writeln!(out, "}}</script>\n<script type=\"module\">\n{SCRIPT}</script>\n</body>\n</html>")
}
