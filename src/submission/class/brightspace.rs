//! Brightspace: `USER-ASSIGNMENT - Full Name - TIME`, as a folder for each attempt, or followed by
//! ` - FILE` as the name of each file.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use jiff::civil::DateTime;

use super::{Claim, Error, Item, attempts, gather, is_number, student};
use crate::record::{ClassNote, Lms, Student};

const DASH: &str = " - ";

struct Upload {
    user: String,
    name: String,
    time: String,
    /// Empty for a folder.
    file: String,
}

fn parse(entry: &str) -> Option<Upload> {
    let parts: Vec<&str> = entry.split(DASH).collect();
    let (user, _) = parts[0].split_once('-').filter(|(a, b)| is_number(a) && is_number(b))?;
    let is_time = |part: &str| {
        let numbers = numbers(part);
        numbers.len() > 2 && numbers.iter().any(|number| number.len() == 4)
    };
    // A name may hold the dash too.
    let at = (2..parts.len()).find(|&at| is_time(parts[at]))?;
    Some(Upload {
        user: user.into(),
        name: parts[1..at].join(DASH),
        time: parts[at].into(),
        file: parts[at + 1..].join(DASH),
    })
}

fn numbers(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect()
}

/// `Mar 3, 2026 905 AM`. The minutes may have any mark before them, the month may be written out
/// or follow the day, and the clock may have 24 hours.
fn time(text: &str) -> Option<DateTime> {
    let letters = text.to_lowercase().replace('.', "");
    let mut words = letters.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let numbers = numbers(text);
    let (date, clock) = match &numbers[..] {
        [year, month, day, clock @ ..] if year.len() == 4 => {
            (format!("{year}-{month}-{day}").parse().ok()?, clock)
        }
        [day, year, clock @ ..] => {
            let date = format!("{year} {} {day}", words.next()?.get(..3)?);
            (jiff::civil::Date::strptime("%Y %b %d", date).ok()?, clock)
        }
        _ => return None,
    };
    let digits = clock.concat();
    let (hour, minute) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    let hour = match (hour.parse::<i8>().ok()?, words.next_back()) {
        (hour, Some("am")) => hour % 12,
        (hour, Some("pm")) => hour % 12 + 12,
        (hour, None | Some("at")) => hour,
        _ => return None,
    };
    Some(date.to_datetime(jiff::civil::Time::new(hour, minute.parse().ok()?, 0, 0).ok()?))
}

pub(super) fn recognises(item: &Item) -> bool {
    parse(&item.name).is_some_and(|upload| item.stored_at.is_none() || !upload.file.is_empty())
}

/// The name under which a file goes back to whoever handed in this folder or file.
pub fn name_beside(entry: &str, file: &str) -> Option<String> {
    Some(match parse(entry)?.file.as_str() {
        "" => format!("{entry}/{file}"),
        theirs => format!("{}{file}", entry.strip_suffix(theirs)?),
    })
}

pub(super) fn claim(
    items: &mut Vec<Item>,
    spool: &Path,
    notes: &mut Vec<ClassNote>,
) -> Result<Vec<Claim>, Error> {
    // The download's own table of contents.
    items.retain(|item| item.name != "index.html");
    let mut users: BTreeMap<String, BTreeMap<String, Vec<(Upload, Item)>>> = BTreeMap::new();
    for item in items.extract_if(.., |item| recognises(item)) {
        if let Some(upload) = parse(&item.name) {
            let times = users.entry(upload.user.clone()).or_default();
            times.entry(upload.time.clone()).or_default().push((upload, item));
        }
    }
    let mut claims = Vec::new();
    for times in users.into_values() {
        let (is_alone, mut dated) = (times.len() == 1, BTreeMap::new());
        for (written, uploads) in times {
            let Some(claim) = attempt(uploads, items) else { continue };
            match time(&written) {
                Some(time) if !dated.contains_key(&time) => _ = dated.insert(time, claim),
                _ if is_alone => claims.push(claim),
                _ => return Err(Error::Undated { student: claim.student.name, time: written }),
            }
        }
        claims.extend(attempts::choose(dated, spool, notes)?);
    }
    Ok(claims)
}

fn attempt(mut uploads: Vec<(Upload, Item)>, unclaimed: &mut Vec<Item>) -> Option<Claim> {
    let (first, _) = uploads.first()?;
    let owner = student(Lms::Brightspace, &first.user, &first.name);
    if let Some(at) = uploads.iter().position(|(_, item)| item.stored_at.is_none()) {
        let (_, folder) = uploads.remove(at);
        unclaimed.extend(uploads.into_iter().map(|(_, item)| item));
        let student = Student { uploads: vec![folder.name], ..owner };
        return Some(Claim { student, source: folder.source });
    }
    let names = uploads.iter().map(|(_, item)| item.name.clone()).collect_vec();
    let files =
        uploads.into_iter().filter_map(|(upload, item)| Some((upload.file, item.stored_at?)));
    Some(Claim { student: Student { uploads: names, ..owner }, source: gather(files.collect()) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_are_read_in_each_form_and_never_guessed() {
        for (written, expected) in [
            ("Mar 3, 2026 905 AM", Some("2026-03-03T09:05:00")),
            ("Mar 3, 2026 1205 AM", Some("2026-03-03T00:05:00")),
            ("Sept 13, 2026 12_05\u{202f}PM", Some("2026-09-13T12:05:00")),
            ("3 March, 2026 11:05 p.m.", Some("2026-03-03T23:05:00")),
            ("03 March 2026 1705", Some("2026-03-03T17:05:00")),
            ("2026-03-03 1705", Some("2026-03-03T17:05:00")),
            ("3 mrt 2026 1705", None),
            ("03-04-2026 1705", None),
        ] {
            assert_eq!(super::time(written).map(|time| time.to_string()).as_deref(), expected);
        }
    }
}
