//! Hand-ins that are git clones. Git is never started and a repository's configuration is never
//! read, since that can name commands to run.

use std::fs;
use std::path::Path;

use gix_hash::ObjectId;
use gix_object::FindExt;
use jiff::Timestamp;

use super::student;
use crate::record::{Lms, Student, Submitted};
use crate::submission::{HandIn, Source};

const MAX_COMMIT_BYTES: usize = 16 << 20;

/// Gives a clone its student, with the time of its last commit. One whose commit cannot be read
/// has no time, and is listed as such under a late policy.
pub(super) fn date(hand_in: &mut HandIn) {
    if let Source::Path(folder) = &hand_in.source
        && let Some(time) = last_commit(&folder.join(".git"))
    {
        let submitted = Some(Submitted::Exact(time));
        hand_in.student = Some(Student { submitted, ..student(Lms::Git, "", &hand_in.name) });
    }
}

/// When the commit that is checked out was made. Its author's time may be earlier.
fn last_commit(git: &Path) -> Option<Timestamp> {
    let id = ObjectId::from_hex(head(git)?.trim().as_bytes()).ok()?;
    let options = gix_odb::store::init::Options {
        alloc_limit_bytes: Some(MAX_COMMIT_BYTES),
        ..Default::default()
    };
    let objects = gix_odb::at_opts(git.join("objects"), id.kind(), None, options).ok()?;
    let mut buffer = Vec::new();
    let committer = objects.find_commit_iter(&id, &mut buffer).ok()?.committer().ok()?;
    Timestamp::from_second(committer.time().ok()?.seconds).ok()
}

/// HEAD holds the commit's id, or names a branch, which has a file or a line of packed-refs.
fn head(git: &Path) -> Option<String> {
    let read = |name: &str| {
        Some(git.join(name))
            .filter(|path| path.is_file())
            .and_then(|it| fs::read_to_string(it).ok())
    };
    let head = read("HEAD")?;
    let Some(branch) = head.trim().strip_prefix("ref: ") else { return Some(head) };
    read(branch).or_else(|| {
        let packed = read("packed-refs")?;
        Some(packed.lines().find_map(|line| line.strip_suffix(branch)?.strip_suffix(' '))?.into())
    })
}
