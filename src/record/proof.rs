//! What experiments have shown about a submission.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Key, Symptom, Trial};
use crate::cminus::profile::{Measure, Profile, Refusal, Spelling, Trait};
use crate::cminus::semantics::Broken;
use crate::cminus::token::Kind;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diagnosis {
    pub proofs: Vec<Proof>,
    /// The failures that have had their turn, so that a regrade takes up only new ones.
    pub examined: BTreeSet<Key>,
}

/// A small program that fails and, where one was found, the one thing that makes it fail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub symptom: Symptom,
    pub witness: Trial,
    pub trigger: Option<Trigger>,
    /// The witness without the trigger. It is free of the symptom, but may show another bug.
    pub twin: Option<Trial>,
    /// The test that the witness was shrunk from, and whether it was hidden then.
    pub origin: (Key, bool),
    /// Tests that were shown to fail for this reason.
    pub members: BTreeSet<(Key, Symptom)>,
}

impl Proof {
    pub fn is_same_bug(&self, other: &Proof) -> bool {
        use Trigger::*;
        let same_symptom = self.symptom == other.symptom;
        match (&self.trigger, &other.trigger) {
            (None, None) => same_symptom && self.witness.test.source == other.witness.test.source,
            (Some(Semantics(_)), Some(Semantics(_))) | (Some(Chance), Some(Chance)) => true,
            (Some(Size { measure, .. }), Some(Size { measure: other, .. })) => measure == other,
            (Some(Text { lost: Some(lost), .. }), Some(Text { lost: Some(other), .. })) => {
                same_symptom && lost == other
            }
            (Some(own), Some(other)) => own == other && (same_symptom || own.has_many_faces()),
            _ => false,
        }
    }
}

/// The difference between a program that fails and one that does not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Trigger {
    /// Even a plain one.
    AnyComment,
    /// With a plain one in its place, all is well. The spellings are what is odd about it.
    Comment(String, Vec<Spelling>),
    TwoComments,
    Gap(Gap),
    Name(String, Vec<Spelling>),
    Number(String),
    Size {
        measure: Measure,
        failing: u64,
        passing: u64,
    },
    Construct(Trait),
    /// It wants this function declared, and may know it under another name.
    NotPredefined {
        name: String,
        instead: Option<String>,
    },
    /// It checks semantics, in a phase that does not.
    Semantics(Broken),
    /// Errors of every kind that was tried.
    Errors(Errors),
    Error(Refusal),
    /// Nothing that has a name: this text, where the twin has that.
    Text {
        failing: String,
        passing: String,
        lost: Option<Trait>,
    },
    /// No difference at all: the same program also passed, or failed otherwise.
    Chance,
    /// No valid program that was tried got any further.
    Everything,
}

/// White space between tokens. `None` is the edge of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Gap {
    Tab,
    /// Any at all.
    LineBreak,
    Break(Option<Kind>, Option<Kind>),
    BlankLine,
    /// Some, where the twin has other or none.
    Space(Option<Kind>, Option<Kind>),
    Nothing(Option<Kind>, Option<Kind>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Errors {
    Any,
    Lexical,
    Syntax,
}

impl Errors {
    pub fn of(profile: &Profile) -> Option<Self> {
        let is_lexical = |found: &Trait| {
            matches!(
                found,
                Trait::Refusal(Refusal::Stray(_) | Refusal::AnyStray | Refusal::UnclosedComment)
            )
        };
        match &profile.fault {
            _ if profile.traits.keys().any(is_lexical) => Some(Self::Lexical),
            fault => fault.as_ref().and(Some(Self::Syntax)),
        }
    }
}

impl Trigger {
    /// A scanner that misreads, or a buffer that overflows, makes one program crash and bends the
    /// tree of the next.
    pub fn has_many_faces(&self) -> bool {
        use Trigger::*;
        matches!(self, AnyComment | Comment(..) | TwoComments | Gap(_) | Name(..) | Size { .. })
    }
}
