//! Taking a trigger out of a program, and changing as little else as possible. Nothing is run here.

use itertools::Itertools;

use super::runs;
use super::witness::is_as_fair;
use crate::cminus::derivation::{Derivation, Symbol};
use crate::cminus::fault::Problem;
use crate::cminus::grammar::Rule;
use crate::cminus::lexer::{Lexer, comments};
use crate::cminus::profile::{Measure, Profile, Slot, Spelling, Trait};
use crate::cminus::semantics::Broken;
use crate::cminus::token::{Binding, Kind};
use crate::cminus::{Stage, parser};
use crate::exam::Specimen;
use crate::generate::shrink::{self, Change, changed, growth};
use crate::generate::words::plain_name;
use crate::generate::{Edit, Program};
use crate::record::{Errors, Gap, Trigger};
use crate::text::Span;

pub const PLAIN_COMMENT: &str = "/* note */";
/// Bytes that are parsed to take one trigger out of one program.
const WORK_BUDGET: usize = 400_000;

/// A quick look at whether [`without`] has anything to do.
pub fn is_in(trigger: &Trigger, specimen: &Specimen) -> bool {
    let profile = specimen.profile();
    match trigger {
        Trigger::Size { measure, passing, .. } => profile.sizes.get(*measure) > *passing,
        Trigger::Construct(found) | Trigger::Text { lost: Some(found), .. } => profile.has(*found),
        Trigger::Semantics(_) => profile.semantic_fault.is_some(),
        Trigger::Errors(Errors::Any) => !specimen.test.valid,
        Trigger::Errors(errors) => Errors::of(profile) == Some(*errors),
        Trigger::Error(refusal) => profile.has(Trait::Refusal(*refusal)),
        Trigger::Everything | Trigger::Chance => true,
        _ if trigger.is_about_running() => {
            runs::without(trigger, &runs::runnable(specimen)).is_some()
        }
        _ => respelled_without(trigger, &specimen.text).is_some_and(|text| *text != *specimen.text),
    }
}

/// The program and its input without the trigger. `None` if it has none, or cannot do without.
pub fn without(trigger: &Trigger, specimen: &Specimen) -> Option<(String, String)> {
    if trigger.is_about_running() {
        return runs::without(trigger, &runs::runnable(specimen))
            .map(|program| (program.source, program.stdin));
    }
    if !is_in(trigger, specimen) {
        return None;
    }
    let text = match trigger {
        Trigger::Errors(_) | Trigger::Error(_) => without_error(specimen),
        Trigger::Semantics(_) => without_breaches(specimen),
        Trigger::Construct(found) | Trigger::Text { lost: Some(found), .. } => {
            in_valid_part(specimen, &|profile| profile.traits.get(found).copied())
        }
        &Trigger::Size { measure, passing, .. } => respelled_without(trigger, &specimen.text)
            .or_else(|| {
                let whole = Span::new(0, specimen.text.len());
                in_valid_part(specimen, &|profile| {
                    let sizes = &profile.sizes;
                    (sizes.get(measure) > passing).then(|| sizes.span(measure).unwrap_or(whole))
                })
            }),
        _ => respelled_without(trigger, &specimen.text),
    };
    Some((text?, specimen.test.stdin.to_string()))
}

