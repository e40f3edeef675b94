//! The supervisor: a process that confines, starts and watches jobs.

mod calls;
mod census;
mod chmod;
#[cfg(target_arch = "x86_64")]
mod endless;
mod head_start;
mod identity;
mod landlock;
pub mod libraries;
mod log;
mod maps;
mod mounts;
mod namespaces;
mod own_thread;
mod private_copy;
mod randomness;
mod seccomp;
mod shared_folders;
mod spawn;
mod thrower;
mod tracee;
mod watch;
mod witness;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use super::protocol::{self, Reply, Setup};
use super::{Argument, Source};
use super::{Ending, Form, Job, Limit, OutFile, Patience, Purpose, Run, Tier, python, uncaught};
use head_start::HeadStart;
use mounts::Mounts;
use private_copy::PrivateCopy;
use shared_folders::SharedFolders;
use spawn::Launcher;
use watch::{Order, Outcome, Streams, Watcher};

/// The same for every case, since a case's name can give its answer away.
const IN_STEM: &str = "main";
const IN_NAME: &str = "main.c";
const OUT_NAME: &str = "main.ast";
const STDIN_NAME: &str = "stdin";
/// The most files and folders that a job may make.
const MAX_ENTRIES: u64 = 50_000;

/// The folders that jobs write to, by the paths that jobs use.
#[derive(Clone)]
struct Places {
    folder: PathBuf,
    tmp: PathBuf,
    /// Holds IN and OUT.
    case: PathBuf,
    /// Only read.
    hooks: PathBuf,
}

/// A tier's way of giving jobs somewhere to write.
trait Space: Send {
    fn places(&self) -> &Places;
    /// Undoes whatever a job wrote.
    fn reset(&mut self) -> io::Result<()>;
    /// Leaves a build's work in the submission's copy.
    fn keep(&mut self) -> io::Result<()>;
    /// Whether a job has used up its share. A full machine is an error instead.
    fn is_full(&self) -> io::Result<bool>;
}

type SharedSpace = Arc<Mutex<dyn Space>>;

/// Adds the step that failed to an error.
trait Step<T> {
    fn step(self, name: &str) -> io::Result<T>;
}

impl<T, E: std::fmt::Display> Step<T> for Result<T, E> {
    fn step(self, name: &str) -> io::Result<T> {
        self.map_err(|error| io::Error::other(format!("{name}: {error}")))
    }
}

