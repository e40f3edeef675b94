//! What a program exercises: its constructs, spellings, sizes and, if it is invalid, its fault.
//!
//! Explaining compares the profiles of failing and passing cases; auditing adds them up.

mod refusal;
mod size;
mod spelling;
mod structure;

use std::collections::BTreeMap;

pub use refusal::{Refusal, STRAY_CHARACTERS, Slip};
pub use size::{Measure, Sizes};
pub use spelling::Spelling;
pub use structure::{Pattern, Slot};

use super::derivation::Derivation;
use super::fault::{Fault, Problem};
use super::grammar::{Rule, Site};
use super::habit::Habit;
use super::lexer::Lexer;
use super::parser;
use super::semantics::{self, Broken};
use super::token::{Kind, Token};
use crate::text::Span;

/// Simpler kinds come first: where two explain the same failures, the first is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
        let pairs = Kind::OPERATORS
            .into_iter()
            .flat_map(|first| Kind::OPERATORS.map(|second| (first, second)));
        let pairs = pairs
            .filter(|&(first, second)| structure::may_follow(first, second))
            .map(|(first, second)| Self::Pair(first, second));
        tokens.chain(rules).chain(spellings).chain(patterns).chain(nested).chain(pairs).collect()
    }
}

/// Where the handout, the grammar and the course's own parser disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Corner {
    BrokenRule,
    VoidVariable,
    VoidParameter,
    HugeNumber,
    LeadingZero,
    ParenthesisedTarget,
    ControlCharacter,
    OutputFunction,
}

impl Corner {
    pub fn describe(self) -> &'static str {
        match self {
            Self::BrokenRule => "breaks a semantic rule, which some correct parsers check",
            Self::VoidVariable => "declares a `void` variable",
            Self::VoidParameter => "has a named `void` parameter",
            Self::HugeNumber => "has a number above 2147483647",
            Self::LeadingZero => "has a number with a leading zero",
            Self::ParenthesisedTarget => "assigns to a variable in parentheses",
            Self::ControlCharacter => "has a form feed, vertical tab or NUL",
            Self::OutputFunction => "uses `output` or `println`, which editions name differently",
        }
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
    pub corner: Option<Corner>,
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
        size::scan(source, &derivation, &all_tokens[..read], &mut profile.sizes);
        refusal::scan(source, &all_tokens, read, &mut profile);
        profile.corner = profile.find_corner(source, &all_tokens, read);
        profile
    }

    fn add(&mut self, found: Trait, span: Span) {
        self.traits.entry(found).or_insert(span);
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains_key(&wanted)
    }

    fn find_corner(&self, source: &str, tokens: &[Token], read: usize) -> Option<Corner> {
        let problem =
            self.fault.as_ref().or(self.semantic_fault.as_ref()).map(|fault| fault.problem);
        let numbers = || {
            tokens.iter().filter(|token| token.kind == Kind::Num).map(|token| token.span.of(source))
        };
        let closes_variable = || {
            // Taking out the parentheses before `=` leaves an assignment that parses further.
            let closers = tokens[..read]
                .iter()
                .rev()
                .take_while(|token| token.kind == Kind::CloseParen)
                .count();
            let mut inner =
                tokens[..read - closers].iter().rev().map(|token| token.kind).peekable();
            let mut depth = 0;
            while inner
                .next_if(|&kind| {
                    depth += i32::from(kind == Kind::CloseBracket);
                    let inside = depth > 0;
                    depth -= i32::from(kind == Kind::OpenBracket);
                    inside
                })
                .is_some()
            {}
            closers > 0
                && inner.next() == Some(Kind::Id)
                && inner.next() == Some(Kind::OpenParen)
                && inner.next() != Some(Kind::Id)
        };
        Some(match problem {
            _ if source.contains(['\0', '\x0b', '\x0c']) => Corner::ControlCharacter,
            _ if numbers().any(|digits| digits.parse::<i32>().is_err()) => Corner::HugeNumber,
            _ if numbers().any(|digits| digits.len() > 1 && digits.starts_with('0')) => {
                Corner::LeadingZero
            }
            _ if tokens
                .iter()
                .any(|token| matches!(token.span.of(source), "output" | "println")) =>
            {
                Corner::OutputFunction
            }
            Some(Problem::VoidVariable) => Corner::VoidVariable,
            Some(Problem::Semantic(Broken::VoidParameter)) => Corner::VoidParameter,
            Some(Problem::Semantic(_)) => Corner::BrokenRule,
            Some(Problem::Unexpected { habit: Some(Habit::AssignToValue), site })
                if site != Site::InBlock && closes_variable() =>
            {
                Corner::ParenthesisedTarget
            }
            _ => return None,
        })
    }
}

/// Declares an enum whose variants each have a description.
macro_rules! described {
    ($(#[$doc:meta])* $name:ident { $($variant:ident: $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
        assert!(!of_body("a = -1; a = +1;").has(unary_minus));
        assert!(
            of_body("a = 1").has(Trait::Refusal(Refusal::At(Site::AfterExpression, Slip::Missing)))
        );
    }

    #[test]
    fn contested_corners_are_recognised() {
        for (body, corner) in [
            ("(a) = 1;", Some(Corner::ParenthesisedTarget)),
            ("((b[b[0]])) = 1;", Some(Corner::ParenthesisedTarget)),
            ("(a + a) = 1;", None),
            ("f(a) = 1;", None),
            ("007;", Some(Corner::LeadingZero)),
            ("c;", Some(Corner::BrokenRule)),
            ("output(1);", Some(Corner::OutputFunction)),
        ] {
            assert_eq!(of_body(body).corner, corner, "{body}");
        }
    }
}
