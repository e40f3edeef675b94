//! Records and builds, kept in the report folder from one run to the next.
//!
//! An entry is named by everything that a run depends on other than the case, so one that no
//! longer holds is never found. Anything here may be missing or damaged, and is then made again.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::bench::build::Built;
use crate::bench::program::Program;
use crate::exam::Oracle;
use crate::files::{self, FileError};
use crate::process::{Confinement, folders};
use crate::record::{Key, Record};

/// For the builds of a whole class. Each has an equal share.
const BUILD_BYTES: u64 = 4 << 30;

/// Where commands, headers, libraries and modules are installed, and how deep a change shows.
const SYSTEM: [(&str, usize); 9] = [
    ("/bin", 1),
    ("/usr/bin", 1),
    ("/usr/local/bin", 1),
    ("/usr/local/include", 1),
    ("/usr/local/lib", 2),
    ("/usr/include", 0),
    ("/etc/ld.so.cache", 0),
    ("/var/lib/dpkg/status", 0),
    ("/var/lib/rpm", 1),
];

pub struct Cache {
    folder: PathBuf,
    conditions: Key,
    bytes_per_build: u64,
}

/// Changes when anything is installed, removed or edited there.
fn state_of(places: impl Iterator<Item = (PathBuf, usize)>) -> Key {
    let places: HashSet<_> =
        places.filter_map(|(path, depth)| Some((fs::canonicalize(path).ok()?, depth))).collect();
    let entries =
        places.into_iter().flat_map(|(path, depth)| WalkDir::new(path).max_depth(depth)).flatten();
    let states = entries.filter_map(|entry| fs::metadata(entry.path()).ok());
    let mut states: Vec<_> =
        states.map(|file| (file.len(), file.mtime(), file.mtime_nsec())).collect();
    states.sort();
    Key::of(&states)
}

impl Cache {
    pub fn open(
        folder: PathBuf,
        class_size: usize,
        oracle: &Oracle,
        confinement: &Confinement,
        toolchains: &[PathBuf],
    ) -> Self {
        let system = SYSTEM.into_iter().map(|(path, depth)| (PathBuf::from(path), depth));
        // Started through a loader, as in the kit, /proc/self/exe is the loader.
        let own = std::env::current_exe()
            .into_iter()
            .chain(std::env::args_os().next().map(PathBuf::from));
        let own = own.filter(|path| path.is_file()).map(|path| (path, 0));
        let machine = state_of(
            system.chain(own).chain(toolchains.iter().map(|path| (path.clone(), usize::MAX))),
        );
        let version = env!("CARGO_PKG_VERSION");
        let conditions =
            Key::of(&(version, machine, confinement.tier, &oracle.contract, oracle.limits));
        Self { folder, conditions, bytes_per_build: BUILD_BYTES / class_size.max(8) as u64 }
    }

    /// `fingerprint` is the hand-in's.
    pub fn entry(&self, name: &str, fingerprint: &str) -> Entry {
        let folder = self.folder.join(Key::of(&(self.conditions, name, fingerprint)).to_string());
        Entry {
            folder,
            is_readable: !fingerprint.is_empty(),
            bytes_per_build: self.bytes_per_build,
        }
    }

    /// Deletes all other entries, which is what bounds the cache.
    pub fn keep_only<'a>(&self, entries: impl Iterator<Item = &'a Entry>) {
        let wanted: HashSet<&Path> = entries.map(|entry| entry.folder.as_path()).collect();
        for found in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if !wanted.contains(found.path().as_path()) {
                let _ = fs::remove_dir_all(found.path());
            }
        }
    }
}

pub struct Entry {
    folder: PathBuf,
    /// A hand-in that could not be read has no fingerprint, so nothing says that it is the same.
    is_readable: bool,
    bytes_per_build: u64,
}

impl Entry {
    pub fn record(&self) -> Option<Record> {
        let bytes = fs::read(self.folder.join("record")).ok().filter(|_| self.is_readable)?;
        let (checksum, record) = bytes.split_first_chunk::<32>()?;
        (blake3::hash(record) == *checksum).then(|| postcard::from_bytes(record).ok())?
    }

    pub fn build(&self, record: &Record, confinement: &Confinement) -> Option<Built> {
        let program = Program::restore(&self.folder.join("build"), confinement).ok()?;
        Some(Built { record: record.build.clone(), program: Ok(program) })
    }

    /// `fresh_build` replaces the one that is kept.
    pub fn store(&self, record: &Record, fresh_build: Option<&Built>) -> Result<(), FileError> {
        if let Some(built) = fresh_build {
            let _ = fs::remove_dir_all(&self.folder);
            let folder = self.folder.join("build");
            let bytes =
                || folders::entries(&folder).flatten().map(|(_, file)| file.len()).sum::<u64>();
            let is_kept = built.program.as_ref().is_ok_and(|program| program.keep(&folder).is_ok());
            if !is_kept || bytes() > self.bytes_per_build {
                let _ = fs::remove_dir_all(&folder);
            }
        }
        files::replace(&self.folder.join("record"), |out| {
            let record = postcard::to_allocvec(record).map_err(std::io::Error::other)?;
            out.write_all(blake3::hash(&record).as_bytes())?;
            out.write_all(&record)
        })
    }
}
