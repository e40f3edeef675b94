//! Options that several subcommands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::Error;
use crate::phase::Phase;
use crate::process::folders::Scratch;
use crate::process::{Confinement, Policy, Tier};
use crate::submission::class::Class;
use crate::suite::settings::{self, Settings};

fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| "give a number".into())
}

/// Flags that win over cminus-grade.toml.
#[derive(clap::Args, Default)]
pub struct Overrides {
    /// A parser of your own, as a binary or as a folder laid out like a hand-in
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// What the parsers do [default: parse]
    #[arg(long)]
    pub phase: Option<Phase>,
    /// CPU time for each case [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text).and_then(settings::check_time_limit))]
    pub time_limit: Option<f64>,
    /// Memory for each case [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = |text: &str| number(text).and_then(settings::check_memory_limit))]
    pub memory_limit: Option<u64>,
    /// How many runs at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

impl Overrides {
    /// Also starts the worker threads, so it is called once.
    pub fn apply(&self, settings: Settings) -> Result<Settings, Error> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or_else(cores, usize::from));
        workers.build_global().map_err(|error| {
            Error::Usage(format!("cannot start the workers: {error}; lower --jobs"))
        })?;
        Ok(Settings {
            reference: self.reference.clone().or(settings.reference),
            phase: self.phase.unwrap_or(settings.phase),
            time_limit: self.time_limit.unwrap_or(settings.time_limit),
            memory_limit: self.memory_limit.unwrap_or(settings.memory_limit),
            ..settings
        })
    }
}

/// Whose parsers to run, and how to confine them.
#[derive(clap::Args)]
pub struct Entrants {
    /// One hand-in: a folder, an executable or an archive (repeatable)
    #[arg(long, value_name = "PATH")]
    pub submission: Vec<PathBuf>,
    /// A folder of hand-ins, or a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope
    #[arg(long, value_name = "PATH")]
    pub class: Option<PathBuf>,
    /// Lay the files in DIR/NAME/ over the copy of NAME's hand-in
    #[arg(long, value_name = "DIR")]
    pub fixes: Option<PathBuf>,
    /// Let submissions read this folder, and run the commands in it and in its bin/ (repeatable)
    #[arg(long, value_name = "DIR")]
    pub toolchain: Vec<PathBuf>,
    /// Use this kind of sandbox [default: the first that works]
    #[arg(long, value_name = "TIER", conflicts_with = "no_sandbox")]
    pub sandbox: Option<Tier>,
    /// Run submissions as you: they can read the answers, change your files and use the network
    #[arg(long)]
    pub no_sandbox: bool,
}

/// A class that is ready to run.
pub struct Admitted {
    pub class: Class,
    /// Holds an unpacked download.
    _spool: Scratch,
    pub confinement: Confinement,
}

impl Entrants {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.submission.iter().chain(&self.class).chain(&self.fixes).map(PathBuf::as_path)
    }

    pub fn is_empty(&self) -> bool {
        self.submission.is_empty() && self.class.is_none()
    }

    /// `secrets` are the instructor's files: no hand-ins, and not to be read by any.
    /// With `is_regrade`, single hand-ins stand for part of a class, so fixes for others are no error.
    pub fn admit(&self, secrets: &[&Path], is_regrade: bool) -> Result<Admitted, Error> {
        let spool = Scratch::private()?;
        let not_members: Vec<&Path> = secrets
            .iter()
            .copied()
            .chain(self.fixes.as_deref())
            .chain(self.toolchain.iter().map(PathBuf::as_path))
            .collect();
        let mut class = self
            .class
            .as_deref()
            .map(|path| Class::read(path, spool.path(), &not_members))
            .transpose()?
            .unwrap_or_default();
        class.settle_names();
        for path in &self.submission {
            class.add(path, false, &not_members)?;
        }
        class.settle_names();
        if let Some(fixes) = &self.fixes {
            class.apply_fixes(fixes, is_regrade && self.class.is_none())?;
        }
        let tiers = match self.sandbox {
            _ if self.no_sandbox => vec![Tier::None],
            Some(tier) => vec![tier],
            None => vec![Tier::Namespaces, Tier::Landlock],
        };
        let secrets = secrets
            .iter()
            .copied()
            .chain(self.paths())
            .chain([spool.path()])
            .map(PathBuf::from)
            .chain(class.locations())
            .collect();
        // Whatever lies beside a hand-in is most likely a classmate's.
        let private = self
            .submission
            .iter()
            .filter(|path| path.is_dir())
            .map(|path| path.join(".."))
            .collect();
        let confinement = Confinement::establish(&Policy {
            tiers,
            toolchains: self.toolchain.clone(),
            secrets,
            private,
        })?;
        Ok(Admitted { class, _spool: spool, confinement })
    }
}

/// A seed as given, or a random one.
pub fn seed_or_random(seed: Option<u64>) -> u64 {
    seed.unwrap_or_else(|| fastrand::u64(..1_000_000_000))
}
