//! Counting what a job's processes use, from /proc.
//!
//! `RLIMIT_AS` would be simpler, but the JVM and AddressSanitizer reserve terabytes.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use rustix::process::Pid;

/// The supervisor's descendants at one moment.
#[derive(Default)]
pub struct Census {
    pub processes: Vec<Pid>,
    pub threads: u64,
    pub resident_bytes: u64,
    /// Includes children that these processes have waited for.
    pub cpu_seconds: f64,
    /// Whether any thread is running, or waiting for a core or the disk.
    pub busy: bool,
}

struct Status {
    pid: i32,
    parent: i32,
    busy: bool,
    ticks: u64,
    threads: u64,
    pages: u64,
}

fn statuses(folder: &Path) -> impl Iterator<Item = Status> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let line = fs::read(entry.path().join("stat")).ok()?;
        // The command's name comes first, in parentheses, and may hold anything.
        let fields = str::from_utf8(line.rsplit(|&byte| byte == b')').next()?).ok()?;
        let fields: Vec<&str> = fields.split_whitespace().collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Status {
            pid,
            parent: number(1)? as i32,
            busy: matches!(*fields.first()?, "R" | "D"),
            ticks: (11..=14).filter_map(number).sum(),
            threads: number(17)?,
            pages: number(21)?,
        })
    })
}

pub fn take() -> Census {
    let mut children: HashMap<i32, Vec<Status>> = HashMap::new();
    for status in statuses(Path::new("/proc")) {
        children.entry(status.parent).or_default().push(status);
    }
    let mut census = Census::default();
    let mut pending = children.remove(&(std::process::id() as i32)).unwrap_or_default();
    while let Some(mut status) = pending.pop() {
        pending.extend(children.remove(&status.pid).into_iter().flatten());
        if status.threads > 1 {
            // The first thread may sleep, or have ended, while the others work.
            for thread in statuses(format!("/proc/{}/task", status.pid).as_ref()) {
                status.busy |= thread.busy;
                status.pages = status.pages.max(thread.pages);
            }
        }
        census.processes.extend(Pid::from_raw(status.pid));
        census.threads += status.threads;
        census.resident_bytes += status.pages * rustix::param::page_size() as u64;
        census.cpu_seconds += status.ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
        census.busy |= status.busy;
    }
    census
}

/// All processes and threads on the machine.
pub fn tasks_on_machine() -> u64 {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|tasks| tasks.parse().ok()).unwrap_or(4096)
}
