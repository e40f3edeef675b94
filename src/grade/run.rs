//! From a suite and a class to their results.

use std::sync::{Mutex, PoisonError};

use itertools::Itertools;

use super::cache::Cache;
use super::marking::mark;
use super::queue::{self, Entrant};
use super::sitting::Sitting;
use super::{Error, Plan, Request, Reuse, combine, current, reference, similar};
use crate::exam::Exam;
use crate::files::{Doing, FileError};
use crate::progress::Progress;
use crate::record::Record;
use crate::report::folder::Folder;
use crate::report::{self, words};
use crate::results::{BUNDLED, Results, SandboxUsed, Shard, Submission};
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
        if exam.disputes.is_empty() {
            exam.require_scorable()?;
        }
        let record = Record { outcomes: exam.bundled_outcomes()?, ..Record::default() };
        let submissions =
            vec![report::entry::submission(BUNDLED, &record, &exam, &self.suite.settings)];
        self.request.plan.save(self.folder.path())?;
        Ok(Results { submissions, ..report::run::blank(self.suite, &exam) })
    }

    pub fn class(
        &self,
        earlier: Option<&Results>,
        last_plan: Option<&Plan>,
    ) -> Result<(Results, Option<FileError>), Error> {
        let (Request { plan, only, out, reuse }, settings) = (self.request, &self.suite.settings);
        let own = plan.kept_from_students(self.suite, out);
        if let Some(path) = &plan.starter {
            std::fs::metadata(path).doing("find", path)?;
        }
        let admitted = plan.entrants.admit(&own, !only.is_empty())?;
        let class = &admitted.class;
        let named = |name: &String| {
            Ok(class.hand_ins[class.find(name, format!("--only {name}"))?].name.clone())
        };
        let only = only.iter().map(named).collect::<Result<Vec<String>, Error>>()?;
        let kept = earlier.filter(|_| !only.is_empty());

        let hand_ins =
            class.hand_ins.iter().map(|hand_in| (&*hand_in.name, hand_in.student.as_ref()));
        let others = kept
            .iter()
            .flat_map(|kept| &kept.submissions)
            .map(|old| (&*old.name, old.student.as_ref()));
        let waiting = kept.iter().flat_map(|kept| &kept.pending).map(|name| (name.as_str(), None));
        // Of two with one name the later counts, but a hand-in that came by mail has no student.
        let all = waiting.chain(others).chain(hand_ins);
        let roster = all.sorted_by_key(|(_, student)| student.is_some()).collect();
        let adjustments = plan.adjustments(&roster)?;

        let confinement = plan.entrants.confine(&admitted, &own)?;
        let may_recall = *reuse != Reuse::Nothing;
        let exam =
            reference::set_exam(self.suite, &self.folder.cache(), may_recall, self.progress)?;
        exam.oracle.require_tools(&confinement)?;
        exam.require_scorable()?;
        let mut results = report::run::blank(self.suite, &exam);
        results.suite_files = Some(current::suite_key(self.suite));
        results.sandbox = Some(SandboxUsed::of(&confinement));
        results.notes.extend(class.notes.iter().map(words::class::note));
        results.shard =
            plan.shard.map(|(index, total)| Shard { index, total, class: class.fingerprint() });
        kept.map(|kept| combine::check_comparable(&results, kept)).transpose()?;

        match last_plan.filter(|_| !only.is_empty()) {
            Some(last) => plan.within(last).save(self.folder.path())?,
            // A plan for these few would make the next regrade forget the others.
            None if kept.is_some() && plan.entrants.class.is_none() => {}
            None => plan.save(self.folder.path())?,
        }
        let cache = Cache::open(
            self.folder.cache(),
            class.hand_ins.len(),
            &exam.oracle,
            &confinement,
            &plan.entrants.toolchain,
        );
        let everyone = Entrant::all(&class.hand_ins, &cache);
        if only.is_empty() {
            cache.keep_only(everyone.iter().map(|entrant| &entrant.entry));
        }
        let (index, total) = plan.shard.unwrap_or((1, 1));
        let share: Vec<&Entrant> = everyone.iter().skip(index - 1).step_by(total).collect();
        let chosen: Vec<&Entrant> = share
            .iter()
            .copied()
            .filter(|entrant| only.is_empty() || only.contains(&entrant.hand_in.name))
            .collect();

        let (cases, oracle) = (&exam.specimens[..], &exam.oracle);
        let sitting = Sitting {
            cases,
            oracle,
            confinement: &confinement,
            progress: self.progress,
            deadline: None,
            locates: settings.locate,
        };
        let finished = Mutex::new(Vec::new());
        let reuse = if only.is_empty() { *reuse } else { Reuse::Nothing };
        let stored = queue::work_through(&chosen, &sitting, reuse, &|entrant, record| {
            let Entrant { hand_in, fingerprint, .. } = entrant;
            let entry = report::entry::submission(&hand_in.name, record, &exam, settings);
            let entry = Submission {
                student: hand_in.student.clone(),
                fingerprint: fingerprint.clone(),
                traces: Some(similar::traces(record, &exam)),
                ..entry
            };
            finished.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
        });
        results.submissions = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.pending = share.iter().map(|entrant| entrant.hand_in.name.clone()).collect();
        if let Some(kept) = kept {
            combine::keep_others(&mut results, kept, &only, &share, plan.entrants.class.is_some());
        }
        results.pending.retain(|name| results.submissions.iter().all(|done| done.name != *name));
        mark(&mut results, plan, &adjustments);
        Ok((results, stored.err()))
    }
}
