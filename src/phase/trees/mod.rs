//! Phases `parse` and `check`: the output is a tree, or nothing.

pub(super) mod accepted;
mod compare;
mod grouping;
mod likeness;
mod repair;
mod roles;
mod wrappers;

pub(super) use compare::{in_brackets, in_outlines};
pub(super) use likeness::is_recognisable;
