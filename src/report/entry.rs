//! From a record to a submission's entry in the results.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::Itertools;

use super::words::{self, flaws, triggers};
use super::{reproduce, rule_map};
use crate::diagnose::Tried;
use crate::diagnose::causes::{self, Cause as Fact};
use crate::exam::{Exam, Oracle, Specimen};
use crate::marks::{Measure, Tally};
use crate::program::Feature;
use crate::record::{Doubt, Located, Symptom, Test, Trial, Trigger, Verdict};
use crate::record::{Finding, Key, Note, Outcome, Outcomes, Percent, Record, Start, Status};
use crate::results::{
    Assembly, CaseResult, Cause, CauseId, Commands, Evidence, Example, Submission, Suspect, Twin,
    Witness,
};
use crate::suite::Settings;
use crate::text;

/// Past this much in all, a submission's further failures keep only the start of their output, so
/// that a class of parsers that fail everything still fits in memory.
pub const EVIDENCE_BYTES: usize = 1 << 20;
pub const BRIEF_EVIDENCE_BYTES: usize = 300;

/// The cases as the reports show them, where nobody fails one that is withdrawn.
fn shown(exam: &Exam, outcomes: &Outcomes) -> Vec<Tried> {
    let cases = itertools::izip!(&exam.cases, &exam.specimens, exam.each_of(outcomes));
    let tried = cases.map(|(case, specimen, outcome)| Tried {
        specimen: specimen.clone(),
        outcome: if case.withdrawn { Outcome::bare(Verdict::Pass).into() } else { outcome },
    });
    tried.collect()
}

/// It has its measured score. The final one comes with lateness and adjustments.
pub fn submission(name: &str, record: &Record, exam: &Exam, settings: &Settings) -> Submission {
    let (build, status) = (&record.build, record.status());
    let mut notes: Vec<Note> = record.stop().map(|stop| stop.note.clone()).into_iter().collect();
    notes.extend(build.notes.iter().cloned());
    let commands = build.run_command.clone().map(|run| Commands {
        setup: build.setup.clone(),
        build: build.build_command.clone(),
        run,
    });
    let mut entry =
        Submission { build_log: build.log.clone(), commands, ..Submission::unscored(name, status) };
    if let Some(outcomes) = record.counted_outcomes() {
        let (cases, measured) = (shown(exam, outcomes), exam.measure_outcomes(record, outcomes));
        if status == Status::Graded {
            notes.extend(build.failure.map(|ending| Note::BuildErrors { ending }));
            let unreached = cases.iter().filter(|case| case.outcome.verdict == Verdict::NotRun);
            let unreached = unreached.filter(|case| !outcomes.contains_key(&case.specimen.key));
            notes.extend(
                Some(unreached.count())
                    .filter(|&cases| cases > 0)
                    .map(|cases| Note::OutOfTime { cases }),
            );
            let located = if settings.locate { &record.located } else { &Located::default() };
            notes.extend(located.hindrance.map(|hindrance| Note::NotLocated { hindrance }));
            let worded = |facts: &[Fact]| {
                let causes = facts.iter().map(|fact| Cause {
                    suspects: suspects(fact, located),
                    reproduce: reproduce::block(build, Some(&fact.witness.test), &exam.oracle),
                    rules: rule_map::blamed(fact, &exam.oracle.contract),
                    ..cause(fact, &|at| exam.cases[at].name.clone(), &exam.oracle)
                });
                causes.collect()
            };
            let explained = || {
                let all = causes::of(&record.diagnosis, &cases, true);
                let has_hidden = exam.cases.iter().any(|case| case.hidden);
                let visible = has_hidden.then(|| causes::of(&record.diagnosis, &cases, false));
                let own = visible.as_ref().unwrap_or(&all);
                let rules = rule_map::used(&cases, own, &exam.oracle.contract);
                (worded(&all), visible.as_deref().map(worded), rules)
            };
            let mut unexplained = record.unexplained.clone();
            // The failures of a program that is started wrongly say nothing about its logic.
            if record.packaging.is_none() {
                match catch_unwind(AssertUnwindSafe(explained)) {
                    Ok(all) => (entry.causes, entry.visible_causes, entry.rules_passed) = all,
                    Err(_) => unexplained = Some("an internal error".into()),
                }
            }
            notes.extend(unexplained.map(|error| Note::Unexplained { error }));
        }
        if let Some((repair, outcomes)) = &record.what_if {
            let score = exam.measure_outcomes(record, outcomes).score;
            let score = score.filter(|&score| Some(score) > measured.score);
            notes.extend(score.map(|score| Note::WouldScore {
                score: Percent::new(score),
                is_partial: exam.rubric.by_hand().next().is_some(),
                repair: repair.clone(),
            }));
        }
        notes.extend(trust_note(&measured, exam));
        let mut room = EVIDENCE_BYTES;
        for (case, Tried { outcome, .. }) in exam.cases.iter().zip(&cases) {
            let limit = if room > 0 { Start::KEPT_BYTES } else { BRIEF_EVIDENCE_BYTES };
            let evidence = evidence(outcome, outcome.findings().first(), limit, &exam.oracle);
            let assembly = evidence.assembly.as_ref().map_or(0, |assembly| assembly.text.len());
            room = room.saturating_sub(evidence.output.len() + evidence.stderr.len() + assembly);
            let evidence = (evidence != Evidence::default()).then(|| evidence.into());
            entry.cases.push(CaseResult {
                name: case.name.clone(),
                verdict: outcome.verdict,
                evidence,
            });
        }
        (entry.measured, entry.parts) = (measured.score, measured.parts);
        (entry.totals, entry.weights) = (measured.totals, Some(measured.weights));
    }
    if entry.causes_for_student().iter().all(|it| it.reproduce.is_none()) && !entry.passed_all() {
        // One that fails only hidden cases gets a visible one to vary.
        let passes = |case: &Specimen| record.outcomes.get(&case.key).is_some_and(|it| it.passed());
        let visible = exam.specimens.iter().filter(|case| !case.is_hidden);
        let case = visible.min_by_key(|it| (passes(it), !it.test.valid, it.text.len(), it.key));
        entry.reproduce = reproduce::block(build, case.map(|it| &it.test), &exam.oracle);
    }
    Submission { notes: notes.iter().map(Into::into).collect(), ..entry }
}

