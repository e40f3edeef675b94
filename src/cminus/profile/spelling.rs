//! The lexical rules that a text exercises.

use super::{Profile, Trait, described};
use crate::cminus::lexer::comments;
use crate::cminus::token::{Binding, Kind, Token};
use crate::text::Span;

described! {
    Spelling {
        Comment: "a comment",
        MultiLineComment: "a comment over several lines",
        EmptyComment: "the empty comment `/**/`",
        StarInComment: "a `*` inside a comment",
        SlashInComment: "a `/` inside a comment",
        StarsAtClose: "a comment that ends in `**/`",
        OddStarsAtClose: "a comment that ends in `***/`",
        SlashAtOpen: "a comment that starts with `/*/`",
        OpenerInComment: "`/*` inside a comment",
        StrayInComment: "a comment with characters that are not C-",
        NonAsciiInComment: "a comment with letters beyond ASCII",
        CommentInToken: "a comment as the only gap between two words",
        CommentAfterOperator: "a comment right after `/` or `*`",
        CodeBetweenComments: "code between two comments on one line",
        CommentsInARow: "two comments in a row",
        CommentAtStart: "a comment at the start of the file",
        CommentAtEnd: "a comment after the last declaration",
        CommentAtVeryEnd: "a comment that ends with the file's last byte",
        Tab: "a tab",
        BlankLine: "a blank line",
        LeadingSpace: "white space before the first token",
        NoFinalNewline: "a last line without a newline",
        BreakInExpression: "a line break after an operator",
        SpaceBeforeParen: "a gap between a name and `(`",
        SpaceBeforeBracket: "a gap between a name and `[`",
        SpacedBrackets: "a gap inside a parameter's `[ ]`",
        SpaceBeforeSemicolon: "a gap before `;`",
        TightSign: "`+` or `-` right before a number",
        TightComparison: "a comparison with no space around it",
        TightKeyword: "a keyword right before a symbol",
        LongName: "a name of several letters",
        DigitInName: "a name with a digit",
        LetterAfterDigit: "a name with a letter after a digit",
        CapitalInName: "a name with a capital letter",
        LeadingCapital: "a name that starts with a capital",
        EdgeLetters: "a name with the letters `a`, `z`, `A` and `Z` and the digits `0` and `9`",
        KeywordPrefix: "a name that starts with a keyword",
        KeywordThenDigit: "a name that is a keyword and a digit",
        KeywordSuffix: "a name that ends with a keyword",
        StartOfKeyword: "a name that is the start of a keyword",
        CapitalisedKeyword: "a name that is a keyword but for its capitals",
        KeywordOfC: "a name that is a keyword only in C",
        LabelAsName: "a name that is also a label of the tree",
        Zero: "the number 0",
        SeveralDigits: "a number of several digits",
        InnerZero: "a number with a 0 after its first digit",
        ZeroSize: "an array of size 0",
    }
}

impl Spelling {
    pub fn is_about_comments(self) -> bool {
        self <= Self::CommentAtVeryEnd
    }
}

pub(super) fn scan(source: &str, tokens: &[Token], profile: &mut Profile) {
    let mut add = |found: bool, spelling, span| {
        if found {
            profile.add(Trait::Spelling(spelling), span);
        }
    };
    let mut comment_on_line = false;
    for index in 0..=tokens.len() {
        let (before, after) =
            (index.checked_sub(1).map(|index| tokens[index]), tokens.get(index).copied());
        let span = Span::new(
            before.map_or(0, |token| token.span.end as usize),
            after.map_or(source.len(), |token| token.span.start as usize),
        );
        gap(
            source,
            span,
            [before, after].map(|token| token.map(|token| token.kind)),
            &mut comment_on_line,
            &mut add,
        );
        let Some(token) = after else { break };
        let kind_at = |distance: usize| index.checked_sub(distance).map(|index| tokens[index].kind);
        let text = token.span.of(source);
        match token.kind {
            Kind::Id => name(text, token.span, &mut add),
            Kind::Num => {
                add(text == "0", Spelling::Zero, token.span);
                add(text.len() > 1, Spelling::SeveralDigits, token.span);
                add(text[1..].contains('0'), Spelling::InnerZero, token.span);
                add(
                    text == "0"
                        && (kind_at(3), kind_at(1)) == (Some(Kind::Int), Some(Kind::OpenBracket)),
                    Spelling::ZeroSize,
                    token.span,
                );
            }
            _ => {}
        }
    }
}

