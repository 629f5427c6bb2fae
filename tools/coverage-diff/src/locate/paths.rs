//! Paths as reports write them: text with `/` between the parts, from any operating system.

/// Yields the path, then what follows each `/` in it: `a/b/c`, `b/c` and `c`.
pub(super) fn endings(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let after_slashes = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
    std::iter::once(path).chain(after_slashes)
}

/// Returns what comes before `ending`, which must be an ending of `path`.
pub(super) fn before<'a>(path: &'a str, ending: &str) -> &'a str {
    &path[..path.len() - ending.len()]
}

/// Returns `b` for the folder `a/b/`.
pub(super) fn folder_name(folder: &str) -> Option<&str> {
    folder.rsplit('/').nth(1)
}

/// Whether Python installs packages into `folder`.
pub(super) fn is_site_packages(folder: &str) -> bool {
    folder.ends_with("site-packages/") || folder.ends_with("dist-packages/")
}

/// Whether the path starts at `/`, or at a Windows drive such as `C:/`.
pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

/// Resolves `.` and `..` as far as the text allows, and drops repeated and trailing slashes.
pub(super) fn normalised(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}
