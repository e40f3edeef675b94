//! Files that the student's machine found: in another letter case, or from another folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Evidence, shell, words};
use crate::bench::build::symptoms::{commands, word_after};
use crate::files;
use crate::record::Remedy;
use crate::submission::contents::Entry;
use crate::submission::layout::{self, folder_of};
use crate::submission::stage::shown;

const MAX_LINKS: usize = 100;

pub(super) fn suggest(evidence: &Evidence) -> Vec<Remedy> {
    let mut found = cmake(evidence);
    if evidence.is_lost() {
        found.extend(empty_folders(evidence));
        found.extend(other_case(evidence).into_iter().take(MAX_LINKS));
        found.extend(system_header_case(evidence));
        found.extend(other_start(evidence));
        found.extend(wrapper_folder(evidence));
        found.extend(cmake_product(evidence));
    }
    if evidence.says(&["No rule to make target '/"]) {
        let staged = evidence.site.staged.contents.files();
        let lists = staged.filter(|(path, _)| files::has_ending(path, &["d"]));
        found.extend(lists.map(|(path, _)| Remedy::DropDependencies(shown(path))));
    }
    found
}

impl Evidence<'_> {
    fn files(&self) -> impl Iterator<Item = &Path> {
        self.record.files.iter().map(Path::new)
    }

    fn has(&self, path: &Path) -> bool {
        self.files().any(|file| file == path)
    }

    fn link(&self, path: &Path, target: &Path) -> Remedy {
        let staged = &self.site.staged;
        let is_there = |path: &Path| path == "" || staged.contents.entries.contains_key(path);
        let is_late = !is_there(folder_of(path)) && staged.layout.build.is_some();
        Remedy::Link { path: shown(path), target: shown(target), is_late }
    }
}

/// Git and many upload forms drop a folder that is empty, such as the one for objects.
fn empty_folders(evidence: &Evidence) -> Vec<Remedy> {
    let Some(build) = &evidence.record.build_command else { return Vec::new() };
    let marks = ["can't create ", "cannot open output file ", "opening dependency file "];
    let outputs = evidence.absences().flat_map(|line| marks.map(|mark| word_after(line, mark)));
    let folders =
        outputs.flatten().map(|output| folder_of(output.trim_start_matches("./").as_ref()));
    folders
        .filter(|folder| folder.is_relative() && *folder != "")
        .map(|folder| Remedy::MakeFolder(shown(&Path::new(&build.folder).join(folder))))
        .collect()
}

fn other_case(evidence: &Evidence) -> Vec<Remedy> {
    let missed = evidence.absences().flat_map(|line| {
        let module = word_after(line, "No module named ").map(|name| format!("{name}.py"));
        let folder = word_after(line, "cd: ").map(|name| format!("{name}/"));
        words(line).map(String::from).chain(module).chain(folder)
    });
    let mut found = spellings(evidence, missed);
    // A compiler stops at the first missing file, so the others are looked for at once.
    if evidence.has_run || !found.is_empty() {
        let lines = evidence.site.typed().iter().flat_map(|file| file.text.lines());
        let included = lines.filter_map(|line| {
            line.trim_start()
                .strip_prefix("#include")?
                .trim_start()
                .strip_prefix('"')?
                .split('"')
                .next()
        });
        let named = included.chain(evidence.script_words()).filter(|word| word.contains('.'));
        found.extend(spellings(evidence, named.map(String::from)));
    }
    found
}

/// Equal for names that lead to one file on Windows, where GCC also adds `.exe`. Ends in a slash.
fn key(name: &str) -> String {
    let name = name.to_lowercase();
    let name = if name == "a.exe" { "a.out" } else { name.strip_suffix(".exe").unwrap_or(&name) };
    format!("{name}/")
}

/// Makes each part of the `wanted` paths lead to the file that has its name in another case.
fn spellings(evidence: &Evidence, wanted: impl Iterator<Item = String>) -> Vec<Remedy> {
    let mut names: BTreeSet<(String, bool)> = BTreeSet::new();
    for path in wanted {
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", &path));
        names.extend(folders.split('/').map(|folder| (key(folder) + folder, true)));
        // make looks for an object's source under the object's name.
        let sources = file
            .strip_suffix(".o")
            .into_iter()
            .flat_map(|stem| ["c", "cc", "cpp"].map(|ending| format!("{stem}.{ending}")));
        let files = sources.chain([file.to_owned()]);
        names.extend(files.map(|file| (key(&file) + &file, false)));
    }
    let mut found = Vec::new();
    for real in evidence.files() {
        let name = files::name_of(real);
        let is_folder =
            matches!(evidence.site.staged.contents.entries.get(real), Some(Entry::Folder));
        let key = key(&name);
        for (spelling, wants_folder) in names.range((key.clone(), false)..) {
            let Some(spelling) = spelling.strip_prefix(&key) else { break };
            let path = real.with_file_name(spelling);
            if (is_folder && !wants_folder) || spelling == name || evidence.has(&path) {
                continue;
            }
            if files::has_ending(real, &["java"]) && name.starts_with(char::is_uppercase) {
                found.extend(respell(evidence, spelling, &name));
            } else {
                found.push(evidence.link(&path, real));
            }
        }
    }
    found
}

