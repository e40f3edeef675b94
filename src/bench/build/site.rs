//! A hand-in, unpacked once and built as often as it takes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{self, Entry};
use super::remedy::shell;
use super::{Built, Instruments, symptoms};
use crate::bench::program::Program;
use crate::bench::shortcut;
use crate::files;
use crate::process::folders::Scratch;
use crate::process::{self, Confinement, Ending, Job, Limits, Purpose, Run};
use crate::record::{Build, Command, Note, Remedy, Stop};
use crate::submission::layout::{self, folder_of};
use crate::submission::stage::{self, Staged, all_shown, shown};
use crate::submission::{HandIn, contents, sources};
use crate::text;

pub struct Site<'a> {
    pub staged: Staged,
    pub confinement: &'a Confinement,
    pub instruments: Option<Instruments>,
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
        confinement: &'a Confinement,
    ) -> Result<Result<Self, Stop>, process::Error> {
        let spool = confinement.scratch()?;
        Ok(stage::stage(hand_in, spool.path())?.map(|staged| Self {
            staged,
            confinement,
            instruments: None,
            in_class: hand_in.in_class,
            typed: OnceCell::new(),
            _spool: spool,
        }))
    }

    /// Read only once something has failed.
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

    /// With `overhears`, compilers write to the log even where a script sends them elsewhere.
    pub fn build(&self, remedies: &[Remedy], overhears: bool) -> Result<Built, process::Error> {
        self.build_with(remedies, remedies, overhears)
    }

    /// Only the `lasting` remedies apply to the program's runs too.
    pub fn build_with(
        &self,
        lasting: &[Remedy],
        remedies: &[Remedy],
        overhears: bool,
    ) -> Result<Built, process::Error> {
        let mut record = self.blank_record(lasting);
        if let Some(paths) = self.tie(&record) {
            return Ok(Built { record, program: Err(Stop::review(Note::TiedScripts { paths })) });
        }
        let home = Arc::new(self.confinement.scratch()?);
        let folder = Program::folder_in(&home);
        stage::write(&self.staged.contents, &folder)?;
        record.setup = shell::setup(self, remedies, overhears);
        if !record.setup.is_empty() {
            self.run(&folder, Path::new(""), &record.setup.join("\n"))?;
        }
        record.setup.splice(..0, shell::renames(&self.staged.contents));
        if let Some(build) = &self.staged.layout.build {
            let (start_in, line) = shell::build_line(build, remedies, overhears);
            let run = self.run(&folder, &start_in, &line)?;
            record.log = text::printable(&run.stdout.replace("\r\n", "\n"));
            record.failure = Some(run.ending).filter(|ending| *ending != Ending::Exited(0));
            record.build_command = Some(Command { folder: shown(&start_in), line });
        }
        let program = match entry::find(&self.staged, &folder, &mut record)? {
            Ok(entry) => Ok(launch(home, &entry, &mut record)),
            Err(stop) => Err(self.explained(stop, &record)),
        };
        if let Err(Stop { note: Note::CannotUnpack { .. }, .. }) = program {
            record.notes.retain(|note| !matches!(note, Note::ArchiveIgnored { .. }));
        }
        Ok(Built { record, program })
    }

    fn run(&self, folder: &Path, start_in: &Path, line: &str) -> Result<Run, process::Error> {
        let mut sandbox =
            self.confinement.start(folder, start_in, Purpose::Build, Limits::BUILD)?;
        sandbox.run(&Job::bare(&["bash", "-c", line].map(Into::into)))
    }

    fn explained(&self, stop: Stop, record: &Build) -> Stop {
        symptoms::behind_missing_program(record, self.confinement).unwrap_or(stop)
    }

    fn blank_record(&self, remedies: &[Remedy]) -> Build {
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
        if !remedies.is_empty() {
            notes.push(Note::Remedied { remedies: remedies.to_vec() });
        }
        let programs = prebuilt.iter().filter(|path| self.in_class && !contents::is_library(path));
        Build {
            notes,
            remedies: remedies.to_vec(),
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

    /// `None` if the build did its job; otherwise what its log does not say about that.
    pub fn shortfall(&self, built: &Built) -> Option<String> {
        let record = &built.record;
        let (Ok(program), Some(run)) = (&built.program, &record.run_command) else {
            return Some(String::new());
        };
        let is_new = |path: &str| !self.staged.contents.entries.contains_key(Path::new(path));
        if let Some(parser) = record.script.as_deref().and_then(shortcut::own_executable) {
            let path = Path::new(&run.folder).join(parser.trim_start_matches("./"));
            if !Program::folder_in(&program.home).join(&path).is_file() {
                return Some(format!("run.sh: {parser}: No such file or directory"));
            }
            if is_new(&shown(&path)) {
                return None;
            }
        }
        let is_class = |path: &String| files::has_ending(path.as_ref(), &["class", "jar"]);
        let has_product =
            record.is_native || record.files.iter().any(|path| is_class(path) && is_new(path));
        let is_quiet = || symptoms::first_errors(&record.log).is_empty();
        let seems_whole = has_product || (is_quiet() && !self.may_hide_errors(record));
        (record.failure.is_some() || !seems_whole).then(String::new)
    }

    /// Whether the build may have compiled something and thrown the errors away.
    pub fn may_hide_errors(&self, record: &Build) -> bool {
        let endings = ["c", "cc", "cpp", "cxx", "y", "l", "java"];
        let compiles =
            self.staged.contents.files().any(|(path, _)| files::has_ending(path, &endings));
        let redirects = |file: &Typed| {
            !layout::is_named(&file.path, layout::RUN)
                && ["2>", "&>", ">&"].iter().any(|sign| file.text.contains(sign))
        };
        record.build_command.is_some()
            && !matches!(record.failure, Some(Ending::Exceeded(_)))
            && compiles
            && !record.log.contains("error")
            && self.scripts().any(redirects)
    }

    /// The same build, judged by a fuller log.
    pub fn with_log(&self, Built { record, program }: Built, log: String) -> Built {
        let record = Build { log, ..record };
        let program = program.map_err(|stop| match record.failure {
            Some(ending) => self.explained(symptoms::build_failed(&record, ending), &record),
            None => self.explained(stop, &record),
        });
        Built { record, program }
    }
}

fn launch(home: Arc<Scratch>, entry: &Entry, record: &mut Build) -> Program {
    let (program, line) = match entry {
        Entry::Script(path) => {
            let moved = record.remedies.iter().find_map(|remedy| match remedy {
                Remedy::RunFrom(folder) => Some(Path::new(folder)),
                _ => None,
            });
            let start_in = moved.unwrap_or(folder_of(path));
            let script = path.strip_prefix(start_in).unwrap_or(path);
            let text = record.script.as_deref().unwrap_or_default();
            let line = format!("bash {}", shell::quote(&shown(script)));
            (Program::script(home, start_in, script, text), line)
        }
        Entry::Executable(path) => {
            let line = shell::quote(&format!("./{}", files::name_of(path)));
            (Program::executable(home, path), line)
        }
    };
    let prefix = shell::run_prefix(&program.start_in, &record.remedies);
    let line = format!("{}{line}", prefix.as_deref().unwrap_or_default());
    record.run_command = Some(Command { folder: shown(&program.start_in), line });
    program.prefixed(prefix)
}
