//! The few `ptrace` requests that the supervisor makes. It reads and writes a job's memory by
//! them alone, as root in a container may not open /proc/PID/mem of another user.

use std::ffi::c_int;
use std::io;

use super::calls::Interface;

const WORD: usize = size_of::<usize>();
const GET_SYSCALL_INFO: c_int = 0x420e;

/// A traced thread that is stopped. It may be killed at any time, so every request can fail.
#[derive(Clone, Copy)]
pub struct Tracee(pub i32);

/// The kernel's `ptrace_syscall_info`.
#[derive(Default)]
#[repr(C)]
pub struct Position {
    stage: u8,
    interface: u32,
    pub instruction: u64,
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

    /// Its memory from an address on, as far as that can be read.
    pub fn bytes_from(self, address: u64) -> impl Iterator<Item = u8> {
        let word_at = move |address: usize| {
            let mut word = [0u8; WORD];
            // SAFETY: the kernel writes one word, to a buffer of that size.
            let status = unsafe {
                let request = libc::PTRACE_PEEKDATA;
                libc::syscall(libc::SYS_ptrace, request, self.0, address, word.as_mut_ptr())
            };
            (status == 0).then_some(word)
        };
        let skipped = address as usize % WORD;
        let addresses = (address as usize - skipped..usize::MAX).step_by(WORD);
        addresses.map_while(word_at).flatten().skip(skipped)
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
        if !cfg!(target_arch = "x86_64") {
            return Err(io::ErrorKind::Unsupported.into());
        }
        // The places of the registers in the kernel's `user_regs_struct`.
        let registers = match interface {
            Interface::Native => [14, 13, 12, 7, 9, 8],
            Interface::I386 => [5, 11, 12, 13, 14, 4],
        };
        self.tell(libc::PTRACE_POKEUSER as c_int, registers[index] * WORD, value as usize)
    }
}
