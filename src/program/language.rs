//! What is known of the language that a course teaches.

use std::sync::{Arc, LazyLock};

use crate::cminus::{self, Stage};
use crate::grammar::{Grammar, Role, Token};

static BALANCED: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::read(include_str!("balanced.bnf")).expect("the bundled grammar is right")
});

#[derive(Clone)]
pub struct Language {
    /// The course's own grammar, or else that of standard C-.
    pub grammar: Arc<Grammar>,
    /// Whether `grammar` is known to derive all of the course's programs.
    pub is_exact: bool,
    /// Whether the bundled front end's rules hold, so that it can tell what is fair.
    pub is_bundled: bool,
    pub stage: Stage,
    /// Whether programs are compiled and run, so that what they do counts too.
    pub is_run: bool,
}

impl Language {
    pub fn standard(stage: Stage) -> Self {
        Self {
            grammar: cminus::GRAMMAR.clone(),
            is_exact: true,
            is_bundled: true,
            stage,
            is_run: false,
        }
    }

    /// The grammar by which a text is read, and its tokens. Where a dialect without a grammar
    /// goes beyond standard C-, only brackets give a text its structure.
    pub fn read(&self, text: &str) -> (&Grammar, Vec<Token>) {
        if self.is_exact || cminus::parser::parse(text).is_ok() {
            return (&self.grammar, self.grammar.lexicon.scan(text));
        }
        let mut tokens = BALANCED.lexicon.scan(text);
        for token in &mut tokens {
            if self.keywords().any(|keyword| keyword == token.span.of(text)) {
                token.role = Role::Keyword;
            }
        }
        (&BALANCED, tokens)
    }

    pub fn tokens(&self, text: &str) -> Vec<Token> {
        self.read(text).1
    }

    pub fn words<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.tokens(text).iter().map(|token| token.span.of(text)).collect()
    }

    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        self.grammar.lexicon.with_role(Role::Keyword)
    }

    /// Whether a text was read by the grammar whose rules causes speak of.
    pub fn is_own(&self, grammar: &Grammar) -> bool {
        std::ptr::eq(grammar, &*self.grammar)
    }

    /// Whether a program has no lexical or syntax error.
    pub fn parses(&self, text: &str) -> bool {
        match Arc::ptr_eq(&self.grammar, &cminus::GRAMMAR) {
            true => cminus::parser::parse(text).is_ok(),
            false => self.grammar.derives(text),
        }
    }

    /// Short names that are neither reserved nor among `taken`.
    pub fn fresh_names(&self, taken: &[&str]) -> impl Iterator<Item = String> {
        let names = (0..2000).map(plain_name);
        names.filter(|name| self.keywords().chain(taken.iter().copied()).all(|it| it != name))
    }

    pub fn fresh_name(&self, text: &str) -> String {
        self.fresh_names(&self.words(text)).next().unwrap_or_default()
    }
}

/// The `number`-th short name: `a` to `z`, then two letters, then three.
pub fn plain_name(number: usize) -> String {
    let letter = |at: usize| char::from(b'a' + (at % 26) as u8);
    match number {
        0..26 => letter(number).into(),
        26..52 => format!("v{}", letter(number)),
        _ => [letter(13 + number / 676), letter(number / 26), letter(number)].into_iter().collect(),
    }
}
