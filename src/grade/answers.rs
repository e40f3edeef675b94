//! Which answer each case has, and which cases are disputed.

use rayon::prelude::*;

use super::Error;
use super::reference::{Reference, Reply};
use crate::cminus::fault::Problem;
use crate::cminus::{self};
use crate::explain::Subject;
use crate::phase::Phase;
use crate::record::NoteId;
use crate::results::{AnswerCounts, Case, Dispute, FORMAT, Note, Results, StatedLimits};
use crate::suite::{Input, Suite};
use crate::text;
use crate::tree::diff;

/// A suite with its answers settled.
pub struct Exam {
    /// The cases that are scored, sorted by name.
    pub subjects: Vec<Subject>,
    /// The bundled parser's output for each of them, unless the program is past its limit.
    pub(super) bundled: Vec<Result<String, String>>,
    /// Results with no submissions yet.
    pub blank: Results,
}

fn same(left: &str, right: &str) -> bool {
    text::matches(left.as_bytes(), right.as_bytes())
}

fn is_blank(answer: &str) -> bool {
    text::is_blank(answer.as_bytes())
}

fn bundled_answer(source: &str, phase: Phase) -> Result<String, String> {
    match cminus::answer(source, phase) {
        (_, Some(fault)) if fault.problem == Problem::TooDeep => Err(fault.summary(source)),
        (answer, _) => Ok(answer),
    }
}

impl Exam {
    /// `tick` is called for each case that the reference has answered.
    pub fn set(suite: &Suite, tick: &(dyn Fn() + Sync)) -> Result<Self, Error> {
        let (phase, limits) = (suite.settings.phase, suite.settings.limits());
        let sources: Vec<&str> = suite.inputs.iter().map(|input| input.source.as_str()).collect();
        let reference = Reference::of(&suite.settings)?;
        let (bundled, replies) = rayon::join(
            || sources.par_iter().map(|source| bundled_answer(source, phase)).collect::<Vec<_>>(),
            || reference.as_ref().map(|reference| reference.ask_all(&sources, tick)).transpose(),
        );
        let replies = replies?;

        let mut exam =
            Self { subjects: Vec::new(), bundled: Vec::new(), blank: blank_results(suite, limits) };
        exam.blank.answers.confirmed = reference.as_ref().and(Some(0));
        for (index, (input, bundled)) in suite.inputs.iter().zip(bundled).enumerate() {
            exam.add(input, bundled, replies.as_ref().map(|replies| &replies[index]))?;
        }
        if let Some((reference, replies)) = reference.zip(replies) {
            if !replies.iter().flatten().any(|output| !is_blank(output)) {
                reference.check_accepts_a_program()?;
            }
            let disputed =
                exam.blank.disputes.iter().filter(|dispute| !is_blank(&dispute.answer)).count();
            let valid =
                disputed + exam.subjects.iter().filter(|subject| subject.case.valid).count();
            // A filter may well pick out just the disputed cases.
            if 2 * disputed > valid && suite.filter.is_none() {
                let first = &exam.blank.disputes[0];
                return Err(reference.broken(format!("disputes {disputed} of the {valid} valid cases, so it is broken or is not for phase {phase} (`{}`: {})", first.case, first.reason)));
            }
        }
        exam.note_disagreements();
        exam.blank.cases = exam.subjects.iter().map(|subject| subject.case.clone()).collect();
        exam.blank.fingerprint = fingerprint(&exam.blank);
        Ok(exam)
    }

