//! Deciding which child of one tree stands for which child of the other.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::phase::trees::roles::{is_known, is_number};
use crate::tree::{Node, Tree, diff};

/// Four hashes for each node, from the strictest to the loosest.
pub struct Prints {
    pub exact: Vec<u64>,
    /// Blind to the order of children.
    pub unordered: Vec<u64>,
    /// Of all the labels, however they are nested.
    pub labels: Vec<u64>,
    /// Of the leaves alone, without the standard notation's own, in any order.
    pub leaves: Vec<u64>,
    is_standard: bool,
}

impl Prints {
    pub fn of(tree: &Tree, is_standard: bool) -> Self {
        let hash = |label: &str, below: u64| {
            let mut hasher = DefaultHasher::new();
            (label, below).hash(&mut hasher);
            hasher.finish()
        };
        let exact = tree.hashes();
        let [mut unordered, mut labels, mut leaves] = [(); 3].map(|()| vec![0u64; exact.len()]);
        for node in tree.nodes().rev() {
            let sum = |prints: &[u64]| {
                node.children().fold(0u64, |sum, child| sum.wrapping_add(prints[child.index]))
            };
            let own = hash(node.label(), 0);
            unordered[node.index] = hash(node.label(), sum(&unordered));
            labels[node.index] = own.wrapping_add(sum(&labels));
            let counts = node.is_leaf() && !(is_standard && is_known(node.label()));
            leaves[node.index] = if counts { own } else { sum(&leaves) };
        }
        Self { exact, unordered, labels, leaves, is_standard }
    }
}

/// Positions among the expected and the actual children.
pub enum Pairing {
    Both(usize, usize),
    Missing(usize),
    Extra(usize),
}

/// As [`children`], between the children that are equal.
pub fn around_equals(
    wanted: &[Node],
    got: &[Node],
    prints: &[Prints; 2],
    work: &mut usize,
) -> Vec<Pairing> {
    let [left, right] = [(wanted, &prints[0]), (got, &prints[1])].map(|(nodes, prints)| {
        nodes.iter().map(|node| prints.exact[node.index]).collect::<Vec<_>>()
    });
    // One wrong label among equal siblings also reads as a lost one and an extra one.
    if left.len() == right.len() && left.iter().zip(&right).filter(|(a, b)| a != b).count() < 2 {
        return children(wanted, got, prints, work);
    }
    let mut pairings = Vec::new();
    for run in diff::align(&left, &right).into_iter().filter(|run| !run.equal) {
        let (left, right) = (run.expected.start, run.actual.start);
        let found = children(&wanted[run.expected], &got[run.actual], prints, work);
        pairings.extend(found.into_iter().map(|pairing| match pairing {
            Pairing::Both(at, other) => Pairing::Both(left + at, right + other),
            Pairing::Missing(at) => Pairing::Missing(left + at),
            Pairing::Extra(at) => Pairing::Extra(right + at),
        }));
    }
    pairings
}

/// Lists of equal length are paired in order. Otherwise the shorter list's nodes get the
/// partners that resemble them most, keeping the order.
pub fn children(
    wanted: &[Node],
    got: &[Node],
    prints: &[Prints; 2],
    work: &mut usize,
) -> Vec<Pairing> {
    const MAX_CELLS: usize = 1 << 16;
    let resemblance = |left: usize, right: usize| -> u32 {
        let (expected, actual) = (wanted[left], got[right]);
        let equal = |print: fn(&Prints) -> &Vec<u64>| {
            print(&prints[0])[expected.index] == print(&prints[1])[actual.index]
        };
        let has_leaves = prints[0].leaves[expected.index] != 0;
        let both_numbers = is_number(expected.label()) && is_number(actual.label());
        // A course's label may hold the node's position, which a lost sibling changes.
        let starts_alike = !expected.is_leaf()
            && prints[1].exact.get(actual.index + 1) == Some(&prints[0].exact[expected.index + 1]);
        8 * u32::from(equal(|prints| &prints.exact))
            + 4 * u32::from(has_leaves && equal(|prints| &prints.leaves))
            + 2 * u32::from(expected.label() == actual.label() || both_numbers)
            + 3 * u32::from(!prints[0].is_standard && starts_alike)
            + u32::from(expected.is_leaf() == actual.is_leaf())
    };
    let lost = wanted.len() > got.len();
    let (short, spare) = (wanted.len().min(got.len()), wanted.len().abs_diff(got.len()));
    // `skipped` nodes of the longer list come before the partner of the shorter list's `index`.
    let pair = |index: usize, skipped: usize| {
        if lost { (index + skipped, index) } else { (index, index + skipped) }
    };
    let score = |index, skipped| {
        let (left, right) = pair(index, skipped);
        resemblance(left, right)
    };
    let mut skips = vec![0; short];
    if (short + 1) * (spare + 1) > MAX_CELLS {
        // Too long to weigh up: one gap, after the part that matches.
        let matching = (0..short).take_while(|&index| score(index, 0) >= 8).count();
        skips[matching..].fill(spare);
    } else if spare > 0 {
        *work += short * spare;
        let mut best = vec![vec![0; spare + 2]; short + 1];
        for index in (0..short).rev() {
            for skipped in (0..=spare).rev() {
                best[index][skipped] = (score(index, skipped) + best[index + 1][skipped])
                    .max(best[index][skipped + 1]);
            }
        }
        let mut skipped = 0;
        for (index, skip) in skips.iter_mut().enumerate() {
            while score(index, skipped) + best[index + 1][skipped] < best[index][skipped] {
                skipped += 1;
            }
            *skip = skipped;
        }
    }
    let mut pairings = Vec::new();
    let mut next = 0;
    for (index, skipped) in skips.into_iter().chain([spare]).enumerate() {
        pairings.extend((next..index + skipped).map(if lost {
            Pairing::Missing
        } else {
            Pairing::Extra
        }));
        next = index + skipped + 1;
        if index < short {
            let (left, right) = pair(index, skipped);
            pairings.push(Pairing::Both(left, right));
        }
    }
    pairings
}
