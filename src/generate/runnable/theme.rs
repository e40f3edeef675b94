//! What a generated program may be about. Without any theme it only adds, subtracts and prints.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Theme {
    Products,
    Comparisons,
    NegativeValues,
    LargeConstants,
    Input,
    Globals,
    Branches,
    BareConditions,
    Loops,
    Blocks,
    Shadowing,
    LocalArrays,
    GlobalArrays,
    Calls,
    NestedCalls,
    ManyParameters,
    ArrayParameters,
    Recursion,
    EarlyReturns,
    AssignmentValues,
    DeepExpressions,
    LongExpressions,
    ManyLocals,
    LargeArrays,
    OddNames,
    IdleStatements,
}

impl Theme {
    /// The themes that this one needs. One from each list is taken.
    pub fn needs(self) -> &'static [&'static [Self]] {
        use Theme::*;
        match self {
            NegativeValues => &[&[Products, Comparisons]],
            BareConditions => &[&[Branches], &[Branches, Loops]],
            Shadowing => &[&[Blocks], &[Blocks, Globals], &[Blocks, Calls]],
            NestedCalls | ManyParameters | Recursion => &[&[Calls]],
            ArrayParameters => &[&[Calls], &[LocalArrays, GlobalArrays]],
            EarlyReturns => &[&[Calls], &[Branches, Blocks, Loops], &[Branches, Blocks]],
            LargeArrays => &[&[LocalArrays, LocalArrays, GlobalArrays], &[Calls, Globals]],
            OddNames => &[&[Globals], &[Calls], &[Branches, Loops]],
            _ => &[],
        }
    }
}
