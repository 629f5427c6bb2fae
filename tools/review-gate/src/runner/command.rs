//! The test command as a shell script. Placeholders become references to arguments and variables, so no path is
//! ever part of the script's text.

use std::path::Path;

use anyhow::{Result, ensure};

pub const OUTPUT_VARIABLE: &str = "GATEWRIGHT_OUTPUT_FILE";

/// The cache goes elsewhere so that `--last-failed` in a project's options cannot narrow a run.
const PYTEST: &str = "-m pytest -q --maxfail=0 --continue-on-collection-errors -o cache_dir={output_file}.cache --junitxml={output_file} {targets}";

pub struct TestCommand {
    pub script: String,
    pub takes_targets: bool,
    pub may_fail_fast: bool,
}

impl TestCommand {
    /// With the project's own interpreter.
    pub fn pytest(root: &Path) -> Result<Self> {
        let on_path = |name: &&str| {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .any(|folder| folder.join(name).is_file())
        };
        let active = std::env::var_os("VIRTUAL_ENV").map(std::path::PathBuf::from);
        let environments = active
            .into_iter()
            .chain([".venv", "venv"].map(|name| root.join(name)));
        let own = environments
            .flat_map(|it| ["bin/python", "Scripts/python.exe"].map(|program| it.join(program)))
            .find(|it| it.exists());
        let python = own.map_or_else(
            || {
                ["python", "python3"]
                    .into_iter()
                    .find(on_path)
                    .unwrap_or("python")
                    .into()
            },
            |path| path.display().to_string(),
        );
        let command = Self::new(PYTEST)?;
        Ok(Self {
            script: format!("'{}' {}", python.replace('\'', r"'\''"), command.script),
            ..command
        })
    }

    pub fn new(template: &str) -> Result<Self> {
        let template = template
            .replace("\"{targets}\"", "{targets}")
            .replace("'{targets}'", "{targets}");
        let (mut script, mut quote, mut rest) = (String::new(), None, template.as_str());
        while let Some(c) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix("{targets}") {
                ensure!(
                    quote.is_none(),
                    "{{targets}} is inside quotes, where a path could run as code; make it a word of its own"
                );
                script += "\"$@\"";
                rest = after;
            } else if let Some(after) = rest.strip_prefix("{output_file}") {
                let outer: String = quote.into_iter().collect();
                script += &format!("{outer}\"${OUTPUT_VARIABLE}\"{outer}");
                rest = after;
            } else {
                let escaped = (c == '\\' && quote != Some('\''))
                    .then(|| rest.chars().nth(1))
                    .flatten();
                if matches!(c, '\'' | '"') && quote.is_none_or(|open| open == c) {
                    quote = quote.xor(Some(c));
                }
                script.extend([Some(c), escaped].into_iter().flatten());
                rest = &rest[c.len_utf8() + escaped.map_or(0, char::len_utf8)..];
            }
        }
        let has = |flag: &str| {
            template
                .split_whitespace()
                .any(|word| word.split('=').next() == Some(flag))
        };
        let may_fail_fast = has("--bail")
            || has("--fail-fast")
            || has("--notest_keep_going")
            || (has("nextest") && !has("--no-fail-fast"));
        Ok(Self {
            script,
            takes_targets: template.contains("{targets}"),
            may_fail_fast,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_work_in_any_quotes_and_targets_never_reach_an_inner_shell() {
        let script = TestCommand::new(
            r#"t {output_file} "a={output_file}" 'b={output_file}' \" "{targets}""#,
        )
        .unwrap()
        .script;
        assert_eq!(
            script.replace(OUTPUT_VARIABLE, "F"),
            r#"t "$F" "a=""$F""" 'b='"$F"'' \" "$@""#
        );
        assert!(TestCommand::new(r#"sh -c "pytest {targets}""#).is_err());
    }
}
