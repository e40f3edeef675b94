//! The hook with which Python itself tells whether an exception got away, and who raised it.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

/// The file in a job's temporary folder to which the hook writes.
pub const NOTES: &str = "cminus-uncaught";
const FILES: [(&str, &str); 2] = [
    ("sitecustomize.py", include_str!("loader.py")),
    ("site-packages/usercustomize.py", include_str!("hook.py")),
];

/// Makes a folder in which Python finds the hook in two ways. A script may set its own
/// `PYTHONPATH`, and a virtual environment ignores `PYTHONUSERBASE`.
pub fn install(folder: &Path) -> io::Result<()> {
    for inner in ["", "lib", "site-packages"].map(|name| folder.join(name)) {
        fs::create_dir(&inner)?;
        fs::set_permissions(inner, Permissions::from_mode(0o755))?;
    }
    for (name, text) in FILES {
        fs::write(folder.join(name), text)?;
        fs::set_permissions(folder.join(name), Permissions::from_mode(0o644))?;
    }
    let versions = (6..=20).map(|minor| format!("3.{minor}")).chain(["2.7".into()]);
    versions.into_iter().try_for_each(|it| symlink("..", folder.join(format!("lib/python{it}"))))
}

/// The variables that load the hook. An instructor's own program keeps the packages that it has.
pub fn variables(folder: &Path, tmp: &Path, is_trusted: bool) -> Vec<(OsString, OsString)> {
    let mut search_path = vec![folder.into(), folder.join("site-packages").into_os_string()];
    search_path.extend(std::env::var_os("PYTHONPATH").filter(|own| is_trusted && !own.is_empty()));
    let mut variables = vec![
        ("PYTHONPATH".into(), search_path.join(":".as_ref())),
        ("CMINUS_UNCAUGHT".into(), tmp.join(NOTES).into()),
    ];
    variables.extend((!is_trusted).then(|| ("PYTHONUSERBASE".into(), folder.into())));
    variables
}
