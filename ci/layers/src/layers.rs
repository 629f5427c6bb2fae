//! Which crate may depend on which.

use crate::workspace::Member;

/// The folders of `tools/lib`, from the top down, as in the table of `docs/architecture.md`.
const LIBRARIES: [&str; 14] = [
    "cli",
    "findings",
    "prose-change",
    "routing",
    "project",
    "changes",
    "files",
    "impact",
    "prose",
    "python",
    "javascript",
    "shell",
    "symbolic",
    "junit",
];

/// Any crate's tests may use this one.
const TESTKIT: &str = "scenarios/testkit";

enum Layer<'a> {
    /// A crate outside `tools`, which tests or packs the programs.
    Support,
    /// The program of this name, or a crate in a folder below it.
    Tool(&'a str),
    Library(&'a str),
}

impl<'a> Layer<'a> {
    fn of(member: &'a Member) -> Self {
        let parts: Vec<&str> = member.folder.split('/').collect();
        match parts[..] {
            ["tools", "lib", name, ..] => Self::Library(name),
            ["tools", name, ..] => Self::Tool(name),
            _ => Self::Support,
        }
    }
}

/// Returns a message for each breach of the layers.
pub fn layer_faults(members: &[Member]) -> Vec<String> {
    let mut faults = Vec::new();
    for user in members {
        let folder = &user.folder;
        if matches!(Layer::of(user), Layer::Library(name) if row(name).is_none()) {
            faults.push(format!(
                "{folder} has no layer. Add it to LIBRARIES in ci/layers/src/layers.rs, and to \
                 docs/architecture.md."
            ));
            continue;
        }
        for dependency in &user.dependencies {
            if is_clap(dependency) && !may_use_clap(user) {
                faults.push(format!(
                    "{folder} depends on {dependency}, but tools/lib/cli is the only library with \
                     clap. Parse the argument there or in the program, and pass a plain value."
                ));
            }
            if let Some(used) = members.iter().find(|member| member.name == *dependency)
                && let Some(rule) = broken_rule(user, used)
            {
                faults.push(format!(
                    "{folder} depends on {}, but {rule}. Move what they share to a library below \
                     both.",
                    used.folder
                ));
            }
        }
    }
    faults
}

fn row(library: &str) -> Option<usize> {
    LIBRARIES.iter().position(|name| *name == library)
}

fn broken_rule(user: &Member, used: &Member) -> Option<&'static str> {
    match (Layer::of(user), Layer::of(used)) {
        (Layer::Support, _) | (Layer::Tool(_), Layer::Library(_)) => None,
        (_, Layer::Support) => {
            (used.folder != TESTKIT).then_some("that crate is no part of the programs")
        }
        (Layer::Tool(own), Layer::Tool(other)) => {
            (own != other).then_some("no program may depend on another")
        }
        (Layer::Library(_), Layer::Tool(_)) => Some("no library may depend on a program"),
        (Layer::Library(own), Layer::Library(other)) => {
            (row(other)? < row(own)?).then_some("a library may depend only on those below it")
        }
    }
}

fn is_clap(package: &str) -> bool {
    package == "clap" || package.starts_with("clap_") || package.starts_with("clap-")
}

fn may_use_clap(member: &Member) -> bool {
    match Layer::of(member) {
        Layer::Support => true,
        Layer::Tool(name) => member.folder == format!("tools/{name}"),
        Layer::Library(name) => name == "cli",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks one dependency. A member is named for its folder, and any other name is from outside.
    fn faults(user: &str, used: &str) -> String {
        let member = |folder: &str, dependencies| Member {
            folder: folder.to_owned(),
            name: folder.to_owned(),
            dependencies,
        };
        let mut members = vec![member(user, vec![used.to_owned()])];
        if used.contains('/') {
            members.push(member(used, Vec::new()));
        }
        layer_faults(&members).join("\n")
    }

    #[test]
    fn arrows_may_point_down() {
        for (user, used) in [
            ("tools/dispatch", "tools/lib/cli"),
            ("tools/dispatch", "tools/dispatch/read"),
            ("tools/dispatch", "clap"),
            ("tools/lib/cli", "clap"),
            ("tools/lib/cli", "tools/lib/files"),
            ("tools/lib/files", "scenarios/testkit"),
            ("ci/manual", "tools/dispatch"),
        ] {
            assert_eq!(faults(user, used), "");
        }
    }

    #[test]
    fn any_other_arrow_is_a_fault() {
        for (user, used, words) in [
            ("tools/lib/files", "tools/lib/cli", "only on those below"),
            ("tools/lib/cli", "tools/dispatch/read", "on a program"),
            ("tools/ci-lanes", "tools/dispatch", "on another"),
            ("tools/ci-lanes", "tools/dispatch/read", "on another"),
            ("tools/dispatch", "ci/release", "no part of the programs"),
            ("tools/lib/files", "clap_complete", "only library with clap"),
            ("tools/dispatch/read", "clap", "only library with clap"),
        ] {
            let found = faults(user, used);
            assert!(found.starts_with(&format!("{user} depends on {used}")));
            assert!(found.contains(words), "{found}");
        }
    }

    #[test]
    fn a_new_library_must_be_given_a_layer() {
        assert!(faults("tools/dispatch", "tools/lib/new").contains("tools/lib/new has no layer"));
    }
}
