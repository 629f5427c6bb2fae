//! A file's path from the names in a patch, whatever prefixes its author's settings put before them.

use bstr::{BString, ByteSlice};
use gw_changes::unquote;

/// Each as written, after its keyword.
#[derive(Default)]
pub(super) struct Names<'a> {
    pub header: Option<&'a [u8]>,
    pub moved_to: Option<&'a [u8]>,
    pub old: Option<&'a [u8]>,
    pub new: Option<&'a [u8]>,
}

impl Names<'_> {
    pub fn new_is_absent(&self) -> bool {
        self.new.is_some_and(|written| name(written).is_none())
    }

    pub fn path(&self, exists: &dyn Fn(&[u8]) -> bool) -> Option<BString> {
        if let Some(moved) = self.moved_to {
            return name(moved).map(BString::from);
        }
        let named = self.new.and_then(name).or_else(|| self.old.and_then(name));
        let (old, new) = match self.header {
            Some(header) => split_header(header)?,
            None => (self.old.and_then(name).unwrap_or_default(), named?),
        };
        if let Some(path) = new
            .strip_prefix(b"b/")
            .filter(|path| old.strip_prefix(b"a/") == Some(path))
        {
            return Some(path.into());
        }
        // Git writes the same path twice, where plain `diff` may compare any two files.
        let shared = if self.header.is_some() {
            &new[new.len() - shared_end(&old, &new)..]
        } else {
            &new[..]
        };
        let after_slashes = || shared.find_iter("/").map(|slash| &shared[slash + 1..]);
        let whole_parts = std::iter::once(shared).chain(after_slashes());
        let any_ending = (1..shared.len())
            .map(|start| &shared[start..])
            .filter(|_| self.header.is_some() && old != new);
        let found = whole_parts.take(if old == new && self.header.is_some() {
            1
        } else {
            usize::MAX
        });
        let known = found
            .chain(any_ending)
            .filter(|path| exists(path))
            .max_by_key(|path| path.len());
        Some(
            known
                .unwrap_or(shared.strip_prefix(b"/").unwrap_or(shared))
                .into(),
        )
    }
}

/// Without quotes, or the tab and date that may follow. `None` for a side that does not exist.
fn name(written: &[u8]) -> Option<Vec<u8>> {
    let plain = || {
        written
            .split_str("\t")
            .next()
            .unwrap_or_default()
            .trim_ascii_end()
            .to_vec()
    };
    Some(unquote(written).map_or_else(plain, |(path, _)| path)).filter(|path| path != b"/dev/null")
}

/// The two names of `diff --git`. Spaces are not quoted, so the split is where both halves end alike the longest.
fn split_header(header: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    const MAX_SPACES: usize = 256;
    let halves = header
        .find_iter(" ")
        .take(MAX_SPACES)
        .map(|space| (&header[..space], &header[space + 1..]));
    let (old, new) = halves.max_by_key(|(old, new)| shared_end(old, new))?;
    name(old).zip(name(new))
}

fn shared_end(one: &[u8], other: &[u8]) -> usize {
    one.iter()
        .rev()
        .zip(other.iter().rev())
        .take_while(|(one, other)| one == other)
        .count()
}
