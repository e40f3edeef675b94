//! `cminus-grade audit`

use std::path::PathBuf;

use super::{Error, Status, progress};
use crate::exam::Exam;
use crate::generate::audit::{Audit, Case};
use crate::generate::fill;
use crate::generate::runnable;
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
    let cases = exam.cases.iter().zip(&exam.specimens).map(|(case, specimen)| Case {
        name: &case.name,
        source: &specimen.text,
        stdin: &case.stdin,
        valid: case.valid,
        counts: case.weight > 0.0,
    });
    let cases: Vec<Case> = cases.collect();
    let mut start: String =
        results.notes.iter().map(|note| format!("{}\n", note.message)).collect();
    if !results.disputed.is_empty() {
        let disputed = text::brief(&text::list(&results.disputed, 8), 500);
        start += &format!("Disputed, so not counted: {disputed}\n");
    }
    super::print(&start);
    let mut oracle = exam.oracle.consult();
    let mut is_agreed =
        |source: &str, stdin: &str| oracle.agreed(source, stdin).map(|test| test.is_some());
    let wants_fill = |has_gaps: bool| {
        if has_gaps && args.fill.is_none() {
            super::print("--fill DIR writes cases that close them.\n");
        }
        has_gaps && args.fill.is_some()
    };
    // Each is a name, a source and an input.
    let (mut fillers, mut left) = (Vec::new(), Vec::new());
    let has_gaps = if phase.runs_programs() {
        let audit = runnable::Audit::of(&cases);
        super::print(&report::audit::render_runs(&audit, &cases));
        if wants_fill(!audit.gaps.is_empty()) {
            let (programs, open) =
                audit.close(&mut |program| is_agreed(&program.source, &program.stdin))?;
            fillers.extend(
                programs
                    .into_iter()
                    .map(|program| (program.topic.to_owned(), program.source, program.stdin)),
            );
            left.extend(open.into_iter().map(report::words::contrast_run::feature));
        }
        !audit.gaps.is_empty()
    } else {
        let audit = Audit::of(&cases, phase.stage());
        super::print(&report::audit::render(&audit, cases.len(), args.all));
        if wants_fill(!audit.gaps().is_empty()) {
            let (programs, open) =
                fill::close(audit.gaps(), phase.stage(), &mut |source| is_agreed(source, ""))?;
            fillers.extend(
                programs.into_iter().map(|filler| (filler.name, filler.source, String::new())),
            );
            left.extend(open.iter().map(|goal| goal.describe()));
        }
        !audit.gaps().is_empty()
    };
    if let Some(folder) = args.fill.as_ref().filter(|_| has_gaps) {
        for (name, source, stdin) in &fillers {
            if let Some(test) = oracle.agreed(source, stdin)? {
                suite::add_case(
                    folder,
                    &suite::free_name(folder, name, &suite.settings),
                    &test,
                    &suite.settings,
                )?;
            }
        }
        let left = if left.is_empty() {
            String::new()
        } else {
            format!(" Still open: {}.", text::list(left, 8))
        };
        let count = text::count(fillers.len(), "case");
        super::print(&text::printable(&format!("Wrote {count} to {}.{left}\n", folder.display())));
    }
    Ok(if has_gaps { Status::Failed } else { Status::Passed })
}
