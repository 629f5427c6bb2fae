//! One changed path, and how git's raw diff format spells it.

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};

/// The options that make a diff command print the format that this module reads.
pub(crate) const RAW_DIFF: [&str; 6] = [
    "-r",
    "-z",
    "--raw",
    "--no-renames",
    "--no-abbrev",
    "--ignore-submodules=none",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

/// Where the bytes of an entry can be found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// They are in git's object store, under this id.
    Object(String),
    /// They are in the working tree, and git has no id for them yet.
    OnDisk,
}

/// What a path holds on one side of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub mode: Mode,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// The path is relative to the repository's root, and is not always UTF-8.
    pub path: BString,
    /// This is `None` if the file was added.
    pub base: Option<Entry>,
    /// This is `None` if the file was deleted.
    pub head: Option<Entry>,
}

impl Change {
    /// Reads the whole output of a diff command that was given [`RAW_DIFF`].
    pub(crate) fn all_from_raw(output: &[u8]) -> Result<Vec<Self>> {
        let mut changes = Vec::new();
        let mut fields = nul_separated(output);
        while let Some(header) = fields.next() {
            changes.push(Self::from_raw(header, fields.next())?);
        }
        Ok(changes)
    }

    /// Reads one change from its two fields: the header `:MODE MODE ID ID STATUS`, and the path.
    pub(crate) fn from_raw(header: &[u8], path: Option<&[u8]>) -> Result<Self> {
        parse_change(header, path).with_context(|| {
            let header = header.as_bstr();
            format!("git listed a change as {header:?}; try a newer git")
        })
    }
}

fn parse_change(header: &[u8], path: Option<&[u8]>) -> Option<Change> {
    let header = header.strip_prefix(b":")?.to_str().ok()?;
    let fields: Vec<&str> = header.split(' ').collect();
    let [base_mode, head_mode, base_id, head_id, _status] = fields[..] else {
        return None;
    };
    Some(Change {
        path: path?.into(),
        base: parse_entry(base_mode, base_id),
        head: parse_entry(head_mode, head_id),
    })
}

/// Returns `None` for the side of a change on which the path does not exist.
fn parse_entry(mode: &str, id: &str) -> Option<Entry> {
    let mode = match mode {
        "000000" => return None,
        "100755" => Mode::Executable,
        "120000" => Mode::Symlink,
        "160000" => Mode::Submodule,
        _ => Mode::File,
    };
    let content = if id.bytes().all(|digit| digit == b'0') {
        Content::OnDisk
    } else {
        Content::Object(id.into())
    };
    Some(Entry { mode, content })
}

/// Splits what git prints with `-z` into its fields.
pub(crate) fn nul_separated(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
}
