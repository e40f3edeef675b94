//! `cminus-grade probe`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;

use super::options::{Entrants, Overrides, seed_or_random};
use super::{Error, Status, progress};
use crate::cminus::lexer::comments;
use crate::grade;
use crate::grade::probe::{self, Plan, Probed};
use crate::grade::reference::Reference;
use crate::process::{self, interrupt};
use crate::record::{Note, NoteId};
use crate::report::folder::Folder;
use crate::report::terminal::{self, BAD, BOLD, DIM, GOOD, WARN};
use crate::results::FORMAT;
use crate::suite::{Settings, settings};
use crate::text::{self, Span, brief};
use crate::{files, report};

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
    entrants: Entrants,
    /// The same seed gives the same programs [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Try this many programs; only failures then count against the budget [default: up to 4000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// About how long to spend on each submission
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    budget: u32,
    /// Where the findings go
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    if args.entrants.is_empty() {
        return Err(Error::Usage("name what to probe, with --submission or --class".into()));
    }
    interrupt::catch_signals();
    let settings = args.overrides.apply(Settings::default())?;
    let mut folder = Folder::lock(&args.out)?;
    let admitted = args.entrants.admit(
        &settings.reference.iter().chain([&args.out]).map(PathBuf::as_path).collect::<Vec<&Path>>(),
        false,
    )?;
    let reference = Reference::of(&settings)?;
    reference.as_ref().map(Reference::check_accepts_a_program).transpose()?;
    let plan = Plan {
        seed: seed_or_random(args.seed),
        phase: settings.phase,
        limits: settings.limits(),
        runs: args.runs.map_or(DEFAULT_RUNS, |runs| runs as usize),
        budget: Duration::from_secs(args.budget.into()),
        passes_are_free: args.runs.is_some(),
        reference: reference.as_ref(),
        agreements: Default::default(),
    };
    let (hand_ins, confinement) = (&admitted.class.hand_ins, &admitted.confinement);
    let sandbox = report::describe_sandbox(confinement.tier, &confinement.lacks);
    super::print(&format!("Probing with --seed {}. Sandbox: {sandbox}\n", plan.seed));

    let bar = progress::bar("Probing", hand_ins.len());
    let outcomes =
        hand_ins.par_iter().with_max_len(1).filter_map(|hand_in| {
            match probe::submission(hand_in, &plan, confinement).inspect(|_| bar.inc(1)) {
                Ok(probed) => Some(probed),
                Err(grade::Error::Process(process::Error::Interrupted)) => None,
                Err(error) => Some(Probed {
                    name: hand_in.name.clone(),
                    stopped: Some((&Note::GraderFault { error: error.to_string() }).into()),
                    ..Probed::default()
                }),
            }
        });
    let all: Vec<Probed> = outcomes.collect();
    drop(bar);
    write_findings(&mut folder, &plan, &sandbox, &all)?;
    all.iter().for_each(|probed| super::print(&describe(probed, all.len() == 1)));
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

fn write_findings(
    folder: &mut Folder,
    plan: &Plan,
    sandbox: &str,
    all: &[Probed],
) -> Result<(), Error> {
    let summary = serde_json::json!({ "format": FORMAT, "seed": plan.seed, "phase": plan.phase, "sandbox": sandbox, "submissions": all });
    let mut contents = vec![("probe.json".to_owned(), format!("{summary:#}\n"))];
    let homes: Vec<_> = report::file_stems(all.iter().map(|probed| probed.name.as_str()))
        .into_iter()
        .map(|stem| format!("findings/{stem}/"))
        .collect();
    for (probed, home) in all.iter().zip(&homes).filter(|(probed, _)| !probed.bugs.is_empty()) {
        contents.extend((plan.phase != Default::default()).then(|| {
            (format!("{home}{}", settings::FILE_NAME), format!("phase = \"{}\"\n", plan.phase))
        }));
        for bug in &probed.bugs {
            contents.extend([("in", &bug.source), ("out", &bug.answer)].map(|(ending, text)| {
                (format!("{home}{}.{ending}", bug.cause.example.case), text.clone())
            }));
        }
    }
    let names: Vec<String> = contents.iter().map(|(name, _)| name.clone()).collect();
    folder.claim(&names, |name| homes.iter().any(|home| name.starts_with(home)))?;
    contents.iter().try_for_each(|(name, text)| {
        files::replace(&folder.path().join(name), |out| out.write_all(text.as_bytes()))
    })?;
    Ok(())
}

fn describe(probed: &Probed, in_full: bool) -> String {
    let name = format!("{BOLD}{}{BOLD:#}", brief(&probed.name, 80));
    if let Some(note) = &probed.stopped {
        return format!("{name}: {WARN}not probed{WARN:#}. {}\n", brief(&note.message, 300));
    }
    let (style, found) = if probed.bugs.is_empty() {
        (GOOD, "no bug".into())
    } else {
        (BAD, text::count(probed.bugs.len(), "bug"))
    };
    let dropped = if probed.dropped > 0 {
        format!(", {} dropped as the reference differs", probed.dropped)
    } else {
        String::new()
    };
    let mut out = format!(
        "{name}: {style}{found}{style:#} {DIM}({} in {:.1} s{dropped}){DIM:#}\n",
        text::count(probed.programs, "program"),
        probed.seconds
    );
    for bug in &probed.bugs {
        let program = on_one_line(&bug.source);
        out += &match in_full {
            true => format!(
                "\n{}  {DIM}program:{DIM:#} {program}\n",
                terminal::cause(&bug.cause, &bug.source)
            ),
            false => format!(
                "  {}: {}\n    {DIM}{program}{DIM:#}\n",
                bug.cause.id.id(),
                brief(&bug.cause.message, 160)
            ),
        };
    }
    out
}

/// Drops the layout, but spells out a tab or a line break in a comment: either may be the bug.
fn on_one_line(source: &str) -> String {
    let (mut line, mut code_start) = (String::new(), 0);
    for comment in comments(source, Span::new(0, source.len())) {
        line += &source[code_start..comment.start as usize].replace('\n', " ");
        line += comment.of(source);
        code_start = comment.end as usize;
    }
    let rest = &source[code_start..];
    let (code, unclosed_comment) = rest.split_at(rest.find("/*").unwrap_or(rest.len()));
    line += &code.replace('\n', " ");
    line += unclosed_comment;
    let words: Vec<&str> =
        line.trim_end_matches('\n').split(' ').filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "(an empty file)".into() } else { brief(&words.join(" "), 100) }
}

#[cfg(test)]
mod tests {
    use super::on_one_line;

    #[test]
    fn a_finding_on_one_line_keeps_what_may_be_the_bug() {
        assert_eq!(on_one_line("void f(void) {\n    1;\n}\n"), "void f(void) { 1; }");
        assert_eq!(on_one_line("int\ta;/*/\n*/\nint b;\n"), r"int\ta;/*/\n*/ int b;");
        assert_eq!(on_one_line("int a; /* open\n"), "int a; /* open");
        assert_eq!(on_one_line("{\n/* open\n}\n"), r"{ /* open\n}");
        assert_eq!(on_one_line("\n"), "(an empty file)");
    }
}
