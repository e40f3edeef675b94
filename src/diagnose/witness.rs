//! From a failing case to the smallest program that fails in the same way.

use super::lab::{Halt, Lab, Made, Tried};
use super::{rewrite, runs, sizes, twin};
use crate::cminus::Stage;
use crate::cminus::corner::{Corner, Returning};
use crate::cminus::fault::Problem;
use crate::cminus::semantics::Broken;
use crate::cminus::{self, parser};
use crate::exam::Specimen;
use crate::generate::{Edit, Program, shrink};
use crate::phase::{Contract, Phase};
use crate::record::{Flaw, Item, Symptom, Test, Trigger};
use crate::text::Span;

/// What shrinking leaves of the budget for finding the twin.
const RUNS_FOR_TWIN: usize = 25;

/// The trigger, with the twin that lacks it.
pub type Contrast = (Trigger, Tried);

/// The witness gets none of the `known` triggers that the case lacks.
pub fn find(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
    known: Vec<Trigger>,
) -> Made<(Tried, Option<Contrast>)> {
    lab.stdin = case.specimen.test.stdin.clone();
    if lab.oracle.contract.phase.runs_programs() && case.is_valid() {
        match runs::find(lab, case, symptom)? {
            // A compiler's front end fails as a parser does.
            Some((witness, None))
                if !matches!(symptom, Symptom::Miscompiles { .. } | Symptom::Flaw(_)) =>
            {
                lab.stdin = witness.specimen.test.stdin.clone();
                return in_text(lab, &witness, symptom, known);
            }
            Some(found) => return Ok(found),
            None => {}
        }
    }
    in_text(lab, case, symptom, known)
}

fn in_text(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
    mut strangers: Vec<Trigger>,
) -> Made<(Tried, Option<Contrast>)> {
    // An invalid program may fail for something in its valid part.
    let mended = match draft(&case.specimen) {
        Program { base, edit: Some(_), .. } if !base.is_empty() => lab.failing(&base, symptom)?,
        _ => None,
    };
    let case = mended.as_ref().unwrap_or(case);
    if let Some((witness, contrast)) = sizes::find(lab, case, symptom)? {
        return Ok((witness, Some(contrast)));
    }
    let is_stranger = |trigger: &Trigger| {
        use Trigger::*;
        matches!(trigger, Construct(_) | Unbraced(_) | BareCondition | Number(_))
            && !rewrite::is_in(trigger, &case.specimen)
    };
    strangers.retain(is_stranger);
    let mut astray = None;
    loop {
        let (witness, draft) = shrunk(lab, case, symptom, &strangers)?;
        let contrast = match twin::find(lab, &witness, &draft, case, symptom) {
            // A wrong output is worth showing by itself.
            Err(Halt::Spent) if matches!(symptom, Symptom::Flaw(_)) => None,
            Err(Halt::Spent) => return astray.ok_or(Halt::Spent),
            contrast => contrast?,
        };
        match contrast {
            // Shrinking brought this in, and so may have run into another bug.
            Some((found, twin)) if is_stranger(&found) && !strangers.contains(&found) => {
                strangers.push(found.clone());
                astray = Some((witness, Some((found, twin))));
            }
            contrast => return Ok((witness, contrast)),
        }
    }
}

/// The program as the shrinker takes it: a valid base and, if it is invalid, an edit.
fn draft(specimen: &Specimen) -> Program {
    let text = &*specimen.text;
    let whole = || Edit { span: Span::default(), text: text.into() };
    match parser::parse(text) {
        Ok(_) => Program { base: text.into(), edit: None, topic: "" },
        Err(_) => rewrite::mend(text)
            .filter(|_| specimen.stage != Stage::Lex)
            .unwrap_or_else(|| Program { base: String::new(), edit: Some(whole()), topic: "" }),
    }
}

