//! System calls that jobs may not make.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::mpsc;

use libc::c_long;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::{Places, Step, chmod};

/// Calls, each with conditions on its arguments of which any one must hold. None means always.
type Calls = BTreeMap<c_long, Vec<SeccompRule>>;

fn always<'a>(calls: impl IntoIterator<Item = &'a c_long>) -> Calls {
    calls.into_iter().map(|&call| (call, Vec::new())).collect()
}

fn when(
    argument: u8,
    length: SeccompCmpArgLen,
    test: SeccompCmpOp,
    value: i32,
) -> io::Result<SeccompRule> {
    let condition = SeccompCondition::new(argument, length, test, value as u64).step("seccomp")?;
    SeccompRule::new(vec![condition]).step("seccomp")
}

fn compile(calls: Calls, action: SeccompAction) -> io::Result<BpfProgram> {
    let machine = std::env::consts::ARCH.try_into().step("seccomp")?;
    let filter =
        SeccompFilter::new(calls, SeccompAction::Allow, action, machine).step("seccomp")?;
    let mut program: BpfProgram = filter.try_into().step("seccomp")?;
    // The x32 interface has the same calls under other numbers, from 2^30 up.
    let instruction =
        |code: u32, jf, k| seccompiler::sock_filter { code: code as u16, jt: 0, jf, k };
    let refuse_x32 = [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, 1, 1 << 30),
        instruction(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ];
    program.splice(0..0, refuse_x32);
    Ok(program)
}

/// Filters the supervisor, and so every job, at no cost per job.
///
/// The calls fail as "not implemented", which libraries take as the sign to use an older way.
pub fn confine_self() -> io::Result<()> {
    use SeccompCmpArgLen::Dword;
    use SeccompCmpOp::{MaskedEq, Ne};
    use libc::*;
    // SYS_setxattrat and SYS_removexattrat, which have one number on all machines.
    const NEW_XATTR_CALLS: [c_long; 2] = [463, 466];
    let network = [SYS_socket, SYS_io_uring_setup];
    // State that would outlive a case, or hold memory that no process is charged for.
    let state = [
        SYS_shmget,
        SYS_shmat,
        SYS_shmctl,
        SYS_msgget,
        SYS_msgsnd,
        SYS_msgrcv,
        SYS_msgctl,
        SYS_semget,
        SYS_semop,
        SYS_semtimedop,
        SYS_semctl,
        SYS_mq_open,
        SYS_mq_unlink,
        SYS_add_key,
        SYS_request_key,
        SYS_keyctl,
        SYS_memfd_create,
        SYS_memfd_secret,
        SYS_setxattr,
        SYS_lsetxattr,
        SYS_fsetxattr,
        SYS_removexattr,
        SYS_lremovexattr,
        SYS_fremovexattr,
    ];
    // clone3 hides its flags from the filter.
    let kernel = [
        SYS_unshare,
        SYS_setns,
        SYS_clone3,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_userfaultfd,
        SYS_ioprio_set,
    ];
    let mut calls = always(network.iter().chain(&state).chain(&NEW_XATTR_CALLS).chain(&kernel));
    calls.extend([
        (SYS_clone, vec![when(0, Dword, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER)?]),
        // One end of a datagram pair can send to any socket on the machine.
        (
            SYS_socketpair,
            vec![
                when(1, Dword, MaskedEq(0xf), SOCK_DGRAM)?,
                when(1, Dword, MaskedEq(0xf), SOCK_RAW)?,
            ],
        ),
        // These may change the caller, but no other process of the same user.
        (SYS_prlimit64, vec![when(0, Dword, Ne, 0)?]),
        (SYS_setpriority, vec![when(0, Dword, Ne, 0)?, when(1, Dword, Ne, 0)?]),
    ]);
    for call in
        [SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr]
    {
        calls.insert(call, vec![when(0, Dword, Ne, 0)?]);
    }
    seccompiler::apply_filter(&compile(calls, SeccompAction::Errno(ENOSYS as u32))?).step("seccomp")
}

/// Further filters for the tiers without namespaces, on the supervisor too: installing one in
/// each job would cost a sixth of a run.
///
/// A job that cannot leave its process group cannot outrun one signal to that group. Returns the
/// password with which a job's first process may still get a group of its own: `setsid` ignores
/// its arguments, but the filter sees them.
pub fn pin_process_groups() -> io::Result<u64> {
    let password = RandomState::new().hash_one(0);
    let mut calls = always(&[libc::SYS_setpgid]);
    let wrong = SeccompCondition::new(0, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, password)
        .step("seccomp")?;
    calls.insert(libc::SYS_setsid, vec![SeccompRule::new(vec![wrong]).step("seccomp")?]);
    ignore(calls).and(Ok(password))
}

/// Makes calls succeed without doing anything.
fn ignore(calls: Calls) -> io::Result<()> {
    seccompiler::apply_filter(&compile(calls, SeccompAction::Errno(0))?).step("seccomp")
}

/// Landlock does not guard a file's mode, owner or times, which matters to a job that shares
/// the instructor's uid.
pub fn guard_metadata(places: &Places) -> io::Result<()> {
    use libc::*;
    let mut ignored = always(&[SYS_fchown, SYS_fchownat]);
    #[cfg(target_arch = "x86_64")]
    ignored.extend(always(&[SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat]));
    ignored.insert(SYS_utimensat, vec![when(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Ne, 0)?]);
    ignore(ignored)?;

    // Started first, so that it is the one thread that the next filter does not bind.
    let (hand_over, listener) = mpsc::channel();
    let places = places.clone();
    std::thread::Builder::new()
        .spawn(move || listener.recv().map(|listener| chmod::serve(&listener, &places)))?;
    // The library has no action for notifying, so its action for tracing is rewritten.
    let mut program = compile(always(chmod::CALLS), SeccompAction::Trace(0))?;
    for instruction in program.iter_mut().filter(|instruction| instruction.k == SECCOMP_RET_TRACE) {
        instruction.k = SECCOMP_RET_USER_NOTIF;
    }
    let header = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    // SAFETY: the kernel only reads the program, whose instructions have the C layout.
    let descriptor = unsafe {
        syscall(
            SYS_seccomp,
            SECCOMP_SET_MODE_FILTER,
            SECCOMP_FILTER_FLAG_NEW_LISTENER,
            &raw const header,
        )
    };
    if descriptor < 0 {
        return Err(io::Error::last_os_error()).step("seccomp");
    }
    // SAFETY: the descriptor is new, so nothing else owns it.
    hand_over.send(unsafe { OwnedFd::from_raw_fd(descriptor as c_int) }).step("seccomp")
}
