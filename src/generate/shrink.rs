//! Making a program smaller along its grammar, while it keeps a property.
//!
//! An invalid program shrinks by its valid base, with the edit carried along, so it stays one
//! step from a valid program.

use std::collections::{BTreeMap, HashSet};

use super::words::plain_name;
use super::{Edit, Program, layout};
use crate::cminus::Stage;
use crate::cminus::derivation::Derivation;
use crate::cminus::grammar::Rule;
use crate::cminus::lexer::Lexer;
use crate::cminus::profile::Slot;
use crate::cminus::token::Kind;
use crate::text::Span;

/// Replacements that are made together, in source order.
pub type Change = Vec<(Span, String)>;

/// As [`reduce`], through fair programs only.
pub fn shrink(
    program: Program,
    stage: Stage,
    holds: &mut dyn FnMut(&Program) -> Option<bool>,
) -> Program {
    reduce(program, &mut |smaller| {
        if smaller.is_fair(stage) { holds(smaller) } else { Some(false) }
    })
}

/// `holds` says whether a candidate still has the property, or `None` to stop with the best so far.
pub fn reduce(mut best: Program, holds: &mut dyn FnMut(&Program) -> Option<bool>) -> Program {
    type Pass = (fn(&Program) -> Vec<Change>, fn(&Program, &Change) -> Option<Program>);
    let passes: [Pass; 5] = [
        (|program| vec![odd_gaps(&program.base)], in_base),
        (|program| cuts(&program.base), in_base),
        (|program| program.edit.iter().flat_map(|edit| of_text(&edit.text)).collect(), in_edit),
        (|program| of_words(&program.base), in_base),
        (|program| of_gaps(&program.base), in_base),
    ];
    let mut tried = HashSet::from([blake3::hash(best.source().as_bytes())]);
    loop {
        let start = best.clone();
        for (changes_of, apply) in passes {
            let (mut changes, mut next) = (changes_of(&best), 0);
            while let Some(change) = changes.get(next) {
                let candidate = apply(&best, change)
                    .filter(|candidate| tried.insert(blake3::hash(candidate.source().as_bytes())));
                match candidate.map(|candidate| (holds(&candidate), candidate)) {
                    Some((None, _)) => return best,
                    Some((Some(true), candidate)) => {
                        best = candidate;
                        changes = changes_of(&best);
                        // Earlier changes failed and mostly still would; the next round retries them.
                        next = next.saturating_sub(2);
                    }
                    _ => next += 1,
                }
            }
        }
        if best == start {
            return best;
        }
    }
}

/// Every change to a valid program's tree that the shrinker would try.
pub fn cuts(source: &str) -> Vec<Change> {
    Outline::of(source).map(|outline| outline.of_structure()).unwrap_or_default()
}

pub fn changed(source: &str, change: &Change) -> Option<String> {
    let (mut text, mut copied) = (String::new(), 0);
    for (span, replacement) in change {
        text.extend([source.get(copied..span.start as usize)?, replacement]);
        copied = span.end as usize;
    }
    Some(text + source.get(copied..)?)
}

/// By how many bytes a change makes a text longer.
pub fn growth<'a>(change: impl IntoIterator<Item = &'a (Span, String)>) -> i64 {
    change.into_iter().map(|(span, text)| text.len() as i64 - span.range().len() as i64).sum()
}

/// `None` if the change would swallow an end of the edit.
fn in_base(program: &Program, change: &Change) -> Option<Program> {
    let moved = |offset: u32| {
        let shift = growth(change.iter().filter(|(span, _)| span.end <= offset));
        change
            .iter()
            .all(|(span, _)| offset <= span.start || offset >= span.end)
            .then(|| (i64::from(offset) + shift) as u32)
    };
    let edit = match &program.edit {
        Some(edit) => Some(Edit {
            span: Span { start: moved(edit.span.start)?, end: moved(edit.span.end)? },
            text: edit.text.clone(),
        }),
        None => None,
    };
    Some(Program { base: changed(&program.base, change)?, edit, topic: program.topic })
}

fn in_edit(program: &Program, change: &Change) -> Option<Program> {
    let edit = program.edit.as_ref()?;
    let edit = Edit { span: edit.span, text: changed(&edit.text, change)? };
    Some(Program { edit: Some(edit), ..program.clone() })
}

/// Cuts in a text that need not parse: stretches of lines, of tokens, and then of characters.
fn of_text(text: &str) -> Vec<Change> {
    let lines = text.match_indices('\n').map(|(at, _)| at as u32 + 1).collect();
    let tokens = Lexer::new(text).map(|token| token.span.start).collect();
    let characters = text.char_indices().map(|(at, _)| at as u32).collect();
    let between =
        |starts: Vec<u32>| cuts_between([vec![0], starts, vec![text.len() as u32]].concat());
    [lines, tokens, characters].into_iter().flat_map(between).collect()
}