/// For the triggers that are taken out without cutting the program.
fn respelled_without(trigger: &Trigger, text: &str) -> Option<String> {
    let in_comments = |replace: &dyn Fn(usize, &str) -> Option<&'static str>| {
        let found = comments_in(text).enumerate();
        let change =
            found.filter_map(|(at, span)| Some((span, replace(at, span.of(text))?.into())));
        changed(text, &change.collect())
    };
    let is_like = |word: &str, known: &str, oddities: &[Spelling]| {
        word == known || spellings(word).any(|odd| oddities.contains(&odd))
    };
    let in_words = |is_odd: &dyn Fn(&str) -> bool| {
        let odd = Lexer::new(text).map(|token| token.span.of(text)).filter(|word| is_odd(word));
        let odd: Vec<&str> = odd.unique().collect();
        let plain: Vec<String> = unused_names(text).take(odd.len()).collect();
        Some(respelled(text, |word| match odd.iter().position(|odd| *odd == word)? {
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => {
                Some(if word == "1" { "2" } else { "1" }.into())
            }
            at => plain.get(at).cloned(),
        }))
    };
    let is_name = |word: &str| {
        Lexer::new(word).next().is_some_and(|token| token.kind == Kind::Id)
            && !["main", "input", "output"].contains(&word)
    };
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    match trigger {
        Trigger::AnyComment => in_comments(&|_, _| Some(" ")),
        Trigger::TwoComments => in_comments(&|at, _| (at > 0).then_some(" ")),
        // Its oddity may be its place, as right after `/`, so any comment that is not plain goes.
        Trigger::Comment(_, oddities) if oddities.is_empty() => {
            in_comments(&|_, _| Some(PLAIN_COMMENT))
        }
        Trigger::Comment(known, oddities) => {
            in_comments(&|_, comment| is_like(comment, known, oddities).then_some(PLAIN_COMMENT))
        }
        Trigger::Unbraced(slot) => braced(text, *slot),
        Trigger::BareCondition => compared(text),
        Trigger::Gap(Gap::Tab) => Some(text.replace('\t', " ")),
        Trigger::Gap(Gap::LineBreak) => Some(text.trim_end().replace('\n', " ")),
        Trigger::Gap(gap) => {
            let mut plain = shrink::odd_gaps(text);
            // A space where people put one goes instead.
            if let (Gap::Space(..), true) = (gap, plain.is_empty()) {
                plain = tightened(text);
            }
            plain.retain(|(gap, _)| gap.of(text).trim().is_empty());
            changed(text, &plain)
        }
        Trigger::Name(known, oddities) => {
            in_words(&|word| word == known || (is_name(word) && is_like(word, known, oddities)))
        }
        Trigger::Number(known) => {
            let oddities: Vec<_> = spellings(known).collect();
            in_words(&|word| is_number(word) && is_like(word, known, &oddities))
        }
        Trigger::NotPredefined { name, instead } => {
            Lexer::new(text).find(|token| token.span.of(text) == name)?;
            Some(match instead {
                Some(other) => respelled(text, |word| (word == name).then(|| other.clone())),
                None if name == "input" => format!("int input(void) {{ return 0; }}\n{text}"),
                None => format!("void {name}(int x) {{ }}\n{text}"),
            })
        }
        &Trigger::Size { measure, passing, .. } => match measure {
            Measure::NameLength => in_words(&|word| is_name(word) && word.len() as u64 > passing),
            Measure::NumberValue | Measure::ArraySize => in_words(&|word| {
                is_number(word) && word.parse().map_or(true, |value: u64| value > passing)
            }),
            Measure::CommentLength => {
                in_comments(&|_, comment| (comment.len() as u64 > passing).then_some("/**/"))
            }
            Measure::LineLength => changed(text, &shrink::odd_gaps(text))
                .filter(|plain| plain.lines().all(|line| line.len() as u64 <= passing)),
            _ => None,
        },
        _ => None,
    }
}

/// With a comparison as each condition, and a block as each branch and loop body.
pub fn with_usual_control(text: &str) -> Option<String> {
    let slots = [Slot::LoopBody, Slot::Then, Slot::Else];
    let steps = slots.map(Trigger::Unbraced).into_iter().chain([Trigger::BareCondition]);
    let usual =
        steps.fold(text.to_owned(), |text, step| respelled_without(&step, &text).unwrap_or(text));
    (usual != text).then_some(usual)
}

fn braced(text: &str, slot: Slot) -> Option<String> {
    let derivation = Derivation::of(text).ok()?;
    let mut change = Change::new();
    for step in 0..derivation.steps.len() {
        let position = match (derivation.rule(step), slot) {
            (Some(Rule::While), Slot::LoopBody) | (Some(Rule::If | Rule::IfElse), Slot::Then) => 4,
            (Some(Rule::IfElse), Slot::Else) => 6,
            _ => continue,
        };
        let body = derivation.steps[derivation.children(step)[position]].span;
        if !body.of(text).starts_with('{') {
            let edge = |at, brace: &str| (Span { start: at, end: at }, brace.to_owned());
            change.extend([edge(body.start, "{ "), edge(body.end, " }")]);
        }
    }
    change.sort_by_key(|(span, brace)| (span.start, brace.contains('{')));
    changed(text, &change)
}

fn compared(text: &str) -> Option<String> {
    let derivation = Derivation::of(text).ok()?;
    let is_control = |&step: &usize| {
        matches!(derivation.rule(step), Some(Rule::While | Rule::If | Rule::IfElse))
    };
    let conditions = (0..derivation.steps.len())
        .filter(is_control)
        .map(|step| derivation.steps[derivation.children(step)[2]].span);
    let compares = |span: &Span| {
        Lexer::new(span.of(text)).any(|token| token.kind.binding() == Some(Binding::Comparison))
    };
    let bare = conditions.filter(|span| !compares(span)).sorted_by_key(|span| span.end);
    changed(text, &bare.map(|span| (Span { start: span.end, ..span }, " == 1".into())).collect())
}

pub fn comments_in(text: &str) -> impl Iterator<Item = Span> {
    shrink::gaps(text).flat_map(move |gap| comments(text, gap))
}

