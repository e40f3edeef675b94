//! Remedies as lines of bash. They run confined, and a student can run the same lines.
//!
//! Most are wrappers: scripts named after a command and put first on the PATH, so that the
//! student's own scripts stay as they are.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::words;
use crate::bench::build::Instruments;
use crate::bench::build::site::Site;
use crate::files;
use crate::record::Remedy;
use crate::submission::contents::{Contents, Entry};
use crate::submission::layout::{Build, folder_of};
use crate::submission::stage::shown;

pub const WRAPPERS: &str = ".remedies";
pub const CMAKE_FOLDER: &str = "build";
pub const INSTALLERS: &[&str] = &["apt", "apt-get", "brew", "dnf", "pacman", "pip", "pip3", "yum"];
const COMPILERS: &[&str] = &["cc", "c++", "gcc", "g++", "clang", "clang++", "c99"];
/// Starts the command that a wrapper is named after, from the rest of the PATH.
const REAL: &str = r#"PATH=${PATH#*/.remedies:} exec "${0##*/}""#;

pub struct Wrapper {
    pub names: Vec<String>,
    body: String,
}

pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+=,@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A path from the top, which no command takes for an option.
fn place(path: &str) -> String {
    quote(&format!("./{path}"))
}

/// The way from a folder to the top.
fn up(folder: &Path) -> String {
    "../".repeat(folder.components().count())
}

fn path_prefix(start_in: &Path) -> String {
    format!("PATH=$PWD/{}{WRAPPERS}:$PATH ", up(start_in))
}

/// What goes before the command that runs the parser, if it needs the wrappers too.
pub fn run_prefix(start_in: &Path, remedies: &[Remedy]) -> Option<String> {
    remedies.iter().any(is_wrapper).then(|| path_prefix(start_in))
}

fn is_wrapper(remedy: &Remedy) -> bool {
    use Remedy::*;
    matches!(
        remedy,
        Flag(_)
            | Include(_)
            | LibrariesLast
            | JavacWarnings
            | SkipInstalls
            | StandIn { .. }
            | Tolerate { .. }
    )
}

/// The line that builds, and the folder where it starts.
pub fn build_line(build: &Build, remedies: &[Remedy], overhears: bool) -> (PathBuf, String) {
    let moved = remedies.iter().find_map(|remedy| match remedy {
        Remedy::BuildFrom(folder) if !matches!(build, Build::Cmake(_)) => Some(Path::new(folder)),
        _ => None,
    });
    let start_in = moved.unwrap_or(folder_of(build.path()));
    let file = quote(&shown(build.path().strip_prefix(start_in).unwrap_or(build.path())));
    let has_wrappers = overhears || remedies.iter().any(is_wrapper);
    let path = if has_wrappers { path_prefix(start_in) } else { String::new() };
    let mut line = match build {
        Build::Script(_) => format!("{path}bash {file}"),
        Build::Make(_) => format!("{path}make -f {file}"),
        Build::Cmake(_) => {
            format!("{path}cmake -B {CMAKE_FOLDER} && {path}cmake --build {CMAKE_FOLDER}")
        }
    };
    if overhears {
        line = format!("exec 9>&2; {line}");
    }
    for remedy in remedies {
        if let Remedy::Link { path, target, is_late: true } = remedy {
            line += &format!("; (cd ./{} && {})", up(start_in), link(path, target));
        }
    }
    (start_in.to_owned(), line)
}

fn link(path: &str, target: &str) -> String {
    let folder = folder_of(path.as_ref());
    let target = quote(&format!("./{}{target}", up(folder)));
    format!("mkdir -p {} && ln -sT {target} {}", place(&shown(folder)), place(path))
}

/// The lines to run in the top folder before the build.
pub fn setup(site: &Site, remedies: &[Remedy], overhears: bool) -> Vec<String> {
    let mut lines: Vec<String> = remedies.iter().filter_map(edit).collect();
    let wrappers = wrappers(site, remedies, overhears);
    if wrappers.is_empty() {
        return lines;
    }
    let file = |names: &[String], text: &str| {
        let paths = names.iter().map(|name| quote(&format!("{WRAPPERS}/{name}"))).join(" ");
        format!("tee {paths} >/dev/null <<'END'\n{text}\nEND")
    };
    lines.push(format!("mkdir -p {WRAPPERS}"));
    for Wrapper { names, body } in wrappers {
        lines.push(file(&names, &format!("#!/bin/bash\n{body}")));
    }
    lines.push(format!("chmod +x {WRAPPERS}/*"));
    if let Some(Instruments { runtime, runtime_flags, .. }) = site.instruments {
        lines.push(file(&["runtime.c".into()], runtime));
        let flags = format!("-c -O1 -fPIC -fno-omit-frame-pointer {runtime_flags}");
        lines.push(format!("cc {flags} -o {WRAPPERS}/runtime.o {WRAPPERS}/runtime.c"));
    }
    let includes = remedies.iter().filter_map(|remedy| match remedy {
        Remedy::Include(header) if header.ends_with(".h") => Some(format!("#include <{header}>")),
        Remedy::Include(header) => Some(format!("#ifdef __cplusplus\n#include <{header}>\n#endif")),
        _ => None,
    });
    let includes = includes.collect::<Vec<_>>().join("\n");
    if !includes.is_empty() {
        lines.push(file(&["includes".into()], &includes));
    }
    lines
}

