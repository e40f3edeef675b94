//! From shrunk failures to distinct bugs.

use super::Bug;
use super::trial::Trial;
use crate::cminus::lexer::Lexer;
use crate::cminus::profile::{Spelling, Trait};
use crate::explain;
use crate::generate;
use crate::record::CauseId;
use crate::results::Cause;
use crate::text::Span;

/// Shrinking makes a program plain wherever it can, so an odd spelling that is left is what the
/// failure needs. These are left in plain programs too.
const PLAIN: [Spelling; 6] = [
    Spelling::LongName,
    Spelling::Zero,
    Spelling::SeveralDigits,
    Spelling::InnerZero,
    Spelling::DigitInName,
    Spelling::ZeroSize,
];

fn odd_spellings(trial: &Trial) -> Vec<(Spelling, Span)> {
    let spellings = trial.subject.profile().traits.iter().filter_map(|(found, &span)| {
        if let Trait::Spelling(spelling) = *found { Some((spelling, span)) } else { None }
    });
    spellings
        .filter(|(spelling, _)| trial.program.edit.is_none() && !PLAIN.contains(spelling))
        .collect()
}

fn needs_comment(trial: &Trial) -> bool {
    odd_spellings(trial).iter().any(|(spelling, _)| spelling.is_about_comments())
}

/// Failures with one cause are one bug. `good` went well, and is what they are contrasted with.
pub fn distinct(good: &[Trial], shrunk: &[Trial]) -> Vec<Bug> {
    let observations: Vec<_> = good.iter().chain(shrunk).map(Trial::observation).collect();
    let with_trial = |cause: Cause| {
        Some((shrunk.iter().find(|trial| trial.subject.case.name == cause.example.case)?, cause))
    };
    let mut found: Vec<_> =
        explain::causes(&observations).into_iter().filter_map(with_trial).collect();
    // Those that name the input come before those that describe a tree or nothing.
    found.sort_by_key(|(trial, cause)| match cause.id {
        CauseId::Rejects | CauseId::Dies => 0,
        CauseId::Unknown if needs_comment(trial) => 1,
        CauseId::Unknown => 3,
        _ => 2,
    });
    let mut kept: Vec<(&Trial, Cause)> = Vec::new();
    for (trial, cause) in found {
        let is_symptom = |(known, _): &(&Trial, Cause)| match cause.id {
            CauseId::Rejects | CauseId::Dies => false,
            // A scanner that misreads comments swallows code, which bends the tree in endless ways.
            _ if needs_comment(known) && needs_comment(trial) => true,
            CauseId::Unknown => {
                known.verdict == trial.verdict
                    && known.subject.case.valid == trial.subject.case.valid
            }
            _ => false,
        };
        if !kept.iter().any(is_symptom) {
            kept.push((trial, cause));
        }
    }
    kept.into_iter()
        .enumerate()
        .map(|(number, (trial, cause))| bug(number + 1, trial, cause))
        .collect()
}

fn bug(number: usize, trial: &Trial, mut cause: Cause) -> Bug {
    let (case, odd) = (&trial.subject.case, odd_spellings(trial));
    if let Some(&(spelling, span)) =
        odd.last().filter(|_| cause.id == CauseId::Unknown && trial.findings.is_empty())
    {
        let (id, verb) = if trial.verdict.ended_normally() {
            (CauseId::Rejects, "rejects")
        } else {
            (CauseId::Dies, "dies on")
        };
        let what = if needs_comment(trial) && odd.len() > 1 {
            "certain comments"
        } else {
            spelling.describe()
        };
        (cause.id, cause.message) = (id, format!("It {verb} some programs with {what}."));
        cause.hint = "Look at the scanner: the same tokens, spelled plainly, work.".into();
        cause.example.span = Some(span);
    }
    let words = if cause.id == CauseId::Unknown {
        trial.verdict.id().into()
    } else {
        generate::slug(&cause.message)
    };
    cause.example.case = format!("{number:02}-{words}").into();
    cause.cases = vec![cause.example.case.clone()];
    Bug {
        verdict: trial.verdict,
        cause,
        tokens: Lexer::new(&case.source).count(),
        source: case.source.to_string(),
        answer: case.answer.to_string(),
    }
}
