//! The comments of a notebook that is stored as Python, which its tool runs.

use std::sync::LazyLock;

use regex::Regex;

const DATABRICKS_HEADER: &str = "# Databricks notebook source";
/// Microsoft Fabric stores its magics as Databricks does.
const FABRIC_HEADER: &str = "# Fabric notebook source";

/// Jupytext keeps IPython's magics and shell commands as comments, as in `# %time` and `# !ls`.
static MAGIC: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^#\s*(?:\w+\s*=\s*)?(?:%%?[a-z]{2}|![\w./])"));
/// Jupytext also runs these, as in `# cd data`, `# ! pip list` and `# len?`. They look like prose, so they
/// count only in a file that is known to be a notebook.
static PLAIN_MAGIC: LazyLock<Regex> = LazyLock::new(|| {
    let commands = "cat|cd|copy|cp|ddir|echo|ldir|ls|mkdir|mv|ren|rm|rmdir";
    pattern(&format!(
        r"^#\s*(?:(?:{commands})(?:\s|$)|[!?]|(?:[\w$]+\s*=\s*)?(?:%+|!)[a-zA-Z]|\S+\?\s*$)"
    ))
});
/// These open and close its cells, and can give them a kind, a language or tags.
static CELL_MARKER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^#\s?%%(?:\s|$)|^# \+(?:$| .*[=\[])|^# -$"));
/// All of a cell in another language is kept as comments.
static OTHER_LANGUAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^#\s*%%[a-zA-Z]|language=|magic_args="));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cell {
    Python,
    Markdown,
    OtherLanguage,
}

/// Is given a file's comments in their order.
pub(crate) struct Notebook {
    is_databricks: bool,
    /// Whether the comments so far lie in the YAML by which Jupytext names the kernel.
    is_in_header: bool,
    has_header: bool,
    /// Whether a header or a cell's marker has shown the file to be Jupytext's.
    is_jupytext: bool,
    /// Whether the last comment was a magic that ends in a backslash.
    is_in_a_magic: bool,
    cell: Cell,
}

impl Notebook {
    pub fn of(text: &str) -> Self {
        // A shebang or an encoding may come first.
        let mut first_comments = text.lines().take_while(|line| line.starts_with('#'));
        let has_header = first_comments.any(|line| line == "# jupyter:");
        Self {
            is_databricks: text.starts_with(DATABRICKS_HEADER) || text.starts_with(FABRIC_HEADER),
            is_in_header: false,
            has_header,
            is_jupytext: has_header,
            is_in_a_magic: false,
            cell: Cell::Python,
        }
    }

    pub fn acts_on(&mut self, comment: &str) -> bool {
        if self.is_databricks {
            return self.databricks_acts_on(comment);
        }
        if self.has_header && comment == "# ---" {
            self.is_in_header = !self.is_in_header;
            self.has_header = self.is_in_header;
        }
        if self.is_in_header {
            return true;
        }
        // Most comments have none of these marks, and need no pattern.
        let may_count = self.is_jupytext
            || self.is_in_a_magic
            || comment.contains(['%', '!', '+'])
            || comment == "# -";
        if !may_count {
            return self.cell == Cell::OtherLanguage;
        }
        if CELL_MARKER.is_match(comment) {
            self.is_jupytext |= comment.contains("%%");
            let is_markdown = comment.contains("[markdown]") || comment.contains("[md]");
            self.cell = if is_markdown {
                Cell::Markdown
            } else {
                Cell::Python
            };
        } else if self.cell == Cell::Markdown || !self.is_magic(comment) {
            return self.cell == Cell::OtherLanguage;
        }
        self.is_in_a_magic = comment.trim_end().ends_with('\\');
        if OTHER_LANGUAGE.is_match(comment) {
            self.cell = Cell::OtherLanguage;
        }
        true
    }

    fn is_magic(&self, comment: &str) -> bool {
        self.is_in_a_magic
            || MAGIC.is_match(comment)
            || (self.is_jupytext && PLAIN_MAGIC.is_match(comment))
    }

    fn databricks_acts_on(&mut self, comment: &str) -> bool {
        if comment.starts_with("# META") {
            return true;
        }
        if comment.starts_with("# COMMAND -")
            || comment.starts_with("# CELL *")
            || comment.starts_with(DATABRICKS_HEADER)
        {
            self.cell = Cell::Python;
            return true;
        }
        let Some(line) = comment.strip_prefix("# MAGIC") else {
            return false;
        };
        // A cell's first line says what it is.
        if self.cell == Cell::Python {
            self.cell = if line.trim_start().starts_with("%md") {
                Cell::Markdown
            } else {
                Cell::OtherLanguage
            };
            return true;
        }
        self.cell == Cell::OtherLanguage
    }
}
