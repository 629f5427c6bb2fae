//! Guards for the first two lines: the encoding declaration and the shebang.

use gw_python::Source;

use crate::verdict::excerpt;
use crate::{Reason, Refusal};

pub(crate) fn same_encoding(base: &Source<'_>, head: &Source<'_>) -> Result<(), Refusal> {
    let same_text = base
        .cookie_lines()
        .map(|(_, text)| text)
        .eq(head.cookie_lines().map(|(_, text)| text));
    if same_text && base.declared_encoding == head.declared_encoding {
        return Ok(());
    }
    let line = head.cookie_lines().next().map_or(1, |(line, _)| line);
    Err(Refusal::at(
        Reason::Encoding,
        line,
        "the encoding declaration changed, or no longer applies",
    ))
}

/// Compares raw bytes, because the kernel does: a BOM or a carriage return breaks a shebang.
pub(crate) fn same_shebang(base: &[u8], head: &[u8]) -> Result<(), Refusal> {
    let (old, new) = (shebang(base), shebang(head));
    if old != new {
        return Err(Refusal::at(Reason::Shebang, 1, "the shebang line changed"));
    }
    let line = String::from_utf8_lossy(new.unwrap_or_default());
    match interpreter(&line) {
        Some(program) if base != head && !runs_python(program) => {
            let message = format!(
                "the shebang hands this file to {}, which may run its prose",
                excerpt(program)
            );
            Err(Refusal::at(Reason::Shebang, 1, message))
        }
        _ => Ok(()),
    }
}

fn shebang(bytes: &[u8]) -> Option<&[u8]> {
    let line = bytes.split(|&byte| byte == b'\n').next()?;
    (line.starts_with(b"#!") || line.starts_with(b"\xef\xbb\xbf#!")).then_some(line)
}

fn interpreter(shebang: &str) -> Option<&str> {
    let words = shebang.split_once("#!")?.1.split_whitespace();
    words
        .filter(|word| !word.starts_with('-') && !word.contains('='))
        .filter_map(|word| word.rsplit('/').next())
        .find(|&program| program != "env")
}

fn runs_python(program: &str) -> bool {
    program.contains("python")
        || program.starts_with("pypy")
        || ["py", "uv", "pipx", "pytest"].contains(&program)
}
