//! Building a hand-in, and keeping it ready for questions. It knows no answers.

pub mod build;
pub mod death;
mod kept;
pub mod program;
pub mod runner;
mod shortcut;
pub mod spim;
mod warm_up;
