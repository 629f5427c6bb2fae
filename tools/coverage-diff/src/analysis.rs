//! Works out what changed in one file. This needs no report, so it is done while they are parsed.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use gw_files::input::without_bom;
use gw_project::RepoPath;
use gw_python::Source;

use crate::coverage_config::CoverageConfig;
use crate::nothing_to_run;
use crate::python::{Layout, Module};
use crate::verdict::{Cause, Remark};
use gw_changes::hunks::{self, Hunk, Whitespace};

/// One file's two versions.
#[derive(Debug, Default)]
pub struct Edit {
    /// This is empty for a new file.
    pub base: Vec<u8>,
    pub head: Vec<u8>,
    /// A patch says for itself which lines changed. Without one, the versions are compared.
    pub hunks: Option<Vec<Hunk>>,
    /// These lines of the head do not count even if they changed.
    pub ignored_lines: HashSet<usize>,
}

pub struct Analysis {
    /// The head, without a byte order mark and with `\n` for each line's end.
    pub text: Vec<u8>,
    pub changed_lines: usize,
    /// The error says why there is nothing to score.
    pub scorable: Result<Scorable, Remark>,
}

/// What there is to score in a file.
pub struct Scorable {
    /// Each changed line or, in Python, the first line of each changed statement.
    pub changed: Vec<usize>,
    /// Only Python has this.
    pub layout: Option<Layout>,
    /// The version before the change. It is empty for Python.
    pub base: Vec<u8>,
}

pub struct Analyser<'a> {
    pub config: &'a CoverageConfig,
    pub prose: &'a gw_prose::Rules,
    pub whitespace: Whitespace,
}

impl Analyser<'_> {
    pub fn analyse(&self, path: &str, edit: &Edit) -> Result<Analysis, Remark> {
        if path.ends_with(".py") {
            return self.analyse_python(edit);
        }
        let [base, head] = [&edit.base, &edit.head].map(|it| without_bom(it).replace("\r\n", "\n"));
        let added = counted_lines(&self.hunks(edit, &base, &head), edit);
        let scorable = if nothing_to_run::holds_for(RepoPath::new(path), &head) {
            Err(Cause::ExcludedLines.into())
        } else {
            Ok(changed_lines(base, &head, &added))
        };
        Ok(Analysis {
            text: head,
            changed_lines: added.len(),
            scorable,
        })
    }

    fn analyse_python(&self, edit: &Edit) -> Result<Analysis, Remark> {
        let head = Source::decode(&edit.head)
            .map_err(|error| not_python(&error))?
            .text;
        // A base that Python cannot read has no statement that the head could have kept.
        let base = Source::decode(&edit.base).map_or(Cow::default(), |source| source.text);
        let hunks = self.hunks(edit, base.as_bytes(), head.as_bytes());
        Ok(Analysis {
            changed_lines: counted_lines(&hunks, edit).len(),
            scorable: self.changed_statements(edit, &base, &head, &hunks),
            text: head.into_owned().into_bytes(),
        })
    }

    fn hunks(&self, edit: &Edit, base: &[u8], head: &[u8]) -> Vec<Hunk> {
        // A patch numbers lines as git does, and Python also ends one at a lone carriage return.
        // The patch's hunks serve only where both count alike.
        if let Some(hunks) = &edit.hunks
            && self.whitespace == Whitespace::Compare
            && head.lines().count() == edit.head.lines().count()
        {
            return hunks.clone();
        }
        hunks::between(base, head, self.whitespace)
    }

    fn changed_statements(
        &self,
        edit: &Edit,
        base: &str,
        head: &str,
        hunks: &[Hunk],
    ) -> Result<Scorable, Remark> {
        let exclusions = &self.config.excluded_lines;
        let module = Module::read(head, exclusions).map_err(|error| not_python(&error))?;
        if gw_prose::prove(Some(&edit.base), Some(&edit.head), self.prose).is_prose() {
            return Err(Cause::ProseOnly.into());
        }
        let mut changed = Vec::new();
        for index in module.changed_since(base, exclusions, hunks, self.whitespace) {
            if !is_ignored(&module.statement(index).lines, hunks, &edit.ignored_lines) {
                changed.push(*module.statement(index).lines.start());
            }
        }
        Ok(Scorable {
            changed,
            layout: Some(module.layout()),
            base: Vec::new(),
        })
    }
}

pub fn not_python(error: &gw_python::Error) -> Remark {
    let detail = format!("line {} is not Python: {}", error.line, error.message);
    Remark::with_detail(Cause::UnreadableSource, detail)
}

fn counted_lines(hunks: &[Hunk], edit: &Edit) -> Vec<usize> {
    let added = hunks.iter().flat_map(|hunk| hunk.head.clone());
    added
        .filter(|line| !edit.ignored_lines.contains(line))
        .collect()
}

/// A statement is ignored if it has an ignored line, and no changed line besides such lines.
fn is_ignored(lines: &RangeInclusive<usize>, hunks: &[Hunk], ignored: &HashSet<usize>) -> bool {
    let counts = |line: usize| hunks::is_added(hunks, line) && !ignored.contains(&line);
    lines.clone().any(|line| ignored.contains(&line)) && !lines.clone().any(counts)
}

/// Other languages are scored by line.
fn changed_lines(base: Vec<u8>, head: &[u8], added: &[usize]) -> Scorable {
    let texts: Vec<&[u8]> = head.lines().collect();
    let mut changed = Vec::new();
    for &line in added {
        if texts
            .get(line - 1)
            .is_some_and(|text| !text.trim().is_empty())
        {
            changed.push(line);
        }
    }
    Scorable {
        changed,
        layout: None,
        base,
    }
}
