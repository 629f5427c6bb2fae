//! The points on which the runners' Gherkin differs. Each runner's module states its own.

use super::row;

#[derive(Debug)]
pub struct Dialect {
    /// Whether a comment such as `# encoding: ISO-8859-1` above the feature names the file's encoding.
    pub reads_encoding: bool,
    /// Whether `given` starts a step as `Given` does.
    pub ignores_case_of_steps: bool,
    pub doc_string_fences: [&'static str; 2],
    /// Whether steps may follow `Examples`, a step may have several tables or doc strings, and
    /// tags may end the file.
    pub allows_any_order: bool,
    pub allows_an_empty_file: bool,
    /// Whether a block's first `*` is a `Given` even after a background.
    pub star_starts_as_given: bool,
    /// Splits a row of a table into its cells.
    pub cells: fn(&str) -> Vec<String>,
    /// Whether an outline's row fills the placeholders of the backgrounds too.
    pub fills_backgrounds: bool,
    /// Whether a value may hold the placeholder of a later column.
    pub fills_values: bool,
    /// Whether `<row.id>`, `<row.index>`, `<examples.name>` and `<examples.index>` are filled.
    pub fills_positions: bool,
    pub outline_runs_once: RunsOnce,
}

/// When an outline that has no row runs once, as it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunsOnce {
    Never,
    WithoutExamples,
    WithoutRows,
}

impl Dialect {
    /// Gherkin as Cucumber's own parsers read it.
    pub const CUCUMBER: Self = Self {
        reads_encoding: false,
        ignores_case_of_steps: false,
        doc_string_fences: ["\"\"\"", "```"],
        allows_any_order: false,
        allows_an_empty_file: false,
        star_starts_as_given: false,
        cells: row::cells,
        fills_backgrounds: false,
        fills_values: true,
        fills_positions: false,
        outline_runs_once: RunsOnce::WithoutExamples,
    };
}
