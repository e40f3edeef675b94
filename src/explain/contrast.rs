//! What rejected, crashing or hanging cases share that the others lack.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, Group, Observation, Subject};
use crate::cminus::profile::{Measure, Refusal, Trait};
use crate::record::{CauseId, Verdict};
use crate::text::Span;

const MAX_CAUSES_PER_VERDICT: usize = 4;

/// Where two explain the same cases, the earlier is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Suspect {
    /// A broken semantic rule, which phase `parse` does not check.
    Semantics,
    /// The case is invalid: the fault is on the error path.
    AnyError,
    Trait(Trait),
    /// A size above that of every case that went well.
    Larger(Measure),
}

pub fn explain<'a>(observations: &[Observation<'a>]) -> Group<'a> {
    let mut explained = Vec::new();
    for (verdict, id, verb) in [
        (Verdict::RejectedValid, CauseId::Rejects, "rejects"),
        (Verdict::Crash, CauseId::Dies, "crashes on"),
        (Verdict::Timeout, CauseId::Dies, "hangs on"),
        (Verdict::MemoryLimit, CauseId::Dies, "runs out of memory on"),
        (Verdict::OutputLimit, CauseId::Dies, "writes without end on"),
        (Verdict::NotRun, CauseId::Dies, "does not start on"),
    ] {
        let subjects = |keep: &dyn Fn(&Observation) -> bool| {
            observations
                .iter()
                .filter(|seen| keep(seen))
                .map(|seen| seen.subject)
                .collect::<Vec<_>>()
        };
        let failed = subjects(&|seen| seen.verdict == verdict);
        if !failed.is_empty() {
            let went_well = |seen: &Observation| {
                if seen.subject.case.valid {
                    seen.verdict.gave_output()
                } else {
                    seen.verdict.ended_normally() && id == CauseId::Dies
                }
            };
            explained.extend(Contrast::new(id, verb, &subjects(&went_well)).cover(failed));
        }
    }
    explained
}

struct Contrast {
    id: CauseId,
    verb: &'static str,
    /// What the cases that went well have.
    cleared: BTreeSet<Suspect>,
    largest: BTreeMap<Measure, u64>,
    any_valid_went_well: bool,
}

/// What may have made a case fail, and where it is.
fn suspects(subject: &Subject) -> Vec<(Suspect, Option<Span>)> {
    let profile = subject.profile();
    let mut found: Vec<_> =
        profile.traits.iter().map(|(&found, &span)| (Suspect::Trait(found), Some(span))).collect();
    if subject.case.valid {
        found.extend(
            profile.semantic_fault.as_ref().map(|fault| (Suspect::Semantics, Some(fault.span))),
        );
    } else {
        let span = subject.fault().map(|fault| fault.span);
        found.push((Suspect::AnyError, span));
    }
    found
}

fn is_about_errors(suspect: Suspect) -> bool {
    matches!(suspect, Suspect::AnyError | Suspect::Trait(Trait::Refusal(_)))
}

impl Contrast {
    fn new(id: CauseId, verb: &'static str, went_well: &[&Subject]) -> Self {
        let mut contrast = Self {
            id,
            verb,
            cleared: BTreeSet::new(),
            largest: BTreeMap::new(),
            any_valid_went_well: false,
        };
        for subject in went_well {
            // A rejection may come before anything is printed, so it clears no construct.
            let suspects = suspects(subject).into_iter().map(|(suspect, _)| suspect);
            contrast
                .cleared
                .extend(suspects.filter(|&suspect| subject.case.valid || is_about_errors(suspect)));
            contrast.any_valid_went_well |= subject.case.valid;
            for &measure in Measure::ALL.iter().filter(|_| subject.case.valid) {
                let largest = contrast.largest.entry(measure).or_default();
                *largest = subject.profile().sizes.get(measure).max(*largest);
            }
        }
        contrast
    }

    fn open_suspects(&self, subject: &Subject) -> Vec<(Suspect, Option<Span>)> {
        let sizes = &subject.profile().sizes;
        let larger =
            self.largest.iter().filter(|&(&measure, &largest)| sizes.get(measure) > largest.max(1));
        let larger = larger.map(|(&measure, _)| (Suspect::Larger(measure), sizes.span(measure)));
        suspects(subject)
            .into_iter()
            .filter(|(suspect, _)| !self.cleared.contains(suspect))
            .chain(larger)
            .collect()
    }

