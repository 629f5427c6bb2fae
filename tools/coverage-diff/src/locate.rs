//! Which file of this checkout a report means, when it was made in another folder or from an installed copy.
//!
//! Each way of matching the end of a report's path with a real file implies a move of one folder onto another. The
//! move that explains the most files of the report wins, so that one lucky name cannot borrow another file's lines.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::report::Report;

pub struct Checkout<'a> {
    root: String,
    /// Folders that a report's paths are expected to start from, best first, each ending in `/` unless empty.
    expected: Vec<String>,
    by_ending: HashMap<&'a str, Vec<&'a str>>,
}

#[derive(Debug, Default)]
pub struct Located<'a> {
    /// For each file of the report, what it may be. More than one is ambiguous.
    pub files: Vec<Vec<&'a str>>,
    /// The report's source folders, as far as they hold its files.
    pub sources: HashSet<&'a str>,
}

/// A path that starts with `from` in the report starts with `to` here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Move<'r, 'a> {
    from: &'r str,
    to: &'a str,
}

/// One reading of a listed file's name.
struct Reading {
    path: String,
    /// The length of the name within its source folder, if it has one.
    within_source: Option<usize>,
    /// How much of its end must match, unless all of a real file's path does.
    least: usize,
    /// Whether it came from another machine's folders, so that any start may be dropped.
    foreign: bool,
}

impl<'a> Checkout<'a> {
    pub fn new(root: &str, expected: &[String], files: impl Iterator<Item = &'a str>) -> Self {
        let mut by_ending = HashMap::<&str, Vec<&str>>::new();
        for file in files {
            endings(file).for_each(|ending| by_ending.entry(ending).or_default().push(file));
        }
        let root = format!("{}/", normalised(&root.replace('\\', "/")));
        let folder = |name: &String| {
            let name = format!("{}/", normalised(name));
            name.strip_prefix(&root)
                .unwrap_or(&name)
                .trim_start_matches('/')
                .to_owned()
        };
        Self {
            expected: expected.iter().map(folder).chain([String::new()]).collect(),
            root,
            by_ending,
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.by_ending
            .get(path)
            .is_some_and(|files| files.contains(&path))
    }

    pub fn locate(&self, report: &Report) -> Located<'a> {
        let readings: Vec<Vec<Reading>> = report
            .files
            .iter()
            .map(|file| self.readings(&report.sources, &file.name))
            .collect();
        let candidates: Vec<Vec<_>> = readings
            .iter()
            .map(|all| all.iter().flat_map(|it| self.candidates(it)).collect())
            .collect();
        let mut votes = HashMap::<Move<'_, '_>, usize>::new();
        for of_file in &candidates {
            let moves: HashSet<_> = of_file.iter().map(|(_, _, way)| *way).collect();
            moves
                .into_iter()
                .for_each(|way| *votes.entry(way).or_default() += 1);
        }
        let rank = |way: &Move<'_, '_>| {
            let expected = self
                .expected
                .iter()
                .position(|folder| folder == way.to)
                .unwrap_or(usize::MAX);
            (
                votes.get(way).copied(),
                Reverse(way.from.len()),
                Reverse(expected),
            )
        };
        let leader = votes.keys().max_by_key(|way| (rank(way), way.from, way.to));
        let mut located = Located::default();
        for of_file in &candidates {
            let best = of_file.iter().map(|(_, _, way)| rank(way)).max();
            let mut files = Vec::new();
            for (reading, file, way) in of_file.iter().filter(|(_, _, way)| Some(rank(way)) == best)
            {
                // The leading move claims this path, and the checkout lacks it: a generated file with a common name.
                let by_name_alone = !file[way.to.len()..].contains('/');
                if by_name_alone
                    && leader.is_some_and(|top| {
                        reading.path.starts_with(top.from)
                            && rank(top).0 > rank(way).0
                            && !is_installed(way.from)
                    })
                {
                    continue;
                }
                located.sources.extend(
                    reading
                        .within_source
                        .and_then(|length| file.get(..file.len().checked_sub(length)?)),
                );
                files.push(*file);
            }
            files.sort_unstable();
            files.dedup();
            located.files.push(files);
        }
        located
    }

