//! `cminus-grade SUITE`

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;

use super::options::{Admitted, Entrants, Overrides};
use super::{Error, Status, progress};
use crate::files::FileError;
use crate::grade::{self, Exam, Observer, combine};
use crate::process::interrupt;
use crate::report::folder::{Folder, Journal};
use crate::report::terminal;
use crate::results::{self, Results, SandboxUsed, Shard, Submission};
use crate::suite::{Settings, Suite};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of cases: NAME.in (or .c, .cm), each with its answer in NAME.out
    #[arg(value_name = "SUITE", required = true)]
    suite: Option<PathBuf>,
    #[command(flatten)]
    entrants: Entrants,
    #[command(flatten)]
    overrides: Overrides,
    /// Where the reports go
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Run only the cases whose name or folder matches
    #[arg(long, value_name = "GLOB")]
    filter: Option<String>,
    /// Grade only what is missing from --out, has changed, or was not built
    #[arg(long)]
    resume: bool,
    /// Grade only this submission, and keep the others' results (repeatable)
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Grade the I-th of N parts of the class, counting from 1; see `merge`
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, total)| Some((index.parse().ok()?, total.parse().ok()?)));
    numbers
        .filter(|(index, total)| (1..=*total).contains(index))
        .ok_or("write it as I/N, with I from 1 to N, such as 2/3")
}

pub fn run(args: &Args) -> Result<Status, Error> {
    if args.entrants.is_empty()
        && (args.shard.is_some() || !args.only.is_empty() || args.entrants.fixes.is_some())
    {
        return Err(Error::Usage(
            "--only, --shard and --fixes need --class or --submission".into(),
        ));
    }
    interrupt::catch_signals();
    let path = args.suite.as_deref().unwrap_or(Path::new("."));
    let not_cases: Vec<&Path> = args.entrants.paths().chain([args.out.as_path()]).collect();
    let mut suite = Suite::load(path, args.overrides.apply(Settings::load(path)?)?, &not_cases)?;
    if let Some(glob) = &args.filter {
        suite.keep_matching(glob)?;
    }
    let mut folder = Folder::lock(&args.out)?;
    let earlier = folder.earlier_results()?;
    let earlier_scores = terminal::scores(earlier.as_ref());

    let (mut results, fault) = if args.entrants.is_empty() {
        let exam = progress::set_exam(&suite)?;
        exam.require_scorable()
            .or_else(|error| if exam.blank.disputes.is_empty() { Err(error) } else { Ok(()) })?;
        (Results { submissions: vec![grade::bundled(&exam)?], ..exam.blank }, None)
    } else {
        let secrets = suite.locations.iter().chain(&suite.settings.reference).chain([&args.out]);
        let admitted = args
            .entrants
            .admit(&secrets.map(PathBuf::as_path).collect::<Vec<_>>(), !args.only.is_empty())?;
        let exam = progress::set_exam(&suite)?;
        exam.require_scorable()?;
        let earlier = earlier.filter(|_| args.resume || !args.only.is_empty());
        grade_class(args, &exam, admitted, &folder, earlier)?
    };
    results.settle();
    let status = publish(&mut folder, &results, &earlier_scores);
    fault.map_or(status, |fault| Err(Error::Resumable(Box::new(fault.into()))))
}

/// Writes the reports and prints the summary.
pub fn publish(
    folder: &mut Folder,
    results: &Results,
    earlier_scores: &HashMap<String, String>,
) -> Result<Status, Error> {
    let backup =
        folder.publish(results).map_err(|error| Error::Resumable(Box::new(error.into())))?;
    let changes = terminal::changes(earlier_scores, results);
    let kept = backup
        .map(|path| format!(" (the results before are in {})", path.display()))
        .unwrap_or_default();
    let report =
        crate::text::printable(&format!("{}{kept}", folder.path().join("index.html").display()));
    super::print(&format!("{}{changes}Report: {report}\n", terminal::summary(results)));
    let has_fault = |submission: &Submission| {
        submission.notes.iter().any(|note| note.id == crate::record::NoteId::GraderFault)
    };
    Ok(if interrupt::requested() || results.submissions.iter().any(has_fault) {
        Status::NotDone
    } else if results.all_passed() {
        Status::Passed
    } else {
        Status::Failed
    })
}

