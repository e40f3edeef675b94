//! Classes of parsers with planted bugs, from the tables in tests/fixtures.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Deserialize;

use crate::support::*;

/// The correct parser that the bugs are planted in.
#[derive(Clone, Copy)]
pub enum Base {
    /// Recursive descent in C; it needs only cc.
    HandWritten,
    /// It needs flex, bison and make.
    Bison,
    /// Recursive descent in Python.
    Python,
    /// Precedence climbing in C.
    Climbing,
    /// The hand-written parser, for the language of dialect.bnf.
    Dialect,
}

/// A hand-in. One with a single bug has that bug's name.
pub struct Planted {
    pub name: String,
    pub bugs: Vec<Bug>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Bug {
    pub name: String,
    /// The cause id that fits (model-labelled).
    #[serde(default)]
    pub cause: String,
    /// Whether it was kept back while the rules of `--locate` were made.
    #[serde(default)]
    pub unseen: bool,
    /// Part of the message that fits.
    #[serde(default)]
    pub says: String,
    pub witness: String,
    edits: Vec<Vec<String>>,
    /// Where the fault is in this hand-in: the file, and the lines that the first edit changed.
    #[serde(skip)]
    pub file: String,
    #[serde(skip, default = "no_lines")]
    pub lines: RangeInclusive<usize>,
    /// The same for each of its edits.
    #[serde(skip)]
    pub edited: Vec<(String, RangeInclusive<usize>)>,
}

fn no_lines() -> RangeInclusive<usize> {
    0..=0
}

#[derive(Deserialize)]
struct Table {
    /// The edits that make the correct parser.
    #[serde(default)]
    base: Vec<(String, String)>,
    bug: Vec<Bug>,
    #[serde(default)]
    several: Vec<Several>,
}

#[derive(Deserialize)]
struct Several {
    name: String,
    bugs: Vec<String>,
}

impl Base {
    fn table(self) -> Table {
        let path = match self {
            Self::HandWritten => "tests/fixtures/bugs.toml",
            Self::Bison => "tests/fixtures/bison-bugs.toml",
            Self::Python => "tests/fixtures/python-bugs.toml",
            Self::Climbing => "tests/fixtures/locating-bugs.toml",
            Self::Dialect => "tests/fixtures/dialect-bugs.toml",
        };
        toml::from_str(&fs::read_to_string(repo(path)).unwrap()).unwrap()
    }

