//! Running the program that a code generator wrote.

use super::{Bench, Engine, death, spim};
use crate::process::{Ending, Error, Job, Limit, Patience, Run};
use crate::record::{Complaint, Death, Reply, Simulation, Test};

/// About sixty instructions for each step of the interpreter; plain stack code takes six.
const SECONDS_PER_STEP: f64 = 40e-6;
pub const MAX_SECONDS: f64 = 120.0;

#[derive(Clone)]
pub enum Simulator {
    Spim,
    /// The course's own, as shell text.
    Command(String),
}

impl Simulator {
    /// Gives `reply` its simulation. That gets time for the program's work on top of the limit, so
    /// no plain code is too slow.
    pub(super) fn run(
        &self,
        bench: &Bench,
        engine: &mut Engine,
        test: &Test,
        is_hasty: bool,
        reply: &mut Reply,
    ) -> Result<(), Error> {
        let (limit, words) = (bench.limits.cpu_seconds, test.demand.words);
        let work = (f64::from(test.demand.steps) * SECONDS_PER_STEP).min(MAX_SECONDS);
        let cpu_seconds = work + if is_hasty { limit.min(0.04) } else { limit };
        let (code, banner) = match self {
            Self::Command(_) => (String::from_utf8_lossy(reply.run.output()).into_owned(), 0),
            Self::Spim => {
                let patience =
                    Some(Patience { cpu_seconds: MAX_SECONDS, idle_seconds: MAX_SECONDS });
                let banner = bench.habits.banner.find(&mut |command: &[_], file: &str| {
                    engine.submit(&Job { patience, ..Job::filter(command, file, "") })
                })?;
                (spim::in_ascii(reply.run.output()), banner.len())
            }
        };
        let patience = Some(Patience { cpu_seconds, idle_seconds: cpu_seconds.max(2.0) });
        let mut launch = |code: &str, enough_output| {
            let command = match self {
                Self::Spim => spim::command(code, words),
                Self::Command(text) => ["bash", "-c", text, "simulate"].map(Into::into).into(),
            };
            engine.submit(&Job {
                patience,
                enough_output,
                ..Job::filter(&command, code, &test.stdin)
            })
        };

        let enough = bench.contract.and_then(|it| it.enough_printed(test)).map(|it| banner + it);
        let mut run = launch(&code, enough)?;
        // Only a fixed start is judged, so it does not matter how much later the run was stopped.
        let start = enough.filter(|&end| end < run.output().len());
        reply.simulation = start.and_then(|end| self.read_start(&run.output()[banner..end], &run));
        let is_settled = reply.simulation.is_some()
            && bench.contract.is_some_and(|contract| contract.has_printed_too_much(test, reply));
        if !is_settled {
            if start.is_some() && run.ending == Ending::Exceeded(Limit::Output) {
                run = launch(&code, None)?;
            }
            reply.simulation = Some(self.read(&run, banner));
        }
        // Finding the line of a trap takes another run.
        if let Some(simulation) = reply.simulation.as_mut().filter(|_| !is_hasty)
            && let Some(Complaint::Trap { address: Some(address), .. }) = simulation.complaint
        {
            let run = launch(&spim::locator(&code, address), None)?;
            simulation.line = spim::located(&self.read(&run, banner));
        }
        Ok(())
    }

    fn read(&self, run: &Run, banner: usize) -> Simulation {
        let exceeded = match death::of(run) {
            Some(Death::Exceeded(limit)) => Some(limit),
            _ => None,
        };
        let printed = run.output().get(banner..).unwrap_or_default();
        let simulation = match self {
            Self::Spim => spim::read(printed, &run.stderr),
            Self::Command(_) => Simulation::printing(printed),
        };
        Simulation { exceeded, ..simulation }
    }

    /// `None` if the complaint needs the whole.
    fn read_start(&self, printed: &[u8], run: &Run) -> Option<Simulation> {
        let mut simulation = match self {
            Self::Spim => spim::read_start(printed, &run.stderr),
            Self::Command(_) => Simulation::printing(printed),
        };
        let complaint = simulation.complaint.get_or_insert(Complaint::PrintsTooMuch);
        (!matches!(complaint, Complaint::Undefined { .. })).then_some(simulation)
    }
}
