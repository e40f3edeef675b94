//! Canvas: a flat list of `NAME[_LATE]_USER_ATTACHMENT_FILE`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{Claim, Item, gather, is_number, student};
use crate::record::{ClassNote, Lms, Student};
use crate::submission::{archive, layout};
use crate::text;

struct Upload {
    student: Student,
    attachment: u64,
    file: String,
}

fn parse(name: &str) -> Option<Upload> {
    let fields: Vec<&str> = name.split('_').collect();
    let is_late = |field: &&str| field.eq_ignore_ascii_case("late");
    if let [late @ .., "anon"] =
        &fields[..fields.iter().position(|field| *field == "anon").map_or(0, |at| at + 1)]
        && late.iter().all(is_late)
        && let [id, attachment, file @ ..] = &fields[late.len() + 1..]
        && !file.is_empty()
    {
        let student =
            Student { late: !late.is_empty(), ..student(Lms::Canvas, id, &format!("anon_{id}")) };
        return Some(Upload {
            student,
            attachment: attachment.parse().ok()?,
            file: file.join("_"),
        });
    }
    let is_typed = |rest: &[&str]| matches!(rest, ["text.html" | "link.html"]);
    let at = (1..fields.len()).find(|&at| {
        is_number(fields[at])
            && (is_typed(&fields[at + 1..]) || (at + 2 < fields.len() && is_number(fields[at + 1])))
    })?;
    // In `team_1_111_920_p.zip` the short number ends the name.
    let ends_name = fields[at].len() <= 2
        && at + 3 < fields.len()
        && fields[at + 1].len() > 2
        && is_number(fields[at + 2]);
    let at = at + usize::from(ends_name);
    let late = at > 1 && is_late(&fields[at - 1]);
    let student = Student {
        late,
        ..student(Lms::Canvas, fields[at], &fields[..at - usize::from(late)].join("_"))
    };
    // Canvas lowers the name and strips its punctuation, which tells it from `Ada_2026_10_p.zip`.
    if student.name.is_empty()
        || student.name.contains(|c: char| c.is_ascii_uppercase() || " -.".contains(c))
    {
        return None;
    }
    Some(match &fields[at + 1..] {
        [typed] => Upload { student, attachment: 0, file: (*typed).to_owned() },
        rest => Upload { student, attachment: rest[0].parse().ok()?, file: rest[1..].join("_") },
    })
}

pub(super) fn recognises(item: &Item) -> bool {
    parse(&item.name).is_some()
}

/// `run-1.sh` as `run.sh`: Canvas numbers a name that the student has used before, in any
/// assignment, and after seven times uses a UUID.
fn without_suffix(file: &str) -> Option<String> {
    let (stem, endings) = file.split_at(file.find('.').unwrap_or(file.len()));
    let is_uuid = |suffix: &str| {
        suffix.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && suffix.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
    };
    let (at, _) = stem.match_indices('-').find(|&(at, _)| {
        at > 0 && (is_uuid(&stem[at + 1..]) || (is_number(&stem[at + 1..]) && stem.len() - at <= 3))
    })?;
    Some(format!("{}{endings}", &stem[..at]))
}

pub(super) fn claim(items: &mut Vec<Item>, notes: &mut Vec<ClassNote>) -> Vec<Claim> {
    let mut uploads: BTreeMap<String, Vec<(Upload, Item)>> = BTreeMap::new();
    for item in items.extract_if(.., |item| recognises(item)) {
        if let Some(upload) = parse(&item.name) {
            uploads.entry(upload.student.id.clone()).or_default().push((upload, item));
        }
    }
    let mut claims = Vec::new();
    for mut uploads in uploads.into_values() {
        // Attachment ids grow, so the later upload of a name replaces the earlier.
        uploads.sort_by_key(|(upload, _)| upload.attachment);
        let Some(student) = uploads.last().map(|(upload, _)| upload.student.clone()) else {
            continue;
        };
        // A folder is an archive that the instructor has already unpacked.
        if let Some(at) = uploads.iter().rposition(|(_, item)| item.stored_at.is_none()) {
            claims.push(Claim { student, source: uploads.swap_remove(at).1.source });
            items.extend(uploads.into_iter().map(|(_, item)| item));
            continue;
        }
        let names: Vec<String> = uploads.iter().map(|(upload, _)| upload.file.clone()).collect();
        let is_script = |file: &str| {
            layout::is_named(
                without_suffix(file).as_deref().unwrap_or(file).as_ref(),
                layout::SCRIPTS,
            )
        };
        let scripts = uploads.iter().filter(|(upload, _)| is_script(&upload.file));
        let scripts: String =
            scripts.filter_map(|(_, item)| text::read(item.stored_at.as_ref()?).ok()).collect();
        let scripts: String = scripts.lines().filter_map(|line| line.split('#').next()).collect();
        let mut files: BTreeMap<String, PathBuf> = BTreeMap::new();
        let mut chosen: BTreeMap<String, String> = BTreeMap::new();
        for (upload, item) in uploads {
            let stored_at = item.stored_at.unwrap_or_default();
            let is_entry = archive::stem(&upload.file).is_some() || is_script(&upload.file);
            // `util-2.c` is the student's own name if a script uses it, or a plain `util.c` is beside it.
            let is_renamed = |plain: &String| {
                !scripts.contains(&upload.file) && (is_entry || !names.contains(plain))
            };
            let name =
                without_suffix(&upload.file).filter(is_renamed).unwrap_or(upload.file.clone());
            files.insert(name.clone(), stored_at);
            if let Some(earlier) = chosen.insert(name, item.name.clone()) {
                notes.push(ClassNote::Superseded { earlier, later: item.name });
            }
        }
        claims.push(Claim { student, source: gather(files) });
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_the_student_and_the_file() {
        for (entry, expected) in [
            (
                "oneilzoë_1001_55_my_parser_2_3_x.zip",
                ("oneilzoë", "1001", false, "my_parser_2_3_x.zip"),
            ),
            ("team_1_111_920_p.zip", ("team_1", "111", false, "p.zip")),
            ("team_a_LATE_7_8_run.sh", ("team_a", "7", true, "run.sh")),
            ("LATE_anon_x9Kq_8_p.zip", ("anon_x9Kq", "x9Kq", true, "p.zip")),
            ("doejane_12_text.html", ("doejane", "12", false, "text.html")),
        ] {
            let Upload { student, file, .. } = parse(entry).unwrap();
            assert_eq!((&*student.name, &*student.id, student.late, &*file), expected);
        }
        assert!(parse("Ada_2026_10_p.zip").is_none() && parse("ada_1_2").is_none());
    }

    #[test]
    fn the_suffix_stands_before_all_endings() {
        assert_eq!(without_suffix("p-1.tar.gz").unwrap(), "p.tar.gz");
        assert_eq!(
            without_suffix("my-run-0a1b2c3d-1111-2222-3333-444455556666.sh").unwrap(),
            "my-run.sh"
        );
        assert_eq!(without_suffix("cs-1622.zip"), None);
    }
}
