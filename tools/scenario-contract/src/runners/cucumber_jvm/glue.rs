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

type Packages = BTreeSet<String>;

/// Why the packages of the glue cannot be listed.
enum Unknown {
    /// Nothing names them, so every package is loaded.
    AnyOwnPackage,
    /// A constant or a variable names them, and it may well name a library's.
    Computed,
}

pub(super) fn load(places: &Places, named_files: &[PathBuf]) -> Loaded {
    let is_main = |file: &Path| file.to_string_lossy().contains("src/main/");
    let may_have_steps = |file: &&PathBuf| !is_main(file) || files::mentions(file, "cucumber");
    let paths: Vec<PathBuf> = named_files.iter().filter(may_have_steps).cloned().collect();
    let mut loaded = Loaded::of_files(&paths);
    if places.are_steps_named {
        return loaded;
    }
    let by_runner = match glue_of(&loaded.files) {
        Ok(by_runner) => by_runner,
        Err(Unknown::AnyOwnPackage) => return loaded,
        Err(Unknown::Computed) => {
            loaded.setup.unseen_steps = Some("the glue, which is computed".into());
            return loaded;
        }
    };
    let glue: Packages = by_runner.iter().flatten().cloned().collect();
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
    // Two runners are two runs, so what only one loads cannot clash with what only the other does.
    for definition in &mut loaded.glue.definitions {
        let package = &packages[&definition.file];
        let loaders = by_runner
            .iter()
            .map(|own| own.iter().any(|top| is_within(package, top)));
        definition.scope = format!("{:?}", Vec::from_iter(loaders));
    }
    // A package of a library, or of another module of the build, is on the class path too.
    let is_library = |top: &&String| !packages.values().any(|it| is_within(it, top));
    if let Some(package) = glue.iter().find(is_library) {
        loaded.setup.unseen_steps = Some(format!("the package `{package}` of the glue"));
    }
    loaded
}

/// The packages that each of the suite's runners loads. The settings count as one runner.
fn glue_of(sources: &[StepFile]) -> Result<Vec<Packages>, Unknown> {
    let mut of_settings = Packages::new();
    let texts = SETTINGS_FILES
        .iter()
        .flat_map(|file| files::read(Path::new(file)));
    for text in texts.chain(files::with_commands()) {
        for found in IN_SETTINGS.captures_iter(&COMMENT.replace_all(&text, "")) {
            of_settings.extend(packages_in(&found[1]).ok_or(Unknown::Computed)?);
        }
    }
    let mut by_runner = Vec::new();
    for source in sources {
        by_runner.push(glue_of_class(source, !of_settings.is_empty())?);
    }
    by_runner.push(of_settings);
    by_runner.retain(|packages| !packages.is_empty());
    if by_runner.is_empty() {
        return Err(Unknown::AnyOwnPackage);
    }
    Ok(by_runner)
}

/// It is empty for a class that runs no suite, or that leaves the glue to the settings.
fn glue_of_class(source: &StepFile, has_settings: bool) -> Result<Packages, Unknown> {
    let text = COMMENT.replace_all(&source.text, "");
    if text.contains("cli.Main") {
        return Err(Unknown::AnyOwnPackage);
    }
    let is_junit_4 = ["@CucumberOptions", "Cucumber.class", "Cucumber::class"]
        .iter()
        .any(|it| text.contains(it));
    let is_suite = text.contains("@Suite") || text.contains("@Cucumber\n");
    let mut glue = Packages::new();
    if !is_junit_4 && !is_suite {
        return Ok(glue);
    }
    let values: Vec<_> = IN_ANNOTATION.captures_iter(&text).collect();
    for value in &values {
        if STRING
            .replace_all(&value[1], "")
            .contains(|it: char| it.is_alphanumeric() || it == '+')
        {
            return Err(Unknown::Computed);
        }
        for string in STRING.captures_iter(&value[1]) {
            glue.extend(packages_in(&string[1]).ok_or(Unknown::Computed)?);
        }
    }
    if is_junit_4 && (values.is_empty() || text.contains("extraGlue")) {
        glue.insert(package_of(source).to_owned());
    } else if values.is_empty() && !has_settings {
        return Err(Unknown::AnyOwnPackage);
    }
    Ok(glue)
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
