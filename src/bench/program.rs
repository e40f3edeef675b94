//! A built submission, and running it on one input after another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::process::folders::Scratch;
use crate::submission::layout::folder_of;

pub struct Program {
    pub(super) home: Arc<Scratch>,
    pub(super) start_in: PathBuf,
    pub(super) through_bash: Vec<OsString>,
    /// The parser itself, where run.sh does nothing but start it.
    pub(super) direct: Option<OsString>,
    /// Whether run.sh puts a folder before its arguments, as in `./$1`.
    pub(super) needs_relative_paths: bool,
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
            direct: only_starts(text).map(OsString::from),
            needs_relative_paths: ["/$1", "/${1}", "/$2", "/${2}"]
                .iter()
                .any(|form| text.replace('"', "").contains(form)),
        }
    }

    pub(super) fn executable(home: Arc<Scratch>, path: &Path) -> Self {
        let direct = Path::new(".").join(path.file_name().unwrap_or_default()).into_os_string();
        // With a command after it, bash waits for the parser and reports a crash as for a run.sh.
        let through_bash =
            vec!["bash".into(), "-c".into(), "\"$0\" \"$@\"; exit".into(), direct.clone()];
        Self {
            home,
            start_in: folder_of(path).to_owned(),
            through_bash,
            direct: Some(direct),
            needs_relative_paths: false,
        }
    }

    /// The same files, with this text in place of run.sh.
    pub(super) fn with_script(&self, text: &str) -> Self {
        let through_bash = ["bash", "-c", text, "run.sh"].map(OsString::from).into();
        let plain = Self::script(self.home.clone(), &self.start_in, Path::new(""), text);
        Self { through_bash, ..plain }
    }

    /// The same, started after a shell's `NAME=value `.
    pub(super) fn prefixed(self, assignment: Option<String>) -> Self {
        let Some(assignment) = assignment else { return self };
        let line = format!("{assignment}exec \"$@\"");
        let shell = ["bash", "-c", &line, "bash"].map(OsString::from);
        Self { through_bash: [&shell, &self.through_bash[..]].concat(), direct: None, ..self }
    }
}

/// The parser's path, if a script is the handout's `./parser $1 $2` and nothing else.
pub(super) fn only_starts(script: &str) -> Option<&str> {
    let lines = script.lines().map(|line| line.trim_matches([' ', '\t']));
    let [line] =
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let words: Vec<_> = line.split([' ', '\t']).filter(|word| !word.is_empty()).collect();
    let (["exec", parser, arguments @ ..] | [parser, arguments @ ..]) = &words[..] else {
        return None;
    };
    let is_literal = parser.starts_with("./")
        && parser.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./_-+".contains(&byte));
    let passes_both = matches!(arguments, ["$1" | "\"$1\"", "$2" | "\"$2\""] | ["$@" | "\"$@\""]);
    (is_literal && passes_both).then_some(*parser)
}

#[cfg(test)]
mod tests {
    use super::only_starts;

    #[test]
    fn only_the_literal_one_liner_skips_bash() {
        for script in
            ["./p $1 $2", "#!/bin/bash\n# run\n\n  ./p \"$1\" \"$2\"\n", "exec ./p \"$@\""]
        {
            assert_eq!(only_starts(script), Some("./p"), "{script}");
        }
        for script in [
            "./p $2 $1",
            "./p $1 > $2",
            "./p $1 $2\nexit 0",
            "./p* $1 $2",
            "p $1 $2",
            "./p $1 $2 &",
            "./p;./q $1 $2",
            "",
        ] {
            assert_eq!(only_starts(script), None, "{script}");
        }
    }
}
