//! Why a line is worth a look. Each phrase says what was seen, and none that the line is wrong.

use crate::record::{Clue, Deed, Hindrance};
use crate::text;

pub fn evidence(clue: Clue) -> String {
    let phrase = match clue {
        Clue::Peculiar { deed, passing } => return peculiar(deed, passing),
        Clue::Crash => "the failing program crashes here",
        Clue::BadAccess => "the failing program uses memory here that is out of bounds or freed",
        Clue::Caller => "the call that leads there",
        Clue::Allocation => "that memory is allocated here",
        Clue::Release => "that memory is freed here",
        Clue::Recursion => "this call repeats until the stack is full",
        Clue::Loop => "the failing program goes round and round here",
        Clue::Parting => "the failing program and its twin first go different ways here",
        Clue::Match => "this rule takes the text that fails",
        Clue::TwinsMatch => "this rule takes the twin's text, but not the text that fails",
        Clue::LastReduced => "the parser finishes this rule just before it gives up",
        Clue::Unfinished => "the parser is inside this rule when it gives up",
        Clue::Awaited => "the parser is waiting for this rule when it gives up",
    };
    phrase.into()
}

fn peculiar(deed: Deed, passing: usize) -> String {
    let what = match deed {
        Deed::Runs => "runs code here",
        Deed::Branches => "takes a path here",
        Deed::UsesRule => "uses a rule here",
        Deed::Nests => "nests rules here in a way",
        Deed::Misreads => "has its text cut here, into more or less than a token, in a way",
    };
    match passing {
        0 => format!("the failing program {what} not seen in those that work"),
        _ => format!(
            "the failing program {what} seen in only {} of those that work",
            text::count(passing, "run")
        ),
    }
}

pub fn hindrance(hindrance: Hindrance) -> String {
    let reason = match hindrance {
        Hindrance::VariantNotBuilt => "it does not build with the flags that trace it",
        Hindrance::NoTrace => "built with the flags that trace it, it leaves no trace",
        Hindrance::NoAddr2line => "`addr2line`, from binutils, is missing or cannot read it",
    };
    format!("Some causes point to no line of the source: {reason}. The score is not affected.")
}
