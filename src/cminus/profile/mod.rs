//! What a program exercises: its constructs, spellings, sizes and, if it is invalid, its fault.
//!
//! Explaining compares the profiles of failing and passing cases; auditing adds them up.

pub mod intruder;
mod refusal;
mod size;
mod spelling;
mod structure;

use std::collections::BTreeMap;

pub use refusal::{Refusal, STRAY_CHARACTERS, Slip};
pub use size::{Measure, Sizes};
pub use spelling::Spelling;
pub use structure::{Pattern, Slot};

use super::Stage;
use super::derivation::Derivation;
use super::fault::Fault;
use super::grammar::Rule;
use super::lexer::Lexer;
use super::parser;
use super::semantics;
use super::token::{Kind, Token};
use crate::text::Span;

/// Simpler kinds come first: where two explain the same failures, the first is named.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Trait {
    Token(Kind),
    Rule(Rule),
    Spelling(Spelling),
    Pattern(Pattern),
    /// A construct in a place.
    Nested(Slot, Rule),
    /// Two operators next to each other, with no parentheses between them.
    Pair(Kind, Kind),
    Refusal(Refusal),
}

impl Trait {
    /// A noun phrase: "a comment".
    pub fn describe(self) -> String {
        match self {
            Self::Token(kind) => format!("`{}`", kind.spelling()),
            Self::Rule(rule) => structure::construct(rule).unwrap_or_default().into(),
            Self::Spelling(spelling) => spelling.describe().into(),
            Self::Pattern(pattern) => pattern.describe().into(),
            Self::Nested(slot, rule) => {
                format!("{} as {}", structure::construct(rule).unwrap_or_default(), slot.describe())
            }
            Self::Pair(first, second) => {
                format!("`{}` followed by `{}`", first.spelling(), second.spelling())
            }
            Self::Refusal(refusal) => refusal.describe(),
        }
    }

    pub fn operator_pairs() -> impl Iterator<Item = Trait> {
        let pairs = Kind::OPERATORS
            .into_iter()
            .flat_map(|first| Kind::OPERATORS.map(|second| (first, second)));
        pairs
            .filter(|&(first, second)| structure::may_follow(first, second))
            .map(|(first, second)| Self::Pair(first, second))
    }

    /// Every trait that a valid program can have.
    pub fn of_valid_programs() -> Vec<Trait> {
        let tokens = Kind::OPERATORS.into_iter().map(Self::Token);
        let rules = Rule::ALL
            .iter()
            .copied()
            .filter(|&rule| structure::construct(rule).is_some())
            .map(Self::Rule);
        let spellings = Spelling::ALL.iter().copied().map(Self::Spelling);
        let patterns = Pattern::ALL.iter().copied().map(Self::Pattern);
        let nested = Slot::ALL
            .iter()
            .flat_map(|&slot| slot.admits().iter().map(move |&rule| Self::Nested(slot, rule)));
        tokens
            .chain(rules)
            .chain(spellings)
            .chain(patterns)
            .chain(nested)
            .chain(Self::operator_pairs())
            .collect()
    }
}

#[derive(Default)]
pub struct Profile {
    /// Each trait, and where it first shows.
    pub traits: BTreeMap<Trait, Span>,
    pub sizes: Sizes,
    /// The lexical or syntax error.
    pub fault: Option<Fault>,
    /// The broken semantic rule of a program that parses.
    pub semantic_fault: Option<Fault>,
}

impl Profile {
    /// Only what comes before an error counts, since a parser may never read further.
    pub fn of(source: &str) -> Self {
        let mut profile = Self::default();
        let mut derivation = Derivation::default();
        match parser::parse_with(source, &mut derivation) {
            Ok(ast) => profile.semantic_fault = semantics::check(&ast).err(),
            Err(fault) => profile.fault = Some(fault),
        }
        let all_tokens: Vec<Token> = Lexer::new(source).collect();
        let read = profile.fault.as_ref().map_or(all_tokens.len(), |fault| {
            all_tokens.partition_point(|token| token.span.start < fault.span.start)
        });
        let read_text =
            profile.fault.as_ref().map_or(source, |fault| &source[..fault.span.start as usize]);
        spelling::scan(read_text, &all_tokens[..read], &mut profile);
        structure::scan(source, &derivation, &all_tokens[..read], &mut profile);
        size::scan(read_text, &derivation, &all_tokens[..read], &mut profile.sizes);
        refusal::scan(source, &derivation, &all_tokens, read, &mut profile);
        profile
    }

