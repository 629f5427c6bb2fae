//! Finds a call of one of Gatewright's programs in a workflow step, and reads its flags.

use gw_files::yaml::Node;

/// The shell operators at which a command's arguments are taken to end.
const COMMAND_SEPARATORS: [&str; 3] = ["&&", "|", ";"];

/// The arguments that a `run:` script gives to a program.
#[derive(Debug, Clone)]
pub struct Invocation {
    args: Vec<String>,
}

impl Invocation {
    /// Finds the first line of the step's script that runs `program` with `command` among its
    /// arguments. If `command` is empty, any call of the program will do.
    pub fn find(step: &Node, program: &str, command: &str) -> Option<Self> {
        let script = step.get("run")?.text()?.replace("\\\n", " ");
        for line in script.lines() {
            let Some(args) = arguments_of(program, line) else {
                continue;
            };
            if command.is_empty() || args.iter().any(|arg| arg == command) {
                return Some(Self { args });
            }
        }
        None
    }

    /// Whether the flag is given, with or without `=VALUE`.
    pub fn has(&self, flag: &str) -> bool {
        self.args
            .iter()
            .any(|arg| arg.split('=').next() == Some(flag))
    }

    /// Yields each value that is given as `FLAG VALUE` or as `FLAG=VALUE`.
    pub fn values<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.args.len()).filter_map(move |index| self.value_of_flag_at(index, flag))
    }

    fn value_of_flag_at(&self, index: usize, flag: &str) -> Option<&str> {
        let arg = &self.args[index];
        if arg == flag {
            self.args.get(index + 1).map(String::as_str)
        } else {
            arg.strip_prefix(flag)?.strip_prefix('=')
        }
    }
}

/// Returns the words after `program` in a line of shell, or `None` if the line does not name it.
fn arguments_of(program: &str, line: &str) -> Option<Vec<String>> {
    if !line.contains(program) {
        return None;
    }
    let words = shlex::split(line)?;
    let position = words.iter().position(|word| names_program(word, program))?;
    let args = words
        .into_iter()
        .skip(position + 1)
        .take_while(|word| !COMMAND_SEPARATORS.contains(&word.as_str()));
    Some(args.collect())
}

/// Whether `word` is the program's name, a path to it, or its Bazel label.
fn names_program(word: &str, program: &str) -> bool {
    word.rsplit(['/', ':']).next() == Some(program)
}
