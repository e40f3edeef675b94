//! Putting together results that were graded apart: shards, and regrades with `--only`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::queue::QueuedHandIn;
use super::{Plan, Published, cache, reference, similar};
use crate::record::NoteId;
use crate::report::folder::{self, Folder, PLAN, RESULTS};
use crate::results::{Results, SandboxUsed, Submission};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is not a shard; merge takes the --out folders of runs with --shard", .0.display())]
    NotAShard(PathBuf),
    #[error(
        "{} and {} are from different {what}; run the shards with one command line",
        first.display(), second.display()
    )]
    Mismatch { first: PathBuf, second: PathBuf, what: &'static str },
    #[error("shard {index} is given twice, in {} and {}", first.display(), second.display())]
    Repeated { index: usize, first: PathBuf, second: PathBuf },
    #[error("missing shard {missing} of {total}; give the folder of every shard")]
    Missing { missing: String, total: usize },
    #[error("the shard in {} was interrupted; finish it with --resume", .0.display())]
    Unfinished(PathBuf),
    #[error(
        "the earlier results are for another suite, settings or shard, so --only cannot keep \
         them; grade once without --only, or use another --out"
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
    let settings =
        |results: &Results| (results.phase, results.scoring, results.limits, place(results));
    let is_same = settings(fresh) == settings(earlier)
        && (&fresh.rubric, &fresh.cases) == (&earlier.rubric, &earlier.cases);
    if is_same { Ok(()) } else { Err(Error::ChangedSince) }
}

/// Adds the earlier result of everyone who was not graded again. `current` are the hand-ins as they
/// are now, and `is_whole` says whether they are the whole class.
pub fn keep_others(
    fresh: &mut Results,
    earlier: &Results,
    regraded: &[String],
    current: &[&QueuedHandIn],
    is_whole: bool,
) {
    let current: HashMap<&str, &QueuedHandIn> =
        current.iter().map(|queued| (&*queued.hand_in.name, *queued)).collect();
    // A resubmission that came by mail is still the same student's.
    for submission in fresh.submissions.iter_mut().filter(|submission| submission.student.is_none())
    {
        let old = earlier.submissions.iter().find(|old| old.name == submission.name);
        submission.student = old.and_then(|old| old.student.clone());
    }
    fresh.pending.extend(earlier.pending.iter().cloned());
    if !fresh.notes.iter().any(|note| note.id == NoteId::ClassLayout) {
        fresh.notes = earlier.notes.clone();
    }
    for old in earlier.submissions.iter().filter(|old| !regraded.contains(&old.name)) {
        let now = current.get(&*old.name);
        let is_stale = match now {
            Some(now) => old.is_outdated_by(&now.fingerprint),
            None => is_whole || earlier.stale.contains(&old.name),
        };
        fresh.stale.extend(is_stale.then(|| old.name.clone()));
        fresh.sandbox = weaker(fresh.sandbox.take(), earlier.sandbox.clone());
        // The same files may have been handed in again, at another time.
        let student = now.and_then(|now| now.hand_in.student.clone()).or(old.student.clone());
        fresh.submissions.push(Submission { student, ..old.clone() });
    }
}

/// Puts the shards in these folders together in `out`.
pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Published, super::Error> {
    let (mut parts, mut plan) = (Vec::new(), None::<Plan>);
    for shard in shards {
        if folder::is_unfinished(shard) {
            return Err(Error::Unfinished(shard.clone()).into());
        }
        parts.push((shard.clone(), Results::read(&shard.join(RESULTS))?));
        // Shards may come from machines on which the inputs lay elsewhere.
        let own = Plan::load(shard)?.filter(|own| own.require_inputs(own, shard).is_ok());
        match (&mut plan, own) {
            (Some(plan), Some(own)) => drop(plan.carry_over(&own)),
            (None, own) => plan = own.map(|own| Plan { shard: None, ..own }),
            (_, None) => {}
        }
    }
    let names: Vec<Vec<String>> = parts
        .iter()
        .map(|(_, part)| part.submissions.iter().map(|done| done.name.clone()).collect())
        .collect();
    let mut results = whole(parts)?;
    let mut folder = Folder::lock(out)?;
    let earlier = folder.earlier_results()?;
    // The shards may be new folders, which do not know what a fix was made for.
    for (name, files) in earlier.iter().flat_map(|earlier| earlier.fixes.clone()) {
        results.fixes.entry(name).or_default().extend(files);
    }
    let mut forgotten = Vec::new();
    if let Some(plan) = &mut plan {
        if let Some(last) = Plan::load(out)? {
            forgotten = plan.goes_without(&last);
        }
        super::marking::mark_again(&mut results, plan)?;
    }
    results.similar = similar::pairs(&results, plan.as_ref())?;
    let backup = folder.publish(&results)?;
    match plan {
        Some(plan) => plan.save(out)?,
        None => drop(fs::remove_file(out.join(PLAN))),
    }
    for (shard, names) in shards.iter().zip(&names) {
        if fs::canonicalize(shard).ok() != fs::canonicalize(out).ok() {
            cache::copy(&folder::cache_in(shard), &folder.cache(), names.iter().map(|it| &**it));
        }
    }
    reference::merge(shards.iter().map(|shard| folder::cache_in(shard)), &folder.cache());
    folder.mark_finished();
    let folder = out.to_owned();
    Ok(Published { results, earlier, folder, backup, is_trial: false, forgotten, fault: None })
}

fn whole(parts: Vec<(PathBuf, Results)>) -> Result<Results, Error> {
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
                (whole.late != part.late, "settings for late work"),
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
                whole.inputs.take_if(|inputs| Some(&*inputs) != part.inputs.as_ref());
                for (name, files) in part.fixes {
                    let is_its_own = part.submissions.iter().any(|done| done.name == name);
                    whole.fixes.extend(is_its_own.then_some((name, files)));
                }
                whole.submissions.extend(part.submissions);
                whole.stale.extend(part.stale);
                whole.untimed.extend(part.untimed);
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
