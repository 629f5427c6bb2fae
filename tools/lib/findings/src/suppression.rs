//! `# gatewright: ignore[RULE]`, the comment that hides the findings of a rule at one place.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::comments;
use crate::comments::layout::{Comment, Placement};
use crate::finding::Finding;
use crate::rule::{BAD_SUPPRESSION, Rule, RuleSet};
use crate::source::Source;
use crate::wording;

const PREFIX: &str = "gatewright";
const VERB: &str = "ignore";
/// Before a list of rules, these show that the author meant a suppression. All but the first
/// come from other linters.
const LIKELY_VERBS: [&str; 6] = [VERB, "allow", "disable", "noqa", "skip", "suppress"];
const COMMENT_MARKERS: [char; 2] = ['#', '/'];

/// A quick test that spares most files the search for their comments.
pub fn may_hold_suppression(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'g', b'G', bytes).any(|start| {
        let word = bytes.get(start..start + PREFIX.len());
        word.is_some_and(|word| word.eq_ignore_ascii_case(PREFIX.as_bytes()))
    })
}

/// The suppressions of any number of files.
#[derive(Debug, Default)]
pub struct Suppressions {
    /// The lines on which a rule is hidden, by file and then by the rule's id.
    hidden: HashMap<String, HashMap<&'static str, Lines>>,
    /// A finding for each suppression that is not written correctly.
    pub(crate) mistakes: Vec<Finding>,
}

impl Suppressions {
    /// Reads the suppressions of one file. If its extension does not tell its language, it is
    /// read like a file with `usual_extension`.
    pub fn scan(&mut self, file: &str, source: &Source, usual_extension: &str, rules: RuleSet) {
        if !may_hold_suppression(source.text()) {
            return;
        }
        let layout = comments::find(file, source, usual_extension);
        let mut hidden: HashMap<&'static str, Vec<RangeInclusive<usize>>> = HashMap::new();
        for (comment, lines) in layout.subjects() {
            for named in rules_named_by(comment, rules) {
                match named {
                    Ok(rule) => hidden.entry(rule.id).or_default().push(lines.clone()),
                    Err(Mistake { problem, fix }) => {
                        let finding = Finding::new(BAD_SUPPRESSION, file, comment.line, problem);
                        self.mistakes.push(finding.with_fix(fix));
                    }
                }
            }
        }
        let by_rule = hidden.into_iter().map(|(id, all)| (id, Lines::new(all)));
        self.hidden.insert(file.to_owned(), by_rule.collect());
    }

    pub(crate) fn hide(&self, finding: &Finding) -> bool {
        self.hidden
            .get(&finding.file)
            .and_then(|by_rule| by_rule.get(finding.rule.id))
            .is_some_and(|lines| lines.contains(finding.line))
    }
}

/// A set of line numbers, as sorted ranges that do not overlap.
#[derive(Debug)]
struct Lines(Vec<RangeInclusive<usize>>);

impl Lines {
    fn new(mut ranges: Vec<RangeInclusive<usize>>) -> Self {
        ranges.sort_by_key(|range| *range.start());
        let mut merged: Vec<RangeInclusive<usize>> = Vec::new();
        for range in ranges {
            match merged.last_mut() {
                Some(last) if range.start() <= last.end() => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => merged.push(range),
            }
        }
        Self(merged)
    }

    fn contains(&self, line: usize) -> bool {
        let index = self.0.partition_point(|range| *range.end() < line);
        self.0.get(index).is_some_and(|range| range.contains(&line))
    }
}

/// What is wrong with a suppression.
struct Mistake {
    problem: String,
    fix: String,
}

impl Mistake {
    fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            fix: fix.into(),
        }
    }
}

/// Each rule that the comment suppresses, and each mistake in it. An ordinary comment has neither.
fn rules_named_by(comment: &Comment<'_>, rules: RuleSet) -> Vec<Result<&'static Rule, Mistake>> {
    const HOW_TO_WRITE: &str = "write it as `gatewright: ignore[RULE]`";

    let mut named = Vec::new();
    for directive in directives_in(comment.text) {
        match directive {
            _ if comment.placement == Placement::NotAllowed => named.push(Err(Mistake::new(
                "Gherkin reads this suppression as part of the line's text",
                "move it to a line of its own, above this one",
            ))),
            Directive::Malformed => named.push(Err(Mistake::new(
                "this suppression is malformed",
                HOW_TO_WRITE,
            ))),
            Directive::Ignore(ids) if ids.is_empty() => named.push(Err(Mistake::new(
                "this suppression names no rule",
                HOW_TO_WRITE,
            ))),
            Directive::Ignore(ids) => named.extend(ids.iter().map(|id| look_up(id, rules))),
        }
    }
    named
}

fn look_up(id: &str, rules: RuleSet) -> Result<&'static Rule, Mistake> {
    match rules.find(id) {
        Some(rule) if rule == BAD_SUPPRESSION => Err(Mistake::new(
            format!("{} cannot be suppressed", rule.id),
            "remove it from the list",
        )),
        Some(rule) => Ok(rule),
        None => Err(Mistake::new(
            format!("this suppression names the rule {id:.80}, which does not exist"),
            rules.suggest(id),
        )),
    }
}

enum Directive<'a> {
    /// A well-formed suppression, with the ids between its brackets.
    Ignore(Vec<&'a str>),
    Malformed,
}

/// A directive starts a comment, or follows another tool's, as in `# noqa  # gatewright: ...`.
fn directives_in(comment: &str) -> Vec<Directive<'_>> {
    let mut directives = Vec::new();
    let mut previous_part = "";
    for part in comment.split(COMMENT_MARKERS) {
        // A marker that touches other text is quoted, or is part of a path.
        let marker_stands_free =
            previous_part.is_empty() || previous_part.ends_with(char::is_whitespace);
        if marker_stands_free && let Some(directive) = parse_directive(part) {
            directives.push(directive);
        }
        previous_part = part;
    }
    directives
}

/// Returns `None` for prose, such as "Gatewright ignores this job".
fn parse_directive(text: &str) -> Option<Directive<'_>> {
    let (prefix, rest) = split_word(text);
    if !prefix.eq_ignore_ascii_case(PREFIX) {
        return None;
    }
    let has_colon = rest.starts_with(':');
    let (verb, rest) = split_word(rest.trim_start_matches([':', '-']));
    if !has_colon || !verb.eq_ignore_ascii_case(VERB) {
        let has_list = rest.starts_with(['[', '(', '=']);
        let is_meant = has_list && wording::closest(verb, LIKELY_VERBS).is_some();
        return is_meant.then_some(Directive::Malformed);
    }
    if rest.is_empty() {
        return Some(Directive::Ignore(Vec::new()));
    }
    // What follows the closing bracket is free text, for the author's reason.
    let Some((list, _)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
        return Some(Directive::Malformed);
    };
    let ids = list.split(',').map(str::trim).filter(|id| !id.is_empty());
    Some(Directive::Ignore(ids.collect()))
}

/// Splits off the leading letters, and drops the white space around them.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let rest = text.trim_start_matches(char::is_alphabetic);
    (&text[..text.len() - rest.len()], rest.trim_start())
}
