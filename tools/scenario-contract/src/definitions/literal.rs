//! String, character and regular-expression literals, decoded by each language's rules.

use super::lexer::{Kind, Language};

/// Templates nest, and so does the search for their end.
const MAX_DEPTH: usize = 32;

/// The literal at the start of `text`, and its length. `starts_value` tells a regex from a division.
pub(super) fn read(
    text: &str,
    language: Language,
    starts_value: bool,
) -> Option<(Kind<'static>, usize)> {
    use Language::{Java, JavaScript, Kotlin, Rust};
    let string = |fence: &str, raw: bool| {
        let (body, interpolates) = body(&text[fence.len()..], fence, raw, language, 0)?;
        let indented = if language == Java && fence.len() == 3 {
            without_margin(body)
        } else {
            body.into()
        };
        let value = if raw {
            indented.replace("${'$'}", "$")
        } else {
            unescape(&indented, language)
        };
        Some((
            Kind::Text((!interpolates).then_some(value)),
            body.len() + 2 * fence.len(),
        ))
    };
    match (text.as_bytes(), language) {
        ([b'r', b'"' | b'#', ..] | [b'b', b'r', b'"' | b'#', ..], Rust) => {
            let after_prefix = text.trim_start_matches(['b', 'r']);
            let inner = after_prefix.trim_start_matches('#');
            let closer = format!("\"{}", &after_prefix[..after_prefix.len() - inner.len()]);
            let (value, rest) = inner.strip_prefix('"')?.split_once(&closer)?;
            Some((Kind::Text(Some(value.into())), text.len() - rest.len()))
        }
        ([b'"', b'"', b'"', ..], Java | Kotlin) => string("\"\"\"", language == Kotlin),
        ([b'"', ..], _) => string("\"", false),
        // Anything else after a quote is a lifetime.
        ([b'\'', second, ..], Rust) if *second != b'\\' && text.chars().nth(2) != Some('\'') => {
            None
        }
        ([b'\'', ..], _) => string("'", false),
        ([b'`', ..], JavaScript) => string("`", false),
        ([b'/', ..], JavaScript) if starts_value => regex(text),
        _ => None,
    }
}

/// Up to the closing fence, and whether it interpolates.
fn body<'a>(
    text: &'a str,
    fence: &str,
    raw: bool,
    language: Language,
    depth: usize,
) -> Option<(&'a str, bool)> {
    let has_templates = fence == "`" || (language == Language::Kotlin && fence != "'");
    let spans_lines =
        fence.len() == 3 || fence == "`" || (language == Language::Rust && fence == "\"");
    let (bytes, mut at, mut interpolates) = (text.as_bytes(), 0, false);
    loop {
        match bytes.get(at..)? {
            // A Kotlin raw string can end in more quotes than its fence.
            rest if rest.starts_with(fence.as_bytes()) && !(raw && rest.get(3) == Some(&b'"')) => {
                return Some((&text[..at], interpolates));
            }
            [] => return None,
            [b'\n', ..] if !spans_lines => return None,
            [b'\\', ..] if !raw => at += 2,
            rest if rest.starts_with(b"${'$'}") => at += 6,
            [b'$', b'{', ..] if has_templates => {
                (at, interpolates) = (at + 2 + field(&text[at + 2..], language, depth)?, true)
            }
            [b'$', next, ..] if has_templates && fence != "`" && next.is_ascii_alphabetic() => {
                (at, interpolates) = (at + 1, true)
            }
            _ => at += 1,
        }
    }
}

