//! The parts of the course.

pub use crate::cminus::Stage as Phase;
