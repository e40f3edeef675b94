//! `cminus-grade SUITE`

use std::path::PathBuf;

use super::{Error, Status, progress};
use crate::grade::{self, Forgotten, HandInOptions, Plan, Published, Request, Reuse};
use crate::process::interrupt;
use crate::record::NoteId;
use crate::report::{changes, terminal, words};
use crate::suite::Overrides;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of cases: NAME.in (or .c, .cm), each with its answer in NAME.out
    #[arg(value_name = "SUITE", required = true)]
    suite: Option<PathBuf>,
    #[command(flatten)]
    hand_ins: HandInOptions,
    #[command(flatten)]
    overrides: Overrides,
    /// A CSV file, or a folder of them, with the columns student, score, add, late_days, comment
    /// and the rubric's hand-graded parts (repeatable)
    #[arg(long, value_name = "PATH")]
    adjust: Vec<PathBuf>,
    /// A CSV file whose rows are a submission's name, then its members' ids, logins or addresses;
    /// or a roster of git logins
    #[arg(long, visible_alias = "roster", value_name = "FILE")]
    teams: Option<PathBuf>,
    /// The code that you handed out, which is left out in looking for copies
    #[arg(long, value_name = "PATH")]
    starter: Option<PathBuf>,
    /// Point each cause to lines of the student's source; failing hand-ins are built again for it
    #[arg(long)]
    locate: bool,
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

pub fn run(args: Args) -> Result<Status, Error> {
    let Args {
        suite,
        hand_ins,
        overrides,
        adjust,
        teams,
        starter,
        locate,
        out,
        filter,
        resume,
        only,
        shard,
    } = args;
    let suite = suite.unwrap_or_default();
    let plan = Plan { suite, adjust, teams, starter, filter, shard, locate, hand_ins, overrides };
    carry_out(Request {
        plan,
        out,
        only,
        keep_fix: Vec::new(),
        reuse: if resume { Reuse::Graded } else { Reuse::Nothing },
    })
}

pub fn carry_out(request: Request) -> Result<Status, Error> {
    interrupt::catch_signals();
    let published = grade::run(request, &progress::bar())?;
    announce(published)
}

/// Prints the summary, and works out the exit status.
pub fn announce(published: Published) -> Result<Status, Error> {
    let Published { results, earlier, folder, backup, is_trial, forgotten, fault } = published;
    let mut end = String::new();
    for Forgotten { flag, path, is_kept } in forgotten {
        let flag = format!("{flag} {}", path.display());
        end += &match is_kept {
            true => format!("Kept {flag} from the last run; to drop it, edit regrade.toml.\n"),
            false => format!(
                "An earlier run had {flag}, and this one is without it; to add it, give it to \
                 regrade.\n"
            ),
        };
    }
    for line in words::marks::awaited(&results) {
        end += &format!("No score yet: {line}\n");
    }
    if is_trial {
        end += "This was a trial, so the class's report is as it was. To put one \
             hand-in into it, add --only NAME.\n";
    }
    end += &format!("Report: {}", folder.join("index.html").display());
    if let Some(backup) = backup.filter(|_| !is_trial) {
        end += &format!(" (the results before are in {})", backup.display());
    }
    let changes =
        earlier.map(|earlier| changes::since(&earlier, &results, is_trial)).unwrap_or_default();
    super::print(&format!("{}{changes}{}\n", terminal::summary(&results), text::printable(&end)));
    if let Some(fault) = fault {
        return Err(fault.into());
    }
    let has_fault =
        results.submissions.iter().any(|submission| submission.has_note(NoteId::GraderFault));
    Ok(if interrupt::requested() || has_fault {
        Status::NotDone
    } else if results.all_passed() {
        Status::Passed
    } else {
        Status::Failed
    })
}
