//! Grading against the floor: starting the same runs with `xargs`, and checking nothing.

use crate::common::{Sample, median};
use crate::course::{Course, REPOSITORY, cases, cores, example_compiler, example_parser};
use crate::runners;

pub const ONE_LINE: &str = "./parser $1 $2\n";
pub const TWO_LINES: &str = "set -u\n./parser \"$1\" \"$2\"\n";
pub const NEEDS_BASH: &str = "[ $# = 2 ] || exit 2\n./parser \"$1\" \"$2\"\n";
pub const WRITES_FILE: &str = "./parser \"$1\" \"$2\"\necho done > log.$$\n";

const CASES: usize = 500;
/// For parsers that take tens of milliseconds to start.
const FEWER_CASES: usize = 150;

/// Prints the medians over pairs of `work` and the floor, which runs `class/0` for each student.
fn compare(
    course: &Course,
    title: &str,
    students: usize,
    rounds: usize,
    work: impl Fn() -> Sample,
) {
    let cases = cases(course.folder());
    let runs = (0..students * cases.len())
        .map(|number| format!("{}.in ../out/{number}\n", cases[number % cases.len()]));
    course.write("runs", runs.collect::<String>());
    // In a copy, where it may keep caches. A parser that rejects its input makes xargs fail.
    let run = match course.folder().join("floor.sh").exists() {
        true => "../floor.sh",
        false => "run.sh",
    };
    let floor = format!("cd floor; xargs -P{} -n2 bash {run} < ../runs 2>/dev/null; true", cores());
    let pair = |_| {
        course.run("rm -rf out floor; mkdir out; cp -a class/0 floor");
        [work(), course.run(&floor)]
    };
    let pairs: Vec<_> = (0..rounds).map(pair).collect();
    println!(
        "  {:.2} of the floor's time, {:.2} of its CPU time, {:5.2} s: {title}",
        median(pairs.iter().map(|[own, floor]| own.seconds / floor.seconds)),
        median(pairs.iter().map(|[own, floor]| own.cpu_seconds / floor.cpu_seconds)),
        median(pairs.iter().map(|[own, _]| own.seconds)),
    );
}

fn compare_grader(course: &Course, students: usize, rounds: usize, tier: &str) {
    let arguments = format!("suite --sandbox {tier}{}", course.multiply(students));
    let title = format!("class of {students}, {} cases", cases(course.folder()).len());
    compare(course, &title, students, rounds, || course.grade(&arguments, 0));
}

fn native_course(script: &str) -> Course {
    let course = Course::new(CASES);
    course.prebuilt("class/0", &example_parser(), script);
    course
}

pub fn native(script: &str, tier: &str) {
    let course = native_course(script);
    compare_grader(&course, 1, 5, tier);
    compare_grader(&course, 8, 3, tier);
}

/// The suite's own `run`, with redirections.
pub fn run_line() {
    let line = r#"./parser /dev/stdin /dev/stdout < "$1" > "$2""#;
    let course = native_course(line);
    course.write("suite/cminus-grade.toml", format!("run = '{line}'"));
    compare_grader(&course, 1, 5, "namespaces");
    compare_grader(&course, 8, 3, "namespaces");
}

/// With one of the tests' parsers, built beforehand since the floor builds nothing.
fn toolchain_course(name: &str) -> Course {
    let course = Course::new(FEWER_CASES);
    course.run(&format!(
        "mkdir class && cp -r '{REPOSITORY}/tests/fixtures/toolchains/{name}' class/0 && \
         cd class/0 && bash compile.sh && rm compile.sh"
    ));
    course
}

pub fn java() {
    compare_grader(&toolchain_course("java"), 1, 3, "namespaces");
}

pub fn ply(ships_tables: bool) {
    let course = toolchain_course("ply");
    if ships_tables {
        course.run(
            "cd class/0; for run in 1 2; do bash run.sh /dev/null ../../tree; done 2>&1; true",
        );
    }
    compare_grader(&course, 1, 3, "namespaces");
}

/// With `has_own_run`, the course copies each case to one file, and reads the tree from another.
pub fn python(has_own_run: bool) {
    let course = Course::new(FEWER_CASES);
    course.run(&format!("mkdir class; cp -r '{REPOSITORY}/tests/fixtures/python' class/0"));
    // The floor must start the same Python, whatever is on its PATH.
    let script = match has_own_run {
        true => r#"cp "$1" input.txt; /usr/bin/python3 descent.py input.txt tree.txt"#,
        false => "/usr/bin/python3 descent.py $1 $2",
    };
    course.write("class/0/run.sh", script);
    if has_own_run {
        let settings = format!("run = '{script}'\n[[output]]\nfrom = 'tree.txt'");
        course.write("suite/cminus-grade.toml", settings);
    }
    compare_grader(&course, 1, 3, "namespaces");
}

pub fn codegen() {
    let course = Course::for_codegen(300);
    course.prebuilt("class/0", &example_compiler(), ONE_LINE);
    course.write("floor.sh", ". ./run.sh; exec spim -file $2 < ${1%.in}.stdin > $2.printed\n");
    compare_grader(&course, 1, 5, "namespaces");
}

pub fn other_runners() {
    let course = native_course(ONE_LINE);
    for (name, command) in runners::others(course.folder(), cores()) {
        compare(&course, name, 1, 3, || course.run(&command));
    }
}
