//! A whole class: what the cache still has, and the order in which the rest is done.
//!
//! Each worker takes a hand-in from the queue, so builds overlap with others' runs. Once it is
//! empty, idle workers join in on the cases that remain.

use std::cmp::Reverse;
use std::collections::HashSet;

use parking_lot::Mutex;
use rayon::iter::Either;
use rayon::prelude::*;

use super::cache::{Cache, CacheEntry};
use super::grader::{Grader, GradingState, Turn};
use super::similar;
use super::tested::TestedBuild;
use crate::bench::side_by_side;
use crate::exam::Error;
use crate::files::{self, FileError};
use crate::process::{self, interrupt};
use crate::progress::Step;
use crate::record::{Note, Record, Rung, SourceFile, Status, Stop};
use crate::submission::HandIn;

/// Which records of earlier runs are used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Nothing,
    /// Not those of hand-ins that did not build or need review.
    Graded,
    All,
}

/// A hand-in with its fingerprint and its place in the cache.
pub struct QueuedHandIn<'a> {
    pub hand_in: &'a HandIn,
    pub fingerprint: String,
    pub entry: CacheEntry,
}

impl<'a> QueuedHandIn<'a> {
    pub fn all(hand_ins: &'a [HandIn], cache: &Cache) -> Vec<Self> {
        let queued = |hand_in: &'a HandIn| {
            let fingerprint = hand_in.fingerprint();
            Self { hand_in, entry: cache.entry(&hand_in.name, &fingerprint), fingerprint }
        };
        hand_ins.par_iter().map(queued).collect()
    }
}

struct Task<'a> {
    queued: &'a QueuedHandIn<'a>,
    state: GradingState<'a>,
    /// Given if the plain build came from the cache.
    restored_sources: Option<Vec<SourceFile>>,
}

/// Calls `finished` for each hand-in, until all are done or an interrupt is requested. The error is
/// a failure to store a record, after which further work would only be lost.
pub fn work_through<'a>(
    hand_ins: &[&'a QueuedHandIn<'a>],
    grader: &Grader,
    reuse: Reuse,
    finished: &(dyn Fn(&QueuedHandIn, &Record) + Sync),
) -> Result<(), FileError> {
    // Cached records that are still valid are reported first, so an interrupt cannot lose them.
    let basis = grader.basis();
    let recall = |&queued: &&'a QueuedHandIn<'a>| {
        let is_wanted = |record: &Record| reuse == Reuse::All || record.status() == Status::Graded;
        let record =
            (reuse != Reuse::Nothing).then(|| queued.entry.record()).flatten().filter(is_wanted);
        match record {
            Some(record) if grader.is_covered_by(&record, basis) => {
                finished(queued, &record);
                Either::Left(())
            }
            record => Either::Right((queued, record)),
        }
    };
    let ((), mut open): ((), Vec<_>) = hand_ins.par_iter().partition_map(recall);
    if open.len() > rayon::current_num_threads() {
        let efforts: Vec<_> =
            open.par_iter().map(|(queued, _)| effort(queued.hand_in, grader)).collect();
        let mut ranked: Vec<_> = efforts.into_iter().zip(open).collect();
        ranked.sort_by_key(|(effort, _)| Reverse(*effort));
        open = ranked.into_iter().map(|(_, open)| open).collect();
    }
    let known = |record: &Option<Record>| record.as_ref().map_or(0, |record| record.outcomes.len());
    let runs = open.iter().map(|(_, record)| grader.cases.len().saturating_sub(known(record)));
    grader.progress.start(Step::Grading, runs.sum());

    // One that hangs goes to the back, so that it holds up nobody's result.
    let (gives_way, hanging) = (open.len() > 1, Mutex::new(Vec::new()));
    in_turn(open, |(queued, record)| {
        let mut task =
            Task { queued, state: GradingState::new(queued.hand_in), restored_sources: None };
        if let Some(record) = record
            && let Some(built) = queued.entry.build(&record, grader.confinement)
        {
            let plain = TestedBuild::new(built, record.outcomes);
            task.state.builds.insert(Rung::Plain, plain);
            task.restored_sources = Some(record.sources);
            if grader.locates {
                task.state.extras = queued.entry.extras(grader.confinement);
            }
        }
        if task.grade(grader, gives_way, finished)? == Turn::Postponed {
            hanging.lock().push(task);
        }
        Ok(())
    })?;
    let hanging = hanging.into_inner();
    in_turn(hanging, |mut task| task.grade(grader, false, finished).map(drop))
}

fn in_turn<T: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<(), FileError> + Sync,
) -> Result<(), FileError> {
    let (count, items) = (items.len(), Mutex::new(items.into_iter()));
    side_by_side(
        count,
        || (),
        |(), _| {
            let item = items.lock().next();
            item.filter(|_| !interrupt::requested()).map_or(Ok(()), &work)
        },
    )
}

/// A guess at how long a hand-in takes, in milliseconds, so that the longest does not come last.
fn effort(hand_in: &HandIn, grader: &Grader) -> usize {
    let spool = grader.confinement.scratch().ok();
    let sources =
        spool.and_then(|spool| hand_in.own_sources(spool.path()).ok()).unwrap_or_default();
    let count = |endings: &[&str]| {
        sources.iter().filter(|(path, _)| files::has_ending(path, endings)).count()
    };
    let start = if count(&["java", "kt", "scala"]) > 0 { 60 } else { 25 * count(&["py"]).min(1) };
    start * grader.cases.len()
        + 1000 * count(&["cc", "cpp", "cxx", "rs"])
        + 100 * count(&["c", "l", "y"])
}

impl Task<'_> {
    fn grade(
        &mut self,
        grader: &Grader,
        gives_way: bool,
        finished: &(dyn Fn(&QueuedHandIn, &Record) + Sync),
    ) -> Result<Turn, FileError> {
        match grader.grade(&mut self.state, gives_way) {
            Ok(Turn::Postponed) => return Ok(Turn::Postponed),
            Ok(Turn::Finished) => {
                let GradingState { record, builds, extras, .. } = &mut self.state;
                let wanted: HashSet<_> = grader.cases.iter().map(|case| case.key).collect();
                record.outcomes.retain(|key, _| wanted.contains(key));
                let is_restored = self.restored_sources.is_some();
                record.sources = self.restored_sources.take().unwrap_or_else(|| {
                    similar::sources_of(self.queued.hand_in, grader.confinement.scratch().ok())
                });
                finished(self.queued, record);
                let plain = builds.get(&Rung::Plain).filter(|_| !is_restored);
                self.queued.entry.store(record, plain.map(|plain| &plain.built), extras)?;
            }
            Err(Error::Process(process::Error::Interrupted)) => {}
            // A fault of the machine leaves that submission for review, and stops no other.
            Err(error) => {
                let unbuilt = Some(Stop::review(Note::GraderFault { error: error.to_string() }));
                finished(self.queued, &Record { unbuilt, ..Record::default() });
            }
        }
        Ok(Turn::Finished)
    }
}
