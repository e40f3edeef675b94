//! Witnesses and twins for a code generator. They are made under the interpreter, so each has one
//! right output.

use super::lab::{Halt, Lab, Made, Tried};
use super::witness::Contrast;
use crate::exam::Specimen;
use crate::generate::runnable::{self, Runnable};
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
    for (contrast, twin) in
        runnable::twins(&runnable(&witness.specimen)).into_iter().take(MAX_TWINS)
    {
        if let Some(twin) =
            lab.run_with(&twin.source, &twin.stdin)?.filter(|twin| twin.is_free_of(symptom))
        {
            return Ok(Some((witness, Some((Trigger::Run(contrast), twin)))));
        }
    }
    Ok(Some((witness, None)))
}
