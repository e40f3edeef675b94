//! The grammar as data: its productions, and the places where a program can be refused.
//!
//! The parser reports these productions, the generator expands them, and a profile reads from them
//! which constructs a place admits.

use itertools::Itertools;

use super::profile::Slot;
use super::token::Binding;

/// A symbol on the right of a production, and its place's name if a construct can vary there.
pub type Part = (&'static str, Option<Slot>);

macro_rules! rules {
    ($($rule:ident: $left:literal => $($symbol:literal $(@ $slot:ident)?)*;)*) => {
        /// A production of the BNF.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Rule { $($rule),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            pub fn left(self) -> &'static str {
                match self { $(Rule::$rule => $left),* }
            }

            pub fn parts(self) -> &'static [Part] {
                match self { $(Rule::$rule => &[$(($symbol, rules!(@ $($slot)?))),*]),* }
            }
        }
    };
    (@) => { None };
    (@ $slot:ident) => { Some(Slot::$slot) };
}

// `relop`, `addop`, `mulop` and `type-specifier` have one production here for all their tokens.
rules! {
    Program: "program" => "declaration-list";
    MoreDeclarations: "declaration-list" => "declaration-list" "declaration";
    FirstDeclaration: "declaration-list" => "declaration";
    GlobalVariable: "declaration" => "var-declaration";
    GlobalFunction: "declaration" => "fun-declaration";
    ScalarDeclaration: "var-declaration" => "type-specifier" "ID" ";";
    ArrayDeclaration: "var-declaration" => "type-specifier" "ID" "[" "NUM" "]" ";";
    Type: "type-specifier" => "int|void";
    Function: "fun-declaration" => "type-specifier" "ID" "(" "params" ")" "compound-stmt";
    SomeParams: "params" => "param-list";
    NoParams: "params" => "void";
    MoreParams: "param-list" => "param-list" "," "param";
    FirstParam: "param-list" => "param";
    ScalarParam: "param" => "type-specifier" "ID";
    ArrayParam: "param" => "type-specifier" "ID" "[" "]";
    Block: "compound-stmt" => "{" "local-declarations" "statement-list" "}";
    MoreLocals: "local-declarations" => "local-declarations" "var-declaration";
    NoLocals: "local-declarations" =>;
    MoreStatements: "statement-list" => "statement-list" "statement"@InBlock;
    NoStatements: "statement-list" =>;
    ExpressionStatement: "statement" => "expression-stmt";
    BlockStatement: "statement" => "compound-stmt";
    IfStatement: "statement" => "selection-stmt";
    WhileStatement: "statement" => "iteration-stmt";
    ReturnStatement: "statement" => "return-stmt";
    Evaluate: "expression-stmt" => "expression"@Statement ";";
    Empty: "expression-stmt" => ";";
    If: "selection-stmt" => "if" "(" "expression"@IfCondition ")" "statement"@Then;
    IfElse: "selection-stmt" =>
        "if" "(" "expression"@IfCondition ")" "statement"@ThenBeforeElse
        "else" "statement"@Else;
    While: "iteration-stmt" => "while" "(" "expression"@LoopCondition ")" "statement"@LoopBody;
    ReturnNothing: "return-stmt" => "return" ";";
    ReturnValue: "return-stmt" => "return" "expression"@Returned ";";
    Assignment: "expression" => "var"@Target "=" "expression"@Assigned;
    Simple: "expression" => "simple-expression";
    Variable: "var" => "ID";
    Element: "var" => "ID" "[" "expression"@Index "]";
    Comparison: "simple-expression" =>
        "additive-expression"@ComparedLeft "relop" "additive-expression"@ComparedRight;
    NoComparison: "simple-expression" => "additive-expression";
    Relop: "relop" => "OPERATOR";
    Sum: "additive-expression" => "additive-expression"@SumLeft "addop" "term"@SumRight;
    FirstTerm: "additive-expression" => "term";
    Addop: "addop" => "OPERATOR";
    Product: "term" => "term"@ProductLeft "mulop" "factor"@ProductRight;
    FirstFactor: "term" => "factor";
    Mulop: "mulop" => "OPERATOR";
    Parentheses: "factor" => "(" "expression"@Parenthesised ")";
    VarFactor: "factor" => "var";
    CallFactor: "factor" => "call";
    Number: "factor" => "NUM";
    Call: "call" => "ID" "(" "args" ")";
    SomeArgs: "args" => "arg-list";
    NoArgs: "args" =>;
    MoreArgs: "arg-list" => "arg-list" "," "expression"@LaterArgument;
    FirstArg: "arg-list" => "expression"@FirstArgument;
}

impl Rule {
    pub fn length(self) -> usize {
        self.parts().len()
    }

    /// The operators that this production applies or spells.
    pub fn binding(self) -> Option<Binding> {
        match self {
            Self::Assignment => Some(Binding::Assignment),
            Self::Comparison | Self::Relop => Some(Binding::Comparison),
            Self::Sum | Self::Addop => Some(Binding::Additive),
            Self::Product | Self::Mulop => Some(Binding::Multiplicative),
            _ => None,
        }
    }

    /// The productions that a symbol comes down to, past those that only pass on. A token has none.
    pub fn constructs(symbol: &str) -> Vec<Rule> {
        let mut found = Vec::new();
        for &rule in Self::ALL.iter().filter(|rule| rule.left() == symbol) {
            let below =
                if let [(only, _)] = rule.parts() { Self::constructs(only) } else { vec![] };
            found.extend(if below.is_empty() { vec![rule] } else { below });
        }
        found
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let right = match (self.parts(), self.binding()) {
            ([], _) => "ε".into(),
            ([_], Some(binding)) => binding.operators().iter().map(|it| it.spelling()).join("|"),
            (parts, _) => parts.iter().map(|(symbol, _)| symbol).join(" "),
        };
        write!(out, "{} → {right}", self.left())
    }
}

