//! One of the things that a hand-in writes for a case, and which part of it is compared.

use std::borrow::Cow;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
use regex_automata::hybrid::dfa::DFA;
use regex_automata::{Input, util::syntax};
use serde::{Deserialize, Serialize};

use super::{Form, Phase};
use crate::process::Source;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    /// `None` is OUT or, for a code generator, what its program prints.
    pub from: Option<Source>,
    /// The pattern of its answer files.
    pub answer: Option<String>,
    pub ignore: Option<Expression>,
    pub keep: Option<Expression>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub first: bool,
    pub error: Option<Expression>,
    /// It is chosen from the answers.
    #[serde(skip)]
    pub form: Form,
}

/// A regular expression, in which `^` and `$` are the ends of a line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Expression(Regex);

impl TryFrom<String> for Expression {
    type Error = regex::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        RegexBuilder::new(&text).multi_line(true).crlf(true).build().map(Self)
    }
}

impl From<Expression> for String {
    fn from(expression: Expression) -> Self {
        expression.0.as_str().into()
    }
}

impl Expression {
    /// How many of its matches in `start` are there too, whatever text follows.
    fn lasting_matches(&self, start: &str) -> Option<usize> {
        let syntax = syntax::Config::new().multi_line(true).crlf(true);
        let config = DFA::config().unicode_word_boundary(true);
        let dfa = DFA::builder().syntax(syntax).configure(config).build(self.0.as_str()).ok()?;
        let (mut cache, mut from) = (dfa.create_cache(), 0);
        // A search is over once its automaton is dead.
        let mut is_over = |found: regex::Match| {
            let at = std::mem::replace(&mut from, found.end());
            let mut state =
                dfa.start_state_forward(&mut cache, &Input::new(start).range(at..)).ok()?;
            for &byte in &start.as_bytes()[at..] {
                state = dfa.next_state(&mut cache, state, byte).ok().filter(|it| !it.is_quit())?;
                if state.is_dead() {
                    return (!found.is_empty()).then_some(());
                }
            }
            None
        };
        Some(self.0.find_iter(start).map_while(&mut is_over).count())
    }
}

impl Output {
    pub fn source(&self, phase: Phase) -> Source {
        self.from.clone().unwrap_or(if phase.runs_programs() {
            Source::Stdout
        } else {
            Source::Out
        })
    }

    /// Each with its key in the settings.
    pub fn expressions(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [("ignore", &self.ignore), ("keep", &self.keep), ("error", &self.error)];
        all.into_iter().filter_map(|(key, it)| Some((key, it.as_ref()?.0.as_str())))
    }

    /// Whether all of its text counts.
    pub fn is_whole(&self) -> bool {
        self.ignore.is_none() && self.keep.is_none() && !self.first
    }

    pub fn without_ignored<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.ignore {
            Some(_) => text
                .split_inclusive('\n')
                .filter(|line| !self.ignores(line))
                .map(|line| self.respaced(line))
                .collect::<String>()
                .into(),
            None => self.respaced(text),
        }
    }

    pub fn ignores(&self, line: &str) -> bool {
        let line = line.trim_end_matches(['\n', '\r']);
        self.ignore.as_ref().is_some_and(|Expression(ignore)| ignore.is_match(&self.respaced(line)))
    }

    /// An answer that was pasted from a handout may have characters that only look like spaces. To
    /// a pattern, they are spaces, unless one may name them by their codes.
    fn respaced<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let has_code =
            |(_, it): (_, &str)| [r"\x", r"\u", r"\U"].iter().any(|code| it.contains(code));
        let has_plain_patterns =
            || self.expressions().next().is_some() && !self.expressions().any(has_code);
        match !text.is_ascii() && has_plain_patterns() {
            true => text.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ").into(),
            false => text.into(),
        }
    }

    /// What is compared of an answer or an output. Each match of `keep` becomes a line.
    pub fn compared<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.kept(self.without_ignored(text), usize::MAX)
    }

    /// What is compared of any output that has this start, before all else.
    pub fn compared_for_certain(&self, start: &str) -> String {
        let text = self.without_ignored(&start[..start.rfind('\n').map_or(0, |at| at + 1)]);
        let lasting = self.keep.as_ref().and_then(|keep| keep.lasting_matches(&text));
        self.kept(text, lasting.unwrap_or(0)).into_owned()
    }

    fn kept<'t>(&self, text: Cow<'t, str>, most: usize) -> Cow<'t, str> {
        let most = if self.first { most.min(1) } else { most };
        match &self.keep {
            Some(Expression(keep)) => {
                let line = |found: regex::Captures| {
                    let groups = found.iter().skip(usize::from(found.len() > 1)).flatten();
                    groups.map(|group| group.as_str()).join(", ") + "\n"
                };
                keep.captures_iter(&text).take(most).map(line).collect::<String>().into()
            }
            None if self.first => {
                text.lines().find(|line| !line.trim().is_empty()).unwrap_or("").to_owned().into()
            }
            None => text,
        }
    }

    pub fn reports_error(&self, text: &str) -> bool {
        self.error.as_ref().is_some_and(|Expression(error)| error.is_match(&self.respaced(text)))
    }

    /// The lines that report an error.
    pub fn errors(&self, text: &str) -> String {
        text.split_inclusive('\n').filter(|line| self.reports_error(line)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_certain_of_a_start_holds_whatever_follows() {
        let text = "PRINT 1\ntrace\nPRINT\n22\nPRINT 3\nend\nPRINT 4 no\nPRINT 5\n";
        for (keep, of_the_whole) in [
            (r"^PRINT\s+(\S+)", "1\n22\n3\n4\n"),
            (r"\b(\d+)$", "1\n22\n3\n"),
            (r"(?s)PRINT.*(\d)", ""),
            (r"(\d)\n\z", ""),
            (r"(?s)(1).*end|(\d)", ""),
        ] {
            let output = Output { keep: keep.to_owned().try_into().ok(), ..Output::default() };
            assert_eq!(output.compared_for_certain(text), of_the_whole, "{keep}");
            for end in 0..text.len() {
                assert!(
                    output.compared(text).starts_with(&output.compared_for_certain(&text[..end]))
                );
            }
        }
    }
}
