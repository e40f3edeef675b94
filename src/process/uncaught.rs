//! Reading what Java, Python and C++ print when nothing catches an exception.

const JAVA: &str = "Exception in thread \"";
const PYTHON: &str = "Traceback (most recent call last):\n";
const GNU_CPP: &str = "terminate called after throwing an instance of '";
const LLVM_CPP: &str = "uncaught exception of type ";

/// The sizes of the writes that these reports start with. Java's holds the thread's name.
pub const OPENING_SIZES: [usize; 4] =
    [JAVA.len() + "main\" ".len(), JAVA.len() + "Thread-0\" ".len(), PYTHON.len(), GNU_CPP.len()];

const JAVA_FAULTS: [&str; 13] = [
    "java.lang.ArithmeticException",
    "java.lang.ArrayIndexOutOfBoundsException",
    "java.lang.ArrayStoreException",
    "java.lang.ClassCastException",
    "java.lang.IndexOutOfBoundsException",
    "java.lang.NegativeArraySizeException",
    "java.lang.NullPointerException",
    "java.lang.OutOfMemoryError",
    "java.lang.StackOverflowError",
    "java.lang.StringIndexOutOfBoundsException",
    "java.util.ConcurrentModificationException",
    "java.util.EmptyStackException",
    "java.util.NoSuchElementException",
];
const PYTHON_FAULTS: [&str; 11] = [
    "AttributeError",
    "IndexError",
    "KeyError",
    "MemoryError",
    "NameError",
    "OverflowError",
    "RecursionError",
    "StopIteration",
    "TypeError",
    "UnboundLocalError",
    "ZeroDivisionError",
];
const CPP_FAULTS: [&str; 11] = [
    "std::bad_alloc",
    "std::bad_any_cast",
    "std::bad_array_new_length",
    "std::bad_cast",
    "std::bad_function_call",
    "std::bad_optional_access",
    "std::bad_typeid",
    "std::bad_variant_access",
    "std::bad_weak_ptr",
    "std::length_error",
    "std::out_of_range",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uncaught {
    /// One that the runtime raises for a mistake in the program, by the name of its class.
    Fault(&'static str),
    /// A C++ program's own, which ends it with an abort that is no crash.
    Thrown,
}

pub fn starts_report(text: &[u8]) -> bool {
    [JAVA, PYTHON, GNU_CPP].iter().any(|opening| text.starts_with(opening.as_bytes()))
}

/// Whether a report has reached the line that names the class. C++'s goes on until the abort.
pub fn is_whole(report: &[u8]) -> bool {
    let Some(lines) = report.strip_suffix(b"\n") else { return false };
    let mut from_last = lines.rsplit(|&byte| byte == b'\n');
    let names_class = from_last.next().is_some_and(|line| !line.starts_with(b" "));
    report.starts_with(JAVA.as_bytes())
        || (report.starts_with(PYTHON.as_bytes()) && names_class && from_last.next().is_some())
}

/// `status` is the exit status of the process that printed the text, if it exited.
pub fn find(text: &str, status: Option<i32>) -> Option<Uncaught> {
    java(text).or_else(|| python(text, status)).map(Uncaught::Fault).or_else(|| cpp(text))
}

/// The class that a text starts with, if it is one of these.
fn among(classes: &[&'static str], text: &str) -> Option<&'static str> {
    let ends_name = |rest: &str| rest.is_empty() || rest.starts_with([':', '\'', '\n']);
    classes.iter().copied().find(|class| text.strip_prefix(class).is_some_and(ends_name))
}

fn java(text: &str) -> Option<&'static str> {
    let mut reports = text.split(JAVA).skip(1);
    let class = reports.find_map(|report| among(&JAVA_FAULTS, report.split_once("\" ")?.1))?;
    class.rsplit('.').next()
}

fn python(text: &str, status: Option<i32>) -> Option<&'static str> {
    // In a chain of exceptions, the last is the one that got away.
    let report = text.rsplit_once(PYTHON)?.1;
    let frames: Vec<&str> = report.lines().take_while(|line| line.starts_with(' ')).collect();
    let class = among(&PYTHON_FAULTS, report.lines().nth(frames.len())?)?;
    // A program can print the traceback of one that it caught, which starts at its `try`.
    let got_away = match frames.first()?.rsplit(", in ").next()? {
        "<module>" | "_run_module_as_main" => status == Some(1),
        outermost => outermost == "_bootstrap_inner",
    };
    let innermost = frames.iter().rposition(|line| line.starts_with("  File "))?;
    let source = frames.get(innermost + 1).copied().unwrap_or_default();
    let is_own_raise = source.split_whitespace().any(|word| word == "raise")
        && source.contains(class)
        && !frames[innermost].contains("/lib/python");
    (got_away && !is_own_raise).then_some(class)
}

fn cpp(text: &str) -> Option<Uncaught> {
    let report = text.split_once(GNU_CPP).or_else(|| text.split_once(LLVM_CPP))?.1;
    // This is how libstdc++ reports a string that is made from a null pointer.
    let null_string =
        among(&["std::logic_error"], report).filter(|_| report.contains("what():  basic_string"));
    Some(among(&CPP_FAULTS, report).or(null_string).map_or(Uncaught::Thrown, Uncaught::Fault))
}

#[cfg(test)]
mod tests {
    use super::Uncaught::{Fault, Thrown};
    use super::*;

    fn traceback(outermost: &str, source: &str, last: &str) -> String {
        format!("{PYTHON}  File \"p.py\", line 9, in {outermost}\n    {source}\n{last}\n")
    }

    #[test]
    fn a_python_fault_counts_only_if_it_ended_the_program() {
        let index = traceback("<module>", "t[i]", "IndexError: list index out of range");
        let own = traceback("<module>", "fail()", "SyntaxError: line 3");
        for (text, status, expected) in [
            (index.clone(), 1, Some(Fault("IndexError"))),
            (index.clone(), 0, None),
            (format!("{index}\nDuring handling of the above exception\n\n{own}"), 1, None),
            (traceback("main", "t[i]", "IndexError"), 1, None),
            (traceback("_bootstrap_inner", "d[k]", "KeyError: 1"), 0, Some(Fault("KeyError"))),
            (traceback("<module>", "raise TypeError(token)", "TypeError: ;"), 1, None),
            (traceback("<module>", "fail()", "TypeErrorInSource: ;"), 1, None),
        ] {
            assert_eq!(find(&text, Some(status)), expected, "{text}");
        }
    }

    #[test]
    fn java_and_cpp_go_by_the_class() {
        let null = "java.lang.NullPointerException";
        for (text, expected) in [
            (format!("{JAVA}main\" {null}: x\n"), Some(Fault("NullPointerException"))),
            (format!("{JAVA}main\" java.lang.RuntimeException: {null}\n"), None),
            (format!("{null}\n\tat Parser.main\n"), None),
            (format!("{GNU_CPP}std::out_of_range'\n"), Some(Fault("std::out_of_range"))),
            (format!("{GNU_CPP}char const*'\n"), Some(Thrown)),
            (format!("{GNU_CPP}std::logic_error'\n  what():  no ;\n"), Some(Thrown)),
            (
                format!("terminating due to {LLVM_CPP}std::bad_cast: x"),
                Some(Fault("std::bad_cast")),
            ),
            ("terminate called without an active exception\n".into(), None),
        ] {
            assert_eq!(find(&text, None), expected, "{text}");
        }
    }
}
