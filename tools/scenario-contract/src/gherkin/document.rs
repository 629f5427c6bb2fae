//! A feature file as it is written, before outlines are expanded.

use super::keywords::{Heading, Keywords, StepKind};
use crate::line_error::LineError;

#[derive(Debug)]
pub struct Document<'a> {
    /// The keywords of the file's language.
    pub keywords: &'static Keywords,
    /// The blocks, in the order written. Each belongs to the nearest earlier one that can hold it.
    pub blocks: Vec<Block<'a>>,
    pub errors: Vec<LineError>,
}

/// A heading, with its tags and everything up to the next heading.
#[derive(Debug)]
pub struct Block<'a> {
    pub heading: Heading,
    pub line: usize,
    pub name: &'a str,
    /// The block's own tags, with their `@`.
    pub tags: Vec<&'a str>,
    pub description: Vec<Line<'a>>,
    pub steps: Vec<Step<'a>>,
    /// The table of an `Examples` block, with its header first.
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct Step<'a> {
    pub line: usize,
    /// This is `None` for `And`, `But` and `*`, which repeat the kind of the step before.
    pub kind: Option<StepKind>,
    /// The text after the keyword.
    pub text: &'a str,
    pub table: Vec<Line<'a>>,
    /// The lines of the doc string, including its fences.
    pub doc_string: Vec<Line<'a>>,
}

/// A line of the file, without the spaces around it.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

#[derive(Debug)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl<'a> Document<'a> {
    /// Returns the `Examples` blocks that directly follow the block at `index`.
    pub fn examples_of(&self, index: usize) -> &[Block<'a>] {
        let after = &self.blocks[index + 1..];
        let count = after
            .iter()
            .take_while(|block| block.heading == Heading::Examples)
            .count();
        &after[..count]
    }
}