fn grade_class(
    args: &Args,
    exam: &Exam,
    mut admitted: Admitted,
    folder: &Folder,
    mut earlier: Option<Results>,
) -> Result<(Results, Option<FileError>), Error> {
    let (class, confinement) = (&mut admitted.class, &admitted.confinement);
    let mut results = exam.blank.clone();
    results.sandbox = Some(SandboxUsed::of(confinement));
    results.notes.extend(class.notes.iter().map(crate::report::words::class::note));
    if let Some((index, total)) = args.shard {
        results.shard = Some(Shard { index, total, class: class.fingerprint() });
        class.hand_ins = class.hand_ins.drain(..).skip(index - 1).step_by(total).collect();
    }
    results.pending = class.hand_ins.iter().map(|hand_in| hand_in.name.clone()).collect();
    let only = args
        .only
        .iter()
        .map(|name| Ok(class.hand_ins[class.find(name, format!("--only {name}"))?].name.clone()));
    let only = only.collect::<Result<Vec<String>, Error>>()?;
    let mut recalled = Vec::new();
    if !only.is_empty() {
        class.hand_ins.retain(|hand_in| only.contains(&hand_in.name));
        // A killed run's work stays in the journal until --resume has taken it up.
        results.pending.extend(folder.journalled().into_iter().map(|submission| submission.name));
        earlier.as_ref().map(|earlier| combine::check_comparable(&results, earlier)).transpose()?;
    } else if args.resume {
        recalled.extend(
            earlier
                .take()
                .into_iter()
                .flat_map(|earlier| earlier.submissions)
                .chain(folder.journalled()),
        );
    }
    recalled.retain(|submission| {
        submission.status == results::Status::Graded && !submission.fingerprint.is_empty()
    });

    let collector = Collector {
        bar: progress::bar("Grading", class.hand_ins.len() * exam.subjects.len()),
        recalled: Mutex::new(
            recalled
                .into_iter()
                .map(|submission| {
                    ((submission.name.clone(), submission.fingerprint.clone()), submission)
                })
                .collect(),
        ),
        journal: folder.open_journal()?,
        finished: Mutex::default(),
    };
    grade::submissions(exam, &class.hand_ins, confinement, &collector);
    let (finished, fault) = collector.finished.into_inner().unwrap_or_else(PoisonError::into_inner);
    let done: Vec<String> = finished.iter().map(|submission| submission.name.clone()).collect();
    results.pending.retain(|name| !done.contains(name));
    results.submissions = finished;
    if let Some(earlier) = earlier {
        combine::keep_others(&mut results, earlier, &only);
    }
    Ok((results, fault))
}

struct Collector {
    bar: ProgressBar,
    /// By name and fingerprint.
    recalled: Mutex<HashMap<(String, String), Submission>>,
    journal: Journal,
    /// With the first failure to journal.
    finished: Mutex<(Vec<Submission>, Option<FileError>)>,
}

impl Observer for Collector {
    fn cases_done(&self, count: usize) {
        self.bar.inc(count as u64);
    }

    fn recall(&self, name: &str, fingerprint: &str) -> Option<Submission> {
        self.recalled.lock().ok()?.remove(&(name.to_owned(), fingerprint.to_owned()))
    }

    fn finished(&self, submission: Submission) {
        let (submissions, fault) =
            &mut *self.finished.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(error) = self.journal.record(&submission) {
            // With a full disk, further work would only be lost.
            fault.get_or_insert(error);
            interrupt::request();
        }
        submissions.push(submission);
    }
}
