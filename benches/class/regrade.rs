//! What a regrade costs.

use crate::common::{GRADER, median};
use crate::course::{Course, REPOSITORY, example_parser};
use crate::overhead::ONE_LINE;

fn regrade(course: &Course, status: i32) -> f64 {
    course.run(&format!("'{GRADER}' regrade; [ $? = {status} ]")).seconds
}

/// Grades 300 × 500, and gives the seconds that it took.
fn large_class() -> (Course, f64) {
    let course = Course::new(500);
    course.prebuilt("class/0", &example_parser(), ONE_LINE);
    let class = course.multiply(300);
    // A third fail the cases with a sum or a difference, and a tenth nearly every valid one.
    for (find, bug, students) in
        [("left, term()", "left, additive()", 0..100), ("\"fun-decl", "\"func-decl", 100..130)]
    {
        course.prebuilt("bug", &example_parser().replace(find, bug), ONE_LINE);
        students.for_each(|student| _ = course.run(&format!("cp bug/parser class/{student}")));
    }
    let first = course.grade(&format!("suite{class}"), 1).seconds;
    (course, first)
}

pub fn new_weights() {
    let (course, first) = large_class();
    let again = median((2..5).map(|weight| {
        course.write("suite/cminus-grade.toml", format!("[weights]\n'*1*' = {weight}"));
        regrade(&course, 1)
    }));
    println!("  {again:.2} s, pages included: 300 × 500, whose first run took {first:.1} s");
}

pub fn new_rubric() {
    let (course, _) = large_class();
    let write_rubric = |trees: usize| {
        let rubric = format!(
            "[rubric]\nBuilds = {{ points = 20, builds = true }}\nReport = {{ points = 10 }}\n\
             Trees = {{ points = {trees}, kind = 'valid' }}\n\
             Errors = {{ points = 20, kind = 'invalid' }}"
        );
        course.write("suite/cminus-grade.toml", rubric);
    };
    let write_sheets = |points: usize| {
        for (grader, students) in [("ann", 0..150), ("bob", 150..300)] {
            let rows: String = students.map(|name| format!("{name},{points},Read.\n")).collect();
            course
                .write(&format!("graders/{grader}.csv"), format!("student,Report,comment\n{rows}"));
        }
    };
    write_rubric(50);
    write_sheets(10);
    course.run(&format!("'{GRADER}' regrade --adjust graders; [ $? = 1 ]"));
    let rubric = median((51..54).map(|trees| {
        write_rubric(trees);
        regrade(&course, 1)
    }));
    let sheets = median((1..4).map(|points| {
        write_sheets(points);
        regrade(&course, 1)
    }));
    println!("  {rubric:.2} s for a new rubric, {sheets:.2} s for two new sheets: 300 × 500");
}

pub fn new_case() {
    let course = Course::new(150);
    course.run(&format!("mkdir class; cp -r '{REPOSITORY}/tests/fixtures/bison' class/0"));
    course.multiply(24);
    let first = course.grade("suite --class class", 0).seconds;
    let again = median((0..3).map(|number| {
        course.write(&format!("suite/new-{number}.in"), format!("int a[{number}];"));
        regrade(&course, 0)
    }));
    println!("  {:.2} of the first run's {first:.1} s: 24 bison parsers", again / first);
}
