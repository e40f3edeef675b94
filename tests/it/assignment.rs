//! The assignment of docs/grading.md, on the example class.

use std::collections::BTreeMap;

use crate::rubric::parts;
use crate::support::*;

/// By student: Builds, Trees, Errors, Report, and the score. -1 is not known yet.
type Grades = BTreeMap<&'static str, [f64; 5]>;

#[track_caller]
fn expect(dir: &Dir, grades: &Grades) {
    let (results, sheet) = (dir.results(), dir.read("reports/grades.csv"));
    assert_eq!(results.names(), Vec::from_iter(grades.keys().copied()));
    let rows = csv::Reader::from_reader(sheet.as_bytes()).into_deserialize();
    for ((name, expected), row) in grades.iter().zip(rows) {
        let score = results.of(name)["score"].as_f64().unwrap_or(-1.0);
        assert_eq!([parts(&results, name), vec![score]].concat(), expected, "{name}");
        let row: BTreeMap<String, String> = row.unwrap();
        let cells = ["Builds", "Trees", "Errors", "Report", "score"].map(|title| &row[title]);
        assert_eq!(&cells.map(|cell| cell.parse().unwrap_or(-1.0)), expected, "{name}");
    }
}

#[test]
fn a_whole_assignment_gives_every_part_of_every_grade() {
    let dir = Dir::new();
    dir.sh(&format!("cp -r '{}'/{{class,suite,gradebook.csv}} .", repo("examples").display()));

    // The first run.
    dir.run("suite --class class").exits(1).says("zero, 1").says("`Report` is still to be graded");
    let mut grades = Grades::from([
        ("ada", [10.0, 35.0, 30.0, 20.0, 95.0]),
        ("ben", [10.0, 30.0, 30.0, 18.0, 88.0]),
        ("cleo", [10.0, 10.0, 30.0, 15.0, 65.0]),
        ("dev", [10.0, 30.0, 30.0, 16.0, 86.0]),
        ("elif", [10.0, 35.0, 0.0, 19.0, 64.0]),
        ("finn", [10.0, 30.0, 30.0, 12.0, 82.0]),
        ("gus", [10.0, 30.0, 30.0, 17.5, 87.5]),
        ("hana", [10.0, 35.0, 30.0, 20.0, 95.0]),
        ("ivan", [10.0, 0.0, 0.0, 5.0, 15.0]),
        ("june", [0.0, 0.0, 0.0, 14.0, 14.0]),
    ]);
    let unread = grades.iter().map(|(name, it)| (*name, [it[0], it[1], it[2], -1.0, -1.0]));
    expect(&dir, &unread.collect());
    assert_eq!(dir.results().0["similar"], serde_json::json!([]));

    // The assistant reads the reports.
    dir.sh(&format!("mkdir graders; cp '{}' graders", repo("examples/assistant.csv").display()));
    dir.run("regrade --adjust graders").says("Changed ada: – → 95.00");
    expect(&dir, &grades);

    // Triage: a fix that costs five points.
    let adjust = |rows: &str| {
        let heading = "student,score,add,late_days,comment\njune,,-5,,I repaired your build.";
        dir.write("graders/mine.csv", format!("{heading}\n{rows}\n"))
    };
    adjust("").write("fixes/june/parser.c", example_parser());
    dir.run("regrade --fixes fixes").says("Changed june: 14.00 → 84.00");
    grades.insert("june", [10.0, 35.0, 30.0, 14.0, 84.0]);

    // A late hand-in, which has no score until its report is read.
    adjust("kai,,,2,").c_hand_in("late/kai", &example_parser());
    dir.run("regrade --submission late/kai").says("still to be graded for kai.");
    grades.insert("kai", [10.0, 35.0, 30.0, -1.0, -1.0]);
    expect(&dir, &grades);
    dir.sh("echo kai,18,,,, >> graders/assistant.csv");
    dir.run("regrade").says("Changed kai: – → 73.00");
    grades.insert("kai", [10.0, 35.0, 30.0, 18.0, 73.0]);
    expect(&dir, &grades);

    // A broken case, which everyone failed, is withdrawn.
    dir.sh("sed -i '1i withdrawn = [\"broken\"]' suite/cminus-grade.toml");
    dir.run("regrade").says("Changed ada: 95.00 → 100.00 (1 case withdrawn)");
    for [_, trees, _, _, score] in grades.values_mut() {
        (*trees, *score) = (*trees + 5.0, *score + 5.0);
    }
    expect(&dir, &grades);

    // An extension.
    adjust("kai,,,0,Extension granted.").run("regrade").says("Changed kai: 78.00 → 98.00");
    grades.insert("kai", [10.0, 40.0, 30.0, 18.0, 98.0]);

    let page = dir.read("reports/students/june.html");
    assert!(page.contains("The report lacks its tests.\nI repaired your build."));
    assert!(page.contains("80.00 measured + 14.00 by hand − 5.00 from the instructor = 89.00."));

    // The export, out of 50.
    let exported = |file: &str| -> Vec<String> {
        let sheet = dir.read(file);
        let rows = sheet.lines().filter(|row| row.contains("Compilers"));
        rows.map(|row| row.rsplit(',').next().unwrap().to_owned()).collect()
    };
    dir.run("export canvas reports --sheet gradebook.csv --out upload.csv").exits(0);
    let all = "50.00 46.50 35.00 45.50 34.50 43.50 46.25 50.00 10.00 44.50 49.00";
    assert_eq!(exported("upload.csv").join(" "), all);

    // A regrade request.
    adjust("kai,,,0,Extension granted.\ncleo,,-10,,One label was misspelled.");
    dir.write("fixes/cleo/compile.sh", "cc -o parser parser.c");
    dir.run("regrade --only cleo").says("Changed cleo: 70.00 → 85.00");
    grades.insert("cleo", [10.0, 40.0, 30.0, 15.0, 85.0]);
    expect(&dir, &grades);
    dir.run("export canvas reports --sheet upload.csv --out cleo.csv --only cleo --overwrite");
    assert_eq!(exported("cleo.csv"), ["42.50"]);
}