    fn add(
        &mut self,
        input: &Input,
        bundled: Result<String, String>,
        reply: Option<&Reply>,
    ) -> Result<(), Error> {
        let (phase, stored) =
            (self.blank.phase, input.stored.as_ref().map(|stored| stored.answer.as_str()));
        let own = bundled.as_deref().unwrap_or_default();
        let reason = match (stored, reply) {
            (_, Some(Err(how))) => Some(format!("The reference failed. {how}")),
            (Some(stored), Some(Ok(output))) if !same(stored, output) => {
                Some("The reference contradicts the stored answer.".into())
            }
            (None, Some(Ok(output)))
                if phase == Phase::Parse && is_blank(output) && !is_blank(own) =>
            {
                let fault = cminus::analyse(&input.source, Phase::Check).err();
                fault.map(|fault| {
                    format!(
                        "The reference rejects it, but its only fault is semantic ({}).",
                        fault.summary(&input.source)
                    )
                })
            }
            _ => None,
        };
        let output = reply.and_then(|reply| reply.as_deref().ok());
        if let Some(reason) = reason {
            let answer = stored.unwrap_or(own);
            let difference = output
                .filter(|output| !is_blank(output) && !is_blank(answer))
                .and_then(|output| diff::difference(answer.as_bytes(), output.as_bytes()));
            let [source, answer, reference] = [&input.source, answer, output.unwrap_or_default()]
                .map(|text| text::cut(text.as_bytes(), 1 << 16));
            self.blank.disputed.push(input.name.as_str().into());
            self.blank.disputes.push(Dispute {
                case: input.name.as_str().into(),
                reason,
                source,
                answer,
                reference,
                difference,
            });
            return Ok(());
        }
        let counts = &mut self.blank.answers;
        let (answer, count) = match (stored, output, &bundled) {
            (Some(stored), ..) => (stored, &mut counts.stored),
            (_, Some(output), _) => (output, &mut counts.reference),
            (_, _, Ok(own)) => (own.as_str(), &mut counts.bundled),
            (_, _, Err(reason)) => {
                return Err(Error::BeyondLimit {
                    path: input.path.clone(),
                    reason: reason.clone(),
                });
            }
        };
        *count += 1;
        counts.confirmed = counts.confirmed.and(Some(counts.stored));
        let case = Case {
            name: input.name.as_str().into(),
            valid: !is_blank(answer),
            hidden: input.hidden,
            weight: input.weight,
            source: input.source.as_str().into(),
            answer: answer.into(),
        };
        self.subjects.push(Subject::new(case, phase));
        self.bundled.push(bundled);
        Ok(())
    }

    fn note_disagreements(&mut self) {
        let pairs = self.subjects.iter().zip(&self.bundled);
        let differing: Vec<&Case> = pairs
            .filter(|(subject, own)| own.as_ref().is_ok_and(|own| !same(&subject.case.answer, own)))
            .map(|(subject, _)| &subject.case)
            .collect();
        if differing.is_empty() {
            return;
        }
        let explained_by = |phase| {
            differing
                .iter()
                .filter(|case| same(&case.answer, &cminus::answer(&case.source, phase).0))
                .count()
        };
        let advice = match Phase::ALL
            .map(|phase| (explained_by(phase), phase))
            .into_iter()
            .max_by_key(|(count, _)| *count)
        {
            Some((count, phase)) if count == differing.len() => {
                format!("With --phase {phase} it agrees.")
            }
            Some((count, phase)) if count > 0 => {
                format!("With --phase {phase} it agrees on {count} of them.")
            }
            _ => "Check them, unless the suite is in another dialect of C-.".into(),
        };
        let names = text::list(differing.iter().map(|case| format!("`{}`", case.name)), 5);
        let message = format!(
            "The bundled parser disagrees with the answer to {}: {names}. {advice}",
            text::count(differing.len(), "case")
        );
        self.blank.notes.push(Note::new(NoteId::BundledDisagrees, message));
    }

    pub fn require_scorable(&self) -> Result<(), Error> {
        let has_weight = self.subjects.iter().any(|subject| subject.case.weight > 0.0);
        if has_weight { Ok(()) } else { Err(Error::NothingToScore) }
    }
}

fn blank_results(suite: &Suite, limits: StatedLimits) -> Results {
    let orphans = text::list(suite.orphans.iter().map(|path| format!("`{path}`")), 20);
    let orphans = (!suite.orphans.is_empty()).then(|| {
        Note::new(NoteId::OrphanAnswer, format!("Answer files with no input: {orphans}."))
    });
    Results {
        format: FORMAT,
        phase: suite.settings.phase,
        suite: suite.name.clone(),
        fingerprint: String::new(),
        complete: false,
        filter: suite.filter.clone(),
        pending: Vec::new(),
        shard: None,
        scoring: suite.settings.scoring,
        limits,
        sandbox: None,
        answers: AnswerCounts::default(),
        notes: orphans.into_iter().collect(),
        disputed: Vec::new(),
        disputes: Vec::new(),
        cases: Vec::new(),
        submissions: Vec::new(),
    }
}

/// Covers everything that a score depends on, other than the hand-in.
fn fingerprint(results: &Results) -> String {
    let mut hasher = blake3::Hasher::new();
    // Writing to a hasher cannot fail.
    let _ = serde_json::to_writer(
        &mut hasher,
        &(results.phase, results.scoring, results.limits, &results.cases),
    );
    hasher.finalize().to_hex()[..32].to_owned()
}
