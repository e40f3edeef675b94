//! Rejections count only for something that answers valid programs.

use crate::support::*;

#[test]
fn only_a_recognisable_answer_earns_trust() {
    let dir = Dir::new();
    dir.run("generate suite --count 40 --seed 1").exits(0);
    // Each knows which programs are valid, which is more than a lazy script could.
    let knowing = |answer: &str| format!("parse $1 > /tmp/tree 2>&- && {{ {answer}; }} > $2");
    dir.write("p.c", example_parser()).sh("mkdir tools; cc -w -o tools/p p.c");
    dir.script("tools/parse", "p $1 /tmp/own; cat /tmp/own; [ -s /tmp/own ]");
    let worthless = [
        ("fixed-text", "echo ok"),
        ("fixed-tree", "echo '[program [var-declaration [int] [x]]]'"),
        ("size", "echo \"[program [$(wc -c < $1)]]\""),
        ("copy", "cat $1"),
        ("bracketed-copy", "echo [program; cat $1; echo ]"),
        ("words", "grep -o '[[:alnum:]]*' $1"),
        ("bracketed-words", "echo [program; grep -o '[[:alnum:]]*' $1 | sed 's/.*/[&]/'; echo ]"),
        ("assembly", "echo .text; grep -o '[a-z]*' $1 | sed 's/.*/&: jr $ra/'"),
    ];
    let parsers = [
        (
            "own-labels",
            "sed -E 's/\\[(program|params?|var|call|args|[a-z]+-[a-z]+)/[My\\U\\1/g' /tmp/tree",
        ),
        ("round-brackets", "tr '[]' '()' < /tmp/tree"),
        ("chatty", "echo Parsing; cat /tmp/tree"),
    ];
    for (name, answer) in worthless.iter().chain(&parsers) {
        dir.write(&format!("class/{name}/run.sh"), knowing(answer));
    }
    let results = dir.grade("suite --class class --toolchain tools");
    for (name, _) in worthless {
        results.expect(name, "graded", Some(0.0), "earns 0 of its 50 points");
    }
    for (name, _) in parsers {
        results.expect(name, "graded", Some(50.0), "");
    }
}
