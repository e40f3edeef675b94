//! After the cases: a remedy for a parser that never answered, and what a breach of contract cost.

use super::assess::Record;
use super::{Exam, judge};
use crate::bench::build::{self, Built, Rescue, Trial};
use crate::bench::program::Program;
use crate::process::{Confinement, Error};
use crate::record::{Build, Note, Percent, Status, Stop, Verdict};
use crate::submission::HandIn;

pub fn take(
    exam: &Exam,
    hand_in: &HandIn,
    mut built: Built,
    mut records: Vec<Record>,
    confinement: &Confinement,
) -> Result<(Build, Result<Vec<Record>, Stop>), Error> {
    let limits = judge::process_limits(exam.blank.limits);
    let run_all = |program: &Program| -> Result<Vec<Record>, Error> {
        let mut runner = program.runner(confinement, limits);
        let runs = exam.subjects.iter().map(|subject| {
            Ok(Record::of_run(subject, &runner.run(&subject.case.source, None)?, exam.blank.limits))
        });
        runs.collect()
    };
    let valid = || (0..exam.subjects.len()).filter(|&index| exam.subjects[index].case.valid);
    let is_wrong = |record: &Record| {
        record.verdict != Verdict::Pass
            && (record.verdict.ended_normally() || !valid().any(|at| records[at].is_like_answer()))
    };
    let failed =
        valid().filter(|&index| is_wrong(&records[index])).map(|at| &exam.subjects[at].case);
    let (Some(case), Ok(program)) =
        (failed.min_by_key(|case| (case.hidden, case.source.len())), &built.program)
    else {
        return Ok((built.record, Ok(records)));
    };
    let is_answer = |output: &[u8]| matches!(output.trim_ascii_start(), [b'[' | b'(', ..]);
    let trial = Trial { source: &case.source, is_answer: &is_answer, limits };
    if !valid().any(|index| records[index].is_like_answer()) {
        let run = program.runner(confinement, limits).run(&case.source, None)?;
        built = match build::rescue(hand_in, built, &run, case.hidden, &trial, confinement)? {
            Rescue::Unchanged(built, Some(stop)) if stop.status == Status::NeedsReview => {
                return Ok((built.record, Err(stop)));
            }
            Rescue::Unchanged(built, _) => built,
            Rescue::Remedied(built) => {
                records = built.program.as_ref().map_or(Ok(records), run_all)?;
                built
            }
        };
    }
    for (repair, program) in build::what_if(&built, &trial, confinement)? {
        let repaired = run_all(&program)?;
        let passes = |records: &[Record], index: usize| records[index].verdict == Verdict::Pass;
        if valid().any(|index| passes(&repaired, index) && !passes(&records, index)) {
            let cases = exam.subjects.iter().map(|subject| &subject.case);
            let verdicts = cases.zip(repaired.iter().map(|record| record.verdict));
            let score = Percent::new(exam.blank.scoring.score(verdicts).0);
            built.record.notes.push(Note::WouldScore { score, repair });
        }
    }
    Ok((built.record, Ok(records)))
}
