//! Text from users: decoding it, comparing it, and showing it safely.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{self, FileError};

/// A range of bytes in a source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    #[inline]
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

pub fn read(path: &Path) -> Result<String, FileError> {
    files::read(path).map(decode)
}

/// Turns a file as it was saved into UTF-8 with LF line ends and no byte-order mark.
pub fn decode(bytes: Vec<u8>) -> String {
    let text = match encoding_rs::UTF_8.decode(&bytes).0 {
        // Already clean: keep the buffer, as a copy would cost a tenth of a whole parse.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => text.into_owned(),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// ASCII whitespace as C has it. Rust's own test leaves out the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

pub fn without_space(bytes: &[u8]) -> Vec<u8> {
    let (mut kept, mut length) = (vec![0; bytes.len()], 0);
    // Without a branch for each byte, which would be mispredicted at every word.
    for &byte in bytes {
        kept[length] = byte;
        length += usize::from(!is_space(byte));
    }
    kept.truncate(length);
    kept
}

pub fn squeeze(text: &str) -> String {
    // Without some of its ASCII, a text is still UTF-8.
    String::from_utf8(without_space(text.as_bytes())).unwrap_or_default()
}

/// As `String::from_utf8_lossy`, which is many times slower on a text that is valid.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| is_space(byte))
}

/// The course's rule for a match: equal after deleting all ASCII whitespace.
pub fn matches(expected: &[u8], actual: &[u8]) -> bool {
    without_space(expected) == without_space(actual)
}

/// The line and column of an offset, both from 1, with columns counted in characters.
pub fn position(text: &str, offset: u32) -> (usize, usize) {
    let before = text.get(..offset as usize).unwrap_or(text);
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}

pub fn is_unprintable(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let illegal_in_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
    character.is_control() || reorders_text || illegal_in_xml
}

fn escape_unprintable(text: &str, keep: &[char]) -> String {
    // Nearly every text is plain, and a class's pages hold megabytes of it.
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') || keep.contains(&char::from(byte))) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) && !keep.contains(&character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Spells out every character that a terminal or an XML reader would act on, but tab and LF.
pub fn printable(text: &str) -> String {
    escape_unprintable(text, &['\n', '\t'])
}

/// Like [`printable`], but on one line of at most `width` characters.
pub fn brief(text: &str, width: usize) -> String {
    let start: String = text.chars().take(width + 1).collect();
    let shown = escape_unprintable(&start, &[]);
    if shown.chars().count() <= width {
        return shown;
    }
    shown.chars().take(width.saturating_sub(1)).chain(['…']).collect()
}

/// Printable text for any bytes, cut to about `limit` bytes and marked if so.
pub fn cut(bytes: &[u8], limit: usize) -> String {
    cut_start(bytes, bytes.len(), limit)
}

/// [`cut`] for a text of `length` bytes of which only the start is at hand.
pub fn cut_start(start: &[u8], length: usize, limit: usize) -> String {
    let kept = &start[..start.len().min(limit)];
    let shown = printable(&String::from_utf8_lossy(kept).replace("\r\n", "\n"));
    match length - kept.len() {
        0 => shown,
        rest => format!("{shown}\n[cut: {rest} more bytes]"),
    }
}

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b, c and 4 more".
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let mut shown: Vec<String> = items.iter().take(most).map(|item| item.as_ref().into()).collect();
    if items.len() > most {
        shown.push(format!("{} more", items.len() - most));
    }
    match shown.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => shown.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_decode_to_the_clean_text() {
        let utf16: Vec<u8> = "\u{feff}a\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [&b"a\nb"[..], b"a\r\nb", b"a\rb", b"\xef\xbb\xbfa\nb", &utf16] {
            assert_eq!(decode(saved.to_vec()), "a\nb");
        }
    }

    #[test]
    fn only_ascii_whitespace_is_ignored() {
        assert!(matches(b"[a [b]]", b"\x0b[a[b\r\n]\x0c]\t"));
        assert!(!matches(b"[a]", "[a]\u{a0}".as_bytes()));
        assert!(!matches(b"[a]", b"[a]\0"));
    }

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\0\n\u{202e}"), "a\\u{1b}[2J\\u{0}\n\\u{202e}");
        assert_eq!(brief("one\ntwo three", 8), "one\\ntw…");
        assert_eq!(cut(b"abcdef", 2), "ab\n[cut: 4 more bytes]");
    }
}
