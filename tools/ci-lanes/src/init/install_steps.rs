//! The shell commands that install a project and its test tools.

use anyhow::{Result, ensure};
use gw_project::{Component, Installation, Installer, TestDependencies};

const PIP_INSTALL: &str = "python -m pip install";

/// `review-gate run --coverage` is tested from this version on.
const PYTEST_COV: &str = "pytest-cov>=4.1";

/// `gatewright` is the shell's word for the requirement that installs these programs. With
/// `has_packages`, the job's variable `PACKAGES` lists those of its place in the matrix.
pub fn commands(
    installation: &Installation,
    gatewright: &str,
    has_packages: bool,
) -> Result<Vec<String>> {
    let (mut commands, install) = match installation.installer {
        Installer::Pip => (with_pip(&installation.components)?, PIP_INSTALL),
        Installer::Uv => (with_uv(&installation.components)?, "uv pip install"),
        Installer::Poetry => (with_poetry(&installation.components)?, PIP_INSTALL),
    };
    let mut last = vec!["pytest", PYTEST_COV];
    for component in &installation.components {
        match &component.test_dependencies {
            Some(TestDependencies::File(file)) => {
                commands.push(format!("{install} --requirement {}", quote(file)?));
            }
            Some(TestDependencies::Requirements(list)) => {
                let new: Vec<&String> = list
                    .iter()
                    .filter(|it| !last.contains(&it.as_str()))
                    .collect();
                last.extend(new.into_iter().map(String::as_str));
            }
            _ => {}
        }
    }
    // A version that the project has installed by now is kept if it is new enough.
    let mut last = last.into_iter().map(quote).collect::<Result<Vec<_>>>()?;
    last.insert(2, gatewright.to_owned());
    commands.push(format!("{install} {}", last.join(" ")));
    if has_packages {
        let file = r#""$RUNNER_TEMP/packages.txt""#;
        commands.push(format!(r#"printf '%s\n' "$PACKAGES" > {file}"#));
        commands.push(format!("{install} --requirement {file}"));
    }
    Ok(commands)
}

fn with_pip(components: &[Component]) -> Result<Vec<String>> {
    let mut commands = Vec::new();
    // One command takes all the packages, so that each finds the others here and not on the index.
    let mut arguments = Vec::new();
    for component in components {
        let folder = relative(&component.folder);
        let mut package = folder.clone();
        match &component.test_dependencies {
            Some(TestDependencies::Extra(name)) => package += &format!("[{name}]"),
            Some(TestDependencies::Group(name)) => {
                let group = format!("{folder}/pyproject.toml:{name}");
                let group = if component.folder.is_empty() {
                    name
                } else {
                    &group
                };
                arguments.push(format!("--group {}", quote(group)?));
            }
            _ => {}
        }
        if component.is_package {
            arguments.push(format!("--editable {}", quote(&package)?));
        }
        let file = format!("{folder}/requirements.txt");
        let file = file.trim_start_matches("./");
        let is_for_tests = component.test_dependencies == Some(TestDependencies::File(file.into()));
        if component.has_requirements_txt && !is_for_tests {
            commands.push(format!("{PIP_INSTALL} --requirement {}", quote(file)?));
        }
    }
    if arguments.iter().any(|it| it.starts_with("--group")) {
        commands.insert(0, format!("{PIP_INSTALL} 'pip>=25.1'"));
    }
    if !arguments.is_empty() {
        commands.push(format!("{PIP_INSTALL} {}", arguments.join(" ")));
    }
    Ok(commands)
}

fn with_uv(components: &[Component]) -> Result<Vec<String>> {
    let mut flags = vec!["--locked".to_owned()];
    if components.len() > 1 {
        flags.push("--all-packages".into());
    }
    for component in components {
        let flag = match &component.test_dependencies {
            Some(TestDependencies::Group(name)) => format!("--group {}", quote(name)?),
            Some(TestDependencies::Extra(name)) => format!("--extra {}", quote(name)?),
            _ => continue,
        };
        if !flags.contains(&flag) {
            flags.push(flag);
        }
    }
    Ok(vec![format!("uv sync {}", flags.join(" "))])
}

/// Poetry installs into the active environment, and the root's lock file holds the other components.
fn with_poetry(components: &[Component]) -> Result<Vec<String>> {
    let flags = match components
        .first()
        .and_then(|it| it.test_dependencies.as_ref())
    {
        Some(TestDependencies::Group(name) | TestDependencies::PoetryGroup(name)) => {
            format!(" --with {}", quote(name)?)
        }
        Some(TestDependencies::Extra(name)) => format!(" --extras {}", quote(name)?),
        _ => String::new(),
    };
    Ok(vec![
        r#"python -m venv "$RUNNER_TEMP/venv""#.into(),
        r#"export VIRTUAL_ENV="$RUNNER_TEMP/venv" PATH="$RUNNER_TEMP/venv/bin:$PATH""#.into(),
        r#"echo "$VIRTUAL_ENV/bin" >> "$GITHUB_PATH""#.into(),
        format!("pipx run poetry install{flags}"),
    ])
}

/// pip takes a bare name for a package of the index.
fn relative(folder: &str) -> String {
    match folder {
        "" => ".".into(),
        _ => format!("./{folder}"),
    }
}

/// GitHub expands `${{ }}` before any shell or YAML reader sees the quotes.
pub fn check_text(text: &str) -> Result<()> {
    ensure!(
        !text.contains("${{") && !text.contains(char::is_control),
        "{text:?} cannot stand in a workflow; rename it without `${{{{` or control characters"
    );
    Ok(())
}

/// One word for a `run:` step.
pub fn quote(word: &str) -> Result<String> {
    check_text(word)?;
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "=.-_/:@+".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        return Ok(word.to_owned());
    }
    Ok(shlex::try_quote(word)?.into_owned())
}
