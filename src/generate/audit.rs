//! What a suite cannot catch.

use std::collections::BTreeMap;

use super::mistakes::MISTAKES;
use crate::cminus::Stage;
use crate::cminus::corner::Corner;
use crate::cminus::grammar::{Rule, Site};
use crate::cminus::habit::Habit;
use crate::cminus::profile::intruder::INTRUDERS;
use crate::cminus::profile::{Measure, Profile, Refusal, Sizes, Slip, Slot, Spelling, Trait};
use crate::cminus::semantics::Broken;
use crate::cminus::token::Kind;

/// Something that some case should have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Trait(Trait),
    /// At least this much.
    Size(Measure, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    Productions,
    OperatorPairs,
    LexicalRules,
    Sizes,
    RejectionPoints,
}

impl Area {
    pub fn title(self) -> &'static str {
        match self {
            Self::Productions => "Productions",
            Self::OperatorPairs => "Operator pairs",
            Self::LexicalRules => "Lexical rules",
            Self::Sizes => "Sizes",
            Self::RejectionPoints => "Rejection points",
        }
    }
}

impl Goal {
    pub fn area(self) -> Area {
        match self {
            Self::Size(..) => Area::Sizes,
            Self::Trait(Trait::Pair(..)) => Area::OperatorPairs,
            Self::Trait(Trait::Spelling(_) | Trait::Token(_)) => Area::LexicalRules,
            Self::Trait(Trait::Refusal(_)) => Area::RejectionPoints,
            Self::Trait(_) => Area::Productions,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Trait(found) => found.describe(),
            Self::Size(measure, size) => measure.with_number(size),
        }
    }

    /// An invalid case tests only its own refusal: nothing else in it has to be got right.
    pub fn is_met_by(self, profile: &Profile, valid: bool) -> bool {
        match self {
            Self::Trait(found @ Trait::Refusal(_)) => {
                profile.has(found)
                    && (!valid || profile.fault.is_none() && profile.semantic_fault.is_none())
            }
            Self::Trait(found) => valid && profile.has(found),
            Self::Size(measure, size) => valid && profile.sizes.get(measure) >= size,
        }
    }

    /// Everything that a suite for this phase should cover.
    pub fn all(stage: Stage) -> Vec<Goal> {
        // The characters that scanners most often take into a name, a number or an operator.
        let strays = ['@', '$', '_', '!', '#', '\\', 'é'].map(Refusal::Stray);
        let lexical = strays.into_iter().chain([Refusal::UnclosedComment]);
        let sizes = |measures: &[Measure]| {
            measures.iter().map(|&measure| Self::Size(measure, measure.bound())).collect::<Vec<_>>()
        };
        if stage == Stage::Lex {
            let spellings = Spelling::ALL.iter().copied().map(Trait::Spelling);
            let traits = Kind::OPERATORS
                .into_iter()
                .chain(Kind::KEYWORDS)
                .map(Trait::Token)
                .chain(spellings)
                .chain(lexical.map(Trait::Refusal));
            return traits
                .map(Self::Trait)
                .chain(sizes(&[
                    Measure::NameLength,
                    Measure::CommentLength,
                    Measure::LineLength,
                    Measure::Lines,
                    Measure::Bytes,
                ]))
                .collect();
        }
        let mut refusals: Vec<Refusal> = lexical
            .chain([Refusal::UnclosedCommentAtEnd, Refusal::SkippableStray, Refusal::StrayAtEnd])
            .collect();
        refusals.extend(['_', '.', '$'].map(Refusal::StrayInWord));
        refusals.extend(['!', '%', '&', '|'].map(Refusal::StrayAsOperator));
        refusals.extend(Habit::ALL.iter().copied().map(Refusal::Habit));
        // Parsers have separate code for each of these places, so each can be lax on its own.
        for (habit, sites) in [
            (Habit::TwoDimensions, &[Site::AfterParam][..]),
            (Habit::VoidAmongParams, &[Site::AfterVoidParams, Site::ParamName]),
            (Habit::KeywordAsName, &[Site::GlobalName, Site::LocalName, Site::ParamName]),
        ] {
            refusals.extend(sites.iter().map(|&site| Refusal::HabitAt(habit, site)));
        }
        for &(intruder, _, _, sites) in INTRUDERS {
            for &site in sites {
                refusals.push(Refusal::Intruder(intruder, site, false));
                if site.rule() == Rule::ArrayDeclaration {
                    refusals.push(Refusal::Intruder(intruder, site, true));
                }
            }
        }
        let is_no_target = |rule: &&Rule| !Slot::Target.admits().contains(rule);
        for &rule in
            Slot::ComparedLeft.admits().iter().chain(&[Rule::Comparison]).filter(is_no_target)
        {
            refusals.push(Refusal::Misused(rule, Kind::Assign));
        }
        for &rule in Slot::ProductRight.admits().iter().filter(|&&rule| rule != Rule::Variable) {
            refusals.extend(
                [Kind::OpenParen, Kind::OpenBracket].map(|kind| Refusal::Misused(rule, kind)),
            );
        }
        refusals.extend([Kind::CloseBrace, Kind::Semicolon, Kind::Id].map(Refusal::Trailing));
        refusals.extend(
            [(false, false), (false, true), (true, false), (true, true)]
                .map(|(first, second)| Refusal::Chain(first, second)),
        );
        refusals.extend(
            Site::ALL
                .iter()
                .flat_map(|&site| slips_at(site).map(move |slip| Refusal::At(site, slip))),
        );
        let uncontested = Broken::ALL.iter().copied().filter(|broken| {
            stage == Stage::Check
                && !matches!(broken, Broken::VoidParameter | Broken::NumberTooLarge)
        });
        refusals.extend(uncontested.map(Refusal::Semantic));
        let traits =
            Trait::of_valid_programs().into_iter().chain(refusals.into_iter().map(Trait::Refusal));
        traits.map(Self::Trait).chain(sizes(Measure::ALL)).collect()
    }
}

