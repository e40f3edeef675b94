//! Why a parser fails. Causes come from sources and outputs alone, never from a case's name.
//!
//! A wrong output is explained on its own, as soon as it exists, so that it need not be kept.
//! Rejections and crashes leave nothing to read, and are explained by contrast with what passed.

mod accepted;
mod compare;
mod contrast;
mod grouping;
mod repair;
mod roles;
mod tokens;
mod wrappers;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::cminus::fault::Fault;
use crate::cminus::profile::Profile;
use crate::phase::Phase;
use crate::record::{CauseId, Verdict};
use crate::results::{Case, Cause, Example};
use crate::text::{self, Span};

/// A case, and what has been worked out about it for all submissions.
pub struct Subject {
    pub case: Case,
    phase: Phase,
    profile: OnceLock<Profile>,
}

impl Subject {
    pub fn new(case: Case, phase: Phase) -> Self {
        Self { case, phase, profile: OnceLock::new() }
    }

    pub fn profile(&self) -> &Profile {
        self.profile.get_or_init(|| Profile::at_stage(&self.case.source, self.phase))
    }

    /// Such an output is no attempt at the answer, and as a tree it would fill the memory.
    pub fn is_dwarfed_by(&self, output: &[u8]) -> bool {
        output.len() > (20 * self.case.answer.len()).max(1 << 20)
    }

    /// Why the bundled parser rejects it in this phase.
    pub fn fault(&self) -> Option<&Fault> {
        let profile = self.profile();
        profile
            .fault
            .as_ref()
            .or(profile.semantic_fault.as_ref().filter(|_| self.phase == Phase::Check))
    }
}

/// One thing that is wrong in one case. Findings with equal `id` and `sentence` are one cause.
#[derive(Clone, Debug)]
pub struct Finding {
    pub id: CauseId,
    /// `{}` stands for the items of all of the cause's findings.
    sentence: String,
    item: String,
    hint: String,
    pub span: Option<Span>,
    /// What is wrong in this case in particular.
    pub detail: String,
    /// How a constant expression's value changes.
    value: Option<String>,
}

impl Finding {
    fn new(id: CauseId, sentence: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            id,
            sentence: sentence.into(),
            item: String::new(),
            hint: hint.into(),
            span: None,
            detail: String::new(),
            value: None,
        }
    }

    fn unknown() -> Self {
        Self::new(
            CauseId::Unknown,
            "These failures fit no known pattern.",
            "Compare the expected and the actual output, starting with the smallest case.",
        )
    }

    fn item(self, item: impl Into<String>) -> Self {
        Self { item: item.into(), ..self }
    }

    fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    fn at(self, span: Option<Span>) -> Self {
        Self { span, ..self }
    }

    /// Whether both belong to one cause.
    pub fn is_like(&self, other: &Finding) -> bool {
        match self.id {
            CauseId::Unbalanced => other.id == self.id,
            CauseId::WrongLabel => self.signature() == other.signature(),
            _ => (self.id, &self.sentence) == (other.id, &other.sentence),
        }
    }

    /// Equal for two findings that say the same.
    fn signature(&self) -> (CauseId, &str, &str) {
        (self.id, &self.sentence, &self.item)
    }
}

/// A student's word, fit to stand in a sentence.
fn quote(word: &str) -> String {
    format!("`{}`", text::brief(word, 40).replace('`', "'"))
}

/// What is wrong with one output. Only `wrong-output` and `accepted-invalid` have findings.
pub fn findings(subject: &Subject, verdict: Verdict, output: &[u8]) -> Vec<Finding> {
    let mut found = match verdict {
        Verdict::WrongOutput | Verdict::AcceptedInvalid if subject.is_dwarfed_by(output) => {
            let hint = "Look for a loop that prints without reading on, or for debugging output that goes to OUT.";
            vec![
                Finding::new(
                    CauseId::ExtraNode,
                    "It writes vastly more than the answer has.",
                    hint,
                )
                .detail(format!("It wrote {} bytes.", output.len())),
            ]
        }
        Verdict::WrongOutput | Verdict::AcceptedInvalid if subject.phase == Phase::Lex => {
            vec![tokens::explain(subject, output)]
        }
        Verdict::WrongOutput => compare::explain(subject, output),
        Verdict::AcceptedInvalid => vec![accepted::explain(subject, output)],
        _ => return Vec::new(),
    };
    if found.iter().any(|finding| finding.id != CauseId::Unknown) {
        found.retain(|finding| finding.id != CauseId::Unknown);
    } else {
        found = vec![found.pop().unwrap_or_else(Finding::unknown)];
    }
    found
}

/// How a submission did on one case.
#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub subject: &'a Subject,
    pub verdict: Verdict,
    pub findings: &'a [Finding],
}

type Group<'a> = Vec<(&'a Subject, Finding)>;

/// A submission's failures, grouped by root cause, largest first.
pub fn causes(observations: &[Observation]) -> Vec<Cause> {
    let mut all: Group = observations
        .iter()
        .flat_map(|seen| seen.findings.iter().map(|finding| (seen.subject, finding.clone())))
        .collect();
    accepted::merge_kinds(
        &mut all,
        observations.iter().filter(|seen| !seen.subject.case.valid).count(),
    );
    compare::split_renames(&mut all);
    all.extend(contrast::explain(observations));

    let mut groups: BTreeMap<(CauseId, String), Group> = BTreeMap::new();
    for (subject, finding) in all {
        groups.entry((finding.id, finding.sentence.clone())).or_default().push((subject, finding));
    }
    let mut causes: Vec<Cause> = groups.into_values().filter_map(summarise).collect();
    causes.sort_by_key(|cause| (std::cmp::Reverse(cause.cases.len()), cause.id));
    causes
}

fn summarise(mut group: Group) -> Option<Cause> {
    group.sort_by_key(|(subject, finding)| {
        (
            text::without_space(subject.case.source.as_bytes()).count(),
            subject.case.name.clone(),
            finding.value.is_none(),
        )
    });
    let mut items: Vec<(&str, usize)> = Vec::new();
    for (_, finding) in &group {
        match items.iter_mut().find(|(item, _)| *item == finding.item) {
            Some((_, count)) => *count += 1,
            None => items.push((&finding.item, 1)),
        }
    }
    items.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut cases: Vec<_> = group.iter().map(|(subject, _)| subject.case.name.clone()).collect();
    cases.sort();
    cases.dedup();
    let (subject, smallest) = group.first()?;
    let value = group.iter().find_map(|(_, finding)| finding.value.as_deref());
    Some(Cause {
        id: smallest.id,
        message: smallest.sentence.replacen(
            "{}",
            &text::list(items.iter().map(|(item, _)| item), 4),
            1,
        ),
        hint: smallest.hint.clone(),
        cases,
        example: Example {
            case: subject.case.name.clone(),
            span: smallest.span,
            detail: [smallest.detail.as_str()]
                .into_iter()
                .chain(value)
                .collect::<Vec<_>>()
                .join(" "),
        },
    })
}

#[cfg(test)]
mod tests;
