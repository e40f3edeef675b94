//! How a run ended, if not normally.

use crate::process::{Limit, Limits, signal_name};
use crate::record::Death;
use crate::record::StatedLimits;

pub fn death(death: &Death, stated: StatedLimits) -> String {
    let limits = Limits::for_cases(stated.cpu_seconds, stated.memory_mib, stated.output_mib);
    match death {
        Death::Signal(signal) => {
            let name = signal_name(*signal).unwrap_or("a fatal signal");
            format!("It crashed: {name} (signal {signal}).")
        }
        Death::Exception(class) => format!("It crashed: an uncaught {class}."),
        Death::Exceeded(Limit::Cpu) => {
            format!("It used more than {} s of CPU time.", limits.cpu_seconds)
        }
        Death::Exceeded(Limit::Idle) => {
            format!("It slept or waited for more than {} s.", limits.idle_seconds())
        }
        Death::Exceeded(Limit::Memory) => {
            format!("It used more than {} MiB of memory.", limits.memory_mib)
        }
        Death::Exceeded(Limit::Processes) => {
            format!("It started {} processes or threads.", limits.processes)
        }
        Death::Exceeded(Limit::Output) => {
            format!("It wrote a file of more than {} MiB.", limits.file_mib)
        }
        Death::Exceeded(Limit::Disk) => format!("It filled its {} MiB of disk.", limits.disk_mib),
    }
}
