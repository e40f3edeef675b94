//! The instructor's file of overrides, points, extensions and comments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::amounts;
use crate::files::FileError;
use crate::marks::Adjustment;
use crate::record::Student;
use crate::sheet::{Row, Sheet};
use crate::text;

const COLUMNS: [&str; 5] = ["student", "score", "add", "late_days", "comment"];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}, line {line}: {problem}", path.display())]
    Row { path: PathBuf, line: usize, problem: Problem },
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("this is no heading with `student`; start with the line {}", COLUMNS.join(","))]
    NoHeading,
    #[error(
        "`{0}` is no column, or is there twice; the columns are {columns}, and one of your own \
         may start with #",
        columns = COLUMNS.join(", ")
    )]
    Column(String),
    #[error(
        "`{cell}` may mean points, but `{column}` changes no score; put the number under score, \
         add or late_days, or start the title of a column of your own with #"
    )]
    Uncounted { cell: String, column: String },
    #[error("`score` is the final score, so `{0}` would not count; give only one of the two")]
    BesideScore(&'static str),
    #[error("`{0}` is in no column; put quotes around a cell that has a comma")]
    SpareCell(String),
    #[error("`{0}` is not the name, id, login or address of anyone who handed in")]
    Unknown(String),
    #[error("the row names no student")]
    Nameless,
    #[error("`{0}` could be {1}; use the name in the report")]
    Ambiguous(String, String),
    #[error("`{0}` already has line {1}; put everything for one submission in one row")]
    Repeated(String, usize),
    #[error("`{cell}` is no value for {column}; give {wanted}")]
    Number { cell: String, column: &'static str, wanted: &'static str },
}

/// A submission's name, and who handed it in.
pub type Roster<'a> = BTreeMap<&'a str, Option<&'a Student>>;

/// The adjustments by the name of their submission. `table` gives members of submissions.
pub fn read(
    path: &Path,
    roster: &Roster,
    table: Option<&Sheet>,
) -> Result<BTreeMap<String, Adjustment>, Error> {
    let sheet = Sheet::read(path)?;
    let at = |line, problem| Error::Row { path: path.to_owned(), line, problem };
    let mut rows = sheet.rows.iter().filter(|row| !row.is_blank());
    // A title above the heading fills one cell.
    let is_title = |row: &&Row| {
        row.column(&["student"]).is_none()
            && row.texts().filter(|text| !text.is_empty()).count() == 1
    };
    let heading = rows.find(|row| !is_title(row)).filter(|row| row.column(&["student"]).is_some());
    let heading = heading.ok_or_else(|| at(1, Problem::NoHeading))?;
    let titles =
        heading.texts().map(|title| title.to_lowercase().replace([' ', '-'], "_")).collect_vec();
    let named = || titles.iter().filter(|title| COLUMNS.contains(&title.as_str()));
    let unknown = titles.iter().find(|title| is_misspelled(title));
    if let Some(title) = unknown.or(named().duplicates().next()) {
        return Err(at(heading.line, Problem::Column(text::brief(title, 60))));
    }
    let teams = table.map(teams).unwrap_or_default();
    let (mut adjustments, mut lines) = (BTreeMap::new(), BTreeMap::new());
    for row in rows {
        let (name, adjustment) =
            read_row(row, &titles, roster, &teams).map_err(|problem| at(row.line, problem))?;
        if let Some(first) = lines.insert(name, row.line) {
            return Err(at(row.line, Problem::Repeated(name.into(), first)));
        }
        adjustments.insert(name.to_owned(), adjustment);
    }
    Ok(adjustments)
}

fn is_misspelled(title: &str) -> bool {
    let starts = ["scor", "grade", "point", "add", "late", "exten", "comm", "feedback"];
    !COLUMNS.contains(&title) && starts.iter().any(|start| title.starts_with(start))
}

