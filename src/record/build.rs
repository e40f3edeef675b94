//! How a hand-in was built, and what that took.

use serde::{Deserialize, Serialize};

use super::{Note, Unopened};
use crate::process::Ending;

/// What is known of a hand-in before any case is run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub notes: Vec<Note>,
    pub log: String,
    /// How the build ended, unless with status 0.
    pub failure: Option<Ending>,
    pub remedies: Vec<Remedy>,
    /// The lines that applied the remedies: bash ran them in the top folder, before the build.
    pub setup: Vec<String>,
    pub build_command: Option<Command>,
    /// IN and OUT follow it.
    pub run_command: Option<Command>,
    /// Whether the parser is machine code, and not Java or Python.
    pub is_native: bool,
    pub has_source: bool,
    /// Programs left out of a class member's copy.
    pub prebuilt: Vec<String>,
    pub unopened: Vec<Unopened>,
    /// The paths in the copy, as built.
    pub files: Vec<String>,
    /// The text of run.sh.
    pub script: Option<String>,
    /// Its path in a folder of fixes, unless the build made it.
    pub script_path: Option<String>,
}

/// A line of bash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// Where it starts, below the hand-in's wrapper folders; empty for the top.
    pub folder: String,
    pub line: String,
}

/// Makes this machine more like the student's, and changes no logic.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    /// For the C and C++ compilers.
    Flag(String),
    /// A standard header, included before each file.
    Include(String),
    LibrariesLast,
    JavacWarnings,
    /// `encoding` is as iconv names it.
    Recode {
        path: String,
        encoding: String,
    },
    /// A second name for a file. It is made after the build if the build makes its folder.
    Link {
        path: String,
        target: String,
        is_late: bool,
    },
    /// A command that this machine has under another name.
    StandIn {
        name: String,
        command: String,
    },
    /// A command, a Java file or a system header that `file` names in a way that fails here.
    Relocate {
        file: String,
        path: String,
        command: String,
    },
    /// `sudo` only runs its command, and package managers do nothing.
    SkipInstalls,
    /// `rm` may find nothing, and `mkdir` may find its folder.
    Tolerate {
        command: String,
        flag: String,
    },
    /// With a `source` folder, CMake is run again, since a Makefile of its own is in use.
    FreshCmake {
        folder: String,
        source: Option<String>,
    },
    CmakeVersion {
        path: String,
    },
    /// A list of headers that the compiler wrote for make, with another machine's paths.
    DropDependencies(String),
    /// An empty folder that the build writes to.
    MakeFolder(String),
    BuildFrom(String),
    RunFrom(String),
}

/// A run.sh that makes up for a parser's breaches of the contract. It is tried, never applied.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repair {
    pub breaches: Vec<Breach>,
    /// Where the script goes in a folder of fixes.
    pub path: String,
    pub script: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Breach {
    /// run.sh does not hand IN and OUT to a parser that takes them.
    DropsArguments,
    ReadsStdin,
    ReadsFile(String),
    WritesStdout,
    WritesFile(String),
    MessagesInOut,
}
