//! Reads a pattern's text into a tree.

use super::class;

const MAX_DEPTH: usize = 32;

/// What `?` matches. In JavaScript that is one UTF-16 unit, so it is never an emoji.
const ONE_CHARACTER: &str = r"[^/\x{10000}-\x{10FFFF}]";

#[derive(Debug, Clone)]
pub(super) enum Part<'a> {
    /// This text goes into the regular expression as it is.
    Regex(String),
    Slash,
    /// A run of this many `*`.
    Stars(usize),
    /// The `,` between a brace's alternatives.
    Comma,
    Group(Group<'a>),
}

/// A part of the pattern in braces or parentheses.
#[derive(Debug, Clone)]
pub(super) struct Group<'a> {
    pub opener: Opener,
    pub parts: Vec<Part<'a>>,
    /// The pattern's text between the group's two ends.
    pub text_inside: &'a str,
    /// All of the pattern's text after the group.
    pub text_after: &'a str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Opener {
    Brace,
    /// A bare `(`, which is regular-expression syntax. This holds its opening in the expression.
    Paren(&'static str),
    /// An extended glob such as `+(a|b)`. This holds the `@`, `?`, `+`, `*` or `!` before the `(`.
    Extglob(char),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Full,
    /// Only `*`, `?` and `\` are special.
    BareName,
}

#[derive(Debug)]
pub(super) enum ParseError {
    /// A group is never closed, or a class is invalid. picomatch accepts the pattern, but builds an
    /// expression that matches nothing.
    Broken,
    /// The pattern may work in picomatch, but it cannot be translated. The text says what to do.
    Unsupported(String),
}

pub(super) fn parse(text: &str, syntax: Syntax) -> Result<Vec<Part<'_>>, ParseError> {
    let mut parser = Parser {
        rest: text,
        open_groups: Vec::new(),
        syntax,
        follows_class: false,
        is_broken: false,
    };
    let parts = parser.sequence()?;
    if parser.is_broken {
        return Err(ParseError::Broken);
    }
    Ok(parts)
}

struct Parser<'a> {
    /// The text that is not read yet.
    rest: &'a str,
    /// The groups around the current position, outermost first.
    open_groups: Vec<Opener>,
    syntax: Syntax,
    /// Whether the last thing read was a character class.
    follows_class: bool,
    /// Reading goes on after this is set, so that unsupported syntax further on is still reported.
    is_broken: bool,
}

