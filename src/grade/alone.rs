//! One hand-in on an exported suite, as Gradescope and the students' kit grade it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use super::grader::{Grader, GradingState};
use super::{Error, Plan, assemble, review};
use crate::exam::{self, Exam};
use crate::process::{self, Confinement, Policy, interrupt};
use crate::report;
use crate::results::{Results, SandboxUsed};
use crate::submission::HandIn;
use crate::suite::{Settings, Suite};

/// At the deadline the work stops, and cases that have no outcome count as not run.
pub fn run(
    suite: &Path,
    hand_in: &HandIn,
    policy: &Policy,
    deadline: Option<Instant>,
) -> Result<Results, Error> {
    let suite = Suite::load_unanswered(suite, Settings::load(suite)?)?;
    let exam = Exam::set(&suite, &())?;
    let confinement = Confinement::establish(policy)?;
    exam.oracle.require_tools(&confinement)?;
    if let Some(deadline) = deadline {
        std::thread::spawn(move || {
            std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
            interrupt::request();
        });
    }
    let grader = Grader::new(&exam.specimens, &exam.oracle, &confinement, &suite.settings);
    let mut state = GradingState::new(hand_in);
    match (Grader { deadline, ..grader }).grade(&mut state, false) {
        Err(exam::Error::Process(process::Error::Interrupted)) if deadline.is_some() => {}
        turn => _ = turn?,
    }
    let record = review::apply(state.record, hand_in, &exam);
    let mut results = Results {
        sandbox: Some(SandboxUsed::of(&confinement)),
        submissions: vec![report::entry::submission(
            &hand_in.name,
            &record,
            &exam,
            &suite.settings,
        )],
        ..report::run::blank(&suite, &exam)
    };
    assemble::conclude(&mut results, &Plan::default(), &BTreeMap::new());
    Ok(results)
}
