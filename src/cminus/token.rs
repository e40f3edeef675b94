//! The tokens of C-.

use crate::text::Span;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Kind {
    Else,
    If,
    Int,
    Return,
    Void,
    While,
    Plus,
    Minus,
    Star,
    Slash,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    Assign,
    Semicolon,
    Comma,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Id,
    Num,
    /// A character that starts no token.
    Stray,
    UnclosedComment,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

/// How tightly an operator binds, loosest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Binding {
    Assignment,
    Comparison,
    Additive,
    Multiplicative,
}

impl Kind {
    pub const KEYWORDS: [Kind; 6] =
        [Self::Else, Self::If, Self::Int, Self::Return, Self::Void, Self::While];
    pub const OPERATORS: [Kind; 11] = [
        Self::Plus,
        Self::Minus,
        Self::Star,
        Self::Slash,
        Self::Less,
        Self::LessEqual,
        Self::Greater,
        Self::GreaterEqual,
        Self::Equal,
        Self::NotEqual,
        Self::Assign,
    ];

    /// The fixed spelling of a keyword or symbol, or the class name of any other token.
    #[inline]
    pub const fn spelling(self) -> &'static str {
        match self {
            Self::Else => "else",
            Self::If => "if",
            Self::Int => "int",
            Self::Return => "return",
            Self::Void => "void",
            Self::While => "while",
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Star => "*",
            Self::Slash => "/",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Assign => "=",
            Self::Semicolon => ";",
            Self::Comma => ",",
            Self::OpenParen => "(",
            Self::CloseParen => ")",
            Self::OpenBracket => "[",
            Self::CloseBracket => "]",
            Self::OpenBrace => "{",
            Self::CloseBrace => "}",
            Self::Id => "ID",
            Self::Num => "NUM",
            Self::Stray | Self::UnclosedComment => "ERROR",
            Self::End => "END",
        }
    }

    pub fn operator(spelling: &str) -> Option<Kind> {
        Self::OPERATORS.into_iter().find(|kind| kind.spelling() == spelling)
    }

    #[inline]
    pub fn binding(self) -> Option<Binding> {
        match self {
            Self::Assign => Some(Binding::Assignment),
            Self::Less
            | Self::LessEqual
            | Self::Greater
            | Self::GreaterEqual
            | Self::Equal
            | Self::NotEqual => Some(Binding::Comparison),
            Self::Plus | Self::Minus => Some(Binding::Additive),
            Self::Star | Self::Slash => Some(Binding::Multiplicative),
            _ => None,
        }
    }

    pub fn is_keyword(self) -> bool {
        self <= Self::While
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Int | Self::Void)
    }

    pub fn is_error(self) -> bool {
        matches!(self, Self::Stray | Self::UnclosedComment)
    }

    /// The KIND column of phase `lex`.
    pub fn class(self) -> &'static str {
        match self {
            _ if self.is_keyword() => "KEY",
            _ if self < Self::Id => "SYM",
            _ => self.spelling(),
        }
    }
}
