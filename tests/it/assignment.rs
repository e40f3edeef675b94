//! The assignment of docs/grading.md, on the example class.

use crate::regrade::scores;
use crate::support::*;

#[test]
fn a_whole_assignment_gives_every_grade() {
    let dir = Dir::new();
    dir.sh(&format!("cp -r '{}'/{{class,suite,gradebook.csv}} .", repo("examples").display()));
    let expect = |expected: &[f64]| assert_eq!(scores(&dir.results()), expected);

    // The first run. The order is ada, ben, cleo, dev, elif, finn, gus, hana, ivan, june.
    dir.run("suite --class class").exits(1).says("zero, 1").says("--fixes");
    expect(&[90.0, 80.0, 40.0, 80.0, 70.0, 80.0, 80.0, 90.0, 0.0, 0.0]);
    assert_eq!(dir.results().0["similar"], serde_json::json!([]));

    // Triage: a fix that costs five points.
    let adjust = |rows: &str| {
        let heading = "student,score,add,late_days,comment\njune,,-5,,I repaired your build.";
        dir.write("adjustments.csv", format!("{heading}\n{rows}\n"))
    };
    adjust("").write("fixes/june/parser.c", example_parser());
    dir.run("regrade --fixes fixes --adjust adjustments.csv").says("Changed june: 0.00 → 85.00");

    // A late hand-in.
    adjust("kai,,,2,").c_hand_in("late/kai", &example_parser());
    dir.run("regrade --submission late/kai").says("New kai: 70.00");
    expect(&[90.0, 80.0, 40.0, 80.0, 70.0, 80.0, 80.0, 90.0, 0.0, 85.0, 70.0]);

    // A broken case is withdrawn.
    dir.sh("rm suite/broken.*");
    dir.run("regrade").says("Changed ada: 90.00 → 100.00 (1 case removed)");
    expect(&[100.0, 88.89, 44.44, 88.89, 77.78, 88.89, 88.89, 100.0, 0.0, 95.0, 80.0]);

    // An extension.
    adjust("kai,,,0,Extension granted.").run("regrade").says("Changed kai: 80.00 → 100.00");

    let page = dir.read("reports/students/june.html");
    assert!(page.contains("I repaired your build.") && page.contains("100.00 measured − 5.00"));

    // The export, out of 50.
    let grades = |file: &str| -> Vec<String> {
        let sheet = dir.read(file);
        let rows = sheet.lines().filter(|row| row.contains("Compilers"));
        rows.map(|row| row.rsplit(',').next().unwrap().to_owned()).collect()
    };
    dir.run("export canvas reports --sheet gradebook.csv --out upload.csv").exits(0);
    let all = "50.00 44.45 22.22 44.45 38.89 44.45 44.45 50.00 0.00 47.50 50.00";
    assert_eq!(grades("upload.csv").join(" "), all);

    // A regrade request.
    adjust("kai,,,0,Extension granted.\ncleo,,-10,,One label was misspelled.");
    dir.write("fixes/cleo/compile.sh", "cc -o parser parser.c");
    dir.run("regrade --only cleo").says("Changed cleo: 44.44 → 90.00");
    expect(&[100.0, 88.89, 90.0, 88.89, 77.78, 88.89, 88.89, 100.0, 0.0, 95.0, 100.0]);
    dir.run("export canvas reports --sheet upload.csv --out cleo.csv --only cleo --overwrite");
    assert_eq!(grades("cleo.csv"), ["45.00"]);
}
