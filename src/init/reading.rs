//! Which of the things that a solution writes are the stored answers, and which part of them.

use itertools::Itertools;

use crate::bench::build::ways::Traces;
use crate::phase::{Form, Output};
use crate::process::Source;

/// What one place of the solution has to do with one kind of answer.
pub struct Match {
    pub output: Output,
    /// For how many of the samples it gave the answer, where that is not blank.
    pub reproduced: usize,
}

fn text_at(traces: &Traces, place: &str) -> String {
    let found = traces.iter().find(|(name, _)| name == place);
    found.map(|(_, text)| String::from_utf8_lossy(text).into_owned()).unwrap_or_default()
}

fn source(place: &str) -> Source {
    place.strip_prefix(':').map_or(Source::File(place.into()), |name| name.to_owned().into())
}

/// An expression for the line that holds the input's path, which differs from machine to machine.
fn banner(output: &str, input: &str) -> Option<String> {
    let line = output.lines().find(|line| line.contains(input))?;
    let before = line.split(input).next()?.trim_end_matches(|c: char| !c.is_whitespace()).trim();
    let ending = input.rsplit('.').next().unwrap_or_default();
    Some(match before {
        "" => format!(r"^\s*\S+\.{}\s*$", regex::escape(ending)),
        _ => format!(r"^\s*{}", regex::escape(before).replace(r"\-", "-")),
    })
}

/// `runs` and `answers` are for the same cases. `input` is the name of IN.
pub fn best_place(runs: &[Traces], answers: &[Option<String>], input: &str) -> Option<Match> {
    let places = runs.iter().flatten().map(|(name, _)| name).filter(|name| *name != ":status");
    let of_place = |place: &String| {
        let texts = runs.iter().map(|traces| text_at(traces, place)).collect_vec();
        let banners = texts.iter().map(|text| banner(text, input)).all_equal_value().ok().flatten();
        let ignore = banners.and_then(|banner| banner.try_into().ok());
        let output = Output { from: Some(source(place)), ignore, ..Output::default() };
        let compared = answers.iter().flatten().map(|answer| output.compared(answer)).collect_vec();
        let form = Form::of(compared.iter().map(|answer| &**answer));
        let canonical = |text: &str| form.canonical(&output.compared(text));
        let pairs =
            answers.iter().zip(&texts).filter_map(|(answer, text)| Some((answer.as_ref()?, text)));
        let same = pairs.map(|(answer, text)| [answer, text].map(|it| canonical(it)));
        let reproduced = same.filter(|[answer, text]| answer == text && !text.is_empty()).count();
        Match { output, reproduced }
    };
    let matches = places.unique().map(of_place).filter(|found| found.reproduced > 0);
    matches.min_by_key(|found| std::cmp::Reverse(found.reproduced))
}

/// The words that all of an output's reports of an error have around the word itself. `valid` and
/// `invalid` are runs on such programs.
pub fn error_words(
    output: &Output,
    answers: &[String],
    [valid, invalid]: [&Traces; 2],
) -> Option<String> {
    let from = output.from.as_ref()?;
    let place = if matches!(from, Source::File(_)) { from.to_string() } else { format!(":{from}") };
    let (valid, invalid) = (text_at(valid, &place), text_at(invalid, &place));
    let lines = answers.iter().chain([&invalid]).flat_map(|text| text.lines()).map(str::trim);
    // A tree may hold a name such as `error`, but not among the first words of its line.
    let reports =
        lines.filter(|line| !valid.lines().any(|own| own.trim() == *line)).filter_map(|line| {
            let at = line.to_ascii_lowercase().find("error")?;
            let words_before =
                line[..at].split_whitespace().filter(|it| it.contains(char::is_alphabetic));
            (words_before.count() <= 2 && !line[..at].contains(['=', '(']))
                .then(|| (&line[..at], &line[at..]))
        });
    let reports = reports.collect_vec();
    let shared = |texts: Vec<String>| -> String {
        let first = texts.first().cloned().unwrap_or_default();
        let is_shared = |(at, c): &(usize, char)| {
            !c.is_ascii_digit() && texts.iter().all(|text| text.chars().nth(*at) == Some(*c))
        };
        first.chars().enumerate().take_while(is_shared).map(|(_, c)| c).collect()
    };
    let before = shared(reports.iter().map(|(before, _)| before.chars().rev().collect()).collect());
    let after = shared(reports.iter().map(|(_, after)| (*after).into()).collect());
    let words = before.chars().rev().chain(after.chars()).collect::<String>();
    let words = words.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end();
    match words.len() {
        _ if reports.is_empty() || (words.len() >= 5 && valid.contains(words)) => None,
        0..5 => (!valid.to_lowercase().contains("error")).then(|| "(?i)error".into()),
        _ => Some(regex::escape(words)),
    }
}
