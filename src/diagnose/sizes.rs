//! Failures that come from a size, and the threshold at which they start.

use super::lab::{Lab, Made, Tried};
use super::rewrite;
use super::witness::Contrast;
use crate::cminus::profile::Measure;
use crate::generate::sized;
use crate::record::{Symptom, Trigger};

/// Below this, a count is a matter of grammar and not of a buffer.
pub const LEAST_SIZE: u64 = 4;

/// Measures of the text as a whole. A program that is large in any way is large in these too, so
/// they are tried first, with nothing in the program but white space.
const OF_TEXT: [Measure; 3] = [Measure::Bytes, Measure::LineLength, Measure::Lines];

/// The plainest program of this size.
fn program(measure: Measure, size: u64) -> String {
    const MAIN: &str = "void main(void) { }";
    let padding = (size as usize).saturating_sub(MAIN.len());
    match measure {
        Measure::Bytes => {
            let lines = (2..=padding).map(|left| if left % 64 == 2 { '\n' } else { ' ' });
            format!("{}{MAIN}\n", lines.collect::<String>())
        }
        Measure::LineLength => format!("{:padding$}{MAIN}\n", ""),
        Measure::Lines => format!("{}{MAIN}\n", "\n".repeat((size as usize).saturating_sub(1))),
        _ => sized::plainest(measure, size),
    }
}

/// Tries the plainest program of each size in which the case exceeds all that went well. That
/// takes a few runs, where cutting the case down piece by piece would take hundreds.
pub fn find(lab: &mut Lab, case: &Tried, symptom: &Symptom) -> Made<Option<(Tried, Contrast)>> {
    search(lab, case, symptom, 1)
}

/// An overflow does harm by chance when it is small, and always when it is large.
pub fn behind_chance(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
) -> Made<Option<(Tried, Contrast)>> {
    let found = search(lab, case, symptom, 2)?;
    Ok(found.filter(|(_, (trigger, _))| rewrite::is_in(trigger, &case.specimen)))
}

fn search(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
    growth: u64,
) -> Made<Option<(Tried, Contrast)>> {
    let sizes = &case.specimen.profile().sizes;
    let others = Measure::ALL.iter().copied().filter(|measure| !OF_TEXT.contains(measure));
    for measure in OF_TEXT.into_iter().chain(others) {
        let size = sizes.get(measure).saturating_mul(growth);
        let known_good = lab.cleared(symptom).sizes.get(measure);
        let least = match measure {
            Measure::Bytes | Measure::LineLength | Measure::Tokens => 64,
            Measure::NumberValue | Measure::ArraySize => 100,
            _ => LEAST_SIZE,
        };
        if size <= known_good || size < least || size > i32::MAX as u64 {
            continue;
        }
        if lab.failing(&program(measure, size), symptom)?.is_none() {
            continue;
        }
        if let Some(found) =
            bisect(lab, symptom, measure, least - 2, size, &|size| program(measure, size))?
        {
            return Ok(Some(more_general(lab, symptom, measure, &found.0)?.unwrap_or(found)));
        }
    }
    Ok(None)
}

/// A limit on tokens is reached by any long list, and one on the tree's depth by any nesting.
fn more_general(
    lab: &mut Lab,
    symptom: &Symptom,
    measure: Measure,
    witness: &Tried,
) -> Made<Option<(Tried, Contrast)>> {
    let tokens = witness.specimen.profile().sizes.get(Measure::Tokens);
    let spread = |tokens| {
        let statements = "{ 1; 1; 1; 1; 1; 1; }\n".repeat(tokens as usize / 14 % 8);
        let groups = format!("{{\n{}}}\n", "{ 1; 1; 1; 1; 1; 1; }\n".repeat(8))
            .repeat(tokens as usize / 112);
        format!("void main(void) {{\n{groups}{statements}}}\n")
    };
    let is_particular = measure != Measure::Tokens && !OF_TEXT.contains(&measure);
    let size = witness.specimen.profile().sizes.get(measure);
    let has_less = |tried: &Tried| 2 * tried.specimen.profile().sizes.get(measure) < size;
    if is_particular
        && tokens > 64
        && lab.failing(&spread(2 * tokens), symptom)?.as_ref().is_some_and(has_less)
    {
        return bisect(lab, symptom, Measure::Tokens, 0, 2 * tokens, &spread);
    }
    Ok(None)
}

/// `make(high)` must show the symptom. `None` if `make(low)` does too, or the size is not what counts.
pub fn bisect(
    lab: &mut Lab,
    symptom: &Symptom,
    measure: Measure,
    low: u64,
    high: u64,
    make: &dyn Fn(u64) -> String,
) -> Made<Option<(Tried, Contrast)>> {
    let Some(mut twin) = lab.passing(&make(low), symptom)? else { return Ok(None) };
    let Some(mut witness) = lab.failing(&make(high), symptom)? else { return Ok(None) };
    let (mut good, mut harmless, mut bad) = (low, low, high);
    while bad - harmless > 1 {
        let middle = harmless.midpoint(bad);
        match lab.failing(&make(middle), symptom)? {
            Some(tried) => (bad, witness) = (middle, tried),
            None => harmless = middle,
        }
    }
    // Just past the end of a buffer, the harm may depend on addresses, which change in each run.
    let mut step = 1;
    while lab.differs_on_rerun(&witness, 4 * lab.reruns())?.is_some() {
        (bad, step) = (bad + step, 2 * step);
        lab.check_budget()?;
        match lab.failing(&make(bad), symptom)? {
            _ if step > 1024 => return Ok(None),
            tried => witness = tried.unwrap_or(witness),
        }
    }
    // Just below a crash, an overflow may do other damage, and the twin must be clear of that too.
    let (mut damaged, mut next) = (harmless + 1, harmless);
    while damaged - good > 1 {
        let is_as_good = |tried: &Tried| tried.outcome.passed() || !twin.outcome.passed();
        match lab.passing(&make(next), symptom)?.filter(is_as_good) {
            Some(tried) => (good, twin) = (next, tried),
            None => damaged = next,
        }
        next = good.midpoint(damaged);
    }
    while lab.differs_on_rerun(&twin, 2 * lab.reruns())?.is_some() {
        good = good.saturating_sub(1 + good / 8);
        let smaller = lab.passing(&make(good), symptom)?.filter(|_| good >= low.max(1));
        let Some(smaller) = smaller else { return Ok(None) };
        twin = smaller;
    }
    // A number may fail for a digit that it has.
    if matches!(measure, Measure::NumberValue | Measure::ArraySize) {
        for larger in [bad + 1, bad + bad / 9, bad + 11] {
            if lab.failing(&make(larger.min(i32::MAX as u64)), symptom)?.is_none() {
                return Ok(None);
            }
        }
    }
    let [failing, passing] =
        [&witness, &twin].map(|tried| tried.specimen.profile().sizes.get(measure));
    Ok((failing > passing)
        .then_some((witness, (Trigger::Size { measure, failing, passing }, twin))))
}
