//! The parts of the course. Each says in one place what its case files are, what the right answer
//! is, and how an output is compared with it. None knows of submissions.

mod codegen;
mod form;
mod lex;
mod trees;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use codegen::same_lines;
pub use form::Form;

use crate::cminus::fault::{Fault, Problem};
use crate::cminus::lexer::Lexer;
use crate::cminus::{self, Stage};
use crate::generate::runnable::{self, Runnable};
use crate::generate::{Programs, Size};
use crate::record::Detail;
use crate::record::{
    Attempt, Failure, Finding, Flaw, Key, Outcome, Reply, Simulation, Start, Test, Verdict,
};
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
    /// MIPS assembly, which is run in SPIM; nothing for an invalid program
    Codegen,
}

/// Why the bundled oracle has no answer for a program.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Beyond {
    /// With the front end's diagnostic.
    #[error("{0}")]
    TooDeep(String),
    #[error("the program does not end within the limits of `cminus-grade run`")]
    Endless,
}

impl Beyond {
    fn check(fault: &Fault, source: &str) -> Result<(), Self> {
        if fault.problem == Problem::TooDeep {
            Err(Self::TooDeep(fault.summary(source)))
        } else {
            Ok(())
        }
    }
}

/// What differs from one phase to the next.
trait Part {
    /// How far the front end goes.
    fn stage(&self) -> Stage;
    /// The endings of answer files. The first is the one that is written.
    fn answer_endings(&self) -> &'static [&'static str];
    /// Fills in the bundled answer. An interpreter gives up after so many steps.
    fn solve(&self, test: Test, _steps: u32, contract: &Contract) -> Result<Test, Beyond> {
        let (answer, fault) = cminus::answer(&test.source, self.stage().min(Stage::Parse));
        fault.map_or(Ok(()), |fault| Beyond::check(&fault, &test.source))?;
        let valid = !answer.is_empty()
            && (self.stage() != Stage::Check || contract.fault(&test.source).is_none());
        Ok(Test { answer: if valid { answer.into() } else { "".into() }, valid, ..test })
    }
    /// Completes a test whose answer is from elsewhere, and is taken as valid unless that is blank.
    fn with_answer(&self, _own: Result<&Test, &Beyond>, test: Test) -> Test {
        test
    }
    fn matches(&self, answer: &[u8], output: &[u8]) -> bool {
        text::matches(answer, output)
    }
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
            Self::Codegen => &codegen::Assembly,
        }
    }

    /// Whether programs are run, with an input, and not only read.
    pub fn runs_programs(self) -> bool {
        self == Self::Codegen
    }

    pub fn stage(self) -> Stage {
        self.part().stage()
    }

    pub fn answer_endings(self) -> &'static [&'static str] {
        self.part().answer_endings()
    }
}

/// A generated program, in the front end's spelling.
#[derive(Clone)]
pub struct Draft {
    pub source: String,
    pub stdin: String,
    pub topic: &'static str,
    pub is_valid: bool,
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

    /// The program with the bundled answer.
    pub fn test(&self, source: &str, stdin: &str) -> Result<Test, Beyond> {
        self.test_within(source, stdin, cminus::run::Limits::default().steps)
    }

    /// As `test`, for a made-up program, which may well be endless.
    pub fn test_within(&self, source: &str, stdin: &str, steps: u32) -> Result<Test, Beyond> {
        let test = Test { source: source.into(), stdin: stdin.into(), ..Test::default() };
        self.phase.part().solve(test, steps, self)
    }

    /// `test` with an answer from a file. `own` is the same program with the bundled answer.
    pub fn with_answer(&self, own: Result<&Test, &Beyond>, test: &Test, answer: &str) -> Test {
        let valid = !text::is_blank(answer.as_bytes());
        self.phase.part().with_answer(own, Test { answer: answer.into(), valid, ..test.clone() })
    }

