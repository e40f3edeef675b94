//! Comparing what a hand-in wrote with a case's answer, output by output.

use std::borrow::Cow;

use itertools::{Itertools, izip};

use super::{Contract, Form, Output, codegen};
use crate::process::Source;
use crate::record::{Attempt, Detail, Failure, Finding, Flaw, Key, Outcome, Reply, Simulation};
use crate::record::{Start, Test, Verdict};
use crate::text;

/// One output of one run, beside its answer.
struct Pair<'a> {
    /// Its position among the outputs.
    at: usize,
    output: &'a Output,
    /// Whether it is what a compiled program prints.
    is_printed: bool,
    answer: &'a str,
    written: &'a str,
}

impl Pair<'_> {
    fn canonical(&self, text: &str) -> String {
        let compared = self.output.compared(text);
        match self.is_printed && self.output.form == Form::default() {
            true => codegen::printed_lines(&compared),
            false => self.output.form.canonical(&compared),
        }
    }

    fn reports_error(&self) -> [bool; 2] {
        [self.answer, self.written].map(|text| self.output.reports_error(text))
    }

    fn matches(&self) -> bool {
        let answer = self.canonical(self.answer);
        // With `keep`, an error may leave nothing to compare. Its wording is free otherwise.
        let is_alike = match self.reports_error() {
            [false, true] => false,
            [true, false] => !answer.is_empty(),
            _ => true,
        };
        is_alike && answer == self.canonical(self.written)
    }

    fn compared(&self) -> [Cow<'_, str>; 2] {
        [self.answer, self.written].map(|text| self.output.compared(text))
    }

    fn findings(&self, source: &str) -> Vec<Finding> {
        let [is_error, has_error] = self.reports_error();
        if is_error != has_error {
            // What else differs follows from the error.
            let [answer, written] = [self.answer, self.written].map(|it| self.output.errors(it));
            return Form::Lines.findings(source, &answer, &written);
        }
        let [answer, written] = self.compared();
        let form = if self.is_printed { Form::Lines } else { self.output.form };
        form.findings(source, &answer, &written)
    }
}

impl Contract {
    /// Where the output at this position is taken from.
    pub fn source(&self, at: usize) -> Source {
        self.outputs[at].source(self.phase)
    }

    pub fn is_printed(&self, at: usize) -> bool {
        self.phase.runs_programs() && self.source(at) == Source::Stdout
    }

