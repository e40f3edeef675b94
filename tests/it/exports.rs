//! Filling in Canvas's and Moodle's sheets.

use crate::support::*;

/// Right on the valid case only: 50.
const HALF: &str = "echo '[program [fun-declaration [void] [main] [params] [compound-stmt]]]' > $2";

fn graded(entries: &[(&str, &str)]) -> Dir {
    let dir = Dir::with_suite();
    dir.write("download.zip", zip(entries)).grade("suite --class download.zip");
    dir
}

fn canvas_class() -> Dir {
    graded(&[
        ("ada_1_9_run.sh", RIGHT),
        ("ben_LATE_2_9_run.sh", HALF),
        ("cleo_3_9_run.sh", RIGHT),
        ("dev_4_9_p.zip", "damaged"),
        ("gone_9_9_run.sh", RIGHT),
    ])
}

const CANVAS: &str = "Student,ID,SIS Login ID,Section,Lexer (7),Parser (8),Current Score
,,,,,Manual Posting,
    Points Possible,,,,10.00,25.00,(read only)
\"Amsel, Ada\",1,ada,A,9.50,{ada},\"95.00\"
\"Birk, Ben\",2,ben,A,,{ben},
\"Castell, Cleo\",3,cleo,A,,{cleo},
\"Dorn, Dev\",4,dev,A,,,
\"Erle, Elif\",5,elif,A,,{elif},";

fn canvas_sheet([ada, ben, cleo, elif]: [&str; 4]) -> String {
    CANVAS
        .replace("{ada}", ada)
        .replace("{ben}", ben)
        .replace("{cleo}", cleo)
        .replace("{elif}", elif)
}

#[test]
fn canvas_gets_scaled_grades_and_every_other_byte_stays() {
    let dir = canvas_class();
    let export = |more: &str| {
        dir.run(&format!("export canvas reports --sheet sheet.csv --out up.csv {more}"))
    };
    dir.write("sheet.csv", canvas_sheet(["", "", "EX", ""]));
    export("").exits(2).says("`Lexer (7)`, `Parser (8)`");
    let ran = export("--column parser")
        .exits(0)
        .says("No row in the sheet:\n  gone")
        .says("needs review:\n  Dorn, Dev")
        .says("handed in nothing:\n  Erle");
    ran.says("Castell, Cleo (3): EX").says("Late, graded with no penalty:\n  Birk");
    assert_eq!(dir.read("up.csv"), canvas_sheet(["25.00", "12.50", "EX", ""]));

    dir.write("teams.csv", "team,members\nben,Elif\nbne,dev\n");
    export("--column 8 --overwrite --points 5 --teams teams.csv")
        .exits(0)
        .says("no submission has this name:\n  bne\n");
    assert_eq!(dir.read("up.csv"), canvas_sheet(["5.00", "2.50", "5.00", "2.50"]));
    dir.write("teams.csv", "ben,nobody\n");
    export("--column 8 --teams teams.csv").exits(2).says("teams.csv, row 1: `nobody`");
    dir.run("export canvas reports --sheet sheet.csv --out sheet.csv")
        .exits(2)
        .says("not overwritten");
    dir.write("mail/dev/run.sh", HALF).grade("suite --submission mail/dev --only dev");
    assert!(export("--column 8").status == 0 && dir.read("up.csv").contains("4,dev,A,,12.50,"));
    dir.grade("suite --class download.zip --filter valid");
    export("--column 8").exits(2).says("incomplete");
}

#[test]
fn a_sheet_saved_by_excel_keeps_its_form() {
    let dir = canvas_class();
    let sheet = |ada: &str, ben: &str| {
        [b"\xef\xbb\xbfStudent;ID;Section;Parser (8)\r\n    Points Possible;;;12,5\r\nAmsel, Ad\xe4;1;A;", ada.as_bytes(), b"\r\nBirk, Ben;2;A", ben.as_bytes(), b"\r\n;;;\r\n"].concat()
    };
    dir.write("sheet.csv", sheet("", ""))
        .run("export canvas reports --sheet sheet.csv --out up.csv")
        .exits(0);
    assert_eq!(std::fs::read(dir.path("up.csv")).unwrap(), sheet("12,50", ";6,25"));
}

#[test]
fn a_team_named_by_the_download_reaches_every_member() {
    let dir = graded(&[
        ("submission_metadata.yml", crate::intake::GRADESCOPE_METADATA),
        ("submission_7/run.sh", HALF),
    ]);
    // 102 is Ben's student number, and by chance also a stranger's Canvas id.
    let sheet = |grade: &str| {
        format!(
            "Student,ID,SIS User ID,SIS Login ID,Section,P (1)\nAda,1,101,a,A,{grade}\nBen,2,102,b,A,{grade}\nStranger,102,7,c,A,\n"
        )
    };
    dir.write("sheet.csv", sheet(""))
        .run("export canvas reports --sheet sheet.csv --out up.csv")
        .exits(2)
        .says("--points");
    dir.run("export canvas reports --sheet sheet.csv --out up.csv --points 10").exits(0);
    assert_eq!(dir.read("up.csv"), sheet("5.00"));
}

