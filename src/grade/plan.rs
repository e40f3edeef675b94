//! Everything that a run was given, kept in the report folder so that `regrade` can repeat it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::adjustments::{self, Roster};
use super::{Entrants, Error};
use crate::files::{self, Doing, FileError};
use crate::marks::Adjustment;
use crate::report::folder::PLAN;
use crate::sheet::Sheet;
use crate::submission::class::name_of;
use crate::suite::Overrides;
use crate::text;

const HEADING: &str = "# What `cminus-grade regrade` repeats. You may edit it.\n\
                       # Relative paths start from the folder that this file is in.\n";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Plan {
    pub suite: PathBuf,
    pub adjust: Option<PathBuf>,
    pub teams: Option<PathBuf>,
    pub filter: Option<String>,
    /// Which part, counting from 1, and of how many.
    pub shard: Option<(usize, usize)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub locate: bool,
    #[serde(default, rename = "hand-ins")]
    pub entrants: Entrants,
    #[serde(default, rename = "flags")]
    pub overrides: Overrides,
}

/// A flag of the last run that this one would have forgotten, and its path.
pub type Carried = (&'static str, PathBuf);

fn is_same(left: &Path, right: &Path) -> bool {
    fs::canonicalize(left)
        .is_ok_and(|left| fs::canonicalize(right).is_ok_and(|right| left == right))
}

impl Plan {
    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Entrants { class, submission, fixes, toolchain, .. } = &mut self.entrants;
        let single =
            [&mut self.adjust, &mut self.teams, class, fixes, &mut self.overrides.reference];
        single.into_iter().flatten().chain(submission).chain(toolchain).chain([&mut self.suite])
    }

    /// By the name of their submission.
    pub(super) fn adjustments(
        &self,
        roster: &Roster,
    ) -> Result<BTreeMap<String, Adjustment>, Error> {
        let teams = self.teams.as_deref().map(Sheet::read).transpose()?;
        let Some(path) = &self.adjust else { return Ok(BTreeMap::new()) };
        Ok(adjustments::read(path, roster, teams.as_ref())?)
    }

    /// `None` if the folder has none.
    pub fn load(report: &Path) -> Result<Option<Self>, Error> {
        let path = report.join(PLAN);
        if !path.exists() {
            return Ok(None);
        }
        let bad = |reason: String| Error::Plan { path: path.clone(), reason };
        let mut plan: Self =
            toml::from_str(&text::read(&path)?).map_err(|error| bad(error.to_string()))?;
        if plan.shard.is_some_and(|(index, total)| !(1..=total).contains(&index)) {
            return Err(bad("write the shard as [I, N], with I from 1 to N".into()));
        }
        let (here, real) = (
            fs::canonicalize(".").doing("find", report)?,
            fs::canonicalize(report).doing("find", report)?,
        );
        for path in plan.paths_mut().filter(|path| path.is_relative()) {
            let ups = path.iter().take_while(|part| *part == "..").count();
            let whole = real
                .ancestors()
                .nth(ups)
                .unwrap_or(&real)
                .join(PathBuf::from_iter(path.iter().skip(ups)));
            *path = match whole.strip_prefix(&here) {
                Ok(short) if short != Path::new("") => short.to_owned(),
                _ => whole,
            };
        }
        Ok(Some(plan))
    }

    /// What lies near the folder is named from there, so that they can be moved together.
    pub fn save(&self, report: &Path) -> Result<(), FileError> {
        let real = fs::canonicalize(report).doing("find", report)?;
        let mut plan = self.clone();
        for path in plan.paths_mut() {
            // The last part stays as it is: a hand-in's name may be that of a link.
            let whole = match (
                path.parent().map(|parent| fs::canonicalize(Path::new(".").join(parent))),
                path.file_name(),
            ) {
                (Some(Ok(parent)), Some(name)) => parent.join(name),
                _ => fs::canonicalize(&path).doing("find", path)?,
            };
            let is_near =
                path.is_relative() || real.parent().is_some_and(|around| whole.starts_with(around));
            *path = pathdiff::diff_paths(&whole, &real).filter(|_| is_near).unwrap_or(whole);
        }
        files::replace(&report.join(PLAN), |out| {
            write!(out, "{HEADING}{}", toml::to_string(&plan).map_err(std::io::Error::other)?)
        })
    }

    /// Takes over the decisions that an earlier run on the same suite had, and this one lacks.
    /// Leaving one out by mistake would lower somebody's grade.
    pub fn carry_over(&mut self, earlier: &Plan) -> Vec<Carried> {
        let mut carried = Vec::new();
        if !is_same(&self.suite, &earlier.suite) {
            return carried;
        }
        for (flag, own, old) in [
            ("--fixes", &mut self.entrants.fixes, &earlier.entrants.fixes),
            ("--adjust", &mut self.adjust, &earlier.adjust),
            ("--teams", &mut self.teams, &earlier.teams),
        ] {
            if let (None, Some(path)) = (&own, old.as_ref().filter(|path| path.exists())) {
                carried.push((flag, own.insert(path.clone()).clone()));
            }
        }
        if self.entrants.class.is_some() {
            carried.extend(
                self.take_submissions(earlier).into_iter().map(|path| ("--submission", path)),
            );
        }
        carried
    }

    /// After `--only` with single hand-ins, the plan is still that of the whole class.
    pub fn within(&self, earlier: &Plan) -> Plan {
        let mut whole = self.clone();
        whole.entrants.class = earlier.entrants.class.clone();
        whole.take_submissions(earlier);
        whole
    }

    /// Each replaces an earlier one of its name.
    pub fn add_submissions(&mut self, paths: &[PathBuf]) {
        let names: Vec<String> = paths.iter().map(|path| name_of(path)).collect();
        self.entrants.submission.retain(|old| !names.contains(&name_of(old)));
        self.entrants.submission.extend_from_slice(paths);
    }

    fn take_submissions(&mut self, earlier: &Plan) -> Vec<PathBuf> {
        let own: Vec<String> = self.entrants.submission.iter().map(|path| name_of(path)).collect();
        let missing =
            earlier.entrants.submission.iter().filter(|path| !own.contains(&name_of(path)));
        let missing: Vec<PathBuf> = missing.filter(|path| path.exists()).cloned().collect();
        self.entrants.submission.extend(missing.clone());
        missing
    }
}
