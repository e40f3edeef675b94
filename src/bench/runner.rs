//! Running a built submission on one input after another.

use std::ffi::OsString;

use super::program::Program;
use crate::process::{
    self, Confinement, Ending, Job, Limits, Patience, Purpose, Run, Sandbox, Wiring, signal_name,
};

/// One worker's sandbox for one program.
pub struct Runner<'a> {
    program: &'a Program,
    confinement: &'a Confinement,
    limits: Limits,
    sandbox: Option<Sandbox<'a>>,
    /// What the instruments wrote in the last run of the program itself.
    pub trace: Vec<u8>,
}

impl Program {
    pub fn runner<'a>(&'a self, confinement: &'a Confinement, limits: Limits) -> Runner<'a> {
        Runner { program: self, confinement, limits, sandbox: None, trace: Vec::new() }
    }
}

impl Runner<'_> {
    /// Runs the program on an input. Without `patience` it gets the full limits.
    pub fn run(&mut self, input: &str, patience: Option<Patience>) -> Result<Run, process::Error> {
        self.run_ahead(input, patience, false)
    }

    /// See [`Job::may_start_ahead`].
    pub(super) fn run_ahead(
        &mut self,
        input: &str,
        patience: Option<Patience>,
        may_start_ahead: bool,
    ) -> Result<Run, process::Error> {
        let Program { through_bash, direct, needs_relative_paths, leaves_trace, .. } = self.program;
        let job = |command: &[OsString], wiring: &Wiring| Job {
            patience,
            relative_paths: *needs_relative_paths,
            leaves_trace: *leaves_trace,
            may_start_ahead: may_start_ahead && !leaves_trace,
            ..Job::wired(command, input, wiring, &self.program.exchange)
        };
        let whole = job(through_bash, &Wiring::default());
        if let Some(job) =
            direct.as_ref().map(|it| job(std::slice::from_ref(&it.program), &it.wiring))
        {
            let run = self.submit(&job)?;
            if !may_differ_through_bash(run.ending) {
                return Ok(run);
            }
        }
        self.submit(&whole)
    }

    /// Runs `command IN` in the program's sandbox. What it prints is the run's output.
    pub fn filter(
        &mut self,
        command: &[OsString],
        input: &str,
        stdin: &str,
        patience: Option<Patience>,
    ) -> Result<Run, process::Error> {
        self.submit(&Job { patience, ..Job::filter(command, input, stdin) })
    }

    pub(super) fn submit(&mut self, job: &Job) -> Result<Run, process::Error> {
        let mut run = match self.attempt(job) {
            // A job can leave its folders past repair. A new sandbox has new ones.
            Err(process::Error::Supervisor(_)) => self.attempt(job),
            outcome => outcome,
        }?;
        if job.leaves_trace {
            self.trace = std::mem::take(&mut run.trace);
        }
        run.stderr = steady_log(&run.stderr);
        Ok(run)
    }

    fn attempt(&mut self, job: &Job) -> Result<Run, process::Error> {
        let Program { home, start_in, .. } = self.program;
        let mut sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => self.confinement.start(
                &Program::folder_in(home),
                start_in,
                Purpose::Cases,
                self.limits,
            )?,
        };
        let run = sandbox.run(job)?;
        self.sandbox = Some(sandbox);
        Ok(run)
    }
}

/// Bash can start what the kernel cannot, and a script may pass over a signal that is no crash.
fn may_differ_through_bash(ending: Ending) -> bool {
    matches!(ending, Ending::Exited(126..=159) | Ending::Signalled(1..=3 | 9 | 10 | 12..=15))
}

/// Splits `run.sh: line 2:  41 Aborted  ./parser` around the process id. For the later commands
/// of a pipeline, bash leaves the start blank.
fn around_pid(line: &str) -> Option<(&str, &str)> {
    let start = match line.rfind(": line ") {
        Some(at) => at + 7 + line[at + 7..].find(": ")? + 2,
        None if line.starts_with(' ') => 0,
        None => return None,
    };
    let (pid, rest) = line[start..].trim_start().split_once(' ')?;
    pid.parse::<u32>().ok().map(|_| (&line[..start], rest))
}

/// The log without the process ids in bash's reports, which differ from run to run.
fn steady_log(log: &str) -> String {
    let names_signal =
        |report: &str| (1..32).filter_map(signal_name).any(|name| report.starts_with(name));
    let is_status = |report: &str| {
        names_signal(report) || report.starts_with("Done ") || report.starts_with("Exit ")
    };
    let steady = |line: &str| match around_pid(line).filter(|(_, report)| is_status(report)) {
        Some((start, report)) => format!("{start}{report}"),
        None => line.to_owned(),
    };
    log.split_inclusive('\n').map(steady).collect()
}
