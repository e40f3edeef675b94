//! Trying what a parser would do if it kept the contract: read the file $1, write the file $2,
//! and put nothing there but the answer.

use std::path::Path;

use itertools::Itertools;

use super::remedy::shell::{self, quote};
use super::symptoms::{commands, uses_arguments};
use super::{Built, Trial};
use crate::bench::program::Program;
use crate::files;
use crate::process::{self, Confinement, Ending, Run};
use crate::record::{Breach, Build, Command, Repair};
use crate::submission::sources;
use crate::text;

const MAX_FIXED_NAMES: usize = 6;
/// Valid in no phase but `lex`, whose answers the filter leaves alone.
const INVALID: &str = "int ( ;\n";
/// Keeps the lines of an answer, or none if another line reports an error.
const FILTER: &str = r#"answer=$(awk '/^[ \t]*[][(]/ { kept = kept $0 "\n"; next }
  tolower($0) ~ /erro|invalid|expected/ && tolower($0) !~ /(no|0) erro/ { failed = 1 }
  END { if (!failed) printf "%s", kept }' "$2")
printf %s "$answer" > "$2""#;

/// Repairs under which the trial, a case that failed, gets an answer that it did not get before.
/// Each comes with the program that it makes.
pub fn what_if(
    built: &Built,
    trial: &Trial,
    confinement: &Confinement,
) -> Result<Vec<(Repair, Program)>, process::Error> {
    let Ok(program) = &built.program else { return Ok(Vec::new()) };
    let Some(original) = Original::of(&built.record) else { return Ok(Vec::new()) };
    let lab = Lab { program, record: &built.record, original, trial, confinement };
    let before = program.runner(confinement, trial.limits).run(trial.source, None)?;
    if matches!(before.ending, Ending::Exceeded(_)) {
        return Ok(Vec::new());
    }
    if has_brackets(before.output()) {
        let found = if has_messages(before.output()) { lab.verify(Vec::new())? } else { None };
        return Ok(found.into_iter().filter(|(repair, _)| !repair.breaches.is_empty()).collect());
    }
    let names = lab.fixed_names();
    let drops = built.record.script.as_deref().is_some_and(|script| !script.contains("$2"));
    let inputs = [None, Some(Breach::ReadsStdin)]
        .into_iter()
        .chain(drops.then_some(Some(Breach::DropsArguments)))
        .chain(names.iter().cloned().map(Breach::ReadsFile).map(Some));
    for input in inputs {
        for output in lab.outputs(input.as_ref(), &names)? {
            let breaches: Vec<Breach> = input.iter().cloned().chain(output).collect();
            if !breaches.is_empty()
                && let Some(found) = lab.verify(breaches)?
            {
                return Ok(vec![found]);
            }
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

    /// Names of data files in run.sh, and in the strings of the source.
    fn fixed_names(&self) -> Vec<String> {
        let script = &self.original.text;
        let mut names: Vec<String> = Vec::new();
        if !uses_arguments(script) || !script.contains("$2") {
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

    /// Where something like an answer turns up when the source is offered in this way, seen in one run.
    fn outputs(
        &self,
        input: Option<&Breach>,
        names: &[String],
    ) -> Result<Vec<Option<Breach>>, process::Error> {
        let is_input = |name: &String| input == Some(&Breach::ReadsFile(name.clone()));
        let names: Vec<_> = names.iter().filter(|name| !is_input(name)).collect();
        let files = names.iter().map(|name| quote(name)).join(" ");
        let script = format!(
            "(\n{}) > .stdout\ncat \"$2\" > .all\n\
             for file in {files} .stdout; do printf '\\0'; cat -- \"$file\"; done >> .all\n\
             cat .all > \"$2\"\n",
            self.original.repaired(input.cloned().as_slice())
        );
        let run = self.run(&script, self.trial.source)?;
        let places = [None]
            .into_iter()
            .chain(names.into_iter().cloned().map(Breach::WritesFile).map(Some))
            .chain([Some(Breach::WritesStdout)]);
        let written = places.zip(run.output().split(|&byte| byte == 0));
        Ok(written.filter(|(_, bytes)| has_brackets(bytes)).map(|(place, _)| place).collect())
    }

    /// The repair for these breaches, and for messages too if it writes any, if it gives an answer.
    fn verify(
        &self,
        mut breaches: Vec<Breach>,
    ) -> Result<Option<(Repair, Program)>, process::Error> {
        let plain = self.original.repaired(&breaches);
        if has_messages(self.run(&plain, self.trial.source)?.output())
            || has_messages(self.run(&plain, INVALID)?.output())
        {
            breaches.push(Breach::MessagesInOut);
        }
        let script = self.original.repaired(&breaches);
        if !(self.trial.is_answer)(self.run(&script, self.trial.source)?.output()) {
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
