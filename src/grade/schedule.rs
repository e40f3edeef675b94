//! Keeping every core busy, for one submission as for three hundred.
//!
//! A worker builds a submission and runs its cases, so builds overlap with other workers' runs and
//! each submission usually needs one sandbox. Once there is nothing left to build, idle workers
//! join in on the cases that remain.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use rayon::prelude::*;

use super::assess::{self, Record};
use super::{Exam, judge};
use crate::bench::build::{self, Built};
use crate::bench::program::Program;
use crate::process::{self, Confinement, interrupt};
use crate::record::{Build, Note, Stop};
use crate::results::Submission;
use crate::submission::HandIn;

pub trait Observer: Sync {
    fn cases_done(&self, count: usize);
    /// An earlier result that still holds for this hand-in, if there is one.
    fn recall(&self, name: &str, fingerprint: &str) -> Option<Submission>;
    fn finished(&self, submission: Submission);
}

/// Grades until all is done or an interrupt is requested. What is cut off is never `finished`.
pub fn submissions<'a>(
    exam: &Exam,
    hand_ins: &'a [HandIn],
    confinement: &Confinement,
    observer: &dyn Observer,
) {
    // Visible cases first: whatever a sandbox lets through, no hidden input can reach feedback.
    let mut order: Vec<usize> = (0..exam.subjects.len()).collect();
    order.sort_by_key(|&index| exam.subjects[index].case.hidden);
    // All results that still hold are taken up first, so that an interrupt cannot lose them.
    let unless_recalled = |hand_in: &'a HandIn| {
        let fingerprint =
            hand_in.fingerprint(&format!("{} {}", exam.blank.fingerprint, confinement.tier));
        let student = hand_in.student.clone();
        let Some(earlier) = observer.recall(&hand_in.name, &fingerprint) else {
            return Some((
                hand_in,
                Submission { student, fingerprint, ..assess::unscored(&hand_in.name) },
            ));
        };
        observer.cases_done(order.len());
        observer.finished(Submission { student, ..earlier });
        None
    };
    let hand_ins = hand_ins.par_iter().filter_map(unless_recalled).collect();
    let crew = Crew {
        exam,
        hand_ins,
        confinement,
        observer,
        order,
        board: Mutex::default(),
        changed: Condvar::new(),
    };
    rayon::broadcast(|_| crew.work());
}

struct Crew<'a> {
    exam: &'a Exam,
    /// Each with its entry, still unscored.
    hand_ins: Vec<(&'a HandIn, Submission)>,
    confinement: &'a Confinement,
    observer: &'a dyn Observer,
    order: Vec<usize>,
    board: Mutex<Board>,
    changed: Condvar,
}

#[derive(Default)]
struct Board {
    started: usize,
    building: usize,
    /// Submissions being run, each with the number of its cases that have been taken.
    running: Vec<(Weak<Running>, Arc<AtomicUsize>)>,
}

/// The last worker to let go of it concludes it.
struct Running {
    index: usize,
    entry: Submission,
    dossier: Build,
    program: Program,
    taken: Arc<AtomicUsize>,
    records: Mutex<Result<Vec<(usize, Record)>, process::Error>>,
}

enum Task {
    Build(usize),
    Join(Arc<Running>),
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Crew<'_> {
    fn work(&self) {
        while let Some(task) = self.next_task() {
            let running = match task {
                Task::Join(running) => Some(running),
                Task::Build(index) => {
                    let running = self.build(index).map(Arc::new);
                    let mut board = lock(&self.board);
                    board.building -= 1;
                    board.running.extend(
                        running
                            .iter()
                            .map(|running| (Arc::downgrade(running), running.taken.clone())),
                    );
                    self.changed.notify_all();
                    running
                }
            };
            if let Some(running) = running {
                self.run_cases(&running);
                Arc::into_inner(running).into_iter().for_each(|running| self.conclude(running));
            }
        }
    }

