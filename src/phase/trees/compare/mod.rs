//! Walking an expected and an actual tree together, and naming each way in which they differ.

mod align;
mod flaws;

use std::collections::{HashMap, HashSet};

use align::{Pairing, Prints};

use super::grouping::Chain;
use super::{repair, roles, wrappers};
use crate::cminus::parser;
use crate::record::{Detail, Finding, Flaw, Role, Test};
use crate::text::Span;
use crate::tree::{self, Node};

/// Nodes looked at for one case. What is found by then is reported.
const WORK_BUDGET: usize = 400_000;
const MAX_FINDINGS: usize = 24;

pub fn findings(test: &Test, output: &[u8]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let Ok(expected) = tree::read(test.answer.as_bytes()) else { return findings };
    let Some(actual) = repair::read(&test.answer, output, &mut findings) else {
        return findings;
    };
    let actual = wrappers::unwrap(&expected, &actual, &mut findings).unwrap_or(actual);
    // Spans are known only where the answer is the tree that the bundled parser gives.
    let ast = parser::parse(&test.source).ok().filter(|ast| ast.to_tree() == expected);
    let spans = ast.iter().flat_map(|ast| ast.pre_order()).map(|node| node.span()).collect();
    let prints = [Prints::of(&expected), Prints::of(&actual)];
    let mut walk = Walk {
        prints,
        spans,
        findings,
        pending: Vec::new(),
        lost: Vec::new(),
        extra: Vec::new(),
        work: 0,
    };
    walk.pending.push(Pair { expected: expected.root(), actual: actual.root(), role: Role::Other });
    while let Some(pair) = walk.pending.pop().filter(|_| walk.work < WORK_BUDGET) {
        walk.compare(pair);
    }
    walk.report_unpaired();
    walk.findings
}

#[derive(Clone, Copy)]
struct Pair<'t> {
    expected: Node<'t>,
    actual: Node<'t>,
    role: Role,
}

struct Walk<'t> {
    prints: [Prints; 2],
    /// For each node of the expected tree; none if that is in another dialect.
    spans: Vec<Span>,
    findings: Vec<Finding>,
    pending: Vec<Pair<'t>>,
    /// Nodes without a partner, each after the expected parent and its place there.
    lost: Vec<(Node<'t>, Role, Node<'t>)>,
    extra: Vec<(Node<'t>, usize, Node<'t>)>,
    work: usize,
}

impl<'t> Walk<'t> {
    fn report(&mut self, node: Node, finding: Finding) {
        let has_value =
            |found: &Finding| matches!(found.detail, Some(Detail::Grouping { value: Some(_), .. }));
        let finding = finding.at(self.spans.get(node.index).copied());
        match self
            .findings
            .iter()
            .position(|known| (&known.flaw, &known.item) == (&finding.flaw, &finding.item))
        {
            Some(at) if !has_value(&self.findings[at]) && has_value(&finding) => {
                self.findings[at] = finding
            }
            None if self.findings.len() < MAX_FINDINGS => self.findings.push(finding),
            _ => {}
        }
    }

    /// A subtree that is lost in one place and turns up in another has moved: one bug, not two.
    fn report_unpaired(&mut self) {
        let (lost, extra) = (std::mem::take(&mut self.lost), std::mem::take(&mut self.extra));
        let inner = extra.iter().filter(|(_, _, node)| !node.is_leaf());
        let arrivals: HashMap<u64, Node> =
            inner.map(|&(parent, _, node)| (self.prints[1].exact[node.index], parent)).collect();
        let mut receivers = HashSet::new();
        for (parent, role, node) in lost {
            let receiver =
                node.subtree().find_map(|part| arrivals.get(&self.prints[0].exact[part.index]));
            match receiver.filter(|receiver| {
                receiver.index < parent.index && parent.index < receiver.index + receiver.size()
            }) {
                Some(receiver) => {
                    receivers.insert(receiver.index);
                    self.report(node, flaws::moved(role, parent, *receiver));
                }
                None => self.report(node, flaws::missing(role, parent, node)),
            }
        }
        for (parent, position, node) in
            extra.into_iter().filter(|(parent, ..)| !receivers.contains(&parent.index))
        {
            self.report(parent, flaws::extra(parent, position, node));
        }
    }

