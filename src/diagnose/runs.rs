//! Witnesses and twins for a code generator. They are made under the interpreter, so each has one
//! right output.

use itertools::Itertools;

use super::lab::{Contrast, Halt, Lab, Made, Tried};

use crate::generate::runnable::{self, Contrast::Construct, Runnable};
use crate::program::fair::Standing;
use crate::record::{Symptom, Trigger};

const MAX_TWINS: usize = 40;

/// `None` if the failure goes with the program's comments or layout, and so is the front end's.
pub fn find(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
) -> Made<Option<(Tried, Option<Contrast>)>> {
    let Some(start) = case.specimen.runnable().laid_out() else { return Ok(None) };
    let Some(mut witness) =
        lab.run_with(&start.source, &start.stdin)?.filter(|tried| tried.shows(symptom))
    else {
        return Ok(None);
    };
    let (mut halt, standing) = (None, Standing::of(case.text(), &case.specimen.language));
    lab.with_share(MAX_TWINS, |lab| {
        runnable::shrink(start, &mut |smaller| {
            if !standing.allows(&smaller.source) {
                return Some(false);
            }
            let tried = lab
                .run_with(&smaller.source, &smaller.stdin)
                .map_err(|error| halt = Some(error))
                .ok()?;
            Some(tried.filter(|tried| tried.shows(symptom)).map(|tried| witness = tried).is_some())
        })
    });
    if let Some(failed @ Halt::Failed(_)) = halt {
        return Err(failed);
    }
    let program = witness.specimen.runnable();
    // A twin may pass by luck, so what mostly goes well in the cases is the last to be blamed.
    let fifths_passed = |contrast| {
        let having =
            lab.cases().iter().filter(|case| case.is_valid() && case.specimen.asks(contrast));
        let (all, passed) =
            (having.clone().count(), having.filter(|case| case.outcome.passed()).count());
        5 * passed / (all + 1)
    };
    let (plain, telling): (Vec<_>, Vec<_>) = runnable::twins(&program)
        .into_iter()
        .sorted_by_cached_key(|(contrast, _)| fifths_passed(*contrast))
        .partition(|(contrast, _)| matches!(contrast, Construct(_)));
    let as_trigger = |(contrast, twin)| (Trigger::Run(contrast), twin);
    let own = |trigger: Trigger| without(&trigger, &program).map(|twin| (trigger, twin));
    // Which construct a front end refuses is better found along the grammar.
    let plain = plain.into_iter().filter(|_| matches!(symptom, Symptom::Miscompiles { .. }));
    let twins = own(Trigger::NegativeIndex)
        .into_iter()
        .chain(telling.into_iter().take(MAX_TWINS).map(as_trigger))
        .chain(own(Trigger::NegativeInput))
        .chain(plain.take(MAX_TWINS / 4).map(as_trigger));
    for (trigger, twin) in twins {
        let tried = lab.run_with(&twin.source, &twin.stdin)?;
        if let Some(twin) = tried.filter(|twin| twin.is_free_of(symptom))
            && !passed_by_luck(lab, &twin, symptom)?
        {
            return Ok(Some((witness, Some((trigger, twin)))));
        }
    }
    // A witness that is not yet small may hold several bugs, so the lack of a twin says nothing.
    halt.map_or(Ok(Some((witness, None))), Err)
}

fn passed_by_luck(lab: &mut Lab, twin: &Tried, symptom: &Symptom) -> Made<bool> {
    if *symptom == (Symptom::Miscompiles { loads: true }) {
        for retrial in runnable::retrials(&twin.specimen.runnable()) {
            if lab
                .run_with(&retrial.source, &retrial.stdin)?
                .is_some_and(|tried| tried.shows(symptom))
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// `None` if the program does not have the trigger.
pub fn without(trigger: &Trigger, program: &Runnable) -> Option<Runnable> {
    let changed = match trigger {
        Trigger::Run(contrast) => contrast.remove_from(program)?,
        Trigger::NegativeInput => {
            Runnable { stdin: program.stdin.replace('-', ""), ..program.clone() }
        }
        Trigger::NegativeIndex => program.without_negative_index()?,
        _ => return None,
    };
    (changed != *program).then_some(changed)
}
