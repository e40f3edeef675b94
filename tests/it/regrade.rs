//! Regrading: what runs again, what is remembered, and what export refuses.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

const RANDOM: &str = "cat /proc/sys/kernel/random/uuid";
const EXPORT: &str = "export canvas reports --sheet sheet.csv --out upload.csv";

/// ada and ben are right, and cleo rejects everything. Each build, and each of cleo's runs, logs a
/// random number.
fn with_class() -> Dir {
    let dir = Dir::with_suite();
    for (name, run) in [("ada", RIGHT), ("ben", RIGHT), ("cleo", &format!("{RANDOM} >&2"))] {
        dir.write(&format!("class/{name}/compile.sh"), format!("{RANDOM}; cp p.sh built.sh"));
        dir.write(&format!("class/{name}/p.sh"), run);
        dir.write(&format!("class/{name}/run.sh"), ". ./built.sh");
    }
    let sheet = std::fs::read(repo("examples/gradebook.csv")).unwrap();
    dir.write("sheet.csv", sheet);
    dir
}

fn builds(results: &Results) -> Vec<&str> {
    column(&results.0["submissions"], "build_log")
}

fn rebuilt(before: &Results, now: &Results) -> Vec<bool> {
    builds(before).iter().zip(builds(now)).map(|(before, now)| *before != now).collect()
}

fn run_stamp<'a>(results: &'a Results, case: &str) -> &'a str {
    let cases = results.of("cleo")["cases"].as_array().unwrap();
    let case = cases.iter().find(|result| result["name"] == case).unwrap();
    case["evidence"]["stderr"].as_str().unwrap()
}

pub fn scores(results: &Results) -> Vec<f64> {
    let score = |name| results.of(name)["score"].as_f64().unwrap_or(-1.0);
    results.names().into_iter().map(score).collect()
}

#[test]
fn a_new_policy_runs_nothing_and_a_new_case_only_itself() {
    let dir = with_class();
    dir.write("suite/spare.in", "@");
    let first = dir.grade("suite --class class");
    let settings = "scoring = 'plain'\nhidden = ['invalid']\n[weights]\nvalid = 3";
    dir.write("suite/cminus-grade.toml", settings).write("a.csv", "student,add\nben,-5");
    dir.sh("rm suite/spare.in");
    dir.run("regrade --adjust a.csv")
        .says("Changed ben: 100.00 → 95.00 (its adjustment changed)")
        .says("Changed cleo: 0.00 → 25.00 (1 case removed; 1 case with a new weight;");
    dir.write("suite/more.in", "int a;");
    let now = dir.grade("regrade");
    assert_eq!(scores(&now), [80.0, 75.0, 20.0]);
    assert_eq!(
        (builds(&now), run_stamp(&now, "valid")),
        (builds(&first), run_stamp(&first, "valid"))
    );
    assert_eq!(run_stamp(&now, "more").trim().len(), 36);
}

#[test]
fn a_changed_hand_in_fix_limit_or_toolchain_is_never_served_from_the_cache() {
    let dir = with_class();
    dir.write("tools/a", "");
    let mut last = dir.grade("suite --class class --toolchain tools");
    for (file, text, flags, expected) in [
        ("notes", "", "", [false; 3]),
        ("class/ada/notes", "", "", [true, false, false]),
        ("fixes/ben,cleo/notes", "", "--fixes fixes", [false, true, true]),
        ("fixes/ben,cleo/notes", "more", "", [false, true, true]),
        ("notes", "", "--only ben", [false, true, false]),
        ("suite/cminus-grade.toml", "time-limit = 3", "", [true; 3]),
        ("tools/a", "newer", "", [true; 3]),
    ] {
        let now = dir.write(file, text).grade(&format!("regrade {flags}"));
        assert_eq!(rebuilt(&last, &now), expected, "{file} {flags}");
        last = now;
    }
    assert_eq!(dir.path("reports/.cminus-grade/cache").read_dir().unwrap().count(), 3);
}

#[test]
fn a_damaged_or_deleted_cache_changes_no_grade() {
    let dir = with_class();
    dir.grade("suite --class class");
    for (number, damage) in
        ["truncate -s 0 */build/files/built.sh", "truncate -s 40 */record", "rm -r *"]
            .into_iter()
            .enumerate()
    {
        dir.sh(&format!("cd reports/.cminus-grade/cache; {damage}"));
        dir.write(&format!("suite/{number}.in"), format!("{MAIN}/* {number} */"));
        assert_eq!(scores(&dir.grade("regrade")), [100.0, 100.0, 0.0], "{damage}");
    }
}

