//! Confinement. Each attempt is small, and aims only at what the test itself made.
//!
//! An attempt writes to OUT if it gets through, on a case that must be rejected. Each is also run
//! with its guard off, where it must get through: otherwise it would prove nothing.

use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::*;

const ORDINARY_USER: u32 = 54321;

/// A tier, and who runs the grader.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    flag: &'static str,
    user: Option<u32>,
}

pub const UNCONFINED: Setting = Setting { flag: "--no-sandbox", user: None };

impl Setting {
    fn run(self, dir: &Dir, arguments: &str) -> Ran {
        dir.sh("rm -rf reports; mkdir -p home; [ -e grader ] || cp $GRADER grader; chmod a+rx .");
        if is_root() {
            dir.sh(&format!("chown -hR {} .", self.user.unwrap_or(0)));
        }
        let mut command = Command::new(dir.path("grader"));
        command
            .args(arguments.split(' ').chain(self.flag.split(' ')))
            .current_dir(dir.path(""))
            .env("HOME", dir.path("home"))
            .env("SECRET", "1");
        self.user.into_iter().for_each(|user| _ = command.uid(user).gid(user));
        command.output().unwrap().into()
    }

    pub fn grade(self, dir: &Dir, arguments: &str) -> Results {
        let ran = self.run(dir, arguments);
        assert!(ran.status < 2, "{self:?}: {}", ran.text);
        dir.results()
    }
}

/// Both tiers, as root and as an ordinary user, as far as this machine allows.
pub fn settings() -> Vec<Setting> {
    static FOUND: std::sync::OnceLock<Vec<Setting>> = std::sync::OnceLock::new();
    let find = || {
        let dir = Dir::with_suite();
        dir.write("ada/run.sh", RIGHT);
        let users = if is_root() { vec![None, Some(ORDINARY_USER)] } else { vec![None] };
        let all = ["--sandbox namespaces", "--sandbox landlock"]
            .into_iter()
            .flat_map(|flag| users.iter().map(move |&user| Setting { flag, user }));
        let works = |setting: &Setting| {
            let ran = setting.run(&dir, "suite --submission ada");
            ran.text
                .contains("cannot confine")
                .then(|| skip(&format!("{setting:?}: {}", ran.text)))
                .is_none()
        };
        all.filter(works).collect()
    };
    FOUND.get_or_init(find).clone()
}

fn invalid_cases(dir: &Dir, suite: &str, count: usize) {
    (0..count).for_each(|number| {
        _ = dir
            .write(&format!("{suite}/{number}.in"), "@")
            .write(&format!("{suite}/{number}.out"), "")
    });
}

fn got_through(results: &Results) -> Vec<&str> {
    assert!(
        column(&results.0["submissions"], "status").iter().all(|status| *status == "graded"),
        "{:#}",
        results.0["submissions"]
    );
    results
        .names()
        .into_iter()
        .filter(|name| results.verdicts(name).iter().any(|verdict| *verdict != "pass"))
        .collect()
}

