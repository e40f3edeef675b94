//! Programs that differ from a given one in one way.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::contrast::{self, Construct, Contrast, Storage};
use super::syntax::{Form, Operator, Site, Syntax};
use super::{Runnable, Study, edits, names};

/// The nearest programs that are as fair as this one, the most telling first. A contrast may come
/// several times: made at one place or another, and then everywhere.
pub fn twins(program: &Runnable) -> Vec<(Contrast, Runnable)> {
    const PLACES: usize = 4;
    let Some(study) = Study::of(program) else { return Vec::new() };
    let sites = study.tree.sites();
    let found =
        sites.iter().flat_map(|site| contrast::at(site).into_iter().map(move |at| (at, site)));
    let mut twins = Vec::new();
    for (contrast, places) in found.into_group_map().into_iter().sorted_by_key(|(key, _)| *key) {
        let tried = places.iter().take(3 * PLACES);
        let made = tried.filter_map(|site| twin(&study, contrast, site)).take(PLACES);
        twins.extend(made.map(|twin| (contrast, twin.program)));
        // Several parameters fewer would be another contrast.
        if places.len() > 1 && !matches!(contrast, Contrast::Parameters(_)) {
            twins.extend(contrast.remove_from(program).map(|twin| (contrast, twin)));
        }
    }
    twins.into_iter().unique_by(|(_, twin)| twin.clone()).collect()
}

/// A twin counts only if it could have failed. These are the same program, made to show a fault
/// that it would hide: one prints each value that it stores, and one has no two numbers alike.
pub fn retrials(twin: &Runnable) -> Vec<Runnable> {
    let Some(study) = Study::of(twin) else { return Vec::new() };
    let stores = study
        .tree
        .sites()
        .into_iter()
        .filter(|site| site.is_statement() && site.node.form == Form::Assign);
    let stores = stores
        .filter(|site| !site.node.children[0].has_effects())
        .map(|site| site.node.id)
        .collect_vec();
    let telling = study.tree.edited(|node| {
        if stores.contains(&node.id) {
            *node = Syntax::several(vec![node.clone(), Syntax::output(node.children[0].clone())]);
        }
    });
    // Indexes and conditions keep their numbers, or the program would take another path.
    let steers = |site: &Site| {
        site.ancestors.iter().any(|it| it.form == Form::Element)
            || site.statement().form == Form::If
            || site.statement().form == Form::While
    };
    let small = study
        .tree
        .sites()
        .into_iter()
        .filter(|site| matches!(site.node.form, Form::Number(1..=9)) && !steers(site));
    let small = small.map(|site| site.node.id).collect_vec();
    let varied = study.tree.edited(|node| {
        if let (Form::Number(value), Some(at)) =
            (node.form, small.iter().position(|id| *id == node.id))
        {
            node.form = Form::Number(3 * value + 2 * at as i32);
        }
    });
    let known = study.contrasts();
    let varied = study.relative(study.with(&varied)).filter(|it| it.contrasts().is_subset(&known));
    let retrials = [study.relative(study.with(&telling)), varied].into_iter().flatten();
    retrials.map(|retrial| retrial.program).filter(|retrial| retrial != twin).collect()
}

impl Study {
    /// Those at the places that the program comes to.
    fn contrasts(&self) -> BTreeSet<Contrast> {
        let is_reached = |site: &&Site| site.node.declares() || site.node.seen.times > 0;
        self.tree.sites().iter().filter(is_reached).flat_map(contrast::at).collect()
    }
}

impl Contrast {
    pub fn all_in(program: &Runnable) -> BTreeSet<Self> {
        Study::of(program).map(|study| study.contrasts()).unwrap_or_default()
    }

    /// The program with this change made wherever it can be, or `None` if that is nowhere.
    pub fn remove_from(self, program: &Runnable) -> Option<Runnable> {
        const MOST_TRIES: usize = 300;
        const MOST_STEPS: usize = 20_000_000;
        let mut study = Study::of(program)?;
        let tries = (MOST_STEPS / study.allowance() as usize).clamp(2, MOST_TRIES);
        // Places that resist the change are passed over.
        let mut resisting = 0;
        for _ in 0..tries {
            let sites = study.tree.sites();
            let has = |site: &&Site| contrast::at(site).into_iter().any(|found| self.covers(found));
            let Some(site) = sites.iter().filter(has).nth(resisting) else { break };
            match twin(&study, self, site) {
                Some(changed) => study = changed,
                None => resisting += 1,
            }
        }
        Some(study.program).filter(|changed| changed != program)
    }
}

