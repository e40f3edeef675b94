//! Typical mistakes, each with what a case must have to expose it.
//!
//! They are described, not implemented: the bundled parser has no switch that makes it wrong.

use crate::cminus::grammar::{Rule, Site};
use crate::cminus::habit::Habit;
use crate::cminus::profile::{Measure, Pattern, Refusal, Slip, Slot, Spelling, Trait};
use crate::cminus::token::Kind;

use super::audit::Goal;

const fn has(found: Trait) -> Goal {
    Goal::Trait(found)
}

const fn spelling(spelling: Spelling) -> Goal {
    has(Trait::Spelling(spelling))
}

const fn pattern(pattern: Pattern) -> Goal {
    has(Trait::Pattern(pattern))
}

const fn pair(first: Kind, second: Kind) -> Goal {
    has(Trait::Pair(first, second))
}

const fn refusal(refusal: Refusal) -> Goal {
    has(Trait::Refusal(refusal))
}

const fn habit(habit: Habit) -> Goal {
    refusal(Refusal::Habit(habit))
}

/// A parser that does this gets full marks unless some case meets one of the goals.
pub const MISTAKES: &[(&str, &[Goal])] = &[
    (
        "groups `-` to the right",
        &[
            pair(Kind::Minus, Kind::Minus),
            pair(Kind::Minus, Kind::Plus),
            pair(Kind::Plus, Kind::Minus),
            pair(Kind::Plus, Kind::Plus),
        ],
    ),
    (
        "groups `/` to the right",
        &[
            pair(Kind::Slash, Kind::Slash),
            pair(Kind::Slash, Kind::Star),
            pair(Kind::Star, Kind::Slash),
            pair(Kind::Star, Kind::Star),
        ],
    ),
    ("groups `=` to the left", &[pair(Kind::Assign, Kind::Assign)]),
    ("gives `+` and `*` one precedence", &[has(Trait::Nested(Slot::SumRight, Rule::Product))]),
    (
        "binds a comparison tighter than `+`",
        &[
            has(Trait::Nested(Slot::ComparedLeft, Rule::Sum)),
            has(Trait::Nested(Slot::ComparedRight, Rule::Sum)),
        ],
    ),
    ("gives `else` to the outer `if`", &[pattern(Pattern::DanglingElse)]),
    ("swaps the branches of `if`", &[pattern(Pattern::DifferentBranches)]),
    ("loses or misplaces a third argument", &[pattern(Pattern::ThreeArguments)]),
    ("forgets the marker of an array parameter", &[has(Trait::Rule(Rule::ArrayParam))]),
    ("marks every parameter after an array as one", &[pattern(Pattern::ScalarParamAfterArray)]),
    ("prints `[;]` inside `return;`", &[has(Trait::Rule(Rule::ReturnNothing))]),
    ("leaves out an empty `[args]`", &[has(Trait::Rule(Rule::NoArgs))]),
    ("takes size 0 to mean no array", &[spelling(Spelling::ZeroSize)]),
    (
        "allows no assignment as an argument",
        &[
            has(Trait::Nested(Slot::FirstArgument, Rule::Assignment)),
            has(Trait::Nested(Slot::LaterArgument, Rule::Assignment)),
        ],
    ),
    (
        "allows no assignment as a condition",
        &[
            has(Trait::Nested(Slot::IfCondition, Rule::Assignment)),
            has(Trait::Nested(Slot::LoopCondition, Rule::Assignment)),
        ],
    ),
    ("allows no declaration in an inner block", &[pattern(Pattern::InnerLocals)]),
    ("takes `iffy` for `if` and `fy`", &[spelling(Spelling::KeywordPrefix)]),
    ("ignores the letter case of keywords", &[spelling(Spelling::CapitalisedKeyword)]),
    ("allows no digit in a name", &[spelling(Spelling::DigitInName)]),
    (
        "allows no capital in a name",
        &[spelling(Spelling::CapitalInName), spelling(Spelling::LeadingCapital)],
    ),
    ("does not skip tabs", &[spelling(Spelling::Tab)]),
    ("reads the `-1` of `a-1` as one number", &[spelling(Spelling::TightSign)]),
    ("misses the end of a comment at `**/`", &[spelling(Spelling::StarsAtClose)]),
    ("ends a comment at `/*/`", &[spelling(Spelling::SlashAtOpen)]),
    ("lets comments nest", &[spelling(Spelling::OpenerInComment)]),
    ("runs a comment to the last `*/` of the line", &[spelling(Spelling::CodeBetweenComments)]),
    ("hangs on an unclosed comment", &[refusal(Refusal::UnclosedComment)]),
    (
        "takes an unclosed comment for the end of the file",
        &[refusal(Refusal::UnclosedCommentAtEnd)],
    ),
    ("skips characters that are not C-", &[refusal(Refusal::SkippableStray)]),
    ("allows `_` in names", &[refusal(Refusal::StrayInWord('_'))]),
    ("reads `1b` as a number or a name", &[habit(Habit::NumberThenName)]),
    ("allows `//` comments", &[habit(Habit::LineComment)]),
    ("allows a unary minus", &[habit(Habit::UnaryMinus)]),
    ("lets comparisons chain", &[habit(Habit::ChainedComparison)]),
    ("allows a declaration after a statement", &[habit(Habit::LateDeclaration)]),
    ("allows a call as the target of `=`", &[refusal(Refusal::Misused(Rule::Call, Kind::Assign))]),
    ("allows a comma after the last argument", &[habit(Habit::TrailingArgComma)]),
    (
        "ignores what follows the last declaration",
        &[
            refusal(Refusal::Trailing(Kind::CloseBrace)),
            refusal(Refusal::Trailing(Kind::Id)),
            refusal(Refusal::Trailing(Kind::Semicolon)),
        ],
    ),
    (
        "hangs on a block that is never closed",
        &[refusal(Refusal::At(Site::InBlock, Slip::CutShort))],
    ),
    ("holds at most 20 statements in a block", &[Goal::Size(Measure::Statements, 21)]),
    ("holds at most 10 arguments", &[Goal::Size(Measure::Arguments, 11)]),
    ("cuts names to 32 characters", &[Goal::Size(Measure::NameLength, 33)]),
    ("keeps numbers in 16 bits", &[Goal::Size(Measure::NumberValue, 65_536)]),
    ("reads the file into a 4 KB buffer", &[Goal::Size(Measure::Bytes, 4_097)]),
];
