//! Random programs that obey the semantic rules by construction.
//!
//! Wherever the grammar offers a choice, the construct used least in that place is favoured.
//! Whatever a construct needs and the scope lacks is declared at the top of the program.

use std::collections::BTreeMap;

use super::dice::Dice;
use super::words;
use crate::cminus::grammar::Rule;
use crate::cminus::profile::{Slot, Trait};
use crate::cminus::token::Kind;

const MAX_DEPTH: u32 = 4;

/// How often each trait has been made.
#[derive(Clone, Default)]
pub struct Coverage(BTreeMap<Trait, u32>);

impl Coverage {
    /// The less used of a few random options, so that rare ones come soon and all combinations stay possible.
    fn choose<T: Copy>(
        &mut self,
        dice: &mut Dice,
        options: &[T],
        as_trait: impl Fn(T) -> Trait,
    ) -> T {
        let uses = |option: T| self.0.get(&as_trait(option)).copied().unwrap_or(0);
        let first = dice.pick(options);
        let choice = (0..options.len() / 3)
            .map(|_| dice.pick(options))
            .fold(first, |best, other| if uses(other) < uses(best) { other } else { best });
        *self.0.entry(as_trait(choice)).or_default() += 1;
        choice
    }
}

#[derive(Clone, PartialEq)]
enum Meaning {
    Scalar,
    Array,
    /// Whether it returns `int`, and which of its parameters are arrays.
    Function(bool, Vec<bool>),
}

pub struct Builder<'a> {
    dice: &'a mut Dice,
    coverage: &'a mut Coverage,
    odd_words: bool,
    /// Declarations made on demand, which go first.
    prelude: Vec<String>,
    tokens: Vec<String>,
    /// Innermost last.
    visible: Vec<(String, Meaning)>,
    /// How many of `visible` the prelude declares.
    in_prelude: usize,
    taken: Vec<String>,
    returns_int: bool,
    /// How many more constructs may have parts of their own.
    fuel: u32,
}

impl<'a> Builder<'a> {
    pub fn new(dice: &'a mut Dice, coverage: &'a mut Coverage, odd_words: bool) -> Self {
        Self {
            dice,
            coverage,
            odd_words,
            prelude: Vec::new(),
            tokens: Vec::new(),
            visible: Vec::new(),
            in_prelude: 0,
            taken: Vec::new(),
            returns_int: false,
            fuel: 0,
        }
    }

    pub fn program(mut self, size: u32) -> Vec<String> {
        for _ in 0..self.dice.below(2 + size.min(12) as usize / 3) {
            if self.dice.one_in(2) {
                let name = self.fresh_name();
                self.variable_declaration(name);
            } else {
                self.fuel = size / 2;
                let (name, returns_int) = (self.fresh_name(), !self.dice.one_in(3));
                let params = (0..self.dice.below(5)).map(|_| self.dice.one_in(3)).collect();
                self.function(name, returns_int, params);
            }
        }
        self.fuel = size;
        self.function("main".into(), false, Vec::new());
        [self.prelude, self.tokens].concat()
    }

    /// Appends tokens that are separated by spaces.
    fn put(&mut self, text: &str) {
        self.tokens.extend(text.split(' ').map(String::from));
    }

    fn fresh_name(&mut self) -> String {
        let odd = self
            .odd_words
            .then(|| words::odd_name(self.dice))
            .filter(|name| !self.taken.contains(name) && name.len() > 1);
        let name = odd.unwrap_or_else(|| words::plain_name(self.taken.len()));
        self.taken.push(name.clone());
        name
    }

    fn number(&mut self) {
        let number = if self.odd_words && self.dice.one_in(2) {
            words::odd_number(self.dice)
        } else {
            self.dice.below(10).to_string()
        };
        self.put(&number);
    }