/// What is particular about one name, number or comment.
pub fn spellings(text: &str) -> impl Iterator<Item = Spelling> + use<> {
    use Spelling::*;
    Profile::at_stage(text, Stage::Lex).traits.into_keys().filter_map(|found| match found {
        Trait::Spelling(Comment | CommentAtStart | CommentAtVeryEnd | LongName) => None,
        Trait::Spelling(spelling) => Some(spelling),
        _ => None,
    })
}

pub fn respelled(text: &str, other: impl Fn(&str) -> Option<String>) -> String {
    let change =
        Lexer::new(text).filter_map(|token| Some((token.span, other(token.span.of(text))?)));
    changed(text, &change.collect()).unwrap_or_default()
}

fn unused_names(text: &str) -> impl Iterator<Item = String> {
    let used: Vec<&str> = Lexer::new(text).map(|token| token.span.of(text)).unique().collect();
    (0..700).map(plain_name).filter(move |name| !used.contains(&name.as_str()))
}

pub fn unused_name(text: &str) -> String {
    unused_names(text).next().unwrap_or_default()
}

/// The change that leaves white space only between two words.
pub fn tightened(text: &str) -> Change {
    let is_word = |edge: char| edge.is_ascii_alphanumeric();
    let least = |gap: Span| {
        let is_needed = text[..gap.start as usize].ends_with(is_word)
            && text[gap.end as usize..].starts_with(is_word);
        (gap, if is_needed { " " } else { "" }.to_owned())
    };
    let changes = shrink::gaps(text).map(least);
    changes.filter(|(gap, least)| gap.of(text) != least && gap.of(text).trim().is_empty()).collect()
}

/// Small changes sideways: another operator, another kind of leaf, or something in an empty place.
pub fn swaps(text: &str) -> Vec<Change> {
    let Ok(derivation) = Derivation::of(text) else { return Vec::new() };
    let name = unused_name(text);
    let mut swaps = Vec::new();
    for (index, step) in derivation.steps.iter().enumerate() {
        let put = |other: &str| vec![(step.span, other.to_owned())];
        let inside = Span { start: step.span.start + 1, end: step.span.end.saturating_sub(1) };
        let is_empty = || Lexer::new(inside.of(text)).next().is_none();
        match step.symbol {
            Symbol::Token(kind) if kind.binding().is_some() => {
                let is_sibling = |other: &Kind| *other != kind && other.binding() == kind.binding();
                swaps.extend(
                    Kind::OPERATORS
                        .into_iter()
                        .filter(is_sibling)
                        .take(2)
                        .map(|other| put(other.spelling())),
                );
            }
            Symbol::Rule(Rule::Empty) => swaps.push(put("1;")),
            Symbol::Rule(Rule::Evaluate) if index - step.first < 10 => swaps.push(put(";")),
            Symbol::Rule(Rule::Block) if is_empty() => swaps.push(put("{ 1; }")),
            Symbol::Rule(Rule::Number) => {
                swaps.push([vec![(Span::default(), format!("int {name};\n"))], put(&name)].concat())
            }
            Symbol::Rule(Rule::NoParams) => swaps.push(put(&format!("int {name}"))),
            Symbol::Rule(Rule::NoArgs) => swaps.push(put("1")),
            _ => {}
        }
    }
    swaps
}

/// A valid program from which an invalid one is one edit away.
pub fn mend(text: &str) -> Option<Program> {
    let fault = parser::parse(text).err()?;
    let starts: Vec<usize> = Lexer::new(text).map(|token| token.span.start as usize).collect();
    let at = starts.partition_point(|&start| start < fault.span.start as usize);
    let offset = |index: usize| starts.get(index).copied().unwrap_or(text.len());
    let replacing = |from: usize, to: usize, filler: &str| {
        let base = format!("{}{filler}{}", &text[..from], &text[to..]);
        let edit = Edit { span: Span::new(from, from + filler.len()), text: text[from..to].into() };
        Program { base, edit: Some(edit), topic: "" }
    };
    let filler = match fault.problem {
        Problem::Unexpected { site, .. } => site.filler(),
        _ => "int",
    };
    let spots = (0..=4).flat_map(|count| (0..=at.min(2)).map(move |back| (at - back, count)));
    let nearby = spots
        .filter(|(from, count)| from + count >= at)
        .cartesian_product([
            " ".into(),
            format!(" {filler} "),
            " + ".into(),
            " ; ".into(),
            " void ".into(),
        ])
        .map(|((from, count), filler): (_, String)| {
            replacing(offset(from), offset(from + count), &filler)
        })
        .filter(|program| parser::parse(&program.base).is_ok());
    if let Some(best) =
        nearby.take(8).min_by_key(|program| Profile::of(&program.base).semantic_fault.is_some())
    {
        return Some(best);
    }
    // Several errors, or an early end: everything from the first on gives way to the least ending.
    let mut ending = String::new();
    for _ in 0..200 {
        let program = replacing(offset(at), text.len(), &ending);
        match parser::parse(&program.base).map(drop).map_err(|fault| fault.problem) {
            Ok(()) => return Some(program),
            Err(Problem::Unexpected { site, .. }) => ending.extend([" ", site.filler()]),
            Err(_) => return None,
        }
    }
    None
}

