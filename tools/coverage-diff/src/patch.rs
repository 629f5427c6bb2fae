//! Unified diffs, read as bytes so that any encoding passes through.

mod names;

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use bstr::{BString, ByteSlice};

use crate::hunks::Hunk;
use names::Names;

/// Each line costs more memory than a short one has bytes.
const MAX_LINES: usize = 10_000_000;

/// One file's part of a patch.
#[derive(Debug)]
pub struct Section<'a> {
    /// Its bytes in the patch.
    pub span: Range<usize>,
    pub path: BString,
    pub deleted: bool,
    /// The content changed, and the patch does not say how.
    pub binary: bool,
    pub hunks: Vec<Hunk>,
    removed: Vec<&'a [u8]>,
    /// The head's lines that the patch shows, by number.
    shown: Vec<(usize, &'a [u8])>,
}

impl Section<'_> {
    /// The version before the patch, or `None` if `head` is not the version after it.
    pub fn undo(&self, head: &[u8]) -> Option<Vec<u8>> {
        let lines: Vec<&[u8]> = head.lines().collect();
        // `git diff -w` and mail programs disturb spacing.
        let alike = |one: &[u8], other: &[u8]| {
            one == other || one.fields().flatten().eq(other.fields().flatten())
        };
        if !self
            .shown
            .iter()
            .all(|&(number, text)| lines.get(number - 1).is_some_and(|line| alike(line, text)))
        {
            return None;
        }
        let (mut base, mut removed, mut next) = (Vec::new(), self.removed.iter(), 0);
        for hunk in &self.hunks {
            base.extend(lines.get(next..hunk.head.start - 1)?);
            base.extend(removed.by_ref().take(hunk.base.len()));
            next = hunk.head.end - 1;
        }
        base.extend(lines.get(next..)?);
        Some(
            base.into_iter()
                .flat_map(|line: &&[u8]| [*line, b"\n"])
                .collect::<Vec<_>>()
                .concat(),
        )
    }
}

/// `exists` tells a path of the repository from one that still has a prefix.
pub fn parse<'a>(patch: &'a [u8], exists: &dyn Fn(&[u8]) -> bool) -> Result<Vec<Section<'a>>> {
    let body = gw_files::input::without_bom(patch);
    ensure!(
        body.lines().nth(MAX_LINES).is_none(),
        "the patch is over the limit of {MAX_LINES} lines; split the change"
    );
    let mut reader = Reader {
        patch,
        offset: patch.len() - body.len(),
        number: 0,
    };
    let (mut sections, mut seen) = (Vec::new(), HashSet::new());
    while let Some(line) = reader.peek() {
        let at = reader.number + 1;
        ensure!(
            !line.starts_with(b"\x1b["),
            "line {at} of the patch is coloured; make it with `git diff --no-color`"
        );
        let combined = line.starts_with(b"diff --cc ") || line.starts_with(b"diff --combined ");
        ensure!(
            !combined,
            "line {at} of the patch starts a merge's combined diff; compare with one parent instead"
        );
        ensure!(
            !line.starts_with(b"@@ -"),
            "line {at} of the patch starts a hunk of no file; make the patch again"
        );
        if !line.starts_with(b"diff --git ") && !reader.at_file_names() {
            reader.take();
            continue;
        }
        let section = reader
            .section(exists)
            .with_context(|| format!("make the patch again; line {} is wrong", reader.number))?;
        // A file that becomes a symbolic link is deleted in one section and added in the next.
        let repeated = !section.deleted && !seen.insert(section.path.clone());
        ensure!(
            !repeated,
            "the patch changes {} twice; make one diff of the whole range",
            section.path
        );
        sections.push(section);
    }
    ensure!(
        !sections.is_empty() || body.trim_ascii().is_empty(),
        "the patch is not a unified diff in UTF-8; make it with `git diff`"
    );
    Ok(sections)
}

