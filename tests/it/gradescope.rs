//! The autograder zip, unpacked into Gradescope's folders and run.

use serde_json::Value;

use crate::support::*;

fn unpack(dir: &Dir, options: &str) {
    dir.run(&format!("export gradescope suite --out bundle.zip {options}")).exits(0);
    let mut bundle =
        zip::ZipArchive::new(std::fs::File::open(dir.path("bundle.zip")).unwrap()).unwrap();
    assert!(bundle.by_name("setup.sh").is_ok());
    bundle.extract(dir.path("unzipped")).unwrap();
    dir.sh("mkdir -p autograder; cp -r unzipped autograder/source; cp unzipped/run_autograder autograder/; chmod 755 . autograder");
}

/// With neither namespaces nor Landlock, where root can switch users as it does on Gradescope.
fn autograde(dir: &Dir, hand_in: &str) -> Value {
    let run = || {
        dir.sh(&format!("rm -rf autograder/submission; cp -rL {hand_in} autograder/submission; cd autograder; ./run_autograder"))
    };
    if is_root() {
        without_namespaces(true, run).says("Sandbox separate-user");
    } else {
        skip("the separate-user tier needs root; using another");
        run();
    }
    dir.json("autograder/results/results.json")
}

#[test]
fn the_bundle_gives_the_local_score_with_causes() {
    let dir = crate::class::with_example_class(40);
    dir.write("suite/cminus-grade.toml", "hidden = ['spelling']\n[weights]\nstructure = 2.5")
        .write("suite/odd [name]*.c", "int a;");
    let local = dir.grade("suite --class class");
    unpack(&dir, "");
    for name in ["ada", "ben", "cleo", "ivan", "june"] {
        let feedback = autograde(&dir, &format!("class/{name}"));
        assert_eq!(feedback["score"], local.of(name)["score"], "{name}");
        let cause = local.of(name)["visible_causes"][0]["message"].as_str();
        assert!(
            cause.is_none_or(|cause| column(&feedback["tests"], "name").contains(&cause))
                && !feedback.to_string().contains("spelling/")
        );
    }
}

#[test]
#[ignore = "needs spim"]
fn a_code_generator_is_shown_the_input_and_the_expected_lines() {
    let dir = Dir::new();
    dir.write("suite/cminus-grade.toml", "phase = 'codegen'").write("suite/a.stdin", "20\n");
    dir.write(
        "suite/a.in",
        "void main(void) { int x; x = input(); output(x + 1); output(x + 2); }",
    );
    dir.write(
        "seven/run.sh",
        "echo 'main: li $a0, 7; li $v0, 1; syscall; jr $ra' | tr ';' '\\n' > $2",
    );
    unpack(&dir, "");
    let feedback = autograde(&dir, "seven");
    let case = column(&feedback["tests"], "output").pop().unwrap();
    assert!(case.contains("stdin:\n20\nexpected:\n21\n22\nactual:\n7"), "{case}");
}

#[test]
fn student_code_cannot_read_answers_write_results_or_carry_a_hidden_input() {
    let dir = Dir::with_suite();
    let (root, stash) = (
        dir.path("autograder").display().to_string(),
        format!("/tmp/stash-{}", std::process::id()),
    );
    dir.write("suite/Hidden/a.in", "int secretword;");
    dir.write("cheat/run.sh", format!("cat {root}/source/suite/valid.out > $2\necho 1 > {root}/results/forged\ncat {stash} stash $1 >&2; cp $1 {stash}; cp $1 stash"));
    unpack(&dir, "--points 10");
    let feedback = autograde(&dir, "cheat");
    assert_eq!(feedback["score"], 0.0);
    assert!(
        feedback.to_string().contains("void main") && !feedback.to_string().contains("secretword")
    );
    assert!(
        !dir.path("autograder/results/forged").exists() && !std::path::Path::new(&stash).exists()
    );
    dir.sh(&format!("cd cheat; bash run.sh ../suite/valid.in out 2>/dev/null; rm {stash}; grep -q program out; ls ../autograder/results/forged"));
}

#[test]
fn a_valid_file_is_left_whatever_happens() {
    let dir = Dir::with_suite();
    (0..200).for_each(|number| _ = dir.write(&format!("suite/{number}.in"), "@"));
    unpack(&dir, "--budget 3");
    assert!(dir.read("unzipped/suite/cminus-grade.toml").contains("memory-limit = 512"));
    let review = autograde(dir.write("typed/text.html", "see my mail"), "typed").to_string();
    assert!(review.contains("not a grade") && !review.contains("--fixes"), "{review}");
    dir.c_hand_in("hangs", "#include <unistd.h>\nint main() { sleep(20); }");
    let feedback = autograde(&dir, "hangs");
    assert!(
        feedback["score"] == 0.0 && feedback["output"].as_str().unwrap().contains("time budget"),
        "{feedback:#}"
    );
    dir.sh("rm -r autograder/source/suite; autograder/run_autograder || true");
    assert!(
        dir.json("autograder/results/results.json")["output"]
            .as_str()
            .unwrap()
            .contains("not a grade")
    );
}
