//! From a suite and a class to their results.

use std::collections::BTreeMap;

use itertools::Itertools;
use parking_lot::Mutex;

use super::cache::Cache;
use super::grader::Grader;
use super::marking::{mark, with_student};
use super::queue::{self, QueuedHandIn};
use super::reference::ReplyLog;
use super::{Error, Plan, Request, Reuse, combine, current, fixes, similar};
use crate::exam::Exam;
use crate::files::{Doing, FileError};
use crate::progress::Progress;
use crate::record::Record;
use crate::report::folder::Folder;
use crate::report::{self, words};
use crate::results::{BUNDLED, Inputs, Note, Results, SandboxUsed, Shard, Submission};
use crate::suite::Suite;

pub struct Run<'a> {
    pub request: &'a Request,
    pub suite: &'a Suite,
    pub folder: &'a Folder,
    pub progress: &'a dyn Progress,
}

impl Run<'_> {
    /// Checks the bundled front end against the answers.
    pub fn bundled(&self) -> Result<Results, Error> {
        let exam = Exam::set(self.suite, self.progress)?;
        if !exam.oracle.contract.is_bundled && !exam.oracle.contract.is_plain() {
            return Err(Error::NothingToGrade(self.suite.folder.clone()));
        }
        if exam.disputes.is_empty() {
            exam.require_scorable()?;
        }
        let record = Record { outcomes: exam.bundled_outcomes()?, ..Record::default() };
        let submissions =
            vec![report::entry::submission(BUNDLED, &record, &exam, &self.suite.settings)];
        self.request.plan.save(self.folder.path())?;
        let inputs = Some(current::inputs(&self.request.plan, self.suite, &exam)?);
        let mut results = Results { submissions, inputs, ..report::run::blank(self.suite, &exam) };
        mark(&mut results, &self.request.plan, &BTreeMap::new());
        Ok(results)
    }

    pub fn class(
        &self,
        earlier: Option<&Results>,
        last_plan: Option<&Plan>,
    ) -> Result<(Results, Option<FileError>), Error> {
        let Request { plan, only, keep_fix, out, reuse } = self.request;
        let settings = &self.suite.settings;
        let own = plan.kept_from_students(self.suite, out);
        if let Some(path) = &plan.starter {
            std::fs::metadata(path).doing("find", path)?;
        }
        let mut opened = plan.hand_ins.open(&own, !only.is_empty())?;
        let named = |flag: &str, names: &[String]| -> Result<Vec<String>, Error> {
            let class = &opened.class;
            let find = |name| class.find(name, format!("{flag} {name}"));
            names.iter().map(|name| Ok(class.hand_ins[find(name)?].name.clone())).collect()
        };
        let (only, keep_fix) = (named("--only", only)?, named("--keep-fix", keep_fix)?);
        let mut fixed = earlier.map(|earlier| earlier.fixes.clone()).unwrap_or_default();
        fixes::set_aside_old(&mut opened.class.hand_ins, &mut fixed, &keep_fix);
        let class = &opened.class;
        let kept = earlier.filter(|_| !only.is_empty());

        let hand_ins =
            class.hand_ins.iter().map(|hand_in| (&*hand_in.name, hand_in.student.as_ref()));
        let others = kept
            .iter()
            .flat_map(|kept| &kept.submissions)
            .map(|old| (&*old.name, old.student.as_ref()));
        let waiting = kept.iter().flat_map(|kept| &kept.pending).map(|name| (name.as_str(), None));
        // For a repeated name the map keeps the last entry, so those with a student go last.
        let all = waiting.chain(others).chain(hand_ins);
        let students = all.sorted_by_key(|(_, student)| student.is_some()).collect();
        let adjustments = plan.adjustments(students, &settings.rubric.rubric())?;

        let confinement = plan.hand_ins.confine(&opened, &own)?;
        let exam = Exam::set(self.suite, self.progress)?;
        exam.oracle.require_tools(&confinement)?;
        exam.require_scorable()?;
        let mut results = report::run::blank(self.suite, &exam);
        results.fixes = fixed;
        // Notes on old fixes go first, since the summary shows only the first few notes.
        for fact in class.hand_ins.iter().filter_map(|hand_in| fixes::note(hand_in, None)).rev() {
            let words::notes::Worded { message, cure } = words::notes::note(&fact);
            let both = format!("{message} {}", cure.unwrap_or_default());
            results.notes.insert(0, Note::new(fact.id(), both));
        }
        results.sandbox = Some(SandboxUsed::of(&confinement));
        results.notes.extend(class.notes.iter().map(words::class::note));
        results.shard =
            plan.shard.map(|(index, total)| Shard { index, total, class: class.fingerprint() });
        kept.map(|kept| combine::check_comparable(&results, kept)).transpose()?;

        let whole = last_plan.filter(|_| !only.is_empty()).map(|last| plan.within(last));
        let inputs = current::inputs(whole.as_ref().unwrap_or(plan), self.suite, &exam)?;
        results.inputs = match kept {
            // The others' runs were made under the earlier flags.
            Some(kept) => {
                kept.inputs.clone().map(|Inputs { flags, .. }| Inputs { flags, ..inputs })
            }
            None => Some(inputs),
        };
        let cache_folder = self.folder.cache();
        let is_reused = *reuse != Reuse::Nothing || !only.is_empty();
        let reply_log = ReplyLog::open(&exam.oracle, &cache_folder, is_reused)?;
        match whole {
            Some(whole) => whole.save(self.folder.path())?,
            // Saving a plan with only these hand-ins would make the next regrade drop the others.
            None if kept.is_some() && plan.hand_ins.class.is_none() => {}
            None => plan.save(self.folder.path())?,
        }
        let cache = Cache::open(
            cache_folder.clone(),
            class.hand_ins.len(),
            &exam.oracle,
            &confinement,
            &plan.hand_ins.toolchain,
        );
        let everyone = QueuedHandIn::all(&class.hand_ins, &cache);
        if only.is_empty() {
            cache.keep_only(everyone.iter().map(|queued| &queued.entry));
        }
        let (index, total) = plan.shard.unwrap_or((1, 1));
        let share: Vec<&QueuedHandIn> = everyone.iter().skip(index - 1).step_by(total).collect();
        let chosen: Vec<&QueuedHandIn> = share
            .iter()
            .copied()
            .filter(|queued| only.is_empty() || only.contains(&queued.hand_in.name))
            .collect();

        let (cases, oracle) = (&exam.specimens[..], &exam.oracle);
        let grader = Grader {
            cases,
            oracle,
            confinement: &confinement,
            progress: self.progress,
            deadline: None,
            locates: settings.locate,
        };
        let finished = Mutex::new(Vec::new());
        let reuse = if only.is_empty() { *reuse } else { Reuse::Nothing };
        let stored = queue::work_through(&chosen, &grader, reuse, &|queued, record| {
            let QueuedHandIn { hand_in, fingerprint, .. } = queued;
            let entry = report::entry::submission(&hand_in.name, record, &exam, settings);
            let entry = Submission {
                fingerprint: fingerprint.clone(),
                traces: Some(similar::traces(record, &exam)),
                ..with_student(fixes::await_decision(hand_in, entry), hand_in)
            };
            reply_log.write();
            finished.lock().push(entry);
        });
        results.submissions = finished.into_inner();
        results.pending = share.iter().map(|queued| queued.hand_in.name.clone()).collect();
        if let Some(kept) = kept {
            combine::keep_others(&mut results, kept, &only, &share, plan.hand_ins.class.is_some());
        }
        results.pending.retain(|name| results.submissions.iter().all(|done| done.name != *name));
        mark(&mut results, plan, &adjustments);
        Ok((results, stored.err()))
    }
}
