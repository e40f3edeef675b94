//! Filling scores into a sheet, and saying what was left alone.

use std::collections::BTreeMap;

use super::{Error, roster};
use crate::record::Lms;
use crate::results::{Results, Submission};
use crate::sheet::Sheet;
use crate::text;

/// What an LMS's sheet means.
pub struct Gradebook {
    pub lms: Lms,
    pub column: usize,
    pub title: String,
    /// Columns whose numbers show the sheet's decimal mark.
    pub numeric_columns: Vec<usize>,
    pub students: Vec<StudentRow>,
}

#[derive(Default)]
pub struct StudentRow {
    pub row: usize,
    pub name: String,
    /// The id that this LMS's downloads use.
    pub id: String,
    /// Student numbers, logins and addresses, which other systems know too.
    pub other_ids: Vec<String>,
    pub group: String,
    pub points: Option<f64>,
    pub locked: bool,
}

pub struct Options<'a> {
    pub points: Option<f64>,
    pub overwrite: bool,
    pub teams: Option<&'a Sheet>,
}

pub struct Filled<'a> {
    pub bytes: Vec<u8>,
    /// Everyone whose cell now holds their submission's score.
    pub graded: Vec<(&'a StudentRow, &'a Submission)>,
    /// Names, by what the instructor should know about them.
    pub remarks: BTreeMap<&'static str, Vec<String>>,
}

impl Gradebook {
    pub fn fill<'a>(
        &'a self,
        sheet: &Sheet,
        results: &'a Results,
        options: &Options,
    ) -> Result<Filled<'a>, Error> {
        if !results.complete || !results.gaps().is_empty() {
            return Err(Error::Incomplete(results.gaps().join("; ")));
        }
        let mut remarks: BTreeMap<_, Vec<String>> = BTreeMap::new();
        let mut remark = |what, who: String| remarks.entry(what).or_default().push(who);
        let mut by_student: Vec<Vec<&Submission>> = vec![Vec::new(); self.students.len()];
        let (found, idle_teams) = roster::assign(self, results, options.teams)?;
        idle_teams
            .into_iter()
            .for_each(|team| remark("In the teams table, but no submission has this name", team));
        for (submission, found) in results.submissions.iter().zip(found) {
            let has_own_id = submission.student.as_ref().is_some_and(|student| {
                student.lms == self.lms && !student.name.starts_with("anon_")
            });
            if let [only] = found.students[..]
                && has_own_id
                && !self.names_agree(submission, only)
            {
                remark(
                    "Matched by id, but the names differ (for a team, use --teams)",
                    format!("{} to {}", submission.name, self.students[only].name),
                );
            }
            found.students.into_iter().for_each(|student| by_student[student].push(submission));
            found.unplaced.into_iter().for_each(|who| remark("No row in the sheet", who));
        }
        if by_student.iter().all(Vec::is_empty) {
            return Err(Error::NoMatch(sheet.path.clone()));
        }

        let format = sheet.number_format(&self.numeric_columns);
        let (mut cells, mut graded) = (Vec::new(), Vec::new());
        for (student, mut submissions) in self.students.iter().zip(by_student) {
            submissions.retain(|submission| !submission.is_empty());
            let who = format!("{} ({})", student.name, student.id);
            let Some(&submission) = submissions.first() else {
                remark("Untouched, handed in nothing", who);
                continue;
            };
            if submissions.iter().any(|other| other.score != submission.score) {
                remark(
                    "Untouched, several submissions with different scores",
                    format!(
                        "{who}: {}",
                        text::list(submissions.iter().map(|submission| &submission.name), 4)
                    ),
                );
                continue;
            }
            if submission.score.is_none() {
                remark("Untouched, needs review", who);
                continue;
            }
            let no_points =
                || Error::NoPoints { path: sheet.path.clone(), column: self.title.clone() };
            let points = options
                .points
                .or(student.points)
                .filter(|&points| points > 0.0)
                .ok_or_else(no_points)?;
            let (grade, present) = (
                submission.points(points).map(&format).unwrap_or_default(),
                sheet.rows[student.row].get(self.column),
            );
            if let Some(maximum) =
                student.points.filter(|&maximum| self.lms == Lms::Moodle && points > maximum)
            {
                return Err(Error::AboveMaximum { points, maximum });
            } else if student.locked {
                remark("Untouched, the grade is locked", who);
            } else if !present.is_empty() && !options.overwrite {
                remark(
                    "Untouched, already has a grade (--overwrite replaces it)",
                    format!("{who}: {present}, not {grade}"),
                );
            } else {
                if submission.student.as_ref().is_some_and(|student| student.late) {
                    remark("Late, graded with no penalty", who);
                }
                cells.push((student.row, grade));
                graded.push((student, submission));
            }
        }
        Ok(Filled { bytes: sheet.with_cells(self.column, &cells), graded, remarks })
    }
}

/// The one candidate that `wanted` names or, without a wish, the only candidate.
pub(super) fn choose_column(
    sheet: &Sheet,
    candidates: &[(usize, &str)],
    wanted: Option<&str>,
) -> Result<usize, Error> {
    let is_wanted = |heading: &str, wanted: &str| {
        let (title, id) = heading
            .strip_suffix(')')
            .and_then(|rest| rest.rsplit_once(" ("))
            .unwrap_or((heading, heading));
        [heading, title, id].iter().any(|name| name.to_lowercase() == wanted.trim().to_lowercase())
    };
    let found: Vec<_> = candidates
        .iter()
        .filter(|(_, heading)| wanted.is_none_or(|wanted| is_wanted(heading, wanted)))
        .collect();
    let problem = match (&found[..], wanted) {
        ([(column, _)], _) => return Ok(*column),
        ([], Some(wanted)) => format!("there is no grade column `{wanted}`"),
        ([], None) => "there is no grade column".into(),
        _ => "several columns could take the grades".into(),
    };
    let candidates =
        candidates.iter().map(|(_, heading)| format!("`{heading}`")).collect::<Vec<_>>().join(", ");
    Err(Error::Column { path: sheet.path.clone(), problem, candidates })
}
