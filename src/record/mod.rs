//! Typed facts: what was handed in, what was done to it, and how each run ended.

mod student;
mod verdict;

pub use student::{Lms, Member, Student};
pub use verdict::{CauseId, Verdict};
