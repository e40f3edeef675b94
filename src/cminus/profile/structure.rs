//! The constructs that a program uses, and where it puts them.

use std::sync::LazyLock;

use super::{Profile, Trait, described};
use crate::cminus::derivation::{Derivation, Symbol};
use crate::cminus::grammar::Rule;
use crate::cminus::token::{Binding, Kind, Token};
use crate::text::Span;

described! {
    /// A place for a statement or an expression.
    Slot {
        InBlock: "a statement of a block",
        Then: "the branch of an `if`",
        ThenBeforeElse: "the branch before an `else`",
        Else: "an `else` branch",
        LoopBody: "the body of a loop",
        Statement: "a whole statement",
        IfCondition: "the condition of an `if`",
        LoopCondition: "the condition of a loop",
        Returned: "a returned value",
        Index: "an index",
        FirstArgument: "a first argument",
        LaterArgument: "a later argument",
        Parenthesised: "the inside of parentheses",
        Target: "the left side of `=`",
        Assigned: "the right side of `=`",
        ComparedLeft: "the left side of a comparison",
        ComparedRight: "the right side of a comparison",
        SumLeft: "the left operand of `+` or `-`",
        SumRight: "the right operand of `+` or `-`",
        ProductLeft: "the left operand of `*` or `/`",
        ProductRight: "the right operand of `*` or `/`",
    }
}

described! {
    /// An arrangement that tells a right tree from a plausible wrong one.
    Pattern {
        IntFunction: "an `int` function",
        VoidFunctionWithParams: "a `void` function with parameters",
        IntFunctionWithoutParams: "an `int` function without parameters",
        EmptyBlock: "an empty block",
        OnlyLocals: "a block with declarations only",
        LocalsAndStatements: "a block with declarations and statements",
        InnerLocals: "a declaration in an inner block",
        LocalArray: "a local array",
        GlobalArray: "a global array",
        ScalarAfterArray: "a plain variable declared after an array",
        ScalarParamAfterArray: "a plain parameter after an array parameter",
        ArrayParamAfterScalar: "an array parameter after a plain one",
        VariableAfterFunction: "a variable declared after a function",
        ThreeDeclarations: "three declarations in a program",
        ThreeLocals: "three declarations in a block",
        ThreeParams: "three parameters",
        ThreeStatements: "three different statements in a block",
        ThreeArguments: "three different arguments",
        StatementAfterBlock: "a statement after an inner block",
        StatementAfterReturn: "a statement after `return`",
        DifferentBranches: "an `if` with two different branches",
        DanglingElse: "an `else` after two `if`s",
        DanglingElseInLoop: "an `else` after `if`, `while` and `if`",
        ElseAfterBracedIf: "an `else` after a block that holds an `if`",
        DoubleParentheses: "two pairs of parentheses around one expression",
        SumInProduct: "a sum in parentheses inside a product",
        SumAfterMinus: "a sum in parentheses after `-`",
        ComparedComparison: "a comparison in parentheses that is compared again",
        AssignmentAsOperand: "an assignment in parentheses as an operand",
        DivisionByZero: "a number divided by the number 0",
        ZeroIndex: "the index 0",
        CallAmongArguments: "a call with arguments among other arguments",
    }
}

impl Slot {
    /// The constructs that the grammar allows here.
    pub fn admits(self) -> &'static [Rule] {
        static ADMITTED: LazyLock<Vec<Vec<Rule>>> = LazyLock::new(|| {
            let admitted = |&slot: &Slot| {
                let (home, position) = slot.home();
                let mut rules = Rule::constructs(home.parts()[position].0);
                // An open `if` would take the `else` for itself.
                rules.retain(|&rule| (slot, rule) != (Slot::ThenBeforeElse, Rule::If));
                rules
            };
            Slot::ALL.iter().map(admitted).collect()
        });
        &ADMITTED[self as usize]
    }

    /// The first production that has this place, and the place's position in it.
    pub fn home(self) -> (Rule, usize) {
        let position = |rule: Rule| rule.parts().iter().position(|part| part.1 == Some(self));
        let home = Rule::ALL.iter().find_map(|&rule| Some((rule, position(rule)?)));
        home.expect("every slot is in the grammar")
    }
}

