//! The students' kit, unzipped and run as a student would.

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::*;

fn check(dir: &Dir, user: Option<u32>, within: &str, script: &str, hand_in: &str) -> Ran {
    let mut command = Command::new("bash");
    command.args([script, hand_in]).current_dir(dir.path(within));
    if let Some(user) = user {
        command.uid(user).gid(user);
    }
    command.output().unwrap().into()
}

#[test]
fn the_kit_gives_the_instructors_verdicts_and_holds_no_secret() {
    let dir = Dir::with_suite();
    dir.write("suite/secret-case.in", "int secretword;").write("suite/other.in", "int a;");
    dir.write("suite/cminus-grade.toml", "hidden = ['secret*']\n[weights]\n'[sv]*' = 2");
    dir.write("class/my parser/run.sh", RIGHT);
    let instructors = dir.grade("suite --class class");
    dir.run("export kit suite --out kit.zip").exits(0).says("3 visible cases");
    let mut kit = zip::ZipArchive::new(std::fs::File::open(dir.path("kit.zip")).unwrap()).unwrap();
    kit.extract(dir.path("class/my parser")).unwrap();
    dir.sh("chmod -R a+rX .; find class -type f -exec chmod 644 {} +");
    dir.sh("cd class/my*; { find .; grep -r '' cminus-kit/suite check.sh; } > ../../all");
    assert!(!dir.read("all").contains("secret") && !dir.read("all").contains("[sv]"));

    // The kit lies in the project itself. `valid` weighs 2, and `other` fails.
    check(&dir, None, "class/my parser", "check.sh", ".").exits(1).says("score 75.00");
    let report = "class/my parser/cminus-kit/report";
    let mut visible = instructors.verdicts("my parser");
    visible.remove(2);
    assert_eq!(Results(dir.json(&format!("{report}/results.json"))).verdicts("my parser"), visible);
    let cause = instructors.of("my parser")["visible_causes"][0]["id"].as_str().unwrap();
    assert!(dir.read(&format!("{report}/results.json")).contains(cause));
    assert!(dir.read(&format!("{report}/feedback.html")).contains("int a;"));

    let (script, stranger) = ("class/my parser/check.sh", is_root().then_some(65534));
    let unconfined =
        without_namespaces(true, || check(&dir, stranger, "", script, "class/my parser"));
    let page = unconfined.text.rsplit("Your page: ").next().unwrap().trim().to_owned();
    unconfined.exits(1).says("score 75.00").says("ran without one");
    std::fs::remove_dir_all(page.strip_suffix("/feedback.html").unwrap()).unwrap();
    check(&dir, None, "", script, "nowhere").exits(2).says("nowhere");

    dir.write("suite/cminus-grade.toml", "hidden = ['*']");
    dir.run("export kit suite --out kit.zip").exits(2).says("hidden");
}
