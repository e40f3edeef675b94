//! Which rows of a sheet each submission belongs to.
//!
//! An id is compared only with ids of its own kind. Two systems' numbers, or Moodle's numbers for
//! teams and for people, can be equal by chance, and the grade would go to a stranger.

use super::Error;
use super::gradebook::{Gradebook, StudentRow};
use crate::record::Lms;
use crate::results::{Results, Submission};
use crate::sheet::Sheet;

#[derive(Default)]
pub struct Found {
    /// Positions among the gradebook's students.
    pub students: Vec<usize>,
    /// The submission or its members, where they have no row.
    pub unplaced: Vec<String>,
}

/// Spreadsheets and YAML drop leading zeros, and some tools add `.0`.
fn same_id(left: &str, right: &str) -> bool {
    let plain = |id: &str| match id.strip_suffix(".0").unwrap_or(id) {
        number if number.bytes().all(|byte| byte.is_ascii_digit()) => {
            number.trim_start_matches('0').to_owned()
        }
        _ => id.to_lowercase(),
    };
    !left.is_empty() && !right.is_empty() && plain(left) == plain(right)
}

/// A name without what a download strips from it.
fn letters(name: &str) -> String {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn knows(row: &StudentRow, id: &str) -> bool {
    row.other_ids.iter().any(|other| {
        same_id(other, id) || other.split_once('@').is_some_and(|(login, _)| same_id(login, id))
    })
}

impl Gradebook {
    fn rows_where(&self, test: impl Fn(&StudentRow) -> bool) -> Vec<usize> {
        (0..self.students.len()).filter(|&position| test(&self.students[position])).collect()
    }

    fn only_row(&self, test: impl Fn(&StudentRow) -> bool) -> Option<usize> {
        <[usize; 1]>::try_from(self.rows_where(test)).ok().map(|[position]| position)
    }

    fn own_row(&self, submission: &Submission) -> Option<usize> {
        let student = submission.student.as_ref().filter(|student| student.lms == self.lms)?;
        self.only_row(|row| same_id(&row.id, &student.id))
    }

    /// Under blind marking the sheet's name is the word for a participant, and so is the folder's.
    pub(super) fn names_agree(&self, submission: &Submission, row: usize) -> bool {
        let [theirs, ours] = [
            submission.student.as_ref().map_or("", |student| &student.name),
            &self.students[row].name,
        ]
        .map(letters);
        !ours.is_empty() && theirs.contains(&ours)
    }

    fn find(&self, submission: &Submission, ids_are_personal: bool) -> Found {
        let mut found = Found::default();
        match &submission.student {
            None => found.students.extend(self.only_row(|row| knows(row, &submission.name))),
            Some(student) if !student.members.is_empty() => {
                for member in &student.members {
                    match self
                        .only_row(|row| knows(row, &member.id))
                        .or_else(|| self.only_row(|row| knows(row, &member.email)))
                    {
                        Some(row) => found.students.push(row),
                        None => found.unplaced.push(member.name.clone()),
                    }
                }
                return found;
            }
            Some(student) if student.lms == Lms::Blackboard => {
                found.students.extend(self.only_row(|row| knows(row, &student.id)))
            }
            Some(student) => {
                let team = self.rows_where(|row| {
                    student.lms == Lms::Moodle
                        && !row.group.is_empty()
                        && letters(&row.group) == letters(&student.name)
                });
                let own = self
                    .own_row(submission)
                    .filter(|&row| ids_are_personal || self.names_agree(submission, row));
                found.students = if team.is_empty() { own.into_iter().collect() } else { team };
            }
        }
        found
    }
}

/// What is found for each submission, in order, and the teams of the table that have no submission.
pub fn assign(
    book: &Gradebook,
    results: &Results,
    teams: Option<&Sheet>,
) -> Result<(Vec<Found>, Vec<String>), Error> {
    // Only the names tell a Moodle download of people from one of teams.
    let with_row: Vec<_> = results
        .submissions
        .iter()
        .filter_map(|submission| Some((submission, book.own_row(submission)?)))
        .collect();
    let agreeing =
        with_row.iter().filter(|(submission, row)| book.names_agree(submission, *row)).count();
    let ids_are_personal = book.lms != Lms::Moodle || 2 * agreeing > with_row.len();
    let mut all: Vec<Found> = results
        .submissions
        .iter()
        .map(|submission| book.find(submission, ids_are_personal))
        .collect();

    let mut idle_teams = Vec::new();
    for (number, row) in teams
        .iter()
        .flat_map(|teams| teams.rows.iter().enumerate())
        .filter(|(_, row)| row.texts().any(|text| !text.is_empty()))
    {
        let problem = |problem: String| Error::Teams {
            path: teams.map(|teams| teams.path.clone()).unwrap_or_default(),
            row: number + 1,
            problem,
        };
        let team = row.get(0);
        let named = |test: &dyn Fn(&Submission) -> bool| {
            <[usize; 1]>::try_from(
                (0..all.len()).filter(|&at| test(&results.submissions[at])).collect::<Vec<_>>(),
            )
            .ok()
        };
        let position = named(&|submission| submission.name == team)
            .or_else(|| {
                named(&|submission| {
                    submission.student.as_ref().is_some_and(|student| same_id(&student.id, team))
                })
            })
            .or_else(|| named(&|submission| letters(&submission.name) == letters(team)));
        let find_member = |member: &str| {
            book.only_row(|row| same_id(&row.id, member) || knows(row, member))
                .or_else(|| book.only_row(|row| row.name == member))
        };
        let is_heading = number == 0 && row.get(1).to_lowercase().starts_with("member");
        let Some([position]) = position.filter(|_| !is_heading) else {
            // A heading names no student. A team may have handed in nothing, or be misspelled.
            idle_teams.extend(
                row.texts().any(|cell| find_member(cell).is_some()).then(|| team.to_owned()),
            );
            continue;
        };
        for member in row.texts().skip(1).filter(|member| !member.is_empty()) {
            let student = find_member(member).ok_or_else(|| problem(format!("`{member}` is not the id, login, address or name of exactly one student in the sheet")))?;
            all[position].students.push(student);
        }
    }
    for (found, submission) in all.iter_mut().zip(&results.submissions) {
        found.students.sort();
        found.students.dedup();
        found.unplaced.extend(
            (found.students.is_empty() && found.unplaced.is_empty())
                .then(|| submission.name.clone()),
        );
    }
    Ok((all, idle_teams))
}
