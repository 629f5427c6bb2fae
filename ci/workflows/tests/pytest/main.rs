//! Plays the workflows that `ci-lanes init` writes. Their own `run:` steps install and run the real
//! pytest, and only GitHub is a stand-in.

mod actions;
mod expression;
mod github;
mod job;

use github::{Event, GitHub};

const PRICES: &str =
    "def gross(net):\n    return net * 2\n\n\ndef label(cents):\n    return f'{cents} ct'\n";
const TESTS: &str = "import os\n\
    from shop.price import gross, label\n\n\
    def note(name):\n    \
        with open(os.environ['TESTS_THAT_RAN'], 'a') as log:\n        \
            print(name, file=log)\n\n\
    def test_gross():\n    note('gross')\n    assert gross(1) == 2\n\n\
    def test_label():\n    note('label')\n    assert label(1) == '1 ct'\n";
const SETTINGS: &str = "[project]\nname = 'shop'\nversion = '1'\n\
    [build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n\
    [project.optional-dependencies]\ntest = ['pytest']\n[tool.coverage.report]\nfail_under = 90\n";
const SOURCE: &str = "src/shop/price.py";

#[track_caller]
fn expect(github: &mut GitHub, event: Event, outcome: &str) {
    let run = github.play(event);
    assert_eq!(run.outcome(), outcome, "{}", run.log);
}

/// `folder` holds the project, and is empty or ends in a slash.
fn github_with(folder: &str, flags: &[&str]) -> GitHub {
    let files = [
        ("pyproject.toml", SETTINGS),
        (".gitignore", "__pycache__/\n*.egg-info/\n"),
        ("src/shop/__init__.py", ""),
        (SOURCE, PRICES),
        ("tests/test_price.py", TESTS),
    ];
    let files = files.map(|(path, text)| (format!("{folder}{path}"), text));
    GitHub::with(
        &files.each_ref().map(|(path, text)| (path.as_str(), *text)),
        flags,
    )
}

fn play_all(github: &mut GitHub, source: &'static str, shards: usize) {
    let proposing = |old: &str, new: &str| Event::PullRequest(source, PRICES.replace(old, new));
    let queueing = |old: &str, new: &str| Event::MergeGroup(source, PRICES.replace(old, new));
    let harmless = || proposing("net * 2", "net + net");

    expect(github, Event::Push, "green: gross label");
    expect(github, harmless(), "green: gross");
    expect(github, proposing("* 2", "* 3"), "red: gross");
    let untested = "    if net > 9:\n        return 9\n    return net";
    expect(github, proposing("    return net", untested), "red: gross");
    expect(
        github,
        proposing("def gross", "# Tax.\ndef gross"),
        "green: ",
    );
    expect(
        github,
        queueing("net * 2", "net + net"),
        "green: gross label",
    );
    expect(github, queueing("* 2", "* 3"), "red: gross label");
    expect(github, Event::Push, "green: gross label");
    assert_eq!(github.caches.len(), 2 * shards, "a change saved a map");

    github.caches.clear();
    expect(github, harmless(), "green: gross label");
}

#[test]
fn on_one_machine() {
    play_all(&mut github_with("", &[]), SOURCE, 1);
}

#[test]
fn in_shards_and_in_a_subfolder() {
    let github = &mut github_with("backend/", &["--shards", "2"]);
    play_all(github, "backend/src/shop/price.py", 2);
}

#[test]
fn in_a_matrix_from_tox_and_with_no_threshold() {
    let tox = "[tox]\nenvlist = py312-{old,new}\n[testenv]\ndeps = new: pytest-cov>=7\n";
    let settings = SETTINGS.replace("fail_under = 90", "");
    let files = [
        ("tox.ini", tox),
        ("pyproject.toml", &settings),
        (".gitignore", "__pycache__/\n*.egg-info/\n"),
        ("src/shop/__init__.py", ""),
        (SOURCE, PRICES),
        ("tests/test_price.py", TESTS),
    ];
    let github = &mut GitHub::with(&files, &[]);
    expect(github, Event::Push, "green: gross label");
    assert_eq!(github.caches.len(), 2);
    let untested = PRICES.replace(
        "    return net",
        "    if net > 9:\n        return 9\n    return net",
    );
    expect(github, Event::PullRequest(SOURCE, untested), "green: gross");
}

#[test]
fn selecting_everywhere_runs_every_test_only_at_night() {
    let github = &mut github_with("", &["--select-everywhere"]);
    expect(github, Event::Push, "green: gross label");
    let harmless = PRICES.replace("net * 2", "net + net");
    expect(github, Event::MergeGroup(SOURCE, harmless), "green: gross");
    expect(github, Event::Push, "green: ");
    expect(github, Event::Schedule, "green: gross label");
}
