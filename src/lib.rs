//! A grader for students' C- compilers. ARCHITECTURE.md has the map of these modules.
//!
//! Each imports only those before it: files, text, sheet, progress, tree, process, grammar, cminus,
//! program, generate, record, phase, marks, submission, suite, bench, exam, init, diagnose, locate,
//! results, report, grade, export, cli.

#![deny(unsafe_code)]

pub mod bench;
pub mod cli;
pub mod cminus;
pub mod diagnose;
pub mod exam;
pub mod export;
pub mod files;
pub mod generate;
pub mod grade;
pub mod grammar;
pub mod init;
pub mod locate;
pub mod marks;
pub mod phase;
pub mod process;
pub mod program;
pub mod progress;
pub mod record;
pub mod report;
pub mod results;
pub mod sheet;
pub mod submission;
pub mod suite;
pub mod text;
pub mod tree;