    fn variable_declaration(&mut self, name: String) {
        self.put(&format!("int {name}"));
        let is_array = self.dice.one_in(3);
        if is_array {
            self.put("[");
            self.number();
            self.put("]");
        }
        self.put(";");
        self.visible.push((name, if is_array { Meaning::Array } else { Meaning::Scalar }));
    }

    fn function(&mut self, name: String, returns_int: bool, params: Vec<bool>) {
        self.put(&format!("{} {name} (", if returns_int { "int" } else { "void" }));
        // Calling `main` is legal, but nothing that a course means to test.
        self.visible.extend(
            (name != "main").then(|| (name, Meaning::Function(returns_int, params.clone()))),
        );
        self.returns_int = returns_int;
        self.scoped(|builder| {
            for (position, &is_array) in params.iter().enumerate() {
                let name = builder.fresh_name();
                builder.put(&format!(
                    "{}int {name}{}",
                    if position > 0 { ", " } else { "" },
                    if is_array { " [ ]" } else { "" }
                ));
                builder
                    .visible
                    .push((name, if is_array { Meaning::Array } else { Meaning::Scalar }));
            }
            builder.put(if params.is_empty() { "void )" } else { ")" });
            builder.block(0);
        });
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.visible.len() - self.in_prelude;
        inside(self);
        self.visible.truncate(self.in_prelude + outer);
    }

    fn block(&mut self, depth: u32) {
        self.put("{");
        let may_shadow = depth > 0 && self.dice.one_in(4);
        for position in 0..self.dice.pick(&[0, 0, 0, 1, 2, 3]) {
            let outer = self
                .visible
                .last()
                .filter(|_| may_shadow && position == 0)
                .map(|(name, _)| name.clone());
            let name = outer.unwrap_or_else(|| self.fresh_name());
            self.variable_declaration(name);
        }
        let mut wanted = self.dice.below(4);
        while wanted > 0 || (depth == 0 && self.fuel > 0) {
            self.construct(Slot::InBlock, depth);
            wanted = wanted.saturating_sub(1);
        }
        if depth == 0 && self.returns_int {
            self.put("return");
            self.construct(Slot::Returned, 1);
            self.put(";");
        }
        self.put("}");
    }

    fn form(&mut self, slot: Slot, depth: u32) -> Rule {
        let must_end = self.fuel == 0
            || depth >= MAX_DEPTH
            || self.dice.below(MAX_DEPTH as usize + 2) < depth as usize;
        let wrong_return = if self.returns_int { Rule::ReturnNothing } else { Rule::ReturnValue };
        let ends = |rule: Rule| {
            matches!(
                rule,
                Rule::Variable | Rule::Number | Rule::Evaluate | Rule::Empty | Rule::ReturnNothing
            )
        };
        let options: Vec<Rule> = slot
            .admits()
            .iter()
            .copied()
            .filter(|&rule| rule != wrong_return && (!must_end || ends(rule)))
            .collect();
        if must_end {
            return self.dice.pick(&options);
        }
        self.fuel -= 1;
        self.coverage.choose(self.dice, &options, |rule| Trait::Nested(slot, rule))
    }

    fn construct(&mut self, slot: Slot, depth: u32) {
        match self.form(slot, depth) {
            Rule::Block => self.scoped(|builder| builder.block(depth + 1)),
            Rule::Variable => self.name(Meaning::Scalar),
            Rule::Call => self.call(true, depth),
            Rule::Evaluate if self.dice.one_in(2) => {
                if self.fuel > 0 && self.dice.one_in(3) {
                    self.call(false, 0);
                } else {
                    self.operator_pair();
                }
                self.put(";");
            }
            rule => self.expand(rule, depth),
        }
    }

