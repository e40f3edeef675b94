//! The few `ptrace` requests that the supervisor makes. It reads and writes a job's memory by
//! them alone, as root in a container may not open /proc/PID/mem of another user.

use std::ffi::c_int;
use std::io;
use std::time::{Duration, Instant};

use super::calls::Interface;

const WORD: usize = size_of::<usize>();
const GET_SYSCALL_INFO: c_int = 0x420e;
/// How a stop at a system call is told from a SIGTRAP.
pub const AT_CALL: c_int = libc::SIGTRAP | 0x80;
/// Places in the kernel's `user_regs_struct`.
const RESULT: usize = 10;
const CALL: usize = 15;
const INSTRUCTION: usize = 16;

/// A traced thread that is stopped. It may be killed at any time, so every request can fail.
#[derive(Clone, Copy)]
pub struct Tracee(pub i32);

/// The kernel's `ptrace_syscall_info`.
#[derive(Default)]
#[repr(C)]
pub struct Position {
    stage: u8,
    interface: u32,
    instruction: u64,
    pub stack: u64,
    number: u64,
    pub arguments: [u64; 6],
}

impl Position {
    pub fn interface(&self) -> Interface {
        Interface::of(self.interface)
    }

    /// The system call that the thread is about to make.
    pub fn call(&self) -> Option<&'static str> {
        const ENTRY: u8 = 1;
        const SECCOMP: u8 = 3;
        let name = self.interface().name(self.number as usize);
        name.filter(|_| matches!(self.stage, ENTRY | SECCOMP))
    }
}

#[derive(Clone, Copy)]
pub enum Next {
    Event,
    Call,
    Instruction,
}

/// Makes the parent this process's tracer.
pub fn trace_me() -> io::Result<()> {
    Tracee(0).tell(libc::PTRACE_TRACEME as c_int, 0, 0)
}

