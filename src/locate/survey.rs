//! Running the traced variant on failing and working programs, and weighing the evidence.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::sources::Sources;
use super::spectrum::{Finding, Grain, Spectrum};
use super::trace::Trace;
use super::variant::{Atlas, Variant};
use super::{Pointer, Subject, grammar, scanner};
use crate::diagnose::causes::Cause;
use crate::diagnose::probe::Supply;
use crate::diagnose::rewrite;
use crate::exam::{Error, Specimen};
use crate::record::{Clue, Gap, Hindrance, Key, Outcome, Symptom, Test, Trigger, Verdict};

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
    pool: Vec<Arc<Specimen>>,
}

fn is_runaway(symptom: &Symptom) -> bool {
    use Verdict::*;
    matches!(symptom, Symptom::Dies(Timeout | MemoryLimit | OutputLimit))
}

/// Whether the witness takes the parser into the code that reports errors.
fn ends_in_error(cause: &Cause) -> bool {
    let is_flaw = matches!(cause.symptom, Symptom::Flaw(_));
    cause.symptom == Symptom::Rejects || !(is_flaw || cause.witness.test.valid)
}

fn trigger<'a>(cause: &Cause<'a>) -> Option<&'a Trigger> {
    cause.proof?.trigger.as_ref()
}