    /// Names the suspect that explains the most cases, and again for the rest.
    fn cover<'a>(&self, mut failed: Vec<&'a Subject>) -> Group<'a> {
        let mut explained = Vec::new();
        if !self.any_valid_went_well && failed.iter().any(|subject| subject.case.valid) {
            let hint = "Start with the smallest case, and check that the tree is written to the file named by the second argument.";
            let finding = Finding::new(
                self.id,
                format!("It {} valid programs, and gives a tree for none.", self.verb),
                hint,
            );
            return failed.into_iter().map(|subject| (subject, finding.clone())).collect();
        }
        for _ in 0..MAX_CAUSES_PER_VERDICT {
            let mut carriers: BTreeMap<Suspect, Vec<(&Subject, Option<Span>)>> = BTreeMap::new();
            for &subject in &failed {
                self.open_suspects(subject).into_iter().for_each(|(suspect, span)| {
                    carriers.entry(suspect).or_default().push((subject, span))
                });
            }
            let most = carriers.values().map(Vec::len).max().unwrap_or(0);
            carriers.retain(|_, cases| cases.len() == most);
            // An invalid program's error is likelier to matter than the rest of it.
            let Some((&suspect, cases)) =
                carriers.iter().min_by_key(|&(&suspect, _)| (!is_about_errors(suspect), suspect))
            else {
                break;
            };
            let is_like = |other: &&Suspect| matches!((suspect, **other), (Suspect::Trait(left), Suspect::Trait(right)) if std::mem::discriminant(&left) == std::mem::discriminant(&right));
            // One case with several things of its own points at none of them.
            if most == 1
                && !is_about_errors(suspect)
                && carriers
                    .iter()
                    .filter(|(other, others)| {
                        is_like(other) && std::ptr::eq(others[0].0, cases[0].0)
                    })
                    .count()
                    > 3
            {
                break;
            }
            let finding = self.describe(suspect, cases);
            explained
                .extend(cases.iter().map(|&(subject, span)| (subject, finding.clone().at(span))));
            failed.retain(|&subject| !cases.iter().any(|&(other, _)| std::ptr::eq(other, subject)));
        }
        let unknown = Finding {
            sentence: format!(
                "It {} some programs that have nothing of their own in common.",
                self.verb
            ),
            ..Finding::unknown()
        };
        explained.extend(failed.into_iter().map(|subject| (subject, unknown.clone())));
        explained
    }

    fn describe(&self, suspect: Suspect, cases: &[(&Subject, Option<Span>)]) -> Finding {
        let at_end = "Every loop that reads must also stop at the end of the file, and report an error there.";
        let (what, hint) = match suspect {
            Suspect::Semantics => ("a broken semantic rule".into(), "This phase checks syntax only: names need no declaration, and types are not checked.".into()),
            Suspect::AnyError => ("an error".into(), "After an error, print no tree and exit normally. Check for a missing node before using it.".into()),
            Suspect::Larger(measure) => {
                let smallest = cases.iter().map(|(subject, _)| subject.profile().sizes.get(measure)).min().unwrap_or(0);
                let hint = format!("The grammar sets no such limit; the largest that worked had {}. Look for a fixed-size array, buffer or integer.", measure.with_number(self.largest[&measure]));
                (format!("{}, or more", measure.with_number(smallest)), hint)
            }
            Suspect::Trait(found) => (found.describe(), match found {
                Trait::Rule(rule) | Trait::Nested(_, rule) => {
                    let outer = if let Trait::Nested(slot, _) = found { format!(", inside `{}`", slot.home().0) } else { String::new() };
                    format!("Check the production `{rule}`{outer}.")
                }
                Trait::Token(_) => "Check that the scanner has this token, taking the longest match, and that the parser's list of operators has it.".into(),
                Trait::Pair(..) => "`+ - * /` and `=` may repeat in one expression; only comparisons may not.".into(),
                Trait::Spelling(_) => "Check the scanner: the longest match wins, a name is a letter and then letters and digits, space, tab and newline are skipped, and a comment runs to the first `*/`.".into(),
                Trait::Pattern(_) => "The grammar allows this; follow the marked text through your productions.".into(),
                Trait::Refusal(Refusal::EarlyEnd | Refusal::UnclosedComment | Refusal::UnclosedCommentAtEnd) => at_end.into(),
                Trait::Refusal(_) => "This is an error: leave OUT empty and exit normally.".into(),
            }),
        };
        let detail = match cases.len() {
            1 => "This case has it; no case that went well does.".to_owned(),
            count => format!("All {count} have it; no case that went well does."),
        };
        Finding::new(self.id, format!("It {} programs with {what}.", self.verb), hint)
            .detail(detail)
    }
}
