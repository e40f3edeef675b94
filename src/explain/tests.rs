use super::*;
use crate::cminus;

fn program(body: &str) -> String {
    format!(
        "int a; int b[3];\nint f(int x, int y[]) {{ return x; }}\nvoid main(void) {{ {body} }}\n"
    )
}

fn subject(name: usize, source: &str, phase: Phase) -> Subject {
    let answer = cminus::answer(source, phase).0;
    Subject::new(
        Case {
            name: name.to_string().into(),
            valid: !answer.is_empty(),
            hidden: false,
            weight: 1.0,
            source: source.into(),
            answer: answer.into(),
        },
        phase,
    )
}

/// The causes for these sources, given each one's verdict and output.
fn explain(phase: Phase, runs: &[(String, Verdict, String)]) -> Vec<Cause> {
    let subjects: Vec<_> =
        runs.iter().enumerate().map(|(name, run)| subject(name, &run.0, phase)).collect();
    let found: Vec<_> = subjects
        .iter()
        .zip(runs)
        .map(|(subject, run)| findings(subject, run.1, run.2.as_bytes()))
        .collect();
    let seen = subjects
        .iter()
        .zip(runs)
        .zip(&found)
        .map(|((subject, run), findings)| Observation { subject, verdict: run.1, findings });
    causes(&seen.collect::<Vec<_>>())
}

fn squeezed(body: &str) -> String {
    cminus::answer(&program(body), Phase::Parse).0.split_whitespace().collect()
}

/// Explains the right tree for `body` after these replacements.
fn edited(body: &str, edits: &[(&str, &str)]) -> Vec<Cause> {
    let output = edits.iter().fold(squeezed(body), |tree, (from, to)| {
        assert!(tree.contains(from), "{from} is not in {tree}");
        tree.replace(from, to)
    });
    explain(Phase::Parse, &[(program(body), Verdict::WrongOutput, output)])
}

/// Explains the tree of another program.
fn misread(body: &str, as_if: &str) -> Vec<Cause> {
    explain(Phase::Parse, &[(program(body), Verdict::WrongOutput, squeezed(as_if))])
}

fn ids(causes: &[Cause]) -> Vec<&str> {
    causes.iter().map(|cause| cause.id.id()).collect()
}

#[test]
fn a_misread_program_has_exactly_its_one_cause() {
    for (body, as_if, id) in [
        ("a - 1 - 2 - a;", "a - (1 - (2 - a));", "associativity"),
        ("a - 1 * 2 + 3;", "a - (1 * 2 + 3);", "associativity"),
        ("a + 2 * 3;", "(a + 2) * 3;", "precedence"),
        ("(a + 2) * 3;", "a + 2 * 3;", "precedence"),
        ("1 - (2 - 3);", "1 - 2 - 3;", "precedence"),
        ("f(1, b); 2; 3;", "3; 2; f(b, 1);", "order"),
        ("1 + 2 + 3;", "3 + (2 + 1);", "order"),
        ("a >= 1; a <= 2;", "a > 1; a < 2;", "wrong-label"),
        ("70000;", "4464;", "wrong-leaf"),
        ("if (1) 2; else 3;", "if (1) 2;", "missing-node"),
        ("1; 2; a = 3; 4;", "1; 4;", "missing-node"),
        ("if (1) { 2; }", "if (1) 2;", "missing-node"),
        ("if (1) 2; else a = 3;", "if (1) 2; a = 3;", "missing-node"),
        ("if (1) 2;", "if (1) 2; else ;", "extra-node"),
        ("while (1) a = 2;", "while (1) { a = 2; }", "extra-node"),
        ("a + 1;", "while (f(7, b)) ;", "unknown"),
    ] {
        assert_eq!(ids(&misread(body, as_if)), [id], "{body}");
    }
}

#[test]
fn an_edited_tree_has_exactly_its_one_cause() {
    for (body, from, to, id) in [
        ("a = a = 1;", "[=[var[a]][=[var[a]][1]]]", "[=[=[var[a]][var[a]]][1]]", "associativity"),
        ("if (1) if (2) 3; else 4;", "[3][4]]", "[3]][4]", "dangling-else"),
        (";", "fun-declaration", "func-declaration", "wrong-label"),
        (";", "[\\[\\]]", "[]", "wrong-leaf"),
        (";", "[\\[\\]]", "[[]]", "wrong-leaf"),
        (";", "[main]", "[(null)]", "wrong-leaf"),
        ("a + 2;", "[2]", " 2", "wrong-leaf"),
        ("input();", "[args]", "", "missing-node"),
        ("f(1, b);", "[args[1][var[b]]]", "[1][var[b]]", "missing-node"),
        ("return;", "[return-stmt]", "[return-stmt[;]]", "extra-node"),
        (
            "1; 2;",
            "[1][2]",
            "[statement-list[statement-list[factor[1]]][factor[2]]]",
            "wrapper-node",
        ),
        ("f(1, b);", "[args[1][var[b]]]", "[args[args[1]][var[b]]]", "wrapper-node"),
        ("1; 2;", "[2]]]]", "", "unbalanced"),
        ("a;", "[var[a]]", "[var[a]", "unbalanced"),
        (";", "[program", "Parsed!\n[program", "error-text"),
    ] {
        assert_eq!(ids(&edited(body, &[(from, to)])), [id], "{from} as {to}");
    }
}