    fn next_task(&self) -> Option<Task> {
        let mut board = lock(&self.board);
        while !interrupt::requested() {
            board.running.retain(|(running, taken)| {
                running.strong_count() > 0 && taken.load(Ordering::Relaxed) < self.order.len()
            });
            if board.started < self.hand_ins.len() {
                (board.started, board.building) = (board.started + 1, board.building + 1);
                return Some(Task::Build(board.started - 1));
            }
            let left_per_worker = |(running, taken): &&(Weak<Running>, Arc<AtomicUsize>)| {
                self.order.len().saturating_sub(taken.load(Ordering::Relaxed))
                    / running.strong_count().max(1)
            };
            match board
                .running
                .iter()
                .max_by_key(left_per_worker)
                .map(|(running, _)| running.upgrade())
            {
                Some(Some(running)) => return Some(Task::Join(running)),
                Some(None) => {}
                None if board.building == 0 => break,
                None => board = self.changed.wait(board).unwrap_or_else(PoisonError::into_inner),
            }
        }
        None
    }

    /// `None` if the submission is finished, or interrupted, without any runs.
    fn build(&self, index: usize) -> Option<Running> {
        let (hand_in, entry) = self.hand_ins[index].clone();
        let outcome = match build::prepare(hand_in, self.confinement) {
            Ok(Built { record: dossier, program: Ok(program) }) => {
                return Some(Running {
                    index,
                    entry,
                    dossier,
                    program,
                    taken: Arc::default(),
                    records: Mutex::new(Ok(Vec::new())),
                });
            }
            Ok(Built { record: dossier, program: Err(stop) }) => {
                self.assess(entry, dossier, Ok(Err(stop)))
            }
            Err(error) => self.assess(entry, Build::default(), Err(error)),
        };
        self.observer.cases_done(self.order.len());
        self.observer.finished(outcome?);
        None
    }

    fn run_cases(&self, running: &Running) {
        let limits = self.exam.blank.limits;
        let mut runner = running.program.runner(self.confinement, judge::process_limits(limits));
        while let Some(&index) = self.order.get(running.taken.fetch_add(1, Ordering::Relaxed)) {
            let subject = &self.exam.subjects[index];
            let record = runner
                .run(&subject.case.source, None)
                .map(|run| Record::of_run(subject, &run, limits));
            self.observer.cases_done(1);
            match (&mut *lock(&running.records), record) {
                (Ok(records), Ok(record)) => records.push((index, record)),
                (records @ Ok(_), Err(error)) => return *records = Err(error),
                (Err(_), _) => return,
            }
        }
    }

    fn conclude(&self, Running { index, entry, dossier, records, program, .. }: Running) {
        let built = Built { record: dossier, program: Ok(program) };
        let seen =
            records.into_inner().unwrap_or_else(PoisonError::into_inner).and_then(|mut records| {
                records.sort_by_key(|(index, _)| *index);
                let records = records.into_iter().map(|(_, record)| record).collect();
                let hand_in = self.hand_ins[index].0;
                super::second_look::take(self.exam, hand_in, built, records, self.confinement)
            });
        let (dossier, runs) = match seen {
            Ok((dossier, runs)) => (dossier, Ok(runs)),
            Err(error) => (Build::default(), Err(error)),
        };
        self.assess(entry, dossier, runs)
            .into_iter()
            .for_each(|submission| self.observer.finished(submission));
    }

    /// A fault of the machine costs that submission its score, never its marks, and stops no other.
    fn assess(
        &self,
        entry: Submission,
        dossier: Build,
        runs: Result<Result<Vec<Record>, Stop>, process::Error>,
    ) -> Option<Submission> {
        let runs = match runs {
            Ok(runs) => runs,
            Err(process::Error::Interrupted) => return None,
            Err(error) => Err(Stop::review(Note::GraderFault { error: error.to_string() })),
        };
        Some(assess::conclude(self.exam, entry, dossier, runs, self.confinement))
    }
}
