//! Grading one submission against the clock, as Gradescope demands.
//!
//! A parser that hangs often would use up the time before the later cases had their turn. So once
//! hangs have cost a tenth of it, cases run under a short limit, and those that pass that limit
//! get the real one afterwards, while time lasts.

use std::time::{Duration, Instant};

use super::assess::{self, Record};
use super::{Exam, judge};
use crate::bench::build::{self, Built};
use crate::bench::program::Program;
use crate::process::{Confinement, Error, interrupt};
use crate::record::Verdict;
use crate::record::{Build, Note, Stop};
use crate::results::{StatedLimits, Submission};
use crate::submission::HandIn;

pub fn submission(
    exam: &Exam,
    hand_in: &HandIn,
    confinement: &Confinement,
    deadline: Instant,
) -> Result<Submission, Error> {
    std::thread::spawn(move || {
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        interrupt::request();
    });
    let Built { record: mut dossier, program } = match build::prepare(hand_in, confinement) {
        Err(Error::Interrupted) => {
            Built { record: Build::default(), program: Err(Stop::not_built(Note::BuildOutOfTime)) }
        }
        prepared => prepared?,
    };
    let runs = match program {
        Err(stop) => Err(stop),
        Ok(program) => {
            let mut race = Race {
                exam,
                program: &program,
                confinement,
                records: exam.subjects.iter().map(|_| None).collect(),
                patience: deadline.saturating_duration_since(Instant::now()) / 10,
                slowest: Duration::ZERO,
            };
            let (hidden, visible): (Vec<usize>, Vec<usize>) =
                (0..exam.subjects.len()).partition(|&index| exam.subjects[index].case.hidden);
            // Every visible run comes before any hidden one, so no hidden input can reach feedback.
            let visible_share = deadline
                .saturating_duration_since(Instant::now())
                .mul_f64(visible.len() as f64 / exam.subjects.len() as f64);
            match race
                .run(&visible, Instant::now() + visible_share)
                .and_then(|()| race.run(&hidden, deadline))
            {
                Ok(()) | Err(Error::Interrupted) => {}
                Err(error) => return Err(error),
            }
            let unfinished = race.records.iter().filter(|record| record.is_none()).count();
            if unfinished > 0 {
                dossier.notes.push(Note::OutOfTime { cases: unfinished });
            }
            Ok(race
                .records
                .into_iter()
                .map(|record| record.unwrap_or(Record::bare(Verdict::Timeout)))
                .collect())
        }
    };
    Ok(assess::conclude(exam, assess::unscored(&hand_in.name), dossier, runs, confinement))
}

struct Race<'a> {
    exam: &'a Exam,
    program: &'a Program,
    confinement: &'a Confinement,
    records: Vec<Option<Record>>,
    /// How much more time hangs may cost before the limit is shortened.
    patience: Duration,
    /// Of the runs that ended in time.
    slowest: Duration,
}

impl Race<'_> {
    /// Second tries stop at `until`.
    fn run(&mut self, cases: &[usize], until: Instant) -> Result<(), Error> {
        let limits = self.exam.blank.limits;
        let runner = |limits| self.program.runner(self.confinement, judge::process_limits(limits));
        let (mut patient, mut hasty, mut postponed) = (runner(limits), None, Vec::new());
        for &index in cases {
            let (subject, start) = (&self.exam.subjects[index], Instant::now());
            if self.patience.is_zero() && hasty.is_none() {
                hasty = Some(runner(StatedLimits {
                    cpu_seconds: (3.0 * self.slowest.as_secs_f64())
                        .max(0.1)
                        .min(limits.cpu_seconds),
                    ..limits
                }));
            }
            let record = Record::of_run(
                subject,
                &hasty.as_mut().unwrap_or(&mut patient).run(&subject.case.source, None)?,
                limits,
            );
            match record.verdict {
                Verdict::Timeout if hasty.is_some() => {
                    postponed.push(index);
                    continue;
                }
                Verdict::Timeout => self.patience = self.patience.saturating_sub(start.elapsed()),
                _ => self.slowest = self.slowest.max(start.elapsed()),
            }
            self.records[index] = Some(record);
        }
        for index in postponed.into_iter().take_while(|_| Instant::now() < until) {
            let subject = &self.exam.subjects[index];
            self.records[index] =
                Some(Record::of_run(subject, &patient.run(&subject.case.source, None)?, limits));
        }
        Ok(())
    }
}
