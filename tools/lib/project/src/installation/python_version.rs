//! Picks one version of Python from those that a project allows.

/// The minor versions of Python 3 that can record, best first. Recording is quicker from 3.12 on,
/// and the oldest of those is the likeliest to have wheels of the project's pinned packages.
const PREFERRED: [u32; 7] = [12, 13, 14, 15, 11, 10, 9];
const OLDEST: u32 = 9;

/// An installer takes the newest release of a minor version, which is after any that is named.
const NEWEST_RELEASE: u32 = u32::MAX;

/// The major version, the minor one and the patch.
type Release = [u32; 3];

/// `pinned` is the text of `.python-version`, and `constraints` are in PEP 440's or Poetry's syntax.
pub(super) fn choose(pinned: Option<&str>, constraints: &[String]) -> Option<String> {
    let mut lines = pinned.unwrap_or_default().lines().map(str::trim);
    // pyenv also keeps the names of virtual environments there.
    if let Some(version) = lines.find(|line| minor_of(line).is_some()) {
        return can_record(version).then(|| version.to_owned());
    }
    let is_allowed = |release: &Release| constraints.iter().all(|it| allows(it, *release));
    let newest = PREFERRED.map(|minor| [3, minor, NEWEST_RELEASE]);
    if let Some([_, minor, _]) = newest.into_iter().find(is_allowed) {
        return Some(format!("3.{minor}"));
    }
    let [_, minor, patch] = named_releases(constraints).into_iter().find(is_allowed)?;
    Some(format!("3.{minor}.{patch}"))
}

/// Whether this is a CPython that the recorder runs on, such as `3.12`, `3.11.9` or `3.13t`.
pub fn can_record(version: &str) -> bool {
    minor_of(version).is_some_and(|minor| minor >= OLDEST)
}

/// A `t` at the end stands for the free-threaded build.
fn minor_of(version: &str) -> Option<u32> {
    match numbers(version.strip_suffix('t').unwrap_or(version))?.as_slice() {
        [3, minor, ..] => Some(*minor),
        _ => None,
    }
}

/// Each release that a constraint names in full, and the one before it, for a `<`.
fn named_releases(constraints: &[String]) -> Vec<Release> {
    let words = constraints
        .iter()
        .flat_map(|text| text.split(|it: char| !it.is_ascii_digit() && it != '.'));
    let mut releases = Vec::new();
    for named in words.filter_map(numbers) {
        if let [3, minor @ (OLDEST..), patch] = named[..] {
            releases.extend([patch, patch.saturating_sub(1)].map(|patch| [3, minor, patch]));
        }
    }
    releases.sort_by(|one, other| other.cmp(one));
    releases
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    let parts = version.trim_end_matches(".*").split('.');
    parts.map(|part| part.parse().ok()).collect()
}

fn allows(constraint: &str, release: Release) -> bool {
    let mut alternatives = constraint.split('|').filter(|text| !text.is_empty());
    constraint.is_empty()
        || alternatives.any(|text| clauses(text).iter().all(|clause| holds(clause, release)))
}

/// Poetry lets a space stand for the comma, and anyone may write one after an operator.
fn clauses(text: &str) -> Vec<String> {
    let mut clauses: Vec<String> = Vec::new();
    for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
        match clauses.last_mut() {
            Some(last) if last.ends_with(['=', '<', '>', '^', '~']) => last.push_str(word),
            _ => clauses.push(word.to_owned()),
        }
    }
    clauses
}

/// A clause that cannot be read is left for the installer to enforce.
fn holds(clause: &str, candidate: Release) -> bool {
    let version = clause.trim_start_matches(['=', '!', '<', '>', '^', '~']);
    let operator = &clause[..clause.len() - version.len()];
    let Some(named) = numbers(version) else {
        return true;
    };
    let is_at_least = candidate[..] >= named[..];
    let shares_first = |count: usize| candidate.starts_with(&named[..count.min(named.len())]);
    match operator {
        ">=" => is_at_least,
        ">" => candidate[..] > named[..],
        "<" => !is_at_least,
        "<=" => candidate[..] <= named[..],
        "!=" => !(shares_first(named.len()) && (version.ends_with('*') || named.len() == 3)),
        "^" => is_at_least && shares_first(1),
        "~=" => is_at_least && shares_first(named.len() - 1),
        "~" => is_at_least && shares_first(2),
        _ => shares_first(named.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_is_one_that_the_constraint_allows() {
        for (constraint, chosen) in [
            (">=3.8", Some("3.12")),
            (">= 3.13", Some("3.13")),
            (">=3.9, <3.12", Some("3.11")),
            (">=3.9 <3.11", Some("3.10")),
            (">=3.12.4,<4", Some("3.12")),
            ("~=3.10", Some("3.12")),
            ("~=3.10.0", Some("3.10")),
            ("==3.11.*", Some("3.11")),
            (">=3.9,!=3.12.*,!=3.13.1", Some("3.13")),
            ("^3.10", Some("3.12")),
            ("~3.11", Some("3.11")),
            ("~2.7 || ^3.13", Some("3.13")),
            ("*", Some("3.12")),
            ("<3.9", None),
            ("==3.11.9", Some("3.11.9")),
            ("3.12.4", Some("3.12.4")),
            (">=3.11.2,<3.11.8", Some("3.11.7")),
        ] {
            let choice = choose(None, &[constraint.to_owned()]);
            assert_eq!(choice.as_deref(), chosen, "{constraint}");
        }
    }

    #[test]
    fn a_pinned_version_wins_unless_it_is_a_name() {
        let choice = |pinned| choose(Some(pinned), &[">=3.13".to_owned()]);
        assert_eq!(choice("# Ours.\r\n3.14.1\r\n").as_deref(), Some("3.14.1"));
        assert_eq!(choice("3.13t\n").as_deref(), Some("3.13t"));
        assert_eq!(choice("my-venv\n").as_deref(), Some("3.13"));
        assert_eq!(choice("3.8\n"), None);
    }
}
