//! Making the copy that is built and run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::archive::{self, Unpacker};
use super::contents::{self, Contents, Entry, HAND_IN, head};
use super::layout::{self, Build, Layout, folder_of};
use super::{HandIn, UnpackError};
use crate::files::{self, Doing, FileError};
use crate::record::Note;
use crate::text;

const MAX_ARCHIVE_NESTING: usize = 3;

pub struct Staged {
    pub contents: Contents,
    pub layout: Layout,
    pub notes: Vec<Note>,
    /// Compiled files that were left out of the copy.
    pub prebuilt: Vec<PathBuf>,
}

pub fn shown(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn all_shown<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| shown(path)).collect()
}

/// Writes the copy to `target`. Archives are unpacked by way of `spool`.
pub fn stage(hand_in: &HandIn, spool: &Path, target: &Path) -> Result<Staged, UnpackError> {
    let mut notes = Vec::new();
    let mut contents = match hand_in
        .contents()
        .and_then(|contents| unpack_archives(contents, spool))
    {
        // The instructor has unpacked it by other means.
        Err(UnpackError::Damaged { .. } | UnpackError::TooLarge(_)) if hand_in.fixes.is_some() => {
            Contents::default()
        }
        contents => contents?,
    };
    let mut wrappers = PathBuf::new();
    while let Some(wrapper) = contents.wrapper() {
        contents = Contents { refused: contents.refused.clone(), ..contents.below(&wrapper) };
        wrappers.push(wrapper);
    }
    let mut fixes = Contents::default();
    if let Some(folder) = &hand_in.fixes {
        for (path, mut entry) in Contents::at(folder, HAND_IN)?.entries {
            if let Entry::File { modified, .. } = &mut entry {
                *modified = Duration::MAX;
            }
            if !matches!(entry, Entry::Folder) {
                fixes.insert(path.strip_prefix(&wrappers).unwrap_or(&path), entry);
            }
        }
        notes.push(Note::InstructorFix { paths: all_shown(fixes.files().map(|(path, _)| path)) });
        contents.graft(Path::new(""), fixes.clone());
    }
    drop_escaping_links(&mut contents);
    if !contents.refused.is_empty() {
        notes.push(Note::UnsafeEntry { names: contents.refused.clone() });
    }

    let found = Layout::of(&contents);
    let home =
        found.runs.first().map(|run| wrappers.join(run)).filter(|run| run.components().count() > 1);
    notes.extend(home.map(|run| Note::NestedFolder { run: shown(&run) }));
    let mut prebuilt = Vec::new();
    if found.build.is_some() || hand_in.in_class {
        prebuilt = drop_compiled(&mut contents, &fixes, found.build.is_some())?;
        if !prebuilt.is_empty() {
            notes.push(Note::PrebuiltRemoved { paths: all_shown(&prebuilt) });
        }
    }
    let layout = unspace_home(&mut contents, found);
    HAND_IN.check(contents.bytes(), contents.entries.len())?;
    write(&contents, target)?;
    Ok(Staged { contents, layout, notes, prebuilt })
}

/// Puts an empty, ancient file where each prebuilt one was, for a build that insists on removing them.
pub fn add_stand_ins(staged: &Staged, target: &Path) -> Result<(), FileError> {
    for path in staged.prebuilt.iter().map(|path| target.join(path)) {
        File::create_new(&path)
            .and_then(|file| {
                file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29))
            })
            .doing("create", &path)?;
    }
    Ok(())
}

/// Opens archives until there is a project. One that has its scripts and source keeps its archives shut.
fn unpack_archives(mut contents: Contents, spool: &Path) -> Result<Contents, UnpackError> {
    let mut unpacker = Unpacker::new(spool, HAND_IN);
    let mut opened: Vec<PathBuf> = Vec::new();
    for nesting in 0.. {
        let has_scripts = !layout::named(&contents, layout::SCRIPTS).is_empty();
        let is_archive = |path: &Path| archive::stem(&files::name_of(path)).is_some();
        let archives = contents
            .files()
            .filter(|(path, stored_at)| is_archive(path) && !opened.contains(stored_at));
        let archives: Vec<_> =
            archives.map(|(path, stored_at)| (path.clone(), stored_at.clone())).collect();
        if archives.is_empty() || (has_scripts && (nesting > 0 || layout::has_source(&contents))) {
            break;
        }
        if nesting == MAX_ARCHIVE_NESTING {
            return Err(UnpackError::TooLarge(format!(
                "{MAX_ARCHIVE_NESTING} archives inside one another"
            )));
        }
        let mut inner = Contents::default();
        for (path, stored_at) in &archives {
            let name = files::name_of(path);
            // Beside loose scripts an archive stays too, as they may unpack it themselves.
            if !has_scripts {
                contents.entries.remove(path);
            }
            let own_folder =
                archive::stem(&name).filter(|_| archives.len() > 1).unwrap_or_default();
            match unpacker.unpack(stored_at, &name) {
                Err(UnpackError::Damaged { .. }) if has_scripts => {}
                unpacked => inner.graft(&folder_of(path).join(own_folder), unpacked?),
            }
            opened.push(stored_at.clone());
        }
        inner.graft(Path::new(""), contents);
        contents = inner;
    }
    Ok(contents)
}

