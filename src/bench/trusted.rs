//! The instructor's own program: built in place, and run unconfined under the time limit.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Bench, Subject};
use crate::files::Doing;
use crate::process::{Confinement, Ending, Error, Job, Limits, Purpose, Sandbox};
use crate::record::StatedLimits;

const UNLIMITED: u64 = 1 << 30;

pub struct Trusted {
    folder: PathBuf,
    pub(super) command: Vec<OsString>,
    host: Confinement,
}

pub enum Unusable {
    NoRunScript,
    /// With the build's log.
    NotBuilt(String),
}

impl Trusted {
    /// `path` is a binary, or a folder laid out like a hand-in.
    pub fn build(path: &Path) -> Result<Result<Self, Unusable>, Error> {
        let real = std::fs::canonicalize(path).doing("find the reference", path)?;
        let (folder, command) = match real.is_dir() {
            true => (real, vec!["bash".into(), "run.sh".into()]),
            false => (real.parent().unwrap_or(&real).to_owned(), vec![real.into_os_string()]),
        };
        if path.is_dir() && !path.join("run.sh").is_file() {
            return Ok(Err(Unusable::NoRunScript));
        }
        let program = Self { folder, command, host: Confinement::none()? };
        if path.join("compile.sh").is_file() {
            let limits = Limits { cpu_seconds: 3600.0, file_mib: UNLIMITED, ..Limits::BUILD };
            let run =
                program.start(limits)?.run(&Job::bare(&["bash".into(), "compile.sh".into()]))?;
            if run.ending != Ending::Exited(0) {
                return Ok(Err(Unusable::NotBuilt(run.stdout)));
            }
        }
        Ok(Ok(program))
    }

    pub(super) fn start(&self, limits: Limits) -> Result<Sandbox<'_>, Error> {
        let limits = Limits { memory_mib: UNLIMITED, processes: UNLIMITED, ..limits };
        self.host.start(&self.folder, Path::new(""), Purpose::Trusted, limits)
    }

    pub fn bench(&self, limits: StatedLimits) -> Bench<'_> {
        let subject = Subject::Trusted(self);
        Bench {
            subject,
            limits,
            simulates: false,
            is_native: false,
            deadline: None,
            habits: Arc::default(),
        }
    }
}
