//! `cminus-grade probe`

use std::path::PathBuf;
use std::time::Duration;

use super::{Error, Status, progress, seed_or_random};
use crate::diagnose::probe::Budget;
use crate::grade::{HandInOptions, probe};
use crate::process::interrupt;
use crate::record::NoteId;
use crate::suite::{Overrides, Settings};
use crate::text;

const DEFAULT_RUNS: usize = 4000;

#[derive(clap::Args)]
#[command(
    after_help = "Each submission's smallest failing programs go to DIR/findings/NAME/, as a suite.

Examples:
  cminus-grade probe --submission ada/
  cminus-grade probe --class submissions.zip --seed 1"
)]
pub struct Args {
    #[command(flatten)]
    hand_ins: HandInOptions,
    /// Take this suite's settings: its phase, commands, outputs and reference
    #[arg(long, value_name = "SUITE")]
    suite: Option<PathBuf>,
    /// The same seed gives the same programs [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Try this many programs; only failures then count against the budget [default: up to 4000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// About how long to spend on each submission
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// Point each bug to lines of the student's source
    #[arg(long)]
    locate: bool,
    /// Where the findings go
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    if args.hand_ins.is_empty() {
        return Err(Error::Usage("name what to probe, with --submission or --class".into()));
    }
    interrupt::catch_signals();
    let settings = args.suite.as_deref().map(Settings::load).transpose()?.unwrap_or_default();
    let request = probe::Request {
        suite: args.suite.as_deref(),
        hand_ins: &args.hand_ins,
        settings: Settings {
            locate: args.locate || settings.locate,
            ..args.overrides.apply(settings)?
        },
        seed: seed_or_random(args.seed),
        runs: args.runs.map_or(DEFAULT_RUNS, |runs| runs as usize),
        budget: Budget {
            time: Duration::from_secs(args.budget.into()),
            passes_are_free: args.runs.is_some(),
        },
        out: &args.out,
    };
    let findings = probe::run(&request, &progress::bar())?;
    super::print(&findings.for_terminal());
    let all = &findings.submissions;
    if all.iter().any(|probed| !probed.bugs.is_empty()) {
        super::print(&text::printable(&format!(
            "\nFindings: {}\n",
            args.out.join("findings").display()
        )));
    }
    let has_fault =
        all.iter().flat_map(|probed| &probed.stopped).any(|note| note.id == NoteId::GraderFault);
    Ok(if interrupt::requested() || has_fault {
        Status::NotDone
    } else if all.iter().all(|probed| probed.bugs.is_empty() && probed.stopped.is_none()) {
        Status::Passed
    } else {
        Status::Failed
    })
}
