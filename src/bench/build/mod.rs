//! From a hand-in to a program that can be run, or to the reason why not.
//!
//! `site` builds once, `remedy` finds what a failed build lacks, `rescue` does the same for a
//! program that does not start, and `what_if` tries out breaches of the contract.

mod entry;
mod remedy;
mod rescue;
mod site;
pub mod symptoms;
mod what_if;

pub use remedy::shell::quote;
pub use rescue::{Rescue, rescue};
pub use what_if::what_if;

use super::program::Program;
use crate::process::{self, Confinement, Limits};
use crate::record::{Build, Remedy, Stop};
use crate::submission::HandIn;
use remedy::Search;
use site::Site;

pub struct Built {
    pub record: Build,
    pub program: Result<Program, Stop>,
}

impl Built {
    fn warmed_up(self, confinement: &Confinement) -> Self {
        if let Ok(program) = &self.program {
            program.warm_up(confinement);
        }
        self
    }
}

/// A valid program, on which a change can be seen to work.
pub struct Trial<'a> {
    pub source: &'a str,
    pub is_answer: &'a dyn Fn(&[u8]) -> bool,
    pub limits: Limits,
}

/// Builds a hand-in, with remedies if it needs any.
pub fn prepare(hand_in: &HandIn, confinement: &Confinement) -> Result<Built, process::Error> {
    Ok(best_build(hand_in, confinement)?.warmed_up(confinement))
}

fn best_build(hand_in: &HandIn, confinement: &Confinement) -> Result<Built, process::Error> {
    let site = match Site::open(hand_in, confinement)? {
        Ok(site) => site,
        Err(stop) => return Ok(Built { record: Build::default(), program: Err(stop) }),
    };
    let mut first = site.build(&[], false)?;
    if site.shortfall(&first).is_some() && site.may_hide_errors(&first.record) {
        let overheard = site.build(&[], true)?.record.log;
        if !symptoms::first_errors(&overheard).is_empty() {
            first = site.with_log(first, overheard);
        }
    }
    let Some(complaints) = site.shortfall(&first) else { return Ok(first) };
    let judge = |built: &Built| Ok(site.shortfall(built));
    Ok(match remedy::search(&site, &first.record, complaints, false, &judge)? {
        Search::Works(built) | Search::Fails { further: Some(built), .. } => built,
        Search::Fails { further: None, .. } => first,
    })
}

/// What makes a build of C or C++ tell what it does.
#[derive(Clone, Copy)]
pub struct Instruments {
    /// For the compilers, as words of bash.
    pub flags: &'static str,
    /// C source that is linked in.
    pub runtime: &'static str,
    pub runtime_flags: &'static str,
    pub flex_flag: Option<&'static str>,
}

/// Builds it again as in `plain`, with instruments.
pub fn instrumented(
    hand_in: &HandIn,
    plain: &Build,
    instruments: &Instruments,
    confinement: &Confinement,
) -> Result<Built, process::Error> {
    let mut site = match Site::open(hand_in, confinement)? {
        Ok(site) => site,
        Err(stop) => return Ok(Built { record: Build::default(), program: Err(stop) }),
    };
    site.instruments = Some(*instruments);
    let mut remedies = plain.remedies.clone();
    let flags = ["-O0", "-g", "-w", "-fno-omit-frame-pointer"];
    remedies.extend(flags.map(|flag| Remedy::Flag(flag.into())));
    if let Some(flag) = instruments.flex_flag {
        let scanners = ["flex", "lex"].into_iter().filter(|name| confinement.has_command(name));
        let tolerate = |name: &str| Remedy::Tolerate { command: name.into(), flag: flag.into() };
        remedies.splice(0..0, scanners.map(tolerate));
    }
    remedies.extend(remedy::relocations(&site, &remedies, false));
    let Built { record, program } = site.build_with(&plain.remedies, &remedies, false)?;
    Ok(Built { record, program: program.map(|plain| Program { leaves_trace: true, ..plain }) })
}
