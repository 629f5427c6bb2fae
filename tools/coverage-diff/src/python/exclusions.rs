//! The statements that coverage.py's exclusion patterns take out: a match covers its statement, a header's block,
//! and a whole decorated definition.

use fancy_regex::Regex;
use gw_python::{Lines, Statements};

pub(super) fn excluded(text: &str, statements: &Statements<'_>, patterns: &[Regex]) -> Vec<bool> {
    let all = &statements.all;
    let mut excluded = vec![false; all.len()];
    let matches: Vec<_> = patterns
        .iter()
        .flat_map(|pattern| pattern.find_iter(text).map_while(Result::ok))
        .collect();
    if matches.is_empty() {
        return excluded;
    }
    let lines = Lines::new(text);
    for found in matches {
        let first = all.partition_point(|it| *it.lines.end() < lines.line_of(found.start()));
        let end = all.partition_point(|it| *it.lines.start() <= lines.line_of(found.end()));
        excluded[first..end].fill(true);
    }
    let mut start = 0;
    while start < all.len() {
        let decorators = all[start..]
            .iter()
            .take_while(|it| statements.code(it).first() == Some(&"@"))
            .count();
        let mut end = all.len().min(start + decorators + 1);
        if excluded[start..end].contains(&true) {
            end += all[end..]
                .iter()
                .take_while(|it| it.depth > all[start].depth)
                .count();
            excluded[start..end].fill(true);
        }
        start = end;
    }
    excluded
}
