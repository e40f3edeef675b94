//! Scripts that only start a parser. Doing that without bash halves the time of a run.

/// What may stand before the command without changing what it does.
const PRELUDES: [&str; 4] =
    ["cd $(dirname $0)", "cd `dirname $0`", "cd $(dirname ${BASH_SOURCE[0]})", "cd ."];
/// What may stand after it, and changes only the status.
const ENDINGS: [&str; 5] = ["exit", "exit 0", "exit $?", "true", ":"];
/// Any other bare word might be one of bash's own commands.
const INTERPRETERS: [&str; 5] = ["java", "node", "perl", "python", "python3"];

/// The words before IN and OUT, if running those is all that a script does.
pub fn command(script: &str) -> Option<Vec<&str>> {
    let lines = script.split('\n').map(|line| line.trim_matches([' ', '\t']));
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    // The names that stand for IN and for OUT.
    let mut names = [vec!["1"], vec!["2"]];
    let line = loop {
        let line = lines.next()?;
        match copied_argument(line) {
            Some((name, index)) => {
                names[1 - index].retain(|other| *other != name);
                names[index].push(name);
            }
            None if is_prelude(line) => {}
            None => break line,
        }
    };
    let mut words: Vec<_> = line.split([' ', '\t']).filter(|word| !word.is_empty()).collect();
    if words[0] == "exec" {
        words.remove(0);
    }
    let stands_for =
        |word, index: usize| variable(word).is_some_and(|name| names[index].contains(&name));
    let command = match words[..] {
        [ref command @ .., all] if variable(all) == Some("@") => command,
        [ref command @ .., input, output] if stands_for(input, 0) && stands_for(output, 1) => {
            command
        }
        _ => return None,
    };
    let is_literal = |word: &&str| {
        word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./_-+:".contains(&byte))
    };
    let is_program = |word: &&str| word.contains('/') || INTERPRETERS.contains(word);
    (command.first().is_some_and(is_program)
        && command.iter().all(is_literal)
        && lines.all(|line| ENDINGS.contains(&line)))
    .then(|| command.to_vec())
}

fn is_prelude(line: &str) -> bool {
    if let Some(options) = line.strip_prefix("set -") {
        let letters = options.strip_suffix("o pipefail").unwrap_or(options);
        return !options.is_empty() && letters.chars().all(|letter| "eu".contains(letter));
    }
    // The script is started in its own folder.
    let step = line.trim_end_matches(" || exit 1").trim_end_matches(" || exit");
    PRELUDES.contains(&step.replace('"', "").as_str())
        && step.matches('"').count().is_multiple_of(2)
}

/// The name and the argument's index in a line such as `input="$1"`.
fn copied_argument(line: &str) -> Option<(&str, usize)> {
    let (name, value) = line.split_once('=')?;
    let index = ["1", "2"].iter().position(|&number| variable(value) == Some(number))?;
    // None of bash's own variables, nor of the environment's, starts in these ways.
    let is_own = name.starts_with(|first: char| first.is_ascii_lowercase())
        || ["IN", "OUT", "SRC", "SOURCE"].iter().any(|start| name.starts_with(start));
    (is_own && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
        .then_some((name, index))
}

/// The name in `$name` or `${name}`, with or without double quotes.
fn variable(word: &str) -> Option<&str> {
    fn inside(text: &str, open: char, close: char) -> &str {
        text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)).unwrap_or(text)
    }
    Some(inside(inside(word, '"', '"').strip_prefix('$')?, '{', '}'))
}

#[cfg(test)]
mod tests {
    use super::command;

    #[test]
    fn a_script_that_only_starts_a_parser_skips_bash() {
        for (script, expected) in [
            ("./p $1 $2", "./p"),
            ("#!/bin/bash\n# run\n\n  ./p \"$1\" \"${2}\"\n", "./p"),
            ("set -euo pipefail\nexec ./p \"$@\"", "./p"),
            ("cd \"$(dirname \"$0\")\" || exit\njava -cp . P $1 $2\nexit 0", "java -cp . P"),
            ("IN=$1\nout=\"$2\"\npython3 p.py $IN \"$out\"", "python3 p.py"),
        ] {
            assert_eq!(command(script).unwrap().join(" "), expected);
        }
    }

    #[test]
    fn any_other_needs_it() {
        for script in [
            "./p $2 $1",
            "./p $1 > $2",
            "./p $1 $2\nrm $2",
            "./p* $1 $2",
            "echo $1 $2",
            "./p $1 $2 &",
            "./p;./q $1 $2",
            "./p '$1' '$2'",
            "./p $1 $2\r\n",
            "set -n\n./p $1 $2",
            "cd src\n./p $1 $2",
            "exit\n./p $1 $2",
            "a=$1\na=$2\n./p $a $2",
            "PATH=$1\npython3 p.py $1 $2",
            "exec",
            "",
        ] {
            assert_eq!(command(script), None, "{script}");
        }
    }
}
