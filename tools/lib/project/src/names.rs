//! What the name of a file or folder suggests by custom. Settings and packages outrank all of it.

use crate::path::RepoPath;

/// Files that list dependencies, or say how a project is built or tested, in any letter case.
const BUILD_INPUTS: &[&str] = &[
    // Python packaging.
    "pyproject.toml",
    "setup.cfg",
    "manifest.in",
    "pipfile",
    "hatch.toml",
    "pixi.toml",
    "uv.toml",
    // The choice of interpreter, for pyenv and for Heroku.
    ".python-version",
    "runtime.txt",
    // The settings of tox, pytest and coverage.py.
    "tox.ini",
    "tox.toml",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    ".coveragerc",
    ".coveragerc.toml",
    // The packaging of JavaScript, Ruby, Rust and Go.
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "gemfile",
    "cargo.toml",
    "go.mod",
    "go.sum",
    // Build systems.
    "makefile",
    "justfile",
    "dockerfile",
    "cmakelists.txt",
    "meson.build",
    "build",
    "build.bazel",
    "module.bazel",
    "pants.toml",
];

/// Python files that build or test a project, unless they are modules of a package.
const BUILD_SCRIPTS: &[&str] = &["setup.py", "hatch_build.py", "noxfile.py", "toxfile.py"];

/// Scripts that Django and Fabric keep at the top of a project.
const TOP_SCRIPTS: &[&str] = &["manage.py", "fabfile.py"];

/// What GitHub Actions runs, and the config that steers Gatewright there.
const CI_PATHS: &[&str] = &[
    ".github/workflows",
    ".github/actions",
    gw_files::config::FILE,
];

/// Folders that hold tests or their data, at any depth.
const TEST_FOLDERS: &[&str] = &[
    "tests",
    "unit_tests",
    "integration_tests",
    "testdata",
    "__tests__",
    "__mocks__",
];

/// Folders that hold tests at the top of a project, and often product code further down.
const TOP_TEST_FOLDERS: &[&str] = &["testing", "e2e", "features", "spec"];

/// Top folders of loose scripts. A package in one of them is still a package.
const SCRIPT_FOLDERS: &[&str] = &["scripts", "script", "bin", "tools", "ci"];

/// Top folders whose code shows or times the product, even where that code forms a package.
const EXAMPLE_FOLDERS: &[&str] = &[
    "doc",
    "docs",
    "example",
    "examples",
    "samples",
    "bench",
    "benchmarks",
];

const JAVASCRIPT_EXTENSIONS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx"];

/// Languages besides Python and JavaScript whose tests are named after what they test.
const COMPILED_EXTENSIONS: &[&str] = &["c", "cc", "cpp", "go", "java", "kt", "rs"];

/// The languages of scripts and of build systems.
const SCRIPT_EXTENSIONS: &[&str] = &[
    "sh", "bash", "zsh", "bat", "cmd", "ps1", "pl", "rb", "mk", "cmake", "bzl",
];

/// A file that lists or locks dependencies, or says how the project is built or tested.
pub(crate) fn is_build_input(path: RepoPath<'_>) -> bool {
    let name = path.name();
    if BUILD_INPUTS
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
    {
        return true;
    }
    if path.has_extension(&["txt", "in", "pip"]) {
        // pip's files are often sorted into a folder, as in `requirements/base.txt`.
        return mentions(path.as_str(), &["requirements", "constraints"])
            || mentions(name, &["reqs"]);
    }
    if path.has_extension(&["yml", "yaml"]) {
        return mentions(name, &["environment", "conda", "requirements"]);
    }
    path.has_extension(&["lock"]) || (path.has_extension(&["toml"]) && mentions(name, &["pylock."]))
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

pub(crate) fn is_build_script(name: &str) -> bool {
    BUILD_SCRIPTS.contains(&name)
}

pub(crate) fn is_top_script(name: &str) -> bool {
    TOP_SCRIPTS.contains(&name)
}

/// A `.py` file that is none of those which tools run, such as `setup.py` or Sphinx's `conf.py`.
pub(crate) fn is_module(name: &str) -> bool {
    let is_for_a_tool =
        is_build_script(name) || is_top_script(name) || matches!(name, "conftest.py" | "conf.py");
    name.ends_with(".py") && !is_for_a_tool
}

pub(crate) fn is_ci(path: RepoPath<'_>) -> bool {
    let holds_it = |ci: &&str| path.as_str().starts_with(ci) && path.is_within(RepoPath::new(ci));
    CI_PATHS.iter().any(holds_it)
}

/// Whether the name alone suggests a document: Markdown or reStructuredText anywhere, and whatever
/// is under `docs/` and is no program. Only [`crate::Project::role`] can say that it is one.
pub fn is_document_name(path: RepoPath<'_>) -> bool {
    if path.has_extension(&["md", "rst"]) {
        return true;
    }
    // A file with no extension is most often a script.
    let may_be_program = path.extension().is_empty()
        || path.is_python()
        || is_javascript(path)
        || path.has_extension(COMPILED_EXTENSIONS)
        || path.has_extension(SCRIPT_EXTENSIONS);
    path.is_within(RepoPath::new("docs")) && !may_be_program
}

pub(crate) fn is_readme(path: RepoPath<'_>) -> bool {
    path.stem().eq_ignore_ascii_case("readme")
}

/// Whether this is JavaScript or TypeScript.
pub fn is_javascript(path: RepoPath<'_>) -> bool {
    path.has_extension(JAVASCRIPT_EXTENSIONS)
}

/// A test in a language that pytest does not collect, such as `cart.spec.ts` or `cart_test.go`.
pub(crate) fn is_foreign_test(path: RepoPath<'_>) -> bool {
    let stem = path.stem();
    if is_javascript(path) {
        return stem.ends_with(".test") || stem.ends_with(".spec");
    }
    let is_code = path.has_extension(COMPILED_EXTENSIONS) || path.has_extension(SCRIPT_EXTENSIONS);
    is_code && (stem.starts_with("test_") || stem.ends_with("_test"))
}

pub(crate) fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS.contains(&name)
}

pub(crate) fn is_top_test_folder(name: &str) -> bool {
    TOP_TEST_FOLDERS.contains(&name)
}

/// Hidden folders count, since they hold the hooks and helpers of tools.
pub(crate) fn is_script_folder(name: &str) -> bool {
    SCRIPT_FOLDERS.contains(&name) || name.starts_with('.')
}

pub(crate) fn is_example_folder(name: &str) -> bool {
    EXAMPLE_FOLDERS.contains(&name)
}
