//! Names, numbers and comments: plain ones, and those that trip scanners up.

use super::dice::Dice;
use crate::cminus::token::Kind;

pub const COMMENTS: &[&str] = &[
    "/* note */",
    "/* two\n   lines */",
    "/**/",
    "/***/",
    "/****/",
    "/* a * b */",
    "/* a / b */",
    "/** note **/",
    "/* stars ***/",
    "/*/ still open */",
    "/* outer /* inner */",
    "/* * / */",
    "/*\n * boxed\n */",
    "/* @#$%^&_ \"\\ ' ` ~ ? : . | ! */",
    "/* naïve, déjà vu */",
    "/* int hidden; } */",
    "/* // */",
    "/*\t\n\n*/",
    "/* a *//* b */",
];

const ODD_NAMES: &[&str] = &[
    "x1",
    "a1b2",
    "r2d2",
    "camelCase",
    "Upper",
    "ALLCAPS",
    "azAZ09",
    "Z",
    "x0",
    "v9",
    "for",
    "do",
    "char",
    "float",
    "break",
    "struct",
    "var",
    "call",
    "args",
    "params",
    "program",
    "mainly",
    "Main",
    "null",
    "true",
    "e10",
    "ID",
    "NUM",
    "EOF",
    "longerDescriptiveName",
];

/// The `number`-th short name: `a` to `z`, then two letters, then three. None is a keyword.
pub fn plain_name(number: usize) -> String {
    let letter = |at: usize| char::from(b'a' + (at % 26) as u8);
    match number {
        0..26 => letter(number).into(),
        26..52 => format!("v{}", letter(number)),
        _ => format!("n{}{}", letter(number / 26), letter(number)),
    }
}

pub fn odd_name(dice: &mut Dice) -> String {
    let keyword = dice.pick(&Kind::KEYWORDS).spelling();
    match dice.below(10) {
        0 => format!("{keyword}{}", dice.pick(&["x", "er", "Value", "if"])),
        1 => format!("{keyword}{}", dice.below(10)),
        2 => format!("{}{keyword}", dice.pick(&["pr", "a", "my1"])),
        3 => keyword[..keyword.len() - 1].into(),
        4 => dice.pick(&[keyword.to_uppercase(), keyword[..1].to_uppercase() + &keyword[1..]]),
        _ => dice.pick(ODD_NAMES).into(),
    }
}

pub fn odd_number(dice: &mut Dice) -> String {
    dice.pick(&[
        "0",
        "0",
        "10",
        "100",
        "109",
        "256",
        "32768",
        "65536",
        "1000000",
        "16777217",
        "1234567890",
        "2147483647",
    ])
    .into()
}
