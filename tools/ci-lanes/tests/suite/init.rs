//! What `init` makes of each kind of project. `ci/workflows` holds the wiring, and plays it.

use gw_testkit::Sandbox;

const WORKFLOW: &str = ".github/workflows/gatewright.yml";
const PACKAGE: &str = "[project]\nname = 'shop'\n";

pub fn project(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::repository();
    project.write("tests/test_shop.py", "def test_it(): pass\n");
    for (path, text) in files {
        project.write(path, text);
    }
    project
}

pub fn printed(project: &Sandbox) -> String {
    let run = project.run("ci-lanes", &["init", "--dry-run", "--install-from=gw"]);
    run.exits(0).stdout()
}

/// The lines of the step that installs the project.
fn install_commands(files: &[(&str, &str)]) -> Vec<String> {
    let workflow = printed(&project(files)).replace("python -m pip", "pip");
    let (_, from_install) = workflow.split_once("run: |\n").unwrap();
    let lines = from_install.lines();
    lines
        .map_while(|line| line.strip_prefix("          "))
        .map(String::from)
        .collect()
}

#[test]
fn pip_installs_the_list_that_names_pytest() {
    let with = |more: &str| install_commands(&[("pyproject.toml", &format!("{PACKAGE}{more}"))]);
    let tools = "pip install pytest 'pytest-cov>=4.1' gw";
    assert_eq!(
        with(
            "[project.optional-dependencies]\ndev = ['pytest']\ndocs = ['sphinx']\ntests = ['PyTest>=8']"
        ),
        ["pip install --editable '.[tests]'", tools]
    );
    assert_eq!(
        with("[dependency-groups]\ndev = [{include-group = 'unit'}]\nunit = ['pytest-xdist']"),
        [
            "pip install 'pip>=25.1'",
            "pip install --group unit --editable .",
            tools
        ]
    );
    assert_eq!(
        with("[tool.hatch.envs.default]\ndependencies = ['pytest', 'mock>=4', '{env:X}']"),
        [
            "pip install --editable .",
            "pip install pytest 'pytest-cov>=4.1' gw 'mock>=4'"
        ]
    );
}

#[test]
fn older_projects_list_it_beside_setup_py() {
    for (file, text, command) in [
        (
            "setup.cfg",
            "[options.extras_require]\r\ntesting =\r\n  pytest\r\n",
            "pip install --editable '.[testing]'",
        ),
        (
            "tox.ini",
            "[testenv]\nextras = test\n",
            "pip install --editable '.[test]'",
        ),
        (
            "tox.ini",
            "[testenv]\ndeps =\n  pytest\n  six  # old\n  py39: mock\n",
            "pip install pytest 'pytest-cov>=4.1' gw six",
        ),
        (
            "requirements/test.txt",
            "\u{feff}pytest==9.0\n",
            "pip install --requirement requirements/test.txt",
        ),
    ] {
        let commands = install_commands(&[("setup.py", ""), (file, text)]);
        assert!(commands.contains(&command.to_owned()), "{commands:?}");
    }
}

#[test]
fn an_application_is_not_installed_but_its_requirements_are() {
    let files = [
        ("pyproject.toml", "[tool.ruff]\n"),
        ("requirements.txt", "django\n"),
        ("requirements-dev.txt", "pytest\n"),
    ];
    assert_eq!(
        install_commands(&files),
        [
            "pip install --requirement requirements.txt",
            "pip install --requirement requirements-dev.txt",
            "pip install pytest 'pytest-cov>=4.1' gw"
        ]
    );
}

#[test]
fn several_packages_are_installed_together_and_examples_are_not() {
    let mut files = vec![
        ("libs/my core/pyproject.toml", PACKAGE),
        ("libs/my core/src/core/__init__.py", ""),
        (
            "web/pyproject.toml",
            "[project]\nname = 'web'\n[dependency-groups]\ntest = ['pytest']",
        ),
        ("web/web/__init__.py", ""),
        ("examples/demo/pyproject.toml", PACKAGE),
        ("examples/demo/demo/__init__.py", ""),
    ];
    assert_eq!(
        install_commands(&files)[1],
        "pip install --editable './libs/my core' --group ./web/pyproject.toml:test --editable ./web"
    );
    files.push(("uv.lock", ""));
    assert_eq!(
        install_commands(&files),
        [
            "uv sync --locked --all-packages --group test",
            "uv pip install pytest 'pytest-cov>=4.1' gw"
        ]
    );
}

