//! Applying the download's facts, lateness and the instructor's adjustments to results.

use std::collections::BTreeMap;

use super::{Error, Plan};
use crate::marks::{Adjustment, Grade, Policy};
use crate::process::folders::Scratch;
use crate::record::Status;
use crate::report::words;
use crate::results::{Results, Submission};
use crate::submission::HandIn;

/// Adds what the download says of a hand-in.
pub fn with_student(mut entry: Submission, hand_in: &HandIn) -> Submission {
    if entry.status == Status::NotBuilt
        && Scratch::private().is_ok_and(|spool| hand_in.may_be_a_correction(spool.path()))
    {
        let notes = [words::class::maybe_a_correction()].into_iter().chain(entry.notes).collect();
        let review = Submission::unscored(&entry.name, Status::NeedsReview);
        entry = Submission { notes, build_log: entry.build_log, ..review };
    }
    entry.notes.extend(hand_in.student.as_ref().and_then(words::class::completed));
    Submission { student: hand_in.student.clone(), ..entry }
}

pub fn mark_again(results: &mut Results, plan: &Plan) -> Result<(), Error> {
    let students = results.submissions.iter().map(|done| (&*done.name, done.student.as_ref()));
    let adjustments = plan.adjustments(students.collect(), &results.rubric)?;
    mark(results, plan, &adjustments);
    Ok(())
}

/// Goes from each measured score to the final one.
pub fn mark(results: &mut Results, plan: &Plan, adjustments: &BTreeMap<String, Adjustment>) {
    let time = |done: &Submission| done.student.as_ref()?.submitted;
    let has_times = results.submissions.iter().any(|done| time(done).is_some());
    let given = plan.hand_ins.given_names();
    let is_untimed = |done: &&Submission| {
        let came_apart = plan.hand_ins.class.is_some() && given.contains(&done.name);
        let own = adjustments.get(&done.name);
        results.late.is_some()
            && (came_apart || (has_times && time(done).is_none()))
            && own.is_none_or(|own| own.late_days.is_none() && own.score.is_none())
    };
    let untimed = results.submissions.iter().filter(is_untimed);
    results.untimed = untimed.map(|done| done.name.clone()).collect();
    let policy = Policy { rubric: &results.rubric, late: results.late.as_ref() };
    for done in &mut results.submissions {
        let adjustment = adjustments.get(&done.name).cloned().unwrap_or_default();
        Grade { score: done.score, steps: done.steps, parts: done.parts } =
            policy.grade(done.measured, &done.parts, done.student.as_ref(), &adjustment);
        done.comment = adjustment.comment;
        // A score of the instructor's settles a review.
        if done.cases.is_empty() {
            done.status = if done.score.is_some() { Status::Graded } else { Status::NeedsReview };
        }
    }
}
