//! Probing a class: each hand-in is built as for grading, and then asked generated programs.
//! No grade changes.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::grader::{Grader, GradingState};
use super::{Error, HandInOptions, queue};
use crate::diagnose::probe::{self, Budget, Supply};
use crate::exam::{self, Oracle};
use crate::locate::{self, Extras, Subject};
use crate::process;
use crate::progress::{Progress, Step};
use crate::record::{Located, Note};
use crate::report::folder::Folder;
use crate::report::{self, probe::Findings, probe::Probed};
use crate::submission::HandIn;
use crate::suite::Settings;

pub struct Request<'a> {
    pub hand_ins: &'a HandInOptions,
    /// Where the settings are from.
    pub suite: Option<&'a Path>,
    pub settings: Settings,
    pub seed: u64,
    pub runs: usize,
    pub budget: Budget,
    pub out: &'a Path,
}

pub fn run(request: &Request, progress: &dyn Progress) -> Result<Findings, Error> {
    let Request { hand_ins, settings, seed, .. } = request;
    let mut folder = Folder::lock(request.out)?;
    let of_suite = settings.reference.iter().chain(&settings.provide).map(PathBuf::as_path);
    let own: Vec<&Path> = of_suite.chain(request.suite).chain([request.out]).collect();
    let class = hand_ins.open(&own, false)?;
    let confinement = hand_ins.confine(&class, &own)?;
    let oracle = Oracle::for_suite(request.suite, settings)?;
    oracle.require_tools(&confinement)?;
    oracle.check_reference()?;
    let supply = Supply::new(&oracle, *seed, request.runs);
    let first = supply.first()?;
    let grader = Grader::new(&first, &oracle, &confinement, settings);

    progress.start(Step::Probing, class.hand_ins.len());
    let Ok::<_, Infallible>(mut all) = queue::in_turn(class.hand_ins.iter().collect(), |hand_in| {
        let probed = match submission(hand_in, &grader, &supply, request.budget) {
            Err(exam::Error::Process(process::Error::Interrupted)) => return Ok(None),
            Err(error) => {
                Probed::stopped(&hand_in.name, &Note::GraderFault { error: error.to_string() })
            }
            Ok(probed) => probed,
        };
        progress.advance(1);
        Ok(Some((&hand_in.name, probed)))
    });
    all.sort_by_key(|(name, _)| *name);
    let all = all.into_iter().map(|(_, probed)| probed).collect();
    let sandbox = report::describe_sandbox(confinement.tier, &confinement.lacks);
    let findings = Findings::new(*seed, settings.phase, sandbox, all);
    findings.write(&mut folder, settings)?;
    Ok(findings)
}

fn submission(
    hand_in: &HandIn,
    grader: &Grader,
    supply: &Supply,
    budget: Budget,
) -> Result<Probed, exam::Error> {
    let mut state = GradingState::new(hand_in);
    grader.start(&mut state)?;
    let (record, program) = (&state.record, state.program());
    let Some(program) = program.filter(|_| record.stop().is_none()) else {
        let stop = record.stop().map_or(&Note::Empty, |stop| &stop.note);
        return Ok(Probed::stopped(&hand_in.name, stop));
    };
    let start = Instant::now();
    let bench = &grader.bench(program, &record.build);
    let hunt = probe::hunt(bench, supply, budget)?;
    let (Grader { oracle, confinement, .. }, mut located) = (*grader, Located::default());
    if grader.locates {
        let (build, cases, diagnosis) = (&record.build, &hunt.tried, &hunt.diagnosis);
        let subject =
            Subject { hand_in, build, program, bench, cases, diagnosis, oracle, confinement };
        locate::extend(&mut located, &mut Extras::new(), &subject)?;
    }
    Ok(Probed::of(&hand_in.name, &hunt, &located, start.elapsed(), oracle))
}
