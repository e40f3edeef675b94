//! The page that goes back to a student. It runs no script, so any LMS can show it.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;

use super::feedback::{Feedback, Reader};
use super::markup;
use super::trial::{ANSWER_BYTES, Role, SOURCE_BYTES, Trial};
use crate::bench::shell::quote;
use crate::record::{Case, Command, NoteId, Status, Verdict};
use crate::report::entry::{BRIEF_EVIDENCE_BYTES, EVIDENCE_BYTES};
use crate::report::{self, words::pages};
use crate::results::{CaseResult, Commands, Results, Submission};
use crate::text;

/// On paper, further failures are a line each unless the reader has opened them.
const PRINTED_FAILURES: usize = 10;
/// No hand-in has files of this name, so saving them overwrites nothing.
const SCRATCH: &str = "failing-case";

#[derive(Template)]
#[template(path = "student.html")]
struct Page<'a> {
    results: &'a Results,
    submission: &'a Submission,
    failed: Vec<(&'a Case, &'a CaseResult)>,
    passed: Vec<(&'a Case, &'a CaseResult)>,
    /// The numbers of the causes that each failed case shows.
    causes_of: HashMap<&'a str, Vec<usize>>,
}

pub fn write_student(
    results: &Results,
    submission: &Submission,
    out: &mut impl Write,
) -> io::Result<()> {
    let (passed, failed) = (results.cases.iter().zip(&submission.cases))
        .filter(|(case, _)| !case.hidden && submission.status == Status::Graded)
        .partition(|(_, result)| result.verdict == Verdict::Pass);
    let mut causes_of: HashMap<&str, Vec<usize>> = HashMap::new();
    for (number, cause) in (1..).zip(submission.causes_for_student()) {
        for case in &cause.cases {
            causes_of.entry(case).or_default().push(number);
        }
    }
    Page { results, submission, failed, passed, causes_of }.write_into(out)
}

impl Page<'_> {
    /// The commands that graded it, as lines to run in the top folder.
    fn script(&self, commands: &Commands) -> String {
        let within = |command: &Command, arguments: &str| match &*command.folder {
            "" => format!("{}{arguments}", command.line),
            folder => {
                let folder = quote(&format!("./{folder}"));
                format!("(cd {folder} && {}{arguments})", command.line)
            }
        };
        let mut lines = commands.setup.clone();
        lines.extend(commands.build.iter().map(|build| within(build, "")));
        // A script may change folders before it opens its files, so their paths are whole.
        lines.push(format!("try=$PWD/{SCRATCH}"));
        lines.push(within(&commands.run, r#" "$try.in" "$try.out""#));
        lines.push(match self.results.phase.runs_programs() {
            true => r#"spim -file "$try.out" < "$try.stdin""#.into(),
            false => r#"cat "$try.out""#.into(),
        });
        lines.join("\n")
    }
}
