//! Finds the `sh` that runs a user's command.

use std::path::{Path, PathBuf};

/// Windows has none on its `PATH`, as a rule. Git for Windows brings one, and we need git anyway.
pub fn program() -> PathBuf {
    let folders = std::env::var_os("PATH")
        .filter(|_| cfg!(windows))
        .unwrap_or_default();
    beside_git(std::env::split_paths(&folders), Path::is_file).unwrap_or_else(|| "sh".into())
}

/// Git for Windows puts `cmd`, `bin` or `mingw64\bin` on the `PATH`. Its `bin\sh.exe` also puts the
/// usual Unix programs there.
fn beside_git(
    folders: impl Iterator<Item = PathBuf>,
    exists: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let mut with_git = folders.filter(|folder| exists(&folder.join("git.exe")));
    with_git.find_map(|folder| {
        let installations = folder.ancestors().skip(1).take(2);
        installations
            .map(|top| top.join("bin").join("sh.exe"))
            .find(|shell| exists(shell))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shell_is_that_of_the_first_real_git_on_the_path() {
        let files = [
            "C:/shims/git.exe",
            "C:/Git/cmd/git.exe",
            "C:/Git/mingw64/bin/git.exe",
            "C:/Git/bin/sh.exe",
        ];
        let exists = |path: &Path| files.iter().any(|file| path == Path::new(file));
        let shell = |folders: &[&str]| beside_git(folders.iter().map(PathBuf::from), exists);
        let expected = Some(PathBuf::from("C:/Git/bin/sh.exe"));
        assert_eq!(shell(&["C:/Windows", "C:/shims", "C:/Git/cmd"]), expected);
        assert_eq!(shell(&["C:/Git/mingw64/bin"]), expected);
        assert_eq!(shell(&["C:/Windows", "C:/shims"]), None);
    }
}