/// A missing token is tested everywhere, a wrong one where any word or closer might be let
/// through, and the end of the file where parsers loop.
fn slips_at(site: Site) -> impl Iterator<Item = Slip> {
    use Site::*;
    let takes_word = matches!(
        site,
        FirstDeclaration
            | GlobalName
            | LocalName
            | ArraySize
            | FirstParam
            | ParamName
            | AfterArraySize
            | AfterIndex
            | AfterParenthesised
            | AfterExpression
    );
    let loops = matches!(
        site,
        FirstDeclaration
            | InBlock
            | AfterParam
            | NextParam
            | AfterArg
            | NextArg
            | AfterExpression
            | AfterParenthesised
            | AfterIndex
            | AfterAddop
    );
    [(true, Slip::Missing), (takes_word, Slip::Wrong), (loops, Slip::CutShort)]
        .into_iter()
        .filter_map(|(applies, slip)| applies.then_some(slip))
}

pub struct Audit<'a> {
    /// For each area, how many goals it has and those that no case meets.
    pub areas: BTreeMap<Area, (usize, Vec<Goal>)>,
    /// The largest sizes among valid cases.
    pub largest: Sizes,
    /// Typical mistakes that would get full marks.
    pub mistakes: Vec<&'static str>,
    /// Groups of cases with the same text.
    pub duplicates: Vec<Vec<&'a str>>,
    pub contested: BTreeMap<Corner, Vec<&'a str>>,
    pub invalid: usize,
}

/// As much of a suite's case as an audit looks at.
pub struct Case<'a> {
    pub name: &'a str,
    /// In the front end's spelling.
    pub source: &'a str,
    pub stdin: &'a str,
    pub valid: bool,
    /// A case that counts for nothing catches nothing.
    pub counts: bool,
}

impl<'a> Audit<'a> {
    pub fn of(cases: &[Case<'a>], stage: Stage) -> Self {
        let mistakes = MISTAKES.iter().filter(|_| stage != Stage::Lex);
        let goals = Goal::all(stage);
        let mut open: Vec<Goal> =
            goals.iter().chain(mistakes.clone().flat_map(|(_, goals)| *goals)).copied().collect();
        let (mut largest, mut contested, mut by_text) =
            (Sizes::default(), BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for case in cases {
            let profile = Profile::at_stage(case.source, stage);
            open.retain(|goal| !case.counts || !goal.is_met_by(&profile, case.valid));
            if case.valid {
                largest.include(&profile.sizes);
            }
            Corner::of(case.source, stage)
                .into_iter()
                .for_each(|corner| contested.entry(corner).or_default().push(case.name));
            by_text.entry(case.source).or_default().push(case.name);
        }
        let mut areas = BTreeMap::<Area, (usize, Vec<Goal>)>::new();
        for goal in goals {
            let (count, gaps) = areas.entry(goal.area()).or_default();
            *count += 1;
            gaps.extend(open.contains(&goal).then_some(goal));
        }
        Self {
            areas,
            largest,
            mistakes: mistakes
                .filter(|(_, goals)| goals.iter().all(|goal| open.contains(goal)))
                .map(|(mistake, _)| *mistake)
                .collect(),
            duplicates: by_text.into_values().filter(|names| names.len() > 1).collect(),
            contested,
            invalid: cases.iter().filter(|case| !case.valid).count(),
        }
    }

    pub fn gaps(&self) -> Vec<Goal> {
        self.areas.values().flat_map(|(_, gaps)| gaps).copied().collect()
    }
}
