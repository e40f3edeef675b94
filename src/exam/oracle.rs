//! Who says what the answer is: the bundled front end, and the instructor's reference if there is one.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Defect, Error, Exam, Specimen};
use crate::bench::{Bench, Pace, Session, Simulator, Trusted, Unusable, side_by_side, spim};
use crate::phase::Contract;
use crate::process::Confinement;
use crate::record::{Death, Key, Reply, StatedLimits, Symptom, Test};
use crate::suite::{self, Settings, Suite};
use crate::text;

/// For the interpreter, on a made-up program.
const EXPERIMENT_STEPS: u32 = 2_000_000;

/// Made-up programs with their input, and a hash of the reference's reply to each.
pub type Said = BTreeSet<(Arc<str>, Arc<str>, Key)>;

pub struct Oracle {
    pub contract: Contract,
    pub limits: StatedLimits,
    reference: Option<(PathBuf, Trusted)>,
    said: Mutex<Said>,
    /// By the key of the question.
    replies: Mutex<HashMap<Key, Slot>>,
}

/// Empty until the reference has replied, and locked while it is being asked.
type Slot = Arc<Mutex<Option<Option<Test>>>>;

impl Oracle {
    /// Builds the reference, if the settings name one.
    pub fn of(settings: &Settings) -> Result<Self, Error> {
        let (contract, limits) = (settings.contract(), settings.limits());
        let mut oracle = Self {
            contract,
            limits,
            reference: None,
            said: Mutex::default(),
            replies: Mutex::default(),
        };
        if let Some(path) = settings.reference.clone() {
            oracle.require_tools(&Confinement::none()?)?;
            let defect = match Trusted::build(&path, &oracle.contract.harness)? {
                Ok(program) => {
                    oracle.reference = Some((path, program));
                    return Ok(oracle);
                }
                Err(Unusable::NoRunScript) => Defect::NoRunScript,
                Err(Unusable::NoMainFile) => Defect::NoMainFile,
                Err(Unusable::NotBuilt(log)) => {
                    let lines: Vec<&str> = log.lines().collect();
                    Defect::NotBuilt(lines[lines.len().saturating_sub(12)..].join("\n"))
                }
            };
            return Err(Error::Reference { path, defect });
        }
        Ok(oracle)
    }

    /// One that reads outputs as the suite's answers have them, if a suite is given.
    pub fn for_suite(folder: Option<&Path>, settings: &Settings) -> Result<Self, Error> {
        let loaded = folder.map(|folder| Suite::load_unanswered(folder, settings.clone()));
        let oracle = match loaded.transpose() {
            Ok(Some(suite)) => Exam::set(&suite, &())?.oracle,
            Ok(None) | Err(suite::Error::Empty(_) | suite::Error::NoMatch { .. }) => {
                let mut oracle = Self::of(settings)?;
                oracle.contract.is_bundled = oracle.contract.is_plain();
                oracle
            }
            Err(error) => return Err(error.into()),
        };
        match oracle.has_answers() {
            true => Ok(oracle),
            false => Err(Error::NoOracle(folder.unwrap_or(Path::new("the suite")).to_owned())),
        }
    }

