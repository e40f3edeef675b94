//! `cminus-grade diff`

use std::path::{Path, PathBuf};

use super::{Error, Status};
use crate::report::terminal;
use crate::tree::diff;
use crate::{files, text};

#[derive(clap::Args)]
#[command(after_help = "Example:
  cminus-grade parse main.c | cminus-grade diff - main.ast")]
pub struct Args {
    /// The right output, or - for standard input
    expected: PathBuf,
    /// The output to check, or - for standard input
    actual: PathBuf,
}

/// Bytes that are not text stay as they are: decoded, different ones would look equal.
fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = files::read(path)?;
    let decoded = text::decode(bytes.clone());
    Ok(if decoded.contains(char::REPLACEMENT_CHARACTER) { bytes } else { decoded.into_bytes() })
}

pub fn run(args: &Args) -> Result<Status, Error> {
    if files::is_standard_stream(&args.expected) && files::is_standard_stream(&args.actual) {
        return Err(Error::Usage("only one of the two files can be standard input".into()));
    }
    let Some(difference) = diff::difference(&read(&args.expected)?, &read(&args.actual)?) else {
        return Ok(Status::Passed);
    };
    super::print(&terminal::difference(&difference, ["expected", "actual"]));
    Ok(Status::Failed)
}