    /// What each output holds. What a program prints is missing if it was not run.
    pub(super) fn written<'r>(&self, reply: &'r Reply) -> Vec<Option<Cow<'r, str>>> {
        let text = |at| match self.is_printed(at) {
            true => reply.simulation.as_ref().map(|run| run.printed.as_str().into()),
            false => Some(String::from_utf8_lossy(reply.run.written_to(&self.source(at)))),
        };
        (0..self.outputs.len()).map(text).collect()
    }

    /// The outputs that the answer has.
    fn pairs<'a>(&'a self, answer: &'a str, written: &[Option<&'a str>]) -> Vec<Pair<'a>> {
        let pair = |(at, output, answer, written): (_, _, Option<&'a str>, &Option<&'a str>)| {
            let (is_printed, written) = (self.is_printed(at), written.unwrap_or_default());
            Some(Pair { at, output, is_printed, answer: answer?, written })
        };
        izip!(0.., &self.outputs, self.split(answer), written).filter_map(pair).collect()
    }

    /// How many bytes a right program is unlikely to print. `None` if that would decide nothing.
    pub fn enough_printed(&self, test: &Test) -> Option<usize> {
        let pairs = self.pairs(&test.answer, &vec![None; self.outputs.len()]);
        let Pair { output, answer, .. } = pairs.iter().find(|pair| pair.is_printed)?;
        // What is left out may be a simulator's trace.
        Some(answer.len() + if output.is_whole() { 256 } else { 256 << 10 })
    }

    /// Whether a program that has printed this much earns the same, however it goes on.
    pub fn has_printed_too_much(&self, test: &Test, reply: &Reply) -> bool {
        let written = self.written(reply);
        let pairs = self.pairs(&test.answer, &written.iter().map(Option::as_deref).collect_vec());
        let is_overlong = |Pair { output, answer, written, .. }: &Pair| {
            let start = output.compared_for_certain(written);
            output.form != Form::Outline && codegen::is_overlong(&output.compared(answer), &start)
        };
        pairs.iter().all(|pair| if pair.is_printed { is_overlong(pair) } else { pair.matches() })
    }

    pub(super) fn has_error_pattern(&self) -> bool {
        self.outputs.iter().any(|output| output.error.is_some())
    }

    /// Whether these texts say that the program is invalid.
    pub(super) fn rejects(&self, texts: &[Option<&str>]) -> bool {
        let mut given = self.outputs.iter().zip(texts).filter_map(|(own, it)| Some((own, (*it)?)));
        match self.has_error_pattern() {
            true => given.any(|(output, text)| output.reports_error(text)),
            false => given
                .next()
                .is_none_or(|(first, text)| text::is_blank(first.without_ignored(text).as_bytes())),
        }
    }

    /// Whether `right` would pass as an answer to `left`.
    pub fn same_answer(&self, left: &Test, right: &Test) -> bool {
        let pairs = self.pairs(&left.answer, &self.split(&right.answer));
        (left.valid == right.valid || self.has_error_pattern()) && pairs.iter().all(Pair::matches)
    }

    /// Equal for answers that match. `None` if doing nothing gives this answer.
    pub fn answer_key(&self, test: &Test) -> Option<Key> {
        let pairs = self.pairs(&test.answer, &self.split(&test.answer));
        let texts = pairs.iter().map(|pair| pair.canonical(pair.answer)).collect_vec();
        let needs_error = pairs.iter().any(|pair| pair.reports_error()[0]);
        (needs_error || texts.iter().any(|text| !text.is_empty())).then(|| Key::of(&texts))
    }

    /// Whether some text is, right or wrong, an attempt at what OUT should hold.
    pub fn looks_like_answer(&self, test: &Test, output: &[u8]) -> bool {
        let written = String::from_utf8_lossy(output);
        match self.phase.runs_programs() {
            true => codegen::looks_like_assembly(output),
            false => self
                .attempt(test, &self.pairs(&test.answer, &[Some(&written)]))
                .is_some_and(|attempt| attempt.is_recognisable),
        }
    }

    /// `None` if nothing was written.
    fn attempt(&self, test: &Test, pairs: &[Pair]) -> Option<Attempt> {
        let written = pairs.iter().map(|pair| pair.output.compared(pair.written)).collect_vec();
        if written.iter().all(|text| text::is_blank(text.as_bytes())) {
            return None;
        }
        let is_recognisable = |pair: &Pair| {
            let [answer, written] = pair.compared();
            pair.output.form.is_recognisable(&test.source, &answer, &written)
        };
        // An output that matches may be the same for every program, so those that differ decide.
        let mut wrong = pairs.iter().filter(|pair| !pair.matches()).peekable();
        let answer = self.answer_key(test);
        let is_recognisable = answer.is_some()
            && (wrong.peek().is_none()
                || wrong.any(|pair| !is_flood(pair) && is_recognisable(pair)));
        Some(Attempt {
            output: Key::of(&written),
            answer: answer.unwrap_or(Key::of(&())),
            is_recognisable,
        })
    }

    /// How the bundled oracle, whose answer is `own`, does on a test.
    pub fn judge_own(&self, test: &Test, own: &Test) -> Outcome {
        let mut outcome = self.judge_output(test, own.answer.as_bytes());
        if self.phase.runs_programs() && own.valid {
            let printed = own.answer.to_string();
            let simulation = Simulation { printed, ..Simulation::default() };
            outcome = self.judge_texts(test, &[Some(&own.answer)], Some((&[0], &simulation)));
            if let Some(failure) = &mut outcome.failure {
                (failure.assembly, failure.findings) = (None, vec![Flaw::Unknown.found()]);
            }
        }
        outcome
    }

    /// The outcome of a run that ended normally and left this as its only output.
    pub fn judge_output(&self, test: &Test, output: &[u8]) -> Outcome {
        self.judge_texts(test, &[Some(&String::from_utf8_lossy(output))], None)
    }

    pub fn judge(&self, test: &Test, reply: &Reply) -> Outcome {
        let (mut written, code) = (self.written(reply), reply.run.output());
        // Without a word for errors, a compiler rejects by leaving OUT empty.
        let is_left_over = self.phase.runs_programs() && !test.valid && !self.has_error_pattern();
        if is_left_over && self.is_printed(0) {
            written[0] = Some(String::from_utf8_lossy(code));
        }
        let written = written.iter().map(Option::as_deref).collect_vec();
        let mut outcome = match &reply.death {
            None => {
                self.judge_texts(test, &written, reply.simulation.as_ref().map(|run| (code, run)))
            }
            Some(death) => {
                let shown = if self.phase.runs_programs() {
                    code
                } else {
                    &self.join(&written).into_bytes()
                };
                let (verdict, output) = (death.verdict(), Start::of(shown));
                let failure = Failure { death: Some(death.clone()), output, ..Failure::default() };
                // What it wrote before it crashed is an answer all the same.
                let has_crashed = verdict == Verdict::Crash && !self.phase.runs_programs();
                let attempt =
                    has_crashed.then(|| self.attempt(test, &self.pairs(&test.answer, &written)));
                Outcome { verdict, attempt: attempt.flatten(), failure: Some(failure.into()) }
            }
        };
        if let Some(failure) = &mut outcome.failure {
            if !self.harness.exchange.sources.contains(&Source::Stderr) {
                failure.stderr = Start::of(reply.run.stderr.as_bytes());
            }
            failure.was_denied = reply.run.denied.is_some();
            failure.missed_a_command = reply.run.missed_a_command();
            if outcome.verdict == Verdict::AcceptedInvalid
                && is_left_over
                && codegen::has_complained(reply)
            {
                failure.findings = vec![Flaw::LeftOver.found()];
            }
        }
        outcome
    }

    /// `compiled` is the code that was written for a valid program, and how that ran.
    fn judge_texts(
        &self,
        test: &Test,
        written: &[Option<&str>],
        compiled: Option<(&[u8], &Simulation)>,
    ) -> Outcome {
        let pairs = self.pairs(&test.answer, written);
        let wrong = pairs.iter().filter(|pair| !pair.matches()).collect_vec();
        let needs_code = self.phase.runs_programs() && test.valid;
        if let Some((code, simulation)) = compiled.filter(|_| wrong.iter().all(|it| it.is_printed))
        {
            let printed = pairs.iter().find(|pair| pair.is_printed).map(Pair::compared);
            let [answer, printed] = printed.unwrap_or_default();
            let run =
                codegen::Printed { answer: &answer, printed: &printed, is_right: wrong.is_empty() };
            let mut outcome = codegen::judge(&run, code, simulation);
            if let Some(failure) = outcome.failure.as_mut().filter(|_| self.outputs.len() > 1) {
                failure.expected = wrong.first().map(|pair| share(pair.answer, 1));
            }
            return outcome;
        }

        let rejects = self.rejects(written) || (needs_code && compiled.is_none());
        let verdict = match (test.valid, rejects) {
            _ if wrong.is_empty() && !needs_code => Verdict::Pass,
            (true, true) => Verdict::RejectedValid,
            (false, false) => Verdict::AcceptedInvalid,
            _ => Verdict::WrongOutput,
        };
        let attempt = self.attempt(test, &pairs).filter(|_| !needs_code || compiled.is_some());
        if verdict == Verdict::Pass {
            return Outcome { verdict, attempt, failure: None };
        }
        let mut failure = self.showing(&wrong);
        let is_about_error = |pair: &&&Pair| pair.reports_error()[0] != pair.reports_error()[1];
        if let Some(flood) = wrong.iter().find(|pair| is_flood(pair)) {
            failure.findings.push(Flaw::Flood.found().detail(Detail::Bytes(flood.written.len())));
        } else if let Some(pair) = wrong.iter().find(is_about_error) {
            failure.findings = pair.findings(&test.source);
        } else if let Some(first) = wrong.first().filter(|_| verdict != Verdict::RejectedValid) {
            let is_known = self.is_bundled && self.is_plain() && !test.valid;
            let accepted =
                is_known.then(|| self.phase.part().accepted(test, first.written.as_bytes(), self));
            let findings = match accepted.flatten() {
                Some(finding) => vec![finding],
                None => wrong.iter().flat_map(|pair| pair.findings(&test.source)).collect(),
            };
            let [answer, written] = first.compared();
            failure.findings = known_or_unknown(findings);
            let has_answer = !text::is_blank(answer.as_bytes());
            failure.difference =
                has_answer.then(|| first.output.form.difference(&answer, &written)).flatten();
        }
        Outcome { verdict, attempt, failure: Some(failure.into()) }
    }

    /// Only the start of a text is kept, so right outputs are left out and wrong ones share the room.
    fn showing(&self, wrong: &[&Pair]) -> Failure {
        if self.outputs.len() == 1 {
            let written = wrong.first().map_or("", |pair| pair.written);
            return Failure { output: Start::of(written.as_bytes()), ..Failure::default() };
        }
        let joined = |side: for<'p> fn(&Pair<'p>) -> &'p str| {
            let of_output = |at| wrong.iter().find(|pair| pair.at == at);
            let text = |at| of_output(at).map(|pair| share(side(pair), wrong.len()));
            self.join(&(0..self.outputs.len()).map(text).collect_vec())
        };
        let output = Start::of(joined(|pair| pair.written).as_bytes());
        Failure { output, expected: Some(joined(|pair| pair.answer)), ..Failure::default() }
    }
}

/// One of so many texts, with room left for its heading.
fn share(text: &str, among: usize) -> String {
    text::cut(text.as_bytes(), (Start::KEPT_BYTES / among).saturating_sub(100))
}

/// Such an output is no attempt at the answer, and as a tree it would fill the memory.
fn is_flood(pair: &Pair) -> bool {
    pair.written.len() > (20 * pair.answer.len()).max(1 << 20)
}

/// Beside a finding that says something, those that say nothing are noise.
fn known_or_unknown(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut unknown, known): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|found| found.flaw == Flaw::Unknown);
    if known.is_empty() { vec![unknown.pop().unwrap_or(Flaw::Unknown.found())] } else { known }
}