fn twin(study: &Study, contrast: Contrast, site: &Site) -> Option<Study> {
    let mut draft = study.with(&change(contrast, site)?);
    if contrast == Contrast::Input {
        draft.stdin = edits::without_line_of(site.node, &draft.stdin);
    }
    let twin = study.relative(draft)?;
    let (old, new) = (&study.execution.printed, &twin.execution.printed);
    // A twin that prints nothing would pass for that reason alone.
    let is_comparable = old == new || !(contrast.keeps_output() || new.is_empty());
    (is_comparable && twin.program != study.program).then_some(twin)
}

fn change(contrast: Contrast, site: &Site) -> Option<Syntax> {
    let (tree, node) = (site.tree(), site.node);
    let middle = |side| {
        let spine = contrast::spine(node, side);
        spine[spine.len() / 2]
    };
    Some(match contrast {
        Contrast::Name(_) | Contrast::Shadowing | Contrast::ReusedName => {
            edits::renamed(tree, node)
        }
        Contrast::AssignmentValue => before_statement(site, node.clone(), node, &node.children[0]),
        Contrast::Recursion => without_recursion(site),
        Contrast::DeepExpression => hoisted(site, middle(1))?,
        Contrast::LongExpression => hoisted(site, middle(0))?,
        Contrast::RepeatedVariable | Contrast::ConstantOperands => {
            hoisted(site, &node.children[0])?
        }
        Contrast::Call(_) | Contrast::Nested(..) => hoisted(site, node)?,
        Contrast::LargeConstant => site.replaced(Syntax::value(100 + node.seen.first % 7)),
        Contrast::ReturnInBlock | Contrast::ReturnInLoop => return_at_end(site)?,
        Contrast::ArrayPassedOn => {
            // The output is the same only if the program's first array is the one passed on.
            let array = tree
                .nodes()
                .find(|array| matches!(array.form, Form::Declaration { size: Some(_) }))?;
            edits::made_global(&site.replaced(Syntax::variable(&array.name)), array)
        }
        Contrast::ArrayParameter => edits::with_global_array(site)?,
        Contrast::Negative(_) => site.replaced(made_positive(node)?),
        Contrast::ConditionAboveOne => {
            site.replaced(Syntax::binary(Operator::NotEqual, node.clone(), Syntax::value(0)))
        }
        Contrast::Input if node.seen.times == 0 => return None,
        Contrast::Input | Contrast::CallAtAll(_) => site.replaced(Syntax::value(node.seen.first)),
        Contrast::Parameters(_) => edits::without_parameter(site),
        Contrast::AssignedParameter => with_copy_of_parameter(site),
        Contrast::BlockVariable => moved_into(site, site.function()?),
        Contrast::EarlyReturn => site.replaced(Syntax::nothing()),
        Contrast::Operator { has, instead } => site.replaced(with_operator(node, has, instead)),
        Contrast::LargeArray => {
            let uses = tree.nodes().filter(|user| user.form == Form::Element);
            let size = Some(
                uses.map(|user| user.children[0].seen.most).fold(0, i32::max).saturating_add(1),
            );
            site.replaced(Syntax { form: Form::Declaration { size }, ..node.clone() })
        }
        Contrast::Storage(Storage::LocalArray | Storage::LocalVariable) => {
            edits::made_global(tree, node)
        }
        Contrast::Storage(_) => {
            moved_into(site, tree.children.iter().find(|user| user.has(|inner| inner.uses(node)))?)
        }
        Contrast::Construct(construct) => site.replaced(without_construct(construct, site)),
    })
}

/// With `first` run just before the site's statement, in which `old` gives way to `new`.
fn before_statement(site: &Site, first: Syntax, old: &Syntax, new: &Syntax) -> Syntax {
    let statement = site.statement();
    let mut changed = statement.replacing(old, new.clone());
    if changed.form == Form::While {
        let body = &mut changed.children[1];
        if body.form != Form::Block {
            *body = Syntax::new(Form::Block, vec![body.clone()]);
        }
        body.children.push(first.clone());
    }
    site.tree().replacing(statement, Syntax::several(vec![first, changed]))
}

