//! Escapes inside a string literal.

/// The escapes that Python warns of (`\d`, `\400`) or cannot encode (`\ud800`), with their offsets in `literal`,
/// which is one whole string token.
pub fn invalid_escapes(literal: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    if literal.starts_with(['r', 'R']) {
        return found;
    }
    let mut at = 0;
    while let Some(start) = literal[at..].find('\\').map(|offset| at + offset) {
        let Some(letter) = literal[start + 1..].chars().next() else {
            break;
        };
        at = start + 1 + letter.len_utf8();
        let number = |from: usize, digits: usize, radix| {
            let value = u32::from_str_radix(literal.get(from..from + digits)?, radix).ok()?;
            Some((value, from + digits))
        };
        let invalid_to = match letter {
            '\n' | '\\' | '\'' | '"' | 'a' | 'b' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'N' => None,
            '0'..='7' => number(start + 1, 3, 8)
                .filter(|(value, _)| *value > 0o377)
                .map(|(_, end)| end),
            'u' | 'U' => number(at, if letter == 'u' { 4 } else { 8 }, 16)
                .filter(|(value, _)| char::from_u32(*value).is_none())
                .map(|(_, end)| end),
            _ => Some(at),
        };
        found.extend(invalid_to.map(|end| (start, &literal[start..end])));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_only_what_python_objects_to() {
        let found = invalid_escapes(r"'\\d \d \377 \400 \u00e9 \ud800 \U0000dfff \n'");
        assert_eq!(
            found.iter().map(|(_, text)| *text).collect::<Vec<_>>(),
            [r"\d", r"\400", r"\ud800", r"\U0000dfff"]
        );
        assert!(invalid_escapes(r"R'\d'").is_empty());
    }
}
