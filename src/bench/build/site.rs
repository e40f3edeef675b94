//! A hand-in, unpacked and ready to be built.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::entry::{self, EntryPoint};
use super::{Built, Instruments, blame, instruments, lenient, retrace};
use crate::bench::program::Program;
use crate::bench::shell::{self, place, quote};
use crate::files;
use crate::process::folders::Scratch;
use crate::process::{self, Confinement, Ending, Job, Run};
use crate::record::{Build, Command, Harness, Note, Rung, Stop};
use crate::submission::layout::{self, folder_of};
use crate::submission::stage::{self, Staged, all_shown, shown};
use crate::submission::{HandIn, contents, sources};
use crate::text;

pub const CMAKE_FOLDER: &str = "build";
const COMPILERS: [&str; 7] = ["cc", "c++", "gcc", "g++", "clang", "clang++", "c99"];

pub struct Site<'a> {
    pub staged: Staged,
    pub confinement: &'a Confinement,
    harness: &'a Harness,
    in_class: bool,
    typed: OnceCell<Vec<Typed>>,
    _spool: Scratch,
}

/// A script or a source file.
pub struct Typed {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub text: String,
    pub is_script: bool,
}

impl<'a> Site<'a> {
    pub fn open(
        hand_in: &HandIn,
        harness: &'a Harness,
        confinement: &'a Confinement,
    ) -> Result<Result<Self, Stop>, process::Error> {
        let spool = confinement.scratch()?;
        Ok(stage::stage(hand_in, harness, spool.path())?.map(|staged| Self {
            staged,
            confinement,
            harness,
            in_class: hand_in.in_class,
            typed: OnceCell::new(),
            _spool: spool,
        }))
    }

    /// A plain build never reads these.
    pub fn typed(&self) -> &[Typed] {
        let read = |(path, stored_at): (&PathBuf, &PathBuf)| {
            let is_script = stage::is_script(path, &contents::head(stored_at).ok()?);
            let is_typed = is_script || sources::is_source(path);
            if !is_typed || path.iter().any(|part| part == "CMakeFiles") {
                return None;
            }
            let bytes = files::read(stored_at).ok()?;
            Some(Typed { path: path.clone(), text: text::decode(bytes.clone()), bytes, is_script })
        };
        let files = sources::small_files(&self.staged.contents);
        self.typed.get_or_init(|| files.filter_map(read).collect())
    }

    pub fn scripts(&self) -> impl Iterator<Item = &Typed> {
        self.typed().iter().filter(|file| file.is_script)
    }

    pub fn script_words(&self) -> impl Iterator<Item = &str> {
        let own = [&self.harness.build, &self.harness.run].into_iter().flatten();
        self.scripts().flat_map(Typed::words).chain(own.flat_map(|text| shell::words(text)))
    }

    /// Every word of its scripts that could be a command, without any folder.
    pub fn command_names(&self) -> impl Iterator<Item = String> {
        self.script_words().map(|word| files::name_of(word.as_ref())).unique()
    }

    /// The C and C++ compilers of this machine that its build may call.
    pub fn compilers(&self) -> Vec<&str> {
        let versioned =
            self.script_words().filter_map(|word| word.rsplit('/').next()).filter(|it| {
                let (name, version) = it.split_once('-').unwrap_or_default();
                COMPILERS.contains(&name) && version.parse::<f32>().is_ok()
            });
        let names = COMPILERS.into_iter().chain(versioned).unique();
        names.filter(|name| self.confinement.has_command(name)).collect()
    }

    /// Lines that make its scripts look on the PATH for commands that they name by a whole path.
    /// `is_wanted` gets that path and the command's name.
    pub fn unpinned(&self, is_wanted: impl Fn(&str, &str) -> bool) -> Vec<String> {
        let is_pinned =
            |word: &&str| word.starts_with('/') && folder_of(word.as_ref()).ends_with("bin");
        let mut lines = Vec::new();
        for script in self.scripts() {
            for path in script.words().filter(is_pinned).unique() {
                let name = files::name_of(path.as_ref());
                if is_wanted(path, &name) {
                    let path = path.replace('.', r"\.").replace('+', r"\+");
                    let edge = "[^[:alnum:]/._+-]";
                    let first = format!(r"1s,^#! *{path}( |$),#!/usr/bin/env -S {name}\1,");
                    let edit = format!(r"{first}; s,(^|{edge}){path}({edge}|$),\1{name}\2,g");
                    lines.push(format!("sed -Ei {} {}", quote(&edit), place(&script.path)));
                }
            }
        }
        lines
    }

