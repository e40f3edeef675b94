//! The parts of the course. Each says in one place what its case files are, what the right answer
//! is, and how an output is compared with it. None knows of submissions.

mod lex;
mod trees;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::cminus::fault::{Fault, Problem};
use crate::cminus::lexer::Lexer;
use crate::cminus::{self, Stage};
use crate::record::Detail;
use crate::record::{Attempt, Failure, Finding, Flaw, Key, Outcome, Reply, Start, Test, Verdict};
use crate::text;
use crate::tree::diff;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Phase {
    /// A line per token
    Lex,
    /// The syntax tree, or nothing after a lexical or syntax error
    #[default]
    Parse,
    /// As parse, and also nothing if a semantic rule is broken
    Check,
}

/// What differs from one phase to the next.
trait Part {
    /// How far the front end goes.
    fn stage(&self) -> Stage;
    /// The endings of answer files. The first is the one that is written.
    fn answer_endings(&self) -> &'static [&'static str];
    /// Whether a wrong output is still an attempt at the answer for this program.
    fn is_recognisable(&self, test: &Test, output: &[u8]) -> bool;
    /// What is wrong with an output that is not blank.
    fn findings(&self, test: &Test, output: &[u8], contract: &Contract) -> Vec<Finding>;
}

impl Phase {
    fn part(self) -> &'static dyn Part {
        match self {
            Self::Lex => &lex::Tokens,
            Self::Parse => &trees::Trees(Stage::Parse),
            Self::Check => &trees::Trees(Stage::Check),
        }
    }

    pub fn stage(self) -> Stage {
        self.part().stage()
    }

    pub fn answer_endings(self) -> &'static [&'static str] {
        self.part().answer_endings()
    }
}

/// The name of the predefined function that prints, unless a course has another.
pub const OUTPUT: &str = "output";

/// What a course asks of a submission.
#[derive(Clone, Debug, Serialize)]
pub struct Contract {
    pub phase: Phase,
    /// What the course calls `output`.
    pub output: String,
}

impl Contract {
    pub fn of(phase: Phase) -> Self {
        Self { phase, output: OUTPUT.into() }
    }

    /// Swaps `output` with the course's name for it. This turns a course's program into one that
    /// the front end knows, and back, so nothing else needs to know of the setting.
    pub fn respell<'s>(&self, source: &'s str) -> Cow<'s, str> {
        if self.output == OUTPUT {
            return source.into();
        }
        let (mut swapped, mut copied) = (String::new(), 0);
        for token in Lexer::new(source) {
            let other = match token.span.of(source) {
                OUTPUT => &self.output,
                name if name == self.output => OUTPUT,
                _ => continue,
            };
            swapped.extend([&source[copied..token.span.start as usize], other]);
            copied = token.span.end as usize;
        }
        (swapped + &source[copied..]).into()
    }

    /// Why the program must be rejected, if it must.
    pub fn fault(&self, source: &str) -> Option<Fault> {
        let syntax = cminus::parser::parse(source).err();
        syntax.or_else(|| cminus::analyse(&self.respell(source), self.phase.stage()).err())
    }

    /// The program with the bundled answer, unless it is past the front end's limit.
    pub fn test(&self, source: &str, stdin: &str) -> Result<Test, Fault> {
        let stage = self.phase.stage();
        let (mut answer, fault) = cminus::answer(source, stage.min(Stage::Parse));
        if let Some(fault) = fault.filter(|fault| fault.problem == Problem::TooDeep) {
            return Err(fault);
        }
        if stage == Stage::Check && self.fault(source).is_some() {
            answer.clear();
        }
        Ok(self.with_answer(source, stdin, &answer))
    }

    /// The program with an answer from a file or a reference.
    pub fn with_answer(&self, source: &str, stdin: &str, answer: &str) -> Test {
        let valid = !text::is_blank(answer.as_bytes());
        Test { source: source.into(), stdin: stdin.into(), answer: answer.into(), valid }
    }

    /// The program with the answer that a reference gave.
    pub fn answered_by(&self, test: &Test, reply: &Reply) -> Test {
        self.with_answer(&test.source, &test.stdin, &text::decode(reply.run.output().to_vec()))
    }

    pub fn same_answer(&self, left: &Test, right: &Test) -> bool {
        left.valid == right.valid && text::matches(left.answer.as_bytes(), right.answer.as_bytes())
    }

    /// Whether the answer is the bundled one, and not that of another dialect.
    pub fn is_standard(&self, test: &Test) -> bool {
        self.test(&test.source, &test.stdin).is_ok_and(|own| self.same_answer(&own, test))
    }

    /// Whether some text is, right or wrong, an attempt at the answer.
    pub fn looks_like_answer(&self, test: &Test, output: &[u8]) -> bool {
        self.judge_output(test, output).attempt.is_some_and(|attempt| attempt.is_recognisable)
    }

    pub fn judge(&self, test: &Test, reply: &Reply) -> Outcome {
        let mut outcome = match &reply.death {
            None => self.judge_output(test, reply.run.output()),
            Some(death) => {
                let output = Start::of(reply.run.output());
                let failure = Failure { death: Some(death.clone()), output, ..Failure::default() };
                Outcome { failure: Some(failure.into()), ..Outcome::bare(death.verdict()) }
            }
        };
        if let Some(failure) = &mut outcome.failure {
            failure.stderr = Start::of(reply.run.stderr.as_bytes());
        }
        outcome
    }

    /// The outcome of a run that ended normally and left this in OUT.
    pub fn judge_output(&self, test: &Test, output: &[u8]) -> Outcome {
        let (part, answer) = (self.phase.part(), test.answer.as_bytes());
        let verdict = match (test.valid, text::is_blank(output)) {
            _ if text::matches(answer, output) => Verdict::Pass,
            (false, _) => Verdict::AcceptedInvalid,
            (true, true) => Verdict::RejectedValid,
            (true, false) => Verdict::WrongOutput,
        };
        // Such an output is no attempt at the answer, and as a tree it would fill the memory.
        let is_flood = output.len() > (20 * answer.len()).max(1 << 20);
        let attempt = (test.valid && verdict.gave_output()).then(|| Attempt {
            output: Key::of(&serde_bytes::Bytes::new(output)),
            answer: Key::of(&serde_bytes::ByteBuf::from(Vec::from_iter(text::without_space(
                answer,
            )))),
            is_recognisable: verdict == Verdict::Pass
                || (!is_flood && part.is_recognisable(test, output)),
        });
        if verdict == Verdict::Pass {
            return Outcome { verdict, attempt, failure: None };
        }
        let mut failure = Failure { output: Start::of(output), ..Failure::default() };
        if is_flood {
            failure.findings.push(Flaw::Flood.found().detail(Detail::Bytes(output.len())));
        } else if verdict != Verdict::RejectedValid {
            failure.findings = known_or_unknown(part.findings(test, output, self));
            failure.difference = test.valid.then(|| diff::difference(answer, output)).flatten();
        }
        Outcome { verdict, attempt, failure: Some(failure.into()) }
    }
}

/// Beside a finding that says something, those that say nothing are noise.
fn known_or_unknown(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut unknown, known): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|found| found.flaw == Flaw::Unknown);
    if known.is_empty() { vec![unknown.pop().unwrap_or(Flaw::Unknown.found())] } else { known }
}
