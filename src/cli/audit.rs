//! `cminus-grade audit`

use std::path::PathBuf;

use super::options::Overrides;
use super::{Error, Status, progress};
use crate::generate::audit::Audit;
use crate::generate::fill;
use crate::grade::reference::Reference;
use crate::suite::{self, Settings, Suite};
use crate::{cminus, report, text};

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
    let (results, settings) = (progress::set_exam(&suite)?.blank, &suite.settings);
    let audit = Audit::of(&results.cases, settings.phase);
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
    let reference = Reference::of(settings)?;
    let mut session = reference.as_ref().map(Reference::session).transpose()?;
    let (fillers, left) = fill::close(gaps, settings.phase, &mut |source| {
        session.as_mut().map_or(Ok(true), |session| session.agrees(source, settings.phase))
    })?;
    for filler in &fillers {
        suite::add_case(
            folder,
            &suite::free_name(folder, &filler.name),
            &filler.source,
            &cminus::answer(&filler.source, settings.phase).0,
        )?;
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
