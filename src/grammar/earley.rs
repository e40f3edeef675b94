//! Earley's recogniser, which takes any grammar. It looks one token ahead, so it is linear on the
//! grammars that courses use.

use super::lexicon::TerminalId;
use super::rules::{END, Grammar, NonterminalId, RuleId, Symbol};

/// A very ambiguous grammar gives up, as if at an error, rather than fill the memory.
const MAX_ITEMS_PER_TOKEN: usize = 2000;

/// A rule of which the symbols before `dot` have been read, from the token `origin` on.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub rule: u32,
    pub dot: u32,
    pub origin: u32,
    /// The same item before its last symbol was read.
    pub previous: u32,
    /// The finished item for that symbol; `None` for a token or an empty nonterminal.
    pub child: Option<u32>,
}

/// The items for the tokens so far. Tokens can be taken back, which makes it cheap to try repairs.
pub struct Chart<'g> {
    grammar: &'g Grammar,
    start: NonterminalId,
    pub(super) items: Vec<Item>,
    /// For each position, the range of the items that reading the token before it gave. The items
    /// that follow from those stand after them, once the next token is known.
    sets: Vec<(usize, usize)>,
    /// For each origin, the items of the newest set that a finished rule has advanced.
    advanced: Vec<Vec<(u32, u32)>>,
}

impl<'g> Chart<'g> {
    pub fn new(grammar: &'g Grammar, start: NonterminalId) -> Self {
        Self { grammar, start, items: Vec::new(), sets: vec![(0, 0)], advanced: Vec::new() }
    }

    /// How many tokens have been read.
    pub fn position(&self) -> usize {
        self.sets.len() - 1
    }

    /// Goes back to an earlier position.
    pub fn rewind(&mut self, position: usize) {
        self.sets.truncate(position + 1);
        self.items.truncate(self.sets[self.position()].1);
    }

    /// Reads a token, if some program goes on with it.
    pub fn push(&mut self, terminal: TerminalId) -> bool {
        let (from, to) = self.close(terminal);
        for index in from..to {
            let item = self.items[index];
            if self.next_symbol(item) == Some(Symbol::Terminal(terminal)) {
                self.items.push(Item {
                    dot: item.dot + 1,
                    previous: index as u32,
                    child: None,
                    ..item
                });
            }
        }
        let goes_on = self.items.len() > to && to < MAX_ITEMS_PER_TOKEN * (self.sets.len() + 100);
        self.sets.extend(goes_on.then_some((to, self.items.len())));
        goes_on
    }

    /// Whether the tokens so far are a whole program.
    pub fn is_complete(&mut self) -> bool {
        let may_be_empty = self.grammar.nonterminals[self.start].cost == 0;
        self.root().is_some() || (self.position() == 0 && may_be_empty)
    }

    /// The finished item for the whole text.
    pub(super) fn root(&mut self) -> Option<u32> {
        let (from, to) = self.close(END);
        let is_root = |&index: &usize| {
            let item = self.items[index];
            let is_start = self.grammar.rules[item.rule as usize].left == self.start;
            is_start && item.origin == 0 && self.next_symbol(item).is_none()
        };
        (from..to).find(is_root).map(|index| index as u32)
    }

    fn next_symbol(&self, item: Item) -> Option<Symbol> {
        self.grammar.rules[item.rule as usize].right.get(item.dot as usize).copied()
    }

    /// Adds all that follows from the newest set, given the next token, and gives the set's range.
    fn close(&mut self, next: TerminalId) -> (usize, usize) {
        let (grammar, here) = (self.grammar, self.position());
        self.rewind(here);
        self.advanced.resize(here + 1, Vec::new());
        let from = self.sets[here].0;
        let mut is_predicted = vec![false; grammar.nonterminals.len()];
        if here == 0 {
            is_predicted[self.start] = true;
            self.predict(self.start, next);
        }
        let mut index = from;
        while let Some(&item) = self.items.get(index) {
            match self.next_symbol(item) {
                Some(Symbol::Nonterminal(wanted)) => {
                    if !std::mem::replace(&mut is_predicted[wanted], true) {
                        self.predict(wanted, next);
                    }
                    if grammar.nonterminals[wanted].cost == 0 {
                        self.advance(index, None);
                    }
                }
                None if (item.origin as usize) < here => self.complete(index, next),
                _ => {}
            }
            index += 1;
        }
        for item in &self.items[from..] {
            self.advanced[item.origin as usize].clear();
        }
        (from, index)
    }

    fn predict(&mut self, wanted: NonterminalId, next: TerminalId) {
        let (grammar, origin) = (self.grammar, self.position() as u32);
        let may_start = |&&rule: &&RuleId| grammar.rules[rule].first >> next & 1 == 1;
        for &rule in grammar.nonterminals[wanted].rules.iter().filter(may_start) {
            self.items.push(Item { rule: rule as u32, dot: 0, origin, previous: 0, child: None });
        }
    }

    fn complete(&mut self, finished: usize, next: TerminalId) {
        let Item { rule, origin, .. } = self.items[finished];
        let rule = &self.grammar.rules[rule as usize];
        if rule.follow >> next & 1 == 0 {
            return;
        }
        for waiting in self.sets[origin as usize].0..self.sets[origin as usize + 1].0 {
            if self.next_symbol(self.items[waiting]) == Some(Symbol::Nonterminal(rule.left)) {
                self.advance(waiting, Some(finished as u32));
            }
        }
    }

    /// Of several ways to one item, the first counts.
    fn advance(&mut self, index: usize, child: Option<u32>) {
        let item = self.items[index];
        let known = &mut self.advanced[item.origin as usize];
        if !known.contains(&(item.rule, item.dot)) {
            known.push((item.rule, item.dot));
            self.items.push(Item { dot: item.dot + 1, previous: index as u32, child, ..item });
        }
    }
}
