//! From a submission's runs to its entry in the results.

use std::sync::Arc;

use super::{Error, Exam, judge};
use crate::bench::build::symptoms::{self, Silence};
use crate::explain::{self, Finding, Observation, Subject};
use crate::marks::Totals;
use crate::process::{Confinement, Ending, Run};
use crate::record::Verdict;
use crate::record::{Build, Note, Percent, Stop};
use crate::results::{BUNDLED, CaseResult, Evidence, StatedLimits, Status, Submission};
use crate::text;
use crate::tree::diff::{self, Difference};

/// The first failures keep this much of their output and log, and the later ones less, so that
/// a class of parsers that fail everything still fits in memory.
const FULL_EVIDENCE: (usize, usize) = (40, 1500);
const BRIEF_EVIDENCE_BYTES: usize = 120;

/// One run, judged, with no more of its output than a report shows.
pub struct Record {
    pub verdict: Verdict,
    /// The status was 126 or 127, although the parser wrote something.
    has_misleading_status: bool,
    failure: Option<Box<Failure>>,
}

struct Failure {
    detail: String,
    findings: Vec<Finding>,
    difference: Option<Difference>,
    output_start: Vec<u8>,
    output_length: usize,
    signs: Silence,
}

impl Record {
    pub fn of_run(subject: &Subject, run: &Run, limits: StatedLimits) -> Self {
        let (verdict, detail) = judge::verdict(run, &subject.case.answer, limits);
        let mut record = Self::of_output(subject, verdict, run.output());
        record.has_misleading_status =
            matches!(run.ending, Ending::Exited(126 | 127)) && !text::is_blank(run.output());
        if let Some(failure) = &mut record.failure {
            failure.detail = detail;
            failure.signs = Silence::of(run, subject.case.hidden);
        }
        record
    }

    fn of_output(subject: &Subject, verdict: Verdict, output: &[u8]) -> Self {
        let failure = (verdict != Verdict::Pass).then(|| Failure {
            detail: String::new(),
            findings: explain::findings(subject, verdict, output),
            difference: (verdict == Verdict::WrongOutput && !subject.is_dwarfed_by(output))
                .then(|| diff::difference(subject.case.answer.as_bytes(), output))
                .flatten(),
            output_start: output[..output.len().min(FULL_EVIDENCE.1)].to_vec(),
            output_length: output.len(),
            signs: Silence::default(),
        });
        Self { failure: failure.map(Box::new), ..Self::bare(verdict) }
    }

    /// Whether it wrote something with the brackets of a tree or a token list, not just a message.
    pub fn is_like_answer(&self) -> bool {
        let has_brackets = |failure: &Failure| {
            failure.output_start.contains(&b'[')
                || failure.output_start.trim_ascii_start().starts_with(b"(")
        };
        self.verdict.gave_output() && self.failure.as_deref().is_none_or(has_brackets)
    }

    /// For a case that was not run to its end.
    pub fn bare(verdict: Verdict) -> Self {
        Self { verdict, has_misleading_status: false, failure: None }
    }
}

impl Failure {
    fn into_evidence(self, is_full: bool) -> Evidence {
        let room = if is_full { FULL_EVIDENCE.1 } else { BRIEF_EVIDENCE_BYTES };
        let first = self.findings.first();
        Evidence {
            detail: first.map_or(self.detail, |finding| finding.detail.clone()),
            span: first.and_then(|finding| finding.span),
            output: if is_full || self.difference.is_none() {
                text::cut_start(&self.output_start, self.output_length, room)
            } else {
                String::new()
            },
            stderr: text::cut(self.signs.stderr.as_bytes(), room),
            difference: self.difference,
        }
    }
}

/// An entry with no score yet.
pub fn unscored(name: &str) -> Submission {
    Submission {
        name: name.to_owned(),
        status: Status::NeedsReview,
        score: None,
        totals: Totals::default(),
        student: None,
        comment: None,
        fingerprint: String::new(),
        notes: Vec::new(),
        build_log: String::new(),
        causes: Vec::new(),
        visible_causes: None,
        cases: Vec::new(),
    }
}

pub fn bundled(exam: &Exam) -> Result<Submission, Error> {
    let record = |(subject, output): (&Subject, &Result<String, String>)| match output {
        Ok(output) => Ok(Record::of_output(
            subject,
            Verdict::of_output(&subject.case.answer, output.as_bytes()),
            output.as_bytes(),
        )),
        Err(reason) => Err(Error::BeyondLimit {
            path: subject.case.name.to_string().into(),
            reason: reason.clone(),
        }),
    };
    let records = exam.subjects.iter().zip(&exam.bundled).map(record).collect::<Result<_, _>>()?;
    Ok(score(exam, Submission { status: Status::Graded, ..unscored(BUNDLED) }, records))
}

