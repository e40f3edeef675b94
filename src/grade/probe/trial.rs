//! Running one generated program on one parser.

use std::time::Instant;

use super::Plan;
use crate::bench::program;
use crate::bench::runner::Runner;
use crate::cminus;
use crate::explain::{self, Finding, Observation, Subject};
use crate::generate::Program;
use crate::grade::reference::Session;
use crate::grade::{Error, judge};
use crate::process::{Confinement, Run};
use crate::record::Verdict;
use crate::results::{Case, StatedLimits};
use crate::text;

pub struct Trial {
    pub program: Program,
    pub subject: Subject,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
}

impl Trial {
    pub fn observation(&self) -> Observation<'_> {
        Observation { subject: &self.subject, verdict: self.verdict, findings: &self.findings }
    }
}

/// Hangs are looked for under a short time limit, and only confirmed under the real one.
pub struct Bench<'a> {
    plan: &'a Plan<'a>,
    parser: &'a program::Program,
    confinement: &'a Confinement,
    patient: Runner<'a>,
    hasty: Runner<'a>,
    hasty_limits: StatedLimits,
    reference: Option<Session<'a>>,
}

impl<'a> Bench<'a> {
    pub fn new(
        parser: &'a program::Program,
        plan: &'a Plan<'a>,
        confinement: &'a Confinement,
    ) -> Result<Self, Error> {
        let runner = || parser.runner(confinement, judge::process_limits(plan.limits));
        let reference = plan.reference.map(|reference| reference.session()).transpose()?;
        Ok(Self {
            plan,
            parser,
            confinement,
            patient: runner(),
            hasty: runner(),
            hasty_limits: plan.limits,
            reference,
        })
    }

    /// Sets the short limit from the parser's time on a trivial program, and returns that run.
    pub fn calibrate(&mut self, trivial: &Program) -> Result<(Trial, Run), Error> {
        const SHORTEST_LIMIT: f64 = 0.04;
        let start = Instant::now();
        let run = self.patient.run(&trivial.source(), None)?;
        let trial = self.judge(trivial, &run, self.plan.limits);
        let usual =
            if trial.verdict == Verdict::Timeout { 0.0 } else { start.elapsed().as_secs_f64() };
        self.set_short_limit((5.0 * usual).max(SHORTEST_LIMIT));
        Ok((trial, run))
    }

    fn set_short_limit(&mut self, seconds: f64) {
        self.hasty_limits.cpu_seconds = seconds.min(self.plan.limits.cpu_seconds);
        self.hasty = self.parser.runner(self.confinement, judge::process_limits(self.hasty_limits));
    }

    /// `None` if the reference and the bundled parser differ on it.
    pub fn quickly(&mut self, program: &Program) -> Result<Option<Trial>, Error> {
        let source = program.source();
        if let Some(reference) = &mut self.reference {
            let key = blake3::hash(source.as_bytes());
            let known = self
                .plan
                .agreements
                .lock()
                .ok()
                .and_then(|agreements| agreements.get(&key).copied());
            let agrees = known.map_or_else(|| reference.agrees(&source, self.plan.phase), Ok)?;
            self.plan
                .agreements
                .lock()
                .into_iter()
                .for_each(|mut agreements| _ = agreements.insert(key, agrees));
            if !agrees {
                return Ok(None);
            }
        }
        let run = self.hasty.run(&source, None)?;
        Ok(Some(self.judge(program, &run, self.hasty_limits)))
    }

    /// Runs it again as grading would.
    pub fn confirm(&mut self, trial: &Trial) -> Result<Trial, Error> {
        let run = self.patient.run(&trial.subject.case.source, None)?;
        let confirmed = self.judge(&trial.program, &run, self.plan.limits);
        if trial.verdict == Verdict::Timeout && confirmed.verdict.ended_normally() {
            self.set_short_limit(3.0 * self.hasty_limits.cpu_seconds);
        }
        Ok(confirmed)
    }

    fn judge(&self, program: &Program, run: &Run, limits: StatedLimits) -> Trial {
        let source = program.source();
        let answer = cminus::answer(&source, self.plan.phase).0;
        let verdict = judge::verdict(run, &answer, limits).0;
        let name = blake3::hash(source.as_bytes()).to_hex()[..16].into();
        let case = Case {
            name,
            valid: !text::is_blank(answer.as_bytes()),
            hidden: false,
            weight: 1.0,
            source: source.into(),
            answer: answer.into(),
        };
        let subject = Subject::new(case, self.plan.phase);
        Trial {
            program: program.clone(),
            findings: explain::findings(&subject, verdict, run.output()),
            subject,
            verdict,
        }
    }
}
