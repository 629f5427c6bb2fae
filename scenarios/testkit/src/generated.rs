//! Keeps a generated part of a document in step with the code that it comes from.

use crate::locate::{data, read};

const START: &str = "<!-- Generated from the code; \
    run `UPDATE_DOCS=1 cargo test --workspace --lib` to update. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

/// Fails unless `expected` stands between the two markers in the Markdown file at `path`.
///
/// With `UPDATE_DOCS` set, it writes `expected` there instead.
#[track_caller]
pub fn assert_generated(path: &str, expected: &str) {
    let document = read(path).replace("\r\n", "\n");
    let missing = format!("{path} needs these two lines:\n{START}{END}");
    let (before, rest) = document.split_once(START).expect(&missing);
    let (_, after) = rest.split_once(END).expect(&missing);
    let current = format!("{before}{START}\n{expected}\n{END}{after}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(data(path), current).expect("a writable document");
        return;
    }
    assert!(
        document == current,
        "{path} is out of date; run `UPDATE_DOCS=1 cargo test --workspace --lib` to write:\n\n\
         {expected}"
    );
}
