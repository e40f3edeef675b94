//! A built submission, and running it on one input after another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::shortcut::{self, Shortcut};
use crate::process::folders::Scratch;
use crate::process::{Exchange, Wiring};
use crate::submission::layout::folder_of;

#[derive(Clone)]
pub struct Program {
    pub(super) home: Arc<Scratch>,
    pub(super) start_in: PathBuf,
    pub(super) through_bash: Vec<OsString>,
    /// The parser's own command, where run.sh does nothing but start it.
    pub(super) direct: Option<Shortcut>,
    pub(super) exchange: Exchange,
    /// Whether run.sh puts a folder before its arguments, as in `./$1`.
    pub(super) needs_relative_paths: bool,
    /// Whether it was built with instruments.
    pub(super) leaves_trace: bool,
}

impl Program {
    pub(super) fn folder_in(home: &Scratch) -> PathBuf {
        home.path().join("submission")
    }

    /// `path` leads to the script from `start_in`.
    pub(super) fn script(home: Arc<Scratch>, start_in: &Path, path: &Path, text: &str) -> Self {
        let through_bash = vec!["bash".into(), path.into()];
        Self {
            home,
            start_in: start_in.to_owned(),
            through_bash,
            direct: shortcut::of(text),
            exchange: Exchange::default(),
            needs_relative_paths: ["/$1", "/${1}", "/$2", "/${2}"]
                .iter()
                .any(|form| text.replace('"', "").contains(form)),
            leaves_trace: false,
        }
    }

    pub(super) fn executable(home: Arc<Scratch>, path: &Path) -> Self {
        let direct = Path::new(".").join(path.file_name().unwrap_or_default()).into_os_string();
        let through_bash = vec!["bash".into(), "-c".into(), "\"$0\" \"$@\"".into(), direct.clone()];
        Self {
            home,
            start_in: folder_of(path).to_owned(),
            through_bash,
            direct: Some(Shortcut { program: direct, wiring: Wiring::default() }),
            exchange: Exchange::default(),
            needs_relative_paths: false,
            leaves_trace: false,
        }
    }

    /// Shell text that is in no file.
    pub(super) fn line(home: Arc<Scratch>, start_in: &Path, text: &str) -> Self {
        let through_bash = ["bash", "-c", text, "run.sh"].map(OsString::from).into();
        Self { through_bash, ..Self::script(home, start_in, Path::new(""), text) }
    }

    /// The same files, with this text in place of run.sh.
    pub(super) fn with_script(&self, text: &str) -> Self {
        let exchange = self.exchange.clone();
        Self { exchange, ..Self::line(self.home.clone(), &self.start_in, text) }
    }

    /// The same files, started after a script that makes their interpreter leave a trace. It gets
    /// `runtime` as `$1`.
    pub fn traced(&self, script: &str, runtime: &str) -> Self {
        let line = format!("{script}\nshift; exec \"$@\"");
        let shell = ["bash", "-c", &line, "bash", runtime].map(OsString::from);
        Self {
            through_bash: [&shell, &self.through_bash[..]].concat(),
            direct: None,
            leaves_trace: true,
            ..self.clone()
        }
    }

    /// The same, started after a shell's `NAME=value `.
    pub(super) fn prefixed(self, assignment: Option<String>) -> Self {
        let Some(assignment) = assignment else { return self };
        let line = format!("{assignment}exec \"$@\"");
        let shell = ["bash", "-c", &line, "bash"].map(OsString::from);
        // The hand-in's own executable is not looked for on any PATH.
        let is_own =
            |direct: &Shortcut| !shortcut::INTERPRETERS.iter().any(|name| direct.program == *name);
        let direct = self.direct.clone().filter(is_own);
        Self { through_bash: [&shell, &self.through_bash[..]].concat(), direct, ..self }
    }
}
