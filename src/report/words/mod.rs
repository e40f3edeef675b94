//! The sentences for typed facts.

pub mod class;
mod death;
pub mod notes;

pub use death::death;
pub mod contrast_run;
pub mod run;
