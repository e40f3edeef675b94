//! The README's commands, as a new user would type them.

use crate::support::*;

/// Its `cargo` commands are run by .ci/run, since a test cannot run `cargo test`.
#[test]
fn the_readmes_commands_work() {
    let dir = Dir::new();
    dir.sh(&format!("cp -r '{}' examples", repo("examples").display()));
    let readme = std::fs::read_to_string(repo("README.md")).unwrap();
    let blocks = readme.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let commands: Vec<_> =
        blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("cminus-grade ")).collect();
    assert!(commands.len() >= 5);
    for command in commands {
        // Status 1 only says that some student failed some case.
        dir.sh(&format!("$GRADER {} || [ $? = 1 ]", command.split('#').next().unwrap()));
    }
    assert!(
        dir.read("upload.csv").contains("101,ada,Compilers,50.00\n")
            && dir.path("reports/findings/hana").exists()
    );
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let dir = Dir::new();
    for command in [
        "",
        "parse",
        "diff",
        "bless",
        "probe",
        "audit",
        "generate",
        "merge",
        "export canvas",
        "export moodle",
        "export gradescope",
    ] {
        dir.run(&format!("{command} --help")).exits(0).says("Example");
    }
    dir.sh("$GRADER completions bash > script; source ./script; cat script").says("--time-limit");
}
