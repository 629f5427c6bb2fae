//! The Pythons and packages of an existing job's matrix, which is expanded by GitHub's rules.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gw_files::yaml::Node;
use gw_project::{Matrix, MatrixEntry, can_record};
use regex::{Captures, Regex};

use super::workflow_parts::{entries, lines_of, steps, text};

/// GitHub allows a matrix no more jobs than this, though `exclude` may come to remove some.
const MAX_JOBS: usize = 256;

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{\{\s*matrix\.([\w.-]+)\s*\}\}").expect("a valid pattern"));

/// One job's values, by their names. The keys of a mapping follow its name after a dot.
type Values = BTreeMap<String, String>;

/// `path` is the workflow's.
pub fn of(job: &Node, path: &str) -> Matrix {
    let mut matrix = Matrix::default();
    let mut inputs = steps(job).filter_map(|step| step.get("with")?.get("python-version"));
    let python = inputs.next().map_or("${{ matrix.python-version }}", text);
    let Some(definition) = job.get("strategy").and_then(|it| it.get("matrix")) else {
        return matrix;
    };
    let installs = steps(job).flat_map(lines_of);
    let installs: Vec<&str> = installs
        .filter(|it| it.contains("pip install") && REFERENCE.is_match(it))
        .collect();
    let mut notes = Vec::new();
    let all_values = combinations(definition);
    let with_pythons = all_values.iter().flat_map(|values| {
        // `setup-python` takes several versions, one on each line, for tox or nox to choose from.
        let pythons = Vec::from_iter(fill(python, values).lines().map(|it| it.trim().to_owned()));
        pythons.into_iter().map(move |python| (python, values))
    });
    for (python, values) in with_pythons {
        if !can_record(&python) {
            notes.push(format!("Python {python}"));
            continue;
        }
        let packages: Vec<String> = installs
            .iter()
            .flat_map(|line| packages_of(line, values))
            .collect();
        let is_name_part = |it: &char| it.is_ascii_alphanumeric() || *it == '.';
        let parts = [&python].into_iter().chain(&packages);
        let parts: Vec<String> = parts
            .map(|it| it.chars().filter(is_name_part).collect())
            .collect();
        let entry = MatrixEntry {
            name: parts.join("-"),
            python,
            packages,
        };
        if !matrix.entries.contains(&entry) {
            matrix.entries.push(entry);
        }
    }
    for (name, _) in definition.entries() {
        let (name, reference) = (text(name), format!("matrix.{}", text(name)));
        let is_used =
            python.contains(&reference) || installs.iter().any(|it| it.contains(&reference));
        if !is_used && !matches!(name, "include" | "exclude") {
            notes.push(format!("the matrix's `{name}`"));
        }
    }
    if definition.text().is_some() {
        notes.push("the matrix, which is an expression".into());
    }
    notes.sort();
    notes.dedup();
    matrix.not_carried = notes
        .iter()
        .map(|what| format!("{what} ({path})"))
        .collect();
    matrix
}

fn combinations(definition: &Node) -> Vec<Values> {
    let mut all = vec![Values::new()];
    for (name, choices) in definition.entries() {
        if !matches!(text(name), "include" | "exclude") {
            let choices: Vec<Values> = choices
                .items()
                .iter()
                .map(|it| flatten(text(name), it))
                .collect();
            let longer = all
                .iter()
                .flat_map(|values| choices.iter().map(|more| joined(values, more)));
            all = longer.take(4 * MAX_JOBS).collect();
        }
    }
    all.retain(|values| !values.is_empty());
    let listed = |key: &str| {
        let items = definition.get(key).into_iter().flat_map(Node::items);
        items.map(|item| flatten("", item)).take(MAX_JOBS)
    };
    for excluded in listed("exclude") {
        all.retain(|values| {
            !excluded
                .iter()
                .all(|(name, it)| values.get(name) == Some(it))
        });
    }
    // An entry joins each original job whose own values it keeps. If there is none, it is a new job.
    let originals = all.clone();
    for included in listed("include") {
        let fits = |own: &Values| {
            included
                .iter()
                .all(|(name, it)| own.get(name).is_none_or(|own| own == it))
        };
        let mut has_joined = false;
        for (values, _) in all.iter_mut().zip(&originals).filter(|(_, own)| fits(own)) {
            values.extend(included.clone());
            has_joined = true;
        }
        if !has_joined {
            all.push(included);
        }
    }
    all
}

fn joined(values: &Values, more: &Values) -> Values {
    values.clone().into_iter().chain(more.clone()).collect()
}

fn flatten(name: &str, node: &Node) -> Values {
    if let Some(value) = node.text() {
        return Values::from([(name.trim_start_matches('.').to_owned(), value.to_owned())]);
    }
    let inner = entries(Some(node)).iter();
    inner
        .flat_map(|(key, value)| flatten(&format!("{name}.{}", text(key)), value))
        .collect()
}

/// A reference to a value that the job lacks stays as it is.
fn fill(template: &str, values: &Values) -> String {
    let value_of = |found: &Captures<'_>| {
        values
            .get(&found[1])
            .cloned()
            .unwrap_or_else(|| found[0].to_owned())
    };
    REFERENCE.replace_all(template, value_of).into_owned()
}

/// The requirements of a `pip install` line that depend on the matrix.
fn packages_of(line: &str, values: &Values) -> Vec<String> {
    let words = |text: &str| shlex::split(text).unwrap_or_default();
    let fixed = words(&REFERENCE.replace_all(line, "_"));
    let mut packages = words(&fill(line, values));
    packages.retain(|word| {
        let is_requirement = word.starts_with(char::is_alphabetic) && !word.ends_with(".txt");
        is_requirement
            && !fixed.contains(word)
            && !word.contains(['$', '{'])
            && !word.starts_with("matrix.")
    });
    packages
}