/// `runs` has a record for each case, or the reason why nothing was run.
pub fn conclude(
    exam: &Exam,
    mut entry: Submission,
    dossier: Build,
    runs: Result<Vec<Record>, Stop>,
    confinement: &Confinement,
) -> Submission {
    let (records, stop) = match runs {
        Ok(mut records) => {
            // A stray last line such as `pause` gives every run that status, and the parser does start.
            if records.iter().any(|record| record.has_misleading_status) {
                for (subject, record) in exam
                    .subjects
                    .iter()
                    .zip(&mut records)
                    .filter(|(_, record)| record.verdict == Verdict::NotRun)
                {
                    *record = Record::of_output(
                        subject,
                        Verdict::of_output(&subject.case.answer, b""),
                        b"",
                    );
                }
            }
            let stop = packaging_fault(exam, &records, &dossier, confinement);
            (records, stop)
        }
        Err(stop) => (Vec::new(), Some(stop)),
    };
    entry.status = stop.as_ref().map_or(Status::Graded, |stop| stop.status);
    entry.notes = stop
        .into_iter()
        .map(|stop| stop.note)
        .chain(dossier.notes)
        .map(|note| (&note).into())
        .collect();
    entry.build_log = dossier.log;
    match entry.status {
        Status::NeedsReview => entry,
        Status::NotBuilt => score(
            exam,
            entry,
            exam.subjects.iter().map(|_| Record::bare(Verdict::NotRun)).collect(),
        ),
        Status::Graded => {
            let survived = dossier.failure.map(|ending| (&Note::BuildErrors { ending }).into());
            entry.notes.extend(survived);
            score(exam, entry, records)
        }
    }
}

fn packaging_fault(
    exam: &Exam,
    records: &[Record],
    dossier: &Build,
    confinement: &Confinement,
) -> Option<Stop> {
    let never_started = records.iter().all(|record| record.verdict == Verdict::NotRun);
    let mut telling: Vec<_> = exam
        .subjects
        .iter()
        .zip(records)
        .filter(|(subject, _)| subject.case.valid || never_started)
        .collect();
    telling.sort_by_key(|(subject, _)| subject.case.hidden);
    let is_silent = telling.iter().all(|(_, record)| !record.is_like_answer());
    let silent =
        telling.first().filter(|_| is_silent).and_then(|(_, record)| record.failure.as_ref());
    symptoms::behind_silence(dossier, &silent?.signs, never_started, confinement)
}

fn score(exam: &Exam, mut entry: Submission, records: Vec<Record>) -> Submission {
    let verdicts =
        exam.subjects.iter().zip(&records).map(|(subject, record)| (&subject.case, record.verdict));
    let (score, totals) = exam.blank.scoring.score(verdicts);
    (entry.score, entry.totals) = (Some(score).filter(|score| score.is_finite()), totals);
    if totals.trust < 1.0 && totals.invalid.passed > 0 {
        entry.notes.push((&Note::Trust { share: Percent::new(100.0 * totals.trust) }).into());
    }
    if entry.status == Status::Graded {
        fn observe<'a>((subject, record): (&'a Subject, &'a Record)) -> Observation<'a> {
            Observation {
                subject,
                verdict: record.verdict,
                findings: record.failure.as_ref().map_or(&[], |failure| &failure.findings),
            }
        }
        let all: Vec<_> = exam.subjects.iter().zip(&records).map(observe).collect();
        let visible: Vec<_> =
            all.iter().copied().filter(|seen| !seen.subject.case.hidden).collect();
        entry.causes = explain::causes(&all);
        entry.visible_causes = (visible.len() < all.len()).then(|| explain::causes(&visible));
    }
    let examples: Vec<Arc<str>> = entry
        .causes
        .iter()
        .chain(entry.causes_for_student())
        .map(|cause| cause.example.case.clone())
        .collect();
    let mut failures = 0;
    for (subject, record) in exam.subjects.iter().zip(records) {
        failures += usize::from(record.failure.is_some());
        let is_full = failures <= FULL_EVIDENCE.0 || examples.contains(&subject.case.name);
        let evidence = record
            .failure
            .map(|failure| failure.into_evidence(is_full))
            .filter(|evidence| *evidence != Evidence::default());
        entry.cases.push(CaseResult {
            name: subject.case.name.clone(),
            verdict: record.verdict,
            evidence: evidence.map(Box::new),
        });
    }
    entry
}
