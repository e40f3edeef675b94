//! What lies where in a process's memory.

use std::ops::Range;

use super::identity::as_user;

pub struct Map {
    pub addresses: Range<u64>,
    pub is_private: bool,
    pub is_code: bool,
    /// A file's path, a word in brackets, or nothing.
    pub name: String,
}

pub fn of(task: i32, user: Option<u32>) -> Option<Vec<Map>> {
    let text = as_user(user, || std::fs::read(format!("/proc/{task}/maps"))).ok()?;
    let map = |line: &str| {
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let mut fields = line.splitn(6, ' ');
        let ((start, end), rights) = (fields.next()?.split_once('-')?, fields.next()?);
        Some(Map {
            addresses: hex(start)?..hex(end)?,
            is_private: rights.contains('p'),
            is_code: rights.contains('x'),
            name: fields.nth(3).unwrap_or_default().trim().into(),
        })
    };
    String::from_utf8_lossy(&text).lines().map(map).collect()
}
