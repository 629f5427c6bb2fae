//! Gherkin, read a line at a time, so that every error has its line and reading goes on after it.

mod expand;
mod keywords;
mod parser;

pub use expand::Scenario;
pub use keywords::{Heading, Keywords, StepKind};
pub use parser::parse;

#[derive(Debug)]
pub struct Document<'a> {
    pub keywords: &'static Keywords,
    /// In the order written. Each belongs to the nearest one before it that can hold it.
    pub blocks: Vec<Block<'a>>,
    pub errors: Vec<(usize, String)>,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub heading: Heading,
    pub line: usize,
    pub name: &'a str,
    pub tags: Vec<&'a str>,
    pub description: Vec<(usize, &'a str)>,
    pub steps: Vec<Step<'a>>,
    /// Of `Examples`, header first.
    pub rows: Vec<(usize, Vec<String>)>,
}

#[derive(Debug)]
pub struct Step<'a> {
    pub line: usize,
    /// `None` for `And`, `But` and `*`.
    pub kind: Option<StepKind>,
    pub text: &'a str,
    /// The lines of its table and of its doc string, the opening fence included.
    pub table: Vec<(usize, &'a str)>,
    pub doc_string: Vec<(usize, &'a str)>,
}