macro_rules! sites {
    ($($site:ident: $expected:literal $place:literal $filler:literal $rule:ident,)*) => {
        /// A place where the parser needs certain tokens, and says no to any other.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Site { $($site),* }

        impl Site {
            pub const ALL: &[Site] = &[$(Site::$site),*];

            pub fn expected(self) -> &'static str {
                match self { $(Site::$site => $expected),* }
            }

            pub fn place(self) -> &'static str {
                match self { $(Site::$site => $place),* }
            }

            /// The least text that satisfies the parser here.
            pub fn filler(self) -> &'static str {
                match self { $(Site::$site => $filler),* }
            }

            /// The production that is being read.
            pub fn rule(self) -> Rule {
                match self { $(Site::$site => Rule::$rule),* }
            }
        }
    };
}

sites! {
    FirstDeclaration: "`int` or `void`" "at the start of the program" "int" FirstDeclaration,
    NextDeclaration: "`int`, `void` or the end of the file"
        "after a declaration" "int" MoreDeclarations,
    GlobalName: "a name" "after the type of a declaration" "x" ScalarDeclaration,
    AfterGlobalName: "`;`, `[` or `(`" "after a declared name" ";" ScalarDeclaration,
    LocalName: "a name" "after the type of a local variable" "x" ScalarDeclaration,
    AfterLocalName: "`;` or `[`" "after the name of a local variable" ";" ScalarDeclaration,
    ArraySize: "a number" "as the size of an array" "1" ArrayDeclaration,
    AfterArraySize: "`]`" "after the size of an array" "]" ArrayDeclaration,
    AfterArray: "`;`" "after an array declaration" ";" ArrayDeclaration,
    FirstParam: "`void` or a parameter" "after the `(` of a function" "int" Function,
    AfterVoidParams: "`)`" "after `void` in a parameter list" ")" NoParams,
    NextParam: "a parameter" "after `,` in a parameter list" "int" MoreParams,
    ParamName: "a name" "after the type of a parameter" "x" ScalarParam,
    ParamBracket: "`]`" "after the `[` of a parameter" "]" ArrayParam,
    AfterParam: "`,` or `)`" "after a parameter" ")" MoreParams,
    FunctionBody: "`{`" "to start the body of a function" "{" Function,
    InBlock: "a statement or `}`" "in a block" "}" Block,
    AfterIf: "`(`" "after `if`" "(" If,
    IfCondition: "an expression" "as the condition of `if`" "1" If,
    AfterIfCondition: "`)`" "after the condition of `if`" ")" If,
    ThenBranch: "a statement" "as the branch of `if`" ";" If,
    ElseBranch: "a statement" "after `else`" ";" IfElse,
    AfterWhile: "`(`" "after `while`" "(" While,
    WhileCondition: "an expression" "as the condition of `while`" "1" While,
    AfterWhileCondition: "`)`" "after the condition of `while`" ")" While,
    LoopBody: "a statement" "as the body of `while`" ";" While,
    AfterReturn: "an expression or `;`" "after `return`" ";" ReturnNothing,
    AfterReturnValue: "`;`" "after the returned value" ";" ReturnValue,
    AfterExpression: "`;`" "after an expression" ";" Evaluate,
    AfterAssign: "an expression" "after `=`" "1" Assignment,
    AfterRelop: "an operand" "after a comparison operator" "1" Comparison,
    AfterAddop: "an operand" "after `+` or `-`" "1" Sum,
    AfterMulop: "an operand" "after `*` or `/`" "1" Product,
    InParentheses: "an expression" "after `(`" "1" Parentheses,
    AfterParenthesised: "`)`" "after an expression in parentheses" ")" Parentheses,
    Index: "an expression" "as an index" "1" Element,
    AfterIndex: "`]`" "after an index" "]" Element,
    FirstArg: "an argument or `)`" "after the `(` of a call" ")" Call,
    NextArg: "an argument" "after `,` in a call" "1" MoreArgs,
    AfterArg: "`,` or `)`" "after an argument" ")" MoreArgs,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cminus::Stage;
    use crate::cminus::derivation::{Derivation, Symbol};
    use crate::generate::Programs;

    #[test]
    fn the_parser_reports_exactly_these_productions() {
        let mut unseen = Rule::ALL.to_vec();
        for program in Programs::new(1, Stage::Parse).take(200) {
            let derivation = Derivation::of(&program.base).unwrap();
            for index in 0..derivation.steps.len() {
                let Some(rule) = derivation.rule(index) else { continue };
                unseen.retain(|&other| other != rule);
                for (child, (symbol, _)) in
                    derivation.children(index).into_iter().zip_eq(rule.parts())
                {
                    let fits = match derivation.steps[child].symbol {
                        Symbol::Rule(below) => below.left() == *symbol,
                        Symbol::Token(kind) if *symbol == "OPERATOR" => {
                            kind.binding() == rule.binding()
                        }
                        Symbol::Token(kind) => symbol.split('|').contains(&kind.spelling()),
                    };
                    assert!(fits, "{rule} at `{symbol}`");
                }
            }
        }
        assert_eq!(unseen, []);
    }
}
