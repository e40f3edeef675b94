//! The sentences for typed facts.

pub mod class;
mod death;
pub mod notes;

pub use death::death;
