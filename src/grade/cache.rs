//! Records and builds, kept in the report folder from one run to the next.
//!
//! Each hand-in has one entry, marked with everything that a run depends on other than the case, so
//! one that no longer holds is never used. Anything here may be missing or damaged, and is then
//! made again.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::IntoEnumIterator;
use walkdir::WalkDir;

use crate::bench::build::Built;
use crate::bench::program::Program;
use crate::exam::Oracle;
use crate::files::{self, FileError};
use crate::locate::{Extra, Extras};
use crate::process::{Confinement, Tier, folders};
use crate::record::{Key, Record, Rung};

/// The file with the reference's replies to experiments.
pub const REFERENCE: &str = "reference";
const PLAIN: &str = "build";
/// For a class's builds of one kind. Each has an equal share.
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
pub fn state_of(places: impl Iterator<Item = (PathBuf, usize)>) -> Key {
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

/// A hash of this program and all that is installed. `sees_path` adds the user's own commands.
pub fn machine(toolchains: &[PathBuf], sees_path: bool) -> Key {
    let system = SYSTEM.into_iter().map(|(path, depth)| (PathBuf::from(path), depth));
    // Started through a loader, as in the kit, /proc/self/exe is the loader.
    let started_as = std::env::args_os().next().map(PathBuf::from);
    let own = std::env::current_exe().into_iter().chain(started_as).filter(|path| path.is_file());
    let search_path = std::env::var_os("PATH").filter(|_| sees_path).unwrap_or_default();
    let commands = std::env::split_paths(&search_path).filter(|path| path.is_absolute());
    let shallow = own.chain(commands).map(|path| (path, 1));
    let deep = toolchains.iter().map(|path| (path.clone(), usize::MAX));
    Key::of(&(env!("CARGO_PKG_VERSION"), state_of(system.chain(shallow).chain(deep))))
}

pub fn read_checked<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (checksum, content) = bytes.split_first_chunk::<32>()?;
    (blake3::hash(content) == *checksum).then(|| postcard::from_bytes(content).ok())?
}

pub fn write_checked(path: &Path, content: &impl Serialize) -> Result<(), FileError> {
    files::replace(path, |out| {
        let bytes = postcard::to_allocvec(content).map_err(std::io::Error::other)?;
        out.write_all(blake3::hash(&bytes).as_bytes())?;
        out.write_all(&bytes)
    })
}

/// Copies the entries of these submissions into another cache, as far as that goes.
pub fn copy<'a>(from: &Path, to: &Path, names: impl Iterator<Item = &'a str>) {
    for name in names.map(folder_name).filter(|name| from.join(name).is_dir()) {
        let target = to.join(&name);
        let _ = fs::remove_dir_all(&target);
        let _ = fs::create_dir_all(&target).and_then(|()| folders::copy(&from.join(name), &target));
    }
}

fn folder_name(submission: &str) -> String {
    Key::of(&submission).to_string()
}

impl Cache {
    pub fn open(
        folder: PathBuf,
        class_size: usize,
        oracle: &Oracle,
        confinement: &Confinement,
        toolchains: &[PathBuf],
    ) -> Self {
        let machine = machine(toolchains, confinement.tier == Tier::None);
        let sandbox = (confinement.tier, &confinement.lacks);
        let forms: Vec<_> = oracle.contract.outputs.iter().map(|output| output.form).collect();
        let conditions = Key::of(&(machine, sandbox, &oracle.contract, forms, oracle.limits));
        Self { folder, conditions, bytes_per_build: BUILD_BYTES / class_size.max(8) as u64 }
    }

    /// `fingerprint` is the hand-in's.
    pub fn entry(&self, name: &str, fingerprint: &str) -> CacheEntry {
        CacheEntry {
            folder: self.folder.join(folder_name(name)),
            mark: (!fingerprint.is_empty()).then(|| Key::of(&(self.conditions, fingerprint))),
            bytes_per_build: self.bytes_per_build,
        }
    }

