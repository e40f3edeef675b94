//! One hand-in, from its files to its record: build it, run the cases, and find out why any fail.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use itertools::Itertools;

use crate::bench::build::{self, Built, Rescue, Trial};
use crate::bench::program::Program;
use crate::bench::{Bench, Pace};
use crate::diagnose::{self, Tried};
use crate::exam::{Error, Oracle, Specimen};
use crate::locate::{self, Extras, Subject};
use crate::process::{self, Confinement};
use crate::progress::Progress;
use crate::record::{Death, Listing, Note, Outcomes, Record, Status, Stop, Verdict};
use crate::submission::HandIn;

type Cases<'a> = &'a [Arc<Specimen>];

/// What is the same for every hand-in of a run.
#[derive(Clone, Copy)]
pub struct Sitting<'a> {
    pub cases: Cases<'a>,
    pub oracle: &'a Oracle,
    pub confinement: &'a Confinement,
    pub progress: &'a dyn Progress,
    /// When the work is interrupted, on Gradescope.
    pub deadline: Option<Instant>,
    /// Whether to look for the lines behind each cause.
    pub locates: bool,
}

/// A hand-in whose record is being made.
pub struct Candidate<'a> {
    pub hand_in: &'a HandIn,
    pub record: Record,
    pub built: Option<Built>,
    pub extras: Extras,
}

#[derive(PartialEq, Eq)]
pub enum Turn {
    Finished,
    /// It hangs, and has made room for the others.
    GaveWay,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Start,
    Grade { gives_way: bool },
}

impl<'a> Candidate<'a> {
    pub fn new(hand_in: &'a HandIn) -> Self {
        Self { hand_in, record: Record::default(), built: None, extras: Extras::new() }
    }

    fn start_over(&mut self, built: Built) {
        let unbuilt = built.program.as_ref().err().cloned();
        self.record = Record { build: built.record.clone(), unbuilt, ..Record::default() };
        (self.built, self.extras) = (Some(built), Extras::new());
    }
}

fn tried(record: &Record, cases: Cases) -> Vec<Tried> {
    let tried = |case: &Arc<Specimen>| {
        Some(Tried { specimen: case.clone(), outcome: record.outcomes.get(&case.key)?.clone() })
    };
    cases.iter().filter_map(tried).collect()
}

fn has_answered(outcomes: &Outcomes, cases: Cases) -> bool {
    let attempt = |case: &Arc<Specimen>| outcomes.get(&case.key)?.attempt;
    let has_assembly = |case: &Arc<Specimen>| {
        outcomes
            .get(&case.key)
            .is_some_and(|outcome| outcome.assembly().is_some_and(Listing::loads))
    };
    cases.iter().filter_map(attempt).any(|attempt| attempt.is_recognisable)
        || cases.iter().any(has_assembly)
}

fn valid_passes(outcomes: &Outcomes, cases: Cases) -> usize {
    let passed =
        |case: &&Arc<Specimen>| outcomes.get(&case.key).is_some_and(|outcome| outcome.passed());
    cases.iter().filter(|case| case.test.valid).filter(passed).count()
}

