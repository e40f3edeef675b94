//! Invalid programs, each one edit away from a valid one.

use std::collections::BTreeMap;

use super::dice::Dice;
use super::{Edit, Program};
use crate::cminus::derivation::{Derivation, Symbol};
use crate::cminus::fault::Problem;
use crate::cminus::grammar::Rule::{self, *};
use crate::cminus::lexer::Lexer;
use crate::cminus::profile::STRAY_CHARACTERS;
use crate::cminus::profile::intruder::{INTRUDERS, length_at_start};
use crate::cminus::token::Token;
use crate::cminus::{self, Stage};
use crate::text::Span;

/// The whole of a production, in place of a position in it.
const ALL: usize = usize::MAX;

/// What C allows and C- does not, and other slips: a production, a position in it, and texts to
/// put there, in which `¤` stands for what was there before.
const HABITS: &[(Rule, usize, &[&str])] = &[
    (
        Number,
        ALL,
        &[
            "-¤", "+¤", "¤b", "¤.5", "0x¤", "¤e5", "¤ ¤", "'x'", "\"text\"", "¤(1)", "¤[1]", "()",
            "- ¤", "¤ = 1", ".¤",
        ],
    ),
    (
        VarFactor,
        ALL,
        &[
            "-¤",
            "+¤",
            "!¤",
            "&¤",
            "*¤",
            "~¤",
            "++¤",
            "¤++",
            "¤--",
            "¤ ? 1 : 2",
            "¤.x",
            "¤ ¤",
            "¤[]",
            "(int) ¤",
            "¤ = = 1",
        ],
    ),
    (Element, ALL, &["¤[1]", "¤(1)"]),
    (Element, 2, &["", "¤, 1"]),
    (Call, ALL, &["¤()", "¤[1]", "¤ = 1", "-¤"]),
    (SomeArgs, ALL, &["¤,", ", ¤", "int ¤"]),
    (NoArgs, ALL, &["void", ","]),
    (Call, 3, &[""]),
    (Function, 4, &[""]),
    (MoreArgs, 1, &["", ",,", ";"]),
    (Parentheses, 1, &["", "¤, 1", "¤;"]),
    (Parentheses, ALL, &["-¤", "¤(1)", "¤[1]", "¤)", "(¤"]),
    (Mulop, ALL, &["%", "**", "//", "¤=", "¤ ¤"]),
    (Addop, ALL, &["&&", "||", "&", "|", "^", "<<", ">>", "¤¤", "¤ -", "¤ *"]),
    (Relop, ALL, &["< =", "> =", "= =", "! =", "<>", "=<", "=>", "===", "!", "¤ ¤"]),
    (Comparison, ALL, &["¤ < 1", "¤ <= 1", "¤ > 1", "¤ >= 1", "¤ == 1", "¤ != 1", "¤ = 1"]),
    (Sum, ALL, &["¤ = 1"]),
    (Product, ALL, &["¤ = 1"]),
    (Assignment, 1, &["+=", "-=", "*=", "/=", ":=", "= -"]),
    (Assignment, 0, &["1", "1 + ¤", "2 * ¤", "1 < ¤", "¤ + 1", "(¤ + 1)"]),
    (Evaluate, 0, &["¤, 1", "¤ @", "{ ¤ }"]),
    (
        Evaluate,
        ALL,
        &[
            "for (;;) ¤",
            "do ¤ while (1);",
            "label: ¤",
            "¤ // note\n",
            "¤ */",
            "¤ /* a /* b */ c */",
            "else ¤",
            "¤ # note\n",
        ],
    ),
    (MoreStatements, 1, &["¤ int z;", "¤ int z[2];", "¤ int z; ¤", "¤ else ;"]),
    (
        NoStatements,
        ALL,
        &[" ; int z;", " void z(void) { }", " char z;", " float z;", " int z(void);"],
    ),
    (If, 4, &["int z;", "", "then ¤", "¤ else", "¤ ; else ;"]),
    (If, 2, &["", "¤; 1", "¤, 1", "!¤"]),
    (IfElse, 6, &["int z;", "¤ else ;", ""]),
    (IfElse, 5, &["; else", "else else", "elseif (1)", "else (1)"]),
    (While, 2, &["", "int z", "¤, 1"]),
    (While, 4, &["int z;", "do ¤", "¤ else ;"]),
    (ReturnValue, 1, &["¤, 1", "¤ 1", "()", "-1"]),
    (ReturnNothing, 1, &["void;", "();"]),
    (ScalarDeclaration, 1, &["¤, z", "¤ = 1", "*¤", "¤ z", "¤[]", "¤[z]", "¤[2][3]", "(¤)"]),
    (
        ScalarDeclaration,
        ALL,
        &[
            "int my_name; ¤",
            "int _z; ¤",
            "int z_; ¤",
            "int z$; ¤",
            "int z$z; ¤",
            "int 1z; ¤",
            "int 7; ¤",
            "int zé; ¤",
            "int if; ¤",
            "int while; ¤",
            "int return; ¤",
            "int else; ¤",
            "int void; ¤",
            "int int; ¤",
        ],
    ),
    (
        ScalarDeclaration,
        0,
        &[
            "char",
            "float",
            "INT",
            "Int",
            "long",
            "unsigned int",
            "const int",
            "static int",
            "int[]",
        ],
    ),
    (ArrayDeclaration, 4, &["][2]", "] = {1}", "], z", ", 2]"]),
    (
        NoParams,
        ALL,
        &["", "int", "void, int z", "int z, void", "void, void", "void,", "void[]", "z"],
    ),
    (SomeParams, ALL, &["¤,", ", ¤", "¤, void", "void, ¤", "¤, z", "¤, int", "¤;", "¤, ..."]),
    (MoreParams, 1, &["", ";", ",,"]),
    (ScalarParam, 1, &["¤[3]", "¤[][]", "¤ = 1", "*¤", "¤[", "¤]", "if"]),
    (ArrayParam, 3, &["3]", "][]", "z]"]),
    (Function, 5, &[";", "¤;", "", "return;", "¤ ¤"]),
    (Function, 0, &["", "char", "VOID"]),
    (
        FirstDeclaration,
        ALL,
        &[
            "#include <stdio.h>\n¤",
            "// note\n¤",
            "; ¤",
            "int z(void); ¤",
            "¤ ;",
            "¤ z = 1;",
            "{ } ¤",
        ],
    ),
    (
        Rule::Program,
        ALL,
        &[
            "",
            "\n",
            "/* nothing */",
            "¤ }",
            "¤ ;",
            "¤ )",
            "¤ z",
            "¤ 1",
            "¤ int",
            "¤ int z",
            "¤ else",
            "¤ return;",
            "¤ */",
            "¤ /",
            "¤ // end",
        ],
    ),
    (
        Rule::Program,
        ALL,
        &["¤\n/* open", "¤ /*", "¤ /* open *", "¤ /*/", "¤ /* open * /", "¤ @", "¤\n$\n", "¤ !"],
    ),
];

