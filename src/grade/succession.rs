//! What a run does about the report that is in its folder already.

use super::{Forgotten, Plan, Request, Reuse};
use crate::phase::Phase;
use crate::record::NoteId;
use crate::results::Results;

/// Gives the plan what the last one had and this one lacks, if it is the same assignment.
pub fn take_over(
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
pub fn would_replace_class(
    request: &Request,
    earlier: Option<&Results>,
    last: Option<&Plan>,
) -> bool {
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
