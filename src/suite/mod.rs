//! A folder of cases, as it is on disk. It runs nothing.

mod misnamed;
pub mod settings;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use itertools::Itertools;
use walkdir::WalkDir;

pub use settings::{Overrides, Settings};

use crate::cminus::SOURCE_ENDINGS;
use crate::files::{self, Doing, FileError};
use crate::phase::Phase;
use crate::record::Test;
use crate::text;

const ANSWER_ENDINGS: [&str; 3] = ["out", "ast", "lex"];

pub struct Suite {
    pub folder: PathBuf,
    pub name: String,
    pub settings: Settings,
    /// Sorted by name.
    pub inputs: Vec<Input>,
    /// Answer files with no input, relative to the suite.
    pub orphans: Vec<String>,
    /// The glob that left cases out.
    pub filter: Option<String>,
    /// Where the suite's files really are: links may lead out of its folder.
    pub locations: Vec<PathBuf>,
}

pub struct Input {
    pub name: String,
    pub path: PathBuf,
    pub source: String,
    pub stdin: String,
    pub stored: Option<Stored>,
    pub hidden: bool,
    pub weight: f64,
}

impl Input {
    /// Without an answer.
    pub fn question(&self) -> Test {
        Test {
            source: self.source.as_str().into(),
            stdin: self.stdin.as_str().into(),
            ..Test::default()
        }
    }
}

