//! Limits that the grader inherits from `ulimit`, and would pass on to every job.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::Error;

const UNLIMITED: u64 = u64::MAX;

/// Each with its option in `ulimit`, the least that jobs need, and the option's unit.
const NEEDS: [(Resource, char, u64, u64); 7] = [
    (Resource::As, 'v', UNLIMITED, 1),
    (Resource::Data, 'd', UNLIMITED, 1),
    (Resource::Cpu, 't', 3600, 1),
    (Resource::Fsize, 'f', 1 << 30, 1024),
    (Resource::Nproc, 'u', 1024, 1),
    (Resource::Nofile, 'n', 1024, 1),
    (Resource::Stack, 's', 8 << 20, 1024),
];

pub fn lift() -> Result<(), Error> {
    for (resource, option, needed, unit) in NEEDS {
        let most = getrlimit(resource).maximum.map(|most| most.max(needed));
        let maximum = most.filter(|&most| most != UNLIMITED);
        // A job's stack is set apart, and the grader's own gains nothing from more.
        let current = if resource == Resource::Stack { Some(needed) } else { maximum };
        setrlimit(resource, Rlimit { current, maximum }).map_err(|_| Error::InheritedLimit {
            option,
            needed: (needed != UNLIMITED).then_some(needed / unit),
        })?;
    }
    Ok(())
}
