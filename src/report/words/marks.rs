//! Lateness, adjustments, and hand-ins that are alike.

use crate::record::Lms;
use crate::results::{Results, Submission};
use crate::text;

/// The way from the measured score to the final one, if there is any.
pub fn arithmetic(submission: &Submission) -> Option<String> {
    let (steps, score) = (&submission.steps, submission.score?);
    let measured = submission.measured.map(|measured| format!("{measured:.2} measured"));
    if steps.overridden.is_some() {
        let instead =
            measured.map(|measured| format!(", in place of {measured}")).unwrap_or_default();
        return Some(format!("The instructor set the score to {score:.2}{instead}."));
    }
    let (mut sum, mut total) = (measured?, submission.measured?);
    if let Some((penalty, days)) = steps.late_penalty.zip(steps.late_days) {
        sum += &format!(" − {penalty:.2} for {} late", text::count(days as usize, "day"));
        total -= penalty;
    }
    if let Some(added) = steps.added {
        sum += &format!(
            " {} {:.2} from the instructor",
            if added < 0.0 { '−' } else { '+' },
            added.abs()
        );
        total += added;
    }
    let end = match (total - score).abs() < 0.01 {
        true => format!("= {score:.2}"),
        false => format!("= {total:.2}, which counts as {score:.2}"),
    };
    (steps.late_penalty.is_some() || steps.added.is_some()).then(|| format!("{sum} {end}."))
}

/// What stands before a row's text, such as `(late) `.
pub fn tags(submission: &Submission) -> String {
    let steps = &submission.steps;
    let is_flagged = submission.student.as_ref().is_some_and(|student| student.late);
    let is_late = steps.late_days.map_or(is_flagged, |days| days > 0);
    let is_adjusted = steps.added.is_some() || steps.overridden.is_some();
    [(is_late, "(late) "), (is_adjusted, "(adjusted) ")]
        .iter()
        .filter(|(shown, _)| *shown)
        .map(|(_, tag)| *tag)
        .collect()
}

/// What the instructor must know or decide about lateness.
pub fn late_notices(results: &Results) -> Vec<String> {
    let students =
        || results.submissions.iter().filter_map(|done| Some((done, done.student.as_ref()?)));
    let mut notices = Vec::new();
    let Some(late) = &results.late else {
        let is_late = |done: &Submission| done.steps.late_days.is_some_and(|days| days > 0);
        let notice = "late_days costs nothing, since cminus-grade.toml has no [late].";
        notices.extend(results.submissions.iter().any(is_late).then(|| notice.to_owned()));
        return notices;
    };
    if !results.untimed.is_empty() {
        notices.push(format!(
            "The download has no time for these hand-ins: {}. One that replaced an attempt is as \
             late as that was, and any other is on time, until you give its late_days in the \
             --adjust file.",
            text::list(&results.untimed, 40)
        ));
    }
    let flagged: Vec<_> = students()
        .filter(|(done, student)| student.late && done.steps.late_days.is_none())
        .map(|(done, _)| &done.name)
        .collect();
    if !flagged.is_empty() {
        notices.push(format!(
            "The download says that these were late, but not by how much, so they have no penalty \
             yet: {}. Give their late_days in the --adjust file.",
            text::list(flagged, 40)
        ));
    }
    let has_no_times =
        students().all(|(_, student)| student.submitted.is_none() && student.lms != Lms::Canvas);
    if has_no_times
        && results.untimed.is_empty()
        && results.sandbox.is_some()
        && results.submissions.iter().all(|done| done.steps.late_days.is_none())
    {
        notices.push(
            "These hand-ins have no times, so nobody has a penalty. Give late_days in the \
             --adjust file."
                .into(),
        );
    }
    if students().any(|(_, student)| student.lms == Lms::Canvas && student.late) {
        notices.push(
            "Canvas may apply its own late policy on top of these scores. Use only one of the two."
                .into(),
        );
    }
    if students()
        .filter_map(|(_, student)| student.submitted.as_ref())
        .any(|time| late.due.needs_own_zone(time))
    {
        notices.push(
            "`due` has no time zone, so it was read in this machine's. Add one, as in \
             \"2027-03-01T23:59:00[America/New_York]\"."
                .into(),
        );
    }
    notices
}

/// Why a pair is listed: the files that it shares, and how many rare wrong outputs.
pub fn similar(files: &[&str], outputs: Option<usize>) -> String {
    let names = text::list(files.iter().map(|file| format!("`{}`", text::brief(file, 80))), 5);
    let sources = (!files.is_empty())
        .then(|| format!("Both have the same source in {names}, apart from layout and comments."));
    let outputs = outputs.map(|count| {
        format!(
            "Both write the same wrong output for {count} or more cases, with a mistake that is \
             rare in this class."
        )
    });
    sources.into_iter().chain(outputs).collect::<Vec<_>>().join(" ")
}
