//! One parser's probe: explore, then shrink each failure that no known bug explains.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::trial::{Bench, Trial};
use super::{Plan, Probed, merge};
use crate::bench::build::symptoms::{self, Silence};
use crate::bench::program;
use crate::cminus::profile::{Measure, Sizes, Trait};
use crate::explain::Finding;
use crate::generate::{Program, Programs, shrink};
use crate::grade::Error;
use crate::process::Confinement;
use crate::record::Build;
use crate::record::Verdict;

/// Of the budget; the rest is for shrinking.
const EXPLORING_SHARE: f64 = 0.55;
const MAX_KEPT_FAILURES: usize = 2000;
const MAX_BUGS: usize = 20;

pub fn run(
    parser: &program::Program,
    dossier: &Build,
    plan: &Plan,
    confinement: &Confinement,
) -> Result<Probed, Error> {
    let start = Instant::now();
    let mut hunt = Hunt {
        plan,
        bench: Bench::new(parser, plan, confinement)?,
        since: start,
        good: Witnesses::default(),
        bugs: Vec::new(),
    };
    let mut programs = Programs::new(plan.seed, plan.phase).take(plan.runs).peekable();
    let (mut probed, mut failures) = (Probed::default(), Vec::new());
    if let Some(trivial) = programs.peek() {
        let (trial, run) = hunt.bench.calibrate(trivial)?;
        let stop = symptoms::behind_silence(
            dossier,
            &Silence::of(&run, false),
            trial.verdict == Verdict::NotRun,
            confinement,
        );
        probed.stopped =
            stop.filter(|_| !trial.verdict.gave_output()).map(|stop| (&stop.note).into());
    }
    let mut spent_on_failures = hunt.since.elapsed();
    for program in programs.filter(|_| probed.stopped.is_none()) {
        let began = Instant::now();
        if plan.passes_are_free {
            hunt.since = began - spent_on_failures;
        }
        if hunt.since.elapsed() > plan.budget.mul_f64(EXPLORING_SHARE) {
            break;
        }
        let Some(trial) = hunt.bench.quickly(&program)? else {
            probed.dropped += 1;
            continue;
        };
        probed.programs += 1;
        if trial.verdict == Verdict::Pass {
            hunt.good.consider(trial);
        } else {
            spent_on_failures += began.elapsed();
            if failures.len() < MAX_KEPT_FAILURES {
                failures.push(trial);
            }
        }
    }
    // Valid ones first: a bug in reading valid text also shows in invalid programs that hold it.
    failures.sort_by_key(|trial| (!trial.subject.case.valid, trial.subject.case.source.len()));
    let (wrong, failures): (Vec<_>, Vec<_>) =
        failures.into_iter().partition(|trial| trial.verdict == Verdict::WrongOutput);
    for trial in &wrong {
        hunt.investigate(trial)?;
    }
    // A wrong tree still shows that the program was accepted.
    wrong.into_iter().for_each(|trial| {
        hunt.good.consider(Trial { verdict: Verdict::Pass, findings: Vec::new(), ..trial })
    });
    for trial in &failures {
        hunt.investigate(trial)?;
    }
    Ok(Probed {
        bugs: merge::distinct(&hunt.good.trials, &hunt.bugs),
        seconds: start.elapsed().as_secs_f64(),
        ..probed
    })
}

/// The few programs that together have everything that went well.
#[derive(Default)]
struct Witnesses {
    trials: Vec<Trial>,
    traits: HashSet<Trait>,
    largest: Sizes,
}

impl Witnesses {
    fn consider(&mut self, trial: Trial) {
        let (profile, valid) = (trial.subject.profile(), trial.subject.case.valid);
        let before = self.traits.len();
        self.traits.extend(
            profile.traits.keys().filter(|found| valid || matches!(found, Trait::Refusal(_))),
        );
        if (valid && self.largest.include(&profile.sizes)) || self.traits.len() > before {
            self.trials.push(trial);
        }
    }