/// macOS and Windows find `<Stdio.h>`.
fn system_header_case(evidence: &Evidence) -> Vec<Remedy> {
    let mut found = Vec::new();
    for header in evidence.absences().filter_map(|line| word_after(line, "fatal error: ")) {
        let lower = header.to_lowercase();
        let is_word = words(header).eq([header]) && !header.contains('/');
        if !is_word || lower == header || !Path::new("/usr/include").join(&lower).is_file() {
            continue;
        }
        let mention = format!("<{header}>");
        for file in evidence.site.typed().iter().filter(|file| file.text.contains(&mention)) {
            let (file, path) = (shown(&file.path), header.into());
            found.push(Remedy::Relocate { file, path, command: lower.clone() });
        }
    }
    found
}

/// javac holds a public class to the name by which its file was given, so a link would not do.
fn respell(evidence: &Evidence, spelling: &str, name: &str) -> Vec<Remedy> {
    let mut found = Vec::new();
    for script in evidence.site.scripts() {
        for path in words(&script.text).filter(|word| Path::new(word).ends_with(spelling)) {
            let command = shown(&Path::new(path).with_file_name(name));
            found.push(Remedy::Relocate { file: shown(&script.path), path: path.into(), command });
        }
    }
    found
}

/// A script in a subfolder whose paths lead somewhere only from a folder above.
fn other_start(evidence: &Evidence) -> Option<Remedy> {
    let start_for = |script: &Path| {
        let text = &evidence.site.scripts().find(|file| file.path == script)?.text;
        let paths = commands(text).flat_map(words).flat_map(|word| match word {
            "make" => vec!["Makefile".into(), "makefile".into()],
            "cmake" => vec!["CMakeLists.txt".into()],
            _ => vec![word.trim_start_matches("./").to_owned(), format!("{word}.class")],
        });
        let paths: Vec<String> = paths.filter(|path| !path.is_empty()).collect();
        let home = folder_of(script);
        let leads = |from: &Path, path: &String| evidence.has(&from.join(path));
        let mut above = home.ancestors().skip(1);
        above
            .find(|from| paths.iter().any(|path| leads(from, path) && !leads(home, path)))
            .map(shown)
    };
    let layout = &evidence.site.staged.layout;
    let build_missed_files = evidence.record.log.lines().any(super::symptoms::reports_absence);
    let build = layout.build.as_ref().filter(|_| build_missed_files);
    let build_from = build.and_then(|build| start_for(build.path())).map(Remedy::BuildFrom);
    build_from
        .filter(|remedy| !evidence.record.remedies.contains(remedy))
        .or_else(|| start_for(layout.runs.first()?).map(Remedy::RunFrom))
}

/// Paths that start with the folder around the whole hand-in, which the copy does not have.
fn wrapper_folder(evidence: &Evidence) -> Option<Remedy> {
    let name = Path::new(evidence.site.staged.wrappers.file_name()?);
    let is_inside = |word: &str| {
        let path = Path::new(word.trim_start_matches("./"));
        path.strip_prefix(name).is_ok_and(|rest| rest != "" && evidence.has(rest))
    };
    let enters = evidence.says(&[&format!("cd: {}", name.display())]);
    (!evidence.has(name) && (enters || evidence.script_words().any(is_inside)))
        .then(|| evidence.link(name, Path::new(".")))
}

fn cmake(evidence: &Evidence) -> Vec<Remedy> {
    let contents = &evidence.site.staged.contents;
    let lists = layout::named(contents, layout::CMAKE);
    let mut found = Vec::new();
    if evidence.says(&["or higher is required"]) {
        found.extend(lists.iter().map(|path| Remedy::CmakeVersion { path: shown(path) }));
    }
    if !evidence.says(&["CMake", "cmake"]) {
        return found;
    }
    for cache in layout::named(contents, &["CMakeCache.txt"]) {
        let folder = folder_of(&cache);
        let has_makefile = contents.entries.contains_key(&folder.join("Makefile"));
        let source = lists.iter().map(|list| folder_of(list)).rfind(|up| folder.starts_with(up));
        let source = source.filter(|_| has_makefile).map(shown);
        found.push(Remedy::FreshCmake { folder: shown(folder), source });
    }
    found
}

/// With no script to go by, the build folder was our choice, and run.sh may expect another.
fn cmake_product(evidence: &Evidence) -> Option<Remedy> {
    let layout = &evidence.site.staged.layout;
    let (Some(layout::Build::Cmake(list)), [run]) = (&layout.build, &layout.runs[..]) else {
        return None;
    };
    let made_in = folder_of(list).join(shell::CMAKE_FOLDER);
    let paths = commands(evidence.record.script.as_deref()?).flat_map(words);
    paths.filter(|word| word.contains('/') && !word.contains("..")).find_map(|word| {
        let path: PathBuf = folder_of(run).join(word.trim_start_matches("./").trim_matches('/'));
        let is_it =
            |file: &&Path| file.starts_with(&made_in) && file.file_name() == path.file_name();
        let target = evidence.files().find(is_it).filter(|_| !evidence.has(&path))?;
        Some(Remedy::Link { path: shown(&path), target: shown(target), is_late: true })
    })
}
