//! From a failing case to the smallest program that fails in the same way.

use super::lab::{Contrast, Halt, Lab, Made, Tried};
use super::{sizes, twin};
use crate::cminus::{self, Stage};
use crate::generate::examples;
use crate::program::change::Program;
use crate::program::fair::Standing;
use crate::program::reduce::reduce;
use crate::program::running::Study;
use crate::program::{Feature, Profile, mend};
use crate::record::{Flaw, Item, Symptom, Verdict};

/// What shrinking leaves of the budget for finding the twin.
const RUNS_FOR_TWIN: usize = 30;

/// A program that runs needs declarations, values and output too.
fn is_small(witness: &Tried) -> bool {
    let language = &witness.specimen.language;
    language.tokens(witness.text()).len() <= if language.is_run { 60 } else { 30 }
}

/// `known` is what other failures were traced to. The witness gains none of it.
pub fn find(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
    known: &[Feature],
) -> Made<(Tried, Option<Contrast>)> {
    lab.stdin = case.specimen.test.stdin.clone();
    if let Some((witness, contrast)) = sizes::find(lab, case, symptom)? {
        return Ok((witness, Some(contrast)));
    }
    let (witness, program, is_small) = shrunk(lab, case, symptom, known)?;
    // A compiler may have several bugs in a large witness, and any twin of it may pass by luck.
    if !is_small && case.specimen.language.is_run {
        return Err(Halt::Spent);
    }
    lab.stdin = witness.specimen.test.stdin.clone();
    match twin::find(lab, &witness, &program, case, symptom) {
        // A wrong output is worth showing by itself.
        Err(Halt::Spent) if matches!(symptom, Symptom::Flaw(_)) => Ok((witness, None)),
        // A witness that could still be smaller may fail for any of the many rules that it has.
        Ok(Some((trigger, _)))
            if !is_small && trigger.features().iter().any(Feature::is_structure) =>
        {
            Ok((witness, None))
        }
        contrast => Ok((witness, contrast?)),
    }
}

/// Whether a candidate brings in something that fails by itself, and so would lead to another bug.
/// Each new feature is tried in its smallest program, unless that shares a suspect with the case.
fn leads_astray(lab: &mut Lab, candidate: &Profile, case: &Tried, symptom: &Symptom) -> Made<bool> {
    let (language, own) = (&case.specimen.language, case.specimen.profile());
    for feature in candidate.features.keys().filter(|it| it.is_simple() && !own.has(it)) {
        if lab.cleared(symptom).features.contains(feature) {
            continue;
        }
        let Some(example) = examples::smallest_with(feature, language) else { continue };
        let (profile, cleared) = (Profile::of(&example, language), &lab.cleared(symptom).features);
        let is_shared = |it: &Feature| it.is_simple() && own.has(it) && !cleared.contains(it);
        if !profile.features.keys().any(is_shared) && lab.failing(&example, symptom)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn prints_nothing(program: &Program) -> bool {
    Study::of(program).is_some_and(|study| study.execution.printed.is_empty())
}

/// Shrinks while the budget lasts, and says whether the witness is small by then.
fn shrunk(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
    known: &[Feature],
) -> Made<(Tried, Program, bool)> {
    let language = &case.specimen.language;
    let standing = Standing::of(case.text(), language);
    let is_allowed = |text: &str| {
        let can_tell = language.is_bundled && language.stage != Stage::Lex;
        standing.allows(text)
            && (!can_tell || cminus::analyse(text, language.stage).is_ok() == case.is_valid())
    };
    // A flaw must stay in the same kind of place.
    let items = |tried: &Tried| -> Vec<Option<Item>> {
        let is_wanted = |flaw: &Flaw| matches!(symptom, Symptom::Flaw(wanted) if wanted == flaw);
        let findings = tried.outcome.findings().iter().filter(|found| is_wanted(&found.flaw));
        findings.map(|found| found.item.clone()).collect()
    };
    let is_miscompiled = *symptom == Symptom::Miscompiles { loads: true };
    // What a compiled program has says little of whether it will fail.
    let can_guide = case.is_valid() && !is_miscompiled;
    let (wanted, is_mute) = (items(case), can_guide && !matches!(symptom, Symptom::Flaw(_)));
    let is_alike = |tried: &Tried| {
        tried.shows(symptom)
            && items(tried).iter().all(|item| wanted.contains(item))
            && (case.specimen.test.demand.is_open || !tried.specimen.test.demand.is_open)
    };
    let stdin = case.specimen.test.stdin.to_string();
    let mut program = Program { stdin, ..mend::program(case.text(), language) };
    let (mut smallest, mut halt) = (case.clone(), None);
    lab.with_share(RUNS_FOR_TWIN, |lab| {
        let mut holds = |candidate: &Program, is_guided: bool| {
            let text = &candidate.source();
            if !is_allowed(text) {
                return Ok(false);
            }
            // A wrong number says more than a trap does, and mostly needs a program that prints.
            let is_clear = |it: &Tried| it.outcome.verdict == Verdict::WrongOutput;
            if is_miscompiled
                && is_clear(&smallest)
                && !is_small(&smallest)
                && prints_nothing(candidate)
            {
                return Ok(false);
            }
            if is_guided || is_mute {
                let profile = Profile::of_program(candidate, language);
                let is_harmless = is_guided
                    && !lab.cleared(symptom).keeps_suspect(case.specimen.profile(), &profile);
                let is_gained = |it: &Feature| profile.has(it) && !case.specimen.profile().has(it);
                if is_harmless
                    || known.iter().any(is_gained)
                    || (is_mute && leads_astray(lab, &profile, case, symptom)?)
                {
                    return Ok(false);
                }
            }
            let tried = lab.run_if(text, &candidate.stdin, case.is_valid())?.filter(is_alike);
            let tried = tried.filter(|tried| is_clear(tried) || !is_clear(&smallest));
            Ok(tried.map(|tried| smallest = tried).is_some())
        };
        // A program without the case's suspects would most likely pass, so at first none is run.
        for is_guided in [true, false].into_iter().filter(|is_guided| !is_guided || can_guide) {
            program = reduce(program.clone(), language, &mut |candidate| {
                holds(candidate, is_guided).map_err(|error| halt = Some(error)).ok()
            });
        }
    });
    match halt {
        Some(failed @ Halt::Failed(_)) => Err(failed),
        _ => {
            let is_done = halt.is_none() || is_small(&smallest);
            Ok((smallest, program, is_done))
        }
    }
}
