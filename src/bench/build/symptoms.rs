//! Packaging faults, and whose they are: the student's or the machine's.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::files;
use crate::process::{Confinement, Ending, OutFile, Run};
use crate::record::{Build, Need, Note, Obstacle, Status, Stop};
use crate::text;

/// A run on a valid case that gave no tree.
#[derive(Default)]
pub struct Silence {
    pub stderr: String,
    /// The starts of OUT and of stdout, which hold the complaints of a script with `2>&1`.
    written: String,
    tree_on_stdout: bool,
    out_is_irregular: bool,
    /// Nothing from a hidden case's log may be quoted.
    hidden: bool,
}

impl Silence {
    pub fn of(run: &Run, hidden: bool) -> Self {
        let tree_on_stdout =
            run.stdout.contains("[program") || run.stdout.trim_start().starts_with(['[', '(']);
        Self {
            stderr: run.stderr.clone(),
            written: [run.output(), run.stdout.as_bytes()]
                .map(|said| text::cut(said, 1000))
                .join("\n"),
            tree_on_stdout,
            out_is_irregular: run.out_file == OutFile::NotRegular,
            hidden,
        }
    }

    pub(super) fn complaints(&self) -> String {
        format!("{}\n{}", self.stderr, self.written)
    }
}

/// Whether a line says that a file is not there.
pub(super) fn reports_absence(line: &str) -> bool {
    let line = line.to_lowercase();
    [
        "no such file",
        "not found",
        "no rule to make",
        "no makefile found",
        "can't open",
        "cannot open",
        "cannot find source file",
        "does not exist",
        "does not appear to contain",
        "no module named",
        "could not find or load",
        "unable to access",
    ]
    .iter()
    .any(|sign| line.contains(sign))
}

pub(super) fn first_errors(log: &str) -> Vec<String> {
    // flex gives only a place, as in `scanner.l:2: unrecognized rule`.
    let signs = ["error", "undefined reference", "multiple definition", "cannot ", "***", ".l:"];
    let is_error = |line: &&str| {
        let line = line.to_lowercase();
        // Compilers echo source lines, indented, and make echoes commands, without a colon.
        !line.starts_with(' ')
            && line.contains(": ")
            && !["warning:", "warning,", "note:", "in function", "at top level"]
                .iter()
                .any(|sign| line.contains(sign))
            && (reports_absence(&line) || signs.iter().any(|sign| line.contains(sign)))
    };
    log.lines().filter(is_error).take(3).map(|line| text::brief(line, 160)).collect()
}

pub(super) fn build_failed(build: &Build, ending: Ending) -> Stop {
    let last_line = build.log.lines().rfind(|line| !line.trim().is_empty());
    Stop::not_built(Note::BuildFailed {
        ending,
        errors: first_errors(&build.log),
        last_line: last_line.map(|line| text::brief(line, 160)),
    })
}

/// A reason that only the instructor can judge for there being nothing to run.
pub(super) fn behind_missing_program(build: &Build, confinement: &Confinement) -> Option<Stop> {
    let is_missed = |path: &String| {
        let name = files::name_of(path.as_ref());
        let mut lines = build.log.lines();
        lines.any(|line| ["No such file", "cannot", &name].iter().all(|part| line.contains(part)))
    };
    let copies_prebuilt = build.failure.is_some()
        && build.prebuilt.iter().any(is_missed)
        && !build.log.contains("error");
    if !build.prebuilt.is_empty() && (!build.has_source || copies_prebuilt) {
        return Some(prebuilt(build));
    }
    missing_from_machine(&build.log, build, confinement, &|_| true)
        .or_else(|| inside_archive(build, &build.log))
}