pub fn supervise() -> ExitCode {
    match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn serve() -> io::Result<()> {
    spawn::forget_inherited_state()?;
    let channel = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut requests = BufReader::new(&channel);
    let setup: Setup = protocol::receive(&mut requests)?;
    let mut supervisor = match Supervisor::new(setup, channel.try_clone()?) {
        Ok(supervisor) => supervisor,
        Err(error) => return protocol::send(&mut &channel, &Reply::<()>::Err(error.to_string())),
    };
    protocol::send(&mut &channel, &Reply::Ok(&supervisor.lacks))?;
    while let Ok(frame) = protocol::receive_frame(&mut requests) {
        let job = postcard::from_bytes(&frame).map_err(io::Error::other)?;
        let reply = supervisor.run(&job).map_err(|error| error.to_string());
        protocol::send(&mut &channel, &reply)?;
    }
    Ok(())
}

struct Supervisor {
    setup: Setup,
    space: SharedSpace,
    places: Places,
    user: Option<u32>,
    perform: Box<dyn FnMut(Order) -> io::Result<Outcome>>,
    shared: SharedFolders,
    /// Redirecting paths is slow, so it starts with the first job that needs it.
    redirects: bool,
    lacks: Vec<String>,
    used: bool,
}

/// Sets up the tier's filters and rules. Returns the guarantees that are lacking.
fn confine(setup: &Setup, places: &Places, launcher: &mut Launcher) -> io::Result<Vec<String>> {
    let mut lacks = Vec::new();
    if randomness::fix_addresses().is_err() {
        lacks.push("addresses differ from run to run, as `personality` is denied".into());
    }
    match setup.tier {
        Tier::Namespaces => seccomp::confine_self()?,
        Tier::Landlock => {
            let has_own_user = launcher.user.is_some();
            launcher.ruleset = Some(landlock::ruleset(setup, places, has_own_user, &mut lacks)?);
            seccomp::confine_self()?;
            launcher.session_password = seccomp::pin_process_groups()?;
        }
        Tier::SeparateUser => {
            lacks.push("files are protected only by their permissions, and /tmp is shared".into());
            match seccomp::confine_self() {
                Ok(()) => launcher.session_password = seccomp::pin_process_groups()?,
                Err(_) => lacks.push("the network is open, as seccomp does not work here".into()),
            }
        }
        Tier::None => lacks.push(
            "no confinement: submissions could read the answers, change files and use the network"
                .into(),
        ),
    }
    // A build's crashes are its own business, so it is traced only to give it a /tmp.
    if setup.purpose == Purpose::Build && setup.tier != Tier::Landlock {
        return Ok(lacks);
    }
    launcher.traces = launcher.may_trace();
    if !launcher.traces {
        lacks.push("ptrace is denied, so a crash shows only in a script's status or log".into());
        if setup.tier == Tier::Landlock {
            lacks.push("no /tmp or /dev/shm: only $TMPDIR is writable".into());
        }
    } else if seccomp::stop_at_telling_calls().is_ok() {
        launcher.sees_calls = true;
    } else {
        lacks.push("an uncaught exception in Java or C++ shows only in a script's log".into());
    }
    Ok(lacks)
}

impl Supervisor {
    fn new(setup: Setup, grader: UnixStream) -> io::Result<Self> {
        let user = identity::for_jobs(setup.tier)?;
        let mut namespace = None;
        let space: SharedSpace = if setup.tier == Tier::Namespaces {
            namespace = Some(namespaces::enter(user)?);
            Arc::new(Mutex::new(Mounts::new(&setup, user)?))
        } else {
            rustix::process::set_child_subreaper(Some(rustix::process::getpid()))
                .step("adopting orphans")?;
            Arc::new(Mutex::new(PrivateCopy::new(&setup, user)?))
        };
        // Jobs cannot read the memory, open files or executable of a process that is not dumpable.
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
        rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;

        let child_signals = watch::child_signals()?;
        let places = space.lock().step("starting")?.places().clone();
        let mut launcher = Launcher::new(&setup, &places, user)?;
        let lacks = confine(&setup, &places, &mut launcher)?;
        let (traces, is_landlock) = (launcher.traces, setup.tier == Tier::Landlock);
        let shared = SharedFolders::new(&setup, &places);
        let can_freeze = cfg!(target_arch = "x86_64") && namespace.is_some() && launcher.sees_calls;
        let mut watcher = Watcher {
            head_start: HeadStart::new(can_freeze, user),
            examines: launcher.sees_calls && setup.purpose != Purpose::Build,
            launcher,
            limits: setup.limits,
            folder: places.folder.clone(),
            namespace,
            space: Arc::clone(&space),
            shared: is_landlock.then(|| shared.clone()),
            grader,
            child_signals,
        };
        let perform = move |order| watcher.run(order);
        let perform: Box<dyn FnMut(_) -> _> = if is_landlock {
            let (places, shared) = (places.clone(), shared.clone());
            // These filters would get in the way of the supervisor's own work on files.
            let filter = move || {
                if user.is_none() {
                    seccomp::guard_metadata(places, shared)?;
                }
                if traces { seccomp::stop_at_new_files() } else { Ok(()) }
            };
            Box::new(own_thread::start(filter, perform)?)
        } else {
            Box::new(perform)
        };
        // A build works in place, so it cannot start again.
        let redirects = is_landlock && traces && setup.purpose == Purpose::Build;
        Ok(Self { setup, space, places, user, perform, shared, redirects, lacks, used: false })
    }

    /// Gets the folders ready for a job.
    fn prepare(&mut self, job: &Job) -> io::Result<Order> {
        if std::mem::replace(&mut self.used, true) {
            let step = "cleaning up after a run";
            self.space.lock().step(step)?.reset().step(step)?;
        }
        if self.redirects {
            self.shared.link_passages();
        }
        let case = &self.places.case;
        let create = |name: &str, text: &str| {
            let mut file = File::create_new(case.join(name))?;
            file.write_all(text.as_bytes())?;
            if self.user.is_some() {
                std::os::unix::fs::fchown(&file, self.user, self.user)?;
            }
            io::Result::Ok(file)
        };
        // In every tier the two folders are siblings.
        let up: PathBuf =
            Path::new(&self.setup.start_in).iter().map(|_| "..").chain(["..", "case"]).collect();
        let named_from = if job.relative_paths { &up } else { case };
        let argument = |name: &str| OsString::from(named_from.join(name));
        let mut command = job.command.clone();
        let streams = match &job.form {
            Form::Bare => Streams { are_joined: true, ..Streams::default() },
            Form::Case { input, wiring, exchange } => {
                let ending = exchange.ending.as_ref();
                let name = ending.map_or(IN_NAME.into(), |ending| format!("{IN_STEM}.{ending}"));
                create(&name, input).step("writing the input")?;
                command.extend(wiring.arguments.iter().map(|word| match word {
                    Argument::In => argument(&name),
                    Argument::Out => argument(OUT_NAME),
                    Argument::Text(text) => text.into(),
                }));
                Streams {
                    input: wiring.reads_in.then(|| File::open(case.join(&name))).transpose()?,
                    output: wiring.writes_out.then(|| create(OUT_NAME, "")).transpose()?,
                    are_joined: wiring.joins_streams,
                    answers: exchange.sources.clone(),
                    enough_output: job.enough_output,
                }
            }
            Form::Filter { input, stdin } => {
                create(IN_NAME, input).and(create(STDIN_NAME, stdin)).step("writing the input")?;
                command.push(argument(IN_NAME));
                let input = Some(File::open(case.join(STDIN_NAME))?);
                let (output, enough_output) = (Some(create(OUT_NAME, "")?), job.enough_output);
                Streams { input, output, enough_output, ..Streams::default() }
            }
        };
        let (cpu_seconds, idle_seconds) =
            (self.setup.limits.cpu_seconds, self.setup.limits.idle_seconds());
        let asked = job.patience.unwrap_or(Patience { cpu_seconds, idle_seconds });
        let patience = Patience {
            cpu_seconds: asked.cpu_seconds.min(cpu_seconds),
            idle_seconds: asked.idle_seconds.min(idle_seconds),
        };
        let minds_crashes = job.form != Form::Bare;
        let (redirects, may_start_ahead) = (self.redirects, job.may_start_ahead);
        Ok(Order { command, streams, patience, minds_crashes, redirects, may_start_ahead })
    }

    fn run(&mut self, job: &Job) -> io::Result<Run> {
        let mut run = loop {
            let order = self.prepare(job)?;
            match (self.perform)(order)? {
                Outcome::Ran(run) => break run,
                Outcome::NeedsRedirecting => self.redirects = true,
                Outcome::Void => {}
            }
        };
        let mut space = self.space.lock().step("finishing a run")?;
        let limit = self.setup.limits.file_mib << 20;
        if job.form != Form::Bare {
            let notes = read_output(&self.places.tmp.join(python::NOTES), limit, self.user);
            if let Ok(OutFile::Written(notes)) = notes {
                run.fault = run.fault.or(uncaught::python_fault(&notes).map(String::from));
            }
            run.out_file = read_output(&self.places.case.join(OUT_NAME), limit, self.user)?;
        }
        if let Form::Case { exchange, .. } = &job.form {
            for source in &exchange.sources {
                if let Source::File(name) = source {
                    run.captured.push((source.clone(), self.read_in_folder(name, limit)?.into()));
                }
            }
        }
        if job.leaves_trace
            && let Ok(OutFile::Written(trace)) =
                read_output(&self.places.tmp.join("cminus-trace"), limit, self.user)
        {
            run.trace = trace;
        }
        let lengths = run.captured.iter().map(|(_, bytes)| bytes.len()).chain([run.output().len()]);
        if lengths.max().unwrap_or(0) as u64 > limit {
            run.ending = Ending::Exceeded(Limit::Output);
        } else if !matches!(run.ending, Ending::Exceeded(_)) && space.is_full()? {
            run.ending = Ending::Exceeded(Limit::Disk);
        }
        // What it says reads the same in every tier and on every run, and names no folder of this machine.
        let own_folder = self.setup.purpose != Purpose::Trusted;
        let steady = |said: &str| {
            let folder = self.places.folder.to_string_lossy();
            let said = if own_folder { said.replace(&*folder, "/submission") } else { said.into() };
            said.replace(&*self.setup.scratch.to_string_lossy(), "")
        };
        (run.stdout, run.stderr) = (steady(&run.stdout), steady(&run.stderr));
        for (_, bytes) in run.captured.iter_mut().filter(|_| self.setup.tier != Tier::Namespaces) {
            *bytes = steady(&String::from_utf8_lossy(bytes)).into_bytes().into();
        }
        if self.setup.purpose == Purpose::Build && !matches!(run.ending, Ending::Exceeded(_)) {
            space.keep().step("keeping the build")?;
        }
        Ok(run)
    }

    /// Empty unless it is a plain file that no link leads to.
    fn read_in_folder(&self, name: &str, limit: u64) -> io::Result<Vec<u8>> {
        let path = self.places.folder.join(name);
        let is_inside = |folder: &Path| fs::canonicalize(folder).is_ok_and(|real| real == folder);
        let folder: PathBuf = path.parent().unwrap_or(&path).components().collect();
        Ok(match is_inside(&folder).then(|| read_output(&path, limit, self.user)).transpose()? {
            Some(OutFile::Written(bytes)) => bytes,
            _ => Vec::new(),
        })
    }
}

/// Reads up to one byte more than the limit. Every process of the job is gone by now.
fn read_output(path: &Path, limit: u64, user: Option<u32>) -> io::Result<OutFile> {
    let Ok(metadata) = fs::symlink_metadata(path) else { return Ok(OutFile::Missing) };
    // A file of another owner is a hard link to something that the job could not read itself.
    if !metadata.is_file() || user.is_some_and(|user| user != metadata.uid()) {
        return Ok(OutFile::NotRegular);
    }
    if metadata.mode() & 0o400 == 0 {
        // `open(path, O_CREAT)` without a mode is a common slip, and changes no tree.
        rustix::fs::chmod(path, rustix::fs::Mode::RUSR)?;
    }
    let file =
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)?;
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(OutFile::Written(bytes))
}
