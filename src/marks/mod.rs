//! From verdicts and policy to scores. Nothing here runs or reads anything.

mod score;

pub use score::{Scoring, Tally, Totals};
