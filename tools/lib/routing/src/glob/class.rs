//! Character classes: `[a-z]`, and the brace range that picomatch turns into one.

/// Reads what follows a `[`, and returns its expression and the rest. `None` if it never closes, and an inner `None`
/// if the class is invalid.
pub(super) fn read(text: &str) -> Option<(Option<String>, &str)> {
    let (negated, mut rest) = text
        .strip_prefix('^')
        .map_or((false, text), |rest| (true, rest));
    let (mut members, mut named) = (Vec::new(), String::new());
    loop {
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|it| it.split_once(":]")) {
            named += &format!("[:{name}:]");
            rest = after;
            continue;
        }
        let mut chars = rest.chars();
        match chars.next()? {
            ']' if !members.is_empty() || !named.is_empty() => break,
            '\\' => members.push(chars.next()?),
            member => members.push(member),
        }
        rest = chars.as_str();
    }
    let written = &text[..text.len() - rest.len()];
    let opening = if negated { "^/" } else { "" };
    let class = spell(&members).map(|members| format!("[{opening}{named}{members}]"));
    // `[id]` also matches a folder of that very name.
    let may_be_a_name = !written.contains(|c| "-*+?.^${}(|)[]".contains(c));
    Some((
        class.map(|class| {
            if may_be_a_name {
                format!(r"(?:\[{}\]|{class})", regex::escape(written))
            } else {
                class
            }
        }),
        &rest[1..],
    ))
}

/// `{1..3}` is one character from a class, whatever the length of its ends.
pub(super) fn range(inner: &str) -> String {
    let mut ends: Vec<&str> = inner.split("..").filter(|end| !end.is_empty()).collect();
    ends.sort_unstable();
    let members: Vec<char> = ends.join("-").chars().collect();
    spell(&members).filter(|it| !it.is_empty()).map_or_else(
        || regex::escape(&ends.join("..")),
        |members| format!("[{members}]"),
    )
}

/// `None` if a range runs backwards.
fn spell(mut members: &[char]) -> Option<String> {
    let one = |c: &char| format!(r"\x{{{:x}}}", u32::from(*c));
    let mut spelled = String::new();
    loop {
        members = match members {
            [] => return Some(spelled),
            [low, '-', high, rest @ ..] => {
                spelled += &(low <= high).then(|| format!("{}-{}", one(low), one(high)))?;
                rest
            }
            [single, rest @ ..] => {
                spelled += &one(single);
                rest
            }
        };
    }
}
