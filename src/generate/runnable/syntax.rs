//! A tree that can be edited, whose nodes know their declarations and the values that they had.

use serde::{Deserialize, Serialize};

use crate::cminus::ast::{Ast, Node, Shape};
use crate::cminus::run::Seen;
use crate::cminus::token::{Binding, Kind};

/// Edits recurse and copy, so a larger program is left as it is.
const MAX_DEPTH: usize = 250;
const MAX_NODES: usize = 20_000;

/// The id of a node that an edit made, and the binding of a predefined function.
const NONE: usize = usize::MAX;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Divide,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Operator {
    pub fn token(self) -> Kind {
        match self {
            Self::Plus => Kind::Plus,
            Self::Minus => Kind::Minus,
            Self::Times => Kind::Star,
            Self::Divide => Kind::Slash,
            Self::Less => Kind::Less,
            Self::LessEqual => Kind::LessEqual,
            Self::Greater => Kind::Greater,
            Self::GreaterEqual => Kind::GreaterEqual,
            Self::Equal => Kind::Equal,
            Self::NotEqual => Kind::NotEqual,
        }
    }

    pub fn compares(self) -> bool {
        self.token().binding() == Some(Binding::Comparison)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Program,
    /// Its children are the parameters, then the body.
    Function {
        returns: bool,
    },
    Parameter {
        is_array: bool,
    },
    Declaration {
        size: Option<i32>,
    },
    Block,
    If,
    While,
    Return,
    Empty,
    Number(i32),
    Variable,
    Element,
    Call,
    Assign,
    Binary(Operator),
    /// Only during an edit: its children take its place.
    Several,
}

#[derive(Clone, Debug)]
pub struct Syntax {
    pub form: Form,
    pub name: String,
    pub children: Vec<Syntax>,
    pub id: usize,
    /// The id of the name's declaration. A declaration has its own.
    pub binding: usize,
    /// Whether this declares a name that an outer scope has.
    pub shadows: bool,
    pub seen: Seen,
}

impl Syntax {
    pub fn of(ast: &Ast, seen: &[Seen]) -> Option<Self> {
        let mut reader = Reader { seen, visible: vec![("input", NONE), ("output", NONE)] };
        (ast.root().size() <= MAX_NODES).then(|| reader.read(ast.root(), 0))?
    }

    pub fn new(form: Form, children: Vec<Self>) -> Self {
        let (name, seen) = (String::new(), Seen::default());
        Self { form, name, children, id: NONE, binding: NONE, shadows: false, seen }
    }

    pub fn named(form: Form, name: &str, children: Vec<Self>) -> Self {
        Self { name: name.into(), ..Self::new(form, children) }
    }

    pub fn nothing() -> Self {
        Self::several(Vec::new())
    }

    pub fn several(nodes: Vec<Self>) -> Self {
        Self::new(Form::Several, nodes)
    }

    /// An expression with this value. C- has no negative numbers.
    pub fn value(value: i32) -> Self {
        match value {
            0.. => Self::new(Form::Number(value), Vec::new()),
            i32::MIN => Self::binary(Operator::Minus, Self::value(value + 1), Self::value(1)),
            _ => Self::binary(Operator::Minus, Self::value(0), Self::value(-value)),
        }
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::new(Form::Binary(operator), vec![left, right])
    }

    pub fn variable(name: &str) -> Self {
        Self::named(Form::Variable, name, Vec::new())
    }

    pub fn declaration(name: &str) -> Self {
        Self::named(Form::Declaration { size: None }, name, Vec::new())
    }

    pub fn assign(name: &str, value: Self) -> Self {
        Self::new(Form::Assign, vec![Self::variable(name), value])
    }

    pub fn output(value: Self) -> Self {
        Self::named(Form::Call, "output", vec![value])
    }

    pub fn is_expression(&self) -> bool {
        use Form::*;
        matches!(self.form, Number(_) | Variable | Element | Call | Assign | Binary(_))
    }

    pub fn is_function(&self) -> bool {
        matches!(self.form, Form::Function { .. })
    }

    pub fn declares(&self) -> bool {
        self.is_function() || matches!(self.form, Form::Parameter { .. } | Form::Declaration { .. })
    }

    pub fn declares_array(&self) -> bool {
        matches!(
            self.form,
            Form::Parameter { is_array: true } | Form::Declaration { size: Some(_) }
        )
    }

    /// Whether this calls the predefined function of that name.
    pub fn calls(&self, name: &str) -> bool {
        self.form == Form::Call && self.binding == NONE && self.name == name
    }

    pub fn calls_own_function(&self) -> bool {
        self.form == Form::Call && self.binding != NONE
    }

    pub fn uses(&self, declaration: &Self) -> bool {
        self.binding == declaration.id && !self.declares()
    }

    /// A function's parameters and its body.
    pub fn parts(&self) -> (&[Self], &Self) {
        self.children.split_last().map_or((&[], self), |(body, parameters)| (parameters, body))
    }

    /// This node and all below it, in source order.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    pub fn has(&self, test: impl Fn(&Self) -> bool) -> bool {
        self.nodes().any(test)
    }

    pub fn has_effects(&self) -> bool {
        self.has(|node| matches!(node.form, Form::Call | Form::Assign))
    }

    pub fn declaration_of(&self, user: &Self) -> Option<&Self> {
        self.nodes().find(|node| node.declares() && user.uses(node))
    }

    /// Whether an expression in this tree is the bare name of an array.
    pub fn is_array(&self, node: &Self) -> bool {
        node.form == Form::Variable && self.declaration_of(node).is_some_and(Self::declares_array)
    }

    /// Every node with its surroundings: parents before children, and later siblings first.
    pub fn sites(&self) -> Vec<Site<'_>> {
        let mut sites = Vec::new();
        let mut pending = vec![Site { node: self, position: 0, ancestors: Vec::new() }];
        while let Some(site) = pending.pop() {
            for (position, node) in site.node.children.iter().enumerate() {
                let ancestors = [&site.ancestors[..], &[site.node]].concat();
                pending.push(Site { node, position, ancestors });
            }
            sites.push(site);
        }
        sites
    }

    /// A copy in which `change` has been at every node, children first.
    pub fn edited(&self, mut change: impl FnMut(&mut Self)) -> Self {
        let mut copy = self.clone();
        copy.edit(&mut change);
        copy
    }

    pub fn replacing(&self, old: &Self, new: Self) -> Self {
        self.edited(|node| {
            if node.id == old.id {
                *node = new.clone();
            }
        })
    }

    fn edit(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.children.iter_mut().for_each(|child| child.edit(change));
        self.settle();
        change(self);
        self.settle();
    }

    /// Dissolves children of the form `Several`, and puts a block's declarations first.
    fn settle(&mut self) {
        while let Some(at) = self.children.iter().position(|child| child.form == Form::Several) {
            let mut nodes = std::mem::take(&mut self.children[at].children);
            if matches!(self.form, Form::If | Form::While) && (at, nodes.len()) != (2, 0) {
                nodes = match nodes.len() {
                    0 => vec![Self::new(Form::Empty, nodes)],
                    1 if !nodes[0].declares() => nodes,
                    _ => vec![Self::new(Form::Block, nodes)],
                };
            }
            self.children.splice(at..=at, nodes);
        }
        if self.form == Form::Block {
            self.children.sort_by_key(|child| !child.declares());
        }
    }
}

