//! Which submission the instructor means by a name, an id, a login or an address.

use std::collections::BTreeMap;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use crate::record::Student;
use crate::sheet::Sheet;
use crate::submission::class::logins::{self, Owner};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("`{0}` is not the name, id, login or address of anyone who handed in")]
    Unknown(String),
    #[error("the row names no student")]
    Nameless,
    #[error("`{0}` could be {1}; use the name in the report")]
    Ambiguous(String, String),
}

/// A submission's name, and who handed it in.
pub type Roster<'a> = BTreeMap<&'a str, Option<&'a Student>>;

/// Spreadsheets drop the leading zeros of an id, and some tools add `.0`.
fn plain(word: &str) -> String {
    let word = word.trim_start_matches(['#', '\'']);
    match word.strip_suffix(".0").unwrap_or(word).parse::<u64>() {
        Ok(number) => number.to_string(),
        Err(_) => word.nfc().collect::<String>().to_lowercase().split_whitespace().join(" "),
    }
}

/// A team's name, and its members.
pub type Team<'a> = (&'a str, Vec<&'a str>);

pub fn teams<'a>(table: &'a Sheet, roster: &Roster<'a>) -> Vec<Team<'a>> {
    if let Some(owners) = logins::owners(table, &roster.keys().copied().collect_vec()) {
        let team = |it: Owner<'a>| (it.submission, [it.ids, vec![it.login]].concat());
        return owners.into_iter().map(team).collect();
    }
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