/// A production's everyday name. Those that only pass on to another have none.
pub(super) fn construct(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::MoreDeclarations => "more than one declaration",
        Rule::GlobalVariable => "a global variable",
        Rule::ScalarDeclaration => "a variable declaration",
        Rule::ArrayDeclaration => "an array declaration",
        Rule::SomeParams => "a function with parameters",
        Rule::NoParams => "a function without parameters",
        Rule::MoreParams => "several parameters",
        Rule::ScalarParam => "a plain parameter",
        Rule::ArrayParam => "an array parameter",
        Rule::Block => "a block",
        Rule::MoreLocals => "a local variable",
        Rule::MoreStatements => "a statement",
        Rule::BlockStatement => "an inner block",
        Rule::IfStatement => "an `if`",
        Rule::ReturnStatement => "a `return`",
        Rule::Evaluate => "an expression statement",
        Rule::Empty => "the empty statement",
        Rule::If => "an `if` without `else`",
        Rule::IfElse => "an `if` with `else`",
        Rule::While => "a `while` loop",
        Rule::ReturnNothing => "`return` without a value",
        Rule::ReturnValue => "`return` with a value",
        Rule::Assignment => "an assignment",
        Rule::Variable => "a variable",
        Rule::Element => "an array element",
        Rule::Comparison => "a comparison",
        Rule::Sum => "a sum or difference",
        Rule::Product => "a product or quotient",
        Rule::Parentheses => "an expression in parentheses",
        Rule::Number => "a number",
        Rule::Call => "a call",
        Rule::SomeArgs => "a call with arguments",
        Rule::NoArgs => "a call without arguments",
        Rule::MoreArgs => "several arguments",
        _ => return None,
    })
}

pub(super) fn may_follow(first: Kind, second: Kind) -> bool {
    let both_compare =
        [first, second].iter().all(|kind| kind.binding() == Some(Binding::Comparison));
    !both_compare && (second != Kind::Assign || first == Kind::Assign)
}

pub(super) fn scan(source: &str, derivation: &Derivation, tokens: &[Token], profile: &mut Profile) {
    for (index, step) in derivation.steps.iter().enumerate() {
        let Symbol::Rule(rule) = step.symbol else { continue };
        if construct(rule).is_some() {
            profile.add(Trait::Rule(rule), step.span);
        }
        let parts = derivation.children(index);
        for (&part, &(_, slot)) in parts.iter().zip(rule.parts()) {
            if let Some(slot) = slot {
                let (inner, form) = derivation.construct(part);
                profile.add(Trait::Nested(slot, form), derivation.steps[inner].span);
            }
        }
        patterns(source, derivation, rule, &parts, &mut |found, pattern| {
            if found {
                profile.add(Trait::Pattern(pattern), step.span);
            }
        });
    }
    // The latest operator at each level of brackets.
    let mut latest: Vec<Option<Token>> = vec![None];
    for &token in tokens {
        match token.kind {
            Kind::OpenParen | Kind::OpenBracket => latest.push(None),
            Kind::CloseParen | Kind::CloseBracket => drop(latest.pop()),
            Kind::Comma | Kind::Semicolon => drop(latest.last_mut().map(Option::take)),
            kind if kind.binding().is_some() => {
                profile.add(Trait::Token(kind), token.span);
                if let Some(first) = latest.last_mut().and_then(|slot| slot.replace(token)) {
                    profile.add(
                        Trait::Pair(first.kind, kind),
                        Span { start: first.span.start, end: token.span.end },
                    );
                }
            }
            _ => {}
        }
    }
}

