//! Why a program is rejected, and the diagnostic that says so.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::habit::{self, Habit};
use super::site::Site;

use super::token::{Kind, Token};
use crate::text::{self, Span};

/// Statements, parentheses, indexes and calls may nest this deep in all.
pub const MAX_NESTING: u32 = 100_000;

/// A semantic rule that a program breaks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    strum::VariantArray,
)]
pub enum Broken {
    Undeclared,
    MainNotLast,
    Redeclared,
    VoidParameter,
    NumberTooLarge,
    FunctionAsValue,
    NotAFunction,
    NotAnArray,
    ArrayAsValue,
    VoidAsValue,
    ArgumentCount,
    ArgumentKind,
    MissingReturnValue,
    SpareReturnValue,
}

impl Broken {
    pub const ALL: &[Broken] = <Self as strum::VariantArray>::VARIANTS;

    pub fn rule(self) -> &'static str {
        match self {
            Self::Undeclared => "a name must be declared before it is used",
            Self::MainNotLast => "a program must end with `void main(void)`",
            Self::Redeclared => "a scope declares a name only once",
            Self::VoidParameter => "a parameter cannot be `void`",
            Self::NumberTooLarge => "the largest number is 2147483647",
            Self::FunctionAsValue => "a function can only be called",
            Self::NotAFunction => "only a function can be called",
            Self::NotAnArray => "only an array can be indexed",
            Self::ArrayAsValue => "an array without an index can only be an argument",
            Self::VoidAsValue => "a call of a `void` function has no value",
            Self::ArgumentCount => "a call needs one argument for each parameter",
            Self::ArgumentKind => "an argument must be of its parameter's kind, `int` or array",
            Self::MissingReturnValue => "`return` needs a value in an `int` function",
            Self::SpareReturnValue => "`return` takes no value in a `void` function",
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Problem {
    Stray {
        habit: Option<Habit>,
    },
    UnclosedComment,
    Unexpected {
        site: Site,
        habit: Option<Habit>,
    },
    VoidVariable,
    Semantic(Broken),
    /// Not a fault of the program: it is past this parser's limit.
    TooDeep,
}

impl Problem {
    pub fn habit(self) -> Option<Habit> {
        match self {
            Self::Stray { habit } | Self::Unexpected { habit, .. } => habit,
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub problem: Problem,
    pub span: Span,
    pub message: String,
}

impl Fault {
    /// The fault at the token where the scanner or the parser stopped. `expected` replaces what
    /// the site would say.
    pub(super) fn new(
        source: &str,
        token: Token,
        problem: Problem,
        expected: Option<String>,
    ) -> Self {
        let shown = match token.span.of(source) {
            text if text.is_ascii() => format!("`{}`", text::brief(text, 30)),
            text => format!(
                "`{}` (U+{:04X})",
                text::brief(text, 30),
                text.chars().next().map_or(0, u32::from)
            ),
        };
        let mut span = token.span;
        let (problem, message) = match problem {
            Problem::Unexpected { site, .. } => {
                let habit = habit::recognise(source, token, site);
                let expected = expected.unwrap_or(format!("{} {}", site.expected(), site.place()));
                let unexpected = Problem::Unexpected { site, habit };
                match token.kind {
                    Kind::UnclosedComment => {
                        (Problem::UnclosedComment, "this comment is never closed".into())
                    }
                    Kind::Stray => (Problem::Stray { habit }, format!("stray character {shown}")),
                    Kind::End => {
                        let end = source.trim_end_matches([' ', '\t', '\n']).len();
                        span = Span::new(end, end);
                        (unexpected, format!("expected {expected}, found the end of the file"))
                    }
                    _ => (unexpected, format!("expected {expected}, found {shown}")),
                }
            }
            Problem::TooDeep => {
                (problem, format!("the nesting here reaches the limit of {MAX_NESTING} levels"))
            }
            _ => (problem, "a variable cannot be `void`".into()),
        };
        Self { problem, span, message }
    }

    pub fn hint(&self) -> Option<&'static str> {
        match self.problem {
            Problem::UnclosedComment => Some("end it with `*/`"),
            Problem::VoidVariable => Some("declare it as `int`"),
            Problem::Semantic(broken) => Some(broken.rule()),
            Problem::TooDeep => Some("flatten the program"),
            problem => problem.habit().map(Habit::hint),
        }
    }

    /// "line 3: expected …".
    pub fn summary(&self, source: &str) -> String {
        format!("line {}: {}", text::position(source, self.span.start).0, self.message)
    }

    /// The full diagnostic, with colour codes.
    pub fn render(&self, source: &str, path: &str) -> String {
        diagnostic(source, path, self.span, &self.message, self.hint())
    }
}

/// An error with its line of the source, in colour codes.
pub fn diagnostic(
    source: &str,
    path: &str,
    span: Span,
    message: &str,
    hint: Option<&str>,
) -> String {
    const SHOWN_AFTER: usize = 100;
    let line = text::position(source, span.start).0;
    let (before, rest) = source.split_at(span.start as usize);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let rest = rest.chars().take_while(|&character| character != '\n').take(SHOWN_AFTER);
    // One character for one, so that the column stays right.
    let safe = |character| {
        if character != '\t' && text::is_unprintable(character) { '\u{fffd}' } else { character }
    };
    let before: String = before.chars().map(safe).collect();
    let rest: String = rest.map(safe).collect();
    let marked: usize =
        rest.chars().take(span.of(source).chars().count()).map(char::len_utf8).sum();
    let shown = format!("{before}{rest}\n");

    let caret = AnnotationKind::Primary.span(before.len()..before.len() + marked);
    let path = text::brief(path, 300);
    let report = Level::ERROR
        .primary_title(message)
        .element(Snippet::source(&shown).path(&path).line_start(line).annotation(caret))
        .elements(hint.map(|hint| Level::HELP.message(hint)));
    Renderer::styled().render(&[report])
}