fn cuts_between(mut bounds: Vec<u32>) -> impl Iterator<Item = Change> {
    bounds.dedup();
    stretches(bounds.len() - 1)
        .take(64)
        .map(move |range| vec![cut(bounds[range.start], bounds[range.end])])
}

struct Outline<'s> {
    source: &'s str,
    derivation: Derivation,
}

fn cut(start: u32, end: u32) -> (Span, String) {
    (Span { start, end }, String::new())
}

/// Halves, quarters and so on of a list, down to single items.
fn stretches(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let widths =
        std::iter::successors(Some(length), |&width| (width > 1).then(|| width.div_ceil(2)));
    widths.filter(|&width| width > 0).flat_map(move |width| {
        (0..length).step_by(width).map(move |start| start..length.min(start + width))
    })
}

impl<'s> Outline<'s> {
    fn of(source: &'s str) -> Option<Self> {
        Some(Self { source, derivation: Derivation::of(source).ok()? })
    }

    fn span(&self, step: usize) -> Span {
        self.derivation.steps[step].span
    }

    fn text(&self, step: usize) -> &'s str {
        self.span(step).of(self.source)
    }

    fn steps_of(&self, rule: Rule) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.derivation.steps.len())
            .filter(move |&step| self.derivation.rule(step) == Some(rule))
    }

    /// Changes to the tree, those that remove most first.
    fn of_structure(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for step in 0..self.derivation.steps.len() {
            let (Some(rule), whole) = (self.derivation.rule(step), self.span(step)) else {
                continue;
            };
            let parts = self.derivation.children(step);
            match rule {
                Rule::Program => changes.extend(self.without_items(parts[0])),
                Rule::Block => {
                    changes.extend([1, 2].into_iter().flat_map(|at| self.without_items(parts[at])))
                }
                Rule::Function => changes.extend(self.of_function(&parts)),
                Rule::IfElse => changes.push(vec![cut(self.span(parts[4]).end, whole.end)]),
                Rule::ArrayDeclaration => {
                    changes.push(vec![cut(self.span(parts[1]).end, self.span(parts[4]).end)])
                }
                Rule::ArrayParam => changes.push(vec![cut(self.span(parts[1]).end, whole.end)]),
                _ => {}
            }
            for (class, smallest) in [
                (Slot::Statement.admits(), (1 + step % 9).to_string()),
                (Slot::InBlock.admits(), ";".into()),
            ] {
                if class.contains(&rule) && !matches!(rule, Rule::Number | Rule::Empty) {
                    changes.push(vec![(whole, smallest)]);
                    changes.extend(self.inner_of_class(step, class).into_iter().map(|inner| {
                        vec![cut(whole.start, inner.start), cut(inner.end, whole.end)]
                    }));
                }
            }
            // `if (x) …` and `return x;` become `x;`.
            if let Some(&value) =
                parts.get(if rule == Rule::ReturnValue { 1 } else { 2 }).filter(|_| {
                    matches!(rule, Rule::If | Rule::IfElse | Rule::While | Rule::ReturnValue)
                })
            {
                changes.push(vec![
                    cut(whole.start, self.span(value).start),
                    (Span { start: self.span(value).end, end: whole.end }, ";".into()),
                ]);
            }
        }
        changes.sort_by_cached_key(|change| growth(change));
        changes
    }

    fn without_items(&self, list: usize) -> Vec<Change> {
        let items = self.derivation.list(list);
        stretches(items.len())
            .map(|range| {
                vec![cut(self.span(items[range.start]).start, self.span(items[range.end - 1]).end)]
            })
            .collect()
    }

    /// A few of the statements or expressions inside one, from the nearest to the farthest.
    fn inner_of_class(&self, step: usize, class: &[Rule]) -> Vec<Span> {
        let below = (self.derivation.steps[step].first..step).rev();
        let inner = below
            .filter(|&inner| self.derivation.rule(inner).is_some_and(|rule| class.contains(&rule)))
            .take(1024);
        inner
            .enumerate()
            .filter(|(distance, _)| *distance < 6 || distance.is_power_of_two())
            .map(|(_, inner)| self.span(inner))
            .collect()
    }

    fn of_function(&self, parts: &[usize]) -> Vec<Change> {
        let mut changes = Vec::new();
        let (heading, body) = (
            Span { start: self.span(parts[0]).start, end: self.span(parts[4]).end },
            self.span(parts[5]),
        );
        let end = self.derivation.steps.last().map_or(0, |program| program.span.end);
        // Only the last `return`'s keyword goes: what it returns may be what matters.
        let last_return = self
            .steps_of(Rule::ReturnValue)
            .rfind(|&step| body.range().contains(&(self.span(step).start as usize)));
        let keyword: Change = last_return
            .map(|step| cut(self.span(step).start, self.span(step).start + "return".len() as u32))
            .into_iter()
            .collect();
        if body.end < end {
            changes.push(
                [
                    vec![(heading, "void main(void)".into())],
                    keyword.clone(),
                    vec![cut(body.end, end)],
                ]
                .concat(),
            );
        }
        if !keyword.is_empty() {
            changes.push([vec![(self.span(parts[0]), "void".into())], keyword].concat());
        }
        if self.derivation.rule(parts[3]) != Some(Rule::SomeParams) {
            return changes;
        }
        // A parameter goes together with its argument in every call.
        let params = self.derivation.list(parts[3] - 1);
        let calls = self
            .steps_of(Rule::Call)
            .map(|call| self.derivation.children(call))
            .filter(|call| self.text(call[0]) == self.text(parts[1]));
        let lists: Vec<_> = [params.clone()]
            .into_iter()
            .chain(calls.map(|call| self.derivation.list(call[2] - 1)))
            .filter(|list| list.len() == params.len())
            .collect();
        for range in stretches(params.len()) {
            let without =
                |items: &Vec<usize>| match (range.start.checked_sub(1), items.get(range.end)) {
                    (_, Some(&next)) => {
                        cut(self.span(items[range.start]).start, self.span(next).start)
                    }
                    (Some(previous), None) => {
                        cut(self.span(items[previous]).end, self.span(items[range.end - 1]).end)
                    }
                    (None, None) => {
                        cut(self.span(items[0]).start, self.span(items[range.end - 1]).end)
                    }
                };
            let mut change: Change = lists.iter().map(without).collect();
            if range.len() == params.len() {
                change[0].1 = "void".into();
            }
            change.sort_by_key(|(span, _)| span.start);
            changes.push(change);
        }
        changes
    }
}

