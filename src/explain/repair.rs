//! Making a tree of an output that is nearly one, and saying what was in the way.

use super::{Finding, quote};
use crate::record::CauseId;
use crate::text;
use crate::tree::{self, ReadError, Tree};

const TO_STDERR: &str = "Print messages to standard error. OUT holds the tree and nothing else, and stays empty (0 bytes) after an error.";

fn first_line(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default().trim();
    format!("`{}`", text::brief(line, 80).replace('`', "'"))
}

/// The text before the first `[` and after the last `]`, and what lies between.
fn split(output: &str) -> (String, &str) {
    let Some(start) = output.find('[') else { return (output.to_owned(), "") };
    let end = output.rfind(']').filter(|&end| end > start).map_or(output.len(), |end| end + 1);
    (format!("{}\n{}", &output[..start], &output[end..]), &output[start..end])
}

/// The message in an output that should have been empty, if it holds one.
pub fn message_on_error(output: &[u8]) -> Option<Finding> {
    let output = String::from_utf8_lossy(output);
    let (loose, inner) = split(&output);
    let is_open =
        tree::read(output.as_bytes()).is_err_and(|error| matches!(error, ReadError::Unclosed(_)));
    let says_error = output.to_lowercase().contains("error");
    let starts_tree = inner.trim_start_matches(['[', ' ', '\n']).starts_with("program");
    let is_message =
        (!loose.trim().is_empty() && (!is_open || says_error)) || (says_error && !starts_tree);
    is_message.then(|| {
        let shown = first_line(if loose.trim().is_empty() { &output } else { &loose });
        Finding::new(
            CauseId::ErrorText,
            "On an error it writes a message to OUT, which must stay empty.",
            TO_STDERR,
        )
        .detail(format!("It wrote {shown}."))
    })
}

/// The tree, if repairs make one, and a finding for each repair.
pub fn read(expected: &str, output: &[u8], findings: &mut Vec<Finding>) -> Option<Tree> {
    let output = String::from_utf8_lossy(output);
    let squeeze = |text: &str| text::without_space(text.as_bytes()).collect::<Vec<_>>();
    let cut_short = Finding::new(
        CauseId::Unbalanced,
        "The output stops before the tree is complete.",
        "Look at what is printed next at that point: an early exit or an unhandled kind of node ends the printing. Close or flush OUT at the end.",
    );
    let (whole, written) = (squeeze(expected), squeeze(&output));
    if let Some(rest) =
        whole.strip_prefix(&written[..]).filter(|rest| rest.iter().any(|&byte| byte != b']'))
    {
        let rest = String::from_utf8_lossy(rest);
        let next = rest.split(['[', ']']).find(|label| !label.is_empty()).unwrap_or_default();
        findings
            .push(cut_short.detail(format!("It is right up to {}, and ends there.", quote(next))));
        return None;
    }

    if written.starts_with(b"(program") {
        findings.push(Finding::new(
            CauseId::WrongLabel,
            "It prints round brackets instead of square ones.",
            "Every node is `[label CHILD…]`.",
        ));
        return None;
    }
    let (loose, inner) = split(&output);
    let has_tree = inner.matches('[').count() > 1 || inner.contains("program");
    if !has_tree {
        let finding = Finding::new(
            CauseId::ErrorText,
            "For valid programs it writes a message to OUT instead of the tree.",
            TO_STDERR,
        );
        findings.push(finding.detail(format!("It wrote {}.", first_line(&output))));
        return None;
    }
    let unclosed = inner.matches('[').count() > inner.matches(']').count();
    if !loose.trim().is_empty()
        && (!unclosed
            || !output.trim_start().starts_with('[')
            || loose.to_lowercase().contains("error"))
    {
        findings.push(
            Finding::new(
                CauseId::ErrorText,
                "It writes other text to OUT beside the tree.",
                TO_STDERR,
            )
            .detail(format!("It wrote {}.", first_line(&loose))),
        );
    }
    let (bracketed, bare) = bracket_bare_words(&inner.replace('\0', "␀"));
    if let Some(word) = bare {
        let hint =
            "Every name and number is a node in brackets of its own: `[+ [2] [2]]`, `[var [x]]`.";
        findings.push(
            Finding::new(CauseId::WrongLeaf, "Leaves are printed without their brackets.", hint)
                .detail(format!("{} stands bare.", quote(&word))),
        );
    }
    match tree::read(bracketed.as_bytes()) {
        Ok(tree) => return Some(tree),
        Err(ReadError::SecondRoot)
            if !bracketed.trim_start_matches(['[', ' ']).starts_with("program") =>
        {
            return tree::read(format!("[program{bracketed}]").as_bytes()).ok().inspect(|_| {
                findings.push(Finding::new(
                    CauseId::MissingNode,
                    "The root `[program …]` is missing.",
                    super::roles::form("program"),
                ));
            });
        }
        Err(ReadError::Unclosed(count))
            if written.iter().filter(|&&byte| byte == b'[').count()
                < whole.iter().filter(|&&byte| byte == b'[').count()
                && count > 1 =>
        {
            findings.push(cut_short.detail(format!("It ends with {count} `[` still open.")));
        }
        Err(error) => {
            let hint = "Every node prints one `[` and one `]`, on every path through its code. Brackets in the array marker are escaped: `[\\[\\]]`.";
            findings.push(
                Finding::new(CauseId::Unbalanced, "The brackets do not match.", hint)
                    .detail(format!("The output is no tree: {error}.")),
            );
        }
    }
    None
}

/// Puts brackets around every word that is not the first after a `[`, and returns the first such.
fn bracket_bare_words(text: &str) -> (String, Option<String>) {
    let (mut repaired, mut word, mut first_bare) = (String::new(), String::new(), None);
    let (mut wants_label, mut escaped) = (false, false);
    for character in text.chars().chain([' ']) {
        let is_bracket = matches!(character, '[' | ']') && !escaped;
        escaped = character == '\\';
        if !is_bracket && !character.is_ascii_whitespace() {
            word.push(character);
            continue;
        }
        if !word.is_empty() {
            // The marker may be printed with a gap: `[\[ \]]`.
            if std::mem::take(&mut wants_label) || word.starts_with('\\') {
                repaired.push_str(&word);
            } else {
                repaired.extend(["[", &word, "]"]);
                first_bare.get_or_insert(word.clone());
            }
            word.clear();
        }
        if is_bracket {
            repaired.push(character);
            wants_label = character == '[';
        }
    }
    (repaired, first_bare)
}