struct Reader<'a> {
    patch: &'a [u8],
    offset: usize,
    /// Of the last line taken.
    number: usize,
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<&'a [u8]> {
        self.patch[self.offset..].lines().next()
    }

    fn take(&mut self) -> Option<&'a [u8]> {
        let line = self.peek()?;
        self.offset += self.patch[self.offset..]
            .lines_with_terminator()
            .next()?
            .len();
        self.number += 1;
        Some(line)
    }

    fn take_after(&mut self, prefix: &str) -> Option<&'a [u8]> {
        let rest = self.peek()?.strip_prefix(prefix.as_bytes())?;
        self.take().map(|_| rest)
    }

    fn at_file_names(&self) -> bool {
        let mut lines = self.patch[self.offset..].lines();
        [b"--- ", b"+++ "]
            .iter()
            .all(|start| lines.next().is_some_and(|line| line.starts_with(*start)))
    }

    fn section(&mut self, exists: &dyn Fn(&[u8]) -> bool) -> Result<Section<'a>> {
        let start = self.offset;
        let mut names = Names {
            header: self.take_after("diff --git ").map(<[u8]>::trim_ascii_end),
            ..Names::default()
        };
        ensure!(
            !names.header.is_some_and(|header| header.contains(&b'\r')),
            "its lines end in a lone carriage return"
        );
        let (mut deleted, mut binary, mut promises_content) = (false, false, false);
        while let Some(line) = self.peek().filter(|_| names.header.is_some()) {
            match line.split_str(" ").next().unwrap_or_default() {
                b"rename" | b"copy" => names.moved_to = line.splitn_str(3, " ").nth(2),
                b"deleted" => deleted = true,
                b"Binary" | b"GIT" => binary = true,
                b"index" => promises_content = true,
                b"old" | b"new" | b"similarity" | b"dissimilarity" => {}
                _ => break,
            }
            self.take();
        }
        let has_names = self.at_file_names();
        if has_names {
            (names.old, names.new) = (self.take_after("--- "), self.take_after("+++ "));
            deleted |= names.new_is_absent();
        }
        let path = names.path(exists).context("it names no file")?;
        let (hunks, removed, shown) = Default::default();
        let mut section = Section {
            span: start..start,
            path,
            deleted,
            binary,
            hunks,
            removed,
            shown,
        };
        while let Some(header) = self.take_after("@@ -") {
            self.hunk(header, &mut section)?;
        }
        // Only an empty file, added or deleted, has an `index` line and nothing after it.
        let adds_or_deletes =
            deleted || self.patch[start..self.offset].contains_str("\nnew file mode ");
        let cut_short = section.hunks.is_empty()
            && !binary
            && (has_names || (promises_content && !adds_or_deletes));
        ensure!(
            !cut_short,
            "{} has no hunk, so the patch was cut short",
            section.path
        );
        section.span.end = self.offset;
        Ok(section)
    }

    fn hunk(&mut self, header: &[u8], section: &mut Section<'a>) -> Result<()> {
        let mut fields = header
            .fields()
            .map(|field| lines_of(field.to_str().ok()?.trim_start_matches('+')));
        let (mut base, mut head) = fields
            .next()
            .flatten()
            .zip(fields.next().flatten())
            .context("it is no hunk header")?;
        let in_order = section
            .hunks
            .last()
            .is_none_or(|last| last.head.end <= head.start);
        ensure!(in_order, "the hunks are out of order");
        while !base.is_empty() || !head.is_empty() {
            let line = self.take().context("the patch ends inside a hunk")?;
            // Editors strip the space from an empty line of context.
            let (mark, text) = line
                .split_first()
                .map_or((b' ', line), |(mark, text)| (*mark, text));
            let here = Hunk {
                base: base.start..base.start,
                head: head.start..head.start,
            };
            match mark {
                b'\\' => continue,
                b' ' if !base.is_empty() && !head.is_empty() => {}
                b'-' if !base.is_empty() => section.removed.push(text),
                b'+' if !head.is_empty() => {}
                _ => bail!("the hunk does not have the length that its header gives"),
            }
            if mark != b'+' {
                base.start += 1;
            }
            if mark != b'-' {
                section.shown.push((head.start, text));
                head.start += 1;
            }
            if mark != b' ' {
                let adjoins = |last: &mut Hunk| {
                    (last.base.end, last.head.end) == (here.base.start, here.head.start)
                };
                let run = section.hunks.pop_if(adjoins).unwrap_or(here);
                section.hunks.push(Hunk {
                    base: run.base.start..base.start,
                    head: run.head.start..head.start,
                });
            }
        }
        self.take_after("\\ ");
        let overruns = self.peek().is_some_and(|line| line.starts_with(b"+"));
        ensure!(!overruns, "the hunk is longer than its header says");
        Ok(())
    }
}

