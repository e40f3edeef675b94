//! Whether kept causes still rest on what the reference says.
//!
//! Nothing tells which files a reference reads, so every run builds it and asks it about the cases.
//! What it said of the experiments' programs is kept beside the records, and is asked again too.

use std::fs;
use std::path::Path;

use parking_lot::Mutex;

use super::{Error, cache};
use crate::exam::{Oracle, Said};
use crate::files::{Doing, FileError};

/// Keeps the reference's replies in the cache.
pub struct ReplyLog<'a> {
    oracle: &'a Oracle,
    cache: &'a Path,
    /// How many replies the file has.
    written: Mutex<Option<usize>>,
}

impl<'a> ReplyLog<'a> {
    /// Empties a cache whose records were made with other replies. A run that reuses nothing
    /// empties it without asking.
    pub fn open(oracle: &'a Oracle, cache: &'a Path, is_reused: bool) -> Result<Self, Error> {
        let holds = match (read(cache), oracle.reference()) {
            (Some(said), Some(_)) => is_reused && oracle.repeats(&said)?,
            (_, Some(_)) => false,
            (_, None) => !cache.join(cache::REFERENCE).exists(),
        };
        if !holds && cache.is_dir() {
            fs::remove_dir_all(cache).doing("delete", cache)?;
        }
        Ok(Self { oracle, cache, written: Mutex::new(None) })
    }

    /// Call it before storing a record, so that a killed run leaves no record without its replies.
    pub fn write(&self) {
        let mut written = self.written.lock();
        let Some(said) = self.oracle.said().filter(|said| Some(said.len()) != *written) else {
            return;
        };
        *written = write(self.cache, &said).ok().map(|()| said.len());
    }
}

fn read(cache: &Path) -> Option<Said> {
    cache::read_checked(&cache.join(cache::REFERENCE))
}

/// A file that cannot be replaced is deleted, so that the next run trusts no record.
fn write(cache: &Path, said: &Said) -> Result<(), FileError> {
    let file = cache.join(cache::REFERENCE);
    cache::write_checked(&file, said).inspect_err(|_| drop(fs::remove_file(&file)))
}

/// For a cache that takes over the records of other caches.
pub fn merge(from: impl Iterator<Item = impl AsRef<Path>>, to: &Path) {
    let all: Option<Vec<Said>> = from.map(|cache| read(cache.as_ref())).collect();
    match all {
        Some(all) => drop(write(to, &all.into_iter().chain(read(to)).flatten().collect())),
        None => drop(fs::remove_file(to.join(cache::REFERENCE))),
    }
}
