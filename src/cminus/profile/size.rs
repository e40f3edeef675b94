//! How large a program is, in each of the ways that overflow a fixed buffer.

use std::collections::HashSet;

use super::described;
use crate::cminus::derivation::{Derivation, Symbol};
use crate::cminus::grammar::Rule;
use crate::cminus::lexer::comments;
use crate::cminus::token::{Kind, Token};
use crate::text::Span;

described! {
    /// Each description has `N` where the number goes. The particular come before the general.
    Measure {
        NameLength: "a name of N characters",
        NumberValue: "a number as large as N",
        ArraySize: "an array size as large as N",
        CommentLength: "a comment of N characters",
        Params: "N parameters",
        Arguments: "N arguments",
        Locals: "N declarations in one block",
        Statements: "N statements in one block",
        Functions: "N functions",
        Declarations: "N top-level declarations",
        Parentheses: "parentheses N deep",
        Calls: "calls N deep",
        Indexes: "indexes N deep",
        Assignments: "a chain of N `=`",
        Factors: "a chain of N `*` or `/`",
        Terms: "a chain of N `+` or `-`",
        ElseIfs: "a chain of N `else if`",
        Blocks: "blocks N deep",
        Controls: "`if` or `while` N deep",
        Depth: "a tree N levels deep",
        Names: "N different names",
        LineLength: "a line of N characters",
        Lines: "N lines",
        Tokens: "N tokens",
        Bytes: "N bytes of text",
    }
}

impl Measure {
    pub fn with_number(self, number: impl std::fmt::Display) -> String {
        self.describe().replace('N', &number.to_string())
    }

    /// The most that a short program written by hand has, and any sensible buffer holds.
    pub fn usual(self) -> u64 {
        match self {
            Self::NameLength => 15,
            Self::NumberValue => i32::MAX as u64,
            Self::ArraySize => 1_000,
            Self::CommentLength | Self::LineLength => 79,
            Self::Params | Self::Arguments | Self::Terms | Self::Factors => 5,
            Self::Locals | Self::Functions => 5,
            Self::Statements | Self::Declarations | Self::Depth => 9,
            Self::Parentheses | Self::Calls | Self::Indexes | Self::Blocks | Self::Controls => 3,
            Self::Assignments | Self::ElseIfs => 3,
            Self::Names => 12,
            Self::Lines => 50,
            Self::Tokens => 80,
            Self::Bytes => 750,
        }
    }

    /// The size that a reasonable student parser should handle.
    pub fn bound(self) -> u64 {
        match self {
            Self::NameLength => 300,
            Self::NumberValue | Self::ArraySize => i32::MAX as u64,
            Self::CommentLength | Self::LineLength => 5_000,
            Self::Params | Self::Arguments | Self::Assignments | Self::ElseIfs => 70,
            Self::Locals | Self::Statements | Self::Functions | Self::Declarations => 300,
            Self::Parentheses | Self::Calls | Self::Indexes | Self::Blocks | Self::Controls => 70,
            Self::Terms | Self::Factors | Self::Depth => 200,
            Self::Names => 300,
            Self::Lines => 1_100,
            Self::Tokens => 5_000,
            Self::Bytes => 20_000,
        }
    }
}

/// The largest value of each measure, and where it is.
#[derive(Clone, Default)]
pub struct Sizes([(u64, Span); Measure::ALL.len()]);

impl Sizes {
    pub fn get(&self, measure: Measure) -> u64 {
        self.0[measure as usize].0
    }

    /// `None` for a measure of the whole file.
    pub fn span(&self, measure: Measure) -> Option<Span> {
        Some(self.0[measure as usize].1).filter(|span| span.start < span.end)
    }

    /// Takes the larger of each, and says whether any grew.
    pub fn include(&mut self, other: &Sizes) -> bool {
        let grown = self
            .0
            .iter_mut()
            .zip(other.0)
            .filter(|(own, other)| other.0 > own.0)
            .map(|(own, other)| *own = other);
        grown.count() > 0
    }

    fn raise(&mut self, measure: Measure, value: usize, span: Span) {
        if value as u64 > self.get(measure) {
            self.0[measure as usize] = (value as u64, span);
        }
    }
}

