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
    /// A named zone also says when the course's clock is changed.
    zone: Option<TimeZone>,
}

impl TryFrom<toml::Value> for Due {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        const CURE: &str = "give a date and a time, such as 2027-03-01T23:59:00-05:00";
        const UNKNOWN_ZONE: &str = "this machine knows no such time zone; name one such as \
                                    [America/New_York], or install tzdata";
        let text = match value {
            toml::Value::Datetime(time) => time.to_string(),
            toml::Value::String(text) => text,
            _ => return Err(CURE),
        };
        let pieces = Pieces::parse(text.trim()).map_err(|_| CURE)?;
        let clock = pieces.date().to_datetime(pieces.time().ok_or(CURE)?);
        let named = pieces.to_time_zone().map_err(|_| UNKNOWN_ZONE)?;
        let offset_in = |zone: &TimeZone| Some(zone.to_offset(zone.to_timestamp(clock).ok()?));
        let offset = pieces.to_numeric_offset().or_else(|| offset_in(named.as_ref()?));
        // An offset that contradicts the zone is taken at its word.
        let moment = offset.and_then(|offset| offset.to_timestamp(clock).ok());
        let zone = named.filter(|zone| moment.map(|moment| zone.to_offset(moment)) == offset);
        Ok(Self { clock, offset, zone })
    }
}

impl From<Due> for String {
    fn from(due: Due) -> Self {
        let clock = Pieces::from(due.clock);
        let time = due.offset.map_or(clock.clone(), |offset| clock.with_offset(offset));
        match due.zone.as_ref().and_then(TimeZone::iana_name) {
            Some(name) => format!("{time}[{name}]"),
            None => time.to_string(),
        }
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
        let zone = self.due.zone.clone().or(self.due.offset.map(TimeZone::fixed));
        let clock = match submitted {
            Submitted::Local(clock) => *clock,
            Submitted::Exact(moment) => zone.unwrap_or_else(TimeZone::system).to_datetime(*moment),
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
        let stored: Late = serde_json::from_value(serde_json::to_value(&late).unwrap()).unwrap();
        assert_eq!(stored, late);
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
            // The clocks go back an hour on 7 November, and forward on 14 March.
            ("'2027-11-06T20:00[America/New_York]'", "2027-11-07T19:30:00-05:00", 1),
            ("'2027-11-06T20:00[America/New_York]'", "2027-11-07T19:30:00", 1),
            ("'2027-03-13T20:00-05:00[America/New_York]'", "2027-03-15T00:30:00Z", 2),
            ("'2027-03-13T20:00-05:00[America/New_York]'", "2027-03-14T20:30:00", 2),
        ] {
            assert_eq!(days(due, submitted), expected, "{due} {submitted}");
        }
        assert!(toml::from_str::<Late>("due = 2027-03-01\nper-day = 1").is_err());
    }
}
