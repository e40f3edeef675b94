//! Tests of the built binary, each in a fresh folder.
//!
//! They need only cc and bash. Those marked `ignore` need more, and .ci/run runs them too.

mod class;
mod course;
mod exports;
mod flaws;
mod gradescope;
mod guards;
mod hand_ins;
mod intake;
mod kit;
mod machine;
mod parse;
mod planted;
mod probe;
mod properties;
mod readme;
mod remedies;
mod reports;
mod resume;
mod run;
mod suites;
mod support;
mod verdicts;
