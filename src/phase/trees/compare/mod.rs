//! Walking an expected and an actual tree together, and naming each way in which they differ.

mod align;
mod flaws;

use std::collections::{HashMap, HashSet};

use align::{Pairing, Prints};
use flaws::Notation;
use itertools::Itertools;

use super::grouping::Chain;
use super::{repair, roles, word, wrappers};
use crate::cminus::parser;
use crate::phase::form::wording::Names;
use crate::record::{Detail, Finding, Flaw, Role};
use crate::text::Span;
use crate::tree::{self, Builder, Node, Tree, outline};

/// Nodes looked at for one case. What is found by then is reported.
const WORK_BUDGET: usize = 400_000;
const MAX_FINDINGS: usize = 24;

pub fn in_brackets(source: &str, answer: &str, output: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    let Ok(mut expected) = tree::read(answer.as_bytes()) else { return findings };
    let root = expected.root().label();
    let is_standard = root == "program"
        && expected.nodes().all(|node| node.is_leaf() || roles::is_known(node.label()));
    let Some(mut actual) = repair::read([answer, output], root, is_standard, &mut findings) else {
        return findings;
    };
    if !is_standard {
        let written = [answer, output].into_iter().flat_map(|text| text.split(['[', ']']));
        tree::respell([&mut expected, &mut actual], written);
        return walk([&expected, &actual], Notation::Own(Names::of(source)), Vec::new(), findings);
    }
    let actual = wrappers::unwrap(&expected, &actual, &mut findings).unwrap_or(actual);
    // Spans are known only where the answer is the tree that the bundled parser gives.
    let ast = parser::parse(source).ok().filter(|ast| ast.to_tree() == expected);
    let spans = ast.iter().flat_map(|ast| ast.pre_order()).map(|node| node.span()).collect();
    walk([&expected, &actual], Notation::Standard, spans, findings)
}

pub fn in_outlines(source: &str, answer: &str, output: &str) -> Vec<Finding> {
    let [wanted, mut got] = [answer, output].map(outline::lines);
    if let Some(finding) = repair::broken_outline(&wanted, &got) {
        return vec![finding];
    }
    let gap = |lines: &[outline::Line]| lines.iter().position(|line| line.label.is_empty());
    let ragged = gap(&got).filter(|_| gap(&wanted).is_none());
    let [mut expected, mut actual] = [&wanted, &got].map(|lines| outline::tree(lines));
    if ragged.is_some() {
        let mut builder = Builder::default();
        actual.emit(&mut builder, |node| node.index == 0 || !node.label().is_empty());
        actual = builder.finish();
        got.retain(|line| !line.label.is_empty());
    }
    tree::respell([&mut expected, &mut actual], wanted.iter().chain(&got).map(|line| line.label));
    let found =
        walk([&expected, &actual], Notation::Own(Names::of(source)), Vec::new(), Vec::new());
    match ragged.filter(|_| found.is_empty()) {
        Some(at) => vec![Flaw::Ragged.found().detail(Detail::Indented(word(got[at].label)))],
        None => found,
    }
}

