//! The ways in which a failing program and its passing twin may differ.

use serde::{Deserialize, Serialize};

use super::NameKind;
use super::syntax::{Form, Operator, Site, Syntax};

/// What the failing program has and its twin lacks. The most telling come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Contrast {
    Name(NameKind),
    /// A local or a parameter has the name of something in an outer scope.
    Shadowing,
    AssignmentValue,
    Recursion,
    /// Operands wait for more deeply nested ones.
    DeepExpression,
    LongExpression,
    LargeConstant,
    /// A `return` in an inner block that has variables.
    ReturnInBlock,
    ReturnInLoop,
    /// A call of one of the program's functions, which the twin makes in a statement of its own.
    Call(Place),
    ArrayPassedOn,
    ArrayParameter,
    ConditionAboveOne,
    /// The same variable on both sides of an operator.
    RepeatedVariable,
    ConstantOperands,
    /// Something that the twin first puts into a variable.
    Nested(Part, Place),
    /// This twin and many below compute other values, so they may pass by luck, and come late.
    Negative(Place),
    /// A function with so many parameters; the twin's has one fewer.
    Parameters(usize),
    AssignedParameter,
    /// A variable of an inner block, which the twin declares at the top of the function.
    BlockVariable,
    /// Two variables with one name, neither of which hides the other.
    ReusedName,
    EarlyReturn,
    /// The twin's comparison has its operands the other way round, if that keeps its meaning.
    Operator {
        has: Operator,
        instead: Operator,
    },
    LargeArray,
    /// The twin has a global for a local, or a local for a global.
    Storage(Storage),
    Input,
    /// A call of one of the program's functions, whose result the twin has written in its place.
    CallAtAll(Place),
    Construct(Construct),
}

/// Where a value is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    LaterArgument,
    /// The first of several.
    FirstArgument,
    Condition,
    Index,
    StoredInElement,
    RightOperand(Family),
    LeftOperand(Family),
    OnlyArgument,
    Returned,
    Printed,
    Stored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Sum,
    Product,
    Quotient,
    Comparison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Input,
    Element,
    Comparison,
    Arithmetic,
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Storage {
    LocalArray,
    GlobalArray,
    GlobalVariable,
    LocalVariable,
}

/// Something that the twin does without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Construct {
    NestedLoop,
    NestedIf,
    Else,
    Loop,
    If,
    EmptyStatement,
    UnusedValue,
    Call,
    UnusedDeclaration,
}

impl Contrast {
    /// Whether the twin must print just what the program does, or it would differ in more ways.
    pub(super) fn keeps_output(self) -> bool {
        !matches!(
            self,
            Self::LargeConstant
                | Self::Negative(_)
                | Self::Parameters(_)
                | Self::EarlyReturn
                | Self::Operator { .. }
                | Self::CallAtAll(_)
                | Self::Construct(_)
        )
    }

    /// Whether a program with `other` has this too.
    pub fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Self::Parameters(least), Self::Parameters(count)) => count >= least,
            _ => self == other,
        }
    }
}

impl Place {
    pub(super) fn of(site: &Site) -> Option<Self> {
        let parent = site.parent();
        Some(match (parent.form, site.position) {
            _ if !site.is_value() => return None,
            (Form::Call, _) if parent.calls("output") => Self::Printed,
            (Form::Call, _) if parent.children.len() == 1 => Self::OnlyArgument,
            (Form::Call, 0) => Self::FirstArgument,
            (Form::Call, _) => Self::LaterArgument,
            (Form::Binary(operator), 0) => Self::LeftOperand(Family::of(operator)),
            (Form::Binary(operator), _) => Self::RightOperand(Family::of(operator)),
            (Form::Element, _) => Self::Index,
            (Form::Assign, _) if parent.children[0].form == Form::Element => Self::StoredInElement,
            (Form::Assign, _) => Self::Stored,
            (Form::Return, _) => Self::Returned,
            _ => Self::Condition,
        })
    }
}

impl Family {
    fn of(operator: Operator) -> Self {
        match operator {
            Operator::Plus | Operator::Minus => Self::Sum,
            Operator::Times => Self::Product,
            Operator::Divide => Self::Quotient,
            _ => Self::Comparison,
        }
    }
}

impl Part {
    fn of(node: &Syntax) -> Option<Self> {
        Some(match node.form {
            Form::Call if node.calls("input") => Self::Input,
            Form::Element => Self::Element,
            Form::Binary(operator) if operator.compares() => Self::Comparison,
            Form::Binary(_) => Self::Arithmetic,
            Form::Number(_) => Self::Number,
            _ => return None,
        })
    }
}

/// The largest immediate operand of a MIPS instruction.
pub(super) const LARGEST_IMMEDIATE: i32 = 32767;
const DEEP: usize = 4;
const LONG: usize = 6;
const LARGE_ARRAY: i32 = 16;

/// How many operators in a row there are, going down to the left (0) or to the right (1).
pub(super) fn spine(node: &Syntax, side: usize) -> Vec<&Syntax> {
    let chain = std::iter::successors(Some(node), |node| node.children.get(side));
    chain.take_while(|node| matches!(node.form, Form::Binary(_))).collect()
}

/// Every contrast that a twin could make at one node.
pub(super) fn at(site: &Site) -> Vec<Contrast> {
    let mut found = Vec::new();
    if site.node.declares() {
        at_declaration(site, &mut found);
    } else {
        at_statement(site, &mut found);
        at_expression(site, &mut found);
    }
    found
}