pub struct Stored {
    pub path: PathBuf,
    pub answer: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no suite folder {}; name a folder of cases, or see --help for the commands", .0.display())]
    Missing(PathBuf),
    #[error("{} has no cases; a case is a file ending in .in, .c or .cm", .0.display())]
    Empty(PathBuf),
    #[error("{} and {} are both the case `{name}`; rename one", first.display(), second.display())]
    SameName { name: String, first: PathBuf, second: PathBuf },
    #[error("{} and {} give different answers to one case; remove one", .0.display(), .1.display())]
    TwoAnswers(PathBuf, PathBuf),
    #[error("these files would be ignored; rename them, or move them out of the suite:\n  {}", .0.iter().join("\n  "))]
    Misnamed(Vec<misnamed::Misnamed>),
    #[error("{} is an answer for a code generator; add --phase codegen, or `phase = \"codegen\"` to {}", .0.display(), settings::FILE_NAME)]
    ForCodegen(PathBuf),
    #[error("{} looks like what a program prints; name it with the ending .stdout", .0.display())]
    NotStdout(PathBuf),
    #[error("bad setting in {}: {reason}", path.display())]
    Setting { path: PathBuf, reason: String },
    #[error("a limit is out of range: {0}")]
    Flag(String),
    #[error("cannot start the workers: {0}; lower --jobs")]
    Workers(rayon::ThreadPoolBuildError),
    #[error("--filter: {0}")]
    Filter(String),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Suite {
    /// `not_cases` are folders that may lie in the suite without being part of it.
    pub fn load(folder: &Path, settings: Settings, not_cases: &[&Path]) -> Result<Self, Error> {
        if !folder.is_dir() {
            return Err(Error::Missing(folder.to_owned()));
        }
        let real = fs::canonicalize(folder).doing("find", folder)?;
        let not_cases = not_cases.iter().copied().chain(settings.reference.as_deref());
        let found = find(folder, &not_cases.flat_map(fs::canonicalize).collect::<Vec<_>>())?;
        let misnamed = misnamed::find(folder, &found);
        if !misnamed.is_empty() {
            return Err(Error::Misnamed(misnamed));
        }
        let Found { sources, mut answers, links, others } = found;
        let streams = |ending: &str| -> BTreeMap<String, PathBuf> {
            let files = others
                .iter()
                .filter(|path| files::has_ending(path, &[ending]) && !has_leading_dot(path));
            let name = |path: &Path| {
                path.strip_prefix(folder)
                    .unwrap_or(path)
                    .with_extension("")
                    .to_string_lossy()
                    .into_owned()
            };
            files.map(|path| (name(path), path.clone())).collect()
        };
        let (stdins, stdouts) = (streams("stdin"), streams("stdout"));
        if settings.phase.runs_programs() {
            answers = printed_answers(answers, stdouts)?;
        } else if let Some((_, path)) =
            stdouts.into_iter().find(|(name, _)| sources.contains_key(name))
        {
            return Err(Error::ForCodegen(path));
        }
        // Folders above the suite count as far as they lie below the working folder.
        let here = std::env::current_dir().unwrap_or_default();
        let own_names = [folder, &real].map(|path| PathBuf::from(files::name_of(path)));
        let all_hidden = own_names.iter().any(|name| has_hidden(name))
            || (here.parent().is_some() && real.strip_prefix(&here).is_ok_and(has_hidden));
        let mut inputs = Vec::new();
        for (name, path) in sources {
            let stored = choose_answer(answers.remove(&name).unwrap_or_default(), settings.phase)?;
            // A link may lead into a hidden folder.
            let target = fs::canonicalize(&path).doing("read", &path)?;
            let beyond_suite = real.ancestors().find_map(|shared| target.strip_prefix(shared).ok());
            let hidden = all_hidden
                || [Some(name.as_ref()), beyond_suite]
                    .into_iter()
                    .flatten()
                    .filter_map(Path::parent)
                    .any(has_hidden);
            let stdin = stdins.get(&name).filter(|_| settings.phase.runs_programs());
            inputs.push(Input {
                source: text::read(&path)?,
                stdin: stdin.map(|path| text::read(path)).transpose()?.unwrap_or_default(),
                name,
                path,
                stored,
                hidden,
                weight: 1.0,
            });
        }
        if inputs.is_empty() {
            return Err(Error::Empty(folder.to_owned()));
        }
        let orphans = answers
            .into_values()
            .flatten()
            .map(|path| path.strip_prefix(folder).unwrap_or(&path).display().to_string());
        let mut suite = Self {
            folder: folder.to_owned(),
            name: files::name_of(&real),
            settings,
            inputs,
            orphans: orphans.collect(),
            filter: None,
            locations: [real].into_iter().chain(links).collect(),
        };
        let path = folder.join(settings::FILE_NAME);
        suite.apply_globs().map_err(|reason| Error::Setting { path, reason })?;
        Ok(suite)
    }

    fn apply_globs(&mut self) -> Result<(), String> {
        for glob in &self.settings.hidden {
            let pattern = Pattern::new(glob, &self.inputs)?;
            self.inputs.iter_mut().for_each(|input| input.hidden |= pattern.matches(input));
        }
        // Where globs overlap the longest wins, as it is the most particular.
        let mut weights: Vec<_> = self.settings.weights.iter().collect();
        weights.sort_by_key(|(glob, _)| glob.len());
        for (glob, &weight) in weights {
            let pattern = Pattern::new(glob, &self.inputs)?;
            self.inputs
                .iter_mut()
                .filter(|input| pattern.matches(input))
                .for_each(|input| input.weight = weight);
        }
        Ok(())
    }

    pub fn keep_matching(&mut self, glob: &str) -> Result<(), Error> {
        let (pattern, before) =
            (Pattern::new(glob, &self.inputs).map_err(Error::Filter)?, self.inputs.len());
        self.inputs.retain(|input| pattern.matches(input));
        self.filter = (self.inputs.len() < before).then(|| glob.to_owned());
        Ok(())
    }
}

fn has_hidden(folders: &Path) -> bool {
    folders.iter().any(|folder| folder.eq_ignore_ascii_case("hidden"))
}

#[derive(Default)]
struct Found {
    sources: BTreeMap<String, PathBuf>,
    answers: BTreeMap<String, Vec<PathBuf>>,
    /// The files that are neither.
    others: Vec<PathBuf>,
    links: Vec<PathBuf>,
}

fn has_leading_dot(path: &Path) -> bool {
    files::name_of(path).starts_with('.')
}

fn find(folder: &Path, not_cases: &[PathBuf]) -> Result<Found, Error> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_other = || {
            name.starts_with('.')
                || fs::canonicalize(entry.path()).is_ok_and(|path| not_cases.contains(&path))
        };
        entry.depth() == 0 || !(files::is_litter(&name) || entry.file_type().is_dir() && is_other())
    };
    let mut found = Found::default();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = match entry {
            Ok(entry) => entry,
            // Emacs locks a file with a link to nowhere.
            Err(error) if error.depth() > 0 && error.path().is_some_and(has_leading_dot) => {
                continue;
            }
            Err(error) => {
                return Err(FileError {
                    action: "read",
                    path: error.path().unwrap_or(folder).to_owned(),
                    source: error.into(),
                }
                .into());
            }
        };
        let path = entry.path().to_owned();
        if entry.path_is_symlink() && (entry.depth() == 0 || !has_leading_dot(&path)) {
            found.links.push(path.clone());
        }
        if !entry.file_type().is_file() {
            continue;
        }
        let name = entry.relative_path().with_extension("").to_string_lossy().into_owned();
        let is_named = |endings| !has_leading_dot(&path) && files::has_ending(&path, endings);
        if is_named(&ANSWER_ENDINGS) {
            found.answers.entry(name).or_default().push(path);
        } else if !is_named(&SOURCE_ENDINGS) {
            found.others.push(path);
        } else if let Some(first) = found.sources.insert(name.clone(), path.clone()) {
            return Err(Error::SameName { name, first, second: path });
        }
    }
    Ok(found)
}