    /// Deletes all other entries.
    pub fn keep_only<'a>(&self, entries: impl Iterator<Item = &'a CacheEntry>) {
        let wanted: HashSet<&Path> = entries.map(|entry| entry.folder.as_path()).collect();
        for found in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if !wanted.contains(found.path().as_path()) && found.file_name() != REFERENCE {
                let _ = fs::remove_dir_all(found.path());
            }
        }
    }
}

pub struct CacheEntry {
    folder: PathBuf,
    /// A hash of the hand-in and the conditions. `None` if the hand-in cannot be read.
    mark: Option<Key>,
    bytes_per_build: u64,
}

impl CacheEntry {
    pub fn record(&self) -> Option<Record> {
        let (mark, record): (Option<Key>, _) = read_checked(&self.folder.join("record"))?;
        (mark? == self.mark?).then_some(record)
    }

    /// `None` for the record of a lenient build: which build counts depends on all the cases, so
    /// the choice is made again from the start.
    pub fn build(&self, record: &Record, confinement: &Confinement) -> Option<Built> {
        let is_plain = record.build.rung == Rung::Plain;
        let program = is_plain.then(|| self.restore(PLAIN, confinement))??;
        Some(Built { record: record.build.clone(), program: Ok(program) })
    }

    pub fn extras(&self, confinement: &Confinement) -> Extras {
        let restore = |extra: Extra| Some((extra, self.restore(&extra.to_string(), confinement)?));
        Extra::iter().filter_map(restore).collect()
    }

    fn restore(&self, name: &str, confinement: &Confinement) -> Option<Program> {
        let folder = self.folder.join(name);
        // A build that has lost a file would fail cases that the student passes.
        self.is_whole(&folder).then(|| Program::restore(&folder, confinement).ok())?
    }

    fn is_whole(&self, folder: &Path) -> bool {
        read_checked::<Key>(&folder.with_extension("seal"))
            .is_some_and(|seal| Some(seal) == self.seal(folder))
    }

    /// A hash of a kept build. `None` if it is past its share of the cache.
    fn seal(&self, folder: &Path) -> Option<Key> {
        let (mut parts, mut bytes) = (Vec::new(), 0);
        for entry in folders::entries(folder) {
            let (name, file) = entry.ok()?;
            let (path, mut content) = (folder.join(&name), blake3::Hasher::new());
            bytes += file.len();
            if bytes > self.bytes_per_build {
                return None;
            } else if file.is_symlink() {
                content.update(fs::read_link(path).ok()?.as_os_str().as_encoded_bytes());
            } else if file.is_file() {
                content.update_reader(fs::File::open(path).ok()?).ok()?;
            }
            let may_run = file.mode() & 0o100 != 0;
            parts.push((name.into_os_string(), may_run, *content.finalize().as_bytes()));
        }
        Some(Key::of(&(self.mark?, parts)))
    }

    fn keep(&self, program: &Program, folder: &Path) -> Result<(), FileError> {
        let _ = fs::remove_dir_all(folder);
        match program.keep(folder).ok().and_then(|()| self.seal(folder)) {
            Some(seal) => write_checked(&folder.with_extension("seal"), &seal)?,
            None => drop(fs::remove_dir_all(folder)),
        }
        Ok(())
    }

    /// `fresh_build` replaces all that are kept.
    pub fn store(
        &self,
        record: &Record,
        fresh_build: Option<&Built>,
        extras: &Extras,
    ) -> Result<(), FileError> {
        if let Some(built) = fresh_build {
            let _ = fs::remove_dir_all(&self.folder).or_else(|_| fs::remove_file(&self.folder));
            built
                .program
                .iter()
                .try_for_each(|plain| self.keep(plain, &self.folder.join(PLAIN)))?;
        }
        for (extra, program) in extras.iter().filter(|_| record.build.rung == Rung::Plain) {
            let folder = self.folder.join(extra.to_string());
            if !self.is_whole(&folder) {
                self.keep(program, &folder)?;
            }
        }
        write_checked(&self.folder.join("record"), &(self.mark, record))
    }
}