    /// The nearest folder above a script's own that holds anything else.
    fn above<'p>(&self, script: &'p Path) -> Option<&'p Path> {
        let home = folder_of(script);
        let holds_more = |folder: &&Path| {
            let mut files = self.staged.contents.files();
            files.any(|(path, _)| path.starts_with(folder) && !path.starts_with(home))
        };
        home.ancestors().skip(1).find(holds_more)
    }

    fn start_of<'p>(&self, script: &'p Path, is_above: bool) -> &'p Path {
        self.above(script).filter(|_| is_above).unwrap_or(folder_of(script))
    }

    pub fn has_rung(&self, rung: Rung) -> bool {
        let layout = &self.staged.layout;
        let script = layout
            .build
            .as_ref()
            .filter(|it| matches!(it, layout::Build::Script(_) | layout::Build::Make(_)));
        (!rung.builds_above() || script.is_some_and(|script| self.above(script.path()).is_some()))
            && (!rung.runs_above() || layout.runs.iter().any(|run| self.above(run).is_some()))
    }

    pub fn build(
        &self,
        rung: Rung,
        instruments: Option<&Instruments>,
    ) -> Result<Built, process::Error> {
        let mut record = self.blank_record(rung);
        if let Some(paths) = self.tie(&record) {
            return Ok(Built { record, program: Err(Stop::review(Note::TiedScripts { paths })) });
        }
        let files = Program::default().moved(self.confinement)?;
        let folder = files.folder();
        let decoded = stage::write(&self.staged.contents, folder)?;

        let mut wrappers = Vec::new();
        if rung != Rung::Plain {
            record.setup.extend(lenient::setup(self));
            record.lacks = lenient::lacking_interpreters(self);
            wrappers.push(lenient::FOLDER);
        }
        if let Some(instruments) = instruments {
            record.setup.extend(instruments.setup(self));
            wrappers.push(instruments::FOLDER);
        }
        self.prepare(&files, &record.setup)?;
        record.unpacking = retrace::unpacking(&self.staged);
        record.setup.splice(..0, retrace::tidying(&self.staged, &decoded));

        if let Some(build) = &self.staged.layout.build {
            let start_in = self.start_of(build.path(), rung.builds_above());
            let line = build_line(build, start_in, &wrappers);
            let run = self.run(&files, start_in, &format!("exec 9>&2; {line}"))?;
            record.log = text::printable(&run.stdout.replace("\r\n", "\n"));
            record.failure = Some(run.ending).filter(|ending| *ending != Ending::Exited(0));
            record.build_command = Some(Command { folder: shown(start_in), line });
        }
        stage::settle(&self.staged.provided, self.harness, folder)?;
        let entry = entry::find(&self.staged, self.harness, folder, &mut record)?;
        if rung != Rung::Plain {
            let links = lenient::names::after_build(self, &record);
            self.prepare(&files, &links)?;
            match record.build_command.as_mut().filter(|_| !links.is_empty()) {
                Some(Command { folder, line }) => {
                    let up = shell::up(folder.as_ref());
                    *line += &format!("; (cd ./{up}; {})", links.join("; "));
                }
                None => record.setup.extend(links),
            }
        }
        let program = match entry {
            Ok(entry) => Ok(self.launch(files, &entry, &mut record)),
            Err(stop) => Err(blame::missing(&record, "", self.confinement).unwrap_or(stop)),
        };
        Ok(Built { record, program })
    }

    fn prepare(&self, files: &Program, lines: &[String]) -> Result<(), process::Error> {
        match lines {
            [] => Ok(()),
            _ => self.run(files, Path::new(""), &lines.join("\n")).map(drop),
        }
    }

    fn run(&self, files: &Program, start_in: &Path, line: &str) -> Result<Run, process::Error> {
        files.work_on(self.confinement, start_in, &Job::bare(&["bash", "-c", line]))
    }

    fn blank_record(&self, rung: Rung) -> Build {
        let Staged { layout, notes, prebuilt, unopened, .. } = &self.staged;
        let mut notes = notes.clone();
        if let ([used], 1..) = (&layout.runs[..], layout.deeper_runs) {
            notes.push(Note::SeveralRunScripts { used: shown(used) });
        }
        match &layout.build {
            Some(layout::Build::Make(path)) => notes.push(Note::Makefile { path: shown(path) }),
            Some(layout::Build::Cmake(path)) => notes.push(Note::CmakeLists { path: shown(path) }),
            _ => {}
        }
        let programs = prebuilt.iter().filter(|path| self.in_class && !contents::is_library(path));
        Build {
            notes,
            rung,
            has_source: self.staged.has_source,
            prebuilt: all_shown(programs),
            unopened: unopened.clone(),
            ..Build::default()
        }
    }

    fn tie(&self, record: &Build) -> Option<Vec<String>> {
        let layout::Layout { runs, tied_builds, .. } = &self.staged.layout;
        let needs_build = runs.is_empty() || record.has_source;
        if runs.len() > 1 {
            Some(all_shown(runs))
        } else {
            (tied_builds.len() > 1 && needs_build).then(|| all_shown(tied_builds))
        }
    }

    fn launch(&self, files: Program, entry: &EntryPoint, record: &mut Build) -> Program {
        let start_in = match entry {
            EntryPoint::Script(path) => self.start_of(path, record.rung.runs_above()),
            EntryPoint::Line(_) => Path::new(""),
            EntryPoint::Executable(path) => folder_of(path),
        };
        let wrappers = if record.rung == Rung::Plain { &[][..] } else { &[lenient::FOLDER] };
        let (prelude, exchange) = (path_prefix(start_in, wrappers), self.harness.exchange.clone());
        let files = Program { start_in: start_in.into(), prelude, exchange, ..files };
        let (program, line) = match entry {
            EntryPoint::Script(path) => {
                let script = path.strip_prefix(start_in).unwrap_or(path);
                let text = record.script.as_deref().unwrap_or_default();
                (files.with_script(script, text), format!("bash {}", quote(&shown(script))))
            }
            EntryPoint::Line(text) => {
                (files.with_text(text), format!("bash -c {} run.sh", quote(text)))
            }
            EntryPoint::Executable(path) => (
                files.with_executable(path.file_name().unwrap_or_default()),
                place(files::name_of(path)),
            ),
        };
        record.needs_relative_paths = program.needs_relative_paths;
        let line = format!("{}{line}", program.prelude);
        record.run_command = Some(Command { folder: shown(start_in), line });
        program
    }
}