#[test]
fn poetry_installs_its_own_group_into_the_active_environment() {
    let settings = "[tool.poetry.dependencies]\npython = '~3.11'\n\
                    [tool.poetry.group.test.dependencies]\npytest = '^9'\n";
    let workflow = printed(&project(&[("pyproject.toml", settings)]));
    for part in [
        "pipx run poetry install --with test\n",
        "python-version: \"3.11\"",
    ] {
        assert!(workflow.contains(part), "{workflow}");
    }
}

#[test]
fn it_follows_the_default_branch_and_submodules() {
    let project = project(&[(".gitmodules", "")]);
    project.commit();
    project.git(&["update-ref", "refs/remotes/origin/c++", "HEAD"]);
    project.git(&[
        "symbolic-ref",
        "refs/remotes/origin/HEAD",
        "refs/remotes/origin/c++",
    ]);
    let workflow = printed(&project);
    for part in [r#"branches: ["c\\+\\+"]"#, "submodules: recursive"] {
        assert!(workflow.contains(part), "{workflow}");
    }
}

#[test]
fn it_writes_at_the_root_and_never_overwrites_without_force() {
    let project = project(&[]);
    let workflow = printed(&project);
    assert!(!project.path(".github").exists());
    project
        .run("ci-lanes", &["-C", "tests", "init", "--install-from=gw"])
        .exits(0)
        .says("required status check")
        .says("found no list of test dependencies");
    assert_eq!(project.read(WORKFLOW), workflow);

    project.write(WORKFLOW, "mine");
    project.run("ci-lanes", &["init"]).exits(2).says("--force");
    assert_eq!(project.read(WORKFLOW), "mine");
    let forced = project.run("ci-lanes", &["init", "--force", "--json"]);
    assert_eq!(forced.exits(0).json()["workflow"], project.read(WORKFLOW));
}

#[test]
fn what_it_cannot_serve_is_refused_with_the_fix() {
    let refused = |project: Sandbox, advice| {
        project.run("ci-lanes", &["init"]).exits(2).says(advice);
        assert!(!project.path(WORKFLOW).exists());
    };
    refused(Sandbox::repository(), "found no Python tests");
    refused(project(&[(".python-version", "3.8")]), "from 3.9 on");
    let broken = format!("{PACKAGE}requires-python\u{a0}= '>=3.13'");
    refused(
        project(&[("pyproject.toml", &broken)]),
        "mend pyproject.toml",
    );
    let hostile = "[dependency-groups]\n'test ${{ secrets.KEY }}' = ['pytest']";
    refused(
        project(&[("pyproject.toml", hostile)]),
        "cannot stand in a workflow",
    );
}

#[cfg(unix)]
#[test]
fn a_copy_that_pip_took_from_git_has_the_workflow_do_the_same() {
    let project = project(&[]);
    let program = gw_testkit::program("ci-lanes");
    project.shell(&format!(
        "mkdir -p ../venv/bin; cp '{}' ../venv/bin",
        program.display()
    ));
    let version = project.run("ci-lanes", &["--version"]).stdout();
    let version = version.trim().trim_start_matches("ci-lanes ");
    let to_fill_in =
        r#""${GATEWRIGHT:?set it to the URL of a wheel, at the top of this workflow}""#;
    for (url, requirement) in [
        ("https://example.com/gw", "git+https://example.com/gw@abc"),
        ("https://example.com/gw.whl", "https://example.com/gw.whl"),
        ("https://token@example.com/gw", to_fill_in),
        ("https://example.com/get?key=1&name=gw.whl", to_fill_in),
        ("file:///home/gw", to_fill_in),
    ] {
        project.write(
            format!("../venv/lib/python3.12/site-packages/gatewright-{version}.dist-info/direct_url.json"),
            format!(r#"{{"url": "{url}", "vcs_info": {{"vcs": "git", "commit_id": "abc"}}}}"#),
        );
        let workflow = project.shell("../venv/bin/ci-lanes init --dry-run 2>&1");
        assert!(
            workflow.contains(&format!("'pytest-cov>=4.1' {requirement}\n")),
            "{workflow}"
        );
        let warns = workflow.contains("a runner cannot reach");
        assert_eq!(warns, requirement == to_fill_in, "{workflow}");
    }
}
