//! Finding grammar symbols that were left in a tree, and taking them out.

use std::collections::{BTreeMap, BTreeSet};

use super::roles::is_known;
use super::word;
use crate::cminus::GRAMMAR;
use crate::record::{Finding, Flaw, Item, Place};
use crate::tree::{Builder, Node, Tree};

fn is_grammar_symbol(label: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let label = letters(label);
    label.ends_with("list")
        || ["expr", "exp", "stmt", "decl"].contains(&label.as_str())
        || GRAMMAR.nonterminals.iter().any(|symbol| letters(&symbol.name) == label)
}

fn counts(tree: &Tree) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    tree.nodes().for_each(|node| *counts.entry(node.label()).or_default() += 1);
    counts
}

/// The actual tree without its wrappers, if it has any.
///
/// A foreign label is either a wrapper or a wrong name for a real node. It is a wrong name when
/// the tree is short of exactly as many nodes with a label of the notation.
pub fn unwrap(expected: &Tree, actual: &Tree, findings: &mut Vec<Finding>) -> Option<Tree> {
    let (wanted, present) = (counts(expected), counts(actual));
    let shortfall = |(label, count): (&&str, &usize)| {
        count.checked_sub(*present.get(label).unwrap_or(&0)).filter(|&short| {
            short > 0 && is_known(label) && !matches!(*label, "int" | "void" | "[]")
        })
    };
    let mut shortfalls: Vec<usize> = wanted.iter().filter_map(shortfall).collect();
    let could_wrap = |node: &Node| {
        !node.is_leaf() || (node.label().contains(['-', '_']) && is_grammar_symbol(node.label()))
    };
    let foreign: BTreeSet<&str> = actual
        .nodes()
        .filter(could_wrap)
        .map(Node::label)
        .filter(|label| !label.is_empty() && !is_known(label) && !wanted.contains_key(label))
        .collect();
    let mut foreign: Vec<&str> = foreign.into_iter().collect();
    foreign.sort_by_cached_key(|label| is_grammar_symbol(label));
    foreign.retain(|label| {
        shortfalls
            .iter()
            .position(|&short| short == present[label])
            .map(|at| shortfalls.swap_remove(at))
            .is_none()
    });
    let wrappers: BTreeSet<&str> = foreign
        .into_iter()
        .filter(|label| {
            shortfalls.is_empty()
                || (is_grammar_symbol(label)
                    && !shortfalls.contains(&present[label])
                    && shortfalls.iter().all(|&short| short < present[label]))
        })
        .collect();

    // A left-recursive list printed as it was parsed holds itself.
    let is_list =
        |node: &Node| !node.is_leaf() && matches!(node.label(), "program" | "params" | "args");
    let nested: BTreeSet<usize> = actual
        .nodes()
        .filter(is_list)
        .flat_map(|list| list.children().filter(move |child| child.label() == list.label()))
        .map(|child| child.index)
        .collect();
    let is_wrapper = |node: Node| {
        (wrappers.contains(node.label()) || nested.contains(&node.index))
            && (node.index > 0 || node.children().count() == 1)
    };
    let found: BTreeSet<&str> =
        actual.nodes().filter(|&node| is_wrapper(node)).map(Node::label).collect();
    if found.is_empty() {
        return None;
    }
    let finding = |label| Flaw::Wrappers.found().item(Item::Place(Place::Node(word(label))));
    findings.extend(found.into_iter().take(12).map(finding));
    let mut builder = Builder::default();
    // The root is kept if taking it out would leave no single root.
    let first_kept = actual
        .nodes()
        .find(|&node| !is_wrapper(node) || node.children().count() != 1)
        .map(|node| node.index);
    actual.emit(&mut builder, |node| !is_wrapper(node) || Some(node.index) == first_kept);
    Some(builder.finish())
}
