//! A built submission, and running it on one input after another.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::process::folders::Scratch;
use crate::process::{self, Confinement, Ending, Limits, Purpose, Run, Sandbox};
use crate::submission::layout::folder_of;

/// After this many second runs, starting the parser directly has stopped paying.
const MAX_SECOND_RUNS: u32 = 8;

pub struct Program {
    pub(super) home: Scratch,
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

    pub(super) fn script(home: Scratch, path: &Path, text: &str) -> Self {
        let through_bash = vec!["bash".into(), path.file_name().unwrap_or_default().into()];
        Self {
            home,
            start_in: folder_of(path).to_owned(),
            through_bash,
            direct: only_starts(text).map(OsString::from),
            needs_relative_paths: ["/$1", "/${1}", "/$2", "/${2}"]
                .iter()
                .any(|form| text.replace('"', "").contains(form)),
        }
    }

    pub(super) fn executable(home: Scratch, path: &Path) -> Self {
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

    pub(super) fn command(&self) -> crate::record::Command {
        let line = match &self.through_bash[..] {
            [_, script] => format!("bash {}", script.display()),
            _ => self.direct.clone().unwrap_or_default().display().to_string(),
        };
        crate::record::Command { folder: self.start_in.display().to_string(), line }
    }

    pub fn runner<'a>(&'a self, confinement: &'a Confinement, limits: Limits) -> Runner<'a> {
        Runner { program: self, confinement, limits, sandbox: None, second_runs: 0 }
    }
}

/// The parser's path, if a script is the handout's `./parser $1 $2` and nothing else.
fn only_starts(script: &str) -> Option<&str> {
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

/// The script with a trap before its first line, if it has a pipeline or a command substitution.
/// Bash is silent about a crash in those, which would pass for a rejection.
pub(super) fn with_crash_reports(script: &str) -> Option<String> {
    let report =
        |(status, name)| format!(r#"*" {status} "*) echo "$0: line $LINENO: 0 {name}" >&2;; "#);
    let reports = [
        (139, "Segmentation fault"),
        (134, "Aborted"),
        (136, "Floating point exception"),
        (135, "Bus error"),
        (132, "Illegal instruction"),
    ]
    .map(report)
    .concat();
    let hides_crashes = script.replace("||", "").contains(['|', '`']) || script.contains("$(");
    hides_crashes.then(|| {
        format!(r#"trap 'case " ${{PIPESTATUS[*]-}} " in {reports}esac' DEBUG EXIT; {script}"#)
    })
}

/// One worker's sandbox for one program.
pub struct Runner<'a> {
    program: &'a Program,
    confinement: &'a Confinement,
    limits: Limits,
    sandbox: Option<Sandbox<'a>>,
    second_runs: u32,
}

impl Runner<'_> {
    pub fn run(&mut self, input: &str) -> Result<Run, process::Error> {
        match self.attempt(input) {
            // A job can leave its folders in a state that cannot be undone. A new sandbox has new ones.
            Err(process::Error::Supervisor(_)) => self.attempt(input),
            outcome => outcome,
        }
    }

    fn attempt(&mut self, input: &str) -> Result<Run, process::Error> {
        let Program { home, start_in, through_bash, direct, needs_relative_paths } = self.program;
        let mut sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => self.confinement.start(
                &Program::folder_in(home),
                start_in,
                Purpose::Cases,
                self.limits,
            )?,
        };
        sandbox.relative_paths = *needs_relative_paths;
        // Skipping bash halves the time. Where bash would have had something to say, the case is
        // run again through it, so the verdict and the log are always those that it gives.
        let direct = direct.as_ref().filter(|_| self.second_runs < MAX_SECOND_RUNS);
        let run = match direct
            .map(|parser| sandbox.run(std::slice::from_ref(parser), Some(input)))
            .transpose()?
        {
            Some(run)
                if !matches!(run.ending, Ending::Signalled(_) | Ending::Exited(126 | 127)) =>
            {
                run
            }
            first => {
                self.second_runs += u32::from(first.is_some());
                let second = sandbox.run(through_bash, Some(input))?;
                // A crash that does not come again has still happened.
                let is_not_repeated = |first: &Run| matches!(first.ending, Ending::Signalled(signal) if second.ending != Ending::Exited(128 + signal));
                first.filter(is_not_repeated).unwrap_or(second)
            }
        };
        self.sandbox = Some(sandbox);
        Ok(run)
    }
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
