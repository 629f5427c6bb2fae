//! The environments of tox: for each, its Python and the packages that it installs.

use crate::installation::python_version::can_record;
use crate::settings::file::{SettingsFile, SettingsFiles, in_pyproject, toml_at, toml_strings};
use crate::settings::ini::Ini;

/// GitHub allows a matrix no more jobs than this.
const MAX_ENVIRONMENTS: usize = 256;

/// The Pythons and packages with which a project runs its tests.
#[derive(Debug, Default)]
pub struct Matrix {
    pub entries: Vec<MatrixEntry>,
    /// Each names a part of the project's own set-up that the entries lack.
    pub not_carried: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MatrixEntry {
    pub name: String,
    pub python: String,
    /// The requirements to install on top of the project's own.
    pub packages: Vec<String>,
}

/// What tox's settings say, in whichever file they stand. A line may begin with a condition.
#[derive(Default)]
struct Settings {
    environments: String,
    deps: Vec<String>,
    groups: Vec<String>,
    extras: Vec<String>,
    /// The environments that run something else than the usual commands.
    with_own_commands: Vec<String>,
    /// The keys that set the tests up in some further way.
    further_keys: Vec<&'static str>,
}

const FURTHER_KEYS: [&str; 4] = ["setenv", "set_env", "commands_pre", "changedir"];

pub(super) fn matrix(files: &SettingsFiles<'_, '_>) -> Matrix {
    let mut matrix = Matrix::default();
    let Some(settings) = settings(files) else {
        return matrix;
    };
    let mut others = Vec::new();
    for name in split_list(&settings.environments)
        .iter()
        .flat_map(|it| expand(it))
    {
        let python = name
            .split('-')
            .find_map(python_of)
            .filter(|it| can_record(it));
        match python.filter(|_| !settings.with_own_commands.contains(&name)) {
            Some(python) if matrix.entries.len() < MAX_ENVIRONMENTS => {
                let packages = packages_of(&name, &settings, files, &mut matrix.not_carried);
                if matrix.entries.iter().all(|entry| entry.name != name) {
                    matrix.entries.push(MatrixEntry {
                        name,
                        python,
                        packages,
                    });
                }
            }
            // This one stands for whichever Python runs tox.
            _ if matches!(name.as_str(), "py" | "py3") => {}
            _ => others.push(name),
        }
    }
    if !others.is_empty() {
        matrix
            .not_carried
            .push(format!("tox's environments {}", others.join(", ")));
    }
    let keys = settings.further_keys.iter();
    matrix
        .not_carried
        .extend(keys.map(|key| format!("tox's `{key}`")));
    matrix
}

fn settings(files: &SettingsFiles<'_, '_>) -> Option<Settings> {
    if let Some(SettingsFile::Ini(ini)) = files.get("tox.ini").as_deref() {
        return Some(from_ini(ini));
    }
    if let Some(table) = in_pyproject(files, "tool.tox") {
        return match table.get("legacy_tox_ini").and_then(toml::Value::as_str) {
            Some(text) => Some(from_ini(&Ini::parse(text).ok()?)),
            None => Some(from_toml(&table)),
        };
    }
    match files.get("tox.toml")?.as_ref() {
        SettingsFile::Toml(table) => Some(from_toml(table)),
        _ => None,
    }
}

fn from_ini(ini: &Ini) -> Settings {
    let lines = |key: &str| {
        let text = ini.option("testenv", key).unwrap_or_default();
        text.lines()
            .map(without_comment)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let list = ini
        .option("tox", "env_list")
        .or(ini.option("tox", "envlist"));
    let own = ini
        .sections()
        .filter(|(_, keys)| keys.contains_key("commands"));
    let own = own.filter_map(|(name, _)| name.strip_prefix("testenv:"));
    Settings {
        environments: Vec::from_iter(list.unwrap_or_default().lines().map(without_comment))
            .join(","),
        deps: lines("deps"),
        groups: lines("dependency_groups"),
        extras: lines("extras"),
        with_own_commands: own.flat_map(expand).collect(),
        further_keys: Vec::from_iter(
            FURTHER_KEYS
                .into_iter()
                .filter(|key| !lines(key).is_empty()),
        ),
    }
}

fn from_toml(table: &toml::Value) -> Settings {
    let base = |key: &str| toml_at(table, &format!("env_run_base.{key}"));
    let own = table
        .get("env")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flatten();
    let own = own.filter(|(_, keys)| keys.get("commands").is_some());
    Settings {
        environments: toml_strings(table.get("env_list")).join(","),
        deps: toml_strings(base("deps")),
        groups: toml_strings(base("dependency_groups")),
        extras: toml_strings(base("extras")),
        with_own_commands: own.map(|(name, _)| name.clone()).collect(),
        further_keys: Vec::from_iter(FURTHER_KEYS.into_iter().filter(|key| base(key).is_some())),
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

fn packages_of(
    name: &str,
    settings: &Settings,
    files: &SettingsFiles<'_, '_>,
    not_carried: &mut Vec<String>,
) -> Vec<String> {
    let own = |lines: &[String]| -> Vec<String> {
        let applying = lines.iter().filter_map(|line| value_for(name, line));
        applying
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect()
    };
    let mut packages = own(&settings.deps);
    for (table, lines) in [
        ("dependency-groups", &settings.groups),
        ("project.optional-dependencies", &settings.extras),
    ] {
        let lists = in_pyproject(files, table);
        for list in own(lines).iter().flat_map(|line| split_list(line)) {
            packages.extend(toml_strings(lists.as_ref().and_then(|it| it.get(&list))));
        }
    }
    // An option or a substitution means something to tox alone.
    packages.retain(|package| {
        let is_plain = !package.starts_with('-') && !package.contains('{');
        let note = format!("tox's dependency `{package}`");
        if !is_plain && !not_carried.contains(&note) {
            not_carried.push(note);
        }
        is_plain
    });
    packages
}

/// In `py312-!old, py313: value`, a comma is "or", a hyphen is "and", and `!` is "not".
fn value_for<'l>(environment: &str, line: &'l str) -> Option<&'l str> {
    let is_of_condition = |it: char| it.is_alphanumeric() || "_.-,!{} ".contains(it);
    let Some((condition, value)) = line
        .split_once(": ")
        .filter(|(condition, _)| condition.chars().all(is_of_condition))
    else {
        return Some(line);
    };
    let has = |factor: &str| environment.split('-').any(|own| own == factor);
    let holds = |factor: &str| factor.strip_prefix('!').map_or(has(factor), |it| !has(it));
    let mut alternatives = split_list(condition).into_iter().flat_map(|it| expand(&it));
    alternatives
        .any(|it| it.split('-').all(holds))
        .then_some(value.trim())
}

/// Splits at the commas that are outside braces.
fn split_list(text: &str) -> Vec<String> {
    let mut items = vec![String::new()];
    let mut is_in_braces = false;
    for character in text.chars().filter(|it| !it.is_whitespace()) {
        is_in_braces = character == '{' || (is_in_braces && character != '}');
        match items.last_mut() {
            Some(item) if character != ',' || is_in_braces => item.push(character),
            _ => items.push(String::new()),
        }
    }
    items.retain(|item| !item.is_empty());
    items
}

/// `py3{9,11-12}-a` stands for `py39-a`, `py311-a` and `py312-a`.
fn expand(pattern: &str) -> Vec<String> {
    let mut names = vec![String::new()];
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('{')
        && let Some((inside, after)) = after.split_once('}')
    {
        let choices: Vec<String> = inside.split(',').flat_map(range_or_itself).collect();
        let longer = names
            .iter()
            .flat_map(|name| choices.iter().map(move |it| format!("{name}{before}{it}")));
        names = longer.take(4 * MAX_ENVIRONMENTS).collect();
        rest = after;
    }
    names.into_iter().map(|name| name + rest).collect()
}

fn range_or_itself(choice: &str) -> Vec<String> {
    let ends = choice
        .split_once('-')
        .map(|(first, last)| (first.parse::<u16>(), last.parse()));
    match ends {
        Some((Ok(first), Ok(last))) => (first..=last)
            .take(MAX_ENVIRONMENTS)
            .map(|it| it.to_string())
            .collect(),
        _ => vec![choice.trim().to_owned()],
    }
}

/// The version that a factor such as `py312`, `py3.12` or `3.13t` asks for.
fn python_of(factor: &str) -> Option<String> {
    let prefixes = ["cpython3", "py3.", "py3", "3."];
    let minor = prefixes
        .iter()
        .find_map(|prefix| factor.strip_prefix(prefix))?;
    Some(format!("3.{minor}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_multiply_and_ranges_count() {
        let names: Vec<String> = split_list("py3{9, 11-12}-{a,b},lint")
            .iter()
            .flat_map(|it| expand(it))
            .collect();
        assert_eq!(
            names.join(" "),
            "py39-a py39-b py311-a py311-b py312-a py312-b lint"
        );
    }

    #[test]
    fn a_condition_is_of_factors_and_a_url_is_none() {
        for (line, value) in [
            ("django{42,52}: Django<6", Some("Django<6")),
            ("py312-!django52: old", None),
            ("py39, py312: new", Some("new")),
            (
                "a @ https://example.com/a.zip",
                Some("a @ https://example.com/a.zip"),
            ),
        ] {
            assert_eq!(value_for("py312-django52", line), value, "{line}");
        }
    }
}
