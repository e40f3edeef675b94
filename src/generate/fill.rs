//! Small cases that close a suite's gaps.

use super::audit::{Area, Goal};
use super::dice::Dice;
use super::{Program, Programs, shrink, sized, slug};
use crate::cminus::Stage;
use crate::cminus::profile::Profile;

/// Fixed, so that the same gaps get the same cases.
const SEED: u64 = 1;
const MAX_PROGRAMS: usize = 60_000;
/// More would save files, but make each case hard to read.
const MAX_GOALS_PER_CASE: usize = 8;

pub struct Filler {
    /// With its topic's folder.
    pub name: String,
    pub source: String,
}

/// The cases, and the gaps that remain. `is_agreed` may veto a program.
pub fn close<E>(
    mut gaps: Vec<Goal>,
    stage: Stage,
    is_agreed: &mut dyn FnMut(&str) -> Result<bool, E>,
) -> Result<(Vec<Filler>, Vec<Goal>), E> {
    let mut dice = Dice::new(SEED);
    // From the general to the particular: one large program often meets several sizes.
    let sizes = gaps.iter().rev().filter_map(|goal| {
        if let Goal::Size(measure, size) = *goal { Some((measure, size)) } else { None }
    });
    let large: Vec<_> = sizes
        .map(|(measure, size)| Program::valid(sized::program(measure, size, &mut dice), "sizes"))
        .collect();
    let others =
        Programs::new(SEED, stage).take(MAX_PROGRAMS).filter(|program| program.topic != "sizes");
    let met = |goals: &[Goal], program: &Program| {
        let (profile, valid) = (
            Profile::at_stage(&program.source(), stage),
            program.edit.is_none() || stage == Stage::Lex,
        );
        goals.iter().copied().filter(|goal| goal.is_met_by(&profile, valid)).collect::<Vec<_>>()
    };
    let (mut fillers, mut waited) = (Vec::new(), 0);
    for program in large.into_iter().chain(others) {
        if gaps.is_empty() {
            break;
        }
        // The last gaps are mostly rare refusals, and a profile is the dear part of the search.
        let may_help =
            |goal: &Goal| (goal.area() == Area::RejectionPoints) == program.edit.is_some();
        if stage != Stage::Lex && !gaps.iter().any(may_help) {
            continue;
        }
        let mut goals = met(&gaps, &program);
        goals.sort_by_key(|goal| {
            (program.topic != "sizes" || goal.area() != Area::Sizes, goal.area())
        });
        let Some(&first) = goals.first() else { continue };
        goals.retain(|goal| goal.area() == first.area());
        goals.truncate(MAX_GOALS_PER_CASE);
        // Hold out for a program that closes several gaps, and ask for less the longer none comes.
        let open = gaps.iter().filter(|goal| goal.area() == first.area()).count();
        let wanted = if matches!(first.area(), Area::Sizes | Area::RejectionPoints) {
            1
        } else {
            open.min(MAX_GOALS_PER_CASE).saturating_sub(waited / 60)
        };
        waited += 1;
        if goals.len() < wanted {
            continue;
        }
        let program = match first.area() {
            Area::Sizes => program,
            _ => shrink::shrink(program, stage, &mut |candidate| {
                Some(met(&goals, candidate).len() == goals.len())
            }),
        };
        if is_agreed(&program.source())? {
            let closed = met(&gaps, &program);
            gaps.retain(|goal| !closed.contains(goal));
            let more = if goals.len() > 1 && first.area() != Area::RejectionPoints {
                "-and-more"
            } else {
                ""
            };
            fillers.push(Filler {
                name: format!("{}/{}{more}", slug(first.area().title()), slug(&first.describe())),
                source: program.source(),
            });
        }
    }
    Ok((fillers, gaps))
}
