//! Writing a tree as a person would, with no more parentheses than it needs.

use itertools::Itertools;

use super::syntax::{Form, Syntax};
use crate::cminus::token::Binding;

pub fn program(tree: &Syntax) -> String {
    let mut text = String::new();
    let mut follows_function = false;
    for node in &tree.children {
        if !text.is_empty() && (follows_function || node.is_function()) {
            text.push('\n');
        }
        text += &statement(node, 0);
        text.push('\n');
        follows_function = node.is_function();
    }
    text
}

fn new_line(depth: usize) -> String {
    format!("\n{}", "    ".repeat(depth))
}

fn statement(node: &Syntax, depth: usize) -> String {
    let name = &node.name;
    match (node.form, &node.children[..]) {
        (Form::Function { returns }, [parameters @ .., body]) => {
            let list = parameters.iter().map(|parameter| statement(parameter, 0)).join(", ");
            let list = if list.is_empty() { "void" } else { &list };
            let result = if returns { "int" } else { "void" };
            format!("{result} {name}({list}) {}", statement(body, 0))
        }
        (Form::Parameter { is_array }, _) => {
            format!("int {name}{}", if is_array { "[]" } else { "" })
        }
        (Form::Declaration { size: None }, _) => format!("int {name};"),
        (Form::Declaration { size: Some(size) }, _) => format!("int {name}[{size}];"),
        (Form::Block | Form::Several, inner) => block(inner, depth),
        (Form::If, [condition, then, otherwise]) => {
            let then = if takes_else(then) {
                format!(" {}", block(std::slice::from_ref(then), depth))
            } else {
                branch(then, depth)
            };
            let gap = if then.starts_with(' ') { " ".into() } else { new_line(depth) };
            let otherwise = match otherwise.form {
                Form::If => format!(" {}", statement(otherwise, depth)),
                _ => branch(otherwise, depth),
            };
            format!("if ({}){then}{gap}else{otherwise}", expression(condition))
        }
        (Form::If | Form::While, [condition, body]) => {
            let keyword = if node.form == Form::If { "if" } else { "while" };
            format!("{keyword} ({}){}", expression(condition), branch(body, depth))
        }
        (Form::Return, [value]) => format!("return {};", expression(value)),
        (Form::Return, _) => "return;".into(),
        _ => expression(node) + ";",
    }
}

fn block(inner: &[Syntax], depth: usize) -> String {
    let lines = inner.iter().map(|node| new_line(depth + 1) + &statement(node, depth + 1)).join("");
    format!("{{{lines}{}}}", new_line(depth))
}

fn branch(node: &Syntax, depth: usize) -> String {
    match node.form {
        Form::Block => format!(" {}", statement(node, depth)),
        _ => new_line(depth + 1) + &statement(node, depth + 1),
    }
}

/// Whether an `else` after this statement would become part of it.
fn takes_else(node: &Syntax) -> bool {
    match (node.form, &node.children[..]) {
        (Form::If, [_, _]) => true,
        (Form::If | Form::While, [.., last]) => takes_else(last),
        _ => false,
    }
}

fn binding(node: &Syntax) -> Option<Binding> {
    match node.form {
        Form::Assign => Some(Binding::Assignment),
        Form::Binary(operator) => operator.token().binding(),
        _ => None,
    }
}

pub fn expression(node: &Syntax) -> String {
    match (node.form, &node.children[..]) {
        (Form::Number(value), _) => value.to_string(),
        (Form::Element, [index]) => format!("{}[{}]", node.name, expression(index)),
        (Form::Call, arguments) => {
            format!("{}({})", node.name, arguments.iter().map(expression).join(", "))
        }
        (Form::Assign, [place, value]) => format!("{} = {}", expression(place), expression(value)),
        (Form::Binary(operator), [left, right]) => {
            let operand = |inner: &Syntax, may_chain: bool| {
                let is_bare = binding(inner).is_none()
                    || binding(inner) > binding(node)
                    || (binding(inner) == binding(node) && may_chain);
                if is_bare { expression(inner) } else { format!("({})", expression(inner)) }
            };
            let (left, right) = (operand(left, !operator.compares()), operand(right, false));
            format!("{left} {} {right}", operator.token().spelling())
        }
        _ => node.name.clone(),
    }
}
