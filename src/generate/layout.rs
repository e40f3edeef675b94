//! Laying tokens out as text.

use super::dice::Dice;
use super::words::COMMENTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As a person would.
    Plain,
    Tight,
    /// Any white space, anywhere.
    Loose,
    Commented,
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphanumeric())
}

/// The gap that a person would put before each token, and after the last.
pub fn plain_gaps<T: AsRef<str>>(tokens: &[T]) -> Vec<String> {
    const MAX_INDENT: usize = 6;
    let mut depth = 0usize;
    let mut gaps = vec![String::new()];
    for pair in tokens.windows(2) {
        let (before, after) = (pair[0].as_ref(), pair[1].as_ref());
        depth = (depth + usize::from(before == "{")).saturating_sub(usize::from(after == "}"));
        gaps.push(match (before, after) {
            ("}", "else") => " ".into(),
            (";" | "{" | "}", _) => format!("\n{}", "    ".repeat(depth.min(MAX_INDENT))),
            ("else", _) | ("if" | "while" | "return", "(") => " ".into(),
            ("(" | "[", _) | (_, ")" | "]" | "," | ";" | "[") => String::new(),
            (_, "(") if is_word(before) => String::new(),
            _ => " ".into(),
        });
    }
    gaps.push("\n".into());
    gaps
}

pub fn render<T: AsRef<str>>(tokens: &[T], style: Style, dice: &mut Dice) -> String {
    let mut text = String::new();
    let comment_odds = dice.pick(&[3, 8, 20]);
    for (index, plain) in plain_gaps(tokens).into_iter().enumerate() {
        let token = tokens.get(index).map_or("", AsRef::as_ref);
        let least = if index > 0 && is_word(tokens[index - 1].as_ref()) && is_word(token) {
            " "
        } else {
            ""
        };
        let at_edge = index == 0 || token.is_empty();
        match style {
            Style::Tight => text += least,
            Style::Loose => {
                text += dice.pick(&[least, " ", "  ", "\t", "\n", "\n\n", " \t ", " \n\t"])
            }
            Style::Commented if dice.one_in(if at_edge { 2 } else { comment_odds }) => {
                let around = dice.pick(&["", "", " ", plain.as_str()]);
                text.extend([around, dice.pick(COMMENTS), around]);
            }
            _ => text += &plain,
        }
        text += token;
    }
    text
}
