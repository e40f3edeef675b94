//! A suite's lasting settings, in cminus-grade.toml.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Error;
use crate::marks::Scoring;
use crate::phase::Phase;
use crate::results::StatedLimits;
use crate::text;

pub const FILE_NAME: &str = "cminus-grade.toml";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// In the file it is relative to the suite.
    pub reference: Option<PathBuf>,
    pub phase: Phase,
    pub time_limit: f64,
    pub memory_limit: u64,
    pub output_limit: u64,
    pub scoring: Scoring,
    pub hidden: Vec<String>,
    pub weights: BTreeMap<String, f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            reference: None,
            phase: Phase::Parse,
            time_limit: 2.0,
            memory_limit: 1024,
            output_limit: 16,
            scoring: Scoring::Trust,
            hidden: Vec::new(),
            weights: BTreeMap::new(),
        }
    }
}

pub fn check_time_limit(seconds: f64) -> Result<f64, String> {
    (0.01..=3600.0)
        .contains(&seconds)
        .then_some(seconds)
        .ok_or_else(|| "give a number of seconds from 0.01 to 3600".into())
}

pub fn check_memory_limit(mib: u64) -> Result<u64, String> {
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
        settings.reference = settings.reference.map(|reference| suite.join(reference));
        Ok(settings)
    }

    pub fn limits(&self) -> StatedLimits {
        StatedLimits {
            cpu_seconds: self.time_limit,
            memory_mib: self.memory_limit,
            output_mib: self.output_limit,
        }
    }
}