fn at_declaration(site: &Site, found: &mut Vec<Contrast>) {
    let (tree, node) = (site.tree(), site.node);
    found.extend(NameKind::of(&node.name).map(Contrast::Name));
    if node.shadows {
        found.push(Contrast::Shadowing);
    } else if tree.has(|other| other.declares() && other.name == node.name && other.id < node.id) {
        found.push(Contrast::ReusedName);
    }
    let is_parameter = matches!(node.form, Form::Parameter { .. });
    if !is_parameter && node.name != "main" && !tree.has(|other| other.uses(node)) {
        found.push(Contrast::Construct(Construct::UnusedDeclaration));
    }
    match node.form {
        Form::Function { .. } if node.has(|call| call.uses(node)) => {
            found.push(Contrast::Recursion)
        }
        Form::Parameter { is_array } => {
            found.push(Contrast::Parameters(site.parent().parts().0.len()));
            let is_set =
                |other: &Syntax| other.form == Form::Assign && other.children[0].uses(node);
            if is_array {
                found.push(Contrast::ArrayParameter);
            } else if site.parent().has(is_set) {
                found.push(Contrast::AssignedParameter);
            }
        }
        Form::Declaration { size } => {
            found.push(Contrast::Storage(match (site.function(), size) {
                (Some(_), Some(_)) => Storage::LocalArray,
                (Some(_), None) => Storage::LocalVariable,
                (None, Some(_)) => Storage::GlobalArray,
                (None, None) => Storage::GlobalVariable,
            }));
            found.extend((site.ancestors.len() > 3).then_some(Contrast::BlockVariable));
            found.extend((size > Some(LARGE_ARRAY)).then_some(Contrast::LargeArray));
        }
        _ => {}
    }
}

fn at_statement(site: &Site, found: &mut Vec<Contrast>) {
    let node = site.node;
    let is_inside = |form| site.ancestors.iter().any(|outer| outer.form == form);
    let mut add = |construct| found.push(Contrast::Construct(construct));
    match node.form {
        _ if !site.is_statement() => {}
        Form::While => {
            add(if is_inside(Form::While) { Construct::NestedLoop } else { Construct::Loop })
        }
        Form::If => {
            add(if is_inside(Form::If) { Construct::NestedIf } else { Construct::If });
            if node.children.len() == 3 {
                add(Construct::Else);
            }
        }
        Form::Empty => add(Construct::EmptyStatement),
        Form::Number(_) | Form::Variable | Form::Element | Form::Binary(_) => {
            add(Construct::UnusedValue)
        }
        Form::Return => {
            let inner = site.ancestors.get(3..).unwrap_or_default();
            if inner.iter().any(|block| block.children.first().is_some_and(Syntax::declares)) {
                found.push(Contrast::ReturnInBlock);
            }
            found.extend(is_inside(Form::While).then_some(Contrast::ReturnInLoop));
            if !inner.is_empty() || site.position + 1 < site.parent().children.len() {
                found.push(Contrast::EarlyReturn);
            }
        }
        _ => {}
    }
}

fn at_expression(site: &Site, found: &mut Vec<Contrast>) {
    let node = site.node;
    if site.is_array()
        && let Some(Form::Parameter { .. }) =
            site.tree().declaration_of(node).map(|array| array.form)
    {
        found.push(Contrast::ArrayPassedOn);
    }
    match node.form {
        Form::Number(number) if number > LARGEST_IMMEDIATE => found.push(Contrast::LargeConstant),
        Form::Call if node.calls("input") => found.push(Contrast::Input),
        Form::Call if node.calls_own_function() => found.push(
            Place::of(site).map_or(Contrast::Construct(Construct::Call), Contrast::CallAtAll),
        ),
        Form::Binary(has) => {
            let (left, right) = (&node.children[0], &node.children[1]);
            found.extend(
                substitutes(has).iter().map(|&instead| Contrast::Operator { has, instead }),
            );
            found.extend((spine(node, 1).len() >= DEEP).then_some(Contrast::DeepExpression));
            found.extend((spine(node, 0).len() >= LONG).then_some(Contrast::LongExpression));
            if let (Form::Number(_), Form::Number(_)) = (left.form, right.form) {
                found.push(Contrast::ConstantOperands);
            }
            if left.form == Form::Variable && right.has(|other| other.binding == left.binding) {
                found.push(Contrast::RepeatedVariable);
            }
        }
        _ => {}
    }
    let Some(place) = Place::of(site) else { return };
    if node.form == Form::Assign {
        found.push(Contrast::AssignmentValue);
    } else if place != Place::Stored {
        found.extend(node.calls_own_function().then_some(Contrast::Call(place)));
        found.extend(Part::of(node).map(|part| Contrast::Nested(part, place)));
    }
    // That is how a twin makes a value positive.
    let is_negated = site.parent().form == Form::Binary(Operator::Minus)
        && site.parent().children[0].form == Form::Number(0);
    if node.seen.least < 0 && !is_negated {
        found.push(Contrast::Negative(place));
    } else if place == Place::Condition && node.seen.most > 1 {
        found.push(Contrast::ConditionAboveOne);
    }
}

fn substitutes(operator: Operator) -> &'static [Operator] {
    use Operator::*;
    match operator {
        Plus => &[Minus],
        Minus | Times => &[Plus],
        Divide => &[Times, Minus],
        Less => &[Greater, NotEqual],
        LessEqual => &[GreaterEqual, Less],
        Greater => &[Less, NotEqual],
        GreaterEqual => &[LessEqual, Greater],
        Equal => &[NotEqual, Less],
        NotEqual => &[Equal, Less],
    }
}
