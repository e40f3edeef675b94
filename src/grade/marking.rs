//! Applying lateness and the instructor's adjustments to results.

use std::collections::BTreeMap;

use super::{Error, Plan};
use crate::marks::{Adjustment, Steps};
use crate::record::Status;
use crate::results::{Results, Submission};

pub fn mark_again(results: &mut Results, plan: &Plan) -> Result<(), Error> {
    let roster = results.submissions.iter().map(|done| (&*done.name, done.student.as_ref()));
    let adjustments = plan.adjustments(&roster.collect())?;
    mark(results, plan, &adjustments);
    Ok(())
}

/// Goes from each measured score to the final one.
pub fn mark(results: &mut Results, plan: &Plan, adjustments: &BTreeMap<String, Adjustment>) {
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