/// Whether a program gives a correct parser no reason to refuse it that the case does not give too.
/// Otherwise shrinking would end at a parser's semantic checks, or in a contested corner.
pub fn is_as_fair(case: &Specimen, text: &str) -> bool {
    case.stage == Stage::Lex || Standing::of(&case.text).allows(text)
}

struct Standing {
    is_fair: bool,
    problem: Option<Problem>,
    lacks_main: bool,
    corner: Option<Corner>,
    returning: Returning,
}

impl Standing {
    fn of(text: &str) -> Self {
        let words: String = text.split_whitespace().collect();
        Self {
            is_fair: is_fair(text),
            problem: cminus::analyse(text, Stage::Check).err().map(|fault| fault.problem),
            lacks_main: !words.contains("voidmain(void)"),
            corner: Corner::of(text, Stage::Check),
            returning: returning(text),
        }
    }

    fn allows(&self, text: &str) -> bool {
        if self.is_fair {
            return is_fair(text);
        }
        let same_problem = match cminus::analyse(text, Stage::Check).map_err(|fault| fault.problem)
        {
            Ok(_) => true,
            Err(Problem::Semantic(Broken::MainNotLast)) if self.lacks_main => true,
            Err(problem) => Some(problem) == self.problem,
        };
        same_problem
            && returning(text) >= self.returning
            && [None, self.corner].contains(&Corner::of(text, Stage::Check))
    }
}

fn returning(text: &str) -> Returning {
    parser::parse(text).map_or(Returning::Always, |ast| Returning::of(&ast))
}

fn is_fair(text: &str) -> bool {
    Program { base: text.into(), edit: None, topic: "" }.is_fair(Stage::Parse)
}

/// Shrinks while the budget lasts, through programs that have none of `strangers`.
fn shrunk(
    lab: &mut Lab,
    case: &Tried,
    symptom: &Symptom,
    strangers: &[Trigger],
) -> Made<(Tried, Program)> {
    let start = draft(&case.specimen);
    let (of_base, of_whole) = (Standing::of(&start.base), Standing::of(case.text()));
    let is_allowed = |candidate: &Program, text: &str| {
        let has_stranger = || {
            let test = Test { source: text.into(), ..Test::default() };
            let specimen = Specimen::new(test, false, &Contract::of(Phase::Parse));
            strangers.iter().any(|stranger| rewrite::is_in(stranger, &specimen))
        };
        case.specimen.stage == Stage::Lex
            || ((candidate.edit.is_none()
                || candidate.base.is_empty()
                || of_base.allows(&candidate.base))
                && of_whole.allows(text)
                && cminus::analyse(text, case.specimen.stage).is_ok() == case.is_valid()
                && (strangers.is_empty() || !has_stranger()))
    };
    // A flaw must stay in the same kind of place.
    let items = |tried: &Tried| -> Vec<Option<Item>> {
        let is_wanted = |flaw: &Flaw| matches!(symptom, Symptom::Flaw(wanted) if wanted == flaw);
        let findings = tried.outcome.findings().iter().filter(|found| is_wanted(&found.flaw));
        findings.map(|found| found.item.clone()).collect()
    };
    let wanted = items(case);

    let (mut smallest, mut halt) = (case.clone(), None);
    let draft = lab.with_share(RUNS_FOR_TWIN, |lab| {
        shrink::reduce(start, &mut |candidate| {
            let text = candidate.source();
            if !is_allowed(candidate, &text) {
                return Some(false);
            }
            let tried = lab.failing(&text, symptom).map_err(|error| halt = Some(error)).ok()?;
            let tried = tried.filter(|tried| items(tried).iter().all(|item| wanted.contains(item)));
            let tried = tried.filter(|tried| {
                case.specimen.test.demand.is_open || !tried.specimen.test.demand.is_open
            });
            Some(tried.map(|tried| smallest = tried).is_some())
        })
    });
    match halt {
        Some(failed @ Halt::Failed(_)) => Err(failed),
        _ => Ok((smallest, draft)),
    }
}
