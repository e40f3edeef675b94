//! Timing whole processes side by side.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub const GRADER: &str = env!("CARGO_BIN_EXE_cminus-grade");

/// A folder in memory, so that no figure depends on a disk.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").expect("/dev/shm is writable")
}

pub struct Sample {
    pub seconds: f64,
    #[allow(dead_code, reason = "each benchmark uses a part of this module")]
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

/// Runs a shell command in a folder. It must succeed.
pub fn measure(command: &str, folder: &Path) -> Sample {
    let start = Instant::now();
    let status = Command::new("time")
        .args(["-f", "%M %U %S", "-o", "peak", "sh", "-c", command])
        .current_dir(folder)
        .env("TMPDIR", folder)
        .stdout(Stdio::null())
        .status()
        .expect("GNU time is installed");
    let seconds = start.elapsed().as_secs_f64();
    assert!(status.success(), "{command}: {status}");
    let figures = std::fs::read_to_string(folder.join("peak")).unwrap();
    let figures: Vec<f64> = figures.split_whitespace().map(|word| word.parse().unwrap()).collect();
    Sample {
        seconds,
        cpu_seconds: figures[1] + figures[2],
        peak_megabytes: figures[0] * 1024.0 / 1e6,
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
