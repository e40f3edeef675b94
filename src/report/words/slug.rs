//! File names for the cases that `probe` and `audit` write.

/// A phrase as a file name.
pub fn slug(phrase: &str) -> String {
    const SYMBOLS: [(&str, &str); 34] = [
        ("/*", "comment-opener"),
        ("*/", "comment-closer"),
        ("//", "two-slashes"),
        ("++", "increment"),
        ("--", "decrement"),
        ("<=", "less-equal"),
        (">=", "greater-equal"),
        ("==", "equal"),
        ("!=", "not-equal"),
        ("<", "less"),
        (">", "greater"),
        ("=", "assign"),
        ("+", "plus"),
        ("`-`", "minus"),
        ("*", "star"),
        ("/", "slash"),
        ("`;`", "semicolon"),
        ("`,`", "comma"),
        ("(", "open-paren"),
        (")", "close-paren"),
        ("[", "open-bracket"),
        ("]", "close-bracket"),
        ("{", "open-brace"),
        ("}", "close-brace"),
        ("%", "percent"),
        ("`|`", "bar"),
        ("`&`", "ampersand"),
        ("!", "bang"),
        ("`.`", "dot"),
        ("@", "at-sign"),
        ("$", "dollar"),
        ("#", "hash"),
        ("_", "underscore"),
        ("\\", "backslash"),
    ];
    let spelled =
        SYMBOLS.iter().fold(phrase.to_lowercase().replace("'s", ""), |text, (symbol, name)| {
            text.replace(symbol, &format!(" {name} "))
        });
    let words = spelled.split(|character: char| !character.is_ascii_alphanumeric());
    let words = words.filter(|word| {
        !matches!(
            *word,
            "" | "a"
                | "an"
                | "the"
                | "it"
                | "that"
                | "is"
                | "of"
                | "programs"
                | "with"
                | "belongs"
                | "where"
        )
    });
    words.take(9).collect::<Vec<_>>().join("-")
}
