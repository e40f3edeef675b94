//! From a hand-in to a program that can be run, or to the reason why not.

pub mod symptoms;

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::program::{self, Program};
use crate::files::{self, Doing};
use crate::process::{self, Confinement, Ending, Limit, Limits, Purpose, folders};
use crate::results::Note;
use crate::submission::contents::{self, head};
use crate::submission::layout::{self, Build, folder_of};
use crate::submission::stage::{self, Staged, quoted};
use crate::submission::{HandIn, UnpackError};
use crate::text;
use symptoms::Stop;

/// What is known of a hand-in before any case is run.
#[derive(Default)]
pub struct Dossier {
    pub notes: Vec<Note>,
    pub log: String,
    /// How the build failed, if it said that it did.
    pub failure: Option<String>,
    pub(super) has_build: bool,
    pub(super) has_source: bool,
    left_out_files: bool,
    pub(super) names_tmp: bool,
    /// Programs left out of a class member's copy.
    pub(super) prebuilt: Vec<PathBuf>,
    /// The names of all files in the copy, as built.
    pub(super) file_names: Vec<String>,
    /// The text of run.sh.
    pub(super) script: Option<String>,
}

pub struct Prepared {
    pub dossier: Dossier,
    pub program: Result<Program, Stop>,
}

pub fn prepare(hand_in: &HandIn, confinement: &Confinement) -> Result<Prepared, process::Error> {
    let first = attempt(hand_in, confinement, false)?;
    // `make clean && make`, with a plain `rm`, fails only because the prebuilt files were left out.
    let missed_prebuilt =
        first.dossier.left_out_files && first.dossier.log.contains("cannot remove");
    if missed_prebuilt { attempt(hand_in, confinement, true) } else { Ok(first) }
}

