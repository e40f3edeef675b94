//! What a regrade costs.

use crate::common::{GRADER, median};
use crate::course::{Course, REPOSITORY, example_parser};
use crate::overhead::ONE_LINE;

fn regrade(course: &Course, status: i32) -> f64 {
    course.run(&format!("'{GRADER}' regrade; [ $? = {status} ]")).seconds
}

pub fn new_weights() {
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
    let again = median((2..5).map(|weight| {
        course.write("suite/cminus-grade.toml", format!("[weights]\n'*1*' = {weight}"));
        regrade(&course, 1)
    }));
    println!("  {again:.2} s, pages included: 300 × 500, whose first run took {first:.1} s");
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
