//! The downloads of each LMS.

use crate::support::*;

const WRONG: &str = ": > $2";

/// Grades the download zipped and unpacked in a wrapper, which must come to the same.
fn grade(entries: &[(&str, Vec<u8>)], layout: &str) -> Results {
    let dir = Dir::with_suite();
    entries
        .iter()
        .for_each(|(name, content)| _ = dir.write(&format!("unpacked/download/{name}"), content));
    dir.run("suite --class unpacked --out other").says(layout);
    let results = dir.write("download.zip", zip(entries)).grade("suite --class download.zip");
    assert_eq!(results.0["submissions"], dir.json("other/results.json")["submissions"]);
    results
}

fn notes(results: &Results) -> String {
    column(&results.0["notes"], "message").join("\n")
}

#[test]
fn canvas() {
    let results = grade(
        &[
            ("oneilzoë_11_501_p-1.tar.gz", tar_gz(&[("p/run.sh", RIGHT)])),
            ("doejo_LATE_12_502_run-1.sh", "bash go.sh $1 $2".into()),
            ("doejo_LATE_12_503_go-2.sh", RIGHT.into()),
            ("doejo_13_600_run.sh", WRONG.into()),
            ("doejo_13_1000_run-1.sh", "bash part-2.sh $1 $2".into()),
            ("doejo_13_1001_part-2.sh", RIGHT.into()),
            ("mixed_14_700_run.sh", "bash go.py $1 $2".into()),
            ("mixed_14_701_src.zip", zip(&[("go.py", RIGHT)])),
            ("typist_15_text.html", "sorry".into()),
            ("stray.txt", "".into()),
        ],
        "a Canvas download",
    );
    assert_eq!(results.names(), ["doejo (12)", "doejo (13)", "mixed", "oneilzoë", "typist"]);
    results.names()[..4].iter().for_each(|name| results.expect_full_marks(name, ""));
    results.expect("typist", "needs-review", None, "link or a text");
    assert_eq!(
        results.of("doejo (12)")["student"],
        serde_json::json!({"lms": "canvas", "id": "12", "name": "doejo", "late": true, "members": [],
            "uploads": ["doejo_LATE_12_502_run-1.sh", "doejo_LATE_12_503_go-2.sh"]})
    );
    assert!(
        ["`stray.txt` belongs to no submission", "`doejo_13_600_run.sh` was passed over"]
            .iter()
            .all(|words| notes(&results).contains(words))
    );
}

#[test]
fn canvas_keeps_a_numbered_name_that_is_the_students_own() {
    let results = grade(
        &[
            ("named_1_10_run.sh", "bash go.sh $1 $2".into()),
            ("named_1_11_go.sh", "bash phase-2.sh $1 $2".into()),
            ("named_1_12_phase-2.sh", RIGHT.into()),
            ("both_2_13_run.sh", "cat part*.txt | bash -s $1 $2".into()),
            ("both_2_14_part-1.txt", RIGHT[..10].into()),
            ("both_2_15_part-2.txt", RIGHT[10..].into()),
            ("twice_3_16_run-3.sh", "bash phase-2.sh $1 $2".into()),
            ("twice_3_17_phase-2-1.sh", RIGHT.into()),
        ],
        "a Canvas download",
    );
    ["named", "both", "twice"].iter().for_each(|name| results.expect_full_marks(name, ""));
}

#[test]
fn brightspace_takes_the_latest_attempt_by_the_clock() {
    let results = grade(
        &[
            ("1-55 - Jo Doe - Mar 3, 2026 905 AM/run.sh", WRONG.into()),
            ("1-55 - Jo Doe - Mar 3, 2026 1105 AM/run.sh", RIGHT.into()),
            ("1-55 - Jo Doe - Mar 3, 2026 1205 AM/run.sh", WRONG.into()),
            ("2-55 - Al - Ash - Mar 31, 2026 11_05 PM - run.sh", WRONG.into()),
            ("2-55 - Al - Ash - Apr 1, 2026 1_05 AM - run.sh", "bash 'a - b.sh' $1 $2".into()),
            ("2-55 - Al - Ash - Apr 1, 2026 1_05 AM - a - b.sh", RIGHT.into()),
            ("2-55 - Al - Ash - Apr 2, 2026 1_05 AM - report.pdf", "%PDF".into()),
            ("index.html", "".into()),
        ],
        "a Brightspace download",
    );
    assert_eq!(results.names(), ["Al - Ash", "Jo Doe"]);
    results.names().iter().for_each(|name| results.expect_full_marks(name, ""));
    assert_eq!(results.of("Jo Doe")["student"]["submitted"]["local"], "2026-03-03T11:05:00");
    assert!(!notes(&results).contains("index.html"));

    let dir = Dir::with_suite();
    dir.write("class/1-55 - Jo - 3 mrt 2026 0905/run.sh", RIGHT).grade("suite --class class");
    dir.write("class/1-55 - Jo - 3 mei 2026 0905/run.sh", RIGHT);
    dir.run("suite --class class").exits(2).says("which attempt of Jo");
}

