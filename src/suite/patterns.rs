//! Where a suite's cases and answers lie, when its settings give patterns for them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::template::Template;
use super::{Cases, Error, Settings, below, has_leading_dot, settings, sort_out};
use crate::record::Test;
use crate::text;

/// The files of a case. They need not exist.
pub struct Places {
    pub source: PathBuf,
    /// One for each output.
    pub answers: Vec<PathBuf>,
    pub stdin: PathBuf,
}

/// Without a pattern, a file lies beside its case and has the usual ending.
struct Patterns {
    case: Option<Template>,
    /// One for each output.
    answers: Vec<Option<Template>>,
    answer_ending: &'static str,
    stdin: Option<Template>,
}

impl Patterns {
    /// Loading the settings has checked each pattern.
    fn of(settings: &Settings) -> Self {
        let template = |pattern: &Option<String>| Template::new(pattern.as_ref()?).ok();
        Self {
            case: template(&settings.case),
            answers: settings.contract().outputs.iter().map(|it| template(&it.answer)).collect(),
            answer_ending: settings.phase.answer_endings()[0],
            stdin: template(&settings.stdin),
        }
    }

    fn places(&self, name: &str) -> Places {
        let (source, values): (PathBuf, _) = match &self.case {
            Some(case) => (case.fill(&case.values_for(name)).into(), case.values_for(name)),
            None => (format!("{name}.in").into(), [("name".into(), name.into())].into()),
        };
        let place = |template: &Option<Template>, ending: &str| match template {
            Some(template) => template.fill(&values).into(),
            None => source.with_extension(ending),
        };
        let answers = self.answers.iter().map(|it| place(it, self.answer_ending)).collect();
        Places { stdin: place(&self.stdin, "stdin"), answers, source }
    }

    /// Each case's file by its name.
    fn sources(
        &self,
        case: &Template,
        folder: &Path,
        paths: &[String],
    ) -> BTreeMap<String, PathBuf> {
        let found = paths.iter().filter_map(|path| Some((path, case.read(path)?))).collect_vec();
        // `{name}.txt` also fits the answer `a.out.txt`.
        let pairs = self.answers.iter().flatten().cartesian_product(&found);
        let answers: HashSet<String> = pairs.map(|(it, (_, values))| it.fill(values)).collect();
        let cases = found.iter().filter(|(path, _)| !answers.contains(*path));
        cases.map(|(path, values)| (case.name(values), folder.join(path))).collect()
    }
}

impl Settings {
    pub fn has_patterns(&self) -> bool {
        self.case.is_some() || self.outputs.iter().any(|output| output.answer.is_some())
    }

    /// Where a case of this name is, or would be written, below the suite.
    pub fn places(&self, name: &str) -> Places {
        Patterns::of(self).places(name)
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
        (
            path.matches('/').count(),
            Path::new(path).extension().map(ToOwned::to_owned),
            path.chars().next(),
        )
    };
    let kinds = paths.iter().filter(|path| *path != settings::FILE_NAME).unique_by(kind);
    let there = text::list(kinds.map(|path| format!("`{path}`")), 8);
    Error::NoMatch { folder: folder.to_owned(), key, pattern: pattern.into(), there }
}

/// `paths` are all the files below the suite. With `needs_answers` it fails if a pattern answers no
/// case.
pub(super) fn find(
    folder: &Path,
    settings: &Settings,
    paths: Vec<PathBuf>,
    needs_answers: bool,
) -> Result<Cases, Error> {
    let visible = paths.iter().filter(|path| !has_leading_dot(path));
    let relative = visible.map(|path| below(folder, path)).collect_vec();
    let patterns = Patterns::of(settings);
    let sources = match (&settings.case, &patterns.case) {
        (Some(pattern), Some(case)) => Some(patterns.sources(case, folder, &relative))
            .filter(|sources| !sources.is_empty())
            .ok_or_else(|| no_match(folder, "case", pattern, &relative))?,
        _ => sort_out(folder, paths)?.sources,
    };
    let (mut cases, mut used) = (Vec::new(), HashSet::new());
    for (name, source) in sources {
        let own = patterns.places(&name);
        let answers = own.answers.iter().map(|path| folder.join(path)).collect();
        cases.push((name, Places { source, answers, stdin: folder.join(&own.stdin) }));
        used.extend(own.answers.into_iter().chain([own.source, own.stdin]));
    }
    let mut orphans = Vec::new();
    for (at, (output, template)) in settings.outputs.iter().zip(&patterns.answers).enumerate() {
        let (Some(pattern), Some(template)) = (&output.answer, template) else { continue };
        if needs_answers && !cases.iter().any(|(_, places)| places.answers[at].is_file()) {
            return Err(no_match(folder, "answer", pattern, &relative));
        }
        let fitting = relative.iter().filter(|path| template.read(path).is_some());
        orphans.extend(fitting.filter(|path| !used.contains(Path::new(path))).cloned());
    }
    Ok((cases, orphans))
}