    fn same(&self, expected: Node, actual: Node) -> bool {
        self.prints[0].exact[expected.index] == self.prints[1].exact[actual.index]
    }

    /// Whether both hold the same names and numbers, however arranged and labelled.
    fn same_leaves(&self, expected: Node, actual: Node) -> bool {
        self.prints[0].leaves[expected.index] == self.prints[1].leaves[actual.index]
    }

    fn compare(&mut self, pair: Pair<'t>) {
        let Pair { expected, actual, role } = pair;
        self.work += 1;
        if self.same(expected, actual)
            || self.regrouped(pair)
            || self.else_misplaced(pair)
            || self.level_differs(pair)
        {
            return;
        }
        if roles::is_datum(role, expected)
            && (actual.is_leaf() || role == Role::Marker)
            && actual.label() != ";"
        {
            return self.report(expected, flaws::wrong_leaf(role, expected, actual));
        }
        if expected.label() != actual.label() {
            let are_alike =
                expected.is_leaf() == actual.is_leaf() && self.same_leaves(expected, actual);
            let is_new_word = !roles::is_known(actual.label())
                && !roles::is_number(actual.label())
                && !roles::is_datum(role, expected);
            if (actual.is_leaf()
                && matches!(actual.label(), ";" | "" | "(null)" | "null" | "NULL" | "nil" | "None")
                && expected.label() != ";")
                || roles::is_datum(role, expected) && actual.label() == ";"
            {
                return self.report(expected, flaws::replaced(role, actual));
            } else if (are_alike && !expected.is_leaf())
                || (is_new_word && (expected.is_leaf() || !actual.is_leaf()))
                || (expected.is_leaf() && actual.is_leaf() && !roles::is_datum(role, expected))
            {
                self.report(expected, flaws::wrong_label(expected, actual));
            } else {
                return self.report(expected, Flaw::Unknown.found());
            }
        }
        self.compare_children(expected, actual);
    }

    /// Handles two expressions with the same operators in the same order.
    fn regrouped(&mut self, Pair { expected, actual, .. }: Pair<'t>) -> bool {
        let [wanted, got] = [expected, actual].map(Chain::of);
        self.work += wanted.operands.len();
        if wanted.operands.len() < 3 || !wanted.has_same_operators(&got) {
            return false;
        }
        let operands: Vec<_> =
            wanted.operands.iter().copied().zip(got.operands.iter().copied()).collect();
        // Mirrored operands also read as another grouping, but with the operands out of order.
        let is_mirrored =
            self.prints[0].unordered[expected.index] == self.prints[1].unordered[actual.index];
        if is_mirrored && !operands.iter().all(|&(left, right)| self.same_leaves(left, right)) {
            return false;
        }
        for (node, mut finding) in wanted.regroupings(&got, [expected, actual]) {
            if self.spans.is_empty() {
                finding = Finding { flaw: Flaw::Regrouped, item: None, ..finding };
            }
            self.report(node, finding);
        }
        self.pending.extend(operands.into_iter().rev().map(|(operand, actual)| Pair {
            expected: operand,
            actual,
            role: Role::Operand,
        }));
        true
    }

    fn else_misplaced(&mut self, Pair { expected, actual, .. }: Pair) -> bool {
        let moved = expected.label() == "selection-stmt"
            && expected.children().count() + actual.children().count() == 5
            && expected
                .child(1)
                .zip(actual.child(1))
                .is_some_and(|(left, right)| left.size() != right.size())
            && expected.size() == actual.size()
            && self.same_leaves(expected, actual);
        if moved {
            self.report(expected, Flaw::DanglingElse.found());
        }
        moved
    }

    /// Handles a node that only one of the trees has around the other's node.
    fn level_differs(&mut self, pair: Pair<'t>) -> bool {
        let Pair { expected, actual, .. } = pair;
        let only_child =
            |node: Node<'t>| node.child(0).filter(|child| child.size() + 1 == node.size());
        let stands_for = |walk: &Self, expected: Node, actual: Node| {
            walk.same(expected, actual)
                || (expected.label() == actual.label() && !expected.is_leaf())
        };
        let differ = expected.label() != actual.label();
        if let Some(inner) = only_child(actual).filter(|&inner| {
            self.same(expected, inner) || (differ && stands_for(self, expected, inner))
        }) {
            self.report(expected, flaws::invented_level(actual));
            self.pending.push(Pair { actual: inner, ..pair });
            return true;
        }
        if let Some(inner) = only_child(expected).filter(|&inner| {
            self.same(inner, actual) || (differ && stands_for(self, inner, actual))
        }) {
            self.report(expected, flaws::lost_level(expected));
            self.pending.push(Pair {
                expected: inner,
                actual,
                role: roles::of(expected, 0, inner),
            });
            return true;
        }
        false
    }

