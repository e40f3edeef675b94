//! From a hand-in to a program that can be run, or to the reason why not.

pub mod symptoms;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::program::Program;
use crate::files::{self, Doing};
use crate::process::{self, Confinement, Ending, Limits, Purpose, folders};
use crate::record::{Build, Command, Note, Stop};
use crate::submission::HandIn;
use crate::submission::contents::{self, head};
use crate::submission::layout::{self, folder_of};
use crate::submission::stage::{self, Staged, all_shown, shown};
use crate::text;

pub struct Built {
    pub record: Build,
    pub program: Result<Program, Stop>,
}

pub fn prepare(hand_in: &HandIn, confinement: &Confinement) -> Result<Built, process::Error> {
    let first = attempt(hand_in, confinement, false)?;
    // `make clean && make`, with a plain `rm`, fails only because the prebuilt files were left out.
    let missed_prebuilt =
        first.record.failure.is_some() && first.record.log.contains("cannot remove");
    if missed_prebuilt { attempt(hand_in, confinement, true) } else { Ok(first) }
}

fn attempt(
    hand_in: &HandIn,
    confinement: &Confinement,
    with_stand_ins: bool,
) -> Result<Built, process::Error> {
    let (home, spool) = (confinement.scratch()?, confinement.scratch()?);
    let folder = Program::folder_in(&home);
    let mut staged = match stage::stage(hand_in, spool.path(), &folder) {
        Ok(staged) => staged,
        Err(error) => {
            let stop = Stop::review(Note::CannotUnpack { archive: error.unopened()? });
            return Ok(Built { record: Build::default(), program: Err(stop) });
        }
    };
    drop(spool);
    if with_stand_ins {
        stage::add_stand_ins(&staged, &folder)?;
    }
    let mut dossier = Build {
        notes: std::mem::take(&mut staged.notes),
        has_source: layout::has_source(&staged.contents),
        prebuilt: staged
            .prebuilt
            .iter()
            .filter(|path| hand_in.in_class && !contents::is_library(path))
            .map(|path| shown(path))
            .collect(),
        ..Build::default()
    };
    for tied in [&staged.layout.runs, &staged.layout.tied_builds]
        .into_iter()
        .filter(|paths| paths.len() > 1)
    {
        if staged.layout.runs.len() == 1 && !dossier.has_source {
            continue;
        }
        let stop = Stop::review(Note::TiedScripts { paths: all_shown(tied) });
        return Ok(Built { record: dossier, program: Err(stop) });
    }
    if staged.layout.deeper_runs > 0 {
        dossier.notes.push(Note::SeveralRunScripts { used: shown(&staged.layout.runs[0]) });
    }
    if let Some(build) = &staged.layout.build {
        run_build(build, &folder, confinement, &mut dossier)?;
    }
    let entry = find_entry(&staged, &folder, &mut dossier)?;
    let program = match entry {
        Ok(Entry::Script(path)) => {
            Ok(Program::script(home, &path, dossier.script.as_deref().unwrap_or_default()))
        }
        Ok(Entry::Executable(path)) => Ok(Program::executable(home, &path)),
        Err(stop) => Err(symptoms::behind_missing_program(&dossier, confinement).unwrap_or(stop)),
    };
    dossier.run_command = program.as_ref().ok().map(Program::command);
    Ok(Built { record: dossier, program })
}

fn run_build(
    build: &layout::Build,
    folder: &Path,
    confinement: &Confinement,
    dossier: &mut Build,
) -> Result<(), process::Error> {
    let (layout::Build::Script(path) | layout::Build::Make(path)) = build;
    let name = OsString::from(path.file_name().unwrap_or_default());
    let command: Vec<OsString> = match build {
        layout::Build::Script(_) => vec!["bash".into(), name],
        layout::Build::Make(_) => {
            dossier.notes.push(Note::Makefile { path: shown(path) });
            vec!["make".into(), "-f".into(), name]
        }
    };
    let run = confinement
        .start(folder, folder_of(path), Purpose::Build, Limits::BUILD)?
        .run(&crate::process::Job::bare(&command))?;
    dossier.log = text::printable(&run.stdout.replace("\r\n", "\n"));
    dossier.failure = Some(run.ending).filter(|ending| *ending != Ending::Exited(0));
    let line = command.join(" ".as_ref()).to_string_lossy().into_owned();
    dossier.build_command = Some(Command { folder: shown(folder_of(path)), line });
    Ok(())
}

enum Entry {
    Script(PathBuf),
    Executable(PathBuf),
}

/// What to run, now that the build is over.
fn find_entry(
    staged: &Staged,
    folder: &Path,
    dossier: &mut Build,
) -> Result<Result<Entry, Stop>, process::Error> {
    let (mut executables, mut scripts) = (Vec::new(), Vec::new());
    for entry in folders::entries(folder) {
        let (path, metadata) = entry.doing("read", folder)?;
        dossier.file_names.push(files::name_of(&path));
        let is_new = !staged.contents.entries.contains_key(&path);
        if !metadata.is_file() || (staged.layout.build.is_some() && !is_new) {
            continue;
        }
        let start = if metadata.permissions().mode() & 0o500 == 0o500 {
            head(&folder.join(&path))?
        } else {
            Vec::new()
        };
        let is_alone = staged.contents.entries.len() == 1;
        let is_program = (start.starts_with(b"\x7fELF") && !contents::is_library(&path))
            || (start.starts_with(b"#!") && (is_new || is_alone));
        dossier.is_native |= start.starts_with(b"\x7fELF");
        if is_new && layout::is_named(&path, layout::RUN) {
            scripts.push(path);
        } else if is_program && !path.iter().any(|part| part == "CMakeFiles") {
            executables.push(path);
        }
    }
    // A build whose last command fails may still leave a parser that works, so it is tried.
    if let Some(script) = staged.layout.runs.first().or(scripts.first()) {
        // The build could have turned it into a link to anything.
        let real = fs::canonicalize(folder.join(script))
            .ok()
            .filter(|real| real.starts_with(folder) && real.is_file());
        dossier.script = real.as_ref().and_then(|real| text::read(real).ok());
        return Ok(Ok(Entry::Script(script.clone())));
    }
    let files = || staged.contents.files().map(|(path, _)| path);
    let is_nearly_run = |path: &&PathBuf| {
        let name = files::name_of(path).to_lowercase();
        name == "run"
            || (name.starts_with("run") && (name.contains(".sh") || name.ends_with(".bash")))
    };
    Ok(match &executables[..] {
        [only] => {
            if staged.contents.entries.len() > 1 || staged.layout.build.is_some() {
                dossier.notes.push(Note::RanExecutable { path: shown(only) });
            }
            Ok(Entry::Executable(only.clone()))
        }
        [] => Err(if let Some(ending) = dossier.failure {
            symptoms::build_failed(dossier, ending)
        } else if files().next().is_none() {
            Stop::not_built(Note::Empty)
        } else if files().all(|path| layout::is_named(path, layout::TYPED)) {
            Stop::review(Note::TypedText)
        } else if files().any(|path| is_nearly_run(&path)) {
            Stop::review(Note::MisnamedScript { paths: all_shown(files().filter(is_nearly_run)) })
        } else if staged.layout.build.is_some() {
            Stop::not_built(Note::NoExecutable { errors: symptoms::first_errors(&dossier.log) })
        } else {
            Stop::not_built(Note::NoScripts)
        }),
        several => Err(Stop::review(Note::SeveralExecutables { paths: all_shown(several) })),
    })
}
