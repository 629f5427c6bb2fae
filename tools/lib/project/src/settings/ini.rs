//! INI files, as Python's `configparser` and pytest's `iniconfig` read them.
//!
//! The INI crates end a value at an indented line that starts with `[`. Python continues it, and
//! coverage.py's regular expressions often start that way.

use std::collections::HashMap;

use anyhow::{Result, bail};

/// A section's values by their keys, which keep their letter case.
pub(crate) type Section = HashMap<String, String>;

#[derive(Debug, Default)]
pub(crate) struct Ini {
    sections: HashMap<String, Section>,
}

/// The option that further lines may continue.
struct OpenOption<'a> {
    key: &'a str,
    indent: usize,
}

impl Ini {
    pub fn parse(text: &str) -> Result<Self> {
        let mut ini = Self::default();
        let mut section: Option<&mut Section> = None;
        let mut open_option: Option<OpenOption<'_>> = None;
        // Python reads a carriage return alone as a line end too.
        let text = text.replace("\r\n", "\n");
        for (index, line) in text.split(['\n', '\r']).enumerate() {
            let content = line.trim();
            if content.is_empty() || content.starts_with(['#', ';']) {
                continue;
            }
            let indent = line.len() - line.trim_start().len();
            if let Some(option) = &open_option
                && indent > option.indent
                && let Some(value) = section.as_mut().and_then(|all| all.get_mut(option.key))
            {
                value.push('\n');
                value.push_str(content);
            } else if let Some(name) = section_name(content) {
                section = Some(ini.sections.entry(name.to_owned()).or_default());
                open_option = None;
            } else if let Some(section) = &mut section
                && let Some((key, value)) = content.split_once(['=', ':'])
            {
                let key = key.trim_end();
                section.insert(key.to_owned(), value.trim_start().to_owned());
                open_option = Some(OpenOption { key, indent });
            } else {
                let line = index + 1;
                bail!("line {line} is neither a [section] nor a `key = value` in one");
            }
        }
        Ok(ini)
    }

    pub fn section(&self, name: &str) -> Option<&Section> {
        self.sections.get(name)
    }

    pub fn sections(&self) -> impl Iterator<Item = (&String, &Section)> {
        self.sections.iter()
    }

    /// Looks a value up as `configparser` does: the key's letter case does not matter, and the
    /// section `DEFAULT` fills in for every other that exists.
    pub fn option(&self, section: &str, key: &str) -> Option<&str> {
        let own = self.section(section)?;
        let mut options = own
            .iter()
            .chain(self.section("DEFAULT").into_iter().flatten());
        let (_, value) = options.find(|(written, _)| written.eq_ignore_ascii_case(key))?;
        Some(value)
    }
}

fn section_name(line: &str) -> Option<&str> {
    let (name, _comment) = line.strip_prefix('[')?.split_once(']')?;
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indented_line_continues_a_value_whatever_it_starts_with() {
        let text =
            "[a] ; note\r\n  Key: one\r\n\r\n    # skipped\r\n    [Dd]ef x=1\r\n  next = 2\r\n";
        let ini = Ini::parse(text).unwrap();
        assert_eq!(ini.option("a", "key"), Some("one\n[Dd]ef x=1"));
        assert_eq!(ini.option("a", "next"), Some("2"));
        let with_bare_returns = Ini::parse(&text.replace('\n', "")).unwrap();
        assert_eq!(with_bare_returns.option("a", "next"), Some("2"));
    }

    #[test]
    fn a_line_outside_any_section_is_named() {
        let error = Ini::parse("\nkey = 1\n").unwrap_err();
        assert!(error.to_string().starts_with("line 2 "), "{error}");
    }
}