#[test]
fn one_case_can_have_several_causes() {
    let causes = edited(
        "1 - 2 - 3; return;",
        &[
            ("fun-declaration", "function"),
            ("[return-stmt]", "[return-stmt[;]]"),
            ("[-[-[1][2]][3]]", "[-[1][-[2][3]]]"),
        ],
    );
    assert_eq!(ids(&causes), ["associativity", "wrong-label", "extra-node"]);
    assert_eq!(causes[1].message, "One wrong label: `function` for `fun-declaration`.");
}

#[test]
fn many_renames_are_one_cause() {
    let causes = edited(
        "if (a) f(1, b);",
        &[
            ("fun-declaration", "fn"),
            ("compound-stmt", "block"),
            ("selection-stmt", "if"),
            ("[args", "[arglist"),
        ],
    );
    assert_eq!(ids(&causes), ["wrong-label"]);
}

#[test]
fn a_grouping_error_is_marked_and_evaluated() {
    let example = misread("a = 10-3-2;", "a = 10-(3-2);").remove(0).example;
    assert_eq!(example.span.unwrap().of(&program("a = 10-3-2;")), "10-3-2");
    assert_eq!(
        example.detail,
        "Expected `(10-3)-2`, but your tree is `10-(3-2)`. `10-3-2` is 5; your tree gives 9."
    );
}

fn contrast(verdict: Verdict, failing: &[&str], passing: &[&str]) -> Vec<String> {
    let runs = failing
        .iter()
        .map(|body| (body, verdict))
        .chain(passing.iter().map(|body| (body, Verdict::Pass)));
    let runs: Vec<_> =
        runs.map(|(body, verdict)| (program(body), verdict, String::new())).collect();
    explain(Phase::Parse, &runs).into_iter().map(|cause| cause.message).collect()
}

#[test]
fn silent_failures_are_explained_by_what_only_they_have() {
    let passing = ["a = 1; 2;", "while (a) a = a + 1;", "a = ;"];
    assert_eq!(
        contrast(Verdict::RejectedValid, &["/* x */ a = 1;", "if (a) /**/ ;"], &passing),
        ["It rejects programs with a comment."]
    );
    assert_eq!(
        contrast(Verdict::Crash, &["1; 1; 1; 1; 1;"], &passing),
        ["It crashes on programs with 5 statements in one block, or more."]
    );
    assert_eq!(
        contrast(Verdict::Timeout, &["/* open", "a; /*"], &passing),
        ["It hangs on programs with an unclosed comment."]
    );
    assert_eq!(
        contrast(Verdict::Crash, &["a = 1;"], &passing),
        ["It crashes on some programs that have nothing of their own in common."]
    );
}

#[test]
fn output_for_an_invalid_program_is_told_apart() {
    let run = |body, output: &str| (program(body), Verdict::AcceptedInvalid, output.to_owned());
    let causes = explain(
        Phase::Parse,
        &[
            run("a = 1", "[program [a] [b] [c] [d]]"),
            run("return 1", "[program [a] [b] [c] [d]]"),
            run("-1;", "[program [a] [b] [c] [d]]"),
            run("+", "syntax error"),
            run("*", "[program [var"),
        ],
    );
    let messages: Vec<_> = causes.iter().map(|cause| (cause.id.id(), cause.cases.len())).collect();
    assert_eq!(messages, [("accepts", 2), ("unbalanced", 1), ("error-text", 1), ("accepts", 1)]);
    assert_eq!(
        causes[0].example.detail,
        "It must be rejected at line 3: expected `;` after an expression, found `}`."
    );
}

#[test]
fn other_ways_of_not_writing_the_answer_are_named() {
    for (body, verdict, output, words) in [
        ("a = ;", Verdict::AcceptedInvalid, "[]".to_owned(), "an empty tree"),
        ("f(1;", Verdict::AcceptedInvalid, "[program [a]]".into(), "only the first declarations"),
        (
            ";",
            Verdict::WrongOutput,
            squeezed(";").replace('[', "(").replace(']', ")"),
            "round brackets",
        ),
        (";", Verdict::WrongOutput, "[a]".repeat(400_000), "vastly more"),
    ] {
        assert!(
            explain(Phase::Parse, &[(program(body), verdict, output)])[0].message.contains(words),
            "{words}"
        );
    }
}

#[test]
fn token_lists_are_explained_too() {
    for (output, message) in [
        ("(1,KEY,\"if\")\n(1,SYM,\"<=\")", "Line numbers are wrong."),
        ("(1,ID,\"if\")\n(2,SYM,\"<=\")", "Tokens get the wrong kind: `ID` for `KEY`."),
        ("(1,KEY,\"if\")\n(2,SYM,\"<\")\n(2,SYM,\"=\")", "Tokens are split in the wrong place."),
        ("(1,KEY,\"if\")", "Tokens are missing."),
    ] {
        assert_eq!(
            explain(Phase::Lex, &[("if\n<=".into(), Verdict::WrongOutput, output.into())])[0]
                .message,
            message
        );
    }
}
