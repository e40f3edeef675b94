//! The score that the cases and the build give.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Basis, PartScore, Rubric, Trust, hundredths};
use crate::record::{Case, Outcome, Verdict};

pub type Run<'a> = (&'a Case, &'a Outcome);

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

impl Totals {
    pub fn failed(self) -> usize {
        self.valid.failed() + self.invalid.failed()
    }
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
    /// Those that are graded by hand, or have no case, are not known.
    pub parts: Vec<PartScore>,
    pub totals: Totals,
    pub weights: Weights,
    pub trust: Trust,
    /// What the stock answers that passed would earn under full trust.
    pub points_on_trust: f64,
}

/// What the cases of one part, or all of them, add up to.
#[derive(Default)]
struct Sum {
    totals: Totals,
    weights: Weights,
    has_lost_weight: bool,
}

impl Sum {
    fn of<'a>(runs: impl Iterator<Item = &'a Run<'a>>, trust: Trust) -> Self {
        let (mut sum, mut stock) = (Self::default(), 0.0);
        for (case, outcome) in runs {
            let (tally, weight) = match case.valid {
                true => (&mut sum.totals.valid, &mut sum.weights.valid),
                false => (&mut sum.totals.invalid, &mut sum.weights.invalid),
            };
            let verdict = if case.withdrawn { Verdict::Pass } else { outcome.verdict };
            tally.add(verdict);
            match verdict {
                Verdict::Pass => *weight += case.weight,
                _ => sum.has_lost_weight |= case.weight > 0.0,
            }
            sum.weights.all += case.weight;
            let is_on_trust = !case.withdrawn && (case.stock.is_some() || trust.ignores_input);
            if is_on_trust && outcome.passed() {
                stock += case.weight;
            }
        }
        (sum.weights.stock, sum.totals.trust) = (Some(stock), trust.share);
        sum
    }

    /// How much of its points it earns, from 0 to 1. `None` if no case has any weight.
    fn share(&self) -> Option<f64> {
        let (in_full, on_trust) = self.weights.split();
        Some((in_full + self.totals.trust * on_trust) / self.weights.all)
            .filter(|it| it.is_finite())
    }

    /// To two decimals. Rounding never turns a failure into full marks.
    fn round(&self, share: f64, points: f64) -> f64 {
        let most = hundredths(points) - if self.has_lost_weight { 0.01 } else { 0.0 };
        hundredths(((100.0 * points * share).round() / 100.0).min(most).max(0.0))
    }

    fn on_trust(&self, points: f64) -> f64 {
        points * self.weights.split().1 / self.weights.all
    }
}

impl Scoring {
    /// With no rubric.
    pub fn measure<'a>(self, runs: impl IntoIterator<Item = Run<'a>>) -> Measure {
        self.measure_by(&Rubric::default(), &runs.into_iter().collect_vec(), true)
    }

    /// Trust is earned on the whole suite. Otherwise a part that has only invalid cases would go
    /// to a program that does nothing.
    pub fn measure_by(self, rubric: &Rubric, runs: &[Run], is_built: bool) -> Measure {
        let trust = if self == Self::Trust { Trust::of(runs) } else { Trust::FULL };
        let whole = Sum::of(runs.iter(), trust);
        let (mut parts, mut earned, mut known, mut points_on_trust) = (Vec::new(), 0.0, 0.0, 0.0);
        for part in &rubric.parts {
            let is_own = |(case, _): &&Run| case.part.as_ref() == Some(&part.name);
            let (sum, points) =
                (Sum::of(runs.iter().filter(is_own), trust), rubric.scale(part.points));
            let share = match part.from {
                Basis::Cases => sum.share().inspect(|_| points_on_trust += sum.on_trust(points)),
                Basis::Build => Some(f64::from(is_built)),
                Basis::Hand => None,
            };
            if let Some(share) = share {
                (earned, known) = (earned + points * share, known + points);
            }
            parts.push(PartScore {
                name: part.name.clone(),
                points: hundredths(points),
                earned: share.map(|share| sum.round(share, points)),
            });
        }
        let score = whole.share().map(|share| match rubric.is_empty() {
            true => {
                points_on_trust = whole.on_trust(100.0);
                whole.round(share, 100.0)
            }
            false => whole.round(earned / known, known),
        });
        let Sum { totals, weights, .. } = whole;
        Measure { score, parts, totals, weights, trust, points_on_trust }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::marks::Part;
    use crate::record::{Attempt, Key, Test};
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
    fn no_withdrawal_lowers_a_score_whatever_was_withdrawn_before() {
        let part = |name: &str| Part { name: name.into(), points: 1.0, from: Basis::Cases };
        let rubric = Rubric { parts: vec![part("a"), part("b")] };
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let run = |number: usize| {
                let (valid, verdict) = (dice.bool(), [Pass, WrongOutput, Crash][dice.usize(..3)]);
                let (output, answer) = (Key::of(&dice.u8(..4)), Key::of(&number));
                let attempt = Attempt { output, answer, is_recognisable: dice.bool() };
                let case = Case {
                    weight: f64::from(dice.u8(1..4)),
                    stock: (!valid).then_some(Case::SILENCE),
                    part: Some(["a", "b"][number % 2].into()),
                    ..Case::new("", Test { valid, ..Test::default() })
                };
                (case, Outcome { attempt: valid.then_some(attempt), ..Outcome::bare(verdict) })
            };
            let (mut runs, mut last) = ((0..12).map(run).collect_vec(), None);
            for next in 0..=runs.len() {
                let all = runs.iter().map(|(case, outcome)| (case, outcome)).collect_vec();
                let score = Scoring::Trust.measure_by(&rubric, &all, true).score;
                assert!(score >= last, "{last:?} fell to {score:?} in {runs:?}");
                last = score;
                runs.iter_mut().skip(next).take(1).for_each(|(case, _)| case.withdrawn = true);
            }
            assert_eq!(last, Some(100.0));
        }
    }

    #[test]
    fn one_failure_in_many_is_not_full_marks() {
        assert_eq!(
            score(Scoring::Trust, &[(true, 1.0, Pass, 99_999), (true, 1.0, Crash, 1)]),
            99.99
        );
    }
}
