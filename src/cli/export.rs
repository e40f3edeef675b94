//! `cminus-grade export`

use std::io::Write;
use std::path::{Path, PathBuf};

use super::options::Overrides;
use super::{Error, Status, progress};
use crate::export::gradebook::{Gradebook, Options};
use crate::export::{self, autograder, canvas, moodle};
use crate::files::{self, Doing};
use crate::record::Lms;
use crate::report::folder::RESULTS;
use crate::results::Results;
use crate::sheet::{self, Sheet};
use crate::suite::{Settings, Suite};
use crate::text;

#[derive(clap::Subcommand)]
pub enum Target {
    /// Fill in a gradebook exported from Canvas
    #[command(
        after_help = "Example:\n  cminus-grade export canvas reports --sheet gradebook.csv --out upload.csv --column Parser"
    )]
    Canvas(SheetArgs),
    /// Fill in a Moodle grading worksheet, and write the feedback zip beside it
    #[command(
        after_help = "Example:\n  cminus-grade export moodle reports --sheet worksheet.csv --out upload.csv"
    )]
    Moodle(SheetArgs),
    /// Write a Gradescope autograder
    #[command(
        after_help = "Example:\n  cminus-grade export gradescope suite --out autograder.zip --points 50"
    )]
    Gradescope(BundleArgs),
}

#[derive(clap::Args)]
pub struct SheetArgs {
    /// The --out folder of a grading run
    #[arg(value_name = "REPORT_DIR")]
    reports: PathBuf,
    /// The CSV file that you downloaded
    #[arg(long, value_name = "FILE")]
    sheet: PathBuf,
    /// The CSV file to upload
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The column for the grades [default: the only one that fits]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// What a score of 100 is worth [default: as the sheet says]
    #[arg(long, value_name = "N", value_parser = points)]
    points: Option<f64>,
    /// Also replace grades, and EX, that are already in the sheet
    #[arg(long)]
    overwrite: bool,
    /// A CSV file whose rows are a submission's name, then its members' ids, logins or addresses
    #[arg(long, value_name = "FILE")]
    teams: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct BundleArgs {
    /// A folder of cases
    suite: PathBuf,
    /// The zip to upload
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What a score of 100 is worth
    #[arg(long, value_name = "N", default_value_t = 100.0, value_parser = points)]
    points: f64,
    /// The most time to spend on a submission; keep it below the autograder's timeout
    #[arg(long, value_name = "SECONDS", default_value_t = 540, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn points(text: &str) -> Result<f64, &'static str> {
    sheet::number(text).filter(|&points| points > 0.0).ok_or("give a number above 0")
}

pub fn run(target: &Target) -> Result<Status, Error> {
    match target {
        Target::Canvas(args) => fill(args, canvas::read),
        Target::Moodle(args) => fill(args, moodle::read),
        Target::Gradescope(args) => bundle(args),
    }
}

fn fill(
    args: &SheetArgs,
    read: fn(&Sheet, Option<&str>) -> Result<Gradebook, export::Error>,
) -> Result<Status, Error> {
    let results_path =
        if args.reports.is_file() { args.reports.clone() } else { args.reports.join(RESULTS) };
    let is_out = |input: &&PathBuf| {
        std::fs::canonicalize(input)
            .is_ok_and(|input| std::fs::canonicalize(&args.out).is_ok_and(|out| out == input))
    };
    if [&args.sheet, &results_path].into_iter().chain(&args.teams).any(|input| is_out(&input)) {
        return Err(Error::WouldOverwrite { path: args.out.clone(), what: "an input" });
    }
    let (results, sheet) = (Results::read(&results_path)?, Sheet::read(&args.sheet)?);
    let teams = args.teams.as_deref().map(Sheet::read).transpose()?;
    let book = read(&sheet, args.column.as_deref())?;
    let filled = book.fill(
        &sheet,
        &results,
        &Options { points: args.points, overwrite: args.overwrite, teams: teams.as_ref() },
    )?;

    let to_stdout = files::is_standard_stream(&args.out);
    let mut report = String::new();
    for (remark, names) in &filled.remarks {
        report += &format!("{remark}:\n");
        names.iter().for_each(|name| report += &format!("  {}\n", text::brief(name, 300)));
    }
    write_output(&args.out, &filled.bytes)?;
    report += &format!(
        "Wrote {} for `{}` to {}.",
        text::count(filled.graded.len(), "grade"),
        book.title,
        args.out.display()
    );
    if book.lms == Lms::Moodle {
        let stem = args.out.file_stem().filter(|_| !to_stdout).unwrap_or("moodle".as_ref());
        let zip = args.out.with_file_name(format!("{}-feedback.zip", stem.display()));
        files::replace(&zip, |out| export::write_zip(out, moodle::feedback(&results, &filled)))?;
        report += &format!("\nWrote their feedback pages to {}.", zip.display());
    }
    if to_stdout {
        super::complain(&text::printable(&report))
    } else {
        super::print(&text::printable(&(report + "\n")))
    }
    Ok(Status::Passed)
}

fn write_output(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    Ok(match path {
        _ if files::is_standard_stream(path) => {
            std::io::stdout().write_all(bytes).doing("write", path)
        }
        // A device such as /dev/stdout must be written to, not replaced.
        _ if path.is_symlink() || (path.exists() && !path.is_file()) => {
            std::fs::write(path, bytes).doing("write", path)
        }
        _ => files::replace(path, |out| out.write_all(bytes)),
    }?)
}

fn bundle(args: &BundleArgs) -> Result<Status, Error> {
    let suite = Suite::load(&args.suite, args.overrides.apply(Settings::load(&args.suite)?)?, &[])?;
    let exam = progress::set_exam(&suite)?;
    exam.require_scorable()?;
    let mut zip = std::io::Cursor::new(Vec::new());
    export::write_zip(
        &mut zip,
        autograder::entries(&exam.blank, &suite.settings, args.points, args.budget)?,
    )
    .doing("write", &args.out)?;
    write_output(&args.out, zip.get_ref())?;
    let notes = exam.blank.notes.iter().map(|note| note.message.clone());
    let disputes =
        exam.blank.disputes.iter().map(|dispute| {
            format!("Left out the disputed case {}. {}", dispute.case, dispute.reason)
        });
    let done = format!(
        "Wrote {}: {}, worth {} points.",
        args.out.display(),
        crate::report::suite_line(&exam.blank),
        args.points
    );
    let report =
        text::printable(&notes.chain(disputes).chain([done]).collect::<Vec<_>>().join("\n"));
    if files::is_standard_stream(&args.out) {
        super::complain(&report)
    } else {
        super::print(&(report + "\n"))
    }
    Ok(if exam.blank.disputes.is_empty() { Status::Passed } else { Status::Failed })
}
