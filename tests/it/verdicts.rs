//! Each verdict, from real processes.

use crate::guards::{UNCONFINED, settings};
use crate::support::*;

/// A suite of one invalid case, on which a hand-in passes unless it crashes.
fn one_invalid_case() -> Dir {
    let dir = Dir::new();
    dir.write("suite/a.in", "@").write("suite/a.out", "");
    dir
}

#[track_caller]
fn assert_named_for_their_verdicts(results: &Results) {
    for name in results.names() {
        let expected = name.split('-').next().unwrap();
        assert_eq!(results.verdicts(name), [expected], "{:#}", results.of(name));
    }
}

#[test]
fn a_crash_shows_behind_any_wrapper_in_every_tier() {
    let dir = one_invalid_case();
    let source = "#include <signal.h>\n#include <stdlib.h>\nvoid leave(int s) { exit(1); }\n\
        int main(int c, char **v) { if (c == 3) return system(\"./p 2>&-\") < 0;\n\
        if (c == 2) signal(SIGSEGV, leave); return *(volatile int *)0; }";
    dir.write("tools/p.c", source).sh("cc -o tools/p tools/p.c");
    for (name, script) in [
        ("crash-direct", "./p $1 $2"),
        ("crash-quiet", "exec 2>/dev/null\nparse() { ./p; }\nparse; exit 0"),
        ("crash-piped", "(./p | cat > $2)"),
        ("crash-substituted", "echo \"$(./p)\" > $2"),
        ("pass-handled", "./p handle"),
        ("pass-broken-pipe", "set -o pipefail; yes | head -1"),
        ("pass-helper", "sleep 9 & kill $!; wait"),
        ("pass-says-so", "echo Segmentation fault >&2; exit 1"),
    ] {
        dir.write(&format!("class/{name}/run.sh"), script)
            .write(&format!("class/{name}/compile.sh"), "cp $(command -v p) .");
    }
    for setting in settings().into_iter().chain([UNCONFINED]) {
        assert_named_for_their_verdicts(
            &setting.grade(&dir, "suite --class class --toolchain tools"),
        );
    }
}

#[test]
#[ignore = "needs g++, python3 and a JDK"]
fn a_runtime_fault_is_a_crash_and_a_thrown_exception_a_rejection() {
    let dir = one_invalid_case();
    let cpp = "#include <stdexcept>\n#include <string>\n\
        int main(int, char **v) { switch (*v[1]) {\n\
        case 'f': return std::string().at(1); case 'o': throw std::runtime_error(\"line 1\");\n\
        default: throw \"line 1\"; } }";
    let java = "class P { public static void main(String[] a) { switch (a[0]) {\n\
        case \"own\": throw new RuntimeException(); case \"deep\": main(a);\n\
        case \"caught\": try { a[1] = null; } catch (Exception e) { e.printStackTrace(); } break;\n\
        default: a = null; a[0] = null; } } }";
    dir.write("p.cpp", cpp).write("P.java", java).sh("javac -d tools P.java; g++ -o tools/p p.cpp");
    dir.script("tools/j", "exec java -cp $(dirname $0) P $1");
    let commands = [
        ("crash-cpp", "p fault"),
        ("pass-cpp", "p own"),
        ("pass-cpp-text", "p text"),
        ("crash-java", "j fault"),
        ("crash-java-deep", "j deep"),
        ("pass-java", "j own"),
        ("pass-java-caught", "j caught"),
        ("crash-python", "python3 -c 'None.kind'"),
        ("crash-python-deep", "python3 -c 'f = lambda: g(); g = lambda: f(); f()'"),
        ("pass-python", "python3 -c 'raise SyntaxError(1)'"),
    ];
    for (name, command) in commands {
        for (way, ending) in [("plain", ""), ("quiet", "2>/dev/null; true"), ("file", "> log 2>&1")]
        {
            dir.write(&format!("class/{name}-{way}/run.sh"), format!("{command} {ending}"));
        }
    }
    assert_named_for_their_verdicts(&dir.grade("suite --class class --toolchain tools"));
}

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
            "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
             #include <unistd.h>\nvoid *volatile keep;\nint main(int c, char **v) {{ {body} }}"
        );
        dir.c_hand_in(&format!("class/{name}"), &source);
        dir.c_hand_in(&format!("class/{name}-bash"), &source)
            .write(&format!("class/{name}-bash/run.sh"), "[ -f p ] && ./p $1 $2\n");
    }
    let results = dir.grade("suite --class class --jobs 6");
    for (name, _, verdicts) in endings {
        assert_eq!(
            [results.verdicts(name), results.verdicts(&format!("{name}-bash"))],
            [verdicts; 2],
            "{name}"
        );
    }
    results.expect("minus-one", "graded", Some(0.0), "rejections count for 0%");
}

#[test]
fn the_parser_gets_clean_text_under_a_neutral_name_and_nothing_else() {
    let dir = Dir::new();
    dir.write("suite/tell tale.c", "\u{feff}int a;\r\n")
        .write("suite/tell tale.out", "main.c 7 0 outside");
    dir.write(
        "ada/run.sh",
        "echo $(basename $1) $(wc -c < $1) $(wc -c) \
        $([ $(dirname $1) = $PWD ] || echo outside) > $2",
    );
    dir.grade("suite --submission ada").expect_full_marks("ada", "");
}

#[test]
fn a_parser_left_in_the_background_is_waited_for() {
    let dir = Dir::with_suite();
    dir.c_hand_in("ada", &example_parser()).write("ada/run.sh", "./p $1 $2 &\n");
    dir.grade("suite --submission ada").expect_full_marks("ada", "");
}

#[test]
#[ignore = "needs python3 and a JDK"]
fn a_warm_up_leaves_caches_and_nothing_else() {
    let dir = Dir::new();
    dir.write("suite/a.in", MAIN).write("suite/a.out", "[warm]");
    // On any other program, which is the warm-up's, these print the same whatever they find.
    let python = "import os, sys\n\
        warm = os.path.exists('__pycache__') and not os.path.exists('mark')\n\
        import helper\nopen('mark', 'w')\nis_case = os.path.getsize(sys.argv[1]) < 30\n\
        open(sys.argv[2], 'w').write('[cold]' if is_case and not warm else '[warm]')";
    dir.write("class/python/p.py", python).write("class/python/helper.py", "");
    dir.write("class/python/run.sh", "python3 p.py $1 $2");
    let java = "class P { public static void main(String[] a) {\n\
        String line = ProcessHandle.current().info().commandLine().get();\n\
        boolean isShared = line.contains(\"SharedArchiveFile\") || line.contains(\"DumpLoaded\");\n\
        System.out.print(isShared == (a.length == 0) ? \"[warm]\" : \"[cold]\"); } }";
    for (name, script) in [
        ("java", "java P > $2 2>&1"),
        ("java-own-flags", "java -XX:+UseSerialGC P untouched > $2 2>&1"),
    ] {
        dir.write(&format!("class/{name}/P.java"), java)
            .write(&format!("class/{name}/compile.sh"), "javac P.java")
            .write(&format!("class/{name}/run.sh"), script);
    }
    for tier in ["namespaces", "landlock"] {
        let results = dir.grade(&format!("suite --class class --sandbox {tier}"));
        results.names().into_iter().for_each(|name| results.expect_full_marks(name, ""));
    }
}
