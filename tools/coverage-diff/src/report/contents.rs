//! What is kept of a report, whatever its format.

use std::collections::HashMap;
use std::time::SystemTime;

use super::claims::Claim;
use super::lines::{Line, Lines};

/// Says, from the last part of a file's name, whether its lines are wanted.
pub type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

#[derive(Debug, Default)]
pub struct Report {
    /// The folders that file names are relative to.
    pub sources: Vec<String>,
    pub files: Vec<ListedFile>,
    /// Whether it lists a line of any file, wanted or not.
    pub has_lines: bool,
    /// Whether it shows that branches were measured.
    pub has_branches: bool,
    /// Whether review-gate wrote it, and so had every Python source file measured, listed or not.
    pub measures_all_source: bool,
    /// When it says that it was made.
    pub made_at: Option<SystemTime>,
}

#[derive(Debug)]
pub struct ListedFile {
    /// The name as the report gives it, with `/` in place of `\`.
    pub name: String,
    /// These two stay empty for a file whose lines are not wanted.
    pub lines: Lines,
    pub claims: Vec<Claim>,
}

impl Report {
    /// Starts a file, and returns whether its lines are wanted.
    pub(super) fn start_file(&mut self, name: &str, wanted: Wanted<'_>) -> bool {
        self.files.push(ListedFile {
            name: name.replace('\\', "/"),
            lines: Lines::new(),
            claims: Vec::new(),
        });
        wanted(name.rsplit(['/', '\\']).next().unwrap_or(name))
    }

    /// Leaves one entry for each name. JaCoCo has one for each class, and joined LCOV files repeat
    /// theirs.
    pub(super) fn join_repeats(&mut self) {
        let mut indices: HashMap<String, usize> = HashMap::new();
        for file in std::mem::take(&mut self.files) {
            match indices.get(&file.name) {
                Some(&index) => {
                    self.files[index].lines.extend(file.lines);
                    self.files[index].claims.extend(file.claims);
                }
                None => {
                    indices.insert(file.name.clone(), self.files.len());
                    self.files.push(file);
                }
            }
        }
    }

    /// Adds claims to the file that was started last.
    pub(super) fn add_claims(&mut self, claims: impl IntoIterator<Item = Claim>) {
        if let Some(file) = self.files.last_mut() {
            file.claims.extend(claims);
        }
    }

    /// Adds a line to the file that was started last.
    pub(super) fn add_line(&mut self, line: Line) {
        // Some versions of coverage.py list a line 0 in an empty module.
        if line.number == 0 {
            return;
        }
        if let Some(file) = self.files.last_mut() {
            file.lines.push(line);
        }
    }
}
