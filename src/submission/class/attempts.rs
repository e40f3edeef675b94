//! Which of a student's attempts counts: the latest that holds code. A later one is often only a
//! remark or a report.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::civil::DateTime;

use super::{Claim, Error, Unpacker};
use crate::files::{self, Doing};
use crate::record::{ClassNote, Submitted};
use crate::submission::contents::{Contents, HAND_IN};
use crate::submission::{Source, archive, layout};

pub(super) fn choose(
    mut attempts: BTreeMap<DateTime, Claim>,
    spool: &Path,
    notes: &mut Vec<ClassNote>,
) -> Result<Option<Claim>, Error> {
    let count = attempts.len();
    let mut later_without_code = 0;
    if count > 1 {
        let spool = tempfile::tempdir_in(spool).doing("write in", spool)?;
        let has_code = |claim: &Claim| may_hold_code(&claim.source, spool.path());
        later_without_code = attempts.values().rev().position(has_code).unwrap_or(0);
    }
    for _ in 0..later_without_code {
        attempts.pop_last();
    }
    let Some((counted, mut claim)) = attempts.pop_last() else { return Ok(None) };
    if count > 1 {
        let student = claim.student.name.clone();
        notes.push(ClassNote::Attempts { student, attempts: count, counted, later_without_code });
    }
    claim.student.submitted = Some(Submitted::Local(counted));
    Ok(Some(claim))
}

/// What cannot be looked into may hold code. Grading then asks for a review.
fn may_hold_code(source: &Source, spool: &Path) -> bool {
    let contents = match source {
        Source::Path(path) => Contents::at(path, HAND_IN),
        Source::Contents(contents) => Ok(contents.clone()),
    };
    let Ok(contents) = contents else { return true };
    let shows_code = |contents: &Contents| {
        layout::has_source(contents) || !layout::named(contents, layout::SCRIPTS).is_empty()
    };
    let is_archive = |path: &Path| archive::stem(&files::name_of(path)).is_some();
    let mut unpacker = Unpacker::new(spool, HAND_IN);
    shows_code(&contents)
        || contents.files().filter(|(path, _)| is_archive(path)).any(|(path, stored_at)| {
            let Ok(inside) = unpacker.unpack(stored_at, &files::name_of(path)) else { return true };
            shows_code(&inside) || inside.files().any(|(path, _)| is_archive(path))
        })
}
