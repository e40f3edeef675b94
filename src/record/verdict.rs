use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    WrongOutput,
    RejectedValid,
    AcceptedInvalid,
    Crash,
    Timeout,
    MemoryLimit,
    OutputLimit,
    NotRun,
}

impl Verdict {
    pub fn id(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::WrongOutput => "wrong-output",
            Self::RejectedValid => "rejected-valid",
            Self::AcceptedInvalid => "accepted-invalid",
            Self::Crash => "crash",
            Self::Timeout => "timeout",
            Self::MemoryLimit => "memory-limit",
            Self::OutputLimit => "output-limit",
            Self::NotRun => "not-run",
        }
    }

    /// The verdict for a run that ended normally.
    pub fn of_output(answer: &str, output: &[u8]) -> Self {
        match (crate::text::is_blank(answer.as_bytes()), crate::text::is_blank(output)) {
            _ if crate::text::matches(answer.as_bytes(), output) => Self::Pass,
            (true, _) => Self::AcceptedInvalid,
            (false, true) => Self::RejectedValid,
            (false, false) => Self::WrongOutput,
        }
    }

    pub fn ended_normally(self) -> bool {
        self <= Self::AcceptedInvalid
    }

    /// On a valid case: whether the parser ended normally and wrote something.
    pub fn gave_output(self) -> bool {
        matches!(self, Self::Pass | Self::WrongOutput)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CauseId {
    Associativity,
    Precedence,
    DanglingElse,
    Order,
    WrongLabel,
    WrongLeaf,
    MissingNode,
    ExtraNode,
    WrapperNode,
    Unbalanced,
    ErrorText,
    Accepts,
    Rejects,
    Dies,
    Unknown,
}

impl CauseId {
    pub fn id(self) -> &'static str {
        match self {
            Self::Associativity => "associativity",
            Self::Precedence => "precedence",
            Self::DanglingElse => "dangling-else",
            Self::Order => "order",
            Self::WrongLabel => "wrong-label",
            Self::WrongLeaf => "wrong-leaf",
            Self::MissingNode => "missing-node",
            Self::ExtraNode => "extra-node",
            Self::WrapperNode => "wrapper-node",
            Self::Unbalanced => "unbalanced",
            Self::ErrorText => "error-text",
            Self::Accepts => "accepts",
            Self::Rejects => "rejects",
            Self::Dies => "dies",
            Self::Unknown => "unknown",
        }
    }
}
