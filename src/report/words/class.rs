//! What was found in reading a class.

use crate::record::NoteId;
use crate::record::{ClassNote, Lms};
use crate::results::Note;
use crate::text;

pub fn note(fact: &ClassNote) -> Note {
    match fact {
        ClassNote::Layout { lms, hand_ins } => {
            let hand_ins = text::count(*hand_ins, "submission");
            Note::new(
                NoteId::ClassLayout,
                format!("The class is {}, with {hand_ins}.", layout(*lms)),
            )
        }
        ClassNote::Unclaimed { file } => {
            let file = text::brief(file, 200);
            let message = format!("`{file}` belongs to no submission and was not graded.");
            Note::new(NoteId::UnclaimedFile, message)
        }
        ClassNote::Superseded { earlier, later } => {
            let message = format!("`{earlier}` was passed over for the later `{later}`.");
            Note::new(NoteId::EarlierAttempt, message)
        }
        ClassNote::Attempts { student, attempts, counted, later_without_code } => {
            let counted = counted.strftime("%Y-%m-%d %H:%M");
            let why = if *later_without_code > 0 { ", as no later one holds code" } else { "" };
            let message =
                format!("{student} made {attempts} attempts; the one of {counted} counts{why}.");
            Note::new(NoteId::EarlierAttempt, message)
        }
    }
}

fn layout(lms: Option<Lms>) -> &'static str {
    match lms {
        Some(Lms::Canvas) => "a Canvas download",
        Some(Lms::Moodle) => "a Moodle download",
        Some(Lms::Blackboard) => "a Blackboard download",
        Some(Lms::Brightspace) => "a Brightspace download",
        Some(Lms::Gradescope) => "a Gradescope export",
        None => "a plain folder of hand-ins",
    }
}
