//! A small project for the tests to change, and what review-gate says of it.

use gw_testkit::{Run, Sandbox};

use crate::environment::ENVIRONMENT;

pub const SOURCE: &str = "shop/price.py";
pub const TEST: &str = "tests/test_price.py";

/// A test that the change [`BREAK`] fails and [`HARMLESS`] does not.
pub const READS_RATE: &str = "from shop.price import RATE\ndef test_rate(): assert RATE == 1\n";
pub const OLD_FAILURE: &str = "def test_old(): assert False\n";
pub const BREAK: &str = "RATE = 2\n";
pub const HARMLESS: &str = "OTHER = 2\nRATE = 1\n";

/// An empty repository in which the real pytest is the active one.
pub fn empty() -> Sandbox {
    let mut project = Sandbox::repository();
    project.put_first_on_path(ENVIRONMENT.join("bin"));
    // Only the tests that are about a plugin load it, which keeps all the others quick.
    project.set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    project.write(
        ".gitignore",
        "__pycache__/\n.venv/\n*.egg-info/\nbuild/\n.coverage*\n",
    );
    project
}

/// The package `shop` with one test of it, and `files` on top, committed as the base.
pub fn shop(files: &[(&str, &str)]) -> Sandbox {
    let project = empty();
    project.write("shop/__init__.py", "");
    project.write(SOURCE, "RATE = 1\n");
    project.write(TEST, READS_RATE);
    for (path, text) in files {
        project.write(path, text);
    }
    project.commit();
    project
}

/// The shop with two functions, and a test of each.
pub fn with_two_functions(files: &[(&str, &str)]) -> Sandbox {
    let tests = "from shop.price import gross, label\n\
                 def test_gross(): assert gross(1) == 2\n\
                 def test_label(): assert label(1) == '1 ct'\n";
    let source =
        "def gross(net):\n    return net * 2\ndef label(cents):\n    return f'{cents} ct'\n";
    shop(&[&[(SOURCE, source), (TEST, tests)], files].concat())
}

pub fn edit(project: &Sandbox, old: &str, new: &str) {
    let source = project.read(SOURCE);
    assert!(source.contains(old), "{source}");
    project.write(SOURCE, source.replace(old, new));
}

pub fn run(project: &Sandbox, flags: &[&str]) -> Run {
    project.run("review-gate", &[&["run", "--json"], flags].concat())
}

/// The outcome and each list that is not empty, such as `new_failures new=test_rate`.
pub fn summary(run: &Run) -> String {
    let answer = run.json();
    let mut text = answer["outcome"].as_str().unwrap().to_owned();
    let lists = [
        ("new", "new_failure_nodeids"),
        ("old", "pre_existing"),
        ("flaky", "flaky"),
        ("quarantined", "quarantined"),
        ("removed", "removed"),
    ];
    for (label, key) in lists {
        let ids = answer[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|id| id.as_str().unwrap());
        let names: Vec<&str> = ids
            .map(|id| id.trim_start_matches("tests.test_price."))
            .collect();
        if !names.is_empty() {
            text += &format!(" {label}={}", names.join(","));
        }
    }
    text
}

/// Writes one file, and checks the summary of a run.
#[track_caller]
pub fn assert_after(project: &Sandbox, path: &str, text: &str, want: &str) -> Run {
    project.write(path, text);
    let run = run(project, &[]);
    assert_eq!(summary(&run), want, "{}", run.transcript());
    run
}

#[track_caller]
pub fn record(project: &Sandbox, flags: &[&str]) -> Run {
    let run = project.run("review-gate", &[&["record", "--json"], flags].concat());
    run.exits(0);
    run
}

#[track_caller]
pub fn targets(project: &Sandbox, flags: &[&str]) -> Vec<String> {
    let run = project.run(
        "review-gate",
        &[&["scope", "--base=HEAD", "--json"], flags].concat(),
    );
    serde_json::from_value(run.exits(0).json()["targets"].take()).unwrap()
}

/// Whether pytest runs a node id when it is given these targets.
pub fn holds(targets: &[String], node_id: &str) -> bool {
    targets
        .iter()
        .any(|target| match node_id.strip_prefix(target.as_str()) {
            Some(rest) => rest.is_empty() || rest.starts_with([':', '[', '/']),
            None => target == ".",
        })
}

/// The node ids that fail under plain pytest.
pub fn failing_tests(project: &Sandbox) -> Vec<String> {
    let output = pytest(
        project,
        "-q --tb=no -p no:cacheprovider --continue-on-collection-errors",
    )
    .stdout();
    let lines = output
        .lines()
        .filter(|line| line.starts_with("FAILED ") || line.starts_with("ERROR "));
    lines
        .filter_map(|line| Some(line.split(' ').nth(1)?.to_owned()))
        .collect()
}

/// Runs plain pytest. Spaces separate its arguments.
pub fn pytest(project: &Sandbox, arguments: &str) -> Run {
    Run::of(
        project
            .command("python")
            .args(["-m", "pytest"])
            .args(arguments.split(' ')),
    )
}
