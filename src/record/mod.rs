//! Typed facts: what was handed in, what was done to it, and how each run ended.

mod build;
mod death;
mod note;
mod student;
mod verdict;

pub use build::{Breach, Build, Command, Remedy, Repair};
pub use death::Death;
pub use note::{Need, Note, NoteId, Obstacle, Percent, Status, Stop, Unopened};
pub use student::{ClassNote, Lms, Member, Student, Submitted};
pub use verdict::{CauseId, Verdict};
