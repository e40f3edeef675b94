//! The places where the parser can refuse a program.

macro_rules! sites {
    ($($site:ident: $expected:literal $place:literal $filler:literal,)*) => {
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
        }
    };
}

sites! {
    FirstDeclaration: "`int` or `void`" "at the start of the program" "int",
    NextDeclaration: "`int`, `void` or the end of the file"
        "after a declaration" "int",
    GlobalName: "a name" "after the type of a declaration" "x",
    AfterGlobalName: "`;`, `[` or `(`" "after a declared name" ";",
    LocalName: "a name" "after the type of a local variable" "x",
    AfterLocalName: "`;` or `[`" "after the name of a local variable" ";",
    ArraySize: "a number" "as the size of an array" "1",
    AfterArraySize: "`]`" "after the size of an array" "]",
    AfterArray: "`;`" "after an array declaration" ";",
    FirstParam: "`void` or a parameter" "after the `(` of a function" "int",
    AfterVoidParams: "`)`" "after `void` in a parameter list" ")",
    NextParam: "a parameter" "after `,` in a parameter list" "int",
    ParamName: "a name" "after the type of a parameter" "x",
    ParamBracket: "`]`" "after the `[` of a parameter" "]",
    AfterParam: "`,` or `)`" "after a parameter" ")",
    FunctionBody: "`{`" "to start the body of a function" "{",
    InBlock: "a statement or `}`" "in a block" "}",
    AfterIf: "`(`" "after `if`" "(",
    IfCondition: "an expression" "as the condition of `if`" "1",
    AfterIfCondition: "`)`" "after the condition of `if`" ")",
    ThenBranch: "a statement" "as the branch of `if`" ";",
    ElseBranch: "a statement" "after `else`" ";",
    AfterWhile: "`(`" "after `while`" "(",
    WhileCondition: "an expression" "as the condition of `while`" "1",
    AfterWhileCondition: "`)`" "after the condition of `while`" ")",
    LoopBody: "a statement" "as the body of `while`" ";",
    AfterReturn: "an expression or `;`" "after `return`" ";",
    AfterReturnValue: "`;`" "after the returned value" ";",
    AfterExpression: "`;`" "after an expression" ";",
    AfterAssign: "an expression" "after `=`" "1",
    AfterRelop: "an operand" "after a comparison operator" "1",
    AfterAddop: "an operand" "after `+` or `-`" "1",
    AfterMulop: "an operand" "after `*` or `/`" "1",
    InParentheses: "an expression" "after `(`" "1",
    AfterParenthesised: "`)`" "after an expression in parentheses" ")",
    Index: "an expression" "as an index" "1",
    AfterIndex: "`]`" "after an index" "]",
    FirstArg: "an argument or `)`" "after the `(` of a call" ")",
    NextArg: "an argument" "after `,` in a call" "1",
    AfterArg: "`,` or `)`" "after an argument" ")",
}
