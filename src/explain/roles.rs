//! What each node of an expected tree stands for, in words.

use crate::cminus::ast::Shape;
use crate::cminus::token::Kind;
use crate::tree::Node;

/// A node's place under its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Type,
    Name,
    Size,
    Marker,
    Params,
    Param,
    Body,
    Statement,
    Condition,
    Branch,
    Else,
    Value,
    Index,
    Args,
    Argument,
    Operand,
    Other,
}

impl Role {
    pub fn of(parent: Node, position: usize, child: Node) -> Self {
        match (parent.label(), position) {
            ("program", _) => Self::Declaration,
            ("var-declaration" | "fun-declaration" | "param", 0) => Self::Type,
            ("var-declaration" | "fun-declaration" | "param", 1) | ("var" | "call", 0) => {
                Self::Name
            }
            ("var-declaration", _) => Self::Size,
            ("param", _) => Self::Marker,
            ("fun-declaration", 2) => Self::Params,
            ("fun-declaration", _) => Self::Body,
            ("params", _) => Self::Param,
            ("compound-stmt", _) if child.label() == "var-declaration" => Self::Declaration,
            ("compound-stmt", _) => Self::Statement,
            ("selection-stmt" | "iteration-stmt", 0) => Self::Condition,
            ("selection-stmt", 2) => Self::Else,
            ("selection-stmt" | "iteration-stmt", _) => Self::Branch,
            ("return-stmt", _) => Self::Value,
            ("var", _) => Self::Index,
            ("call", _) => Self::Args,
            ("args", _) => Self::Argument,
            (label, _) if Kind::operator(label).is_some() => Self::Operand,
            _ => Self::Other,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Declaration => "a declaration",
            Self::Type => "the type",
            Self::Name => "the name",
            Self::Size => "the array's size",
            Self::Marker => "the array marker `[\\[\\]]`",
            Self::Params => "`[params]`",
            Self::Param => "a parameter",
            Self::Body => "the body",
            Self::Statement => "a statement",
            Self::Condition => "the condition",
            Self::Branch => "the statement",
            Self::Else => "the else branch",
            Self::Value => "the value",
            Self::Index => "the index",
            Self::Args => "`[args]`",
            Self::Argument => "an argument",
            Self::Operand => "an operand",
            Self::Other => "a node",
        }
    }

    /// Whether a leaf in this role is text from the program, not a label of the notation.
    pub fn is_datum(self, node: Node) -> bool {
        node.is_leaf()
            && (matches!(self, Self::Type | Self::Name | Self::Size | Self::Marker)
                || is_number(node.label()))
    }
}

pub fn is_number(label: &str) -> bool {
    !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the notation has this label.
pub fn is_known(label: &str) -> bool {
    Shape::LABELLED.iter().any(|shape| shape.label() == label) || Kind::operator(label).is_some()
}

/// A node's children, in the plural.
pub fn children_noun(label: &str) -> &'static str {
    match label {
        "program" => "the program's declarations",
        "params" => "parameters",
        "args" => "arguments",
        "compound-stmt" => "the contents of blocks",
        "selection-stmt" => "the parts of an `if`",
        "iteration-stmt" => "the parts of a `while`",
        "var-declaration" | "fun-declaration" | "param" => "the parts of a declaration",
        "call" | "var" => "a name and what follows it",
        _ if Kind::operator(label).is_some() => "operands",
        _ => "children",
    }
}

/// The form of a node, as a hint.
pub fn form(label: &str) -> String {
    let form = match label {
        "program" => "`[program DECLARATION…]`, with every declaration in source order",
        "var-declaration" => "`[var-declaration [int] [NAME]]`, with `[SIZE]` last for an array",
        "fun-declaration" => "`[fun-declaration [TYPE] [NAME] [params …] [compound-stmt …]]`",
        "params" => "`[params PARAM…]` in source order, and a bare `[params]` for `(void)`",
        "param" => {
            "`[param [int] [NAME]]`, with `[\\[\\]]` last for an array, backslashes included"
        }
        "compound-stmt" => {
            "`[compound-stmt DECLARATION… STATEMENT…]`, one child for each, in source order"
        }
        "selection-stmt" => {
            "`[selection-stmt CONDITION THEN]`, with a third child only if there is an `else`"
        }
        "iteration-stmt" => "`[iteration-stmt CONDITION BODY]`",
        "return-stmt" => "`[return-stmt EXPRESSION]`, and a bare `[return-stmt]` for `return;`",
        "var" => "`[var [NAME]]`, with the index last for an array element",
        "call" | "args" => {
            "`[call [NAME] [args ARGUMENT…]]`, in source order; `[args]` is there even when empty"
        }
        ";" => "`[;]`, for the empty statement only",
        _ if Kind::operator(label).is_some() => {
            "`[OPERATOR LEFT RIGHT]`, with the operator spelled as in the source"
        }
        _ => return "Compare this node with the handout's notation.".into(),
    };
    format!("The form is {form}.")
}
