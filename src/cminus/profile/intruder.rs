//! Tokens that a lax parser lets through at a certain place, though the grammar does not.

use crate::cminus::grammar::Site;
use crate::cminus::lexer::Lexer;
use crate::cminus::token::Token;

macro_rules! intruders {
    ($($intruder:ident: $wrong:literal for $right:literal at $($site:ident)*,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Intruder { $($intruder),* }

        /// The wrong text, a right one for its place, and the places. Parsers have separate code
        /// for each place, so each can be lax on its own.
        pub const INTRUDERS: &[(Intruder, &str, &str, &[Site])] =
            &[$((Intruder::$intruder, $wrong, $right, &[$(Site::$site),*])),*];
    };
}

// `x` stands for any name and `1` for any number.
intruders! {
    Declaration: "int x;" for ";" at InBlock ThenBranch ElseBranch LoopBody,
    ArrayDeclaration: "int x[1];" for ";" at InBlock,
    Assignment: "x = 1;" for "" at NextDeclaration,
    Block: "{ }" for "" at NextDeclaration,
    BareBody: "return;" for "{ }" at FunctionBody,
    BareCondition: "x" for "(x)" at AfterIf AfterWhile,
    EarlyElse: "else" for "; else" at ThenBranch,
    EarlyBrace: "}" for "; }" at ThenBranch ElseBranch LoopBody AfterLocalName AfterExpression
        AfterReturn AfterReturnValue,
    CommaOperator: "," for "+" at AfterExpression AfterIfCondition AfterWhileCondition AfterIndex
        AfterParenthesised AfterReturnValue,
    SpareComma: "," for "" at FirstArg NextArg FirstParam NextParam,
    NameWithoutComma: "x" for ", x" at AfterArg,
    ParamWithoutComma: "int" for ", int" at AfterParam,
    SemicolonForComma: ";" for "," at AfterParam,
    VoidArgument: "void)" for ")" at FirstArg,
    TypedArgument: "int x" for "x" at FirstArg,
    NegativeNumber: "-1" for "1" at AfterAssign AfterMulop ArraySize,
    NegatedName: "-x" for "x" at InBlock AfterAssign AfterMulop,
    NoSize: "]" for "1]" at ArraySize,
    NameAsSize: "x]" for "1]" at ArraySize,
    ParenthesisedSize: "(1)" for "1" at ArraySize,
    SumAsSize: "+ 1]" for "]" at AfterArraySize,
    NameAsParamSize: "x]" for "]" at ParamBracket,
    SecondSize: "[1];" for ";" at AfterArray,
    SecondName: ", x;" for ";" at AfterGlobalName AfterLocalName AfterArray,
    Initialiser: "= 1;" for ";" at AfterGlobalName AfterLocalName AfterArray,
    BracketsFirst: "[] x" for "x" at GlobalName LocalName ParamName,
}

impl Intruder {
    pub fn text(self) -> &'static str {
        INTRUDERS[self as usize].1
    }
}

/// The number of tokens in `text`, if `tokens` start with the same kinds.
pub fn length_at_start(text: &str, tokens: &[Token]) -> Option<usize> {
    Lexer::new(text).try_fold(0, |length, wanted| {
        (tokens.get(length)?.kind == wanted.kind).then_some(length + 1)
    })
}
