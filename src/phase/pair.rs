//! One output of one run beside its answer. Each side is reduced to what counts only once.

use std::borrow::Cow;

use itertools::{Itertools, izip};

use super::{Contract, Form, Output, codegen};
use crate::record::{Finding, Key, Test};

/// A test with its answer made ready, so that any number of outputs can be compared with it.
pub struct Answer {
    pub(super) test: Test,
    /// One for each output that the case has an answer for.
    expected: Vec<Option<Expected>>,
    /// Equal for answers that match. `None` if doing nothing gives this answer.
    pub key: Option<Key>,
}

struct Expected {
    canonical: String,
    reports_error: bool,
}

pub(super) struct Pair<'a> {
    /// Its position among the outputs.
    pub at: usize,
    pub output: &'a Output,
    /// Whether it is what a compiled program prints.
    pub is_printed: bool,
    pub answer: &'a str,
    pub written: &'a str,
    /// The part of `written` that is compared.
    pub compared: Cow<'a, str>,
    /// Whether only one of the two texts reports an error.
    pub differs_in_error: bool,
    pub matches: bool,
}

impl Contract {
    pub fn answer(&self, test: &Test) -> Answer {
        let expected = |(at, text): (usize, Option<&str>)| {
            let output = &self.outputs[at];
            let canonical = self.canonical(at, &output.compared(text?));
            Some(Expected { canonical, reports_error: output.reports_error(text?) })
        };
        let expected = self.split(&test.answer).into_iter().enumerate().map(expected).collect_vec();
        let given = || expected.iter().flatten();
        let key = given()
            .any(|it| it.reports_error || !it.canonical.is_empty())
            .then(|| Key::of(&given().map(|it| &it.canonical).collect_vec()));
        Answer { test: test.clone(), expected, key }
    }

    fn canonical(&self, at: usize, compared: &str) -> String {
        match self.outputs[at].form {
            Form::Brackets if self.is_printed(at) => codegen::printed_lines(compared),
            form => form.canonical(compared),
        }
    }

    /// The outputs that the answer has.
    pub(super) fn pairs<'a>(
        &'a self,
        Answer { test, expected, .. }: &'a Answer,
        written: &[Option<&'a str>],
    ) -> Vec<Pair<'a>> {
        let mut pairs = Vec::new();
        for (at, expected, answer, written) in
            izip!(0.., expected, self.split(&test.answer), written)
        {
            let (Some(expected), Some(answer)) = (expected, answer) else { continue };
            let (output, written) = (&self.outputs[at], written.unwrap_or_default());
            let compared = output.compared(written);
            let differs_in_error = expected.reports_error != output.reports_error(written);
            // With `keep`, an error may leave nothing to compare. Its wording is free otherwise.
            let may_match =
                !differs_in_error || (expected.reports_error && !expected.canonical.is_empty());
            let matches = may_match
                && !(is_flood(answer, written) && has_more_letters(&compared, expected))
                && self.canonical(at, &compared) == expected.canonical;
            let is_printed = self.is_printed(at);
            pairs.push(Pair {
                at,
                output,
                is_printed,
                answer,
                written,
                compared,
                differs_in_error,
                matches,
            });
        }
        pairs
    }
}

/// Every form keeps all letters and digits, so this refutes a long output after reading its start.
fn has_more_letters(compared: &str, expected: &Expected) -> bool {
    compared.bytes().filter(u8::is_ascii_alphanumeric).nth(expected.canonical.len()).is_some()
}

/// Such an output is no attempt at the answer, and as a tree it would fill the memory.
fn is_flood(answer: &str, written: &str) -> bool {
    written.len() > (20 * answer.len()).max(1 << 20)
}

impl<'a> Pair<'a> {
    pub fn is_flood(&self) -> bool {
        is_flood(self.answer, self.written)
    }

    /// The part of the answer that is compared.
    pub fn wanted(&self) -> Cow<'a, str> {
        self.output.compared(self.answer)
    }

    pub fn is_recognisable(&self, source: &str) -> bool {
        !self.is_flood() && self.output.form.is_recognisable(source, &self.wanted(), &self.compared)
    }

    pub fn findings(&self, source: &str) -> Vec<Finding> {
        if self.differs_in_error {
            // What else differs follows from the error.
            let [answer, written] = [self.answer, self.written].map(|it| self.output.errors(it));
            return Form::Lines.findings(source, &answer, &written);
        }
        let form = if self.is_printed { Form::Lines } else { self.output.form };
        form.findings(source, &self.wanted(), &self.compared)
    }
}
