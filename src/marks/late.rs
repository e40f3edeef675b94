//! The policy for late work.

use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use crate::record::Submitted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Late {
    pub due: Due,
    /// Points out of 100 for each day begun.
    pub per_day: f64,
}

/// A time on the course's clock, and perhaps how far that is from UTC.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct Due {
    clock: DateTime,
    offset: Option<Offset>,
}

impl TryFrom<toml::Value> for Due {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        const CURE: &str = "give a date and a time, such as 2027-03-01T23:59:00-05:00";
        let text = match value {
            toml::Value::Datetime(time) => time.to_string(),
            toml::Value::String(text) => text,
            _ => return Err(CURE),
        };
        let pieces = Pieces::parse(text.trim()).map_err(|_| CURE)?;
        let clock = pieces.date().to_datetime(pieces.time().ok_or(CURE)?);
        let named = pieces.to_time_zone().map_err(|_| CURE)?;
        let in_named = named.and_then(|zone| Some(zone.to_offset(zone.to_timestamp(clock).ok()?)));
        Ok(Self { clock, offset: pieces.to_numeric_offset().or(in_named) })
    }
}

impl From<Due> for String {
    fn from(due: Due) -> Self {
        let clock = Pieces::from(due.clock);
        due.offset.map_or(clock.clone(), |offset| clock.with_offset(offset)).to_string()
    }
}

impl Due {
    /// Whether reading this time takes the zone of the machine that grades.
    pub fn needs_own_zone(&self, submitted: &Submitted) -> bool {
        self.offset.is_none() && matches!(submitted, Submitted::Exact(_))
    }
}

impl Late {
    /// Days begun since the deadline. A time with no zone is on the course's clock.
    pub fn days(&self, submitted: &Submitted) -> u32 {
        const DAY: u64 = 24 * 60 * 60;
        let clock = match (submitted, self.due.offset) {
            (Submitted::Local(clock), _) => *clock,
            (Submitted::Exact(moment), Some(offset)) => offset.to_datetime(*moment),
            (Submitted::Exact(moment), None) => TimeZone::system().to_datetime(*moment),
        };
        // A deadline of 23:59 lasts until that minute is over, as it does in an LMS.
        let grace =
            if self.due.clock.minute() == 59 { 59 - i64::from(self.due.clock.second()) } else { 0 };
        let seconds = clock.duration_since(self.due.clock).as_secs() - grace;
        u64::try_from(seconds).map_or(0, |seconds| seconds.div_ceil(DAY) as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(due: &str, submitted: &str) -> u32 {
        let late: Late = toml::from_str(&format!("due = {due}\nper-day = 10")).unwrap();
        let exact = submitted.parse().map(Submitted::Exact);
        late.days(&exact.unwrap_or_else(|_| Submitted::Local(submitted.parse().unwrap())))
    }

    #[test]
    fn each_day_begun_counts_on_the_courses_clock() {
        for (due, submitted, expected) in [
            ("2027-03-01T23:59:00", "2027-03-01T23:59:40", 0),
            ("2027-03-01T23:59:00", "2027-03-02T00:00:00", 1),
            ("'2027-03-01 12:00'", "2027-03-02T12:00:00", 1),
            ("'2027-03-01 12:00'", "2027-03-02T12:00:01", 2),
            ("2027-03-01T23:59:00-05:00", "2027-03-02T04:30:00Z", 0),
            ("2027-03-01T23:59:00-05:00", "2027-03-02T05:30:00Z", 1),
            ("2027-03-01T23:59:00-05:00", "2027-03-02T01:00:00", 1),
        ] {
            assert_eq!(days(due, submitted), expected, "{due} {submitted}");
        }
        assert!(toml::from_str::<Late>("due = 2027-03-01\nper-day = 1").is_err());
    }
}
