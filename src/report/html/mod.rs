//! The instructor's page and the students' pages. Both are made of the same parts.

mod class;
mod index;
mod parts;
mod student;

pub use index::write_index;
pub use student::write_student;

const STYLE: &str = include_str!("../../../templates/style.css");
