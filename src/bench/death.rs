//! Whether a run ended normally.

use super::runner::reported_signal;
use crate::process::{Ending, Limit, OutFile, Run};
use crate::record::Death;

const FILE_TOO_LARGE: i32 = 25;
/// The signals that count when they show only as the status 128 + N: no parser picks those to
/// reject with, while `exit(-1)` and `exit(130)` are fine.
const SHOWN_BY_STATUS: [i32; 9] = [4, 5, 6, 7, 8, 9, 11, FILE_TOO_LARGE, 31];

pub fn of(run: &Run) -> Option<Death> {
    let signal = match run.ending {
        Ending::Exceeded(limit) => return Some(Death::Exceeded(limit)),
        Ending::Signalled(signal) => Some(signal),
        Ending::Exited(status) if SHOWN_BY_STATUS.contains(&(status - 128)) => Some(status - 128),
        Ending::Exited(status) => run
            .stderr
            .lines()
            .filter_map(reported_signal)
            .find(|&signal| status == 128 + signal || !matches!(signal, 1 | 3 | 9 | 14 | 15)),
    };
    match (signal, run.ending) {
        (Some(FILE_TOO_LARGE), _) => Some(Death::Exceeded(Limit::Output)),
        (Some(signal), _) => Some(Death::Signal(signal)),
        (None, Ending::Exited(status @ (126 | 127))) if run.out_file == OutFile::Missing => {
            Some(Death::NotStarted(status))
        }
        _ => None,
    }
}
