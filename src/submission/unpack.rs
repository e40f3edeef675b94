//! Finding the project in a hand-in: inside archives, a chosen subfolder and wrapper folders.

use std::path::{Path, PathBuf};

use super::archive::{self, Unpacker};
use super::contents::{Contents, Entry, HAND_IN};
use super::layout::{self, folder_of};
use super::{HandIn, UnpackError, sources};
use crate::files::{self, FileError};
use crate::record::{Obstacle, Unopened};

const MAX_ARCHIVE_NESTING: usize = 3;

#[derive(Default)]
pub struct Unpacked {
    pub contents: Contents,
    /// The folders that were taken off.
    pub wrappers: PathBuf,
    /// Each archive that was opened, and the folder that it was opened in.
    pub opened: Vec<(PathBuf, PathBuf)>,
    pub unopened: Vec<Unopened>,
    /// The candidates for the hand-in's `subdir`, unless there was just one.
    pub subdir_ties: Option<Vec<PathBuf>>,
}

struct Opener<'a> {
    unpacker: Unpacker<'a>,
    /// Where the archives lie that were tried.
    tried: Vec<PathBuf>,
    opened: Vec<(PathBuf, PathBuf)>,
    unopened: Vec<Unopened>,
    nesting: usize,
}

pub fn unpack(hand_in: &HandIn, spool: &Path) -> Result<Unpacked, FileError> {
    let mut contents = match hand_in.contents() {
        Ok(contents) => contents,
        Err(error) => {
            return Ok(Unpacked { unopened: vec![error.unopened()?], ..Unpacked::default() });
        }
    };
    let unpacker = Unpacker::new(spool, HAND_IN);
    let mut opener = Opener {
        unpacker,
        tried: Vec::new(),
        opened: Vec::new(),
        unopened: Vec::new(),
        nesting: 0,
    };
    let mut wrappers = PathBuf::new();
    if let Some(subdir) = &hand_in.subdir {
        while folders_named(&contents, subdir).is_empty() && opener.open(&mut contents, true)? {}
        let found = folders_named(&contents, subdir);
        let [folder] = &found[..] else {
            let unopened = opener.unopened;
            return Ok(Unpacked { unopened, subdir_ties: Some(found), ..Unpacked::default() });
        };
        contents = contents.below(folder);
        wrappers.push(folder);
    }
    while !is_project(&contents)? && opener.open(&mut contents, false)? {}
    for (path, stored_at) in opener.untried(&contents) {
        let name = files::name_of(&path);
        let obstacle = match opener.unpacker.unpack(&stored_at, &name) {
            Ok(inside) => Obstacle::Spare {
                holds: inside.files().map(|(path, _)| path.display().to_string()).collect(),
            },
            Err(error) => error.unopened()?.obstacle,
        };
        opener.unopened.push(Unopened { name: Some(name), obstacle });
    }
    while let Some(wrapper) = contents.wrapper() {
        contents = Contents { refused: contents.refused.clone(), ..contents.below(&wrapper) };
        wrappers.push(wrapper);
    }
    Ok(Unpacked {
        contents,
        wrappers,
        opened: opener.opened,
        unopened: opener.unopened,
        subdir_ties: None,
    })
}

/// With its scripts and its source, a hand-in keeps its archives shut.
fn is_project(contents: &Contents) -> Result<bool, FileError> {
    let has_archives = contents.files().any(|(path, _)| is_archive(path));
    Ok(!has_archives || (has_scripts(contents) && sources::has_own(contents)?))
}

fn has_scripts(contents: &Contents) -> bool {
    !layout::named(contents, layout::SCRIPTS).is_empty()
}

fn is_archive(path: &Path) -> bool {
    archive::stem(&files::name_of(path)).is_some()
}

/// The shallowest folders whose paths end in `subdir`, in its own letter case if there are any.
fn folders_named(contents: &Contents, subdir: &Path) -> Vec<PathBuf> {
    let subdir = subdir.strip_prefix(".").unwrap_or(subdir);
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let folders = contents.entries.iter().filter(|(path, entry)| {
        matches!(entry, Entry::Folder) && lower(path).ends_with(lower(subdir))
    });
    let rank = |path: &&PathBuf| (path.components().count(), !path.ends_with(subdir));
    let best = itertools::Itertools::min_set_by_key(folders.map(|(path, _)| path), rank);
    best.into_iter().cloned().collect()
}

impl Opener<'_> {
    fn untried(&self, contents: &Contents) -> Vec<(PathBuf, PathBuf)> {
        let archives = contents
            .files()
            .filter(|(path, stored_at)| is_archive(path) && !self.tried.contains(stored_at));
        archives.map(|(path, stored_at)| (path.clone(), stored_at.clone())).collect()
    }

    /// Opens one more layer of archives; `false` if there is none.
    fn open(&mut self, contents: &mut Contents, needs_names: bool) -> Result<bool, FileError> {
        let archives = self.untried(contents);
        let has_scripts = has_scripts(contents);
        let mut inner = Contents::default();
        for (path, stored_at) in &archives {
            self.tried.push(stored_at.clone());
            let name = files::name_of(path);
            let unpacked = if self.nesting < MAX_ARCHIVE_NESTING {
                self.unpacker.unpack(stored_at, &name)
            } else {
                let limit = format!("{MAX_ARCHIVE_NESTING} archives inside one another");
                Err(UnpackError::TooLarge(limit))
            };
            match unpacked {
                Ok(unpacked) => {
                    let is_alone = archives.len() == 1 && !needs_names;
                    let own_folder = archive::stem(&name).filter(|_| !is_alone).unwrap_or_default();
                    // `parser.zip` often holds one folder, `parser`.
                    let has_folder = unpacked.wrapper().is_some_and(|top| top == *own_folder);
                    let own_folder = if has_folder { "" } else { own_folder };
                    self.opened.push((path.clone(), folder_of(path).join(own_folder)));
                    inner.graft(&folder_of(path).join(own_folder), unpacked);
                }
                Err(error) => {
                    self.unopened.push(Unopened { name: Some(name), ..error.unopened()? })
                }
            }
            // Beside loose scripts an archive stays too, as they may unpack it themselves.
            if !has_scripts {
                contents.entries.remove(path);
            }
        }
        inner.graft(Path::new(""), std::mem::take(contents));
        *contents = inner;
        self.nesting += 1;
        Ok(!archives.is_empty())
    }
}
