//! Commands that the student's machine had under another name, in another place, or with rights.

use std::path::Path;

use super::{Evidence, shell, words};
use crate::bench::build::site::Site;
use crate::bench::build::symptoms::{commands, unknown_command};
use crate::files;
use crate::record::Remedy;
use crate::submission::stage::shown;

pub(super) fn suggest(evidence: &Evidence) -> Vec<Remedy> {
    let mut found = Vec::new();
    // run.sh may throw the complaint away.
    let script = evidence.record.script.as_deref().filter(|_| evidence.has_run);
    let named = commands(script.unwrap_or_default()).flat_map(str::split_whitespace);
    for name in evidence.said.lines().filter_map(unknown_command).chain(named) {
        if let Some(command) = stand_in(name, evidence.site) {
            found.push(Remedy::StandIn { name: name.into(), command: command.into() });
        }
    }
    // On macOS, sh is bash.
    if evidence.says(&["Bad substitution", ": source: not found", ": [[: not found", "\"(\" unexp"])
    {
        found.push(Remedy::StandIn { name: "sh".into(), command: "bash".into() });
    }
    for (command, flag, complaint) in
        [("rm", "-f", "rm: cannot remove"), ("mkdir", "-p", "mkdir: cannot create directory")]
    {
        if evidence.says(&[complaint]) {
            found.push(Remedy::Tolerate { command: command.into(), flag: flag.into() });
        }
    }
    let installs = |word: &str| word == "sudo" || shell::INSTALLERS.contains(&word);
    let lines = evidence.site.scripts().flat_map(|script| commands(&script.text));
    if lines.filter(|line| !line.starts_with("echo")).flat_map(words).any(installs) {
        found.push(Remedy::SkipInstalls);
    }
    found
}

/// The command here that does the job of one that is missing.
fn stand_in(name: &str, site: &Site) -> Option<&'static str> {
    let command = match name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)) {
        // Python 2 code may start under Python 3 and then give other answers.
        "python" | "py" | "python.exe" if !name.starts_with("python2") => "python3",
        "gcc" | "clang" | "gcc.exe" => "cc",
        "g++" | "clang++" | "g++.exe" => "c++",
        "gmake" | "mingw32-make" => "make",
        "lex" | "win_flex" => "flex",
        "win_bison" => "bison",
        _ => return None,
    };
    (!site.confinement.has_command(name) && site.confinement.has_command(command))
        .then_some(command)
}

/// Commands that scripts name by an absolute path, which passes by the wrappers of `remedies`
/// or, if something `is_lost`, leads nowhere.
pub fn relocations(site: &Site, remedies: &[Remedy], is_lost: bool) -> Vec<Remedy> {
    let wrappers = shell::wrappers(site, remedies, false);
    let mut found = Vec::new();
    for script in site.scripts() {
        let first = script.text.lines().take(1).filter(|line| line.starts_with("#!"));
        // In another language, only the first line is the system's business.
        let is_shell = !files::has_ending(&script.path, &["py", "pl", "rb", "js"]);
        let lines = first.chain(commands(&script.text).filter(|_| is_shell));
        for path in lines.flat_map(words).filter(|word| is_system_command(word)) {
            let name = files::name_of(path.as_ref());
            let is_here = std::fs::canonicalize(path).is_ok_and(|at| site.confinement.shows(&at));
            let is_wrapped = wrappers.iter().any(|wrapper| wrapper.names.contains(&name));
            if is_wrapped || (is_lost && !is_here) {
                let command = stand_in(&name, site).map_or(name, String::from);
                let (file, path) = (shown(&script.path), path.into());
                found.push(Remedy::Relocate { file, path, command });
            }
        }
    }
    found
}

fn is_system_command(word: &str) -> bool {
    let tops = ["/bin", "/usr", "/opt", "/home", "/Users", "/Library", "/snap", "/afs", "/root"];
    let path = Path::new(word);
    tops.iter().any(|top| path.starts_with(top))
        && path.parent().is_some_and(|folder| folder.ends_with("bin"))
}
