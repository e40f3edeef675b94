//! Where a suite's cases and answers lie, when its settings give patterns for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::template::{Template, Values};
use super::{Error, Settings, settings};
use crate::record::Test;
use crate::text;

/// The files of a case, below the suite. They need not exist.
pub struct Places {
    pub source: PathBuf,
    /// One for each output.
    pub answers: Vec<PathBuf>,
    pub stdin: PathBuf,
}

impl Settings {
    pub fn has_patterns(&self) -> bool {
        self.case.is_some() || self.outputs.iter().any(|output| output.answer.is_some())
    }

    /// `source` is the case's own file.
    fn places_with(&self, source: PathBuf, values: &Values) -> Places {
        let place = |pattern: &Option<String>, ending: &str| {
            let template = pattern.as_ref().and_then(|pattern| Template::new(pattern).ok());
            template.map_or_else(|| source.with_extension(ending), |it| it.fill(values).into())
        };
        let ending = self.phase.answer_endings()[0];
        let outputs = self.contract().outputs;
        let answers = outputs.iter().map(|output| place(&output.answer, ending)).collect();
        Places { stdin: place(&self.stdin, "stdin"), answers, source }
    }

    /// Where a case of this name is, or would be written.
    pub fn places(&self, name: &str) -> Places {
        let template = self.case.as_ref().and_then(|case| Template::new(case).ok());
        match template {
            Some(case) => {
                self.places_with(case.fill(&case.values_for(name)).into(), &case.values_for(name))
            }
            None => self
                .places_with(format!("{name}.in").into(), &[("name".into(), name.into())].into()),
        }
    }

    /// The path below the suite, and the content, of each of a case's files.
    pub fn case_files<'t>(&self, name: &str, test: &'t Test) -> Vec<(PathBuf, &'t str)> {
        let Places { source, answers, stdin } = self.places(name);
        let answers = answers.into_iter().zip(self.contract().split(&test.answer));
        let answers = answers.filter_map(|(path, text)| Some((path, text?)));
        let stdin = self.phase.runs_programs().then_some((stdin, &*test.stdin));
        [(source, &*test.source)].into_iter().chain(answers).chain(stdin).collect()
    }
}

fn no_match(folder: &Path, key: &'static str, pattern: &str, paths: &[String]) -> Error {
    // One file of each kind shows more than the first few would.
    let kind = |path: &&String| {
        let path = Path::new(path);
        (
            path.components().count(),
            path.extension().map(ToOwned::to_owned),
            path.to_string_lossy().chars().next(),
        )
    };
    let kinds = paths.iter().filter(|path| *path != settings::FILE_NAME).unique_by(kind);
    let there = text::list(kinds.map(|path| format!("`{path}`")), 8);
    Error::NoMatch { folder: folder.to_owned(), key, pattern: pattern.into(), there }
}

/// Each case's file by its name. `paths` are all the files below the suite.
pub fn cases(
    folder: &Path,
    settings: &Settings,
    pattern: &str,
    paths: &[String],
) -> Result<BTreeMap<String, PathBuf>, Error> {
    let templates = answer_templates(settings);
    let case = settings
        .case_template()
        .map_err(|reason| Error::Setting { path: folder.into(), reason })?;
    let found = paths.iter().filter_map(|path| Some((path, case.read(path)?))).collect_vec();
    // `{name}.txt` also fits the answer `a.out.txt`.
    let of_others =
        found.iter().flat_map(|(_, values)| templates.iter().map(|it| it.1.fill(values)));
    let answers: std::collections::HashSet<String> = of_others.collect();
    let cases = found.iter().filter(|(path, _)| !answers.contains(*path));
    let cases: BTreeMap<_, _> =
        cases.map(|(path, values)| (case.name(values), folder.join(path))).collect();
    if cases.is_empty() { Err(no_match(folder, "case", pattern, paths)) } else { Ok(cases) }
}

fn answer_templates(settings: &Settings) -> Vec<(&String, Template)> {
    let patterns = settings.outputs.iter().flat_map(|output| &output.answer);
    patterns.filter_map(|pattern| Some((pattern, Template::new(pattern).ok()?))).collect()
}

/// The files that look like answers and are no case's. It fails if a pattern answers no case.
pub fn orphans(
    folder: &Path,
    settings: &Settings,
    names: &[&String],
    paths: &[String],
    needs_answers: bool,
) -> Result<Vec<String>, Error> {
    let places = names.iter().map(|name| settings.places(name)).collect_vec();
    let used: std::collections::HashSet<&Path> = places
        .iter()
        .flat_map(|it| it.answers.iter().chain([&it.source, &it.stdin]))
        .map(|it| &**it)
        .collect();
    let mut orphans = Vec::new();
    for (pattern, template) in answer_templates(settings) {
        let answers = |name: &&String| {
            let places = settings.places(name);
            let at = settings.outputs.iter().position(|it| it.answer.as_ref() == Some(pattern));
            at.is_some_and(|at| folder.join(&places.answers[at]).is_file())
        };
        if needs_answers && !names.iter().any(answers) {
            return Err(no_match(folder, "answer", pattern, paths));
        }
        let fitting = paths.iter().filter(|path| template.read(path).is_some());
        orphans.extend(fitting.filter(|path| !used.contains(Path::new(path))).cloned());
    }
    Ok(orphans)
}
