//! Making a program smaller along its grammar, while it keeps a property.

use std::collections::HashSet;

use itertools::Itertools;

use super::change::{Change, Program, changed, stretches};
use super::fair::Standing;
use super::language::Language;
use super::outline::Outline;
use crate::grammar::{Role, TOKEN_COST};
use crate::text::Span;

/// Says whether a candidate still has the property, or `None` to stop with the best so far.
pub type Holds<'a> = &'a mut dyn FnMut(&Program) -> Option<bool>;

struct Reducer<'a> {
    language: &'a Language,
    standing: Standing,
    best: Program,
    tried: HashSet<blake3::Hash>,
    holds: Holds<'a>,
}

/// Every candidate is as fair as `start`.
pub fn reduce(start: Program, language: &Language, holds: Holds) -> Program {
    let tried = HashSet::from([blake3::hash(start.source().as_bytes())]);
    let standing = Standing::of(&start.base, language);
    let mut reducer = Reducer { language, standing, best: start, tried, holds };
    loop {
        let before = reducer.best.clone();
        if reducer.round().is_none() || reducer.best == before {
            return reducer.best;
        }
    }
}

impl Reducer<'_> {
    fn round(&mut self) -> Option<()> {
        let language = self.language;
        self.take(self.best.with(&language.odd_gaps(&self.best.base)))?;
        self.cut_parts()?;
        self.each(|program| {
            let Some((span, text)) = &program.error else { return Vec::new() };
            let shorter =
                text_cuts(text, language).into_iter().filter_map(|cut| changed(text, &cut));
            shorter.map(|text| Program { error: Some((*span, text)), ..program.clone() }).collect()
        })?;
        for changes in [shorter_words, plainer_gaps] {
            self.each(|program| {
                changes(&program.base, language).iter().filter_map(|it| program.with(it)).collect()
            })?;
        }
        Some(())
    }

    /// Says whether the candidate is the new best.
    fn take(&mut self, candidate: Option<Program>) -> Option<bool> {
        let is_new = |it: &Program| self.tried.insert(blake3::hash(it.source().as_bytes()));
        let Some(candidate) = candidate.filter(is_new) else { return Some(false) };
        let is_better = self.standing.allows(&candidate.base) && (self.holds)(&candidate)?;
        if is_better {
            self.best = candidate;
        }
        Some(is_better)
    }

    /// After a success it goes on where it was, since what just failed would mostly fail again.
    fn each(&mut self, candidates_of: impl Fn(&Program) -> Vec<Program>) -> Option<()> {
        let (mut candidates, mut next) = (candidates_of(&self.best), 0);
        while let Some(candidate) = candidates.get(next).cloned() {
            match self.take(Some(candidate))? {
                true => (candidates, next) = (candidates_of(&self.best), next.saturating_sub(2)),
                false => next += 1,
            }
        }
        Some(())
    }

    /// Takes up the parts from the largest to the smallest.
    fn cut_parts(&mut self) -> Option<()> {
        let (language, mut done) = (self.language, 0);
        'changed: loop {
            let current = self.best.clone();
            let Some(outline) = Outline::of(&current.base, language) else { return Some(()) };
            let (is_plain, before) =
                (language.odd_gaps(&current.base).is_empty(), cost(&current.base, language));
            for part in outline.parts().into_iter().skip(done) {
                for cut in outline.cuts(part) {
                    let candidate = current
                        .with(&cut)
                        .and_then(|program| self.standing.admit(&current.base, program, language))
                        .filter(|program| cost(&program.base, language) < before)
                        .and_then(|program| match is_plain {
                            true => program.with(&language.odd_gaps(&program.base)),
                            false => Some(program),
                        });
                    if self.take(candidate)? {
                        continue 'changed;
                    }
                }
                done += 1;
            }
            return Some(());
        }
    }
}

/// Each cut lowers this, so shrinking ends.
fn cost(text: &str, language: &Language) -> u32 {
    let of_role = |role| TOKEN_COST + u32::from(matches!(role, Role::Name | Role::Constant));
    language.tokens(text).iter().map(|token| of_role(token.role)).sum()
}

/// Cuts in a text that need not parse: stretches of lines, of tokens, and then of characters.
fn text_cuts(text: &str, language: &Language) -> Vec<Change> {
    let lines = text.match_indices('\n').map(|(at, _)| at as u32 + 1).collect();
    let tokens = language.tokens(text).iter().map(|token| token.span.start).collect();
    let characters = text.char_indices().map(|(at, _)| at as u32).collect();
    let between =
        |starts: Vec<u32>| cuts_between([vec![0], starts, vec![text.len() as u32]].concat());
    [lines, tokens, characters].into_iter().flat_map(between).collect()
}

fn cuts_between(mut bounds: Vec<u32>) -> impl Iterator<Item = Change> {
    bounds.dedup();
    let stretches = stretches(bounds.len() - 1).take(64);
    stretches
        .map(move |it| vec![(Span { start: bounds[it.start], end: bounds[it.end] }, String::new())])
}

/// Shorter names and smaller numbers.
fn shorter_words(text: &str, language: &Language) -> Vec<Change> {
    let tokens = language.tokens(text).into_iter();
    let words = tokens.filter(|token| matches!(token.role, Role::Name | Role::Number));
    let long =
        words.map(|token| token.span.of(text)).filter(|word| word.len() > 1 && *word != "main");
    let unused = language.fresh_name(text);
    let shorter = |long: &str| {
        let short = long.parse().map_or(unused.clone(), |value: u64| (1 + value % 9).to_string());
        language.respelling(text, |word| {
            (word == long && short.len() < long.len()).then(|| short.clone())
        })
    };
    long.unique().take(40).map(shorter).collect()
}

/// Plain gaps in place of odd ones, and shorter comments.
fn plainer_gaps(text: &str, language: &Language) -> Vec<Change> {
    let odd = language.odd_gaps(text);
    let mut changes = stretches(odd.len()).take(64).map(|range| odd[range].to_vec()).collect_vec();
    for (span, _) in odd.iter().filter(|(span, _)| span.range().len() > 1).take(8) {
        let starts = span.of(text).char_indices().map(|(at, _)| span.start + at as u32);
        changes.extend(cuts_between(starts.chain([span.end]).collect()));
    }
    // What was inside a comment must not become code, nor the other way round.
    let words = language.words(text);
    changes.retain(|change| {
        changed(text, change).is_some_and(|other| language.words(&other) == words)
    });
    changes
}
