//! Pieces of a page, as escaped HTML.

use askama::Template;
use askama::filters::{Html, escape};

use crate::record::Case;
use crate::record::Verdict;
use crate::results::{CaseResult, Cause, Evidence, Results, Submission};
use crate::text::{self, Span};
use crate::tree::diff::{Difference, Level};
use crate::tree::excerpt::{Excerpt, Mark};

pub fn plain(text: &str) -> String {
    let Ok(escaped) = escape(text::printable(text), Html);
    escaped.to_string()
}

/// A sentence, with what stands between backticks as code.
pub fn prose(text: &str) -> String {
    let pieces: Vec<_> = text.split('`').collect();
    let piece = |(at, piece): (usize, &&str)| match at % 2 {
        0 => plain(piece),
        _ if at + 1 == pieces.len() => format!("`{}", plain(piece)),
        _ => format!("<code>{}</code>", plain(piece)),
    };
    pieces.iter().enumerate().map(piece).collect()
}

/// Up to about `room` bytes of a source around its marked span.
pub fn source(text: &str, span: Option<Span>, room: usize) -> String {
    if text.is_empty() {
        return r#"<pre class="source"><i>(an empty file)</i></pre>"#.into();
    }
    let marked = span.map(Span::range).filter(|range| text.get(range.clone()).is_some());
    let range = marked.clone().unwrap_or_default();
    let start = if text.len() <= room {
        0
    } else {
        text.floor_char_boundary(range.start.saturating_sub(room / 3))
    };
    let start = text[start..range.start]
        .find('\n')
        .filter(|_| start > 0)
        .map_or(start, |line_end| start + line_end + 1);
    let end = text.floor_char_boundary(start + room);
    let cut = |bytes: usize| {
        if bytes > 0 { format!("<i>[cut: {bytes} bytes]</i>\n") } else { String::new() }
    };
    let middle = marked
        .map(|range| format!("<mark>{}</mark>", plain(&text[range.start..range.end.min(end)])))
        .unwrap_or_default();
    let [before, after] =
        [start..range.start, range.end.min(end)..end].map(|part| plain(&text[part]));
    format!(
        "<pre class=\"source\" tabindex=\"0\">\n{}{before}{middle}{after}{}</pre>",
        cut(start),
        cut(text.len() - end)
    )
}

pub fn output(text: &str, room: usize) -> String {
    match text.trim_end() {
        "" => "<pre><i>(nothing)</i></pre>".into(),
        text => format!("<pre tabindex=\"0\">\n{}</pre>", plain(&text::cut(text.as_bytes(), room))),
    }
}

/// Nested lists, which the style sheet draws as a tree. `</li>` is optional, and left out to save space.
fn drawing(excerpt: &Excerpt, level: Level) -> String {
    let mut html = String::new();
    let mut depth = 0;
    for item in excerpt.items() {
        let tag = match item.mark {
            Mark::Same => "span",
            Mark::Differs => "mark",
            Mark::Folded => "i",
        };
        if level == Level::Trees {
            html += &"<ul>".repeat((item.depth + 1).saturating_sub(depth));
            html += &"</ul>".repeat(depth.saturating_sub(item.depth + 1));
            html += "<li>";
            depth = item.depth + 1;
        }
        html += &format!("<{tag}>{}</{tag}> ", plain(item.label));
    }
    html + &"</ul>".repeat(depth)
}

pub fn difference(difference: &Difference, titles: &[&str; 2]) -> String {
    let class = if difference.level == Level::Trees { "tree" } else { "tokens" };
    let side = |title: &str, kind: &str, excerpt| {
        format!(
            r#"<figure class="{kind}"><figcaption>{title}</figcaption><div class="{class}" tabindex="0">{}</div></figure>"#,
            drawing(excerpt, difference.level)
        )
    };
    let sides = side(titles[0], "expected", &difference.expected)
        + &side(titles[1], "actual", &difference.actual);
    format!(
        r#"<p class="path">First difference {}{}</p><div class="sides">{sides}</div>"#,
        if class == "tree" { "" } else { "by tokens, as " },
        plain(&difference.heading)
    )
}

pub fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "The output is right.",
        Verdict::WrongOutput => "The program is valid, but the output differs from the answer.",
        Verdict::RejectedValid => "The program is valid, but OUT was left empty.",
        Verdict::AcceptedInvalid => "The program is invalid, so OUT must stay empty.",
        Verdict::NotRun => "The parser was not run.",
        _ => "The parser did not end normally.",
    }
}

#[derive(Template)]
#[template(path = "failure.html")]
pub struct Failure<'a> {
    case: &'a Case,
    verdict: Verdict,
    evidence: &'a Evidence,
    /// How much of the source and the answer to show.
    room: usize,
}

pub fn failure(case: &Case, result: &CaseResult, room: usize) -> String {
    let none = Evidence::default();
    Failure {
        case,
        verdict: result.verdict,
        evidence: result.evidence.as_deref().unwrap_or(&none),
        room,
    }
    .to_string()
}

/// A submission's score, notes and causes.
#[derive(Template)]
#[template(path = "summary.html")]
pub struct Summary<'a> {
    pub results: &'a Results,
    pub submission: &'a Submission,
    pub causes: &'a [Cause],
    pub shows_notes: bool,
    /// The start of a link to a failure; the case's position follows.
    pub link: String,
    /// The number that links use for the case at a position, if it has one.
    pub number_of: &'a dyn Fn(usize) -> Option<usize>,
}

impl Summary<'_> {
    fn example(&self, cause: &Cause) -> Option<(usize, String)> {
        let position =
            self.results.cases.binary_search_by(|case| case.name.cmp(&cause.example.case)).ok()?;
        Some((
            (self.number_of)(position)?,
            source(&self.results.cases[position].source, cause.example.span, 700),
        ))
    }
}
