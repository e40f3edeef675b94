//! A grading run, from its plan to the report folder. It returns data and prints nothing.

mod adjustments;
pub mod alone;
mod cache;
mod carry;
pub mod combine;
mod entrants;
mod plan;
pub mod probe;
mod queue;
mod reference;
pub mod similar;
pub mod sitting;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

pub use carry::Forgotten;
pub use entrants::Entrants;
pub use plan::Plan;
pub use queue::Reuse;

use crate::exam::{self, Exam};
use crate::files::{Doing, FileError};
use crate::marks::{Adjustment, Steps};
use crate::phase::Phase;
use crate::process;
use crate::progress::Progress;
use crate::record::{NoteId, Record, Status};
use crate::report::folder::{self, Folder};
use crate::report::{self, words};
use crate::results::{BUNDLED, Results, SandboxUsed, Shard, Submission};
use crate::submission::class;
use crate::suite::{self, Settings, Suite};
use cache::Cache;
use queue::Entrant;
use sitting::Sitting;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--only, --shard, --fixes and --adjust need --class or --submission")]
    NoEntrants,
    #[error(
        "{} has no regrade.toml; grade once with `cminus-grade SUITE --class …`, or name the \
         report's folder",
        .0.display()
    )]
    NoPlan(PathBuf),
    #[error(
        "a run in {report} was killed or is still going, so its results are not current; run \
         `cminus-grade regrade {report}`",
        report = .0.display()
    )]
    Unfinished(PathBuf),
    #[error(
        "{} has changed since it was applied; run `cminus-grade regrade {}`",
        adjustments.display(), report.display()
    )]
    Unapplied { adjustments: PathBuf, report: PathBuf },
    #[error(
        "{} names {}, which is not there; put it back, or correct the file, whose paths start from \
         its own folder",
        plan.display(), path.display()
    )]
    Gone { plan: PathBuf, path: PathBuf },
    #[error("bad entry in {}: {reason}", path.display())]
    Plan { path: PathBuf, reason: String },
    #[error("{0}. What was graded is kept: run again with --resume")]
    Resumable(Box<Error>),
    #[error(transparent)]
    Adjustments(#[from] adjustments::Error),
    #[error(transparent)]
    Class(#[from] class::Error),
    #[error(transparent)]
    Combine(#[from] combine::Error),
    #[error(transparent)]
    Exam(#[from] exam::Error),
    #[error(transparent)]
    Folder(#[from] folder::Error),
    #[error(transparent)]
    Suite(#[from] suite::Error),
    #[error(transparent)]
    Results(#[from] crate::results::ReadError),
    #[error(transparent)]
    Process(#[from] process::Error),
    #[error(transparent)]
    File(#[from] FileError),
}

pub struct Request {
    pub plan: Plan,
    pub out: PathBuf,
    pub reuse: Reuse,
    /// If any are named, everyone else keeps their earlier result.
    pub only: Vec<String>,
}

pub struct Published {
    pub results: Results,
    /// Those that they replaced.
    pub earlier: Option<Results>,
    pub folder: PathBuf,
    pub backup: Option<PathBuf>,
    /// Whether they were put aside, to spare a class's report.
    pub is_trial: bool,
    pub forgotten: Vec<Forgotten>,
    /// What cut the run short.
    pub fault: Option<Error>,
}

pub fn run(mut request: Request, progress: &dyn Progress) -> Result<Published, Error> {
    let Request { plan, only, out, .. } = &request;
    let needs_entrants =
        plan.shard.is_some() || plan.adjust.is_some() || plan.entrants.fixes.is_some();
    if plan.entrants.is_empty() && (needs_entrants || !only.is_empty()) {
        return Err(Error::NoEntrants);
    }
    let mut settings = plan.overrides.apply(Settings::load(&plan.suite)?)?;
    settings.locate |= plan.locate;
    let mut folder = Folder::lock(out)?;
    let mut earlier = folder.earlier_results()?;
    let mut last_plan = Plan::load(out)?;
    if let Some(stored) = last_plan.as_ref().filter(|_| request.reuse == Reuse::All) {
        plan.require_inputs(stored, out)?;
    }
    let is_trial = would_replace_class(&request, earlier.as_ref(), last_plan.as_ref());
    if is_trial {
        folder = Folder::lock(&out.join("trial"))?;
        (earlier, last_plan) = (folder.earlier_results()?, None);
    }
    let forgotten = match is_trial || request.reuse == Reuse::All {
        true => Vec::new(),
        false => take_over(&mut request, last_plan.as_ref(), earlier.as_ref(), settings.phase),
    };

    let was_unfinished = folder::is_unfinished(folder.path());
    folder.mark_running()?;
    let graded = load_suite(&request, settings).and_then(|suite| {
        let run = Run { request: &request, suite: &suite, folder: &folder, progress };
        match request.plan.entrants.is_empty() {
            true => Ok((run.bundled()?, None)),
            false => run.class(earlier.as_ref().filter(|_| !is_trial), last_plan.as_ref()),
        }
    });
    // A refusal leaves the folder as it was.
    if graded.is_err() && !was_unfinished && !process::interrupt::requested() {
        folder.mark_finished();
    }
    let (mut results, fault) = graded?;
    results.settle();
    results.similar = similar::pairs(&results, Some(&request.plan))?;
    let resumable = |error: Error| Error::Resumable(error.into());
    let backup = folder.publish(&results).map_err(|error| resumable(error.into()))?;
    // --only has not made good what a killed run left undone.
    if request.only.is_empty() || !was_unfinished {
        folder.mark_finished();
    }
    let (folder, fault) = (folder.path().to_owned(), fault.map(|error| resumable(error.into())));
    Ok(Published { results, earlier, folder, backup, is_trial, forgotten, fault })
}

fn load_suite(Request { plan, out, .. }: &Request, settings: Settings) -> Result<Suite, Error> {
    let others = plan.starter.iter().chain([out]).map(PathBuf::as_path);
    let not_cases: Vec<&Path> = plan.entrants.paths().chain(others).collect();
    let mut suite = Suite::load(&plan.suite, settings, &not_cases)?;
    if let Some(glob) = &plan.filter {
        suite.keep_matching(glob)?;
    }
    Ok(suite)
}

fn take_over(
    Request { plan, only, out, .. }: &mut Request,
    last: Option<&Plan>,
    earlier: Option<&Results>,
    phase: Phase,
) -> Vec<Forgotten> {
    match last {
        None => plan.goes_without_neighbours(out),
        Some(last) if !only.is_empty() => {
            plan.join_class(last);
            plan.carry_over(last)
        }
        Some(last) => match plan.goes_without(last) {
            lacking if lacking.is_empty() || !plan.continues(last, earlier, phase) => lacking,
            _ => plan.carry_over(last),
        },
    }
}

/// Whether a run on some of the cases or hand-ins would take the place of a class's report.
fn would_replace_class(request: &Request, earlier: Option<&Results>, last: Option<&Plan>) -> bool {
    let Request { plan, only, reuse, .. } = request;
    let (before, had_class, was_filtered, was_shard) = match (earlier, last) {
        (Some(earlier), _) => {
            let names = earlier.submissions.iter().map(|old| &old.name).chain(&earlier.pending);
            let had_class = earlier.notes.iter().any(|note| note.id == NoteId::ClassLayout);
            (names.cloned().collect(), had_class, earlier.filter.is_some(), earlier.shard.is_some())
        }
        // The first run was killed.
        (None, Some(Plan { entrants, filter, shard, .. })) => {
            (entrants.given_names(), entrants.class.is_some(), filter.is_some(), shard.is_some())
        }
        (None, None) => return false,
    };
    let given = plan.entrants.given_names();
    let drops_some = before.iter().any(|name| !given.contains(name));
    let loses_some = plan.entrants.class.is_none()
        && only.is_empty()
        && (had_class || (drops_some && (*reuse != Reuse::All || given.is_empty())));
    // One hand-in after another may be tried in one folder, unless it has been marked.
    let is_worth_keeping =
        had_class || before.len() > 1 || last.is_some_and(|last| last.adjust.is_some());
    let is_part = plan.filter.is_some() || (plan.shard.is_some() && !was_shard);
    is_worth_keeping && !was_filtered && (is_part || loses_some)
}

struct Run<'a> {
    request: &'a Request,
    suite: &'a Suite,
    folder: &'a Folder,
    progress: &'a dyn Progress,
}

impl Run<'_> {
    /// Checks the bundled front end against the answers.
    fn bundled(&self) -> Result<Results, Error> {
        let exam = Exam::set(self.suite, self.progress)?;
        if exam.disputes.is_empty() {
            exam.require_scorable()?;
        }
        let record = Record { outcomes: exam.bundled_outcomes()?, ..Record::default() };
        let submissions =
            vec![report::entry::submission(BUNDLED, &record, &exam, &self.suite.settings)];
        self.request.plan.save(self.folder.path())?;
        Ok(Results { submissions, ..report::run::blank(self.suite, &exam) })
    }

    fn class(
        &self,
        earlier: Option<&Results>,
        last_plan: Option<&Plan>,
    ) -> Result<(Results, Option<FileError>), Error> {
        let (Request { plan, only, out, reuse }, settings) = (self.request, &self.suite.settings);
        let own = self.suite.locations.iter().chain(&settings.reference).chain([out]);
        let own: Vec<&Path> = own.map(PathBuf::as_path).chain(plan.own_files()).collect();
        if let Some(path) = &plan.starter {
            std::fs::metadata(path).doing("find", path)?;
        }
        let admitted = plan.entrants.admit(&own, !only.is_empty())?;
        let class = &admitted.class;
        let named = |name: &String| {
            Ok(class.hand_ins[class.find(name, format!("--only {name}"))?].name.clone())
        };
        let only = only.iter().map(named).collect::<Result<Vec<String>, Error>>()?;
        let kept = earlier.filter(|_| !only.is_empty());

        let hand_ins =
            class.hand_ins.iter().map(|hand_in| (&*hand_in.name, hand_in.student.as_ref()));
        let others = kept
            .iter()
            .flat_map(|kept| &kept.submissions)
            .map(|old| (&*old.name, old.student.as_ref()));
        let waiting = kept.iter().flat_map(|kept| &kept.pending).map(|name| (name.as_str(), None));
        // Of two with one name the later counts, but a hand-in that came by mail has no student.
        let all = waiting.chain(others).chain(hand_ins);
        let roster = all.sorted_by_key(|(_, student)| student.is_some()).collect();
        let adjustments = plan.adjustments(&roster)?;

        let confinement = plan.entrants.confine(&admitted, &own)?;
        let may_recall = *reuse != Reuse::Nothing;
        let exam =
            reference::set_exam(self.suite, &self.folder.cache(), may_recall, self.progress)?;
        exam.oracle.require_tools(&confinement)?;
        exam.require_scorable()?;
        let mut results = report::run::blank(self.suite, &exam);
        results.sandbox = Some(SandboxUsed::of(&confinement));
        results.notes.extend(class.notes.iter().map(words::class::note));
        results.shard =
            plan.shard.map(|(index, total)| Shard { index, total, class: class.fingerprint() });
        kept.map(|kept| combine::check_comparable(&results, kept)).transpose()?;

        match last_plan.filter(|_| !only.is_empty()) {
            Some(last) => plan.within(last).save(self.folder.path())?,
            // A plan for these few would make the next regrade forget the others.
            None if kept.is_some() && plan.entrants.class.is_none() => {}
            None => plan.save(self.folder.path())?,
        }
        let cache = Cache::open(
            self.folder.cache(),
            class.hand_ins.len(),
            &exam.oracle,
            &confinement,
            &plan.entrants.toolchain,
        );
        let everyone = Entrant::all(&class.hand_ins, &cache);
        if only.is_empty() {
            cache.keep_only(everyone.iter().map(|entrant| &entrant.entry));
        }
        let (index, total) = plan.shard.unwrap_or((1, 1));
        let share: Vec<&Entrant> = everyone.iter().skip(index - 1).step_by(total).collect();
        let chosen: Vec<&Entrant> = share
            .iter()
            .copied()
            .filter(|entrant| only.is_empty() || only.contains(&entrant.hand_in.name))
            .collect();

        let (cases, oracle) = (&exam.specimens[..], &exam.oracle);
        let sitting = Sitting {
            cases,
            oracle,
            confinement: &confinement,
            progress: self.progress,
            deadline: None,
            locates: settings.locate,
        };
        let finished = Mutex::new(Vec::new());
        let reuse = if only.is_empty() { *reuse } else { Reuse::Nothing };
        let stored = queue::work_through(&chosen, &sitting, reuse, &|entrant, record| {
            let Entrant { hand_in, fingerprint, .. } = entrant;
            let entry = report::entry::submission(&hand_in.name, record, &exam, settings);
            let entry = Submission {
                student: hand_in.student.clone(),
                fingerprint: fingerprint.clone(),
                traces: Some(similar::traces(record, &exam)),
                ..entry
            };
            finished.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
        });
        results.submissions = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.pending = share.iter().map(|entrant| entrant.hand_in.name.clone()).collect();
        if let Some(kept) = kept {
            combine::keep_others(&mut results, kept, &only, &share, plan.entrants.class.is_some());
        }
        results.pending.retain(|name| results.submissions.iter().all(|done| done.name != *name));
        mark(&mut results, plan, &adjustments);
        Ok((results, stored.err()))
    }
}

/// Refuses results that are no longer what the instructor has asked for. Returns their plan.
pub fn check_current(report: &Path, results: &Results) -> Result<Option<Plan>, Error> {
    if folder::is_unfinished(report) {
        return Err(Error::Unfinished(report.to_owned()));
    }
    let Some(plan) = Plan::load(report)? else { return Ok(None) };
    // The report may have been copied without its inputs.
    if let Some(path) = plan.adjust.as_ref().filter(|path| path.exists() && results.complete) {
        let mut now = results.clone();
        mark_again(&mut now, &plan)?;
        let differs = |(old, new): (&Submission, &Submission)| {
            old.steps != new.steps || old.comment != new.comment
        };
        if results.submissions.iter().zip(&now.submissions).any(differs) {
            return Err(Error::Unapplied { adjustments: path.clone(), report: report.to_owned() });
        }
    }
    Ok(Some(plan))
}

fn mark_again(results: &mut Results, plan: &Plan) -> Result<(), Error> {
    let roster = results.submissions.iter().map(|done| (&*done.name, done.student.as_ref()));
    let adjustments = plan.adjustments(&roster.collect())?;
    mark(results, plan, &adjustments);
    Ok(())
}

/// Goes from each measured score to the final one.
fn mark(results: &mut Results, plan: &Plan, adjustments: &BTreeMap<String, Adjustment>) {
    let time = |done: &Submission| done.student.as_ref()?.submitted;
    let has_times = results.submissions.iter().any(|done| time(done).is_some());
    let given = plan.entrants.given_names();
    let is_untimed = |done: &&Submission| {
        let came_apart = plan.entrants.class.is_some() && given.contains(&done.name);
        let own = adjustments.get(&done.name);
        results.late.is_some()
            && (came_apart || (has_times && time(done).is_none()))
            && own.is_none_or(|own| own.late_days.is_none() && own.score.is_none())
    };
    let untimed = results.submissions.iter().filter(is_untimed);
    results.untimed = untimed.map(|done| done.name.clone()).collect();
    for submission in &mut results.submissions {
        let adjustment = adjustments.get(&submission.name).cloned().unwrap_or_default();
        submission.steps =
            Steps::of(submission.student.as_ref(), results.late.as_ref(), &adjustment);
        submission.score = submission.steps.score(submission.measured);
        submission.comment = adjustment.comment;
        if submission.cases.is_empty() {
            submission.status =
                if submission.score.is_some() { Status::Graded } else { Status::NeedsReview };
        }
    }
}
