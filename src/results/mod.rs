//! What grading finds: verdicts, scores, and the format of results.json.
//! docs/results-format.md describes these types; changing them changes what users have stored.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::marks::{Scoring, Totals};
pub use crate::record::Status;
use crate::record::{CauseId, NoteId, Student, Verdict};

use crate::files::{Doing, FileError};
use crate::phase::Phase;
use crate::process::{Confinement, Tier};
use crate::text::Span;
use crate::tree::diff::Difference;

pub const FORMAT: u32 = 1;
/// The name under which the bundled parser is graded.
pub const BUNDLED: &str = "bundled";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u32,
    pub phase: Phase,
    /// The name of the suite's folder.
    pub suite: String,
    /// Equal for two runs with the same cases, answers and settings.
    pub fingerprint: String,
    pub complete: bool,
    /// The `--filter` that left cases out.
    pub filter: Option<String>,
    /// Submissions that the run should have graded and did not.
    pub pending: Vec<String>,
    pub shard: Option<Shard>,
    pub scoring: Scoring,
    pub limits: StatedLimits,
    /// `None` if no submission was run.
    pub sandbox: Option<SandboxUsed>,
    pub answers: AnswerCounts,
    pub notes: Vec<Note>,
    pub disputed: Vec<Arc<str>>,
    pub disputes: Vec<Dispute>,
    /// The cases that are scored.
    pub cases: Vec<Case>,
    pub submissions: Vec<Submission>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub total: usize,
    /// Equal for shards of one class.
    pub class: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StatedLimits {
    pub cpu_seconds: f64,
    pub memory_mib: u64,
    pub output_mib: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SandboxUsed {
    pub tier: Tier,
    pub lacks: Vec<String>,
}

impl SandboxUsed {
    pub fn of(confinement: &Confinement) -> Self {
        Self { tier: confinement.tier, lacks: confinement.lacks.clone() }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct AnswerCounts {
    pub stored: usize,
    pub reference: usize,
    pub bundled: usize,
    /// How many stored answers the reference gave too; `None` without a reference.
    pub confirmed: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub id: NoteId,
    pub message: String,
    /// Advice for the instructor, which no student sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cure: Option<String>,
}

impl Note {
    pub fn new(id: NoteId, message: impl AsRef<str>) -> Self {
        Self { id, message: crate::text::printable(message.as_ref()), cure: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dispute {
    pub case: Arc<str>,
    pub reason: String,
    pub source: String,
    /// The stored answer, or without one the bundled parser's.
    pub answer: String,
    pub reference: String,
    pub difference: Option<Difference>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub name: Arc<str>,
    pub valid: bool,
    pub hidden: bool,
    pub weight: f64,
    pub source: Arc<str>,
    pub answer: Arc<str>,
}

impl Case {
    /// The first folder of its name or, in a flat suite, its first telling word.
    pub fn topic(&self) -> &str {
        let mut folders =
            self.name.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'));
        let file = self.name.rsplit('/').next().unwrap_or_default();
        let mut words = file
            .split(['-', '_', '.', ' '])
            .map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
        folders
            .find(|folder| !folder.eq_ignore_ascii_case("hidden"))
            .or_else(|| words.find(|word| !matches!(*word, "" | "test" | "case")))
            .unwrap_or("cases")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submission {
    pub name: String,
    pub status: Status,
    pub score: Option<f64>,
    #[serde(flatten)]
    pub totals: Totals,
    pub student: Option<Student>,
    /// The instructor's, for the student.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Equal while the hand-in, its fixes and the run's own fingerprint stay the same.
    pub fingerprint: String,
    pub notes: Vec<Note>,
    pub build_log: String,
    pub causes: Vec<Cause>,
    /// The causes as found from visible cases alone; `None` if no case is hidden.
    pub visible_causes: Option<Vec<Cause>>,
    /// One for each of the run's cases, in their order; none if it needs review.
    pub cases: Vec<CaseResult>,
}

impl Submission {
    pub fn passed_all(&self) -> bool {
        self.status == Status::Graded && self.cases.iter().all(|case| case.verdict == Verdict::Pass)
    }

    /// Whether the student handed in no file at all.
    pub fn is_empty(&self) -> bool {
        self.notes.iter().any(|note| note.id == NoteId::Empty)
    }

    /// The score scaled to an assignment, to two decimals.
    pub fn points(&self, out_of: f64) -> Option<f64> {
        // The tiny excess keeps 48.645, which is a little less in binary, from being rounded down.
        self.score.map(|score| (score * out_of + 1e-7).round() / 100.0)
    }

    /// The causes that the student may see.
    pub fn causes_for_student(&self) -> &[Cause] {
        self.visible_causes.as_ref().unwrap_or(&self.causes)
    }

    /// The note that says why it has no score, or was not built, is the first.
    pub fn headline(&self) -> &str {
        let note = self.notes.first().map(|note| note.message.as_str());
        let has_output = self.status == Status::Graded && self.totals.trust > 0.0;
        let cause = self.causes.first().map(|cause| cause.message.as_str());
        let packaging = self.notes.first().is_some_and(|note| PACKAGING_FAULTS.contains(&note.id));
        if has_output || (self.status == Status::Graded && !packaging) {
            cause
        } else {
            note.or(cause)
        }
        .unwrap_or_default()
    }
}

/// Notes that explain a parser with no output better than any cause can.
const PACKAGING_FAULTS: [NoteId; 4] =
    [NoteId::IgnoresArguments, NoteId::TreeOnStdout, NoteId::MissingProgram, NoteId::OutNotAFile];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub id: CauseId,
    pub message: String,
    pub hint: String,
    pub cases: Vec<Arc<str>>,
    pub example: Example,
}

/// The smallest case that shows a cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub case: Arc<str>,
    /// Bytes of the case's source.
    pub span: Option<Span>,
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaseResult {
    pub name: Arc<str>,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{} has format {format}, which is newer than this program; upgrade cminus-grade", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{} is not a results file of cminus-grade ({reason}); grade again", path.display())]
    Malformed { path: PathBuf, reason: String },
}

impl Results {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let open = || File::open(path).map(BufReader::new).doing("read", path);
        let malformed = |reason: String| ReadError::Malformed { path: path.to_owned(), reason };
        let newer = |format| ReadError::Newer { path: path.to_owned(), format };
        let mut results: Self = match serde_json::from_reader(open()?) {
            Ok(results) => results,
            Err(error) => {
                return Err(match serde_json::from_reader(open()?) {
                    Ok(Version { format }) if format > FORMAT => newer(format),
                    _ => malformed(error.to_string()),
                });
            }
        };
        if results.format > FORMAT {
            return Err(newer(results.format));
        }
        for submission in &mut results.submissions {
            let names = results.cases.iter().map(|case| &case.name);
            if !submission.cases.is_empty()
                && !names.clone().eq(submission.cases.iter().map(|case| &case.name))
            {
                return Err(malformed(format!(
                    "the cases of {} are not the suite's",
                    submission.name
                )));
            }
            submission
                .cases
                .iter_mut()
                .zip(names)
                .for_each(|(case, name)| case.name = Arc::clone(name));
        }
        Ok(results)
    }

    /// Why these results are not a whole class on a whole suite.
    pub fn gaps(&self) -> Vec<String> {
        let filter =
            self.filter.iter().map(|glob| format!("only cases matching `{glob}` were run"));
        let shard = self.shard.iter().map(|shard| {
            format!("this is shard {} of {}, still to be merged", shard.index, shard.total)
        });
        let pending = (!self.pending.is_empty()).then(|| {
            format!(
                "{} not graded yet (finish with --resume)",
                crate::text::count(self.pending.len(), "submission")
            )
        });
        filter.chain(shard).chain(pending).collect()
    }

    /// Sorts the submissions and works out `complete`, after any change.
    pub fn settle(&mut self) {
        self.submissions.sort_by(|left, right| left.name.cmp(&right.name));
        self.pending.sort();
        self.pending.dedup();
        self.complete = self.gaps().is_empty();
    }

    pub fn all_passed(&self) -> bool {
        self.disputed.is_empty() && self.submissions.iter().all(Submission::passed_all)
    }

    /// Each case's position by its name.
    pub fn case_positions(&self) -> HashMap<&str, usize> {
        self.cases.iter().enumerate().map(|(position, case)| (&*case.name, position)).collect()
    }
}