/// A link stays if it goes up no further than the top and then only down. As no link is the parent
/// of another entry, that holds for chains of links too.
fn drop_escaping_links(contents: &mut Contents) {
    let escapes = |path: &PathBuf, entry: &mut Entry| {
        let Entry::Link(target) = entry else { return false };
        let mut parts = target.components().filter(|part| *part != Component::CurDir).peekable();
        let ups = std::iter::from_fn(|| parts.next_if_eq(&Component::ParentDir)).count();
        let is_usable = (1..2048).contains(&target.as_os_str().len())
            && !target.as_os_str().as_encoded_bytes().contains(&0);
        !is_usable
            || ups >= path.components().count()
            || !parts.all(|part| matches!(part, Component::Normal(_)))
    };
    contents.entries.retain(|path, entry| {
        let escaping = escapes(path, entry);
        contents.refused.extend(escaping.then(|| path.display().to_string()));
        !escaping
    });
}

fn drop_compiled(
    contents: &mut Contents,
    fixes: &Contents,
    has_build: bool,
) -> Result<Vec<PathBuf>, FileError> {
    let stem = |path: &Path| files::name_of(path).split(['.', '$']).next().map(String::from);
    let java_stems: BTreeSet<_> = contents
        .files()
        .filter(|(path, _)| files::has_ending(path, &["java"]))
        .map(|(path, _)| stem(path))
        .collect();
    let mut compiled = Vec::new();
    for (path, stored_at) in contents.files().filter(|(path, _)| !fixes.entries.contains_key(*path))
    {
        let is_rebuilt_class =
            has_build && files::has_ending(path, &["class"]) && java_stems.contains(&stem(path));
        if is_rebuilt_class || contents::is_native(&head(stored_at)?) {
            compiled.push(path.clone());
        }
    }
    compiled.iter().for_each(|path| drop(contents.entries.remove(path)));
    Ok(compiled)
}

/// Scripts break on an unquoted `$PWD` with a space in it, so the folders above them lose their
/// spaces. A link keeps each old name working.
fn unspace_home(contents: &mut Contents, layout: Layout) -> Layout {
    let script = match (&layout.runs[..], &layout.build) {
        ([script], _) | ([], Some(Build::Script(script) | Build::Make(script))) => script.clone(),
        _ => return layout,
    };
    let spaced: Vec<_> = folder_of(&script)
        .ancestors()
        .filter(|folder| files::name_of(folder).contains(' '))
        .collect();
    for folder in &spaced {
        let name = files::name_of(folder).replace(' ', "_");
        let renamed = folder.with_file_name(&name);
        if !contents.entries.contains_key(&renamed) {
            let inside = contents.below(folder);
            contents.entries.retain(|path, _| !path.starts_with(folder));
            contents.graft(&renamed, inside);
            contents.insert(folder, Entry::Link(name.into()));
        }
    }
    if spaced.is_empty() { layout } else { Layout::of(contents) }
}

fn write(contents: &Contents, target: &Path) -> Result<(), FileError> {
    // The files keep the order of their times, so `make` rebuilds what it would for the student.
    // All are in the past, whatever clock or time zone they came from.
    let times: BTreeSet<Duration> = contents
        .entries
        .values()
        .filter_map(
            |entry| if let Entry::File { modified, .. } = entry { Some(*modified) } else { None },
        )
        .collect();
    let ages: BTreeMap<Duration, u64> = times.into_iter().rev().zip((60..).step_by(2)).collect();
    let now = SystemTime::now();
    fs::create_dir(target).doing("create", target)?;
    for (path, entry) in &contents.entries {
        let copy = target.join(path);
        match entry {
            Entry::Folder => fs::create_dir(&copy).doing("create", &copy)?,
            Entry::Link(destination) => symlink(destination, &copy).doing("create", &copy)?,
            Entry::File { stored_at, modified, .. } => {
                let start = head(stored_at)?;
                let is_script = files::has_ending(path, &["sh", "bash", "mk", "l", "y"])
                    || layout::is_named(path, layout::SCRIPTS)
                    || (start.starts_with(b"#!") && !start.contains(&0));
                let mut file = File::create_new(&copy).doing("create", &copy)?;
                if is_script {
                    let mut bytes = fs::read(stored_at).doing("read", stored_at)?;
                    let is_from_windows = start.windows(2).any(|pair| pair == b"\r\n")
                        || encoding_rs::Encoding::for_bom(&start).is_some();
                    if is_from_windows || str::from_utf8(&bytes).is_ok() {
                        bytes = text::decode(bytes).into_bytes();
                    }
                    file.write_all(&bytes).doing("write", &copy)?;
                } else {
                    std::io::copy(&mut File::open(stored_at).doing("read", stored_at)?, &mut file)
                        .doing("write", &copy)?;
                }
                // In a tie, what flex and bison wrote is older, so it is made again from the source.
                let start = String::from_utf8_lossy(&start);
                let is_generated = ["generated by flex", "A Bison parser, made by"]
                    .iter()
                    .any(|mark| start.contains(mark));
                let time = now - Duration::from_secs(ages[modified] + u64::from(is_generated));
                // Archives and Windows lose the run bit, so every file gets one.
                file.set_permissions(Permissions::from_mode(0o755))
                    .and_then(|()| file.set_modified(time))
                    .doing("write", &copy)?;
            }
        }
    }
    Ok(())
}
