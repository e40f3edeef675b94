//! Noun phrases for what a program asks of a code generator.

use crate::generate::runnable::{
    Construct, Contrast, Family, Feature, NameKind, Operator, Part, Place, Storage,
};
use crate::text;

/// What the failing program has, and what its passing twin has instead.
pub fn contrast(contrast: Contrast) -> (String, String) {
    const HOISTED: &str = "the same value put into a variable first";
    let (has, instead): (&str, &str) = match contrast {
        Contrast::Name(kind) => (name(kind), "a plain name"),
        Contrast::Shadowing => ("a name that hides one of an outer scope", "a name of its own"),
        Contrast::AssignmentValue => {
            ("an assignment whose value is used", "the assignment as a statement of its own")
        }
        Contrast::Recursion => ("a function that calls itself", "calls of copies of that function"),
        Contrast::DeepExpression => {
            ("a deeply nested expression", "the expression split into statements")
        }
        Contrast::LongExpression => {
            ("a long chain of operators", "the chain split into statements")
        }
        Contrast::LargeConstant => ("a number above 32767", "a small number"),
        Contrast::ReturnInBlock => (
            "a `return` in an inner block that has variables",
            "the `return` at the function's end",
        ),
        Contrast::ReturnInLoop => ("a `return` in a loop", "the `return` at the function's end"),
        Contrast::Call(at) => {
            (&format!("a call {}", place(at)), "the call's result put into a variable first")
        }
        Contrast::CallAtAll(at) => {
            (&format!("a call {}", place(at)), "the call's result written there")
        }
        Contrast::ArrayPassedOn => {
            ("an array parameter passed on to a function", "a global array passed by its own name")
        }
        Contrast::ArrayParameter => ("an array parameter", "the global array used by its own name"),
        Contrast::Negative(at) => {
            (&format!("a negative value {}", place(at)), "a positive value there")
        }
        Contrast::ConditionAboveOne => {
            ("a condition whose value is above 1", "that value compared with 0")
        }
        Contrast::RepeatedVariable => {
            ("one variable on both sides of an operator", "a copy of the variable on one side")
        }
        Contrast::ConstantOperands => {
            ("an operator between two numbers", "the first number put into a variable")
        }
        Contrast::Nested(what, at) => (&format!("{} {}", part(what), place(at)), HOISTED),
        Contrast::Parameters(count) => (&parameters(count), &parameters(count.saturating_sub(1))),
        Contrast::AssignedParameter => {
            ("an assignment to a parameter", "an assignment to a local copy of it")
        }
        Contrast::BlockVariable => (
            "a variable declared in an inner block",
            "the variable declared at the top of the function",
        ),
        Contrast::ReusedName => ("one name declared in two separate scopes", "two different names"),
        Contrast::EarlyReturn => {
            ("a `return` that is not the function's last statement", "no `return` there")
        }
        Contrast::Operator { has, instead } => (&operator(has), &operator(instead)),
        Contrast::LargeArray => ("an array of more than 16 elements", "an array of another size"),
        Contrast::Storage(Storage::LocalArray) => ("a local array", "a global array"),
        Contrast::Storage(Storage::GlobalArray) => ("a global array", "a local array"),
        Contrast::Storage(Storage::LocalVariable) => ("a local variable", "a global variable"),
        Contrast::Storage(Storage::GlobalVariable) => ("a global variable", "a local variable"),
        Contrast::Input => ("a call of `input`", "its value written in the program"),
        Contrast::Construct(which) => construct(which),
    };
    (has.into(), instead.into())
}

/// What a suite has, or lacks.
pub fn feature(feature: Feature) -> String {
    match feature {
        Feature::Operator(which) => operator(which),
        Feature::EqualOperands(which) => format!("{} between equal values", operator(which)),
        Feature::GlobalName(kind) => format!("a global or a function with {}", name(kind)),
        Feature::DeeperThanRegisters => "an expression nested ten deep".into(),
        Feature::LocalAfterRecursion => "a local that is read after a recursive call".into(),
        Feature::Has(Contrast::Parameters(count)) => format!("{} or more", parameters(count)),
        Feature::Has(has) => contrast(has).0,
    }
}

fn parameters(count: usize) -> String {
    format!("a function with {}", text::count(count, "parameter"))
}

fn operator(operator: Operator) -> String {
    format!("the operator `{}`", operator.token().spelling())
}

fn name(kind: NameKind) -> &'static str {
    match kind {
        NameKind::Mnemonic => "a name that is also a MIPS instruction",
        NameKind::Register => "a name that is also a MIPS register",
        NameKind::Label => "a name that looks like a label",
        NameKind::Long => "a long name",
        NameKind::Capitals => "a name with a capital letter",
        NameKind::Digits => "a name with a digit",
    }
}

fn part(part: Part) -> &'static str {
    match part {
        Part::Input => "a call of `input`",
        Part::Element => "an array element",
        Part::Comparison => "a comparison",
        Part::Arithmetic => "arithmetic",
        Part::Number => "a number",
    }
}

fn place(place: Place) -> String {
    let family = |family| match family {
        Family::Sum => "`+` or `-`",
        Family::Product => "`*`",
        Family::Quotient => "`/`",
        Family::Comparison => "a comparison",
    };
    match place {
        Place::LaterArgument => "as an argument after the first".into(),
        Place::FirstArgument => "as the first of several arguments".into(),
        Place::OnlyArgument => "as a function's only argument".into(),
        Place::Condition => "as a condition".into(),
        Place::Index => "as an index".into(),
        Place::StoredInElement => "on the right of an assignment to an element".into(),
        Place::Stored => "on the right of an assignment".into(),
        Place::LeftOperand(of) => format!("as the left operand of {}", family(of)),
        Place::RightOperand(of) => format!("as the right operand of {}", family(of)),
        Place::Returned => "after `return`".into(),
        Place::Printed => "as the value to print".into(),
    }
}

fn construct(construct: Construct) -> (&'static str, &'static str) {
    match construct {
        Construct::NestedLoop => ("a loop inside another", "no inner loop there"),
        Construct::NestedIf => ("an `if` inside another", "no inner `if` there"),
        Construct::Else => ("an `if` with an `else`", "the `if` alone"),
        Construct::Loop => ("a `while` loop", "no loop there"),
        Construct::If => ("an `if`", "no `if` there"),
        Construct::EmptyStatement => ("an empty statement", "no statement there"),
        Construct::UnusedValue => ("a statement whose value is not used", "no statement there"),
        Construct::Call => ("a call of one of the program's functions", "no call there"),
        Construct::UnusedDeclaration => ("a declaration that is never used", "no such declaration"),
    }
}
