//! Each verdict, from real processes.

use crate::support::*;

#[test]
fn each_way_of_ending_has_its_verdict_with_and_without_bash() {
    let endings = [
        ("minus-one", "exit(-1);", ["pass", "rejected-valid"]),
        ("writes", "fputs(\"[x]\", fopen(v[2], \"w\"));", ["accepted-invalid", "wrong-output"]),
        ("segfault", "*(volatile int *)0 = 0;", ["crash"; 2]),
        ("abort", "abort();", ["crash"; 2]),
        ("term", "raise(SIGTERM);", ["crash"; 2]),
        ("spins", "for (;;);", ["timeout"; 2]),
        ("sleeps", "sleep(20);", ["timeout"; 2]),
        (
            "hoards",
            "for (int i = 0; i < 200; i++) memset(keep = malloc(1 << 20), 1, 1 << 20);",
            ["memory-limit"; 2],
        ),
        (
            "floods",
            "FILE *f = fopen(v[2], \"w\"); for (int i = 0; i < 500; i++) fprintf(f, \"%4096d\", 1);",
            ["output-limit"; 2],
        ),
        (
            "chatty",
            "for (int i = 0; i < 2000; i++) printf(\"%4096d\", 1);",
            ["pass", "rejected-valid"],
        ),
    ];
    let dir = Dir::with_suite();
    dir.write("suite/cminus-grade.toml", "time-limit = 0.6\nmemory-limit = 48\noutput-limit = 1");
    for (name, body, _) in endings {
        let source = format!(
            "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\nvoid *volatile keep;\nint main(int c, char **v) {{ {body} }}"
        );
        dir.c_hand_in(&format!("class/{name}"), &source);
        dir.c_hand_in(&format!("class/{name}-bash"), &source)
            .write(&format!("class/{name}-bash/run.sh"), "true\n./p $1 $2\n");
    }
    dir.c_hand_in("class/masked", "int main() { return *(volatile int *)0; }")
        .write("class/masked/run.sh", "./p $1 $2 2>/dev/null\nexit 0\n");
    for (name, script) in [
        ("piped", "#!/bin/bash\nset -u\n./p $1 /dev/stdout | cat > $2"),
        ("substituted", "tree=$(./p $1 /dev/stdout)\necho $tree > $2"),
    ] {
        dir.c_hand_in(&format!("class/{name}"), "int main() { return *(volatile int *)0; }")
            .write(&format!("class/{name}/run.sh"), script);
    }
    let results = dir.grade("suite --class class --jobs 6");
    for (name, _, verdicts) in endings {
        assert_eq!(
            [results.verdicts(name), results.verdicts(&format!("{name}-bash"))],
            [verdicts; 2],
            "{name}"
        );
    }
    assert_eq!(
        ["masked", "piped", "substituted"].map(|name| results.verdicts(name)),
        [["crash"; 2]; 3]
    );
    results.expect("minus-one", "graded", Some(0.0), "rejections count for 0%");
}

#[test]
fn the_parser_gets_clean_text_under_a_neutral_name_and_nothing_else() {
    let dir = Dir::new();
    dir.write("suite/tell tale.c", "\u{feff}int a;\r\n")
        .write("suite/tell tale.out", "main.c 7 0 outside");
    dir.write("ada/run.sh", "echo $(basename $1) $(wc -c < $1) $(wc -c) $([ $(dirname $1) = $PWD ] || echo outside) > $2");
    dir.grade("suite --submission ada").expect_full_marks("ada", "");
}

#[test]
fn a_parser_left_in_the_background_is_waited_for() {
    let dir = Dir::with_suite();
    dir.c_hand_in("ada", &example_parser()).write("ada/run.sh", "./p $1 $2 &\n");
    dir.grade("suite --submission ada").expect_full_marks("ada", "");
}
