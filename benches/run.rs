//! The interpreter against SPIM, which runs the example compiler's assembly for the same program.

#[expect(dead_code, reason = "memory is not measured here")]
mod common;

use std::fs;

use common::{GRADER, measure, median};

const ROUNDS: usize = 5;
const COMPILER: &str = include_str!("../examples/codegen/class/_shared/compiler.c");
const PROGRAMS: [(&str, &str); 2] = [
    (
        "recursion",
        "int fib(int n) { if (n < 2) return n; return fib(n - 1) + fib(n - 2); }
        void main(void) { output(fib(24)); }",
    ),
    (
        "sorting",
        "int a[500];
        void main(void) {
            int i; int k; int x;
            i = 0;
            while (i < 500) { a[i] = i * 7919 - i * 7919 / 503 * 503; i = i + 1; }
            while (i = i - 1) {
                k = 0;
                while (k < i) {
                    if (a[k] > a[k + 1]) { x = a[k]; a[k] = a[k + 1]; a[k + 1] = x; }
                    k = k + 1;
                }
            }
            output(a[250]);
        }",
    ),
];

fn main() {
    let folder = common::scratch();
    let folder = folder.path();
    // The folder in memory may forbid running programs.
    let compiler = concat!(env!("CARGO_TARGET_TMPDIR"), "/compiler");
    fs::write(folder.join("compiler.c"), COMPILER).unwrap();
    measure(&format!("cc -o '{compiler}' compiler.c"), folder);
    println!("medians of {ROUNDS} paired runs");
    for (name, source) in PROGRAMS {
        fs::write(folder.join("p.c"), source).unwrap();
        measure(&format!("'{compiler}' p.c p.s"), folder);
        let round = |_| {
            let ours = measure(&format!("'{GRADER}' run p.c > ours"), folder).seconds;
            let spim = measure("spim -file p.s > spim", folder).seconds;
            measure("tail -n +6 spim | cmp - ours", folder);
            (ours, spim)
        };
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        println!(
            "{name:10} cminus-grade run {:.3} s, spim {:.3} s, speed ratio {:.0}",
            median(rounds.iter().map(|(ours, _)| *ours)),
            median(rounds.iter().map(|(_, spim)| *spim)),
            median(rounds.iter().map(|(ours, spim)| spim / ours)),
        );
    }
}
