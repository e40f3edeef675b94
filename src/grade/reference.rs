//! The reference's answers, kept so that a regrade need not build it and ask it again.

use std::fs;
use std::path::Path;

use super::cache;
use crate::exam::{Error, Exam, Heard};
use crate::files;
use crate::progress::Progress;
use crate::record::Key;
use crate::submission::contents::{self, Contents, Entry, HAND_IN};
use crate::submission::layout;
use crate::suite::{Settings, Suite};

/// With `may_recall`, a reference that has not changed is asked only about new cases.
pub fn set_exam(
    suite: &Suite,
    cache: &Path,
    may_recall: bool,
    progress: &dyn Progress,
) -> Result<Exam, Error> {
    let file = cache.join(cache::REFERENCE);
    let kept = cache::read_checked::<(Key, Heard)>(&file)
        .filter(|(key, _)| may_recall && Some(*key) == identity(&suite.settings));
    let mut heard = kept.map(|(_, heard)| heard).unwrap_or_default();
    let exam = Exam::recalling(suite, &mut heard, progress)?;
    // It is built in place, so this is its state once it is built.
    if let Some(key) = identity(&suite.settings) {
        // Failing that, it is asked again next time.
        let _ = cache::write_checked(&file, &(key, heard));
    }
    Ok(exam)
}

/// `None` if its answers may depend on files outside it.
fn identity(settings: &Settings) -> Option<Key> {
    let path = fs::canonicalize(settings.reference.as_ref()?).ok()?;
    let contents = Contents::at(&path, HAND_IN).ok()?;
    for (name, entry) in &contents.entries {
        let text = match entry {
            Entry::Link(target) => target.to_string_lossy().into_owned(),
            Entry::File { stored_at, .. } if is_script(name, stored_at, path.is_file()) => {
                crate::text::read(stored_at).ok()?
            }
            _ => continue,
        };
        if leads_outside(&text) {
            return None;
        }
    }
    let machine = cache::machine(&[], true);
    let files = *contents.hash().ok()?.as_bytes();
    Some(Key::of(&(path.as_os_str(), files, machine, settings.contract(), settings.limits())))
}

fn is_script(name: &Path, stored_at: &Path, is_alone: bool) -> bool {
    layout::is_named(name, layout::SCRIPTS)
        || files::has_ending(name, &["sh", "mk", "toml"])
        || contents::head(stored_at)
            .is_ok_and(|head| head.starts_with(b"#!") || (is_alone && !contents::is_native(&head)))
}

/// A false alarm costs only time.
fn leads_outside(script: &str) -> bool {
    let is_elsewhere = |word: &str| {
        let top = word.strip_prefix('/').and_then(|rest| rest.split('/').next()).unwrap_or("");
        !["", "usr", "bin", "dev", "proc"].contains(&top) && Path::new("/").join(top).exists()
    };
    let is_used_folder = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = name.to_string_lossy();
        Path::new(&value).is_absolute()
            && !["PWD", "PATH", "SHELL", "_"].contains(&&*name)
            && script.contains(&*name)
    };
    script.contains("..")
        || script.contains("~/")
        || script.split(|c: char| c.is_whitespace() || "\"'=;:!()<>".contains(c)).any(is_elsewhere)
        || std::env::vars_os().any(is_used_folder)
}
