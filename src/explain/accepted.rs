//! Output for a program that must be rejected.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, Group, Subject, repair};
use crate::cminus::derivation::Derivation;
use crate::cminus::fault::Problem;
use crate::cminus::grammar::{Rule, Site};
use crate::cminus::habit::Habit;
use crate::cminus::lexer::Lexer;
use crate::cminus::parser;
use crate::record::CauseId;
use crate::tree::{self, ReadError};

/// With more kinds than this, the smaller ones are told together.
const MAX_KINDS: usize = 4;

pub fn explain(subject: &Subject, output: &[u8]) -> Finding {
    let fault = subject.fault();
    let span = fault.map(|fault| fault.span);
    if let Some(message) = repair::message_on_error(output) {
        return message.at(span);
    }
    let tree = tree::read(output);
    if matches!(tree, Err(ReadError::Unclosed(_))) {
        let hint = "Build the whole tree first, and print it only once the end of the file is reached without an error.";
        return Finding::new(
            CauseId::Unbalanced,
            "On an error it leaves part of a tree in OUT, which must stay empty.",
            hint,
        )
        .at(span);
    }
    let Some(fault) = fault.or(subject.profile().semantic_fault.as_ref()) else {
        return Finding::unknown();
    };
    let detail = format!("It must be rejected at {}.", fault.summary(&subject.case.source));
    let finding = Finding::unknown().detail(detail).at(Some(fault.span));
    match tree.map(|tree| tree.root().children().count()) {
        Ok(0) if Lexer::new(&subject.case.source).next().is_some() => Finding::new(
            CauseId::ErrorText,
            "On an error it writes an empty tree to OUT, which must stay empty.",
            "After an error, write nothing at all.",
        )
        .at(span),
        // It never got as far as the error, so it says nothing about that kind of error.
        Ok(printed)
            if matches!(fault.problem, Problem::Unexpected { site, .. } if site != Site::NextDeclaration)
                && printed > 0
                && printed <= declarations_before_error(subject) =>
        {
            name(
                finding,
                kind(subject, Problem::Unexpected { site: Site::NextDeclaration, habit: None }),
            )
        }
        _ => name(finding, kind(subject, fault.problem)),
    }
}

fn declarations_before_error(subject: &Subject) -> usize {
    let mut derivation = Derivation::default();
    let _ = parser::parse_with(&subject.case.source, &mut derivation);
    (0..derivation.steps.len())
        .filter(|&step| {
            matches!(derivation.rule(step), Some(Rule::GlobalVariable | Rule::GlobalFunction))
        })
        .count()
}

fn name(finding: Finding, (kind, hint): (String, String)) -> Finding {
    Finding {
        id: CauseId::Accepts,
        sentence: format!("It accepts {kind}."),
        item: kind,
        hint,
        ..finding
    }
}

/// Errors that one missing check lets through are one kind.
fn kind(subject: &Subject, problem: Problem) -> (String, String) {
    let sentence = |text: &str| format!("{}{}.", text[..1].to_uppercase(), &text[1..]);
    let from_habit = |habit: Habit| (habit.what().into(), sentence(habit.hint()));
    let (kind, hint) = match problem {
        Problem::Stray { habit: Some(habit) } => return from_habit(habit),
        Problem::Stray { .. } => (
            "characters that are not C-",
            "A character that starts no token is an error: the scanner must stop the parse, not skip it or end the input there.",
        ),
        Problem::UnclosedComment => {
            ("a comment that is never closed", "The end of the file inside a comment is an error.")
        }
        Problem::VoidVariable => {
            ("a `void` variable", "Only `int` is allowed in a var-declaration.")
        }
        Problem::Semantic(broken) => {
            return (
                format!("a breach of the rule that {}", broken.rule()),
                sentence(broken.rule()),
            );
        }
        Problem::Unexpected {
            site: Site::NextDeclaration,
            habit: None | Some(Habit::SpareSemicolon),
        } => (
            "a program of which only the first declarations are right",
            "After `program → declaration-list`, the next token must be the end of the file.",
        ),
        Problem::Unexpected { habit: Some(habit), .. } => return from_habit(habit),
        Problem::Unexpected { site, .. } => {
            let kind = match site.filler() {
                _ if site == Site::FirstDeclaration
                    && Lexer::new(&subject.case.source).next().is_none() =>
                {
                    "a file with no declaration".into()
                }
                _ if site == Site::InBlock => {
                    "a block that is unclosed or holds something other than statements".into()
                }
                _ if matches!(site, Site::ThenBranch | Site::ElseBranch | Site::LoopBody) => {
                    "a missing statement after `if`, `else` or `while`".into()
                }
                "int" => "a declaration or parameter without a type".into(),
                "x" => "a declaration or parameter without a name".into(),
                "1" if site == Site::ArraySize => "an array without a size".into(),
                "1" => "a missing operand or expression".into(),
                token => format!("a missing `{token}`"),
            };
            return (
                kind,
                format!(
                    "The production is `{}`: anything but {} {} is an error.",
                    site.rule(),
                    site.expected(),
                    site.place()
                ),
            );
        }
        Problem::TooDeep => ("a program nested past the limit", ""),
    };
    (kind.into(), hint.into())
}

/// A parser that skips any stray character, or stops reading at any token that starts no
/// declaration, thereby accepts several habits from C. Where it does, they are that one bug.
fn merge_habits(all: &mut Group) {
    for general in [
        Problem::Stray { habit: None },
        Problem::Unexpected { site: Site::NextDeclaration, habit: None },
    ] {
        let is_member = |(subject, finding): &(&Subject, Finding)| {
            finding.id == CauseId::Accepts
                && subject.fault().is_some_and(|fault| fault.problem.without_habit() == general)
        };
        if all
            .iter()
            .filter(|entry| is_member(entry))
            .map(|(_, finding)| &finding.item)
            .collect::<BTreeSet<_>>()
            .len()
            > 1
        {
            for (subject, finding) in all.iter_mut().filter(|entry| is_member(entry)) {
                *finding = name(finding.clone(), kind(subject, general));
            }
        }
    }
}

/// A parser that lets many kinds of error through has one lax habit, not many bugs.
pub fn merge_kinds(all: &mut Group, invalid_cases: usize) {
    merge_habits(all);
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    all.iter()
        .filter(|(_, finding)| finding.id == CauseId::Accepts)
        .for_each(|(_, finding)| *counts.entry(finding.item.clone()).or_default() += 1);
    if counts.len() <= MAX_KINDS {
        return;
    }
    let accepted: usize = counts.values().sum();
    let accepts_all = accepted * 10 >= invalid_cases * 9;
    let mut by_size: Vec<_> = counts.into_iter().collect();
    by_size.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let apart: BTreeSet<_> = by_size
        .into_iter()
        .take(MAX_KINDS - 1)
        .filter(|(_, count)| !accepts_all && count * 5 >= accepted)
        .map(|(kind, _)| kind)
        .collect();
    for (_, finding) in all
        .iter_mut()
        .filter(|(_, finding)| finding.id == CauseId::Accepts && !apart.contains(&finding.item))
    {
        finding.sentence = if accepts_all {
            "It prints a tree for almost any input, such as {}."
        } else {
            "It lets many kinds of error through: {}."
        }
        .into();
        finding.hint = "Every token that a production asks for must be checked, and the first error must end the parse with OUT empty. Do not skip tokens or recover.".into();
    }
}
