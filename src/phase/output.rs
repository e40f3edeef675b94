//! One of the things that a hand-in writes for a case, and which part of it is compared.

use std::borrow::Cow;

use itertools::Itertools;
use regex::{Regex, RegexBuilder};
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
        match &self.ignore {
            Some(Expression(ignore)) => text
                .split_inclusive('\n')
                .filter(|line| !ignore.is_match(line.trim_end_matches(['\n', '\r'])))
                .collect(),
            None => text.into(),
        }
    }

    /// What is compared of an answer or an output. Each match of `keep` becomes a line.
    pub fn compared<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let text = self.without_ignored(text);
        let most = if self.first { 1 } else { usize::MAX };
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
        self.error.as_ref().is_some_and(|Expression(error)| error.is_match(text))
    }

    /// The lines that report an error.
    pub fn errors(&self, text: &str) -> String {
        text.split_inclusive('\n').filter(|line| self.reports_error(line)).collect()
    }
}
