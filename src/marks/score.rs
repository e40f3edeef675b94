use serde::{Deserialize, Serialize};

use crate::record::Verdict;
use crate::results::Case;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// Rejections count in full only for a parser that accepts half of the valid programs.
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
    /// What a correct rejection counts for, from 0 to 1.
    pub trust: f64,
}

impl Scoring {
    /// The score out of 100, to two decimals.
    pub fn score<'a>(
        self,
        verdicts: impl IntoIterator<Item = (&'a Case, Verdict)>,
    ) -> (f64, Totals) {
        let mut totals = Totals { trust: 1.0, ..Totals::default() };
        let (mut valid_weight, mut invalid_weight, mut all_weight, mut with_output) =
            (0.0, 0.0, 0.0, 0);
        let mut lost_weight = false;
        for (case, verdict) in verdicts {
            let (tally, weight) = match case.valid {
                true => (&mut totals.valid, &mut valid_weight),
                false => (&mut totals.invalid, &mut invalid_weight),
            };
            tally.add(verdict);
            match verdict {
                Verdict::Pass => *weight += case.weight,
                _ => lost_weight |= case.weight > 0.0,
            }
            all_weight += case.weight;
            with_output += usize::from(case.valid && verdict.gave_output());
        }
        if self == Self::Trust && totals.valid.total > 0 {
            totals.trust = (2.0 * with_output as f64 / totals.valid.total as f64).min(1.0);
        }
        let score = (10_000.0 * (valid_weight + totals.trust * invalid_weight) / all_weight)
            .round()
            / 100.0;
        // Rounding never turns a failure into full marks.
        (if lost_weight { score.min(99.99) } else { score }, totals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Verdict::*;

    /// Each group is: valid?, weight, verdict, how many.
    fn score(scoring: Scoring, groups: &[(bool, f64, Verdict, usize)]) -> f64 {
        let case = |valid, weight| Case {
            name: "".into(),
            valid,
            hidden: false,
            weight,
            source: "".into(),
            answer: "".into(),
        };
        let cases: Vec<_> = groups
            .iter()
            .map(|&(valid, weight, verdict, count)| (case(valid, weight), verdict, count))
            .collect();
        scoring
            .score(
                cases.iter().flat_map(|(case, verdict, count)| {
                    std::iter::repeat_n((case, *verdict), *count)
                }),
            )
            .0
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
