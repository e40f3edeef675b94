//! Packaging faults in plain words, and whose they are: the student's or the machine's.

use std::path::{Path, PathBuf};

use super::Dossier;
use crate::files;
use crate::process::{Confinement, OutFile, Run, Tier};
use crate::results::{Note, Status};
use crate::submission::stage::quoted;
use crate::text;

/// What is wrong with a hand-in as a whole.
pub struct Stop {
    pub status: Status,
    pub note: Note,
}

impl Stop {
    pub fn review(id: &str, message: impl AsRef<str>) -> Self {
        Self { status: Status::NeedsReview, note: Note::new(id, message) }
    }

    pub fn not_built(id: &str, message: impl AsRef<str>) -> Self {
        Self { status: Status::NotBuilt, note: Note::new(id, message) }
    }
}

/// A run on a valid case that gave no tree.
#[derive(Default)]
pub struct Silence {
    pub stderr: String,
    /// The start of OUT, which holds the complaints of a script that ends in `2>&1`.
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
            written: text::cut(run.output(), 1000),
            tree_on_stdout,
            out_is_irregular: run.out_file == OutFile::NotRegular,
            hidden,
        }
    }
}

/// The build's first errors, as a sentence to append; empty if it printed none.
pub(super) fn first_errors(log: &str) -> String {
    let signs = [
        "error",
        "undefined reference",
        "multiple definition",
        "no such file",
        "not found",
        "no rule to make",
        "cannot ",
        "***",
    ];
    let is_error = |line: &&str| {
        let line = line.to_lowercase();
        // Compilers echo source lines, indented, and make echoes commands, without a colon.
        !line.starts_with(' ')
            && line.contains(": ")
            && !["warning:", "note:", "in function"].iter().any(|sign| line.contains(sign))
            && signs.iter().any(|sign| line.contains(sign))
    };
    let errors: Vec<_> =
        log.lines().filter(is_error).take(3).map(|line| text::brief(line, 160)).collect();
    if errors.is_empty() { String::new() } else { format!(" First errors: {}", errors.join(" | ")) }
}

pub(super) fn build_failed(dossier: &Dossier) -> Stop {
    let errors = match (
        first_errors(&dossier.log),
        dossier.log.lines().rfind(|line| !line.trim().is_empty()),
    ) {
        (errors, Some(last)) if errors.is_empty() => {
            format!(" Its last words: {}", text::brief(last, 160))
        }
        (errors, _) => errors,
    };
    Stop::not_built(
        "build-failed",
        format!("The build {}.{errors}", dossier.failure.as_deref().unwrap_or("failed")),
    )
}

/// A reason that only the instructor can judge for there being nothing to run.
pub(super) fn behind_missing_program(dossier: &Dossier, confinement: &Confinement) -> Option<Stop> {
    let is_missed = |path: &PathBuf| {
        dossier.log.lines().any(|line| {
            line.contains("No such file")
                && line.contains("cannot")
                && line.contains(&files::name_of(path))
        })
    };
    let only_prebuilt = !dossier.prebuilt.is_empty()
        && (!dossier.has_source
            || (dossier.failure.is_some()
                && dossier.prebuilt.iter().any(is_missed)
                && !dossier.log.contains("error")));
    (only_prebuilt.then(|| prebuilt(dossier)))
        .or_else(|| missing_from_machine(&dossier.log, dossier, confinement, &|_| true))
        .or_else(|| needs_tmp(dossier, confinement))
}

