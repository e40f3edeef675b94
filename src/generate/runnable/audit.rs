//! What a suite for code generators cannot catch, and where it is unfair.

use std::collections::BTreeSet;

use super::{Feature, Runnable};
use crate::cminus::run::{self, Limits, Unspecified};
use crate::generate::audit::Case;
use crate::text::Span;

pub struct Audit {
    pub features: usize,
    pub gaps: Vec<Feature>,
    /// Positions of the programs that rely on something unspecified, with the first such place.
    pub open: Vec<(usize, Unspecified, Span)>,
}

impl Audit {
    pub fn of(cases: &[Case]) -> Self {
        let features_of = |case: &Case| Feature::of(&Runnable::stored(case.source, case.stdin));
        let covered: BTreeSet<Feature> =
            cases.iter().filter(|case| case.counts).flat_map(features_of).collect();
        let reliance = |(position, case): (usize, &Case)| {
            let execution = run::execute(case.source, case.stdin, Limits::default()).ok()?;
            execution.unspecified.map(|(kind, span)| (position, kind, span))
        };
        let (features, mut gaps) = (Feature::all().len(), Feature::all());
        gaps.retain(|feature| !covered.contains(feature));
        Self { features, gaps, open: cases.iter().enumerate().filter_map(reliance).collect() }
    }

    /// Programs that close the gaps, and the gaps for which `is_usable` took none.
    pub fn close<E>(
        &self,
        is_usable: &mut dyn FnMut(&Runnable) -> Result<bool, E>,
    ) -> Result<(Vec<Runnable>, Vec<Feature>), E> {
        let (mut programs, mut left) = (Vec::new(), Vec::new());
        // Each gap gets a program of its own, since in another's it may change no output.
        for &gap in &self.gaps {
            let mut found = None;
            for program in (0..3).filter_map(|seed| gap.example(seed)) {
                if is_usable(&program)? {
                    found = Some(program);
                    break;
                }
            }
            left.extend(found.is_none().then_some(gap));
            programs.extend(found.filter(|program| !programs.contains(program)));
        }
        Ok((programs, left))
    }
}
