//! An LR(1) parser for C-, generated from `grammar.lalrpop`.
//!
//! It shares no code with the grader's recursive-descent parser, so each checks the other.

#![forbid(unsafe_code)]

mod lexer;
mod tree;

lalrpop_util::lalrpop_mod!(grammar);

/// Returns the bracketed syntax tree of `source`, or `None` if it is rejected.
///
/// Semantic rules are not checked, except that no variable may be `void`.
pub fn parse(source: &[u8]) -> Option<String> {
    let mut tree = tree::Tree::default();
    let root = grammar::ProgramParser::new().parse(&mut tree, lexer::Lexer::new(source)).ok()?;
    Some(tree.to_brackets(root))
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn parse_body(body: &str) -> Option<String> {
        parse(format!("void main(void) {{ {body} }}").as_bytes())
    }

    #[track_caller]
    fn assert_body(body: &str, tree: &str) {
        let program =
            format!("[program [fun-declaration [void] [main] [params] [compound-stmt {tree}]]]\n");
        assert_eq!(parse_body(body), Some(program));
    }

    #[test]
    fn operators_follow_precedence_and_associativity() {
        assert_body("1 - 2 - 3 * 4;", "[- [- [1] [2]] [* [3] [4]]]");
        assert_body("a = b = 1 < 2;", "[= [var [a]] [= [var [b]] [< [1] [2]]]]");
    }

    #[test]
    fn else_belongs_to_the_nearest_if() {
        assert_body(
            "if (1) while (2) if (3) 4; else 5;",
            "[selection-stmt [1] [iteration-stmt [2] [selection-stmt [3] [4] [5]]]]",
        );
    }

    #[test]
    fn numbers_lose_leading_zeros_and_nothing_else() {
        assert_body(
            "007; 000; 123456789012345678901234567890;",
            "[7] [0] [123456789012345678901234567890]",
        );
    }

    #[test]
    fn parameters_may_be_void_but_variables_may_not() {
        let tree = parse(b"void f(void x[]) {}").unwrap();
        assert!(tree.contains(r"[param [void] [x] [\[\]]]"));
        assert_eq!(parse(b"void x;"), None);
        assert_eq!(parse_body("void x[1];"), None);
    }

    #[test]
    fn faults_are_rejected() {
        assert_eq!(parse(b""), None);
        assert_eq!(parse(b"int x; /*/"), None);
        for body in ["(a) = 1;", "1 < 2 < 3;", "-1;", "a = 1b;", "a = 1 @;"] {
            assert_eq!(parse_body(body), None, "{body}");
        }
    }

    #[test]
    fn byte_order_mark_and_carriage_returns_are_skipped() {
        let clean = parse(b"int x;").unwrap();
        assert_eq!(parse(b"\xEF\xBB\xBFint\r\nx;\r\n"), Some(clean));
        assert_eq!(parse(b"int x;\xEF\xBB\xBF"), None);
    }

    #[test]
    fn odd_bytes_are_allowed_only_in_comments() {
        for byte in [0x00, 0x0B, 0x0C, 0xFF] {
            assert!(parse(&[b"int x; /*", &[byte][..], b"*/"].concat()).is_some());
            assert_eq!(parse(&[b"int x;", &[byte][..]].concat()), None);
        }
    }

    #[test]
    fn long_chains_and_deep_nesting_do_not_overflow_the_stack() {
        let depth = 100_000;
        for body in [
            format!("{}1;", "1+".repeat(1_000_000)),
            format!("{}1;", "a=".repeat(1_000_000)),
            format!("{}1{};", "(".repeat(depth), ")".repeat(depth)),
            format!("{}{}", "{".repeat(depth), "}".repeat(depth)),
        ] {
            assert!(parse_body(&body).is_some());
        }
    }
}