fn attempt(
    hand_in: &HandIn,
    confinement: &Confinement,
    with_stand_ins: bool,
) -> Result<Prepared, process::Error> {
    let (home, spool) = (confinement.scratch()?, confinement.scratch()?);
    let folder = Program::folder_in(&home);
    let mut staged = match stage::stage(hand_in, spool.path(), &folder) {
        Ok(staged) => staged,
        Err(UnpackError::File(error)) => return Err(error.into()),
        Err(error) => {
            let stop = Stop::review(
                "cannot-unpack",
                format!(
                    "The hand-in was not opened: {error}. Ask for another, or unpack it yourself into a folder for --fixes."
                ),
            );
            return Ok(Prepared { dossier: Dossier::default(), program: Err(stop) });
        }
    };
    drop(spool);
    if with_stand_ins {
        stage::add_stand_ins(&staged, &folder)?;
    }
    let mut dossier = Dossier {
        notes: std::mem::take(&mut staged.notes),
        has_build: staged.layout.build.is_some(),
        has_source: layout::has_source(&staged.contents),
        names_tmp: staged.names_tmp,
        left_out_files: !staged.prebuilt.is_empty(),
        prebuilt: staged
            .prebuilt
            .iter()
            .filter(|path| hand_in.in_class && !contents::is_library(path))
            .cloned()
            .collect(),
        ..Dossier::default()
    };
    for tied in [&staged.layout.runs, &staged.layout.tied_builds]
        .into_iter()
        .filter(|paths| paths.len() > 1)
    {
        if staged.layout.runs.len() == 1 && !dossier.has_source {
            continue;
        }
        let cure = "Choose by laying a run.sh and a compile.sh over the top folder, with --fixes.";
        let stop = Stop::review(
            "tied-scripts",
            format!("{} are equally near the top. {cure}", quoted(tied)),
        );
        return Ok(Prepared { dossier, program: Err(stop) });
    }
    if staged.layout.deeper_runs > 0 {
        dossier.notes.push(Note::new(
            "several-run-scripts",
            format!(
                "There are several run.sh files; used the shallowest, {}.",
                quoted(&staged.layout.runs)
            ),
        ));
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
    Ok(Prepared { dossier, program })
}

fn run_build(
    build: &Build,
    folder: &Path,
    confinement: &Confinement,
    dossier: &mut Dossier,
) -> Result<(), process::Error> {
    let (Build::Script(path) | Build::Make(path)) = build;
    let name = OsString::from(path.file_name().unwrap_or_default());
    let command = match build {
        Build::Script(_) => vec!["bash".into(), name],
        Build::Make(_) => {
            dossier.notes.push(Note::new(
                "makefile",
                format!("There is no compile.sh; built with {}.", quoted([path])),
            ));
            vec!["make".into(), "-f".into(), name]
        }
    };
    let run = confinement
        .start(folder, folder_of(path), Purpose::Build, Limits::BUILD)?
        .run(&command, None)?;
    dossier.log = text::printable(&run.stdout.replace("\r\n", "\n"));
    dossier.failure = match run.ending {
        Ending::Exited(0) => None,
        Ending::Exited(status) => Some(format!("ended with status {status}")),
        Ending::Signalled(signal) => Some(format!("was killed by signal {signal}")),
        Ending::Exceeded(limit) => Some(match limit {
            Limit::Cpu | Limit::Idle => {
                format!("ran past its limit of {} s", Limits::BUILD.cpu_seconds)
            }
            Limit::Memory => format!("used more than {} MiB of memory", Limits::BUILD.memory_mib),
            Limit::Processes => format!("started {} processes", Limits::BUILD.processes),
            Limit::Output | Limit::Disk => {
                format!("wrote more than {} MiB", Limits::BUILD.disk_mib)
            }
        }),
    };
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
    dossier: &mut Dossier,
) -> Result<Result<Entry, Stop>, process::Error> {
    let (mut executables, mut scripts) = (Vec::new(), Vec::new());
    for entry in folders::entries(folder) {
        let (path, metadata) = entry.doing("read", folder)?;
        dossier.file_names.push(files::name_of(&path));
        let is_new = !staged.contents.entries.contains_key(&path);
        if !metadata.is_file() || (dossier.has_build && !is_new) {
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
        if let Some((real, watched)) =
            real.zip(dossier.script.as_deref().and_then(program::with_crash_reports))
        {
            fs::write(&real, watched).doing("write", &real)?;
        }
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
            if staged.contents.entries.len() > 1 || dossier.has_build {
                dossier.notes.push(Note::new(
                    "no-run-script",
                    format!("There is no run.sh; ran {}.", quoted([only])),
                ));
            }
            Ok(Entry::Executable(only.clone()))
        }
        [] if dossier.failure.is_some() => Err(symptoms::build_failed(dossier)),
        [] if staged.contents.files().next().is_none() => {
            Err(Stop::not_built("empty", "The hand-in holds no files."))
        }
        [] if files().all(|path| layout::is_named(path, layout::TYPED)) => Err(Stop::review(
            "typed-text",
            "The student handed in a link or a text instead of files. Read it in the download, and put any code in a folder for --fixes.",
        )),
        [] if files().any(|path| is_nearly_run(&path)) => Err(Stop::review(
            "misnamed-script",
            format!(
                "There is no run.sh, but there is {}. Lay it over the hand-in under the right name, with --fixes.",
                quoted(files().filter(is_nearly_run))
            ),
        )),
        [] if dossier.has_build => Err(Stop::not_built(
            "no-run-script",
            format!(
                "There is no run.sh, and the build made no executable.{}",
                symptoms::first_errors(&dossier.log)
            ),
        )),
        [] => Err(Stop::not_built("no-run-script", "There is no run.sh, compile.sh or Makefile.")),
        several => Err(Stop::review(
            "several-executables",
            format!(
                "There is no run.sh to choose between {}. Lay one over the hand-in with --fixes.",
                quoted(several)
            ),
        )),
    })
}