#[test]
fn a_submission_cannot_read_the_cache() {
    let dir = with_class();
    let look = format!(
        "ls {} && echo SEEN; echo tried",
        dir.path("reports/.cminus-grade/cache").display()
    );
    dir.grade("suite --class class");
    let results = dir.write("class/ada/compile.sh", look).grade("regrade");
    assert!(builds(&results)[0].contains("tried") && !builds(&results)[0].contains("SEEN"));
}

#[test]
fn the_folder_moves_with_its_inputs_and_keeps_the_instructors_edits() {
    let dir = with_class();
    dir.write("a.csv", "student,score\ncleo,40").write("late/dev/run.sh", RIGHT);
    dir.sh("mkdir old; mv suite class late a.csv old; cd old
        $GRADER $PWD/suite --class class --submission late/dev --adjust a.csv --out out/1 || :
        echo '# mine' >> out/1/regrade.toml; cd ..; mv old new");
    let first = Results(dir.json("new/out/1/results.json"));
    dir.run("regrade new/out/1").says("No score changed");
    let now = Results(dir.json("new/out/1/results.json"));
    assert_eq!((builds(&now), scores(&now)), (builds(&first), vec![100.0, 100.0, 40.0, 100.0]));
    assert!(dir.read("new/out/1/regrade.toml").ends_with("# mine\n"));
    dir.sh("rm -r new/late");
    dir.run("regrade new/out/1").exits(2).says("regrade.toml names new/late/dev");
}

#[test]
fn a_reference_is_asked_again_only_if_it_may_have_changed() {
    let dir = with_class();
    // It counts its runs beside the folder, by a path that its script does not show.
    let run = format!("echo >> $(dirname $PWD)/runs\n{RIGHT}");
    dir.write("mine/run.sh", &run).write("mine/compile.sh", "echo >> $(dirname $PWD)/runs");
    dir.sh("rm -r class/cleo suite/*.out");
    dir.grade("suite --class class --reference mine");
    let runs = || dir.read("runs").len();
    assert_eq!(runs(), 3);
    dir.write("suite/more.in", "@").grade("regrade");
    assert_eq!(runs(), 4);
    let other = RIGHT.replace("[main]", "[other]");
    assert_eq!(scores(&dir.write("mine/run.sh", &other).grade("regrade")), [0.0; 2]);

    dir.write("mine/run.sh", ". ../outside.sh").write("outside.sh", &other).grade("regrade");
    assert_eq!(scores(&dir.write("outside.sh", RIGHT).grade("regrade")), [100.0; 2]);
}

#[test]
fn nothing_from_a_case_that_is_now_hidden_stays_on_a_page() {
    let dir = Dir::with_suite();
    let rejecting = "grep -q zebra $1 || ./p $1 $2";
    dir.c_hand_in("class/ada", &example_parser()).write("class/ada/run.sh", rejecting);
    dir.write("suite/secret.in", "int zebraOne;").write("suite/z.in", "int a; int zebraOther[10];");
    dir.grade("suite --class class");
    let shows_it = || dir.read("reports/students/ada.html").contains("zebraOne");
    assert!(shows_it());
    dir.write("suite/cminus-grade.toml", "hidden = ['secret']").grade("regrade");
    assert!(!shows_it());
    dir.write("suite/secret.in", "int zebraOne; int b;").grade("regrade");
    assert!(!shows_it());
}

#[test]
fn forgotten_flags_are_kept_for_the_same_assignment_and_named_otherwise() {
    let dir = with_class();
    dir.write("fixes/cleo/p.sh", RIGHT).write("late/dev/run.sh", RIGHT);
    dir.write("a.csv", "student,add\nada,-1");
    dir.grade("suite --class class --fixes fixes --submission late/dev --adjust a.csv");
    dir.sh("cp -r class class2; cp -r suite suite2");
    for command in ["suite --class class", "suite --class class2", "suite2 --class class2"] {
        dir.run(command).says("Kept --fixes fixes").says("Kept --submission late/dev");
        assert_eq!(scores(&dir.results()), [99.0, 100.0, 100.0, 100.0], "{command}");
    }
    dir.run("suite2 --class class2 --out other").says("had --fixes fixes, and this one is without");
    dir.write("section/zoe/run.sh", RIGHT).run("suite2 --class section").says("had --adjust a.csv");
    assert_eq!(dir.results().names(), ["zoe"]);

    // The next assignment, downloaded under the same name.
    dir.write("a.csv", "student,score\nzoe,1").grade("regrade --adjust a.csv");
    dir.write("section/zoe/next.txt", "").run("suite --class section").says("had --adjust a.csv");
    assert_eq!(scores(&dir.results()), [100.0]);
}

#[test]
fn a_hand_in_that_was_tried_first_does_not_displace_the_real_one() {
    let dir = with_class();
    dir.write("try/cleo/run.sh", RIGHT).grade("suite --submission try/cleo --submission class/ada");
    assert_eq!(scores(&dir.grade("suite --class class")), [100.0, 100.0, 0.0]);
}

#[test]
fn a_trial_never_replaces_a_class() {
    let dir = with_class();
    dir.grade("suite --class class");
    let before = ["results.json", "regrade.toml"].map(|file| dir.read(&format!("reports/{file}")));
    for flags in
        ["", "--submission class/ada", "--class class --filter valid", "--class class --shard 1/2"]
    {
        dir.run(&format!("suite {flags}")).says("reports/trial/index.html");
    }
    assert_eq!(
        before,
        ["results.json", "regrade.toml"].map(|file| dir.read(&format!("reports/{file}")))
    );
    // As the first release left it, and as a killed first run does.
    for (lost, content) in ["results.json", "regrade.toml"].iter().zip(&before) {
        dir.sh(&format!("rm reports/{lost}"));
        dir.run("suite --submission class/ada").says("This was a trial");
        dir.write(&format!("reports/{lost}"), content);
    }
    dir.sh("rm reports/regrade.toml");
    dir.grade("suite --submission class/ada --only ada");
    dir.run("regrade").exits(2).says("has no regrade.toml");

    dir.run("suite --submission class/ada --out one");
    dir.run("suite --submission class/ben --out one").says("one/index.html");
}

#[test]
fn only_keeps_the_class_and_export_refuses_what_changed_outside_it() {
    let dir = with_class();
    dir.grade("suite --class class");
    dir.write("late/cleo/run.sh", RIGHT).write("class/ben/p.sh", "");
    let results = dir.grade("suite --submission late/cleo --only cleo --no-sandbox");
    assert_eq!((scores(&results), &results.0["stale"]), (vec![100.0; 3], &json!(["ben"])));
    assert!(!dir.read("reports/regrade.toml").contains("sandbox"));
    dir.run(EXPORT).exits(2).says("ben has changed").says("regrade");
    assert_eq!(scores(&dir.grade("regrade")), [100.0, 0.0, 100.0]);
    dir.run(EXPORT).exits(0);
}

#[test]
fn export_refuses_until_an_edited_suite_fix_or_class_is_regraded() {
    let dir = with_class();
    dir.write("suite/spare.in", "int a;").write("fixes/ada/notes.txt", "");
    dir.grade("suite --class class --fixes fixes");
    for (edit, changed) in [
        ("rm suite/spare.in", "suite"),
        (
            "printf '[late]\\ndue = 2027-03-01T23:59:00Z\\nper-day = 10' > suite/cminus-grade.toml",
            "suite",
        ),
        ("printf '[weights]\\nvalid = 2' > suite/cminus-grade.toml", "suite"),
        ("cp -r class/ben fixes/cleo", "fix of cleo"),
        ("echo >> class/ben/p.sh", "fix of ben"),
        ("cp -r class/ben class/dev", "fix of dev"),
    ] {
        dir.run(EXPORT).exits(0);
        dir.sh(edit);
        dir.run(EXPORT).exits(2).says(&format!("{changed} has changed")).says("regrade");
        dir.grade("regrade");
    }
    dir.sh("rm -r suite class fixes");
    dir.run(EXPORT).exits(0);
}

#[test]
fn export_refuses_after_a_killed_regrade_of_one_student() {
    let (dir, word) = (with_class(), format!("30.4{}", std::process::id()));
    dir.grade("suite --class class --time-limit 60");
    dir.write("class/ada/p.sh", format!("sleep {word}"));
    let mut run = dir.command("regrade --only ada").stdout(Stdio::null()).spawn().unwrap();
    wait_until("it runs", || is_running(&word));
    run.kill().and_then(|()| run.wait()).unwrap();
    dir.run(EXPORT).exits(2).says("cminus-grade regrade");
    dir.write("class/ada/p.sh", RIGHT).grade("regrade");
    dir.run(EXPORT).exits(0);
}

#[test]
fn merged_shards_are_regraded_without_running_anything() {
    let dir = with_class();
    dir.write("fixes/cleo/p.sh", RIGHT).write("a.csv", "student,add\nben,-1");
    // The first shard's report lies among the hand-ins.
    dir.run("suite --class class --shard 1/2 --out class/s1 --fixes fixes --adjust a.csv");
    dir.run("suite --class class --shard 2/2 --out s2");
    let merged = dir.grade("merge s2 class/s1");
    let now = dir.grade("regrade");
    assert_eq!((builds(&now), scores(&now)), (builds(&merged), scores(&merged)));
    assert_eq!(scores(&now), [100.0, 99.0, 100.0]);
}

#[test]
fn an_override_settles_a_review_and_a_fix_for_all_leaves_an_empty_hand_in_empty() {
    let dir = with_class();
    dir.write("class/dev/text.html", "see my mail").sh("mkdir class/elif");
    dir.write("fixes/_all/p.sh", RIGHT).write("fixes/ben/p.sh", "").write("a.csv", "student");
    let results = dir.grade("suite --class class --fixes fixes --adjust a.csv");
    assert_eq!(scores(&results), [100.0, 0.0, 100.0, -1.0, 0.0]);
    results.expect("elif", "not-built", Some(0.0), "holds no files");

    dir.write("a.csv", "student,score\ndev@example.edu,70");
    dir.run(EXPORT).exits(2).says("a.csv has changed");
    dir.grade("regrade").expect("dev", "graded", Some(70.0), "");
    dir.run(EXPORT).exits(0);
    assert!(dir.read("upload.csv").contains("dev,Compilers,35.00"));
    dir.write("a.csv", "student").grade("regrade --only ada").expect(
        "dev",
        "needs-review",
        None,
        "",
    );
}

#[test]
fn a_bad_adjustment_names_its_line_and_writes_nothing() {
    let dir = with_class();
    dir.write("class/Ada/run.sh", RIGHT).grade("suite --class class");
    let before = dir.sh("cat reports/results.json reports/regrade.toml").text;
    for (rows, words) in [
        ("zoe,1", "line 3: `zoe` is not"),
        ("ADA,1", "line 3: `ADA` could be `Ada` or `ada`"),
        ("Ben,2", "line 3: `ben` already has line 2"),
        ("cleo,ten", "line 3: `ten` is no value for add"),
        ("cleo,1,5", "line 3: `5` is in no column"),
        (",1", "line 3: the row names no student"),
    ] {
        dir.write("a.csv", format!("student,add\nben,1\n{rows}\n"));
        dir.run("regrade --adjust a.csv").exits(2).says(words);
    }
    for heading in ["student,deduct", "student,comments"] {
        dir.write("a.csv", format!("{heading}\nben,5\n"));
        dir.run("regrade --adjust a.csv").exits(2).says("line 1").says("is no column");
    }
    assert_eq!(dir.sh("cat reports/results.json reports/regrade.toml").text, before);
    dir.run(EXPORT).exits(0);

    dir.write("a.csv", "\u{feff}Parser;;;\r\nStudent;Add;Why;# Section\r\nben;-2,5;see mail;3\r\n");
    assert_eq!(dir.grade("regrade --adjust a.csv").of("ben")["score"], 97.5);
}

#[test]
fn lateness_comes_from_the_download_and_those_without_a_time_are_listed() {
    let dir = Dir::with_suite();
    let mut metadata = String::new();
    for (name, time) in [
        ("ada", "2027-03-02 04:59:30.746365000 Z"),
        ("ben", "2027-03-01 21:00:01.000000000 -08:00"),
        ("cleo", "2027-03-03 05:30:00.000000000 Z"),
    ] {
        dir.write(&format!("class/submission_{name}/run.sh"), RIGHT);
        metadata += &format!(
            "submission_{name}:\n  :submitters:\n  - :name: {name}\n    :email: {name}@x.edu\n  \
             :created_at: {time}\n"
        );
    }
    dir.write("class/submission_metadata.yml", metadata);
    assert_eq!(scores(&dir.grade("suite --class class")), [100.0; 3]);
    dir.write("suite/cminus-grade.toml", "[late]\ndue = 2027-03-01T23:59:00-05:00\nper-day = 10");
    assert_eq!(scores(&dir.grade("regrade")), [100.0, 90.0, 80.0]);

    dir.write("late/ben/run.sh", RIGHT).write("late/dev/run.sh", RIGHT);
    dir.run("regrade --submission late/ben --submission late/dev").says("hand-ins: ben and dev.");
    assert_eq!(scores(&dir.results()), [100.0, 90.0, 80.0, 100.0]);
    dir.write("a.csv", "student,late_days\nben,3\ncleo@x.edu,0\ndev,11");
    let results = dir.grade("regrade --adjust a.csv");
    assert_eq!(
        (scores(&results), &results.0["untimed"]),
        (vec![100.0, 70.0, 100.0, 0.0], &json!(null))
    );
}
