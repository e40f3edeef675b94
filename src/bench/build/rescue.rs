//! Remedies for faults that show only when the program starts.

use super::remedy::{self, Search};
use super::site::Site;
use super::symptoms::{self, Silence};
use super::{Built, Trial};
use crate::process::{self, Confinement, Ending, Run};
use crate::record::{Build, Need, Note, Remedy, Stop};
use crate::submission::HandIn;
use crate::text;

pub enum Rescue {
    /// Run the cases again, on this.
    Remedied(Built),
    /// With the packaging fault that explains the silence, if there is one.
    Unchanged(Built, Option<Stop>),
}

/// For a program that gave no answer to any valid case, of which `silent_run` is one.
pub fn rescue(
    hand_in: &HandIn,
    built: Built,
    silent_run: &Run,
    is_hidden: bool,
    trial: &Trial,
    confinement: &Confinement,
) -> Result<Rescue, process::Error> {
    let silence = Silence::of(silent_run, is_hidden);
    let never_started = did_not_start(silent_run);
    let stop = symptoms::behind_silence(&built.record, &silence, never_started, confinement);
    let Ok(site) = Site::open(hand_in, confinement)? else {
        return Ok(Rescue::Unchanged(built, stop));
    };
    let run = |built: &Built| match &built.program {
        Ok(program) => program.runner(confinement, trial.limits).run(trial.source, None).map(Some),
        Err(_) => Ok(None),
    };
    let judge = |built: &Built| {
        Ok(match run(built)? {
            Some(run) if (trial.is_answer)(run.output()) => None,
            Some(run) => Some(Silence::of(&run, false).complaints()),
            None => Some(String::new()),
        })
    };
    // A remedy must be what makes the difference.
    let Some(complaints) = judge(&built)? else { return Ok(Rescue::Unchanged(built, stop)) };
    let (further, last) = match remedy::search(&site, &built.record, complaints, true, &judge)? {
        Search::Works(remedied) => return Ok(Rescue::Remedied(remedied.warmed_up(confinement))),
        Search::Fails { further, last } => (further, last),
    };
    let (last, complaints) = *last;
    if last.remedies == built.record.remedies {
        return Ok(Rescue::Unchanged(built, stop));
    }
    let log = format!("{}\n{complaints}", last.log);
    if let Some(need) = symptoms::missing_from_machine(&log, &last, confinement, &|_| !is_hidden) {
        return Ok(Rescue::Unchanged(built, Some(need)));
    }
    // A parser that now starts has its own bugs to answer for.
    if let Some(further) = further.filter(|_| never_started)
        && run(&further)?.is_some_and(|run| !did_not_start(&run))
    {
        return Ok(Rescue::Remedied(further));
    }
    let stop = lost_interpreter(&last).filter(|_| never_started).or(stop);
    Ok(Rescue::Unchanged(built, stop))
}

fn did_not_start(run: &Run) -> bool {
    matches!(run.ending, Ending::Exited(126 | 127)) && text::is_blank(run.output())
}

/// It failed with a substitute, which may be the substitute's fault: Python 3 is not Python 2.
fn lost_interpreter(last: &Build) -> Option<Stop> {
    last.remedies.iter().find_map(|remedy| match remedy {
        Remedy::Relocate { path, command, .. } if !path.ends_with(command) => {
            Some(Stop::review(Note::MissingTool { need: Need::Command(path.clone()) }))
        }
        _ => None,
    })
}
