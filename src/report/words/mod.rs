//! The sentences for typed facts.

pub mod class;
pub mod notes;
