//! Making this machine more like the student's, one complaint at a time.
//!
//! A log suggests remedies, and only a build that then works proves them. A plain compile error
//! suggests none, so it costs no second build.

mod commands;
mod compiler;
mod places;
pub mod shell;

use std::mem::discriminant;

use itertools::Itertools;

pub use commands::relocations;

use super::site::Site;
use super::{Built, symptoms};
use crate::process::{self, Ending};
use crate::record::{Build, Remedy};

const MAX_ROUNDS: usize = 12;

/// `None` if a build works; otherwise the complaints that its log lacks.
type Judge<'a> = &'a dyn Fn(&Built) -> Result<Option<String>, process::Error>;

pub enum Search {
    Works(Built),
    Fails {
        /// The last build that got past an obstacle by remedies that cannot backfire.
        further: Option<Built>,
        /// The last build of all, with its complaints.
        last: Box<(Build, String)>,
    },
}

/// One failed attempt.
struct Evidence<'a> {
    site: &'a Site<'a>,
    record: &'a Build,
    /// The log and the complaints, with plain quotes.
    said: String,
    /// Whether the program was run, so that a warning may be the cause.
    has_run: bool,
}

impl Evidence<'_> {
    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.said.contains(phrase))
    }

    /// Whether a file may be missing. A run need not say so, as run.sh may mute it.
    fn is_lost(&self) -> bool {
        self.has_run || self.absences().next().is_some()
    }

    fn script_words(&self) -> impl Iterator<Item = &str> {
        self.site.scripts().flat_map(|script| symptoms::commands(&script.text)).flat_map(words)
    }

    fn absences(&self) -> impl Iterator<Item = &str> {
        self.said.lines().filter(|line| symptoms::reports_absence(line))
    }
}

/// The names and paths in a line of a script or a log.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| c.is_alphanumeric() || "/._-+@".contains(c);
    line.split(move |c| !is_part(c)).filter(|word| !word.is_empty())
}

fn suggest(site: &Site, record: &Build, complaints: &str, has_run: bool) -> Vec<Remedy> {
    if matches!(record.failure, Some(Ending::Exceeded(_))) {
        return Vec::new();
    }
    let said = format!("{}\n{complaints}", record.log).replace(['‘', '’', '`'], "'");
    let evidence = Evidence { site, record, said, has_run };
    let mut found = compiler::suggest(&evidence);
    found.extend(places::suggest(&evidence));
    found.extend(commands::suggest(&evidence));
    let is_lost = evidence.is_lost() || evidence.says(&["bad interpreter"]);
    found.extend(relocations(site, &[&record.remedies[..], &found].concat(), is_lost));
    found.sort();
    found.dedup();
    found.retain(|remedy| !record.remedies.contains(remedy));
    found
}

/// Whether a remedy could itself be why a build fails, whose errors then are not the student's.
fn may_backfire(remedy: &Remedy) -> bool {
    match remedy {
        Remedy::Flag(flag) => flag.starts_with("-std="),
        Remedy::Include(_) | Remedy::StandIn { .. } | Remedy::BuildFrom(_) => true,
        Remedy::Relocate { path, command, .. } => !path.ends_with(command),
        _ => false,
    }
}

/// Adds remedies to those of a failed build until `judge` is content or nothing more is suggested.
pub fn search(
    site: &Site,
    failed: &Build,
    complaints: String,
    has_run: bool,
    judge: Judge,
) -> Result<Search, process::Error> {
    let first_error = |(record, complaints): &(Build, String)| first_error(&record.log, complaints);
    let (mut last, mut further) = ((failed.clone(), complaints), None);
    for _ in 0..MAX_ROUNDS {
        let added = suggest(site, &last.0, &last.1, has_run);
        if added.is_empty() {
            break;
        }
        let remedies = [&last.0.remedies[..], &added].concat();
        let built = site.build(&remedies, false)?;
        let Some(complaints) = judge(&built)? else {
            return prune(site, built, failed.remedies.len(), &added, judge).map(Search::Works);
        };
        let before = std::mem::replace(&mut last, (built.record.clone(), complaints));
        if site.may_hide_errors(&built.record) {
            last.0.log = site.build(&remedies, true)?.record.log;
        }
        let is_safe = !remedies[failed.remedies.len()..].iter().any(may_backfire);
        if is_safe && first_error(&before) != first_error(&last) {
            further = Some(site.with_log(built, last.0.log.clone()));
        }
    }
    Ok(Search::Fails { further, last: Box::new(last) })
}

/// Without the names of temporary files, which differ from build to build.
fn first_error(log: &str, complaints: &str) -> Option<String> {
    let error = symptoms::first_errors(&format!("{log}\n{complaints}")).into_iter().next()?;
    Some(error.split(' ').filter(|word| !word.contains("/tmp/")).join(" "))
}

/// Leaves out each kind of remedy that it works without, so that the note names only what it needs.
fn prune(
    site: &Site,
    mut built: Built,
    settled: usize,
    last_added: &[Remedy],
    judge: Judge,
) -> Result<Built, process::Error> {
    let kind = |remedy: &Remedy| match remedy {
        Remedy::Flag(flag) => (discriminant(remedy), flag.clone()),
        _ => (discriminant(remedy), String::new()),
    };
    let kinds: Vec<_> = built.record.remedies[settled..].iter().map(kind).unique().collect();
    for doubted in kinds.iter().take(MAX_ROUNDS) {
        let (kept, open) = built.record.remedies.split_at(settled);
        let rest: Vec<_> = open.iter().filter(|remedy| kind(remedy) != *doubted).cloned().collect();
        // It has already failed without all of the last ones.
        if !rest.iter().any(|remedy| last_added.contains(remedy)) {
            continue;
        }
        let leaner = site.build(&[kept, &rest].concat(), false)?;
        if leaner.record.failure == built.record.failure && judge(&leaner)?.is_none() {
            built = leaner;
        }
    }
    Ok(built)
}
