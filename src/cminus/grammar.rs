//! The grammar as data: its productions, and the places where a program can be refused.

macro_rules! rules {
    ($($rule:ident: $left:literal => $right:literal,)*) => {
        /// A production of the BNF.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Rule { $($rule),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            pub fn left(self) -> &'static str {
                match self { $(Rule::$rule => $left),* }
            }

            pub fn right(self) -> &'static str {
                match self { $(Rule::$rule => $right),* }
            }
        }
    };
}

// `relop`, `addop`, `mulop` and `type-specifier` have one production here for all their tokens.
rules! {
    Program: "program" => "declaration-list",
    MoreDeclarations: "declaration-list" => "declaration-list declaration",
    FirstDeclaration: "declaration-list" => "declaration",
    GlobalVariable: "declaration" => "var-declaration",
    GlobalFunction: "declaration" => "fun-declaration",
    ScalarDeclaration: "var-declaration" => "type-specifier ID ;",
    ArrayDeclaration: "var-declaration" => "type-specifier ID [ NUM ] ;",
    Type: "type-specifier" => "int|void",
    Function: "fun-declaration" => "type-specifier ID ( params ) compound-stmt",
    SomeParams: "params" => "param-list",
    NoParams: "params" => "void",
    MoreParams: "param-list" => "param-list , param",
    FirstParam: "param-list" => "param",
    ScalarParam: "param" => "type-specifier ID",
    ArrayParam: "param" => "type-specifier ID [ ]",
    Block: "compound-stmt" => "{ local-declarations statement-list }",
    MoreLocals: "local-declarations" => "local-declarations var-declaration",
    NoLocals: "local-declarations" => "",
    MoreStatements: "statement-list" => "statement-list statement",
    NoStatements: "statement-list" => "",
    ExpressionStatement: "statement" => "expression-stmt",
    BlockStatement: "statement" => "compound-stmt",
    IfStatement: "statement" => "selection-stmt",
    WhileStatement: "statement" => "iteration-stmt",
    ReturnStatement: "statement" => "return-stmt",
    Evaluate: "expression-stmt" => "expression ;",
    Empty: "expression-stmt" => ";",
    If: "selection-stmt" => "if ( expression ) statement",
    IfElse: "selection-stmt" => "if ( expression ) statement else statement",
    While: "iteration-stmt" => "while ( expression ) statement",
    ReturnNothing: "return-stmt" => "return ;",
    ReturnValue: "return-stmt" => "return expression ;",
    Assignment: "expression" => "var = expression",
    Simple: "expression" => "simple-expression",
    Variable: "var" => "ID",
    Element: "var" => "ID [ expression ]",
    Comparison: "simple-expression" => "additive-expression relop additive-expression",
    NoComparison: "simple-expression" => "additive-expression",
    Relop: "relop" => "<=|<|>|>=|==|!=",
    Sum: "additive-expression" => "additive-expression addop term",
    FirstTerm: "additive-expression" => "term",
    Addop: "addop" => "+|-",
    Product: "term" => "term mulop factor",
    FirstFactor: "term" => "factor",
    Mulop: "mulop" => "*|/",
    Parentheses: "factor" => "( expression )",
    VarFactor: "factor" => "var",
    CallFactor: "factor" => "call",
    Number: "factor" => "NUM",
    Call: "call" => "ID ( args )",
    SomeArgs: "args" => "arg-list",
    NoArgs: "args" => "",
    MoreArgs: "arg-list" => "arg-list , expression",
    FirstArg: "arg-list" => "expression",
}

impl Rule {
    pub fn length(self) -> usize {
        self.right().bytes().filter(|&byte| byte == b' ').count()
            + usize::from(!self.right().is_empty())
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} → {}", self.left(), if self.length() == 0 { "ε" } else { self.right() })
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
    NextDeclaration: "`int`, `void` or the end of the file" "after a declaration" "int" MoreDeclarations,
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
