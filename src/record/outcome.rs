//! How one run went.

use serde::{Deserialize, Serialize};

use super::{Death, Finding, Flaw, Key, Test, Verdict};
use crate::process::Run;
use crate::tree::diff::Difference;

/// What a submission made of a program, before it is compared with any answer.
pub struct Reply {
    pub run: Run,
    pub death: Option<Death>,
}

/// A reply, judged, with no more of its output than a report shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Set if the program is valid and something was written for it.
    pub attempt: Option<Attempt>,
    pub failure: Option<Box<Failure>>,
}

/// What decides whether an output earns trust.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub output: Key,
    pub answer: Key,
    /// Whether it is, right or wrong, recognisably the answer for this program.
    pub is_recognisable: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    pub death: Option<Death>,
    pub findings: Vec<Finding>,
    pub difference: Option<Difference>,
    pub output: Start,
    pub stderr: Start,
}

/// The start of a text that may be long.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Start {
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub length: usize,
}

impl Start {
    pub const KEPT_BYTES: usize = 4000;

    pub fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes[..bytes.len().min(Self::KEPT_BYTES)].to_vec(), length: bytes.len() }
    }
}

/// A way of failing. One wrong output can have several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Symptom {
    Rejects,
    /// With the verdict: a crash, a limit, or no start.
    Dies(Verdict),
    Flaw(Flaw),
}

impl Outcome {
    /// For a case that was not run to its end.
    pub fn bare(verdict: Verdict) -> Self {
        Self { verdict, attempt: None, failure: None }
    }

    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    pub fn findings(&self) -> &[Finding] {
        self.failure.as_ref().map_or(&[], |failure| &failure.findings)
    }

    pub fn symptoms(&self) -> Vec<Symptom> {
        let mut symptoms = match self.verdict {
            Verdict::RejectedValid => vec![Symptom::Rejects],
            verdict if !verdict.ended_normally() => vec![Symptom::Dies(verdict)],
            _ => self.findings().iter().map(|found| Symptom::Flaw(found.flaw.clone())).collect(),
        };
        symptoms.sort();
        symptoms.dedup();
        symptoms
    }

    pub fn shows(&self, symptom: &Symptom) -> bool {
        match symptom {
            Symptom::Rejects => self.verdict == Verdict::RejectedValid,
            Symptom::Dies(verdict) => self.verdict == *verdict,
            Symptom::Flaw(flaw) => self.findings().iter().any(|found| found.flaw == *flaw),
        }
    }
}

/// A test that was run, and how it went.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub test: Test,
    pub outcome: Outcome,
}
