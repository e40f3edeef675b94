//! Which loop a busy thread is in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use super::tracee::{Next, Tracee};

/// Enough to go once round a tight loop, whose lowest address is the same wherever it is entered.
const STEPS: usize = 300;
const MAX_WAIT: Duration = Duration::from_millis(500);

/// Stops a traced thread for good, and returns a fingerprint of its place in its program's file.
/// `wait` waits for news of any child, for at most the given time.
pub fn of(task: i32, user: Option<u32>, wait: impl Fn(Duration)) -> Option<u64> {
    let (tracee, started) = (Tracee(task), Instant::now());
    let next_stop = || loop {
        let mut status = 0;
        // SAFETY: the pointer is to a local of the right type.
        match unsafe { libc::waitpid(task, &mut status, libc::WNOHANG | libc::__WALL) } {
            0 => wait(MAX_WAIT.checked_sub(started.elapsed())?),
            1.. if libc::WIFSTOPPED(status) => return tracee.position(),
            _ => return None,
        }
    };
    // SAFETY: no memory is involved, and a traced task keeps its id until it is waited for.
    unsafe { libc::syscall(libc::SYS_tkill, task, libc::SIGSTOP) };
    let mut lowest = next_stop()?.instruction;
    for _ in 0..STEPS {
        tracee.resume(Next::Instruction, 0);
        let Some(position) = next_stop() else { break };
        lowest = lowest.min(position.instruction);
    }
    let maps = as_user(user, || std::fs::read(format!("/proc/{task}/maps"))).ok()?;
    let mut hasher = DefaultHasher::new();
    place_in_file(&String::from_utf8_lossy(&maps), lowest)?.hash(&mut hasher);
    Some(hasher.finish())
}

/// Root in a container may look only at processes of the user whose files it acts on.
fn as_user<T>(user: Option<u32>, work: impl FnOnce() -> T) -> T {
    let Some(user) = user else { return work() };
    // SAFETY: these calls take no pointer, and change only this thread.
    let (own_group, own_user) = unsafe { (libc::setfsgid(user), libc::setfsuid(user)) };
    let outcome = work();
    // SAFETY: as above.
    unsafe { (libc::setfsuid(own_user as u32), libc::setfsgid(own_group as u32)) };
    outcome
}

/// `None` for code that is in no file, such as a JIT compiler's.
fn place_in_file(maps: &str, address: u64) -> Option<(&str, u64)> {
    maps.lines().find_map(|line| {
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let mut fields = line.split(['-', ' ']);
        let (start, end) = (hex(fields.next()?)?, hex(fields.next()?)?);
        let offset = hex(line.split(' ').nth(2)?)?;
        let name = line.rsplit_once('/')?.1;
        (start..end).contains(&address).then(|| (name, address - start + offset))
    })
}
