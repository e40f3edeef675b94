//! What the results say of a run as a whole.

use super::words::{self, quotes};
use crate::exam::{self, Exam, Objection};
use crate::record::{Key, NoteId};
use crate::results::{Dispute, FORMAT, Note, Results};
use crate::suite::Suite;
use crate::text;

/// Results with no submissions yet.
pub fn blank(suite: &Suite, exam: &Exam) -> Results {
    let settings = &suite.settings;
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
        notes: notes(suite, exam),
        disputed: exam.disputes.iter().map(|dispute| dispute.case.name.clone()).collect(),
        disputes: exam.disputes.iter().map(|found| dispute(found, exam)).collect(),
        doubts: exam.doubts.iter().map(|found| dispute(found, exam)).collect(),
        similar: Vec::new(),
        grammar: super::rule_map::productions(&exam.oracle.contract),
        cases: exam.cases.clone(),
        submissions: Vec::new(),
    }
}

fn notes(suite: &Suite, exam: &Exam) -> Vec<Note> {
    let mut notes = Vec::new();
    if !suite.orphans.is_empty() {
        let message = format!("Answer files with no input: {}.", quotes(&suite.orphans, 20));
        notes.push(Note::new(NoteId::OrphanAnswer, message));
    }
    if let Some(found) = exam.disagreement() {
        let advice = match found.fits {
            Some((phase, count)) if count == found.cases.len() => {
                format!("With --phase {phase} it agrees.")
            }
            Some((phase, count)) => format!("With --phase {phase} it agrees on {count} of them."),
            None => "If your course has another dialect of C-, that is as it should be. If not, \
                     check them."
                .into(),
        };
        let (count, names) = (text::count(found.cases.len(), "case"), quotes(&found.cases, 5));
        let message =
            format!("The bundled parser disagrees with the answer to {count}: {names}. {advice}");
        notes.push(Note::new(NoteId::BundledDisagrees, message));
    }
    if !exam.unanswered.is_empty() {
        let names = quotes(&exam.unanswered, 20);
        let message =
            format!("Not scored, as there is no answer: {names}. Store one, or name a reference.");
        notes.push(Note::new(NoteId::Unanswered, message));
    }
    let contract = &exam.oracle.contract;
    for at in 0..contract.outputs.len() {
        // An invalid program is not run, so it prints nothing.
        let cases = exam.cases.iter().filter(|case| case.valid || !contract.is_printed(at));
        let lacking = cases.filter(|case| contract.split(&case.answer)[at].is_none());
        let (source, names) = (contract.source(at), quotes(lacking.map(|case| &case.name), 8));
        if !names.is_empty() {
            let message = format!("`{source}` is not compared on {names}, for lack of an answer.");
            notes.push(Note::new(NoteId::Unanswered, message));
        }
    }
    if !exam.open.is_empty() {
        let names = quotes(&exam.open, 5);
        let message = format!(
            "Correct compilers may differ on {names}. `cminus-grade run` shows where; see `audit`."
        );
        notes.push(Note::new(NoteId::Unspecified, message));
    }
    notes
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
    let contract = &exam.oracle.contract;
    let are_both_given = case.valid && !text::is_blank(reference.as_bytes());
    let difference = match &contract.outputs[..] {
        [only] if are_both_given && !contract.is_printed(0) => {
            only.form.difference(&case.answer, reference)
        }
        _ => None,
    };
    let [source, answer, reference] =
        [&case.source, &case.answer, reference].map(|text| text::cut(text.as_bytes(), 1 << 16));
    Dispute { case: case.name.clone(), reason, source, answer, reference, difference }
}
