//! How far stock answers count, such as the silence that rejects a program.

use itertools::Itertools;

use super::{Run, Tally};
use crate::record::{Attempt, Case};

#[derive(Clone, Copy, Debug)]
pub struct Trust {
    /// From 0 to 1.
    pub share: f64,
    /// How many of the cases that call for another answer got one.
    pub answered: Tally,
    /// Whether it wrote one and the same text for every case, although they ask for different ones.
    pub ignores_input: bool,
}

impl Trust {
    pub const FULL: Self =
        Self { share: 1.0, answered: Tally { passed: 0, total: 0 }, ignores_input: false };

    pub fn of(runs: &[Run]) -> Self {
        if ignores_input(runs) {
            return Self { share: 0.0, ignores_input: true, ..Self::FULL };
        }
        let answers = runs.iter().filter_map(|(case, _)| case.stock).unique();
        let each = answers.map(|answer| Self::in_answer(runs, answer));
        each.min_by(|left, right| left.share.total_cmp(&right.share)).unwrap_or(Self::FULL)
    }

    /// One stock answer counts in full once half of the other cases are answered.
    fn in_answer(runs: &[Run], stock: usize) -> Self {
        let others = runs.iter().filter(|(case, _)| case.stock != Some(stock));
        let (also_stock, telling): (Vec<&Run>, Vec<&Run>) =
            others.partition(|(case, _)| case.stock.is_some());
        let attempts = telling.iter().filter_map(|(_, it)| Some((it.attempt?, it.passed())));
        let passes = also_stock.iter().filter(|(_, outcome)| outcome.passed()).count();
        // A withdrawn case counts only if it was answered, so withdrawing never lowers the share.
        let is_excused = |(case, outcome): &&Run| {
            let is_answered = outcome.attempt.is_some_and(|it| it.is_recognisable);
            case.withdrawn && !outcome.passed() && !is_answered
        };
        let total = also_stock.iter().chain(&telling).filter(|run| !is_excused(run)).count();
        let passed = answered(attempts.collect()) + passes;
        let share = if 2 * passed >= total { 1.0 } else { 2.0 * passed as f64 / total as f64 };
        Self { share, answered: Tally { passed, total }, ignores_input: false }
    }
}

fn ignores_input(runs: &[Run]) -> bool {
    let attempts: Option<Vec<Attempt>> = runs.iter().map(|(_, outcome)| outcome.attempt).collect();
    let written = runs.iter().filter(|(case, _)| case.stock != Some(Case::SILENCE));
    let mut answers = written.filter_map(|(_, outcome)| Some(outcome.attempt?.answer));
    attempts.is_some_and(|all| all.iter().map(|it| it.output).all_equal()) && !answers.all_equal()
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
