//! What a program asks of a code generator. A suite that lacks a feature cannot catch its bugs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::contrast::{self, Construct, Contrast, Family, Place, Storage};
use super::syntax::{Form, Operator, Site};
use super::{NameKind, Programs, Runnable, Study};
use crate::cminus::run::Seen;

/// Names and declarations count where they are written; everything else only if it is executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Feature {
    Operator(Operator),
    /// `<`, `<=`, `>` or `>=` between equal values.
    EqualOperands(Operator),
    /// A global or a function with such a name.
    GlobalName(NameKind),
    /// An expression in which ten operands wait at once.
    DeeperThanRegisters,
    /// A variable of a recursive function that is read after the function has called itself.
    LocalAfterRecursion,
    Has(Contrast),
}

const CONTRASTS: [Contrast; 32] = [
    Contrast::Input,
    Contrast::Storage(Storage::GlobalVariable),
    Contrast::Storage(Storage::GlobalArray),
    Contrast::Storage(Storage::LocalArray),
    Contrast::BlockVariable,
    Contrast::Shadowing,
    Contrast::Construct(Construct::Else),
    Contrast::Construct(Construct::NestedIf),
    Contrast::Construct(Construct::Loop),
    Contrast::Construct(Construct::NestedLoop),
    Contrast::ConditionAboveOne,
    Contrast::Negative(Place::Condition),
    Contrast::Negative(Place::LeftOperand(Family::Quotient)),
    Contrast::Negative(Place::LeftOperand(Family::Comparison)),
    Contrast::LargeConstant,
    Contrast::AssignmentValue,
    Contrast::RepeatedVariable,
    Contrast::Parameters(2),
    Contrast::Parameters(6),
    Contrast::AssignedParameter,
    Contrast::ArrayParameter,
    Contrast::ArrayPassedOn,
    Contrast::Call(Place::FirstArgument),
    Contrast::Call(Place::LaterArgument),
    Contrast::Call(Place::RightOperand(Family::Sum)),
    Contrast::Call(Place::Index),
    Contrast::Call(Place::StoredInElement),
    Contrast::Recursion,
    Contrast::EarlyReturn,
    Contrast::ReturnInBlock,
    Contrast::ReturnInLoop,
    Contrast::LongExpression,
];

impl Feature {
    pub fn all() -> Vec<Self> {
        use Operator::*;
        let mut all: Vec<_> = Operator::VARIANTS.iter().copied().map(Self::Operator).collect();
        all.extend([Less, LessEqual, Greater, GreaterEqual].map(Self::EqualOperands));
        all.extend(CONTRASTS.map(Self::Has));
        all.extend([Self::DeeperThanRegisters, Self::LocalAfterRecursion]);
        all.extend([NameKind::Mnemonic, NameKind::Label].map(Self::GlobalName));
        all
    }

    /// A program that is invalid, endless or huge has none.
    pub fn of(program: &Runnable) -> BTreeSet<Self> {
        let Some(study) = Study::of(program) else { return BTreeSet::new() };
        let (all, mut found) = (Self::all(), BTreeSet::new());
        for site in study.tree.sites() {
            if site.node.declares() || site.node.seen.times > 0 {
                let contrasts = contrast::at(&site);
                found.extend(all.iter().filter(|feature| feature.is_at(&site, &contrasts)));
            }
        }
        found
    }

    /// A small fair program that has the feature. It is not shrunk, as it must go on printing
    /// whatever the feature could spoil.
    pub fn example(self, seed: u64) -> Option<Runnable> {
        const SEARCHED: usize = 3000;
        let having =
            Programs::new(seed).take(SEARCHED).filter(|program| Self::of(program).contains(&self));
        having.take(3).min_by_key(Runnable::tokens)
    }

    fn is_at(self, site: &Site, contrasts: &[Contrast]) -> bool {
        let node = site.node;
        match self {
            Self::Operator(operator) => node.form == Form::Binary(operator),
            Self::EqualOperands(operator) if node.form == Form::Binary(operator) => {
                let (left, right) = (node.children[0].seen, node.children[1].seen);
                // Only these values are known to have met.
                let is_constant_and_met = |one: Seen, other: Seen| {
                    one.least == one.most && [other.least, other.most].contains(&one.first)
                };
                left.first == right.first
                    || left.last == right.last
                    || is_constant_and_met(left, right)
                    || is_constant_and_met(right, left)
            }
            Self::EqualOperands(_) => false,
            Self::GlobalName(kind) => {
                site.ancestors.len() == 1 && NameKind::of(&node.name) == Some(kind)
            }
            Self::DeeperThanRegisters => contrast::spine(node, 1).len() >= 10,
            Self::LocalAfterRecursion => site.function().is_some_and(|function| {
                let is_own = || function.declaration_of(node).is_some();
                // Ids are in the order of evaluation.
                let follows_call = || {
                    function
                        .has(|call| call.uses(function) && call.seen.times > 0 && call.id < node.id)
                };
                node.form == Form::Variable && site.is_value() && follows_call() && is_own()
            }),
            Self::Has(wanted) => contrasts.iter().any(|&found| wanted.covers(found)),
        }
    }
}