/// From `START` or `START,COUNT`. An empty range is written as the line before it.
fn lines_of(field: &str) -> Option<Range<usize>> {
    let (start, count) = field.split_once(',').unwrap_or((field, "1"));
    let (start, count) = (
        start.parse::<u32>().ok()? as usize,
        count.parse::<u32>().ok()? as usize,
    );
    let start = start + usize::from(count == 0);
    (start > 0).then_some(start..start + count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sections(patch: &str) -> Result<Vec<Section<'_>>> {
        parse(patch.as_bytes(), &|path| {
            [&b"src/m.py"[..], b"m.py", b"x b/y.py"].contains(&path)
        })
    }

    #[test]
    fn any_prefix_is_taken_off() {
        for (old, new) in [
            ("a/", "b/"),
            ("", ""),
            ("i/", "w/"),
            ("old/x/", "new/x/"),
            ("old-", "new-"),
            ("a/", ""),
        ] {
            for path in ["src/m.py", "x b/y.py"] {
                let header = format!("diff --git {old}{path} {new}{path}\n");
                let edit =
                    format!("{header}--- {old}{path}\t\n+++ {new}{path}\t\n@@ -1 +1 @@\n-a\n+b\n");
                let addition = format!(
                    "{header}new file mode 100644\n--- /dev/null\n+++ {new}{path}\n@@ -0,0 +1 @@\n+b\n"
                );
                for patch in [
                    edit,
                    addition,
                    format!("{header}old mode 100644\nnew mode 100755\n"),
                ] {
                    assert_eq!(sections(&patch).unwrap()[0].path, path, "{patch}");
                }
            }
        }
        let plain = "--- /tmp/base/src/m.py.orig\t2026-01-01\n+++ /tmp/head/src/m.py\t2026-01-02\n@@ -1 +1 @@\n-a\n+b\n";
        assert_eq!(sections(plain).unwrap()[0].path, "src/m.py");
    }

    #[test]
    fn a_patch_of_too_many_lines_is_refused() {
        assert!(
            sections(&"\n".repeat(MAX_LINES + 1))
                .unwrap_err()
                .to_string()
                .contains("over the limit")
        );
    }

    #[test]
    fn content_that_looks_like_a_header_is_content() {
        let patch = "--- a/m.py\n+++ b/m.py\n@@ -1,3 +1,3 @@\n x\n--- a\n+++ b\n\n\\ No newline at end of file\n";
        let found = sections(patch).unwrap();
        assert_eq!(
            found[0].hunks,
            [Hunk {
                base: 2..3,
                head: 2..3
            }]
        );
        assert_eq!(
            found[0].undo(b"x\r\n++ b\r\n\r\ny").unwrap(),
            b"x\n-- a\n\ny\n"
        );
        assert_eq!(found[0].undo(b"x\nother\n\n"), None);
    }

    #[test]
    fn no_part_of_a_cut_hunk_is_read_as_a_whole_patch() {
        let patch = "diff --git a/m.py b/m.py\nindex 1..2 100644\n--- a/m.py\n+++ b/m.py\n@@ -1,2 +1,2 @@\n x\n-a\n+b\n";
        for end in patch.find("index ").unwrap() + 6..patch.len() - 2 {
            assert!(sections(&patch[..end]).is_err(), "{}", &patch[..end]);
        }
    }
}
