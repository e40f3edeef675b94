//! The instructor's own program, which runs unconfined under the time limit.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::{self, Built, blame};
use super::program::Program;
use super::{Bench, Subject};
use crate::files::Doing;
use crate::process::{Confinement, Ending, Error, Exchange, Job, Limits, Purpose, Sandbox};
use crate::record::{Harness, Rung, StatedLimits, Stop};
use crate::submission::HandIn;

const UNLIMITED: u64 = 1 << 30;

pub enum Trusted {
    /// So that it can reach what lies around it.
    InPlace(InPlace),
    /// A course's own commands may write into the folder, so there it is built like a hand-in.
    Copied(Program, Confinement),
}

pub struct InPlace {
    folder: PathBuf,
    pub(super) command: Vec<OsString>,
    pub(super) exchange: Exchange,
    host: Confinement,
}

pub enum Unusable {
    NoRunScript,
    NoMainFile,
    /// With the build's log.
    NotBuilt(String),
}

impl Trusted {
    /// `path` is a binary, or a folder laid out like a hand-in.
    pub fn build(path: &Path, harness: &Harness) -> Result<Result<Self, Unusable>, Error> {
        let real = std::fs::canonicalize(path).doing("find the reference", path)?;
        if harness.needs_a_copy() {
            return Self::copy(&real, harness);
        }
        let (folder, command) = match real.is_dir() {
            true => (real, vec!["bash".into(), "run.sh".into()]),
            false => (real.parent().unwrap_or(&real).to_owned(), vec![real.into_os_string()]),
        };
        if path.is_dir() && !path.join("run.sh").is_file() {
            return Ok(Err(Unusable::NoRunScript));
        }
        let exchange = harness.exchange.clone();
        let program = InPlace { folder, command, exchange, host: Confinement::none()? };
        if path.join("compile.sh").is_file() {
            let limits = Limits { cpu_seconds: 3600.0, file_mib: UNLIMITED, ..Limits::BUILD };
            let run =
                program.start(limits)?.run(&Job::bare(&["bash".into(), "compile.sh".into()]))?;
            if run.ending != Ending::Exited(0) {
                return Ok(Err(Unusable::NotBuilt(run.stdout)));
            }
        }
        Ok(Ok(Self::InPlace(program)))
    }

    fn copy(path: &Path, harness: &Harness) -> Result<Result<Self, Unusable>, Error> {
        let (host, hand_in) = (Confinement::with_own_path()?, HandIn::at(path));
        // A lone binary has nothing to build.
        let as_it_is = Harness { build: None, main_file: None, ..harness.clone() };
        let is_binary = path.is_file() && !hand_in.is_archive();
        let harness = if is_binary { &as_it_is } else { harness };
        let mut defect = Unusable::NoRunScript;
        for rung in [Rung::Plain, Rung::Lenient] {
            match build::on_rung(&hand_in, harness, rung, &host)? {
                Some(Built { record, program: Ok(program) })
                    if record.failure.is_none() && blame::first_errors(&record.log).is_empty()
                        || (record.failure.is_none() && rung == Rung::Lenient) =>
                {
                    return Ok(Ok(Self::Copied(program, host)));
                }
                Some(Built { record, .. }) if record.build_command.is_some() => {
                    defect = Unusable::NotBuilt(record.log);
                }
                Some(Built { program: Err(Stop { .. }), .. }) if harness.main_file.is_some() => {
                    defect = Unusable::NoMainFile;
                }
                _ => {}
            }
        }
        Ok(Err(defect))
    }

    pub fn bench(&self, limits: StatedLimits) -> Bench<'_> {
        let subject = match self {
            Self::InPlace(program) => Subject::Trusted(program),
            Self::Copied(program, host) => Subject::Confined(program, host),
        };
        Bench {
            subject,
            limits,
            simulator: None,
            contract: None,
            is_native: false,
            deadline: None,
            habits: Arc::default(),
        }
    }
}

impl InPlace {
    pub(super) fn start(&self, limits: Limits) -> Result<Sandbox<'_>, Error> {
        let limits = Limits { memory_mib: UNLIMITED, processes: UNLIMITED, ..limits };
        self.host.start(&self.folder, Path::new(""), Purpose::Trusted, limits)
    }
}
