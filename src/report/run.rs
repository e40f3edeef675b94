//! What the results say of a run as a whole.

use super::words;
use crate::exam::{self, Exam, Objection};
use crate::record::{Key, NoteId};
use crate::results::{Dispute, FORMAT, Note, Results};
use crate::suite::Suite;
use crate::text;

/// Results with no submissions yet.
pub fn blank(suite: &Suite, exam: &Exam) -> Results {
    let settings = &suite.settings;
    let mut notes = Vec::new();
    if !suite.orphans.is_empty() {
        let orphans = text::list(suite.orphans.iter().map(|path| format!("`{path}`")), 20);
        notes.push(Note::new(
            NoteId::OrphanAnswer,
            format!("Answer files with no input: {orphans}."),
        ));
    }
    notes.extend(exam.disagreement().map(|found| {
        let advice = match found.fits {
            Some((phase, count)) if count == found.cases.len() => format!("With --phase {phase} it agrees."),
            Some((phase, count)) => format!("With --phase {phase} it agrees on {count} of them."),
            None => "If your course has another dialect of C-, that is as it should be. If not, check them.".into(),
        };
        let message = format!(
            "The bundled parser disagrees with the answer to {}: {}. {advice}",
            text::count(found.cases.len(), "case"),
            text::list(found.cases.iter().map(|name| format!("`{name}`")), 5)
        );
        Note::new(NoteId::BundledDisagrees, message)
    }));
    if !exam.unanswered.is_empty() {
        let message = format!(
            "Not scored, as there is no answer: {}. Store one, or name a reference.",
            text::list(exam.unanswered.iter().map(|name| format!("`{name}`")), 20)
        );
        notes.push(Note::new(NoteId::Unanswered, message));
    }
    let contract = &exam.oracle.contract;
    for at in 0..contract.outputs.len() {
        // An invalid program is not run, so it prints nothing.
        let cases = exam.cases.iter().filter(|case| case.valid || !contract.is_printed(at));
        let lacking = cases.filter(|case| contract.split(&case.answer)[at].is_none());
        let names = text::list(lacking.map(|case| format!("`{}`", case.name)), 8);
        if !names.is_empty() {
            let source = contract.source(at);
            let message = format!("`{source}` is not compared on {names}, for lack of an answer.");
            notes.push(Note::new(NoteId::Unanswered, message));
        }
    }
    if !exam.open.is_empty() {
        let cases = text::list(exam.open.iter().map(|name| format!("`{name}`")), 5);
        let message = format!(
            "Correct compilers may differ on {cases}. `cminus-grade run` shows where; see `audit`."
        );
        notes.push(Note::new(NoteId::Unspecified, message));
    }
    let cases = exam.cases.iter().zip(&exam.specimens);
    let cases: Vec<_> = cases
        .map(|(it, test)| (&it.name, it.hidden, it.weight, &it.part, it.withdrawn, test.key))
        .collect();
    let rules = (settings.contract(), settings.scoring, &exam.rubric, settings.limits());
    Results {
        format: FORMAT,
        phase: settings.phase,
        suite: suite.name.clone(),
        fingerprint: Key::of(&(rules, cases)).to_string(),
        inputs: None,
        fixes: Default::default(),
        complete: false,
        filter: suite.filter.clone(),
        pending: Vec::new(),
        stale: Vec::new(),
        untimed: Vec::new(),
        shard: None,
        scoring: settings.scoring,
        rubric: exam.rubric.clone(),
        late: settings.late.clone(),
        limits: settings.limits(),
        provides: settings.provide.is_some(),
        sandbox: None,
        answers: exam.answers,
        notes,
        disputed: exam.disputes.iter().map(|dispute| dispute.case.name.clone()).collect(),
        disputes: exam.disputes.iter().map(|found| dispute(found, exam)).collect(),
        doubts: exam.doubts.iter().map(|found| dispute(found, exam)).collect(),
        similar: Vec::new(),
        grammar: super::rule_map::productions(&exam.oracle.contract),
        cases: exam.cases.clone(),
        submissions: Vec::new(),
    }
}

fn dispute(exam::Dispute { case, objection, reference }: &exam::Dispute, exam: &Exam) -> Dispute {
    let reason = match objection {
        Objection::ReferenceFailed(death) => {
            format!("The reference failed. {}", words::death(death, exam.oracle.limits))
        }
        Objection::Contradicted => "The reference contradicts the stored answer.".into(),
        Objection::NotBundled => "The bundled parser has another answer.".into(),
        Objection::Miscompiled => "The reference does not give what the program must print.".into(),
        Objection::OnlySemantic(fault) => {
            let fault =
                words::faults::summary(text::position(&case.source, fault.span.start).0, fault);
            format!("The reference rejects it, but its only fault is semantic ({fault}).")
        }
    };
    let are_both_given = case.valid
        && exam.oracle.contract.outputs.len() == 1
        && !exam.oracle.contract.phase.runs_programs()
        && !text::is_blank(reference.as_bytes());
    let difference = exam.oracle.contract.outputs[0]
        .form
        .difference(&case.answer, reference)
        .filter(|_| are_both_given);
    let [source, answer, reference] =
        [&case.source, &case.answer, reference].map(|text| text::cut(text.as_bytes(), 1 << 16));
    Dispute { case: case.name.clone(), reason, source, answer, reference, difference }
}