fn name(text: &str, span: Span, add: &mut impl FnMut(bool, Spelling, Span)) {
    const ONLY_IN_C: [&str; 12] = [
        "for", "do", "char", "float", "double", "long", "break", "continue", "struct", "const",
        "switch", "bool",
    ];
    let any_keyword =
        |test: &dyn Fn(&str) -> bool| Kind::KEYWORDS.iter().any(|keyword| test(keyword.spelling()));
    let is_digit = |character: char| character.is_ascii_digit();
    add(text.len() > 1 && text != "main", Spelling::LongName, span);
    add(text.contains(is_digit), Spelling::DigitInName, span);
    add(text.trim_end_matches(is_digit).contains(is_digit), Spelling::LetterAfterDigit, span);
    add(text[1..].contains(char::is_uppercase), Spelling::CapitalInName, span);
    add(text.starts_with(char::is_uppercase), Spelling::LeadingCapital, span);
    add("azAZ09".chars().all(|edge| text.contains(edge)), Spelling::EdgeLetters, span);
    add(any_keyword(&|keyword| text.starts_with(keyword)), Spelling::KeywordPrefix, span);
    add(
        any_keyword(&|keyword| {
            text.strip_prefix(keyword).is_some_and(|rest| rest.starts_with(is_digit))
        }),
        Spelling::KeywordThenDigit,
        span,
    );
    add(any_keyword(&|keyword| text.ends_with(keyword)), Spelling::KeywordSuffix, span);
    add(
        text.len() > 1 && any_keyword(&|keyword| keyword.starts_with(text)),
        Spelling::StartOfKeyword,
        span,
    );
    add(
        any_keyword(&|keyword| keyword.eq_ignore_ascii_case(text)),
        Spelling::CapitalisedKeyword,
        span,
    );
    add(ONLY_IN_C.contains(&text), Spelling::KeywordOfC, span);
    add(
        matches!(text, "var" | "call" | "args" | "param" | "params" | "program"),
        Spelling::LabelAsName,
        span,
    );
}

fn gap(
    source: &str,
    span: Span,
    [before, after]: [Option<Kind>; 2],
    comment_on_line: &mut bool,
    add: &mut impl FnMut(bool, Spelling, Span),
) {
    let text = span.of(source);
    let is_word = |kind: Option<Kind>| {
        kind.is_some_and(|kind| kind.is_keyword() || matches!(kind, Kind::Id | Kind::Num))
    };
    let binding = before.and_then(Kind::binding);
    // The tokens on both sides are marked too, since a gap may be invisible.
    let wide =
        Span::new((span.start as usize).saturating_sub(1), source.len().min(span.end as usize + 1));
    if text.is_empty() {
        add(
            matches!((before, after), (Some(Kind::Plus | Kind::Minus), Some(Kind::Num))),
            Spelling::TightSign,
            wide,
        );
        add(binding == Some(Binding::Comparison), Spelling::TightComparison, wide);
        add(
            before.is_some_and(|kind| kind.is_keyword() && !kind.is_type())
                && after != Some(Kind::Semicolon),
            Spelling::TightKeyword,
            wide,
        );
    } else {
        add(before.is_none() && !text.starts_with('/'), Spelling::LeadingSpace, wide);
        add(binding.is_some() && text.contains('\n'), Spelling::BreakInExpression, wide);
        add(
            (before, after) == (Some(Kind::Id), Some(Kind::OpenParen)),
            Spelling::SpaceBeforeParen,
            wide,
        );
        add(
            (before, after) == (Some(Kind::Id), Some(Kind::OpenBracket)),
            Spelling::SpaceBeforeBracket,
            wide,
        );
        add(
            (before, after) == (Some(Kind::OpenBracket), Some(Kind::CloseBracket)),
            Spelling::SpacedBrackets,
            wide,
        );
        add(
            is_word(before) && after == Some(Kind::Semicolon),
            Spelling::SpaceBeforeSemicolon,
            wide,
        );
    }
    add(
        after.is_none() && before == Some(Kind::CloseBrace) && text.is_empty(),
        Spelling::NoFinalNewline,
        wide,
    );

    let mut space_start = span.start as usize;
    let mut previous = None;
    for comment in comments(source, span).map(Some).chain([None]) {
        let space =
            Span::new(space_start, comment.map_or(span.end, |comment| comment.start) as usize);
        add(space.of(source).contains('\t'), Spelling::Tab, space);
        add(space.of(source).contains("\n\n"), Spelling::BlankLine, space);
        *comment_on_line &= !space.of(source).contains('\n');
        let Some(comment) = comment else { break };
        let body = &source[comment.start as usize + 2..comment.end as usize - 2];
        let stars = body.len() - body.trim_end_matches('*').len();
        for (found, spelling) in [
            (true, Spelling::Comment),
            (body.contains('\n'), Spelling::MultiLineComment),
            (body.is_empty(), Spelling::EmptyComment),
            (body.trim_matches('*').contains('*'), Spelling::StarInComment),
            (body.contains('/'), Spelling::SlashInComment),
            (stars == 1, Spelling::StarsAtClose),
            (stars == 2, Spelling::OddStarsAtClose),
            (body.starts_with('/'), Spelling::SlashAtOpen),
            (body.contains("/*"), Spelling::OpenerInComment),
            (body.contains(['@', '#', '$', '"', '\\', '_', '%', '&']), Spelling::StrayInComment),
            (!body.is_ascii(), Spelling::NonAsciiInComment),
            (comment == span && is_word(before) && is_word(after), Spelling::CommentInToken),
            (
                comment.start == span.start && matches!(before, Some(Kind::Slash | Kind::Star)),
                Spelling::CommentAfterOperator,
            ),
            (*comment_on_line && previous.is_none(), Spelling::CodeBetweenComments),
            (previous.is_some(), Spelling::CommentsInARow),
            (comment.start == 0, Spelling::CommentAtStart),
            (after.is_none() && before.is_some(), Spelling::CommentAtEnd),
            (comment.end as usize == source.len(), Spelling::CommentAtVeryEnd),
        ] {
            add(found, spelling, comment);
        }
        (space_start, previous, *comment_on_line) = (comment.end as usize, Some(comment), true);
    }
}