/// What was not opened may hold what is missed.
fn inside_archive(build: &Build, log: &str) -> Option<Stop> {
    let is_spare = |obstacle: &Obstacle| *obstacle == Obstacle::SeemedSpare;
    let archive = build.unopened.iter().min_by_key(|archive| is_spare(&archive.obstacle))?;
    let has_scripts = build.script.is_some() || build.build_command.is_some();
    let has_compile_error =
        build.log.lines().any(|line| line.contains(": error") && !reports_absence(line))
            && !build.log.contains("ld returned");
    let lacks_code = log.contains("undefined reference") && !is_spare(&archive.obstacle);
    let misses_something = (lacks_code || log.lines().any(reports_absence)) && !has_compile_error;
    (!build.has_source || !has_scripts || misses_something)
        .then(|| Stop::review(Note::CannotUnpack { archive: archive.clone() }))
}

/// Why a program gave no tree on any valid case. A parser that starts stays `Graded`.
pub fn behind_silence(
    build: &Build,
    silence: &Silence,
    never_started: bool,
    confinement: &Confinement,
) -> Option<Stop> {
    let script = build.script.as_deref();
    let has_build = build.build_command.is_some();
    let may_quote =
        |name: &str| !silence.hidden || script.is_some_and(|script| script.contains(name));
    let errors = first_errors(&build.log);
    let built_cleanly = build.failure.is_none() && errors.is_empty();
    if !build.prebuilt.is_empty()
        && (!has_build || (built_cleanly && wants_prebuilt(build, &silence.complaints())))
    {
        return Some(prebuilt(build));
    }
    if (!built_cleanly || !build.has_source)
        && let Some(stop) = behind_missing_program(build, confinement)
    {
        return Some(stop);
    }
    let complaints = silence.complaints();
    if let Some(stop) = inside_archive(build, &complaints)
        .or_else(|| missing_from_machine(&complaints, build, confinement, &may_quote))
    {
        return Some(stop);
    }
    if let Some(ending) = build.failure {
        return Some(build_failed(build, ending));
    }
    let missing = complaints
        .lines()
        .find_map(|line| subject(line, ": No such file or directory"))
        .filter(|name| name.contains('/') && may_quote(name));
    if missing.is_some_and(|name| name.starts_with("/tmp/")) && has_build {
        return Some(Stop::review(Note::BuiltInTmp));
    }
    if never_started && complaints.trim().is_empty() && built_cleanly {
        return Some(Stop::review(Note::MissingTool { need: Need::Muted }));
    }
    let note = if let Some(name) = missing.filter(|name| never_started || name.starts_with("./")) {
        Note::MissingProgram { name: name.into(), has_build, errors }
    } else if script.is_some_and(|script| !uses_arguments(script)) {
        Note::IgnoresArguments
    } else if silence.tree_on_stdout {
        Note::TreeOnStdout
    } else if silence.out_is_irregular {
        Note::OutNotAFile
    } else if never_started {
        let said = silence.stderr.lines().next().filter(|_| !silence.hidden);
        Note::CannotStart { said: said.map(|line| text::brief(line, 160)) }
    } else {
        return None;
    };
    Some(Stop { status: if never_started { Status::NotBuilt } else { Status::Graded }, note })
}

/// A script's lines that are neither blank nor comments.
pub(super) fn commands(script: &str) -> impl Iterator<Item = &str> {
    script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn uses_arguments(script: &str) -> bool {
    let forms = ["$1", "${1", "$2", "${2", "$@", "${@", "$*"];
    commands(script).any(|line| forms.iter().any(|form| line.contains(form)))
}

fn wants_prebuilt(build: &Build, complaints: &str) -> bool {
    build.prebuilt.iter().map(Path::new).any(|path| {
        if files::has_ending(path, &["class", "jar"]) {
            return ["Unable to access jarfile", "Could not find or load main class"]
                .iter()
                .any(|complaint| complaints.contains(complaint));
        }
        [": No such file", ": not found"]
            .iter()
            .any(|complaint| complaints.contains(&format!("/{}{complaint}", files::name_of(path))))
    })
}

fn prebuilt(build: &Build) -> Stop {
    Stop::review(Note::PrebuiltOnly { paths: build.prebuilt.clone() })
}

/// The name before a complaint, as in `run.sh: line 2: NAME: command not found`.
fn subject<'a>(line: &'a str, complaint: &str) -> Option<&'a str> {
    let name = line.strip_suffix(complaint)?.rsplit(": ").next()?.trim_matches(['\'', '‘', '’']);
    (!name.is_empty() && !name.contains(' ')).then_some(name)
}

