//! Which way of saying no an invalid program tests.
//!
//! A case tests a check only if that check is all that stands between it and acceptance. So a
//! refusal is credited when one small repair at the error makes the whole program parse.

use super::intruder::{self, INTRUDERS, Intruder};
use super::{Profile, Trait, structure};
use crate::cminus::derivation::{Derivation, Symbol};
use crate::cminus::fault::Problem;
use crate::cminus::grammar::{Rule, Site};
use crate::cminus::habit::Habit;
use crate::cminus::parser;
use crate::cminus::semantics::Broken;
use crate::cminus::token::{Binding, Kind, Token};

/// Every printable ASCII character that starts no token, and one beyond ASCII.
pub const STRAY_CHARACTERS: [char; 18] =
    ['@', '~', '!', '"', '#', '$', '%', '&', '\'', '.', ':', '?', '\\', '^', '_', '`', '|', 'é'];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Slip {
    /// The token is left out.
    Missing,
    /// Another stands in its place.
    Wrong,
    /// The file ends here.
    CutShort,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Refusal {
    /// The file ends where the parser needs more.
    EarlyEnd,
    AnyStray,
    UnclosedComment,
    /// After a whole program, so that a parser that stops quietly accepts it.
    UnclosedCommentAtEnd,
    /// In a program that is valid without it.
    SkippableStray,
    StrayAtEnd,
    Stray(char),
    /// Inside a name or a number, as in `a_b` and `1.5`.
    StrayInWord(char),
    /// Between two operands.
    StrayAsOperator(char),
    Habit(Habit),
    HabitAt(Habit, Site),
    /// Any syntax error at this place.
    Near(Site),
    /// This token follows a whole program.
    Trailing(Kind),
    /// Two comparison operators in a row; `true` for `==` and `!=`, which C ranks lower.
    Chain(bool, bool),
    At(Site, Slip),
    Semantic(Broken),
    /// A construct that is assigned to, called or indexed: `=`, `(` or `[` follows it.
    Misused(Rule, Kind),
    /// `true` in a local array's declaration, which has the same sites as a global one's.
    Intruder(Intruder, Site, bool),
}

impl Refusal {
    /// All characters beyond ASCII are one.
    pub(super) fn stray(text: &str) -> Self {
        Self::Stray(text.chars().next().filter(char::is_ascii).unwrap_or('é'))
    }

    pub fn describe(self) -> String {
        let comparison =
            |equality| if equality { "`==` or `!=`" } else { "`<`, `<=`, `>` or `>=`" };
        match self {
            Self::EarlyEnd => "an early end".into(),
            Self::AnyStray => "a character that is not C-".into(),
            Self::StrayInWord(character) => format!("`{character}` inside a name or number"),
            Self::StrayAsOperator(character) => format!("`{character}` as a binary operator"),
            Self::HabitAt(habit, site) => format!("{} {}", habit.what(), site.place()),
            Self::Near(site) => format!("an error {}", site.place()),
            Self::UnclosedComment => "an unclosed comment".into(),
            Self::UnclosedCommentAtEnd => "an unclosed comment after a whole program".into(),
            Self::SkippableStray => "a stray character".into(),
            Self::StrayAtEnd => "a stray character after a whole program".into(),
            Self::Stray(character) if character.is_ascii() => {
                format!("a stray {character} character")
            }
            Self::Stray(_) => "a stray character beyond ASCII".into(),
            Self::Habit(habit) => habit.what().into(),
            Self::Trailing(kind) => format!("a spare `{}` after a whole program", kind.spelling()),
            Self::Chain(first, second) => {
                format!("{} chained to {}", comparison(first), comparison(second))
            }
            Self::At(site, Slip::Missing) => {
                format!("nothing where {} belongs, {}", site.expected(), site.place())
            }
            Self::At(site, Slip::Wrong) => {
                format!("a wrong token where {} belongs, {}", site.expected(), site.place())
            }
            Self::At(site, Slip::CutShort) => {
                format!("the end of the file where {} belongs, {}", site.expected(), site.place())
            }
            Self::Misused(rule, kind) => {
                let role = match kind {
                    _ if rule.binding().is_some() => {
                        "that ends in a variable, as the target of `=`"
                    }
                    Kind::Assign => "as the target of `=`",
                    Kind::OpenParen => "that is called",
                    _ => "that is indexed",
                };
                format!("{} {role}", structure::construct(rule).unwrap_or_default())
            }
            Self::Intruder(intruder, site, is_local) => {
                let scope = match (site.rule(), is_local) {
                    (Rule::ArrayDeclaration, true) => " in a function",
                    (Rule::ArrayDeclaration, false) => " outside a function",
                    _ => "",
                };
                format!("`{}` {}{scope}", intruder.text(), site.place())
            }
            Self::Semantic(broken) => format!("a breach of the rule that {}", broken.rule()),
        }
    }
}

/// `read` counts the tokens before the error.
pub(super) fn scan(
    source: &str,
    derivation: &Derivation,
    tokens: &[Token],
    read: usize,
    profile: &mut Profile,
) {
    let Some(fault) = profile.fault.clone().or(profile.semantic_fault.clone()) else { return };
    let offset =
        |index: usize| tokens.get(index).map_or(source.len(), |token| token.span.start as usize);
    let repairs = |from: usize, count: usize, text: &str| {
        parser::parse(&format!(
            "{} {text} {}",
            &source[..offset(from)],
            &source[offset(from + count)..]
        ))
        .is_ok()
    };
    let follows_program = || parser::parse(&source[..offset(read)]).is_ok();
    let is_only_fault = |filler: &str| {
        let spots = (read.saturating_sub(2)..=read)
            .flat_map(|from| (0..=4).map(move |count| (from, count)));
        spots.filter(|(from, count)| from + count >= read).any(|(from, count)| {
            ["", filler, ";", "{}", "void"].iter().any(|text| repairs(from, count, text))
        })
    };
    let mut found = Vec::new();
    let mut add = |condition: bool, refusal| found.extend(condition.then_some(refusal));
    let mut filler = "+";
    match fault.problem {
        Problem::Semantic(broken) => add(true, Refusal::Semantic(broken)),
        Problem::UnclosedComment => {
            add(true, Refusal::UnclosedComment);
            add(follows_program(), Refusal::UnclosedCommentAtEnd);
        }
        Problem::Stray { .. } => {
            let skippable = repairs(read, 1, "");
            let (before, after) =
                (&source[..fault.span.start as usize], &source[fault.span.end as usize..]);
            let (character, is_word) =
                (fault.span.of(source).chars().next().unwrap_or_default(), |edge: char| {
                    edge.is_ascii_alphanumeric()
                });
            let joins = before.ends_with(is_word)
                && after.starts_with(is_word)
                && parser::parse(&format!("{before}{after}")).is_ok();
            add(true, Refusal::AnyStray);
            add(joins, Refusal::StrayInWord(character));
            add(!joins && repairs(read, 1, "+"), Refusal::StrayAsOperator(character));
            add(skippable, Refusal::SkippableStray);
            add(skippable, Refusal::stray(fault.span.of(source)));
            add(read + 1 == tokens.len() && follows_program(), Refusal::StrayAtEnd);
        }
        Problem::Unexpected { site, habit } => {
            filler = site.filler();
            let token = tokens.get(read).map(|token| token.kind);
            add(true, Refusal::Near(site));
            add(token.is_none(), Refusal::EarlyEnd);
            add(token.is_none(), Refusal::At(site, Slip::CutShort));
            add(repairs(read, 0, filler), Refusal::At(site, Slip::Missing));
            add(token.is_some() && repairs(read, 1, filler), Refusal::At(site, Slip::Wrong));
            if let Some(kind) =
                token.filter(|_| site == Site::NextDeclaration && read + 1 == tokens.len())
            {
                add(true, Refusal::Trailing(kind));
            }
            let count = |kind| tokens[..read].iter().filter(|token| token.kind == kind).count();
            let is_local = site.rule() == Rule::ArrayDeclaration
                && count(Kind::OpenBrace) > count(Kind::CloseBrace);
            for &(intruder, wrong, right, _) in INTRUDERS.iter().filter(|row| row.3.contains(&site))
            {
                let length = intruder::length_at_start(wrong, &tokens[read..]);
                let counts = length.is_some_and(|length| repairs(read, length, right));
                add(counts, Refusal::Intruder(intruder, site, is_local));
            }
            if let Some(misused) = token.and_then(|kind| misused(source, derivation, kind)) {
                add(true, misused);
            }
            let is_equality = |kind| matches!(kind, Kind::Equal | Kind::NotEqual);
            if let Some((second, first)) = token.zip(
                tokens[..read]
                    .iter()
                    .rfind(|token| token.kind.binding() == Some(Binding::Comparison)),
            ) {
                add(
                    habit == Some(Habit::ChainedComparison) && repairs(read, 1, "+"),
                    Refusal::Chain(is_equality(first.kind), is_equality(second)),
                );
            }
        }
        Problem::VoidVariable | Problem::TooDeep => {}
    }
    if let Some(habit) = fault.problem.habit() {
        let start = fault.span.start as usize;
        let counts = match habit {
            // `8 // 4;` is refused even by a parser that has such comments.
            Habit::LineComment | Habit::Directive => {
                let before = source[..start].strip_suffix('/').unwrap_or(&source[..start]);
                let after = source[start..].split_once('\n').unwrap_or_default().1;
                parser::parse(&format!("{before}\n{after}")).is_ok()
            }
            // Nor does every scanner that takes `1.5` take `.5`.
            Habit::Fraction => {
                let is_number = |at: usize| tokens.get(at).is_some_and(|it| it.kind == Kind::Num);
                source[..start].ends_with(char::is_numeric)
                    && is_number(read + 1)
                    && repairs(read, 2, "")
            }
            // These take more than a small repair to undo.
            Habit::NestedFunction | Habit::ForLoop | Habit::UnopenedComment | Habit::LoneElse => {
                true
            }
            _ => is_only_fault(filler),
        };
        add(counts, Refusal::Habit(habit));
        if let Problem::Unexpected { site, .. } = fault.problem {
            add(counts, Refusal::HabitAt(habit, site));
        }
    }
    found.into_iter().for_each(|refusal| profile.add(Trait::Refusal(refusal), fault.span));
}

/// The construct before the error, if the program would parse with a name in its place.
fn misused(source: &str, derivation: &Derivation, follower: Kind) -> Option<Refusal> {
    let steps = &derivation.steps;
    let last_token = steps.iter().rposition(|step| matches!(step.symbol, Symbol::Token(_)))?;
    let mut finished =
        (last_token + 1..steps.len()).filter_map(|at| Some((at, derivation.rule(at)?)));
    let (step, _) = match follower {
        Kind::Assign => finished.find(|(_, rule)| *rule == Rule::Simple)?,
        Kind::OpenParen | Kind::OpenBracket => {
            finished.find(|(_, rule)| rule.left() == "factor")?
        }
        _ => return None,
    };
    let (rule, span) = (derivation.construct(step).1, steps[step].span);
    // `a + b = 1` also gets past a parser that takes `b = 1` for an operand; `a + 1 = 1` does not.
    let is_telling = rule.binding().is_none()
        || matches!(derivation.rule(last_token + 1), Some(Rule::Variable | Rule::Element));
    let repaired = format!("{} x {}", &source[..span.start as usize], &source[span.end as usize..]);
    (is_telling && parser::parse(&repaired).is_ok()).then_some(Refusal::Misused(rule, follower))
}
