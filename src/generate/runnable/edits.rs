//! Changes to a tree that both shrinking and twins make.

use std::collections::HashSet;

use super::names;
use super::syntax::{Form, Site, Syntax};

pub fn renamed(tree: &Syntax, declaration: &Syntax) -> Syntax {
    let name = names::fresh(tree, declaration.is_function());
    tree.edited(|node| {
        if node.binding == declaration.id {
            node.name.clone_from(&name);
        }
    })
}

/// Without a variable: each use gives way to a value that it had, and each assignment to its right
/// side.
pub fn without_variable(tree: &Syntax, declaration: &Syntax) -> Syntax {
    let is_place = |node: &Syntax| node.form == Form::Assign && node.children[0].uses(declaration);
    let mut places = HashSet::new();
    let mut statements = HashSet::new();
    for site in tree.sites().iter().filter(|site| is_place(site.node)) {
        places.insert(site.node.children[0].id);
        if site.is_statement() {
            statements.insert(site.node.id);
        }
    }
    tree.edited(|node| {
        if is_place(node) {
            let value = node.children.remove(1);
            let is_idle = statements.contains(&node.id) && !value.has_effects();
            *node = if is_idle { Syntax::nothing() } else { value };
        } else if node.id == declaration.id {
            *node = Syntax::nothing();
        } else if node.uses(declaration) && !places.contains(&node.id) {
            *node = Syntax::value(node.seen.first);
        }
    })
}

/// Without the parameter's argument in any call.
pub fn without_argument(parameter: &Site) -> Syntax {
    parameter.tree().edited(|node| {
        if node.uses(parameter.parent()) {
            node.children.remove(parameter.position);
        }
    })
}

pub fn without_parameter(parameter: &Site) -> Syntax {
    without_variable(&without_argument(parameter), parameter.node)
}

/// With an array parameter replaced by the one global array that callers pass for it.
pub fn with_global_array(parameter: &Site) -> Option<Syntax> {
    let (tree, node) = (parameter.tree(), parameter.node);
    let calls = tree.nodes().filter(|call| call.uses(parameter.parent()));
    let mut passed =
        calls.map(|call| &call.children[parameter.position]).filter(|array| !array.uses(node));
    let first = passed.next()?;
    let global = tree.children.iter().find(|global| first.uses(global))?;
    if !passed.all(|other| other.uses(global)) {
        return None;
    }
    let changed = without_argument(parameter).edited(|other| {
        if other.id == node.id {
            *other = Syntax::nothing();
        } else if other.uses(node) {
            other.name.clone_from(&global.name);
        }
    });
    Some(made_global(&changed, global))
}

/// With a declaration moved to the start of the program.
pub fn made_global(tree: &Syntax, declaration: &Syntax) -> Syntax {
    let mut tree = tree.replacing(declaration, Syntax::nothing());
    tree.children.insert(0, declaration.clone());
    tree
}

/// With more statements or declarations at the end of a function's body.
pub fn appended(tree: &Syntax, function: &Syntax, more: &[Syntax]) -> Syntax {
    let body = function.parts().1.id;
    tree.edited(|node| {
        if node.id == body {
            node.children.extend_from_slice(more);
        }
    })
}

/// The input without the first line that a call of `input` read.
pub fn without_line_of(call: &Syntax, stdin: &str) -> String {
    let mut lines: Vec<_> = stdin.split_inclusive('\n').collect();
    if let Some(at) = lines.iter().position(|line| line.trim().parse() == Ok(call.seen.first)) {
        lines.remove(at);
    }
    lines.concat()
}
