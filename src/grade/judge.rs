//! From how a run ended to its verdict.

use crate::bench::death;
use crate::process::{Limits, Run};
use crate::record::Verdict;
use crate::report::words;
use crate::results::StatedLimits;

pub fn process_limits(limits: StatedLimits) -> Limits {
    Limits::for_cases(limits.cpu_seconds, limits.memory_mib, limits.output_mib)
}

pub fn verdict(run: &Run, answer: &str, limits: StatedLimits) -> (Verdict, String) {
    abnormal_end(run, limits)
        .unwrap_or_else(|| (Verdict::of_output(answer, run.output()), String::new()))
}

/// The verdict and a sentence for a run that did not end normally.
pub fn abnormal_end(run: &Run, stated: StatedLimits) -> Option<(Verdict, String)> {
    death::of(run).map(|death| (death.verdict(), words::death(&death, stated)))
}
