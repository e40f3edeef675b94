//! The sentences for typed facts.

pub mod class;
