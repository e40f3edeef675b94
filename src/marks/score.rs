//! The score that the cases alone give.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::record::{Attempt, Case, Outcome, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// Stock answers count in full only for a program that answers half of the other cases.
    #[default]
    Trust,
    Plain,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub passed: usize,
    pub total: usize,
}

impl Tally {
    pub fn add(&mut self, verdict: Verdict) {
        self.passed += usize::from(verdict == Verdict::Pass);
        self.total += 1;
    }

    pub fn failed(self) -> usize {
        self.total.saturating_sub(self.passed)
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(&format!("{}/{}", self.passed, self.total))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Totals {
    pub valid: Tally,
    pub invalid: Tally,
    /// What a correct stock answer, such as silence, counts for: from 0 to 1.
    pub trust: f64,
}

/// Summed over the cases: those that passed, of each kind, and all.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Weights {
    pub valid: f64,
    pub invalid: f64,
    pub all: f64,
    /// The part that passed with a stock answer. If it is absent, that is `invalid`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stock: Option<f64>,
}

impl Weights {
    /// What counts in full, and what counts as far as it is trusted.
    pub fn split(self) -> (f64, f64) {
        let stock = self.stock.unwrap_or(self.invalid);
        ((self.valid + self.invalid - stock).max(0.0), stock)
    }
}

pub struct Measure {
    /// Out of 100, to two decimals. `None` if no case has any weight.
    pub score: Option<f64>,
    pub totals: Totals,
    pub weights: Weights,
}

impl Scoring {
    pub fn measure<'a>(
        self,
        outcomes: impl IntoIterator<Item = (&'a Case, &'a Outcome)>,
    ) -> Measure {
        let (mut totals, mut weights) =
            (Totals { trust: 1.0, ..Totals::default() }, Weights::default());
        let runs = outcomes.into_iter().collect_vec();
        let ignores_input = self == Self::Trust && ignores_input(&runs);
        let (mut stock, mut lost_weight) = (0.0, false);
        for &(case, outcome) in &runs {
            let (tally, weight) = match case.valid {
                true => (&mut totals.valid, &mut weights.valid),
                false => (&mut totals.invalid, &mut weights.invalid),
            };
            tally.add(outcome.verdict);
            match outcome.verdict {
                Verdict::Pass => *weight += case.weight,
                _ => lost_weight |= case.weight > 0.0,
            }
            weights.all += case.weight;
            if outcome.passed() && (case.stock.is_some() || ignores_input) {
                stock += case.weight;
            }
        }
        weights.stock = Some(stock);
        if self == Self::Trust {
            let answers = runs.iter().filter_map(|(case, _)| case.stock).unique();
            let least = answers.map(|answer| trust(&runs, answer)).fold(1.0, f64::min);
            totals.trust = if ignores_input { 0.0 } else { least };
        }
        let (in_full, on_trust) = weights.split();
        let share = (in_full + totals.trust * on_trust) / weights.all;
        // Rounding never turns a failure into full marks.
        let most = if lost_weight { 99.99 } else { 100.0 };
        let score = share.is_finite().then(|| ((10_000.0 * share).round() / 100.0).min(most));
        Measure { score, totals, weights }
    }
}

/// Whether it wrote one and the same text for every case, although the cases ask for different ones.
fn ignores_input(runs: &[(&Case, &Outcome)]) -> bool {
    let attempts: Option<Vec<Attempt>> = runs.iter().map(|(_, outcome)| outcome.attempt).collect();
    let written = runs.iter().filter(|(case, _)| case.stock != Some(Case::SILENCE));
    let mut answers = written.filter_map(|(_, outcome)| Some(outcome.attempt?.answer));
    attempts.is_some_and(|all| all.iter().map(|it| it.output).all_equal()) && !answers.all_equal()
}

/// How far one stock answer counts: in full once half of the other cases are answered.
fn trust(runs: &[(&Case, &Outcome)], stock: usize) -> f64 {
    let others = runs.iter().filter(|(case, _)| case.stock != Some(stock));
    let (also_stock, telling): (Vec<_>, Vec<_>) =
        others.partition(|(case, _)| case.stock.is_some());
    let attempts =
        telling.iter().filter_map(|(_, it): &&(_, &Outcome)| Some((it.attempt?, it.passed())));
    let passes = also_stock.iter().filter(|(_, outcome)| outcome.passed()).count();
    match also_stock.len() + telling.len() {
        0 => 1.0,
        others => (2.0 * (answered(attempts.collect()) + passes) as f64 / others as f64).min(1.0),
    }
}

/// How many outputs are recognisably the answer for their program. `true` marks a pass.
fn answered(mut attempts: Vec<(Attempt, bool)>) -> usize {
    let given = attempts.len();
    // One text for most programs answers none of them, even if it happens to fit one.
    let by_output =
        attempts.iter().map(|(attempt, _)| (attempt.output, attempt.answer)).into_group_map();
    let fixed = by_output
        .iter()
        .find(|(_, answers)| 2 * answers.len() > given && !answers.iter().all_equal());
    attempts.retain(|(attempt, _)| {
        attempt.is_recognisable && fixed.is_none_or(|(text, _)| *text != attempt.output)
    });
    // If most of what it writes is no answer, a likeness here and there is chance.
    attempts.iter().filter(|(_, passed)| *passed || 2 * attempts.len() >= given).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{Key, Test};
    use Verdict::*;

    /// Each group is: valid?, weight, verdict, how many.
    fn score(scoring: Scoring, groups: &[(bool, f64, Verdict, usize)]) -> f64 {
        let mut runs = Vec::new();
        for &(valid, weight, verdict, count) in groups {
            for _ in 0..count {
                let key = Key::of(&runs.len());
                let attempt = Attempt { output: key, answer: key, is_recognisable: true };
                let attempt = (valid && verdict.gave_output()).then_some(attempt);
                let answer = if valid { "[tree]" } else { "" }.into();
                let stock = (!valid).then_some(0);
                let case = Case {
                    weight,
                    stock,
                    ..Case::new("", Test { valid, answer, ..Test::default() })
                };
                runs.push((case, Outcome { attempt, ..Outcome::bare(verdict) }));
            }
        }
        scoring.measure(runs.iter().map(|(case, outcome)| (case, outcome))).score.unwrap()
    }

    #[test]
    fn doing_nothing_earns_nothing_unless_scoring_is_plain() {
        let silent = [(true, 1.0, RejectedValid, 3), (false, 1.0, Pass, 7)];
        assert_eq!(score(Scoring::Trust, &silent), 0.0);
        assert_eq!(score(Scoring::Plain, &silent), 70.0);
    }

    #[test]
    fn trust_grows_with_output_right_or_wrong_but_not_with_crashes() {
        let groups = [(true, 1.0, WrongOutput, 1), (true, 1.0, Crash, 3), (false, 1.0, Pass, 6)];
        assert_eq!(score(Scoring::Trust, &groups), 30.0);
    }

    #[test]
    fn weights_count_and_a_suite_may_lack_valid_cases() {
        assert_eq!(score(Scoring::Trust, &[(false, 3.0, Pass, 1), (false, 1.0, Crash, 1)]), 75.0);
    }

    #[test]
    fn one_failure_in_many_is_not_full_marks() {
        assert_eq!(
            score(Scoring::Trust, &[(true, 1.0, Pass, 99_999), (true, 1.0, Crash, 1)]),
            99.99
        );
    }
}
