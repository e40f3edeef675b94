//! Running the traced variant on failing and working programs, and weighing the evidence.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::sources::Sources;
use super::spectrum::{Finding, Grain, Spectrum};
use super::trace::Trace;
use super::variant::{Atlas, Variant};
use super::{Pointer, Subject, scanner};
use crate::diagnose::causes::Cause;
use crate::diagnose::probe::Supply;
use crate::exam::{Error, Specimen};
use crate::record::{Clue, Hindrance, Key, Outcome, Symptom, Test, Trigger, Verdict};

const SUITE_PROGRAMS: usize = 120;
const GENERATED_PROGRAMS: usize = 160;
const MAX_PROGRAM_BYTES: usize = 4000;
const MAX_MEMBERS: usize = 10;
/// After so many runs that hang, the programs so far must do.
const MAX_HANGS: usize = 12;

struct Traced {
    is_valid: bool,
    outcome: Outcome,
    trace: Trace,
}

struct Survey<'a> {
    subject: &'a Subject<'a>,
    runs: HashMap<Key, Option<Traced>>,
    /// The programs that every cause is compared with. None is hidden.
    pool: Vec<Key>,
}

fn is_runaway(symptom: &Symptom) -> bool {
    use Verdict::*;
    matches!(symptom, Symptom::Dies(Timeout | MemoryLimit | OutputLimit))
}

fn twin<'a>(cause: &Cause<'a>) -> Option<&'a Test> {
    Some(&cause.proof?.twin.as_ref()?.test)
}

/// For each cause, its pointers.
pub fn pointers(
    subject: &Subject,
    mut variant: Variant,
    sources: &Sources,
    causes: &[&Cause],
) -> Result<Result<Vec<Vec<Pointer>>, Hindrance>, Error> {
    let mut survey = Survey { subject, runs: HashMap::new(), pool: Vec::new() };
    if !causes.iter().all(|cause| is_runaway(&cause.symptom)) {
        let needs_invalid = causes.iter().any(|cause| !matches!(cause.symptom, Symptom::Flaw(_)));
        survey.run_pool(&mut variant, needs_invalid)?;
    }
    for cause in causes {
        survey.run(&mut variant, &cause.witness.test)?;
        if !is_runaway(&cause.symptom) {
            for test in twin(cause).into_iter().chain(survey.members(cause)) {
                survey.run(&mut variant, test)?;
            }
        }
    }
    let traces = survey.runs.values().flatten().map(|run| &run.trace).collect_vec();
    if traces.is_empty() {
        return Ok(Err(Hindrance::NoTrace));
    }
    let Some(atlas) = variant.atlas(&traces, sources)? else {
        return Ok(Err(Hindrance::NoAddr2line));
    };
    Ok(Ok(causes.iter().map(|cause| survey.weigh(cause, &atlas).unwrap_or_default()).collect()))
}

impl<'a> Survey<'a> {
    /// Says whether the run left a trace and came to an end.
    fn run(&mut self, variant: &mut Variant, test: &Test) -> Result<bool, Error> {
        let key = Key::of(test);
        if !self.runs.contains_key(&key) {
            let (outcome, log) = variant.run(test)?;
            let trace = Trace::read(&log, &test.source);
            self.runs
                .insert(key, trace.map(|trace| Traced { is_valid: test.valid, outcome, trace }));
        }
        Ok(self.ended(&key).is_some())
    }

    fn ended(&self, key: &Key) -> Option<&Traced> {
        self.runs.get(key)?.as_ref().filter(|run| run.trace.spinning.is_empty())
    }

    fn run_pool(&mut self, variant: &mut Variant, needs_invalid: bool) -> Result<(), Error> {
        let Subject { cases, oracle, .. } = self.subject;
        let usable = cases
            .iter()
            .filter(|case| !case.specimen.is_hidden && case.outcome.verdict.ended_normally());
        let usable = usable.map(|case| case.specimen.clone()).sorted_by_key(|case| case.key);
        let mut programs: Vec<Arc<Specimen>> = usable.take(SUITE_PROGRAMS).collect();
        let (supply, mut consultation) =
            (Supply::new(oracle, 0, GENERATED_PROGRAMS), oracle.consult());
        for number in 0..GENERATED_PROGRAMS {
            programs.extend(supply.get(number, &mut consultation)?);
        }
        programs.retain(|program| program.test.valid || needs_invalid);
        let mut hangs = 0;
        for program in programs.iter().filter(|program| program.text.len() <= MAX_PROGRAM_BYTES) {
            match self.run(variant, &program.test)? {
                true => self.pool.push(program.key),
                false if hangs == MAX_HANGS => break,
                false => hangs += 1,
            }
        }
        Ok(())
    }