pub struct Site<'t> {
    pub node: &'t Syntax,
    /// Among its parent's children.
    pub position: usize,
    /// The program first, the parent last.
    pub ancestors: Vec<&'t Syntax>,
}

impl<'t> Site<'t> {
    pub fn tree(&self) -> &'t Syntax {
        self.ancestors.first().unwrap_or(&self.node)
    }

    pub fn parent(&self) -> &'t Syntax {
        self.ancestors.last().unwrap_or(&self.node)
    }

    /// The function around the node.
    pub fn function(&self) -> Option<&'t Syntax> {
        self.ancestors.get(1).copied()
    }

    pub fn is_statement(&self) -> bool {
        match self.parent().form {
            Form::Block => !self.node.declares(),
            Form::If | Form::While => self.position > 0,
            _ => false,
        }
    }

    pub fn is_array(&self) -> bool {
        self.parent().form == Form::Call && self.tree().is_array(self.node)
    }

    /// Whether this is an `int` expression whose value is used.
    pub fn is_value(&self) -> bool {
        let is_place = (self.parent().form, self.position) == (Form::Assign, 0);
        self.node.is_expression() && !self.is_statement() && !is_place && !self.is_array()
    }

    /// The innermost statement that a value is part of.
    pub fn statement(&self) -> &'t Syntax {
        let mut inner = self.node;
        for &outer in self.ancestors.iter().rev() {
            if !outer.is_expression() {
                let is_part = outer.form != Form::Block && outer.children[0].id == inner.id;
                return if is_part { outer } else { inner };
            }
            inner = outer;
        }
        inner
    }

    pub fn replaced(&self, new: Syntax) -> Syntax {
        self.tree().replacing(self.node, new)
    }
}

struct Reader<'a> {
    seen: &'a [Seen],
    visible: Vec<(&'a str, usize)>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, node: Node<'a>, depth: usize) -> Option<Syntax> {
        let (form, parts) = form_and_parts(node).filter(|_| depth < MAX_DEPTH)?;
        let name = node.name();
        let outer = self.visible.iter().rev().find(|(visible, _)| *visible == name);
        let mut syntax = Syntax::named(form, name, Vec::new());
        (syntax.id, syntax.seen) = (node.index, self.seen[node.index]);
        syntax.binding = outer.map_or(NONE, |&(_, id)| id);
        if syntax.declares() {
            (syntax.binding, syntax.shadows) = (node.index, outer.is_some());
            self.visible.push((name, node.index));
        }
        let visible = self.visible.len();
        for part in parts {
            syntax.children.push(self.read(part, depth + 1)?);
        }
        self.visible.truncate(visible);
        Some(syntax)
    }
}

fn form_and_parts(node: Node) -> Option<(Form, Vec<Node>)> {
    use strum::VariantArray;
    let mut parts = node.children();
    let form = match node.shape() {
        Shape::FunDeclaration => {
            let returns = parts[0].shape() == Shape::Int;
            parts = [parts[2].children(), vec![parts[3]]].concat();
            Form::Function { returns }
        }
        Shape::Param => return Some((Form::Parameter { is_array: parts.len() > 2 }, Vec::new())),
        Shape::VarDeclaration => {
            let size = parts.get(2).and_then(|size| size.label().parse().ok());
            return Some((Form::Declaration { size }, Vec::new()));
        }
        Shape::Var => {
            parts.remove(0);
            if parts.is_empty() { Form::Variable } else { Form::Element }
        }
        Shape::Call => return Some((Form::Call, parts[1].children())),
        Shape::Program => Form::Program,
        Shape::Block => Form::Block,
        Shape::If => Form::If,
        Shape::While => Form::While,
        Shape::Return => Form::Return,
        Shape::Number => Form::Number(node.label().parse().ok()?),
        Shape::Binary(Kind::Assign) => Form::Assign,
        Shape::Binary(kind) => {
            Form::Binary(*Operator::VARIANTS.iter().find(|operator| operator.token() == kind)?)
        }
        _ => Form::Empty,
    };
    Some((form, parts))
}
