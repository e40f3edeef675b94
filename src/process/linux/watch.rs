//! Watching one job: its logs, its limits, and the end of everything that it started.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};

use super::log::Log;
use super::namespaces::Namespace;
use super::spawn::{Launch, Launcher};
use super::{Space, Step, census};
use crate::process::{Ending, Limit, Limits, Patience, Run};

const TICK: Duration = Duration::from_millis(10);
/// How much CPU time background processes get after the script has ended. Without any, the
/// verdict for `./parser $1 $2 &` would be a race.
const GRACE_SECONDS: f64 = 0.2;

/// Where a job's standard streams lead.
pub enum Streams {
    OneLog,
    TwoLogs,
    /// Its input and its output. Standard error is logged.
    Files(File, File),
}

pub struct Watcher {
    limits: Limits,
    namespace: Option<Namespace>,
    /// Readable when a child has ended.
    child_signals: OwnedFd,
}

/// What is known of a job so far.
struct Progress {
    leader: Pid,
    patience: Patience,
    started: Instant,
    ending: Option<Ending>,
    all_gone: bool,
    /// Of the processes that have been waited for.
    cpu_seconds: f64,
    peak_bytes: u64,
    idle: Duration,
    grace_until: Option<f64>,
}

impl Watcher {
    pub fn new(limits: Limits, namespace: Option<Namespace>) -> io::Result<Self> {
        // SAFETY: an all-zero set is the empty one, and it outlives the calls.
        let descriptor = unsafe {
            let mut signals = std::mem::zeroed();
            libc::sigaddset(&mut signals, libc::SIGCHLD);
            libc::sigprocmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
            libc::signalfd(-1, &signals, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK)
        };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(Self { limits, namespace, child_signals: unsafe { OwnedFd::from_raw_fd(descriptor) } })
    }