    fn readings(&self, sources: &[String], name: &str) -> Vec<Reading> {
        let name = normalised(name);
        let reading = |path: String, within_source: Option<usize>| {
            let installed = endings(&path)
                .find(|ending| is_installed(&path[..path.len() - ending.len()]))
                .map(str::len);
            if let Some(least) = installed {
                return Reading {
                    path,
                    within_source,
                    least,
                    foreign: false,
                };
            }
            let path = path
                .strip_prefix(&self.root)
                .map_or(&*path, |inside| inside)
                .trim_start_matches("../")
                .to_owned();
            let foreign = is_absolute(&path);
            let two_parts = || endings(&path).rev().nth(1).map_or(path.len(), str::len);
            let least = if foreign {
                within_source.unwrap_or_else(two_parts)
            } else {
                path.len()
            };
            Reading {
                path,
                within_source,
                least,
                foreign,
            }
        };
        if sources.is_empty() || is_absolute(&name) {
            return vec![reading(name, None)];
        }
        sources
            .iter()
            .map(|source| {
                reading(
                    normalised(&format!(
                        "{}/{name}",
                        if source.is_empty() { "." } else { source }
                    )),
                    Some(name.len()),
                )
            })
            .collect()
    }

    fn candidates<'r>(&self, reading: &'r Reading) -> Vec<(&'r Reading, &'a str, Move<'r, 'a>)> {
        let mut found = Vec::new();
        for ending in endings(&reading.path) {
            let long_enough = ending.len() >= reading.least;
            let files = self
                .by_ending
                .get(ending)
                .filter(|_| long_enough || reading.foreign);
            for &file in files
                .into_iter()
                .flatten()
                .filter(|file| long_enough || file.len() == ending.len())
            {
                let way = Move {
                    from: &reading.path[..reading.path.len() - ending.len()],
                    to: &file[..file.len() - ending.len()],
                };
                // A file that also matches one folder further was found under the longer ending.
                if way.to.is_empty() || way.from.rsplit('/').nth(1) != way.to.rsplit('/').nth(1) {
                    found.push((reading, file, way));
                }
            }
        }
        found
    }
}

/// The path, then what follows each `/` in it.
fn endings(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(slash, _)| &path[slash + 1..]))
}

fn is_installed(folder: &str) -> bool {
    folder.ends_with("site-packages/") || folder.ends_with("dist-packages/")
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..3) == Some(":/")
}

fn normalised(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    format!(
        "{}{}",
        if path.starts_with('/') { "/" } else { "" },
        parts.join("/")
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Listed;

    const FILES: [&str; 9] = [
        "m.py",
        "utils.py",
        "src/m.py",
        "src/p/a.py",
        "src/p/b.py",
        "lib/m.py",
        "svc/app/x.py",
        "j/src/main/java/c/A.java",
        "k/src/main/java/d/B.java",
    ];

    #[track_caller]
    fn check(sources: &[&str], names: &[&str], want: &[&str]) {
        let files = names
            .iter()
            .map(|name| Listed {
                name: (*name).into(),
                lines: Default::default(),
            })
            .collect();
        let report = Report {
            sources: sources.iter().map(|it| (*it).into()).collect(),
            files,
        };
        let located = Checkout::new("/here", &[], FILES.into_iter()).locate(&report);
        assert_eq!(
            located
                .files
                .iter()
                .map(|files| files.join(" or "))
                .collect::<Vec<_>>(),
            want
        );
    }

    #[test]
    fn reports_from_elsewhere_are_mapped() {
        check(&["/ci/repo/src"], &["m.py"], &["src/m.py"]);
        check(
            &["D:/a/repo"],
            &["m.py", "src/p/a.py"],
            &["m.py", "src/p/a.py"],
        );
        check(&["/here/src"], &["m.py"], &["src/m.py"]);
        check(&["/app"], &["p/a.py", "m.py"], &["src/p/a.py", "src/m.py"]);
        check(
            &[""],
            &[".tox/lib/site-packages/p/a.py", "m.py"],
            &["src/p/a.py", "m.py"],
        );
        check(&[], &["app/x.py"], &["svc/app/x.py"]);
        check(&[], &["/ci/src/p/../m.py"], &["src/m.py"]);
        check(
            &[],
            &["./c/A.java", "./d/B.java"],
            &["j/src/main/java/c/A.java", "k/src/main/java/d/B.java"],
        );
    }

    #[test]
    fn a_file_never_borrows_a_namesakes_lines() {
        check(&[], &["/usr/lib/site-packages/requests/utils.py"], &[""]);
        check(&["src"], &["utils.py"], &[""]);
        check(
            &["/ci/src"],
            &["p/a.py", "p/b.py", "utils.py"],
            &["src/p/a.py", "src/p/b.py", ""],
        );
        check(
            &["src", "lib"],
            &["m.py", "p/a.py"],
            &["lib/m.py or src/m.py", "src/p/a.py"],
        );
    }
}