    pub fn reference(&self) -> Option<Bench<'_>> {
        let mut bench = self.reference.as_ref()?.1.bench(self.limits);
        bench.simulator = self.simulator();
        Some(bench)
    }

    /// Whether anything knows the answer for a made-up program.
    pub fn has_answers(&self) -> bool {
        self.contract.is_bundled || self.reference.is_some()
    }

    pub fn simulator(&self) -> Option<Simulator> {
        let own = self.contract.harness.simulate.clone().map(Simulator::Command);
        self.contract.phase.runs_programs().then(|| own.unwrap_or(Simulator::Spim))
    }

    /// Fails if nobody's output could be judged under this confinement.
    pub fn require_tools(&self, confinement: &Confinement) -> Result<(), Error> {
        let lacks_spim = matches!(self.simulator(), Some(Simulator::Spim))
            && !confinement.has_command(spim::PROGRAM);
        if lacks_spim { Err(Error::NoSpim) } else { Ok(()) }
    }

    pub fn broken(&self, defect: Defect) -> Error {
        let path = self.reference.as_ref().map(|(path, _)| path.clone()).unwrap_or_default();
        Error::Reference { path, defect }
    }

    /// The program with the reference's answer, or how the reference failed to give one.
    pub(super) fn read(&self, asked: &Test, reply: Reply) -> Result<Result<Test, Death>, Error> {
        let exceeded = reply.simulation.as_ref().and_then(|run| run.exceeded).map(Death::Exceeded);
        match reply.death.clone().or(exceeded) {
            Some(death) => Ok(Err(death)),
            None => Ok(Ok(self.contract.answered_by(asked, &reply))),
        }
    }

    /// The reference's answer, if it gives one. It is asked once, for all submissions.
    fn ask_once(&self, reference: &mut Session, asked: &Test) -> Result<Option<Test>, Error> {
        let slot = self.replies.lock().entry(Key::of(asked)).or_default().clone();
        let mut known = slot.lock();
        if known.is_none() {
            *known = Some(self.read(asked, reference.ask(asked, Pace::Full)?)?.ok());
        }
        Ok(known.clone().flatten())
    }

    /// A reference that rejects everything agrees with most of a suite, and is useless.
    pub fn check_reference(&self) -> Result<(), Error> {
        let Some(bench) = self.reference() else { return Ok(()) };
        let smallest =
            Test { source: "void main(void) { }\n".into(), valid: true, ..Test::default() };
        let reply = bench.session().ask(&smallest, Pace::Full)?;
        // The lines of a stack trace are indented, whether they come first or last.
        let mut lines = reply.run.stderr.trim().lines();
        let said =
            text::brief(lines.rfind(|line| !line.starts_with([' ', '\t'])).unwrap_or(""), 200);
        match self.read(&smallest, reply)? {
            Ok(answered) if answered.valid => Ok(()),
            _ => Err(self.broken(Defect::AcceptsNothing(said))),
        }
    }

    /// Whether programs near this one can be judged. In a dialect that only the stored answers
    /// know, no more than their being valid can.
    pub fn can_vary(&self, specimen: &Specimen, symptom: &Symptom) -> bool {
        let Ok(own) = self.contract.test(&specimen.test.source, &specimen.test.stdin) else {
            return false;
        };
        let needs_answers = matches!(symptom, Symptom::Flaw(_) | Symptom::Miscompiles { .. })
            && self.reference.is_none();
        // Without a reference, a made-up program has only the bundled answer.
        (self.contract.is_bundled || self.reference.is_some())
            && own.valid == specimen.test.valid
            && (!needs_answers || self.contract.same_answer(&own, &specimen.test))
    }

    /// All that the reference has said of made-up programs; `None` without a reference.
    pub fn said(&self) -> Option<Said> {
        self.reference.as_ref()?;
        Some(self.said.lock().clone())
    }

    /// Whether the reference says the same when it is asked again.
    pub fn repeats(&self, said: &Said) -> Result<bool, Error> {
        let questions = Vec::from_iter(said);
        side_by_side(
            questions.len(),
            || self.consult(),
            |consultation, position| {
                let (text, stdin, _) = questions[position];
                consultation.answers(text, stdin).map(drop)
            },
        )?;
        Ok(self.said().is_some_and(|now| now.is_superset(said)))
    }

    pub fn consult(&self) -> Consultation<'_> {
        Consultation { oracle: self, reference: self.reference().map(|bench| bench.session()) }
    }
}

/// One worker's access to the oracle.
pub struct Consultation<'a> {
    pub oracle: &'a Oracle,
    reference: Option<Session<'a>>,
}

impl Consultation<'_> {
    /// A made-up program with the bundled answer and with the reference's, if they agree that it is
    /// valid or that it is not. `text` has the front end's spelling.
    fn answers(&mut self, text: &str, stdin: &str) -> Result<Option<(Test, Test)>, Error> {
        let contract = &self.oracle.contract;
        let Ok(own) = contract.test_within(&contract.respell(text), stdin, EXPERIMENT_STEPS) else {
            return Ok(None);
        };
        let theirs = match &mut self.reference {
            Some(reference) => {
                let theirs = self.oracle.ask_once(reference, &own)?;
                let mut said = self.oracle.said.lock();
                said.insert((text.into(), stdin.into(), Key::of(&theirs)));
                theirs
            }
            None => Some(own.clone()),
        };
        Ok(theirs.filter(|theirs| theirs.valid == own.valid).map(|theirs| (own, theirs)))
    }

    /// For an experiment, where the reference's dialect counts.
    pub fn specimen(&mut self, text: &str, stdin: &str) -> Result<Option<Arc<Specimen>>, Error> {
        let contract = &self.oracle.contract;
        // What a program prints is no matter of dialect.
        let is_certain = |(own, theirs): &(Test, Test)| {
            !contract.phase.runs_programs() || contract.same_answer(own, theirs)
        };
        let answers = self.answers(text, stdin)?.filter(is_certain);
        Ok(answers.map(|(_, test)| Specimen::new(test, false, &self.oracle.contract)))
    }

    /// For a new case, whose answer nobody may doubt.
    pub fn agreed(&mut self, text: &str, stdin: &str) -> Result<Option<Test>, Error> {
        let answers = self.answers(text, stdin)?;
        Ok(answers
            .filter(|(own, theirs)| self.oracle.contract.same_answer(own, theirs))
            .map(|(own, _)| own))
    }
}
