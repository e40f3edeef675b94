//! Trying what a parser would do if it kept the contract: read the file $1, write the file $2,
//! and put nothing there but the answer.

use std::path::Path;

use itertools::Itertools;

use super::remedy::shell::{self, quote};
use super::symptoms::commands;
use super::{Built, Trial};
use crate::bench::program::Program;
use crate::files;
use crate::process::{self, Confinement, Ending, Run};
use crate::record::{Breach, Build, Command, Repair};
use crate::submission::sources;
use crate::text;

const MAX_FIXED_NAMES: usize = 6;
/// Even an unfinished parser answers this.
const SIMPLEST: &str = "void main(void) { }\n";
/// Valid in no phase but `lex`, whose answers the filter leaves alone.
const INVALID: &str = "int ( ;\n";
/// Keeps the lines of an answer, or none if another line reports an error.
const FILTER: &str = r#"answer=$(awk '/^[ \t]*[][(]/ { kept = kept $0 "\n"; next }
  tolower($0) ~ /erro|invalid|expected/ && tolower($0) !~ /(no|0) erro/ { failed = 1 }
  END { if (!failed) printf "%s", kept }' "$2")
printf %s "$answer" > "$2""#;

/// Repairs under which the parser seems to answer, each with the program that it makes. The trial
/// is a valid case that failed. A parser that keeps the contract costs two runs at most.
pub fn what_if(
    built: &Built,
    trial: &Trial,
    confinement: &Confinement,
) -> Result<Vec<(Repair, Program)>, process::Error> {
    let Ok(program) = &built.program else { return Ok(Vec::new()) };
    let Some(original) = Original::of(&built.record) else { return Ok(Vec::new()) };
    let lab = Lab { program, record: &built.record, original, trial, confinement };
    let mut runner = program.runner(confinement, trial.limits);
    for source in [SIMPLEST, trial.source] {
        let before = runner.run(source, None)?;
        if matches!(before.ending, Ending::Exceeded(_)) {
            return Ok(Vec::new());
        }
        if has_messages(before.output()) && has_brackets(before.output()) {
            return Ok(lab.verify(Vec::new(), source)?.into_iter().collect());
        }
        if lab.is_like_answer(before.output()) {
            return Ok(Vec::new());
        }
    }
    let names = lab.fixed_names();
    for source in [SIMPLEST, trial.source] {
        if let Some(found) = lab.search(source, &names)? {
            return Ok(vec![found]);
        }
    }
    Ok(Vec::new())
}

fn has_brackets(output: &[u8]) -> bool {
    lines(output).any(|line| matches!(line, [b'[' | b'(', ..]))
}

fn has_messages(output: &[u8]) -> bool {
    lines(output).any(|line| !matches!(line, [] | [b'[' | b']' | b'(', ..]))
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)
}

/// What starts the parser now, and where a run.sh that replaces it goes.
struct Original {
    text: String,
    path: String,
}

impl Original {
    fn of(record: &Build) -> Option<Self> {
        if let Some(text) = &record.script {
            // A run.sh that the build makes would overwrite the fix.
            return Some(Self { text: text.clone(), path: record.script_path.clone()? });
        }
        let Command { folder, line } = record.run_command.as_ref()?;
        let parser =
            line.strip_prefix("PATH=").map_or(Some(("", &**line)), |l| l.split_once(' '))?.1;
        let path = Path::new(folder).join("run.sh").display().to_string();
        Some(Self { text: format!("{parser} \"$@\""), path })
    }

    fn may_drop_arguments(&self) -> bool {
        let passes = |forms: [&str; 2]| {
            let mut lines = commands(&self.text);
            lines.any(|line| {
                forms.iter().chain(&["$@", "${@", "$*"]).any(|form| line.contains(form))
            })
        };
        !passes(["$1", "${1"]) || !passes(["$2", "${2"])
    }

    /// The text with IN and OUT in place of whatever its first parser is given.
    fn with_arguments(&self) -> String {
        let is_parser =
            |line: &&str| ["./", "java ", "python"].iter().any(|start| line.starts_with(start));
        let Some(line) = commands(&self.text).find(is_parser) else { return self.text.clone() };
        let words = line.split_whitespace();
        let kept = if line.starts_with("./") { 1 } else { usize::MAX };
        let command = words.take(kept).take_while(|word| !word.contains(['$', '<', '>'])).join(" ");
        self.text.replacen(line, &format!("{command} \"$1\" \"$2\""), 1)
    }

    fn repaired(&self, breaches: &[Breach]) -> String {
        let (mut text, mut call) = (self.text.clone(), String::from("original \"$1\" \"$2\""));
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for breach in breaches {
            match breach {
                Breach::DropsArguments => text = self.with_arguments(),
                Breach::ReadsStdin => call += " < \"$1\"",
                Breach::ReadsFile(name) => before.push(format!("cp -- \"$1\" {}", quote(name))),
                Breach::WritesStdout => {
                    call += " > .answer";
                    after.push("cat .answer > \"$2\"".into());
                }
                Breach::WritesFile(name) => {
                    before.push(format!(": > {}", quote(name)));
                    after.push(format!("cat -- {} > \"$2\"", quote(name)));
                }
                Breach::MessagesInOut => after.push(format!("touch \"$2\"\n{FILTER}")),
            }
        }
        let function = format!("original() (\n{}\n)", text.trim_end());
        let lines = [vec![function], before, vec![call, "status=$?".into()], after];
        lines.concat().join("\n") + "\nexit $status\n"
    }
}

