//! Looking for a parser's bugs with generated programs. It changes no grade.

mod hunt;
mod merge;
mod trial;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;

use super::Error;
use super::reference::Reference;
use crate::bench::build::{self, Built};
use crate::phase::Phase;
use crate::process::Confinement;
use crate::record::Verdict;
use crate::results::{Cause, Note, StatedLimits};
use crate::submission::HandIn;

pub struct Plan<'a> {
    pub seed: u64,
    pub phase: Phase,
    pub limits: StatedLimits,
    pub runs: usize,
    pub budget: Duration,
    /// Whether runs that pass are free, so that a correct parser gets all `runs`.
    pub passes_are_free: bool,
    pub reference: Option<&'a Reference>,
    /// Whether the reference agrees on a source, shared by all submissions.
    pub agreements: Mutex<HashMap<blake3::Hash, bool>>,
}

#[derive(Default, Serialize)]
pub struct Probed {
    pub name: String,
    /// Why it could not be probed.
    pub stopped: Option<Note>,
    /// Generated programs that it was run on, not counting shrinking.
    pub programs: usize,
    /// Programs left out because the reference and the bundled parser differ on them.
    pub dropped: usize,
    pub seconds: f64,
    pub bugs: Vec<Bug>,
}

#[derive(Serialize)]
pub struct Bug {
    pub verdict: Verdict,
    /// Its example is this bug's case in the findings.
    pub cause: Cause,
    pub tokens: usize,
    pub source: String,
    #[serde(skip)]
    pub answer: String,
}

pub fn submission(
    hand_in: &HandIn,
    plan: &Plan,
    confinement: &Confinement,
) -> Result<Probed, Error> {
    let Built { record: dossier, program } = build::prepare(hand_in, confinement)?;
    let probed = match program {
        Ok(program) => hunt::run(&program, &dossier, plan, confinement)?,
        Err(stop) => Probed { stopped: Some((&stop.note).into()), ..Probed::default() },
    };
    Ok(Probed { name: hand_in.name.clone(), ..probed })
}