    fn compare_children(&mut self, expected: Node<'t>, actual: Node<'t>) {
        let [wanted, mut got] = [expected, actual].map(|node| node.children().collect::<Vec<_>>());
        self.work += wanted.len() + got.len();
        if let Some(inner) = self.dissolved_block(&wanted, &got) {
            return self.report(inner, flaws::lost_level(inner));
        }
        let mut pairings = match self.permutation(&wanted, &got) {
            Some(order) => {
                self.report(expected, flaws::order(expected, &order));
                order
                    .into_iter()
                    .enumerate()
                    .map(|(left, right)| Pairing::Both(left, right))
                    .collect()
            }
            None => Vec::new(),
        };
        if pairings.is_empty() {
            // `[call [f] [1] [2]]`: a list's items are there, but not the list.
            let is_flattened = |&at: &usize| {
                let items = wanted[at].children();
                matches!(wanted[at].label(), "args" | "params" | "compound-stmt")
                    && got.len() + 1 == wanted.len() + wanted[at].children().count()
                    && items
                        .map(Node::label)
                        .zip(&got[at..])
                        .all(|(label, item)| label == item.label())
            };
            if let Some(at) =
                (0..wanted.len()).filter(|_| got.len() > wanted.len()).find(is_flattened)
            {
                self.report(wanted[at], flaws::lost_level(wanted[at]));
                got.drain(at..at + wanted[at].children().count());
                let rest = (0..wanted.len()).filter(|&position| position != at);
                pairings = rest.zip(0..).map(|(left, right)| Pairing::Both(left, right)).collect();
            } else {
                pairings = align::children(&wanted, &got, &self.prints, &mut self.work);
            }
        }
        let mut below = Vec::new();
        for pairing in pairings {
            let role = |position: usize| roles::of(expected, position, wanted[position]);
            match pairing {
                Pairing::Both(left, right) => below.push(Pair {
                    expected: wanted[left],
                    actual: got[right],
                    role: role(left),
                }),
                Pairing::Missing(left) => self.lost.push((expected, role(left), wanted[left])),
                Pairing::Extra(right) => self.extra.push((expected, right, got[right])),
            }
        }
        self.pending.extend(below.into_iter().rev());
    }

    /// The first inner block, if the actual children are the expected ones with all such opened up.
    fn dissolved_block(&mut self, wanted: &[Node<'t>], got: &[Node]) -> Option<Node<'t>> {
        let is_block = |node: &Node| node.label() == "compound-stmt";
        let first = wanted.iter().copied().find(is_block).filter(|_| !got.iter().any(is_block))?;
        let (mut pending, mut got): (Vec<_>, _) = (wanted.to_vec(), got.iter().rev());
        while let Some(node) = pending.pop() {
            self.work += 1;
            if is_block(&node) {
                pending.extend(node.children());
            } else if !got.next().is_some_and(|&other| {
                node.label() == other.label() && self.same_leaves(node, other)
            }) {
                return None;
            }
        }
        got.next().is_none().then_some(first)
    }

    /// For each expected child, its place among the actual ones, if they differ only in order.
    fn permutation(&self, wanted: &[Node], got: &[Node]) -> Option<Vec<usize>> {
        let by = |print: fn(&Prints) -> &Vec<u64>| {
            let mut places: HashMap<u64, Vec<usize>> = HashMap::new();
            got.iter().enumerate().rev().for_each(|(place, node)| {
                places.entry(print(&self.prints[1])[node.index]).or_default().push(place)
            });
            wanted
                .iter()
                .map(|node| places.get_mut(&print(&self.prints[0])[node.index])?.pop())
                .collect::<Option<Vec<usize>>>()
        };
        let order = (wanted.len() == got.len())
            .then(|| by(|prints| &prints.unordered).or_else(|| by(|prints| &prints.leaves)))??;
        (!order.is_sorted()).then_some(order)
    }
}
