//! Finds a file's path from its names in a patch, whatever prefixes git's settings put on them.

use bstr::{BString, ByteSlice};
use gw_changes::unquote;

/// Says whether a path is a file of the repository.
pub(super) type Exists<'a> = &'a dyn Fn(&[u8]) -> bool;

/// Trying a split costs time in proportion to the header, so only so many are tried.
const MAX_SPACES_IN_HEADER: usize = 256;

/// The lines of a section that name its file, each as written after its keyword.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// What follows `diff --git`.
    pub header: Option<&'a [u8]>,
    /// What follows `rename to` or `copy to`.
    pub moved_to: Option<&'a [u8]>,
    /// What follows `---`.
    pub old: Option<&'a [u8]>,
    /// What follows `+++`.
    pub new: Option<&'a [u8]>,
}

impl Names<'_> {
    /// Whether the new version is `/dev/null`, which means that the file is deleted.
    pub fn new_is_absent(&self) -> bool {
        self.new.is_some_and(|written| name(written).is_none())
    }

    pub fn path(&self, exists: Exists<'_>) -> Option<BString> {
        // Git puts no prefix on the name in a rename or a copy.
        if let Some(moved_to) = self.moved_to {
            return name(moved_to).map(BString::from);
        }
        if let Some(header) = self.header {
            let (old, new) = split_header(header)?;
            return Some(path_in_git_diff(&old, &new, exists).into());
        }
        let old = self.old.and_then(name);
        let new = self.new.and_then(name).or_else(|| old.clone())?;
        Some(path_in_plain_diff(&old.unwrap_or_default(), &new, exists).into())
    }
}

/// Git writes the same path twice, after two prefixes that may be any text. So the path is the
/// longest ending of both names that is a file.
fn path_in_git_diff<'a>(old: &[u8], new: &'a [u8], exists: Exists<'_>) -> &'a [u8] {
    if let Some(path) = without_default_prefixes(old, new) {
        return path;
    }
    let shared = &new[new.len() - shared_ending_length(old, new)..];
    // With `diff.noprefix`, the two names are equal and there is nothing to take off.
    let most_to_take_off = if old == new { 0 } else { shared.len() };
    (0..=most_to_take_off)
        .map(|start| &shared[start..])
        .find(|ending| exists(ending))
        .unwrap_or(without_leading_slash(shared))
}

/// Plain `diff` may compare any two files, so only the new name counts. Folders are taken off its
/// front until it is a file.
fn path_in_plain_diff<'a>(old: &[u8], new: &'a [u8], exists: Exists<'_>) -> &'a [u8] {
    if let Some(path) = without_default_prefixes(old, new) {
        return path;
    }
    let after_slashes = new.find_iter("/").map(|slash| &new[slash + 1..]);
    std::iter::once(new)
        .chain(after_slashes)
        .find(|ending| exists(ending))
        .unwrap_or(without_leading_slash(new))
}

/// Returns `PATH` if the names are `a/PATH` and `b/PATH`.
fn without_default_prefixes<'a>(old: &[u8], new: &'a [u8]) -> Option<&'a [u8]> {
    let old = old.strip_prefix(b"a/")?;
    let new = new.strip_prefix(b"b/")?;
    if old == new { Some(new) } else { None }
}

fn without_leading_slash(path: &[u8]) -> &[u8] {
    path.strip_prefix(b"/").unwrap_or(path)
}

/// Takes off a name's quotes, or the tab and date that may follow it. Returns `None` for
/// `/dev/null`, which stands for a version that does not exist.
fn name(written: &[u8]) -> Option<Vec<u8>> {
    let name = match unquote(written) {
        Some((name, _rest)) => name,
        None => {
            let before_tab = written.split_str("\t").next().unwrap_or_default();
            before_tab.trim_ascii_end().to_vec()
        }
    };
    if name == b"/dev/null" {
        return None;
    }
    Some(name)
}

/// Splits what follows `diff --git` into the old and the new name. Git does not quote a space in
/// a name, so the split is at the space where the two halves share the longest ending.
fn split_header(header: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (old, new) = header
        .find_iter(" ")
        .take(MAX_SPACES_IN_HEADER)
        .map(|space| (&header[..space], &header[space + 1..]))
        .max_by_key(|(old, new)| shared_ending_length(old, new))?;
    Some((name(old)?, name(new)?))
}

fn shared_ending_length(one: &[u8], other: &[u8]) -> usize {
    std::iter::zip(one.iter().rev(), other.iter().rev())
        .take_while(|(one, other)| one == other)
        .count()
}
