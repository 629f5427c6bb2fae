//! The glob dialect of dorny/paths-filter, which is picomatch's with `dot: true`, as regular expressions.
//!
//! Paths come from git, so none has an empty, `.` or `..` part, and the dialect's guards against those are left out.

mod class;
mod emit;
mod parse;

const MAX_BYTES: usize = 4096;

#[derive(Debug, Clone)]
pub struct Pattern {
    /// As written. A path that is spelled the same always matches.
    pub text: String,
    pub line: usize,
    pub negated: bool,
    /// Without the negation. `None` where picomatch builds a broken expression, which matches nothing.
    pub(crate) regex: Option<String>,
}

impl Pattern {
    pub fn new(text: &str, line: usize) -> Result<Self, String> {
        if text.is_empty() || text.len() > MAX_BYTES {
            return Err(format!(
                "a pattern must have 1 to {MAX_BYTES} bytes; remove or shorten this one"
            ));
        }
        let mut body = text.strip_prefix("./").unwrap_or(text);
        let mut negated = false;
        while let Some(rest) = body.strip_prefix('!').filter(|rest| !rest.starts_with('(')) {
            (body, negated) = (rest, !negated);
        }
        let regex = match any_depth_extensions(text) {
            Some(regex) => Some(regex),
            None => parse::parse(
                body.trim_start_matches("./"),
                !text.starts_with(['*', '!'])
                    && !text
                        .trim_start_matches("./")
                        .contains(['/', '(', ')', '[', ']', '{', '}', '"']),
            )
            .map_err(|why| format!("the pattern {text:?} cannot be translated: {why}"))?
            .map(|parts| emit::whole(&parts)),
        };
        Ok(Self {
            text: text.into(),
            line,
            negated,
            regex: regex.map(|regex| format!("^(?:{regex})$")),
        })
    }

    /// On GitHub it matches only a path that is spelled like it.
    pub fn is_dead(&self) -> bool {
        self.regex.is_none()
    }
}

/// `**.py` crosses folders, although `**.{js,ts}` and `src/**.py` do not.
fn any_depth_extensions(text: &str) -> Option<String> {
    let extensions = text
        .strip_prefix("./")
        .unwrap_or(text)
        .strip_prefix("**.")?;
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    extensions
        .split('.')
        .all(is_word)
        .then(|| format!(r"{}\.{}", emit::ANY_DEPTH, regex::escape(extensions)))
}