    fn members(&self, cause: &Cause) -> Vec<&'a Test> {
        let cases = cause.cases.iter().map(|(position, _)| &self.subject.cases[*position]);
        cases.take(MAX_MEMBERS).map(|case| &case.specimen.test).collect()
    }

    /// `None` if the witness does not fail in the variant as it did.
    fn weigh(&self, cause: &Cause, atlas: &Atlas) -> Option<Vec<Pointer>> {
        let witness = self.runs.get(&Key::of(&cause.witness.test))?.as_ref()?;
        if is_runaway(&cause.symptom) {
            return Some(spin(&witness.trace, atlas));
        }
        let symptoms = cause.witness.outcome.symptoms();
        if witness.outcome.symptoms() != symptoms || !witness.trace.spinning.is_empty() {
            return None;
        }
        let twin_run = twin(cause).and_then(|twin| self.ended(&Key::of(twin)));
        let pool = self.pool.iter().filter_map(|key| self.ended(key)).chain(twin_run).collect_vec();
        let those = |is_wanted: &dyn Fn(&Traced) -> bool| {
            pool.iter().filter(|run| is_wanted(run)).map(|run| &run.trace).collect_vec()
        };
        let members = self.members(cause).into_iter().filter_map(|test| self.ended(&Key::of(test)));
        let mut spectrum = Spectrum {
            witness: &witness.trace,
            members: members.filter(|run| !run.outcome.passed()).map(|run| &run.trace).collect(),
            failing: those(&|run| run.outcome.verdict == witness.outcome.verdict),
            working: those(&|run| run.outcome.passed() && run.is_valid),
            atlas,
        };
        if let Some(misreading) = spectrum.misreading() {
            return Some(vec![misreading]);
        }
        // A program that is rightly rejected may have run a line that bends trees or is too lax.
        // But it clears the code that reports errors.
        let needs_output = matches!(cause.symptom, Symptom::Flaw(_));
        if !needs_output {
            spectrum.working.extend(those(&|run| run.outcome.passed() && !run.is_valid));
        }
        let mut finding = spectrum.peculiar(Grain::Plain);
        if matches!(finding, Finding::Scattered) {
            // Where other bugs leave few programs that pass, those without this one must do.
            spectrum.working.extend(those(&|run| {
                run.outcome.verdict == Verdict::WrongOutput
                    && !symptoms.iter().any(|symptom| run.outcome.shows(symptom))
            }));
            finding = spectrum.peculiar(Grain::Plain);
        }
        let trigger = cause.proof.and_then(|proof| proof.trigger.as_ref());
        let mut found = Vec::new();
        if let Some(twin_run) = twin_run.filter(|_| trigger.is_some_and(is_lexical)) {
            found = self.against_twin(cause, &witness.trace, &twin_run.trace, atlas)?;
        } else if cause.symptom == Symptom::Rejects
            && !matches!(trigger, Some(Trigger::Size { .. }))
        {
            let others = pool.iter().map(|run| &run.trace.derivation);
            for (rule, clue) in witness.trace.derivation.around_error(others) {
                found.extend(atlas.in_grammar(rule.line).zip(Some(clue)));
            }
        }
        for grain in [Grain::Rare, Grain::Combined] {
            if needs_output && found.is_empty() && matches!(finding, Finding::Nothing) {
                finding = spectrum.peculiar(grain);
            }
        }
        if let Finding::At(peculiar) = finding {
            let peculiar = peculiar.into_iter().unique_by(|(line, _)| *line);
            found = peculiar.interleave(found).collect();
        }
        Some(found)
    }

    /// For a twin that differs in the spelling of one token, comment or gap.
    fn against_twin(
        &self,
        cause: &Cause,
        witness: &Trace,
        twin_trace: &Trace,
        atlas: &Atlas,
    ) -> Option<Vec<Pointer>> {
        let (failing, passing) = (&cause.witness.test.source, &twin(cause)?.source);
        let mut found = Vec::new();
        if witness.matches.is_empty() {
            // Otherwise they may part where the file is read.
            let parting = witness.parting(twin_trace).filter(|_| failing.len() == passing.len());
            found.extend(parting.and_then(|at| atlas.condition(at)).zip(Some(Clue::Parting)));
            return Some(found);
        }
        let common = failing.bytes().zip(passing.bytes()).take_while(|(a, b)| a == b).count();
        let span = cause.trigger_span(&self.subject.oracle.contract);
        let at = span.map_or(u32::MAX, |span| span.start).min(common as u32);
        let [own, theirs] = [witness, twin_trace].map(|run| scanner::rule_at(&run.matches, at));
        if let (Some(own), Some(theirs), true) = (own, theirs, own != theirs) {
            found.extend(atlas.in_scanner(theirs).zip(Some(Clue::TwinsMatch)));
            found.extend(atlas.in_scanner(own).zip(Some(Clue::Match)));
        }
        Some(found)
    }
}

fn is_lexical(trigger: &Trigger) -> bool {
    use Trigger::*;
    matches!(trigger, AnyComment | Comment(..) | TwoComments | Gap(_) | Name(..) | Number(_))
}

/// The lines of the outermost function that goes on running, which holds the loop.
fn spin(trace: &Trace, atlas: &Atlas) -> Vec<Pointer> {
    let own = trace.spinning.iter().filter_map(|(depth, at)| Some((*depth, atlas.line(*at)?)));
    let outermost = own.min_set_by_key(|(depth, _)| *depth);
    outermost.into_iter().sorted().map(|(_, line)| (line, Clue::Loop)).collect()
}