fn twin(cause: &Cause) -> Option<Test> {
    let witness = &cause.witness.test;
    match trigger(cause)? {
        // The proof's twin may have nothing in the tab's place, which shifts all that follows.
        Trigger::Gap(Gap::Tab) => {
            Some(Test { source: witness.source.replace('\t', " ").into(), ..witness.clone() })
        }
        _ => Some(cause.proof?.twin.as_ref()?.test.clone()),
    }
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
        let needs_invalid = causes.iter().any(|cause| ends_in_error(cause));
        survey.run_pool(&mut variant, needs_invalid)?;
    }
    for cause in causes {
        survey.run(&mut variant, &cause.witness.test)?;
        if !is_runaway(&cause.symptom) {
            for test in twin(cause).iter().chain(survey.members(cause)) {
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
        if let Entry::Vacant(place) = self.runs.entry(key) {
            let (outcome, log) = variant.run(test)?;
            let trace = Trace::read(&log, &test.source);
            place.insert(trace.map(|trace| Traced { is_valid: test.valid, outcome, trace }));
        }
        Ok(self.ended(&key).is_some())
    }

    fn ended(&self, key: &Key) -> Option<&Traced> {
        self.runs.get(key)?.as_ref().filter(|run| run.trace.spinning.is_empty())
    }

    fn run_pool(&mut self, variant: &mut Variant, needs_invalid: bool) -> Result<(), Error> {
        let Subject { cases, oracle, .. } = self.subject;
        // An interpreter takes fifty times as long to start.
        let share = if self.subject.build.is_native { 1 } else { 3 };
        let usable = cases
            .iter()
            .filter(|case| !case.specimen.is_hidden && case.outcome.verdict.ended_normally());
        let usable = usable.map(|case| case.specimen.clone()).sorted_by_key(|case| case.key);
        let mut programs: Vec<Arc<Specimen>> = usable.take(SUITE_PROGRAMS / share).collect();
        let (supply, mut consultation) =
            (Supply::new(oracle, 0, GENERATED_PROGRAMS), oracle.consult());
        for number in 0..GENERATED_PROGRAMS / share {
            programs.extend(supply.get(number, &mut consultation)?);
        }
        programs.retain(|program| program.test.valid || needs_invalid);
        let mut hangs = 0;
        for program in programs.iter().filter(|program| program.text.len() <= MAX_PROGRAM_BYTES) {
            match self.run(variant, &program.test)? {
                true => self.pool.push(program.clone()),
                false if hangs == MAX_HANGS / share => break,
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
        let twin_run = twin(cause).and_then(|twin| self.ended(&Key::of(&twin)));
        let mut spectrum = self.spectrum(cause, witness, twin_run, atlas);
        if let Some(misreading) = spectrum.misreading() {
            return Some(vec![misreading]);
        }
        let mut found = Vec::new();
        let is_of_size = matches!(trigger(cause), Some(Trigger::Size { .. }));
        if let Some(twin_run) = twin_run.filter(|_| trigger(cause).is_some_and(is_lexical)) {
            found = self.against_twin(cause, &witness.trace, &twin_run.trace, atlas)?;
        } else if cause.symptom == Symptom::Rejects && !is_of_size {
            let others = self.pooled().map(|run| &run.trace.derivation);
            for (rule, clue) in witness.trace.derivation.around_error(others) {
                found.extend(atlas.in_grammar(rule.line).zip(Some(clue)));
            }
        }

        // A program that is rightly rejected may have run a faulty line to no effect. But where
        // the witness ends in an error too, it clears the code that reports errors.
        let is_flaw = matches!(cause.symptom, Symptom::Flaw(_));
        if ends_in_error(cause) {
            spectrum.working.extend(self.rightly_rejected(cause));
        }
        spectrum.working.extend(self.wrong_for_other_causes(cause));
        let mut finding = spectrum.peculiar(Grain::Plain);
        for (grain, applies) in [(Grain::Rare, is_flaw || is_of_size), (Grain::Combined, is_flaw)] {
            if applies && found.is_empty() && matches!(finding, Finding::Nothing) {
                finding = spectrum.peculiar(grain);
            }
        }
        if let Finding::At(peculiar) = finding {
            let peculiar = peculiar.into_iter().unique_by(|(line, _)| *line);
            found = found.into_iter().interleave(peculiar).collect();
        }
        Some(grammar::with_warnings(found, &self.subject.build.log, atlas.sources))
    }

    fn pooled(&self) -> impl Iterator<Item = &Traced> {
        self.pool.iter().filter_map(|program| self.ended(&program.key))
    }

    /// The witness against the valid programs that pass.
    fn spectrum<'s>(
        &'s self,
        cause: &Cause,
        witness: &'s Traced,
        twin: Option<&'s Traced>,
        atlas: &'s Atlas,
    ) -> Spectrum<'s> {
        let members = self.members(cause).into_iter().filter_map(|test| self.ended(&Key::of(test)));
        let failing = self.pooled().filter(|run| run.outcome.verdict == witness.outcome.verdict);
        let working = self.pooled().chain(twin).filter(|run| run.outcome.passed() && run.is_valid);
        Spectrum {
            witness: &witness.trace,
            members: members.filter(|run| !run.outcome.passed()).map(|run| &run.trace).collect(),
            failing: failing.map(|run| &run.trace).collect(),
            working: working.map(|run| &run.trace).collect(),
            atlas,
        }
    }

    /// With several bugs, a construct may be in no program that passes. It is cleared by the
    /// answers that are wrong only in ways which other causes account for.
    fn wrong_for_other_causes(&self, cause: &Cause) -> Vec<&Trace> {
        let is_member = |at: usize| cause.cases.iter().any(|(position, _)| *position == at);
        let mut elsewhere = HashSet::new();
        for (at, case) in self.subject.cases.iter().enumerate() {
            if !case.specimen.is_hidden && !is_member(at) {
                elsewhere.extend(case.outcome.symptoms());
            }
        }
        elsewhere.remove(&cause.symptom);
        elsewhere.retain(|symptom| !cause.witness.outcome.shows(symptom));
        let others = self.pooled().filter(|Traced { outcome, .. }| {
            outcome.verdict == Verdict::WrongOutput
                && outcome.attempt.is_some_and(|attempt| attempt.is_recognisable)
                && outcome.symptoms().iter().all(|symptom| elsewhere.contains(symptom))
        });
        others.map(|run| &run.trace).collect()
    }

    /// An invalid program that has the trigger may be rejected for that, and not for its error.
    fn rightly_rejected(&self, cause: &Cause) -> impl Iterator<Item = &Trace> {
        let trigger = trigger(cause);
        let without_trigger = self.pool.iter().filter(move |program| {
            !program.test.valid && !trigger.is_some_and(|trigger| rewrite::is_in(trigger, program))
        });
        let runs = without_trigger.filter_map(|program| self.ended(&program.key));
        runs.filter(|run| run.outcome.passed()).map(|run| &run.trace)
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
