//! What a path's name alone says about it.

const MANIFEST_NAMES: &[&str] = &[
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "manifest.in",
    "pipfile",
    "tox.ini",
    "uv.toml",
    "pixi.toml",
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "gemfile",
    "cargo.toml",
    "go.mod",
    "go.sum",
    "runtime.txt",
    ".python-version",
];

/// Python that is not a `.py` file, so neither a document nor something that the proof reads.
const OTHER_PYTHON: &[&str] = &["py", "pyi", "pyw", "pyx", "pxd", "pxi", "pyc", "pth"];

fn name_and_extension(path: &str) -> (String, String) {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let extension = name
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
        .to_owned();
    (name, extension)
}

/// A file that lists or locks dependencies, or says how the project is built.
pub fn is_manifest(path: &str) -> bool {
    let (name, extension) = name_and_extension(path);
    let whole = path.to_lowercase();
    MANIFEST_NAMES.contains(&name.as_str())
        || match extension.as_str() {
            "lock" => true,
            "txt" | "in" | "pip" => {
                ["requirements", "constraints"]
                    .iter()
                    .any(|word| whole.contains(word))
                    || name.contains("reqs")
            }
            "yml" | "yaml" => ["environment", "conda", "requirements"]
                .iter()
                .any(|word| name.contains(word)),
            "toml" => name.starts_with("pylock."),
            _ => false,
        }
}

pub(crate) fn is_other_python(path: &str) -> bool {
    OTHER_PYTHON.contains(&name_and_extension(path).1.as_str())
}

pub(crate) fn looks_like_doc(path: &str) -> bool {
    path.starts_with("docs/") || path.ends_with(".md") || path.ends_with(".rst")
}

pub(crate) fn is_under_source_or_tests(path: &str) -> bool {
    path.split('/')
        .rev()
        .skip(1)
        .any(|directory| matches!(directory, "src" | "tests" | "test"))
}
