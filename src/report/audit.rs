//! An audit, for the terminal.

use std::fmt::Write;

use super::terminal::{BAD, BOLD, DIM, GOOD, WARN, indented, marked_line, say};
use super::words;
use crate::generate::audit::{Audit, Case, Goal};
use crate::generate::runnable;
use crate::text::{self, brief};

const MAX_LISTED: usize = 8;

pub fn render(audit: &Audit, cases: usize, lists_all: bool) -> String {
    let mut out = String::new();
    let most = if lists_all { usize::MAX } else { MAX_LISTED };
    let list = |out: &mut String, lines: Vec<String>| {
        lines.iter().take(most).for_each(|line| say!(out, "  {}", brief(line, 400)));
        if lines.len() > most {
            say!(out, "  {DIM}and {} more; --all lists them{DIM:#}", lines.len() - most);
        }
    };
    for (area, (goals, gaps)) in &audit.areas {
        let style = if gaps.is_empty() { GOOD } else { BAD };
        say!(
            out,
            "{BOLD}{}{BOLD:#}: {style}{} of {goals} covered{style:#}{}",
            area.title(),
            goals - gaps.len(),
            if gaps.is_empty() { "" } else { ". No case has:" }
        );
        let describe = |goal: &Goal| match *goal {
            Goal::Size(measure, _) => {
                format!("{} (the most is {})", goal.describe(), audit.largest.get(measure))
            }
            _ => goal.describe(),
        };
        list(&mut out, gaps.iter().map(describe).collect());
    }
    if !audit.mistakes.is_empty() {
        say!(
            out,
            "{BOLD}Typical mistakes{BOLD:#}: {BAD}{} would get full marks{BAD:#}. A parser that:",
            audit.mistakes.len()
        );
        audit.mistakes.iter().for_each(|mistake| say!(out, "  {mistake}"));
    }
    if !audit.duplicates.is_empty() {
        say!(out, "{WARN}Duplicates{WARN:#}: these cases have the same text:");
        list(&mut out, audit.duplicates.iter().map(|names| text::list(names, most)).collect());
    }
    if !audit.contested.is_empty() {
        say!(out, "{WARN}Contested corners{WARN:#}: correct parsers may differ on a case that:");
        list(
            &mut out,
            audit
                .contested
                .iter()
                .map(|(corner, names)| {
                    format!("{}: {}", corner.describe(), text::list(names, most))
                })
                .collect(),
        );
    }
    say!(
        out,
        "{BOLD}Invalid cases{BOLD:#}: {} of {cases} ({}%)",
        audit.invalid,
        100 * audit.invalid / cases.max(1)
    );
    out + &verdict(audit.gaps().len())
}

fn verdict(gaps: usize) -> String {
    match gaps {
        0 => format!("{GOOD}No gap.{GOOD:#}\n"),
        gaps => format!("{BAD}{}.{BAD:#}\n", text::count(gaps, "gap")),
    }
}

pub fn render_runs(audit: &runnable::Audit, cases: &[Case]) -> String {
    let mut out = String::new();
    let (style, end) = if audit.gaps.is_empty() { (GOOD, "") } else { (BAD, ". No case has:") };
    let covered = audit.features - audit.gaps.len();
    say!(
        out,
        "{BOLD}Features{BOLD:#}: {style}{covered} of {} covered{style:#}{end}",
        audit.features
    );
    audit.gaps.iter().for_each(|&gap| say!(out, "  {}", words::contrast_run::feature(gap)));
    if !audit.open.is_empty() {
        say!(
            out,
            "{WARN}Unspecified{WARN:#}: these cases are graded, but correct compilers may differ on them:"
        );
    }
    for &(position, kind, span) in &audit.open {
        say!(out, "  {}: {}", brief(cases[position].name, 100), words::run::unspecified(kind).0);
        out += &indented(&marked_line(cases[position].source, span), 4);
    }
    out + &verdict(audit.gaps.len())
}
