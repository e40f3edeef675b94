//! What one run of the traced variant did, read from what its runtime wrote.

use std::collections::HashSet;

use super::grammar::{Derivation, Rule};
use super::scanner::{self, Match};
use crate::record::Key;

/// A place in the machine code, or a line of Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// Tells apart the executables of a hand-in that has several.
    pub executable: u32,
    code: u32,
}

impl Point {
    const COMPARISON: u32 = 1 << 30;
    const CALL: u32 = 1 << 29;

    pub fn address(self) -> u32 {
        self.code % Self::CALL
    }

    /// The number of a script, and the line in it.
    pub fn in_script(self) -> (u32, usize) {
        (self.address() >> 16, self.address() as usize % (1 << 16))
    }

    pub fn is_comparison(self) -> bool {
        self.code & Self::COMPARISON != 0
    }

    pub fn is_call(self) -> bool {
        self.code & Self::CALL != 0
    }
}

/// Something that a run can do or not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    Visit(Point),
    Edge(Point, Point),
    /// An edge after a certain block, as in a loop's second turn.
    Path(Point, Point, Point),
    /// A rule of the scanner, by its line.
    Match(u32),
    Misread(u32),
    Reduce(Rule),
    /// A rule, and the one that made its symbol at this position.
    Nest(Rule, usize, Rule),
}

#[derive(Default)]
pub struct Trace {
    pub executables: Vec<(u32, String)>,
    pub scripts: Vec<(u32, String)>,
    /// In the order in which they first happened, the grammar's before the code's.
    pub features: Vec<Feature>,
    set: HashSet<Feature>,
    /// If it was stopped for making no progress: where it went round, and how deep in calls.
    pub spinning: Vec<(u32, Point)>,
    pub matches: Vec<Match>,
    pub derivation: Derivation,
    edges: Vec<(Point, Point)>,
    path: String,
}

fn numbers(words: &str) -> impl Iterator<Item = u32> {
    words.split(' ').filter_map(|word| u32::from_str_radix(word, 16).ok())
}

impl Trace {
    /// `None` unless it is whole.
    pub fn read(log: &str, source: &str) -> Option<Self> {
        let mut trace = Self::default();
        // The processes of a pipeline end in any order.
        let mut parts: Vec<&str> = log.strip_suffix("\nend\n")?.split("\nend\n").collect();
        parts.sort();
        for part in parts {
            trace.read_process(part)?;
        }
        trace.matches = scanner::placed(std::mem::take(&mut trace.matches), source);
        let misread = scanner::misread(&trace.matches, source).into_iter().map(Feature::Misread);
        trace.features.splice(0..0, misread);
        trace.features.retain(|&feature| trace.set.insert(feature));
        Some(trace)
    }

    fn read_process(&mut self, log: &str) -> Option<()> {
        let mut lines = log.lines();
        let name = lines.next()?.strip_prefix("executable ")?;
        let executable = u32::from_str_radix(&Key::of(&name).to_string()[..8], 16).ok()?;
        self.executables.push((executable, name.into()));
        self.edges.clear();
        let point = |code| Point { executable, code };
        let mut values = Vec::new();
        for line in lines {
            let (event, rest) = line.split_once(' ').unwrap_or((line, ""));
            if event == "path" {
                self.path = rest.into();
                continue;
            } else if event == "script" {
                let (number, path) = rest.split_once(' ')?;
                self.scripts.push((numbers(number).next()?, path.into()));
                continue;
            }
            values.clear();
            values.extend(numbers(rest));
            match (event, &values[..]) {
                ("edge", &[before, from, to, ref depth @ ..]) => {
                    let (before, from, to) = (point(before), point(from), point(to));
                    self.edges.push((from, to));
                    self.spinning.extend(depth.first().map(|&depth| (depth, to)));
                    let path = Feature::Path(before, from, to);
                    self.features.extend([Feature::Edge(from, to), Feature::Visit(to), path]);
                }
                ("match", &[line, length, first]) => {
                    self.matches.push(Match { line, start: 0, length, first });
                    self.features.push(Feature::Match(line));
                }
                ("state", &[state]) => self.derivation.enter(state, &mut self.features),
                ("reduce", &[number, line]) => {
                    self.derivation.start(Rule { number, line });
                    self.features.push(Feature::Reduce(Rule { number, line }));
                }
                ("child", []) => self.derivation.take_child(),
                ("pop", []) => self.derivation.give_up(),
                _ => return None,
            }
        }
        Some(())
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.set.contains(&feature)
    }

    /// The last point before two runs go different ways.
    pub fn parting(&self, other: &Self) -> Option<Point> {
        let mut steps = self.steps().zip(other.steps());
        let (own, theirs) = steps.find(|(own, theirs)| own != theirs)?;
        (own.0 == theirs.0).then_some(own.0)
    }

    fn steps(&self) -> impl Iterator<Item = (Point, Point)> {
        numbers(&self.path).filter_map(|edge| self.edges.get(edge as usize).copied())
    }
}
