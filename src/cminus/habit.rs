//! Habits from C and other slips, recognised from the tokens around a syntax error.

use super::lexer::Lexer;
use super::site::Site;
use super::token::{Binding, Kind, Token};

macro_rules! habits {
    ($($habit:ident: $what:literal $hint:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Habit { $($habit),* }

        impl Habit {
            pub const ALL: &[Habit] = &[$(Habit::$habit),*];

            /// What the program contains, as a noun phrase.
            pub fn what(self) -> &'static str {
                match self { $(Habit::$habit => $what),* }
            }

            pub fn hint(self) -> &'static str {
                match self { $(Habit::$habit => $hint),* }
            }
        }
    };
}

habits! {
    LineComment: "a `//` comment" "C- has only `/* … */` comments",
    UnopenedComment: "a `*/` outside a comment" "comments do not nest: the first `*/` ends one",
    UnaryMinus: "a unary minus" "C- has no unary minus: write `0 - x`",
    UnaryPlus: "a unary plus" "C- has no unary plus: leave it out",
    Increment: "`++` or `--`" "C- has no `++` or `--`: write `x = x + 1`",
    CompoundAssignment: "an operator such as `+=`" "C- has only `=`: write `x = x + 1`",
    SplitOperator: "a two-character operator with a gap" "write `<=`, `>=` and `==` with nothing between their characters",
    Logic: "a logical or bitwise operator" "C- has no `&&`, `||`, `!` or bit operators: nest `if` statements, or compare with 0",
    Remainder: "the operator `%`" "C- has no `%`: write `a - a / b * b`",
    Underscore: "an underscore in a name" "a name is a letter, then letters and digits",
    Literal: "a string or character literal" "the only constants in C- are whole numbers",
    Fraction: "a number with a decimal point" "the only constants in C- are whole numbers",
    NumberThenName: "a number that runs into letters" "a number is decimal digits, and a name cannot start with a digit",
    Directive: "a preprocessor line" "C- has no preprocessor",
    OtherType: "a type that C- lacks" "the only types are `int` and `void`",
    Pointer: "a pointer declaration" "C- has no pointers: pass an array as `int a[]`",
    KeywordAsName: "a keyword used as a name" "`else`, `if`, `int`, `return`, `void` and `while` are reserved",
    SeveralNames: "several names in one declaration" "declare one variable at a time: `int a; int b;`",
    Initialiser: "a declaration with a value" "declare first and assign afterwards: `int a; a = 1;`",
    LateDeclaration: "a declaration after a statement" "move it to the top of the block: declarations come before statements",
    SizeNotNumber: "an array size that is not a plain number" "the size of an array is one number",
    TwoDimensions: "a second pair of `[ ]`" "arrays have one dimension",
    EmptyParams: "`()` for a function without parameters" "write `(void)` for a function without parameters",
    VoidAmongParams: "`void` beside other parameters" "`void` stands alone in a parameter list",
    SizedParam: "a size in an array parameter" "an array parameter has no size: write `int a[]`",
    TrailingParamComma: "a comma after the last parameter" "a comma stands only between two parameters",
    TrailingArgComma: "a comma after the last argument" "a comma stands only between two arguments",
    CommaOperator: "a comma between expressions" "C- has no comma operator: write two statements",
    Prototype: "a function without a body" "C- has no prototypes: define a function before its first use",
    NestedFunction: "a function inside a function" "functions are declared only at the top level; is a `}` missing before it?",
    SpareSemicolon: "a `;` between declarations" "no `;` follows the body of a function",
    ForLoop: "a `for` or `do` loop" "the only loop is `while`",
    LoneElse: "an `else` without an `if`" "only one statement stands between `if (…)` and `else`: use `{ }` for more",
    ChainedComparison: "a chain of comparisons" "comparisons do not chain: write `(a < b) < c`",
    AssignToValue: "an assignment to something other than a variable" "only a variable or an array element, without parentheses, can stand left of `=`",
}

/// The tokens around an error.
struct Around<'s> {
    source: &'s str,
    /// The latest tokens before the error, nearest first.
    before: [Option<Token>; 2],
    found: Token,
    after: Option<Token>,
    /// The first word of the statement or declaration.
    opener: &'s str,
}

pub(super) fn recognise(source: &str, found: Token, site: Site) -> Option<Habit> {
    let mut tokens = Lexer::new(source);
    let (mut before, mut opener) = ([None, None], None);
    for token in tokens.by_ref().take_while(|token| token.span.start < found.span.start) {
        before = [Some(token), before[0]];
        opener = match token.kind {
            Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace => None,
            _ => opener.or(Some(token)),
        };
    }
    let opener = opener.unwrap_or(found).span.of(source);
    let around = Around { source, before, found, after: tokens.next(), opener };
    around.lexical().or_else(|| around.in_declaration(site)).or_else(|| around.in_statement(site))
}