    fn files(self) -> BTreeMap<String, String> {
        let folder = |path| {
            let paths = fs::read_dir(repo(path)).unwrap().map(|entry| entry.unwrap().path());
            let read =
                |path: PathBuf| (cminus_grade::files::name_of(&path), fs::read_to_string(&path));
            paths.map(read).filter_map(|(name, text)| Some((name, text.ok()?))).collect()
        };
        match self {
            Self::HandWritten | Self::Dialect => BTreeMap::from([
                (
                    "p.c".into(),
                    self.table().base.iter().fold(example_parser(), |text, (find, replace)| {
                        assert_eq!(text.matches(find).count(), 1, "{find}");
                        text.replace(find, replace)
                    }),
                ),
                ("compile.sh".into(), "cc -w -o p p.c\n".into()),
                ("run.sh".into(), "./p $1 $2\n".into()),
            ]),
            Self::Bison => folder("tests/fixtures/bison"),
            Self::Python => folder("tests/fixtures/python"),
            Self::Climbing => folder("tests/fixtures/climbing"),
        }
    }
}

/// Writes `folder/NAME` for each one-bug parser that `wanted` picks by its number and name.
pub fn class(
    dir: &Dir,
    folder: &str,
    base: Base,
    wanted: impl Fn(usize, &str) -> bool,
) -> Vec<Planted> {
    let bugs = base.table().bug.into_iter().enumerate();
    bugs.filter(|(number, bug)| wanted(*number, &bug.name))
        .map(|(_, bug)| plant(dir, folder, base, bug.name.clone(), vec![bug]))
        .collect()
}

/// Writes `folder/NAME` for the bugs of locating-bugs.toml, each in the parser that has its file.
pub fn for_locating(dir: &Dir, folder: &str, wanted: impl Fn(&Bug) -> bool) -> Vec<Planted> {
    let plant_one = |bug: Bug| {
        let mut bases = [Base::HandWritten, Base::Climbing, Base::Python, Base::Bison].into_iter();
        let base = bases.find(|base| base.files().contains_key(&bug.edits[0][0])).unwrap();
        plant(dir, folder, base, bug.name.clone(), vec![bug])
    };
    Base::Climbing.table().bug.into_iter().filter(wanted).map(plant_one).collect()
}

pub fn correct(dir: &Dir, folder: &str, base: Base) {
    base.files().iter().for_each(|(file, text)| _ = dir.write(&format!("{folder}/{file}"), text));
}

/// Writes `folder/NAME` for each parser with several bugs.
pub fn several(dir: &Dir, folder: &str, base: Base) -> Vec<Planted> {
    let table = base.table();
    let named = |name: &String| table.bug.iter().find(|bug| bug.name == *name).unwrap().clone();
    let plant_set = |set: &Several| {
        plant(dir, folder, base, set.name.clone(), set.bugs.iter().map(named).collect())
    };
    table.several.iter().map(plant_set).collect()
}

/// Every `step`-th of the hand-written parsers, in `bugs/`.
pub fn with_bugs(step: usize) -> Dir {
    let dir = Dir::new();
    class(&dir, "bugs", Base::HandWritten, |number, _| number % step == 0);
    dir
}

fn plant(dir: &Dir, folder: &str, base: Base, name: String, mut bugs: Vec<Bug>) -> Planted {
    let mut files = base.files();
    let mut edits = Vec::new();
    for (owner, bug) in bugs.iter().enumerate() {
        for (number, edit) in bug.edits.iter().cloned().enumerate() {
            let [.., find, replace] = &edit[..] else { panic!("{name}: {edit:?}") };
            let file = if edit.len() == 3 { &edit[0] } else { "p.c" };
            assert_eq!(files[file].matches(find).count(), 1, "{name}: {find}");
            let offset = files[file].find(find).unwrap();
            edits.push((file.to_owned(), offset, find.clone(), replace.clone(), owner, number));
        }
    }
    // From the top down, so that no edit moves the lines of an earlier one.
    edits.sort();
    let mut growth: BTreeMap<String, isize> = BTreeMap::new();
    for (file, offset, find, replace, owner, number) in edits {
        let (text, growth) =
            (files.get_mut(&file).unwrap(), growth.entry(file.clone()).or_default());
        let start = offset.strict_add_signed(*growth);
        assert!(text[start..].starts_with(&find), "{name}: the edits clash at {find}");
        text.replace_range(start..start + find.len(), &replace);
        *growth += replace.len() as isize - find.len() as isize;
        let lines = changed(text[..start].matches('\n').count() + 1, &find, &replace);
        bugs[owner].edited.push((file.clone(), lines.clone()));
        if number == 0 {
            (bugs[owner].file, bugs[owner].lines) = (file, lines);
        }
    }
    for (file, text) in files {
        dir.write(&format!("{folder}/{name}/{file}"), text);
    }
    Planted { name, bugs }
}

/// The replacement's lines without those that it only repeats; all of them if none is new.
fn changed(first_line: usize, find: &str, replace: &str) -> RangeInclusive<usize> {
    let lines: Vec<&str> = replace.lines().collect();
    let is_new = |line: &&str| !line.is_empty() && !find.lines().any(|old| old == *line);
    let first = lines.iter().position(is_new).unwrap_or(0);
    let last = lines.iter().rposition(is_new).unwrap_or(lines.len().saturating_sub(1));
    first_line + first..=first_line + last
}

#[test]
fn every_edit_applies_and_its_lines_are_found() {
    let dir = Dir::new();
    assert!(class(&dir, "c", Base::HandWritten, |_, _| true).len() >= 100);
    let mut planted = class(&dir, "bison", Base::Bison, |_, _| true);
    planted.extend(several(&dir, "bison", Base::Bison));
    for Planted { name, bugs } in planted {
        for bug in bugs {
            let text = dir.read(&format!("bison/{name}/{}", bug.file));
            let first = text.lines().nth(bug.lines.start() - 1).unwrap();
            assert!(bug.edits[0][2].lines().any(|new| !new.is_empty() && first.contains(new)));
        }
    }
}

#[test]
#[ignore = "needs flex and bison"]
fn the_bison_parser_is_right_and_each_witness_shows_its_bug() {
    let dir = Dir::new();
    plant(&dir, "class", Base::Bison, "base".into(), Vec::new());
    dir.sh(&format!("cp -r '{}' suite; rm suite/cminus-grade.toml", repo("testcases").display()));
    dir.grade("suite --class class").expect_full_marks("base", "");
    let planted = class(&dir, "class", Base::Bison, |_, _| true);
    for Planted { name, bugs } in &planted {
        dir.write(&format!("witnesses/{name}.in"), &bugs[0].witness);
    }
    let results = dir.grade("witnesses --class class --time-limit 0.1");
    results.expect_full_marks("base", "");
    for Planted { name, bugs } in &planted {
        let cases = column(&results.of(name)["cases"], "name");
        let own = cases.iter().position(|case| case == name).unwrap();
        let fitting: &[&str] = match bugs[0].cause.as_str() {
            "rejects" => &["rejected-valid"],
            "accepts" | "error-text" => &["accepted-invalid"],
            "dies" => &["crash", "timeout"],
            _ => &["wrong-output"],
        };
        assert!(fitting.contains(&results.verdicts(name)[own]), "{name}");
    }
}
