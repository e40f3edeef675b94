//! Files for an LMS: filled-in grade sheets, and the Gradescope autograder.

pub mod autograder;
pub mod canvas;
pub mod feedback;
pub mod gradebook;
pub mod moodle;
mod roster;

use std::io::{self, Seek, Write};
use std::path::PathBuf;

use crate::files::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the results are incomplete: {0}. Finish them before exporting")]
    Incomplete(String),
    #[error("{} is not {expected}", path.display())]
    NotASheet { path: PathBuf, expected: &'static str },
    #[error("{problem} in {}; choose with --column from: {candidates}", path.display())]
    Column { path: PathBuf, problem: String, candidates: String },
    #[error("{} gives no points for `{column}`; say how many with --points", path.display())]
    NoPoints { path: PathBuf, column: String },
    #[error("no submission has a row in {}; use the sheet of the assignment that the download came from, or say who is who with --teams", .0.display())]
    NoMatch(PathBuf),
    #[error("{}, row {row}: {problem}", path.display())]
    Teams { path: PathBuf, row: usize, problem: String },
    #[error(
        "--points {points} is above the assignment's maximum of {maximum}, and Moodle would skip the best grades; leave it out"
    )]
    AboveMaximum { points: f64, maximum: f64 },
    #[error(
        "Gradescope runs x86-64 Linux, and the bundle holds this very program; export it on such a machine"
    )]
    WrongMachine,
    #[error(transparent)]
    File(#[from] FileError),
}

/// A file in a zip: its name, whether it may be run, and its bytes.
pub type ZipEntry = (String, bool, Vec<u8>);

pub fn write_zip(
    out: impl Write + Seek,
    entries: impl IntoIterator<Item = ZipEntry>,
) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(out);
    for (name, may_run, bytes) in entries {
        archive.start_file(
            name,
            zip::write::SimpleFileOptions::default().unix_permissions(if may_run {
                0o755
            } else {
                0o644
            }),
        )?;
        archive.write_all(&bytes)?;
    }
    archive.finish()?.flush()
}