fn read_row<'a>(
    row: &Row,
    titles: &[String],
    roster: &Roster<'a>,
    teams: &[Team],
) -> Result<(&'a str, Adjustment), Problem> {
    let is_spare = |(column, cell): &(usize, &str)| {
        !cell.is_empty() && titles.get(*column).is_none_or(String::is_empty)
    };
    if let Some((_, cell)) = row.texts().enumerate().find(is_spare) {
        return Err(Problem::SpareCell(text::brief(cell, 60)));
    }
    let cell = |title: &str| {
        titles.iter().position(|own| own == title).map_or("", |column| row.get(column))
    };
    let number = |column, wanted, is_allowed: fn(f64) -> bool| match cell(column) {
        "" => Ok(None),
        cell => {
            let plain = cell.trim_start_matches('\'').replace(['−', '–'], "-").replace(',', ".");
            let value = plain.parse().ok().filter(|&value| is_allowed(value));
            value.map(Some).ok_or_else(|| Problem::Number {
                cell: text::brief(cell, 60),
                column,
                wanted,
            })
        }
    };
    let adjustment = Adjustment {
        score: number("score", "a number from 0 to 100", |score| (0.0..=100.0).contains(&score))?,
        add: number("add", "a number from -100 to 100", |points| points.abs() <= 100.0)?,
        late_days: number("late_days", "a whole number, or 0 for an extension", |days| {
            (0.0..=1000.0).contains(&days) && days.fract() == 0.0
        })?
        .map(|days| days as u32),
        comment: Some(cell("comment").replace("\r\n", "\n")).filter(|comment| !comment.is_empty()),
    };
    let Adjustment { score, add, late_days, .. } = adjustment;
    if score.is_some() && add.is_some_and(|points| points != 0.0) {
        return Err(Problem::BesideScore("add"));
    }
    if score.is_some() && late_days.is_some_and(|days| days > 0) {
        return Err(Problem::BesideScore("late_days"));
    }
    let has_number = score.or(add).is_some() || late_days.is_some();
    let is_uncounted = |(title, cell): &(&String, &str)| match title.as_str() {
        "student" | "score" | "add" | "late_days" => false,
        "comment" => !has_number && amounts::is_amount(cell),
        own => !own.starts_with('#') && amounts::may_mean_points(own, cell, has_number),
    };
    if let Some((title, cell)) = titles.iter().zip(row.texts()).find(is_uncounted) {
        let [column, cell] = [title, cell].map(|text| text::brief(text, 60));
        return Err(Problem::Uncounted { cell, column });
    }
    Ok((find(cell("student"), roster, teams)?, adjustment))
}

/// Spreadsheets drop the leading zeros of an id, and some tools add `.0`.
fn plain(word: &str) -> String {
    let word = word.trim_start_matches(['#', '\'']);
    match word.strip_suffix(".0").unwrap_or(word).parse::<u64>() {
        Ok(number) => number.to_string(),
        Err(_) => word.nfc().collect::<String>().to_lowercase().split_whitespace().join(" "),
    }
}

/// A team's name, and its members.
type Team<'a> = (&'a str, Vec<&'a str>);

pub fn teams(table: &Sheet) -> Vec<Team<'_>> {
    let titled = table.rows.iter().find_map(|row| row.column(&["team", "group", "submission"]));
    let margin = table.rows.iter().filter_map(|row| row.texts().position(|it| !it.is_empty()));
    let column = titled.or(margin.min()).unwrap_or(0);
    let mut teams = Vec::new();
    for row in table.rows.iter().filter(|row| !row.get(column).is_empty()) {
        let others = row.texts().enumerate().filter(|&(at, cell)| at != column && !cell.is_empty());
        teams.push((row.get(column), others.map(|(_, member)| member).collect()));
    }
    teams
}

pub fn find<'a>(who: &str, roster: &Roster<'a>, teams: &[Team]) -> Result<&'a str, Problem> {
    let wanted = plain(who);
    if wanted.is_empty() {
        return Err(Problem::Nameless);
    }
    let is = |word: &str| plain(word) == wanted;
    let has_login =
        |address: &str| is(address) || address.split_once('@').is_some_and(|(login, _)| is(login));
    let by_id =
        |student: &Student| is(&student.id) || student.members.iter().any(|member| is(&member.id));
    let by_name = |student: &Student| {
        is(&student.name)
            || student.login.as_deref().is_some_and(is)
            || student.members.iter().any(|member| is(&member.name) || has_login(&member.email))
    };
    let own_teams = teams.iter().filter(|(_, members)| members.iter().copied().any(has_login));
    let own_teams = own_teams.map(|(team, _)| plain(team)).collect_vec();
    let in_team = |name: &str, student: Option<&Student>| {
        let mut words = student.map(|student| &*student.id).into_iter().chain([name]);
        !own_teams.is_empty() && words.any(|word| own_teams.contains(&plain(word)))
    };
    // The very name in the report settles it, unless it is also somebody else's id.
    let is_exact = roster.contains_key(who);
    let fits = |(name, student): &(&&str, &Option<&Student>)| {
        **name == who
            || student.is_some_and(by_id)
            || (!is_exact && (is(name) || student.is_some_and(by_name) || in_team(name, **student)))
    };
    match roster.iter().filter(fits).map(|(name, _)| *name).collect_vec()[..] {
        [] => {
            // A folder, or Blackboard's id, is often the login. A known address is another's.
            let login = who.split_once('@').map(|(login, _)| login);
            let found = login.and_then(|login| find(login, roster, teams).ok());
            found
                .filter(|name| roster[name].is_none_or(|student| student.members.is_empty()))
                .ok_or_else(|| Problem::Unknown(text::brief(who, 60)))
        }
        [only] => Ok(only),
        ref several => Err(Problem::Ambiguous(
            text::brief(who, 60),
            several.iter().map(|name| format!("`{name}`")).join(" or "),
        )),
    }
}
