//! Reading .zip, .tar and .tar.gz files within an allowance.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

use super::UnpackError;
use super::contents::{Allowance, Contents, Entry, head};
use crate::files::{self, Doing};

/// Those that cannot be unpacked are here too, so that they get a message instead of a zero.
const ENDINGS: [&str; 10] =
    [".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tgz", ".tar", ".zip", ".rar", ".7z", ".gz"];

/// An archive's name without its ending; `None` for any other file.
pub fn stem(name: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|ending| {
        let (stem, rest) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (rest.eq_ignore_ascii_case(ending) && !stem.is_empty()).then_some(stem)
    })
}

/// Unpacks archives into numbered files of one folder, and counts them all against one allowance.
pub struct Unpacker<'a> {
    spool: &'a Path,
    allowance: Allowance,
    bytes: u64,
    entries: usize,
}

/// One archive being read.
struct Reading<'u, 'a> {
    unpacker: &'u mut Unpacker<'a>,
    name: &'u str,
    contents: Contents,
}

impl<'a> Unpacker<'a> {
    pub fn new(spool: &'a Path, allowance: Allowance) -> Self {
        Self { spool, allowance, bytes: 0, entries: 0 }
    }

    /// The kind is told from the bytes, since students rename archives.
    pub fn unpack(&mut self, archive: &Path, name: &str) -> Result<Contents, UnpackError> {
        let start = head(archive)?;
        let file = BufReader::new(File::open(archive).doing("read", archive)?);
        let mut reading = Reading { unpacker: self, name, contents: Contents::default() };
        if start.starts_with(b"PK") {
            reading.zip(file)?;
        } else if start.starts_with(b"\x1f\x8b") {
            reading.tar(flate2::bufread::MultiGzDecoder::new(file))?;
        } else if start.get(257..262) == Some(b"ustar")
            || files::has_ending(name.as_ref(), &["tar"])
        {
            reading.tar(file)?;
        } else {
            return Err(reading.damaged("it is not a .zip, .tar or .tar.gz"));
        }
        Ok(reading.contents)
    }
}

impl Reading<'_, '_> {
    fn damaged(&self, reason: impl ToString) -> UnpackError {
        UnpackError::Damaged {
            name: self.name.to_owned(),
            reason: crate::text::brief(&reason.to_string(), 120),
        }
    }

    fn zip(&mut self, file: BufReader<File>) -> Result<(), UnpackError> {
        let mut archive = zip::ZipArchive::new(file).map_err(|error| self.damaged(error))?;
        let declared =
            archive.decompressed_size().map_or(0, |size| u64::try_from(size).unwrap_or(u64::MAX));
        self.unpacker.allowance.check(declared, archive.len())?;
        for index in 0..archive.len() {
            let mut file = archive.by_index(index).map_err(|error| self.damaged(error))?;
            // Many tools write UTF-8 names without setting the flag for it.
            let name = match str::from_utf8(file.name_raw()) {
                Ok(name) => name.replace('\\', "/"),
                Err(_) => file.name().map_err(|error| self.damaged(error))?.replace('\\', "/"),
            };
            let entry = if file.is_dir() || name.ends_with('/') {
                Entry::Folder
            } else if file.is_symlink() {
                Entry::Link(
                    io::read_to_string((&mut file).take(4096))
                        .map_err(|error| self.damaged(error))?
                        .into(),
                )
            } else {
                let seconds = file.last_modified().map_or(0, |time| {
                    u64::from(time.datepart()) << 16 | u64::from(time.timepart())
                });
                // Not true seconds, but in the same order.
                self.store(&mut file, seconds)?
            };
            self.add(&name, entry)?;
        }
        Ok(())
    }

    fn tar(&mut self, reader: impl Read) -> Result<(), UnpackError> {
        // Headers count too: a long name is read into memory whole.
        let most =
            (self.unpacker.allowance.mib << 20) + 2048 * self.unpacker.allowance.entries as u64;
        let mut archive = tar::Archive::new(reader.take(most));
        for file in archive.entries().map_err(|error| self.damaged(error))? {
            let mut file = file.map_err(|error| self.damaged(error))?;
            self.unpacker.allowance.check(file.size(), 0)?;
            let name = String::from_utf8_lossy(&file.path_bytes()).into_owned();
            let target = PathBuf::from(&*String::from_utf8_lossy(
                &file.link_name_bytes().unwrap_or_default(),
            ));
            let seconds = file.header().mtime().unwrap_or(0);
            let entry = match file.header().entry_type() {
                tar::EntryType::Directory => Some(Entry::Folder),
                tar::EntryType::Symlink => Some(Entry::Link(target)),
                tar::EntryType::Link => {
                    self.contents.entries.get(target.strip_prefix(".").unwrap_or(&target)).cloned()
                }
                tar::EntryType::Regular
                | tar::EntryType::Continuous
                | tar::EntryType::GNUSparse => Some(self.store(&mut file, seconds)?),
                tar::EntryType::XGlobalHeader => continue,
                _ => None,
            };
            match entry {
                Some(entry) => self.add(&name, entry)?,
                None => self.refuse(name)?,
            }
        }
        Ok(())
    }

    fn count_entry(&mut self) -> Result<(), UnpackError> {
        self.unpacker.entries += 1;
        self.unpacker.allowance.check(0, self.unpacker.entries.max(self.contents.entries.len()))
    }

    fn add(&mut self, name: &str, entry: Entry) -> Result<(), UnpackError> {
        // macOS stores accents decomposed, while the scripts that name the files have them composed.
        self.contents.insert(Path::new(&name.nfc().collect::<String>()), entry);
        self.count_entry()
    }

    fn refuse(&mut self, name: String) -> Result<(), UnpackError> {
        self.contents.refused.push(name);
        self.count_entry()
    }

    /// Not `io::copy`: a failed read is the archive's fault, and a failed write the machine's.
    fn store(&mut self, reader: &mut impl Read, seconds: u64) -> Result<Entry, UnpackError> {
        let stored_at = self.unpacker.spool.join(self.unpacker.entries.to_string());
        let mut file = File::create(&stored_at).doing("write", &stored_at)?;
        let (mut buffer, mut bytes) = ([0; 1 << 14], 0);
        loop {
            let length = reader.read(&mut buffer).map_err(|error| self.damaged(error))?;
            if length == 0 {
                return Ok(Entry::File {
                    stored_at,
                    bytes,
                    modified: Duration::from_secs(seconds),
                });
            }
            bytes += length as u64;
            self.unpacker.bytes += length as u64;
            self.unpacker.allowance.check(self.unpacker.bytes, 0)?;
            file.write_all(&buffer[..length]).doing("write", &stored_at)?;
        }
    }
}
