//! From how a run ended to its verdict.

use crate::process::{Ending, Limit, Limits, OutFile, Run};
use crate::record::Verdict;
use crate::results::StatedLimits;

const FILE_TOO_LARGE: i32 = 25;

/// Fatal signals as bash names them. Those marked `true` also count when they show only as the
/// status 128 + N: no parser picks those to reject with, while `exit(-1)` and `exit(130)` are fine.
const SIGNALS: [(i32, &str, bool); 13] = [
    (4, "Illegal instruction", true),
    (5, "Trace/breakpoint trap", true),
    (6, "Aborted", true),
    (7, "Bus error", true),
    (8, "Floating point exception", true),
    (9, "Killed", true),
    (11, "Segmentation fault", true),
    (FILE_TOO_LARGE, "File size limit exceeded", true),
    (31, "Bad system call", true),
    (1, "Hangup", false),
    (3, "Quit", false),
    (14, "Alarm clock", false),
    (15, "Terminated", false),
];

pub fn process_limits(limits: StatedLimits) -> Limits {
    Limits::for_cases(limits.cpu_seconds, limits.memory_mib, limits.output_mib)
}

pub fn verdict(run: &Run, answer: &str, limits: StatedLimits) -> (Verdict, String) {
    abnormal_end(run, limits)
        .unwrap_or_else(|| (Verdict::of_output(answer, run.output()), String::new()))
}

/// The verdict and a sentence for a run that did not end normally.
pub fn abnormal_end(run: &Run, stated: StatedLimits) -> Option<(Verdict, String)> {
    let limits = process_limits(stated);
    let signal = match run.ending {
        Ending::Exceeded(limit) => return Some(exceeded(limit, limits)),
        Ending::Signalled(signal) => Some(signal),
        Ending::Exited(status) => {
            let by_status = SIGNALS
                .iter()
                .find(|&&(signal, _, counts)| counts && status == 128 + signal)
                .map(|known| known.0);
            // A script may end a helper of its own with `kill`, which bash reports too.
            let counts =
                |&signal: &i32| status == 128 + signal || !matches!(signal, 1 | 3 | 9 | 14 | 15);
            by_status.or_else(|| run.stderr.lines().filter_map(reported_signal).find(counts))
        }
    };
    match (signal, run.ending) {
        (Some(FILE_TOO_LARGE), _) => Some(exceeded(Limit::Output, limits)),
        (Some(signal), _) => {
            let name = SIGNALS
                .iter()
                .find(|known| known.0 == signal)
                .map_or("a fatal signal", |known| known.1);
            Some((Verdict::Crash, format!("It crashed: {name} (signal {signal}).")))
        }
        (None, Ending::Exited(status @ (126 | 127))) if run.out_file == OutFile::Missing => {
            Some((Verdict::NotRun, format!("The parser did not start (status {status}).")))
        }
        _ => None,
    }
}

fn exceeded(limit: Limit, limits: Limits) -> (Verdict, String) {
    match limit {
        Limit::Cpu => {
            (Verdict::Timeout, format!("It used more than {} s of CPU time.", limits.cpu_seconds))
        }
        Limit::Idle => (
            Verdict::Timeout,
            format!("It slept or waited for more than {} s.", limits.idle_seconds()),
        ),
        Limit::Memory => (
            Verdict::MemoryLimit,
            format!("It used more than {} MiB of memory.", limits.memory_mib),
        ),
        Limit::Processes => {
            (Verdict::MemoryLimit, format!("It started {} processes or threads.", limits.processes))
        }
        Limit::Output => {
            (Verdict::OutputLimit, format!("It wrote a file of more than {} MiB.", limits.file_mib))
        }
        Limit::Disk => {
            (Verdict::OutputLimit, format!("It filled its {} MiB of disk.", limits.disk_mib))
        }
    }
}

/// Splits `run.sh: line 2:  41 Aborted  ./parser` around the process id. For the later commands
/// of a pipeline, bash leaves the start blank.
fn around_pid(line: &str) -> Option<(&str, &str)> {
    let start = match line.rfind(": line ") {
        Some(at) => at + 7 + line[at + 7..].find(": ")? + 2,
        None if line.starts_with(' ') => 0,
        None => return None,
    };
    let (pid, rest) = line[start..].trim_start().split_once(' ')?;
    pid.parse::<u32>().ok().map(|_| (&line[..start], rest))
}

fn reported_signal(line: &str) -> Option<i32> {
    // Other shells print only the name, as bash does for SIGTERM. A parser may well print "Aborted" itself.
    let bare = (matches!(line, "Segmentation fault" | "Terminated")
        || line.ends_with(" (core dumped)"))
    .then_some(line);
    let report = around_pid(line).map(|(_, report)| report).or(bare)?;
    SIGNALS.iter().find(|known| report.starts_with(known.1)).map(|known| known.0)
}

/// The log without the process ids in bash's reports, which differ from run to run.
pub fn steady_log(log: &str) -> String {
    let steady = |line: &str| match around_pid(line).filter(|_| reported_signal(line).is_some()) {
        Some((start, report)) => format!("{start}{report}"),
        None => line.to_owned(),
    };
    log.split_inclusive('\n').map(steady).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_invalid_case(status: i32, stderr: &str) -> Verdict {
        let run = Run {
            ending: Ending::Exited(status),
            out_file: OutFile::Missing,
            stdout: String::new(),
            stderr: stderr.into(),
        };
        verdict(&run, "", StatedLimits { cpu_seconds: 1.0, memory_mib: 64, output_mib: 1 }).0
    }

    #[test]
    fn ordinary_endings_are_rejections() {
        for (status, stderr) in [
            (0, ""),
            (1, "Traceback (most recent call last):"),
            (255, ""),
            (130, ""),
            (1, "Aborted\n"),
            (0, "error: line 3: 4 tokens"),
        ] {
            assert_eq!(on_invalid_case(status, stderr), Verdict::Pass, "{status} {stderr}");
        }
    }

    #[test]
    fn a_signal_is_a_crash_however_it_shows() {
        for (status, stderr) in [
            (139, ""),
            (134, ""),
            (0, "no newlinerun.sh: line 1:    12 Segmentation fault      ./p $1 $2\n"),
            (0, "run.sh: line 1:  7 Done    cat $1\n         8 Aborted    | ./p\n"),
            (0, "Segmentation fault\n"),
        ] {
            assert_eq!(on_invalid_case(status, stderr), Verdict::Crash, "{status} {stderr}");
        }
    }

    #[test]
    fn a_parser_that_never_started_has_not_rejected() {
        assert_eq!(on_invalid_case(127, ""), Verdict::NotRun);
    }
}
