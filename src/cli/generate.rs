//! `cminus-grade generate`

use std::path::PathBuf;

use super::{Error, Status, seed_or_random};
use crate::exam::{Defect, Oracle};
use crate::generate::Size;
use crate::suite::{self, Overrides, Settings, settings};
use crate::{files, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cminus-grade generate suite/public --count 200 --seed 1
  cminus-grade generate suite/hidden --count 100")]
pub struct Args {
    /// Where the cases go
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Take this suite's settings, and write the cases as it has them
    #[arg(long, value_name = "SUITE")]
    suite: Option<PathBuf>,
    /// How many cases, half of them valid, or all for a code generator
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The same seed gives the same cases [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How large the programs get
    #[arg(long, default_value = "small")]
    size: Size,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let settings =
        args.overrides.apply(Settings::load(args.suite.as_ref().unwrap_or(&args.folder))?)?;
    let (phase, seed, count) = (settings.phase, seed_or_random(args.seed), args.count as usize);
    let own = Some(&*args.folder).filter(|_| !settings.outputs.is_empty());
    let oracle = Oracle::for_suite(args.suite.as_deref().or(own), &settings)?;
    let mut consultation = oracle.consult();

    let invalid = if phase.runs_programs() { 0 } else { count / 2 };
    let (mut cases, mut dropped, mut room) = (Vec::new(), 0, [invalid, count - invalid]);
    for program in oracle.contract.programs(seed, args.size) {
        let valid = usize::from(program.is_valid);
        if room[valid] == 0 {
            continue;
        }
        if let Some(test) = consultation.agreed(&program.source, &program.stdin)? {
            room[valid] -= 1;
            let width = count.to_string().len();
            cases.push((format!("{}/{:0width$}", program.topic, cases.len() + 1), test));
        } else {
            dropped += 1;
        }
        if dropped > 100 + 4 * cases.len() {
            return Err(oracle.broken(Defect::DiffersMostly(phase)).into());
        }
        if cases.len() == count {
            break;
        }
    }
    // All or nothing: half a suite mixed into another would be hard to take out again.
    if let Some((name, _)) =
        cases.iter().find(|(name, _)| suite::free_name(&args.folder, name, &settings) != *name)
    {
        return Err(format!(
            "{} already has a case {name}, and nothing is overwritten; name a new folder",
            args.folder.display()
        )
        .into());
    }
    for (name, test) in &cases {
        suite::add_case(&args.folder, name, test, &settings)?;
    }
    let settings_file = args.folder.join(settings::FILE_NAME);
    let is_in_suite = args.suite.as_ref().is_some_and(|suite| args.folder.starts_with(suite))
        && !settings.has_patterns();
    if let Some(text) = settings.contract_file().filter(|_| !settings_file.exists() && !is_in_suite)
    {
        files::create(&settings_file, text.as_bytes())?;
    }
    let dropped = settings.reference.as_ref().map(|_| {
        format!(" Dropped {} on which the reference differs.", text::count(dropped, "program"))
    });
    super::print(&text::printable(&format!(
        "Wrote {} to {} with --seed {seed}.{}\n",
        text::count(cases.len(), "case"),
        args.folder.display(),
        dropped.unwrap_or_default()
    )));
    Ok(Status::Passed)
}
