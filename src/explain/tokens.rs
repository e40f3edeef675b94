//! Wrong output in phase `lex`, where the output is a line per token.

use super::{Finding, Subject, quote};
use crate::cminus::lexer::Lexer;
use crate::record::CauseId;

/// Line, kind and spelling; `None` for a line in another form.
fn fields(line: &str) -> Option<[String; 3]> {
    let line: String = line.split_whitespace().collect();
    let (number, rest) = line.strip_prefix('(')?.split_once(',')?;
    let (kind, spelling) = rest.split_once(',')?;
    Some([number, kind, spelling.strip_prefix('"')?.strip_suffix("\")")?].map(str::to_owned))
}

/// Only the first difference is named: the rest usually follow from it.
pub fn explain(subject: &Subject, output: &[u8]) -> Finding {
    let output = String::from_utf8_lossy(output);
    let [wanted, got] = [&*subject.case.answer, &*output]
        .map(|text| text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>());
    let position = wanted
        .iter()
        .zip(&got)
        .take_while(|(left, right)| fields(left).is_some() && fields(left) == fields(right))
        .count();
    let span = Lexer::new(&subject.case.source).nth(position).map(|token| token.span);
    let (wanted_line, got_line) = (wanted.get(position), got.get(position));
    let same = |left: Option<&&str>, right: Option<&&str>| {
        left.zip(right)
            .is_some_and(|(left, right)| fields(left).is_some() && fields(left) == fields(right))
    };
    let finding = match (wanted_line.map(|line| fields(line)), got_line.map(|line| fields(line))) {
        (_, Some(None)) => Finding::new(
            CauseId::ErrorText,
            "It writes lines that are not tokens.",
            "Each line is `(LINE,KIND,\"spelling\")`; messages go to standard error.",
        ),
        (None, _) if wanted.last().is_some_and(|line| line.contains("ERROR")) => Finding::new(
            CauseId::ExtraNode,
            "It goes on after an error.",
            "The first ERROR line is the last line.",
        ),
        (Some(Some([_, kind, _])), got)
            if kind == "ERROR" && !matches!(&got, Some(Some([_, kind, _])) if kind == "ERROR") =>
        {
            Finding::new(
                CauseId::Accepts,
                "It misses a lexical error.",
                "A stray character, or a comment that is never closed, ends the output with an ERROR line.",
            )
        }
        (Some(Some([_, kind, _])), Some(Some([_, got, _]))) if got == "ERROR" && kind != got => {
            Finding::new(
                CauseId::Rejects,
                "It reports an error in valid text.",
                "Check the rule for the marked token, and for the gap before it.",
            )
        }
        (Some(Some(left)), Some(Some(right))) if left[1..] == right[1..] => Finding::new(
            CauseId::WrongLeaf,
            "Line numbers are wrong.",
            "Lines count from 1, newlines inside comments count too, and an unclosed comment is reported where it opens.",
        ),
        (Some(Some(left)), Some(Some(right))) if left[2] == right[2] => Finding::new(
            CauseId::WrongLabel,
            "Tokens get the wrong kind: {}.",
            "The kinds are KEY, ID, NUM and SYM; keywords are in lower case only.",
        )
        .item(format!("{} for {}", quote(&right[1]), quote(&left[1]))),
        (Some(Some(left)), Some(Some(right)))
            if left[2].starts_with(&right[2]) || right[2].starts_with(&left[2]) =>
        {
            Finding::new(
                CauseId::WrongLeaf,
                "Tokens are split in the wrong place.",
                "Take the longest text that is one token, and print it as it is written.",
            )
        }
        _ if got_line.is_none() || same(wanted.get(position + 1), got_line) => Finding::new(
            CauseId::MissingNode,
            "Tokens are missing.",
            "Print every token up to the end of the file; a comment ends at the first `*/`.",
        ),
        _ if wanted_line.is_none()
            || got[position..].iter().any(|line| same(wanted_line, Some(line))) =>
        {
            Finding::new(
                CauseId::ExtraNode,
                "It prints tokens that are not there.",
                "White space, comments and the end of the file print nothing.",
            )
        }
        _ => Finding::unknown(),
    };
    let show = |line: Option<&&str>| line.map_or("the end".into(), |line| quote(line.trim()));
    finding.detail(format!("Expected {}, found {}.", show(wanted_line), show(got_line))).at(span)
}
