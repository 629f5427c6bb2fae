//! The comments that tools act on.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};

use crate::Reason;

/// Tools that look for their word straight after a `#`, which may be a second `#` in the comment.
const AFTER_HASH: [(Reason, &str); 3] = [
    (Reason::TypeComment, r"type\s*:"),
    (
        Reason::NoqaPragma,
        r"noqa|pragma(\b|no)|(ruff|fmt|mypy|pyright)\s*:",
    ),
    (
        Reason::ToolDirective,
        r"(flake8|coverage|covdefaults)\s*[:=]|(ty|zuban|basedpyright|pyrefly|pytype|cython|distutils|nuitka[-\w]*|autopep8|autoflake|pyupgrade|pycln|docformatter|darglint|pydoclint|numpydoc|deptry|vulture|refurb|sourcery|skipcq|doctest|xdoctest|ufmt|usort|mutmut|crosshair|tach|fixit|lgtm|codeql|nopycln)\s*[:\[]|pythran\s+(export|include)|omp\s+(parallel|for|section|task|critical|atomic|barrier|single)|numpydoc\s+ignore|(pyre|lint|tach)-(ignore|fixme|strict|unsafe|placeholder)|noinspection\b|no-?cov(er)?\b|no\s+(cov|cover|branch)\s*(#|$)|no(pep8|reorder|lint|test)\b|@(manual|nolint|generated)\b",
    ),
];

/// Tools that search the whole comment, or the whole line.
const ANYWHERE: [(Reason, &str); 2] = [
    (Reason::NoqaPragma, r"\bisort\s*:|\bpragma\s*:"),
    (
        Reason::ToolDirective,
        r"\b(pylint|yapf|gitleaks|codespell|cspell|spell-?checker|spellchecker|typos|trufflehog|checkov|trivy|devskim|bearer|ggshield):\s?[a-z]|\bpylint\s*:|\b(nosec|nosonar|nosem|nosemgrep|ggignore|deepcode ignore|lcov_excl_\w+)\b|\[\[\[(cog|end)",
    ),
];

/// The shape that most other tools use, such as `# name: disable=rule` or `# name: off`.
const BY_SHAPE: &str = r"(?-u)#\s*[a-z][-a-z0-9_]*:\s*(disable|enable|ignore|skip|allow|noqa|off|on)([-_][-\w]+)?\s*([=\[(#]|$)";

static BUILT_IN: LazyLock<(Vec<Reason>, RegexSet)> = LazyLock::new(|| {
    let after_hash = AFTER_HASH.map(|(reason, words)| (reason, format!(r"(?im-u)#\s*({words})")));
    let anywhere = ANYWHERE.map(|(reason, words)| (reason, format!("(?im-u){words}")));
    let by_shape = [(Reason::ToolDirective, format!("(?m){BY_SHAPE}"))];
    let (reasons, patterns): (Vec<_>, Vec<_>) = after_hash
        .into_iter()
        .chain(anywhere)
        .chain(by_shape)
        .unzip();
    (reasons, RegexSet::new(patterns).expect("valid patterns"))
});

static FILE_WIDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^#\s*(mypy:|(ruff|flake8):\s*noqa)").expect("a valid pattern")
});

/// The built-in directives and a project's own.
#[derive(Debug, Clone, Default)]
pub struct Directives {
    extra: Vec<Regex>,
}

impl Directives {
    /// Adds regular expressions, each searched for in every comment and changed docstring.
    pub fn with_extra(patterns: &[String]) -> Result<Self, regex::Error> {
        Ok(Self {
            extra: patterns
                .iter()
                .map(|pattern| Regex::new(pattern))
                .collect::<Result<_, _>>()?,
        })
    }

    /// The reason to give if `text`, which holds a directive, changes.
    pub(crate) fn find(&self, text: &str) -> Option<Reason> {
        let (reasons, patterns) = &*BUILT_IN;
        let text = text.as_bytes();
        if patterns.is_match(text) {
            return patterns
                .matches(text)
                .iter()
                .map(|index| reasons[index])
                .min();
        }
        self.extra
            .iter()
            .any(|pattern| pattern.is_match(text))
            .then_some(Reason::ToolDirective)
    }

    /// Docstrings often mention two that cannot act there: type checkers read real comments only, and a doctest
    /// option needs a `>>>`, which has its own guard.
    pub(crate) fn acts_in_a_string(&self, line: &str) -> bool {
        self.extra
            .iter()
            .any(|pattern| pattern.is_match(line.as_bytes()))
            || self
                .find(&line.replace("# type: ignore", "").replace("# doctest:", ""))
                .is_some()
    }
}

/// Whether a comment on its own line applies to the whole file, whatever stands around it.
pub(crate) fn is_file_wide(comment: &str) -> bool {
    FILE_WIDE.is_match(comment.as_bytes()) && comment.matches('#').count() == 1
}
