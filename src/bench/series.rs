//! The run loop: many programs on all idle cores, without waiting out every hang.
//!
//! After three hangs, programs run under a short limit, and those that pass it are put off. They
//! then get the full limit, unless all of this holds:
//! - the submission is machine code, and the run was stopped at the very place in it where a run
//!   under the full limit has hung;
//! - the short limit was at least ten times its slowest run that finished;
//! - no run that was put off has finished under the full limit;
//! - the program is invalid, or no run at all has finished.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;

use super::{Bench, Pace, Session};
use crate::process::{Error, Limit};
use crate::record::{Death, Reply, Test};

const HANGS_BEFORE_HASTE: usize = 3;
/// A loop that is stopped in more places than this is an interpreter's, and they tell nothing.
const MAX_PLACES: usize = 12;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does `work` for each number below `count`, with a state for each worker that joins in. Others
/// join only if they have nothing of their own to do. The first error stops all.
pub fn side_by_side<S, E: Send>(
    count: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, usize) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let (next, failure) = (AtomicUsize::new(0), Mutex::new(None));
    let take_turns = || {
        let mut own = None;
        while let Some(number) = Some(next.fetch_add(1, Relaxed)).filter(|&number| number < count) {
            if let Err(error) = work(own.get_or_insert_with(&state), number) {
                next.store(count, Relaxed);
                lock(&failure).get_or_insert(error);
            }
        }
    };
    rayon::scope(|scope| {
        (1..rayon::current_num_threads().min(count)).for_each(|_| scope.spawn(|_| take_turns()));
        take_turns();
    });
    lock(&failure).take().map_or(Ok(()), Err)
}

struct PutOff {
    position: usize,
    reply: Reply,
    cpu_seconds: f64,
}

fn is_hang(reply: &Reply) -> bool {
    matches!(reply.death, Some(Death::Exceeded(Limit::Cpu | Limit::Idle)))
}

impl Bench<'_> {
    /// Gives each test's position and reply to `take`. Some get none if the deadline passes or,
    /// with `gives_way`, once there has been a hang.
    pub fn ask_all(
        &self,
        tests: &[&Test],
        gives_way: bool,
        take: &(dyn Fn(usize, Reply) + Sync),
    ) -> Result<(), Error> {
        let order =
            (0..tests.len()).sorted_by_key(|&position| !tests[position].valid).collect_vec();
        let (hangs, put_off) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
        let enough = if self.deadline.is_some() { 1 } else { HANGS_BEFORE_HASTE };
        let first_try = |session: &mut Session, number: usize| {
            let (position, hangs_so_far) = (order[number], lock(&hangs).len());
            if gives_way && hangs_so_far > 0 {
                return Ok::<_, Error>(());
            }
            let can_save = self.deadline.is_some() || self.may_cut_short(tests[position]);
            let patience =
                self.patience(Pace::Short).filter(|_| can_save && hangs_so_far >= enough);
            let reply = session.ask_within(tests[position], patience, false)?;
            let was_waited_out = self.deadline.is_none()
                && reply.run.stopped_at.is_none()
                && reply.death == Some(Death::Exceeded(Limit::Idle));
            match patience {
                Some(patience) if is_hang(&reply) && !was_waited_out => lock(&put_off)
                    .push(PutOff { position, reply, cpu_seconds: patience.cpu_seconds }),
                _ => {
                    lock(&hangs).extend(is_hang(&reply).then_some(reply.run.stopped_at));
                    take(position, reply);
                }
            }
            Ok(())
        };
        side_by_side(tests.len(), || self.session(), first_try)?;
        let places = lock(&hangs).iter().flatten().copied().collect();
        let put_off = std::mem::take(&mut *lock(&put_off));
        self.settle(tests, put_off, places, take)
    }

    fn may_cut_short(&self, test: &Test) -> bool {
        self.is_native && (!test.valid || self.slowest().is_none())
    }

    fn settle(
        &self,
        tests: &[&Test],
        mut put_off: Vec<PutOff>,
        mut places: HashSet<u64>,
        take: &(dyn Fn(usize, Reply) + Sync),
    ) -> Result<(), Error> {
        let finished = AtomicUsize::new(0);
        let wait_out = |runs: &[PutOff]| {
            side_by_side(
                runs.len(),
                || self.session(),
                |session, number| {
                    if !self.is_overdue() {
                        let reply = session.ask(tests[runs[number].position], Pace::Full)?;
                        finished.fetch_add(usize::from(!is_hang(&reply)), Relaxed);
                        take(runs[number].position, reply);
                    }
                    Ok(())
                },
            )
        };
        // The longest program is the likeliest to be only slow, so it always gets its time.
        put_off
            .sort_by_key(|run| (std::cmp::Reverse(tests[run.position].source.len()), run.position));
        let longest = put_off.first().map(|run| run.position);
        let are_telling =
            put_off.iter().map(|run| run.reply.run.stopped_at).unique().count() <= MAX_PLACES;
        let is_generous = |run: &PutOff| {
            self.may_cut_short(tests[run.position])
                && run.cpu_seconds >= 10.0 * self.slowest().unwrap_or(0.0)
        };
        let (repeats, samples): (Vec<_>, Vec<_>) = put_off.into_iter().partition(|run| {
            let is_known = run.reply.run.stopped_at.is_some_and(|place| !places.insert(place));
            is_known && are_telling && is_generous(run) && Some(run.position) != longest
        });
        wait_out(&samples)?;
        if finished.load(Relaxed) > 0 || self.is_overdue() {
            return wait_out(&repeats);
        }
        repeats.into_iter().for_each(|run| take(run.position, run.reply));
        Ok(())
    }
}
