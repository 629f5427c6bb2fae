//! The files whose change must never go untested.

const BUILD_NAMES: &[&str] = &[
    "makefile",
    "dockerfile",
    "justfile",
    "noxfile.py",
    "pytest.ini",
    ".coveragerc",
    "hatch.toml",
    "meson.build",
    "cmakelists.txt",
    "build",
    "build.bazel",
    "module.bazel",
    "pants.toml",
];

/// Python anywhere, and anything at all among sources or tests, since programs read data too.
pub fn is_source(path: &str) -> bool {
    ["src/", "tests/", "test/"]
        .iter()
        .any(|folder| path.starts_with(folder))
        || [".py", ".pyi", ".pyx", ".pxd"]
            .iter()
            .any(|end| path.ends_with(end))
}

pub fn is_build_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    BUILD_NAMES
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
        || gw_prose_change::is_manifest(path)
}

/// A workflow can call any other, and any local action.
pub fn is_workflow_code(path: &str) -> bool {
    path.starts_with(crate::workflow::FOLDER) || path.starts_with(".github/actions/")
}
