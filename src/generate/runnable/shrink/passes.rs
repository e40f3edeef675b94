//! Ways to make a program smaller at one node. A result may be invalid, unfair or no smaller.

use std::collections::HashMap;

use crate::generate::runnable::syntax::{Form, Operator, Site, Syntax};
use crate::generate::runnable::{NameKind, edits, names};

/// The boldest come first.
pub const PASSES: [fn(&Site) -> Vec<Syntax>; 10] = [
    fewer_outputs,
    without_dead_code,
    fewer_statements,
    without_signs,
    simpler_statement,
    simpler_expression,
    simpler_declaration,
    shortcut,
    plainer_name,
    smaller_number,
];

fn without(tree: &Syntax, nodes: &[&Syntax]) -> Syntax {
    tree.edited(|node| {
        if nodes.iter().any(|gone| gone.id == node.id) {
            *node = Syntax::nothing();
        }
    })
}

fn without_either_half(tree: &Syntax, nodes: &[&Syntax]) -> Vec<Syntax> {
    let (first, second) = nodes.split_at(nodes.len() / 2);
    vec![without(tree, second), without(tree, first)]
}

/// One wrong line is enough, and what only the others needed goes with them.
fn fewer_outputs(site: &Site) -> Vec<Syntax> {
    if site.node.form != Form::Program {
        return Vec::new();
    }
    let outputs: Vec<_> = site.node.nodes().filter(|node| node.calls("output")).collect();
    if outputs.len() < 2 { Vec::new() } else { without_either_half(site.node, &outputs) }
}

fn without_dead_code(site: &Site) -> Vec<Syntax> {
    if site.node.form != Form::Program {
        return Vec::new();
    }
    let sites = site.node.sites();
    let is_dead = |site: &&Site| match site.node.form {
        Form::Function { .. } => site.node.parts().1.seen.times == 0,
        Form::Declaration { .. } => !site.tree().has(|node| node.uses(site.node)),
        _ => site.is_statement() && !site.node.has(|node| node.seen.times > 0),
    };
    let dead: Vec<_> = sites.iter().filter(is_dead).map(|site| site.node).collect();
    vec![without(site.node, &dead)]
}

fn fewer_statements(site: &Site) -> Vec<Syntax> {
    let statements: Vec<_> = site.node.children.iter().filter(|node| !node.declares()).collect();
    let mut trees = Vec::new();
    if site.is_statement() {
        trees.push(site.replaced(Syntax::nothing()));
    }
    if site.node.form == Form::Block && statements.len() >= 4 {
        trees.extend(without_either_half(site.tree(), &statements));
    }
    trees
}

/// All at once, so that equal values stay equal.
fn without_signs(site: &Site) -> Vec<Syntax> {
    if site.node.form != Form::Program {
        return Vec::new();
    }
    vec![site.node.edited(|node| {
        if node.form == Form::Binary(Operator::Minus) && node.children[0].form == Form::Number(0) {
            *node = node.children.remove(1);
        }
    })]
}

fn simpler_statement(site: &Site) -> Vec<Syntax> {
    let node = site.node;
    let replacements = match (node.form, &node.children[..]) {
        _ if !site.is_statement() => Vec::new(),
        (Form::If | Form::While, [condition, arms @ ..]) => {
            let mut parts = arms.to_vec();
            parts.push(Syntax::output(condition.clone()));
            if node.form == Form::While {
                parts.push(Syntax::new(Form::If, node.children.clone()));
            }
            parts
        }
        (Form::Block, inner) => vec![Syntax::several(inner.to_vec())],
        (Form::Assign, [_, value]) => vec![Syntax::output(value.clone())],
        _ => Vec::new(),
    };
    replacements.into_iter().map(|new| site.replaced(new)).collect()
}

fn simpler_expression(site: &Site) -> Vec<Syntax> {
    let node = site.node;
    let mut replacements = Vec::new();
    if site.is_value() && !matches!(node.form, Form::Number(_)) {
        // What was never reached may be a divisor.
        let value = if node.seen.times == 0 { 1 } else { node.seen.first };
        replacements.push(Syntax::value(value));
        if node.seen.last != node.seen.first {
            replacements.push(Syntax::value(node.seen.last));
        }
        if value < 0 {
            replacements.push(Syntax::value(value.saturating_neg()));
        }
        if node.form != Form::Element || node.children[0].has_effects() {
            replacements.extend(node.children.iter().rev().take(2).cloned());
        }
    } else if site.is_statement() && node.is_expression() {
        let mut calls = node.nodes().skip(1).filter(|inner| inner.calls_own_function());
        replacements.extend(calls.next().cloned());
    }
    replacements.into_iter().map(|new| site.replaced(new)).collect()
}