/// The length of what follows `${`, with its `}`.
fn field(text: &str, language: Language, depth: usize) -> Option<usize> {
    let (mut at, mut braces) = (0, 1);
    while braces > 0 {
        match text.as_bytes().get(at).filter(|_| depth < MAX_DEPTH)? {
            b'{' => braces += 1,
            b'}' => braces -= 1,
            b'`' => {
                at += 1 + body(&text[at + 1..], "`", false, language, depth + 1)?
                    .0
                    .len()
            }
            b'"' | b'\'' => {
                at += text[at + 1..]
                    .lines()
                    .next()
                    .and_then(|line| line.find(&text[at..=at]))
                    .map_or(0, |length| length + 1)
            }
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

fn regex(text: &str) -> Option<(Kind<'static>, usize)> {
    let (mut in_class, mut escaped) = (false, false);
    let mut closes = |c: char| {
        let plain = !std::mem::replace(&mut escaped, false);
        escaped = plain && c == '\\';
        in_class = if plain && matches!(c, '[' | ']') {
            c == '['
        } else {
            in_class
        };
        plain && c == '/' && !in_class
    };
    let (end, _) = text
        .char_indices()
        .skip(1)
        .take_while(|(_, c)| *c != '\n')
        .find(|(_, c)| closes(*c))?;
    let flags: String = text[end + 1..]
        .chars()
        .take_while(char::is_ascii_alphabetic)
        .collect();
    let inline: String = flags
        .chars()
        .filter(|flag| "ims".contains(*flag))
        .map(|flag| format!("(?{flag})"))
        .collect();
    Some((Kind::Regex(inline + &text[1..end]), end + 1 + flags.len()))
}

/// A Java text block starts on its second line, and loses the indentation that its lines share.
fn without_margin(body: &str) -> String {
    let lines: Vec<&str> = body.split('\n').skip(1).collect();
    let indents = lines
        .iter()
        .enumerate()
        .filter(|(at, line)| !line.trim().is_empty() || at + 1 == lines.len());
    let margin = indents
        .map(|(_, line)| line.len() - line.trim_start().len())
        .min()
        .unwrap_or_default();
    lines
        .iter()
        .map(|line| line.get(margin..).unwrap_or_default().trim_end())
        .collect::<Vec<_>>()
        .join("\n")
}

/// A whole token. An f-string is the text and the names that it joins; `None` if a field is more than a name.
pub(super) fn python(token: &str) -> Option<Vec<Kind<'_>>> {
    let (prefix, quoted) = token.split_at(token.find(['"', '\''])?);
    let fence = if quoted.len() >= 6 && quoted.as_bytes()[..2] == quoted.as_bytes()[1..3] {
        3
    } else {
        1
    };
    let (mut rest, mut parts) = (quoted.get(fence..quoted.len() - fence)?, Vec::new());
    let text = |body: &str| {
        Kind::Text(Some(if prefix.contains(['r', 'R']) {
            body.into()
        } else {
            unescape(body, Language::Python)
        }))
    };
    while let Some(at) = prefix
        .contains(['f', 'F'])
        .then(|| rest.find(['{', '}']))
        .flatten()
    {
        let (brace, after) = rest[at..].split_at(1);
        if let Some(after) = after.strip_prefix(brace) {
            parts.push(text(&rest[..=at]));
            rest = after;
        } else {
            let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let (name, after) = after.split_once('}').filter(|(name, _)| is_name(name))?;
            parts.extend([text(&rest[..at]), Kind::Word(name)]);
            rest = after;
        }
    }
    parts.push(text(rest));
    Some(parts)
}

fn unescape(mut rest: &str, language: Language) -> String {
    let mut value = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        value += before;
        let mut chars = after.chars();
        let letter = chars.next();
        rest = chars.as_str();
        let (digits, after_digits) = match letter {
            Some('u') if let Some(braced) = rest.strip_prefix('{') => braced.split_once('}'),
            Some('u') => rest.split_at_checked(4),
            Some('U') => rest.split_at_checked(8),
            Some('x') => rest.split_at_checked(2),
            _ => None,
        }
        .unwrap_or(("", rest));
        match letter {
            _ if let Some(coded) = u32::from_str_radix(digits, 16)
                .ok()
                .and_then(char::from_u32) =>
            {
                value.push(coded);
                rest = after_digits;
            }
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('r') => value.push('\r'),
            Some('s') if language == Language::Java => value.push(' '),
            Some('\n') if language == Language::Rust => rest = rest.trim_start(),
            Some('\n') | None => {}
            // Python alone keeps the backslash of an escape that it does not know.
            Some(other) if language == Language::Python && !"\\'\"".contains(other) => {
                value.extend(['\\', other])
            }
            Some(other) => value.push(other),
        }
    }
    value + rest
}
