//! What a sandbox is asked to run.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Job<'a> {
    pub command: Vec<OsString>,
    #[serde(borrow)]
    pub form: Form<'a>,
    /// Time limits below the sandbox's own.
    pub patience: Option<Patience>,
    /// Whether IN and OUT are named from the folder where the job starts.
    pub relative_paths: bool,
    /// Whether to bring back the file `$TMPDIR/cminus-trace`.
    pub leaves_trace: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form<'a> {
    /// The command as it is. Both its streams go to one log, in the order that they were written.
    Bare,
    /// `command IN OUT`
    Case { input: &'a str },
    /// `command IN < stdin > OUT`
    Filter { input: &'a str, stdin: &'a str },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patience {
    pub cpu_seconds: f64,
    /// How long the job may sleep or block.
    pub idle_seconds: f64,
}

impl<'a> Job<'a> {
    pub fn bare(command: &[OsString]) -> Self {
        Self {
            command: command.to_vec(),
            form: Form::Bare,
            patience: None,
            relative_paths: false,
            leaves_trace: false,
        }
    }

    pub fn case(command: &[OsString], input: &'a str) -> Self {
        Self { form: Form::Case { input }, ..Self::bare(command) }
    }

    pub fn filter(command: &[OsString], input: &'a str, stdin: &'a str) -> Self {
        Self { form: Form::Filter { input, stdin }, ..Self::bare(command) }
    }
}
