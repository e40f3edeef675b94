//! Making fair test programs, and finding what a suite lacks.
//! It runs nothing: whoever wants to know how a parser does passes in a function.

pub mod audit;
mod damage;
mod dice;
pub mod examples;
mod programs;
pub mod runnable;
mod style;
mod writer;

pub use programs::{Generated, Programs, Size};
