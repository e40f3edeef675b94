//! Putting together results that were graded apart: shards, and regrades with `--only`.

use std::path::PathBuf;

use crate::results::{Results, SandboxUsed};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not a shard; merge takes the --out folders of runs with --shard", .0.display())]
    NotAShard(PathBuf),
    #[error("{} and {} are from different {what}; run the shards with one command line", first.display(), second.display())]
    Mismatch { first: PathBuf, second: PathBuf, what: &'static str },
    #[error("shard {index} is given twice, in {} and {}", first.display(), second.display())]
    Repeated { index: usize, first: PathBuf, second: PathBuf },
    #[error("missing shard {missing} of {total}; give the folder of every shard")]
    Missing { missing: String, total: usize },
    #[error("the shard in {} was interrupted; finish it with --resume", .0.display())]
    Unfinished(PathBuf),
    #[error(
        "the suite, the settings or the shard differ from those of the earlier results, so --only cannot keep them; grade everyone again, or use another --out"
    )]
    ChangedSince,
}

/// The weaker of two sandboxes, lacking what either lacks.
fn weaker(first: Option<SandboxUsed>, second: Option<SandboxUsed>) -> Option<SandboxUsed> {
    [first, second].into_iter().flatten().reduce(|mut first, second| {
        let more: Vec<_> =
            second.lacks.into_iter().filter(|lack| !first.lacks.contains(lack)).collect();
        first.lacks.extend(more);
        SandboxUsed { tier: first.tier.max(second.tier), ..first }
    })
}

pub fn check_comparable(fresh: &Results, earlier: &Results) -> Result<(), Error> {
    let place = |results: &Results| results.shard.as_ref().map(|shard| (shard.index, shard.total));
    if fresh.fingerprint == earlier.fingerprint && place(fresh) == place(earlier) {
        Ok(())
    } else {
        Err(Error::ChangedSince)
    }
}

/// Adds the earlier result of everyone who has no fresh one and did not ask for one.
pub fn keep_others(fresh: &mut Results, earlier: Results, regraded: &[String]) {
    // A resubmission that came by mail is still the same student's.
    for submission in fresh.submissions.iter_mut().filter(|submission| submission.student.is_none())
    {
        submission.student = earlier
            .submissions
            .iter()
            .find(|old| old.name == submission.name)
            .and_then(|old| old.student.clone());
    }
    let kept: Vec<_> = earlier
        .submissions
        .into_iter()
        .filter(|submission| !regraded.contains(&submission.name))
        .collect();
    fresh.pending.extend(earlier.pending.into_iter().filter(|name| !regraded.contains(name)));
    if !fresh.notes.iter().any(|note| note.id == crate::record::NoteId::ClassLayout) {
        fresh.notes = earlier.notes;
    }
    fresh.pending.retain(|name| !kept.iter().any(|submission| submission.name == *name));
    if !kept.is_empty() {
        fresh.sandbox = weaker(fresh.sandbox.take(), earlier.sandbox);
    }
    fresh.submissions.extend(kept);
}

pub fn merge(parts: Vec<(PathBuf, Results)>) -> Result<Results, Error> {
    let mut seen: Vec<(usize, PathBuf)> = Vec::new();
    let mut whole: Option<Results> = None;
    for (path, part) in parts {
        let shard = part.shard.clone().ok_or_else(|| Error::NotAShard(path.clone()))?;
        if !part.pending.is_empty() {
            return Err(Error::Unfinished(path));
        }
        if let Some((whole, ours)) =
            whole.as_ref().and_then(|whole| Some((whole, whole.shard.as_ref()?)))
        {
            let differences = [
                (whole.fingerprint != part.fingerprint, "suites or settings"),
                (ours.total != shard.total, "numbers of shards"),
                (ours.class != shard.class, "classes"),
            ];
            if let Some((_, what)) = differences.into_iter().find(|(differs, _)| *differs) {
                return Err(Error::Mismatch { first: seen[0].1.clone(), second: path, what });
            }
        }
        if let Some((index, first)) = seen.iter().find(|(index, _)| *index == shard.index) {
            return Err(Error::Repeated { index: *index, first: first.clone(), second: path });
        }
        seen.push((shard.index, path));
        match &mut whole {
            None => whole = Some(part),
            Some(whole) => {
                whole.sandbox = weaker(whole.sandbox.take(), part.sandbox);
                whole.submissions.extend(part.submissions);
            }
        }
    }
    let total = whole.as_mut().and_then(|whole| whole.shard.take()).map_or(1, |shard| shard.total);
    let missing: Vec<_> = (1..=total)
        .filter(|index| !seen.iter().any(|(seen, _)| seen == index))
        .take(1000)
        .map(|index| index.to_string())
        .collect();
    let mut whole = whole
        .filter(|_| missing.is_empty())
        .ok_or_else(|| Error::Missing { missing: text::list(missing, 10), total })?;
    whole.settle();
    Ok(whole)
}
