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
    /// It is stopped, as at the output limit, soon after it has printed more than so many bytes to OUT.
    pub enough_output: Option<usize>,
    /// Whether Python may go on from an earlier start, instead of starting anew.
    pub may_start_ahead: bool,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form<'a> {
    /// The command as it is. Both its streams go to one log, in the order that they were written.
    Bare,
    /// The command with IN and OUT, as the wiring has it.
    Case { input: &'a str, wiring: Wiring, exchange: Exchange },
    /// `command IN < stdin > OUT`
    Filter { input: &'a str, stdin: &'a str },
}

/// What a shell would do for a line that starts one program. By default that is `command IN OUT`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wiring {
    pub arguments: Vec<Argument>,
    /// `< IN`
    pub reads_in: bool,
    /// `> OUT`
    pub writes_out: bool,
    /// `2>&1`
    pub joins_streams: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    In,
    Out,
    Text(String),
}

impl Default for Wiring {
    fn default() -> Self {
        let arguments = vec![Argument::In, Argument::Out];
        Self { arguments, reads_in: false, writes_out: false, joins_streams: false }
    }
}

/// How a case reaches a job, and what is brought back besides OUT.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    /// Of IN's name, if that is not `c`.
    pub ending: Option<String>,
    pub sources: Vec<Source>,
}

/// Somewhere that a job writes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Source {
    Out,
    Stdout,
    Stderr,
    /// Below the top of the job's folder.
    File(String),
}

impl From<String> for Source {
    fn from(name: String) -> Self {
        let streams = [Self::Out, Self::Stdout, Self::Stderr];
        streams.into_iter().find(|it| it.to_string() == name).unwrap_or(Self::File(name))
    }
}

impl From<Source> for String {
    fn from(source: Source) -> Self {
        source.to_string()
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Out => "out",
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
            Self::File(name) => name,
        })
    }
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
            enough_output: None,
            may_start_ahead: false,
        }
    }

    pub fn case(command: &[OsString], input: &'a str) -> Self {
        Self::wired(command, input, &Wiring::default(), &Exchange::default())
    }

    pub fn wired(
        command: &[OsString],
        input: &'a str,
        wiring: &Wiring,
        exchange: &Exchange,
    ) -> Self {
        let (wiring, exchange) = (wiring.clone(), exchange.clone());
        Self { form: Form::Case { input, wiring, exchange }, ..Self::bare(command) }
    }

    pub fn filter(command: &[OsString], input: &'a str, stdin: &'a str) -> Self {
        Self { form: Form::Filter { input, stdin }, ..Self::bare(command) }
    }
}