    /// `test` with the answer that a reference gave.
    pub fn answered_by(&self, test: &Test, reply: &Reply) -> Test {
        let written = || text::decode(reply.run.output().to_vec());
        let answer = reply.simulation.as_ref().map_or_else(written, |run| run.printed.clone());
        Test { answer: answer.into(), valid: !text::is_blank(reply.run.output()), ..test.clone() }
    }

    pub fn same_answer(&self, left: &Test, right: &Test) -> bool {
        left.valid == right.valid
            && self.phase.part().matches(left.answer.as_bytes(), right.answer.as_bytes())
    }

    /// Generated programs, small ones first. Those for a code generator are all valid.
    pub fn programs(&self, seed: u64, size: Size) -> Box<dyn Iterator<Item = Draft> + Send> {
        if self.phase.runs_programs() {
            let draft =
                |Runnable { source, stdin, topic }| Draft { source, stdin, topic, is_valid: true };
            return Box::new(runnable::Programs::new(seed).map(draft));
        }
        Box::new(Programs::new(seed, self.phase.stage()).of_size(size).map(|program| Draft {
            source: program.source(),
            stdin: String::new(),
            topic: program.topic,
            is_valid: program.edit.is_none(),
        }))
    }

    /// Whether the answer is the bundled one, and not that of another dialect.
    pub fn is_standard(&self, test: &Test) -> bool {
        self.test(&test.source, &test.stdin).is_ok_and(|own| self.same_answer(&own, test))
    }

    /// Whether some text is, right or wrong, an attempt at what OUT should hold.
    pub fn looks_like_answer(&self, test: &Test, output: &[u8]) -> bool {
        let part = self.phase.part();
        !text::is_blank(output)
            && (part.matches(test.answer.as_bytes(), output) || part.is_recognisable(test, output))
    }

    /// How the bundled oracle, whose answer is `own`, does on a test.
    pub fn judge_own(&self, test: &Test, own: &Test) -> Outcome {
        if self.phase.runs_programs() && test.valid && own.valid {
            let simulation =
                Simulation { printed: own.answer.to_string(), ..Simulation::default() };
            let mut outcome = codegen::judge(test, own.source.as_bytes(), &simulation);
            if let Some(failure) = &mut outcome.failure {
                (failure.assembly, failure.findings) = (None, vec![Flaw::Unknown.found()]);
            }
            return outcome;
        }
        self.judge_output(test, own.answer.as_bytes())
    }

    pub fn judge(&self, test: &Test, reply: &Reply) -> Outcome {
        let output = reply.run.output();
        let mut outcome = match (&reply.death, &reply.simulation) {
            (None, None) => self.judge_output(test, output),
            (None, Some(simulation)) => codegen::judge(test, output, simulation),
            (Some(death), _) => {
                let failure = Failure {
                    death: Some(death.clone()),
                    output: Start::of(output),
                    ..Failure::default()
                };
                // What it wrote before it crashed is an answer all the same.
                let has_crashed = death.verdict() == Verdict::Crash && !self.phase.runs_programs();
                let attempt =
                    has_crashed.then(|| self.judge_output(test, output).attempt).flatten();
                Outcome { verdict: death.verdict(), attempt, failure: Some(failure.into()) }
            }
        };
        if let Some(failure) = &mut outcome.failure {
            failure.stderr = Start::of(reply.run.stderr.as_bytes());
            failure.was_denied = reply.run.denied.is_some();
            failure.missed_a_command = reply.run.missed_a_command();
            if outcome.verdict == Verdict::AcceptedInvalid
                && self.phase.runs_programs()
                && codegen::has_complained(reply)
            {
                failure.findings = vec![Flaw::LeftOver.found()];
            }
        }
        outcome
    }

    /// The outcome of a run that ended normally and left this in OUT.
    pub fn judge_output(&self, test: &Test, output: &[u8]) -> Outcome {
        let (part, answer) = (self.phase.part(), test.answer.as_bytes());
        let verdict = match (test.valid, text::is_blank(output)) {
            (false, true) => Verdict::Pass,
            (false, false) => Verdict::AcceptedInvalid,
            (true, true) => Verdict::RejectedValid,
            (true, false) if part.matches(answer, output) => Verdict::Pass,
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
