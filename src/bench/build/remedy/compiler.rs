//! What another compiler, or another editor, let pass.

use super::Evidence;
use crate::bench::build::symptoms::word_after;
use crate::files;
use crate::record::Remedy;
use crate::submission::stage::shown;

/// A flag, and the complaints that it answers.
const FLAGS: &[(&str, &[&str])] = &[
    ("-fcommon", &["multiple definition of", "duplicate symbol"]),
    ("-Wno-error", &["[-Werror", "warnings being treated as errors"]),
    (
        "-std=gnu++14",
        &[
            "error: ISO C++17 does not allow",
            "reference to 'byte' is ambiguous",
            "reference to 'data' is ambiguous",
            "reference to 'size' is ambiguous",
            "must be invocable as const",
        ],
    ),
    (
        "-std=gnu++98",
        &[
            "cannot convert 'std::basic_istream",
            "(operand types are 'std::ifstream'",
            "(operand types are 'std::ofstream'",
        ],
    ),
    ("-std=gnu++20", &["only available from C++20", "only available with '-std=c++20'"]),
    ("-std=gnu17", &["is a keyword with '-std=c23'", "; expected 0, have"]),
    ("-lm", &["to 'pow'", "to 'sqrt'", "to 'floor'", "to 'ceil'", "to 'log", "to 'fmod'"]),
];

/// Standard headers that other ones used to bring in, with names that they declare.
const HEADERS: &[(&str, &str)] = &[
    (
        "algorithm",
        "all_of any_of binary_search copy count count_if fill find find_if for_each \
                   max_element min_element none_of remove_if replace reverse sort transform unique",
    ),
    ("array", "array"),
    ("assert.h", "assert"),
    ("ctype.h", "isalnum isalpha isdigit islower isspace isupper tolower toupper"),
    ("deque", "deque"),
    ("errno.h", "errno"),
    ("fstream", "fstream ifstream ofstream"),
    ("iomanip", "setfill setw"),
    ("list", "list"),
    ("numeric", "accumulate iota"),
    ("queue", "queue"),
    ("stack", "stack"),
    ("unordered_set", "unordered_set"),
    ("functional", "function bind"),
    ("iterator", "back_inserter istreambuf_iterator ostream_iterator"),
    ("limits", "numeric_limits"),
    ("limits.h", "CHAR_MAX INT_MAX INT_MIN LONG_MAX PATH_MAX UINT_MAX"),
    ("map", "map"),
    ("math.h", "ceil floor log10 pow sqrt"),
    ("memory", "make_shared make_unique shared_ptr unique_ptr weak_ptr"),
    ("optional", "nullopt optional"),
    ("set", "set"),
    ("sstream", "istringstream ostringstream stringstream"),
    ("stdarg.h", "va_end va_list va_start"),
    ("stddef.h", "NULL ptrdiff_t size_t"),
    ("stdexcept", "invalid_argument logic_error out_of_range runtime_error"),
    ("stdint.h", "int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t"),
    ("stdio.h", "EOF FILE fclose fopen fprintf printf snprintf sprintf stderr stdin stdout"),
    ("stdlib.h", "EXIT_FAILURE EXIT_SUCCESS abort atoi calloc exit free malloc realloc strtol"),
    ("string", "getline stoi string to_string"),
    (
        "string.h",
        "memcmp memcpy memmove memset strcasecmp strcat strchr strcmp strcpy strdup strerror \
         strlen strncat strncmp strncpy strndup strsep strstr strtok",
    ),
    ("tuple", "make_tuple tie tuple"),
    ("unistd.h", "isatty"),
    ("unordered_map", "unordered_map"),
    ("utility", "exchange make_pair move pair swap"),
    ("vector", "vector"),
];

pub(super) fn suggest(evidence: &Evidence) -> Vec<Remedy> {
    let known = FLAGS.iter().filter(|(_, complaints)| evidence.says(complaints));
    let mut found: Vec<_> = known.map(|(flag, _)| Remedy::Flag(flag.to_string())).collect();
    let mut previous_error = "";
    for line in evidence.said.lines() {
        let is_error = line.contains("error: ");
        // A function that is not declared returns an int, which cuts a pointer short.
        if is_error || (evidence.has_run && line.contains("implicit declaration")) {
            found.extend(declarations(line));
        }
        // The table comes first, so that one name does not bring in two headers.
        if line.contains("note: ") && declarations(previous_error).is_empty() {
            found.extend(hinted_header(line));
        }
        if is_error {
            previous_error = line;
            found.extend(leniency(line).map(Remedy::Flag));
        }
        if let Some(name) = word_after(line, "undefined reference to") {
            found.push(Remedy::LibrariesLast);
            let lines = evidence.site.typed().iter().flat_map(|file| file.text.lines());
            if lines.filter(|line| line.starts_with("inline ")).any(|line| line.contains(name)) {
                found.push(Remedy::Flag("-fgnu89-inline".into()));
            }
        }
    }
    // Named too early, libfl gives its own `main`.
    if evidence.says(&["multiple definition of"]) && evidence.says(&[".a("]) {
        found.push(Remedy::LibrariesLast);
    }
    if evidence.says(&["warnings found and -Werror specified"]) {
        found.push(Remedy::JavacWarnings);
    }
    found.extend(recodings(evidence));
    found
}