/// With a value put into a new variable by a statement of its own.
fn hoisted(site: &Site, value: &Syntax) -> Option<Syntax> {
    let name = names::fresh(site.tree(), false);
    let first = Syntax::assign(&name, value.clone());
    let tree = before_statement(site, first, value, &Syntax::variable(&name));
    Some(edits::appended(&tree, site.function()?, &[Syntax::declaration(&name)]))
}

fn moved_into(declaration: &Site, function: &Syntax) -> Syntax {
    let moved = std::slice::from_ref(declaration.node);
    edits::appended(&declaration.replaced(Syntax::nothing()), function, moved)
}

/// With a chain of copies of a function, each calling the next.
fn without_recursion(site: &Site) -> Syntax {
    const MOST_COPIES: u32 = 14;
    let function = site.node;
    let copies = function.parts().1.seen.times.clamp(2, MOST_COPIES) as usize - 1;
    let mut names: Vec<_> = names::unused(site.tree(), true).take(copies).collect();
    names.push(function.name.clone());
    let copy = |(index, name): (usize, &String)| {
        let body = function.edited(|node| match index.checked_sub(1) {
            _ if !node.uses(function) => {}
            Some(callee) => node.name.clone_from(&names[callee]),
            // The last copy's call must never be reached.
            None if function.form == (Form::Function { returns: true }) => *node = Syntax::value(1),
            None => *node = Syntax::nothing(),
        });
        Syntax { name: name.clone(), ..body }
    };
    site.replaced(Syntax::several(names.iter().enumerate().map(copy).collect()))
}

/// With the function's statements cut off after the one that holds this `return`, and the
/// `return` moved there.
fn return_at_end(site: &Site) -> Option<Syntax> {
    let (function, outermost) = (site.function()?, site.ancestors.get(3)?);
    let name = names::fresh(site.tree(), false);
    let (inside, mut end) = match site.node.children.first() {
        Some(value) => (Syntax::assign(&name, value.clone()), vec![Syntax::declaration(&name)]),
        None => (Syntax::nothing(), Vec::new()),
    };
    let value = end.iter().map(|_| Syntax::variable(&name)).collect();
    end.push(Syntax::new(Form::Return, value));
    let tree = site.tree().edited(|node| {
        if node.id == site.parent().id && node.form == Form::Block {
            node.children.truncate(site.position + 1);
        } else if node.id == function.parts().1.id {
            let at = node.children.iter().position(|statement| statement.id == outermost.id);
            node.children.truncate(at.map_or(usize::MAX, |at| at + 1));
        }
    });
    Some(edits::appended(&tree.replacing(site.node, inside), function, &end))
}

/// The operators stay, or the twin might pass for lack of one of them.
fn made_positive(node: &Syntax) -> Option<Syntax> {
    let (left, right) = match (node.form, &node.children[..]) {
        _ if node.seen.most > 0 => return None,
        (Form::Binary(Operator::Minus), [left, right]) => (right.clone(), left.clone()),
        _ => (Syntax::value(0), node.clone()),
    };
    Some(Syntax::binary(Operator::Minus, left, right))
}

fn with_copy_of_parameter(site: &Site) -> Syntax {
    let (name, body) = (names::fresh(site.tree(), false), site.parent().parts().1);
    let mut changed = body.edited(|node| {
        if node.uses(site.node) {
            node.name.clone_from(&name);
        }
    });
    changed.children.insert(0, Syntax::assign(&name, Syntax::variable(&site.node.name)));
    changed.children.push(Syntax::declaration(&name));
    site.tree().replacing(body, changed)
}

fn with_operator(node: &Syntax, has: Operator, instead: Operator) -> Syntax {
    use Operator::*;
    let mut operands = node.children.clone();
    if matches!((has.min(instead), has.max(instead)), (Less, Greater) | (LessEqual, GreaterEqual)) {
        operands.reverse();
    }
    Syntax::new(Form::Binary(instead), operands)
}

fn without_construct(construct: Construct, site: &Site) -> Syntax {
    let node = site.node;
    match construct {
        Construct::Else => Syntax::new(Form::If, node.children[..2].to_vec()),
        Construct::Loop | Construct::NestedLoop | Construct::If | Construct::NestedIf => {
            let taken = node.children[1..].iter().find(|arm| arm.has(|inner| inner.seen.times > 0));
            taken.cloned().unwrap_or_else(Syntax::nothing)
        }

        _ => Syntax::nothing(),
    }
}
