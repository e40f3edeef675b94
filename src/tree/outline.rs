//! The reader for outlines: trees with a line for each node, nested by their indentation.
//!
//! A mark such as `-` may be drawing or a label. The text as a whole decides: a mark is drawing
//! only where the other lines are drawn with it too.

use super::{Builder, Sink, Tree};

#[derive(Clone, Copy)]
pub struct Line<'t> {
    /// The number of lines that this one stands under.
    pub depth: usize,
    /// Empty for a level that has no line, where siblings are indented unequally.
    pub label: &'t str,
    pub written: &'t str,
}

fn is_box(mark: char) -> bool {
    ('\u{2500}'..='\u{257f}').contains(&mark)
}

fn is_upright(mark: char) -> bool {
    mark.is_whitespace() || "|│┃║┆┊".contains(mark)
}

/// What follows a line's branch, such as `├──`, `|-` or `>--`, if it has one.
fn after_branch(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(is_upright);
    if rest.starts_with(is_box) {
        return Some(rest.trim_start_matches(is_box));
    }
    let is_on_bar = line[..line.len() - rest.len()].ends_with('|');
    let arm = rest.strip_prefix(['+', '`', '\\', '\'', '>']).or(is_on_bar.then_some(rest))?;
    let stroke = arm.chars().next().filter(|mark| "-_─".contains(*mark))?;
    let after = arm.trim_start_matches(stroke);
    Some(if after.is_empty() { &arm[arm.len() - stroke.len_utf8()..] } else { after })
}

/// How a text is drawn.
struct Style {
    has_branches: bool,
    /// The marks that stand for a level, beside white space.
    guides: Vec<char>,
    /// Whether a gap parts the drawing from the label.
    is_spaced: bool,
}

impl Style {
    fn of(lines: &[&str]) -> Self {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let margin = lines.iter().map(|line| indent(line)).min();
        let drawn = lines.iter().filter(|line| line.starts_with(|c: char| !c.is_alphanumeric()));
        let drawn = drawn.filter(|line| !line.chars().all(is_upright));
        let leads = |mark: &char| {
            let mut marked = lines.iter().filter(|line| line.trim_start().starts_with(*mark));
            2 * marked.clone().count() > drawn.clone().count()
                && marked.any(|it| Some(indent(it)) == margin && it.contains(char::is_alphabetic))
        };
        let branches = drawn.clone().filter(|line| after_branch(line).is_some()).count();
        let mut style = Self {
            has_branches: 2 * branches > drawn.clone().count(),
            guides: ".|-·│┃║┆┊".chars().filter(leads).collect(),
            is_spaced: false,
        };
        let has_gap = |line: &&&str| {
            let (drawing, rest) = line.split_at(style.drawing(line));
            drawing.ends_with(char::is_whitespace) || after_knot(rest).is_some()
        };
        let worded = drawn.filter(|line| line.contains(char::is_alphabetic));
        style.is_spaced = 2 * worded.clone().filter(has_gap).count() > worded.count();
        style
    }

    /// The length of what stands before a line's label.
    fn drawing(&self, line: &str) -> usize {
        if let Some(rest) = after_branch(line).filter(|_| self.has_branches) {
            let rest = after_knot(rest).filter(|_| self.is_spaced).unwrap_or(rest);
            return line.len() - rest.len();
        }
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || self.guides.contains(&c));
        let last = line.char_indices().next_back().map_or(0, |(at, _)| at);
        let drawing = &line[..last.min(line.len() - rest.len())];
        if self.is_spaced || self.guides.is_empty() {
            return drawing.trim_end_matches(|c: char| !c.is_whitespace()).len();
        }
        drawing.len()
    }
}

/// What follows the end of a branch, as in `>--+ label` or `├── label`, if a gap does.
fn after_knot(rest: &str) -> Option<&str> {
    Some(rest.strip_prefix(['+', '*', '>']).unwrap_or(rest))
        .filter(|rest| rest.starts_with(char::is_whitespace))
}

/// The lines that are not blank.
pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut written: Vec<&str> =
        text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let style = Style::of(&written[..written.len().min(2000)]);
    written.retain(|line| !(style.has_branches && line.chars().all(is_upright)));
    let advance = |column: usize, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 };
    // Each line under its position and column, and the column and first position of each open level.
    let (mut placed, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
    for (position, written) in written.into_iter().enumerate() {
        let (drawing, label) = written.split_at(style.drawing(written));
        let label = if label.is_empty() { written } else { label }.trim_start();
        let column = drawing.chars().fold(0, advance);
        placed.push((position, column, label, written));
        let mut first = position;
        while let Some((_, start)) = open.pop_if(|(deeper, _)| *deeper > column) {
            first = start;
        }
        if open.last().is_none_or(|(last, _)| *last < column) {
            open.push((column, first));
            placed.extend((first < position).then_some((first, column, "", "")));
        }
    }
    placed.sort_by_key(|&(position, column, ..)| (position, column));
    let mut above = Vec::new();
    let line = |(_, column, label, written)| {
        while above.pop_if(|last| *last >= column).is_some() {}
        above.push(column);
        Line { depth: above.len() - 1, label, written }
    };
    placed.into_iter().map(line).collect()
}

/// The lines as one tree, under a root with an empty label.
pub fn tree(lines: &[Line]) -> Tree {
    let mut builder = Builder::default();
    builder.open("", 0);
    for line in lines {
        (line.depth + 1..builder.open.len()).for_each(|_| builder.close());
        builder.open(line.label, 0);
    }
    (0..builder.open.len()).for_each(|_| builder.close());
    builder.finish()
}
