use std::collections::BTreeSet;

use super::*;
use crate::cminus::run::{Unspecified, execute};

fn run(program: &Runnable) -> Execution {
    execute(&program.source, &program.stdin, Limits::default()).unwrap()
}

fn squeezed(source: &str) -> String {
    source.split_whitespace().collect()
}

#[test]
fn programs_are_fair_quick_and_reach_every_feature() {
    let programs: Vec<_> = Programs::new(1).take(400).collect();
    assert!(programs.iter().all(|program| run(program).is_fair()));
    assert!(programs.iter().filter(|program| run(program).steps < 2000).count() > 360);
    assert!(Programs::new(1).take(30).eq(programs[..30].iter().cloned()));
    let found: BTreeSet<_> = programs.iter().flat_map(Feature::of).collect();
    let missing: Vec<_> = Feature::all().into_iter().filter(|it| !found.contains(it)).collect();
    assert_eq!(missing, []);
}

#[test]
fn a_feature_counts_only_where_it_is_executed() {
    let feature = Feature::Operator(Operator::Divide);
    let program =
        |test| Runnable::stored(&format!("void main(void) {{ if ({test}) output(4 / 2); }}"), "");
    assert!(Feature::of(&program(1)).contains(&feature));
    assert!(!Feature::of(&program(0)).contains(&feature));
    assert!(Feature::of(&feature.example(3).unwrap()).contains(&feature));
}

#[test]
fn shrinking_is_frugal_and_stays_fair() {
    let feature = Feature::Has(Contrast::Call(Place::LaterArgument));
    let has = |program: &Runnable| Feature::of(program).contains(&feature);
    for start in Programs::new(2).filter(has).take(4) {
        let mut questions = 0;
        let small = shrink(start, &mut |candidate| {
            questions += 1;
            assert!(run(candidate).is_fair(), "{}", candidate.source);
            Some(has(candidate))
        });
        assert!(
            has(&small) && small.tokens() <= 50 && questions < 150,
            "{questions}: {}",
            small.source
        );
    }
}

#[test]
fn a_stored_case_gains_no_new_reliance() {
    let source = "int g; void main(void) { int x; x = input(); output(x); output(g + x); }";
    let small = shrink(Runnable::stored(source, "4\n5\n"), &mut |candidate| {
        let reliances = run(candidate).reliances;
        assert!(reliances.iter().all(|&kind| kind == Unspecified::UnsetGlobal));
        Some(!reliances.is_empty())
    });
    assert_eq!((&*squeezed(&small.source), &*small.stdin), ("intx;voidmain(void){output(x);}", ""));
    let invalid = Runnable::stored("int x", "");
    assert_eq!(shrink(invalid.clone(), &mut |_| Some(true)), invalid);
}

#[test]
fn a_twin_differs_in_the_way_that_it_names() {
    for (contrast, source, twin) in [
        (
            Contrast::Call(Place::LaterArgument),
            "int f(int p, int q) { return p; } void main(void) { output(f(1, f(2, 3))); }",
            "int f(int p, int q) { return p; } void main(void) { int x; x = f(2, 3); output(f(1, x)); }",
        ),
        (
            Contrast::Name(NameKind::Mnemonic),
            "int sw; void main(void) { sw = 1; }",
            "int x; void main(void) { x = 1; }",
        ),
        (
            Contrast::AssignmentValue,
            "void main(void) { int x; x = 2; while (x = x - 1) output(x); }",
            "void main(void) { int x; x = 2; x = x - 1; while (x) { output(x); x = x - 1; } }",
        ),
        (
            Contrast::Negative(Place::Condition),
            "void main(void) { if (0 - 1) output(1); }",
            "void main(void) { if (1 - 0) output(1); }",
        ),
        (
            Contrast::ReturnInBlock,
            "int f(void) { { int y; return 1; } } void main(void) { output(f()); }",
            "int f(void) { int x; { int y; x = 1; } return x; } void main(void) { output(f()); }",
        ),
        (
            Contrast::ArrayParameter,
            "void f(int p[]) { p[0] = 1; } int x[1]; void main(void) { f(x); output(x[0]); }",
            "int x[1]; void f(void) { x[0] = 1; } void main(void) { f(); output(x[0]); }",
        ),
        (
            Contrast::Recursion,
            "void f(int x) { if (x) f(0); output(x); } void main(void) { f(1); }",
            "void g(int x) { if (x) ; output(x); } void f(int x) { if (x) g(0); output(x); }
             void main(void) { f(1); }",
        ),
    ] {
        let program = Runnable::stored(source, "");
        let (_, made) = twins(&program).into_iter().find(|(other, _)| *other == contrast).unwrap();
        assert_eq!(squeezed(&made.source), squeezed(twin));
        assert_eq!(contrast.remove_from(&program), Some(made.clone()));
        assert_eq!(contrast.remove_from(&made), None);
    }
}

#[test]
fn twins_of_generated_programs_are_fair() {
    for program in Programs::new(4).take(26).filter(|program| program.tokens() < 150) {
        assert!(twins(&program).iter().all(|(_, twin)| run(twin).is_fair() && *twin != program));
    }
}
