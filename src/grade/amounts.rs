//! Whether a cell in a column of the instructor's own may be meant to change a score.

use itertools::Itertools;

const UNITS: [&str; 9] = ["p", "pt", "pts", "point", "points", "mark", "marks", "percent", "off"];
/// Prefixes of words that ask for a change to a score.
const CHANGES: [&str; 14] = [
    "penal", "deduct", "subtract", "minus", "plus", "bonus", "malus", "extra", "credit", "adjust",
    "overrid", "points", "pts", "marks",
];
const PROSE_TITLES: [&str; 6] = ["reason", "why", "note", "remark", "expla", "descri"];

fn starts_with_any(word: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| word.starts_with(start))
}

fn bare(word: &str) -> &str {
    word.trim_matches(|mark: char| !mark.is_alphanumeric())
}

/// `10`, `(-2,5)`, `8/10` or `10pts`, but no date, ordinal or login.
fn is_number(word: &str) -> bool {
    let digits = bare(word).trim_end_matches(char::is_alphabetic);
    let unit = &bare(word)[digits.len()..];
    let mut parts = digits.splitn(2, ['.', ',', '/']);
    parts.all(|part| !part.is_empty() && part.chars().all(char::is_numeric))
        && (unit.is_empty() || UNITS.contains(&unit))
}

/// Whether a cell is a number, with at most a sign and a unit.
pub fn is_amount(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let words = cell.split_whitespace().map(bare);
    let mut words = words.filter(|word| !word.is_empty() && !UNITS.contains(word));
    words.next().is_some_and(is_number) && words.next().is_none()
}

/// Prose may speak of points where it explains a number that the row has.
pub fn may_mean_points(title: &str, cell: &str, row_has_number: bool) -> bool {
    let title_has = |starts| title.split('_').any(|word| starts_with_any(bare(word), starts));
    if is_amount(cell) {
        return true;
    }
    if title_has(&PROSE_TITLES) {
        return !row_has_number && speaks_of_points(cell);
    }
    speaks_of_points(cell) || (title_has(&CHANGES) && !bare(cell).is_empty())
}

fn speaks_of_points(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    let words = cell.split_whitespace().filter(|word| *word == "%" || !bare(word).is_empty());
    let words = words.collect_vec();
    let is_signed = |word: &str| word.contains(['+', '-', '−', '–', '%', '*', '×']);
    let is_cue = |word: &str| {
        word == "%" || UNITS.contains(&bare(word)) || starts_with_any(bare(word), &CHANGES)
    };
    words.first().is_some_and(|word| is_number(word))
        || words.iter().any(|word| ["pts", "points", "marks"].contains(&bare(word)))
        || words.iter().any(|word| {
            is_number(word) && (is_signed(word) || bare(word).ends_with(char::is_alphabetic))
        })
        || (words.iter().any(|word| is_number(word)) && words.iter().any(|word| is_cue(word)))
}
