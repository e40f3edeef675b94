//! A sandbox's jobs, seen from the library. A supervisor is its own caller started again, so this
//! test needs a `main` of its own.

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use cminus_grade::process::{
    self, Confinement, Ending, Job, Limit, Limits, Patience, Purpose, Sandbox,
};

const TWO_LOOPS: &str = "#include <ctype.h>\n#include <stdio.h>\nvolatile int n;\n\
    __attribute__((aligned(1024))) void skip(void) { while (getchar() != '*') n++; }\n\
    __attribute__((aligned(1024))) void spin(void) { for (;;) n++; }\n\
    int main(int count, char **words) { if (*words[1] == '1') skip(); else spin(); }";

fn words(line: &[&str]) -> Vec<OsString> {
    line.iter().map(OsString::from).collect()
}

fn a_filter_reads_its_input_and_prints_its_output(sandbox: &mut Sandbox) {
    let command = words(&["sh", "-c", "cat $0 -; echo $# >&2"]);
    let run = sandbox.run(&Job::filter(&command, "file, ", "typed")).unwrap();
    assert_eq!((run.output(), run.stderr.as_str()), (&b"file, typed"[..], "0\n"));
    let run = sandbox.run(&Job::filter(&words(&["yes"]), "", "")).unwrap();
    assert_eq!(run.ending, Ending::Exceeded(Limit::Output));
}

fn a_job_stops_at_its_own_limits_and_says_where(sandbox: &mut Sandbox) {
    let mut stop = |line: &[&str], limit| {
        let patience = Some(Patience { cpu_seconds: 0.015, idle_seconds: 0.05 });
        let run = sandbox.run(&Job { patience, ..Job::case(&words(line), "") }).unwrap();
        assert_eq!(run.ending, Ending::Exceeded(limit));
        assert!(run.cpu_seconds < 1.0, "{}", run.cpu_seconds);
        run.stopped_at
    };
    let places = ["1", "2", "2"].map(|which| stop(&["./loops", which], Limit::Cpu).unwrap());
    assert!(places[0] != places[1] && places[1] == places[2], "{places:?}");
    assert_eq!(stop(&["sh", "-c", "sleep 9"], Limit::Idle), None);
}

fn main() -> ExitCode {
    if std::env::args().any(|word| word == process::SUPERVISOR_ARGUMENT) {
        return process::supervise();
    }
    let confinement = Confinement::none().unwrap();
    let home = confinement.scratch().unwrap();
    std::fs::write(home.path().join("loops.c"), TWO_LOOPS).unwrap();
    let built =
        Command::new("cc").args(["-o", "loops", "loops.c"]).current_dir(home.path()).status();
    assert!(built.unwrap().success());
    let limits = Limits::for_cases(5.0, 256, 1);
    let mut sandbox = confinement.start(home.path(), "".as_ref(), Purpose::Cases, limits).unwrap();
    a_filter_reads_its_input_and_prints_its_output(&mut sandbox);
    a_job_stops_at_its_own_limits_and_says_where(&mut sandbox);
    ExitCode::SUCCESS
}