    /// Whether `failure` has what sets the shrunk program `bug` apart from all that went well.
    fn blames(&self, bug: &Trial, failure: &Trial) -> bool {
        let (known, new) = (bug.subject.profile(), failure.subject.profile());
        let mut own = known.traits.keys().filter(|found| !self.traits.contains(found)).peekable();
        let mut larger = Measure::ALL
            .iter()
            .filter(|&&measure| known.sizes.get(measure) > self.largest.get(measure))
            .peekable();
        if own.peek().is_none() && larger.peek().is_none() {
            let problem = |trial: &Trial| trial.subject.fault().map(|fault| fault.problem);
            return problem(bug) == problem(failure)
                && known
                    .traits
                    .keys()
                    .all(|found| new.has(*found) || matches!(found, Trait::Spelling(_)));
        }
        own.any(|found| new.has(*found))
            || larger.any(|&measure| new.sizes.get(measure) > self.largest.get(measure))
    }
}

struct Hunt<'a> {
    plan: &'a Plan<'a>,
    bench: Bench<'a>,
    /// When the budget started to count.
    since: Instant,
    good: Witnesses,
    /// Shrunk and confirmed.
    bugs: Vec<Trial>,
}

impl Hunt<'_> {
    fn investigate(&mut self, failure: &Trial) -> Result<(), Error> {
        let wanted: Vec<Option<&Finding>> = if failure.findings.is_empty() {
            vec![None]
        } else {
            failure.findings.iter().map(Some).collect()
        };
        for finding in wanted {
            let shows = |trial: &Trial| {
                trial.verdict == failure.verdict
                    && finding.is_none_or(|wanted| {
                        trial.findings.iter().any(|found| found.is_like(wanted))
                    })
            };
            // A parser that runs out of memory under the real limit runs out of time under the short one.
            let is_known = |bug: &Trial| {
                if finding.is_some() {
                    shows(bug)
                } else {
                    bug.verdict.ended_normally() == failure.verdict.ended_normally()
                        && bug.findings.is_empty()
                        && self.good.blames(bug, failure)
                }
            };
            let is_spent = !self.bugs.is_empty()
                && self.since.elapsed() + self.cost_of_confirming(failure) > self.plan.budget;
            if is_spent
                || self.bugs.len() >= MAX_BUGS
                || self.since.elapsed() > 2 * self.plan.budget
                || self.bugs.iter().any(is_known)
            {
                continue;
            }
            let shrunk = self.shrink(failure, &shows)?;
            let smallest = shrunk.as_ref().unwrap_or(failure);
            if !self.bugs.iter().any(|bug| bug.subject.case.source == smallest.subject.case.source)
            {
                let confirmed = self.bench.confirm(smallest)?;
                self.bugs.extend((confirmed.verdict != Verdict::Pass).then_some(confirmed));
            }
        }
        Ok(())
    }

    fn cost_of_confirming(&self, failure: &Trial) -> Duration {
        Duration::from_secs_f64(if failure.verdict == Verdict::Timeout {
            self.plan.limits.cpu_seconds
        } else {
            0.0
        })
    }

    /// The smallest trial that still `shows` the bug, if any is smaller.
    fn shrink(
        &mut self,
        failure: &Trial,
        shows: &dyn Fn(&Trial) -> bool,
    ) -> Result<Option<Trial>, Error> {
        let left = self
            .plan
            .budget
            .saturating_sub(self.since.elapsed() + self.cost_of_confirming(failure));
        // Part of what is left, so that one hard bug cannot starve the others.
        let deadline = Instant::now() + left.mul_f64(0.7).max(self.plan.budget / 20);
        let (mut smallest, mut fault) = (None, None);
        let mut holds = |candidate: &Program| {
            let trial = (Instant::now() < deadline)
                .then(|| self.bench.quickly(candidate))?
                .map_err(|error| fault = Some(error))
                .ok()?;
            let Some(trial) = trial else { return Some(false) };
            let still_fails = shows(&trial);
            if still_fails {
                smallest = Some(trial);
            } else if trial.verdict == Verdict::Pass {
                self.good.consider(trial);
            }
            Some(still_fails)
        };
        let without_edit = Program { edit: None, ..failure.program.clone() };
        let start = if failure.program.edit.is_some() && holds(&without_edit) == Some(true) {
            without_edit
        } else {
            failure.program.clone()
        };
        shrink::shrink(start, self.plan.phase, &mut holds);
        fault.map_or(Ok(smallest), Err)
    }
}
