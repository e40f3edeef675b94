//! A class that is a folder of clones.

use serde_json::json;

use crate::regrade::scores;
use crate::support::*;

const EXPORT: &str = "export canvas reports --sheet sheet.csv --out upload.csv";
const LATE: &str = "[late]\ndue = 2027-03-01T23:59:00-05:00\nper-day = 10";

fn with_class(logins: &[&str]) -> Dir {
    let dir = Dir::with_suite();
    for login in logins {
        dir.write(&format!("class/pa1-{login}/run.sh"), RIGHT);
    }
    dir.write("sheet.csv", std::fs::read(repo("examples/gradebook.csv")).unwrap());
    dir
}

#[test]
#[ignore = "needs git"]
fn a_clone_is_as_late_as_its_last_commit_and_nothing_that_it_configures_runs() {
    let dir = with_class(&["a", "b", "c", "d", "e"]);
    dir.write("suite/cminus-grade.toml", LATE);
    let commit = r#"export GIT_CONFIG_GLOBAL=/dev/null; cd class
        commit() {
            git -C pa1-$1 add .
            GIT_COMMITTER_DATE=$2 git -C pa1-$1 -c user.name=S -c user.email=s@example.edu \
                commit -q --allow-empty -m Work --date 2027-01-01T00:00:00Z
        }"#;
    dir.script("trap", &format!("touch '{}'", dir.path("ran").display()));
    // Loose, packed, detached, with SHA-256, and with no commit.
    dir.sh(&format!(
        "trap=$PWD/trap; {commit}
        for name in a b c e; do git init -q pa1-$name; done; git init -q --object-format=sha256 pa1-d
        commit a 2027-03-02T13:59:30+09:00
        commit b 2027-02-01T00:00:00Z; commit b 2027-03-02T05:00:00Z; git -C pa1-b gc -q
        commit c 2027-03-03T12:00:00Z; commit c 2027-03-09T12:00:00Z; git -C pa1-c checkout -q @~
        commit d 2027-03-04T12:00:00Z
        for key in core.fsmonitor core.pager gpg.program; do git -C pa1-a config $key $trap; done
        git -C pa1-a config log.showSignature true; cp $trap pa1-a/.git/hooks/post-index-change"
    ));
    dir.run("suite --class class")
        .says("folder with git repositories")
        .says("A student can set that");
    let results = dir.results();
    assert_eq!(scores(&results), [100.0, 90.0, 80.0, 70.0, 100.0]);
    assert_eq!(results.0["untimed"], json!(["pa1-e"]));
    assert!(!dir.path("ran").exists());

    dir.sh(&format!("{commit}\ncommit b 2027-03-03T12:00:00Z"));
    dir.run(EXPORT).exits(2).says("time or the owner of pa1-b's hand-in has changed");
    dir.run("regrade").says("Changed pa1-b: 90.00 → 80.00 (2 days late)");
    dir.sh("cd class; truncate -s 40 pa1-b/.git/objects/??/* pa1-d/.git/objects/??/*");
    assert_eq!(dir.grade("regrade").0["untimed"], json!(["pa1-b", "pa1-d", "pa1-e"]));
}

#[test]
fn a_roster_is_read_by_its_headings() {
    let dir = with_class(&["Bob", "dev", "jim-bob", "octo"]);
    dir.write("a.csv", "student,add\nada,-10\nocto,-20");
    // The hosts' numbers and names are those of other students in the sheet.
    let classroom = "identifier,github_username,github_id,name
        ada,bob,103,\"Castell, Cleo\"\nben,octo,104,\ncleo,,,\ngone,nobody,7,";
    let own = "Section 1\nSection;GitHub login;Student ID\nA;@octo;102\nA;BOB;ada";
    for roster in [classroom, own, "email,username\nada,bob\nben,octo"] {
        let results = dir
            .write("roster.csv", roster)
            .grade("suite --class class --roster roster.csv --adjust a.csv");
        assert_eq!(scores(&results), [90.0, 100.0, 100.0, 80.0], "{roster}");
        dir.run(EXPORT)
            .exits(0)
            .says("add a row to the roster):\n  pa1-dev\n  pa1-jim-bob\n")
            .says("Wrote 2 grades");
        let upload = dir.read("upload.csv");
        assert!(upload.contains("ada,Compilers,45.00") && upload.contains("ben,Compilers,40.00"));
    }
    let teams =
        "github_username,roster_identifier,student_repository_name\nx,ada,pa1-octo\ny,ben,pa1-octo";
    dir.write("roster.csv", teams).write("a.csv", "student,add\ny,-2").run(EXPORT).exits(2);
    dir.grade("regrade");
    dir.run(EXPORT).exits(0);
    assert_eq!(dir.read("upload.csv").matches("Compilers,49.00").count(), 2);
}
