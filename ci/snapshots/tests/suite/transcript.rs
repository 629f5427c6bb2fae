//! Runs command lines in a sandbox, and compares all that they print with a stored snapshot.

use std::fs;

use gw_testkit::Sandbox;

/// Text that differs from one run to the next, as a regular expression and its replacement.
const MASKS: [(&str, &str); 4] = [
    (
        r"\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?(Z|\+00:00))?",
        "[TIME]",
    ),
    (r"\b[0-9A-HJKMNP-TV-Z]{26}\b", "[ULID]"),
    (r"about [\d.]+ s", "about [SECONDS] s"),
    (
        r#""(estimated_seconds|duration_ms)": ?\d[\d.e-]*"#,
        r#""$1":[NUMBER]"#,
    ),
];

/// The variables that name the files through which a step talks to GitHub Actions.
const GITHUB_FILES: [&str; 2] = ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"];

/// An empty repository whose commits get the same ids on every run.
pub fn repository() -> Sandbox {
    let mut project = Sandbox::repository();
    project.set("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z");
    project.set("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
    for variable in GITHUB_FILES {
        project.set(variable, project.outside(variable));
    }
    project
}

/// Runs each shell command in turn, and compares the whole transcript with the snapshot `name`.
pub fn assert_transcript(name: &str, project: &Sandbox, commands: &[&str]) {
    let transcript: Vec<String> = commands
        .iter()
        .map(|command| transcribe(project, command))
        .collect();
    let sandbox_folder = project.outside("").display().to_string();
    let transcript = transcript.join("\n").replace(&sandbox_folder, "[SANDBOX]/");

    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(gw_testkit::data("ci/snapshots/snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (pattern, replacement) in MASKS {
        settings.add_filter(pattern, replacement);
    }
    settings.bind(|| insta::assert_snapshot!(name, transcript));
}

/// Pins the long help of a program and of each of its subcommands.
pub fn assert_help(program: &str, subcommands: &[&str]) {
    let mut commands = vec![format!("{program} --help"), format!("{program} --version")];
    commands.extend(
        subcommands
            .iter()
            .map(|subcommand| format!("{program} {subcommand} --help")),
    );
    let commands: Vec<&str> = commands.iter().map(String::as_str).collect();
    assert_transcript(&format!("{program}.help"), &repository(), &commands);
}

fn transcribe(project: &Sandbox, command: &str) -> String {
    let run = project.script(command);
    let mut text = format!("$ {command}\n{}", run.stdout());
    if !run.stderr.is_empty() {
        text += &format!("--- stderr\n{}", run.stderr);
    }
    for variable in GITHUB_FILES {
        let file = project.outside(variable);
        if let Ok(written) = fs::read_to_string(&file) {
            text += &format!("--- {variable}\n{written}");
            fs::remove_file(file).expect("a removable file");
        }
    }
    text + &format!(
        "--- exit {}\n",
        run.code.expect("an exit code, not a signal")
    )
}
