//! Programs for code generators: making fair ones, making them smaller, and telling two apart.
//!
//! A program is fair if it ends, and relies on nothing that the language leaves open.

mod builder;
mod contrast;
mod edits;
mod feature;
mod names;
mod print;
mod shrink;
mod syntax;
#[cfg(test)]
mod tests;
mod theme;
mod twins;

use std::collections::HashSet;

use strum::VariantArray;

pub use contrast::{Construct, Contrast, Family, Part, Place, Storage};
pub use feature::Feature;
pub use names::NameKind;
pub use shrink::shrink;
pub use syntax::Operator;
pub use twins::{retrials, twins};

use super::dice::Dice;
use crate::cminus::lexer::Lexer;
use crate::cminus::run::{self, End, Execution, Limits};
use crate::cminus::token::Kind;
use syntax::Syntax;
use theme::Theme;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Runnable {
    pub source: String,
    pub stdin: String,
    /// What the program is mainly about, fit for a file name.
    pub topic: &'static str,
}

impl Runnable {
    /// A program that was not generated, such as a suite's.
    pub fn stored(source: &str, stdin: &str) -> Self {
        Self { source: source.into(), stdin: stdin.into(), topic: "stored" }
    }

    /// The same program without comments, in the layout that its twins have.
    pub fn laid_out(&self) -> Option<Self> {
        Study::of(self).map(|study| study.with(&study.tree))
    }

    /// With a number in place of each element at which the program halts, or index 0 if it is
    /// assigned to.
    pub fn without_negative_index(&self) -> Option<Self> {
        let mut program = self.clone();
        for _ in 0..8 {
            let limits = Limits { steps: 1_000_000, ..Limits::default() };
            let End::NegativeIndex(index) =
                run::execute(&program.source, &self.stdin, limits).ok()?.end
            else {
                break;
            };
            let array = index.of(&program.source).split('[').next()?;
            let next = Lexer::new(&program.source[index.end as usize..]).next()?;
            let instead =
                if next.kind == Kind::Assign { format!("{array}[0]") } else { "1".into() };
            program.source.replace_range(index.range(), &instead);
        }
        Some(program)
    }

    pub fn tokens(&self) -> usize {
        Lexer::new(&self.source).count()
    }
}

/// An endless series of distinct fair programs, small ones first.
pub struct Programs {
    dice: Dice,
    made: HashSet<String>,
}

impl Programs {
    pub fn new(seed: u64) -> Self {
        Self { dice: Dice::new(seed), made: HashSet::new() }
    }
}

impl Iterator for Programs {
    type Item = Runnable;

    fn next(&mut self) -> Option<Runnable> {
        const MOST_STEPS: u32 = 3000;
        const TRIES_PER_MIX: usize = 30;
        // Each round gives each theme a turn. In the first they come alone, so that one common
        // bug does not hide the others.
        let (count, all) = (self.made.len(), Theme::VARIANTS);
        let (round, lead) = (count / all.len(), all[count % all.len()]);
        loop {
            let mut themes = vec![lead];
            let others = if round == 0 { 0 } else { 1 + self.dice.below(round.min(4)) };
            themes.extend((0..others).map(|_| self.dice.pick(all)));
            for _ in 0..TRIES_PER_MIX {
                let size = 2 + self.dice.below(1 + round.min(3));
                let (source, stdin) = builder::build(&themes, size, &mut self.dice);
                let limits = Limits { steps: MOST_STEPS, ..Limits::default() };
                let execution = run::execute(&source, &stdin, limits);
                if !execution
                    .is_ok_and(|execution| execution.is_fair() && !execution.printed.is_empty())
                {
                    continue;
                }
                let draft = Runnable { source, stdin, topic: lead.into() };
                let Some(mut study) = Study::within(draft, MOST_STEPS) else { continue };
                study.drop_unread_input();
                let program = study.with(&study.tree);
                if self.made.insert(program.source.clone()) {
                    return Some(program);
                }
            }
        }
    }
}

/// A valid program that ends, with its tree and what happened when it ran.
struct Study {
    program: Runnable,
    tree: Syntax,
    execution: Execution,
}

impl Study {
    fn of(program: &Runnable) -> Option<Self> {
        Self::within(program.clone(), Limits::default().steps)
    }

    fn within(program: Runnable, steps: u32) -> Option<Self> {
        let ast = run::checked(&program.source).ok()?;
        let (execution, seen) =
            run::observe(&ast, &program.stdin, Limits { steps, ..Limits::default() });
        if matches!(execution.end, End::Stopped(..)) {
            return None;
        }
        let tree = Syntax::of(&ast, &seen)?;
        Some(Self { program, tree, execution })
    }

    /// The same input and topic with another tree.
    fn with(&self, tree: &Syntax) -> Runnable {
        let Runnable { stdin, topic, .. } = &self.program;
        Runnable { source: print::program(tree), stdin: stdin.clone(), topic }
    }

    fn drop_unread_input(&mut self) {
        let calls = self.tree.nodes().filter(|node| node.calls("input"));
        let read: usize = calls.map(|call| call.seen.times as usize).sum();
        self.program.stdin = self.program.stdin.split_inclusive('\n').take(read).collect();
    }

    /// An edit may make a program somewhat slower, but not endless.
    fn allowance(&self) -> u32 {
        self.execution.steps.saturating_mul(2).saturating_add(500)
    }

    /// Studies a changed program, if it relies on nothing that this one does not.
    fn relative(&self, changed: Runnable) -> Option<Self> {
        let changed = Self::within(changed, self.allowance())?;
        let (old, new) = (&self.execution, &changed.execution);
        let is_as_fair = new.reliances.iter().all(|kind| old.reliances.contains(kind))
            && (new.end == End::Finished || old.end != End::Finished);
        is_as_fair.then_some(changed)
    }
}