/// `None` if trust has cost nothing.
fn trust_note(&Measure { trust, points_on_trust, .. }: &Measure, exam: &Exam) -> Option<Note> {
    let Tally { passed: answered, total: of } = trust.answered;
    let stock = || exam.cases.iter().filter_map(|case| case.stock);
    let only_rejections =
        stock().all_equal() && exam.cases.iter().all(|case| case.valid == case.stock.is_none());
    let doubt = match trust.ignores_input {
        true => Doubt::OneText,
        false => Doubt::FewAnswers { answered, of, only_rejections },
    };
    let [earned, at_stake] = [trust.share * points_on_trust, points_on_trust].map(Percent::new);
    (earned < at_stake).then_some(Note::Trust { doubt, earned, at_stake })
}

fn evidence(
    outcome: &Outcome,
    finding: Option<&Finding>,
    limit: usize,
    oracle: &Oracle,
) -> Evidence {
    let Some(failure) = &outcome.failure else { return Evidence::default() };
    let complaint = failure.assembly.as_ref().and_then(words::run::listing);
    let detail = match &failure.death {
        _ if complaint.is_some() => complaint.clone().unwrap_or_default(),
        Some(death) => words::death(death, oracle.limits),
        None => {
            finding.and_then(|found| found.detail.as_ref()).map(flaws::detail).unwrap_or_default()
        }
    };
    let left_out = oracle.contract.outputs.iter().filter(|_| failure.death.is_none());
    let left_out = left_out.flat_map(|output| words::pages::left_out(output, &oracle.contract));
    let detail = [detail].into_iter().chain(left_out).filter(|it| !it.is_empty()).join(" ");
    let [output, stderr] = [&failure.output, &failure.stderr]
        .map(|start| text::cut_start(&start.bytes, start.length, limit));
    let span = finding.and_then(|found| found.span);
    let listing = failure.assembly.as_ref().filter(|_| limit > BRIEF_EVIDENCE_BYTES);
    let assembly = listing.map(|listing| Assembly {
        text: listing.text.clone(),
        skipped: listing.first_line.saturating_sub(1),
        line: listing.line,
        complaint: complaint.unwrap_or_default(),
    });
    let own = finding.and_then(|found| found.difference.as_deref());
    let difference = own.or(failure.difference.as_ref()).cloned();
    let expected = failure.expected.as_ref().map(|text| text::cut(text.as_bytes(), limit));
    Evidence { detail, span, output, expected, stderr, difference, assembly }
}

pub fn suspects(fact: &Fact, located: &Located) -> Vec<Suspect> {
    let found = located.get(&fact.witness.test, &fact.symptom).unwrap_or_default();
    let worded = found.iter().map(|suspect| Suspect {
        file: suspect.file.clone(),
        line: suspect.line,
        evidence: words::suspects::evidence(suspect.clue),
        context: suspect.context.clone(),
    });
    worded.collect()
}