fn patterns(
    source: &str,
    derivation: &Derivation,
    rule: Rule,
    parts: &[usize],
    add: &mut impl FnMut(bool, Pattern),
) {
    use Rule::*;
    let text = |index: usize| derivation.steps[index].span.of(source);
    let form = |index: usize| derivation.construct(index).1;
    let part = |index: usize, position: usize| {
        derivation.children(derivation.construct(index).0)[position]
    };
    let in_parentheses =
        |index: usize, inner: Rule| form(index) == Parentheses && form(part(index, 1)) == inner;
    let follows = |items: &[usize], first: Rule, second: Rule| {
        items.windows(2).any(|pair| (form(pair[0]), form(pair[1])) == (first, second))
    };
    let three_differ = |items: &[usize]| {
        items.windows(3).any(|three| {
            text(three[0]) != text(three[1])
                && text(three[1]) != text(three[2])
                && text(three[0]) != text(three[2])
        })
    };
    let has = |items: &[usize], wanted: Rule| items.iter().any(|&item| form(item) == wanted);
    match rule {
        Program => {
            let items = derivation.list(parts[0]);
            add(items.len() >= 3, Pattern::ThreeDeclarations);
            add(has(&items, ArrayDeclaration), Pattern::GlobalArray);
            add(follows(&items, ArrayDeclaration, ScalarDeclaration), Pattern::ScalarAfterArray);
            for variable in [ScalarDeclaration, ArrayDeclaration] {
                add(follows(&items, Function, variable), Pattern::VariableAfterFunction);
            }
        }
        Function => {
            let (is_int, has_params) = (text(parts[0]) == "int", text(parts[3]) != "void");
            add(is_int, Pattern::IntFunction);
            add(is_int && !has_params, Pattern::IntFunctionWithoutParams);
            add(!is_int && has_params, Pattern::VoidFunctionWithParams);
        }
        SomeParams => {
            let items = derivation.list(parts[0]);
            add(items.len() >= 3, Pattern::ThreeParams);
            add(follows(&items, ArrayParam, ScalarParam), Pattern::ScalarParamAfterArray);
            add(follows(&items, ScalarParam, ArrayParam), Pattern::ArrayParamAfterScalar);
        }
        Block => {
            let (locals, statements) = (derivation.list(parts[1]), derivation.list(parts[2]));
            let not_last = &statements[..statements.len().saturating_sub(1)];
            add(locals.is_empty() && statements.is_empty(), Pattern::EmptyBlock);
            add(!locals.is_empty() && statements.is_empty(), Pattern::OnlyLocals);
            add(!locals.is_empty() && !statements.is_empty(), Pattern::LocalsAndStatements);
            add(locals.len() >= 3, Pattern::ThreeLocals);
            add(has(&locals, ArrayDeclaration), Pattern::LocalArray);
            add(follows(&locals, ArrayDeclaration, ScalarDeclaration), Pattern::ScalarAfterArray);
            add(three_differ(&statements), Pattern::ThreeStatements);
            add(has(not_last, Block), Pattern::StatementAfterBlock);
            add(
                has(not_last, ReturnValue) || has(not_last, ReturnNothing),
                Pattern::StatementAfterReturn,
            );
        }
        BlockStatement => add(!text(part(parts[0], 1)).is_empty(), Pattern::InnerLocals),
        If => {
            add(form(parts[4]) == IfElse, Pattern::DanglingElse);
            add(
                form(parts[4]) == While && form(part(parts[4], 4)) == IfElse,
                Pattern::DanglingElseInLoop,
            );
        }
        IfElse => {
            add(text(parts[4]) != text(parts[6]), Pattern::DifferentBranches);
            add(
                form(parts[4]) == Block && has(&derivation.list(part(parts[4], 2)), If),
                Pattern::ElseAfterBracedIf,
            );
        }
        SomeArgs => {
            let items = derivation.list(parts[0]);
            add(three_differ(&items), Pattern::ThreeArguments);
            add(
                items
                    .iter()
                    .skip(1)
                    .any(|&item| form(item) == Call && !text(part(item, 2)).is_empty()),
                Pattern::CallAmongArguments,
            );
        }
        Element => add(text(parts[2]) == "0", Pattern::ZeroIndex),
        Parentheses => add(form(parts[1]) == Parentheses, Pattern::DoubleParentheses),
        Product | Sum | Comparison => {
            let either = |inner| in_parentheses(parts[0], inner) || in_parentheses(parts[2], inner);
            add(rule == Product && either(Sum), Pattern::SumInProduct);
            add(
                form(parts[0]) == Number && (text(parts[1]), text(parts[2])) == ("/", "0"),
                Pattern::DivisionByZero,
            );
            add(text(parts[1]) == "-" && in_parentheses(parts[2], Sum), Pattern::SumAfterMinus);
            add(rule == Comparison && either(Comparison), Pattern::ComparedComparison);
            add(either(Assignment), Pattern::AssignmentAsOperand);
        }
        _ => {}
    }
}