/// Why a program gave no tree on any valid case. The status is `Graded` for the student's own faults.
pub fn behind_silence(
    dossier: &Dossier,
    silence: &Silence,
    never_started: bool,
    confinement: &Confinement,
) -> Option<Stop> {
    let script = dossier.script.as_deref();
    let may_quote =
        |name: &str| !silence.hidden || script.is_some_and(|script| script.contains(name));
    let missing = silence
        .stderr
        .lines()
        .find_map(|line| subject(line, ": No such file or directory"))
        .filter(|name| name.contains('/') && may_quote(name));
    let built_cleanly = dossier.failure.is_none() && first_errors(&dossier.log).is_empty();
    let is_wanted = |path: &PathBuf| {
        [": No such file", ": not found"].iter().any(|complaint| {
            silence.stderr.contains(&format!("/{}{complaint}", files::name_of(path)))
        })
    };
    if !dossier.prebuilt.is_empty()
        && (!dossier.has_build || (built_cleanly && dossier.prebuilt.iter().any(is_wanted)))
    {
        return Some(prebuilt(dossier));
    }
    let stop = (!built_cleanly || !dossier.has_source)
        .then(|| behind_missing_program(dossier, confinement))
        .flatten();
    if let Some(stop) = stop.or_else(|| {
        missing_from_machine(
            &format!("{}\n{}", silence.stderr, silence.written),
            dossier,
            confinement,
            &may_quote,
        )
    }) {
        return Some(stop);
    }
    if dossier.failure.is_some() {
        return Some(build_failed(dossier));
    }
    if missing.is_some_and(|name| name.starts_with("/tmp/")) && dossier.has_build {
        return Some(Stop::review(
            "needs-tmp",
            "It builds its parser in /tmp or $HOME, which each run gets empty. Move it into the hand-in's folder with --fixes.",
        ));
    }
    if never_started && silence.stderr.is_empty() && built_cleanly {
        return Some(Stop::review(
            "missing-tool",
            "run.sh cannot start a command, and hides the message. Run it by hand to see whether this machine lacks one.",
        ));
    }
    let uses = |forms: &[&str]| {
        script.is_none_or(|script| {
            script
                .lines()
                .filter(|line| !line.trim_start().starts_with('#'))
                .any(|line| forms.iter().any(|form| line.contains(form)))
        })
    };
    let note = if let Some(name) = missing.filter(|name| never_started || name.starts_with("./")) {
        let when = if dossier.has_build {
            " after the build"
        } else {
            ", and there is no compile.sh or Makefile"
        };
        Note::new(
            "missing-program",
            format!(
                "{} does not exist{when}.{}",
                text::brief(name, 80),
                first_errors(&dossier.log)
            ),
        )
    } else if !uses(&["$1", "${1", "$2", "${2", "$@", "${@", "$*"]) {
        Note::new(
            "ignores-arguments",
            "run.sh ignores its arguments: it must read the file $1 and write the file $2.",
        )
    } else if silence.tree_on_stdout {
        Note::new(
            "tree-on-stdout",
            "The tree went to stdout, not to OUT, the file named by the second argument.",
        )
    } else if silence.out_is_irregular {
        Note::new(
            "out-not-a-file",
            "OUT was a link, a pipe or a folder, which counts as no output.",
        )
    } else if never_started {
        let said = silence
            .stderr
            .lines()
            .next()
            .filter(|_| !silence.hidden)
            .map(|line| format!(" It said: {}", text::brief(line, 160)));
        Note::new(
            "missing-program",
            format!("run.sh could not start the parser.{}", said.unwrap_or_default()),
        )
    } else {
        return None;
    };
    Some(Stop { status: if never_started { Status::NotBuilt } else { Status::Graded }, note })
}

/// Without namespaces /tmp is closed, so a failure may be the sandbox's doing.
pub fn needs_tmp(dossier: &Dossier, confinement: &Confinement) -> Option<Stop> {
    let cure = "Grade it where namespaces work, or replace /tmp by $TMPDIR with --fixes.";
    (dossier.names_tmp && confinement.tier == Tier::Landlock).then(|| {
        Stop::review(
            "needs-tmp",
            format!("It fails and uses /tmp, which this machine's sandbox cannot offer. {cure}"),
        )
    })
}

fn prebuilt(dossier: &Dossier) -> Stop {
    let cure = "Ask for the source or, to accept it, lay the binary over the hand-in with --fixes.";
    Stop::review(
        "prebuilt-only",
        format!(
            "It runs only the prebuilt {}, which could be anyone's. {cure}",
            quoted(&dossier.prebuilt)
        ),
    )
}

