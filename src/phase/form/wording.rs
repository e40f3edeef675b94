//! Telling a course's fixed words from the names and numbers of one program, in a label or a line.

use std::collections::HashSet;

use itertools::Itertools;

use crate::phase::trees::word;
use crate::record::{Detail, Finding, Flaw, Item};
use crate::text;

const NAME: &str = "‹name›";
pub const NUMBER: &str = "‹number›";
/// Those of C and its kin, which dialects of C- draw on.
const KEYWORDS: &str =
    "int void float bool char if else endif while do for repeat until return break true false";

/// The names in a program of any dialect.
pub struct Names<'s>(HashSet<&'s str>);

/// A word, a number or a mark.
#[derive(Clone, Copy)]
pub struct Piece<'t> {
    pub text: &'t str,
    /// The text, or what stands for it if it is from the program.
    pub general: &'t str,
    follows_gap: bool,
}

impl Piece<'_> {
    pub fn is_datum(&self) -> bool {
        self.text != self.general
    }

    pub fn is_word(&self) -> bool {
        !self.is_datum() && self.text.starts_with(char::is_alphabetic)
    }
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn general(pieces: &[Piece]) -> String {
    let spaced = pieces.iter().flat_map(|it| [if it.follows_gap { " " } else { "" }, it.general]);
    word(spaced.take(200).collect::<String>().trim())
}

impl<'s> Names<'s> {
    pub fn of(source: &'s str) -> Self {
        let code = source.split("*/").flat_map(|part| part.split("/*").next());
        let code = code.flat_map(str::lines).flat_map(|line| line.split("//").next());
        let mut names: HashSet<_> = code.flat_map(|code| code.split(|c| !in_word(c))).collect();
        KEYWORDS.split(' ').for_each(|keyword| _ = names.remove(keyword));
        Self(names)
    }

    pub fn pieces<'t>(&self, text: &'t str) -> Vec<Piece<'t>> {
        const QUOTES: [char; 3] = ['"', '\'', '`'];
        let (mut pieces, mut rest, has_quotes) = (Vec::new(), text, text.contains(QUOTES));
        while let Some(first) = rest.trim_start().chars().next() {
            let (follows_gap, from) = (rest.starts_with(char::is_whitespace), rest.trim_start());
            let is_number = first.is_ascii_digit();
            let end = from.find(|c| !(in_word(c) || is_number && c == '.')).unwrap_or(from.len());
            let end = from[..end].trim_end_matches('.').len().max(first.len_utf8());
            let (piece, after) = from.split_at(end);
            let before = &text[..text.len() - from.len()];
            // A program may have a name that the course uses too, as in `name = name`.
            let is_key = after.trim_start().starts_with(['=', ':']);
            let is_joined = after.starts_with('-') || before.ends_with('-');
            let may_be_name =
                if has_quotes { before.ends_with(QUOTES) } else { !is_key && !is_joined };
            let general = match may_be_name && self.0.contains(piece) {
                _ if is_number => NUMBER,
                true => NAME,
                false => piece,
            };
            pieces.push(Piece { text: piece, general, follows_gap });
            rest = after;
        }
        pieces
    }

    /// The text without the program's names and numbers.
    pub fn general(&self, text: &str) -> String {
        general(&self.pieces(text))
    }

    /// The kind of node that a label stands for. What follows a name is about that name.
    pub fn kind(&self, label: &str) -> String {
        let general = self.general(label);
        match general.split_once(NAME) {
            Some((start, rest)) if rest.contains(in_word) => format!("{start}{NAME}…"),
            _ => general,
        }
    }

    /// The finding for two texts that stand for each other. If their fixed words differ, `reworded`
    /// gets the parts that do, with up to `context` words before them.
    pub fn contrast(
        &self,
        texts: [&str; 2],
        context: usize,
        reworded: fn(String, String) -> Flaw,
    ) -> Finding {
        let [wanted, got] = texts.map(|text| self.pieces(text));
        let lead = |end: usize, words: usize| {
            wanted[..end].iter().positions(Piece::is_word).nth_back(words - 1).unwrap_or(0)
        };
        let pairs = || wanted.iter().zip(&got);
        let same = pairs().take_while(|(left, right)| left.text == right.text).count();
        // A wrong name need not be one of the program's.
        let agree = |(left, right): &(&Piece, &Piece)| {
            left.general == right.general || (left.general == NAME && right.is_word())
        };
        let start = pairs().take_while(agree).count();
        let finding = if start == wanted.len().max(got.len()) && same < start {
            let place = general(&wanted[lead(same, 1)..=same]);
            let is_line = wanted[same].general == NUMBER
                && (place.to_lowercase().starts_with("line") || place.starts_with('#'));
            if is_line { Flaw::LineNumber } else { Flaw::WrongValue(place) }.found()
        } else {
            let ends = wanted[start..].iter().rev().zip(got[start..].iter().rev());
            let tail = &wanted[wanted.len() - ends.take_while(agree).count()..];
            let is_long = tail.iter().filter(|piece| piece.is_word()).count() >= context;
            let (from, dropped) = (lead(start, context), if is_long { tail.len() } else { 0 });
            let [expected, actual] = [&wanted, &got].map(|pieces| {
                let [before, after] = [from, dropped].map(|cut| if cut > 0 { "…" } else { "" });
                format!("{before}{}{after}", general(&pieces[from..pieces.len() - dropped]))
            });
            reworded(expected.clone(), actual.clone()).found().item(Item::Swap { expected, actual })
        };
        // A long text is shown from where it differs.
        let [expected, actual] = [(texts[0], &wanted), (texts[1], &got)].map(|(text, pieces)| {
            let skipped = same.checked_sub(6).filter(|_| texts.iter().any(|text| text.len() > 80));
            let start = skipped.map(|at| pieces[at].text.as_ptr().addr() - text.as_ptr().addr());
            Some(
                start.map_or_else(|| word(text), |at| format!("…{}", text::brief(&text[at..], 79))),
            )
        });
        finding.detail(Detail::Instead { expected, actual })
    }
}
