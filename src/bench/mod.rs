//! Building a hand-in, and keeping it ready for questions. It knows no answers.

pub mod build;
mod kept;
pub mod program;
