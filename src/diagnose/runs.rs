//! Witnesses and twins for a code generator. They are made under the interpreter, so each has one
//! right output.

use super::lab::{Halt, Lab, Made, Tried};
use super::witness::{Contrast, is_as_fair};
use crate::exam::Specimen;
use crate::generate::runnable::{self, Contrast::Construct, Runnable};
use crate::record::{Symptom, Trigger};

const MAX_TWINS: usize = 40;

pub fn runnable(specimen: &Specimen) -> Runnable {
    Runnable::stored(&specimen.text, &specimen.test.stdin)
}

/// `None` if the failure goes with the program's comments or layout, and so is the front end's.
pub fn find(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
) -> Made<Option<(Tried, Option<Contrast>)>> {
    let Some(start) = runnable(&case.specimen).laid_out() else { return Ok(None) };
    let Some(mut witness) =
        lab.run_with(&start.source, &start.stdin)?.filter(|tried| tried.shows(symptom))
    else {
        return Ok(None);
    };
    let mut halt = None;
    lab.with_share(MAX_TWINS, |lab| {
        runnable::shrink(start, &mut |smaller| {
            if !is_as_fair(&case.specimen, &smaller.source) {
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
    let program = runnable(&witness.specimen);
    let (plain, telling): (Vec<_>, Vec<_>) = runnable::twins(&program)
        .into_iter()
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
        if let Some(twin) = tried.filter(|twin| twin.is_free_of(symptom)) {
            return Ok(Some((witness, Some((trigger, twin)))));
        }
    }
    // A witness that is not yet small may hold several bugs, so the lack of a twin says nothing.
    halt.map_or(Ok(Some((witness, None))), Err)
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
