//! Who handed a submission in.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lms {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
}

/// Who handed a submission in, as the LMS's download has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    pub lms: Lms,
    pub id: String,
    pub name: String,
    pub late: bool,
    /// Everyone in the team, where the download names them.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub id: String,
    pub email: String,
}
