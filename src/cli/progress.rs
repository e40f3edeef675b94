//! The progress bar. It is drawn on standard error, and only if that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Error;
use crate::grade::Exam;
use crate::suite::Suite;

pub fn bar(what: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len} {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length as u64)
        .with_style(style.progress_chars("=> "))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

pub fn set_exam(suite: &Suite) -> Result<Exam, Error> {
    let what = if suite.settings.reference.is_some() {
        "Building and running the reference"
    } else {
        "Parsing"
    };
    let bar = bar(what, suite.inputs.len());
    Ok(Exam::set(suite, &|| bar.inc(1))?)
}