#[test]
fn moodle_in_all_three_versions() {
    let results = grade(
        &[
            ("Zoë O'Neil_21_assignsubmission_file/p.zip", zip(&[("run.sh", RIGHT)])),
            ("Zoë O'Neil_21_assignsubmission_onlinetext/onlinetext.html", "".into()),
            ("Jo Doe_22_assignsubmission_file_/run.sh", RIGHT.into()),
            ("Jo Doe_23_assignsubmission_file_run.sh", "bash my_go.sh $1 $2".into()),
            ("Jo Doe_23_assignsubmission_file_my_go.sh", RIGHT.into()),
        ],
        "a Moodle download",
    );
    assert_eq!(results.names(), ["Jo Doe (22)", "Jo Doe (23)", "Zoë O'Neil"]);
    results.names().iter().for_each(|name| results.expect_full_marks(name, ""));
    assert!(notes(&results).contains("onlinetext"));
}

#[test]
fn blackboard_takes_the_latest_attempt_with_code() {
    let results = grade(
        &[
            ("Part 2_j_doe_attempt_2026-03-01-10-00-00.txt", "Name: Jo Doe (j_doe)\n".into()),
            ("Part 2_j_doe_attempt_2026-03-01-10-00-00_run.sh", WRONG.into()),
            ("Part 2_j_doe_attempt_2026-03-02-09-00-00.txt", "Name: Jo Doe (j_doe)\n".into()),
            ("Part 2_j_doe_attempt_2026-03-02-09-00-00_p.zip", zip(&[("run.sh", RIGHT)])),
            ("Part 2_kai_attempt_2026-03-01-11-00-00.txt", "Naam: Kai Korn (kai)\r\n\r\nBestanden:\r\n\tOorspronkelijke bestandsnaam: run.sh\r\n\tBestandsnaam: 8f3a.sh\r\n".into()),
            ("Part 2_j_doe_attempt_2026-03-03-09-00-00_report.zip", zip(&[("r.pdf", "%PDF")])),
            ("Part 2_j_doe_attempt_2026-03-04-09-00-00.txt", "Name: Jo Doe (j_doe)\n".into()),
            ("8f3a.sh", RIGHT.into()),
        ],
        "a Blackboard download",
    );
    assert_eq!(results.names(), ["Jo Doe", "Kai Korn"]);
    results.names().iter().for_each(|name| results.expect_full_marks(name, ""));
    assert_eq!(results.of("Jo Doe")["student"]["id"], "j_doe");
    assert_eq!(results.of("Jo Doe")["student"]["submitted"]["local"], "2026-03-02T09:00:00");
}

pub const GRADESCOPE_METADATA: &str = "---
submission_7:
  :submitters:
  - :name: Ada Amsel
    :sid: '0101'
    :email: ada@school.example
  - :name: Ben Birk
    :sid: 102
    :email: ben@school.example
  :created_at: 2026-03-01 06:58:05.746365000 Z
  section_name: A
";

#[test]
fn gradescope_names_every_member() {
    let entries = [
        ("assignment_1_export/submission_metadata.yml", GRADESCOPE_METADATA.into()),
        ("assignment_1_export/submission_7/run.sh", RIGHT.into()),
    ];
    let results = grade(&entries, "a Gradescope export");
    results.expect_full_marks("Ada Amsel + Ben Birk", "");
    let submitted = &results.of("Ada Amsel + Ben Birk")["student"]["submitted"];
    assert_eq!(submitted["exact"], "2026-03-01T06:58:05.746365Z");
    assert_eq!(
        column(&results.of("Ada Amsel + Ben Birk")["student"]["members"], "id"),
        ["0101", "102"]
    );
}

#[test]
fn a_plain_folder_of_clones_and_archives() {
    let results = grade(
        &[
            ("ada/run.sh", RIGHT.into()),
            ("ada/.git/run.sh", WRONG.into()),
            ("ada.zip", zip(&[("run.sh", WRONG)])),
            ("scores.csv", "".into()),
        ],
        "a plain folder",
    );
    assert_eq!(results.names(), ["ada", "ada (2)"]);
    assert!(notes(&results).contains("scores.csv"));
    let dir = Dir::with_suite();
    assert_eq!(
        dir.write("class/ada/project/run.sh", RIGHT).grade("suite --class class").names(),
        ["ada"]
    );
    dir.run("suite --class class/ada/project").exits(2).says("use --submission");
}
