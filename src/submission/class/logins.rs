//! A roster that says whose each git login is, such as GitHub Classroom's.

use itertools::Itertools;

use super::teams;
use crate::sheet::{Row, Sheet};

/// A title with one of these is for a login at that host, unless it ends in `id`.
const HOSTS: [&str; 3] = ["github", "gitlab", "gitlogin"];
const LOGINS: [&str; 2] = ["login", "username"];
const REPOSITORIES: [&str; 3] = ["studentrepositoryname", "repository", "repo"];
/// In the order in which they are believed.
const IDS: [&str; 10] = [
    "identifier",
    "rosteridentifier",
    "studentid",
    "studentnumber",
    "sisuserid",
    "sisloginid",
    "id",
    "email",
    "emailaddress",
    "student",
];
/// Beside an id, a name may be one that the student gave to the host.
const NAMES: [&str; 3] = ["name", "fullname", "studentname"];

/// A row of a roster whose login has a submission.
pub struct Owner<'a> {
    pub submission: &'a str,
    pub login: &'a str,
    /// What the school knows the student by.
    pub ids: Vec<&'a str>,
}

fn titles(row: &Row) -> Vec<String> {
    let letters = |title: &str| title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    row.texts().map(letters).collect()
}

fn columns(titles: &[String], wanted: &[&str]) -> Vec<usize> {
    wanted.iter().flat_map(|wanted| titles.iter().position(|title| title == wanted)).collect()
}

/// `None` unless the table's headings are a roster's. `names` are those of the submissions.
pub fn owners<'a>(table: &'a Sheet, names: &[&'a str]) -> Option<Vec<Owner<'a>>> {
    // A title above the heading fills one cell.
    let top = table.rows.iter().position(|row| row.filled().count() > 1)?;
    let (titles, rows) = (titles(&table.rows[top]), &table.rows[top + 1..]);
    let is_at_host = |title: &String| {
        HOSTS.iter().any(|host| title.starts_with(host))
            && !["id", "url", "email"].iter().any(|end| title.ends_with(end))
    };
    let at_host = titles.iter().position(is_at_host);
    let login = at_host.or(columns(&titles, &LOGINS).first().copied())?;
    // A table of teams may list its members by login too. It starts with a submission's name.
    let is_of_teams = !columns(&titles, &teams::TITLES).is_empty()
        || (at_host.is_none() && rows.iter().any(|row| names.contains(&row.get(0))));
    // Beside a host's login, a plain one is the school's.
    let mut ids = [columns(&titles, &IDS), columns(&titles, &LOGINS)].concat();
    ids.retain(|&column| column != login);
    if ids.is_empty() {
        ids = columns(&titles, &NAMES);
    }
    if is_of_teams || ids.is_empty() {
        return None;
    }

    let login_of = |row: &'a Row| row.get(login).trim_start_matches('@');
    let folded = names.iter().map(|name| name.to_lowercase()).collect_vec();
    let prefix = prefix(&folded, rows.iter().map(login_of));
    let repository = columns(&titles, &REPOSITORIES).first().copied();
    let owner = |row: &'a Row| {
        let login = login_of(row);
        let named = repository.map(|column| row.get(column).to_owned());
        let by_login = (!login.is_empty()).then(|| format!("{prefix}{login}"));
        let mut wanted = named.into_iter().chain(by_login).map(|name| name.to_lowercase());
        let at = wanted.find_map(|wanted| folded.iter().position(|name| *name == wanted))?;
        let ids = ids.iter().map(|&column| row.get(column)).filter(|id| !id.is_empty());
        Some(Owner { submission: names[at], login, ids: ids.collect() })
    };
    let owners = rows.iter().filter_map(owner).collect_vec();
    (at_host.is_some() || !owners.is_empty()).then_some(owners)
}

/// What stands before the login in the repositories' names, as in `parser-octocat`. It is one for
/// the whole class, so that `parser-jim-bob` is never taken for bob's.
fn prefix<'a>(names: &[String], logins: impl Iterator<Item = &'a str>) -> String {
    let logins = logins.filter(|login| !login.is_empty()).map(str::to_lowercase).collect_vec();
    let starts = names.iter().cartesian_product(&logins).filter_map(|(name, login)| {
        name.strip_suffix(login).filter(|start| start.is_empty() || start.ends_with(['-', '_']))
    });
    let shared_by = |start: &str| names.iter().filter(|name| name.starts_with(start)).count();
    let likely =
        starts.counts().into_iter().filter(|(start, _)| 2 * shared_by(start) > names.len());
    let best = likely.max_by_key(|&(start, count)| (count, std::cmp::Reverse(start)));
    best.map(|(start, _)| start.to_owned()).unwrap_or_default()
}
