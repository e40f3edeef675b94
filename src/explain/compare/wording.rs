//! The sentence and the hint for each difference between two trees.
//!
//! The sentence decides what counts as one bug, so it holds only what is the same wherever that
//! bug shows. The rest goes into the item.

use std::collections::BTreeSet;

use crate::cminus::token::Kind;
use crate::explain::roles::{self, Role, form};
use crate::explain::{Finding, Group, quote};
use crate::record::CauseId;
use crate::tree::{Node, brackets};

const RENAMES: &str = "It has labels of its own: {}.";

fn bracketed(node: Node) -> String {
    quote(&format!(
        "[{}{}]",
        brackets::escape(node.label()),
        if node.is_leaf() { "" } else { " …" }
    ))
}

/// A parent's label, with all operators as one.
fn place(parent: Node) -> String {
    if Kind::operator(parent.label()).is_some() {
        "an operation".into()
    } else {
        quote(parent.label())
    }
}

pub fn wrong_label(expected: Node, actual: Node) -> Finding {
    let item = format!("{} for {}", quote(actual.label()), quote(expected.label()));
    let are_operators =
        [expected, actual].iter().all(|node| Kind::operator(node.label()).is_some());
    let sentence = if are_operators { "It prints the wrong operator: {}." } else { RENAMES };
    Finding::new(CauseId::WrongLabel, sentence, form(expected.label())).item(item)
}

/// One or two wrong labels are slips of their own; more are one habit.
pub fn split_renames(all: &mut Group) {
    let renames: BTreeSet<String> = all
        .iter()
        .filter(|(_, finding)| finding.sentence == RENAMES)
        .map(|(_, finding)| finding.item.clone())
        .collect();
    for (_, finding) in all.iter_mut().filter(|(_, finding)| finding.sentence == RENAMES) {
        if renames.len() <= 2 {
            finding.sentence = format!("One wrong label: {}.", finding.item.replace("{}", "{ }"));
        } else {
            finding.hint = "Labels must be the handout's, letter for letter: program, var-declaration, fun-declaration, params, param, compound-stmt, selection-stmt, iteration-stmt, return-stmt, call, args, var.".into();
        }
    }
}

pub fn wrong_leaf(role: Role, expected: Node, actual: Node) -> Finding {
    const COPY: &str = "Copy the token's text when it is read (`strdup(yytext)` in flex): the scanner reuses its buffer.";
    let (wanted, got) = (expected.label(), actual.label());
    let is_cut = !got.is_empty() && wanted.starts_with(got);
    let (sentence, hint) = match role {
        Role::Marker => ("The array marker of a parameter is misspelled.", form("param")),
        Role::Type => (
            "A declaration has the wrong type.",
            "Print the type-specifier that was read, `int` or `void`, for each declaration.".into(),
        ),
        Role::Name if is_cut => (
            "Names are cut short.",
            "An ID is a letter and then any number of letters and digits; keep all of it.".into(),
        ),
        Role::Name if wanted.eq_ignore_ascii_case(got) => (
            "Names change their letter case.",
            "C- is case-sensitive: print a name as it is written.".into(),
        ),
        Role::Name => ("Names come out as other text.", COPY.into()),
        _ if wanted.len() > 4 || is_cut => (
            "Large numbers come out wrong.",
            "A NUM may be as large as 2147483647; keeping its digits as text is safest.".into(),
        ),
        _ => ("Numbers come out as other text.", COPY.into()),
    };
    Finding::new(CauseId::WrongLeaf, sentence, hint).detail(format!(
        "Expected {}, found {}.",
        bracketed(expected),
        bracketed(actual)
    ))
}

pub fn missing(role: Role, parent: Node, lost: Node) -> Finding {
    let sentence = match role {
        Role::Statement => "Statements are missing from their block.".into(),
        role => format!("The tree lacks {} in {{}}.", role.noun()),
    };
    Finding::new(CauseId::MissingNode, sentence, form(parent.label()))
        .item(place(parent))
        .detail(format!("{} is not in your tree.", bracketed(lost)))
}

pub fn moved(role: Role, parent: Node, receiver: Node) -> Finding {
    let sentence =
        format!("The tree has {} of {} outside it, in {{}}.", role.noun(), place(parent));
    Finding::new(CauseId::MissingNode, sentence, form(parent.label())).item(place(receiver))
}

/// A placeholder stands where there should be something.
pub fn replaced(role: Role, parent: Node, placeholder: Node) -> Finding {
    let sentence = format!("{} is printed in place of {{}}.", bracketed(placeholder));
    Finding::new(
        CauseId::MissingNode,
        sentence,
        format!("What was read there never reaches the tree. {}", form(parent.label())),
    )
    .item(role.noun())
}

pub fn lost_level(lost: Node) -> Finding {
    Finding::new(
        CauseId::MissingNode,
        format!("The node {} is left out around its contents.", quote(lost.label())),
        form(lost.label()),
    )
}

pub fn extra(parent: Node, position: usize, extra: Node) -> Finding {
    let what = match extra.label() {
        _ if (parent.label(), position) == ("selection-stmt", 2) => {
            "an invented else branch".into()
        }
        label
            if extra.is_leaf()
                && (roles::is_known(label) || !label.starts_with(char::is_alphanumeric)) =>
        {
            format!("an extra {}", bracketed(extra))
        }
        _ => "an extra node".into(),
    };
    Finding::new(CauseId::ExtraNode, format!("The tree has {what} in {{}}."), form(parent.label()))
        .item(place(parent))
        .detail(format!("{} does not belong there.", bracketed(extra)))
}

pub fn invented_level(invented: Node) -> Finding {
    let hint = "A node appears only for what the source has: a branch without braces gets no `compound-stmt`, and parentheses leave no node.";
    Finding::new(
        CauseId::ExtraNode,
        format!("An extra {} is put around other nodes.", bracketed(invented)),
        hint,
    )
}

pub fn order(parent: Node, order: &[usize]) -> Finding {
    let hint = format!(
        "Append each item as it is read: a list built by prepending comes out backwards. {}",
        form(parent.label())
    );
    let detail = if order.iter().rev().is_sorted() {
        "They are reversed."
    } else {
        "They are all there, in another order."
    };
    Finding::new(CauseId::Order, "It prints {} in the wrong order.", hint)
        .item(roles::children_noun(parent.label()))
        .detail(detail)
}

pub fn dangling_else() -> Finding {
    let hint = "`else` belongs to the nearest `if` that has none: take it as soon as that `if`'s statement ends (in bison, shift).";
    Finding::new(CauseId::DanglingElse, "An `else` is given to the wrong `if`.", hint)
}
