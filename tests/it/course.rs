//! The course's own suites and real students' outputs. They are not in this repository;
//! COURSE_DATA names the folder that has them.

use std::path::PathBuf;

use crate::support::*;

/// With the folder linked in as `data`.
fn linked(dir: Dir) -> Dir {
    let data = PathBuf::from(std::env::var_os("COURSE_DATA").expect("COURSE_DATA is set"));
    std::os::unix::fs::symlink(data.canonicalize().unwrap(), dir.path("data")).unwrap();
    dir
}

#[test]
#[ignore = "needs the course's data"]
fn the_bundled_parser_passes_all_three_suites() {
    let dir = linked(Dir::new());
    for (phase, passed) in [("lex", "27/27"), ("parse", "147/147"), ("check", "104/104")] {
        dir.run(&format!("data/course/{phase} --phase {phase}"))
            .exits(0)
            .says(&format!("{passed} passed"));
    }
}

#[test]
#[ignore = "needs the course's data"]
fn the_example_class_gets_the_scores_in_its_readme() {
    let dir = linked(crate::class::with_example_class(1));
    let scores = [100.0, 97.28, 70.07, 97.28, 29.93, 97.96, 97.28, 100.0, 0.0, 0.0];
    let [one, many] =
        [1, 16].map(|jobs| dir.grade(&format!("data/course/parse --class class --jobs {jobs}")));
    assert_eq!(
        one.names()
            .into_iter()
            .map(|name| one.of(name)["score"].as_f64().unwrap())
            .collect::<Vec<_>>(),
        scores
    );
    assert_eq!(one.0, many.0);
}

#[test]
#[ignore = "needs the course's data"]
fn real_wrong_outputs_get_causes() {
    let dir = linked(Dir::new());
    // Each parser is replayed from a table of outputs, keyed by the input's checksum.
    dir.sh(r#"for real in data/real-outputs/*/; do to=class/$(basename $real); mkdir -p $to
        for case in data/course/parse/*.in; do out=${case%.in}.out; key=$to/$(md5sum < $case | cut -c1-32)
            if [ -f $real/${out##*/} ]; then cat $real/${out##*/} > $key; elif [ ! -f $key ]; then cat $out > $key; fi
        done; echo 'cat $(md5sum < $1 | cut -c1-32) > $2' > $to/run.sh; done"#);
    let results = dir.grade("data/course/parse --class class");
    let causes = results
        .names()
        .into_iter()
        .map(|name| column(&results.of(name)["causes"], "id"))
        .collect::<Vec<_>>();
    let largest = causes.iter().map(|ids| ids[0]).collect::<Vec<_>>().join(" ");
    assert_eq!(largest, "error-text unbalanced wrong-label accepts accepts error-text wrong-label");
    assert!(causes[4].contains(&"associativity"));
    assert!(!causes.concat().contains(&"unknown"));
}

#[test]
#[ignore = "needs the course's data"]
fn the_filled_parse_suite_catches_every_bug() {
    let dir = linked(crate::planted::with_bugs(1));
    dir.sh("mkdir suite; ln -s ../data/course/parse suite/official");
    dir.run("audit suite --fill suite/added").exits(1);
    let results = dir.grade("suite --class bugs --time-limit 0.1");
    let missed: Vec<_> = results
        .names()
        .into_iter()
        .filter(|name| results.of(name)["score"] == 100.0 || results.of(name)["status"] != "graded")
        .collect();
    assert_eq!(missed, [""; 0]);
}