/// Stage `check`: one broken rule each.
const BREACHES: &[(Rule, usize, &[&str])] = &[
    (
        NoStatements,
        ALL,
        &[
            " Z = 1;",
            " Z();",
            " { int Z; } Z;",
            " { int Z; int Z; }",
            " { int Z; Z[0]; }",
            " { int Z; Z(); }",
            " { int Z[2]; Z + 1; }",
            " { int Z[2]; Z = 1; }",
            " { int Z[2]; if (Z) ; }",
            " { int Z[2]; Z; }",
            " { int Z[2]; Z[Z]; }",
        ],
    ),
    (
        FirstDeclaration,
        ALL,
        &[
            "int Z; int Z; ¤",
            "void Z(int p, int p) { } ¤",
            "void Z(int p) { int p; } ¤",
            "void Z(void) { Z; } ¤",
            "void Z(void) { Z = 1; } ¤",
            "void Z(void) { 1 + Z(); } ¤",
            "void Z(void) { while (Z()) ; } ¤",
            "void Z(int p) { Z(); } ¤",
            "void Z(int p) { Z(1, 2); } ¤",
            "void Z(int p[]) { Z(1); } ¤",
            "void Z(int p, int q[]) { Z(q, q); } ¤",
            "void Z(void) { return 1; } ¤",
            "int Z(void) { return; } ¤",
            "void Z(void) { Y(); } void Y(void) { } ¤",
        ],
    ),
    (
        Rule::Program,
        ALL,
        &["¤ int Z;", "¤ void Z(void) { }", "int main(void) { return 0; }", "void main(int Z) { }"],
    ),
];

const TOKENS: [&str; 24] = [
    "else", "if", "int", "return", "void", "while", "+", "-", "*", "/", "<", "==", "=", ";", ",",
    "(", ")", "[", "]", "{", "}", "z", "1", ">=",
];

