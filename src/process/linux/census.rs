//! Counting what a job's processes use, from /proc.
//!
//! `RLIMIT_AS` would be simpler, but the JVM and AddressSanitizer reserve terabytes.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Read;

use rustix::process::Pid;

/// The supervisor's descendants at one moment.
#[derive(Default)]
pub struct Census {
    pub processes: Vec<Pid>,
    pub threads: u64,
    pub resident_bytes: u64,
    /// Includes children that these processes have waited for.
    pub cpu_seconds: f64,
    /// A thread of each process that is running, or waiting for a core, the disk or the supervisor.
    pub busy: Vec<i32>,
}

struct Status {
    id: i32,
    parent: i32,
    is_process: bool,
    busy: bool,
    ticks: u64,
    children_ticks: u64,
    threads: u64,
    pages: u64,
}

fn status(id: i32) -> Option<Status> {
    // Under `task`, the kernel does not add up all the threads for each of them.
    let mut line = [0; 1024];
    let length = File::open(format!("/proc/{id}/task/{id}/stat")).ok()?.read(&mut line).ok()?;
    // The command's name comes first, in parentheses, and may hold anything.
    let fields = str::from_utf8(line[..length].rsplit(|&byte| byte == b')').next()?).ok()?;
    let fields: Vec<&str> = fields.split_ascii_whitespace().take(36).collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    Some(Status {
        id,
        parent: number(1)? as i32,
        // Only a thread has no signal for its parent.
        is_process: *fields.get(35)? != "-1",
        busy: matches!(*fields.first()?, "R" | "D" | "t"),
        ticks: number(11)? + number(12)?,
        children_ticks: number(13)? + number(14)?,
        threads: number(17)?,
        pages: number(21)?,
    })
}

fn statuses(folder: &str) -> impl Iterator<Item = Status> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| status(entry.file_name().to_str()?.parse().ok()?))
}

/// Looks at every process on the machine.
pub fn take() -> Census {
    count(statuses("/proc"))
}

/// Looks only at these tasks. It forgets threads, and what is gone.
pub fn of_tasks(tasks: &mut HashSet<i32>) -> Census {
    let processes: Vec<_> =
        tasks.iter().filter_map(|&id| status(id)).filter(|task| task.is_process).collect();
    *tasks = processes.iter().map(|process| process.id).collect();
    count(processes.into_iter())
}

fn count(candidates: impl Iterator<Item = Status>) -> Census {
    let mut children: HashMap<i32, Vec<Status>> = HashMap::new();
    for status in candidates {
        children.entry(status.parent).or_default().push(status);
    }
    let mut census = Census::default();
    let seconds = |ticks: u64| ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
    let mut pending = children.remove(&(std::process::id() as i32)).unwrap_or_default();
    while let Some(process) = pending.pop() {
        pending.extend(children.remove(&process.id).into_iter().flatten());
        census.processes.extend(Pid::from_raw(process.id));
        census.threads += process.threads;
        let own = own_seconds(process.id).unwrap_or(seconds(process.ticks));
        census.cpu_seconds += own + seconds(process.children_ticks);
        let (mut pages, mut busy) = (process.pages, process.busy.then_some(process.id));
        if process.threads > 1 && busy.is_none() {
            // The first thread may sleep, or have ended, while the others work.
            let threads = statuses(&format!("/proc/{}/task", process.id));
            let mut threads = threads.inspect(|thread| pages = pages.max(thread.pages));
            busy = threads.find(|thread| thread.busy).map(|thread| thread.id);
        }
        census.resident_bytes += pages * rustix::param::page_size() as u64;
        census.busy.extend(busy);
    }
    census
}

/// A process's CPU time, more finely than in ticks.
pub fn own_seconds(process: i32) -> Option<f64> {
    // SAFETY: the structure is plain numbers, and both pointers are to locals of the right types.
    unsafe {
        let (mut clock, mut time) = (0, std::mem::zeroed::<libc::timespec>());
        (libc::clock_getcpuclockid(process, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0)
            .then(|| time.tv_sec as f64 + time.tv_nsec as f64 / 1e9)
    }
}

fn usage(of: libc::c_int) -> libc::rusage {
    // SAFETY: the structure is plain numbers, and the pointer is to a local of the right type.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(of, &mut usage);
        usage
    }
}

/// The CPU time of all the processes that the supervisor has waited for.
pub fn collected_seconds() -> f64 {
    let usage = usage(libc::RUSAGE_CHILDREN);
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// A child's peak memory in bytes. It starts out with the supervisor's, which is not its fault.
pub fn unless_inherited(peak_kib: i64) -> u64 {
    if peak_kib > usage(libc::RUSAGE_SELF).ru_maxrss { (peak_kib as u64) << 10 } else { 0 }
}

/// All processes and threads on the machine.
pub fn tasks_on_machine() -> u64 {
    let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    load.split(['/', ' ']).nth(4).and_then(|tasks| tasks.parse().ok()).unwrap_or(4096)
}
