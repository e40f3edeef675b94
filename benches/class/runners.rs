//! Other ways to run a suite.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::measure;
use crate::course::cases;

/// Each does the same runs, unconfined, and compares the output in its own way.
pub fn others(folder: &Path, jobs: usize) -> Vec<(&'static str, String)> {
    let root = folder.display();
    fs::create_dir_all(folder.join("lit")).unwrap();
    fs::write(
        folder.join("lit/lit.cfg"),
        "import lit.formats\nconfig.name = 'c'\n\
        config.test_format = lit.formats.ShTest()\nconfig.suffixes = ['.test']\n",
    )
    .unwrap();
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
        "for case in suite/*/*.in; do class/0/parser $case ${case%.in}.snapshot 2>/dev/null; \
         cp ${case%.in}.snapshot ${case%.in}.expect; done",
        folder,
    );
    let serial = "cd floor; while read in out; do bash run.sh $in $out 2>/dev/null; \
        cmp -s $out ${in%.in}.snapshot || exit; done < ../runs";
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
