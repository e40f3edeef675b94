//! Programs that are large in one way and small in the others.

use super::dice::Dice;
use super::layout::{self, Style};
use super::words::plain_name;
use crate::cminus::profile::Measure;

/// The same program each time, so that two sizes differ in nothing else.
pub fn plainest(measure: Measure, size: u64) -> String {
    program(measure, size, &mut Dice::new(0))
}

/// A valid program whose `measure` is `size`, or a little more.
pub fn program(measure: Measure, size: u64, dice: &mut Dice) -> String {
    let count = size as usize;
    let each = |count: usize, separator: &str, item: &mut dyn FnMut(usize) -> String| {
        (0..count).map(item).collect::<Vec<_>>().join(separator)
    };
    let nest = |open: &str, core: &str, close: &str| {
        format!("{} {core} {}", open.repeat(count), close.repeat(count))
    };
    let params = || each(count, " , ", &mut |at| format!("int {}", plain_name(at)));
    let variables = || each(count, " ", &mut |at| format!("int {} ;", plain_name(at)));
    let functions = |count: usize| {
        each(count, " ", &mut |at| {
            format!(
                "int {} ( int X ) {{ X = X * {at} + 1 ; if ( X < 9 ) X = 0 ; return X ; }}",
                plain_name(at)
            )
        })
    };
    let mut chain = |operators: &[&str]| {
        each(count, " ", &mut |at| format!("{} {}", at + 1, dice.pick(operators))) + " 7 ;"
    };
    let (globals, body) = match measure {
        Measure::NameLength => {
            let name: String =
                (0..count).map(|at| char::from(b'a' + (at * 7 % 26) as u8)).collect();
            (format!("int {name} ;"), format!("{name} = 1 ;"))
        }
        Measure::NumberValue => (String::new(), format!("{size} ;")),
        Measure::ArraySize => (format!("int a [ {size} ] ;"), String::new()),
        Measure::CommentLength => {
            let text: String = "a long comment, "
                .chars()
                .cycle()
                .enumerate()
                .map(|(at, letter)| if at % 64 == 63 { '\n' } else { letter })
                .take(count)
                .collect();
            return format!("/*{text}*/\nvoid main(void) {{\n}}\n");
        }
        Measure::Params => (format!("void F ( {} ) {{ }}", params()), String::new()),
        Measure::Arguments => (
            format!("void F ( {} ) {{ }}", params()),
            format!("F ( {} ) ;", each(count, " , ", &mut |at| at.to_string())),
        ),
        Measure::Locals => (String::new(), variables()),
        Measure::Statements => {
            ("int a ;".into(), each(count, " ", &mut |at| format!("a = {at} ;")))
        }
        Measure::Functions => (
            each(count, " ", &mut |at| format!("void {} ( void ) {{ }}", plain_name(at))),
            String::new(),
        ),
        Measure::Declarations | Measure::Names => (variables(), String::new()),
        Measure::Parentheses => (String::new(), nest("( ", "1 + 2", ") ") + ";"),
        Measure::Calls => ("int f ( int x ) { return x ; }".into(), nest("f ( ", "1", ") ") + ";"),
        Measure::Indexes => ("int a [ 9 ] ;".into(), nest("a [ ", "1", "] ") + ";"),
        Measure::Assignments => (
            "int a ; int b ;".into(),
            each(count, " ", &mut |at| format!("{} =", plain_name(at % 2))) + " 1 ;",
        ),
        Measure::Factors => (String::new(), chain(&["*", "/"])),
        Measure::Terms | Measure::Depth => (String::new(), chain(&["+", "-"])),
        Measure::ElseIfs => {
            (String::new(), each(count + 1, " else ", &mut |at| format!("if ( {at} ) {at} ;")))
        }
        Measure::Blocks => (String::new(), nest("{ ", "1 ;", "} ")),
        Measure::Controls => (
            String::new(),
            each(count, " ", &mut |at| format!("{} ( {at} )", dice.pick(&["if", "while"])))
                + " 1 ;",
        ),
        Measure::LineLength => (functions(count / 40 + 1), String::new()),
        Measure::Lines => (functions(count / 5 + 1), String::new()),
        Measure::Tokens => (functions(count / 28 + 1), String::new()),
        Measure::Bytes => {
            let statement = "theFirstOfTwoLongNames = theSecondOfTwoLongNames ;";
            let body = each(count / 5000 + 1, " ", &mut |_| {
                format!("{{ {} }}", each((count / 50 + 1).min(90), " ", &mut |_| statement.into()))
            });
            ("int theFirstOfTwoLongNames ; int theSecondOfTwoLongNames ;".into(), body)
        }
    };
    let text = format!("{globals} void main ( void ) {{ {body} }}");
    let tokens: Vec<&str> = text.split_whitespace().collect();
    layout::render(
        &tokens,
        if measure == Measure::LineLength { Style::Tight } else { Style::Plain },
        dice,
    )
}
