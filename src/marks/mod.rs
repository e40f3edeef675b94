//! From outcomes and policy to scores. Nothing here runs or reads anything.

mod late;
mod score;

use serde::{Deserialize, Serialize};

pub use late::{Due, Late};
pub use score::{Measure, Scoring, Tally, Totals, Weights};

use crate::record::Student;

/// The instructor's decisions about one submission.
#[derive(Clone, Debug, Default)]
pub struct Adjustment {
    pub score: Option<f64>,
    pub add: Option<f64>,
    pub late_days: Option<u32>,
    pub comment: Option<String>,
}

/// The steps from the measured score to the final one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steps {
    /// Days begun since the deadline; `None` if there is no policy, or nothing says how many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_days: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub late_penalty: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added: Option<f64>,
    /// The instructor's own score, which replaces all else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overridden: Option<f64>,
}

impl Steps {
    pub fn of(student: Option<&Student>, late: Option<&Late>, adjustment: &Adjustment) -> Self {
        let shown = || Some(late?.days(student?.submitted.as_ref()?));
        let late_days = adjustment.late_days.or_else(shown);
        let penalty = late.zip(late_days).map(|(late, days)| late.per_day * f64::from(days));
        Self {
            late_days,
            late_penalty: penalty.filter(|&points| points > 0.0).map(hundredths),
            added: adjustment.add.filter(|&points| points != 0.0),
            overridden: adjustment.score,
        }
    }

    pub fn score(&self, measured: Option<f64>) -> Option<f64> {
        let change = self.added.unwrap_or(0.0) - self.late_penalty.unwrap_or(0.0);
        self.overridden
            .or(measured.map(|measured| (measured + change).clamp(0.0, 100.0)))
            .map(hundredths)
    }
}

fn hundredths(points: f64) -> f64 {
    // Adding zero turns a negative zero into a plain one.
    (points * 100.0).round() / 100.0 + 0.0
}
