//! A pattern's text as a tree.

use super::class;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone)]
pub(super) enum Part<'a> {
    /// Ready to go into the expression.
    Regex(String),
    Slash,
    Stars(usize),
    /// The `,` between a brace's alternatives.
    Comma,
    Group {
        opener: Opener,
        parts: Vec<Part<'a>>,
        inner: &'a str,
        after: &'a str,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Opener {
    Brace,
    /// A bare `(`, which is regular-expression syntax, with what it becomes.
    Paren(&'static str),
    /// One of `@?+*!` and a `(`.
    Extglob(char),
}

/// `None` for a pattern that can match nothing. In a `plain` one, a bare name, only `*`, `?` and `\` are special.
pub(super) fn parse(text: &str, plain: bool) -> Result<Option<Vec<Part<'_>>>, String> {
    let mut parser = Parser {
        rest: text,
        open: Vec::new(),
        plain,
        broken: false,
    };
    let parts = parser.sequence()?;
    Ok((!parser.broken).then_some(parts))
}

struct Parser<'a> {
    rest: &'a str,
    open: Vec<Opener>,
    plain: bool,
    broken: bool,
}

fn literal<'a>(text: &str) -> Part<'a> {
    Part::Regex(regex::escape(text))
}

impl<'a> Parser<'a> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Up to the end, or to the mark that closes the innermost group.
    fn sequence(&mut self) -> Result<Vec<Part<'a>>, String> {
        let closer = self
            .open
            .last()
            .map(|opener| if *opener == Opener::Brace { '}' } else { ')' });
        let in_parens = self.open.iter().any(|opener| *opener != Opener::Brace);
        let (mut parts, mut after_class) = (Vec::new(), false);
        while !self.rest.starts_with(|c| Some(c) == closer)
            && let Some(c) = self.next()
        {
            let last_group = if let Some(Part::Group { opener, .. }) = parts.last() {
                Some(*opener)
            } else {
                None
            };
            let opens_extglob = self.rest.starts_with('(') && !self.rest.starts_with("(?");
            let follows_class = std::mem::take(&mut after_class);
            let part = match c {
                '@' | '?' | '+' | '*' | '!' if opens_extglob && self.take("(") => {
                    self.group(Opener::Extglob(c))?
                }
                '*' => match parts.pop_if(|last| matches!(last, Part::Stars(_))) {
                    Some(Part::Stars(before)) => Part::Stars(before + 1),
                    _ => Part::Stars(1),
                },
                '?' if last_group.is_some_and(|opener| opener != Opener::Brace) => {
                    Part::Regex("?".into())
                }
                '?' if parts.is_empty() && closer == Some(')') => literal("?"),
                // One UTF-16 unit, so not an emoji.
                '?' => Part::Regex(r"[^/\x{10000}-\x{10FFFF}]".into()),
                '\\' => self.escape()?,
                _ if self.plain => literal(&c.to_string()),
                '/' => Part::Slash,
                '+' if !parts.is_empty()
                    && (last_group.is_some() || follows_class || in_parens) =>
                {
                    Part::Regex("+".into())
                }
                '|' => Part::Regex("|".into()),
                ',' if closer == Some('}') => Part::Comma,
                '"' => {
                    let (quoted, rest) = self.rest.split_once('"').unwrap_or((self.rest, ""));
                    self.rest = rest;
                    literal(quoted)
                }
                '[' if let Some((regex, rest)) = class::read(self.rest) => {
                    (self.rest, after_class) = (rest, true);
                    self.broken |= regex.is_none();
                    Part::Regex(regex.unwrap_or_default())
                }
                '{' if let Some((ends, rest)) = self
                    .rest
                    .split_once('}')
                    .filter(|(it, _)| it.contains("..") && !it.contains('{')) =>
                {
                    (self.rest, after_class) = (rest, true);
                    Part::Regex(class::range(ends))
                }
                '{' => self.group(Opener::Brace)?,
                '(' if self.rest.contains(')') => {
                    let special = ["(?:", "(?!", "(?="]
                        .into_iter()
                        .find(|opener| self.take(&opener[1..]));
                    self.group(Opener::Paren(special.unwrap_or("(?:")))?
                }
                _ => literal(&c.to_string()),
            };
            parts.push(part);
        }
        Ok(parts)
    }

    fn group(&mut self, opener: Opener) -> Result<Part<'a>, String> {
        if self.open.len() == MAX_DEPTH {
            return Err(format!("it nests over {MAX_DEPTH} deep; flatten it"));
        }
        let start = self.rest;
        self.open.push(opener);
        let parts = self.sequence()?;
        self.open.pop();
        let inner = &start[..start.len() - self.rest.len()];
        self.broken |= self.next().is_none();
        Ok(Part::Group {
            opener,
            parts,
            inner,
            after: self.rest,
        })
    }

    /// A backslash reaches the regular expression, where a letter after it has a meaning of its own.
    fn escape(&mut self) -> Result<Part<'a>, String> {
        Ok(match self.next() {
            None => literal("\\"),
            Some('/') => Part::Slash,
            Some(c @ ('d' | 'D' | 'w' | 'W' | 's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v')) => {
                Part::Regex(format!("\\{c}"))
            }
            Some(c @ ('b' | 'B' | 'c' | 'x' | 'u' | '0'..='9')) => {
                return Err(format!(
                    "`\\{c}` is an escape there; write folders with `/`"
                ));
            }
            Some(c) => literal(&c.to_string()),
        })
    }
}
