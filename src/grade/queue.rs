//! A whole class: what the cache still has, and the order in which the rest is done.
//!
//! Each worker takes a hand-in from the queue, so builds overlap with others' runs. Once it is
//! empty, idle workers join in on the cases that remain.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use rayon::iter::Either;
use rayon::prelude::*;

use super::cache::{Cache, Entry};
use super::similar;
use super::sitting::{Candidate, Sitting, Turn};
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
pub struct Entrant<'a> {
    pub hand_in: &'a HandIn,
    pub fingerprint: String,
    pub entry: Entry,
}

impl<'a> Entrant<'a> {
    pub fn all(hand_ins: &'a [HandIn], cache: &Cache) -> Vec<Self> {
        let entrant = |hand_in: &'a HandIn| {
            let fingerprint = hand_in.fingerprint();
            Self { hand_in, entry: cache.entry(&hand_in.name, &fingerprint), fingerprint }
        };
        hand_ins.par_iter().map(entrant).collect()
    }
}

struct Task<'a> {
    entrant: &'a Entrant<'a>,
    candidate: Candidate<'a>,
    /// Given if the plain build came from the cache.
    restored_sources: Option<Vec<SourceFile>>,
}

/// Calls `finished` for each entrant, until all are done or an interrupt is requested. The error is
/// a failure to store a record, after which further work would only be lost.
pub fn work_through<'a>(
    entrants: &[&'a Entrant<'a>],
    sitting: &Sitting,
    reuse: Reuse,
    finished: &(dyn Fn(&Entrant, &Record) + Sync),
) -> Result<(), FileError> {
    // All that still holds is taken up first, so that an interrupt cannot lose it.
    let basis = sitting.basis();
    let recall = |&entrant: &&'a Entrant<'a>| {
        let is_wanted = |record: &Record| reuse == Reuse::All || record.status() == Status::Graded;
        let record =
            (reuse != Reuse::Nothing).then(|| entrant.entry.record()).flatten().filter(is_wanted);
        match record {
            Some(record) if sitting.is_covered_by(&record, basis) => {
                finished(entrant, &record);
                Either::Left(())
            }
            record => Either::Right((entrant, record)),
        }
    };
    let ((), mut open): ((), Vec<_>) = entrants.par_iter().partition_map(recall);
    if open.len() > rayon::current_num_threads() {
        let efforts: Vec<_> =
            open.par_iter().map(|(entrant, _)| effort(entrant.hand_in, sitting)).collect();
        let mut ranked: Vec<_> = efforts.into_iter().zip(open).collect();
        ranked.sort_by_key(|(effort, _)| Reverse(*effort));
        open = ranked.into_iter().map(|(_, open)| open).collect();
    }
    let known = |record: &Option<Record>| record.as_ref().map_or(0, |record| record.outcomes.len());
    let runs = open.iter().map(|(_, record)| sitting.cases.len().saturating_sub(known(record)));
    sitting.progress.start(Step::Grading, runs.sum());

    // One that hangs goes to the back, so that it holds up nobody's result.
    let (gives_way, hanging) = (open.len() > 1, Mutex::new(Vec::new()));
    in_turn(open, |(entrant, record)| {
        let mut task =
            Task { entrant, candidate: Candidate::new(entrant.hand_in), restored_sources: None };
        if let Some(record) = record
            && let Some(built) = entrant.entry.build(&record, sitting.confinement)
        {
            let plain = TestedBuild::new(built, record.outcomes);
            task.candidate.builds.insert(Rung::Plain, plain);
            task.restored_sources = Some(record.sources);
            if sitting.locates {
                task.candidate.extras = entrant.entry.extras(sitting.confinement);
            }
        }
        if task.sit(sitting, gives_way, finished)? == Turn::GaveWay {
            hanging.lock().unwrap_or_else(PoisonError::into_inner).push(task);
        }
        Ok(())
    })?;
    let hanging = hanging.into_inner().unwrap_or_else(PoisonError::into_inner);
    in_turn(hanging, |mut task| task.sit(sitting, false, finished).map(drop))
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
            let item = items.lock().unwrap_or_else(PoisonError::into_inner).next();
            item.filter(|_| !interrupt::requested()).map_or(Ok(()), &work)
        },
    )
}

/// A guess at how long a hand-in takes, in milliseconds, so that the longest does not come last.
fn effort(hand_in: &HandIn, sitting: &Sitting) -> usize {
    let spool = sitting.confinement.scratch().ok();
    let sources =
        spool.and_then(|spool| hand_in.own_sources(spool.path()).ok()).unwrap_or_default();
    let count = |endings: &[&str]| {
        sources.iter().filter(|(path, _)| files::has_ending(path, endings)).count()
    };
    let start = if count(&["java", "kt", "scala"]) > 0 { 60 } else { 25 * count(&["py"]).min(1) };
    start * sitting.cases.len()
        + 1000 * count(&["cc", "cpp", "cxx", "rs"])
        + 100 * count(&["c", "l", "y"])
}

impl Task<'_> {
    fn sit(
        &mut self,
        sitting: &Sitting,
        gives_way: bool,
        finished: &(dyn Fn(&Entrant, &Record) + Sync),
    ) -> Result<Turn, FileError> {
        match sitting.sit(&mut self.candidate, gives_way) {
            Ok(Turn::GaveWay) => return Ok(Turn::GaveWay),
            Ok(Turn::Finished) => {
                let Candidate { record, builds, extras, .. } = &mut self.candidate;
                let wanted: HashSet<_> = sitting.cases.iter().map(|case| case.key).collect();
                record.outcomes.retain(|key, _| wanted.contains(key));
                let is_restored = self.restored_sources.is_some();
                record.sources = self.restored_sources.take().unwrap_or_else(|| {
                    similar::sources_of(self.entrant.hand_in, sitting.confinement.scratch().ok())
                });
                finished(self.entrant, record);
                let plain = builds.get(&Rung::Plain).filter(|_| !is_restored);
                self.entrant.entry.store(record, plain.map(|plain| &plain.built), extras)?;
            }
            Err(Error::Process(process::Error::Interrupted)) => {}
            // A fault of the machine leaves that submission for review, and stops no other.
            Err(error) => {
                let unbuilt = Some(Stop::review(Note::GraderFault { error: error.to_string() }));
                finished(self.entrant, &Record { unbuilt, ..Record::default() });
            }
        }
        Ok(Turn::Finished)
    }
}
