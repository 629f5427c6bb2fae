//! Reads the string, character and regex literals of Rust, Java, Kotlin and JavaScript.

use super::escapes::unescape;
use super::language::Language;
use super::token::Kind;

/// Templates nest, and the search for their end recurses, so their depth is limited.
const MAX_TEMPLATE_DEPTH: usize = 32;
/// This is how a raw string in Kotlin writes a plain `$`.
const KOTLIN_DOLLAR: &str = "${'$'}";

pub(super) struct Literal {
    pub kind: Kind<'static>,
    /// How many bytes of source it takes up.
    pub length: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quote {
    Single,
    Double,
    Triple,
    Backtick,
}

/// One kind of string in one language.
#[derive(Clone, Copy)]
struct Style {
    quote: Quote,
    language: Language,
}

/// What lies between a string's quotes.
struct Body<'a> {
    text: &'a str,
    interpolates: bool,
}

/// Reads the string or character that `text` starts with, if it starts with a complete one.
pub(super) fn string(text: &str, language: Language) -> Option<Literal> {
    let quote = match (text.as_bytes(), language) {
        ([b'r', b'"' | b'#', ..] | [b'b', b'r', b'"' | b'#', ..], Language::Rust) => {
            return rust_raw_string(text);
        }
        ([b'"', b'"', b'"', ..], Language::Java | Language::Kotlin) => Quote::Triple,
        ([b'"', ..], _) => Quote::Double,
        ([b'\'', ..], Language::Rust) if is_lifetime(text) => return None,
        ([b'\'', ..], _) => Quote::Single,
        ([b'`', ..], Language::JavaScript) => Quote::Backtick,
        _ => return None,
    };
    let style = Style { quote, language };
    let delimiter = style.delimiter();
    let body = style.body(&text[delimiter.len()..], 0)?;
    let value = if body.interpolates {
        None
    } else {
        Some(style.decode(body.text))
    };
    Some(Literal {
        kind: Kind::Text(value),
        length: body.text.len() + 2 * delimiter.len(),
    })
}

/// Tells Rust's `'a` from `'a'` and `'\n'`.
fn is_lifetime(text: &str) -> bool {
    !text.starts_with("'\\") && text.chars().nth(2) != Some('\'')
}

/// Reads a string such as `r#"..."#`, which ends in as many `#` as it starts with.
fn rust_raw_string(text: &str) -> Option<Literal> {
    let after_prefix = text.trim_start_matches(['b', 'r']);
    let after_hashes = after_prefix.trim_start_matches('#');
    let hashes = &after_prefix[..after_prefix.len() - after_hashes.len()];
    let closer = format!("\"{hashes}");
    let (value, rest) = after_hashes.strip_prefix('"')?.split_once(&closer)?;
    Some(Literal {
        kind: Kind::Text(Some(value.into())),
        length: text.len() - rest.len(),
    })
}