/// The name before a complaint, as in `run.sh: line 2: NAME: command not found`.
fn subject<'a>(line: &'a str, complaint: &str) -> Option<&'a str> {
    let name = line.strip_suffix(complaint)?.rsplit(": ").next()?.trim_matches(['\'', '‘', '’']);
    (!name.is_empty() && !name.contains(' ')).then_some(name)
}

fn word_after<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
    line.split_once(mark)?.1.split([' ', ':', '\'', '>']).find(|word| !word.is_empty())
}

fn missing_from_machine(
    log: &str,
    dossier: &Dossier,
    confinement: &Confinement,
    may_quote: &dyn Fn(&str) -> bool,
) -> Option<Stop> {
    let is_own = |name: &str| {
        dossier.file_names.iter().any(|file| file == name || file.strip_suffix(".py") == Some(name))
    };
    let lines: Vec<&str> = log.lines().collect();
    let (name, message) = lines.iter().enumerate().find_map(|(number, line)| {
        let from_launcher = ["make: ", "make[", "/usr/bin/env: ", "env: "].iter().any(|launcher| line.starts_with(launcher));
        let absent = subject(line, ": No such file or directory");
        let command = [": command not found", ": Command not found", ": not found"].iter().find_map(|complaint| subject(line, complaint));
        let is_command = |name: &&str| name.starts_with(|c: char| c.is_ascii_alphabetic()) && !name.contains('/') && !is_own(name);
        if let Some(name) = command.or(absent.filter(|_| from_launcher)).filter(is_command).filter(|name| !confinement.has_command(name)) {
            let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).map(|folder| folder.join(name)).find(|path| path.is_file());
            return Some((name, on_path.map_or_else(|| format!("It needs `{name}`, which this machine lacks: install it"), |path| outside(name, &path))));
        }
        if let Some(name) = absent.filter(|name| name.starts_with('/') && line.contains(": line ")) {
            let real = std::fs::canonicalize(name).ok().filter(|real| !confinement.shows(real))?;
            return real.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0 && file.is_file()).then(|| (name, outside(name, &real)));
        }
        if let Some(name) = word_after(line, "cannot find -l") {
            let package = match name {
                "y" => "libbison-dev",
                "fl" | "l" => "libfl-dev",
                _ => "that library",
            };
            return Some((name, format!("It needs -l{name}: install {package}")));
        }
        if let Some(name) = absent.filter(|name| line.contains("fatal error") && !is_own(&files::name_of(name.as_ref())) && lines.get(number + 1).is_some_and(|next| next.contains(&format!("<{name}>")))) {
            return Some((name, format!("It needs the header <{name}>: install {}", if name == "FlexLexer.h" { "libfl-dev" } else { "its package" })));
        }
        let package = word_after(line, "error: package ").filter(|name| line.ends_with("does not exist") && !name.starts_with("java.") && !name.split('.').any(is_own));
        if let Some(name) = package.filter(|_| lines.get(number + 1).is_some_and(|next| next.trim_start().starts_with("import"))) {
            return Some((name, format!("It needs the Java package `{name}`: install it")));
        }
        if let Some(name) = word_after(line, "No module named ").filter(|name| !is_own(name)) {
            return Some((name, format!("It needs the Python module `{name}`: install it for the system's python3, or show another Python with --toolchain")));
        }
        let name = word_after(line, "error while loading shared libraries: ").filter(|name| !is_own(name))?;
        Some((name, format!("It needs the library {name}: install it")))
    })?;
    let message = if may_quote(name) {
        text::brief(&message, 400)
    } else {
        "It needs a program or library that this machine lacks; run it by hand to see which".into()
    };
    Some(Stop::review("missing-tool", format!("{message}, then grade again with --resume.")))
}

fn outside(name: &str, path: &Path) -> String {
    let folder = path.parent().unwrap_or(path);
    let folder = folder
        .parent()
        .filter(|_| folder.ends_with("bin") || folder.ends_with("shims"))
        .filter(|parent| Some(*parent) != std::env::home_dir().as_deref())
        .unwrap_or(folder);
    format!(
        "It needs `{name}`, which exists only outside the sandbox: add --toolchain {}",
        folder.display()
    )
}