fn worksheet(rows: &[(u32, &str, &str, &str)]) -> String {
    let heading = "\u{feff}Identifier,\"Full name\",\"Email address\",Status,Group,Grade,\"Maximum Grade\",\"Grade can be changed\",\"Last modified (grade)\"\n";
    let row = |(id, name, group, grade): &(u32, &str, &str, &str)| {
        format!(
            "\"Participant {id}\",\"{name}\",{id}@school.example,Submitted,{group},{grade},40.00,Yes,-\n"
        )
    };
    heading.to_owned() + &rows.iter().map(row).collect::<String>()
}

#[test]
fn moodle_gets_grades_and_a_feedback_zip() {
    let dir = graded(&[
        ("Zoë O'Neil_21_assignsubmission_file/run.sh", RIGHT),
        ("Jo Doe_22_assignsubmission_file/run.sh", HALF),
    ]);
    let sheet = |first, second| {
        worksheet(&[
            (22, "Jo Doe", "", first),
            (21, "Zoë O'Neil", "", second),
            (23, "Jo Doe", "", ""),
        ])
    };
    dir.write("sheet.csv", sheet("", ""))
        .run("export moodle reports --sheet sheet.csv --out up.csv")
        .exits(0)
        .says("up-feedback.zip");
    assert_eq!(dir.read("up.csv"), sheet("20.00", "40.00"));
    dir.run("export moodle reports --sheet sheet.csv --out up.csv --points 50")
        .exits(2)
        .says("maximum of 40");
    let mut feedback =
        zip::ZipArchive::new(std::fs::File::open(dir.path("up-feedback.zip")).unwrap()).unwrap();
    assert_eq!(feedback.len(), 2);
    assert_eq!(
        std::io::read_to_string(
            feedback.by_name("Jo Doe_22_assignsubmission_file_/feedback.html").unwrap()
        )
        .unwrap(),
        dir.read("reports/students/Jo Doe.html")
    );

    let finnish = |grade: &str| {
        format!(
            "Tunniste;Nimi;Posti;Arvosana;Enintään\nOsallistuja22;Jo Doe;jo@school.example;{grade};10,00\n"
        )
    };
    dir.write("sheet.csv", finnish(""))
        .run("export moodle reports --sheet sheet.csv --out up.csv")
        .exits(2)
        .says("`Arvosana`");
    dir.run("export moodle reports --sheet sheet.csv --out up.csv --column Arvosana").exits(0);
    assert_eq!(dir.read("up.csv"), finnish("5,00"));
}

#[test]
fn a_moodle_teams_number_is_never_taken_for_a_persons() {
    let dir = graded(&[("Red_21_assignsubmission_file/run.sh", HALF)]);
    let sheet = |group, grade| {
        worksheet(&[
            (21, "Kai Korn", "", ""),
            (22, "Jo Doe", group, grade),
            (23, "Al Ash", group, grade),
        ])
    };
    dir.write("sheet.csv", sheet("Red", ""))
        .run("export moodle reports --sheet sheet.csv --out up.csv")
        .exits(0);
    assert_eq!(dir.read("up.csv"), sheet("Red", "20.00"));
    dir.write("sheet.csv", sheet("", ""))
        .run("export moodle reports --sheet sheet.csv --out up.csv")
        .exits(2)
        .says("--teams");
}

#[test]
fn the_example_class_goes_from_each_download_to_its_sheet() {
    let dir = crate::class::with_example_class(20);
    let local = dir.grade("suite --class class");
    let (mut canvas, mut moodle, mut rows) = (Vec::new(), Vec::new(), Vec::new());
    for (id, name) in (101..).zip(local.names()) {
        let files =
            dir.path(&format!("class/{name}")).read_dir().unwrap().map(|entry| entry.unwrap());
        let archive = zip(&files
            .map(|file| {
                (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())
            })
            .collect::<Vec<_>>());
        canvas.push((format!("{name}_{id}_9{id}_parser.zip"), archive.clone()));
        moodle.push((format!("{name}_{id}_assignsubmission_file/parser.zip"), archive));
        rows.push((id, name, "", ""));
    }
    let gradebook = std::fs::read_to_string(repo("examples/gradebook.csv")).unwrap();
    for (lms, download, sheet, column, points) in
        [("canvas", canvas, gradebook, 4, 50.0), ("moodle", moodle, worksheet(&rows), 5, 40.0)]
    {
        dir.write("download.zip", zip(&download))
            .write("sheet.csv", sheet)
            .grade("suite --class download.zip");
        dir.run(&format!("export {lms} reports --sheet sheet.csv --out up.csv"))
            .exits(0)
            .says("Wrote 10 grades");
        let filled: Vec<_> = csv::Reader::from_path(dir.path("up.csv"))
            .unwrap()
            .into_records()
            .map(Result::unwrap)
            .collect();
        for name in local.names() {
            let grade: f64 = filled.iter().find(|row| row.iter().any(|cell| cell == name)).unwrap()
                [column]
                .parse()
                .unwrap();
            assert!(
                (grade - local.of(name)["score"].as_f64().unwrap() * points / 100.0).abs() < 0.006,
                "{lms} {name}"
            );
        }
    }
}