    /// Writes the right side of a production.
    fn expand(&mut self, rule: Rule, depth: u32) {
        for &(symbol, slot) in rule.parts() {
            match (slot, rule.binding()) {
                (Some(slot @ (Slot::Statement | Slot::Returned)), _) => self.construct(slot, 0),
                (Some(slot @ (Slot::IfCondition | Slot::LoopCondition)), _) => {
                    self.construct(slot, 2)
                }
                // Parentheses add nothing to the tree, so they cost no depth.
                (Some(Slot::Parenthesised), _) => self.construct(Slot::Parenthesised, depth),
                (Some(slot), _) => self.construct(slot, depth + 1),
                (None, Some(binding)) => {
                    let operator = self.dice.pick(binding.operators());
                    self.put(operator.spelling());
                }
                _ if symbol == "ID" => self.name(Meaning::Array),
                _ if symbol == "NUM" => self.number(),
                _ => self.put(symbol),
            }
        }
    }

    fn operator_pair(&mut self) {
        let pairs: Vec<Trait> = Trait::operator_pairs().collect();
        let Trait::Pair(first, second) = self.coverage.choose(self.dice, &pairs, |pair| pair)
        else {
            return;
        };
        for operator in [first, second] {
            if operator == Kind::Assign {
                self.name(Meaning::Scalar)
            } else {
                self.number()
            }
            self.put(operator.spelling());
        }
        self.number();
    }

    fn call(&mut self, returns_int: bool, depth: u32) {
        let known = self.in_scope(
            |meaning| matches!(meaning, Meaning::Function(result, _) if *result == returns_int),
        );
        let (name, meaning) = known.filter(|_| !self.dice.one_in(3)).unwrap_or_else(|| {
            let params = (0..self.dice.below(4)).map(|_| self.dice.one_in(4)).collect();
            self.declare_first(Meaning::Function(returns_int, params))
        });
        self.put(&format!("{name} ("));
        let Meaning::Function(_, params) = meaning else { return };
        for (position, is_array) in params.into_iter().enumerate() {
            if position > 0 {
                self.put(",");
            }
            match is_array {
                true => self.name(Meaning::Array),
                false => self.construct(
                    if position == 0 { Slot::FirstArgument } else { Slot::LaterArgument },
                    depth + 1,
                ),
            }
        }
        self.put(")");
    }

    fn name(&mut self, wanted: Meaning) {
        let known = self.in_scope(|meaning| *meaning == wanted).filter(|_| !self.dice.one_in(6));
        let (name, _) = known.unwrap_or_else(|| self.declare_first(wanted));
        self.put(&name);
    }

    fn in_scope(&mut self, is_wanted: impl Fn(&Meaning) -> bool) -> Option<(String, Meaning)> {
        let is_shadowed =
            |at: usize| self.visible[at + 1..].iter().any(|(name, _)| *name == self.visible[at].0);
        let usable: Vec<usize> = (0..self.visible.len())
            .filter(|&at| is_wanted(&self.visible[at].1) && !is_shadowed(at))
            .collect();
        (!usable.is_empty()).then(|| self.visible[self.dice.pick(&usable)].clone())
    }

    fn declare_first(&mut self, meaning: Meaning) -> (String, Meaning) {
        let name = self.fresh_name();
        let text = match &meaning {
            Meaning::Scalar => format!("int {name} ;"),
            Meaning::Array => format!("int {name} [ 10 ] ;"),
            Meaning::Function(returns_int, params) => {
                let param = |(at, &is_array): (usize, &bool)| {
                    format!("int {}{}", ["p", "q", "r"][at], if is_array { " [ ]" } else { "" })
                };
                let params = if params.is_empty() {
                    "void".into()
                } else {
                    params.iter().enumerate().map(param).collect::<Vec<_>>().join(" , ")
                };
                if *returns_int {
                    format!("int {name} ( {params} ) {{ return 1 ; }}")
                } else {
                    format!("void {name} ( {params} ) {{ }}")
                }
            }
        };
        self.prelude.extend(text.split(' ').map(String::from));
        self.visible.insert(self.in_prelude, (name.clone(), meaning.clone()));
        self.in_prelude += 1;
        (name, meaning)
    }
}
