//! The zip that Gradescope takes: two scripts, the suite, and this program with its libraries.

use std::path::Path;

use super::{Error, ZipEntry};
use crate::files::{self, Doing};
use crate::process;
use crate::results::Results;
use crate::suite::{Settings, settings};

const SETUP: &str = include_str!("../../templates/gradescope/setup.sh");
const RUN: &str = include_str!("../../templates/gradescope/run_autograder");

/// `exam` has the settled answers, so the bundle needs no reference.
pub fn entries(
    exam: &Results,
    settings: &Settings,
    points: f64,
    budget_seconds: u32,
) -> Result<Vec<ZipEntry>, Error> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Error::WrongMachine);
    }
    let run = RUN
        .replace("points=100\n", &format!("points={points}\n"))
        .replace("budget=540\n", &format!("budget={budget_seconds}\n"));
    let mut entries =
        vec![("setup.sh".into(), true, SETUP.into()), ("run_autograder".into(), true, run.into())];

    // Ubuntu 22.04's C library may be older than this machine's, so the program brings its own.
    let read = |path: &Path| std::fs::read(path).doing("read", path);
    entries.push(("bin/cminus-grade".into(), true, read("/proc/self/exe".as_ref())?));
    for library in process::loaded_libraries() {
        entries.push((format!("lib/{}", files::name_of(&library)), true, read(&library)?));
    }

    // The globs are spelled out, since one that matched only a disputed case would now be an error.
    let glob = |name: &str| globset::escape(&format!("{name}.in")).replace('\\', "\\\\");
    let settings = Settings {
        reference: None,
        hidden: exam.cases.iter().filter(|case| case.hidden).map(|case| glob(&case.name)).collect(),
        weights: exam
            .cases
            .iter()
            .filter(|case| case.weight != 1.0)
            .map(|case| (glob(&case.name), case.weight))
            .collect(),
        ..settings.clone()
    };
    let text = toml::to_string(&settings)
        .map_err(std::io::Error::other)
        .doing("write", settings::FILE_NAME.as_ref())?;
    entries.push((format!("suite/{}", settings::FILE_NAME), false, text.into()));
    for case in &exam.cases {
        entries.extend([("in", &case.source), ("out", &case.answer)].map(|(ending, text)| {
            (format!("suite/{}.{ending}", case.name), false, text.as_bytes().into())
        }));
    }
    Ok(entries)
}