/// The answers of the other phases may lie beside those of a code generator.
fn printed_answers(
    others: BTreeMap<String, Vec<PathBuf>>,
    stdouts: BTreeMap<String, PathBuf>,
) -> Result<BTreeMap<String, Vec<PathBuf>>, Error> {
    for path in others
        .into_iter()
        .filter(|(name, _)| !stdouts.contains_key(name))
        .flat_map(|(_, paths)| paths)
    {
        if text::read(&path)?
            .split_whitespace()
            .next()
            .is_some_and(|word| word.parse::<i64>().is_ok())
        {
            return Err(Error::NotStdout(path));
        }
    }
    Ok(stdouts.into_iter().map(|(name, path)| (name, vec![path])).collect())
}

/// A case may have a `.lex` answer beside its tree; the phase picks between them.
fn choose_answer(mut paths: Vec<PathBuf>, phase: Phase) -> Result<Option<Stored>, Error> {
    let suits_phase = |path: &PathBuf| files::has_ending(path, &["lex"]) == (phase == Phase::Lex);
    if paths.iter().any(suits_phase) {
        paths.retain(suits_phase);
    }
    let mut chosen: Option<Stored> = None;
    for path in paths {
        let answer = text::read(&path)?;
        if let Some(other) =
            chosen.filter(|other| !text::matches(other.answer.as_bytes(), answer.as_bytes()))
        {
            return Err(Error::TwoAnswers(other.path, path));
        }
        chosen = Some(Stored { path, answer });
    }
    Ok(chosen)
}

/// A glob that matches at least one case, by its name, its file or one of its folders.
struct Pattern {
    glob: GlobMatcher,
    /// A glob without `/` matches the name of a file or folder at any depth.
    at_any_depth: bool,
    /// It may leave out such a file's ending, unless it matches other cases as it stands.
    without_ending: bool,
}

impl Pattern {
    fn new(glob: &str, inputs: &[Input]) -> Result<Self, String> {
        let plain = glob.trim_start_matches("./").trim_end_matches('/');
        let matcher = Glob::new(plain).map_err(|error| error.to_string())?.compile_matcher();
        let at_any_depth = !glob.trim_end_matches('/').contains('/');
        for without_ending in [false, true] {
            let pattern = Self { glob: matcher.clone(), at_any_depth, without_ending };
            if inputs.iter().any(|input| pattern.matches(input)) {
                return Ok(pattern);
            }
        }
        Err(format!(
            "`{glob}` matches no case; names look like `{}`",
            inputs.first().map_or("", |input| &input.name)
        ))
    }

    fn matches(&self, input: &Input) -> bool {
        let file =
            format!("{}.{}", input.name, input.path.extension().unwrap_or_default().display());
        let names = Path::new(&input.name).ancestors().filter(|name| !name.as_os_str().is_empty());
        let stem = Path::new(&input.name).file_name().filter(|_| self.without_ending);
        let mut parts = Path::new(&file).iter().chain(stem);
        names.chain([file.as_ref()]).any(|name| self.glob.is_match(name))
            || (self.at_any_depth && parts.any(|part| self.glob.is_match(part)))
    }
}

/// The name and content of each of a case's files.
pub fn case_files<'a>(name: &str, test: &'a Test, phase: Phase) -> Vec<(String, &'a str)> {
    let files = [("in", &*test.source), (phase.answer_endings()[0], &*test.answer)];
    let stdin = phase.runs_programs().then_some(("stdin", &*test.stdin));
    files
        .into_iter()
        .chain(stdin)
        .map(|(ending, text)| (format!("{name}.{ending}"), text))
        .collect()
}

/// Writes a new case and its answer. An existing file is an error, never overwritten.
pub fn add_case(folder: &Path, name: &str, test: &Test, phase: Phase) -> Result<(), FileError> {
    let files = case_files(name, test, phase);
    files
        .into_iter()
        .try_for_each(|(name, text)| files::create(&folder.join(name), text.as_bytes()))
}

/// The first of `name`, `name-2`, … that no input or answer in the folder has.
pub fn free_name(folder: &Path, name: &str) -> String {
    let is_free = |name: &String| {
        SOURCE_ENDINGS
            .iter()
            .chain(&ANSWER_ENDINGS)
            .chain(&["stdin", "stdout"])
            .all(|ending| folder.join(format!("{name}.{ending}")).symlink_metadata().is_err())
    };
    [name.to_owned()]
        .into_iter()
        .chain((2..).map(|number| format!("{name}-{number}")))
        .find(is_free)
        .unwrap_or_default()
}
