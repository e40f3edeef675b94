//! The forms that a course's answers take: when two texts match, and how they differ.

mod lines;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::wording::{Names, word};
use super::{lex, trees};
use crate::record::{Detail, Finding, Flaw};
use crate::text::{self, squeeze};
use crate::tree::diff::{self, Difference};
use crate::tree::{self, outline};

/// So many findings of one output keep the lines that they are about.
const MAX_SHOWN: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// A tree in brackets, or a list of tokens. No white space counts.
    #[default]
    Brackets,
    /// A tree with a line for each node. Nesting counts, but not how it is drawn.
    Outline,
    /// Line breaks count, but no blank line and no other white space.
    Lines,
}

/// Whether a text is one bracket of any kind, with others inside it.
fn is_bracketed(text: &str) -> bool {
    let text = text.trim();
    let is_enclosed = |(open, close): (char, char)| {
        let mut depth = 0;
        let end = text.find(|c| {
            depth += i64::from(c == open) - i64::from(c == close);
            depth == 0
        });
        text.starts_with(open) && end == Some(text.len() - 1) && text[1..].contains(open)
    };
    [('[', ']'), ('(', ')'), ('{', '}')].into_iter().any(is_enclosed)
}

/// How many levels a text has as an outline. A listing whose columns are aligned has only one.
fn levels(text: &str) -> usize {
    let lines = outline::lines(text);
    let share = |test: fn(&&outline::Line) -> bool| {
        100 * lines.iter().filter(test).count() / lines.len().max(1)
    };
    let levels = lines.iter().map(|line| line.depth + 1).max().unwrap_or(0);
    let is_numbered = share(|line| line.label.starts_with(|c: char| c.is_ascii_digit())) > 60;
    let is_ragged = share(|line| line.label.is_empty()) > 0;
    let is_listing = is_numbered || is_ragged || share(|line| line.depth > 0) < 20;
    if is_listing && levels < 5 { 1 } else { levels }
}

impl Form {
    /// The form of all of a suite's answers for one output. Messages may stand among its trees.
    pub fn of<'a>(answers: impl Iterator<Item = &'a str>) -> Form {
        let answers = answers.filter(|answer| !text::is_blank(answer.as_bytes())).collect_vec();
        let (bracketed, others): (Vec<&str>, Vec<&str>) =
            answers.iter().partition(|answer| is_bracketed(answer) || lex::is_token_list(answer));
        let levels = others.iter().map(|answer| levels(answer)).collect_vec();
        let reaching = |least: usize| levels.iter().filter(|&&levels| levels >= least).count();
        if reaching(3) > bracketed.len() || 2 * reaching(2) > answers.len() {
            Self::Outline
        } else if !bracketed.is_empty() || others.iter().all(|it| tree::read(it.as_bytes()).is_ok())
        {
            Self::Brackets
        } else {
            Self::Lines
        }
    }

    /// Equal exactly for texts that match, and empty for a blank one.
    pub fn canonical(self, text: &str) -> String {
        match self {
            Self::Brackets => squeeze(text),
            Self::Outline => outline::lines(text).iter().map(diff::key).join("\n"),
            Self::Lines => lines::of(text).into_iter().map(squeeze).join("\n"),
        }
    }

    fn is_tree(self, text: &str) -> bool {
        match self {
            Self::Brackets => text.trim_start().starts_with('[') || is_bracketed(text),
            Self::Outline => outline::lines(text).iter().any(|line| line.depth > 0),
            Self::Lines => false,
        }
    }

    /// Whether a wrong output is still an attempt at the answer for this program.
    pub fn is_recognisable(self, source: &str, answer: &str, output: &str) -> bool {
        if self == Self::Brackets && lex::is_token_list(answer) {
            lex::is_recognisable(source, answer, output)
        } else if self.is_tree(answer) {
            trees::is_recognisable(source, answer, output, self == Self::Outline)
        } else {
            lines::is_recognisable(source, answer, output)
        }
    }

    /// What is wrong with an output: something, unless it matches. Either text may be blank.
    pub fn findings(self, source: &str, answer: &str, output: &str) -> Vec<Finding> {
        if self.canonical(answer) == self.canonical(output) {
            return Vec::new();
        }
        let mut found = match (self, self.is_tree(answer)) {
            (Self::Brackets, _) if lex::is_token_list(answer) => {
                lex::findings(source, answer, output)
            }
            (_, true) if text::is_blank(output.as_bytes()) => vec![Flaw::NoTree.found()],
            (Self::Brackets, true) => trees::in_brackets(source, answer, output),
            (_, true) => trees::in_outlines(source, answer, output),
            (Self::Outline, _)
                if Self::Lines.canonical(answer) == Self::Lines.canonical(output) =>
            {
                trees::in_outlines(source, answer, output)
            }
            (Self::Outline, _) if levels(output) > 2 => vec![Flaw::UnwantedTree.found()],
            (Self::Brackets, _) if is_bracketed(output) => vec![Flaw::UnwantedTree.found()],
            _ => lines::findings(&Names::of(source), answer, output),
        };
        if found.is_empty() {
            // Brackets that are not read as a tree still differ in their words.
            found.push(lines::contrast(&Names::of(source), [answer, output]));
        }
        if let Some(lines) = self.side_by_side(answer, output) {
            for finding in found.iter_mut().unique_by(|found| found.flaw.clone()).take(MAX_SHOWN) {
                let about = |side, quoted: &str| {
                    let quoted = squeeze(quoted);
                    lines.about(side, |label| squeeze(&word(label.trim())) == quoted)
                };
                let own = match &finding.detail {
                    Some(Detail::Spare(label)) => about(1, label),
                    Some(
                        Detail::Lost(label)
                        | Detail::Under { node: label, .. }
                        | Detail::Instead { expected: Some(label), .. },
                    ) => about(0, label),
                    _ => None,
                };
                finding.difference = Some(own.unwrap_or_else(|| lines.first()).into());
            }
        }
        found
    }

    fn side_by_side<'t>(self, answer: &'t str, output: &'t str) -> Option<diff::Lines<'t>> {
        let line = |written| outline::Line { depth: 0, label: written, written };
        let read = |text| match self {
            Self::Outline => outline::lines(text),
            _ => lines::of(text).into_iter().map(line).collect(),
        };
        (self != Self::Brackets).then(|| diff::Lines::new([answer, output].map(read)))
    }

    /// The first difference, as the course writes it, or `None` if the texts match.
    pub fn difference(self, answer: &str, output: &str) -> Option<Difference> {
        match self.side_by_side(answer, output) {
            None => diff::difference(answer.as_bytes(), output.as_bytes()),
            Some(lines) => {
                (self.canonical(answer) != self.canonical(output)).then(|| lines.first())
            }
        }
    }
}
