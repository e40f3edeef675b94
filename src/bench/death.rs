//! Whether a run ended normally.

use crate::process::{Ending, Limit, Run};
use crate::record::Death;

const FILE_TOO_LARGE: i32 = 25;
/// The signals that count when they show only as the status 128 + N: no parser picks those to
/// reject with, while `exit(-1)` and `exit(130)` are fine.
const SHOWN_BY_STATUS: [i32; 9] = [4, 5, 6, 7, 8, 9, 11, FILE_TOO_LARGE, 31];

pub fn of(run: &Run) -> Option<Death> {
    let signal = match (run.ending, &run.fault) {
        (Ending::Exceeded(limit), _) => return Some(Death::Exceeded(limit)),
        (_, Some(class)) => return Some(Death::Exception(class.clone())),
        (Ending::Signalled(signal), _) => Some(signal),
        (Ending::Exited(status), _) => Some(status - 128).filter(|n| SHOWN_BY_STATUS.contains(n)),
    };
    signal.map(|signal| match signal {
        FILE_TOO_LARGE => Death::Exceeded(Limit::Output),
        signal => Death::Signal(signal),
    })
}
