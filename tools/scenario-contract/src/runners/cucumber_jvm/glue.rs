//! Cucumber-JVM loads the packages that its `glue` names, and those below them, from the whole class path.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::definitions::StepFile;
use crate::files;
use crate::runners::{Loaded, Places};

/// These can name the glue, besides the classes that run the suite.
const SETTINGS_FILES: [&str; 5] = [
    "src/test/resources/junit-platform.properties",
    "src/test/resources/cucumber.properties",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*package\s+([\w.]+)"));
static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*(?://|#|\*).*|^\s*/\*(?s:.*?)\*/"));
/// The group is what follows: a list, a string, or any other expression.
static IN_ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"\b(?:glue|extraGlue)|(?:GLUE_PROPERTY_NAME|"cucumber\.glue")\s*,\s*value"#;
    pattern(&format!(
        r#"(?:{key})\s*=\s*(\{{[^}}]*\}}|\[[^\]]*\]|"[^"]*"\s*[,)]|[^,)]*)"#
    ))
});
static IN_SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:cucumber\.glue|--glue)(?:</\w+>\s*<\w+>|[\s=:>,'"])+((?:classpath:)?[\w./$]+(?:[ \t]*,[ \t]*[\w./]+)*)"#,
    )
});
static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([^"]*)""#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub(super) fn load(places: &Places, named_files: &[PathBuf]) -> Loaded {
    let is_main = |file: &Path| file.to_string_lossy().contains("src/main/");
    let may_have_steps = |file: &&PathBuf| !is_main(file) || files::mentions(file, "cucumber");
    let paths: Vec<PathBuf> = named_files.iter().filter(may_have_steps).cloned().collect();
    let mut loaded = Loaded::of_files(&paths);
    let Some(glue) = glue_of(&loaded.files).filter(|_| !places.are_steps_named) else {
        return loaded;
    };
    let packages: HashMap<String, String> = loaded
        .files
        .iter()
        .map(|it| (it.path.clone(), package_of(it).into()))
        .collect();
    loaded.keep_only(|file| {
        packages
            .get(file)
            .is_none_or(|it| glue.iter().any(|top| is_within(it, top)))
    });
    // A package of a library, or of another module of the build, is on the class path too.
    let is_library = |top: &&String| !packages.values().any(|it| is_within(it, top));
    if let Some(package) = glue.iter().find(is_library) {
        loaded.setup.unseen_steps = Some(format!("the package `{package}` of the glue"));
    }
    loaded
}

/// The packages that any of the suite's runners loads. It is `None` if one may load every package.
fn glue_of(sources: &[StepFile]) -> Option<BTreeSet<String>> {
    let mut glue = BTreeSet::new();
    let texts = SETTINGS_FILES
        .iter()
        .flat_map(|file| files::read(Path::new(file)));
    for text in texts.chain(files::with_commands()) {
        for found in IN_SETTINGS.captures_iter(&COMMENT.replace_all(&text, "")) {
            glue.extend(packages_in(&found[1])?);
        }
    }
    let has_settings = !glue.is_empty();
    for source in sources {
        let text = COMMENT.replace_all(&source.text, "");
        let is_junit_4 = ["@CucumberOptions", "Cucumber.class", "Cucumber::class"]
            .iter()
            .any(|it| text.contains(it));
        let is_suite = text.contains("@Suite") || text.contains("@Cucumber\n");
        if text.contains("cli.Main") {
            return None;
        }
        if !is_junit_4 && !is_suite {
            continue;
        }
        let values: Vec<_> = IN_ANNOTATION.captures_iter(&text).collect();
        for value in &values {
            if STRING
                .replace_all(&value[1], "")
                .contains(|it: char| it.is_alphanumeric() || it == '+')
            {
                return None;
            }
            for string in STRING.captures_iter(&value[1]) {
                glue.extend(packages_in(&string[1])?);
            }
        }
        if is_junit_4 && (values.is_empty() || text.contains("extraGlue")) {
            glue.insert(package_of(source).to_owned());
        } else if values.is_empty() && !has_settings {
            return None;
        }
    }
    Some(glue).filter(|it| !it.is_empty())
}

/// Reads a list such as `shop.steps, classpath:till/steps`. It is `None` if a variable is a part of it.
fn packages_in(list: &str) -> Option<Vec<String>> {
    let name_of = |entry: &str| {
        entry
            .trim()
            .trim_start_matches("classpath:")
            .replace('/', ".")
            .trim_matches('.')
            .to_owned()
    };
    (!list.contains('$')).then(|| list.split(',').map(name_of).collect())
}

fn package_of(source: &StepFile) -> &str {
    let found = PACKAGE.captures(&source.text).and_then(|it| it.get(1));
    found.map_or("", |it| it.as_str())
}

fn is_within(package: &str, top: &str) -> bool {
    let rest = package.strip_prefix(top);
    top.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