/// Lines that take the spaces out of folders' names, as was done in the copy already.
pub fn renames(contents: &Contents) -> Vec<String> {
    let mut lines = Vec::new();
    for (path, entry) in &contents.entries {
        let name = files::name_of(path);
        let unspaced = name.replace(' ', "_");
        if unspaced != name
            && matches!(entry, Entry::Link(target) if target == Path::new(&unspaced))
        {
            let (old, new) = (shown(path), shown(&path.with_file_name(unspaced)));
            let rename = format!("mv {} {} && {}", place(&old), place(&new), link(&old, &new));
            lines.push(format!("[ -e {} ] || {{ {rename}; }}", place(&new)));
        }
    }
    lines
}

/// The line for a remedy that changes the copy's files.
fn edit(remedy: &Remedy) -> Option<String> {
    Some(match remedy {
        Remedy::Recode { path, encoding } => {
            let path = place(path);
            let clean = r"sed '1s/^\xef\xbb\xbf//; s/\r$//'";
            format!(
                "iconv -c -f {encoding} -t UTF-8 {path} | {clean} > .recoded; \
                 cat .recoded > {path}; rm .recoded"
            )
        }
        Remedy::Link { path, target, is_late: false } => link(path, target),
        Remedy::Relocate { file, path, command } => {
            let path = path.replace('.', r"\.").replace('+', r"\+");
            let edge = "[^[:alnum:]/._+-]";
            let first_line = format!(r"1s,^#! *{path}( |$),#!/usr/bin/env -S {command}\1,");
            let script = format!(r"{first_line}; s,(^|{edge}){path}({edge}|$),\1{command}\2,g");
            format!("sed -Ei {} {}", quote(&script), place(file))
        }
        Remedy::FreshCmake { folder, source } => {
            let folder = place(folder);
            let again = source.iter().map(|from| format!("; cmake -S {} -B {folder}", place(from)));
            format!("rm -rf {folder}/CMakeCache.txt {folder}/CMakeFiles{}", again.format(""))
        }
        Remedy::DropDependencies(path) => format!("rm -f {}", place(path)),
        Remedy::MakeFolder(folder) => format!("mkdir -p {}", place(folder)),
        Remedy::CmakeVersion { path } => {
            let script = r"s/(cmake_minimum_required *\( *VERSION) +[0-9.]+/\1 3.10/I";
            format!("sed -Ei '{script}' {}", place(path))
        }
        _ => return None,
    })
}

pub fn wrappers(site: &Site, remedies: &[Remedy], overhears: bool) -> Vec<Wrapper> {
    let mut wrappers = Vec::new();
    let mut wrap = |names: &[&str], body: String| {
        wrappers.push(Wrapper { names: names.iter().map(|name| name.to_string()).collect(), body });
    };
    let overhear = if overhears { "[ -e /dev/fd/9 ] && exec 2>&9\n" } else { "" };
    if let Some(body) = compiler(remedies).or(overhears.then(|| format!("{REAL} \"$@\""))) {
        let versioned = site.scripts().flat_map(|script| words(&script.text)).filter(|word| {
            let (name, version) = word.split_once('-').unwrap_or_default();
            COMPILERS.contains(&name) && version.parse::<f32>().is_ok()
        });
        let names = COMPILERS.iter().copied().chain(versioned).unique();
        let names: Vec<_> = names.filter(|name| site.confinement.has_command(name)).collect();
        let instruments = site
            .instruments
            .map(|Instruments { flags, .. }| format!(r#" {flags} "-Wl,${{0%/*}}/runtime.o""#));
        wrap(&names, format!("{overhear}{body}{}", instruments.unwrap_or_default()));
    }
    if remedies.contains(&Remedy::JavacWarnings) {
        let keep = r#"for word; do shift; [ "$word" = -Werror ] || set -- "$@" "$word"; done"#;
        wrap(&["javac"], format!("{overhear}{keep}\n{REAL} \"$@\""));
    } else if overhears {
        wrap(&["javac"], format!("{overhear}{REAL} \"$@\""));
    }
    for remedy in remedies {
        match remedy {
            Remedy::StandIn { name, command } => wrap(&[name], format!("exec {command} \"$@\"")),
            Remedy::Tolerate { command, flag } => wrap(&[command], format!("{REAL} {flag} \"$@\"")),
            Remedy::SkipInstalls => {
                wrap(&["sudo"], "while [[ $1 == -* ]]; do shift; done\nexec env \"$@\"".into());
                wrap(INSTALLERS, "true".into());
                wrap(&["python3"], format!("[ \"$1 $2\" = '-m pip' ] || {REAL} \"$@\""));
            }
            _ => {}
        }
    }
    wrappers
}

fn compiler(remedies: &[Remedy]) -> Option<String> {
    let (mut before, mut after) = (String::new(), String::new());
    for remedy in remedies {
        match remedy {
            // A standard that the student names comes later, and wins.
            Remedy::Flag(flag) if flag.starts_with("-std=") => {
                before += &format!(" {}", quote(flag))
            }
            Remedy::Flag(flag) => after += &format!(" {}", quote(flag)),
            _ => {}
        }
    }
    if remedies.iter().any(|remedy| matches!(remedy, Remedy::Include(_))) {
        before += r#" -include "${0%/*}/includes""#;
    }
    if !remedies.contains(&Remedy::LibrariesLast) {
        let is_needed = !before.is_empty() || !after.is_empty();
        return is_needed.then(|| format!("{REAL}{before} \"$@\"{after}"));
    }
    // The shared libfl wants a C function yylex, which a scanner compiled as C++ does not have.
    let sort = r#"for word; do
  case $word in
    -lfl | -ll) libraries+=(-Wl,-Bstatic "$word" -Wl,-Bdynamic) ;;
    -l?* | *.a) libraries+=("$word") ;;
    *) rest+=("$word") ;;
  esac
done"#;
    Some(format!("{sort}\n{REAL}{before} \"${{rest[@]}}\" \"${{libraries[@]}}\"{after}"))
}
