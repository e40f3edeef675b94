//! Moodle's grading worksheet, and its zip of feedback files.

use super::gradebook::{Filled, Gradebook, StudentRow, choose_column};
use super::{Error, ZipEntry};
use crate::record::Lms;
use crate::report::html;
use crate::results::Results;
use crate::sheet::{self, Sheet};

// Moodle writes the headings in the teacher's language.
const GRADE: [&str; 8] =
    ["Grade", "Note", "Nota", "Calificación", "Bewertung", "Valutazione", "Cijfer", "Avaliação"];
const GROUP: [&str; 6] = ["Group", "Groupe", "Grupo", "Gruppe", "Gruppo", "Groep"];

/// The word and the number of `Participant 12345`. Some languages put no space between them.
fn identifier(cell: &str) -> Option<(&str, &str)> {
    let word = cell.trim_end_matches(|character: char| character.is_ascii_digit());
    (word.starts_with(char::is_alphabetic) && word.len() < cell.len())
        .then(|| (word.trim(), &cell[word.len()..]))
}

fn is_address(cell: &str) -> bool {
    cell.contains('@') && !cell.contains(' ')
}

pub fn read(sheet: &Sheet, wanted: Option<&str>) -> Result<Gradebook, Error> {
    let is_table_row =
        |at: &usize| sheet.rows[*at].texts().filter(|text| !text.is_empty()).count() >= 3;
    let first_column =
        |at: usize| sheet.rows[at].texts().take_while(|text| text.is_empty()).count();
    let top = (0..sheet.rows.len())
        .find(is_table_row)
        .filter(|&top| sheet.rows[top].column(&["Section"]).is_none());
    let not_a_sheet = || Error::NotASheet {
        path: sheet.path.clone(),
        expected: "a Moodle worksheet, whose rows start like `Participant 12`; use Download grading worksheet",
    };
    let top = top.ok_or_else(not_a_sheet)?;
    let heading = &sheet.rows[top];
    let id = heading.column(&["Identifier"]).unwrap_or(first_column(top));
    let rows: Vec<_> = sheet
        .rows
        .iter()
        .enumerate()
        .skip(top + 1)
        .filter_map(|(row, cells)| Some((row, cells, identifier(cells.get(id))?)))
        .collect();
    if rows.is_empty() {
        return Err(not_a_sheet());
    }

    let holds_grades = |&(column, title): &(usize, &str)| {
        column > id
            && !title.is_empty()
            && rows.iter().all(|(_, cells, _)| {
                cells.get(column).is_empty() || sheet::number(cells.get(column)).is_some()
            })
    };
    let column = match heading.column(&wanted.map_or(GRADE.into(), |wanted| vec![wanted])) {
        Some(column) => column,
        None => choose_column(
            sheet,
            &heading.texts().enumerate().filter(holds_grades).collect::<Vec<_>>(),
            wanted.or(Some(GRADE[0])),
        )?,
    };
    let maximum = heading.column(&["Maximum Grade"]).unwrap_or(column + 1);
    let (group, changeable) = (heading.column(&GROUP), heading.column(&["Grade can be changed"]));
    let id_number = heading.column(&["ID number"]);
    // Blind marking leaves out the name and the address.
    let has_names = heading.column(&["Full name"]).is_some()
        || rows.iter().any(|(_, cells, _)| cells.texts().any(is_address));
    let name = heading.column(&["Full name"]).unwrap_or(id + 1);
    let students = rows.into_iter().map(|(row, cells, (word, number))| StudentRow {
        row,
        name: if has_names { cells.get(name) } else { word }.into(),
        id: number.into(),
        other_ids: cells
            .texts()
            .filter(|text| is_address(text))
            .chain(id_number.map(|column| cells.get(column)))
            .map(String::from)
            .collect(),
        group: group.map_or("", |group| cells.get(group)).into(),
        points: sheet::number(cells.get(maximum)),
        locked: changeable.is_some_and(|column| cells.get(column).eq_ignore_ascii_case("no")),
    });
    Ok(Gradebook {
        lms: Lms::Moodle,
        column,
        title: heading.get(column).into(),
        numeric_columns: vec![maximum, column],
        students: students.collect(),
    })
}

/// Each graded student's page, in the folder that Moodle looks for.
pub fn feedback<'a>(
    results: &'a Results,
    filled: &'a Filled,
) -> impl Iterator<Item = ZipEntry> + 'a {
    filled.graded.iter().map(move |(student, submission)| {
        // Moodle splits the folder's name at underscores, and reads only the id.
        let name = student.name.replace(|character: char| !character.is_alphanumeric(), " ");
        let mut page = Vec::new();
        // Writing to memory cannot fail.
        let _ = html::write_student(results, submission, &mut page);
        (
            format!("{}_{}_assignsubmission_file_/feedback.html", name.trim(), student.id),
            false,
            page,
        )
    })
}