/// How an edit is made, for telling a new kind from one that has been tried.
type Recipe = (usize, &'static str);

/// Makes edits, and favours those of a kind and at a place that it has made least.
#[derive(Default)]
pub struct Damager {
    made: BTreeMap<(Recipe, Problem), u32>,
}

impl Damager {
    pub fn damage(&mut self, base: String, stage: Stage, dice: &mut Dice) -> Option<Program> {
        const CANDIDATES: usize = 8;
        let derivation = Derivation::of(&base).ok()?;
        let family = dice.below(if stage == Stage::Check { 14 } else { 9 });
        let mut candidates = Vec::new();
        for _ in 0..CANDIDATES {
            let (topic, made) = match family {
                0..3 => ("habits-from-c", from_table(HABITS, &base, &derivation, dice)),
                3 => ("lexical-errors", lexical(&derivation, dice)),
                4..8 => ("syntax-errors", at_token(&base, &derivation, dice)),
                8 => ("habits-from-c", intrude(&base, dice)),
                _ => ("semantic-errors", from_table(BREACHES, &base, &derivation, dice)),
            };
            let Some((recipe, edit)) = made else { continue };
            let program = Program { base: base.clone(), edit: Some(edit), topic };
            let stage = if family > 8 { Stage::Check } else { Stage::Parse };
            if let Err(fault) = cminus::analyse(&program.source(), stage) {
                candidates.push(((recipe, fault.problem), program));
            }
        }
        let (kind, program) =
            candidates.into_iter().min_by_key(|(kind, _)| self.made.get(kind).copied())?;
        *self.made.entry(kind).or_default() += 1;
        Some(program)
    }
}

fn from_table(
    table: &[(Rule, usize, &[&'static str])],
    base: &str,
    derivation: &Derivation,
    dice: &mut Dice,
) -> Option<(Recipe, Edit)> {
    let steps_of = |rule: Rule| {
        (0..derivation.steps.len()).filter(move |&index| derivation.rule(index) == Some(rule))
    };
    let rows = table.iter().enumerate().filter(|(_, (rule, ..))| steps_of(*rule).next().is_some());
    let recipes: Vec<Recipe> =
        rows.flat_map(|(row, (_, _, texts))| texts.iter().map(move |&text| (row, text))).collect();
    let (row, text) = *recipes.get(dice.below(recipes.len()))?;
    let (rule, position, _) = table[row];
    let step = dice.pick(&steps_of(rule).collect::<Vec<_>>());
    let span = derivation.steps
        [if position == ALL { step } else { derivation.children(step)[position] }]
    .span;
    let span = if rule == Rule::Program { Span::new(0, base.len()) } else { span };
    // An edit is as narrow as it can be, so that what it keeps can still be shrunk.
    let edit = match (text.strip_prefix('¤'), text.strip_suffix('¤')) {
        (Some(after), _) if !after.contains('¤') => {
            Edit { span: Span { start: span.end, end: span.end }, text: after.into() }
        }
        (_, Some(before)) if !before.contains('¤') => {
            Edit { span: Span { start: span.start, end: span.start }, text: before.into() }
        }
        _ => Edit { span, text: text.replace('¤', span.of(base)) },
    };
    Some(((row, text), edit))
}

/// Puts an intruder's wrong text in place of its right one, at one of its sites.
fn intrude(base: &str, dice: &mut Dice) -> Option<(Recipe, Edit)> {
    const PLACES_TRIED: usize = 8;
    let placed = INTRUDERS.iter().flat_map(|row| row.3.iter().map(move |&site| (row, site)));
    let (&(intruder, wrong, right, _), site) = dice.pick(&placed.collect::<Vec<_>>());
    let tokens: Vec<Token> = Lexer::new(base).collect();
    let mut spans: Vec<Span> = (0..tokens.len())
        .filter_map(|at| {
            let (start, length) = (tokens[at].span.start, length_at_start(right, &tokens[at..])?);
            Some(Span {
                start,
                end: if length == 0 { start } else { tokens[at + length - 1].span.end },
            })
        })
        .collect();
    for _ in 0..spans.len().min(PLACES_TRIED) {
        let span = spans.swap_remove(dice.below(spans.len()));
        let (before, after) = (&base[..span.start as usize], &base[span.end as usize..]);
        let gap = |joins: bool| if joins { " " } else { "" };
        let left = gap(before.ends_with(char::is_alphanumeric));
        let right = gap(after.starts_with(char::is_alphanumeric));
        let edit = Edit { span, text: [left, wrong, right].concat() };
        let fault = cminus::parser::parse(&[before, &edit.text, after].concat()).err();
        if fault.is_some_and(|fault| {
            fault.problem.without_habit() == Problem::Unexpected { site, habit: None }
        }) {
            return Some(((intruder as usize, "intruder"), edit));
        }
    }
    None
}

fn any_token(derivation: &Derivation, dice: &mut Dice) -> Span {
    let tokens = derivation.steps.iter().filter(|step| matches!(step.symbol, Symbol::Token(_)));
    dice.pick(&tokens.map(|step| step.span).collect::<Vec<_>>())
}

fn lexical(derivation: &Derivation, dice: &mut Dice) -> Option<(Recipe, Edit)> {
    let end = any_token(derivation, dice).end;
    let choice = dice.below(STRAY_CHARACTERS.len() + 2);
    let text = STRAY_CHARACTERS
        .get(choice)
        .map_or(" /* open ".into(), |stray| format!("{}{stray}", dice.pick(&["", " "])));
    Some(((choice, "stray"), Edit { span: Span { start: end, end }, text }))
}

fn at_token(base: &str, derivation: &Derivation, dice: &mut Dice) -> Option<(Recipe, Edit)> {
    let (span, other) = (any_token(derivation, dice), dice.pick(&TOKENS));
    let before = Span { start: span.start, end: span.start };
    let (recipe, span, text) = match dice.below(8) {
        0..3 => ((0, "delete"), span, " ".into()),
        3 => ((0, "cut"), Span::new(span.start as usize, base.len()), String::new()),
        4 => ((0, "repeat"), before, format!("{} ", span.of(base))),
        5 => ((1000, other), before, format!(" {other} ")),
        _ => ((1001, other), span, format!(" {other} ")),
    };
    Some((recipe, Edit { span, text }))
}
