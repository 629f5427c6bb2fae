//! One changed path, and how git's raw diff format spells it.

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};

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

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Object(String),
    OnDisk,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub mode: Mode,
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// From the repository's root, and not always UTF-8.
    pub path: BString,
    pub base: Option<Entry>,
    pub head: Option<Entry>,
}

impl Change {
    /// From the two fields `:MODE MODE ID ID STATUS` and `PATH`.
    pub(crate) fn from_raw(header: &[u8], path: Option<&[u8]>) -> Result<Self> {
        let parse = || {
            let fields: Vec<&str> = header
                .strip_prefix(b":")?
                .to_str()
                .ok()?
                .split(' ')
                .collect();
            let [base_mode, head_mode, base_id, head_id, _status] = fields[..] else {
                return None;
            };
            Some(Self {
                path: path?.into(),
                base: entry(base_mode, base_id),
                head: entry(head_mode, head_id),
            })
        };
        parse().with_context(|| {
            format!(
                "git listed a change as {:?}; try a newer git",
                header.as_bstr()
            )
        })
    }

    pub(crate) fn all_from_raw(output: &[u8]) -> Result<Vec<Self>> {
        let mut fields = nul_separated(output);
        std::iter::from_fn(|| Some(Self::from_raw(fields.next()?, fields.next()))).collect()
    }
}

fn entry(mode: &str, id: &str) -> Option<Entry> {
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

pub(crate) fn nul_separated(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|field| !field.is_empty())
}