/// Shorter names and smaller numbers.
fn of_words(source: &str) -> Vec<Change> {
    let mut uses: BTreeMap<&str, Vec<Span>> = BTreeMap::new();
    for token in Lexer::new(source).filter(|token| matches!(token.kind, Kind::Id | Kind::Num)) {
        uses.entry(token.span.of(source)).or_default().push(token.span);
    }
    let unused = (0..26).map(plain_name).find(|name| !uses.contains_key(name.as_str()));
    let mut changes = Vec::new();
    for (word, spans) in uses.iter().filter(|(word, _)| word.len() > 1 && **word != "main") {
        let smaller = match word.parse::<u64>() {
            Ok(value) => Some((1 + value % 9).to_string()),
            Err(_) => unused.clone(),
        };
        changes
            .extend(smaller.map(|text| spans.iter().map(|&span| (span, text.clone())).collect()));
    }
    changes
}

/// The text between the tokens, and at both ends.
pub fn gaps(source: &str) -> impl Iterator<Item = Span> {
    let starts = [0].into_iter().chain(Lexer::new(source).map(|token| token.span.end));
    let ends = Lexer::new(source).map(|token| token.span.start).chain([source.len() as u32]);
    starts.zip(ends).map(|(start, end)| Span { start, end })
}

/// Each gap that is not as a person would leave it, with the plain one.
pub fn odd_gaps(source: &str) -> Change {
    let texts: Vec<&str> = Lexer::new(source).map(|token| token.span.of(source)).collect();
    let plain = gaps(source).zip(layout::plain_gaps(&texts));
    plain.filter(|(span, plain)| span.of(source) != plain).collect()
}

/// Plain gaps in place of odd ones, and shorter comments.
fn of_gaps(source: &str) -> Vec<Change> {
    let odd = odd_gaps(source);
    let mut changes: Vec<Change> =
        stretches(odd.len()).take(256).map(|range| odd[range].to_vec()).collect();
    for (span, _) in odd.iter().filter(|(span, _)| span.range().len() > 1) {
        let starts = span.of(source).char_indices().map(|(at, _)| span.start + at as u32);
        changes.extend(cuts_between(starts.chain([span.end]).collect()));
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cminus::profile::{Measure, Profile};
    use crate::generate::Programs;

    fn smallest_with(wanted: impl Fn(&str) -> bool) -> String {
        let program = Programs::new(3, Stage::Parse)
            .find(|program| program.base.len() > 300 && wanted(&program.source()))
            .unwrap();
        let source =
            shrink(program, Stage::Parse, &mut |candidate| Some(wanted(&candidate.source())))
                .source();
        Lexer::new(&source).map(|token| token.kind.spelling()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_valid_program_shrinks_to_the_construct_that_matters() {
        let has_division = |source: &str| {
            Lexer::new(source).any(|token| token.kind == Kind::Slash)
                && Profile::of(source).fault.is_none()
        };
        assert_eq!(smallest_with(has_division), "void ID ( void ) { NUM / NUM ; }");
    }

    #[test]
    fn a_size_shrinks_to_its_threshold() {
        let has_twelve = |source: &str| Profile::of(source).sizes.get(Measure::Statements) >= 12;
        assert_eq!(smallest_with(has_twelve), format!("void ID ( void ) {{ {}}}", "; ".repeat(12)));
    }
}
