//! Making a failing program smaller. The interpreter weeds out unfair candidates, which costs far
//! less than asking a student's compiler.

mod passes;

use std::collections::HashSet;

use super::syntax::{Form, Site, Syntax};
use super::{NameKind, Runnable, Study, edits, names};
use passes::PASSES;

/// Interpreter steps that one shrinking may spend, so that a slow stored case ends soon too.
const BUDGET: u64 = 200_000_000;
/// What it costs to copy, print and parse a byte, in steps.
const STEPS_PER_BYTE: u64 = 20;

/// The smallest program found of which `holds` is true. It is taken to be true of `start`, and
/// answers `None` to end the search. A program that is invalid or endless stays as it is.
pub fn shrink(start: Runnable, holds: &mut dyn FnMut(&Runnable) -> Option<bool>) -> Runnable {
    let Some(mut best) = Study::of(&start) else { return start };
    // Every candidate is laid out afresh, so a fault that needs a comment would survive in none.
    let plain = best.with(&best.tree);
    if plain != start {
        match best.relative(plain) {
            Some(plain) if holds(&plain.program) == Some(true) => best = plain,
            _ => return start,
        }
    }
    let mut search = Search::default();
    loop {
        let before = size(&best);
        for pass in 0..PASSES.len() {
            if search.run(pass, &mut best, holds).is_none() {
                return best.program;
            }
        }
        if size(&best) == before {
            return best.program;
        }
    }
}

#[derive(Default)]
struct Search {
    tried: HashSet<Runnable>,
    spent: u64,
}

impl Search {
    /// Takes a pass once through the program. After a success it goes on where it was, since what
    /// failed a moment ago would mostly fail again.
    fn run(
        &mut self,
        pass: usize,
        best: &mut Study,
        holds: &mut dyn FnMut(&Runnable) -> Option<bool>,
    ) -> Option<()> {
        let mut position = 0;
        loop {
            let mut better = None;
            'sites: for site in best.tree.sites().iter().skip(position) {
                for draft in drafts(best, pass, site) {
                    if self.spent >= BUDGET {
                        return None;
                    }
                    if let Some(candidate) = self.admit(best, draft)
                        && holds(&candidate.program)?
                    {
                        better = Some(candidate);
                        break 'sites;
                    }
                }
                position += 1;
            }
            let Some(better) = better else { return Some(()) };
            *best = better;
        }
    }

    fn admit(&mut self, current: &Study, draft: Runnable) -> Option<Study> {
        self.spent += draft.source.len() as u64 * STEPS_PER_BYTE;
        if draft.tokens() > current.program.tokens() {
            return None;
        }
        self.spent += u64::from(current.execution.steps);
        let mut candidate = current.relative(draft)?;
        candidate.drop_unread_input();
        let is_new =
            size(&candidate) < size(current) && self.tried.insert(candidate.program.clone());
        is_new.then_some(candidate)
    }
}

/// Each step lowers this, so shrinking ends.
fn size(study: &Study) -> [u64; 6] {
    let Runnable { stdin, .. } = &study.program;
    let misnamed = names::in_order(&study.tree).filter(|(node, name)| node.name != *name).count();
    let mut size =
        [study.program.tokens(), 0, 0, 0, misnamed, stdin.len()].map(|count| count as u64);
    for node in study.tree.nodes() {
        size[1] += u64::from(matches!(node.form, Form::Variable | Form::Element | Form::Call));
        let is_odd = node.shadows || NameKind::of(&node.name).is_some();
        size[2] += u64::from(is_odd);
        if let Form::Number(number) | Form::Declaration { size: Some(number) } = node.form {
            size[3] += number as u64;
        }
    }
    size
}

fn drafts(study: &Study, pass: usize, site: &Site) -> Vec<Runnable> {
    let trees = PASSES[pass](site);
    let mut drafts = Vec::new();
    for tree in trees {
        let mut draft = study.with(&swept(&study.tree, tree.clone()));
        // The lines that lost calls read go too, so that the other calls read what they did.
        for call in study.tree.nodes().filter(|node| node.calls("input") && node.seen.times == 1) {
            if !tree.has(|node| node.id == call.id) {
                draft.stdin = edits::without_line_of(call, &draft.stdin);
            }
        }
        // A fault may need what is no longer used. That is worth a try once the program is small.
        let unswept = Runnable { stdin: draft.stdin.clone(), ..study.with(&tree) };
        drafts.push(draft);
        if study.program.tokens() < 80 {
            drafts.push(unswept);
        }
    }
    if pass == PASSES.len() - 1 && site.ancestors.is_empty() {
        let count = study.program.stdin.lines().count();
        let stdin = (0..count).map(|line| format!("{}\n", line % 9 + 1)).collect();
        drafts.push(Runnable { stdin, ..study.program.clone() });
    }
    drafts
}

/// Without the variables and functions that an edit has left unread.
fn swept(before: &Syntax, mut tree: Syntax) -> Syntax {
    let was_read = read_bindings(before);
    loop {
        let is_read = read_bindings(&tree);
        let is_spare = |node: &&Syntax| {
            let is_parameter = matches!(node.form, Form::Parameter { .. });
            let became_unused =
                || before.has(|user| user.uses(node)) && !tree.has(|user| user.uses(node));
            node.declares()
                && !is_parameter
                && node.name != "main"
                && !is_read.contains(&node.id)
                && (was_read.contains(&node.id) || became_unused())
        };
        let Some(spare) = tree.nodes().find(is_spare) else { return tree };
        tree = edits::without_variable(&tree, spare);
    }
}

/// The declarations whose values are used, other than by a function that calls itself.
fn read_bindings(tree: &Syntax) -> HashSet<usize> {
    let mut read = HashSet::new();
    for global in &tree.children {
        let mut is_place = false;
        for node in global.nodes() {
            if node.is_expression() && !is_place && !node.uses(global) && !node.name.is_empty() {
                read.insert(node.binding);
            }
            is_place = node.form == Form::Assign;
        }
    }
    // Nodes that an edit made have no declaration of their own.
    read.remove(&Syntax::nothing().id);
    read
}