pub fn without_error(specimen: &Specimen) -> Option<String> {
    match specimen.stage {
        Stage::Lex => {
            let error = Lexer::new(&specimen.text).find(|token| token.kind.is_error())?;
            Some(specimen.text[..error.span.start as usize].to_owned() + " a")
        }
        _ if specimen.profile().fault.is_some() => Some(mend(&specimen.text)?.base),
        _ => without_breaches(specimen),
    }
}

/// Declares what is undeclared and ends with `main`; whatever else breaks a rule is cut out.
fn without_breaches(specimen: &Specimen) -> Option<String> {
    let mut text = specimen.text.to_string();
    for _ in 0..20 {
        let Some(fault) = Profile::of(&text).semantic_fault else { return Some(text) };
        let used = fault.span.of(&text);
        text = match fault.problem {
            Problem::Semantic(Broken::Undeclared) => format!("{}\n{text}", declaration_for(used)?),
            Problem::Semantic(Broken::MainNotLast) => {
                let other = unused_name(&text);
                respelled(&text, |word| (word == "main").then(|| other.clone()))
                    + "\nvoid main(void) { }\n"
            }
            problem => erase(&text, &|_| true, &|profile| {
                profile
                    .semantic_fault
                    .as_ref()
                    .filter(|next| next.problem == problem)
                    .map(|next| next.span)
            })?,
        };
    }
    None
}

fn declaration_for(expression: &str) -> Option<String> {
    let program = format!("void main(void) {{ {expression}; }}");
    let ast = parser::parse(&program).ok()?;
    let node = ast.root().children().pop()?.children().pop()?.children().pop()?;
    let (name, parts) = (node.name(), node.children());
    Some(match parts.get(1) {
        None => format!("int {name};"),
        Some(index) if index.shape().is_expression() => format!("int {name}[9];"),
        Some(arguments) => {
            let params = (0..arguments.children().len())
                .map(|at| format!("int {}", plain_name(at)))
                .join(", ");
            format!(
                "int {name}({}) {{ return 0; }}",
                if params.is_empty() { "void" } else { &params }
            )
        }
    })
}

type Locate<'a> = &'a dyn Fn(&Profile) -> Option<Span>;

/// An invalid program loses its error too, since only a tree can be cut.
fn in_valid_part(specimen: &Specimen, locate: Locate) -> Option<String> {
    match specimen.profile().fault {
        None => erase(&specimen.text, &|text| is_as_fair(specimen, text), locate),
        Some(_) => erase(&mend(&specimen.text)?.base, &|_| true, locate),
    }
}

/// Makes the least change at each place that `locate` finds, until it finds none.
fn erase(text: &str, is_preferred: &dyn Fn(&str) -> bool, locate: Locate) -> Option<String> {
    let (mut text, mut work) = (text.to_owned(), 0);
    let mut place = locate(&Profile::of(&text));
    while let Some(span) = place {
        let touches = |(part, _): &(Span, String)| part.start <= span.end && span.start <= part.end;
        let mut changes = [swaps(&text), shrink::cuts(&text)].concat();
        changes.retain(|change| change.iter().any(touches));
        changes.sort_by_cached_key(|change| {
            change.iter().map(|(part, _)| part.range().len()).sum::<usize>()
        });
        // Among very many, a few of each size are enough.
        let stride = changes.len() / 24 + 1;
        let few = changes
            .iter()
            .enumerate()
            .filter(|(at, _)| *at < 24 || at % stride == 0 || at + 4 > changes.len());
        let mut best = None;
        for (_, change) in few {
            work += text.len();
            let Some(other) = changed(&text, change).filter(|_| work < WORK_BUDGET) else {
                continue;
            };
            let profile = Profile::of(&other);
            let next = locate(&profile);
            // The next place ends later in the text than this one did.
            let has_moved_on =
                |next: Span| i64::from(next.end) - growth(change) > i64::from(span.end);
            if profile.fault.is_none() && next.is_none_or(has_moved_on) {
                let is_best = is_preferred(&other);
                if is_best || best.is_none() {
                    best = Some((other, next));
                }
                if is_best {
                    break;
                }
            }
        }
        (text, place) = best?;
    }
    Some(text)
}