fn declarations(line: &str) -> Vec<Remedy> {
    let complaints = [
        "is not a member of 'std'",
        "in namespace 'std'",
        "was not declared",
        "has not been declared",
        "does not name a",
        "incomplete type",
        "undeclared",
        "unknown type name",
        "implicit declaration",
        "no matching function for call to 'find(",
    ];
    if !complaints.iter().any(|complaint| line.contains(complaint)) {
        return Vec::new();
    }
    let is_c = ["undeclared", "unknown type name", "implicit"].iter().any(|c| line.contains(c));
    // The first quoted name, but for `field 'x' has incomplete type 'std::array<int, 2>'`.
    let mut quoted = line.split('\'').skip(1).step_by(2);
    let subject = quoted.clone().find(|name| name.starts_with("std::")).or(quoted.next());
    let subject = subject.unwrap_or_default().trim_start_matches("std::");
    let name = subject.split([' ', '<', '(']).next().unwrap_or_default();
    let declares = |names: &str| names.split_whitespace().any(|known| known == name);
    let header = HEADERS.iter().find(|(_, names)| declares(names)).map(|(header, _)| *header);
    let header = header.and_then(|header| match header.strip_suffix(".h") {
        Some(stem) if line.contains("'std'") => Some(format!("c{stem}")),
        None if is_c => None,
        _ => Some(header.into()),
    });
    let mut found: Vec<_> = header.into_iter().map(Remedy::Include).collect();
    // `-std=c99` hides these here, and not on macOS.
    if ["strdup", "strndup", "strsep", "getline", "fileno", "ssize_t"].contains(&name) && is_c {
        found.push(Remedy::Flag("-D_DEFAULT_SOURCE".into()));
    }
    found
}

/// GCC knows the headers of many more names.
fn hinted_header(line: &str) -> Option<Remedy> {
    let header = word_after(line, "is defined in header '<")?;
    let is_name = header.bytes().all(|byte| byte.is_ascii_lowercase() || b"._".contains(&byte));
    is_name.then(|| Remedy::Include(header.into()))
}

/// The flag that turns this error back into the warning that it was.
fn leniency(line: &str) -> Option<String> {
    let option = line.strip_suffix(']')?.rsplit_once(" [")?.1;
    if option == "-fpermissive" {
        // No C++ compiler has let a value of the wrong type pass, but for dropping a `const`.
        let is_wrong_type =
            line.contains("conversion from") && !line.contains("'const char*' to 'char*'");
        return (!is_wrong_type).then(|| option.into());
    }
    let warning = option.rsplit(',').next()?.strip_prefix("-W")?;
    let warning = warning.trim_start_matches("error=").trim_end_matches('=');
    let is_name = warning.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(&byte));
    // Under a plain -Werror, GCC names each warning in this way too, and one flag answers all.
    (is_name && warning != "error").then(|| format!("-Wno-error={warning}"))
}

fn recodings(evidence: &Evidence) -> Vec<Remedy> {
    let mut found = Vec::new();
    // The copy has its scripts, and its .l and .y files, in UTF-8 already.
    let is_decoded = |path| files::has_ending(path, &["l", "y", "sh"]);
    for file in evidence.site.typed().iter().filter(|file| !is_decoded(&file.path)) {
        let is_c = files::has_ending(&file.path, &["c", "cc", "cpp", "cxx", "h", "hpp"]);
        let insists = files::has_ending(&file.path, &["java", "py"]);
        let encoding = match encoding_rs::Encoding::for_bom(&file.bytes) {
            Some((encoding, _)) if encoding != encoding_rs::UTF_8 => "UTF-16",
            Some(_) if !is_c => "UTF-8",
            None if insists && str::from_utf8(&file.bytes).is_err() => "CP1252",
            _ => continue,
        };
        found.push(Remedy::Recode { path: shown(&file.path), encoding: encoding.into() });
    }
    found
}
