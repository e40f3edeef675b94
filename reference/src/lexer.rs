//! A longest-match scanner. It reads bytes, because a comment need not be UTF-8.

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The source is not C-. Graded output is empty then, so no reason is kept.
pub struct Rejected;

#[derive(Clone, Copy, Debug)]
pub enum Token<'source> {
    Id(&'source str),
    /// The digits without leading zeros, as text so that no number is too big.
    Num(&'source str),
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
}

pub struct Lexer<'source> {
    rest: &'source [u8],
}

impl<'source> Lexer<'source> {
    pub fn new(source: &'source [u8]) -> Self {
        Self { rest: source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source) }
    }

    fn next_token(&mut self) -> Result<Option<Token<'source>>, Rejected> {
        self.skip_whitespace_and_comments()?;
        let Some(first) = self.rest.first() else {
            return Ok(None);
        };
        Ok(Some(if first.is_ascii_alphabetic() {
            keyword_or_id(self.take_while(u8::is_ascii_alphanumeric)?)
        } else if first.is_ascii_digit() {
            number(self.take_while(u8::is_ascii_digit)?)
        } else {
            self.take_symbol()?
        }))
    }

    fn skip_whitespace_and_comments(&mut self) -> Result<(), Rejected> {
        loop {
            self.rest = match self.rest {
                [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] => rest,
                [b'/', b'*', body @ ..] => after_comment(body)?,
                _ => return Ok(()),
            };
        }
    }

    fn take_while(&mut self, belongs: impl Fn(&u8) -> bool) -> Result<&'source str, Rejected> {
        let length = self.rest.iter().take_while(|byte| belongs(byte)).count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        std::str::from_utf8(taken).map_err(|_| Rejected)
    }

    fn take_symbol(&mut self) -> Result<Token<'source>, Rejected> {
        let (token, rest) = match self.rest {
            [b'<', b'=', rest @ ..] => (Token::LessEqual, rest),
            [b'>', b'=', rest @ ..] => (Token::GreaterEqual, rest),
            [b'=', b'=', rest @ ..] => (Token::Equal, rest),
            [b'!', b'=', rest @ ..] => (Token::NotEqual, rest),
            [b'+', rest @ ..] => (Token::Plus, rest),
            [b'-', rest @ ..] => (Token::Minus, rest),
            [b'*', rest @ ..] => (Token::Star, rest),
            [b'/', rest @ ..] => (Token::Slash, rest),
            [b'<', rest @ ..] => (Token::Less, rest),
            [b'>', rest @ ..] => (Token::Greater, rest),
            [b'=', rest @ ..] => (Token::Assign, rest),
            [b';', rest @ ..] => (Token::Semicolon, rest),
            [b',', rest @ ..] => (Token::Comma, rest),
            [b'(', rest @ ..] => (Token::OpenParen, rest),
            [b')', rest @ ..] => (Token::CloseParen, rest),
            [b'[', rest @ ..] => (Token::OpenBracket, rest),
            [b']', rest @ ..] => (Token::CloseBracket, rest),
            [b'{', rest @ ..] => (Token::OpenBrace, rest),
            [b'}', rest @ ..] => (Token::CloseBrace, rest),
            _ => return Err(Rejected),
        };
        self.rest = rest;
        Ok(token)
    }
}

impl<'source> Iterator for Lexer<'source> {
    type Item = Result<Token<'source>, Rejected>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_token().transpose()
    }
}

fn after_comment(mut body: &[u8]) -> Result<&[u8], Rejected> {
    loop {
        body = match body {
            [b'*', b'/', rest @ ..] => return Ok(rest),
            [_, rest @ ..] => rest,
            [] => return Err(Rejected),
        };
    }
}

fn keyword_or_id(word: &str) -> Token<'_> {
    match word {
        "else" => Token::Else,
        "if" => Token::If,
        "int" => Token::Int,
        "return" => Token::Return,
        "void" => Token::Void,
        "while" => Token::While,
        _ => Token::Id(word),
    }
}

fn number(digits: &str) -> Token<'_> {
    match digits.trim_start_matches('0') {
        "" => Token::Num("0"),
        significant => Token::Num(significant),
    }
}
