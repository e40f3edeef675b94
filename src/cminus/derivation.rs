//! The concrete syntax tree: every nonterminal and every token.

use super::fault::Fault;
use super::grammar::Rule;
use super::parser::{self, Listener};
use super::token::{Kind, Token};
use crate::text::Span;
use crate::tree::{Builder, Sink, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Token(Kind),
    Rule(Rule),
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub symbol: Symbol,
    pub span: Span,
    /// The index of the first step of the subtree.
    pub first: usize,
}

/// Steps in post-order. After an error it holds what was complete by then.
#[derive(Default)]
pub struct Derivation {
    pub steps: Vec<Step>,
    /// The steps that have no parent yet.
    roots: Vec<usize>,
}

impl Listener for Derivation {
    fn shift(&mut self, token: Token) {
        let first = self.steps.len();
        self.roots.push(first);
        self.steps.push(Step { symbol: Symbol::Token(token.kind), span: token.span, first });
    }

    fn reduce(&mut self, rule: Rule) {
        let index = self.steps.len();
        let end = self.steps.last().map_or(0, |step| step.span.end);
        let children = self.roots.split_off(self.roots.len().saturating_sub(rule.length()));
        let mut spans = children.iter().map(|&child| self.steps[child].span);
        let start = spans.find(|span| span.start < span.end).map_or(end, |span| span.start);
        let first = children.first().map_or(index, |&child| self.steps[child].first);
        self.roots.push(index);
        self.steps.push(Step { symbol: Symbol::Rule(rule), span: Span { start, end }, first });
    }
}

impl Derivation {
    pub fn of(source: &str) -> Result<Self, Fault> {
        let mut derivation = Self::default();
        parser::parse_with(source, &mut derivation)?;
        Ok(derivation)
    }

    pub fn children(&self, index: usize) -> Vec<usize> {
        let mut children = Vec::new();
        let mut end = index;
        while end > self.steps[index].first {
            children.push(end - 1);
            end = self.steps[end - 1].first;
        }
        children.reverse();
        children
    }

    pub fn rule(&self, index: usize) -> Option<Rule> {
        match self.steps[index].symbol {
            Symbol::Rule(rule) => Some(rule),
            Symbol::Token(_) => None,
        }
    }

    /// The step and production that a nonterminal comes down to, past those that only pass on.
    pub fn construct(&self, mut index: usize) -> (usize, Rule) {
        while self.rule(index).is_some_and(|rule| rule.length() == 1)
            && self.rule(index - 1).is_some()
        {
            index -= 1;
        }
        (index, self.rule(index).unwrap_or(Rule::Program))
    }

    /// The items of a left-recursive list, in source order.
    pub fn list(&self, mut index: usize) -> Vec<usize> {
        let mut items = Vec::new();
        loop {
            let parts = self.children(index);
            items.extend(parts.last());
            if parts.len() < 2 {
                items.reverse();
                return items;
            }
            index = parts[0];
        }
    }

    pub fn to_tree(&self, source: &str) -> Tree {
        let mut builder = Builder::default();
        let mut pending = vec![self.roots.last().copied()];
        while let Some(next) = pending.pop() {
            let Some(index) = next else {
                builder.close();
                continue;
            };
            let step = self.steps[index];
            match step.symbol {
                Symbol::Rule(rule) => {
                    builder.open(rule.left(), 0);
                    if rule.length() == 0 {
                        builder.leaf("ε");
                    }
                }
                Symbol::Token(kind) => {
                    builder.open(kind.spelling(), 0);
                    if matches!(kind, Kind::Id | Kind::Num) {
                        builder.leaf(step.span.of(source));
                    }
                }
            }
            pending.push(None);
            pending.extend(self.children(index).into_iter().rev().map(Some));
        }
        builder.finish()
    }
}