impl Sitting<'_> {
    /// Runs whatever the record lacks.
    pub fn sit(&self, candidate: &mut Candidate, gives_way: bool) -> Result<Turn, Error> {
        if self.run_cases(candidate, Goal::Grade { gives_way })? == Turn::GaveWay {
            return Ok(Turn::GaveWay);
        }
        let Candidate { hand_in, record, built: Some(built), extras } = candidate else {
            return Ok(Turn::Finished);
        };
        if let (Ok(program), Status::Graded) = (&built.program, record.status()) {
            self.diagnose(&self.bench(program, record), record, self.cases)?;
        }
        if record.status() != Status::NeedsReview {
            self.try_repairs(built, record)?;
        }
        if let (Ok(program), Status::Graded, true) = (&built.program, record.status(), self.locates)
        {
            let (bench, cases) = (self.bench(program, record), tried(record, self.cases));
            let Record { build, diagnosis, located, .. } = record;
            let Self { oracle, confinement, .. } = *self;
            let subject = Subject {
                hand_in,
                build,
                program,
                bench: &bench,
                cases: &cases,
                diagnosis,
                oracle,
                confinement,
            };
            locate::extend(located, extras, &subject)?;
        }
        Ok(Turn::Finished)
    }

    /// Whether nothing is left to run.
    pub fn is_covered_by(&self, record: &Record) -> bool {
        let is_examined = |case: &Arc<Specimen>| record.outcomes.contains_key(&case.key);
        let is_located = || {
            let cases = tried(record, self.cases);
            record.stop().is_some()
                || locate::open(&record.diagnosis, &cases, &record.located).is_empty()
        };
        record.unbuilt.is_some()
            || (self.cases.iter().all(is_examined) && (!self.locates || is_located()))
    }

    /// Gets the hand-in ready for questions. The cases only show whether it starts.
    pub fn start(&self, candidate: &mut Candidate) -> Result<(), Error> {
        self.run_cases(candidate, Goal::Start).map(drop)
    }

    /// Builds the hand-in and runs the cases, again if a remedy makes it start.
    fn run_cases(&self, candidate: &mut Candidate, goal: Goal) -> Result<Turn, Error> {
        if candidate.built.is_none() {
            match build::prepare(candidate.hand_in, self.confinement) {
                Err(process::Error::Interrupted) if self.deadline.is_some() => {
                    candidate.record.unbuilt = Some(Stop::not_built(Note::BuildOutOfTime));
                }
                built => candidate.start_over(built?),
            }
        }
        // Visible cases are run and explained before any hidden one is shown to the submission.
        // Whatever a sandbox lets through, no hidden input can then reach the feedback.
        let (hidden, visible): (Vec<_>, Vec<_>) =
            self.cases.iter().cloned().partition(|case| case.is_hidden);
        for may_rescue in [true, false] {
            let Candidate { record, built: Some(Built { program: Ok(program), .. }), .. } =
                candidate
            else {
                break;
            };
            let mut bench = self.bench(program, record);
            for (cases, is_visible) in [(&visible, true), (&hidden, false)] {
                let share =
                    if is_visible { visible.len() as f64 / self.cases.len() as f64 } else { 1.0 };
                bench.deadline = self.deadline.map(|end| {
                    Instant::now() + end.saturating_duration_since(Instant::now()).mul_f64(share)
                });
                let gives_way = goal != Goal::Grade { gives_way: false };
                let is_whole =
                    self.ask(&bench, cases, &mut record.outcomes, gives_way, self.progress);
                record.has_stray_status = bench.has_stray_status();
                if !is_whole? && gives_way {
                    return Ok(Turn::GaveWay);
                }
                if goal != Goal::Start && is_visible && has_answered(&record.outcomes, cases) {
                    self.diagnose(&bench, record, cases)?;
                }
            }
            let was_denied = record
                .outcomes
                .values()
                .flat_map(|outcome| &outcome.failure)
                .any(|failure| failure.was_denied);
            record.packaging = was_denied.then(|| Stop::review(Note::DeniedTmp));
            if was_denied
                || has_answered(&record.outcomes, self.cases)
                || !may_rescue
                || !self.rescue(candidate)?
            {
                break;
            }
        }
        Ok(Turn::Finished)
    }

    pub fn bench<'b>(&'b self, program: &'b Program, record: &Record) -> Bench<'b> {
        let mut bench =
            Bench::new(program, record.build.is_native, self.confinement, self.oracle.limits);
        bench.expect_stray_status(record.has_stray_status);
        bench.deadline = self.deadline;
        bench.simulates = self.oracle.contract.phase.runs_programs();
        bench
    }

    /// Runs the cases that have no outcome yet, and says whether all have one now.
    fn ask(
        &self,
        bench: &Bench,
        cases: Cases,
        outcomes: &mut Outcomes,
        gives_way: bool,
        progress: &dyn Progress,
    ) -> Result<bool, Error> {
        let had_stray_status = bench.has_stray_status();
        let open = cases.iter().filter(|case| !outcomes.contains_key(&case.key));
        let open = open.unique_by(|case| case.key).collect_vec();
        let shared = Mutex::new(&mut *outcomes);
        bench.ask_all(
            &open.iter().map(|case| &case.test).collect_vec(),
            gives_way,
            &|position, reply| {
                let outcome = self.oracle.contract.judge(&open[position].test, &reply);
                shared
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert(open[position].key, outcome.into());
                progress.advance(1);
            },
        )?;
        if bench.has_stray_status() && !had_stray_status {
            outcomes.retain(|_, outcome| outcome.verdict != Verdict::NotRun);
            return self.ask(bench, cases, outcomes, gives_way, &());
        }
        Ok(cases.iter().all(|case| outcomes.contains_key(&case.key)))
    }

    fn diagnose(&self, bench: &Bench, record: &mut Record, cases: Cases) -> Result<(), Error> {
        let tried = tried(record, cases);
        let runs = diagnose::budget(cases.len(), bench.is_native);
        diagnose::extend(&mut record.diagnosis, &tried, bench, self.oracle, runs)
    }

    /// The smallest valid case that failed without hanging, a visible one if there is one.
    fn failed_case(&self, outcomes: &Outcomes) -> Option<&Arc<Specimen>> {
        let is_failure = |verdict| ![Verdict::Pass, Verdict::Timeout].contains(&verdict);
        let failed = |case: &&Arc<Specimen>| {
            outcomes.get(&case.key).is_some_and(|outcome| is_failure(outcome.verdict))
        };
        let never_started = outcomes.values().all(|outcome| outcome.verdict == Verdict::NotRun);
        let telling =
            self.cases.iter().filter(failed).filter(|case| case.test.valid || never_started);
        telling.min_by_key(|case| (case.is_hidden, !case.test.valid, case.text.len()))
    }

    fn with_trial<T>(&self, case: &Specimen, work: impl FnOnce(&Trial) -> T) -> T {
        let is_answer = |output: &[u8]| self.oracle.contract.looks_like_answer(&case.test, output);
        work(&Trial {
            source: &case.test.source,
            is_answer: &is_answer,
            limits: self.oracle.limits.for_process(),
        })
    }

    /// For a submission that answered nothing. Says whether a remedy has made it start.
    fn rescue(&self, candidate: &mut Candidate) -> Result<bool, Error> {
        let Some(case) = self.failed_case(&candidate.record.outcomes) else { return Ok(false) };
        let Some(Built { program: Ok(program), .. }) = &candidate.built else { return Ok(false) };
        let silent =
            self.bench(program, &candidate.record).session().ask(&case.test, Pace::Full)?;
        // No remedy ends a loop, and each would be waited out.
        let is_hang = matches!(silent.death, Some(Death::Exceeded(_)));
        let Some(built) = candidate.built.take_if(|_| !is_hang) else { return Ok(false) };
        let rescue = self.with_trial(case, |trial| {
            build::rescue(
                candidate.hand_in,
                built,
                &silent.run,
                case.is_hidden,
                trial,
                self.confinement,
            )
        });
        match rescue? {
            Rescue::Remedied(built) => {
                candidate.start_over(built);
                Ok(true)
            }
            Rescue::Unchanged(built, stop) => {
                (candidate.built, candidate.record.packaging) = (Some(built), stop);
                Ok(false)
            }
        }
    }

    /// Finds out what a submission that breaks the contract would score if it kept it.
    fn try_repairs(&self, built: &Built, record: &mut Record) -> Result<(), Error> {
        let mut best = valid_passes(&record.outcomes, self.cases);
        record.what_if = None;
        let valid = self.cases.iter().filter(|case| case.test.valid).count();
        let Some(case) = self.failed_case(&record.outcomes).filter(|_| 2 * best < valid) else {
            return Ok(());
        };
        for (repair, program) in
            self.with_trial(case, |trial| build::what_if(built, trial, self.confinement))?
        {
            let mut outcomes = Outcomes::new();
            self.ask(&self.bench(&program, record), self.cases, &mut outcomes, false, &())?;
            let passes = valid_passes(&outcomes, self.cases);
            if passes > best {
                (best, record.what_if) = (passes, Some((repair, outcomes)));
            }
        }
        Ok(())
    }
}