pub fn cause(fact: &Fact, name_of: &dyn Fn(usize) -> Arc<str>, oracle: &Oracle) -> Cause {
    let (symptom, items, contract) = (&fact.symptom, &fact.items[..], &oracle.contract);
    let trigger = fact.proof.and_then(|proof| proof.trigger.as_ref());
    let Trial { test, outcome } = &fact.witness;
    let finding = fact.witness_finding();
    let silent_id = match symptom {
        Symptom::Rejects => CauseId::Rejects,
        Symptom::Miscompiles { .. } => CauseId::Miscompiles,
        _ => CauseId::Dies,
    };
    let stdin = |test: &Test| contract.phase.runs_programs().then(|| test.stdin.clone());
    let grammar = &*contract.language().grammar;
    let near = fact.proof.and_then(|proof| proof.twin.as_ref());
    let near = near.filter(|_| trigger != Some(&Trigger::Chance));
    let twin = near.filter(|twin| twin.outcome.passed());
    let (id, message, hint) = match (symptom, trigger) {
        (_, Some(chance @ Trigger::Chance)) => (
            CauseId::Unstable,
            triggers::message(symptom, chance, contract),
            triggers::hint(chance, grammar, false),
        ),
        (Symptom::Flaw(flaw), None) => {
            (flaws::id(flaw), flaws::message(flaw, items), Some(flaws::hint(flaw, items)))
        }
        (Symptom::Flaw(flaw), Some(trigger)) => {
            let own_items = Vec::from_iter(finding.and_then(|found| found.item.clone()));
            let (how, what) = (flaws::message(flaw, &own_items), triggers::what(trigger, contract));
            (
                flaws::id(flaw),
                format!("{how} This happens with {what}."),
                triggers::hint(trigger, grammar, twin.is_some()),
            )
        }
        (_, Some(trigger)) => (
            silent_id,
            triggers::message(symptom, trigger, contract),
            triggers::hint(trigger, grammar, twin.is_some()),
        ),
        (_, None) => {
            let verbs = fact.symptoms.iter().map(triggers::verb).unique().join(", or ");
            let message = format!("It {verbs} these programs. The reason was not established.");
            (CauseId::Unknown, message, None)
        }
    };
    let works_elsewhere = fact.proof.is_some_and(|proof| proof.works_elsewhere);
    let message = match works_elsewhere {
        true if !matches!(trigger, Some(Trigger::AnyComment | Trigger::Gap(_))) => {
            message + " Some other programs that have this do not fail."
        }
        true => format!("{} in this place, though not in all.", message.trim_end_matches('.')),
        false => message,
    };
    let mut evidence = evidence(outcome, finding, Start::KEPT_BYTES, oracle);
    evidence.span = evidence.span.or_else(|| fact.trigger_span(contract));
    let own_proof = fact.proof.filter(|proof| proof.symptom == *symptom && trigger.is_none());
    let own_part = match (symptom, own_proof.and_then(|proof| proof.occasion.as_ref())) {
        (Symptom::Flaw(_), Some(it)) => {
            Some(format!(" One program that shows it has {}.", triggers::what(it, contract)))
        }
        (Symptom::Flaw(_), None) => None,
        _ => (near.is_some() && twin.is_none())
            .then(|| " Without that it gets further, but fails for another reason.".into()),
    };
    let gist = own_part.is_some().then(|| message.clone());
    let mut message = message + &own_part.unwrap_or_default();
    // Advice about the standard grammar would point the wrong way in another dialect.
    let is_from_grammar = contract.grammar.is_some()
        && matches!(
            trigger,
            Some(Trigger::Has(Feature::Rule(_) | Feature::Placed(..)) | Trigger::InPlace { .. })
        );
    let has_outputs = [&*test.answer, &evidence.output].iter().all(|it| !it.trim().is_empty());
    let mut hint = (hint
        .filter(|it| !it.is_empty() && (is_from_grammar || contract.is_standard(test))))
    .unwrap_or_else(|| triggers::plain_hint(twin.is_some(), has_outputs).into());
    let has_kin = !fact.related.is_empty();
    if has_kin {
        message += " Some of these cases fail on something similar instead.";
        let related = fact.related.iter().map(|trigger| triggers::what(trigger, contract));
        hint += &format!(" Some of its cases were traced to: {}.", related.take(6).join("; "));
    }
    let (smallest, shown) = fact.cases[0];
    let mut cases: Vec<_> = fact.cases.iter().map(|&(position, _)| name_of(position)).collect();
    cases.sort();
    let distinct_items: std::collections::BTreeSet<_> = items.iter().collect();
    // What is said of "this program" is the same fact only for the same program.
    let program = match (symptom, trigger) {
        (Symptom::Flaw(_), None) => None,
        (_, None) => Some(&test.source),
        _ => works_elsewhere.then_some(&test.source),
    };
    Cause {
        id,
        hint,
        fact: Some(Key::of(&(symptom, trigger, distinct_items, program, has_kin)).to_string()),
        message,
        gist,
        rules: Vec::new(),
        cases,
        example: Example {
            case: name_of(smallest),
            span: shown.and_then(|found| found.span),
            detail: shown
                .and_then(|found| found.detail.as_ref())
                .map(flaws::detail)
                .unwrap_or_default(),
        },
        witness: Some(Witness {
            source: test.source.clone(),
            stdin: stdin(test),
            verdict: outcome.verdict,
            answer: test.answer.clone(),
            evidence,
        }),
        twin: twin.map(|twin| Twin { source: twin.test.source.clone(), stdin: stdin(&twin.test) }),
        suspects: Vec::new(),
        reproduce: None,
    }
}
