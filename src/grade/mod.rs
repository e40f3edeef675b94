//! Deciding the answers, running submissions on the cases, and judging what they did.
//! It returns data and prints nothing.

pub mod answers;
mod assess;
pub mod combine;
pub mod deadline;
pub mod judge;
pub mod probe;
pub mod reference;
mod schedule;
mod second_look;

use std::path::PathBuf;

pub use answers::Exam;
pub use assess::bundled;
pub use schedule::{Observer, submissions};

use crate::files::FileError;
use crate::process;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the reference {} {fault}; repair it, or name another with --reference", path.display())]
    Reference { path: PathBuf, fault: String },
    #[error("{} is past the bundled parser's limit: {reason}", path.display())]
    BeyondLimit { path: PathBuf, reason: String },
    #[error("no case is left to score: every one is disputed or has weight 0")]
    NothingToScore,
    #[error(transparent)]
    Process(#[from] process::Error),
    #[error(transparent)]
    File(#[from] FileError),
}