    /// In phase `lex` no grammar applies, so everything before a lexical error counts.
    pub fn at_stage(source: &str, stage: Stage) -> Self {
        if stage != Stage::Lex {
            return Self::of(source);
        }
        let mut profile = Self::default();
        let tokens: Vec<Token> =
            Lexer::new(source).take_while(|token| !token.kind.is_error()).collect();
        let error = Lexer::new(source).nth(tokens.len());
        let read_text = &source[..error.map_or(source.len(), |token| token.span.start as usize)];
        spelling::scan(read_text, &tokens, &mut profile);
        size::scan(read_text, &Derivation::default(), &tokens, &mut profile.sizes);
        tokens.iter().for_each(|token| profile.add(Trait::Token(token.kind), token.span));
        if let Some(Token { kind, span }) = error {
            let refusal = if kind == Kind::Stray {
                Refusal::stray(span.of(source))
            } else {
                Refusal::UnclosedComment
            };
            profile.add(Trait::Refusal(refusal), span);
        }
        profile
    }

    fn add(&mut self, found: Trait, span: Span) {
        self.traits.entry(found).or_insert(span);
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains_key(&wanted)
    }
}

/// Declares an enum whose variants each have a description.
macro_rules! described {
    ($(#[$doc:meta])* $name:ident { $($variant:ident: $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn describe(self) -> &'static str {
                match self { $($name::$variant => $text),* }
            }
        }
    };
}
use described;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cminus::grammar::Site;
    use crate::cminus::habit::Habit;

    fn of_body(body: &str) -> Profile {
        Profile::of(&format!(
            "int a; int b[2];\nint f(int x) {{ return x; }}\nvoid main(void) {{ {body} }}\n"
        ))
    }

    #[test]
    fn operators_pair_up_only_without_parentheses_between() {
        let profile = of_body("a = 1 - (2 * 3) / 4; a < 1;");
        let pairs: Vec<_> = profile
            .traits
            .keys()
            .filter(|found| matches!(found, Trait::Pair(..)))
            .map(|found| found.describe())
            .collect();
        assert_eq!(pairs, ["`-` followed by `/`", "`=` followed by `-`"]);
    }

    #[test]
    fn sizes_are_the_largest_of_their_kind() {
        let sizes =
            of_body("if (1) { ((1)) + 2 + 3 + f(f(f(4))); ; ; } else if (2) ; else ;").sizes;
        let measures = [
            Measure::Statements,
            Measure::Terms,
            Measure::Parentheses,
            Measure::Calls,
            Measure::Declarations,
            Measure::ElseIfs,
        ];
        assert_eq!(measures.map(|measure| sizes.get(measure)), [3, 3, 2, 3, 4, 1]);
    }

    #[test]
    fn a_refusal_counts_only_if_it_is_the_one_fault() {
        let unary_minus = Trait::Refusal(Refusal::Habit(Habit::UnaryMinus));
        assert!(of_body("a = -1;").has(unary_minus));
        for (habit, telling, futile) in
            [(Habit::LineComment, "1; // note\n", "8 // 4;"), (Habit::Fraction, "1.5;", ".5;")]
        {
            let goal = Trait::Refusal(Refusal::Habit(habit));
            assert!(of_body(telling).has(goal) && !of_body(futile).has(goal), "{telling}");
        }
        assert!(!of_body("a = -1; a = +1;").has(unary_minus));
        assert!(
            of_body("a = 1").has(Trait::Refusal(Refusal::At(Site::AfterExpression, Slip::Missing)))
        );
    }

    #[test]
    fn each_wrong_target_or_callee_is_a_refusal_of_its_own() {
        for (body, rule, kind) in [
            ("f(1, a) = 1;", Rule::Call, Kind::Assign),
            ("a = 1 + a = 2;", Rule::Sum, Kind::Assign),
            ("1 + f(1)[2];", Rule::Call, Kind::OpenBracket),
            ("b[1](2);", Rule::Element, Kind::OpenParen),
        ] {
            let traits = of_body(body).traits.into_keys();
            let found =
                traits.filter(|found| matches!(found, Trait::Refusal(Refusal::Misused(..))));
            assert_eq!(found.collect::<Vec<_>>(), [Trait::Refusal(Refusal::Misused(rule, kind))]);
        }
    }
}
