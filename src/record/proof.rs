//! What experiments have shown about a submission.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Key, Symptom, Trial};
use crate::cminus::grammar::Rule;
use crate::cminus::profile::{Measure, Profile, Refusal, Slot, Spelling, Trait};
use crate::cminus::semantics::Broken;
use crate::cminus::token::Kind;
use crate::generate::runnable::{Contrast, Operator, Part, Place};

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
    /// Whether some other program has the trigger too, and is free of the symptom.
    pub works_elsewhere: bool,
    /// The test that the witness was shrunk from, and whether it was hidden then.
    pub origin: (Key, bool),
    /// Tests that were shown to fail for this reason.
    pub members: BTreeSet<(Key, Symptom)>,
}

impl Proof {
    /// One bug often has several triggers of a family: a small stack limits every kind of nesting.
    pub fn families(&self) -> Vec<Family> {
        use Measure::*;
        let symptom = self.symptom.clone();
        let Some(trigger) = &self.trigger else { return Vec::new() };
        vec![match trigger {
            Trigger::Size { .. } if matches!(symptom, Symptom::Flaw(_)) => Family::Sizes(symptom),
            Trigger::Size { measure, .. } => match measure {
                NumberValue | ArraySize => Family::Values,
                Params | Arguments | Locals | Statements | Functions | Declarations | Names => {
                    Family::Lists
                }
                measure if (Parentheses..=Depth).contains(measure) => Family::Nesting,
                _ => return Vec::new(),
            },
            Trigger::Name(..) => Family::Names(symptom),
            Trigger::AnyComment | Trigger::Comment(..) | Trigger::TwoComments => Family::Comments,
            Trigger::Gap(_) => Family::Gaps,
            Trigger::Error(Refusal::UnclosedComment | Refusal::UnclosedCommentAtEnd) => {
                Family::OpenComment(symptom)
            }
            Trigger::Error(_) | Trigger::Errors(_) => Family::Errors(symptom),
            Trigger::Text { .. } if !self.witness.test.valid => Family::Errors(symptom),
            Trigger::Construct(Trait::Nested(slot, rule))
            | Trigger::Text { lost: Some(Trait::Nested(slot, rule)), .. } => {
                let slot = if *slot == Slot::LaterArgument { Slot::FirstArgument } else { *slot };
                return vec![Family::Slot(slot, symptom.clone()), Family::Rule(*rule, symptom)];
            }
            Trigger::Run(Contrast::Negative(_)) | Trigger::NegativeInput => Family::Negatives,
            Trigger::Run(Contrast::Nested(part, _)) => Family::Part(*part),
            Trigger::Run(Contrast::Name(_)) => Family::Labels,
            Trigger::Run(Contrast::Parameters(_)) => Family::Parameters,
            Trigger::Run(Contrast::Call(Place::RightOperand(_) | Place::LeftOperand(_))) => {
                Family::CallAsOperand
            }
            Trigger::Run(Contrast::Operator { has, .. }) => Family::Operator(*has),
            _ => return Vec::new(),
        }]
    }

    pub fn is_kin_of(&self, other: &Proof) -> bool {
        other.families().iter().any(|family| self.families().contains(family))
    }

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Sizes(Symptom),
    Values,
    Lists,
    Nesting,
    Comments,
    Gaps,
    Names(Symptom),
    Slot(Slot, Symptom),
    Rule(Rule, Symptom),
    OpenComment(Symptom),
    Errors(Symptom),
    Labels,
    Negatives,
    Part(Part),
    CallAsOperand,
    Parameters,
    Operator(Operator),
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
    /// A statement in this place that is not a block.
    Unbraced(Slot),
    /// The condition of an `if` or a loop that is not a comparison.
    BareCondition,
    /// Something that a code generator must get right.
    Run(Contrast),
    NegativeIndex,
    NegativeInput,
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
    pub fn is_about_running(&self) -> bool {
        matches!(self, Self::Run(_) | Self::NegativeIndex | Self::NegativeInput)
    }

    /// A scanner that misreads, or a buffer that overflows, makes one program crash and bends the
    /// tree of the next.
    pub fn has_many_faces(&self) -> bool {
        use Trigger::*;
        matches!(
            self,
            AnyComment | Comment(..) | TwoComments | Gap(_) | Name(..) | Size { .. } | Run(_)
        )
    }
}