impl Around<'_> {
    fn previous(&self) -> Option<Kind> {
        self.before[0].map(|token| token.kind)
    }

    fn operand_follows(&self) -> bool {
        self.after.is_some_and(|next| matches!(next.kind, Kind::Id | Kind::Num | Kind::OpenParen))
    }

    /// Whether these two tokens touch, with the error at either of them.
    fn pair(&self, first: Kind, second: Kind) -> bool {
        let touch = |left: Option<Token>, right: Option<Token>| {
            left.zip(right).is_some_and(|(left, right)| {
                (left.kind, right.kind) == (first, second) && left.span.end == right.span.start
            })
        };
        touch(self.before[0], Some(self.found)) || touch(Some(self.found), self.after)
    }

    fn lexical(&self) -> Option<Habit> {
        use Kind::*;
        Some(match self.found.span.of(self.source) {
            "&" | "|" | "!" | "^" | "~" => Habit::Logic,
            "%" => Habit::Remainder,
            "_" => Habit::Underscore,
            "\"" | "'" => Habit::Literal,
            "#" => Habit::Directive,
            "." if self.pair(Num, Stray) || self.pair(Stray, Num) => Habit::Fraction,
            _ if self.pair(Slash, Slash) => Habit::LineComment,
            _ if self.pair(Star, Slash) => Habit::UnopenedComment,
            // `1--2` is a sign after an operator.
            "+" | "-" if self.operand_follows() => return None,
            _ if self.pair(Plus, Plus) || self.pair(Minus, Minus) => Habit::Increment,
            _ if self.pair(Num, Id) => Habit::NumberThenName,
            "=" if [Plus, Minus, Star, Slash].iter().any(|&kind| self.pair(kind, Assign)) => {
                Habit::CompoundAssignment
            }
            "=" if matches!(self.previous(), Some(Less | Greater | Assign)) => Habit::SplitOperator,
            _ => return None,
        })
    }

    fn in_declaration(&self, site: Site) -> Option<Habit> {
        use Site::*;
        let is_other_type = |word| {
            matches!(
                word,
                "char"
                    | "float"
                    | "double"
                    | "long"
                    | "short"
                    | "bool"
                    | "unsigned"
                    | "const"
                    | "static"
                    | "struct"
            )
        };
        let starts_typed =
            matches!(site, FirstDeclaration | NextDeclaration | FirstParam | NextParam);
        Some(match (site, self.found.kind) {
            (_, Kind::Id) if starts_typed && is_other_type(self.found.span.of(self.source)) => {
                Habit::OtherType
            }
            (AfterExpression, Kind::Id | Kind::Int) if is_other_type(self.opener) => {
                Habit::OtherType
            }
            (GlobalName | LocalName | ParamName, Kind::Star) => Habit::Pointer,
            (GlobalName | LocalName | ParamName, kind) if kind.is_keyword() => Habit::KeywordAsName,
            (AfterGlobalName | AfterLocalName | AfterArray, Kind::Comma) => Habit::SeveralNames,
            (AfterGlobalName | AfterLocalName | AfterArray, Kind::Assign) => Habit::Initialiser,
            (AfterLocalName, Kind::OpenParen) => Habit::NestedFunction,
            (ArraySize, Kind::Id | Kind::Minus | Kind::OpenParen) => Habit::SizeNotNumber,
            (AfterArraySize, kind) if kind.binding().is_some() => Habit::SizeNotNumber,
            (_, Kind::OpenBracket) if self.previous() == Some(Kind::CloseBracket) => {
                Habit::TwoDimensions
            }
            (FirstParam, Kind::CloseParen) => Habit::EmptyParams,
            (AfterVoidParams, Kind::Comma) => Habit::VoidAmongParams,
            (ParamName, _) if self.previous() == Some(Kind::Void) => Habit::VoidAmongParams,
            (ParamBracket, Kind::Num) => Habit::SizedParam,
            (NextParam, Kind::CloseParen) => Habit::TrailingParamComma,
            (FunctionBody, Kind::Semicolon) => Habit::Prototype,
            (NextDeclaration, Kind::Semicolon) => Habit::SpareSemicolon,
            _ => return None,
        })
    }

    fn in_statement(&self, site: Site) -> Option<Habit> {
        use Site::*;
        let after_expression = matches!(
            site,
            AfterExpression
                | AfterReturnValue
                | AfterIfCondition
                | AfterWhileCondition
                | AfterParenthesised
                | AfterIndex
                | AfterArg
        );
        let wants_expression =
            matches!(site, InBlock | ThenBranch | ElseBranch | LoopBody | AfterReturn | FirstArg)
                || (site.filler() == "1" && site != ArraySize);
        let in_header =
            self.before.iter().flatten().any(|token| token.span.of(self.source) == "for");
        Some(match (site, self.found.kind) {
            _ if matches!(self.opener, "for" | "do") || in_header => Habit::ForLoop,
            (InBlock, Kind::Int | Kind::Void) => Habit::LateDeclaration,
            (InBlock, Kind::Else) => Habit::LoneElse,
            (NextArg, Kind::CloseParen) => Habit::TrailingArgComma,
            (_, Kind::Minus) if wants_expression && self.operand_follows() => Habit::UnaryMinus,
            (_, Kind::Plus) if wants_expression && self.operand_follows() => Habit::UnaryPlus,
            (_, Kind::Assign) if after_expression => Habit::AssignToValue,
            (_, Kind::Comma) if after_expression => Habit::CommaOperator,
            (_, kind) if after_expression && kind.binding() == Some(Binding::Comparison) => {
                Habit::ChainedComparison
            }
            _ => return None,
        })
    }
}
