//! The finding for each difference between two trees.

use crate::cminus::token::Kind;
use crate::phase::trees::{roles, word};
use crate::record::{Detail, Finding, Flaw, Item, Leaf, Place, Role};
use crate::tree::{Node, brackets};

fn bracketed(node: Node) -> String {
    let rest = if node.is_leaf() { "" } else { " …" };
    format!("[{}{rest}]", brackets::escape(&word(node.label())))
}

pub fn place(parent: Node) -> Place {
    match Kind::operator(parent.label()) {
        Some(_) => Place::Operation,
        None => Place::Node(word(parent.label())),
    }
}

pub fn wrong_label(expected: Node, actual: Node) -> Finding {
    let are_operators = [expected, actual].iter().all(|&node| place(node) == Place::Operation);
    let [expected, actual] = [expected, actual].map(|node| word(node.label()));
    let item = Item::Swap { expected: expected.clone(), actual: actual.clone() };
    let flaw = if are_operators { Flaw::WrongOperator } else { Flaw::Renamed { expected, actual } };
    flaw.found().item(item)
}

pub fn wrong_leaf(role: Role, expected: Node, actual: Node) -> Finding {
    let (wanted, got) = (expected.label(), actual.label());
    let leaf = match role {
        Role::Marker => Leaf::Marker,
        Role::Type => Leaf::Type,
        Role::Name if !got.is_empty() && wanted.starts_with(got) => Leaf::NameCut,
        Role::Name if wanted.eq_ignore_ascii_case(got) => Leaf::NameCase,
        Role::Name => Leaf::Name,
        _ => Leaf::Number,
    };
    let [expected, actual] = [expected, actual].map(|node| Some(bracketed(node)));
    Flaw::Leaf(leaf).found().detail(Detail::Instead { expected, actual })
}

pub fn missing(role: Role, parent: Node, lost: Node) -> Finding {
    Flaw::Missing(role)
        .found()
        .item(Item::Place(place(parent)))
        .detail(Detail::Lost(bracketed(lost)))
}

pub fn moved(role: Role, parent: Node, receiver: Node) -> Finding {
    Flaw::Moved(role, place(parent)).found().item(Item::Place(place(receiver)))
}

pub fn replaced(role: Role, placeholder: Node) -> Finding {
    Flaw::Replaced(bracketed(placeholder)).found().item(Item::Role(role))
}

pub fn lost_level(lost: Node) -> Finding {
    Flaw::LostLevel(word(lost.label())).found()
}

pub fn invented_level(invented: Node) -> Finding {
    Flaw::InventedLevel(bracketed(invented)).found()
}

pub fn extra(parent: Node, position: usize, extra: Node) -> Finding {
    let is_notation =
        roles::is_known(extra.label()) || !extra.label().starts_with(char::is_alphanumeric);
    let flaw = if (parent.label(), position) == ("selection-stmt", 2) {
        Flaw::InventedElse
    } else {
        Flaw::Extra((extra.is_leaf() && is_notation).then(|| bracketed(extra)))
    };
    flaw.found().item(Item::Place(place(parent))).detail(Detail::Spare(bracketed(extra)))
}

pub fn order(parent: Node, order: &[usize]) -> Finding {
    let is_reversed = order.iter().rev().is_sorted();
    Flaw::Order.found().item(Item::Children(place(parent))).detail(Detail::Reversed(is_reversed))
}