impl Style {
    fn delimiter(self) -> &'static str {
        match self.quote {
            Quote::Single => "'",
            Quote::Double => "\"",
            Quote::Triple => "\"\"\"",
            Quote::Backtick => "`",
        }
    }

    /// In a raw string, a backslash is plain text.
    fn is_raw(self) -> bool {
        self.language == Language::Kotlin && self.quote == Quote::Triple
    }

    fn may_span_lines(self) -> bool {
        match self.quote {
            Quote::Single => false,
            Quote::Double => self.language == Language::Rust,
            Quote::Triple | Quote::Backtick => true,
        }
    }

    /// Finds the closing quote in `text`, which starts after the opening one. `depth` is the number
    /// of templates that enclose this string.
    fn body(self, text: &str, depth: usize) -> Option<Body<'_>> {
        let has_dollar_names = self.language == Language::Kotlin && self.quote != Quote::Single;
        let has_dollar_braces = has_dollar_names || self.quote == Quote::Backtick;
        let mut interpolates = false;
        let mut at = 0;
        loop {
            match text.as_bytes().get(at..)? {
                rest if self.ends_at(rest) => {
                    let text = &text[..at];
                    return Some(Body { text, interpolates });
                }
                [] => return None,
                [b'\n', ..] if !self.may_span_lines() => return None,
                [b'\\', ..] if !self.is_raw() => at += 2,
                rest if rest.starts_with(KOTLIN_DOLLAR.as_bytes()) => at += KOTLIN_DOLLAR.len(),
                [b'$', b'{', ..] if has_dollar_braces => {
                    interpolates = true;
                    at += 2;
                    at += embedded_code_length(&text[at..], self.language, depth)?;
                }
                [b'$', next, ..] if has_dollar_names && next.is_ascii_alphabetic() => {
                    interpolates = true;
                    at += 1;
                }
                _ => at += 1,
            }
        }
    }

    fn ends_at(self, rest: &[u8]) -> bool {
        // A raw string may end in four or more quotes, of which the last three close it.
        rest.starts_with(self.delimiter().as_bytes())
            && !(self.is_raw() && rest.starts_with(b"\"\"\"\""))
    }

    fn decode(self, body: &str) -> String {
        if self.is_raw() {
            body.replace(KOTLIN_DOLLAR, "$")
        } else if self.quote == Quote::Triple {
            unescape(&without_margin(body), self.language)
        } else {
            unescape(body, self.language)
        }
    }
}

/// Returns the length of the code that follows `${`, with its closing `}`.
fn embedded_code_length(text: &str, language: Language, depth: usize) -> Option<usize> {
    if depth >= MAX_TEMPLATE_DEPTH {
        return None;
    }
    let mut open_braces = 1;
    let mut at = 0;
    while open_braces > 0 {
        let byte = *text.as_bytes().get(at)?;
        at += 1;
        match byte {
            b'{' => open_braces += 1,
            b'}' => open_braces -= 1,
            b'`' => {
                let quote = Quote::Backtick;
                let template = Style { quote, language }.body(&text[at..], depth + 1)?;
                at += template.text.len() + 1;
            }
            // A brace in a string does not count, so a string that ends on this line is skipped.
            b'"' | b'\'' => {
                let line = text[at..].lines().next().unwrap_or_default();
                if let Some(length) = line.find(char::from(byte)) {
                    at += length + 1;
                }
            }
            _ => {}
        }
    }
    Some(at)
}

/// A Java text block starts on its second line, and loses the indentation that its lines share.
fn without_margin(body: &str) -> String {
    let lines: Vec<&str> = body.split('\n').skip(1).collect();
    let mut margin = usize::MAX;
    for (index, line) in lines.iter().enumerate() {
        // A blank line does not count, unless it is the one with the closing quotes.
        if !line.trim().is_empty() || index + 1 == lines.len() {
            margin = margin.min(line.len() - line.trim_start().len());
        }
    }
    let trimmed: Vec<&str> = lines
        .iter()
        .map(|line| line.get(margin..).unwrap_or_default().trim_end())
        .collect();
    trimmed.join("\n")
}

/// Reads a JavaScript literal such as `/pay \d+/i` from the start of `text`.
pub(super) fn regex(text: &str) -> Option<Literal> {
    let end = closing_slash(text)?;
    let mut pattern = String::new();
    let mut length = end + 1;
    for flag in text[end + 1..]
        .chars()
        .take_while(char::is_ascii_alphabetic)
    {
        length += 1;
        // These are the flags that have an inline form.
        if matches!(flag, 'i' | 'm' | 's') {
            pattern += &format!("(?{flag})");
        }
    }
    pattern += &text[1..end];
    Some(Literal {
        kind: Kind::Regex(pattern),
        length,
    })
}

/// Finds the first `/` after the opening one that is neither escaped nor in a character class.
fn closing_slash(text: &str) -> Option<usize> {
    let mut in_class = false;
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        match c {
            '\n' => return None,
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' => in_class = true,
            ']' => in_class = false,
            '/' if !in_class => return Some(at),
            _ => {}
        }
    }
    None
}
