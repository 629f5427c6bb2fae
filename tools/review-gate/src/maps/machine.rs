//! Finds the files that may set up the machine on which the tests run. No recorder can see what they do.
//!
//! They are the CI definitions that run the gate, and every file that one of those names, directly or not.

use std::collections::{BTreeSet, HashMap};

use gw_project::{RepoPath, is_machine_file, variable_of_other_ci};

const WORKFLOWS: &str = ".github/workflows";
const NAMES_OF_THE_GATE: [&str; 2] = ["review-gate", "gatewright"];

pub struct Repository<'a> {
    pub files: Vec<&'a str>,
    /// The workflow that is running now, if that is known.
    pub running_workflow: Option<&'a str>,
    /// Whether this process has a variable of that name.
    pub is_set: &'a dyn Fn(&str) -> bool,
    /// Whether a file can do something for a script that names it.
    pub may_act: &'a dyn Fn(&str) -> bool,
}

/// `read` gives a file's text, which is empty if it has none.
pub fn inputs(repository: &Repository<'_>, read: impl FnMut(&str) -> String) -> BTreeSet<String> {
    let mut finder = Finder::new(repository, read);
    let mut inputs = BTreeSet::new();
    for &file in &repository.files {
        let path = RepoPath::new(file);
        let is_workflow = path.parent().as_str() == WORKFLOWS;
        let variable_of_ci = variable_of_other_ci(path);
        if !is_workflow && variable_of_ci.is_none() && !is_machine_file(path) {
            continue;
        }
        let used = finder.used_by(file);
        let runs_the_gate = used.iter().any(|it| finder.read[it].names_the_gate);
        // A definition can run the gate through a template that lies elsewhere.
        let is_running = repository.running_workflow == Some(file)
            || variable_of_ci.is_some_and(repository.is_set);
        if is_machine_file(path) || runs_the_gate || is_running {
            inputs.extend(used.into_iter().map(String::from));
        }
    }
    inputs
}

struct Script<'a> {
    names_the_gate: bool,
    names: Vec<&'a str>,
}

struct Finder<'a, R> {
    repository: &'a Repository<'a>,
    /// A script may change its folder, so a file goes by its last name. An action goes by its folder's,
    /// and a tool's list of tasks by that tool's.
    files_by_name: HashMap<&'a str, Vec<&'a str>>,
    read_text: R,
    read: HashMap<&'a str, Script<'a>>,
}

impl<'a, R: FnMut(&str) -> String> Finder<'a, R> {
    fn new(repository: &'a Repository<'a>, read_text: R) -> Self {
        let mut files_by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        for &file in &repository.files {
            let path = RepoPath::new(file);
            files_by_name.entry(path.name()).or_default().push(file);
            match path.name() {
                "action.yml" | "action.yaml" => files_by_name.entry(path.parent().name()),
                "Makefile" | "makefile" => files_by_name.entry("make"),
                "Justfile" | "justfile" => files_by_name.entry("just"),
                "noxfile.py" => files_by_name.entry("nox"),
                "tox.ini" | "tox.toml" | "toxfile.py" => files_by_name.entry("tox"),
                _ => continue,
            }
            .or_default()
            .push(file);
        }
        Self {
            repository,
            files_by_name,
            read_text,
            read: HashMap::new(),
        }
    }

    /// The file itself, and all that it names, directly or not.
    fn used_by(&mut self, file: &'a str) -> BTreeSet<&'a str> {
        let mut used = BTreeSet::new();
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            if used.insert(file) {
                pending.extend(&self.script(file).names);
            }
        }
        used
    }

    fn script(&mut self, file: &'a str) -> &Script<'a> {
        if !self.read.contains_key(file) {
            let text = (self.read_text)(file);
            let lines = text
                .lines()
                .filter(|line| !line.trim_start().starts_with('#'));
            let is_separator = |it: char| !it.is_alphanumeric() && !"._-/".contains(it);
            let words: BTreeSet<&str> = lines.flat_map(|line| line.split(is_separator)).collect();
            let names_the_gate = |word: &&str| {
                NAMES_OF_THE_GATE
                    .iter()
                    .any(|it| word.to_lowercase().contains(it))
            };
            let script = Script {
                names_the_gate: words.iter().any(names_the_gate),
                names: words
                    .iter()
                    .flat_map(|word| self.files_named(word))
                    .collect(),
            };
            self.read.insert(file, script);
        }
        &self.read[file]
    }

    fn files_named(&self, word: &str) -> Vec<&'a str> {
        let word = word.trim_end_matches(['/', '.']);
        let mut files = self
            .files_by_name
            .get(RepoPath::new(word).name())
            .cloned()
            .unwrap_or_default();
        // A path from the root leaves no doubt about which of them is meant.
        let from_root = word.trim_start_matches("./");
        if from_root.contains('/') && files.contains(&from_root) {
            files.retain(|file| *file == from_root);
        }
        files.retain(|file| (self.repository.may_act)(file));
        files
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(running_workflow: Option<&str>, variable: &str) -> String {
        let texts = HashMap::from([
            (
                ".github/workflows/tests.yml",
                "uses: ./.github/actions/set-up\nrun: make check",
            ),
            (
                ".github/workflows/site.yml",
                "# No review-gate here.\nrun: sh site.sh",
            ),
            (
                ".github/actions/set-up/action.yml",
                "run: cd ci && ./locales.sh README.md",
            ),
            (".circleci/config.yml", "command: sh site.sh"),
            (".gitlab-ci.yml", "script: review-gate run"),
            ("Makefile", "check:\n\treview-gate run"),
            ("README.md", "site.sh"),
            ("ci/locales.sh", ""),
            ("compose.yml", "volumes: [./db/schema.sql:/init.sql]"),
            ("db/schema.sql", ""),
            ("tests/schema.sql", ""),
            ("site.sh", ""),
        ]);
        let repository = Repository {
            files: texts.keys().copied().collect(),
            running_workflow,
            is_set: &|name| name == variable,
            may_act: &|path| !path.ends_with(".md"),
        };
        Vec::from_iter(inputs(&repository, |path| texts[path].to_owned())).join(" ")
    }

    #[test]
    fn only_what_the_gates_own_ci_uses_sets_the_machine_up() {
        assert_eq!(
            found(None, ""),
            ".github/actions/set-up/action.yml .github/workflows/tests.yml .gitlab-ci.yml Makefile ci/locales.sh compose.yml db/schema.sql"
        );
        assert!(found(Some(".github/workflows/site.yml"), "").contains(" site.sh"));
        assert!(found(None, "CIRCLECI").contains(" site.sh"));
    }
}