    pub fn run(
        &self,
        launcher: &mut Launcher,
        command: &[OsString],
        (streams, patience): (Streams, Option<Patience>),
        space: &dyn Space,
        grader: &UnixStream,
    ) -> io::Result<Run> {
        let ((stdout, to_stdout), (stderr, to_stderr)) =
            (Log::new(launcher.user)?, Log::new(launcher.user)?);
        let one_log = matches!(streams, Streams::OneLog);
        rustix::stdio::dup2_stdout(&to_stdout)?;
        rustix::stdio::dup2_stderr(if one_log { &to_stdout } else { &to_stderr })?;
        if let Streams::Files(input, output) = &streams {
            rustix::stdio::dup2_stdin(input)?;
            rustix::stdio::dup2_stdout(output)?;
        }
        let launch = launcher.launch(command);
        if let Streams::Files(..) = streams {
            rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
            rustix::stdio::dup2_stdout(&to_stdout)?;
        }
        let leader = match launch.step("starting a program")? {
            Launch::Started(pid) => pid,
            Launch::Refused(error) => {
                let ending =
                    Ending::Exited(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 });
                let complaint = match error.kind() {
                    io::ErrorKind::NotFound if !command[0].to_string_lossy().contains('/') => {
                        "command not found".into()
                    }
                    _ => error.to_string(),
                };
                let message = format!("{}: {complaint}\n", command[0].display());
                let (stdout, stderr) =
                    if one_log { (message, String::new()) } else { (String::new(), message) };
                return Ok(Run { stdout, stderr, ..Run::ended(ending) });
            }
        };
        let mut job = Progress {
            leader,
            patience: Patience {
                cpu_seconds: patience
                    .map_or(f64::MAX, |own| own.cpu_seconds)
                    .min(self.limits.cpu_seconds),
                idle_seconds: patience
                    .map_or(f64::MAX, |own| own.idle_seconds)
                    .min(self.limits.idle_seconds()),
            },
            started: Instant::now(),
            ending: None,
            all_gone: false,
            cpu_seconds: 0.0,
            peak_bytes: 0,
            idle: Duration::ZERO,
            grace_until: None,
        };
        let mut logs = [stdout, stderr];
        let ending = self.watch(&mut job, &mut logs, space, grader);
        self.kill_the_rest(&mut job);
        let [stdout, stderr] = logs.map(Log::finish);
        Ok(Run { stdout, stderr, cpu_seconds: job.cpu_seconds, ..Run::ended(ending?) })
    }

    fn watch(
        &self,
        job: &mut Progress,
        logs: &mut [Log; 2],
        space: &dyn Space,
        grader: &UnixStream,
    ) -> io::Result<Ending> {
        let (mut last_look, mut pause) = (job.started, TICK);
        loop {
            let sources = [
                self.child_signals.as_fd(),
                logs[0].pipe.as_fd(),
                logs[1].pipe.as_fd(),
                grader.as_fd(),
            ];
            let mut sources = sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
            let wait =
                Timespec::try_from(pause.saturating_sub(last_look.elapsed())).unwrap_or_default();
            rustix::io::retry_on_intr(|| poll(&mut sources, Some(&wait)))?;
            let events = sources.map(|source| source.revents());

            if !events[3].is_empty() {
                return Err(io::Error::other("the grader has stopped"));
            }
            logs.iter_mut()
                .zip(&events[1..])
                .filter(|(_, event)| !event.is_empty())
                .for_each(|(log, _)| log.drain());
            if !events[0].is_empty() {
                let _ = rustix::io::read(&self.child_signals, &mut [0; 128]);
                job.reap();
                if let Some(ending) = job.ending.filter(|_| job.all_gone) {
                    // Checked again at the end, so that no verdict depends on when a look fell.
                    return Ok(self
                        .exceeded(job, job.cpu_seconds, job.peak_bytes)
                        .map_or(ending, Ending::Exceeded));
                }
            }
            if last_look.elapsed() >= pause {
                let look = Instant::now();
                // A suspended machine or grader is not the job's idleness.
                if let Some(ending) = self.look(job, last_look.elapsed().min(4 * pause), space)? {
                    return Ok(ending);
                }
                // On a crowded machine a look is slow; it gets at most a tenth of the time.
                (last_look, pause) = (Instant::now(), (10 * look.elapsed()).clamp(TICK, 20 * TICK));
            }
        }
    }

    fn exceeded(&self, job: &Progress, cpu_seconds: f64, bytes: u64) -> Option<Limit> {
        if bytes >> 20 >= self.limits.memory_mib {
            return Some(Limit::Memory);
        }
        (cpu_seconds > job.patience.cpu_seconds).then_some(Limit::Cpu)
    }

    fn look(
        &self,
        job: &mut Progress,
        since_last: Duration,
        space: &dyn Space,
    ) -> io::Result<Option<Ending>> {
        let census = census::take();
        let cpu_seconds = job.cpu_seconds + census.cpu_seconds;
        if !census.busy {
            job.idle += since_last;
        }
        // Children that nobody waits for take their CPU time with them, so the clock has a say too.
        let overdue = job.started.elapsed().as_secs_f64() > 60.0 + 40.0 * self.limits.cpu_seconds;
        let limit = match self.exceeded(job, cpu_seconds, census.resident_bytes) {
            None if census.threads >= self.limits.processes => Some(Limit::Processes),
            None if job.idle.as_secs_f64() > job.patience.idle_seconds || overdue => {
                Some(Limit::Idle)
            }
            None if space.is_full()? => Some(Limit::Disk),
            limit => limit,
        };
        let grace_is_over = job.ending.is_some()
            && (!census.busy
                || cpu_seconds > *job.grace_until.get_or_insert(cpu_seconds + GRACE_SECONDS));
        Ok(limit.map(Ending::Exceeded).or(job.ending.filter(|_| grace_is_over)))
    }

    fn kill_the_rest(&self, job: &mut Progress) {
        while !job.all_gone {
            if let Some(namespace) = &self.namespace {
                namespace.kill_others();
            } else {
                // Orphans come to the supervisor, so its descendants are exactly the job.
                let _ = rustix::process::kill_process_group(job.leader, Signal::KILL);
                for process in census::take().processes {
                    let _ = rustix::process::kill_process(process, Signal::KILL);
                }
            }
            std::thread::sleep(Duration::from_micros(300));
            job.reap();
        }
    }
}

impl Progress {
    /// Collects the children that have ended.
    fn reap(&mut self) {
        // SAFETY: the structure is plain numbers.
        let (mut status, mut usage, mut own): (_, libc::rusage, libc::rusage) =
            unsafe { std::mem::zeroed() };
        loop {
            // SAFETY: both pointers are to locals of the right types.
            let pid =
                unsafe { libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage) };
            if pid <= 0 {
                self.all_gone = pid < 0;
                return;
            }
            self.cpu_seconds += [usage.ru_utime, usage.ru_stime]
                .iter()
                .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
                .sum::<f64>();
            // A child starts out with the supervisor's own peak, which is not its fault.
            // SAFETY: the pointer is to a local of the right type.
            unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut own) };
            if usage.ru_maxrss > own.ru_maxrss {
                self.peak_bytes = self.peak_bytes.max((usage.ru_maxrss as u64) << 10);
            }
            if pid == self.leader.as_raw_nonzero().get() {
                self.ending = Some(if libc::WIFSIGNALED(status) {
                    Ending::Signalled(libc::WTERMSIG(status))
                } else {
                    Ending::Exited(libc::WEXITSTATUS(status))
                });
            }
        }
    }
}