impl Tracee {
    /// For the requests that write nothing to this process's memory.
    fn tell(self, request: c_int, address: usize, data: usize) -> io::Result<()> {
        // SAFETY: none of these requests takes a pointer into this process.
        let status = unsafe { libc::syscall(libc::SYS_ptrace, request, self.0, address, data) };
        if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    /// Extends the tracing to everything that it starts. All of that dies with the supervisor.
    pub fn follow(self) {
        let options = libc::PTRACE_O_TRACEFORK
            | libc::PTRACE_O_TRACEVFORK
            | libc::PTRACE_O_TRACECLONE
            | libc::PTRACE_O_TRACEEXEC
            | libc::PTRACE_O_TRACESECCOMP
            | libc::PTRACE_O_TRACESYSGOOD
            | libc::PTRACE_O_EXITKILL;
        let _ = self.tell(libc::PTRACE_SETOPTIONS as c_int, 0, options as usize);
    }

    pub fn resume(self, next: Next, signal: c_int) {
        let request = match next {
            Next::Event => libc::PTRACE_CONT,
            Next::Call => libc::PTRACE_SYSCALL,
            Next::Instruction => libc::PTRACE_SINGLESTEP,
        };
        let _ = self.tell(request as c_int, 0, signal as usize);
    }

    /// At the stop after a `fork` or its kin: the new task.
    pub fn offspring(self) -> Option<i32> {
        let (request, mut task) = (libc::PTRACE_GETEVENTMSG, 0usize);
        // SAFETY: the kernel writes one word, to a local of that size.
        let status =
            unsafe { libc::syscall(libc::SYS_ptrace, request, self.0, 0usize, &raw mut task) };
        (status == 0).then_some(task as i32)
    }

    pub fn position(self) -> Option<Position> {
        let mut position = Position::default();
        // SAFETY: the kernel writes at most the given size, and any bytes make a `Position`.
        let size = unsafe {
            let (size, place) = (size_of::<Position>(), &raw mut position);
            libc::syscall(libc::SYS_ptrace, GET_SYSCALL_INFO, self.0, size, place)
        };
        (size > 0).then_some(position)
    }

    pub fn word_at(self, address: u64) -> Option<u64> {
        let mut word = 0usize;
        // SAFETY: the kernel writes one word, to a local of that size.
        let status = unsafe {
            libc::syscall(libc::SYS_ptrace, libc::PTRACE_PEEKDATA, self.0, address, &raw mut word)
        };
        (status == 0).then_some(word as u64)
    }

    pub fn put_word(self, address: u64, word: u64) -> io::Result<()> {
        self.tell(libc::PTRACE_POKEDATA as c_int, address as usize, word as usize)
    }

    /// Its memory from an address on, as far as that can be read.
    pub fn bytes_from(self, address: u64) -> impl Iterator<Item = u8> {
        let skipped = address as usize % WORD;
        let addresses = (address - skipped as u64..u64::MAX).step_by(WORD);
        let words = addresses.map_while(move |address| self.word_at(address));
        words.flat_map(|word| (word as usize).to_ne_bytes()).skip(skipped)
    }

    /// Writes a C string that ends below `end`, and returns where it starts.
    pub fn put_string(self, text: &[u8], end: u64) -> io::Result<u64> {
        let mut bytes = text.to_vec();
        bytes.resize((text.len() / WORD + 1) * WORD, 0);
        let start = (end as usize).saturating_sub(bytes.len()) / WORD * WORD;
        for (index, word) in bytes.as_chunks::<WORD>().0.iter().enumerate() {
            let word = usize::from_ne_bytes(*word);
            self.tell(libc::PTRACE_POKEDATA as c_int, start + index * WORD, word)?;
        }
        Ok(start as u64)
    }

    pub fn set_argument(self, interface: Interface, index: usize, value: u64) -> io::Result<()> {
        let registers = match interface {
            Interface::Native => [14, 13, 12, 7, 9, 8],
            Interface::I386 => [5, 11, 12, 13, 14, 4],
        };
        self.set_register(registers[index], value)
    }

    /// At a filtered call: skips it, and gives it this result.
    pub fn answer(self, result: u64) -> io::Result<()> {
        self.set_register(CALL, u64::MAX).and_then(|()| self.set_register(RESULT, result))
    }

    /// Before a call: goes to its end without making it.
    pub fn skip_call(self) -> Option<()> {
        self.set_register(CALL, u64::MAX).ok()?;
        self.run_to_call()
    }

    /// Makes a call that does not block, with the instruction that made `other`. `None` if it fails.
    pub fn make_call(self, other: &Position, name: &str, arguments: &[u64]) -> Option<u64> {
        self.aim(other, Interface::Native.number(name)? as u64, arguments).ok()?;
        self.run_to_call().and_then(|()| self.run_to_call())?;
        // After a call, its result is in this place.
        self.position().map(|after| after.number).filter(|&result| result as i64 >= 0)
    }

    /// Goes on from before a call that was skipped.
    pub fn repeat_call(self, call: &Position) -> Option<()> {
        self.aim(call, call.number, &call.arguments).ok()?;
        self.resume(Next::Event, 0);
        Some(())
    }

    fn aim(self, other: &Position, number: u64, arguments: &[u64]) -> io::Result<()> {
        const SYSCALL_BYTES: u64 = 2;
        self.set_register(INSTRUCTION, other.instruction - SYSCALL_BYTES)?;
        self.set_register(CALL, u64::MAX)?;
        self.set_register(RESULT, number)?;
        let mut arguments = arguments.iter().enumerate();
        arguments.try_for_each(|(index, &value)| self.set_argument(Interface::Native, index, value))
    }

    /// To the next start or end of a call. `None` if a signal comes between.
    fn run_to_call(self) -> Option<()> {
        loop {
            self.resume(Next::Call, 0);
            let status = self.next_stop().filter(|&status| libc::WIFSTOPPED(status))?;
            if status >> 16 == 0 {
                return (libc::WSTOPSIG(status) == AT_CALL).then_some(());
            }
        }
    }

    /// Replaces its next instructions with an exit, and lets it go on.
    pub fn exit(self, status: c_int) -> Option<()> {
        // mov edi, STATUS; mov eax, 231; syscall
        let code = [0xbf, status as u8, 0, 0, 0, 0xb8, 231, 0, 0, 0, 0x0f, 0x05, 0, 0, 0, 0];
        let places = (self.position()?.instruction..).step_by(8);
        for (at, word) in places.zip(code.as_chunks().0) {
            self.put_word(at, u64::from_ne_bytes(*word)).ok()?;
        }
        self.resume(Next::Event, 0);
        Some(())
    }

    /// The status of its next stop, or of its end. `None` after some seconds, since another process
    /// of the job can make it block. This uses up the signals of other children.
    pub fn next_stop(self) -> Option<c_int> {
        let (mut status, deadline) = (0, Instant::now() + Duration::from_secs(3));
        // SAFETY: an all-zero set is the empty one, and each pointer is null or to a local of the
        // right type.
        unsafe {
            let (mut signals, pause) =
                (std::mem::zeroed(), libc::timespec { tv_sec: 0, tv_nsec: 20_000_000 });
            libc::sigaddset(&mut signals, libc::SIGCHLD);
            loop {
                match libc::waitpid(self.0, &mut status, libc::__WALL | libc::WNOHANG) {
                    0 if Instant::now() < deadline => {
                        libc::sigtimedwait(&signals, std::ptr::null_mut(), &pause)
                    }
                    task => return (task > 0).then_some(status),
                };
            }
        }
    }

    fn set_register(self, place: usize, value: u64) -> io::Result<()> {
        if !cfg!(target_arch = "x86_64") {
            return Err(io::ErrorKind::Unsupported.into());
        }
        self.tell(libc::PTRACE_POKEUSER as c_int, place * WORD, value as usize)
    }

    #[cfg(target_arch = "x86_64")]
    pub fn registers(self) -> Option<libc::user_regs_struct> {
        // SAFETY: the structure is plain numbers, and is the one that the kernel writes.
        unsafe {
            let mut registers: libc::user_regs_struct = std::mem::zeroed();
            let request = libc::PTRACE_GETREGS;
            let status = libc::syscall(libc::SYS_ptrace, request, self.0, 0, &raw mut registers);
            (status == 0).then_some(registers)
        }
    }

    /// Runs one instruction, which must not block. The error is the status of any other stop, or
    /// of its end.
    pub fn step(self) -> Result<(), c_int> {
        self.resume(Next::Instruction, 0);
        let mut status = 0;
        // SAFETY: the pointer is to a local of the right type.
        unsafe { libc::waitpid(self.0, &mut status, libc::__WALL) };
        if status == libc::W_STOPCODE(libc::SIGTRAP) { Ok(()) } else { Err(status) }
    }
}
