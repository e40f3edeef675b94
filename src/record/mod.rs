//! Typed facts: what was handed in, what was done to it, and how each run ended.

mod student;
mod verdict;

pub use student::{ClassNote, Lms, Member, Student, Submitted};
pub use verdict::{CauseId, Verdict};