/// Measures that add up from a construct's parts.
const NESTED: [Measure; 10] = [
    Measure::Depth,
    Measure::Parentheses,
    Measure::Calls,
    Measure::Indexes,
    Measure::Blocks,
    Measure::Controls,
    Measure::Assignments,
    Measure::Factors,
    Measure::Terms,
    Measure::ElseIfs,
];

pub(super) fn scan(source: &str, derivation: &Derivation, tokens: &[Token], sizes: &mut Sizes) {
    let whole = Span::default();
    let mut names = HashSet::new();
    let mut gap_start = 0;
    for token in tokens
        .iter()
        .copied()
        .chain([Token { kind: Kind::End, span: Span::new(source.len(), source.len()) }])
    {
        for comment in comments(source, Span { start: gap_start, end: token.span.start }) {
            sizes.raise(Measure::CommentLength, comment.range().len(), comment);
        }
        gap_start = token.span.end;
        if token.kind == Kind::Id && names.insert(token.span.of(source)) {
            sizes.raise(Measure::NameLength, token.span.range().len(), token.span);
        }
    }
    sizes.raise(Measure::Names, names.len(), whole);
    sizes.raise(Measure::LineLength, source.lines().map(str::len).max().unwrap_or(0), whole);
    sizes.raise(Measure::Lines, source.lines().count(), whole);
    sizes.raise(Measure::Tokens, tokens.len(), whole);
    sizes.raise(Measure::Bytes, source.len(), whole);

    // One entry for each step that has no parent yet.
    let mut open: Vec<[usize; NESTED.len()]> = Vec::new();
    let mut functions = 0;
    for (index, step) in derivation.steps.iter().enumerate() {
        let mut depths = [0; NESTED.len()];
        if let Symbol::Rule(rule) = step.symbol {
            let parts = derivation.children(index);
            for below in open.drain(open.len() - parts.len()..) {
                depths = std::array::from_fn(|at| depths[at].max(below[at]));
            }
            let is_else_if = rule == Rule::IfElse
                && matches!(derivation.construct(parts[6]).1, Rule::If | Rule::IfElse);
            for (depth, measure) in depths.iter_mut().zip(NESTED) {
                if adds_level(measure, rule, is_else_if) {
                    *depth += 1;
                    sizes.raise(measure, *depth, step.span);
                }
            }
            functions += usize::from(rule == Rule::Function);
            let mut count = |measure, list| {
                sizes.raise(measure, derivation.list(list).len(), derivation.steps[list].span)
            };
            let value = |token: usize| {
                derivation.steps[token].span.of(source).parse().unwrap_or(usize::MAX)
            };
            match rule {
                Rule::Program => count(Measure::Declarations, parts[0]),
                Rule::SomeParams => count(Measure::Params, parts[0]),
                Rule::SomeArgs => count(Measure::Arguments, parts[0]),
                Rule::Block => [(Measure::Locals, 1), (Measure::Statements, 2)]
                    .into_iter()
                    .for_each(|(measure, at)| count(measure, parts[at])),
                Rule::Number => sizes.raise(Measure::NumberValue, value(parts[0]), step.span),
                Rule::ArrayDeclaration => {
                    sizes.raise(Measure::ArraySize, value(parts[3]), step.span)
                }
                _ => {}
            }
        }
        open.push(depths);
    }
    sizes.raise(Measure::Functions, functions, whole);
}

fn adds_level(measure: Measure, rule: Rule, is_else_if: bool) -> bool {
    match measure {
        Measure::Parentheses => rule == Rule::Parentheses,
        Measure::Calls => rule == Rule::Call,
        Measure::Indexes => rule == Rule::Element,
        Measure::Depth => {
            use Rule::*;
            (rule.binding().is_some() && rule.length() > 1)
                || matches!(rule, Variable | Element | Call | SomeArgs)
                || matches!(rule, Block | If | IfElse | While | ReturnValue)
        }
        Measure::Blocks => rule == Rule::Block,
        Measure::Controls => matches!(rule, Rule::If | Rule::IfElse | Rule::While) && !is_else_if,
        Measure::Assignments => rule == Rule::Assignment,
        Measure::Factors => rule == Rule::Product,
        Measure::Terms => rule == Rule::Sum,
        _ => is_else_if,
    }
}