fn simpler_declaration(site: &Site) -> Vec<Syntax> {
    let (tree, node) = (site.tree(), site.node);
    match node.form {
        Form::Parameter { is_array } => {
            let global = is_array.then(|| edits::with_global_array(site)).flatten();
            [edits::without_parameter(site)]
                .into_iter()
                .chain(global)
                .chain(forwarded(tree, node))
                .collect()
        }
        Form::Declaration { size } => {
            let mut trees = vec![edits::without_variable(tree, node)];
            trees.extend(forwarded(tree, node));
            trees.extend(size.map(|_| as_scalar(tree, node)));
            // Another variable may do this one's work as well.
            let mut siblings = site.parent().children.iter();
            let is_like = |other: &&Syntax| {
                other.declares() && other.id != node.id && other.declares_array() == size.is_some()
            };
            trees.extend(siblings.find(is_like).map(|other| {
                site.replaced(Syntax::nothing()).edited(|user| {
                    if user.uses(node) {
                        (user.name, user.binding) = (other.name.clone(), other.id);
                    }
                })
            }));
            trees
        }
        Form::Function { returns } if node.name != "main" => {
            let mut trees = vec![edits::without_variable(tree, node)];
            trees.extend(returns.then(|| site.replaced(as_void(node))));
            trees
        }
        _ => Vec::new(),
    }
}

/// With the last value that a variable is given written where the variable is read.
fn forwarded(tree: &Syntax, variable: &Syntax) -> Option<Syntax> {
    let sets = |node: &&Syntax| node.form == Form::Assign && node.children[0].uses(variable);
    let assignment = tree.nodes().filter(sets).last()?;
    let places: Vec<_> = tree.nodes().filter(sets).map(|node| node.children[0].id).collect();
    let is_statement =
        tree.sites().iter().any(|site| site.node.id == assignment.id && site.is_statement());
    is_statement.then(|| {
        tree.edited(|node| {
            if node.id == assignment.id {
                *node = Syntax::nothing();
            } else if node.uses(variable) && node.id > assignment.id && !places.contains(&node.id) {
                *node = assignment.children[1].clone();
            }
        })
    })
}

fn as_scalar(tree: &Syntax, array: &Syntax) -> Syntax {
    tree.edited(|node| {
        if node.id == array.id {
            node.form = Form::Declaration { size: None };
        } else if node.uses(array) {
            (node.form, node.children) = (Form::Variable, Vec::new());
        }
    })
}

fn as_void(function: &Syntax) -> Syntax {
    function.edited(|node| match node.form {
        Form::Return => node.children.clear(),
        Form::Function { .. } => node.form = Form::Function { returns: false },
        _ => {}
    })
}

/// Does a function's work where it is called, or calls it straight from `main`.
fn shortcut(site: &Site) -> Vec<Syntax> {
    let (tree, call) = (site.tree(), site.node);
    let function = tree.children.iter().find(|function| call.uses(function));
    let (Some(function), Some(main)) =
        (function.filter(|found| found.is_function()), tree.children.last())
    else {
        return Vec::new();
    };
    let mut trees = Vec::new();
    if site.function().is_some_and(|caller| caller.id != main.id) {
        let mut direct = call.clone();
        for argument in &mut direct.children {
            if !tree.is_array(argument) {
                *argument = Syntax::value(argument.seen.first);
            }
        }
        let statement = if site.is_statement() { direct } else { Syntax::output(direct) };
        trees.push(tree.replacing(main.parts().1, Syntax::new(Form::Block, vec![statement])));
    }
    if !function.has(|node| node.uses(function)) {
        trees.extend(inlined(site, function));
    }
    trees
}

fn inlined(site: &Site, function: &Syntax) -> Option<Syntax> {
    let (parameters, body) = function.parts();
    let mut body = body.edited(|node| {
        let Some(at) = parameters.iter().position(|parameter| node.uses(parameter)) else { return };
        let argument = &site.node.children[at];
        if node.form == Form::Element {
            (node.name, node.binding) = (argument.name.clone(), argument.binding);
        } else {
            *node = argument.clone();
        }
    });
    let last = body.children.pop_if(|last| last.form == Form::Return);
    let result = last.and_then(|mut last| last.children.pop());
    if site.is_statement() {
        return Some(site.replaced(Syntax::several(body.children)));
    }
    let statement = site.statement();
    body.children.push(statement.replacing(site.node, result?));
    Some(site.tree().replacing(statement, Syntax::several(body.children)))
}

fn plainer_name(site: &Site) -> Vec<Syntax> {
    let node = site.node;
    if node.form == Form::Program {
        let names: HashMap<_, _> =
            names::in_order(node).map(|(old, name)| (old.id, name)).collect();
        return vec![node.edited(|node| {
            if let Some(name) = names.get(&node.binding) {
                node.name.clone_from(name);
            }
        })];
    }
    let is_odd = node.declares() && (node.shadows || NameKind::of(&node.name).is_some());
    is_odd.then(|| edits::renamed(site.tree(), node)).into_iter().collect()
}

fn smaller_number(site: &Site) -> Vec<Syntax> {
    let (Form::Number(old) | Form::Declaration { size: Some(old) }) = site.node.form else {
        return Vec::new();
    };
    let halved = if old < 1000 { old / 2 } else { 0 };
    let numbers = [1, 2, halved, 32768, 65536].into_iter().filter(|new| (1..old).contains(new));
    let change = |new| {
        let form = match site.node.form {
            Form::Number(_) => Form::Number(new),
            _ => Form::Declaration { size: Some(new) },
        };
        site.replaced(Syntax { form, ..site.node.clone() })
    };
    numbers.map(change).collect()
}
