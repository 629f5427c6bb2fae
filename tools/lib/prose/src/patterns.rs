//! Tells whether a comment is a directive, that is, one that a tool acts on.

use std::borrow::Borrow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

use crate::directive_words as words;
use crate::verdict::Reason;

/// The shape that most tools without an entry of their own use, such as `# name: disable=rule` or
/// `# name: off`. Only lower case counts, so that `# TODO: ignore` stays prose.
const COMMON_SHAPE: &str = concat!(
    r"(?m-u)#\s*",
    // The tool's name.
    r"[a-z][-a-z0-9_]*:\s*",
    // What it is told to do.
    r"(disable|enable|ignore|skip|allow|noqa|off|on)",
    // A suffix such as `-next-line`.
    r"([-_][-\w]+)?",
    // Arguments, another comment or the end of the line, but not more words of a sentence.
    r"\s*([=\[(#]|$)",
);

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(BuiltIn::compile);

static FILE_WIDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^#\s*(mypy:|(ruff|flake8):\s*noqa)").expect("a valid pattern")
});

/// The built-in directives as one set, so that each comment is scanned once.
struct BuiltIn {
    patterns: RegexSet,
    /// The reason that goes with each pattern.
    reasons: Vec<Reason>,
}

impl BuiltIn {
    fn compile() -> Self {
        let tools_after_hash = [
            format!(r"{}\s*[:=]", any_of(words::NAMES_BEFORE_COLON_OR_EQUALS)),
            format!(r"{}\s*[:\[]", any_of(words::NAMES_BEFORE_COLON_OR_BRACKET)),
            any_of(words::OTHERS_AFTER_HASH),
        ];
        let tools_anywhere = [
            format!(r"\b{}:\s?[a-z]", any_of(words::NAMES_ANYWHERE_BEFORE_COLON)),
            format!(r"\b{}\b", any_of(words::WORDS_ANYWHERE)),
            any_of(words::OTHERS_ANYWHERE),
        ];
        let table = [
            (Reason::TypeComment, after_hash(words::TYPE_COMMENTS)),
            (Reason::NoqaPragma, after_hash(words::PRAGMAS_AFTER_HASH)),
            (Reason::NoqaPragma, anywhere(words::PRAGMAS_ANYWHERE)),
            (Reason::ToolDirective, after_hash(&tools_after_hash)),
            (Reason::ToolDirective, anywhere(&tools_anywhere)),
            (Reason::ToolDirective, COMMON_SHAPE.to_owned()),
        ];
        let (reasons, patterns): (Vec<Reason>, Vec<String>) = table.into_iter().unzip();
        Self {
            patterns: RegexSet::new(patterns).expect("valid patterns"),
            reasons,
        }
    }

    /// Returns the reason for a directive in `text`. Of several, it is the one declared first.
    fn find(&self, text: &[u8]) -> Option<Reason> {
        // Asking whether any pattern matches is faster than asking which, and usually none does.
        if !self.patterns.is_match(text) {
            return None;
        }
        let matched = self.patterns.matches(text);
        matched.iter().map(|index| self.reasons[index]).min()
    }
}

/// Matches one of `alternatives` straight after a `#`, which may be a second `#` in the comment.
fn after_hash(alternatives: &[impl Borrow<str>]) -> String {
    format!(r"(?im-u)#\s*{}", any_of(alternatives))
}

fn anywhere(alternatives: &[impl Borrow<str>]) -> String {
    format!("(?im-u){}", any_of(alternatives))
}

fn any_of(alternatives: &[impl Borrow<str>]) -> String {
    format!("(?:{})", alternatives.join("|"))
}

/// The built-in directives and a project's own.
#[derive(Debug, Clone, Default)]
pub struct Directives {
    extra: Vec<Regex>,
}

impl Directives {
    /// Adds regular expressions, each searched for in every comment and changed docstring.
    pub fn with_extra(patterns: &[String]) -> Result<Self, regex::Error> {
        let mut extra = Vec::new();
        for pattern in patterns {
            extra.push(Regex::new(pattern)?);
        }
        Ok(Self { extra })
    }

    /// If `text` holds a directive, returns the reason to give when it changes.
    pub(crate) fn find(&self, text: &str) -> Option<Reason> {
        if let Some(reason) = BUILT_IN.find(text.as_bytes()) {
            return Some(reason);
        }
        if self.matches_extra(text) {
            return Some(Reason::ToolDirective);
        }
        None
    }

    /// Whether a line of a docstring holds a directive that a tool may act on even there.
    pub(crate) fn acts_in_a_string(&self, line: &str) -> bool {
        if self.matches_extra(line) {
            return true;
        }
        // Docstrings often mention two directives that are harmless there. Type checkers read real
        // comments only, and a doctest option needs a `>>>`, which has a guard of its own.
        let remainder = line.replace("# type: ignore", "").replace("# doctest:", "");
        self.find(&remainder).is_some()
    }

    fn matches_extra(&self, text: &str) -> bool {
        self.extra
            .iter()
            .any(|pattern| pattern.is_match(text.as_bytes()))
    }
}

/// Whether a comment on its own line applies to the whole file, whatever stands around it.
pub(crate) fn is_file_wide(comment: &str) -> bool {
    // A second `#` could start another directive, which may be about one line.
    FILE_WIDE.is_match(comment.as_bytes()) && comment.matches('#').count() == 1
}
