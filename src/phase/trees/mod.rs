//! Phases `parse` and `check`: the output is a tree, or nothing.

pub(super) mod accepted;
mod compare;
mod grouping;
mod likeness;
mod repair;
mod roles;
mod wrappers;

pub(super) use compare::{in_brackets, in_outlines};
pub(super) use likeness::is_recognisable;

use super::{Contract, Part};
use crate::cminus::Stage;
use crate::record::{Finding, Test};
use crate::text;

pub struct Trees(pub Stage);

impl Part for Trees {
    fn stage(&self) -> Stage {
        self.0
    }

    fn answer_endings(&self) -> &'static [&'static str] {
        &["out", "ast"]
    }

    fn accepted(&self, test: &Test, output: &[u8], contract: &Contract) -> Option<Finding> {
        Some(accepted::finding(&test.source, contract.fault(&test.source), output))
    }
}

/// As much of a student's text as a fact keeps.
pub(super) fn word(text: &str) -> String {
    text::brief(text, 80)
}
