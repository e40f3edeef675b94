//! Whether stored results are still what a regrade would give. No student's code is run for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::marking::mark_again;
use super::{Error, Plan};
use crate::record::Key;
use crate::report::folder;
use crate::results::{Results, Submission};
use crate::submission::HandIn;
use crate::suite::Suite;

/// Refuses results that are no longer what the instructor has asked for. Returns their plan.
pub fn check_current(report: &Path, results: &Results) -> Result<Option<Plan>, Error> {
    if folder::is_unfinished(report) {
        return Err(Error::Unfinished(report.to_owned()));
    }
    let Some(plan) = Plan::load(report)? else { return Ok(None) };
    if results.complete
        && let Some(changed) = first_change(&plan, report, results)?
    {
        return Err(Error::Outdated { changed, report: report.to_owned() });
    }
    Ok(Some(plan))
}

/// All that the suite's own files say about a grade.
pub fn suite_key(suite: &Suite) -> String {
    let cases = suite.inputs.iter().map(|input| {
        let answer = input.stored.as_ref().map(|stored| &stored.answer);
        (&input.name, &input.source, &input.stdin, answer, input.hidden, input.weight)
    });
    let settings = &suite.settings;
    let rules = (settings.contract(), settings.scoring, settings.limits(), &settings.late);
    Key::of(&(rules, cases.collect::<Vec<_>>())).to_string()
}

/// An input that differs from the one that was graded.
#[derive(Debug, thiserror::Error)]
pub enum Change {
    #[error("{}", .0.display())]
    File(PathBuf),
    #[error("the hand-in or fix of {0}")]
    HandIn(String),
}

/// The report may have been copied without its inputs, so those that are gone count as unchanged.
fn first_change(plan: &Plan, report: &Path, results: &Results) -> Result<Option<Change>, Error> {
    if plan.suite.exists() {
        let suite = plan.load_suite(plan.settings()?, report)?;
        if results.suite_files.as_ref().is_some_and(|key| *key != suite_key(&suite)) {
            return Ok(Some(Change::File(plan.suite.clone())));
        }
        if plan.entrants.paths().all(Path::exists) {
            let admitted = plan.entrants.admit(&plan.kept_from_students(&suite, report), false)?;
            if let Some(hand_in) = first_ungraded(&admitted.class.hand_ins, results) {
                return Ok(Some(Change::HandIn(hand_in.name.clone())));
            }
        }
    }
    let Some(path) = plan.adjust.as_ref().filter(|path| path.exists()) else { return Ok(None) };
    let mut now = results.clone();
    mark_again(&mut now, plan)?;
    let differs = |(old, new): (&Submission, &Submission)| {
        old.steps != new.steps || old.comment != new.comment
    };
    let is_changed = results.submissions.iter().zip(&now.submissions).any(differs);
    Ok(is_changed.then(|| Change::File(path.clone())))
}

fn first_ungraded<'a>(hand_ins: &'a [HandIn], results: &Results) -> Option<&'a HandIn> {
    let graded: HashMap<&str, &Submission> =
        results.submissions.iter().map(|done| (&*done.name, done)).collect();
    hand_ins.par_iter().find_first(|hand_in| {
        graded.get(&*hand_in.name).is_none_or(|done| done.is_outdated_by(&hand_in.fingerprint()))
    })
}
