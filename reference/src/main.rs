//! `cminus-reference IN OUT` writes the syntax tree of IN to OUT.

#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

const REJECTED: u8 = 1;
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let outcome = match paths.as_slice() {
        [input, output] => parse_file(input, output),
        _ => Err("expected two arguments, IN and OUT".to_owned()),
    };
    outcome.unwrap_or_else(|message| {
        // `eprintln!` would panic on a broken stderr.
        let _ = writeln!(io::stderr(), "cminus-reference: {message}");
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn parse_file(input: &Path, output: &Path) -> Result<ExitCode, String> {
    let source =
        fs::read(input).map_err(|error| format!("cannot read {}: {error}", input.display()))?;
    let tree = cminus_reference::parse(&source);
    fs::write(output, tree.as_deref().unwrap_or_default())
        .map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    Ok(match tree {
        Some(_) => ExitCode::SUCCESS,
        None => ExitCode::from(REJECTED),
    })
}