struct Lab<'a> {
    program: &'a Program,
    record: &'a Build,
    original: Original,
    trial: &'a Trial<'a>,
    confinement: &'a Confinement,
}

impl Lab<'_> {
    fn program(&self, script: &str) -> Program {
        let prefix = shell::run_prefix(&self.program.start_in, &self.record.remedies);
        self.program.with_script(script).prefixed(prefix)
    }

    fn run(&self, script: &str, source: &str) -> Result<Run, process::Error> {
        self.program(script).runner(self.confinement, self.trial.limits).run(source, None)
    }

    fn is_like_answer(&self, output: &[u8]) -> bool {
        has_brackets(output) || (self.trial.is_answer)(output)
    }

    /// Tries each way to offer the source, and each place to look for the answer.
    fn search(
        &self,
        source: &str,
        names: &[String],
    ) -> Result<Option<(Repair, Program)>, process::Error> {
        let inputs = [None, Some(Breach::ReadsStdin)]
            .into_iter()
            .chain(self.original.may_drop_arguments().then_some(Some(Breach::DropsArguments)))
            .chain(names.iter().cloned().map(Breach::ReadsFile).map(Some));
        for input in inputs {
            for output in self.outputs(source, input.as_ref(), names)? {
                let breaches = input.iter().cloned().chain(output).collect();
                if let Some(found) = self.verify(breaches, source)? {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    /// Names of data files in run.sh, and in the strings of the source.
    fn fixed_names(&self) -> Vec<String> {
        let script = &self.original.text;
        let mut names: Vec<String> = Vec::new();
        if self.original.may_drop_arguments() {
            let words = commands(script).flat_map(|line| line.split([' ', '<', '>']).skip(1));
            names.extend(words.map(|word| word.trim_matches(['"', '\'']).to_owned()));
        }
        let folder = Program::folder_in(&self.program.home);
        for path in self.record.files.iter().filter(|path| sources::is_source(path.as_ref())) {
            let path = folder.join(path);
            // The build could have left a link to anything, or a pipe.
            let is_file = path.symlink_metadata().is_ok_and(|file| file.is_file());
            let source =
                if is_file { text::read(&path).unwrap_or_default() } else { String::new() };
            let lines = source.lines().filter(|line| !line.trim_start().starts_with('#'));
            let strings = lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
            names.extend(strings.filter(|name| is_data_file(name)).map(String::from));
        }
        names.into_iter().filter(|name| is_data_file(name)).unique().take(MAX_FIXED_NAMES).collect()
    }

    /// Where an answer turns up when the source is offered in this way. It takes one run.
    fn outputs(
        &self,
        source: &str,
        input: Option<&Breach>,
        names: &[String],
    ) -> Result<Vec<Option<Breach>>, process::Error> {
        let is_input = |name: &String| input == Some(&Breach::ReadsFile(name.clone()));
        let names: Vec<_> = names.iter().filter(|name| !is_input(name)).collect();
        let files = names.iter().map(|name| quote(name)).join(" ");
        let script = format!(
            "(\n{}) > .stdout\n[ -p \"$2\" ] && rm \"$2\"\ncat \"$2\" > .all\n\
             for file in {files} .stdout; do printf '\\0'; cat -- \"$file\"; done >> .all\n\
             cat .all > \"$2\"\n",
            self.original.repaired(input.cloned().as_slice())
        );
        let run = self.run(&script, source)?;
        let places = [None]
            .into_iter()
            .chain(names.into_iter().cloned().map(Breach::WritesFile).map(Some))
            .chain([Some(Breach::WritesStdout)]);
        let written = places.zip(run.output().split(|&byte| byte == 0));
        Ok(written
            .filter(|(_, bytes)| self.is_like_answer(bytes))
            .map(|(place, _)| place)
            .collect())
    }

    /// The repair for these breaches, and for messages too if it writes any, if it gives an answer.
    fn verify(
        &self,
        mut breaches: Vec<Breach>,
        source: &str,
    ) -> Result<Option<(Repair, Program)>, process::Error> {
        let plain = self.original.repaired(&breaches);
        let (valid, invalid) = (self.run(&plain, source)?, self.run(&plain, INVALID)?);
        // A parser that reads some other file answers both alike.
        if valid.output() == invalid.output() {
            return Ok(None);
        }
        if has_brackets(valid.output())
            && (has_messages(valid.output()) || has_messages(invalid.output()))
        {
            breaches.push(Breach::MessagesInOut);
        }
        let script = self.original.repaired(&breaches);
        if breaches.is_empty() || !self.is_like_answer(self.run(&script, source)?.output()) {
            return Ok(None);
        }
        let program = self.program(&script);
        Ok(Some((Repair { breaches, path: self.original.path.clone(), script }, program)))
    }
}

fn is_data_file(name: &str) -> bool {
    let endings = ["txt", "in", "out", "ast", "c", "cm", "c-", "cminus", "dat", "tree", "output"];
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    is_plain && !name.starts_with('/') && files::has_ending(name.as_ref(), &endings)
}
