//! The command line: a file per subcommand.

mod parse;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::files::FileError;
use crate::text;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Parse one C- program with the bundled front end
    Parse(parse::Args),
}

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Passed = 0,
    Failed = 1,
    NotDone = 2,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0}")]
    Usage(String),
    #[error("{} is {what}, so it is not overwritten; name another output file", path.display())]
    WouldOverwrite { path: PathBuf, what: &'static str },
    #[error(transparent)]
    File(#[from] FileError),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Parse(args) => parse::run(&args),
    };
    let status = outcome.unwrap_or_else(|error| match error {
        Error::File(error) if error.source.kind() == io::ErrorKind::BrokenPipe => Status::Passed,
        error => {
            complain(&format!("error: {}", text::printable(&error.to_string())));
            Status::NotDone
        }
    });
    ExitCode::from(status as u8)
}

/// Prints a line to standard error. A closed stream is no reason to stop.
fn complain(message: &str) {
    let _ = writeln!(anstream::stderr(), "{message}");
}