pub(super) fn word_after<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    line.split_once(mark)?.1.split([' ', ':', '\'', '>']).find(|word| !word.is_empty())
}

/// The command that a shell, make or env could not find on the PATH.
pub(super) fn unknown_command(line: &str) -> Option<&str> {
    let launchers = ["make: ", "make[", "/usr/bin/env: ", "env: "];
    let from_launcher = launchers.iter().any(|launcher| line.starts_with(launcher));
    [": command not found", ": Command not found", ": not found"]
        .iter()
        .find_map(|complaint| subject(line, complaint))
        .or(subject(line, ": No such file or directory").filter(|_| from_launcher))
        .filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains('/'))
}

pub(super) fn missing_from_machine(
    log: &str,
    build: &Build,
    confinement: &Confinement,
    may_quote: &dyn Fn(&str) -> bool,
) -> Option<Stop> {
    let following = log.lines().skip(1).chain([""]);
    let (name, need) =
        log.lines().zip(following).find_map(|(line, next)| need(line, next, build, confinement))?;
    let need = if may_quote(name) { need } else { Need::Withheld };
    Some(Stop::review(Note::MissingTool { need }))
}

/// What a line of a log asks of the machine, with its name. A compiler quotes the source in `next`.
fn need<'a>(
    line: &'a str,
    next: &str,
    build: &Build,
    confinement: &Confinement,
) -> Option<(&'a str, Need)> {
    let is_own = |name: &str| {
        let mut names = build.files.iter().map(|path| files::name_of(path.as_ref()));
        names.any(|file| file == name || file.strip_suffix(".py") == Some(name))
    };
    let absent = subject(line, ": No such file or directory");
    if let Some(name) = unknown_command(line)
        && !is_own(name)
        && !confinement.has_command(name)
    {
        let our_path = std::env::var_os("PATH").unwrap_or_default();
        let mut ours = std::env::split_paths(&our_path).map(|folder| folder.join(name));
        let found = ours.find(|path| path.is_file());
        return Some((name, found.map_or(Need::Command(name.into()), |path| outside(name, &path))));
    }
    if let Some(name) = absent.filter(|name| name.starts_with('/') && line.contains(": line ")) {
        let real = std::fs::canonicalize(name).ok().filter(|real| !confinement.shows(real))?;
        let runs = real.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
        return runs.then(|| (name, outside(name, &real)));
    }
    if let Some(name) = word_after(line, "cannot find -l") {
        return Some((name, Need::Library(name.into())));
    }
    if let Some(name) = absent
        && line.contains("fatal error")
        && next.contains(&format!("<{name}>"))
        && !is_own(&files::name_of(name.as_ref()))
    {
        return Some((name, Need::Header(name.into())));
    }
    if let Some(name) = word_after(line, "error: package ")
        && line.ends_with("does not exist")
        && next.trim_start().starts_with("import")
        && !name.starts_with("java.")
        && !name.split('.').any(is_own)
    {
        return Some((name, Need::JavaPackage(name.into())));
    }
    if let Some(name) = word_after(line, "No module named ").filter(|name| !is_own(name)) {
        return Some((name, Need::PythonModule(name.into())));
    }
    let name = word_after(line, "error while loading shared libraries: ")?;
    (!is_own(name)).then(|| (name, Need::SharedLibrary(name.into())))
}

fn outside(command: &str, path: &Path) -> Need {
    let folder = path.parent().unwrap_or(path);
    let toolchain = folder
        .parent()
        .filter(|_| folder.ends_with("bin") || folder.ends_with("shims"))
        .filter(|parent| Some(*parent) != std::env::home_dir().as_deref())
        .unwrap_or(folder);
    Need::OutsideSandbox { command: command.into(), toolchain: toolchain.display().to_string() }
}
