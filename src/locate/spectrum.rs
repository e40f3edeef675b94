//! What the programs that fail for one cause all do, and those that work do not.

use itertools::Itertools;

use super::Pointer;
use super::trace::Feature::{self, *};
use super::trace::Trace;
use super::variant::Atlas;
use crate::record::{Clue, Deed};

/// With fewer programs that work, nearly everything is peculiar.
pub const MIN_WORKING: usize = 10;
/// If the failing programs go their own way in more places, the fault could be at any.
const MAX_PLACES: usize = 3;
/// Or if they run so many lines of their own.
const MAX_LINES: usize = 6;
/// Lines this near each other are one place.
const PLACE_HEIGHT: usize = 2;
/// A faulty line can do no harm by luck, as when the operands that it swaps are equal. So many
/// failures make up for one such run.
const FAILURES_FOR_A_PASS: usize = 6;

pub struct Spectrum<'a> {
    pub witness: &'a Trace,
    /// The other programs of the cause.
    pub members: Vec<&'a Trace>,
    /// Any that show the symptom, for whatever cause.
    pub failing: Vec<&'a Trace>,
    pub working: Vec<&'a Trace>,
    pub atlas: &'a Atlas<'a>,
}

/// How much a feature must say to count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    /// Lines, branches and rules that nothing which works has.
    Plain,
    /// Also rules within rules.
    Nested,
    /// Also a branch after a certain other.
    Combined,
    /// Lines, branches and rules that hardly anything which works has.
    Rare,
}

fn count(traces: &[&Trace], feature: Feature) -> usize {
    traces.iter().filter(|trace| trace.has(feature)).count()
}

impl Spectrum<'_> {
    /// `None` if too much is peculiar to say where the fault is.
    pub fn peculiar(&self, grain: Grain) -> Option<Vec<Pointer>> {
        let (mut entries, mut inside) = (Vec::new(), Vec::new());
        for &feature in &self.witness.features {
            let Some(passing) = self.passing(feature, grain) else { continue };
            let clue = |deed| Clue::Peculiar { deed, passing };
            let is_first = entries.is_empty();
            let mut enter = |line: Option<_>, deed| entries.extend(line.zip(Some(clue(deed))));
            let atlas = self.atlas;
            match feature {
                Match(line) => enter(atlas.in_scanner(line), Deed::UsesRule),
                Reduce(rule) => enter(atlas.in_grammar(rule.line), Deed::UsesRule),
                Nest(outer, _, inner) if grain == Grain::Nested => {
                    enter(atlas.in_grammar(outer.line), Deed::Nests);
                    inside.extend(atlas.in_grammar(inner.line).zip(Some(clue(Deed::Nests))));
                }
                NestedCall(outer, _) if grain == Grain::Nested && is_first => {
                    entries = atlas.rule(outer, clue(Deed::NestsCalls));
                }
                Path(_, from, _) if grain == Grain::Combined => {
                    enter(atlas.condition(from), Deed::Branches);
                }
                Edge(from, _) if from.is_call() => {
                    inside.extend(atlas.line(from).zip(Some(clue(Deed::Runs))));
                }
                Edge(from, to) => {
                    let is_peculiar = |point| self.passing(Visit(point), grain).is_some();
                    let reached = atlas.line(to).filter(|_| is_peculiar(to));
                    if is_peculiar(from) {
                        inside.extend(reached.zip(Some(clue(Deed::Runs))));
                    } else {
                        enter(reached, Deed::Runs);
                        enter(atlas.condition(from), Deed::Branches);
                    }
                }
                _ => {}
            }
        }
        // The scanner is not to blame for the tokens that a peculiar rule of the grammar needs.
        if entries.iter().any(|(line, _)| Some(line.file) == self.atlas.grammar) {
            entries.retain(|(line, _)| Some(line.file) != self.atlas.scanner);
        }
        let lines = entries.iter().map(|(line, _)| *line).sorted();
        let gaps = lines.tuple_windows().filter(|(above, below)| {
            above.file != below.file || below.number - above.number > PLACE_HEIGHT
        });
        let inside = inside.iter().filter(|_| !entries.is_empty());
        let all = entries.iter().chain(inside).copied().unique_by(|(line, _)| *line).collect_vec();
        let is_telling = gaps.count() < MAX_PLACES && all.len() <= MAX_LINES;
        (is_telling && self.working.len() >= MIN_WORKING).then_some(all)
    }

    /// The scanner's rule that cuts the witness wrongly, and no program that works.
    pub fn misreading(&self) -> Option<Pointer> {
        let feature @ Misread(line) = *self.witness.features.first()? else { return None };
        // The members have no say: the same gap in a pattern leaves their text to various rules.
        let line = self.atlas.in_scanner(line).filter(|_| count(&self.working, feature) == 0)?;
        Some((line, Clue::Peculiar { deed: Deed::Misreads, passing: 0 }))
    }

    /// How many working programs have the feature, if it is peculiar to the failing ones.
    fn passing(&self, feature: Feature, grain: Grain) -> Option<usize> {
        // One fault in a grammar shows in several combinations.
        let share = if matches!(feature, Nest(..) | NestedCall(..)) { 3 } else { 1 };
        if share * count(&self.members, feature) < self.members.len() {
            return None;
        }
        if grain != Grain::Rare {
            return (!self.working.iter().any(|trace| trace.has(feature))).then_some(0);
        }
        let passing = count(&self.working, feature);
        let is_rare = FAILURES_FOR_A_PASS * passing
            <= count(&self.failing, feature).max(self.members.len())
            && FAILURES_FOR_A_PASS * passing <= self.working.len();
        is_rare.then_some(passing)
    }
}