fn walk(
    trees: [&Tree; 2],
    notation: Notation,
    spans: Vec<Span>,
    findings: Vec<Finding>,
) -> Vec<Finding> {
    let [expected, actual] = trees.map(Tree::root);
    let mut walk = Walk {
        prints: trees.map(|tree| Prints::of(tree, notation.is_standard())),
        notation,
        spans,
        findings,
        pending: vec![Pair { expected, actual, role: Role::Other }],
        lost: Vec::new(),
        extra: Vec::new(),
        work: 0,
    };
    while let Some(pair) = walk.pending.pop().filter(|_| walk.goes_on()) {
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
    notation: Notation<'t>,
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
    /// Only what is known of the standard notation can take more than linear time.
    fn goes_on(&self) -> bool {
        let has_nothing = self.findings.len() + self.lost.len() + self.extra.len() == 0;
        self.work < WORK_BUDGET || (has_nothing && !self.notation.is_standard())
    }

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
        let is_standard = self.notation.is_standard();
        // Without roles, a stretch of siblings is one finding, named after its first.
        let mut ends = HashSet::new();
        let mut starts_stretch = |side: usize, parent: Node, node: Node| {
            ends.insert((side, parent.index, node.index + node.size()));
            is_standard || !ends.contains(&(side, parent.index, node.index))
        };
        let inner = extra.iter().filter(|(_, _, node)| !node.is_leaf() || !is_standard);
        let arrivals: HashMap<u64, Node> =
            inner.map(|&(parent, _, node)| (self.prints[1].exact[node.index], parent)).collect();
        let mut receivers = HashSet::new();
        for (parent, role, node) in lost {
            let arrival = |part: Node| arrivals.get(&self.prints[0].exact[part.index]);
            let is_above = |receiver: &&Node| {
                receiver.index < parent.index && parent.index < receiver.index + receiver.size()
            };
            let receiver = match self.notation {
                Notation::Standard => node.subtree().find_map(arrival).filter(is_above),
                Notation::Own(_) => {
                    arrival(node).filter(|it| !node.is_leaf() || it.index == parent.index)
                }
            };
            match receiver {
                Some(receiver) => {
                    receivers.insert(receiver.index);
                    let finding = match receiver.index == parent.index {
                        true => self.notation.order(parent),
                        false => self.notation.moved(role, node, parent, *receiver),
                    };
                    self.report(node, finding);
                }
                None if starts_stretch(0, parent, node) => {
                    self.report(node, self.notation.missing(role, parent, node))
                }
                None => {}
            }
        }
        for (parent, position, node) in
            extra.into_iter().filter(|(parent, ..)| !receivers.contains(&parent.index))
        {
            if starts_stretch(1, parent, node) {
                self.report(parent, self.notation.extra(parent, position, node));
            }
        }
    }

    fn same(&self, expected: Node, actual: Node) -> bool {
        self.prints[0].exact[expected.index] == self.prints[1].exact[actual.index]
    }

    /// Whether both hold the same names and numbers, however arranged and labelled.
    fn same_leaves(&self, expected: Node, actual: Node) -> bool {
        self.prints[0].leaves[expected.index] == self.prints[1].leaves[actual.index]
    }

    fn same_labels(&self, expected: Node, actual: Node) -> bool {
        self.prints[0].labels[expected.index] == self.prints[1].labels[actual.index]
    }

    fn compare(&mut self, pair: Pair<'t>) {
        let Pair { expected, actual, role } = pair;
        self.work += 1;
        let is_standard = self.notation.is_standard();
        if self.same(expected, actual)
            || (is_standard && (self.regrouped(pair) || self.else_misplaced(pair)))
            || self.level_differs(pair)
        {
            return;
        }
        if !is_standard {
            return self.compare_labels(expected, actual);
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
                self.report(expected, self.notation.wrong_label(expected, actual));
            } else {
                return self.report(expected, Flaw::Unknown.found());
            }
        }
        self.compare_children(expected, actual);
    }

    /// Without roles, a node stands for the expected one if its label or its children are alike.
    fn compare_labels(&mut self, expected: Node<'t>, actual: Node<'t>) {
        if expected.label() != actual.label() {
            if self.same_labels(expected, actual) {
                return self.report_nesting(expected, actual);
            }
            let pairs = || expected.children().zip(actual.children());
            let renamed = self.notation.wrong_label(expected, actual);
            let are_alike = expected.size() == actual.size()
                || pairs().any(|(left, right)| left.label() == right.label())
                || !matches!(renamed.flaw, Flaw::Renamed { .. });
            if !are_alike {
                return self.report(expected, self.notation.other_node([expected, actual]));
            }
            self.report(expected, renamed);
        }
        self.compare_children(expected, actual);
    }

    /// For subtrees with the same nodes, names the first that has a parent of another kind.
    fn report_nesting(&mut self, expected: Node<'t>, actual: Node<'t>) {
        let edges = |root: Node<'t>| {
            root.subtree().flat_map(|parent| parent.children().map(move |child| (parent, child)))
        };
        let labels = |(parent, child): (Node<'t>, Node<'t>)| (parent.label(), child.label());
        let [wanted, got] = [expected, actual].map(|root| edges(root).map(labels).counts());
        let exceeds = |edge, own: &HashMap<_, usize>, other: &HashMap<_, _>| {
            own.get(&labels(edge)) > other.get(&labels(edge))
        };
        let spare = edges(actual).filter(|&edge| exceeds(edge, &got, &wanted));
        let receivers: HashMap<_, _> =
            spare.map(|(parent, child)| (child.label(), parent)).collect();
        let mut lost = edges(expected).filter(|&edge| exceeds(edge, &wanted, &got));
        let finding = lost.find_map(|(parent, child)| {
            Some(self.notation.moved(Role::Other, child, parent, *receivers.get(child.label())?))
        });
        self.report(expected, finding.unwrap_or_else(|| self.notation.misnested(expected)));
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
            self.report(expected, self.notation.invented_level(actual));
            self.pending.push(Pair { actual: inner, ..pair });
            return true;
        }
        if let Some(inner) = only_child(expected).filter(|&inner| {
            self.same(inner, actual) || (differ && stands_for(self, inner, actual))
        }) {
            self.report(expected, self.notation.lost_level(expected));
            self.pending.push(Pair {
                expected: inner,
                actual,
                role: self.notation.role(expected, 0, inner),
            });
            return true;
        }
        false
    }

    fn compare_children(&mut self, expected: Node<'t>, actual: Node<'t>) {
        let [mut wanted, mut got] =
            [expected, actual].map(|node| node.children().collect::<Vec<_>>());
        self.work += wanted.len() + got.len();
        let is_standard = self.notation.is_standard();
        if is_standard && let Some(inner) = self.dissolved_block(&wanted, &got) {
            return self.report(inner, self.notation.lost_level(inner));
        }
        let pairings = if let Some(order) = self.permutation(&wanted, &got) {
            let is_reversed = order.iter().rev().is_sorted();
            self.report(
                expected,
                self.notation.order(expected).detail(Detail::Reversed(is_reversed)),
            );
            order.into_iter().enumerate().map(|(left, right)| Pairing::Both(left, right)).collect()
        } else if is_standard {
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
                self.report(wanted[at], self.notation.lost_level(wanted[at]));
                got.drain(at..at + wanted[at].children().count());
                let rest = (0..wanted.len()).filter(|&position| position != at);
                rest.zip(0..).map(|(left, right)| Pairing::Both(left, right)).collect()
            } else {
                align::children(&wanted, &got, &self.prints, &mut self.work)
            }
        } else {
            let sizes = |nodes: &[Node]| nodes.iter().map(|node| node.size()).collect_vec();
            if self.same_labels(expected, actual) && sizes(&wanted) != sizes(&got) {
                return self.report_nesting(expected, actual);
            } else if let Some(lost) = open_up(&mut wanted, &got) {
                self.report(lost, self.notation.lost_level(lost));
            } else if let Some(invented) = open_up(&mut got, &wanted) {
                self.report(expected, self.notation.invented_level(invented));
            }
            // A word for an empty list stands for all of its items.
            let replaces = |one: &[Node], many: &[Node]| {
                matches!((one, many), ([one], [_, _, ..]) if one.is_leaf()
                    && many.iter().all(|item| !item.is_leaf() && item.label() != one.label()))
            };
            if replaces(&got, &wanted) || replaces(&wanted, &got) {
                return self.report(expected, self.notation.other_node([wanted[0], got[0]]));
            }
            align::around_equals(&wanted, &got, &self.prints, &mut self.work)
        };
        let mut below = Vec::new();
        for pairing in pairings {
            let role = |position: usize| self.notation.role(expected, position, wanted[position]);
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

/// Puts the children of one kind of node in its place, if that gives the labels of `others`.
fn open_up<'t>(nodes: &mut Vec<Node<'t>>, others: &[Node]) -> Option<Node<'t>> {
    let pairs = nodes.iter().zip(others).take_while(|(node, other)| node.label() == other.label());
    let same = pairs.count();
    // A list that holds a list differs only after its first item.
    let candidates = nodes[same.saturating_sub(1)..].iter().take(2).filter(|node| !node.is_leaf());
    let open = |&level: &Node<'t>| {
        let parts = |&node: &Node<'t>| {
            let is_opened = node.label() == level.label() && !node.is_leaf();
            if is_opened { node.children().collect() } else { vec![node] }
        };
        (level, nodes.iter().flat_map(parts).collect_vec())
    };
    let fits =
        |nodes: &[Node]| nodes.iter().map(|it| it.label()).eq(others.iter().map(|it| it.label()));
    let (level, opened) = candidates.map(open).find(|(_, opened)| !fits(nodes) && fits(opened))?;
    *nodes = opened;
    Some(level)
}
