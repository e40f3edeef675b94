//! Grading a class against starting the same runs and checking nothing, and against other runners.
//!
//! `cargo bench --bench class -- scale` measures 30 and 300 submissions instead.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{GRADER, measure, median};

const CASES: usize = 500;
const STUDENTS: usize = 8;
const ROUNDS: usize = 7;

const SCRIPTS: [(&str, &str); 3] = [
    ("the handout's one-liner", "./parser $1 $2\n"),
    ("any other run.sh", "set -u\n./parser \"$1\" \"$2\"\n"),
    ("a run.sh that writes into its folder", "./parser \"$1\" \"$2\"\necho done > log.$$\n"),
];

fn main() {
    let scratch = common::scratch();
    let (folder, jobs) = (scratch.path(), std::thread::available_parallelism().unwrap());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/class/_shared/parser.c");
    measure(
        &format!(
            "cc -O2 -o parser '{source}' && '{GRADER}' generate suite --count {CASES} --seed 1 --size large"
        ),
        folder,
    );
    if std::env::args().any(|argument| argument == "scale") {
        return scale(folder);
    }
    // A run that rejects its input makes xargs fail, which is of no interest here.
    let floor = format!(
        "cd class/0 && xargs -P{jobs} -n2 bash run.sh < ../../runs 2>/dev/null; rm -f log.*"
    );
    let compare = |name: &str, command: &str, rounds: usize| {
        let rounds: Vec<_> = (0..rounds)
            .map(|_| [command, &floor].map(|command| measure(command, folder).seconds))
            .collect();
        let (ratio, seconds) = (
            median(rounds.iter().map(|[own, floor]| own / floor)),
            median(rounds.iter().map(|[own, _]| *own)),
        );
        println!("{ratio:5.2}  {seconds:5.2} s  {name}");
    };
    println!("time ÷ floor, {jobs} jobs, {CASES} cases");
    for (title, script) in SCRIPTS {
        for students in [1, STUDENTS] {
            compare(
                &format!("cminus-grade, {title}, class of {students}"),
                &set_up(folder, students, script),
                ROUNDS,
            );
        }
    }
    set_up(folder, 1, SCRIPTS[0].1);
    for (name, command) in other_runners(folder, jobs.get()) {
        compare(&format!("{name}, {}, class of 1", SCRIPTS[0].0), &command, 3);
    }
}

fn cases(folder: &Path) -> Vec<String> {
    let files =
        walkdir::WalkDir::new(folder.join("suite")).sort_by_file_name().into_iter().flatten();
    files.filter_map(|file| Some(file.path().to_str()?.strip_suffix(".in")?.to_owned())).collect()
}

/// Writes a class of prebuilt parsers, since the floor builds nothing. Returns the command that grades it.
fn set_up(folder: &Path, students: usize, script: &str) -> String {
    measure("rm -rf class out reports; mkdir out", folder);
    let mut runs = String::new();
    for student in 0..students {
        let home = folder.join(format!("class/{student}"));
        fs::create_dir_all(&home).unwrap();
        fs::copy(folder.join("parser"), home.join("parser")).unwrap();
        fs::write(home.join("run.sh"), script).unwrap();
        runs.extend(
            cases(folder)
                .iter()
                .enumerate()
                .map(|(number, case)| format!("{case}.in ../../out/{student}-{number}\n")),
        );
    }
    fs::write(folder.join("runs"), runs).unwrap();
    format!(
        "'{GRADER}' suite {}",
        (0..students).map(|student| format!("--submission class/{student} ")).collect::<String>()
    )
}

/// Each does the same runs, unconfined, and compares the output in its own way.
fn other_runners(folder: &Path, jobs: usize) -> Vec<(&'static str, String)> {
    let root = folder.display();
    fs::create_dir_all(folder.join("lit")).unwrap();
    fs::write(folder.join("lit/lit.cfg"), "import lit.formats\nconfig.name = 'c'\nconfig.test_format = lit.formats.ShTest()\nconfig.suffixes = ['.test']\n").unwrap();
    // `cmp`, since lit replaces `diff` with a slow Python program of its own.
    for (number, case) in cases(folder).iter().enumerate() {
        let test =
            format!("RUN: cd {root}/class/0; bash run.sh {case}.in %t; cmp %t {case}.snapshot\n");
        fs::write(folder.join(format!("lit/{number}.test")), test).unwrap();
    }
    let run = format!("cd class/0; bash run.sh {root}/{{}} /dev/stdout 2>/dev/null; true");
    let runt = format!(
        "ver = {:?}\n[[tests]]\nname = 'c'\npaths = ['suite/*/*.in']\ncmd = {run:?}\n",
        version("runt").unwrap_or_default()
    );
    fs::write(folder.join("runt.toml"), runt).unwrap();
    measure(
        "for case in suite/*/*.in; do ./parser $case ${case%.in}.snapshot 2>/dev/null; cp ${case%.in}.snapshot ${case%.in}.expect; done",
        folder,
    );
    let serial = "cd class/0; while read in out; do bash run.sh $in $out 2>/dev/null; cmp -s $out ${in%.in}.snapshot || exit; done < ../../runs";
    let mut runners = vec![("shell loop", serial.to_owned())];
    for (name, command) in
        [("lit", format!("lit -j{jobs} lit")), ("runt", format!("runt -j {jobs} ."))]
    {
        match version(name) {
            Some(_) => runners.push((name, command)),
            None => println!("skipped: {name} is not installed"),
        }
    }
    runners
}

fn version(tool: &str) -> Option<String> {
    let output = Command::new(tool).arg("--version").output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).split_whitespace().last()?.to_owned())
}

fn scale(folder: &Path) {
    // Each of these students has a wrong label of their own, so no evidence can be shared.
    for (title, is_wrong) in
        [("correct parsers", false), ("parsers that fail every valid case", true)]
    {
        for students in [30, 300] {
            let grade = set_up(folder, students, SCRIPTS[0].1);
            for student in (0..students).filter(|_| is_wrong) {
                let mut parser = fs::read(folder.join("parser")).unwrap();
                let label =
                    parser.windows(15).position(|bytes| bytes == b"fun-declaration").unwrap();
                parser[label..label + 3].copy_from_slice(format!("{student:03}").as_bytes());
                fs::write(folder.join(format!("class/{student}/parser")), parser).unwrap();
            }
            let sample = measure(&format!("{grade} || [ $? = 1 ]"), folder);
            let page = fs::metadata(folder.join("reports/index.html")).unwrap().len() as f64 / 1e6;
            println!(
                "{students} {title} × {CASES} cases: {:.1} s, peak {:.0} MB, index.html {page:.1} MB",
                sample.seconds, sample.peak_megabytes
            );
        }
    }
}
