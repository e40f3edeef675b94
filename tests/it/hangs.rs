//! Not every hang is waited out, but no pass is lost for that.

use crate::support::*;

/// The example parser, which first does this with the program's text in `text`.
fn parser_that(first: &str) -> String {
    format!(
        "#include <time.h>\n#define main parse\n{}\n#undef main
        static void work(double seconds) {{ while (clock() < seconds * CLOCKS_PER_SEC); }}
        int main(int count, char **words) {{
            static char text[999];
            fread(text, 1, 998, fopen(words[1], \"r\"));
            {first}
            return parse(count, words);
        }}",
        example_parser()
    )
}

#[test]
fn a_parser_that_hangs_on_some_cases_keeps_its_slow_passes() {
    let dir = Dir::new();
    for number in 0..6 {
        dir.write(&format!("suite/fast{number}.in"), format!("int a{number};"))
            .write(&format!("suite/hangs{number}.in"), format!("int @ a{number};"));
    }
    dir.write("suite/slow-valid.in", "int slow;").write("suite/slow-invalid.in", "int slow");
    let hangs = "if (strchr(text, '@')) for (;;);";
    dir.c_hand_in("ada", &parser_that(&format!("{hangs} if (strstr(text, \"slow\")) work(0.3);")));
    for jobs in [1, 8] {
        let results = dir.grade(&format!("suite --submission ada --time-limit 0.6 --jobs {jobs}"));
        assert_eq!(
            results.verdicts("ada"),
            [&["pass"; 6][..], &["timeout"; 6], &["pass"; 2]].concat()
        );
    }
}
