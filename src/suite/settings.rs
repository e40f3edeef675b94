//! A suite's lasting settings, in cminus-grade.toml.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Error;
use crate::cminus::lexer::Lexer;
use crate::cminus::token::Kind;
use crate::marks::{Late, Scoring};
use crate::phase::{self, Contract, Phase};
use crate::record::StatedLimits;
use crate::text;

pub const FILE_NAME: &str = "cminus-grade.toml";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// In the file it is relative to the suite.
    pub reference: Option<PathBuf>,
    pub phase: Phase,
    /// What the course calls `output`.
    pub output_function: String,
    pub time_limit: f64,
    pub memory_limit: u64,
    pub output_limit: u64,
    pub scoring: Scoring,
    /// Whether causes point to lines in the students' source.
    pub locate: bool,
    pub hidden: Vec<String>,
    pub weights: BTreeMap<String, f64>,
    pub late: Option<Late>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            reference: None,
            phase: Phase::Parse,
            output_function: phase::OUTPUT.into(),
            time_limit: 2.0,
            memory_limit: 1024,
            output_limit: 16,
            scoring: Scoring::Trust,
            locate: false,
            hidden: Vec::new(),
            weights: BTreeMap::new(),
            late: None,
        }
    }
}

fn check_time_limit(seconds: f64) -> Result<f64, String> {
    (0.01..=3600.0)
        .contains(&seconds)
        .then_some(seconds)
        .ok_or_else(|| "give a number of seconds from 0.01 to 3600".into())
}

fn check_memory_limit(mib: u64) -> Result<u64, String> {
    (16..=1 << 20)
        .contains(&mib)
        .then_some(mib)
        .ok_or_else(|| "give a number of MiB from 16 to 1048576".into())
}

impl Settings {
    pub fn load(suite: &Path) -> Result<Self, Error> {
        let path = suite.join(FILE_NAME);
        if path.symlink_metadata().is_err() {
            return Ok(Self::default());
        }
        let bad = |reason: String| Error::Setting { path: path.clone(), reason };
        let mut settings: Self = toml::from_str(&text::read(&path)?)
            .map_err(|error| bad(error.to_string().trim_end().into()))?;
        check_time_limit(settings.time_limit).map_err(|cure| bad(format!("time-limit: {cure}")))?;
        check_memory_limit(settings.memory_limit)
            .map_err(|cure| bad(format!("memory-limit: {cure}")))?;
        if !(1..=1024).contains(&settings.output_limit) {
            return Err(bad("output-limit: give a number of MiB from 1 to 1024".into()));
        }
        if let Some((glob, _)) =
            settings.weights.iter().find(|(_, weight)| !(0.0..=1e6).contains(*weight))
        {
            return Err(bad(format!("the weight of `{glob}` must be from 0 to 1000000")));
        }
        if settings.late.as_ref().is_some_and(|late| !(0.0..=100.0).contains(&late.per_day)) {
            return Err(bad("per-day: give a number of points from 0 to 100".into()));
        }
        let name = &settings.output_function;
        let is_name = Lexer::new(name)
            .map(|token| (token.kind, token.span.of(name)))
            .eq([(Kind::Id, &**name)]);
        if !is_name || ["input", "main"].contains(&&**name) {
            return Err(bad("output-function: give a name, such as \"println\"".into()));
        }
        settings.reference = settings.reference.map(|reference| suite.join(reference));
        Ok(settings)
    }

    pub fn contract(&self) -> Contract {
        Contract { phase: self.phase, output: self.output_function.clone() }
    }

    /// The settings file that a new suite needs, if any, to ask the same of a submission.
    pub fn contract_file(&self) -> Option<String> {
        let mut text = String::new();
        if self.phase != Phase::default() {
            text += &format!("phase = \"{}\"\n", self.phase);
        }
        if self.output_function != phase::OUTPUT {
            text += &format!("output-function = \"{}\"\n", self.output_function);
        }
        Some(text).filter(|text| !text.is_empty())
    }

    pub fn limits(&self) -> StatedLimits {
        StatedLimits {
            cpu_seconds: self.time_limit,
            memory_mib: self.memory_limit,
            output_mib: self.output_limit,
        }
    }
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| "give a number".into())
}

/// Flags that win over cminus-grade.toml.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Overrides {
    /// A solution of your own, as a binary or as a folder laid out like a hand-in
    #[arg(long, value_name = "PATH")]
    pub reference: Option<PathBuf>,
    /// What the submissions do [default: parse]
    #[arg(long)]
    pub phase: Option<Phase>,
    /// CPU time for each case [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| number(text).and_then(check_time_limit))]
    pub time_limit: Option<f64>,
    /// Memory for each case [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = |text: &str| number(text).and_then(check_memory_limit))]
    pub memory_limit: Option<u64>,
    /// How many runs at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

impl Overrides {
    /// Also starts the worker threads, so it is called once.
    pub fn apply(&self, settings: Settings) -> Result<Settings, Error> {
        let workers = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0).into());
        workers.build_global().map_err(Error::Workers)?;
        // They may come from a file that was edited.
        let time_limit = self.time_limit.map(check_time_limit).transpose().map_err(Error::Flag)?;
        let memory_limit =
            self.memory_limit.map(check_memory_limit).transpose().map_err(Error::Flag)?;
        Ok(Settings {
            reference: self.reference.clone().or(settings.reference),
            phase: self.phase.unwrap_or(settings.phase),
            time_limit: time_limit.unwrap_or(settings.time_limit),
            memory_limit: memory_limit.unwrap_or(settings.memory_limit),
            ..settings
        })
    }
}
