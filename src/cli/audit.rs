//! `cminus-grade audit`

use std::path::PathBuf;
use std::sync::Arc;

use super::{Error, Status, progress};
use crate::exam::{Exam, Specimen};
use crate::generate::audit::Audit;
use crate::generate::fill;
use crate::record::Case;
use crate::suite::{self, Overrides, Settings, Suite};
use crate::{report, text};

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 if the suite has no gap, 1 if it has.

Examples:
  cminus-grade audit suite
  cminus-grade audit suite --fill suite/added")]
pub struct Args {
    /// A folder of cases
    suite: PathBuf,
    /// Write cases that close the gaps into this folder
    #[arg(long, value_name = "DIR")]
    fill: Option<PathBuf>,
    /// List every gap, not the first few
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    crate::process::interrupt::catch_signals();
    let suite = Suite::load(&args.suite, args.overrides.apply(Settings::load(&args.suite)?)?, &[])?;
    let exam = Exam::set(&suite, &progress::bar())?;
    let (results, phase) = (report::run::blank(&suite, &exam), suite.settings.phase);
    let respelled = |(case, specimen): (&Case, &Arc<Specimen>)| Case {
        source: specimen.text.clone(),
        ..case.clone()
    };
    let cases: Vec<Case> = exam.cases.iter().zip(&exam.specimens).map(respelled).collect();
    let audit = Audit::of(&cases, phase.stage());
    let notes: String = results.notes.iter().map(|note| format!("{}\n", note.message)).collect();
    let disputed = (!results.disputed.is_empty()).then(|| {
        format!(
            "Disputed, so not counted: {}\n",
            text::brief(&text::list(&results.disputed, 8), 500)
        )
    });
    super::print(&format!(
        "{notes}{}{}",
        disputed.unwrap_or_default(),
        report::audit::render(&audit, results.cases.len(), args.all)
    ));
    let gaps = audit.gaps();
    if gaps.is_empty() {
        return Ok(Status::Passed);
    }
    let Some(folder) = &args.fill else {
        super::print("--fill DIR writes cases that close them.\n");
        return Ok(Status::Failed);
    };
    let mut oracle = exam.oracle.consult();
    let is_agreed = &mut |source: &str| oracle.agreed(source, "").map(|test| test.is_some());
    let (fillers, left) = fill::close(gaps, phase.stage(), is_agreed)?;
    for filler in &fillers {
        if let Some(test) = oracle.agreed(&filler.source, "")? {
            suite::add_case(folder, &suite::free_name(folder, &filler.name), &test, phase)?;
        }
    }
    let left = text::list(left.iter().map(|goal| goal.describe()), 8);
    let left = if left.is_empty() { left } else { format!(" Still open: {left}.") };
    super::print(&text::printable(&format!(
        "Wrote {} to {}.{left}\n",
        text::count(fillers.len(), "case"),
        folder.display()
    )));
    Ok(Status::Failed)
}
