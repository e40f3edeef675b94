//! Figures about a whole class.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::marks::Tally;
use crate::record::Status;
use crate::record::Verdict;
use crate::results::CauseId;
use crate::results::Results;

const MAX_TOPICS: usize = 24;

pub struct Bin {
    pub label: String,
    pub count: usize,
    /// Of the tallest bin, in per cent.
    pub height: usize,
}

pub struct CommonCause<'a> {
    pub id: CauseId,
    /// Positions among the submissions.
    pub students: Vec<usize>,
    pub commonest_message: &'a str,
}

pub struct Statistics<'a> {
    /// Sorted.
    pub scores: Vec<f64>,
    pub bins: Vec<Bin>,
    pub causes: Vec<CommonCause<'a>>,
    /// Positions of cases, with the number of built submissions that fail them.
    pub hardest: Vec<(usize, usize)>,
    pub built: usize,
    pub topics: Vec<&'a str>,
    /// For each submission, a tally for each topic.
    pub heat: Vec<Vec<Tally>>,
}

impl<'a> Statistics<'a> {
    pub fn of(results: &'a Results) -> Self {
        let mut scores: Vec<f64> =
            results.submissions.iter().filter_map(|submission| submission.score).collect();
        scores.sort_by(f64::total_cmp);
        let counts: Vec<usize> = (0..=10)
            .map(|bin| scores.iter().filter(|&&score| (score / 10.0) as usize == bin).count())
            .collect();
        let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
        let bin = |(bin, &count): (usize, &usize)| Bin {
            label: if bin == 10 { "100".into() } else { format!("{}+", bin * 10) },
            count,
            height: 100 * count / tallest,
        };

        let built: Vec<_> = results
            .submissions
            .iter()
            .filter(|submission| submission.status == Status::Graded)
            .collect();
        let failing = |position: usize| {
            built
                .iter()
                .filter(|submission| {
                    submission.cases.get(position).is_some_and(|case| case.verdict != Verdict::Pass)
                })
                .count()
        };
        let mut hardest: Vec<_> = (0..results.cases.len())
            .map(|position| (position, failing(position)))
            .filter(|(_, count)| *count > 0)
            .collect();
        hardest.sort_by_key(|(_, count)| Reverse(*count));
        hardest.truncate(10);

        let (topics, columns) = topics(results);
        let tallies = |submission: &crate::results::Submission| {
            let mut tallies = vec![Tally::default(); topics.len()];
            submission
                .cases
                .iter()
                .zip(&columns)
                .for_each(|(case, &column)| tallies[column].add(case.verdict));
            tallies
        };
        let heat = results.submissions.iter().map(tallies).collect();
        Self {
            scores,
            bins: counts.iter().enumerate().map(bin).collect(),
            causes: common_causes(results),
            hardest,
            built: built.len(),
            topics,
            heat,
        }
    }

    pub fn mean(&self) -> f64 {
        self.scores.iter().fold(0.0, |sum, score| sum + score) / self.scores.len().max(1) as f64
    }

    pub fn median(&self) -> f64 {
        let at = |position: usize| self.scores.get(position).copied().unwrap_or_default();
        (at(self.scores.len() / 2) + at(self.scores.len().saturating_sub(1) / 2)) / 2.0
    }

    pub fn full_marks(&self) -> usize {
        self.bins.last().map_or(0, |bin| bin.count)
    }
}

/// The heat map's columns, and each case's column. The smallest topics share the last.
fn topics(results: &Results) -> (Vec<&str>, Vec<usize>) {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    results.cases.iter().for_each(|case| *sizes.entry(case.topic()).or_default() += 1);
    let mut topics: Vec<&str> = sizes.keys().copied().collect();
    topics.sort_by_key(|topic| Reverse(sizes[topic]));
    topics.truncate(MAX_TOPICS);
    topics.sort();
    let columns = results
        .cases
        .iter()
        .map(|case| topics.binary_search(&case.topic()).unwrap_or(MAX_TOPICS))
        .collect();
    topics.extend((sizes.len() > MAX_TOPICS).then_some("(others)"));
    (topics, columns)
}

/// Causes are counted together only if they state the same fact.
fn common_causes(results: &Results) -> Vec<CommonCause<'_>> {
    let mut by_fact: BTreeMap<&str, CommonCause> = BTreeMap::new();
    for (position, submission) in results.submissions.iter().enumerate() {
        for cause in submission.causes.iter().filter(|cause| cause.id != CauseId::Unknown) {
            let new = CommonCause {
                id: cause.id,
                students: Vec::new(),
                commonest_message: &cause.message,
            };
            let students = &mut by_fact
                .entry(cause.fact.as_ref().unwrap_or(&cause.message))
                .or_insert(new)
                .students;
            students.extend((students.last() != Some(&position)).then_some(position));
        }
    }
    let mut causes: Vec<_> = by_fact.into_values().collect();
    causes.sort_by_key(|cause| (Reverse(cause.students.len()), cause.commonest_message));
    causes.truncate(15);
    causes
}

/// How dark a heat map's cell is, from 0 for no failure to 4 for all.
pub fn shade(tally: &Tally) -> usize {
    match tally.failed() {
        0 => 0,
        failed => 1 + 3 * failed / tally.total.max(1),
    }
}
