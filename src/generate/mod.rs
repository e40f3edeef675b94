//! Making fair test programs, making them smaller, and finding what a suite lacks.
//! It runs nothing: whoever wants to know how a parser does passes in a function.

pub mod audit;
mod builder;
mod damage;
pub mod dice;
pub mod fill;
pub mod layout;
mod mistakes;
pub mod runnable;
pub mod shrink;
pub mod sized;
pub mod words;

use std::collections::HashSet;

use builder::{Builder, Coverage};
use damage::Damager;
use dice::Dice;
use layout::Style;

use crate::cminus::corner::Corner;
use crate::cminus::corner::Returning;
use crate::cminus::profile::{Measure, Profile};
use crate::cminus::{self, Stage};
use crate::text::Span;

/// A valid program or, with an edit, an invalid one that is one step from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub base: String,
    pub edit: Option<Edit>,
    pub topic: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Program {
    fn valid(base: String, topic: &'static str) -> Self {
        Self { base, edit: None, topic }
    }

    pub fn source(&self) -> String {
        let mut source = self.base.clone();
        self.edit.iter().for_each(|edit| source.replace_range(edit.span.range(), &edit.text));
        source
    }

    /// Whether every correct parser gives the bundled parser's answer, including those that
    /// check semantics or follow the course's own binary in the contested corners.
    pub fn is_fair(&self, stage: Stage) -> bool {
        let Ok(ast) = cminus::analyse(&self.base, Stage::Check) else { return false };
        let (source, stage) =
            (self.source(), if stage == Stage::Check { stage } else { Stage::Parse });
        Returning::of(&ast) == Returning::Always
            && (self.edit.is_none() || cminus::analyse(&source, stage).is_err())
            && Corner::of(&source, stage).is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Size {
    /// No longer or deeper than a short program written by hand
    Small,
    /// Also long names, long lists and deep nesting, which overflow fixed buffers
    Large,
}

impl Size {
    fn admits(self, program: &Program) -> bool {
        let is_usual = |source: &str| {
            let sizes = Profile::of(source).sizes;
            Measure::ALL.iter().all(|&measure| sizes.get(measure) <= measure.usual())
        };
        self == Self::Large || is_usual(&program.base)
    }
}

/// An endless stream of different fair programs, valid and invalid in turn. The order depends on
/// the seed alone, and what is not yet covered comes first.
pub struct Programs {
    dice: Dice,
    stage: Stage,
    size: Size,
    coverage: Coverage,
    damager: Damager,
    made: usize,
    sized: usize,
    seen: HashSet<blake3::Hash>,
}

impl Programs {
    pub fn new(seed: u64, stage: Stage) -> Self {
        Self {
            dice: Dice::new(seed),
            stage,
            size: Size::Large,
            coverage: Coverage::default(),
            damager: Damager::default(),
            made: 0,
            sized: 0,
            seen: HashSet::new(),
        }
    }

    pub fn of_size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    fn built(&mut self, size: u32, odd_words: bool, style: Style) -> String {
        let tokens = Builder::new(&mut self.dice, &mut self.coverage, odd_words).program(size);
        layout::render(&tokens, style, &mut self.dice)
    }

    fn valid(&mut self) -> Program {
        let turn = self.made / 2;
        // Each size is tried at its bound early on, since a slow parser gets few runs.
        let sizes_every = if self.sized < Measure::ALL.len() { 4 } else { 16 };
        if self.size == Size::Large && turn % sizes_every == 3 {
            let measure = Measure::ALL[self.sized % Measure::ALL.len()];
            let size = if self.sized < Measure::ALL.len() {
                measure.bound()
            } else {
                self.dice.up_to(measure.bound())
            };
            self.sized += 1;
            return Program::valid(sized::program(measure, size, &mut self.dice), "sizes");
        }
        let size = self.dice.pick(&[2, 4, 8, 16, 30]);
        if turn % 3 == 2 {
            let style = self.dice.pick(&[
                Style::Plain,
                Style::Tight,
                Style::Loose,
                Style::Commented,
                Style::Commented,
            ]);
            let odd_words = style == Style::Plain || self.dice.one_in(2);
            return Program::valid(self.built(size.min(8), odd_words, style), "spelling");
        }
        Program::valid(self.built(size, false, Style::Plain), "structure")
    }

    fn invalid(&mut self) -> Option<Program> {
        let (size, style) =
            (self.dice.pick(&[3, 6]), self.dice.pick(&[Style::Plain, Style::Plain, Style::Tight]));
        // Its own coverage: a construct in a broken program has not been tested.
        let tokens = Builder::new(&mut self.dice, &mut Coverage::default(), false).program(size);
        let base = layout::render(&tokens, style, &mut self.dice);
        self.damager.damage(base, self.stage, &mut self.dice)
    }
}

impl Iterator for Programs {
    type Item = Program;

    fn next(&mut self) -> Option<Program> {
        loop {
            // A construct in a program that is dropped has not been covered.
            let coverage = (self.size == Size::Small).then(|| self.coverage.clone());
            let program = match self.made {
                0 => Some(Program::valid("void main(void) {\n}\n".into(), "structure")),
                made if made % 2 == 0 => Some(self.valid()),
                _ => self.invalid(),
            };
            if let Some(program) = program.filter(|program| {
                self.size.admits(program)
                    && program.is_fair(self.stage)
                    && self.seen.insert(blake3::hash(program.source().as_bytes()))
            }) {
                self.made += 1;
                return Some(program);
            }
            if let Some(before) = coverage {
                self.coverage = before;
            }
        }
    }
}

/// A phrase as a file name.
pub fn slug(phrase: &str) -> String {
    const SYMBOLS: [(&str, &str); 34] = [
        ("/*", "comment-opener"),
        ("*/", "comment-closer"),
        ("//", "two-slashes"),
        ("++", "increment"),
        ("--", "decrement"),
        ("<=", "less-equal"),
        (">=", "greater-equal"),
        ("==", "equal"),
        ("!=", "not-equal"),
        ("<", "less"),
        (">", "greater"),
        ("=", "assign"),
        ("+", "plus"),
        ("`-`", "minus"),
        ("*", "star"),
        ("/", "slash"),
        ("`;`", "semicolon"),
        ("`,`", "comma"),
        ("(", "open-paren"),
        (")", "close-paren"),
        ("[", "open-bracket"),
        ("]", "close-bracket"),
        ("{", "open-brace"),
        ("}", "close-brace"),
        ("%", "percent"),
        ("`|`", "bar"),
        ("`&`", "ampersand"),
        ("!", "bang"),
        ("`.`", "dot"),
        ("@", "at-sign"),
        ("$", "dollar"),
        ("#", "hash"),
        ("_", "underscore"),
        ("\\", "backslash"),
    ];
    let spelled =
        SYMBOLS.iter().fold(phrase.to_lowercase().replace("'s", ""), |text, (symbol, name)| {
            text.replace(symbol, &format!(" {name} "))
        });
    let words = spelled.split(|character: char| !character.is_ascii_alphanumeric());
    let words = words.filter(|word| {
        !matches!(
            *word,
            "" | "a"
                | "an"
                | "the"
                | "it"
                | "that"
                | "is"
                | "of"
                | "programs"
                | "with"
                | "belongs"
                | "where"
        )
    });
    words.take(9).collect::<Vec<_>>().join("-")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cminus::profile::Trait;

    #[test]
    fn a_seed_gives_the_same_programs_everywhere() {
        let sources: String =
            Programs::new(7, Stage::Parse).take(200).map(|program| program.source()).collect();
        assert_eq!(&blake3::hash(sources.as_bytes()).to_hex()[..12], "b43c0f0598c6");
    }

    #[test]
    fn valid_and_invalid_programs_alternate_and_keep_within_bounds() {
        for stage in [Stage::Parse, Stage::Check] {
            for (number, program) in Programs::new(1, stage).take(1500).enumerate() {
                let source = program.source();
                assert_eq!(cminus::analyse(&source, stage).is_ok(), number % 2 == 0, "{source}");
                let sizes = Profile::of(&source).sizes;
                assert!(
                    Measure::ALL
                        .iter()
                        .all(|&measure| sizes.get(measure) <= 3 * measure.bound() / 2),
                    "{source}"
                );
            }
        }
    }

    #[test]
    fn a_default_probe_covers_every_trait_of_valid_programs() {
        let valid =
            Programs::new(2, Stage::Parse).take(4000).filter(|program| program.edit.is_none());
        let covered: HashSet<Trait> =
            valid.flat_map(|program| Profile::of(&program.base).traits.into_keys()).collect();
        let missed: Vec<_> = Trait::of_valid_programs()
            .into_iter()
            .filter(|wanted| !covered.contains(wanted))
            .collect();
        assert_eq!(missed, []);
    }
}