impl Typed {
    /// The words that the system acts on. In another language, those are only in the first line.
    fn words(&self) -> impl Iterator<Item = &str> {
        let first = self.text.lines().take(1).filter(|line| line.starts_with("#!"));
        let is_shell = !files::has_ending(&self.path, &["py", "pl", "rb", "js"]);
        first.chain(shell::commands(&self.text).filter(move |_| is_shell)).flat_map(shell::words)
    }
}

fn path_prefix(start_in: &Path, wrappers: &[&str]) -> String {
    let folders = wrappers.iter().map(|folder| format!("$PWD/{}{folder}:", shell::up(start_in)));
    if wrappers.is_empty() { String::new() } else { format!("PATH={}$PATH ", folders.format("")) }
}

fn build_line(build: &layout::Build, start_in: &Path, wrappers: &[&str]) -> String {
    let file = quote(&shown(build.path().strip_prefix(start_in).unwrap_or(build.path())));
    let path = path_prefix(start_in, wrappers);
    match build {
        layout::Build::Line(text) => format!("{path}bash -c {}", quote(text)),
        layout::Build::Script(_) => format!("{path}bash {file}"),
        layout::Build::Make(_) => format!("{path}make -f {file}"),
        layout::Build::Cmake(_) => {
            format!("{path}cmake -B {CMAKE_FOLDER} && {path}cmake --build {CMAKE_FOLDER}")
        }
    }
}