impl<'a> Parser<'a> {
    /// Reads parts up to the end of the text, or to the character that closes the innermost group.
    fn sequence(&mut self) -> Result<Vec<Part<'a>>, ParseError> {
        let closer = self.closer();
        let mut parts = Vec::new();
        while self.rest.chars().next() != closer
            && let Some(first) = self.next_char()
        {
            let part = self.part(first, parts.last())?;
            match (parts.last_mut(), part) {
                (Some(Part::Stars(count)), Part::Stars(more)) => *count += more,
                (_, part) => parts.push(part),
            }
        }
        self.follows_class = false;
        Ok(parts)
    }

    /// Reads the part that starts with the character `first`, which is already consumed.
    fn part(&mut self, first: char, previous: Option<&Part<'a>>) -> Result<Part<'a>, ParseError> {
        let follows_class = std::mem::take(&mut self.follows_class);
        let paren_is_next = self.rest.starts_with('(') && !self.rest.starts_with("(?");
        let part = match first {
            '@' | '?' | '+' | '*' | '!' if paren_is_next => {
                self.skip("(");
                self.group(Opener::Extglob(first))?
            }
            '*' => Part::Stars(1),
            '?' => self.question_mark(previous),
            '\\' => self.escape()?,
            _ if self.syntax == Syntax::BareName => literal(first),
            '/' => Part::Slash,
            // picomatch lets these two through to the regular expression.
            '+' if follows_class || self.plus_repeats(previous) => Part::Regex("+".into()),
            '|' => Part::Regex("|".into()),
            ',' if self.closer() == Some('}') => Part::Comma,
            '"' => self.quoted_text(),
            '[' => self.class(),
            '{' => self.braces()?,
            '(' if self.rest.contains(')') => self.parentheses()?,
            _ => literal(first),
        };
        Ok(part)
    }

    fn question_mark(&self, previous: Option<&Part<'a>>) -> Part<'a> {
        match previous {
            // After a closing parenthesis, it makes that group optional.
            Some(Part::Group(group)) if group.opener != Opener::Brace => Part::Regex("?".into()),
            // Straight after an opening parenthesis, it stands for itself.
            None if self.closer() == Some(')') => literal('?'),
            _ => Part::Regex(ONE_CHARACTER.into()),
        }
    }

    /// Whether a `+` means "one or more", as it does after a group or anywhere inside parentheses.
    fn plus_repeats(&self, previous: Option<&Part<'a>>) -> bool {
        match previous {
            None => false,
            Some(Part::Group(_)) => true,
            Some(_) => self
                .open_groups
                .iter()
                .any(|opener| *opener != Opener::Brace),
        }
    }

    /// Reads what follows a backslash. picomatch passes the pair on to the regular expression,
    /// where some letters have a meaning of their own.
    fn escape(&mut self) -> Result<Part<'a>, ParseError> {
        let Some(escaped) = self.next_char() else {
            return Ok(literal('\\'));
        };
        match escaped {
            '/' => Ok(Part::Slash),
            'd' | 'D' | 'w' | 'W' | 's' | 'S' | 'n' | 'r' | 't' | 'f' | 'v' => {
                Ok(Part::Regex(format!("\\{escaped}")))
            }
            'b' | 'B' | 'c' | 'x' | 'u' | '0'..='9' => Err(ParseError::Unsupported(format!(
                "`\\{escaped}` is an escape there; write folders with `/`"
            ))),
            _ => Ok(literal(escaped)),
        }
    }

    /// Reads what follows a `"`. Nothing is special up to the next one, or to the end.
    fn quoted_text(&mut self) -> Part<'a> {
        let (quoted, rest) = self.rest.split_once('"').unwrap_or((self.rest, ""));
        self.rest = rest;
        Part::Regex(regex::escape(quoted))
    }

    /// Reads what follows a `[`. If it is never closed, the bracket stands for itself.
    fn class(&mut self) -> Part<'a> {
        let Some(class) = class::read(self.rest) else {
            return literal('[');
        };
        self.rest = class.rest;
        self.follows_class = true;
        if class.regex.is_none() {
            self.is_broken = true;
        }
        Part::Regex(class.regex.unwrap_or_default())
    }

    /// Reads what follows a `{`: a range such as `{1..3}`, or alternatives such as `{a,b}`.
    fn braces(&mut self) -> Result<Part<'a>, ParseError> {
        if let Some((inside, rest)) = self.rest.split_once('}')
            && inside.contains("..")
            && !inside.contains('{')
        {
            self.rest = rest;
            self.follows_class = true;
            return Ok(Part::Regex(class::range(inside)));
        }
        self.group(Opener::Brace)
    }

    /// Reads what follows a bare `(`: a look-ahead, or else a group that captures nothing.
    fn parentheses(&mut self) -> Result<Part<'a>, ParseError> {
        let opening = if self.skip("?!") {
            "(?!"
        } else if self.skip("?=") {
            "(?="
        } else {
            self.skip("?:");
            "(?:"
        };
        self.group(Opener::Paren(opening))
    }

    /// Reads the contents of a group that was just opened, and its closing character.
    fn group(&mut self, opener: Opener) -> Result<Part<'a>, ParseError> {
        if self.open_groups.len() == MAX_DEPTH {
            let why = format!("it nests over {MAX_DEPTH} deep; flatten it");
            return Err(ParseError::Unsupported(why));
        }
        let start = self.rest;
        self.open_groups.push(opener);
        let parts = self.sequence()?;
        self.open_groups.pop();
        let text_inside = &start[..start.len() - self.rest.len()];
        let is_closed = self.next_char().is_some();
        if !is_closed {
            self.is_broken = true;
        }
        Ok(Part::Group(Group {
            opener,
            parts,
            text_inside,
            text_after: self.rest,
        }))
    }

    /// Returns the character that closes the innermost group, or `None` outside all groups.
    fn closer(&self) -> Option<char> {
        match self.open_groups.last()? {
            Opener::Brace => Some('}'),
            Opener::Paren(_) | Opener::Extglob(_) => Some(')'),
        }
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Consumes `prefix` if it comes next, and returns whether it did.
    fn skip(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }
}

fn literal<'a>(character: char) -> Part<'a> {
    Part::Regex(regex::escape(&character.to_string()))
}
