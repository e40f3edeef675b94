//! Whose score has moved since the last run, and why.

use std::collections::HashMap;
use std::fmt::Write;

use super::terminal::{BOLD, WARN, say};
use crate::record::{Case, Verdict};
use crate::results::{BUNDLED, Results, Submission};
use crate::text::{self, brief};

pub fn since(earlier: &Results, results: &Results, is_trial: bool) -> String {
    let mut out = String::new();
    let in_suite = suite_changes(earlier, results);
    let mut before: HashMap<&str, &Submission> =
        earlier.submissions.iter().map(|old| (&*old.name, old)).collect();
    let is_class = before.remove(BUNDLED).is_none() && !is_trial;
    for new in &results.submissions {
        let (name, now) = (brief(&new.name, 80), super::score_text(new));
        match before.remove(&*new.name) {
            Some(old) if old.score != new.score => {
                let why = brief(&reasons(old, new, &in_suite, earlier, results).join("; "), 400);
                say!(
                    out,
                    "{BOLD}Changed{BOLD:#} {name}: {} → {now} ({why})",
                    super::score_text(old)
                );
            }
            None if is_class && !earlier.pending.contains(&new.name) && new.name != BUNDLED => {
                say!(out, "{BOLD}New{BOLD:#} {name}: {now}")
            }
            _ => {}
        }
    }
    let mut gone: Vec<_> =
        before.into_keys().filter(|name| !results.pending.iter().any(|own| own == name)).collect();
    gone.sort();
    if is_class && !gone.is_empty() {
        say!(out, "{WARN}No longer in the results{WARN:#}: {}", brief(&text::list(gone, 8), 400));
    }
    if is_class && out.is_empty() {
        say!(out, "No score changed.");
    }
    out
}

fn suite_changes(earlier: &Results, results: &Results) -> Vec<String> {
    let (old_places, new_places) = (earlier.case_positions(), results.case_positions());
    let old = |case: &Case| old_places.get(&*case.name).map(|&place| &earlier.cases[place]);
    let count = |differs: fn(&Case, &Case) -> bool| {
        results.cases.iter().filter(|case| old(case).is_some_and(|old| differs(old, case))).count()
    };
    let counts = [
        (
            earlier.cases.iter().filter(|case| !new_places.contains_key(&*case.name)).count(),
            "removed",
        ),
        (results.cases.iter().filter(|case| old(case).is_none()).count(), "added"),
        (count(|old, new| old.test() != new.test()), "edited"),
        (count(|old, new| old.weight != new.weight), "with a new weight"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let mut changes: Vec<_> =
        counts.map(|(count, what)| format!("{} {what}", text::count(count, "case"))).collect();
    for (differs, what) in [
        (earlier.scoring != results.scoring, "the scoring changed"),
        (earlier.limits != results.limits, "the limits changed"),
        (earlier.phase != results.phase, "the phase changed"),
    ] {
        changes.extend(differs.then(|| what.to_owned()));
    }
    changes
}

fn reasons(
    old: &Submission,
    new: &Submission,
    in_suite: &[String],
    earlier: &Results,
    results: &Results,
) -> Vec<String> {
    let mut reasons = Vec::new();
    if old.measured != new.measured {
        if old.measured.is_some() && old.weights.is_none() {
            reasons.push("an older cminus-grade gave the last score".to_owned());
        } else if old.fingerprint != new.fingerprint {
            reasons.push("the hand-in or its fix changed".to_owned());
        }
        reasons.extend_from_slice(in_suite);
        let places = earlier.case_positions();
        let had_passed =
            |case: &Case| Some(old.cases.get(*places.get(&*case.name)?)?.verdict == Verdict::Pass);
        for (passes, what) in [(true, "now passed"), (false, "now failed")] {
            let cases = results.cases.iter().zip(&new.cases);
            let count = cases
                .filter(|(case, result)| {
                    (result.verdict == Verdict::Pass) == passes && had_passed(case) == Some(!passes)
                })
                .count();
            reasons.extend((count > 0).then(|| format!("{} {what}", text::count(count, "case"))));
        }
        if reasons.is_empty() {
            reasons.push("it was graded again".into());
        }
    }
    if old.steps.late_penalty != new.steps.late_penalty {
        reasons.push(match new.steps.late_days.filter(|_| new.steps.late_penalty.is_some()) {
            Some(days) => format!("{} late", text::count(days as usize, "day")),
            None => "no late penalty any more".into(),
        });
    }
    if (old.steps.added, old.steps.overridden) != (new.steps.added, new.steps.overridden) {
        reasons.push("its adjustment changed".into());
    }
    reasons
}