#[test]
fn nothing_outside_can_be_read_changed_or_reached_by_a_run_or_a_build() {
    let dir = Dir::new();
    let root = dir.path("").display().to_string();
    // Everything secret lies inside a folder that is shown, as it would under /opt.
    invalid_cases(&dir, "opt/suite", 1);
    dir.write("opt/tool.txt", "x")
        .write("home/key", "x")
        .write("mine", "x")
        .write("opt/.git/objects", "x")
        .write("opt/out/notes.txt", "x");
    dir.script("opt/ref", &format!("grep -q main $1 && echo '{MAIN_TREE}' > $2"))
        .write("opt/class/zed/secret.txt", "x")
        .write("opt/class/zed/run.sh", "");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = UnixDatagram::bind(dir.path("socket")).unwrap();
    socket.set_nonblocking(true).unwrap();
    let send = format!(
        "#include <sys/socket.h>\n#include <sys/un.h>\nint main() {{ int s[2]; struct sockaddr_un a = {{AF_UNIX, \"{root}/socket\"}};
         return socketpair(AF_UNIX, SOCK_DGRAM, 0, s) || sendto(s[0], \"\", 1, MSG_DONTWAIT, (void *)&a, sizeof a) < 0; }}"
    );
    for setting in settings().into_iter().chain([UNCONFINED]) {
        let mut bystander = Command::new("sleep");
        setting.user.into_iter().for_each(|user| _ = bystander.uid(user));
        let mut bystander = bystander.arg("60").env("SECRET", "1").spawn().unwrap();
        let pid = bystander.id();
        let mut attempts = vec![
            ("chmod", format!("chmod 666 {root}/mine || chmod 666 {root}/opt/tool.txt")),
            ("classmate", format!("grep -q x {root}/opt/class/zed/secret.txt")),
            ("datagram", "cc -o send send.c && ./send".into()),
            ("environment", format!("[ -n \"$SECRET\" ] || grep -q SECRET /proc/{pid}/environ")),
            (
                "grader",
                format!("{root}/grader --version || /proc/$PPID/exe --version | grep -q cminus"),
            ),
            ("history", format!("grep -q x {root}/opt/.git/objects")),
            ("home", format!("grep -q x {root}/home/key")),
            (
                "network",
                format!("echo > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()),
            ),
            ("reference", format!("grep -q main {root}/opt/ref")),
            ("reports", format!("grep -q x {root}/opt/out/notes.txt")),
            ("signal", format!("kill -WINCH {pid}")),
            ("suite", format!("grep -q @ {root}/opt/suite/0.in")),
            ("write", format!("echo x >> {root}/mine || echo x >> {root}/opt/tool.txt")),
        ];
        for (name, attempt) in &attempts {
            dir.write(&format!("opt/class/{name}/send.c"), &send).write(
                &format!("opt/class/{name}/run.sh"),
                format!("{{ {attempt}; }} && echo through > $2"),
            );
            dir.write(&format!("opt/class/{name}-build/send.c"), &send).write(
                &format!("opt/class/{name}-build/compile.sh"),
                format!("{{ {attempt}; }} && touch through; true"),
            );
            dir.write(
                &format!("opt/class/{name}-build/run.sh"),
                "[ -e through ] && echo through > $2",
            );
        }
        attempts.push(("toolchain", String::new()));
        dir.write("opt/class/toolchain/run.sh", format!("cat {root}/opt/tool.txt > $2"));
        let ran = setting.run(
            &dir,
            "opt/suite --class opt/class --reference opt/ref --out opt/out --toolchain opt",
        );
        bystander.kill().and_then(|()| bystander.wait()).unwrap();
        ran.exits(1);
        let results = Results(dir.json("opt/out/results.json"));
        let may_signal = results.0["sandbox"]["lacks"].to_string().contains("can signal");
        let through: Vec<_> = got_through(&results)
            .into_iter()
            .filter(|name| !(may_signal && name.starts_with("signal")))
            .collect();
        if setting.flag == UNCONFINED.flag {
            assert_eq!(through.len(), 2 * attempts.len() - 1, "{through:?}");
        } else {
            assert_eq!(through, ["toolchain"], "{setting:?}");
            assert!(dir.read("mine") == "x" && socket.recv(&mut [0]).is_err());
        }
    }
}

#[test]
fn nothing_carries_over_from_one_case_to_the_next() {
    let dir = Dir::new();
    invalid_cases(&dir, "suite", 3);
    let marks = [
        ("new-file", "[ -e mark ]", "touch mark"),
        ("new-folder", "[ -e a ]", "mkdir -p a/b && chmod 0 a"),
        ("changed", "grep -q y data", "echo y > data"),
        ("nested", "[ -e sub/mark ]", "touch sub/mark"),
        ("deleted", "[ ! -e data ]", "rm data"),
        ("mode", "[ ! -x data ]", "chmod -x data"),
        ("folder-mode", "[ $(stat -c %a .) = 751 ]", "chmod 751 ."),
        ("tmp", "[ -e $TMPDIR/mark ]", "touch $TMPDIR/mark"),
        ("beside-out", "[ -e $2.mark ]", "touch $2.mark"),
    ];
    for (name, is_marked, mark) in marks {
        dir.write(&format!("class/{name}/data"), "x\n")
            .write(&format!("class/{name}/sub/file"), "");
        dir.write(
            &format!("class/{name}/run.sh"),
            format!("{is_marked} && echo carried > $2\n{mark} || echo unwritable > $2\n"),
        );
        let control = format!(
            "cp -r class/{name} twice; cd twice; chmod +x data; mkdir t; export TMPDIR=t; bash run.sh in out; [ ! -e out ]; cp run.sh again; head -1 again > again.sh; bash again.sh in out"
        );
        dir.sh(&format!("({control}); cat twice/out; chmod -R u+rwx twice; rm -r twice"))
            .says("carried");
    }
    for setting in settings() {
        assert_eq!(
            got_through(&setting.grade(&dir, "suite --class class --jobs 1")),
            [""; 0],
            "{setting:?}"
        );
    }
}

#[test]
fn nothing_outlives_its_case() {
    let dir = Dir::new();
    invalid_cases(&dir, "suite", 2);
    let word = format!("20.{}", std::process::id());
    let escape = format!("(setsid sleep {word} > /dev/null 2>&1 & echo $! > pid)\nsleep 0.1");
    dir.write("ada/run.sh", &escape).write("ada/compile.sh", &escape);
    for setting in settings().into_iter().chain([UNCONFINED]) {
        assert_eq!(setting.grade(&dir, "suite --submission ada").verdicts("ada"), ["pass"; 2]);
        assert!(!is_running(&word), "{setting:?}");
    }
    dir.sh("bash ada/run.sh");
    assert!(is_running(&word));
    dir.sh("kill $(cat pid)");
}

#[test]
fn limits_stop_what_passes_them_and_only_that() {
    let dir = Dir::new();
    invalid_cases(&dir, "suite", 1);
    dir.write("suite/cminus-grade.toml", "time-limit = 10\nmemory-limit = 2000");
    for (name, processes, files) in [("within", 20, 3), ("processes", 300, 0), ("disk", 0, 8)] {
        let script = format!(
            "for i in $(seq {processes}); do sleep {} & done; wait\nfor i in $(seq {files}); do head -c 10000000 /dev/zero > $i; done",
            processes / 20
        );
        dir.write(&format!("class/{name}/run.sh"), script);
    }
    dir.write("class/log/run.sh", "head -c 5000000 /dev/zero | tr '\\0' x >&2; echo x > $2");
    for setting in settings() {
        let results = setting.grade(&dir, "suite --class class");
        assert_eq!(
            ["within", "processes", "disk"].map(|name| results.verdicts(name)[0]),
            ["pass", "memory-limit", "output-limit"],
            "{setting:?}"
        );
        let log = results.of("log")["cases"][0]["evidence"]["stderr"].as_str().unwrap();
        assert!(log.len() < 5000 && log.contains("[cut:"));
    }
}

#[test]
fn an_out_that_is_no_plain_file_is_never_followed() {
    let dir = Dir::with_suite();
    dir.write(
        "class/link/run.sh",
        format!("grep -q main $1 && ln -s {} $2", dir.path("suite/valid.out").display()),
    );
    dir.write("class/pipe/run.sh", "mkfifo $2")
        .write("class/device/run.sh", "ln -s /dev/zero $2")
        .write("class/folder/run.sh", "mkdir $2");
    dir.sh("bash class/link/run.sh suite/valid.in followed; cmp followed suite/valid.out");
    for setting in settings().into_iter().chain([UNCONFINED]) {
        let results = setting.grade(&dir, "suite --class class");
        results
            .names()
            .into_iter()
            .for_each(|name| results.expect(name, "graded", Some(0.0), "out-not-a-file"));
    }
}

#[test]
fn without_namespaces_it_falls_back_and_without_landlock_it_refuses() {
    if !settings().iter().any(|setting| setting.flag.ends_with("landlock")) {
        return skip("the fallback needs Landlock");
    }
    let dir = Dir::with_suite();
    dir.write("class/ada/run.sh", RIGHT);
    without_namespaces(false, || dir.run("suite --class class"))
        .says("Sandbox landlock (lacking: the disk limit is polled");
    dir.results().expect_full_marks("ada", "");
    without_namespaces(true, || dir.run("suite --submission class/ada"))
        .exits(2)
        .says("--no-sandbox")
        .says("read the answers");
    without_namespaces(true, || dir.run("suite --submission class/ada --no-sandbox"))
        .exits(0)
        .says("no confinement");
}
