//! The instructor's own parser: built in place, and run unconfined under the time limit.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Error, judge};
use crate::cminus::{self};
use crate::files::Doing;
use crate::phase::Phase;
use crate::process::{Confinement, Ending, Job, Limits, Purpose, Run, Sandbox};
use crate::record::Verdict;
use crate::results::StatedLimits;
use crate::suite::Settings;
use crate::text;

const UNLIMITED: u64 = 1 << 30;

pub struct Reference {
    path: PathBuf,
    folder: PathBuf,
    command: Vec<OsString>,
    limits: StatedLimits,
    host: Confinement,
}

/// The reference's output, or how it failed to give one.
pub type Reply = Result<String, String>;

impl Reference {
    fn build(path: &Path, limits: StatedLimits) -> Result<Self, Error> {
        let real = std::fs::canonicalize(path).doing("find the reference", path)?;
        let (folder, command) = match real.is_dir() {
            true => (real, vec!["bash".into(), "run.sh".into()]),
            false => (real.parent().unwrap_or(&real).to_owned(), vec![real.into_os_string()]),
        };
        let reference =
            Self { path: path.to_owned(), folder, command, limits, host: Confinement::none()? };
        if path.is_dir() && !path.join("run.sh").is_file() {
            return Err(reference.broken("has no run.sh".into()));
        }
        if path.join("compile.sh").is_file() {
            let limits = Limits { cpu_seconds: 3600.0, file_mib: UNLIMITED, ..Limits::BUILD };
            let run =
                reference.start(limits)?.run(&Job::bare(&["bash".into(), "compile.sh".into()]))?;
            if run.ending != Ending::Exited(0) {
                let last_lines: Vec<_> = run.stdout.lines().rev().take(12).collect();
                return Err(reference.broken(format!(
                    "does not build:\n{}\n",
                    last_lines.into_iter().rev().collect::<Vec<_>>().join("\n")
                )));
            }
        }
        Ok(reference)
    }

    /// The one that the settings name, if they do.
    pub fn of(settings: &Settings) -> Result<Option<Self>, Error> {
        settings.reference.as_deref().map(|path| Self::build(path, settings.limits())).transpose()
    }

    pub fn broken(&self, fault: String) -> Error {
        Error::Reference { path: self.path.clone(), fault }
    }

    fn start(&self, limits: Limits) -> Result<Sandbox<'_>, Error> {
        let limits = Limits { memory_mib: UNLIMITED, processes: UNLIMITED, ..limits };
        Ok(self.host.start(&self.folder, Path::new(""), Purpose::Trusted, limits)?)
    }

    pub fn session(&self) -> Result<Session<'_>, Error> {
        Ok(Session { reference: self, sandbox: self.start(judge::process_limits(self.limits))? })
    }

    /// A reply for each source. `tick` is called after each.
    pub fn ask_all(&self, sources: &[&str], tick: &(dyn Fn() + Sync)) -> Result<Vec<Reply>, Error> {
        let next = AtomicUsize::new(0);
        let work = |_| {
            let (mut session, mut replies) = (self.session()?, Vec::new());
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(source) = sources.get(index) else { return Ok(replies) };
                replies.push((index, session.ask(source)?));
                tick();
            }
        };
        let workers = rayon::current_num_threads().min(sources.len());
        let mut replies =
            (0..workers).into_par_iter().map(work).collect::<Result<Vec<_>, Error>>()?.concat();
        replies.sort_by_key(|(index, _)| *index);
        Ok(replies.into_iter().map(|(_, reply)| reply).collect())
    }

    /// A reference that rejects everything agrees with most of a suite, and is useless.
    pub fn check_accepts_a_program(&self) -> Result<(), Error> {
        let mut session = self.session()?;
        let run = session.run("void main(void) { }\n")?;
        match session.reply(&run)? {
            Ok(output) if !text::is_blank(output.as_bytes()) => Ok(()),
            reply => {
                let how = reply.err().unwrap_or_else(|| text::brief(run.stderr.trim(), 200));
                Err(self.broken(format!(
                    "accepts no program at all{}",
                    if how.is_empty() { how } else { format!(" ({how})") }
                )))
            }
        }
    }
}

pub struct Session<'r> {
    reference: &'r Reference,
    sandbox: Sandbox<'r>,
}

impl Session<'_> {
    pub fn ask(&mut self, source: &str) -> Result<Reply, Error> {
        let run = self.run(source)?;
        self.reply(&run)
    }

    /// Whether it gives the bundled parser's answer.
    pub fn agrees(&mut self, source: &str, phase: Phase) -> Result<bool, Error> {
        let own = cminus::answer(source, phase).0;
        Ok(self.ask(source)?.is_ok_and(|output| text::matches(own.as_bytes(), output.as_bytes())))
    }

    fn run(&mut self, source: &str) -> Result<Run, Error> {
        Ok(self.sandbox.run(&Job::case(&self.reference.command, source))?)
    }

    fn reply(&self, run: &Run) -> Result<Reply, Error> {
        match judge::abnormal_end(run, self.reference.limits) {
            Some((Verdict::NotRun, _)) => Err(self
                .reference
                .broken(format!("cannot be started: {}", text::brief(run.stderr.trim(), 300)))),
            Some((_, how)) => Ok(Err(how)),
            None => Ok(Ok(text::decode(run.output().to_vec()))),
        }
    }
}
